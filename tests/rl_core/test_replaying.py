"""Learners that plan with the moves that they remember, also in worlds that change."""

from random import Random

import numpy as np
import pytest
from pytest import approx

from rl_core import load_world, start, train
from rl_core.learners.parts.priority_queue import PriorityQueue
from tests.helpers import world_of
from tests.rl_core.test_learners import LINE, driven
from tests.rl_core.test_traces import NAN, equation, layer

FREE = world_of("S . . +1", step_reward=0, noise=0, discount=0.9)
SLIPPERY = LINE.with_settings(noise=0.2)


def test_the_queue_gives_each_pair_once_at_its_highest_priority():
    queue = PriorityQueue()
    for s, priority in [(0, 1), (1, 30), (2, 2), (1, 0.5), *((0, p) for p in range(2, 20))]:
        queue.push((s, 0), priority)
    assert [queue.pop()[0] for _ in range(len(queue))] == [1, 0, 2]


def test_prioritized_sweeping_works_backward_from_the_exit():
    run = driven("prioritized-sweeping", "right right", FREE)
    assert "nothing is updated" in run.explain().note
    run = driven("prioritized-sweeping:planning=2", "right right right", FREE)
    assert run.read().q[:3, 1] == approx([0, 0.81, 0.9])
    assert equation(run, 1) == (
        "Q((2,1),→) ← Q((2,1),→) + α [ p [ r + γ max Q((3,1),·) ] - Q((2,1),→) ]"
    )
    assert layer(run, "planned") == [NAN, 1, 1, NAN]
    assert layer(run, "priority") == [0.729, NAN, NAN, NAN]


def test_predecessors_are_queued_after_every_update_as_in_the_books_box():
    learner = start(FREE, "prioritized-sweeping:alpha=0.5,planning=1").learner
    learner.q[1] = [0.0, 2.0, 0.0, 0.0]
    learner.learn(0, 1, 0.0, 1)  # half of the way to 0.9 × 2
    learner.learn(1, 0, -1.0, 0)  # it leaves the best of state 1 as it was
    assert learner.q[0][1] == approx(0.9) and [*learner.queue.by_state()] == [(0, approx(0.9))]


def test_an_error_under_the_threshold_is_left():
    run = driven("prioritized-sweeping:threshold=0.85", "right right right", FREE)
    assert run.read().q[:3, 1] == approx([0, 0, 0.9])


def test_prioritized_sweeping_weighs_outcomes_by_their_counts():
    learner = start(SLIPPERY, "prioritized-sweeping").learner
    learner.q[1] = [2.0] * 4
    for r, s2 in [(0.0, 1), (0.0, 1), (1.0, 2), (0.0, 1)]:
        learner.learn(0, 1, r, s2)
    assert learner.q[0][1] == approx(0.75 * 0.9 * 2 + 0.25 * 1)


@pytest.mark.parametrize(("name", "trials", "loss"), [("4x3", 400, 0.1), ("dyna-maze", 100, 0.07)])
def test_prioritized_sweeping_learns_with_its_defaults(name, trials, loss):
    losses = [train(name, "prioritized-sweeping", trials, s).policy_loss for s in range(5)]
    assert np.median(losses) < loss


@pytest.mark.parametrize("learner", ["dyna-q:alpha=0.5", "prioritized-sweeping"])
def test_a_cut_off_is_not_an_exit(learner):
    world = world_of("S", "max_moves = 1", step_reward=-1, discount=0.9)
    assert train(world, learner, 500).u == approx([-10], abs=0.01)


def test_dyna_q_plus_plans_on_untried_actions_with_a_bonus():
    run = driven("dyna-q:bonus=0.01,planning=50,alpha=1", "right left right right", FREE)
    rules = {update.target: update for update in run.explain().updates}
    untried = rules["Q((1,1),↑)"]
    assert untried.rule == "Q((1,1),↑) + α [ r + κ √τ + γ max Q((1,1),·) - Q((1,1),↑) ]"
    assert "[ 0 + 0.01×2 + 0.9×" in untried.filled_in()
    assert "[ 0 + 0.01×1.41" in rules["Q((2,1),←)"].filled_in()
    assert layer(run, "bonus") == [0.02, 0.02, NAN, NAN]
    assert np.nansum(run.layer("planned").values) == 50


def outcomes_recalled(world, next_states):
    learner = start(world, "dyna-q:planning=0").learner
    for s2 in next_states:
        learner.learn(0, 1, 0.0, s2)
    return {s2 for s, a, r, s2 in learner.memory.recall(1000, Random(0))}


def test_with_no_chance_in_the_world_only_the_last_outcome_is_kept():
    assert outcomes_recalled(LINE, [1] * 50 + [0]) == {0}


def test_with_slips_it_takes_a_long_run_of_one_outcome_to_forget_the_rest():
    usual = [1, 1, 1, 1, 0] * 20
    assert outcomes_recalled(SLIPPERY, usual + [0] * 10) == {0, 1}
    assert outcomes_recalled(SLIPPERY, usual + [0] * 30) == {0}


@pytest.mark.parametrize("learner", ["dyna-q", "prioritized-sweeping"])
def test_planning_leaves_a_new_exit_at_zero(learner):
    learner = driven(learner, "right right right", FREE).learner
    learner.move_to(world_of("S +1 . .", noise=0))
    learner.learn(2, 1, 5.0, 3)
    assert learner.q[2][1] > 1 and learner.q[1] == [0] * 4


def moves_between(name, learner, seed, first, last):
    run = start(load_world(name), learner, seed).advance(first)
    before = run.moves
    return run.advance(last - first).moves - before


def test_only_dyna_q_plus_finds_the_shortcut():
    plain = "dyna-q:alpha=1,planning=50"
    assert moves_between("shortcut-maze", plain, 0, 280, 300) / 20 == approx(18.1, abs=1.5)
    plus = f"{plain},bonus=0.001"
    assert moves_between("shortcut-maze", plus, 0, 280, 300) / 20 == approx(12.4, abs=1.5)


def test_dyna_q_plus_gets_round_a_new_wall_sooner():
    plain, plus = (
        np.median([moves_between("blocking-maze", learner, seed, 30, 40) for seed in range(11)])
        for learner in ("dyna-q:alpha=1", "dyna-q:alpha=1,bonus=0.0001")
    )
    assert plus < 1000 < plain


def test_prioritized_sweeping_gets_round_a_new_wall():
    losses = [train("blocking-maze", "prioritized-sweeping", 60, s).policy_loss for s in range(3)]
    assert max(losses) < 0.1
