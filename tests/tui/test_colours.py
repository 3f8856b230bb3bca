import re
from itertools import combinations, pairwise

import numpy as np
import pytest

from rl_core import BUILT_IN, load_world, solve
from tests.helpers import Session, some
from tests.tui.looking import colour_of
from tui.render.colour_scale import difference_scale, utility_scale
from tui.render.theme import TRUECOLOR, Abilities, paper_theme, rich_colour, theme_for

THEME = theme_for(Abilities(), light=False)
XTERM = bytes.fromhex(
    "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 "
    "7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff"
)
# Viénot, Brettel and Mollon (1999), on linear RGB.
PROTANOPIA = np.array([[0.112, 0.888, 0], [0.112, 0.888, 0], [0.004, -0.004, 1]])
DEUTERANOPIA = np.array([[0.293, 0.707, 0], [0.293, 0.707, 0], [-0.022, 0.022, 1]])


def linear(colour):
    is_basic = isinstance(colour, int) and colour < 16
    rgb = XTERM[3 * colour : 3 * colour + 3] if is_basic else rich_colour(colour).get_truecolor()
    return np.array([c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in rgb])


def brightness(colour, eyes=None):
    seen = linear(colour) if eyes is None else eyes @ linear(colour)
    return seen @ [0.2126, 0.7152, 0.0722]


def contrast(first, second, eyes=None):
    """By WCAG 2."""
    levels = [brightness(colour, eyes) + 0.05 for colour in (first, second)]
    return max(levels) / min(levels)


@pytest.mark.parametrize("light", [False, True])
@pytest.mark.parametrize("colours", [16, 256, TRUECOLOR])
def test_every_ink_is_legible_and_the_marks_are_distinct(colours, light):
    t = theme_for(Abilities(colours), light)
    texts = (t.text, t.dim, t.accent, t.warning, t.written_term, t.read_term, t.selected, *t.empty)
    marks = (t.goal, t.hazard, t.written, t.read, t.agent)
    inks = (
        *t.ramp,
        *t.signed_ramp,
        *texts,
        *marks,
        t.prize,
        t.optimistic,
        t.slipped,
        t.also_written,
    )
    assert [ink for ink in inks if contrast(ink.fg, ink.bg) < 4.5] == []
    assert min(contrast(ink.fg, ink.bg) for ink in t.series) >= 3
    assert all(a != b for a, b in some(combinations(marks, 2)))
    assert not {ink.bg for ink in marks} & {ink.bg for ink in (*t.ramp, *t.signed_ramp)}


@pytest.mark.parametrize("eyes", [None, PROTANOPIA, DEUTERANOPIA], ids=["most", "protan", "deutan"])
def test_better_is_brighter_and_the_goal_is_far_from_a_hazard_for_all_eyes(eyes):
    for theme in (THEME, theme_for(Abilities(TRUECOLOR), light=False)):
        for ramp in (theme.ramp, theme.signed_ramp):
            levels = [brightness(ink.bg, eyes) for ink in ramp]
            assert levels == sorted(levels) and len(set(levels)) >= 7
    assert contrast(THEME.goal.bg, THEME.hazard.bg, eyes) > 3


@pytest.mark.parametrize("light", [False, True])
def test_a_figure_can_be_read_in_grey(light):
    t = paper_theme(light)
    grounds = (*t.ramp, *t.signed_ramp, t.goal, t.prize, t.hazard, t.optimistic, *t.empty)
    assert min(contrast(ink.fg, ink.bg) for ink in (*grounds, t.written, t.read, t.dim)) >= 4.5
    assert min(contrast(t.route.on_dark, ink.bg) for ink in grounds) >= 3
    from_paper = [contrast(ink.bg, t.text.bg) for ink in t.ramp]
    assert from_paper == sorted(from_paper) and from_paper[-1] > 2.5 * from_paper[0]


def colours_by(scale, values):
    return [scale.inks(THEME)[step].bg for step in scale.steps(np.array(values, float))]


def test_each_utility_of_the_deterministic_4x3_has_a_colour_of_its_own():
    session = Session("--deterministic")
    levels = [
        brightness(colour_of(session, cell)) for cell in [(1, 1), (2, 1), (3, 1), (3, 2), (3, 3)]
    ]
    assert all(darker < brighter for darker, brighter in some(pairwise(levels)))


@pytest.mark.parametrize("name", BUILT_IN)
def test_colour_spends_its_steps_on_the_utilities_that_occur(name):
    u = np.sort(solve(name).u[~load_world(name).model.is_exit])
    colours = colours_by(utility_scale(u), u)
    assert len(set(colours)) >= min(len(set(u.round(3))), 4)
    assert list(map(brightness, colours)) == sorted(map(brightness, colours))


def test_one_far_value_does_not_wash_out_the_rest():
    near = [1, 2, 3, 4, 5, 6, 7, 8]
    assert len(set(colours_by(utility_scale(np.array([-1e6, *near])), near))) >= 3


def test_the_worst_difference_is_darkest_and_no_difference_is_grey():
    worst, none, best = colours_by(difference_scale(1), [-1, 0, 1])
    assert brightness(worst) < brightness(none) < brightness(best) and len(set(linear(none))) == 1


def test_the_faintest_trace_of_a_reward_stands_out_from_zero():
    values = [0, 1e-6, 0.5, 0.9, 1]
    assert len(set(colours_by(utility_scale(np.array(values)), values[:2]))) == 2


@pytest.mark.parametrize("values", [[], [0], [5], [-5, -5], [np.inf, -np.inf], [-1e308, 1e308, 1]])
def test_any_values_make_a_scale(values):
    low, high = colours_by(utility_scale(np.array(values, float)), [-np.inf, np.inf])
    assert brightness(low) < brightness(high)


@pytest.mark.parametrize(
    "flags",
    [
        "corners --learner policy-evaluation --trials 2 --move 4",
        "corners --learner policy-iteration --move 15",
        "dyna-maze --learner q-learning --trials 3",
        "cliff --learner sarsa --trials 1",
    ],
)
def test_estimates_far_from_the_truth_have_colours_of_their_own(flags):
    session = Session(*flags.split())
    colours = {colour_of(session, cell) for cell in session.reading.world}
    assert len(colours & {ink.bg for ink in THEME.ramp}) >= 3


def test_few_moves_change_the_scale():
    session, legends = Session("--learner", "q-learning", "--trials", "10"), []
    for _ in range(50):
        legends.append(re.search(r"utility \S+ +\S+", session.press("space").screen)[0])
    assert sum(before != after for before, after in pairwise(legends)) <= 5


@pytest.mark.parametrize(
    ("name", "goal", "hazard"),
    [
        ("4x3", (4, 3), (4, 2)),
        ("cliff", (12, 1), (5, 1)),
        ("frozen-lake", (4, 1), (2, 3)),
        ("bridge", (7, 2), (3, 1)),
    ],
)
def test_the_goal_invites_and_hazards_alarm_before_anything_is_learned(name, goal, hazard):
    session = Session(name, "--learner", "q-learning")
    assert (colour_of(session, goal), colour_of(session, hazard)) == (
        THEME.goal.bg,
        THEME.hazard.bg,
    )
