"""Leaving an exit as a move of its own. Numbers are worked by hand."""

from collections import defaultdict

import numpy as np
import pytest
from pytest import approx

from rl_core import (
    LEARNERS,
    InputError,
    LinearQ,
    Planner,
    QLearner,
    compare,
    load_world,
    parse_trials,
    solve,
    start,
    train,
)
from tests.helpers import calculated, same, some, world_of

BOOK = load_world("book")
UP, RIGHT = 0, 1
TO_THE_PRIZE = "(3,2), north, (3,3), 0\n(3,3), east, (4,3), 0\n(4,3), exit, x, +1\n"
TO_THE_PIT = "(3,2), east, (4,2), 0\n(4,2), exit, x, -1\n"
MOVERS = [name for name, kind in LEARNERS.items() if not issubclass(kind, Planner)]


def q_of(reading, cell, a=0):
    return reading.q[reading.model.state(cell), a]


@pytest.mark.parametrize(
    ("passes", "expected"),
    [(1, (0, 0, 0.5)), (2, (0, 0.225, 0.75)), (3, (0.10125, 0.45, 0.875))],
)
def test_berkeleys_exercise(passes, expected):
    q = train(BOOK, "q-learning:alpha=0.5", parse_trials(TO_THE_PRIZE * passes))
    assert (q_of(q, (3, 2), UP), q_of(q, (3, 3), RIGHT), q.utility((4, 3))) == approx(expected)


def test_berkeleys_worlds_learn_their_exits_and_the_truth_is_the_same():
    for name in ("book", "bridge", "ledge", "discount", "maze"):
        assert load_world(name).exits == "learned"
        assert same(solve(name).q, solve(load_world(name, exits="known")).q)


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        # The exit is at -0.5 when the second pass reads it. An untried action's 0 is no max there.
        *((name, -0.225) for name in ("q-learning", "sarsa", "expected-sarsa", "td")),
        ("dyna-q:planning=0", -0.225),
        ("linear-q:features=cells", -0.225),
        ("linear-td:features=cells", -0.225),
        *((name, -0.675) for name in ("monte-carlo", "lms", "n-step-td")),  # G is -0.9, twice
        # -0.45 by the trace; then -0.45 is its own target, and 0.5 × 0.9 × -0.5 comes by the trace.
        *((f"{name}:lambda=1", -0.675) for name in ("sarsa-lambda", "td-lambda")),
    ],
)
def test_two_falls_into_the_pit(learner, expected):
    spec = f"{learner}{',' if ':' in learner else ':'}alpha=0.5"
    learned = train(BOOK, spec, parse_trials(TO_THE_PIT * 2))
    before = learned.utility((3, 2)) if learned.q is None else q_of(learned, (3, 2), RIGHT)
    assert (before, learned.utility((4, 2))) == approx((expected, -0.75))


@pytest.mark.parametrize(
    "learner",
    ["prioritized-sweeping", "dyna-q:alpha=1,planning=50", "active-adp:explore=greedy"],
)
def test_planning_carries_an_exit_back_as_soon_as_it_is_left(learner):
    run = start(BOOK, learner, given=parse_trials(TO_THE_PIT)).step()
    assert q_of(run.read(), (3, 2), RIGHT) == 0
    assert q_of(run.copy().step().read(), (3, 2), RIGHT) == approx(-0.9)


def test_adp_learns_the_exit_by_leaving_it():
    run = start(BOOK, "adp:model=learned", given=parse_trials(TO_THE_PIT)).step()
    assert run.read().utility((4, 2)) == 0
    assert run.step().read().utility((3, 2)) == approx(-0.9)


def test_initial_values_set_the_exits_too():
    learned = train(BOOK, "q-learning:alpha=0.5", parse_trials(TO_THE_PIT), initial=2)
    assert q_of(learned, (3, 2), RIGHT) == approx(1 + 0.9)
    assert (learned.utility((4, 2)), learned.utility((4, 3))) == (0.5, 2)


