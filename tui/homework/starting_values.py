"""A sheet's tables of starting values, for the cells that its moves touch."""

from collections.abc import Iterator, Sequence
from typing import Any

from rl_core.learning.step_size import Schedule, step_size_in
from rl_core.numbers import written
from rl_core.worlds.model import Model
from tui.homework.blocks import Table
from tui.homework.exercise import Exercise

Columns = dict[str, Sequence[float]]
"""By heading, each with a number for every state."""


def step_sizes(exercise: Exercise) -> dict[str, object]:
    """Those that its rule has, by symbol."""
    return {
        symbol: step_size_in(getattr(exercise.learner, name))
        for symbol, name in (("α", "alpha"), ("β", "beta"))
        if any(symbol in equation for equation in exercise.rule.equations)
    }


def needs_counts(exercise: Exercise) -> bool:
    return any(isinstance(size, Schedule) for size in step_sizes(exercise).values())


def states_touched(exercise: Exercise) -> list[int]:
    """An exit is among them only if it is learned like any other cell."""
    touched = {step.move.s for step in exercise.steps}
    touched |= {step.move.s2 for step in exercise.steps if not step.ends_trial}
    return sorted(touched, key=exercise.world.model.cell)


def starting_tables(exercise: Exercise) -> Iterator[Table]:
    model, rule, learner = exercise.world.model, exercise.rule, exercise.learner
    states = states_touched(exercise)
    floor, exits = ([s for s in states if model.is_exit[s] == kind] for kind in (False, True))
    names = {**rule.values, **(rule.counts if needs_counts(exercise) else {})}
    if names.pop("w", None):
        yield from _weights_and_features(learner, model, states)
    by_state: Columns = {}
    at_exits: Columns = {}
    for name, symbol in names.items():
        table = getattr(learner, name)
        if not isinstance(table[0], list):
            by_state[f"{symbol}(s)"] = table
            continue
        columns = list(zip(*table, strict=True))
        by_action: Columns = {f"{symbol}(s,{model.arrow(a)})": c for a, c in enumerate(columns)}
        yield from _table(model, floor, by_action)
        if symbol != "θ":  # an exit's one action needs no preference
            at_exits[f"{symbol}(s,exit)"] = columns[0]
    yield from _table(model, exits, at_exits)
    yield from _table(model, states, by_state)


def _table(model: Model, states: list[int], columns: Columns) -> Iterator[Table]:
    if states and columns:
        rows = [[model.name(s), *(written(c[s]) for c in columns.values())] for s in states]
        yield Table(["s", *columns], rows)


def _weights_and_features(learner: Any, model: Model, states: list[int]) -> Iterator[Table]:
    """A linear Q learner has the same features for each action, and names weights `x,↑`."""
    x, weights = learner.x, learner.read_weights()
    endings = [""] if learner.passive else [f",{model.arrow(a)}" for a in range(model.n_actions)]
    features = {
        s: {x.name(i).removesuffix(endings[0]): x_i for i, x_i in x[s * len(endings)]}
        for s in states
    }
    names = dict.fromkeys(name for of_state in features.values() for name in of_state)
    for own in dict.fromkeys((tuple(endings), ("",))):  # an exit's weight belongs to no arrow
        held = [name for name in names if name + own[0] in weights]
        rows = [[name, *(written(weights[name + ending]) for ending in own)] for name in held]
        if rows:
            yield Table(["i", *(f"w[i{ending}]" for ending in own)], rows)
    yield Table(
        ["s", "Features x_i(s) that are not 0"],
        [
            [model.name(s), "; ".join(f"{i}: {written(x_i)}" for i, x_i in features[s].items())]
            for s in states
        ],
    )
