"""A curve shows what happened: at a change of the world, when smoothed, and under its own name."""

import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import LEARNERS, compare, solve, start
from rl_core.experiments.sampling import even_windows, sample_trials
from tests.helpers import Session
from tui.flags.screen_flags import parse_screen
from tui.render.chart.whole_chart import sampled

pytestmark = pytest.mark.usefixtures("experiments_at_hand")

DEARER = "4x3 --change 125:step_reward=-1"


def world_of(flags):
    return parse_screen(flags.split()).world


def returns_of(world, learner, seed, trials):
    run = start(world, learner, seed)
    return np.array([run.advance(1).last_return for _ in range(trials)])


def figure_of(found, **options):
    pytest.importorskip("matplotlib")
    return found.plot(**options).figure


def test_an_error_is_sampled_on_both_sides_of_a_change():
    comparison = compare(world_of(DEARER), ["td"], 50, 200)
    errors = dict(zip(comparison.trials, comparison["td"].curves["rms_error"].mean, strict=True))
    assert (round(errors[125], 3), round(errors[126], 2)) == (0.107, 3.58)
    assert comparison.trials[-12:] == [120, 125, 126, 127, 128, 130, 132, 135, 145, 150, 155, 200]


def test_a_hundred_changes_take_few_samples_each():
    changes = range(1000, 101_000, 1000)
    samples = sample_trials(101_000, changes)
    assert {*changes, *(change + 1 for change in changes)} <= set(samples)
    assert len(samples) < 1600


def test_a_change_that_never_comes_is_not_sampled():
    assert sample_trials(12, [12, 40]) == [*range(1, 11), 12]


def test_a_study_does_not_stretch_a_late_jump_over_the_trials_after_it():
    world = world_of("4x3 --change 1000:step_reward=-1")
    run = start(world, "td:alpha=0.5")
    errors = [run.advance(1).read().rms_error for _ in range(1100)]
    study = compare(world, ["td"], 1, 1100, vary={"alpha": [0.5]})
    assert study.lines("rms_error")[0].of("mean")[0] == approx(np.mean(errors), rel=0.1)


def test_windows_are_of_one_width_and_stop_at_a_change():
    windows = even_windows(300, [12, 15])
    spans = [*zip((windows.starts + 1).tolist(), windows.ends.tolist(), strict=True)]
    before = [(1, 1), (1, 5), (6, 10), (8, 12), (8, 12)]
    assert spans[:10] == [*before, (13, 13), (13, 15), (13, 15), (16, 16), (16, 20)]
    assert windows.places[:10].tolist() == [1, 3, 8, 10, 12, 13, 14, 15, 16, 18]
    assert {last - first + 1 for first, last in spans[9:]} == {5}


@pytest.mark.parametrize(("flags", "runs"), [("4x3", 40), ("4x3", 2), (DEARER, 2)])
def test_each_point_is_the_mean_of_its_windows_trials(flags, runs):
    comparison = compare(world_of(flags), ["q-learning"], runs, 260)
    result, windows = comparison["q-learning"], comparison.windows
    for seed in range(runs):
        returns = returns_of(comparison.world, "q-learning", seed, 260)
        means = [returns[a:b].mean() for a, b in zip(windows.starts, windows.ends, strict=True)]
        assert comparison.drawn(result, "mean_return")[1].values[seed] == approx(means)
    moves = comparison.drawn(result, "mean_moves")[1].values[0, 1]
    assert moves == start(comparison.world, "q-learning").advance(5).moves / 5


def test_the_blocking_mazes_figure_has_its_spike_on_the_axis():
    comparison = compare("blocking-maze", ["dyna-q:alpha=1"], 20, 33)
    (axes,) = figure_of(comparison, metrics="mean_moves").axes
    curve, change = axes.lines
    moves = dict(curve.get_xydata().tolist())
    assert moves[30] < 20 and round(moves[31]) == 3125 < axes.get_ylim()[1]
    assert list(change.get_xdata()) == [30, 30]


