import re
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from rl_core import compare, load_world, start
from rl_core.experiments.results import Curve
from tests.helpers import Session, some
from tui.figures import curve_figure
from tui.render.canvas import Box, Canvas
from tui.render.chart.axes import fitted_axis, log_axis, value_range
from tui.render.chart.chart_labels import shortened, spread
from tui.render.chart.strokes import Series
from tui.render.chart.whole_chart import draw_chart
from tui.render.experiment_words import leaders
from tui.render.theme import Abilities, theme_for
from tui.screen.live_chart import draw_curves
from tui.screen.panel import Panel

pytestmark = pytest.mark.usefixtures("experiments_at_hand")

BOXES = [(23, 8), (33, 20), (57, 32), (78, 6), (78, 8), (118, 12), (198, 18)]
TERMINALS = [Abilities(), Abilities(16), Abilities(0), Abilities(0, ascii=True)]
LECTURE = "4x3-walk --learner lms --learner td --learner adp --trials 100"
CLIFF = "cliff --learner q-learning --learner sarsa --trials 500 --chart return"


def blank(width, height, abilities=TERMINALS[0]):
    return Canvas(width, height, theme_for(abilities, False))


def chart(session, width=78, height=12, abilities=TERMINALS[0]):
    """The live chart's text. It must keep within its box."""
    lab, canvas = session.lab, blank(width + 4, height + 4, abilities)
    panels = [Panel(line, lab.scenario, i) for i, line in enumerate(lab.snapshots)]
    draw_curves(canvas, Box(2, 2, width, height), lab, panels)
    inside = "\n".join(row[2:-2] for row in canvas.text().splitlines()[2:-2])
    assert "".join(inside.split()) == "".join(canvas.text().split())
    return inside


def opened(command):
    return Session(*command.split())


def series(name, values, colour=0, **more):
    return Series(name, np.linspace(0, 10, len(values)), np.array(values, float), colour, **more)


def mean_return(world, learner, trials, count):
    run = start(load_world(world), learner, 0)
    return np.mean([run.advance(1).last_return for _ in range(trials)][-count:])


def test_in_few_rows_each_curve_is_an_area_on_one_scale():
    # Three rows have 24 eighths. On an axis from 0 to 3, 2.5 is 20 of them, and 0.25 is 2.
    canvas = blank(34, 4)
    draw_chart(canvas, canvas.box, [series("a", [2.5, 2.5]), series("b", [0.25, 0.25], 1)], "trial")
    rows = canvas.text().splitlines()
    top = float(rows[0].split()[0])
    for x, value in ((8, 2.5), (25, 0.25)):
        eighths = sum(" ▁▂▃▄▅▆▇█".index(row[x]) for row in rows[:3])
        assert eighths == round(24 * value / top)
    assert "a 2.500" in rows[3] and "b 0.250" in rows[3]


def test_an_area_has_only_heights_that_its_curve_has():
    canvas = blank(30, 4)
    draw_chart(canvas, canvas.box, [series("a", [3, 0, 3])], "trial", labelled=False)
    assert set("".join(row[2:] for row in canvas.text().splitlines()[:3])) == {" ", "█"}


def heights_drawn(canvas, x, colour):
    """Of a curve's Braille dots in one column, counted from the top."""
    return [
        4 * y + dot
        for y, row in enumerate(canvas.characters)
        for dot, bits in enumerate((0x09, 0x12, 0x24, 0xC0))
        if "\u2800" < row[x] <= "\u28ff" and ord(row[x]) & bits
        if canvas.inks[y][x].fg == canvas.theme.series[colour].fg
    ]


@pytest.mark.parametrize("value", [0.034, 0.083, 0.269, 0.5, 0.93])
def test_a_line_is_drawn_within_a_dot_of_its_height(value):
    canvas = blank(60, 12)
    draw_chart(canvas, canvas.box, [series("a", [value] * 2), series("b", [1, 1], 1)], "trial")
    dots = [dot for x in (20, 21) for dot in heights_drawn(canvas, x, 0)]
    assert dots and all(abs(dot - (1 - value) * 43) <= 1 for dot in dots)  # 11 rows have 44 dots


