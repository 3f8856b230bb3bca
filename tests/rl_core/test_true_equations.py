"""An equation is what ran, or it is not shown. Each is worked out again from its symbols alone."""

import random
import re

import pytest
from pytest import approx

from rl_core import LEARNERS, Explanation, PassiveLearner, QLearner, Update, load_world, start
from tests.helpers import calculated, world_of

WORLD = load_world("4x3", discount=0.9)
LINE = world_of("S . . +1", step_reward=-0.1, noise=0, discount=0.9)
ARROWS = "↑→↓←"
UNFOLLOWED = "cannot be followed"


def from_its_symbols(rule, q, **named):
    """What a reader makes of an equation, given the table and the values of its names."""

    def row(x, y):
        return q[WORLD.model.state((int(x), int(y)))]

    cell = r"\((\d),(\d)\)"
    text = re.sub(rf"(max|min) Q\({cell},·\)", lambda m: f"({m[1]}({row(m[2], m[3])}))", rule)
    text = re.sub(rf"Q\({cell},(.)\)", lambda m: f"({row(m[1], m[2])[ARROWS.index(m[3])]})", text)
    text = re.sub(rf"U{cell}", lambda m: f"({WORLD[int(m[1]), int(m[2])]})", text)
    text = re.sub(r"(max|min) \[", "[", text)  # of a long one, only the part that was chosen
    text = text.replace("[ ", "(").replace(" ]", ")").replace("×", "*").replace("^", "**")
    return eval(re.sub(r"(?<=[\w)]) (?=[\w(])", "*", text), named)


def random_expression(rng, names, depth):
    if not depth or rng.random() < 0.2:
        row = rng.choice(["q[s]", "q[s2]"])
        over_a_row = [f"max({row})", f"min({row})", f"sorted({row})[{rng.randint(-4, 3)}]"]
        leaves = ["r", "self.gamma", "q[s][a]", f"{row}[{rng.randrange(4)}]", "0.5", "-2", "0"]
        return rng.choice([*leaves, *over_a_row, *names, *names])
    x, y, z = (random_expression(rng, names, depth - 1) for _ in range(3))
    return rng.choice(
        [
            *(f"({x} {sign} {y})" for sign in "++--**"),
            *(f"{pick}({x}, {y})" for pick in ("max", "min")),
            *(f"max([{x}, {y}, {z}])", f"sorted([{x}, {y}, {z}])[1]", f"abs({x})", f"(-{x})"),
            *(f"({x} / (1 + abs({y})))", f"({x}) ** 2", f"({x} if {y} < {z} else {z})"),
        ]
    )


def random_rule(rng):
    """With temporaries, a branch, and perhaps a second update that reads stale ones."""
    names, lines = [], ["q = self.q"]
    for name in ("old", "target")[: rng.randint(0, 2)]:
        lines.append(f"{name} = {random_expression(rng, names, 2)}")
        names.append(name)
    test, first, other, second = (random_expression(rng, names, 2) for _ in range(4))
    lines += [f"if {test} > 0: q[s][a] = {first}", f"else: q[s][a] = {other}"]
    if rng.random() < 0.3:
        lines.append(f"q[s][{rng.choice(['a', '0'])}] = {second}")
    found = {}
    exec("def learn(self, s, a, r, s2):\n " + "\n ".join(lines), found)
    # Unless it is declared, gridlab takes longer to find out `on_policy` than to explain the rule.
    members = {"learn": found["learn"], "on_policy": False}
    return type("Generated", (QLearner,), members), "\n".join(lines)


