"""A rule explains itself, and doing so changes nothing."""

import random
from collections import deque

import numpy as np
import pytest
from pytest import approx

from rl_core import Explanation, PassiveLearner, QLearner, Update, load_world, start
from tests.helpers import EXAMPLE, POLICY_EXAMPLE, calculated, same, world_of
from tests.rl_core import boxes

LINE = world_of("S . . +1", step_reward=-0.1, noise=0, discount=0.9)
BOXES = [kind for kind in vars(boxes).values() if getattr(kind, "__module__", "") == boxes.__name__]


def driven(learner, moves):
    run = start(LINE, learner)
    run.driven = dict.fromkeys(range(1, moves + 1), "right")
    return run.advance(moves=moves)


def equations(run):
    return [f"{update.target} ← {update.rule}" for update in run.explain().updates]


class TwoMistakes(QLearner):
    def learn(self, s, a, r, s2):
        alpha = self.alpha(1)
        self.q[s][a] = (1 - alpha) * self.q[s][a] + alpha * (r + max(self.q[s]))


class Worst(QLearner):
    def learn(self, s, a, r, s2):
        target = r + min(self.q[s2][0], self.q[s2][1])
        if target < self.q[s][a]:
            self.q[s][a] = -target


Q = "Q((2,1),→)"


@pytest.mark.parametrize(
    ("learner", "moves", "expected"),
    [
        ("td", 2, "U(2,1) ← U(2,1) + α [ r + γ U(3,1) - U(2,1) ]"),
        ("td", 3, "U(3,1) ← U(3,1) + α [ r + γ U(4,1) - U(3,1) ]"),
        ("lms", 3, "U(3,1) ← U(3,1) + [ G - U(3,1) ] / N(3,1)"),
        ("q-learning", 2, f"{Q} ← {Q} + α [ r + γ max Q((3,1),·) - {Q} ]"),
        ("sarsa", 3, f"{Q} ← {Q} + α [ r + γ Q((3,1),→) - {Q} ]"),
        ("expected-sarsa", 2, f"{Q} ← {Q} + α [ r + γ Σ π Q((3,1),·) - {Q} ]"),
        (EXAMPLE, 2, "U(1,1) ← U(1,1) + α [ r + γ U(3,1) - U(2,1) ] E(1,1)"),
        (TwoMistakes, 2, f"{Q} ← [ 1 - α ] {Q} + α [ r + max Q((2,1),·) ]"),
        (Worst, 2, f"{Q} ← -[ r + min(Q((3,1),↑), Q((3,1),→)) ]"),
        (boxes.InADict, 2, f"{Q} ← 0.5 {Q} + 0.5 [ r + γ max Q((3,1),·) ]"),
        (boxes.InAnArray, 2, f"{Q} ← {Q} + 0.5 [ r + γ max Q((3,1),·) - {Q} ]"),
        (boxes.OneWeight, 2, "w ← w + 0.5 [ r + w - w ]"),
        (boxes.DoubleQ, 2, f"Q2{Q[1:]} ← Q2{Q[1:]} + α [ r + γ Q1((3,1),↑) - Q2{Q[1:]} ]"),
    ],
    ids=range(13),
)
def test_the_equation_is_the_code_that_ran(learner, moves, expected):
    assert equations(driven(learner, moves))[0] == expected


def test_it_knows_the_cells_that_were_written_and_read():
    updates = driven(EXAMPLE, 2).explain().updates
    assert [(update.written, set(update.read)) for update in updates] == [
        (0, {0, 1, 2}),
        (1, {1, 2}),
    ]


def test_a_long_sum_is_folded_into_its_name_or_a_sigma():
    class Nameless(PassiveLearner):
        def learn(self, s, a, r, s2):
            self.u[s] += 0.5 * (sum(self.gamma**k * r for k in range(500)) - self.u[s])

    explanation = driven("lms", 3).explain()
    assert explanation.note == "G = r + γ G'."
    assert explanation.badges == {2: "G 0.8", 1: "G 0.62", 0: "G 0.46"}
    (update,) = driven(Nameless, 1).explain().updates
    assert (update.rule, update.filled_in()) == (
        "U(1,1) + 0.5 [ Σ + γ^499 r - U(1,1) ]",
        "0 + 0.5 [ -1 + 0.9^499×-0.1 - 0 ]",
    )


