from functools import cache

import numpy as np
import pytest
from pytest import approx

from rl_core import BUILT_IN, LEARNERS, InputError, compare, load_trials, load_world, start, train
from rl_core.numbers import fixed
from rl_core.runs.learner_spec import parse_learner
from tests.helpers import EXAMPLE, calculated, same, some, world_of
from tests.rl_core import oracle
from tests.rl_core.test_solver_fractions import in_fractions

CELLS = [(1, 1), (2, 1), (3, 1), (4, 1), (3, 2), (1, 2), (1, 3), (2, 3), (3, 3)]
VARIANTS = [
    *LEARNERS,
    "lms:visits=first,alpha=0.5",
    "adp:model=learned",
    "active-adp:explore=greedy",
    "q-learning:explore=optimistic",
    EXAMPLE,
]
LINE = world_of("S . +1", step_reward=-0.1, noise=0, discount=0.9)
loaded_once = cache(load_world)
"""A world keeps its model and its truth, which are then worked out once for all the learners."""


def driven(learner, directions, world=LINE):
    run = start(world, learner)
    run.driven = dict(enumerate(directions.split(), 1))
    return run.advance(moves=len(run.driven))


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        ("lms", [0, -1 / 3, -1 / 2, -1, -1 / 3, 1, 1, 1, 1]),
        ("td", [0, 0, -0.699301, 0, -0.984848, 0, 0, 1, 1]),
        ("adp:model=learned", [0, -1 / 3, -1 / 3, -1 / 3, -1 / 3, 1, 1, 1, 1]),
        ("adp", [n / 79 for n in (-23, -33, -43, -61, -35, -13, -3, 7, 17)]),
    ],
)
def test_the_four_given_trials(learner, expected):
    learned = train(load_world("4x3-walk"), learner, load_trials("lecture"))
    assert [learned.utility(cell) for cell in CELLS] == approx(expected, abs=1e-6)
    assert learned.visits == [[1, 1, 2, 2], [1, None, 3, 2], [4, 3, 4, 1]]


def test_value_iteration_sweeps_synchronously():
    world = load_world("book")
    assert train(world, "value-iteration", 2).utility((3, 3)) == approx(0.72)
    third = train(world, "value-iteration", 3)
    assert [third.utility(c) for c in [(3, 3), (2, 3), (3, 2)]] == approx([0.7848, 0.5184, 0.4284])


def test_policy_evaluation_by_sweeps():
    # Beside a corner, three moves cost 1 + 1 and one ends the trial for 1.
    second = train(load_world("corners"), "policy-evaluation", 2)
    assert second.utilities[0].tolist() == [0, -1.75, -2, -2]


@pytest.mark.parametrize("planner", ["value-iteration", "policy-iteration", "policy-evaluation"])
def test_planners_stop_at_the_truth_although_actions_tie(planner):
    run = start(load_world("corners"), planner).advance(10_000)
    assert "Converged" in run.ended and run.trials < 1000
    assert run.read().rms_error < 1e-6


# With α = 0.5, after one trial Q(S,→) = -0.05 and Q(middle,→) = 0.5 (-0.1 + 0.9) = 0.4.
@pytest.mark.parametrize(
    ("learner", "next_value"),
    [
        ("q-learning", 0.4),
        ("sarsa", 0.0),  # it goes on to take ←, untried so far
        ("expected-sarsa", 0.9 * 0.4 + 0.1 * 0.4 / 4),
        ("dyna-q:planning=0,", 0.4),
    ],
)
def test_each_q_rule_on_numbers_worked_by_hand(learner, next_value):
    spec = f"{learner}alpha=0.5" if ":" in learner else f"{learner}:alpha=0.5"
    q = driven(spec, "right right right left").read().q
    assert q[0, 1] == approx(-0.05 + 0.5 * (-0.1 + 0.9 * next_value + 0.05))
    assert q[1, 1] == approx(0.4)


def test_sarsa_updates_once_the_next_action_is_known():
    run = driven("sarsa:alpha=0.5", "right")
    assert not run.read().q.any() and "1 move waiting" in run.explain().note
    run = run.copy().step()
    assert run.explain().updates[0].target == "Q((1,1),→)"
    assert run.read().q[0, 1] == approx(-0.05)


def test_dyna_q_replays_until_the_remembered_moves_agree():
    q = driven("dyna-q:alpha=1,planning=50", "right right").read().q
    assert (q[0, 1], q[1, 1]) == approx((-0.1 + 0.9 * 0.8, 0.8))


