"""For the key: where those of an update's numbers come from that stand nowhere on the sheet."""

from collections.abc import Iterator
from itertools import takewhile

from rl_core.learning.about import RETURN
from rl_core.learning.explanation import Update
from rl_core.learning.step_size import Schedule
from rl_core.numbers import brief, written
from tui.homework.arithmetic import WORKING_DECIMALS, symbols_of
from tui.homework.exercise import Exercise
from tui.homework.starting_values import step_sizes


def asides(exercise: Exercise, number: int, update: Update) -> Iterator[str]:
    """For an update of the move that has this number, from 1."""
    step, sizes = exercise.steps[number - 1], step_sizes(exercise)
    if RETURN in exercise.rule.equations and update is step.updates[0]:
        yield from _returns(exercise, number)
    for symbol, value in zip(symbols_of(update), update.numbers, strict=True):
        if isinstance(size := sizes.get(symbol), Schedule):
            yield f"n = {round(size.a / value - size.b)}, so {symbol} = {written(value)}"
        elif symbol.startswith("Σ π"):
            pairs = zip(step.before.pi(step.move.s2), step.before.q[step.move.s2], strict=True)
            yield f"{symbol} = {' + '.join(_product(p, q) for p, q in pairs if p)}"


def _returns(exercise: Exercise, last: int) -> Iterator[str]:
    """Of a whole trial, since a visit that does not count still passes its G on."""
    *earlier, ending = exercise.steps[:last]
    trial = [ending, *takewhile(lambda step: not step.ends_trial, reversed(earlier))]
    gamma, g = exercise.world.discount, ending.worth_at_the_end or 0.0
    for back, step in enumerate(trial):
        working = f"{written(step.move.reward)} + {_product(gamma, g)}"
        g = step.move.reward + gamma * g
        yield f"G of move {last - back} = {working} = {brief(g, WORKING_DECIMALS)}"


def _product(share: float, value: float) -> str:
    left, right = (brief(number, WORKING_DECIMALS) for number in (share, value))
    return f"{left} × ({right})" if value < 0 else f"{left} × {right}"
