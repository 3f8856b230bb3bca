"""The bottom row: the few keys that matter now, as the table of actions marks them."""

from typing import NamedTuple

from tui.draw.canvas import Box, Canvas, Span
from tui.state.keymap import label
from tui.state.lab import Lab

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
    """Each key and its word. Where they do not all fit, the later ones go whole."""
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
                    offer = by_word.setdefault(hint.word, _Offer([], hint.word, hint.stays))
                    offer.keys.append(hint.keys or key)
    return list(by_word.values())


def _spans(canvas: Canvas, offers: list[_Offer]) -> list[Span]:
    theme, spans = canvas.theme, list[Span]()
    for keys, word, _ in offers:
        spans += [(GAP, theme.dim), (label(keys), theme.accent.strong()), (f" {word}", theme.dim)]
    return spans[1:]
