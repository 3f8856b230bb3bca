"""Regret, initial utilities and varied settings, on the command line and in the app."""

import csv
import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import LEARNERS, InputError, compare, load_world, train
from rl_core.experiments.varying import as_varied, check_that_used, combinations, parse_varied
from rl_core.runs.learner_spec import parse_learner
from rl_core.worlds.world import WORLD_SETTINGS
from tests.helpers import Session, some
from tui.figures import curve_figure
from tui.keys.experimenting import suggested_values
from tui.render.chart.axes import range_of, setting_axis
from tui.render.chart.strokes import value_text
from tui.render.theme import Abilities

pytestmark = pytest.mark.usefixtures("experiments_at_hand")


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
    assert "Regret" not in session.press("o").screen


def test_the_chart_says_why_there_is_no_regret():
    assert "RMS error" in opened("--learner td --chart regret", size=(120, 36)).screen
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


WALK = "walk-19 --learner td --vary noise=0,0.2 --vary alpha=0.1,0.2,0.4,0.8 --trials 10"


def walk_study(runs):
    return compare("walk-19", ["td"], runs, 10, vary={"noise": "0,0.2", "alpha": "0.1,0.2,0.4,0.8"})


def test_the_table_has_a_row_for_each_curve_and_the_last_setting_across(gridlab):
    heading, _, _, title, head, *rows = gridlab(f"compare {WALK} --runs 30").splitlines()
    assert "noise" not in heading and "discount 1" in heading
    assert title.startswith("Mean RMS error, averaged over trials 1 to 10")
    assert head.split() == ["learner", "noise", "alpha", "0.1", "0.2", "0.4", "0.8"]
    for row, line in some(zip(rows, walk_study(30).lines("rms_error"), strict=False)):
        assert row.split()[1] == line.settings["noise"]
        assert row.split()[2::3] == [f"{mean:.3f}" for mean in line.of("mean")]
    assert len(rows) == 2


def test_json_and_csv_carry_the_varied_settings(gridlab):
    records = json.loads(gridlab(f"compare {WALK} --runs 5 --json"))
    rows = list(csv.DictReader(gridlab(f"compare {WALK} --runs 5 --csv").splitlines()))
    assert records == walk_study(5).records()
    assert rows == [{key: str(value) for key, value in record.items()} for record in records]
    assert list(records[0].values())[:5] == ["td", 0, 0.1, 10, "rms_error"]


def test_the_table_admits_to_luck_interpolation_and_infinite_runs(gridlab):
    command = "compare 4x3 --learner q-learning --vary alpha=0.5,0.51 --runs 4"
    assert "may be luck" in gridlab(f"{command} --trials 5 --metric return")
    assert "interpolated" not in gridlab(f"{command} --trials 150 --metric regret")
    table = gridlab(f"{command} --trials 150 --noise 0 --metric policy_loss")
    assert "interpolated" in table and "Median policy loss" in table and "+inf (100%)" in table


def test_settings_are_ranked_within_one_world_and_planners_have_no_luck(gridlab):
    command = "compare 4x3 --learner sarsa --vary step_reward=-1,-0.1 --runs 20"
    assert "Of these" not in gridlab(command)
    planners = "--learner value-iteration --learner policy-evaluation --runs 2 --trials 5"
    table = gridlab(f"compare 4x3 {planners} --vary discount=0.9")
    assert "value-iteration discount 0.9 is ahead" in table


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--vary alpha", "should be like alpha=0.1,0.2,0.4"),
        ("--vary alpha=", "no values"),
        ("--vary alpha=0.1 --vary alpha=0.2", "alpha is given twice"),
        (
            "--vary noise=0,.1,.2,.3,1 --vary step_reward=1,2,3,4,5,6 --vary alpha=1 --plot f.png",
            "30 curves",
        ),
    ],
)
def test_bad_flags_are_refused(gridlab, flags, words):
    assert words in gridlab(f"compare 4x3 --learner td {flags}", status=2)


