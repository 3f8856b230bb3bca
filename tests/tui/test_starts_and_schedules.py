"""A learner's own initial value, and schedules that decay exponentially."""

import shlex

import pytest
from pytest import approx

from rl_core import LEARNERS, InputError, QLearner, Setting, compare, parse_trials, start, train
from rl_core.checking.cases import parse_against
from rl_core.experiments.varying import parse_varied
from rl_core.runs.learner_spec import parse_learner
from tests.helpers import EXAMPLE, Session, same
from tests.rl_core.test_learners import LINE, driven
from tui.flags.screen_flags import parse_screen
from tui.flags.unused_flags import used_arguments

NEEDS = {"reinforce": "baseline=true,", "policy-iteration": "sweeps=2,"}
FLOORED = "max(0.2,0.8*0.5^n)"


@pytest.mark.parametrize("name", [*sorted(LEARNERS.keys() - {"optimal", "adp"}), EXAMPLE])
def test_its_own_initial_value_is_as_the_shared_one_and_overrides_it(name):
    spec = f"{name}:{NEEDS.get(name, '')}"
    own, shared = start("4x3", f"{spec}initial=2", initial=-7), start("4x3", spec, initial=2)
    assert own.read().utility((1, 1)) == approx(2)
    assert same(own.advance(moves=60).read().u, shared.advance(moves=60).read().u)


def test_an_optimistic_start_by_hand():
    q = driven("q-learning:initial=5,alpha=0.5", "right right").read().q
    assert q[:2, 1] == approx([5 + 0.5 * (-0.1 + 0.9 * 5 - 5), 5 + 0.5 * (0.8 - 5)])


@pytest.mark.parametrize("name", ["optimal", "adp"])
def test_a_learner_that_only_solves_takes_none(name):
    with pytest.raises(InputError, match=f"{name} takes no initial utilities"):
        parse_learner(f"{name}:initial=1")


def test_where_it_would_change_nothing_the_cause_is_given():
    assert parse_learner("reinforce:initial=1").why_unused("initial", LINE) == "with baseline=false"
    assert parse_learner("policy-iteration").why_unused("initial", LINE) == "with sweeps=0"
    with pytest.raises(InputError, match="may start anywhere"):
        parse_against("td:initial=1")
    with pytest.raises(InputError, match="initial: 'high' is not a finite number"):
        parse_learner("td:initial=high")


def test_a_shared_value_that_every_learner_overrides_is_left_out_of_the_command():
    session = Session("4x3", "--learner", "td", "--initial", "3")
    assert ["--initial", "3"] in used_arguments(session.lab.scenario)
    session.press("s up").type("1").press("enter")
    assert used_arguments(session.lab.scenario)[1:] == [["--learner", "td:initial=1"]]


def test_a_students_own_setting_of_that_name_is_left_to_it():
    class Mine(QLearner):
        settings = (Setting("initial", 1, "The first ε"),)

    run = start(LINE, parse_learner(Mine).with_setting("initial", "0.5"))
    assert run.learner.initial == 0.5 and not run.read().q.any()


@pytest.mark.parametrize(
    ("name", "key", "values"),
    [
        ("q-learning", "initial", ["0", "5"]),
        ("n-step-td:alpha=0.1", "initial", ["-1", "0", "1", "2"]),
        ("sarsa", "alpha", ["0.9^n", FLOORED]),
    ],
)
def test_a_study_gives_the_single_runs(name, key, values):
    study = compare("4x3", [name], 50, 1, vary=[parse_varied(f"{key}={','.join(values)}")])
    for value, result in zip(values, study.results, strict=True):
        spec = parse_learner(name).with_setting(key, value)
        errors = result.curves["rms_error"].values[::10, -1]
        assert errors == approx([train("4x3", spec, 1, k).rms_error for k in range(0, 50, 10)])


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("0.8*0.5^n", [0.4, 0.2, 0.1]),
        ("0.5**n", [0.5, 0.25, 0.125]),
        ("max(0.15, 2 * 0.4^n)", [0.8, 0.32, 0.15]),
        ("MAX(0.5^N,3e-1)", [0.5, 0.3, 0.3]),
    ],
)
def test_alpha_decays_by_visit_and_epsilon_by_trial(text, steps):
    # Each of these trials returns 0.8, and a step of α leaves 1 - α of the error.
    learned = train(LINE, f"td:alpha={text},noise=0", parse_trials("(2,1) -> (3,1)\n" * 3))
    assert learned.u[1] == approx(0.8 * (1 - (1 - steps[0]) * (1 - steps[1]) * (1 - steps[2])))
    run = start(LINE, f"sarsa:epsilon={text},alpha=0.5")
    assert [run.advance(trials).learner.epsilon for trials in (0, 1, 1)] == approx(steps)


@pytest.mark.parametrize("key", ["alpha", "epsilon"])
@pytest.mark.parametrize(
    "text", ["1.1^n", "3*0.5^n", "0*0.5^n", "max(0.9,0.5^n)", "max(0.1,10/(9+n))", "max(0.1,0.5^n"]
)
def test_a_schedule_that_does_not_fall_from_at_most_1_is_refused_whole(key, text):
    with pytest.raises(InputError, match=rf"{key} must be .* or max\(floor") as refusal:
        parse_learner(f"sarsa:{key}={text}")
    assert text in str(refusal.value)


def test_an_on_policy_learner_is_held_against_the_truth_for_its_floor():
    reading = train("cliff", "sarsa:epsilon=max(0.1,0.9^n)", 1)
    assert reading.truth.utility((1, 1)) == approx(-17.9509, abs=1e-4)
    assert train("cliff", "sarsa:epsilon=0.9^n", 1).truth.utility((1, 1)) == approx(-13)


def test_the_settings_panel_takes_both_and_the_command_opens_them_again():
    session = Session("4x3", "--learner", "td").press("s up").type("5").press("enter up enter")
    session.type(FLOORED).press("enter")
    assert str(session.lab.scenario.learner) == f"td:initial=5,alpha={FLOORED}"
    assert session.reading.utility((1, 1)) == 5
    command = " ".join(map(shlex.join, used_arguments(session.lab.scenario)))
    assert parse_screen(shlex.split(command)[1:]).learners == session.lab.scenario.learners


@pytest.mark.parametrize("command", ["train", "compare"])
def test_initial_is_refused_where_each_learner_has_its_own(gridlab, command):
    error = gridlab(f"{command} 4x3 --learner td:initial=1 --initial 2 --trials 1", status=2)
    assert "--initial changes nothing" in error
