"""The rows of keys: the learners' tabs or a tour's caption above the grid, and the footer below."""

from typing import NamedTuple

from tui.lab.key_lookup import label
from tui.lab.lab import Lab
from tui.lab.learner_list import NUMBERED
from tui.lab.tour import Tour
from tui.render.canvas import Box, Canvas, Line, Span
from tui.render.words import Verbatim

# Under the status: the learners, or a tour's caption.


def draw_learners(canvas: Canvas, box: Box, lab: Lab) -> None:
    theme, chosen = canvas.theme, lab.roster.index(lab.scenario.learner)
    entries = [(lab.keys[f"learner_{n}"], title) for n, title in enumerate(NUMBERED, 1)]
    entries.append((lab.keys["learners"], "more"))
    chosen = chosen if 0 <= chosen < len(NUMBERED) else len(NUMBERED)
    spare = box.width - sum(canvas.measure(f"{key} {title}") for key, title in entries)
    gap = " " * min(max((spare - 1) // 10, 1), 3)
    is_named = box.width >= 76
    if is_named and spare < len(entries) + 1:
        entries[-1] = entries[-1][0], ""
    spans: list[Span] = []
    for index, (key, title) in enumerate(entries):
        if index == chosen:
            spans.append((f" {key} {title} ", theme.selected))
        else:
            spans += [(key, theme.accent), (f" {title}" if is_named else "", theme.dim)]
        spans.append((gap if index < len(NUMBERED) else "", theme.dim))
    canvas.line(box, 0, spans)


def caption(canvas: Canvas, tour: Tour, width: int) -> list[Line]:
    theme, stop, own = canvas.theme, tour.stop, str if tour.is_built_in else Verbatim
    title = [
        (f" {tour.at + 1}/{len(tour.stops)} ", theme.selected),
        (own(f" {stop.title}"), theme.text.strong()),
    ]
    to_try = [[("Try: ", theme.dim), (own(stop.to_try), theme.accent)]] if stop.to_try else []
    return [title, *canvas.wrap(own(stop.text), theme.text, min(width, 120)), *to_try]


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
    for mode in (modes := lab.modes):
        for action in lab.keys.of_mode(mode):
            for hint in action.hints_in(situation):
                key = lab.key_for(action.id)
                if lab.keys.find(key, modes) is action and hint.when(lab):
                    word = lab.scenario.world.worded(hint.word)
                    offer = by_word.setdefault(hint.word, _Offer([], word, hint.stays))
                    offer.keys.append(hint.keys or key)
    return list(by_word.values())


def _spans(canvas: Canvas, offers: list[_Offer]) -> list[Span]:
    theme, spans = canvas.theme, list[Span]()
    for keys, word, _ in offers:
        spans += [(GAP, theme.dim), (label(keys), theme.accent.strong()), (f" {word}", theme.dim)]
    return spans[1:]