def test_a_curve_off_the_axis_is_pointed_to_and_not_drawn_along_the_edge():
    canvas = blank(60, 12)
    curves = [series("a", [900] * 3 + [1] * 30), series("b", [0] * 2, 1)]
    draw_chart(canvas, canvas.box, curves, "trial", "top")
    assert "↑" in canvas.text().splitlines()[0] and not heights_drawn(canvas, 5, 0)


def test_nobody_is_ahead_until_the_panels_have_reached_the_same_trial():
    session = opened("4x3 --learner q-learning --learner active-adp --trials 5")
    assert "ahead" in chart(session)
    panels = [Panel(line, session.lab.scenario, i) for i, line in enumerate(session.lab.snapshots)]
    panels[0].run = panels[0].run._replace(trials=4)
    draw_curves(canvas := blank(78, 12), canvas.box, session.lab, panels)
    assert "ahead" not in canvas.text()


def test_a_chart_can_take_the_whole_screen_and_an_empty_one_is_left_out():
    session = opened(LECTURE)
    assert "★" in session.screen and "★" not in session.press("G").screen
    assert "ADP is ahead" in session.screen and "★" in session.press("G").screen
    assert session.lab.scenario.charts == ["rms_error", "return", "moves"]
    assert "RMS error" not in session.press("o").screen


def test_an_experiment_shows_a_cells_bias_and_spread():
    session = opened(
        "corridor --learner td:alpha=0.05 --learner lms --pin 4,1 --trials 20 --experiment 60"
    )
    for name in ("td:alpha=0.05", "lms"):
        runs = (start(load_world("corridor"), name, seed).advance(20) for seed in range(60))
        u = np.array([run.read().utility((4, 1)) for run in runs])
        assert re.search(rf"{u.mean() - 0.5:.3f} +{u.std():.3f}", session.screen)
    assert session.screen.count("true 0.500") == 2 and "ahead" not in session.screen


def test_every_box_names_each_learner_with_its_error_and_says_who_is_ahead():
    session = opened(LECTURE)
    errors = [run.read().rms_error for run in session.runs]
    for box, abilities in product(BOXES, TERMINALS):
        text = chart(session, *box, abilities)
        assert "ADP is ahead" in text and "100 trials" in text
        for name, error in zip(("LMS", "TD", "ADP"), errors, strict=True):
            assert f"{error:.3f}" in text and name in text


@pytest.mark.parametrize("abilities", TERMINALS[2:], ids=str)
def test_without_colour_each_curve_has_a_stroke_of_its_own_which_its_label_repeats(abilities):
    canvas = blank(40, 12, abilities)
    draw_chart(canvas, canvas.box, [series("abcd"[n], [n + 1] * 2, n) for n in range(4)], "trial")
    assert len(set(re.findall(r"(\S)\1{9} \1 [a-d] ", canvas.text()))) == 4


def test_over_many_runs_td_is_drawn_under_lms_and_adp_under_both():
    session = opened(f"{LECTURE} --experiment 1000").resize((120, 50))
    canvas = session.canvas()
    assert "ADP is ahead, then TD" in canvas.text()
    for x in range(30, 90, 4):
        lms, td, adp = (
            heights_drawn(canvas, x, c) + heights_drawn(canvas, x + 1, c) for c in range(3)
        )
        assert np.mean(lms) < np.mean(td) < np.mean(adp)
    assert "log scale" not in session.screen and "log scale" in session.press("l").screen


def test_on_the_cliff_sarsa_earns_more_over_the_last_hundred_trials():
    text = chart(opened(CLIFF))
    assert "mean of the last 100 trials" in text and "SARSA is ahead" in text
    for name in ("Q-learning", "SARSA"):
        assert f"{name} {mean_return('cliff', name.lower(), 500, 100):.1f}" in text
    ticks = [float(tick) for tick in re.findall(r"(?m)^ *(-[.\d]+)", text)]
    assert min(ticks) > -110 and max(ticks) < 0


