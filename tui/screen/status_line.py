"""The top row: the world, the settings that bear on this screen, and how far the run has got."""

from collections.abc import Iterator
from typing import NamedTuple

from rl_core.numbers import exact
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.worlds.grid import ARROW_OF
from rl_core.worlds.world import World
from tui.lab.lab import Lab
from tui.render.canvas import Box, Canvas, Span

DOT, GAP = " · ", 2
USUAL_PROGRESS = len("playing · seed 0 · trial 100 move 10")
"""The width kept for the progress text, so that details do not come and go as counts grow."""
LEAST_NAME = 12
# Priorities for room, highest first. "deterministic" would mislead without "random walk".
POLICY, CHANCE, CHANGED, DETAIL = range(4)


class Part(NamedTuple):
    text: str
    changed: bool
    claim: int = DETAIL

    @property
    def rank(self) -> int:
        return min(self.claim, CHANGED) if self.changed else self.claim


def draw_status(canvas: Canvas, box: Box, lab: Lab) -> None:
    theme, scenario = canvas.theme, lab.shown
    progress = _progress(canvas, lab, box.width - LEAST_NAME - GAP)
    canvas.line(box, 0, progress, "right")
    room = box.width - canvas.measure(progress) - GAP
    name, edited = scenario.world.name, " (edited)" if scenario.edited else ""
    # A long name gives up half of the room to the settings, but no more.
    for_name = min(canvas.measure(name), max(room // 2, LEAST_NAME + 4), room - len(edited))
    for_parts = room - for_name - len(edited)
    to_spare = max(USUAL_PROGRESS - canvas.measure(progress), 0)
    rest = [(edited, theme.dim), *_fitted(canvas, _shared_parts(lab), for_parts, to_spare)]
    x = canvas.put(box.x, box.y, name, theme.text.strong(), room - canvas.measure(rest))
    canvas.line(box._replace(x=x, width=box.x + room - x), 0, rest)


def _progress(canvas: Canvas, lab: Lab, room: int) -> list[Span]:
    scenario, player, goal = lab.shown, lab.player, lab.scenario.position[0]
    trials, move = scenario.position
    where = f"{scenario.unit} {trials}"
    if goal > trials + 1 and not (player.playing or lab.has_arrived):
        where += f" of {goal}"
    elif move:
        where += f" {scenario.world.worded('cell') if scenario.plans else 'move'} {move}"
    is_working = lab.is_behind and not scenario.experiment
    idle = "running" if lab.watching and lab.watching.is_running else "paused"
    state = ("playing" if player.playing else "working" if is_working else idle) + DOT
    seed = f"seed {scenario.seed}{DOT}"
    has_no_luck = scenario.given or all(
        (s.plans and s.is_built_in) or s.is_recorded for s in scenario.learners
    )
    if has_no_luck or len(state + seed + where) > room:
        seed = ""
    return [(state + seed, canvas.theme.dim), (where, canvas.theme.text.strong())]


def _shared_parts(lab: Lab) -> list[Part]:
    """The settings that hold in every panel. Those that differ are in the panels' labels."""
    scenario, original = lab.shown, lab.shown.original
    shown = [
        (each.spec, each.world, original.after(scenario.position[0])) for each in lab.snapshots
    ]
    if scenario.experiment and lab.experiment:
        study = lab.experiment.study
        shown = [
            (c.spec, w, original) for c, w in zip(study.combinations, study.worlds, strict=True)
        ]
    followed = [world for spec, world, _ in shown if _uses_the_policy(spec)]
    policies = {world.policy for world in followed}
    first, *others = (list(_parts(world, usual)) for _, world, usual in shown)
    parts = [part for part in first if all(part in other for other in others)]
    if lab.from_now_on:
        parts.append(Part("from now on", True, POLICY))
    if len(policies) == 1 and not lab.scenario.driving:
        world = followed[0]
        changed = world.policy != original.policy
        if world.policy == "optimal":
            parts.append(Part("optimal policy", changed))
        else:
            after_chance = sum(part.claim == CHANCE for part in parts)
            parts.insert(after_chance, Part(_policy_in_words(world), changed, POLICY))
    return parts


def _uses_the_policy(spec: LearnerSpec) -> bool:
    return spec.kind.passive or ("start", "given") in spec.typed


def _policy_in_words(world: World) -> str:
    if isinstance(world.policy, str):
        return "random walk"
    if not world.has_map:
        return "given policy"
    arrows = {cell for row in set(world.policy) for cell in row if cell}
    ways = (f"always {way}" for way, arrow in ARROW_OF.items() if arrows == {arrow})
    return next(ways, "drawn policy")


def _parts(world: World, original: World) -> Iterator[Part]:
    def part(name: str, text: str) -> Part:
        return Part(text, getattr(world, name) != getattr(original, name))

    def kinds_of_chance(world: World) -> tuple[bool, ...]:
        return world.noise > 0, world.gusts and any(world.wind), world.reward_noise > 0

    is_random = world.reward_noise or (world.model.averaged.chances.max(axis=2) < 1).any()
    switched = kinds_of_chance(world) != kinds_of_chance(original)
    yield Part("stochastic" if is_random else "deterministic", switched, CHANCE)
    if world.step_reward or original.step_reward:
        yield part("step_reward", f"step {world.step_reward:.6g}")
    yield part("discount", f"γ {exact(world.discount)}")
    if world.noise:
        yield part("noise", f"noise {world.noise:.3g}")
    if world.noise and {world.slips, original.slips} != {World.slips}:
        yield part("slips", f"slips {world.slips}")
    if world.gusts and any(world.wind):
        yield part("gusts", "gusts")
    if world.reward_noise:
        yield part("reward_noise", f"rewards ±{world.reward_noise:.6g}")
    if world.rewards != original.rewards:
        yield part("rewards", f"paid on {world.rewards}")
    if world.exits != original.exits:
        yield part("exits", f"exits {world.exits}")


def _fitted(canvas: Canvas, parts: list[Part], room: int, to_spare: int) -> list[Span]:
    """Drop whole parts, lowest priority first, until they fit. `…*` marks a dropped change."""
    theme, kept = canvas.theme, sorted(parts, key=lambda part: part.rank)
    while True:
        shown = [part for part in parts if part in kept]
        if any(part.changed and part not in kept for part in parts):
            shown.append(Part("~" if theme.ascii else "…", True))
        spans: list[Span] = []
        for part in shown:
            spans += [(DOT + part.text, theme.dim), ("*" * part.changed, theme.accent)]
        has_details = any(part.rank == DETAIL for part in kept)
        if canvas.measure(spans) <= room - to_spare * has_details:
            return spans
        if not kept:
            return []
        kept.pop()
