"""What a learner costs: the estimates that it updates for each move, over a whole run."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from rl_core.learners.lms import LMS
from rl_core.learners.parts.learner import Learner
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.learners.parts.step_size import step_size_in
from rl_core.runs.run import Run

ESTIMATES = ("u", "q", "w", "theta")
MOVES_ALWAYS_REPLAYED, RUNS_THAT_HIDE_A_REPLAY = 100_000, 50
"""A replay is several times slower than its run. Past both limits, it would hold up the results."""


def fixed_cost(learner: Learner) -> int:
    """Updates a move, for a learner that solves whole tables or makes one update each move."""
    return learner.read_cost() if learner.solves else 1


class UpdateCounter:
    """Counts a run's updates without changing its course. Make it at the start of the run.

    A built-in rule takes one step size for each update, so those are counted as it runs. Nothing
    like that is known of a student's rule, so its writes are counted afterwards, in a replay.
    """

    def __init__(self, run: Run) -> None:
        self._run, learner = run, run.learner
        self.updates = self._moves_counted = 0
        counts_every_visit = (
            run.spec.kind is LMS and run.spec.values(run.world)["visits"] == "every"
        )
        self._is_fixed = learner.solves or run.spec.batches or counts_every_visit
        if self._is_fixed or not run.spec.is_built_in:
            return
        if isinstance(learner, LMS) or not run.spec.uses_alpha:  # a plain mean has no step size
            learner.end_trial = self._counting_writes(learner, learner.end_trial)  # type: ignore[method-assign]
            return
        for setting in learner.settings:
            if step_size_in(step_size := getattr(learner, setting.name)) is not None:
                setattr(learner, setting.name, self._counting_calls(step_size))

    def catch_up(self) -> None:
        """Add the fixed cost of recent moves. Call before each change of world, and at the end."""
        if self._is_fixed:
            self.updates += fixed_cost(self._run.learner) * (self._run.moves - self._moves_counted)
            self._moves_counted = self._run.moves

    def updates_a_move(self, runs: int) -> float | None:
        """None if they cannot be counted. The run is one of an experiment's `runs`."""
        run = self._run
        if not (self._is_fixed or run.spec.is_built_in):
            is_too_long = run.moves > MOVES_ALWAYS_REPLAYED and runs < RUNS_THAT_HIDE_A_REPLAY
            if is_too_long or not self._count_in_a_replay():
                return None
        return self.updates / run.moves if run.moves else None

    def _count_in_a_replay(self) -> bool:
        """Count writes in a replay. False if the replay differs, or no write could be seen."""
        run = self._run
        again = run.afresh()
        learner = again.learner
        if isinstance(learner, PolicyLearner) and not hasattr(learner, "theta"):
            return False
        for name in ("learn", "end_trial", *["act"] * run.spec.has_own_act):
            setattr(learner, name, self._counting_writes(learner, getattr(learner, name)))
        try:
            again.advance(run.trials, run.moves)
        except Exception:  # the run itself went well, so the rule needs its real tables
            return False
        is_the_same = (again.moves, again.total_return) == (run.moves, run.total_return)
        return is_the_same and self.updates > 0

    def _counting_calls(self, step_size: Callable[[float], float]) -> Callable[[float], float]:
        def counted(n: float) -> float:
            self.updates += 1
            return step_size(n)

        return counted

    def _counting_writes(self, learner: Learner, rule: Callable[..., Any]) -> Callable[..., Any]:
        """Tables are watched only while the rule runs, since gridlab also clears their exits."""
        attributes = vars(learner)

        def counted(*move: Any, **named: Any) -> Any:
            tables = {name: attributes[name] for name in ESTIMATES if name in attributes}
            if any(isinstance(table, _Watched) for table in tables.values()):
                return rule(*move, **named)  # called by the rule itself
            attributes.update({name: _watched(table, self) for name, table in tables.items()})
            result = rule(*move, **named)
            for name, table in tables.items():
                attributes[name] = now = _unwatched(attributes[name])
                if now is not table:
                    self.updates += _entries_in(now)
            return result

        return counted


def _watched(value: Any, counter: UpdateCounter) -> Any:
    return _Watched(value, counter) if isinstance(value, list | dict | np.ndarray) else value


def _unwatched(value: Any) -> Any:
    return value.table if isinstance(value, _Watched) else value


def _entries_in(value: Any) -> int:
    if isinstance(value, float):
        return 1
    return sum(map(_entries_in, value.values())) if isinstance(value, dict) else int(np.size(value))


class _Watched(NDArrayOperatorsMixin):
    """Stands for a table or a row, in lists, a dict or an array, and counts the entries written."""

    def __init__(self, table: Any, counter: UpdateCounter) -> None:
        self.table, self._counter = table, counter

    def __getitem__(self, key: Any) -> Any:
        return _watched(self.table[key], self._counter)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.table[key] = _unwatched(value)
        if not isinstance(value, _Watched):  # `q[s] += row` has been counted as arithmetic
            self._counter.updates += _entries_in(self.table[key])

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, out: tuple[Any, ...] = (), **more: Any
    ) -> Any:
        if out:
            more["out"] = tuple(map(_unwatched, out))
        result = getattr(ufunc, method)(*map(_unwatched, inputs), **more)
        if out and isinstance(out[0], _Watched):
            self._counter.updates += _entries_in(result)
            return out[0]
        return result

    def __array__(self, dtype: Any = None, copy: object = None) -> Any:
        return np.array(self.table, dtype)

    def __iter__(self) -> Iterator[Any]:
        return (_watched(item, self._counter) for item in self.table)

    def __len__(self) -> int:
        return len(self.table)

    def __contains__(self, key: object) -> bool:
        return key in self.table

    def setdefault(self, key: object, default: object = None) -> Any:
        return _watched(self.table.setdefault(key, default), self._counter)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "table"), name)