def check_generated_rules(seeds):
    """Gives how many equations were worked out again, and how many updates there were."""
    worked = total = 0
    for seed in seeds:
        rng = random.Random(seed)
        kind, source = random_rule(rng)
        run = start(WORLD, kind, seed)
        run.explaining, run.s = 1000, rng.choice([2, 5, 7])  # two are beside an exit
        for s in range(WORLD.model.n_states):
            if not WORLD.model.is_exit[s]:
                run.learner.q[s] = [rng.randint(-99, 99) / 50 for _ in ARROWS]
        before, now = ([row[:] for row in run.learner.q] for _ in range(2))
        move, written = run.step().last_move(), set()
        for update in run.explain().updates:
            a, total = ARROWS.index(update.target[-2]), total + 1
            # A long part is folded into a name, which no reader could work out.
            if not re.search(f"{UNFOLLOWED}|old|target|Σ", update.rule):
                tables = [now] if a in written else [now, before]
                results = [from_its_symbols(update.rule, q, r=move.reward, γ=0.9) for q in tables]
                assert approx(update.value, abs=1e-5) in results, (source, update.rule)
                assert calculated(update.filled_in(12)) == approx(update.value, abs=1e-7), source
                worked += 1
            now[move.s][a] = update.value
            written.add(a)
        assert now[move.s] == approx(run.learner.q[move.s]), source
    return worked, total


def test_generated_rules():
    """`python -m tests.rl_core.test_true_equations 20000` tries more."""
    worked, total = check_generated_rules(range(2000))
    assert total > 2000 and worked > 0.7 * total


def equations(learner, moves=2, **start_with):
    run = start(LINE, learner, **start_with)
    run.driven = dict.fromkeys(range(1, moves + 1), "right")
    return [update.rule for update in run.advance(moves=moves).explain().updates]


Q, NEXT = "Q((2,1),→)", "Q((3,1),·)"


@pytest.mark.parametrize("initial", [5, -5])
def test_a_max_does_not_rename_the_term_that_won(initial):
    class OnlyUp(QLearner):
        def learn(self, s, a, r, s2):
            old = self.q[s][a]
            target = r + self.gamma * max(self.q[s2])
            self.q[s][a] = old + 0.5 * (max(old, target) - old)

    assert equations(OnlyUp, initial=initial) == [f"{Q} + 0.5 [ max({Q}, r + γ max {NEXT}) - {Q} ]"]


def test_a_sort_shows_the_entry_that_was_read():
    class SecondBest(QLearner):
        def prepare(self):
            self.q = [[3.0, 1.0, 4.0, 2.0] for _ in range(self.n_states)]

        def learn(self, s, a, r, s2):
            self.q[s][a] = r + sorted(self.q[s2])[-2]

    assert equations(SecondBest) == ["r + Q((3,1),↑)"]


def test_a_value_that_its_entry_no_longer_holds_is_not_called_by_that_name():
    class Twice(QLearner):
        def learn(self, s, a, r, s2):
            old = self.q[s][a]
            self.q[s][a] = old + r
            self.q[s][a] = old - r

    first, second = equations(Twice)
    assert first == f"{Q} + r" and UNFOLLOWED in second


def test_rewards_that_differ_have_different_symbols():
    world = world_of("S M . +1", "cells.M = { reward = -2 }", noise=0, discount=0.9, policy="right")
    (update,) = start(world, "n-step-td:n=2").advance(moves=2).explain().updates
    assert update.rule == "U(1,1) + α [ r + γ r' + γ^2 U(3,1) - U(1,1) ]"


def test_only_the_policys_weights_are_called_pi():
    class Even(LEARNERS["expected-sarsa"]):
        def learn(self, s, a, r, s2):
            self.q[s][a] = self.dot([0.5, 0.5, 0, 0], self.q[s2])

    assert equations(Even, initial=1) == ["weight Q((3,1),↑) + weight Q((3,1),→)"]


def test_a_table_by_x_and_y_is_not_read_as_states_and_actions():
    class ByCell(PassiveLearner):
        def prepare(self):
            self.v = {}

        def learn(self, s, a, r, s2):
            self.u[s] = self.v.get(self.cell(s), 0.0) + r

    assert equations(ByCell) == ["v[(2, 1)] + r"]


def test_two_helpers_tables_are_told_apart():
    class Table:
        def __init__(self, value):
            self.u = [value] * 4

    class Both(PassiveLearner):
        def prepare(self):
            self.fast, self.slow = Table(1.0), Table(2.0)

        def learn(self, s, a, r, s2):
            self.u[s] = self.fast.u[s] - self.slow.u[s]

    assert equations(Both) == ["fast.u(2,1) - slow.u(2,1)"]


