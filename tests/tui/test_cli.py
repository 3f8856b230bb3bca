import csv
import json
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from rl_core import BUILT_IN, LEARNERS, load_world, start, train
from tests.helpers import EXAMPLE, GRIDLAB, Session
from tui.cli.printing import progress_text

pytestmark = pytest.mark.usefixtures("experiments_at_hand")


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_solve(gridlab):
    text = gridlab("solve 4x3")
    assert "step reward -0.04, noise 0.2, discount 1" in text and "0.705 ↑" in text
    assert "\x1b" not in text
    assert gridlab("solve 4x3 --ascii").isascii() and "0.705 ^" in gridlab("--ascii solve 4x3")


def test_solve_as_json(gridlab):
    solved = strict(gridlab("solve 4x3 --deterministic --json"))
    assert solved["utilities"][1] == approx([0.84, None, 0.92, -1])
    assert solved["policy"][2] == [["up", "right"], ["right"], ["up"], ["left"]]
    assert solved["q"][2][0] == approx({"up": 0.8, "right": 0.8, "down": 0.76, "left": 0.76})
    assert strict(gridlab("solve 4x3 --step-reward 0.01 --json"))["utilities"][0][0] == "inf"
    assert strict(gridlab("solve 4x3 --policy left --json"))["utilities"][0][0] == "-inf"
    assert strict(gridlab("solve cliff --json"))["utilities"][3][:2] == approx([-13, None])
    assert strict(gridlab("solve 4x3-walk --json"))["utilities"][2][0] == approx(-23 / 79)


@pytest.mark.parametrize("learner", ["lms", "active-adp", "sarsa", EXAMPLE])
def test_one_seed_gives_the_same_tables_in_the_app_in_train_and_in_compare(gridlab, learner):
    flags = f"4x3 --learner {learner} --trials 20 --seed 6"
    trained, shown = strict(gridlab(f"train {flags} --json")), Session(*flags.split()).reading
    assert trained["utilities"][2] == shown.utilities[2].tolist()
    assert (trained["trials"], trained["visits"], trained["policy"]) == (
        20,
        shown.visits,
        shown.policy,
    )
    records = strict(gridlab(f"compare {flags} --runs 1 --json"))
    (last,) = (r for r in records if (r["trial"], r["metric"]) == (20, "rms_error"))
    assert last["mean"] == last["median"] == trained["rms_error"]
    assert (last["ci_low"], last["finite"], last["learner"]) == (None, 1, learner)


def test_the_trace_shows_homework_with_its_numbers(gridlab):
    text = gridlab("train 4x3-walk --learner td --from lecture --trace")
    assert "= 0 + 0.769231 [ 0 + 1×-0.909091 - 0 ] = -0.699301" in text
    assert text.count("←") == 20
    trace = strict(gridlab("train 4x3-walk --learner lms --from lecture --trace --json"))["trace"]
    assert (trace[-1]["target"], trace[-1]["working"]) == (
        "U(1,1)",
        "0.333333 + [ -1 - 0.333333 ] / 4",
    )
    assert trace[-1]["wrote"] == [1, 1] and trace[-1]["read"] == [[1, 1]]


def test_train_from_initial_utilities(gridlab):
    Path("u.csv").write_text("1,2,3,4\n5,#,6,7\n8,9,10,11")
    trained = strict(gridlab("train 4x3 --learner td --trials 0 --initial u.csv --json"))
    assert trained["utilities"][1] == [5, None, 6, 7]


