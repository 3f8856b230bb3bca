import multiprocessing
import operator
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import LEARNERS, InputError, compare, load_world, solve, start, train
from rl_core.experiments import experiment
from rl_core.experiments.batch import Batch
from rl_core.experiments.executor import Workers
from rl_core.experiments.results import Curve, t_quantile
from rl_core.experiments.tally import BLOCK
from rl_core.runs import training
from rl_core.runs.learner_spec import parse_learner
from tests.helpers import EXAMPLE, random_world, same, some, varied_world

BATCHED = [
    *(name for name in LEARNERS if parse_learner(name).batches),
    "adp:model=learned",
    "active-adp:explore=epsilon",
    "expected-sarsa:explore=optimistic",
]
WORLDS = [
    load_world("4x3"),
    replace(load_world("4x3-walk"), max_moves=150),
    load_world("jumps"),
    *map(random_world, (3, 8, 21)),
    *map(varied_world, (8, 12)),
    replace(load_world("windy-gusts", noise=0.1, reward_noise=1), max_moves=30),
]


@pytest.mark.parametrize("learner", BATCHED)
@pytest.mark.parametrize("world", WORLDS, ids=range(len(WORLDS)))
def test_run_k_of_a_batch_is_bit_for_bit_the_single_run(world, learner):
    seeds, samples = range(7, 77), [1, 5, 24]
    batch = Batch(world, parse_learner(learner), seeds, samples, samples)
    batch.finish()
    u = batch.estimates().u.reshape(len(seeds), len(samples), -1)
    for k in range(0, len(seeds), 5):
        run = start(world, learner, seeds[k])
        for index, trial in some(enumerate(samples)):
            assert same(u[k, index], run.advance(trial - run.trials).estimates().u)
            score = run.last_return, run.last_length, run.total_return, run.moves
            assert tuple(batch.scores[k, index]) == score


def test_a_batch_keeps_count_when_every_move_ends_a_trial():
    world = replace(load_world("4x3", reward_noise=1), max_moves=1)
    scored = [1, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK + 7]
    batch = Batch(world, parse_learner("td"), range(30), scored[2::2], scored)
    batch.finish()
    run = start(world, "td", 29)
    for trial, score in zip(scored, batch.scores[-1], strict=True):
        run.advance(trial - run.trials)
        assert tuple(score) == (run.last_return, 1, run.total_return, trial)
    assert same(batch.estimates().u[-world.model.n_states :], run.estimates().u)


@pytest.mark.parametrize("learner", ["lms", "td", "q-learning", "dyna-q", "value-iteration"])
def test_a_run_of_compare_is_the_run_of_train(learner):
    world = load_world("4x3")
    curves = compare(world, [learner], 40, 30, seed=100).results[0].curves
    alone = train(world, learner, 30, seed=133)
    assert curves["rms_error"].values[33, -1] == alone.rms_error
    assert alone.passive or curves["policy_loss"].values[33, -1] == alone.policy_loss


@pytest.mark.parametrize("runs", [3, 60], ids=["one by one", "batched"])
@pytest.mark.parametrize("world", [WORLDS[0], WORLDS[2], WORLDS[-1]], ids=range(3))
def test_means_are_over_the_trials_since_the_last_sample(world, runs):
    comparison = compare(world, ["q-learning"], runs, 43)
    curves, ends = comparison.results[0].curves, comparison.trials
    assert ends[-4:] == [25, 30, 40, 43]
    for seed in range(0, runs, 2):
        run, returns, moves = start(world, "q-learning", seed), [], []
        for _ in range(43):
            returns.append(run.advance(1).last_return)
            moves.append(run.last_length)
        for metric, each in (("mean_return", returns), ("mean_moves", moves)):
            expected = [np.mean(each[first:end]) for first, end in pairwise([0, *ends])]
            assert curves[metric].values[seed] == approx(expected)


def test_the_best_run_earns_most_and_moves_least():
    result = compare(WORLDS[0], ["q-learning"], 9, 30).results[0]
    for metric, best in (("mean_return", np.argmax), ("mean_moves", np.argmin)):
        assert result.ranked_seeds(metric)[0] == best(result.curves[metric].values[:, -1])