@pytest.mark.parametrize(
    ("values", "is_log", "places"),
    [
        ("8,1,2", True, [0, 1 / 3, 1]),
        ("0,0.001,0.01,0.1", True, [0, 1 / 3, 2 / 3, 1]),
        ("0,5,50", False, [0, 0.1, 1]),
        ("1,2,3,4,5", False, [0, 0.25, 0.5, 0.75, 1]),
        ("-1,-0.1,0", False, [0, 0.9, 1]),
        ("1/n,0.5,0.1", False, [0, 0.5, 1]),
        ("3", False, [0.5]),
    ],
)
def test_values_that_grow_by_factors_get_a_log_axis(values, is_log, places):
    axis = setting_axis(parse_varied(f"k={values}"))
    assert ("log" in axis.title, axis.places) == (is_log, approx(places))


def test_only_errors_that_diverge_run_off_the_axis():
    values = [np.array([0.3, 0.4, 0.5, 1e30, np.inf])]
    assert range_of(values, ("rms_error", "mean")) == (0.3, 1)
    assert range_of(values, ("mean_moves", "mean")) == (0.3, 1e30)
    assert range_of([np.array([1e-12, 1e-12, 0.4])], ("rms_error", "mean"))[1] == 0.4


def test_the_figure_has_a_labelled_curve_for_each_value_of_the_first_setting(gridlab):
    pytest.importorskip("matplotlib")
    study = walk_study(5)
    (axes,) = curve_figure.draw_study(study, "5 runs").axes
    assert axes.get_xlabel() == "alpha (log scale)"
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["0.1", "0.2", "0.4", "0.8"]
    assert {"noise 0", "noise 0.2"} <= {" ".join(text.get_text().split()) for text in axes.texts}
    for drawn, line in some(zip(axes.lines, study.lines("rms_error"), strict=True)):
        assert drawn.get_ydata() == approx(line.of("mean"))
    gridlab("compare 4x3 --learner sarsa --vary explore=greedy,random --runs 1 --plot f.svg")
    assert "greedy" in Path("f.svg").read_text()


def on_row(session, name):
    session.press("s")
    while session.lab.layers[-1].row.setting.name != name:
        session.press("down")
    return session


def test_x_in_the_settings_varies_that_setting_and_y_reproduces_the_screen():
    session = on_row(opened("walk-19 --learner td:alpha=0.3 --trials 10"), "alpha").press("x")
    assert "vary alpha" in session.screen and "0.05,0.1,0.2,0.4,0.8" in session.screen
    screen = session.press("enter").screen
    study = compare("walk-19", ["td"], 100, 10, vary={"alpha": "0.05,0.1,0.2,0.4,0.8"})
    numbers = " ".join(map(value_text, study.lines("rms_error")[0].of("mean")))
    assert f"TD {numbers}" in " ".join(screen.split())
    assert "averaged over trials 1 to 10" in screen and "alpha 0.8 is ahead" in screen
    _, *words = shlex.split(session.press("y").lab.parting_words)
    assert Session(*words).screen == screen
    assert Path(session.press("escape ctrl+s").lab.notice.split()[1]).read_text() == study.to_csv()


def test_the_palette_varies_a_worlds_setting_which_then_leaves_the_status():
    session = on_row(opened("--learner sarsa --trials 3", size=(120, 36)), "noise")
    assert "noise 0.2" in session.screen.splitlines()[0]
    session.press(":").type("vary").press("enter").type("0.2,0.4").press("enter")
    assert "by noise" in session.screen and "noise" not in session.screen.splitlines()[0]
    assert "SARSA: mean regret" in session.press("g g g").screen
    assert "Hidden with the truth" in session.press("o").screen and "0.4" not in session.screen


def test_refused_values_stay_open_to_be_mended():
    session = on_row(opened("--learner td --trials 3"), "alpha").press("x").type("1,7")
    assert "alpha must be" in session.press("enter").screen
    assert not session.lab.scenario.experiment
    assert "by alpha" in session.press("backspace").type(".5").press("enter").screen


