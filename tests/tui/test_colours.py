from itertools import combinations, pairwise

import numpy as np
import pytest

from rl_core import BUILT_IN, load_world, solve
from tests.helpers import Session, some
from tests.tui.looking import colour_of
from tui.render.colour_scale import difference_scale, utility_scale
from tui.render.theme import TRUECOLOR, Abilities, rich_colour, theme_for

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
    inks = (*t.cool, *t.warm, *texts, *marks, t.prize, t.optimistic, t.slipped, t.also_written)
    assert [ink for ink in inks if contrast(ink.fg, ink.bg) < 4.5] == []
    assert min(contrast(ink.fg, ink.bg) for ink in t.series) >= 3
    assert all(a != b for a, b in some(combinations(marks, 2)))
    assert not {ink.bg for ink in marks} & {ink.bg for ink in (*t.cool, *t.warm)}
    assert not {ink.bg for ink in t.cool} & {ink.bg for ink in t.warm}


@pytest.mark.parametrize("eyes", [None, PROTANOPIA, DEUTERANOPIA], ids=["most", "protan", "deutan"])
def test_better_is_brighter_and_the_goal_is_far_from_a_hazard_for_all_eyes(eyes):
    for ramp in (THEME.cool, THEME.warm):
        levels = [brightness(ink.bg, eyes) for ink in ramp[::2]]
        assert levels == sorted(levels) and len(set(levels)) >= 8
    assert contrast(THEME.goal.bg, THEME.hazard.bg, eyes) > 3


def colours_by(scale, values):
    return [scale.inks(THEME)[band].bg for band in scale.bands(np.array(values, float))]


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
    assert len(set(colours_by(utility_scale(np.array([-1e6, *near])), near))) >= 4


def test_the_sign_shows_only_where_there_are_both():
    warm = {ink.bg for ink in THEME.warm}
    both, costs = utility_scale(np.array([-1.0, 0.2])), utility_scale(np.array([-14.0, -1]))
    assert [colour in warm for colour in colours_by(both, [-1, -0.01, 0, 0.2])] == [1, 1, 0, 0]
    assert not warm & set(colours_by(costs, [-30, -14, -1, 0]))
    errors = colours_by(difference_scale(1), [-1, -0.01, 0.01, 1])
    assert [colour in warm for colour in errors] == [1, 1, 0, 0]
    assert min(map(brightness, errors[::3])) > max(map(brightness, errors[1:3]))


@pytest.mark.parametrize("values", [[], [0], [5], [-5, -5], [np.inf, -np.inf], [-1e308, 1e308, 1]])
def test_any_values_make_a_scale(values):
    low, high = colours_by(utility_scale(np.array(values, float)), [-np.inf, np.inf])
    assert brightness(low) < brightness(high)


@pytest.mark.parametrize("flags", [[], ["--hide-truth"]])
def test_the_scale_stays_fixed_during_a_run(flags):
    session, scales = Session("cliff", "--learner", "sarsa", *flags), set()
    for keys in ("", "space", "t", "T"):
        scales |= {
            row[row.index("utility") :].strip()
            for row in session.press(keys).screen.split("\n")
            if "utility -" in row
        }
    assert len(scales) == 1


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
