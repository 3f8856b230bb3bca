"""Initial tables with a row for each state: an exercise's Q, or what a program has saved."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import (
    InputError,
    compare,
    load_utilities,
    load_world,
    parse_trials,
    parse_world,
    solve,
    start,
    train,
)
from tests.helpers import ODD_NAMES, world_of

MITCHELL = world_of(". . +100 / . . .", noise=0, step_reward=0, discount=0.9)
CAR = load_world("racing-car", discount=0.9)
LAKE = "gym:FrozenLake-v1"


def read(text, world, name="q.csv"):
    Path(name).write_text(text, "utf-8")
    return load_utilities(name, world)


def saved(array, world):
    np.save("q.npy", array)
    return load_utilities("q.npy", world)


def as_a_program_has_it():
    """The lake's Q, in Gymnasium's order, with the rows of exits left at 0."""
    world = load_world(LAKE)
    return np.where(world.model.is_exit[:, None], 0, solve(world).q)


@pytest.mark.parametrize(
    "text",
    [
        'state,left,down,right\n"(2,2)",63,81,100\n"(1,2)",,,72.5\n',
        "state,left,down,right\n(2,2),63,81,100\n(1, 2),0,0,72.5\n",
        "My table;;;\n\nCell;West;South;East;;\n(2,2);63;81;100;;\n(1,2);;;72,5;;\n;;;;;\n",
        "sep=;\nstate;left;down;right\n(2,2);63;81;100\n(1,2);;;72.5\n",
        "Q  ←  ↓  →\n(2,2)  63  81  100\n(1,2)  -  -  72.5\n",
        "\ufeffx,y,L,D,R\r\n2,2,63,81,100\r\n1,2,0,0,72.5\r\n",
        ",s,w,e,n\n(2,2),81,63,100,0\n(1,2),0,0,72.5,0\n",
        ",state,left,down,right\n0,(2,2),63,81,100\n1,(1,2),0,0,72.5\n",
        "state,action,Q\n(2,2),left,63\n(2,2),down,81\n(2,2),right,100\n(1,2),right,72.5\n",
    ],
)
def test_mitchells_update_reads_the_best_of_three_q_values(text):
    table = read(text, MITCHELL)
    assert table[0, :2].tolist() == [[0, 72.5, 0, 0], [0, 100, 81, 63]] and not table[1].any()
    move = parse_trials("(1,2), right, (2,2), 0")
    assert train(MITCHELL, "q-learning:alpha=1", move, initial=table).q[0, 1] == approx(90)


@pytest.mark.parametrize("learner", ["sarsa", "double-q", "dyna-q", "linear-q:features=cells"])
@pytest.mark.parametrize("exits", ["known", "learned"])
def test_every_q_learner_starts_from_q(learner, exits):
    world = load_world("4x3", exits=exits)
    q, floor = solve(world).q, ~world.model.is_exit
    assert start(world, learner, initial=q).read().q[floor] == approx(q[floor])


def test_a_batch_and_a_large_world_start_from_q():
    q = solve("4x3").q
    errors = compare("4x3", ["q-learning"], 40, 3, initial=q)["q-learning"].curves["rms_error"]
    assert errors.values[7, -1] == train("4x3", "q-learning", 3, 7, initial=q).rms_error
    large = load_world("open:120x120")
    q = np.arange(large.model.n_states * 4.0).reshape(-1, 4)
    assert start(large, "q-learning", initial=q).read().q[1].tolist() == [4, 5, 6, 7]


def test_a_learner_with_no_q_refuses_it():
    with pytest.raises(InputError, match="td keeps no Q"):
        start("4x3", "td", initial=solve("4x3").q)


def _text(rows, between=",", index=False):
    return "\n".join(
        between.join([*[str(s)] * index, *map(repr, row)]) for s, row in enumerate(rows.tolist())
    )


@pytest.mark.parametrize(
    "write",
    [
        _text,
        lambda q: _text(q, " "),
        lambda q: _text(q, ";").replace(".", ","),
        lambda q: "0,1,2,3\n" + _text(q),
        lambda q: ",0,1,2,3\n" + _text(q, index=True),
        lambda q: "state,up,right,down,left\n" + _text(q[:, ::-1], index=True),
        lambda q: "Q table\n" + _text(q),
        lambda q: str(q.tolist()),
        lambda q: str(q.ravel().tolist()),
        lambda q: str(list(q.ravel())),
        lambda q: _text(q.reshape(-1, 1)),
        lambda q: np.array2string(q, precision=12),
    ],
)
def test_a_gym_world_has_the_programs_order(write):
    q, world = as_a_program_has_it(), load_world(LAKE)
    assert read(write(q), world).reshape(16, 4) == approx(q)


@pytest.mark.parametrize("shape", [(16, 4), (64,), (4, 4, 4)])
def test_npy(shape):
    q = as_a_program_has_it().astype(np.float32)
    assert (saved(q.reshape(shape), load_world(LAKE)) == q.reshape(4, 4, 4)).all()
    with pytest.raises(InputError, match="order of its actions is in doubt"):
        saved(q.reshape(shape), load_world("frozen-lake"))


def test_taxi_has_more_rows_than_any_map():
    world, q = load_world("gym:Taxi-v4"), np.arange(3000.0).reshape(500, 6)
    for text in (_text(q), str(q.tolist())):
        assert read(text, world)[0, 1].tolist() == [6, 7, 8, 9, 10, 11]


def test_a_header_settles_the_actions_and_the_exits_show_the_order_of_states():
    q, world = as_a_program_has_it(), load_world("frozen-lake", discount=0.99)
    np.savetxt("q.csv", q, header="left down right up", delimiter=",")
    reading = train(world, "q-learning", 0, initial=load_utilities("q.csv", world))
    assert reading.policy_loss == approx(0, abs=1e-6) and not reading.why
    upside_down = q.reshape(4, 4, 4)[::-1].reshape(16, 4)
    for table in (upside_down, q + 1, q * 0):
        with pytest.raises(InputError, match="order of its states is in doubt"):
            read("left,down,right,up\n" + _text(table), world)


@pytest.mark.parametrize("text", ["[1, 2, 3, 1, 4, 0, 5, -1, 6, 7, 8, 9]", "1 2 3 0 4 5 0 6 7 8 9"])
def test_a_flat_list_of_utilities_may_count_the_walls(text):
    table = read(text, load_world("4x3"))
    assert table[:, :3].tolist() == [[1, 2, 3], [4, 0, 5], [6, 7, 8]]


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("state,fast,slow\nWarm,-10,2\n", [[0, 0], [2, -10], [0, 0]]),
        ("slow,fast\n1,2\n3,4\n0,0\n", [[1, 2], [3, 4], [0, 0]]),
        ("2\n1\n0\n", [2, 1, 0]),
        ("2 1 0\n", [2, 1, 0]),
        ("warm 1\ncool 2\n", [2, 1, 0]),
        ("state,V\nwarm,1\ncool,2\n", [2, 1, 0]),
        ("warm,cool,overheated\n1,2,0\n", [2, 1, 0]),
    ],
)
def test_without_a_map(text, table):
    assert read(text, CAR).tolist() == [table]


def test_states_with_actions_of_their_own():
    world = parse_world(ODD_NAMES)
    for text in (
        "state,action,q\ntoo hot,run,5\nrun,-1,2",
        "state,stay,run,go_{0},-1\ntoo hot,,5,,\nrun,,,,2",
    ):
        assert read(text, world)[0, :2].tolist() == [[0, 2], [0, 5]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3,4\n" * 11, "order of its actions is in doubt"),
        ("0,1,2,3\n" + "1,2,3,4\n" * 11, "is in doubt"),
        ("(1,1),1,2,3,4", "order of its actions is in doubt"),
        ("1,2,3,4\n" * 10, "10 rows, and the map 3; .* would have 11"),
        ("up,right,down,left\n" + "1,2,3,4\n" * 3, "3 rows; name their states, or give all 11 or"),
        ("state,up,down,rigth\n(1,1),1,2,3", "line 2: unknown action 'rigth'; did you mean"),
        ("state,up,down\n(0,0),1,2", r"\(0,0\) is off the map"),
        ("state,up,down\n7,1,2", "'7' is not a cell"),
        ("state,up,down\n(1,1),1,2\n(1,1),0,2", r"line 3: 'up' is given twice for \(1,1\)"),
        ("state,up,down\n(1,1),1,2,3", "4 columns, and the header 3"),
        ("state,up,down\n(1,1),1,nan", r"\(1,1\) has a value that is nan"),
        ("1 2\n3 4\n" + "1," * 10 + "1", "line 1"),
        ("state,up,down\n", "no rows"),
    ],
)
def test_what_is_in_doubt_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, load_world("4x3"))


class Bomb:
    def __reduce__(self):
        return Path("ran").touch, ()


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([Bomb()]), "pickle is not read"),
        (np.array(["1"] * 16), "array of numbers"),
        (np.ones((4, 16)), r"shape \(4, 16\), .* 16 states and 4 actions"),
        (np.float64(1), r"shape \(\)"),
        (np.full((16, 4), np.inf), "past 1,000,000,000"),
    ],
)
def test_a_npy_file_that_is_no_table(array, cause):
    with pytest.raises(InputError, match=cause):
        saved(array, load_world(LAKE))
    assert not Path("ran").exists()


def test_no_trials_judge_the_table():
    table = read("state,slow,fast\ncool,14.95,0\nwarm,14.5,-10", CAR)
    reading = train(CAR, "q-learning", 0, initial=table)
    assert reading.policy_loss == approx(15.5 - 10)  # slow for ever earns 1 / (1 - γ)
    (finding,) = reading.why
    assert (finding.cause, finding.cell, finding.action) == (None, (1, 1), "fast")
    assert "Its choices lose 5.5 a trial, most at cool" in finding.text
    assert "stays at 0 until it is tried" in finding.text and not finding.advice