def test_compare_prints_a_table_or_curves(gridlab):
    flags = "compare 4x3 --runs 5 --trials 13 --learner td:alpha=0.1"
    flags += " --learner q-learning:explore=greedy,alpha=0.5"
    errors = [train(load_world("4x3"), "td:alpha=0.1", 13, seed).rms_error for seed in range(5)]
    assert f"{sum(errors) / 5:.3f} ±" in gridlab(flags) and "never ends" not in gridlab(flags)
    rows = list(csv.DictReader(gridlab(f"{flags} --csv").splitlines()))
    assert list(rows[0]) == [
        "learner",
        "trial",
        "metric",
        "mean",
        "ci_low",
        "ci_high",
        "median",
        "finite",
    ]
    assert (rows[-1]["learner"], rows[-1]["trial"]) == ("q-learning:explore=greedy,alpha=0.5", "13")
    assert {row["metric"] for row in rows if row["learner"] == "td:alpha=0.1"} == {
        "rms_error",
        "return",
        "moves",
        "mean_return",
        "mean_moves",
    }


def test_a_students_file_name_and_prints_cannot_spoil_the_results(gridlab):
    Path("=cmd.py").write_text(Path(EXAMPLE).read_text() + "\n        print('hello')")
    assert (
        gridlab("compare 4x3 --learner =cmd.py --runs 2 --trials 2 --csv")
        .split()[1]
        .startswith("'=cmd.py,")
    )
    assert strict(gridlab("train 4x3 --learner =cmd.py --trials 2 --json"))["trials"] == 2


def test_nor_can_prints_in_a_students_own_explanation_spoil_a_trace(gridlab):
    Path("mine.py").write_text(
        "import rl_core\n"
        "class Mine(rl_core.LEARNERS['td']):\n"
        "    def explain(self, u):\n"
        "        print('hello')\n"
        "        return rl_core.Explanation()\n"
    )
    assert strict(gridlab("train 4x3 --learner mine.py --trials 1 --trace --json"))["trace_moves"]
    assert "hello" not in gridlab("train 4x3 --learner mine.py --trials 1 --trace")


@pytest.mark.parametrize(
    ("suffix", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_compare_draws_a_figure(gridlab, suffix, magic):
    gridlab(f"compare 4x3 --learner td --learner sarsa --runs 3 --trials 5 --plot figure.{suffix}")
    assert Path(f"figure.{suffix}").read_bytes().startswith(magic)


def test_compare_averages_return_and_moves_over_trials(gridlab):
    flags = "compare 4x3 --learner sarsa --runs 1 --trials 15"
    run = start(load_world("4x3"), "sarsa").advance(12)
    returns, moves = zip(
        *((run.advance(1).last_return, run.last_length) for _ in range(3)), strict=True
    )
    last = {r["metric"]: r["mean"] for r in strict(gridlab(f"{flags} --json")) if r["trial"] == 15}
    assert (last["return"], last["moves"]) == (returns[-1], moves[-1])
    assert (last["mean_return"], last["mean_moves"]) == pytest.approx(
        (sum(returns) / 3, sum(moves) / 3)
    )
    table = gridlab(f"{flags} --metric mean_moves --plot figure.svg")
    assert f" {sum(returns) / 3:.3f} " in table and "over trials 13 to 15" in table
    assert "Mean moves a trial" in Path("figure.svg").read_text()


def test_listings_and_version(gridlab):
    assert [world["name"] for world in strict(gridlab("worlds --json"))] == list(BUILT_IN)
    assert [learner["name"] for learner in strict(gridlab("learners --json"))] == list(LEARNERS)
    assert "random-maze:WxH" in gridlab("worlds") and "alpha=10/(9+n)" in gridlab("learners")
    assert gridlab("--version").startswith("gridlab 0.")
    assert all(word in gridlab("--help") for word in ("compare", "--hide-truth"))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("slove", "did you mean 'solve'"),
        ("solve wendy", "did you mean 'windy'"),
        ("solve", "Missing argument"),
        ("solve 4x3 --nosie 1", "--noise"),
        ("solve 4x3 --discount 1.5", "discount must be a number from 0 to 1"),
        ("solve 4x3 --noise 0.3 --deterministic", "contradict"),
        ("solve 4x3 --policy randon", "did you mean 'random'"),
        ("train 4x3 --learner td", "either --trials N or --from FILE"),
        ("train 4x3 --learner td --trials -1", "--trials"),
        ("train 4x3 --learner q-learning --from lecture", "need a passive learner"),
        ("train cliff --learner td --from lecture", "lecture: line 2"),
        ("compare 4x3 --learner td --runs 9999999", "100,000 runs"),
        ("compare 4x3 --learner td --plot figure.bmp", ".png, .svg or .pdf"),
        ("compare 4x3 --learner td --csv --json", "not both"),
        ("4x3 --cursor 9,9", "from 1,1 to 4,3"),
        ("4x3 --driven north", "should be like"),
        ("4x3" + " --learner td" * 5, "4 fit on screen"),
        ("tour --stop 99", "the last stop is 19"),
        ("tour missing.toml", "No such file"),
        ("", "gridlab solve"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(gridlab, command, cause):
    (line,) = gridlab(command, status=2).splitlines()
    assert line.startswith("gridlab: ") and cause in line


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('theme = "ligth"', "did you mean 'light'"),
        ("asci = true", "did you mean 'ascii'"),
        ('ascii = "yes"', "true or false"),
        ("theme = ", "not valid TOML"),
        ('[keys]\nplya = "P"', "did you mean 'play'"),
        ('[keys]\nplay = "t"', "'t' is the key of both trial and play"),
        ('[keys]\nplay = "spcae"', "did you mean 'space'"),
    ],
)
def test_a_bad_preferences_file_gets_a_clear_message(gridlab, text, cause):
    Path("config/gridlab").mkdir(parents=True)
    Path("config/gridlab/config.toml").write_text(text)
    message = gridlab("", status=2)
    assert "config.toml" in message and cause in message


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("c", "check compare corners corridor cliff"),
        ("solve fro", "frozen-lake frozen-lake-8x8"),
        ("4x3 --learner q", "q-learning"),
    ],
)
def test_the_shell_completes_worlds_and_learners(typed, expected):
    env = {
        "_GRIDLAB_COMPLETE": "bash_complete",
        "COMP_WORDS": f"gridlab {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    lines = subprocess.run(
        [GRIDLAB], env=env, capture_output=True, text=True, check=True
    ).stdout.split()
    assert lines == [f"plain,{word}" for word in expected.split()]