def test_transitions_do_only_what_they_say_and_a_chain_leaves_its_exit():
    def exit_after(text, world=BOOK):
        return train(world, "td:alpha=0.5", parse_trials(text)).utility((4, 3))

    assert exit_after("(3,3), east, (4,3), 0") == 0
    assert exit_after("(4,3), exit, x, 1") == exit_after("(3,3) -> (4,3) +1") == 0.5
    with pytest.raises(InputError, match="--exits learned"):
        exit_after("(4,3), exit, x, 1", load_world("book", exits="known"))


@pytest.mark.parametrize("name", MOVERS)
def test_every_learner_takes_one_more_move_and_explains_it(name):
    world = world_of(
        "S . -1", 'actions = ["right"]', exits="learned", noise=0, step_reward=0, discount=0.5
    )
    run = start(world, name).advance(2)
    assert (run.last_length, run.last_return, [*run.visits()]) == (3, -0.25, [2, 2, 2])
    assert run.last_move().leaves_exit and run.last_move().reward == -1

    run, unwatched = start(BOOK, name, 1), start(BOOK, name, 1).advance(moves=150)
    updates = [update for _ in range(150) for update in run.step().explain().updates]
    for update in some(updates):
        assert all(s < BOOK.model.n_states for s in (update.written or 0, *update.read))
    for update in some(update for update in updates if update.pieces):
        assert calculated(update.filled_in(9)) == approx(update.value, abs=1e-6)
    assert same(run.read().u, unwatched.read().u)
    assert all(len(run.layer(layer).values) == BOOK.model.n_states for layer in run.spec.layers)


def test_the_equations_name_the_exits_action():
    run = start(BOOK, "q-learning", given=parse_trials(TO_THE_PIT * 2)).advance(1)
    assert run.explain().updates[0].target == "Q((4,2),exit)"
    assert "r + γ Q((4,2),exit) - Q((3,2),→)" in run.step().explain().updates[0].rule


class Student(QLearner):
    def learn(self, s, a, r, s2):
        best = 0 if self.is_exit(s2) else max(self.q[s2][b] for b in range(self.n_actions))
        self.q[s][a] += 0.5 * (r + self.gamma * best - self.q[s][a])


class OnAnArray(Student):
    def prepare(self):
        self.q = np.zeros((self.n_states, self.n_actions))


class OnADict(Student):
    def prepare(self):
        self.q = defaultdict(lambda: [0.0] * 4)


class OnPairs(QLearner):
    def prepare(self):
        self.q = defaultdict(float)

    def learn(self, s, a, r, s2):
        best = max(self.q[s2, b] for b in range(self.n_actions))
        self.q[s, a] += 0.5 * (r + self.gamma * best - self.q[s, a])


class OwnFeatures(LinearQ):
    alpha = 0.5

    def features(self, s, a):
        assert self.cell(s) not in [(4, 2), (4, 3), (0, 0)]
        return {f"{s} {a}": 1}


@pytest.mark.parametrize("kind", [Student, OnAnArray, OnADict, OnPairs, OwnFeatures])
def test_a_students_learner_needs_no_word_about_it(kind):
    learned = train(BOOK, kind, parse_trials(TO_THE_PIT * 2))
    assert (q_of(learned, (3, 2), RIGHT), learned.utility((4, 2))) == approx((-0.225, -0.75))


@pytest.mark.parametrize(
    "learner",
    [
        *(name for name in MOVERS if LEARNERS[name].batches),
        *("adp:model=learned", "q-learning:explore=optimistic", "active-adp:discount=1"),
    ],
)
def test_a_batch_gives_the_single_runs(learner):
    (result,) = compare(BOOK, [learner], 40, 6).results
    singles = [start(BOOK, learner, seed).advance(6) for seed in range(40)]
    assert result.curves["rms_error"].values[:, -1] == approx(
        [run.read().rms_error for run in singles]
    )
    assert result.curves["moves"].values[:, -1].tolist() == [run.last_length for run in singles]


