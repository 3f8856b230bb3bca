"""The top row: the world, the settings that matter, and how far the run has got."""

from rl_core.numbers import exact
from rl_core.worlds.world import World
from tui.draw.canvas import Box, Canvas, Span
from tui.state.lab import Lab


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

    is_random = world.reward_noise or (world.model.averaged.chances.max(axis=2) < 1).any()
    slips = part("noise", "stochastic" if is_random else "deterministic")
    parts = [
        part("step_reward", f"step {world.step_reward:.6g}"),
        part("discount", f"γ {exact(world.discount)}"),
        *([part("noise", f"noise {world.noise:.3g}")] if world.noise else []),
        *(
            [part("slips", f"slips {world.slips}")]
            if world.noise and world.slips != World.slips
            else []
        ),
        *([part("gusts", "gusts")] if world.gusts else []),
        *(
            [part("reward_noise", f"rewards ±{world.reward_noise:.6g}")]
            if world.reward_noise
            else []
        ),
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
            kept += [("…*", theme.warning)] if span[0].endswith("*") else []
            break
        kept.append(span)
    for span in sorted(kept, key=lambda span: parts.index(span) if span in parts else len(parts)):
        left += [dot, span]
    canvas.line(box._replace(width=max(room, 0)), 0, left)
