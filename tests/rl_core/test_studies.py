"""Regret, initial utilities, and experiments that vary a setting."""

import csv
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from pytest import approx

from rl_core import InputError, PassiveLearner, Setting, compare, load_world, solve, start, train
from rl_core.experiments import batch_of_settings
from rl_core.experiments.experiment import Experiment
from rl_core.experiments.sampling import close_samples, over_all_trials
from rl_core.experiments.varying import as_varied, combinations, varied
from rl_core.runs.learner_spec import parse_learner
from rl_core.solver import solution
from tests.helpers import EXAMPLE, same, some, world_of

SEVERAL_STARTS = world_of("S . . S +1", noise=0, step_reward=-0.1)


@pytest.mark.parametrize("runs", [3, 40], ids=["one by one", "batched"])
@pytest.mark.parametrize("world", [load_world("4x3"), load_world("river"), SEVERAL_STARTS])
def test_regret_is_the_optimum_minus_the_return_summed_over_every_trial(world, runs):
    comparison = compare(world, ["q-learning"], runs, 27)
    best = np.mean([solve(world).u[s] for s in world.model.starts])
    for seed in range(0, runs, 2):
        run, regret, by_trial = start(world, "q-learning", seed), 0.0, {}
        for trial in range(1, 28):
            regret += best - run.advance(1).last_return
            by_trial[trial] = regret
        expected = [by_trial[trial] for trial in comparison.trials]
        assert comparison["q-learning"].curves["regret"].values[seed] == approx(expected)


@pytest.mark.parametrize("world", [load_world("4x3"), load_world("book"), SEVERAL_STARTS])
def test_the_optimal_policy_expects_no_regret(world):
    regret = compare(world, ["optimal"], 2000, 20)["optimal"].curves["regret"]
    assert abs(regret.mean[-1]) < 2 * (regret.ci_high[-1] - regret.mean[-1]) < 0.2


def test_only_active_learners_that_move_have_regret():
    results = compare("4x3", ["td", "value-iteration", "sarsa"], 2, 3).results
    assert ["regret" in result.curves for result in results] == [False, False, True]


@pytest.mark.parametrize(
    "world",
    [world_of("S . +1", "max_moves = 20", step_reward=1), world_of("S # +1", "max_moves = 20")],
    ids=["+inf", "-inf"],
)
def test_there_is_no_regret_against_an_infinite_optimum(world):
    assert "regret" not in compare(world, ["q-learning"], 2, 3)["q-learning"].curves


@pytest.mark.parametrize("runs", [3, 40], ids=["one by one", "batched"])
@pytest.mark.parametrize("learner", ["td", "q-learning", "value-iteration"])
def test_every_run_starts_from_the_initial_number(learner, runs):
    errors = compare("4x3", [learner], runs, 5, initial=2)[learner].curves["rms_error"].values
    from_a_table = train("4x3", learner, 5, 2, np.full((3, 4), 2.0)).rms_error
    assert errors[2, -1] == from_a_table == train("4x3", learner, 5, 2, initial=2).rms_error
    assert from_a_table != train("4x3", learner, 5, 2).rms_error


@pytest.mark.parametrize(
    ("learner", "initial", "words"),
    [
        ("adp", 0, "adp takes no initial utilities"),
        ("lms", float("nan"), "not a finite number"),
        ("lms", np.zeros((2, 2)), "differ in size"),
    ],
)
def test_initial_utilities_that_cannot_be_used_are_refused(learner, initial, words):
    with pytest.raises(InputError, match=words):
        compare("4x3", ["td", learner], 2, 2, initial=initial)


def by_a_plain_loop(world, learner, seed, trials):
    run, best, each = start(world, learner, seed), 0.0, []
    for _ in range(trials):
        reading = run.advance(1).read()
        best += solve(run.world).u[run.world.model.starts[0]]
        each.append((reading.rms_error, reading.policy_loss, run.last_return, run.last_length))
    error, loss, earned, moves = np.mean(each, axis=0)
    means = {"rms_error": error, "policy_loss": loss, "mean_return": earned, "mean_moves": moves}
    return {**means, "regret": best - trials * earned}


