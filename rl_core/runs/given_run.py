"""A run in which the learner is fed given trials, and does not act."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Self

from rl_core.errors import InputError
from rl_core.learners.parts.learner import clear_exit, teach
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import NO_LIMIT
from rl_core.runs.trial_run import TrialRun
from rl_core.worlds.given_trial import Trial, check_axes
from rl_core.worlds.model import EXIT_ACTION
from rl_core.worlds.world import World

GivenMove = tuple[int, int | None]
"""A way (state * n_outcomes + outcome), and the action if the trial names it."""


class GivenMoves:
    """Each trial's moves. Raises InputError if the trials do not suit this learner or world."""

    def __init__(
        self, trials: Sequence[Trial], whole: World, spec: LearnerSpec, repeat: bool = False
    ) -> None:
        if spec.plans:
            raise InputError(f"{spec.name} plans and never moves, so it takes no given trials")
        check_axes(trials, whole)
        self._trials, self._whole, self._spec = trials, whole, spec
        self._read: dict[tuple[int, int], list[GivenMove]] = {}
        self.count = NO_LIMIT if repeat and trials else len(trials)
        for number in range(len(trials)):
            self.of(number)

    def of(self, number: int) -> list[GivenMove]:
        """A trial that comes round again after a change is read again, in the new world."""
        at, whole = number % len(self._trials), self._whole
        key = at, sum(change.after_trials <= number for change in whole.changes)
        if key not in self._read:
            self._read[key] = _moves_of(self._trials[at], whole.after(number), self._spec)
        return self._read[key]

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _moves_of(written: Trial, world: World, spec: LearnerSpec) -> list[GivenMove]:
    trial = written.read_in(world)
    if not (trial.names_actions or spec.kind.passive):
        raise InputError(
            f"{trial.place}: trials that name no actions need a passive learner such as lms, "
            f"td or adp, not {spec.name}; or write moves as (1,1), north, (1,2), 0"
        )
    ways, unnamed = trial.ways(world), EXIT_ACTION if trial.names_actions else None
    model, named = world.model, zip(ways, trial.actions, strict=False)
    actions = (model.actions_in(way // model.n_outcomes).index(name) for way, name in named)
    return list(zip_longest(ways, actions, fillvalue=unnamed))  # type: ignore[arg-type]


class GivenRun(TrialRun):
    """A learner is fed trials that someone wrote down, and chooses nothing."""

    is_given = True

    def fed(self, given: GivenMoves) -> Self:
        self._given = given
        self._begin_in_a_new_world()
        return self

    def _begin_in_a_new_world(self) -> None:
        if not self.ended:
            self.s = self._given.of(self.trials)[0][0] // self.world.model.n_outcomes

    def actions_on_path(self) -> list[int | None]:
        if not self.path:
            return []
        trial = self._given.of(self.trials - (not self.move))[: self.move or None]
        return [a for _, a in trial[len(trial) - len(self.path) :]]

    def afresh(self) -> Self:
        return super().afresh().fed(self._given)

    @property
    def ended(self) -> str:
        return "The given trials have run out." if self.trials == self._given.count else ""

    def _advance(self, until_trial: int, moves: int, stride: int) -> None:
        model, until_trial = self.world.agents_model, min(until_trial, self._given.count)
        dest, pay, is_exit = model.lists
        left_over = moves - stride
        while moves > left_over and self.trials < until_trial:
            trial = self._given.of(self.trials)
            way, a = trial[self.move]
            s, r, s2 = way // model.n_outcomes, pay[way], dest[way]
            self._count_move(s, a, way, r)
            self.s, moves, ends = s2, moves - 1, self.move == len(trial)
            utility = model.exit_utility.item(s2) if is_exit[s2] else None
            if self._clears_exits and utility is not None:
                clear_exit(self.learner, s2)
            if self.explaining and (not moves or (ends and self.trials + 1 == until_trial)):
                self._teach_and_record(self.moves, 0.0, s, a, r, s2, ends)
            else:
                teach(self.learner, s, a, r, s2, utility, ends)
            if ends:
                self._count_trial(s2, self.move, self._earned, self._weight, utility)
                self.s, self.move = s if s2 == model.end else s2, 0