@pytest.mark.parametrize(
    "learner", ["q-learning:alpha=1", "active-adp", "linear-q:features=cells,alpha=1"]
)
def test_an_exit_that_moves(learner):
    change = '[[change]]\nafter_trials = 20\nmap = "+1 . S . ."'
    world = world_of(". . S . +1", change, exits="learned", noise=0, step_reward=-0.1)
    explores = "" if learner == "active-adp" else ",explore=random"
    learned = train(world, learner + explores, 200)
    assert learned.u == approx([1, 0.9, 0.8, 0.7, 0.6])


@pytest.mark.parametrize("name", ["qold", "old_q", "lagging"])
@pytest.mark.parametrize(
    "table",
    [
        lambda n: [[0.0] * 4 for _ in range(n)],
        lambda n: np.zeros((n, 4)),
        lambda n: defaultdict(lambda: [0.0] * 4),
        lambda n: defaultdict(lambda: defaultdict(float)),
    ],
)
def test_what_is_learned_does_not_depend_on_a_tables_name(name, table):
    class Lagging(QLearner):
        def prepare(self):
            setattr(self, name, table(self.n_states))

        def learn(self, s, a, r, s2):
            old = getattr(self, name)
            best = max(old[s2][b] for b in range(4))
            self.q[s][a] += 0.5 * (r + self.gamma * best - self.q[s][a])
            old[s][a] = self.q[s][a]

    learned = train(BOOK, Lagging, parse_trials(TO_THE_PIT * 2))
    assert q_of(learned, (3, 2), RIGHT) == approx(0.5 * 0.9 * -0.5)


def test_tables_in_a_list_are_tied_and_features_are_left_alone():
    class Both(QLearner):
        def prepare(self):
            self.tables = np.zeros((2, self.n_states, 4))
            self.quirks = [[1.0, 0.0, 0.0, 0.0] for _ in range(self.n_states)]

        def learn(self, s, a, r, s2):
            table = self.tables[1]
            table[s][a] += 0.5 * (r + self.gamma * max(table[s2]) - table[s][a])
            self.q[s][a] = table[s][a] * sum(self.quirks[s])

    learned = train(BOOK, Both, parse_trials(TO_THE_PIT * 2))
    assert (q_of(learned, (3, 2), RIGHT), learned.utility((4, 2))) == approx((-0.225, -0.75))


class BehindAProperty(QLearner):
    def prepare(self):
        self.table = defaultdict(float)

    @property
    def q(self):
        return [[self.table[s, a] for a in range(4)] for s in range(self.n_states)]

    def learn(self, s, a, r, s2):
        self.table[s, a] += 0.5 * (r + self.gamma * max(self.q[s2]) - self.table[s, a])


class OutOfReach(QLearner):
    def prepare(self):
        self.flat = [0.0] * (4 * self.n_states)

    @property
    def q(self):
        return [self.flat[4 * s : 4 * s + 4] for s in range(self.n_states)]

    def learn(self, s, a, r, s2):
        self.flat[4 * s + a] += 0.5 * (r + self.gamma * max(self.q[s2]) - self.q[s][a])


def test_a_table_behind_a_property_is_right_at_an_exit_or_says_why_not():
    trials = parse_trials("(3,2), east, (4,2), 0\n(4,2), exit, x, -1\n" * 2)
    reading = train("book", BehindAProperty, trials)
    assert reading.q[reading.model.state((3, 2)), 1] == 0.5 * 0.9 * -0.5
    with pytest.raises(InputError, match="--exits known"):
        train("book", OutOfReach, trials)


def test_initial_values_that_a_table_would_lose_are_refused():
    with pytest.raises(InputError, match="takes no initial values"):
        train("4x3", BehindAProperty, 0, initial=2)
