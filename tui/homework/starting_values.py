"""A sheet's tables of starting values, for the cells that its moves touch."""

from collections.abc import Iterator
from typing import Any

from rl_core.learning.step_size import Schedule, step_size_in
from rl_core.worlds.model import Model
from tui.homework.arithmetic import written
from tui.homework.blocks import Table
from tui.homework.exercise import Exercise


def step_sizes(exercise: Exercise) -> dict[str, object]:
    """Those that its rule has, by symbol."""
    return {
        symbol: step_size_in(getattr(exercise.learner, name))
        for symbol, name in (("α", "alpha"), ("β", "beta"))
        if any(symbol in equation for equation in exercise.rule.equations)
    }


def needs_counts(exercise: Exercise) -> bool:
    return any(isinstance(size, Schedule) for size in step_sizes(exercise).values())


def starting_tables(exercise: Exercise) -> Iterator[Table]:
    model, rule, learner = exercise.world.model, exercise.rule, exercise.learner
    touched = {step.move.s for step in exercise.steps}
    touched |= {step.move.s2 for step in exercise.steps if not step.ends_trial}
    states = sorted(touched, key=model.cell)
    names = rule.values | (rule.counts if needs_counts(exercise) else {})
    if names.pop("w", None):
        yield from _weights_and_features(learner, model, states)
    by_state = {}
    for name, symbol in names.items():
        table = getattr(learner, name)
        if isinstance(table[0], list):
            head = [f"{symbol}(s,{model.arrow(a)})" for a in range(model.n_actions)]
            yield Table(["s", *head], [[model.name(s), *map(written, table[s])] for s in states])
        else:
            by_state[f"{symbol}(s)"] = table
    if by_state:
        rows = [[model.name(s), *(written(t[s]) for t in by_state.values())] for s in states]
        yield Table(["s", *by_state], rows)


def _weights_and_features(learner: Any, model: Model, states: list[int]) -> Iterator[Table]:
    """A linear Q learner has the same features for each action, and names weights `x,↑`."""
    x = learner.x
    endings = [""] if learner.passive else [f",{model.arrow(a)}" for a in range(model.n_actions)]
    features = {
        s: {x.name(i).removesuffix(endings[0]): x_i for i, x_i in x[s * len(endings)]}
        for s in states
    }
    names = dict.fromkeys(name for of_state in features.values() for name in of_state)
    weights = learner.read_weights()
    yield Table(
        ["i", *(f"w[i{ending}]" for ending in endings)],
        [[name, *(written(weights[name + ending]) for ending in endings)] for name in names],
    )
    yield Table(
        ["s", "Features x_i(s) that are not 0"],
        [
            [model.name(s), "; ".join(f"{i}: {written(x_i)}" for i, x_i in features[s].items())]
            for s in states
        ],
    )
