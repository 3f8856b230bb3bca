"""Regret, initial utilities and varied settings, on the command line and in the app."""

import json
from pathlib import Path

from pytest import approx

from rl_core import compare, train
from tests.helpers import Session
from tests.tui import test_cli
from tui.draw.chart.series import value_text

gridlab = test_cli.gridlab


def opened(command, **how):
    return Session(*command.split(), **how)


def test_compare_gives_regret_for_active_learners(gridlab):
    command = "compare 4x3 --learner td --learner q-learning --runs 5 --trials 12"
    regret = compare("4x3", ["q-learning"], 5, 12)["q-learning"].curves["regret"].mean[-1]
    last = json.loads(gridlab(f"{command} --json"))[-1]
    assert (last["metric"], last["trial"], last["mean"]) == ("regret", 12, approx(regret))
    assert f"{regret:.3f} ±" in gridlab(command)
    assert "regret" not in gridlab("compare 4x3 --learner td --runs 5 --trials 12")


def test_the_live_chart_has_the_regret_of_that_run_and_rewinds():
    curve = compare("4x3", ["q-learning"], 1, 10, seed=3)["q-learning"].curves["regret"]
    session = Session("--learner", "q-learning", "--seed", "3", "--trials", "10").press("g g g")
    assert f"Regret  {value_text(curve.mean[-1])}" in session.screen
    assert f"Regret  {value_text(curve.mean[-2])}" in session.press("u").screen
    assert "Hidden with the truth" in session.press("o").screen


def test_the_chart_says_why_there_is_no_regret():
    assert "have no regret" in opened("--learner td --chart regret", size=(120, 36)).screen
    endless = Session("--learner", "sarsa", "--chart", "regret", "--step-reward", "1")
    assert "No regret here" in endless.screen


def test_the_experiment_charts_regret():
    curve = compare("4x3", ["sarsa"], 6, 10)["sarsa"].curves["regret"]
    session = opened("--learner sarsa --trials 10 --experiment 6 --chart regret")
    assert "Mean regret over 6 runs" in session.screen
    assert value_text(curve.mean[-1]) in session.screen
    assert value_text(curve.mean[-1]) not in session.press("o").screen


def test_initial_is_a_number_or_a_file_in_every_command(gridlab):
    Path("2").write_text("-0.5 -0.5 -0.5 -0.5\n" * 3)
    error = train("4x3", "td", 4, initial=-0.5).rms_error
    for initial in ("-0.5", "-1/2", "./2"):
        words = f"4x3 --learner td --trials 4 --initial {initial}"
        assert json.loads(gridlab(f"train {words} --json"))["rms_error"] == error
        assert json.loads(gridlab(f"compare {words} --runs 1 --json"))[-5]["mean"] == error
        assert f"initial {initial}" in gridlab(f"compare {words} --runs 1")
        assert opened(words).reading.rms_error == error
    assert opened("--learner td").press("I 2 enter").reading.utility((1, 1)) == 2


def test_a_learner_that_takes_no_initial_utilities_says_so(gridlab):
    words = "4x3 --learner td --learner adp --trials 4 --initial 1"
    assert "adp takes no initial utilities" in gridlab(f"compare {words}", status=2)
    assert "ADP takes no initial utilities" in opened(f"{words} --experiment 2").screen