@pytest.mark.parametrize("runs", [3, 40], ids=["one by one", "batched"])
def test_a_study_averages_each_run_over_every_trial(runs):
    vary = {"noise": [0, 0.3], "alpha": ["1/n", 0.5]}
    study = compare("book", ["q-learning"], runs, 33, vary=vary)
    for metric in some(study.metrics):
        for line, noise in some(zip(study.lines(metric), vary["noise"], strict=True)):
            for point, alpha in some(zip(line.points, vary["alpha"], strict=True)):
                world, learner = load_world("book", noise=noise), f"q-learning:alpha={alpha}"
                assert point.values[2, 0] == approx(by_a_plain_loop(world, learner, 2, 33)[metric])
    assert len(study.metrics) == 5


def test_a_long_study_is_exact_for_returns_and_close_for_errors():
    world = load_world("book")
    study = compare(world, ["q-learning"], 1, 777, vary={"alpha": [0.1]})
    for metric, expected in some(by_a_plain_loop(world, "q-learning:alpha=0.1", 0, 777).items()):
        nearly = approx(expected) if study.is_exact(metric) else approx(expected, abs=0.003)
        assert study.lines(metric)[0].of("mean")[0] == nearly


@pytest.mark.parametrize("trials", [1, 2, 100, 101, 12_345])
def test_interpolation_is_exact_on_a_straight_line(trials):
    samples = close_samples(trials)
    overall = over_all_trials({"rms_error": np.array([samples], float)}, samples)
    assert overall["rms_error"][0, 0] == approx((trials + 1) / 2)


def test_td_in_the_long_walk_is_as_in_sutton_and_bartos_figure():
    (line,) = compare("walk-19", ["td"], 1000, 10, vary={"alpha": [0.8]}).lines("rms_error")
    assert line.of("mean")[0] == approx(0.346, abs=0.002)


def test_a_learner_that_lacks_the_setting_is_run_once_and_is_level():
    study = compare("4x3", ["dyna-q", "q-learning"], 4, 9, vary={"planning": (5, 0)})
    dyna, q = study.lines("mean_moves")
    assert (dyna.is_level, q.is_level, len(study.results)) == (False, True, 3)
    assert list(q.of("mean")) == [dyna.of("mean")[0]] * 2 != list(dyna.of("mean"))
    assert [r["planning"] for r in study.records() if r["metric"] == "regret"] == [0, 5, None]


def test_a_study_does_not_depend_on_jobs():
    arguments, vary = ("4x3", ["lms", "td", EXAMPLE], 60, 6), {"noise": "0,0.2", "alpha": [0.1, 1]}
    expected = compare(*arguments, vary=vary).records()
    assert compare(*arguments, jobs=2, vary=vary).records() == expected
    with ThreadPoolExecutor(2) as executor:
        assert compare(*arguments, jobs=50, executor=executor, vary=vary).records() == expected


def test_each_world_is_solved_once_even_by_a_worker(monkeypatch):
    solves, optimise = [], solution.optimise
    vary = as_varied({"alpha": [0.1, 0.2, 0.3], "noise": [0.11, 0.12, 0.13]})
    experiment = Experiment(load_world("4x3"), ["q-learning", "sarsa"], 2, 2, vary=vary)
    monkeypatch.setattr(solution, "optimise", lambda *a: solves.append(a) or optimise(*a))
    for _, chunk in experiment.chunks(2):
        pickle.loads(pickle.dumps(chunk)).measure()
    assert len(solves) == 3


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ({}, "no settings"),
        ({"alpha": []}, "no values"),
        ({"alpha": "0.1,,0.2"}, "a value is missing"),
        ({"alpha": [0.5, "1/2"]}, "twice"),
        ({"alpha": ["10/(9+n)", "10/(n+9)"]}, "twice"),
        ({"step_reward": [1], "step-reward": [2]}, "step_reward is given twice"),
        ({"alpah": [0.5]}, "did you mean 'alpha'"),
        ({"planning": [1]}, "unknown setting 'planning'"),
        ({"alpha": [0.5, 2]}, "alpha must be"),
        ({"policy": ["random", "sideways"]}, "policy"),
        ({"discount": [0.5]}, "td:discount=0.9 already sets discount"),
        ({"noise": np.linspace(0, 1, 40), "step_reward": range(40)}, "1,600 combinations"),
    ],
)
def test_what_cannot_be_varied_is_refused_before_anything_runs(vary, words):
    with pytest.raises(InputError, match=words):
        compare("4x3", ["td:discount=0.9"], 5, 5, vary=vary, progress=pytest.fail)


