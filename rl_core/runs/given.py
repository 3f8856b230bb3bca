"""A run that is fed trials."""

from collections.abc import Sequence
from typing import Self

from rl_core.learning.learner import clear_exit
from rl_core.runs.teaching import TrialRun, teach
from rl_core.worlds.given_trial import Trial


class GivenRun(TrialRun):
    """A passive learner is fed trials that someone wrote down."""

    def fed(self, trials: Sequence[Trial]) -> Self:
        return self._fed([trial.ways(self.whole_world.after(n)) for n, trial in enumerate(trials)])

    def _fed(self, given: list[list[int]]) -> Self:
        self._given = given
        self.learner.setup.ops.constants.append(given)
        self._begin_in_a_new_world()
        return self

    def _begin_in_a_new_world(self) -> None:
        if not self.ended:
            self.s = self._given[self.trials][0] // self.world.model.n_outcomes

    def afresh(self) -> "GivenRun":
        return GivenRun(self.whole_world, self.spec, self.seed, self.initial)._fed(self._given)

    @property
    def ended(self) -> str:
        return "The given trials have run out." if self.trials == len(self._given) else ""

    def _advance(self, until_trial: int, moves: int, stride: int) -> None:
        model, until_trial = self.world.model, min(until_trial, len(self._given))
        dest, pay, is_exit = model.lists
        left_over = moves - stride
        while moves > left_over and self.trials < until_trial:
            ways = self._given[self.trials]
            way = ways[self.move]
            s, r, s2 = way // model.n_outcomes, pay[way], dest[way]
            if self.move == 0:
                self.path, self._earned, self._weight = [], 0.0, 1.0
            self.path.append(way)
            self.visits[s] += 1
            self._earned += self._weight * r
            self._weight *= model.discount
            self.s, self.move, self.moves, moves = s2, self.move + 1, self.moves + 1, moves - 1
            utility, ends = (
                model.exit_utility.item(s2) if is_exit[s2] else None,
                self.move == len(ways),
            )
            if self.explaining and (not moves or (ends and self.trials + 1 == until_trial)):
                self._teach_and_record(self.moves, 0.0, s, None, r, s2, ends)
            else:
                if self._clears_exits and utility is not None:
                    clear_exit(self.learner, s2)
                teach(self.learner, s, None, r, s2, utility, ends)
            if ends:
                self._count_trial(s2, self.move, self._earned, self._weight, utility)
                self.move = 0
