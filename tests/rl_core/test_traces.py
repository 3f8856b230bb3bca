"""Learners that pass a reward back over several moves: returns, n steps and traces."""

import numpy as np
import pytest
from pytest import approx

from rl_core import load_trials, load_world, start, train
from tests.helpers import calculated, same, world_of
from tests.rl_core.test_learners import driven

LONGER = world_of("S . . +1", step_reward=-0.1, noise=0, discount=0.9)
NAN = float("nan")
# In LINE this pays -0.1 three times and then -0.1 + 0.9, so G is 0.3122, 0.458, 0.62 and 0.8.
DETOUR = "right left right right"


def equation(run, at=0):
    update = run.explain().updates[at]
    return f"{update.target} ← {update.rule}"


def layer(run, name):
    return approx(run.layer(name).values.tolist(), nan_ok=True)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("visits=every", [(0.3122 + 0.62) / 2, (0.458 + 0.8) / 2]),
        ("visits=first", [0.3122, 0.458]),
        ("visits=first,alpha=0.5", [0.3122 / 2, 0.458 / 2]),
        ("alpha=0.5", [(0.62 / 2 + 0.3122) / 2, (0.8 / 2 + 0.458) / 2]),
    ],
)
def test_lms_by_hand(settings, expected):
    assert driven(f"lms:{settings}", DETOUR).read().u[:2] == approx(expected)


@pytest.mark.parametrize(("visits", "right"), [("first", 0.3122), ("every", (0.3122 + 0.62) / 2)])
def test_monte_carlo_by_hand(visits, right):
    run = driven(f"monte-carlo:alpha=1/n,visits={visits}", DETOUR)
    q = run.read().q
    assert (q[0, 1], q[1, 3], q[1, 1]) == approx((right, 0.458, 0.8))
    assert equation(run) == "Q((2,1),→) ← Q((2,1),→) + α [ G - Q((2,1),→) ]"


def test_monte_carlo_learns_nothing_until_the_trial_ends():
    run = driven("monte-carlo", "right left right")
    assert not run.read().q.any() and "3 moves waiting" in run.explain().note
    assert layer(run, "waiting") == [2, 1, NAN]


def test_n_step_td_by_hand():
    initial = np.array([[0.2, 0.4, 0.6, 1]])
    run = start(LONGER, "n-step-td:n=2,alpha=0.5", initial=initial).step()
    assert run.read().u[:3] == approx([0.2, 0.4, 0.6])
    assert layer(run, "waiting") == [1, NAN, NAN, NAN]
    first = (0.2 - 0.1 - 0.09 + 0.81 * 0.6) / 2
    assert run.step().read().u[:3] == approx([first, 0.4, 0.6])
    assert equation(run) == "U(1,1) ← U(1,1) + α [ r + γ r + γ^2 U(3,1) - U(1,1) ]"
    assert run.step().read().u[:3] == approx([first, (0.4 + 0.62) / 2, (0.6 + 0.8) / 2])


@pytest.mark.parametrize("n", [12, 600])
def test_a_long_return_is_folded_and_still_names_the_cell_that_it_read(n):
    run = start(world_of("S . .", step_reward=-1, policy="random"), f"n-step-td:n={n}")
    run.driven = {**dict.fromkeys(range(1, n), "left"), n: "right"}
    assert (
        equation(run.advance(moves=n)) == f"U(1,1) ← U(1,1) + α [ rewards + γ^{n} U(2,1) - U(1,1) ]"
    )
    assert set(run.explain().updates[0].read) == {0, 1}


@pytest.mark.parametrize("learner", ["lms:visits=first", "monte-carlo"])
def test_a_long_way_between_first_visits_is_explained(learner):
    run = driven(learner, "left " * 1500 + "right right")
    for update in run.explain().updates:
        assert calculated(update.filled_in(12)) == approx(update.value)
    assert run.explain().updates[-1].value == approx(-1)


@pytest.mark.parametrize(("traces", "kept"), [("accumulating", 0.45**2), ("replacing", 0)])
def test_td_lambda_by_hand(traces, kept):
    run = driven(f"td-lambda:alpha=0.5,lambda=0.5,traces={traces}", "right left")
    # The errors are -0.1 and -0.1 + 0.9 × -0.05, and a trace fades to 0.45 of itself.
    u = [-0.05 - 0.0725 * 0.45, -0.0725]
    assert run.read().u[:2] == approx(u)
    assert equation(run, 1) == "U(1,1) ← U(1,1) + α [ r + γ U(1,1) - U(2,1) ] E(1,1)"
    run.driven = {**run.driven, 3: "right"}
    step = 0.5 * (-0.1 + 0.9 * u[1] - u[0])
    assert run.step().read().u[:2] == approx([u[0] + step * (1 + kept), u[1] + step * 0.45])
    assert layer(run, "trace") == [1 + kept, 0.45, NAN]