def test_a_students_words_stay_text_in_csv_and_hide_no_field():
    class Odd(PassiveLearner):
        settings = (Setting("mean", "a", "A word", choices=("a", "=b")),)

    study = compare("4x3", [Odd], 2, 2, vary={"mean": ["=b"], "step_reward": [-1]})
    row = next(csv.DictReader(study.to_csv().splitlines()))
    assert (row["setting_mean"], row["step_reward"]) == ("'=b", "-1")
    assert float(row["mean"]) == study.lines("rms_error")[0].of("mean")[0]


CHANGING = world_of(
    ". . +1/S . -1",
    "[[change]]\nafter_trials = 7\nstep_reward = -0.3\n[[change]]\nafter_trials = 133\nnoise = 0.6",
    discount=0.9,
)


@pytest.mark.parametrize("learner", ["td", "q-learning", "value-iteration"])
def test_each_sample_is_judged_in_the_world_of_its_time(learner):
    comparison = compare(CHANGING, [learner], 30, 150)
    curves = comparison[learner].curves
    for sample, trial in some(enumerate(comparison.trials)):
        alone = train(CHANGING, learner, trial, 4)
        assert curves["rms_error"].values[4, sample] == alone.rms_error
        assert alone.passive or curves["policy_loss"].values[4, sample] == alone.policy_loss


@pytest.mark.parametrize("trials", [7, 8, 150])
def test_a_study_follows_a_world_that_changes(trials):
    study = compare(CHANGING, ["q-learning"], 30, trials, vary={"alpha": [0.1]})
    for metric, expected in some(
        by_a_plain_loop(CHANGING, "q-learning:alpha=0.1", 4, trials).items()
    ):
        margin = 0.02 if metric == "policy_loss" else 0.003  # a loss jumps from trial to trial
        nearly = approx(expected) if study.is_exact(metric) else approx(expected, abs=margin)
        assert study.lines(metric)[0].points[0].values[4, 0] == nearly


def test_varying_the_noise_leaves_the_learner_as_it_is():
    made = combinations(
        load_world("4x3"), [parse_learner("q-learning")], [varied("noise", "0.1,0.6")]
    )
    assert "epsilon=0.1" in str(made[1].spec) and "alpha=10/(9+n)" in str(made[1].spec)


def test_a_setting_that_would_do_nothing_is_not_varied():
    with pytest.raises(InputError, match="without explore=softmax"):
        compare("4x3", ["q-learning"], 1, 1, vary={"temperature": [0.1, 1]})


@pytest.mark.parametrize(
    ("learner", "more"),
    [
        ("lms", {}),
        ("lms:visits=first", {"noise": [0, 0.2]}),
        ("n-step-td", {"n": [1, 3, 50]}),
        ("td-lambda", {"lambda": [0, 0.3, 0.9, 1]}),
        ("td-lambda:traces=replacing,lambda=0.8", {}),
    ],
)
@pytest.mark.parametrize(
    "world",
    [load_world("walk-19"), load_world("book"), replace(load_world("4x3-walk"), max_moves=12)],
    ids=["a long walk", "learned exits", "cut-offs"],
)
def test_variants_that_run_as_one_give_bit_for_bit_what_they_give_alone(
    world, learner, more, monkeypatch
):
    def study():
        vary = {**more, "alpha": [0.05, 0.3, 0.6, 1, "1/n"]}
        found = compare(world, [learner], 3, 6, initial=0.25, vary=vary)
        return [curve.values for result in found.results for curve in result.curves.values()]

    started = []
    monkeypatch.setattr(
        batch_of_settings, "spread", partial(_noting, started, batch_of_settings.spread)
    )
    as_one = study()
    assert started
    monkeypatch.setattr(batch_of_settings, "MOST_STATES", 0)
    assert all(map(same, as_one, study()))


def _noting(calls, function, *arguments):
    calls.append(arguments)
    return function(*arguments)


def test_a_variant_that_diverges_spoils_no_other():
    vary = {"lambda": [0, 1], "alpha": [0.01, 1]}
    found = compare("walk-19", ["td-lambda"], 2, 150, vary=vary).records()
    errors = [row for row in found if row["metric"] == "rms_error"]
    assert [row["finite"] for row in errors] == [1, 1, 1, 0]