@pytest.mark.parametrize("trials", [1, 7, 37, 100, 537, 2111])
def test_the_return_is_the_mean_of_as_many_trials_as_the_heading_says(trials):
    text = chart(opened(f"4x3 --learner sarsa --trials {trials} --chart return"))
    shown, count = re.match(r"Return +(\S+) +· mean of the last (\d+)", text).groups()
    assert min(trials, 10) <= int(count) <= max(trials / 2, 10)
    assert shown == f"{mean_return('4x3', 'sarsa', trials, int(count)):.3f}"


def test_a_rewound_chart_is_that_of_a_run_that_went_no_further():
    session = opened(CLIFF.replace("500", "900"))
    session.lab.change(position=(333, 2))
    session.settle()
    assert chart(session) == chart(opened(CLIFF.replace("500", "333 --move 2")))


@pytest.mark.parametrize(
    "command",
    [
        "4x3 --learner lms --learner td --trials 30 --chart return",  # the same trials
        "4x3 --learner q-learning --learner sarsa --chart return",
        "4x3 --learner q-learning --learner sarsa",
        "4x3 --learner q-learning --learner td --trials 30 --chart policy_loss",
        "4x3 --learner lms --learner td --trials 30 --hide-truth",
        "4x3 --learner sarsa --learner sarsa:step_reward=-1 --trials 30 --chart return",
    ],
)
def test_nobody_is_ahead_in_a_tie_or_with_no_fair_rival(command):
    assert "ahead" not in chart(opened(command))


def test_a_lead_over_many_runs_must_be_more_than_luck():
    def ahead(wins, metric="rms_error"):
        lucky = np.array([[1.0]] * wins + [[3.0]] * (10 - wins))
        return leaders({0: Curve(np.full((10, 1), 2.0)), 1: Curve(lucky)}, metric, "mean")

    # A fair coin gives 8 or more of a kind in 10 tosses 11% of the time, and 9 or more 2%.
    assert (ahead(8), ahead(9), ahead(9, "mean_return")) == ([], [1], [0])


def test_labels_keep_their_order_and_never_share_a_row():
    assert spread([2.2, 1.9, 7], [1, 1, 1], 8) == [3, 2, 7]
    assert spread([7, 6.8, 30], [2, 2, 2], 8) == [4, 2, 6]


@pytest.mark.parametrize(
    ("room", "expected"),
    [(21, "Q-learning alpha 0.25"), (20, "… alpha 0.25"), (11, "… 0.25"), (5, "Q-le…")],
)
def test_a_name_is_never_cut_into_another_meaning(room, expected):
    assert shortened(blank(1, 1), "Q-learning alpha 0.25", room) == expected


def test_long_names_keep_their_numbers_whole_in_every_box():
    learners = (
        "--learner expected-sarsa:alpha=0.25 --learner q-learning:alpha=0.75 --learner dyna-q"
    )
    session = opened(f"4x3 {learners} --trials 40")
    for box in BOXES:
        text = chart(session, *box)
        assert set(re.findall(r"alpha ?([\d.]*)", text)) == {"0.25", "0.75"}


def test_a_pinned_cell_has_its_truth_beside_its_estimate():
    command = "4x3 --learner td --trials 4 --pin 1,1 --pin 3,3"
    session = opened(command)
    text = chart(session, 78, 20)
    for cell, truth in (((1, 1), "0.705"), ((3, 3), "0.918")):
        name = "({},{})".format(*cell)
        assert re.search(
            rf"{re.escape(name)} {session.reading.utility(cell):.3f} true {truth}", text
        )
    assert not re.search("true|╌", chart(opened(f"{command} --hide-truth"), 78, 20))


