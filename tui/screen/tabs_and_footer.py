"""The rows of keys: the learners' tabs or a tour's caption above the grid, and the footer below."""

from typing import NamedTuple

from tui.lab.key_lookup import label
from tui.lab.lab import Lab
from tui.lab.learner_list import NUMBERED
from tui.lab.tour import PAGE_COLUMNS, Tour
from tui.render.canvas import Box, Canvas, Line, Span
from tui.render.words import Verbatim

# Under the status: the learners, or a tour's caption.


def draw_learners(canvas: Canvas, box: Box, lab: Lab) -> None:
    """On one row, or else two. With room for neither, only the chosen learner is named."""
    theme, chosen = canvas.theme, lab.roster.index(lab.scenario.learner)
    entries = [(lab.keys[f"learner_{n}"], title) for n, title in enumerate(NUMBERED, 1)]
    entries.append((lab.keys["learners"], "more"))
    chosen = chosen if 0 <= chosen < len(NUMBERED) else len(NUMBERED)
    tabs: list[list[Span]] = [
        [(f"{key} {title}", theme.selected)]
        if index == chosen
        else [(key, theme.accent), (f" {title}", theme.dim)]
        for index, (key, title) in enumerate(entries)
    ]
    # The first four are given a policy, and the next five must find one.
    two_rows = [[[*tabs[:4], tabs[-1]], tabs[4:-1]]] if box.height > 16 else []
    keys_only = [tab[:1] for tab in tabs]
    for rows in ([tabs], *two_rows, [keys_only]):
        widths = [max(map(canvas.measure, column)) for column in zip(*rows, strict=True)]
        if gap := min(max(box.width - sum(widths), 0) // (len(widths) - 1), 3):
            break
    for y, row in enumerate(rows):
        for at, tab in enumerate(row):
            canvas.line(box.inset(left=sum(widths[:at]) + at * gap), y, tab)


def caption(canvas: Canvas, tour: Tour, width: int) -> list[Line]:
    theme, stop, own = canvas.theme, tour.stop, Verbatim if tour.path else str
    lines: list[Line] = [
        [
            (f" {tour.at + 1}/{len(tour.stops)} ", theme.selected),
            (own(f" {stop.title}"), theme.text.strong()),
        ]
    ]
    for text in ["", *stop.text.split("\n"), ""] if stop.has_only_words else [stop.text]:
        indent = " " * (len(text) - len(text.lstrip()))
        rows = canvas.wrap(own(text), theme.text, min(width, 120) - len(indent))
        lines += [[(indent, theme.text), *row] for row in rows] or [[]] * stop.has_only_words
    return lines + [[("Try: ", theme.dim), (own(stop.to_try), theme.accent)]] * bool(stop.to_try)


def draw_page_of_words(canvas: Canvas, room: Box, tour: Tour) -> None:
    lines = caption(canvas, tour, min(room.width - 2, PAGE_COLUMNS))
    left, top = room.width - max(map(canvas.measure, lines)), room.height - len(lines)
    canvas.fill(room, canvas.theme.text)
    canvas.lines(room.inset(max(left // 2, 0), max(top // 2, 0)), lines)


# The bottom row: the few keys that matter now, as the table of actions marks them.

MAX_KEYS = 8
GAP = "   "


class _Offer(NamedTuple):
    keys: list[str]
    word: str
    stays: bool


def draw_footer(canvas: Canvas, box: Box, lab: Lab) -> None:
    theme, mode = canvas.theme, lab.modes[0]
    badge = [(f" {mode.upper()} ", theme.selected), ("  ", theme.text)]
    name = [] if mode in ("lab", "popup") else badge
    canvas.line(box, 0, name + hints(canvas, lab, lab.situation, box.width - canvas.measure(name)))


def hints(canvas: Canvas, lab: Lab, situation: str, room: int) -> list[Span]:
    """Each key and its word. If they do not all fit, the later ones are dropped."""
    offers = _offers(lab, situation)
    while offers and (len(offers) > MAX_KEYS or canvas.measure(_spans(canvas, offers)) > room):
        offers.remove(min(reversed(offers), key=lambda offer: offer.stays))
    return _spans(canvas, offers)


def _offers(lab: Lab, situation: str) -> list[_Offer]:
    """The keys that would do something now, with those of the mode in force first."""
    by_word: dict[str, _Offer] = {}
    for action in lab.keys.of_modes(lab.modes):
        for hint in action.hints_in(situation):
            if (key := lab.key_for(action.id)) and hint.when(lab):
                word = lab.scenario.world.worded(hint.word)
                offer = by_word.setdefault(hint.word, _Offer([], word, hint.stays))
                offer.keys.append(hint.keys or key)
    return list(by_word.values())


def _spans(canvas: Canvas, offers: list[_Offer]) -> list[Span]:
    theme, spans = canvas.theme, list[Span]()
    for keys, word, _ in offers:
        spans += [(GAP, theme.dim), (label(keys), theme.accent.strong()), (f" {word}", theme.dim)]
    return spans[1:]