def test_sarsa_lambda_by_hand():
    run = driven("sarsa-lambda:alpha=0.5,lambda=0.5", "right right")
    assert run.read().q[:2, 1] == approx([-0.05 + 0.4 * 0.45, 0.4])
    assert equation(run, -1) == (
        "Q((1,1),→) ← Q((1,1),→) + α [ r + γ U(3,1) - Q((2,1),→) ] E((1,1),→)"
    )
    assert layer(run, "trace") == [0.45, 1, NAN]


@pytest.mark.parametrize("learner", ["td-lambda", "sarsa-lambda"])
def test_a_trial_starts_with_no_traces(learner):
    traces = driven(learner, "right right left left").layer("trace").values
    assert traces[0] >= 1 and np.isnan(traces[1])


def test_faded_traces_are_dropped():
    run = start(world_of("S" + " ." * 60 + " +1", noise=0), "td-lambda:lambda=0.5")
    assert len(run.advance(moves=50).explain().updates) == 14  # 0.5^14 is under 0.0001


@pytest.mark.parametrize("name", ["4x3", "jumps"])
@pytest.mark.parametrize(
    ("learner", "plain"),
    [("n-step-td:n=1", "td"), ("td-lambda:lambda=0", "td"), ("sarsa-lambda:lambda=0", "sarsa")],
)
def test_the_shortest_reach_is_the_one_step_rule(name, learner, plain):
    assert same(train(name, learner, 30, seed=2).u, train(name, plain, 30, seed=2).u)


def test_the_longest_reach_is_lms_on_given_trials():
    world, trials = load_world("4x3-walk"), load_trials("lecture")
    assert train(world, "n-step-td:n=100,alpha=1/n", trials).u == approx(
        train(world, "lms", trials).u
    )
    # Where no cell is visited twice in a trial, TD(1) is too.
    assert train(world, "td-lambda:lambda=1,alpha=1/n", trials[:1]).u == approx(
        train(world, "lms", trials[:1]).u
    )


@pytest.mark.parametrize(
    "learner", ["monte-carlo", "n-step-td", "td-lambda", "sarsa-lambda", "lms:visits=first"]
)
def test_a_cut_off_is_not_an_exit(learner):
    world = world_of("S", "max_moves = 3", step_reward=-1, discount=0.9)
    spec = f"{learner}{',' if ':' in learner else ':'}alpha=0.5"
    assert train(world, spec, 1500).u == approx([-10], abs=1e-3)


@pytest.mark.parametrize(
    ("learner", "error"),
    [
        ("n-step-td:n=1,alpha=0.8", 0.346),
        ("n-step-td:n=4,alpha=0.4", 0.264),
        ("n-step-td:n=64,alpha=0.1", 0.446),
        ("td-lambda:lambda=0.4,alpha=0.6", 0.279),
        ("td-lambda:lambda=0.9,alpha=0.2", 0.291),
    ],
)
def test_the_random_walk_of_figures_7_2_and_12_6(learner, error):
    world = load_world("walk-19")
    runs = [start(world, learner, seed) for seed in range(120)]
    errors = [run.advance(1).read().rms_error for run in runs for _ in range(10)]
    assert np.mean(errors) == approx(error, abs=0.02)


@pytest.mark.parametrize("name", ["4x3-walk", "walk-19"])
@pytest.mark.parametrize("learner", ["n-step-td", "td-lambda", "lms:visits=first"])
def test_the_passive_ones_learn_with_their_defaults(learner, name):
    assert np.median([train(name, learner, 500, seed).rms_error for seed in range(3)]) < 0.08


@pytest.mark.parametrize(
    ("learner", "name", "trials"),
    [("monte-carlo", "4x3", 4000), ("sarsa-lambda", "4x3", 2000), ("sarsa-lambda", "windy", 300)],
)
def test_the_active_ones_learn_with_their_defaults(learner, name, trials):
    assert np.median([train(name, learner, trials, seed).policy_loss for seed in range(5)]) < 0.1
