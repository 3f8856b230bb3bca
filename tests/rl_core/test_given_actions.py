"""Given trials that name their actions. Every number is worked by hand."""

import pytest
from pytest import approx

from rl_core import LEARNERS, InputError, Planner, load_world, parse_trials, start, train
from rl_core.runs.slips import slips_in
from tests.helpers import world_of

BOOK = load_world("book", exits="known")
UP, RIGHT = 0, 1
EPISODE = "(3,2), north, (3,3), 0\n(3,3), east, (4,3), 0\n(4,3), exit, x, +1\n"
LETTERS = world_of(
    "# A # / B C D / # E #",
    'legend = "A=-10, B=start, C=floor, D=+10, E=floor"',
    step_reward=-1,
)


def q_of(reading, cell, a):
    return reading.q[reading.model.state(cell), a]


@pytest.mark.parametrize(
    "text",
    [
        EPISODE,
        "Episode 1\n((3,2), North, (3,3), 0)\n((3,3), East, (4,3), 0)\n((4,3), Exit, x, +1)",
        "s, a, s', r\n[(3,2), N, (3,3), 0]\n[(3,3), E, (4,3), 0]\n[(4,3), exit, done, 1]",
        "1. (3,2), ↑, (3,3), 0\n2. (3,3), →, (4,3), 0\n3. (4,3), exit, x, 1",
        "(3,2) ↑ (3,3) 0\n(3,3) → (4,3) 0\n(4,3) exit x 1",
        "(3,2)\tU\t0\t(3,3)\n(3,3)\tR\t0\t(4,3)\n(4,3)\texit\t1",
        "3,2,up,3,3,0\n3,3,right,4,3,0\n4,3,exit,x,1",
        '"(3,2)";^;"(3,3)";0,0\n"(3,3)";>;"(4,3)";0,0\n"(4,3)";exit;x;1,0',
        "((3,2), up, (3,3), 0), ((3,3), right, (4,3), 0), ((4,3), exit, x, 1)",
        "(3,2) -north-> (3,3) --east--> (4,3) +1",
        "(3,2) -> N -> (3,3) -> E -> (4,3) -> exit -> x, +1",
        "(3,2) → up, 0 → (3,3) →\n right, r=0 → (4,3)",
        "(3,2) -↑-> (3,3) -→-> (4,3)",
        "(3,2) → ↑ → (3,3) → → → (4,3)",
        "(3,2) ↑ (3,3) → (4,3) +1",
    ],
)
def test_an_episode_as_people_write_it(text):
    (trial,) = parse_trials(text)
    trial = trial.read_in(BOOK)
    assert (trial.cells, trial.actions) == (((3, 2), (3, 3), (4, 3)), ("up", "right"))
    assert trial.ways(BOOK) == parse_trials(EPISODE)[0].ways(BOOK)


def test_q_learning_by_hand():
    learned = train(BOOK, "q-learning:alpha=0.5", parse_trials(EPISODE * 2))
    assert q_of(learned, (3, 3), RIGHT) == approx(0.675)
    assert q_of(learned, (3, 2), UP) == approx(0.5 * 0.9 * 0.45)


@pytest.mark.parametrize("name", [n for n, c in LEARNERS.items() if not issubclass(c, Planner)])
def test_every_learner_that_moves_takes_them(name):
    run = start(BOOK, name, given=parse_trials(EPISODE * 2)).step()
    assert (run.last_move().action, run.last_move().why) == (UP, "Given trial")
    assert run.advance().trials == 2 and run.last_return == approx(0.81)


def test_berkeleys_four_episodes_with_letters():
    east = "B, east, C, -1\nC, E, D, -1\nD, exit, x, +10\n"
    north = "E, N, C, -1\nC, east, {0}, -1\n{0}, exit, x, {1}\n"
    trials = parse_trials(east * 2 + north.format("D", 10) + north.format("A", -10))
    learned = train(LETTERS, "lms", trials)
    assert [learned.utility(LETTERS.cell_named(c)) for c in "BCE"] == approx([8, 4, -2])


def test_letters_are_cells_wherever_that_makes_a_trial():
    world = world_of("A D B", 'legend = "A=start, D=floor, B=+10"', step_reward=-1)
    assert train(world, "lms", parse_trials("A, D, B, 10")).utility((1, 1)) == 8
    assert len(parse_trials("A, D, A ...\nA, D, B")) == len(parse_trials("A D A A D B\n" * 2)) == 2
    assert train(world, "lms", parse_trials("D, R, B, -1")).utility((2, 1)) == 9
    assert train("4x3", "lms", parse_trials("(3,3), →, (4,3), +1")).utility((3, 3)) == 0.96


@pytest.mark.parametrize("name", ["sarsa", "sarsa-lambda", "monte-carlo"])
def test_nothing_is_learned_across_a_gap(name):
    last = "(3,3), east, (4,3), 0\n(4,3), exit, x, 1\n"
    trials = parse_trials(f"{last * 2}(1,1), north, (1,2), 0\n{last}")
    learned = train(BOOK, f"{name}:alpha=1", trials)
    assert (q_of(learned, (1, 1), UP), q_of(learned, (3, 3), RIGHT)) == approx((0, 0.9))


def test_a_heading_parts_transitions_that_would_join():
    first, second = "(1,1), up, (1,2), 0\n", "(1,2), up, (1,3), 0\n"
    assert len(parse_trials(f"{first}\n{second}")) == 1
    assert len(parse_trials(f"Episode 1: {first}Episode 1: {second}")) == 1
    assert len(parse_trials(f"Episode 1\n{first}Episode 2\n{second}")) == 2


def test_a_slip_is_a_move_that_its_action_did_not_mean():
    trials = parse_trials("(1,1), west, (1,1)\n(1,1), north, (2,1)\n(2,1), east, (3,1)")
    assert slips_in(start(BOOK, "sarsa", given=trials).advance()) == [False, True, False]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("(3,3), east, (4,3), -1", "pays 0 in this world, not -1; .*--step-reward -1"),
        ("(3,3), east, (4,3), +1", "--rewards entering"),
        ("(3,3), west, (4,3), 0", "left cannot lead from .*--slips any"),
        ("(3,3), NE, (4,3), 0", "up-right is not one of this world's actions"),
        ("(3,3), exit, x, 1", r"\(3,3\) is not an exit"),
        ("(3,3), esat, (4,3), 0", "'esat' is not a cell"),
        ("(3,3), east, (4,3), one", "'one' is not a cell, a direction or a reward"),
        ("(3,3), east", "each move needs a cell, an action and the next cell"),
        ("(3,3) -> (4,3)", "name no actions need a passive learner"),
        ("(3,3) -east-> (4,3) -exit-> x, 5", r"leaving \(4,3\) pays 1 in this world, not 5"),
    ],
)
def test_a_bad_transition_is_refused_with_its_line(line, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        train(BOOK, "q-learning", parse_trials(f"(3,2), north, (3,3), 0\n{line}"))
