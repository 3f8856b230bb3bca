"""Over a chart: what it shows, how to read it, and who is ahead."""

from collections.abc import Sequence

from rl_core.runs.metrics import HIGHER_IS_BETTER
from tui.draw.canvas import Box, Canvas, Line
from tui.draw.chart.end_labels import flowed, shortened
from tui.draw.chart.series import Series


def better_way(metric: str) -> str:
    return f"{'higher' if metric in HIGHER_IS_BETTER else 'lower'} is better"


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def heading(
    canvas: Canvas,
    box: Box,
    title: Line,
    notes: Sequence[Sequence[str]],
    rivals: Sequence[Series] = (),
    leaders: Sequence[Series] = (),
    tells_ties: bool = False,
) -> list[Line]:
    """`notes` are ways to say the same, the fullest first. `leaders` are ahead, the best first."""
    theme = canvas.theme
    most_rows = 4 if box.height >= 16 else 2 if box.height >= 10 or box.width < 50 else 1
    # Room is kept for any rival's lead, so that the chart stays still when the lead changes.
    longest = max((_verdict(canvas, s, box.width) for s in rivals), key=canvas.measure, default=[])
    parts, rows = [title], 1
    for wording in [*notes] or [[]]:
        parts = [title, *([(note, theme.dim)] for note in wording)]
        rows = len(flowed(canvas, [*parts, longest] if longest else parts, box.width, " · "))
        if rows <= most_rows and all(canvas.measure(note) <= box.width for note in wording):
            break
    if leaders:
        parts.append(_verdict(canvas, leaders[0], box.width))
    elif len(rivals) > 1 and all(series.x.any() for series in rivals) and tells_ties:
        parts.append([("about level", theme.text)])
    lines = flowed(canvas, parts, box.width, " · ")
    for series in leaders[1:]:
        longer = [*lines[-1], (", then ", theme.text), (series.name, theme.series[series.colour])]
        if canvas.measure(longer) > box.width:
            break
        lines[-1] = longer
    return lines + [[]] * (rows - len(lines))


def _verdict(canvas: Canvas, series: Series, width: int) -> Line:
    theme = canvas.theme
    words = " is ahead" if canvas.measure(f"{series.name} is ahead") <= width else " leads"
    name = shortened(canvas, series.name, width - len(words))
    return [(name, theme.series[series.colour].strong()), (words, theme.text)]
