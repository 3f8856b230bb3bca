"""Given trials that name their actions. Every number is worked by hand."""

import pytest
from pytest import approx

from rl_core import LEARNERS, InputError, Planner, load_world, parse_trials, start, train
from rl_core.runs.past_slips import slips_in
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


def test_dots_cut_a_trial_off_only_where_they_stand():
    moves = "((1,1), up, (1,2), 0), ((1,2), up, (1,3), 0) ...\n(1,3), right, (2,3), 0..."
    assert [trial.actions for trial in parse_trials(moves)] == [("up", "up"), ("right",)]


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


@pytest.mark.parametrize(
    ("settings", "line", "ending"),
    [
        ({"noise": 0}, "(3,3), up, (4,3)", "needs --noise above 0"),
        ({"noise": 0}, "(3,3), left, (4,3)", "needs --noise above 0 and --slips any"),
        ({"noise": 1}, "(3,3), right, (4,3)", "in this world"),
    ],
)
def test_only_settings_that_would_allow_a_move_are_named(settings, line, ending):
    with pytest.raises(InputError, match=f"cannot lead .*{ending}$"):
        train(BOOK.with_settings(**settings), "q-learning", parse_trials(line))


@pytest.mark.parametrize(
    "text",
    [
        'episode,step,state,action,reward,next_state,done\n1,1,"(3,2)",up,0,"(3,3)",False\n'
        '1,2,"(3,3)",right,0,"(4,3)",True\n',
        ',Next State,Reward,Action,State,epsilon,Done\n0,"(3, 3)",0.0,UP,"(3, 2)",0.1,0\n'
        '1,"(4, 3)",0.0,RIGHT,"(3, 3)",0.1,1\n',
        "t;obs;act;new_obs;terminated;truncated\n0;[3 2];N;[3 3];FALSE;FALSE\n"
        "1;[3 3];E;[4 3];TRUE;FALSE\n;;;;;\n",
        "x\ty\ta\tnext_x\tnext_y\tdone\n3\t2\t↑\t3\t3\t0\n3\t3\t→\t4\t3\t1\n",
        "a,s,s',r,done\nup,(3,2),(3,3),0,0\nright,(3,3),(4,3),0,1\nexit,(4,3),x,1,1\n",
        's,a,s2,done\n"(np.int64(3), np.int64(2))",up,"(3, 3)",0\n"(3, 3)",right,"(4, 3)",1\n',
    ],
)
def test_a_log_is_read_by_its_header(text):
    learned = train("book", "q-learning:alpha=0.5", parse_trials(f"My log\n{text * 3}"))
    # The exit is worth 0.5 after one episode, and 0.75 after two.
    assert q_of(learned, (3, 3), RIGHT) == approx(0.5 * 0.225 + 0.5 * 0.9 * 0.75)
    assert q_of(learned, (3, 2), UP) == approx(0.5 * 0.9 * 0.225)


def test_a_logs_episodes_part_rows_that_would_join():
    log = "episode,state,next_state,done\n1,(1,1),(1,2),{}\n{},(1,2),(1,3),no\n"
    counts = [len(parse_trials(log.format(*row))) for row in (("no", 1), ("no", 2), ("yes", 1))]
    assert counts == [1, 2, 2]
    assert train("4x3", "lms", parse_trials(log.format("no", 1))).utility((1, 1)) == approx(-0.08)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("state,obs,action,next_state\n", "line 1: 'state' and 'obs' could each be the state"),
        ("episode,state,action,reward\n", "line 1: no column is the next state"),
        ("episode,foo,action,reward,bar\n", "line 1: no column is the state"),
        ("row,col,action,next_row,next_col\n", "line 1: no column is the state"),
        ("state,action,reward,next_state\n7,0,0.0,4\n", "line 2: the state is the number '7'"),
        ("s,action,next_s\n(1,1),0,(1,2)\n", "line 2: the action is the number '0'"),
        ("s,action,next_s\n(1,1),upp,(1,2)\n", "line 2: 'upp' is not a direction"),
        ("s,action,next_s\n(1,1),up\n", "line 2: this row has 2 columns, and the header 3"),
        ("s,next_s,done\n(1,1),(1,2),maybe\n", "line 2: 'maybe' is neither true nor false"),
        ("s,next_s,done\n", "no trials under its header"),
    ],
)
def test_a_log_that_is_not_clear_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_trials(text)


ROWS_FIRST = "(1,1), right, (1,2)\n(1,2), right, (1,3)\n(1,3), up, (2,3)\n(2,3), up, (3,3)\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROWS_FIRST, r"all 4 moves are slips, and none is .* \(row, column\), .* at the bottom"),
        (f"(1,1), left, (1,1)\n{ROWS_FIRST}", "all 4 moves are slips"),
        ("(3,1) -up-> (2,1) -up-> (1,1) -right-> (1,2) -right-> (1,3) ...", "row 1 at the top"),
        (f"{ROWS_FIRST}(3,3), right, (3,4)", r"line 5: \(3,4\) is off the map. .*\(row, column\)"),
    ],
)
def test_cells_written_row_first_are_refused_as_that(text, message):
    with pytest.raises(InputError, match=message):
        train(BOOK, "q-learning", parse_trials(text))


@pytest.mark.parametrize(
    ("text", "moves"), [(ROWS_FIRST.partition("\n")[2], 3), (f"{ROWS_FIRST}(3,3), down, (3,2)", 5)]
)
def test_a_few_slips_are_only_bad_luck(text, moves):
    assert start(BOOK, "q-learning", given=parse_trials(text)).advance().moves == moves
