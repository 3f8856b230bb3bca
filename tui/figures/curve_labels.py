"""How a figure's curves are told apart: by colour, by dashes and by a label at each end."""

from __future__ import annotations

import math
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_core.arrays import Floats
from tui.render.chart.chart_labels import spread, words_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.text import Annotation

# Neighbours differ in lightness, so that they part in grey and for colour-blind readers.
COLOURS = ("#14305a", "#c8772e", "#2f8491", "#7d2b45", "#8a9440", "#6f66a8", "#56626e")
DASHES = ("-", "--", "-.", ":")
MOST_CURVES = len(COLOURS) * len(DASHES)
LETTERS, LINES = 36, 18
"""The room for all the panels' labels: characters across, and lines down."""
NARROWEST = 0.06
"""The share of a panel's width that an upright label needs."""
STEPS = 1000
"""A panel's height is divided into this many steps when labels are moved apart."""


def look_of(index: int) -> dict[str, Any]:
    """A curve's colour and dashes. A pair repeats only after 28 curves."""
    return {"color": COLOURS[index % len(COLOURS)], "ls": DASHES[index % len(DASHES)], "lw": 2.2}


def wrapped(names: list[str], rows: int, columns: int, with_values: bool = True) -> list[str]:
    """The names as they go at the curves' ends, or none if they would crowd out the curves."""
    room, tags = LETTERS // columns, []
    for name in names:
        glued = " ".join(word.replace(" ", "\N{NO-BREAK SPACE}") for word in words_of(name))
        tags.append(fill(glued, room, break_long_words=False, break_on_hyphens=False))
    lines = [line for tag in tags for line in tag.splitlines()]
    fits = max(map(len, lines)) <= room and len(lines) + len(tags) * with_values <= LINES // rows
    return tags if fits and max(map(len, names)) <= 2 * room else []


def number_in_a_legend(figure: Figure, names: list[str]) -> list[str]:
    """Add a legend that numbers the curves, and return the numbers. The figure grows to hold it."""
    from matplotlib.lines import Line2D

    numbers = [f"#{number}" for number in range(1, len(names) + 1)]
    entries = [fill(f"{number}  {name}", 100) for number, name in zip(numbers, names, strict=True)]
    columns = max(115 // (max(map(len, entries)) + 8), 1)
    lines = [Line2D([], [], **look_of(index)) for index in range(len(names))]
    # The small print becomes its title, as both would take the foot of the page.
    look = {"title": figure.get_supxlabel(), "title_fontsize": 11, "alignment": "left"}
    figure.supxlabel("")
    figure.legend(
        lines, entries, loc="outside lower left", ncols=columns, frameon=False, fontsize=12, **look
    )
    rows = sum(entry.count("\n") + 1 for entry in entries) / columns
    figure.set_figheight(figure.get_figheight() + 0.27 * rows)
    return numbers


def label_ends(
    axes: Axes, last: dict[int, float], tags: list[str], values: dict[int, str]
) -> list[Annotation]:
    """Label each curve's end with its tag and any value, from the lowest curve to the highest."""
    low, high = axes.get_ylim()
    gap = "   " if max(map(len, tags)) <= 5 else "\n"
    return [
        axes.annotate(
            f"{tags[index]}{gap}{values[index]}" if values else tags[index],
            (1.02, min(max((y - low) / (high - low), 0), 1)),
            xycoords="axes fraction",
            annotation_clip=False,
            va="center",
            **_label_look(index),
        )
        for y, index in sorted((y, index) for index, y in last.items() if not math.isnan(y))
    ]


def label_leavers(
    axes: Axes, x: Floats, curves: dict[int, Floats], tags: list[str]
) -> dict[int, float]:
    """Label curves that run off the top where they leave. Gives the last values of the others."""
    top, last, taken = axes.get_ylim()[1], {}, [float(x[-1])]
    for index, y in curves.items():
        place = np.nan
        if y[-1] > top and len(inside := np.flatnonzero(y <= top)):
            crossing = slice(inside[-1], inside[-1] + 2)
            place = float(np.interp(top, y[crossing], x[crossing]))
        if not all(abs(place - other) > NARROWEST for other in taken):
            last[index] = float(y[-1])
            continue
        taken.append(place)
        look = {**_label_look(index), "rotation": 90, "va": "top", "textcoords": "offset points"}
        axes.annotate(tags[index], (place, top), (8, -2), **look)
    return last


def _label_look(index: int) -> dict[str, Any]:
    return {"size": 13, "weight": "bold", "color": look_of(index)["color"]}


def settle(figure: Figure, ends: list[list[Annotation]]) -> None:
    """Move each panel's labels apart. Call it once all the text is in the figure."""
    from tui.figures.matplotlib_output import keep_dollars

    keep_dollars(figure)
    figure.draw_without_rendering()  # only now is it known how tall a label is
    for axes, labels in zip(figure.axes, ends, strict=True):
        _move_apart(axes, labels)


def _move_apart(axes: Axes, labels: list[Annotation]) -> None:
    pixels = [label.get_window_extent().height + 6 for label in labels]
    heights = [math.ceil(STEPS * height / axes.bbox.height) for height in pixels]
    wanted = [STEPS * label.xy[1] - h / 2 for label, h in zip(labels, heights, strict=True)]
    for label, bottom, height in zip(labels, spread(wanted, heights, STEPS), heights, strict=True):
        label.set_y((bottom + height / 2) / STEPS)
