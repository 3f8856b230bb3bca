"""Ways over the grid: the path that a trial took, and the route along which the arrows lead."""

from functools import cache
from typing import NamedTuple

from rl_core.arrays import Ints
from rl_core.numbers import counted
from rl_core.runs.run import Move, Run
from rl_core.runs.slips import is_slip, slips_in
from rl_core.worlds.marks import mark_text
from rl_core.worlds.model import Model
from rl_core.worlds.world import World

LONGEST_ROUTE = 2000


class Step(NamedTuple):
    s: int
    outcome: int
    slipped: bool = False


class Route(NamedTuple):
    steps: list[Step]
    verdict: str
    """Its length, or why it reaches no exit."""
    arrives: bool = False


def path_of(run: Run, last: Move | None, first: int = 0) -> list[Step]:
    model, slips = run.world.model, slips_in(run, first)
    if last and last.action is not None:
        slips[-1] = is_slip(model, last.s, last.action, last.outcome)
    moves = zip(run.path[first:], slips, strict=True)
    steps = (Step(*divmod(way, model.n_outcomes), slipped) for way, slipped in moves)
    return [step for step in steps if not model.is_exit[step.s]]  # leaving one leads to no cell


def route_of(world: World, arrows: Ints) -> Route | None:
    """From the start, if every move goes as meant. `arrows` has each state's actions as bits."""
    model, s = world.model, int(world.model.starts[0])
    dest, is_exit = model.dest.item, model.is_exit.item
    meant, steps, seen = _meant_outcomes(model), list[Step](), {s}

    @cache
    def outcomes_of(kind: int, bits: int) -> list[int]:
        """None where all of many actions tie, as that is no choice."""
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
