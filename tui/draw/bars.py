"""Under the status: the learners, or a tour's caption."""

from tui.draw.canvas import Box, Canvas, Line, Span
from tui.state.lab import Lab
from tui.state.roster import NUMBERED
from tui.state.tour import Tour


def draw_learners(canvas: Canvas, box: Box, lab: Lab) -> None:
    theme, chosen = canvas.theme, lab.roster.index(lab.scenario.learner)
    entries = [(lab.keys[f"learner_{n}"], title) for n, title in enumerate(NUMBERED, 1)]
    entries.append((lab.keys["learners"], "more"))
    chosen = chosen if 0 <= chosen < len(NUMBERED) else len(NUMBERED)
    gap = " " * min(max((box.width - 66) // 10, 1), 3)
    spans: list[Span] = []
    for index, (key, title) in enumerate(entries):
        if index == chosen:
            spans.append((f" {key} {title} ", theme.selected))
        else:
            spans += [(key, theme.accent), (f" {title}" if box.width >= 76 else "", theme.dim)]
        spans.append((gap if index < len(NUMBERED) else "", theme.dim))
    canvas.line(box, 0, spans)


def caption(canvas: Canvas, tour: Tour, width: int) -> list[Line]:
    theme, stop = canvas.theme, tour.stop
    title = [
        (f" {tour.at + 1}/{len(tour.stops)} ", theme.selected),
        (f" {stop.title}", theme.text.strong()),
    ]
    to_try = [[("Try: ", theme.dim), (stop.to_try, theme.accent)]] if stop.to_try else []
    return [title, *canvas.wrap(stop.text, theme.text, min(width, 120)), *to_try]