def test_no_mean_is_taken_over_the_few_runs_that_are_finite(gridlab):
    flags = "windy --learner q-learning --learner dyna-q --trials 12"
    head, *rows = gridlab(f"compare {flags} --plot figure.svg").splitlines()[2:5]
    assert "median policy loss" in head and head.endswith("never ends  updates a move")
    assert [(row.split()[4], row.split()[-2]) for row in rows] == [("+inf", "99%"), ("+inf", "62%")]
    figure = Path("figure.svg").read_text()
    assert "% with infinite policy loss" in figure and "mean policy loss" not in figure
    screen = Session(*flags.split(), "--experiment", "100", "--chart", "policy_loss").screen
    assert "% with infinite policy loss" in screen and "5.047" not in screen
    assert [row.split()[3:5] for row in screen.splitlines()[-4:-2]] == [
        ["+inf", "99%"],
        ["+inf", "62%"],
    ]


def test_a_few_infinite_runs_make_it_a_median():
    screen = Session(
        "--learner", "q-learning", "--experiment", "100", "--chart", "policy_loss"
    ).screen
    losses = sorted(train(load_world("4x3"), "q-learning", 100, s).policy_loss for s in range(100))
    assert "Median policy loss" in screen and f" {(losses[49] + losses[50]) / 2:.3f} " in screen


def test_train_says_whether_a_planner_has_converged(gridlab):
    assert "Not converged" in gridlab("train book --learner value-iteration --trials 2")
    assert strict(gridlab("train book --learner value-iteration --trials 999 --json"))["converged"]


def test_the_progress_line_gives_the_time_left():
    assert progress_text(0.25, 100, "7 moves").endswith(
        "25.0%  7 moves, 100 s so far, about 5 min left"
    )
