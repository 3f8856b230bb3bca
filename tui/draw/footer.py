"""The bottom row: the few keys that matter now, as the table of actions marks them."""

from collections.abc import Iterable

from tui.draw.canvas import Box, Canvas, Span
from tui.state.keymap import Hint
from tui.state.lab import Lab

NEVER_DROPPED = 2
_SHORT_KEYS = {"escape": "esc", "backspace": "bksp", "pageup": "PgUp", "pagedown": "PgDn"}


def hints(canvas: Canvas, lab: Lab, situation: str) -> list[Span]:
    """Each key and its word, with room between them."""
    theme, spans = canvas.theme, list[Span]()
    for action, hint in _in_order(lab, situation):
        key = hint.keys or lab.key_for(action)
        spans.append((("  " if spans else "") + _SHORT_KEYS.get(key, key), theme.accent.strong()))
        spans.append((f" {hint.word}", theme.dim))
    return spans


def _in_order(lab: Lab, situation: str) -> Iterable[tuple[str, Hint]]:
    """The keys of the mode in force come first."""
    found = [
        (action.mode == "lab" and not hint.keys, action.id, hint)
        for action in lab.keys.actions.values()
        for hint in action.hints
        if situation in hint.situations.split()
    ]
    return [(action, hint) for _, action, hint in sorted(found, key=lambda entry: entry[0])]


def draw_footer(canvas: Canvas, box: Box, lab: Lab) -> None:
    theme, mode = canvas.theme, lab.modes[0]
    name = (
        []
        if mode in ("lab", "popup")
        else [(f" {mode.upper()} ", theme.selected), (" ", theme.text)]
    )
    spans, last = hints(canvas, lab, lab.situation), -2 * NEVER_DROPPED
    while len(spans) > 2 - last and canvas.measure(name + spans) > box.width:
        del spans[last - 2 : last]
    canvas.line(box, 0, name + spans)