def test_jobs_and_executors_give_the_same_result():
    arguments = (load_world("4x3"), ["lms", "adp:model=learned", "active-adp", EXAMPLE], 70, 12)
    expected = compare(*arguments).records()
    assert compare(*arguments, jobs=3).records() == expected
    with ThreadPoolExecutor(2) as executor:
        assert compare(*arguments, jobs=2, executor=executor).records() == expected


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        ("lms", [0.403, 0.234, 0.131, 0.075]),
        ("td", [0.308, 0.197, 0.109, 0.064]),
        ("td:alpha=60/(59+n)", [0.511, 0.367, 0.210, 0.124]),
        ("td:alpha=1/n", [0.248, 0.200, 0.169, 0.149]),
        ("adp:model=learned", [0.272, 0.149, 0.084, 0.049]),
        ("adp", [0.005, 0, 0, 0]),
    ],
)
def test_mean_error_of_the_passive_learners(learner, expected):
    comparison = compare(load_world("4x3-walk"), [learner], 2000, 300)
    at = [comparison.trials.index(trial) for trial in (10, 30, 100, 300)]
    means = comparison[learner].curves["rms_error"].mean[at]
    assert means == approx(expected, rel=0.05, abs=0.005 if learner == "adp" else 0)


def test_lms_beats_td_under_the_optimal_policy():
    results = compare(load_world("4x3"), ["lms", "td"], 2000, 100).results
    # A separate 20-line simulation of 3,000 runs gave 0.076 for LMS.
    assert [r.curves["rms_error"].mean[-1] for r in results] == approx([0.076, 0.114], rel=0.05)


@pytest.mark.parametrize(
    ("learner", "shares"),
    [
        ("active-adp", {10: 0.01, 20: 0.82, 100: 0.99}),
        ("active-adp:explore=greedy", {100: 0.40, 200: 0.40}),
        ("active-adp:explore=random", {100: 0.98}),
        ("q-learning", {100: 0.62, 2000: 0.98}),
        ("q-learning:explore=optimistic", {2000: 0.17}),
    ],
)
def test_share_of_active_runs_with_a_good_policy(learner, shares):
    comparison = compare(load_world("4x3"), [learner], 300, max(shares))
    good = (comparison[learner].curves["policy_loss"].values < 0.05).mean(axis=0)
    assert {trial: good[comparison.trials.index(trial)] for trial in shares} == approx(
        shares, abs=0.08
    )


@pytest.mark.parametrize(
    ("learner", "moves"), [("active-adp", 850), ("active-adp:explore=random", 3300)]
)
def test_moves_in_a_hundred_trials(learner, moves):
    runs = [start(load_world("4x3"), learner, seed).advance(100) for seed in range(12)]
    assert np.mean([run.moves for run in runs]) == approx(moves, rel=0.1)


@pytest.mark.parametrize(("learner", "earns"), [("q-learning", -50), ("sarsa", -28)])
def test_on_the_cliff_q_learning_finds_the_edge_and_sarsa_earns_more(learner, earns):
    runs = [start(load_world("cliff"), f"{learner}:alpha=0.5", s).advance(100) for s in range(20)]
    returns = [run.advance(1).last_return for run in runs for _ in range(400)]
    assert np.mean(returns) == approx(earns, abs=4)
    on_the_edge = np.mean([run.read().policy_loss == 0 for run in runs])
    assert on_the_edge == (1 if learner == "q-learning" else 0)


def test_planning_cuts_the_trials_needed_several_times_over():
    comparison = compare(load_world("dyna-maze"), ["dyna-q:planning=0", "dyna-q"], 15, 40)
    without, with_planning = (
        comparison.trials[np.argmax(result.curves["moves"].median < 25)]
        for result in comparison.results
    )
    assert without >= 3 * with_planning


@pytest.mark.parametrize(
    ("name", "learner", "trials"),
    [
        ("frozen-lake", "q-learning", 5000),
        ("frozen-lake", "active-adp", 700),
        ("frozen-lake-8x8", "q-learning", 5000),
        ("cliff", "sarsa:explore=greedy", 500),
        ("windy", "expected-sarsa", 500),
    ],
)
def test_the_hardest_pairs_really_learn(name, learner, trials):
    world = load_world(name)
    loss = compare(world, [learner], 5, trials).results[0].curves["policy_loss"].median[-1]
    assert loss < 0.1 * abs(solve(world).u[world.model.starts[0]])


