"""An experiment's "updates a move" is that of its whole first run."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from rl_core import LEARNERS, PassiveLearner, QLearner, compare, load_world, start
from rl_core.experiments import update_count
from rl_core.runs.run import NO_LIMIT
from rl_core.worlds.world import Change


def cost_of(learner, world="4x3", trials=8, runs=2):
    return compare(world, [learner], runs, trials).results[0].updates_a_move


def recorded(learner, world="4x3", trials=8):
    """By the recorder that writes the equations, move by move."""
    run, updates = start(world, learner), 0
    run.explaining = NO_LIMIT
    while run.trials < trials:
        updates += len(run.step()._last_lesson().rehearsal.writes)
    return updates / run.moves


def test_prioritized_sweeping_is_counted_past_its_idle_first_trial():
    run, updates = start("dyna-maze", "prioritized-sweeping"), 0
    while run.trials < 10:
        updates += len(run.step().learner.planned)
    assert cost_of("prioritized-sweeping", "dyna-maze", 10) == updates / run.moves
    assert updates / run.moves == approx(0.25, abs=0.01)


TWO_TABLES = ("double-q", "off-policy-mc")


@pytest.mark.parametrize(
    "learner",
    [
        *(name for name, kind in LEARNERS.items() if not kind.solves and name not in TWO_TABLES),
        "lms:visits=first",
        "reinforce:baseline=true",
        "dyna-q:bonus=0.01,planning=2",
    ],
)
def test_a_built_in_rule_costs_the_updates_that_its_equations_show(learner):
    assert cost_of(learner, trials=5) == approx(recorded(learner, trials=5))


def test_double_q_updates_one_of_its_tables_in_a_move():
    assert cost_of("double-q") == 1


def test_off_policy_mc_costs_its_updates_of_q_and_not_of_c():
    assert cost_of("off-policy-mc", trials=5) == approx(recorded("off-policy-mc", trials=5) / 2)
    assert cost_of("off-policy-mc:weights=ordinary") == 1


def test_adp_solves_for_fewer_cells_once_one_is_an_exit():
    world = load_world("4x3")
    grid = ((".", ".", ".", 1.0), (".", "#", ".", -1.0), ("S", ".", ".", 1.0))
    world = replace(world, changes=(Change(4, grid=grid),))
    run = start(world, "adp")
    before, moves = run.advance(4).moves, run.advance(4).moves
    assert cost_of("adp", world) == approx((9 * before + 8 * (moves - before)) / moves)


@pytest.mark.parametrize("name", ["monte-carlo", "sarsa-lambda", "dyna-q", "actor-critic"])
def test_a_students_copy_of_a_rule_costs_the_same(name):
    class Mine(LEARNERS[name]):
        pass

    assert cost_of(Mine) == cost_of(name)


@pytest.mark.parametrize("table", [lambda: np.zeros((11, 4)), lambda: defaultdict(lambda: [0] * 4)])
def test_a_students_own_kind_of_table_is_counted(table):
    class Twice(QLearner):
        def prepare(self):
            self.q = table()

        def learn(self, s, a, r, s2):
            for _ in range(2):
                self.q[s][a] += 0.1 * (r + np.max(self.q[s2]) - self.q[s][a])

    assert cost_of(Twice) == 2


def test_updates_count_wherever_a_student_makes_them():
    class Roundabout(QLearner):
        def act(self, s, coin, die):
            self.q[s][0] -= 0.001
            return die % 4

        def learn(self, s, a, r, s2, again=True):
            if again:
                self.learn(s, a, r, s2, again=False)
            self.q[s][a] += 0.1 * (r + max(self.q[s2]) - self.q[s][a])

    assert cost_of(Roundabout) == 3


def test_an_update_of_a_whole_array_counts_each_entry():
    class Dense(PassiveLearner):
        def prepare(self):
            self.u = np.zeros(self.n_states)

        def learn(self, s, a, r, s2):
            self.u += 0.1 * (r + self.u[s2] - self.u[s]) * np.eye(self.n_states)[s]

    assert cost_of(Dense) == 11


def test_what_cannot_be_counted_has_no_figure(monkeypatch):
    class ByAnotherName(PassiveLearner):
        def prepare(self):
            self.values = self.u

        def learn(self, s, a, r, s2):
            self.values[s] += 0.1 * (r + self.values[s2] - self.values[s])

    class Mine(LEARNERS["td"]):
        pass

    assert cost_of(ByAnotherName) is None
    monkeypatch.setattr(update_count, "MOVES_ALWAYS_REPLAYED", 10)
    assert (cost_of(Mine, runs=49), cost_of(Mine, runs=50)) == (None, 1)
