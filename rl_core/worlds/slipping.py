"""Which ways an action may really go, by slips and gusts, wherever on the map it is taken."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rl_core.worlds.directions import STAY, STEP_OF, turned

if TYPE_CHECKING:
    from rl_core.worlds.world import World


class Step(NamedTuple):
    heading: str
    gust: int = 0
    """Added to the wind, where there is any."""


def steps_of(world: World, action: str) -> list[tuple[float, Step]]:
    """Each with its chance. Seeds depend on their order: the slips, and then the way meant."""
    astray = {
        "sideways": [turned(action, 1), turned(action, -1)],
        "any": [other for other in world.actions if other != action] or [action],
        "back": [turned(action, 2)],
        "stay": [STAY],
    }[world.slips]
    headings = [(world.noise / len(astray), heading) for heading in astray if world.noise]
    gusts = (0, -1, 1) if world.gusts and any(world.wind) else (0,)
    return [
        (chance / len(gusts), Step(heading, gust))
        for chance, heading in [*headings, (1 - world.noise, action)]
        for gust in gusts
    ]


def all_steps(world: World) -> list[Step]:
    steps = {step for action in world.actions for _, step in steps_of(world, action)}
    return sorted(
        steps, key=lambda step: (list(STEP_OF).index(step.heading), abs(step.gust), step.gust)
    )
