"""Curves in braille dots, with a band for their spread."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rl_core.arrays import Floats
from tui.draw.canvas import Box, Canvas, Span
from tui.draw.statistics import round_up, settled_reach
from tui.draw.theme import Ink, Theme

MARKERS = "*o+x"
_NO_DOTS = 0x2800
_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


@dataclass(frozen=True)
class Series:
    x: Floats
    y: Floats
    colour: int
    band: Floats | None = None
    """Its lower and upper edges."""
    target: float | None = None
    """A level to draw as a dashed line."""


def _dotted(theme: Theme) -> bool:
    """Without colour or braille, each series has a marker of its own."""
    return theme.blocks


def swatch(theme: Theme, colour: int) -> Span:
    return "━" if _dotted(theme) else MARKERS[colour], theme.series[colour].strong()


def draw_chart(
    canvas: Canvas,
    box: Box,
    series: Sequence[Series],
    unit: str,
    log: bool = False,
    clip: bool = False,
) -> None:
    """With `clip`, early extremes run along the edge, whose label then says so."""
    theme = canvas.theme
    if box.height < 4 or box.width < 14:
        return
    low, high = _limits(series, log)
    last = max(round_up(max((float(s.x[-1]) for s in series if len(s.x)), default=0)), 10)
    reach = settled_reach([(s.x, s.y) for s in series]) if clip and not log else np.inf
    reach = round_up(reach) if np.isfinite(reach) else reach
    is_cut = {0: high > reach, box.height - 2: low < -reach}
    low, high = max(low, -reach), min(high, reach)
    ticks = _ticks(low, high, box.height - 1, log)
    for (row, cut), sign in zip(is_cut.items(), "><", strict=True):
        if cut:
            ticks[row] = sign + ticks[row]
    margin = max(map(len, ticks.values())) + 1
    plot = box.inset(left=margin, bottom=1)
    for row in range(plot.height):
        label = f"{ticks.get(row, ''):>{margin - 1}}{'┤' if row in ticks else '│'}"
        canvas.put(box.x, plot.y + row, label, theme.dim)
    canvas.put(plot.x - 1, plot.bottom, "└" + "─" * plot.width, theme.dim)
    for align, text in (("centre", f" {unit}s "), ("right", f" {_short(last)}")):
        canvas.line(Box(plot.x, plot.bottom, plot.width, 1), 0, [(text, theme.dim)], align)

    def rows_of(values: Floats, per_row: int) -> Floats:
        """From the top, with NaN for what cannot be drawn."""
        with np.errstate(all="ignore"):
            scaled = (
                np.log10(np.where(values < 0, np.nan, np.maximum(values, 10**low)))
                if log
                else values
            )
        share = np.where(np.isfinite(scaled), (high - scaled) / (high - low), np.nan)
        return np.asarray(np.clip(share, 0, 1) * (plot.height * per_row - 1))

    for s in series:
        if s.band is not None and theme.band:
            edges = [_sampled(s.x, rows_of(edge, 1), last, plot.width) for edge in s.band]
            _draw_band(canvas, plot, edges[1], edges[0], Ink(theme.text.fg, theme.band))
        if s.target is not None and np.isfinite(s.target):
            row = int(rows_of(np.array([s.target]), 4)[0]) // 4
            canvas.put(
                plot.x, plot.y + row, ("- " * plot.width)[: plot.width], theme.series[s.colour]
            )
    across, down = (2, 4) if _dotted(theme) else (1, 1)
    for s in series:
        if len(s.x):
            _draw_curve(
                canvas, plot, _sampled(s.x, rows_of(s.y, down), last, plot.width * across), s.colour
            )


def _limits(series: Sequence[Series], log: bool) -> tuple[float, float]:
    parts = [np.ravel(part) for s in series for part in (s.y, s.band, s.target) if part is not None]
    values = np.concatenate([np.zeros(1), *parts])
    values = values[np.isfinite(values) & (abs(values) < 1e100)]
    if log:
        positive = values[values > 0]
        top = float(np.ceil(np.log10(positive.max()))) if len(positive) else 0.0
        bottom = float(np.floor(np.log10(positive.min(initial=10**top))))
        return max(min(bottom, top - 1), top - 4), top
    low, high = -round_up(-values.min()), round_up(values.max())
    return (low, high) if high - low > 1e-9 else (0.0, 1.0)


def _ticks(low: float, high: float, rows: int, log: bool) -> dict[int, str]:
    if log:
        levels = np.arange(low, high + 1).tolist()
    else:
        levels = [low, high]
        if low < 0 < high:
            levels.append(0.0)
        elif rows % 2 or rows >= 10:  # or the middle would fall plainly between two rows
            levels.append((low + high) / 2)
    ticks: dict[int, str] = {}
    for level in levels:
        row = int((high - level) / (high - low) * (rows * 4 - 1)) // 4
        ticks.setdefault(row, _short(10**level if log else level))
    return ticks


def _short(number: float) -> str:
    for size, suffix in ((1e12, ""), (1e6, "M"), (1e3, "k")):
        if abs(number) >= size:
            return f"{number / size:.3g}{suffix}" if suffix else f"{number:.0e}"
    return f"{number + 0.0:.3g}"


def _sampled(x: Floats, y: Floats, last: float, columns: int) -> Floats:
    """The curve at each column, and NaN beyond its ends."""
    spots = np.rint(x / last * (columns - 1))
    keep = np.append(spots[1:] != spots[:-1], True)
    sampled: Floats = np.interp(np.arange(columns), spots[keep], y[keep], left=np.nan, right=np.nan)
    return sampled


def _draw_band(canvas: Canvas, plot: Box, tops: Floats, bottoms: Floats, ink: Ink) -> None:
    rows = np.arange(plot.height)[:, None]
    for row, column in np.argwhere((rows >= np.rint(tops)) & (rows <= np.rint(bottoms))).tolist():
        canvas.inks[plot.y + row][plot.x + column] = ink


def _draw_curve(canvas: Canvas, plot: Box, heights: Floats, colour: int) -> None:
    theme, heights = canvas.theme, np.rint(heights)
    pen = theme.series[colour].fg
    # Each column's dots reach back to the column before, so that steep parts stay joined.
    previous = np.append(np.nan, heights[:-1])
    top, bottom = np.fmin(heights, previous + 1), np.fmax(heights, previous - 1)
    rows = np.arange(plot.height * (4 if _dotted(theme) else 1))[:, None]
    thick = _dotted(theme) and plot.height >= 18
    codes = (rows >= top - thick) & (rows <= bottom) & np.isfinite(heights)
    if _dotted(theme):
        codes = np.einsum("rdca,da->rc", codes.reshape(plot.height, 4, plot.width, 2), _DOTS)
    for row, column in np.argwhere(codes).tolist():
        y, x = plot.y + row, plot.x + column
        under = ord(canvas.characters[y][x])
        if _dotted(theme):
            canvas.characters[y][x] = chr(max(under, _NO_DOTS) | codes[row, column])
        # Where curves cross one character, they take turns at it.
        if chr(under) in " -" or column % (colour + 1) == 0:
            canvas.inks[y][x] = Ink(pen, canvas.inks[y][x].bg)
            if not _dotted(theme):
                canvas.characters[y][x] = MARKERS[colour]
