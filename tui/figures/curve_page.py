"""A page of charts: its title, its small print, and the labels that tell its curves apart."""

import math
from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from rl_core.arrays import Floats
from rl_core.errors import printable
from tui.figures.curve_looks import look_of
from tui.figures.headings import Heading
from tui.figures.matplotlib_output import FAINT, keep_dollars
from tui.render.chart.chart_labels import spread, words_of
from tui.render.words import capitalised, said

LETTERS, LINES = 36, 18
"""The room for all the panels' labels: characters across, and lines down."""
NARROWEST = 0.06
"""The share of a panel's width that an upright label needs."""
STEPS = 1000
"""A panel's height is divided into this many steps when labels are moved apart."""


class Page:
    def __init__(
        self, heading: Heading, notes: list[str], panels: int, names: list[str], with_values: bool
    ) -> None:
        """`names` are the curves'. `with_values` keeps room for a number under each."""
        self.rows = math.ceil(panels / 3)
        self.columns = math.ceil(panels / self.rows)
        height = max(7.2, self.rows * max(3.6, 1.8 + 0.25 * len(names)))  # inches, for every label
        self._layout = ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.12)
        self.figure = Figure(figsize=(12.8, height), dpi=150, layout=self._layout)
        self._ends: dict[Axes, list[Annotation]] = {}
        title = fill(printable(said(heading.title)), 70)
        self.figure.suptitle(title, x=0.01, ha="left", size=20, weight="bold")
        lines = (printable(said(line)) for line in ("; ".join(notes), heading.footnote) if line)
        small_print = "\n".join(fill(line, 150) for line in lines)
        if tags := self._wrapped(names, with_values):
            self.figure.supxlabel(small_print, x=0.01, ha="left", size=11, color=FAINT)
        else:
            names = tags = self._numbered(names, small_print)
        self.names, self._tags = names, tags
        """What the curves are called on this page, and the same in lines that fit at their ends."""

    def _wrapped(self, names: list[str], with_values: bool) -> list[str]:
        """The names as they go at the curves' ends, or none if they would crowd out the curves."""
        room, tags = LETTERS // self.columns, []
        for name in names:
            glued = " ".join(word.replace(" ", "\N{NO-BREAK SPACE}") for word in words_of(name))
            tags.append(fill(glued, room, break_long_words=False, break_on_hyphens=False))
        lines = [line for tag in tags for line in tag.splitlines()]
        is_narrow = max(map(len, lines)) <= room and max(map(len, names)) <= 2 * room
        is_low = len(lines) + len(tags) * with_values <= LINES // self.rows
        return tags if is_narrow and is_low else []

    def _numbered(self, names: list[str], small_print: str) -> list[str]:
        """Add a legend that numbers the curves, and give the numbers. The page grows to hold it."""
        numbers = [f"#{number}" for number in range(1, len(names) + 1)]
        entries = [fill(f"{n}  {name}", 100) for n, name in zip(numbers, names, strict=True)]
        columns = max(115 // (max(map(len, entries)) + 8), 1)
        lines = [Line2D([], [], **look_of(index)) for index in range(len(names))]
        # The small print is its title, as both would take the foot of the page.
        look = {"title": small_print, "title_fontsize": 11, "alignment": "left", "fontsize": 12}
        self.figure.legend(
            lines, entries, loc="outside lower left", ncols=columns, frameon=False, **look
        )
        rows = sum(entry.count("\n") + 1 for entry in entries) / columns
        self.figure.set_figheight(self.figure.get_figheight() + 0.27 * rows)
        return numbers

    def add_panel(self, title: str, notes: list[str]) -> Axes:
        axes = self.figure.add_subplot(self.rows, self.columns, len(self.figure.axes) + 1)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
        # With three columns, the notes always take two lines, so that the titles are level.
        text, pad = (
            ("\n".join([*notes, ""][:2]), 42) if self.columns > 2 else (" · ".join(notes), 26)
        )
        axes.set_title(said(capitalised(title)), loc="left", weight="bold", size=14, pad=pad)
        axes.annotate(
            said(text), (0, 1), (0, 8), "axes fraction", "offset points", color=FAINT, size=12
        )
        return axes

    def label_ends(self, axes: Axes, last: Mapping[int, float], values: Mapping[int, str]) -> None:
        """Label each curve at the height of its `last` value, with its name and any number."""
        (low, high), tags = axes.get_ylim(), self._tags
        gap = "   " if max(map(len, tags)) <= 5 else "\n"
        self._ends[axes] = [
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

    def label_lines(self, axes: Axes, x: Floats, lines: Mapping[int, Floats]) -> None:
        """Label those that run off the top where they leave, and the others at their ends."""
        top, last, taken = axes.get_ylim()[1], {}, [float(x[-1])]
        for index, y in lines.items():
            place = np.nan
            if y[-1] > top and len(inside := np.flatnonzero(y <= top)):
                crossing = slice(inside[-1], inside[-1] + 2)
                place = float(np.interp(top, y[crossing], x[crossing]))
            if not all(abs(place - other) > NARROWEST for other in taken):
                last[index] = float(y[-1])
                continue
            taken.append(place)
            look = {
                **_label_look(index),
                "rotation": 90,
                "va": "top",
                "textcoords": "offset points",
            }
            axes.annotate(self._tags[index], (place, top), (8, -2), **look)
        self.label_ends(axes, last, {})

    def finished(self) -> Figure:
        """The figure, with each panel's labels moved apart."""
        keep_dollars(self.figure)
        self._layout.execute(self.figure)  # only then is it known how tall a panel is
        for axes, labels in self._ends.items():
            pixels = [label.get_window_extent().height + 6 for label in labels]
            heights = [math.ceil(STEPS * height / axes.bbox.height) for height in pixels]
            wanted = [STEPS * label.xy[1] - h / 2 for label, h in zip(labels, heights, strict=True)]
            bottoms = spread(wanted, heights, STEPS)
            for label, bottom, height in zip(labels, bottoms, heights, strict=True):
                label.set_y((bottom + height / 2) / STEPS)
        return self.figure


def _label_look(index: int) -> dict[str, Any]:
    return {"size": 13, "weight": "bold", "color": look_of(index)["color"]}