def test_dyna_q_recalls_outcomes_by_their_counts():
    learner = start(LINE, "dyna-q:planning=0,noise=0.2").learner
    for s2 in (0, 1, 1, 1):
        learner.learn(0, 1, 0.0, s2)
    recalled = [s2 for s, a, r, s2 in learner.memory.recall(4000, learner.random)]
    assert np.mean(recalled) == approx(0.75, abs=0.03)


def test_active_adp_plans_in_the_counted_model():
    assert driven("active-adp:explore=greedy", "right right").read().u == approx([0.62, 0.8, 1])


def test_optimism_starts_at_the_lectures_r_plus_and_fades_after_ne_tries():
    world = load_world("4x3")
    assert (train(world, "active-adp", 0).u == 2).all()
    for tries, optimistic in ((4, True), (5, False)):
        reading = driven("active-adp", "left " * tries).read()
        assert reading.optimistic[0].tolist() == [True, True, True, optimistic]


def test_lms_discounts():
    world = world_of("S . +1", step_reward=0, discount=0.9, noise=0)
    assert train(world, "lms", 3).utility((1, 1)) == approx(0.81)


# Optimism starts too high, and a trace that has added up to more than 1 can overshoot.
MAY_OVERSHOOT = ("active-adp", "q-learning:explore=optimistic", "exploring-q", "sarsa-lambda")


@pytest.mark.parametrize("learner", [v for v in VARIANTS if v not in MAY_OVERSHOOT])
def test_nothing_leaks_from_one_trial_into_the_next(learner):
    run = start(world_of("S . +1", step_reward=0), learner)
    assert max(run.step().read().u.max() for _ in range(150)) <= 1 + 1e-9


@pytest.mark.parametrize(
    "learner", ["td:alpha=0.5", "q-learning:alpha=0.5", "sarsa:alpha=0.5", "adp"]
)
def test_a_cut_off_is_not_an_exit(learner):
    world = world_of("S", "max_moves = 1", step_reward=-1, discount=0.9)
    assert train(world, learner, 3000).u == approx([-10], abs=1e-3)


def test_lms_bootstraps_at_a_cut_off_from_the_estimate_before_the_trial():
    world = world_of("S", "max_moves = 2", step_reward=-1, discount=0.5)
    first = (-1 - 1.5) / 2
    last = -1 + 0.5 * first
    assert train(world, "lms", 2).u == approx([(2 * first + last - 1 + 0.5 * last) / 4])


def test_equal_values_are_chosen_equally_often():
    world = world_of("S", step_reward=0)
    run = start(world, "q-learning:explore=greedy").advance(moves=4000)
    assert run.learner.read_cell(0).tries / 4000 == approx([0.25] * 4, abs=0.025)


def test_a_fall_from_the_cliff_goes_back_to_the_start_and_the_trial_goes_on():
    run = driven("q-learning", "right", load_world("cliff"))
    move = run.last_move()
    assert (move.reward, move.s2, run.trials) == (-100, move.s, 0)
    model = load_world("cliff", noise=0.2).model
    assert set(model.pay[move.s][model.dest[move.s] == move.s]) == {-1, -100}


@pytest.mark.parametrize("name", ["4x3-walk", "corridor"])
def test_optimism_fades_where_loops_cost_nothing(name):
    result = compare(load_world(name), ["active-adp"], 30, 20).results[0]
    assert result.curves["policy_loss"].median[-1] == 0
    assert train(load_world(name), "active-adp", 40).u.max() <= 1 + 1e-9


def test_an_infinite_cell_leaves_the_error_finite():
    assert train(world_of("S . +1 # ."), "td", 200).rms_error < 0.1


def test_passive_adp_stays_finite_in_a_loop_with_no_way_out_yet():
    run = driven("adp:model=learned", "left left")
    assert run.read().u.tolist() == approx([-1, 0, 0])  # -0.1 / (1 - 0.9)
    run = driven("adp:model=learned", "left left", LINE.with_settings(discount=1))
    assert run.read().u.tolist() == [0, 0, 0] and "No way out" in run.explain().note


def test_passive_learners_get_the_very_same_trials():
    runs = [start(load_world("4x3-walk"), name, 5).advance(30) for name in ("lms", "td", "adp")]
    assert runs[0].path == runs[1].path == runs[2].path and len({run.moves for run in runs}) == 1


