"""Beside any other flag, a flag takes effect or is refused."""

import shlex
from itertools import combinations
from pathlib import Path

import click
import pytest

from rl_core import InputError
from tests.helpers import Session
from tui.cli.commands import gridlab
from tui.flags.tour_file import load_tour
from tui.lab.tour import TOURS

pytestmark = pytest.mark.usefixtures("experiments_at_hand")

MAP = 'map = """\n. . . +1\n. X . -1\nS . . .\n"""\nwind = [0, 1, 0, 0]\nlegend = "X=wall"'
OF_A_WORLD = """--legend X=floor | --step-reward -0.1 | --noise 0.4 | --slips any | --gusts
| --reward-noise 0.5 | --discount 0.8 | --rewards entering | --exits learned | --policy random
| --change 2:step_reward=-1 | --deterministic"""
OF_A_FIGURE = "--plot a.tex | --title Mine | --view q | --hide-truth | --theme dark"
SURVEYS = {
    "solve w.toml": f"{OF_A_WORLD} | {OF_A_FIGURE} | --json | --ascii",
    "train w.toml --learner td --trials 4": f"""{OF_A_WORLD} | {OF_A_FIGURE} | --json | --ascii
    | --from lecture | --initial 0.5 | --seed 3 | --trace""",
    "compare w.toml --learner td --runs 2 --trials 4": f"""{OF_A_WORLD} | --json | --csv | --ascii
    | --initial 0.5 | --seed 3 | --vary noise=0.1,0.3 | --metric moves | --title Mine""",
    "worksheet w.toml --learner td --moves 2 --out .": f"""{OF_A_WORLD} | --seed 3 | --copies 2
    | --format tex | --from lecture | --initial 0.5 | --trials 2""",
    "app w.toml --learner td --trials 4": f"""{OF_A_WORLD} | --seed 3 | --move 2 | --from lecture
    | --initial 0.5 | --view visits | --chart moves | --cursor 1,2 | --pin 1,1 | --focus 2
    | --hide-truth | --quiz | --drive | --driven ll | --log | --experiment 2
    | --vary noise=0.1,0.3 | --race""",
}


def flags_in(text):
    return [flag.strip() for flag in text.split("|")]


def outcome(line, capsys):
    """What it gives, but for the header, which would only repeat a flag. None if it is refused."""
    words = line.split()
    try:
        if words[0] == "app":
            canvas = Session(*words[1:], size=(100, 30)).canvas()
            return canvas.characters[1:], canvas.inks[1:]
        gridlab.main(words, standalone_mode=False)
    except (InputError, click.UsageError):
        capsys.readouterr()
        return None
    text = capsys.readouterr().out
    written = {path: path.read_text() for path in Path().glob("*.*") if path.suffix != ".toml"}
    for path in written:
        path.unlink()
    lines = text.partition('"utilities"')[2] or text
    return [x for x in lines.splitlines() if not x.startswith(("w.toml:", "With "))], written


@pytest.mark.parametrize("command", SURVEYS)
def test_beside_any_other_a_flag_takes_effect_or_is_refused(command, capsys):
    Path("w.toml").write_text(MAP)
    flags = flags_in(SURVEYS[command])
    alone = {flag: outcome(f"{command} {flag}", capsys) for flag in ["", *flags]}
    assert alone[""]
    ignored = {(flag, "") for flag in flags if alone[flag] == alone[""]}
    for first, second in combinations(flags, 2):
        if both := outcome(f"{command} {first} {second}", capsys):
            ignored |= {(a, b) for a, b in ((first, second), (second, first)) if both == alone[b]}
    assert not {pair for pair in ignored if not is_rightly_the_same(command, *pair)}


def is_rightly_the_same(command, flag, other):
    """The flag is obeyed, and the result is the same with it as without."""
    keeps_utilities = flag in ("--reward-noise 0.5", "--exits learned")
    is_of_slips = flag in ("--noise 0.4", "--slips any", "--deterministic")
    if command.startswith("solve") and (
        keeps_utilities or (is_of_slips and other == "--policy random")
    ):
        return True
    is_under_the_inspector = flag in ("--chart moves", "--quiz") and other == "--cursor 1,2"
    return is_under_the_inspector or (flag == "--ascii" and other in ("--json", "--csv"))


@pytest.mark.parametrize("command", SURVEYS)
def test_no_flag_is_left_out_of_the_survey(command):
    surveyed = {*command.split(), *SURVEYS[command].split()}
    flags = {p.opts[0] for p in gridlab.commands[command.split()[0]].params if p.opts[0][0] == "-"}
    of_the_look = {"--jobs", "--theme", "--ascii", "--words", "--big-chart"}
    assert flags - surveyed - of_the_look <= {"--plot"}  # curves take a second to draw


def refusal(line):
    with pytest.raises((InputError, click.UsageError)) as raised:
        gridlab.main(shlex.split(line), standalone_mode=False)
    return str(raised.value)