def test_summaries_use_the_finite_runs_and_the_median_all():
    curve = Curve(np.array([[1.0], [2.0], [6.0], [np.inf], [np.inf]]))
    assert (curve.mean[0], curve.median[0], curve.finite[0]) == (3, 6, 0.6)
    assert curve.ci_high[0] == approx(3 + 4.302653 * (7 / 3) ** 0.5)
    assert [t_quantile(n) for n in (9, 30, 1000)] == approx([2.2622, 2.0423, 1.9623], abs=5e-4)


def test_the_share_of_policies_that_never_end():
    results = compare(load_world("4x3", policy="left"), ["td", "optimal"], 2, 1).results
    assert [result.never_ends for result in results] == [1, 0]


def test_memory_does_not_grow_with_runs_times_cells(monkeypatch):
    monkeypatch.setattr(experiment, "CHUNK_NUMBERS", 600_000)
    world, peaks = load_world("open:12x12"), []
    for runs in (100, 500):
        tracemalloc.start()
        compare(world, ["td"], runs, 5)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.6 * peaks[0]


@pytest.mark.parametrize("received", [1, 2, 5])
def test_workers_can_be_dismissed_while_they_send_a_result(received):
    workers = Workers(2)
    futures = [workers.submit(bytes, 5_000_000) for _ in range(2000)]
    for _ in range(received):
        assert len(futures.pop(0).result()) == 5_000_000
    workers.dismiss()
    assert all(future.done() for future in some(futures))
    assert not multiprocessing.active_children()


def test_a_workers_error_or_death_reaches_the_caller():
    with Workers(1) as workers:
        with pytest.raises(InputError, match="did you mean 'cliff'"):
            workers.submit(load_world, "clif").result()
        with pytest.raises(InputError, match="a worker process ended"):
            workers.submit(os._exit, 1).result()


UNGUARDED = """
import multiprocessing, sys, rl_core
multiprocessing.set_start_method(sys.argv[1])
print("once")

class Mine(rl_core.PassiveLearner):
    def learn(self, s, a, r, s2):
        self.u[s] += 0.5 * (r + self.u[s2] - self.u[s])

results = rl_core.compare(rl_core.load_world("4x3"), [Mine, "td:alpha=0.5"], 8, 5, jobs=2).results
print(*(result.curves["rms_error"].mean[-1] for result in results))
"""


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
@pytest.mark.parametrize("where", [["script.py"], ["-c", UNGUARDED]], ids=["script", "notebook"])
def test_jobs_need_no_guard_and_no_class_that_can_be_imported(method, where):
    Path("script.py").write_text(UNGUARDED)
    done = subprocess.run([sys.executable, *where, method], capture_output=True, text=True)
    once, mine, td = done.stdout.split()
    expected = np.mean([train(WORLDS[0], "td:alpha=0.5", 5, seed).rms_error for seed in range(8)])
    assert (once, float(mine), float(td)) == ("once", approx(expected), approx(expected))


def test_an_interrupt_cancels_what_was_queued_on_the_callers_executor():
    futures = []

    class Busy(Executor):
        def submit(self, *job):
            futures.append(Future())
            return futures[-1]

    def interrupt(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare(WORLDS[0], ["lms"], 500, 100, executor=Busy(), progress=interrupt)
    assert len(futures) > 1 and all(future.cancelled() for future in futures)


@pytest.mark.parametrize(("learner", "runs"), [("sarsa", 1), ("q-learning", 40)])
def test_progress_moves_within_a_single_trial(learner, runs, monkeypatch):
    monkeypatch.setattr(training, "STRIDE_SECONDS", -1)
    shares = []
    compare(
        replace(load_world("open:30x30"), max_moves=50), [learner], runs, 1, progress=shares.append
    )
    assert set(np.arange(1, 50) * 2) <= set(np.round(np.multiply(shares, 100)))
    assert (shares[0], shares[-1]) == (0, 1)


def test_a_worker_reports_its_progress():
    shares = []
    with Workers(1) as workers:
        assert (
            workers.watch(operator.methodcaller("__call__", 0.25), shares.append).result() is None
        )
    assert shares == [0.25]


def test_the_cost_of_a_move_is_the_estimates_that_it_updates():
    costs = {"lms": 1, "td": 1, "sarsa": 1, "dyna-q": 11, "adp": 9, "active-adp": 18, "optimal": 0}
    results = compare(WORLDS[0], list(costs), 30, 2).results
    assert {result.learner: result.updates_a_move for result in results} == costs