def test_initial_utilities_are_where_a_learner_starts():
    run = start(LINE, "td:alpha=0.5", initial=np.array([[0.2, 0.6, 1]])).step()
    assert run.read().u == approx([0.2 + 0.5 * (-0.1 + 0.9 * 0.6 - 0.2), 0.6, 1])


@pytest.mark.parametrize("learner", VARIANTS)
@pytest.mark.parametrize("name", BUILT_IN)
def test_the_contract_of_every_learner_in_every_world(name, learner):
    """Reading changes nothing, a copy has the same future, and each explanation adds up."""
    world = loaded_once(name)
    watched = start(world, learner, 3)
    for _ in range(25):
        reading, explanation = watched.step().read(), watched.explain()
        assert reading.u.shape == (world.model.n_states,) and not np.isnan(reading.u).any()
        assert reading.best.any(axis=1).all()
        assert explanation.updates or explanation.note
        for update in explanation.updates:
            assert "cannot be followed" not in update.rule
            sum_shown = update.filled_in(12)
            if not any(word in sum_shown for word in ("R+", "untried", "inf")):
                assert calculated(sum_shown) == approx(update.value, abs=1e-6)
    copy = watched.copy().advance(moves=200)
    unwatched = start(world, learner, 3).advance(moves=225)
    assert same(copy.read().u, unwatched.read().u)
    assert same(watched.advance(moves=200).read().u, unwatched.read().u)
    assert (copy.trials, copy.moves, copy.path) == (
        unwatched.trials,
        unwatched.moves,
        unwatched.path,
    )


@pytest.mark.parametrize("learner", ["q-learning", "active-adp:explore=greedy", "value-iteration"])
def test_policy_loss_is_what_the_arrows_give_up_by_exact_fractions(learner):
    world = load_world("4x3")
    reading = train(world, learner, 3, seed=1)
    lost = oracle.optimum(world)[1, 1] - in_fractions(world, reading)[1, 1]
    assert lost > 0.01 and reading.policy_loss == approx(oracle.as_float(lost))


@pytest.mark.parametrize(("moves", "sweeps"), [(22, 2), (27, 2), (33, 3)])
def test_value_iterations_arrows_are_greedy_in_the_last_whole_sweep(moves, sweeps):
    world = load_world("book")
    reading, (p, r) = start(world, "value-iteration").advance(moves=moves).read(), world.to_arrays()
    q = (r.T + 0.9 * p @ np.append(train(world, "value-iteration", sweeps).u, 0)).T[:-1]
    assert same(reading.best, np.isclose(q, q.max(axis=1, keepdims=True)))
    assert reading.policy[1][2] == ["up"]


@pytest.mark.parametrize("learner", ["lms", "td", "adp", "active-adp", "q-learning", "optimal"])
@pytest.mark.parametrize("name", ["4x3", "bridge", "cliff"])
def test_the_numbers_shown_in_an_equation_give_the_result_shown(name, learner):
    run = start(loaded_once(name), learner, 3)
    updates = [update for _ in range(150) for update in run.step().explain().updates]
    updates += run.advance(1).explain().updates
    for update in some(update for update in updates if "R+" not in update.working):
        found = calculated(text := update.filled_in())
        assert found == approx(float(fixed(update.value)), abs=0.0005 + 1e-12), text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tdd", "did you mean 'td'"),
        ("td:alfa=1", "did you mean 'alpha'"),
        ("td:alpha=2", "at most 1"),
        ("td:alpha=0", "above 0"),
        ("td:alpha=20/(9+n)", "at most 1"),
        ("td:alpha=__import__('os')", "alpha must be"),
        ("td:alpha", "key=value"),
        ("td:alpha=1,alpha=0.5", "twice"),
        ("q-learning:explore=gready", "did you mean 'greedy'"),
        ("active-adp:n_e=1.5", "whole number"),
        ("td:noise=nan", "not a finite number"),
        ("missing.py", "No such file"),
    ],
)
def test_a_bad_learner_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_learner(text)


def test_a_tiny_step_size_is_not_shown_as_zero():
    assert "+ 0.0001 [" in start(LINE, "td:alpha=0.0001").step().explain().updates[0].filled_in()


def test_the_python_calls_take_a_name_for_a_list_and_refuse_half_a_trial():
    world = load_world("4x3-walk")
    assert train(world, "lms", "lecture").utility((3, 1)) == -0.5
    assert compare(world, "td", 2, 2).results[0].learner == "td"
    with pytest.raises(TypeError):
        train(world, "td", 2.5)
