"""One learner in one world, stepped by move or by trial."""

import copy
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from operator import index
from typing import Self

from rl_core.arrays import Floats
from rl_core.learning.explanation import Explanation, Update
from rl_core.learning.ops import Ops
from rl_core.runs.reading import Reading
from rl_core.runs.spec import LearnerSpec
from rl_core.worlds.world import World

NO_LIMIT = sys.maxsize


@dataclass(frozen=True)
class Move:
    s: int
    action: int | None
    """None in a given trial, which names no actions."""
    direction: int
    reward: float
    s2: int
    why: str


class Run:
    """What all runs share. `start` picks the kind."""

    unit = "trial"

    def __init__(self, world: World, spec: LearnerSpec, seed: int, initial: Floats | None) -> None:
        self.world, self.spec, self.seed = world, spec, seed
        self.learner = spec.build(world, Ops(world.model.n_actions), seed, initial)
        self.trials = 0
        """Trials finished."""
        self.move = 0
        """Moves made in the present trial."""
        self.moves = 0
        self.visits = [0] * world.model.n_states
        self.path: list[int] = []
        """This trial's moves as 4 * state + direction, or the last trial's until it has any."""
        self.s = 0
        """The state that the next move starts from."""
        self.last_return, self.last_length = float("nan"), 0
        self.cut_off = 0
        """How many trials were cut off."""
        self.driven: Mapping[int, str] = {}
        """The directions that a person chose, by move number from 1."""
        self._earned, self._weight = 0.0, 1.0
        self._action: int | None = None
        self._reading: Reading | None = None

    @property
    def ended(self) -> str:
        """Why the run can go no further, or "" if it can."""
        return ""

    def advance(self, trials: int = NO_LIMIT, moves: int = NO_LIMIT) -> Self:
        """Go on until so many more trials have ended or so many more moves are made."""
        if trials > 0 and moves > 0 and not self.ended:
            self._reading = None
            with self.spec.guard():
                self._advance(self.trials + index(trials), index(moves))
        return self

    def step(self) -> Self:
        return self.advance(moves=1)

    def _advance(self, until_trial: int, moves: int) -> None:
        raise NotImplementedError

    def read(self) -> Reading:
        """The learner's estimates now, with their error."""
        if self._reading is None:
            was_driven = any(number <= self.moves for number in self.driven)
            with self.spec.guard():
                self._reading = Reading(self.learner, self.visits, was_driven)
        return self._reading

    def last_move(self) -> Move | None:
        if not self.path:
            return None
        dest, pay, _ = self.world.model.lists
        way, action = self.path[-1], self._action
        if action is None:
            why = "Given trial"
        else:
            with self.spec.guard():
                why = "Driven" if self.moves in self.driven else self.learner.why(action)
        return Move(way // 4, action, way % 4, pay[way], dest[way], why)

    def explain(self) -> Explanation:
        """The learner's account of its last update."""
        if not self.moves:
            return Explanation()
        with self.spec.guard():
            explanation = self.learner.explain(self.read().u)
            if not isinstance(explanation, Explanation):
                raise TypeError("explain must return an rl_core.Explanation")
        return self._outcome() if explanation == Explanation() else explanation

    def _outcome(self) -> Explanation:
        """For a learner that does not explain itself: where its estimate now stands."""
        move, reading, model = self.last_move(), self.read(), self.world.model
        if move is None:
            return Explanation()
        target, value = f"U{model.name(move.s)}", reading.u[move.s]
        if reading.q is not None and move.action is not None:
            target = f"Q({model.name(move.s)},{model.arrow(move.action)})"
            value = reading.q[move.s, move.action]
        return Explanation((Update(target, "its own rule", "", (), float(value)),))

    def copy(self) -> Self:
        """An independent run with the same past and the same future."""
        memo = self.learner.ops.copies()
        memo |= {id(self.visits): self.visits[:], id(self.path): self.path[:]}
        memo[id(self.driven)] = self.driven
        with self.spec.guard():
            return copy.deepcopy(self, memo)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_reading": None, "_luck": None}

    def _end_trial(
        self, s: int, length: int, earned: float, weight: float, utility: float | None
    ) -> None:
        """`utility` is the exit's, or None at a cut-off."""
        self.learner.end_trial(s)
        if utility is None:
            self.cut_off += 1
        else:
            self.visits[s] += 1
            earned += weight * utility
        self.last_return, self.last_length = earned, length
        self.trials += 1
