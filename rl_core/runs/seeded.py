"""The loop for one run, in plain Python. `experiments/batch.py` is its twin for many."""

from collections.abc import Iterator
from itertools import islice

from rl_core.arrays import Floats
from rl_core.runs import luck as draws
from rl_core.runs.run import Run
from rl_core.runs.spec import LearnerSpec
from rl_core.worlds.directions import DIRECTIONS
from rl_core.worlds.model import TURNS
from rl_core.worlds.world import World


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
