"""The contract of docs/extending.md."""

import random
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import InputError, PassiveLearner, QLearner, compare, load_world, solve, start, train
from rl_core.runs.learner_spec import parse_learner
from tests.helpers import EXAMPLE, POLICY_EXAMPLE, same, world_of
from tests.rl_core import boxes

LINE = world_of("S . +1", step_reward=-0.1, noise=0, discount=0.9)


@pytest.mark.parametrize("learner", [boxes.MonteCarlo, boxes.DoubleQ, boxes.SarsaLambda])
def test_a_learner_with_tables_of_its_own_sees_the_payoff(learner):
    learned = [train("4x3", learner, 1000, seed) for seed in range(5)]
    assert np.median([reading.utility((3, 3)) for reading in learned]) == approx(0.9, abs=0.06)
    assert np.median([reading.policy_loss for reading in learned]) < 0.3
    assert learned[0].utility((4, 3)) == 1


def test_a_policy_of_chances_is_judged_by_them_and_has_no_utilities():
    untrained, trained = (train("4x3", POLICY_EXAMPLE, trials) for trials in (0, 2000))
    random_walk = load_world("4x3", policy="random")
    assert untrained.policy_loss == approx(0.705308 - train(random_walk, "adp", 99).utility((1, 1)))
    assert trained.policy_loss < 0.3 and trained.rms_error is None
    result = compare("4x3", [POLICY_EXAMPLE], 2, 10).results[0]
    assert (
        result.curves["policy_loss"].values[1, -1]
        == train("4x3", POLICY_EXAMPLE, 10, 1).policy_loss
    )


@pytest.mark.parametrize("name", ["4x3", "book", "river", "noisy-grid"])
def test_a_students_planner_sweeps_to_the_truth(name):
    run = start(name, boxes.ValueIteration).advance(2000)
    assert run.unit == "sweep" and "Converged" in run.ended
    assert run.read().u == approx(solve(name).u) and run.read().policy_loss == 0


def test_its_names_are_its_own():
    expected = train(LINE.with_settings(discount=0.5), "q-learning:alpha=0.5", 20)
    assert train(LINE, boxes.NStep, 20).q == approx(expected.q)
    assert train(LINE, boxes.InADict, 20).q == approx(train(LINE, "q-learning:alpha=0.5", 20).q)


def test_a_setting_that_it_changes_takes_effect_in_a_batch_too():
    class Decay(QLearner):
        batches = True
        epsilon = 0.5

        def learn(self, s, a, r, s2):
            self.n[s][a] += 1
            self.q[s][a] += self.alpha(self.n[s][a]) * (r + max(self.q[s2]) - self.q[s][a])

        def end_trial(self, s):
            self.epsilon *= 0.9
            self.alpha *= 0.999

    assert train("cliff", Decay, 2).variant == "ε 0.405"
    assert train("cliff", Decay, 2).alpha == "9.98001/(9+n)"
    assert compare("cliff", [Decay], 30, 200).results[0].curves["return"].median[-1] == -13
    many, few = (compare("4x3", [Decay], runs, 20).results[0] for runs in (40, 2))
    assert same(many.curves["rms_error"].values[:2], few.curves["rms_error"].values)


def test_it_may_be_told_of_an_exit_apart_and_of_a_cells_place():
    class Listener(PassiveLearner):
        def __init__(self):
            self.heard = []

        def meet_exit(self, s, utility):
            self.heard.append((self.cell(s), utility))

        def learn(self, s, a, r, s2):
            self.heard.append(r)

    assert start(LINE, Listener).advance(1).learner.heard == [-0.1, ((3, 1), 1), -0.1]


def test_the_shared_generators_follow_the_seed_and_are_put_back():
    class Careless(PassiveLearner):
        def learn(self, s, a, r, s2):
            self.u[s] += random.random() + np.random.rand()

    before = random.getstate()
    run = start(LINE, Careless, seed=3).advance(2)
    assert same(run.copy().advance(2).read().u, train(LINE, Careless, 4, seed=3).u)
    assert not same(run.read().u, train(LINE, Careless, 2, seed=4).u)
    assert random.getstate() == before


def test_a_table_filled_with_optimism_still_gets_the_exit_right():
    class Optimist(QLearner):
        gamma = 0.5

        def prepare(self):
            self.q = np.full((self.n_states, self.n_actions), 5.0)

        def learn(self, s, a, r, s2):
            self.q[s, a] = r + self.gamma * self.q[s2].max()

    assert train(LINE, Optimist, 200).u == approx([-0.1 + 0.5 * 0.4, -0.1 + 0.5, 1])


@pytest.mark.parametrize("explore", ["epsilon", "softmax", "bonus"])
@pytest.mark.parametrize("start_at", [0.0, 5.0])
def test_rows_that_are_dicts_learn_what_lists_do(start_at, explore):
    """gridlab acts by their values and not by their keys, and clears an exit's."""

    class OnLists(QLearner):
        def prepare(self):
            self.q = [[start_at] * 4 for _ in range(self.n_states)]

        def learn(self, s, a, r, s2):
            self.n[s][a] += 1
            self.q[s][a] += 0.5 * (r + max(self.q[s2][b] for b in range(4)) - self.q[s][a])

    class OnDicts(OnLists):
        def prepare(self):
            self.q = {s: dict.fromkeys(range(4), start_at) for s in range(self.n_states)}
            self.n = defaultdict(lambda: defaultdict(int))

    specs = (parse_learner(kind).with_setting("explore", explore) for kind in (OnLists, OnDicts))
    on_lists, on_dicts = (train("4x3", spec, 30) for spec in specs)
    assert on_lists.q[0].max() != start_at and same(on_lists.q, on_dicts.q)