def test_what_cannot_be_followed_still_shows_what_changed():
    updates = driven(boxes.SarsaLambda, 2).explain().updates
    # The error is -0.1, α is 0.05, and the first cell's trace is 0.9 × 0.5.
    assert [(u.target, u.filled_in(5)) for u in updates] == [
        ("Q((1,1),→)", "-0.005 - 0.00225"),
        (Q, "0 - 0.005"),
    ]


def test_a_planners_cell_is_explained_by_its_own_sum():
    run = start(LINE, boxes.ValueIteration).advance(1).advance(moves=2)
    (update,) = run.explain().updates
    assert (update.target, update.rule) == ("U(2,1)", "max [ p [ r + γ U(3,1) ] ]")
    assert calculated(update.filled_in()) == approx(-0.1 + 0.9 * 0.8) == update.value


@pytest.mark.parametrize("learner", [*BOXES, POLICY_EXAMPLE])
@pytest.mark.parametrize("name", ["4x3", "jumps"])
def test_recording_changes_nothing_and_each_equation_adds_up(name, learner):
    watched, unwatched = (start(load_world(name), learner, 5) for _ in range(2))
    count = 0
    for _ in range(120):
        for update in watched.step().explain().updates:
            count += 1
            assert calculated(update.filled_in(12)) == approx(update.value, abs=1e-9)
    first, second = watched.read(), unwatched.advance(moves=120).read()
    assert count >= 20 and same(first.u, second.u) and same(first.chances, second.chances)


def test_all_that_a_learner_holds_is_left_alone(capsys):
    class Helper:
        def __init__(self):
            self.seen = {"moves": []}

    class Hoarder(PassiveLearner):
        shared = []  # noqa: RUF012

        def prepare(self):
            self.helper, self.recent, self.pair = Helper(), deque(), ([], set())
            self.rng, self.again = np.random.default_rng(0), self.note

        def note(self, s):
            self.pair[0].append(s)

        def learn(self, s, a, r, s2):
            print("once")
            for kept in (self.helper.seen["moves"], self.recent, self.shared):
                kept.append(s)
            self.again(s)
            self.u[s] += self.rng.random() + self.random.random() + random.random()

    run = start(LINE, Hoarder)
    run.explaining = 1000
    learner = run.step().learner
    assert [*learner.helper.seen["moves"], *learner.recent, *learner.shared, *learner.pair[0]] == [
        0
    ] * 4
    draws = (
        np.random.default_rng(0).random()
        + random.Random(0).random()
        + random.Random("shared 0").random()
    )
    assert run.explain().updates[0].value == learner.u[0] == approx(draws)
    assert capsys.readouterr().out == "once\n"


def test_a_rule_that_never_does_the_same_twice_shows_only_its_real_result():
    class Restless(PassiveLearner):
        def learn(self, s, a, r, s2):
            self.u[s] += r * random.SystemRandom().random()

    run = start(LINE, Restless)
    run.explaining = 1000
    (update,) = run.step().explain().updates
    assert "cannot be followed" in update.rule and update.value == run.read().u[0]


def test_a_limit_cuts_a_long_record_short():
    run = start("4x3", "dyna-q:planning=1000")
    run.explaining = 200
    assert "Not all of its updates" in run.step().explain().note


def test_a_learner_may_write_its_own_explanation():
    class Own(PassiveLearner):
        def learn(self, s, a, r, s2):
            self.last, self.u[s] = s, r

        def explain(self, u):
            return Explanation(
                (Update(f"U{self.model.name(self.last)}", "r", "", (), u[self.last]),)
            )

    assert equations(driven(Own, 2)) == ["U(2,1) ← r"]
