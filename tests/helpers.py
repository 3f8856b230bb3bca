import random
import re
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from rl_core import LEARNERS, InputError, World, parse_world, start
from rl_core.worlds.grid import ARROW_OF, DIRECTIONS, Outcome, Special
from tests.clock import HANG_SECONDS, WorkClock, WorkerAtHand
from tui.flags.screen_flags import parse_screen
from tui.keys.bindings import ACTIONS
from tui.lab.key_lookup import Keymap
from tui.lab.lab import Lab
from tui.render.theme import Abilities, theme_for
from tui.screen.whole_screen import draw

ROOT = Path(__file__).parent.parent
GRIDLAB = str(Path(sys.executable).parent / "gridlab")
EXAMPLE = str(ROOT / "examples" / "my_agent.py")
POLICY_EXAMPLE = str(ROOT / "examples" / "my_policy.py")
ODD_NAMES = """
discount = 0.9
max_moves = 20
start = "run"

[states.run]
"go_{0}" = { to = "too hot", reward = 1 }
-1 = { to = "[b]$x_1|", reward = -1 }

[states."too hot"]
stay = [{ chance = "1/3", to = 3 }, { chance = "2/3", to = "too hot", reward = 9 }]
run = { to = "run" }

[states."[b]$x_1|"]
exit = { to = 3, reward = 3 }
up = { to = "[b]$x_1|" }

[states.3]
"""
"""A world without a map, whose names could pass for markup, numbers and a trial's own words."""


CHECKED = [name for name, kind in LEARNERS.items() if not isinstance(kind.check, str)]
SET_AS_SWEEPS = ["value-iteration", "policy-evaluation"]
SET_AS_SHEETS = [
    name
    for name in LEARNERS
    if name not in SET_AS_SWEEPS and not isinstance(start("4x3", name).learner.read_sheet(), str)
]


def patient(*words, first=""):
    """The command that opens the app with no time limits of its own, after running `first`."""
    return [sys.executable, "-P", str(ROOT / "tests" / "patient.py"), first, *words]


def world_of(rows, more="", **settings):
    """A world from rows split by `/`."""
    text = rows.replace("/", "\n")
    return parse_world(f'map = """\n{text}\n"""\n{more}').with_settings(**settings)


def arrows_of(values):
    """As `→ → → / ↑ # ↑ / ...`, leaving out exits."""

    def text(cell):
        return "#" if cell is None else "".join(ARROW_OF[name] for name in cell)

    return " / ".join(" ".join(filter(None, map(text, row))) for row in values.policy)


def calculated(working):
    """What a person with a calculator gets from an equation's numbers."""
    products = re.sub(r"(?<=[\d\])]) \[", " * [", working).replace("×", "*").replace("^", "**")
    return eval(products.replace("[", "(").replace("]", ")"))


def some(things):
    """For a loop of assertions, which would pass if there were nothing to loop over."""
    found = list(things)
    assert found
    return found


def same(first, second):
    return np.array_equal(first, second, equal_nan=True)


def random_world(seed, width=None, height=None):
    """A small world that may use every feature of the format."""
    rng = random.Random(seed)
    while True:
        w, h = width or rng.randint(1, 4), height or rng.randint(1, 3)
        marks = [*"......##SMJC", 1.0, -1.0, 0.0, 2.5]
        cells = {
            "M": Special(rng.choice([-0.5, 0.0, 0.25, 1.0])),
            "J": Special(
                rng.choice([-1.0, 0.5, 2.0]), jump_to=(rng.randint(1, w), rng.randint(1, h))
            ),
            "C": Special(-3.0, back_to_start=True),
        }
        grid = [[rng.choice(marks) for _ in range(w)] for _ in range(h)]
        if w * h > 12:
            grid = [["." if mark == "S" else mark for mark in row] for row in grid]
            grid[-1][0] = "S"
        try:
            return World(
                tuple(map(tuple, grid)),
                description=rng.choice(["", 'a "quoted" \\ back\nslash é −1']),
                step_reward=rng.choice([-1, -0.5, -0.25, 0, 0, 0.125]),
                noise=rng.choice([0, 0, 0.25, 1]),
                discount=rng.choice([0, 0.5, 0.875, 1, 1, 1, 1]),
                rewards=rng.choice(["leaving", "entering"]),
                policy=rng.choice(["optimal", "random", "neighbours"]),
                max_moves=rng.choice([7, 40]),
                bump_reward=rng.choice([None, None, -1.0, 0.0]),
                actions=rng.choice([DIRECTIONS, DIRECTIONS, ("right", "left"), ("up",)]),
                wind=rng.choice([(), (), tuple(rng.randint(-1, 1) for _ in range(w))]),
                cells=cells,
            )
        except InputError:
            continue


def varied_world(seed, width=None, height=None):
    """The same, with other actions and slips, gusts, noisy rewards and a cell's own outcomes."""
    rng, world = random.Random(seed), random_world(seed, width, height)
    chosen = rng.sample(list(ARROW_OF), rng.choice([1, 3, 5, 9]))
    actions = tuple(action for action in ARROW_OF if action in chosen)
    places = [cell for cell in world if world.can_stand(world[cell])]

    def outcome(action, chance):
        way = rng.choice([{"to": rng.choice(places)}, {"move": rng.choice(list(ARROW_OF))}])
        return Outcome(action, chance, reward=rng.choice([None, -2.0, 0.5]), **way)

    own = [outcome(a, p) for a in actions[::2] for p in rng.choice([[1.0], [0.25, 0.125, 0.625]])]
    return replace(
        world,
        actions=actions,
        slips=rng.choice(["sideways", "any", "back", "stay"]),
        gusts=rng.random() < 0.5,
        reward_noise=rng.choice([0, 0, 0.3]),
        cells={**world.cells, "M": replace(world.cells["M"], outcomes=tuple(own))},
    )


def eventually(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Session:
    """The lab with no terminal: press keys, let the work finish, and read the screen."""

    def __init__(self, *words, size=(80, 24), abilities=None):
        self.clock = WorkClock()
        self.line = WorkerAtHand(self.clock)
        self.lab = Lab(parse_screen(list(words)), Keymap(ACTIONS, {}), self.line, clock=self.clock)
        self.resize(size)
        self.abilities = abilities or Abilities()
        self.settle()

    def settle(self):
        deadline = time.monotonic() + HANG_SECONDS
        self.lab.work()
        while not self.lab.player.playing and self.lab.wait() is not None:
            assert time.monotonic() < deadline
            if self.lab.experiment and self.lab.experiment.running:
                time.sleep(0.005)
            self.lab.work()

    def resize(self, size):
        self.size = self.lab.size = size
        return self

    def press(self, keys):
        for key in keys.split():
            self.clock.seconds += 1  # so that no key counts as held
            self.lab.press(key)
            self.settle()
        return self

    def type(self, text):
        return self.press(" ".join("space" if c == " " else c for c in text))

    def canvas(self):
        return draw(self.lab, *self.size, theme_for(self.abilities, self.lab.light))

    @property
    def screen(self):
        return self.canvas().text()

    @property
    def reading(self):
        return self.lab.snapshot.reading

    @property
    def runners(self):
        return self.line.worker.runners

    @property
    def runs(self):
        return [runner.run for runner in self.runners]

    @property
    def run(self):
        return self.runs[self.lab.scenario.focus]
