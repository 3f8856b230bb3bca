"""The loop for one run, in plain Python. `experiments/batch.py` is its twin for many."""

from collections.abc import Callable, Container, Iterator
from itertools import islice
from typing import NamedTuple

from rl_core.arrays import Floats
from rl_core.learners.parts.learner import clear_exit, teach
from rl_core.learners.parts.state_tables import row_of
from rl_core.runs import luck
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.student_files import checked_act
from rl_core.runs.trial_run import TrialRun
from rl_core.worlds.model import EXIT_ACTION
from rl_core.worlds.world import World


class Score(NamedTuple):
    """How a run stands at the end of a trial."""

    last_return: float
    last_length: int
    total_return: float
    moves: int


class SeededRun(TrialRun):
    """The learner acts, and the seed decides all that is left to chance."""

    on_own_act: Callable[[int, int], None] | None = None
    """If set, it is told of each state and the action that a student's `act` chose there."""
    scored_trials: Container[int] = ()
    """The trials after which it adds to `scores`. That is quicker than stopping at each."""

    def __init__(self, world: World, spec: LearnerSpec, seed: int, initial: Floats | None) -> None:
        super().__init__(world, spec, seed, initial)
        self.scores: list[Score] = []
        self._begin_in_a_new_world()

    def _begin_in_a_new_world(self) -> None:
        stream = luck.stream(self.world.model, self.seed, self.moves)
        self.s = next(stream)[3]
        self._luck: Iterator[luck.Luck] | None = stream

    def take_over(
        self, trials: int, move: int, moves: int, s: int, earned: float, weight: float
    ) -> None:
        """Carry on from where a batch left this run."""
        self.trials, self.move, self.moves, self.s = trials, move, moves, s
        self._earned, self._weight, self._luck = earned, weight, None
        self._tie_exits()

    def _note_choice(self, s: int, a: int) -> None:
        if self._choices:
            self._choices.note(row_of(self.learner.q, s, self.world.model.n_actions), a)  # type: ignore[attr-defined]
        if self.on_own_act:
            self.on_own_act(s, a)

    def _advance(self, until_trial: int, moves: int, stride: int) -> None:
        model, learner = self.world.agents_model, self.learner
        if self._luck is None:
            self._luck = luck.stream(model, self.seed, self.moves + 1)
        act = checked_act(learner, self._note_choice) if self.spec.has_own_act else learner.act
        learn = learner.learn
        (dest, pay, is_exit), exit_utility = model.lists, model.exit_utility.item
        outcome, n_outcomes = luck.mover_of(model).outcome_lists, model.n_outcomes
        gamma, max_moves, driven = model.discount, self.world.max_moves, self.driven
        tries, scored_trials = self.tries.by_action, self.scored_trials
        s, move, path, earned, weight = self.s, self.move, self.path, self._earned, self._weight
        before, explaining, clears_exits = self.moves - move, self.explaining, self._clears_exits
        count_trial, learned_exits = self._count_trial, model.learned_exits
        last = move + moves  # counted, like `move`, from the trial's start
        pause = min(max_moves, last)
        if move == 0:
            path = []

        for coin, die, band, next_start in islice(self._luck, stride):
            move += 1
            if learned_exits and s in learned_exits:
                a = EXIT_ACTION
            else:
                a = act(s, coin, die)
                if driven and before + move in driven:
                    a = model.actions.index(driven[before + move])
            way = s * n_outcomes + outcome[s][a][band]
            r, s2 = pay[way], dest[way]
            path.append(way)
            tries[a][s] += 1
            earned += weight * r
            weight *= gamma
            if move < pause and not is_exit[s2]:
                learn(s, a, r, s2)
                s = s2
                continue

            utility = exit_utility(s2) if is_exit[s2] else None
            ends = utility is not None or move == max_moves
            if clears_exits and utility is not None:
                clear_exit(learner, s2)
            if explaining and (move == last or (ends and self.trials + 1 == until_trial)):
                self._teach_and_record(before + move, coin, s, a, r, s2, ends)
            else:
                teach(learner, s, a, r, s2, utility, ends)
            s = s2
            if ends:
                count_trial(s2, move, earned, weight, utility)
                self.path, before, last = path, before + move, last - move
                s, move, path, earned, weight = next_start, 0, [], 0.0, 1.0
                pause = max_moves if max_moves < last else last
                if self.trials in scored_trials:
                    self.scores.append(
                        Score(self.last_return, self.last_length, self.total_return, before)
                    )
                if self.trials == until_trial:
                    break

        self.s, self.move, self.moves, self._action = s, move, before + move, a
        self.path, self._earned, self._weight = path or self.path, earned, weight