def test_an_axis_fits_the_settled_values_and_lets_the_first_trials_run_off():
    x = np.array([1.0, 2, 30, 60, 100])
    curves = [
        (x, np.array([-2000, -700, -58, -50, -47.0])),
        (x, np.array([-900, -40, -30, -25, -22.0])),
    ]
    assert fitted_axis(curves, 100, "bottom").levels == [-60, -50, -40, -30, -20]


@pytest.mark.parametrize(("losses", "top"), [([4, 4e4, 5, 4, 4], 5), ([4, 4, 5, 4, 4e4], 4e4)])
def test_a_spike_runs_off_the_axis_once_it_has_passed(losses, top):
    curve = np.array([30.0, 40, 60, 80, 100]), np.array(losses, float)
    assert fitted_axis([curve], 100, "top").levels[-1] == top


def test_zero_is_off_a_log_axis():
    x = np.arange(3.0)
    axis = log_axis([(x, np.array([1, 0.1, 0.01])), (x, np.array([0.5, 1e-17, 0]))])
    *on_it, zero = axis.heights_of(np.array([1, 0.1, 0.01, 0])).tolist()
    assert on_it == pytest.approx([1, 0.5, 0]) and zero < 0


@pytest.mark.parametrize("command", [LECTURE, CLIFF])
def test_the_axes_seldom_change_while_playing(command):
    session = opened(re.sub(r"--trials \d+", "--trials 30", command))
    ticks = [
        re.findall(r"(?m)^ {0,4}([-.\d]+)[⠉⠒⠤⣀]", chart(session.press("t"))) for _ in range(120)
    ]
    assert all(ticks)
    assert sum(a != b for a, b in pairwise(ticks)) <= 12


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "values",
    [[0, 0], [np.inf, np.inf], [np.nan, 1], [1, 1e300], [5, np.inf, 5], [1e-30, 1e-31], [7]],
)
def test_odd_values_still_make_a_chart(values, log):
    canvas = blank(60, 10)
    draw_chart(
        canvas, canvas.box, [series("a", values), series("b", values, 1)], "trial", "top", log
    )
    assert re.search(r" a \S", canvas.text()) and re.search(r" b \S", canvas.text())


def drawn(world, learners, trials, *metrics):
    pytest.importorskip("matplotlib")
    picture = curve_figure.draw_comparison(compare(world, learners, 10, trials), "10 runs", metrics)
    picture.draw_without_rendering()
    return picture


def test_the_cliffs_figure_averages_return_and_has_no_room_for_gains():
    picture = drawn("cliff", ["q-learning", "sarsa"], 500)
    axes = picture.axes[-1]
    assert "means of 10 trials, labels of trials 401 to 500" in picture.get_supxlabel()
    assert picture.get_suptitle() == "Q-learning and SARSA in the cliff world"
    assert axes.texts[0].get_text() == "higher is better · SARSA is ahead"
    low, high = axes.get_ylim()
    assert -150 < low < -50 and -25 < high < 0


@pytest.mark.parametrize(
    "learners",
    [
        ["lms", "td", "adp"],
        ["expected-sarsa:alpha=0.5", "q-learning:alpha=0.5", "active-adp:explore=greedy"],
        [f"q-learning:alpha=0.{n + 10},epsilon=0.25,explore=epsilon" for n in range(16)],
    ],
    ids=["short", "long", "many"],
)
def test_a_figures_labels_and_legend_fit_and_do_not_overlap(learners):
    picture = drawn("4x3", learners, 20)
    texts = [text for axes in picture.axes for text in axes.texts]
    assert len(texts) == (len(learners) + 1) * len(picture.axes)
    texts += [text for text in picture.texts if text.get_text()]
    boxes = [part.get_window_extent() for part in (*texts, *picture.legends)]
    assert all(
        picture.bbox.contains(*box.p0) and picture.bbox.contains(*box.p1) for box in some(boxes)
    )
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_learner_that_diverges_does_not_flatten_the_others():
    x = np.arange(1.0, 11)
    assert value_range([(x, 10.0 ** (5 * x)), (x, 1 / x)], 10) == (0.1, 1)
