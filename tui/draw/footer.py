"""The bottom row: the few keys that matter now."""

import re

from tui.draw.canvas import Box, Canvas, Span
from tui.lab.lab import Lab
from tui.lab.layers import Help, Picker, Prompt

# An action's id, or keys in quotes, and a word for it. The last two are never dropped.
_STEPS = "move move|trial trial|hundred 100|play play"

_FOOTERS = {
    "lab": f"{_STEPS}|slips slips|view view|side_by_side compare|settings settings|worlds world|"
    "experiment many runs|edit edit|drive drive|chart chart|back_trial back|truth truth|"
    "help help|quit quit",
    "playing": "play pause|faster faster|slower slower|next_learner learner|slips slips|"
    "view view|chart chart|help help|quit quit",
    "cursor": "'←↑↓→' cursor|pin pin|move move|trial trial|view view|chart chart|"
    "help help|close close",
    "panels": "trial trial|next_panel focus|experiment many runs|line_ups line-ups|"
    "side_by_side alone|add_panel add|remove_panel remove|help help|quit quit",
    "settings": "'↑↓' choose|'←→' nudge|'0-9' type|hop_down hop|hop_up hop|help help|close close",
    "edit": "'←↑↓→' cursor|edit_wall wall|edit_exit exit|edit_undo undo|edit_save save|"
    "help help|close done",
    "king": "'←↑↓→' drive|'y u b n' diagonals|king_stay stay|back_move back|help help|close done",
    "drive": "'←↑↓→' drive|back_move back|next_learner learner|move let it move|"
    "help help|close done",
    "experiment": "best_run best|median_run median|worst_run worst|log log|save_csv CSV|"
    "chart chart|next_result learner|runs runs|trials trials|help more|close close",
    "picker": "'↑↓' choose|accept pick|cancel close",
    "prompt": "accept accept|cancel cancel",
    "page": "'↑↓' scroll|cancel close",
    "popup": "cancel close",
}

_SHORT_KEYS = {"escape": "esc", "backspace": "bksp", "pageup": "PgUp", "pagedown": "PgDn"}


def _footer_name(lab: Lab) -> str:
    if lab.modes[0] == "popup":
        kinds = {Picker: "picker", Prompt: "prompt", Help: "page"}
        return next(
            (name for kind, name in kinds.items() if isinstance(lab.layers[-1], kind)), "popup"
        )
    situations = {
        "king": "king" in lab.modes,
        lab.modes[0]: lab.modes[0] != "lab",
        "playing": lab.player.playing,
        "cursor": lab.scenario.cursor,
        "panels": len(lab.scenario.learners) > 1,
    }
    return next((name for name, holds in situations.items() if holds), "lab")


def hints(canvas: Canvas, lab: Lab, entries: str) -> list[Span]:
    """Each entry's key and word, with room between entries."""
    theme, spans = canvas.theme, list[Span]()
    for entry in entries.split("|"):
        action, word = re.fullmatch(r"('.*'|\S+) (.*)", entry).groups()  # type: ignore[union-attr]
        key = action.strip("'") if action.startswith("'") else lab.key_for(action)
        spans.append((("  " if spans else "") + _SHORT_KEYS.get(key, key), theme.accent.strong()))
        spans.append((f" {word}", theme.dim))
    return spans


def draw_footer(canvas: Canvas, box: Box, lab: Lab) -> None:
    theme, mode = canvas.theme, lab.modes[0]
    name = (
        []
        if mode in ("lab", "popup")
        else [(f" {mode.upper()} ", theme.selected), (" ", theme.text)]
    )
    spans = hints(canvas, lab, _FOOTERS[_footer_name(lab)])
    while len(spans) > 6 and canvas.measure(name + spans) > box.width:
        del spans[-6:-4]
    canvas.line(box, 0, name + spans)
