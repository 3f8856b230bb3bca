"""What runs share in which an agent moves: telling the learner of a move, and explaining it."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rl_core.arrays import Floats
from rl_core.explain import probes
from rl_core.explain.acting import Choices, Habits
from rl_core.explain.rehearsal import Rehearsal
from rl_core.explain.terms import Entry, Term
from rl_core.learners.parts.explanation import Explanation, backup, changed, confirmed
from rl_core.learners.parts.exploration import (
    BY_EPSILON,
    chance_of_random,
    follow_schedule,
    softmax_of_rows,
)
from rl_core.learners.parts.learner import Estimates, Learner, has_own_rule, teach
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.own_views import Layer
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.learners.parts.q_learner import QLearner
from rl_core.learners.parts.state_tables import ExitTies
from rl_core.numbers import fixed
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import NO_LIMIT, Move, Run
from rl_core.solver.truth import Aim
from rl_core.worlds.world import World


class Lesson(NamedTuple):
    """What was noted of one move while it was made."""

    number: int
    why: str
    rehearsal: Rehearsal | None
    estimate_before: float | None


class TrialRun(Run):
    def __init__(self, world: World, spec: LearnerSpec, seed: int, initial: Floats | None) -> None:
        super().__init__(world, spec, seed, initial)
        self._earned, self._weight, self._end_state = 0.0, 1.0, world.agents_model.end
        self._clears_exits = not (spec.is_built_in or self.learner.meet_exit)
        """Whether to zero an exit's entries on arrival, as a student's table may not start at 0."""
        self._has_schedule = isinstance(self.learner, QLearner) and self.learner.epsilon_schedule
        self._action: int | None = None
        chooses_by_q = spec.has_own_act and isinstance(self.learner, QLearner) and not self.is_given
        self._choices = Choices(world.model.n_actions) if chooses_by_q else None
        self._lesson: Lesson | None = None
        self._exit_ties = ExitTies()
        self._tie_exits()

    def _tie_exits(self) -> None:
        if exits := self.world.agents_model.learned_exits:
            self._exit_ties.tie(self.learner, [*exits])

    def take_change(self) -> None:
        before = self.world
        super().take_change()
        if self.world is not before and before.exits == "learned":
            self._exit_ties.untie(self.learner, before.agents_model.learned_exits)
            self._tie_exits()

    def replayed(self) -> Run:
        again = self.afresh().advance(moves=self.moves)
        if self.has_just_changed:
            again.take_change()
        return again

    # How it acts, and what it is trying to learn.

    def estimates(self) -> Estimates:
        """An agent that always breaks ties one way has one arrow in each cell."""
        found, end = super().estimates(), self._choices and self._choices.breaks_ties_by()
        if end is None or found.q is None:
            return found
        actions = np.arange(found.q.shape[1])[:: -1 if end else 1]
        chosen = actions[found.q[:, actions].argmax(axis=1)]
        return replace(found, policy=np.eye(len(actions), dtype=bool)[chosen])

    def habits(self) -> Habits:
        learner = self.learner
        if self._choices:
            stated = getattr(learner, "epsilon", None)
            return self._choices.habits(float(stated) if isinstance(stated, float | int) else None)
        if isinstance(learner, QLearner) and learner.explore in BY_EPSILON:
            return Habits(chance_of_random(learner), by_design=True)
        return Habits()

    @property
    def on_policy(self) -> bool | None:
        """As a Q learner declares. A student's own rule is tried out."""
        kind = self.spec.kind
        is_declared = "on_policy" in vars(kind) or not has_own_rule(kind)
        if is_declared or kind.solves or issubclass(kind, LinearLearner):
            return kind.on_policy
        return probes.is_on_policy(self.spec, self.whole_world) if self.spec.keeps_q else None

    def aim(self, now: bool = False, estimates: Estimates | None = None) -> Aim:
        learner = self.learner
        if isinstance(learner, PolicyLearner):
            found = estimates or self.estimates()
            return Aim() if found.u is None else Aim(followed=found.policy, keeps_q=False)
        if not (isinstance(learner, QLearner) and self.on_policy):
            return super().aim()
        if learner.explore == "softmax" and not self._choices:
            q = np.nan_to_num(learner.read_q()[: self.world.model.n_states])
            return Aim(followed=softmax_of_rows(q / learner.temperature))
        if (schedule := learner.epsilon_schedule) and (
            not now or learner.epsilon == schedule.floor
        ):
            return Aim(epsilon=schedule.floor)
        epsilon = min(self.habits().epsilon or 0.0, 1.0)
        if epsilon != self.spec.values(self.whole_world).get("epsilon"):
            epsilon = round(float(f"{epsilon:.1g}"), 2)  # or each new value would need a solve
        return Aim(epsilon=epsilon)

    @property
    def has_met_no_reward(self) -> bool:
        """Whether trials have ended, and either none has paid anything, or none found an exit."""
        model = self.world.model
        if self.total_return or self._earned:
            return 0 < self.trials == self.cut_off and bool(model.is_exit.any())
        return self.trials > 0 and not model.exit_utility[self.visits() > 0].any()

    # The last move.

    @property
    def explains_at_once(self) -> bool:
        return self.has_just_changed or self.moves == (self._lesson.number if self._lesson else 0)

    def last_move(self) -> Move | None:
        if not self.path:
            return None
        (dest, pay, _), way = self.world.model.lists, self.path[-1]
        s, outcome = divmod(way, self.world.model.n_outcomes)
        if s in self.world.agents_model.learned_exits:
            reward = self.world.model.exit_utility.item(s)
            return Move(s, None, outcome, reward, s, self._last_lesson().why, leaves_exit=True)
        return Move(s, self._action, outcome, pay[way], dest[way], self._last_lesson().why)

    def _last_lesson(self) -> Lesson:
        """The last move's lesson. If it was not recorded, replay the run, and turn recording on."""
        if self._lesson is None or not self.explains_at_once:
            again, self.explaining = self.afresh(), self.explaining or NO_LIMIT
            again.advance(moves=self.moves - 1).explaining = self.explaining
            self._lesson = again.step()._lesson
            assert self._lesson
        return self._lesson

    def _layer(self, name: str) -> Layer:
        if isinstance(self.learner, LinearLearner) and name == "moved" and self.path:
            rehearsal, a = self._last_lesson().rehearsal, self._action or 0
            writes = (
                write
                for write in (rehearsal.writes if rehearsal else ())
                if write.entry.table == "w"
            )
            changes = [
                (entry.keys[0], float(new) - old) for entry, old, new in writes if entry.keys
            ]
            return self.learner.read_layer_moved(changes, a)
        return super()._layer(name)

    def _explain(self) -> Explanation:
        model, lesson, reading = self.world.agents_model, self._last_lesson(), self.read()
        s, a = self.path[-1] // model.n_outcomes, self._action
        if lesson.rehearsal is None and s in model.learned_exits:
            rule, x = "R + γ U(x), by its one action, exit", model.end
            left = backup(model, s, rule, self.world.model.exit_utility.item(s), {x: 1.0}, {x: 0.0})
            return Explanation((confirmed(left, None, reading.u.item(s)),))
        if lesson.rehearsal is None:
            return self._backup(s)
        before, now = lesson.estimate_before, _estimate(self.learner, s, a)
        target = model.entry("U", s) if reading.q is None else model.entry("Q", s, a or 0)
        if lesson.rehearsal.failed and (before is None or now is None):
            return Explanation(note="Its arithmetic could not be followed.")
        if lesson.rehearsal.failed and now is not None:
            return Explanation((changed(target, s, before, now),))
        found = lesson.rehearsal.explanation_of_move(s)
        is_of_weights = found.updates and all(each.written is None for each in found.updates)
        if not is_of_weights or before is None or now is None:
            return found
        # A weight has no cell of its own, so its update is marked in the move's cell.
        updates = tuple(replace(each, written=s) for each in found.updates)
        moved = f"{target} moved by {now - before:+z.2g}, to {fixed(now)}."
        return Explanation(updates, f"{moved} {found.note}".strip())

    def _teach_and_record(
        self, number: int, coin: float, s: int, a: int | None, r: float, s2: int, ends: bool
    ) -> None:
        learner, model = self.learner, self.world.agents_model
        utility = model.exit_utility.item(s2) if model.is_exit[s2] else None
        if a is None or self.is_given or number in self.driven:
            why = "Given trial" if self.is_given else "Driven"
        elif s in model.learned_exits:
            why = "Only action"
        elif self.spec.has_own_act:
            why = Learner.read_reason(learner, s, a, coin)
        else:
            why = learner.read_reason(s, a, coin)

        def on_terms(stand_in: Learner) -> None:
            entry = Entry("u", (s2,), (model.n_states,))
            worth = None if utility is None else Term.of(utility, entry=entry, name="exit")
            teach(stand_in, s, a, Term.of(r, name="r", has_reward=True), s2, worth, ends)

        rehearsal = before = None
        if not learner.solves:
            rehearsal = Rehearsal(learner, on_terms, self.explaining, trusted=self.spec.is_built_in)
            before = _estimate(learner, s, a)
        teach(learner, s, a, r, s2, utility, ends)
        if rehearsal:
            rehearsal.check_result(learner)
        self._lesson = Lesson(number, why, rehearsal, before)

    def _count_move(self, s: int, a: int | None, way: int, r: float) -> None:
        """The seeded loop does the same in its own variables, for speed."""
        if self.move == 0:
            self.path, self._earned, self._weight = [], 0.0, 1.0
        self.path.append(way)
        self.tries.by_action[a or 0][s] += 1
        self._earned += self._weight * r
        self._weight *= self.world.discount
        self._action, self.move, self.moves = a, self.move + 1, self.moves + 1

    def _count_trial(
        self, s: int, length: int, earned: float, weight: float, utility: float | None
    ) -> None:
        """`utility` is the exit's, or None at a cut-off."""
        if utility is None:
            self.cut_off += 1
        elif s != self._end_state:
            self.tries.by_action[0][s] += 1
            earned += weight * utility
        elif not self.spec.is_built_in:  # its tables may be arrays or dicts
            self._tie_exits()
        self.last_return, self.last_length = earned, length
        self.total_return += earned
        self.trials += 1
        if self.trials == self.tries.next_mark:
            self.tries.mark(self.trials)
            if self._choices:
                self._choices.mark()
        if self._has_schedule:
            follow_schedule(self.learner, self.trials + 1)


def _estimate(learner: Any, s: int, a: int | None) -> float | None:
    """The entry that a move is most likely to change, where that is a plain list or array."""
    name = "q" if isinstance(learner, QLearner) else "u"
    table = getattr(learner, name, None)
    if isinstance(table, dict):  # reading it could add an entry
        return None
    try:
        return float(table[s][a] if name == "q" else table[s])  # type: ignore[index]
    except (LookupError, TypeError):
        return None