TD = "4x3 --learner td --trials 3"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"compare {TD} --deterministic --vary noise=0,0.5", "--vary noise contradict"),
        (f"compare {TD} --noise 0.1 --vary noise=0,0.5", "--vary noise takes its place"),
        (f"compare {TD} --change 4:noise=0", "in a run that ends at trial 3"),
        (f"train {TD} --change 2:noise=0 --change '2: noise=1'", "2:noise is given 2 times"),
        (f"train {TD} --change 2:noise=0.5 --deterministic", "contradict"),
        (f"train {TD} --gusts --no-gusts", "--gusts or --no-gusts is given 2 times"),
        (f"train {TD} --view q --hide-truth --plot a.tex", "from the true chances"),
        (f"train {TD} --view error --hide-truth --plot a.tex", "shows the truth"),
        ("train 4x3 --learner td --from lecture --from lecture", "--from is given 2 times"),
        ("train 4x3 --learner td:noise=0 --trials 1 --noise 0.5", "has its own noise"),
        ("train 4x3 --learner sarsa --trials 1 --policy random", "without a passive learner"),
        ("train 4x3 --learner q-learning:epsilon=0.5 --from lecture", "trials choose the actions"),
        ("train 4x3 --learner reinforce:beta=0.5 --trials 1", "without baseline=true"),
        ("train 4x3 --learner sarsa:temperature=2 --trials 1", "without explore=softmax"),
        ("compare 4x3 --learner reinforce --vary beta=0.1,0.2", "without baseline=true"),
        ("compare 4x3 --learner dyna-q:planning=0 --vary bonus=0,0.1", "with planning=0"),
        ("solve cliff --slips any", "without noise"),
        ("solve 4x3 --gusts", "no wind"),
        ("worksheet 4x3 --learner td --moves 2 --out . --change 900:noise=0", "comes before it"),
        ("check a.py --against td --against lms", "--against is given 2 times"),
        ("check a.py --against sarsa:k=2", "without explore=bonus"),
        ("tour --stop 1 --stop 2", "--stop is given 2 times"),
        ("4x3 --seed 1 --seed 2", "--seed is given 2 times"),
    ],
)
def test_a_refusal_names_its_cause(line, cause):
    assert cause in refusal(line)


@pytest.mark.parametrize(
    "flags",
    [
        "--learner mine.py:temperature=2 --policy random",
        "--learner sarsa:temperature=2 --vary explore=greedy,softmax",
        "--learner reinforce --learner actor-critic --vary beta=0.1,0.2",
        "--learner td:noise=0.5 --learner td --deterministic",
        "--learner td --learner sarsa --policy random",
        "--learner td --noise 0 --slips any --change 1:noise=0.5",
    ],
)
def test_a_setting_that_some_run_may_use_is_taken(flags, capsys):
    Path("mine.py").write_text(
        "from rl_core.learners import QLearning\nclass Mine(QLearning):\n    title = 'Mine'"
    )
    assert outcome(f"compare 4x3 --runs 1 --trials 2 {flags}", capsys)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--learner td --experiment 100 --chart cells", "would chart rms_error"),
        ("--learner reinforce --experiment 9 --vary beta=0.1,0.2", "changes nothing without base"),
        ("--learner td --experiment 100 --pin 1,1 --pin 3,3", "follows only the last cell"),
        ("--learner td --experiment 100 --chart return --log", "may be negative"),
        ("--learner td:alpha=0.5 --experiment 9 --vary alpha=0.1,0.2", "takes its place"),
        ("--learner value-iteration --drive", "without a learner that moves"),
        ("--learner sarsa:temperature=2", "without explore=softmax"),
    ],
)
def test_the_app_refuses_what_its_screen_would_ignore(flags, cause):
    assert cause in refusal(f"4x3 {flags}")


def test_a_tour_still_opens_and_says_what_changes_nothing():
    screen = "4x3 --learner sarsa:explore=greedy,epsilon=0.3 --seed 1 --seed 2"
    Path("t.toml").write_text(f'[[stop]]\ntitle = "One"\nscreen = "{screen}"')
    warnings = []
    assert load_tour(Path("t.toml"), warnings.append).stop.scenario.seed == 2
    assert warnings == [
        "Stop 1: --seed is given 2 times, and takes one value.",
        "Stop 1: sarsa: epsilon changes nothing without explore=epsilon.",
    ]
    for name in TOURS:
        load_tour(name, pytest.fail)


@pytest.mark.parametrize(
    ("flags", "name", "value", "command"),
    [
        ("--learner sarsa:epsilon=0.3", "explore", "greedy", "--learner sarsa:explore=greedy"),
        ("--learner td --slips any", "noise", "0", "--noise 0 --learner td"),
    ],
)
def test_y_leaves_out_a_setting_that_the_panel_keeps_for_later(flags, name, value, command):
    session = Session("4x3", *flags.split()).press("s")
    panel = session.lab.layers[-1]
    panel.move([row.setting.name for row in panel.rows].index(name))
    panel.set(value)
    assert session.press("escape y").lab.parting_words == f"gridlab 4x3 {command}"
