"""A run that is fed trials."""

from collections.abc import Sequence

from rl_core.runs.run import Run
from rl_core.worlds.given_trial import Trial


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