@pytest.mark.parametrize("explore", ["epsilon", "softmax"])
@pytest.mark.parametrize(
    ("table", "start_at"),
    [
        ("{}", 0.0),
        ("defaultdict(float)", 0.0),
        ("defaultdict(lambda: 5.0)", 5.0),
        ("defaultdict(lambda: [5.0] * 4)", 5.0),
        ("defaultdict(lambda: defaultdict(lambda: 5.0))", 5.0),
    ],
)
def test_a_dict_that_fills_as_it_goes_learns_what_lists_do(table, start_at, explore):
    """gridlab acts by pairs (s, a) too, and an exit is 0 on the first arrival."""

    def learned(table):
        is_by_pair = table in ("{}", "defaultdict(float)", "defaultdict(lambda: 5.0)")

        class Mine(QLearner):
            def prepare(self):
                self.q = eval(table)

            def value(self, s, a):
                if table == "{}":
                    return self.q.get((s, a), 0.0)
                return self.q[s, a] if is_by_pair else self.q[s][a]

            def learn(self, s, a, r, s2):
                target = r + max(self.value(s2, b) for b in range(4))
                holder, key = (self.q, (s, a)) if is_by_pair else (self.q[s], a)
                holder[key] = (self.value(s, a) + target) / 2

        run = start("4x3", parse_learner(Mine).with_setting("explore", explore))
        assert (run.read().q[run.s] == start_at).all()
        run.advance(30)
        assert not is_by_pair or all(len(key) == 2 for key in run.learner.q)
        return run.moves, run.read().q.tolist()

    assert learned(table) == learned(f"[[{start_at}] * 4 for _ in range(11)]")


def test_a_planner_that_gives_up_has_not_converged():
    class Hasty(boxes.ValueIteration):
        def sweep(self):
            return super().sweep() is None

    assert start("4x3", Hasty).advance(9).ended == "Stopped: its sweep says that it is done."


def test_the_example_is_td_when_lambda_is_0():
    assert train("4x3", f"{EXAMPLE}:lam=0", 50).u == approx(train("4x3", "td:alpha=0.05", 50).u)
    assert train("4x3-walk", EXAMPLE, 500).rms_error < 0.2


@pytest.mark.parametrize(
    ("base", "body", "message"),
    [
        ("PassiveLearner", "def learn(self, *move):\n        1 / 0", "line 4, in learn: ZeroDiv"),
        ("PassiveLearner", "def learn(self, s, a, r, s2)\n        pass", "line 3: SyntaxError"),
        ("PassiveLearner", "def learn(self, s): pass", r"line 3: it must be learn\(self, s, a, r"),
        ("PassiveLearner", "def update(self): pass", "Mine needs a method learn"),
        ("PassiveLearner", "settings = {'rate': 1}", "line 2.*settings must be a tuple"),
        ("PassiveLearner", "settings = (Setting('u', 1, ''),)", "the name u is taken"),
        ("PassiveLearner", "pass\nclass Other(PassiveLearner): pass", "it has 2"),
        ("Planner", "pass", r"needs a method sweep\(self\)"),
        ("PolicyLearner", "learn = print", "needs a method chances"),
        ("PolicyLearner", "learn = print\n    def chances(*a): return [1, 1]", "add up to 1"),
        (
            "QLearner",
            "learn = print\n    def act(self, s, coin, die): return 9",
            r"mine.py, line 4: act gave '9' in \(1,1\); the actions are 0 \(up\), 1 \(right\)",
        ),
        ("QLearner", "learn = print\n    def prepare(self): self.setup = 1", "uses self.setup"),
        ("QLearner", "learn = print\n    def explore(self): pass", "self.explore .* is taken"),
        ("QLearner", "def learn(self, *move): self.alpha * 2", r"write self.alpha\(n\)"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(base, body, message):
    Path("mine.py").write_text(f"from rl_core import *\nclass Mine({base}):\n    {body}")
    with pytest.raises(InputError, match=message):
        train(LINE, "mine.py", 1)


def test_it_may_act_add_settings_and_import_its_neighbours():
    Path("rates_of_mine.py").write_text("RATE = 0.5")
    Path("mine.py").write_text(
        "import rl_core, rates_of_mine\n"
        "class Mine(rl_core.QLearner):\n"
        "    settings = (rl_core.Setting('rate', rates_of_mine.RATE, 'A step size'))\n"
        "    def act(self, s, coin, die): return 1\n"
        "    def learn(self, s, a, r, s2): self.q[s][a] += self.rate * r"
    )
    run = start(LINE, "mine.py:explore=greedy").step()
    (update,) = run.explain().updates
    assert run.last_move().why == "Its own choice"
    assert (update.target, update.rule, update.value) == (
        "Q((1,1),→)",
        "Q((1,1),→) + rate r",
        -0.05,
    )