def test_b_opens_the_best_setting_and_x_comes_back_but_only_from_there():
    session = opened("walk-19 --learner td --trials 10 --experiment 9 --vary alpha=0.1,0.8,0.4")
    screen, live = session.screen, session.lab.experiment
    assert str(session.press("b").lab.scenario.learner) == "td:alpha=0.8"
    assert "--vary" not in session.press("y").lab.parting_words
    assert session.press("escape x").screen == screen and session.lab.experiment is live
    assert str(session.press("X").lab.scenario.learner) == "td:alpha=0.1"
    assert "over 1,000 runs" in session.press("x x x").screen


@pytest.mark.parametrize("abilities", [Abilities(), Abilities(0, ascii=True)], ids=str)
def test_more_curves_than_colours_are_told_apart_at_any_size(abilities):
    flags = "--vary noise=0,0.1,0.2,0.3,0.4,0.5 --vary alpha=1/n,0.5"
    session = opened(f"--learner td --trials 3 --experiment 2 {flags}", abilities=abilities)
    for session.size in (60, 18), (80, 24), (120, 36):
        for letter, noise in zip("ABCDEF", (0, 0.1, 0.2, 0.3, 0.4, 0.5), strict=True):
            assert f"{letter}: noise {noise}" in session.screen
        assert "1/n" in session.screen


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--vary alpha=0.1,0.2", "needs --experiment"),
        ("--experiment 2 --vary planning=1,2", "unknown setting"),
        (
            "--experiment 2 --vary noise=0,.1,.2 --vary step_reward=1,2,3,4,5,6 --vary alpha=1",
            "18 curves",
        ),
    ],
)
def test_the_apps_flags_are_checked_before_it_opens(flags, words):
    with pytest.raises(InputError, match=words):
        opened(f"--learner td {flags}")


@pytest.mark.parametrize("name", LEARNERS)
def test_every_setting_has_suggestions_that_can_be_run(name):
    spec, world = parse_learner(name), load_world("4x3")
    for setting in (*WORLD_SETTINGS.values(), *spec.kind.settings):
        vary = as_varied({setting.name: suggested_values(setting, setting.default_text())})
        is_a_way = setting.needs and setting.needs[0] == "explore"
        learner = spec.with_setting(*setting.needs) if is_a_way else spec
        if setting.name in ("policy", "gusts", "beta") and learner.why_unused(setting.name, world):
            with pytest.raises(InputError, match="changes nothing"):
                check_that_used(world, [learner], vary)
        else:
            assert len(combinations(world, [learner], vary)) >= 2


def test_the_live_chart_judges_each_trial_in_the_world_of_its_time():
    flags = "--discount 0.9 --learner sarsa --trials 9 --change 5:step_reward=-0.5"
    session = opened(f"{flags} --chart policy_loss")
    curves = compare(session.lab.scenario.world, ["sarsa"], 1, 9)["sarsa"].curves
    losses = session.lab.snapshot.curves.metrics["policy_loss"].values[1:-1]
    assert losses == approx(curves["policy_loss"].mean)
    assert f"Regret  {value_text(curves['regret'].mean[-1])}" in session.press("g g").screen


def test_a_learner_without_the_metric_has_no_curve_and_its_label_says_so():
    flags = "--learner td --learner sarsa --trials 2 --experiment 2 --vary alpha=0.1,0.5"
    screen = opened(f"{flags} --chart regret").screen
    assert "TD (none)" in screen and "SARSA (none)" not in screen


def test_a_curve_that_leaves_a_figure_by_the_top_is_labelled_where_it_leaves():
    vary = {"lambda": [0, 0.95], "alpha": [0.1, 0.2, 0.6, 0.8, 1]}
    (axes,) = compare("walk-19", ["td-lambda"], 10, 10, vary=vary).plot().figure.axes
    labels = {label.get_text().split()[-1]: label for label in axes.texts}
    assert labels["0"].xy[0] > 1 and not labels["0"].get_rotation()
    assert 0.1 < labels["0.95"].xy[0] < 0.8 and labels["0.95"].xy[1] == axes.get_ylim()[1]