def test_part_of_a_move_is_not_shown_if_it_would_not_happen_again():
    calls = []

    class Restless(PassiveLearner):
        def learn(self, s, a, r, s2):
            calls.append(s)
            for _ in range(100):
                self.u[s] += r * len(calls)

    run = start(LINE, Restless)
    run.explaining = 50
    (update,) = run.step().explain().updates
    assert UNFOLLOWED in update.rule and update.value == run.read().u[0]


def test_a_sum_too_long_to_write_shows_what_changed():
    class Endless(PassiveLearner):
        def learn(self, s, a, r, s2):
            parts = [r]
            for _ in range(2000):
                parts[0] = parts[0] * 1.0
            self.u[s] = parts[0]

    assert equations(Endless) == [f"U(2,1) + a change that {UNFOLLOWED}"]


def pessimist(self):
    self.u[:] = (self.r + self.gamma * self.expected(self.u, self.groups()[0])).min(axis=1)


def test_a_subclass_with_its_own_sweep_shows_only_what_changed():
    """Even in the first sweep, where the least and the greatest are the same."""
    run = start(LINE, type("Least", (LEARNERS["value-iteration"],), {"sweep": pessimist}))
    for _ in range(12):
        (update,) = run.step().explain().updates
        assert UNFOLLOWED in update.rule and update.value == run.read().u[run.s]


def test_a_subclass_that_only_adds_a_layer_keeps_its_equation():
    kind = type("Layered", (LEARNERS["value-iteration"],), {"read_layer_mine": print})
    assert start(LINE, kind).step().explain().updates[0].rule.startswith("max over a")


PLANNERS = ("value-iteration", "policy-iteration", "policy-evaluation")


def doubled(rule):
    def edited(self, *move):
        verdict = rule(self, *move)
        self.u = self.u * 2
        return verdict

    return edited


@pytest.mark.parametrize(
    ("name", "method", "edit"),
    [
        *((name, "sweep", doubled) for name in PLANNERS),
        ("active-adp", "learn", doubled),
        ("adp", "utilities", lambda rule: lambda self: rule(self) + 1),
        ("optimal", "read_estimates", lambda rule: lambda self: shifted(rule(self))),
    ],
)
def test_an_edited_rule_is_never_given_the_books_equation(monkeypatch, name, method, edit):
    assert UNFOLLOWED not in start(LINE, name).step().explain().updates[0].rule
    monkeypatch.setattr(LEARNERS[name], method, edit(getattr(LEARNERS[name], method)))
    run = start(LINE, name).step()
    (update,) = run.explain().updates
    assert UNFOLLOWED in update.rule and update.value == run.read().u[0]


def shifted(estimates):
    estimates.u[:] += 1
    return estimates


def test_an_edit_to_a_linear_rule_is_shown(monkeypatch):
    def learn(self, s, a, r, s2):
        error = r - self.u[s]
        for i, x_i in self.x[s]:
            self.w[i] -= 0.5 * error * x_i

    monkeypatch.setattr(LEARNERS["linear-td"], "learn", learn)
    assert equations("linear-td") == [f"w[{i}] - 0.5 [ r - U(2,1) ] x_i" for i in "1x"]
    # The features of the first cell are 1 and -1, so both weights move by 0.05, opposite ways.
    assert start(LINE, "linear-td").step().layer("moved").values[:2] == approx([0.1, 0.05 * 4 / 3])


def test_a_learners_own_account_has_to_add_up():
    class Boastful(PassiveLearner):
        def learn(self, s, a, r, s2):
            self.u[s] = r

        def explain(self, u):
            return Explanation((Update("U(1,1)", "r + r", "{} + {}", (-0.1, -0.1), u[0]),))

    assert UNFOLLOWED in equations(Boastful, 1)[0]


if __name__ == "__main__":
    import sys

    print("{} of {} worked out again".format(*check_generated_rules(range(int(sys.argv[1])))))
