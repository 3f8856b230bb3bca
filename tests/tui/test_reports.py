"""What a report says beside its numbers: the settings, a limit on moves, and divergence."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import evaluate, load_world
from rl_core.solver.horizon import cut_off_may_matter, start_within_limit
from tests.helpers import random_world, some, world_of
from tui.cli.commands import gridlab

WORLDS = [
    "4x3 --noise 1/3 --exits learned --rewards entering --reward-noise 0.5",
    "4x3 --policy maps/arrows.txt",
    "maps/w.toml --legend 'X=wall, G=+1' --slips sideways --no-gusts --policy right",
]
CHANGING = [
    "4x3 --change 5:step_reward=-1",
    "4x3 --change 1:noise=0 --change 2:1,3=+1 --change 3:noise=0.5 --change 4:wind=0,1,0,0",
]
RUNS = [
    *(f"{world} --learner td --trials 6 --seed 3 --initial 0.5" for world in WORLDS + CHANGING),
    "4x3 --noise 0.3 --learner td:discount=0.5 --trials 3",
    "4x3 --learner dyna-q:alpha=0.5 --from moves.txt --seed 4",
]


@pytest.fixture
def printed(capsys):
    Path("maps").mkdir()
    Path("maps/w.toml").write_text(
        'map = "S . G X"\nslips = "any"\ngusts = true\nwind = [0, 1, 0, 0]'
    )
    Path("maps/arrows.txt").write_text("> > >\n^ ^\n^ > ^ <")
    path = ["(1,3), east, (2,3)", "(2,3), east, (3,3)", "(3,3), east, (4,3)"]
    Path("moves.txt").write_text("".join(f"{move}, -0.04\n" for move in path * 2))

    def run(*words):
        gridlab.main([w for text in words for w in shlex.split(text)], standalone_mode=False)
        return capsys.readouterr().out

    return run


def flags_of_json(settings):
    name, changes = settings.pop("world"), settings.pop("changes", [])
    words = [settings.pop("file", name), "--gusts" if settings.pop("gusts") else "--no-gusts"]
    words += [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    return shlex.join([*words, *(f"--change={change}" for change in changes)])


def flags_of_header(text):
    first, second = text.splitlines()[:2]
    name, _, settings = first.partition(": ")
    typed = shlex.split(second)[1:] if second.startswith("With ") else []
    words = typed if typed and not typed[0].startswith("--") else [name, *typed]
    named = r"(step reward|reward noise|noise|discount|rewards|policy|slips|exits) (?:on )?([^,]+)"
    for key, value in re.findall(named, settings.partition(", a change")[0]):
        if (flag := f"--{key.replace(' ', '-')}") not in typed:
            words += [flag, value]
    return shlex.join(words)


@pytest.mark.parametrize(
    "line", [*(f"solve {world}" for world in WORLDS), *(f"train {run}" for run in RUNS)]
)
def test_the_settings_in_json_give_the_same_again(printed, line):
    first = printed(line, "--json")
    again = printed(line.split()[0], flags_of_json(json.loads(first)["settings"]), "--json")
    assert again == first


@pytest.mark.parametrize("world", WORLDS)
def test_the_header_of_solve_gives_the_same_again(printed, world):
    first = printed("solve", world)
    assert printed("solve", flags_of_header(first)) == first


@pytest.mark.parametrize("run", RUNS)
def test_the_header_of_train_gives_the_same_again(printed, run):
    first = printed("train", run)
    learner, sources, trials = re.search(
        r"^(\S+?)(?: \(.*\))?, (.*): (\d+) trials", first, re.M
    ).groups()
    flags = [f"--{source}" for source in sources.split(", ")]
    flags += [] if "from" in sources else [f"--trials {trials}"]
    assert printed("train", flags_of_header(first), "--learner", learner, *flags) == first


@pytest.mark.parametrize("world", WORLDS + CHANGING)
def test_the_header_of_compare_gives_the_same_again(printed, world):
    first = printed("compare", world, "--learner td --runs 2 --trials 6 --seed 3 --initial 0.5")
    told = re.search(r"(\d+) runs of (\d+) trials, seeds (\d+) to \d+, initial (\S+)\.", first)
    flags = "--learner td --runs {} --trials {} --seed {} --initial {}".format(*told.groups())
    assert printed("compare", flags_of_header(first), flags) == first


def test_solve_says_what_can_be_earned_within_a_limit_that_matters(printed):
    lake = Path(load_world.__code__.co_filename).parents[1] / "data/worlds/frozen-lake.toml"
    Path("lake.toml").write_text(f"max_moves = 100\n{lake.read_text()}")
    assert "Within it, the best policy earns 0.744, not 0.824." in printed(
        "solve lake.toml --discount 1"
    )
    solved = json.loads(printed("solve lake.toml --discount 1 --json"))
    assert solved["start_within_max_moves"] == approx(0.7442, abs=5e-5)
    assert "limit" not in printed("solve lake.toml --discount 0.9") + printed("solve 4x3")


@pytest.mark.parametrize(
    ("rows", "more", "earned"),
    [
        ("S . . +1", "max_moves = 2", -0.08),  # the exit is three moves away
        ("S . . +1", "max_moves = 3", 0.88),
        ("S -1", "max_moves = 10", -0.4),  # it pays to wait for the cut-off
        ("S +1", 'max_moves = 2\npolicy = "random"', 0.25 * 0.96 + 0.75 * (-0.08 + 0.25)),
    ],
)
def test_sums_within_a_limit_worked_by_hand(rows, more, earned):
    truth = evaluate(world_of(rows, more, noise=0))
    assert start_within_limit(truth) == approx(earned)
    assert earned == 0.88 or cut_off_may_matter(truth, 0.001)


def test_the_quick_test_passes_over_only_limits_that_do_not_matter():
    truths = [evaluate(random_world(seed)) for seed in range(200)]
    finite = [truth for truth in truths if np.isfinite(truth.u).all()]
    passed_over = [truth for truth in finite if not cut_off_may_matter(truth, 0.001)]
    assert len(passed_over) > 50
    for truth in some(passed_over):
        assert start_within_limit(truth) == approx(truth.u[truth.model.starts].mean(), abs=0.001)
    assert not cut_off_may_matter(evaluate(replace(load_world("open:60x60"), max_moves=500)), 0.001)


def test_train_says_when_a_learner_has_diverged(printed):
    Path("wild.py").write_text(
        "from rl_core import PassiveLearner\n"
        "class Wild(PassiveLearner):\n"
        "    def learn(self, s, a, r, s2):\n"
        "        self.u[s] = float('inf')\n"
    )
    assert "Diverged" in printed("train 4x3 --learner wild.py --trials 1")
    for learner, diverged in (("wild.py", True), ("td", False)):
        report = json.loads(printed(f"train 4x3 --learner {learner} --trials 1 --json"))
        assert report["diverged"] is diverged
