"""One learner in one world with one seed, stepped by move or by trial."""

import copy
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from rl_core import draws
from rl_core.arrays import Floats
from rl_core.directions import DIRECTIONS
from rl_core.errors import InputError
from rl_core.files.trials import Trial
from rl_core.learners.catalogue import AnyLearner, LearnerSpec, parse_learner
from rl_core.learners.explanation import Explanation
from rl_core.learners.ops import Ops
from rl_core.learners.planner import Planner
from rl_core.model import TURNS
from rl_core.reading import Reading
from rl_core.world import World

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
                self._advance(self.trials + trials, moves)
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
            return self.learner.explain(self.read().u)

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


class SeededRun(Run):
    """The learner acts, and the seed decides all that is left to chance."""

    def __init__(self, world: World, spec: LearnerSpec, seed: int, initial: Floats | None) -> None:
        super().__init__(world, spec, seed, initial)
        luck = draws.stream(world, seed, 0)
        self.s = next(luck)[3]
        self._luck: Iterator[draws.Luck] | None = luck

    def take_over(
        self, trials: int, move: int, moves: int, s: int, earned: float, weight: float
    ) -> None:
        """Carry on from where a batch left this run."""
        self.trials, self.move, self.moves, self.s = trials, move, moves, s
        self._earned, self._weight, self._luck = earned, weight, None

    def _advance(self, until_trial: int, moves: int) -> None:
        world, model, learner = self.world, self.world.model, self.learner
        if self._luck is None:
            self._luck = draws.stream(world, self.seed, self.moves + 1)
        act, learn, end_trial = learner.act, learner.learn, self._end_trial
        (dest, pay, is_exit), exit_utility = model.lists, model.exit_utility.item
        heading = {a: [(way + turn) % 4 for turn in TURNS] for a, way in enumerate(model.actions)}
        gamma, max_moves, visits, driven = world.discount, world.max_moves, self.visits, self.driven
        s, move, path, earned, weight = self.s, self.move, self.path, self._earned, self._weight
        before = self.moves - move
        if move == 0:
            path = []

        for coin, die, turn, next_start in islice(self._luck, moves):
            move += 1
            a = act(s, coin, die)
            if driven and before + move in driven:
                a = model.actions.index(DIRECTIONS.index(driven[before + move]))
            way = 4 * s + heading[a][turn]
            r, s2 = pay[way], dest[way]
            path.append(way)
            visits[s] += 1
            earned += weight * r
            weight *= gamma
            if is_exit[s2]:
                utility = exit_utility(s2)
                learner.meet_exit(s2, utility)
                learn(s, a, r, s2)
            else:
                learn(s, a, r, s2)
                if move < max_moves:
                    s = s2
                    continue
                utility = None
            end_trial(s2, move, earned, weight, utility)
            self.path, before = path, before + move
            s, move, path, earned, weight = next_start, 0, [], 0.0, 1.0
            if self.trials == until_trial:
                break

        self.s, self.move, self.moves, self._action = s, move, before + move, a
        self.path, self._earned, self._weight = path or self.path, earned, weight


class GivenRun(Run):
    """A passive learner is fed trials that someone wrote down."""

    def feed(self, trials: Sequence[Trial]) -> None:
        self._given = [trial.ways(self.world) for trial in trials]
        self.learner.ops.constants.append(self._given)
        self.s = self._given[0][0] // 4 if self._given else 0

    @property
    def ended(self) -> str:
        return "The given trials have run out." if self.trials == len(self._given) else ""

    def _advance(self, until_trial: int, moves: int) -> None:
        model = self.world.model
        dest, pay, is_exit = model.lists
        while moves and self.trials < until_trial and not self.ended:
            ways = self._given[self.trials]
            way = ways[self.move]
            s, r, s2 = way // 4, pay[way], dest[way]
            if self.move == 0:
                self.path, self._earned, self._weight = [], 0.0, 1.0
            self.path.append(way)
            self.visits[s] += 1
            self._earned += self._weight * r
            self._weight *= model.discount
            utility = float(model.exit_utility[s2]) if is_exit[s2] else None
            if utility is not None:
                self.learner.meet_exit(s2, utility)
            self.learner.learn(s, None, r, s2)
            self.s, self.move, self.moves, moves = s2, self.move + 1, self.moves + 1, moves - 1
            if self.move == len(ways):
                self._end_trial(s2, self.move, self._earned, self._weight, utility)
                self.move = 0


class PlanRun(Run):
    """A planner sweeps the cells."""

    unit = "sweep"
    learner: Planner

    @property
    def ended(self) -> str:
        return "Converged: another sweep would change nothing." if self.learner.converged else ""

    def read(self) -> Reading:
        if self._reading is None:
            visits = self.trials + (np.arange(self.world.model.n_states) < self.move)
            self._reading = Reading(self.learner, visits, was_driven=False)
        return self._reading

    def _advance(self, until_trial: int, moves: int) -> None:
        size = self.world.model.n_states
        while moves and self.trials < until_trial and not self.ended:
            count = min(moves, size - self.move)
            self.learner.write(self.move, self.move + count)
            self.s, self.moves, moves = self.move + count - 1, self.moves + count, moves - count
            self.move = (self.move + count) % size
            if self.move == 0:
                self.trials, self.last_length = self.trials + 1, size


def start(
    world: World,
    learner: AnyLearner,
    seed: int = 0,
    given: Sequence[Trial] | None = None,
    initial: Floats | None = None,
) -> Run:
    """A run at its beginning. `initial` is a grid of utilities, top row first."""
    spec = parse_learner(learner)
    world = spec.world_for(world)
    if seed < 0:
        raise InputError(f"a seed is a whole number from 0, not {seed}")
    if given is None:
        return (PlanRun if spec.plans else SeededRun)(world, spec, seed, initial)
    if spec.plans or not spec.kind.passive:
        raise InputError(
            f"given trials name no actions, so they need a passive learner (lms, td or adp), "
            f"not {spec.name}"
        )
    run = GivenRun(world, spec, seed, initial)
    run.feed(given)
    return run


def train(
    world: World,
    learner: AnyLearner,
    trials: int | Sequence[Trial],
    seed: int = 0,
    initial: Floats | None = None,
) -> Reading:
    """What a learner knows after a number of trials, or after the given ones."""
    if isinstance(trials, Sequence):
        return start(world, learner, seed, trials, initial).advance().read()
    if trials < 0:
        raise InputError(f"trials is a whole number from 0, not {trials}")
    return start(world, learner, seed, None, initial).advance(trials).read()
