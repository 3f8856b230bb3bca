"""Each state's arrows, the route along which they lead, and the path that a trial took."""

from functools import cache
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Ints, best_of
from rl_core.learners.parts.ops import as_bits
from rl_core.numbers import counted
from rl_core.runs.past_slips import is_slip, slips_in
from rl_core.runs.reading import Reading
from rl_core.runs.run import Move, Run
from rl_core.solver.solution import Solution, solve
from rl_core.worlds.grid import ARROW_OF, mark_text
from rl_core.worlds.model import Model
from rl_core.worlds.world import World
from tui.render.caching import once_each

# Ways over the grid: the path that a trial took, and the route along which the arrows lead.

LONGEST_ROUTE = 2000


class Step(NamedTuple):
    s: int
    outcome: int
    slipped: bool = False


class Route(NamedTuple):
    steps: list[Step]
    verdict: str
    """The route's length in words, or why it reaches no exit."""
    arrives: bool = False


def path_of(run: Run, last: Move | None, first: int = 0) -> list[Step]:
    model, slips = run.world.model, slips_in(run, first)
    if last and last.action is not None:
        slips[-1] = is_slip(model, last.s, last.action, last.outcome)
    moves = zip(run.path[first:], slips, strict=True)
    steps = (Step(*divmod(way, model.n_outcomes), slipped) for way, slipped in moves)
    return [step for step in steps if not model.is_exit[step.s]]  # an exit leads to no cell


def route_of(world: World, arrows: Ints) -> Route | None:
    """The route from the start if no move slips. `arrows` has each state's actions as bits."""
    if not world.has_map:
        return None
    model, s = world.model, int(world.model.starts[0])
    dest, is_exit = model.dest.item, model.is_exit.item
    meant, steps, seen = _meant_outcomes(model), list[Step](), {s}

    @cache
    def outcomes_of(kind: int, bits: int) -> list[int]:
        """The arrows' intended outcomes. Empty if all of three or more actions tie."""
        chosen = [k for a, k in enumerate(meant[kind]) if bits >> a & 1]
        return [] if len(chosen) == model.n_actions > 2 else chosen

    while not is_exit(s) and len(steps) < LONGEST_ROUTE:
        outcomes = outcomes_of(model.kind.item(s), arrows.item(s))
        if not outcomes:
            return Route(steps, f"tie at {model.name(s)}") if steps else None
        for outcome in outcomes:  # of tied arrows, the first that leads somewhere new
            if (s2 := dest(s, outcome)) not in seen:
                break
        steps.append(Step(s, outcome))
        if s2 in seen:
            return Route(steps, f"{'stays' if s == s2 else 'loops'} at {model.name(s2)}")
        s = s2
        seen.add(s)
    if not is_exit(s):
        return Route(steps, f"over {counted(len(steps), 'move')}")
    is_worse = model.payoff[s] < model.payoff[model.is_exit].max()
    where = f" to {mark_text(model.payoff[s])}" if is_worse else ""
    return Route(steps, counted(len(steps), "move") + where, arrives=True)


def _meant_outcomes(model: Model) -> list[list[int]]:
    """[kind][action]: the outcome that goes the action's way, or else its likeliest."""
    return [
        [
            max(range(len(row)), key=lambda k: (row[k] > 0 and headings[k] == action, row[k]))
            for action, row in zip(model.actions, chances, strict=True)
        ]
        for headings, chances in zip(model.headings, model.chances.tolist(), strict=True)
    ]


# Each state's arrows as one number, with a bit for each action, and what follows from them.


@cache
def arrow_texts(actions: tuple[str, ...]) -> list[str]:
    """The arrows for every subset of these actions, indexed by the subset's bits."""
    return [
        "".join(ARROW_OF[name] for bit, name in enumerate(actions) if bits >> bit & 1)
        for bits in range(1 << len(actions))
    ]


@once_each
def best_bits(values: Reading | Solution) -> Ints:
    return as_bits(values.best).astype(np.int16)  # small, as it is sent with each snapshot


@once_each
def shown_arrows(values: Reading | Solution) -> Ints:
    """The best actions as bits, but 0 where there is no choice, or nothing is learned yet."""
    where = ~(values.model.is_exit | _jumps(values.world))
    if isinstance(values, Reading) and not (values.is_answer or values.passive):
        where &= (values.n > 0) | (values.u != 0) | values.is_given
    return best_bits(values) * where


@once_each
def wrong_arrows(reading: Reading) -> Bools:
    """Where an active learner has been, or was given values, and its choice is not optimal."""
    return _are_wrong(best_bits(reading) * ((reading.n > 0) | reading.is_given), reading.truth)


def _are_wrong(bits: Ints, truth: Solution) -> Bools:
    all_tie = (1 << truth.model.n_actions) - 1
    wrong: Bools = (bits & _worse_bits(truth) != 0) & (bits != all_tie)
    return wrong


@once_each
def greedy_arrows(values: Reading | Solution) -> Ints:
    """The actions that are best by one move's look ahead in its utilities, as bits."""
    model = values.model
    where = ~(model.is_exit | _jumps(values.world))
    return as_bits(best_of(model.averaged.look_ahead(values.u))) * where


@once_each
def wrong_greedy_arrows(reading: Reading) -> Bools:
    """Judged against the optimal policy, even if the utilities are of another policy."""
    return _are_wrong(greedy_arrows(reading), solve(reading.world))


@once_each
def route_by(values: Reading | Solution) -> Route | None:
    return route_of(values.world, shown_arrows(values) | _jumps(values.world))


@once_each
def arrows_on_the_map(values: Reading | Solution) -> Ints:
    """The best actions as bits, by [row from the top, column], and -1 where there is no state."""
    with_a_wall: Ints = np.insert(best_bits(values), values.model.n_states, -1)
    return with_a_wall[values.model.state_at]


def turned_since(was: Ints, reading: Reading) -> Bools:
    """The states whose arrows differ from an earlier `arrows_on_the_map`."""
    now, model = arrows_on_the_map(reading), reading.model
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