def test_an_early_change_keeps_its_jump_on_the_axis():
    comparison = compare(
        world_of("4x3 --change 20:step_reward=-1"), ["td:alpha=0.5", "adp"], 2, 500
    )
    (axes,) = figure_of(comparison).axes
    assert axes.get_ylim()[1] > max(axes.lines[0].get_ydata()) > 2


def test_a_spike_between_two_columns_is_drawn_just_after_its_change():
    trials, rows = np.array([0, 42, 43, 44, 100]), np.array([0, 0, 9, 0, 0.0])
    assert sampled(trials / 100, rows, 11, jumps=[2]).tolist() == [0] * 5 + [9] + [0] * 5


def test_the_live_chart_keeps_to_each_side_of_a_change():
    session = Session(*f"{DEARER} --learner td --trials 200 --chart return".split())
    snapshot, returns = session.lab.snapshot, returns_of(world_of(DEARER), "td", 0, 200)
    assert {125, 126, 127, 128} <= {*snapshot.curves.metrics["rms_error"].trials}
    places, means, _ = snapshot.curves.means("return", 20)
    drawn = dict(zip(places.tolist(), means.tolist(), strict=True))
    assert drawn[125] == drawn[115.5] == approx(returns[105:125].mean())
    assert drawn[126] == approx(returns[125])
    assert drawn[130.5] == approx(returns[125:135].mean())
    assert drawn[190.5] == approx(returns[180:].mean())


def test_a_large_world_is_smoothed_as_evenly_as_a_small_one():
    session = Session("open:100x100", "--learner", "td", "--trials", "130")
    snapshot = session.lab.snapshot
    places, _, count = snapshot.curves.means("moves", 10)
    assert count == 10 and places[-5:].tolist() == [110.5, 115.5, 120.5, 125.5, 130]


def named(name, **attributes):
    return type(name, (LEARNERS["q-learning"],), attributes)


def labels_in(figure):
    return sorted(text.get_text().split("\n")[0] for text in figure.axes[0].texts[1:])


@pytest.mark.parametrize("more", [{}, {"vary": {"alpha": [0.1, 0.2]}}])
def test_a_users_class_is_drawn_under_its_own_title(more):
    learners = [named("Mine", title="My rule"), named("sarsa"), "sarsa", named("X"), named("X")]
    found = compare("4x3", learners, 2, 3, **more)
    labels = labels_in(figure_of(found, metrics="rms_error"))
    assert labels == ["My rule", "SARSA", "X", "X (2)", "sarsa"]
    assert len({record["learner"] for record in found.records()}) == 5


def test_files_are_told_apart_and_not_read_again():
    for name in ("a.py", "b.py"):
        Path(name).write_text("from rl_core import LEARNERS\nclass Mine(LEARNERS['td']): pass\n")
    found = compare("4x3", ["a.py", "b.py"], 2, 3)
    Path("a.py").unlink()
    assert labels_in(figure_of(found)) == ["Mine (a.py)", "Mine (b.py)"]


@pytest.mark.parametrize(
    "subject",
    [
        lambda: compare("4x3", ["td"], 2, 3),
        lambda: compare("4x3", ["td"], 2, 3, vary={"alpha": [0.1, 0.2]}),
        lambda: solve("4x3"),
    ],
)
def test_only_a_users_text_is_kept_from_mathtext(subject):
    matplotlib = pytest.importorskip("matplotlib")
    with matplotlib.rc_context({"font.size": 7}):
        before = matplotlib.rcParams.copy()
        picture = subject().plot(title=r"$\nonsense$ or $5")
        axes = picture.figure.axes[0]
        axes.set_axis_on()
        axes.set(ylim=(0.01, 10), yscale="log", xlabel=r"$\alpha$")
        picture.save("log.svg")
        assert matplotlib.rcParams.copy() == before
    shown = re.sub("<!--.*?-->", "", Path("log.svg").read_text("utf-8"))
    assert r"$\nonsense$ or $5" in shown and "α" in shown and "mathdefault" not in shown
