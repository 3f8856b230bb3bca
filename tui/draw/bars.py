"""The rows at the top and bottom: status, learners, a tour's caption, and the keys."""

from rl_core.numbers import brief
from tui.draw.canvas import Box, Canvas, Line, Span
from tui.lab.lab import Lab
from tui.lab.layers import Help, Picker, Prompt
from tui.lab.roster import NUMBERED
from tui.lab.tour import Tour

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


def draw_status(canvas: Canvas, box: Box, lab: Lab) -> None:
    theme, scenario, player = canvas.theme, lab.scenario, lab.player
    world, original = lab.timeline.world, scenario.original
    dot: Span = (" · ", theme.dim)

    trials, move = player.goal if scenario.experiment else player.position
    state = "playing" if player.playing else "paused"
    where = f"{scenario.unit} {trials}"
    if player.goal[0] > trials + 1 and not player.playing:
        where += f" of {player.goal[0]}"
    elif move:
        where += f" {'cell' if scenario.plans else 'move'} {move}"
    right = [
        (state, theme.accent.strong() if player.playing else theme.dim),
        dot,
        (f"seed {scenario.seed}", theme.text),
        dot,
        (where, theme.text.strong()),
    ]
    canvas.line(box, 0, right, "right")

    def part(name: str, text: str) -> Span:
        changed = getattr(world, name) != getattr(original, name)
        return (f"{text}*", theme.warning) if changed else (text, theme.text)

    slips = part("noise", "stochastic" if world.noise else "deterministic")
    parts = [
        part("step_reward", f"step {brief(world.step_reward, 6)}"),
        part("discount", f"γ {brief(world.discount, 6)}"),
        *([part("noise", f"noise {brief(world.noise)}")] if world.noise else []),
        part("policy", f"{world.policy_name} policy"),
        part("rewards", f"paid on {world.rewards}"),
    ]
    room = box.width - canvas.measure(right) - 2
    edited = " (edited)" if scenario.edited else ""
    name = scenario.world.name[: max(room - len(slips[0]) - len(edited) - 7, 3)] + edited
    left = [(name, theme.text.strong()), dot, slips]
    # Changed settings have first claim on the room, and a star stands for any that miss out.
    kept: list[Span] = []
    for span in sorted(parts, key=lambda span: not span[0].endswith("*")):
        if canvas.measure(left + kept + [span]) + 3 * (len(kept) + 1) > room:
            kept += [("…*", theme.warning)] * span[0].endswith("*")
            break
        kept.append(span)
    for span in sorted(kept, key=lambda span: parts.index(span) if span in parts else len(parts)):
        left += [dot, span]
    canvas.line(box._replace(width=max(room, 0)), 0, left)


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
            spans += [(key, theme.accent), (f" {title}" * (box.width >= 76), theme.dim)]
        spans.append((gap * (index < len(NUMBERED)), theme.dim))
    canvas.line(box, 0, spans)


def caption(canvas: Canvas, tour: Tour, width: int) -> list[Line]:
    theme, stop = canvas.theme, tour.stop
    title = [
        (f" {tour.at + 1}/{len(tour.stops)} ", theme.selected),
        (f" {stop.title}", theme.text.strong()),
    ]
    to_try = [[("Try: ", theme.dim), (stop.to_try, theme.accent)]] if stop.to_try else []
    return [title, *canvas.wrap(stop.text, theme.text, min(width, 120)), *to_try]


def _footer_name(lab: Lab) -> str:
    if lab.modes[0] == "popup":
        kinds = {Picker: "picker", Prompt: "prompt", Help: "page"}
        return next(
            (name for kind, name in kinds.items() if isinstance(lab.layers[-1], kind)), "popup"
        )
    situations = {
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
        action, _, word = entry.partition(" ")
        key = action.strip("'") if action.startswith("'") else lab.key_for(action)
        spans.append(("  " * bool(spans) + _SHORT_KEYS.get(key, key), theme.accent.strong()))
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
