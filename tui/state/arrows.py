"""Each state's arrows as one number, with a bit for each action, and what follows from them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Ints, best_of
from rl_core.exact.solution import Solution
from rl_core.learning.die import as_bits
from rl_core.runs.reading import Reading
from rl_core.worlds.directions import ARROW_OF
from rl_core.worlds.model import Model
from rl_core.worlds.world import World
from tui.state.once import once_each
from tui.state.route import Route, route_of


class Arrows(NamedTuple):
    """A reading's arrows, without the solved world that the reading would keep alive."""

    on_the_map: Ints
    """[row from the top, column], with -1 where there is no state."""


@cache
def arrow_texts(actions: tuple[str, ...]) -> list[str]:
    """For each set of these actions, as bits."""
    return [
        "".join(ARROW_OF[name] for bit, name in enumerate(actions) if bits >> bit & 1)
        for bits in range(1 << len(actions))
    ]


@once_each
def best_bits(values: Reading | Solution) -> Ints:
    return as_bits(values.best).astype(np.int16)  # small, as it is sent with each snapshot


@once_each
def shown_arrows(values: Reading | Solution) -> Ints:
    """None where there is no choice, or where a learner has yet to learn anything."""
    where = ~(values.model.is_exit | _jumps(values.world))
    if isinstance(values, Reading) and not (values.is_answer or values.passive):
        where &= (values.n > 0) | (values.u != 0)
    return best_bits(values) * where


@once_each
def wrong_arrows(reading: Reading) -> Bools:
    """Where an active learner has been, and has chosen an action that is not optimal."""
    bits, all_tie = best_bits(reading), (1 << reading.model.n_actions) - 1
    wrong: Bools = (bits & _worse_bits(reading.truth) != 0) & (reading.n > 0) & (bits != all_tie)
    return wrong


@once_each
def route_by(values: Reading | Solution) -> Route | None:
    return route_along(values.world, shown_arrows(values))


def route_along(world: World, arrows: Ints) -> Route | None:
    return route_of(world, arrows | _jumps(world))


@once_each
def arrows_of(values: Reading | Solution) -> Arrows:
    with_a_wall: Ints = np.insert(best_bits(values), values.model.n_states, -1)
    return Arrows(with_a_wall[values.model.state_at])


def turned_since(before: Arrows, reading: Reading) -> Bools:
    """The states whose arrows differ between two readings, whose maps may differ too."""
    was, now, model = before.on_the_map, arrows_of(reading).on_the_map, reading.model
    turned = np.zeros(model.n_states, bool)
    if was.shape == now.shape:
        turned[model.state_at[(was != now) & (was >= 0) & (now >= 0)]] = True
    return turned


@once_each
def _worse_bits(truth: Solution) -> Ints:
    return as_bits(~best_of(truth.q))


def _jumps(world: World) -> Bools | bool:
    """Where there is no choice to show, as every action leads to the same cell."""
    return any(special.jump_to for special in world.cells.values()) and _lead_one_way(world.model)


@once_each
def _lead_one_way(model: Model) -> Bools:
    return np.asarray((model.dest == model.dest[:, :1]).all(axis=1))
