"""Plants a cause in runs in random worlds. Does `why` name it, and does its remedy help?"""

import random
from collections import Counter

import numpy as np

from rl_core import InputError, parse_world, solve, train
from tests.benchmarks.timing import report

FIRST_WORLD, WORLDS = 1000, 60
"""The thresholds in `why.py` were set on worlds 0 to 99, and on the built-in ones."""
SEEDS = range(5)
Q_LEARNERS = ("q-learning", "q-learning", "sarsa", "expected-sarsa", "double-q", "dyna-q")
WITH_A_STEP = (*Q_LEARNERS, "monte-carlo", "sarsa-lambda", "td", "td-lambda", "n-step-td", "lms")


def as_map(rows):
    return 'map = """\n' + "\n".join(" ".join(row) for row in rows) + '\n"""\n'


def scattered(luck):
    """Walls and pits at random, with the start and the goal on opposite sides."""
    while True:
        width, height = luck.randint(4, 7), luck.randint(3, 6)
        rows = [luck.choices([".", "#", "-1"], [78, 14, 8], k=width) for _ in range(height)]
        luck.choice(rows)[0], luck.choice(rows)[-1] = "S", "+1"
        step_reward, discount = luck.choice([(-0.04, 1), (-0.02, 0.99), (0, 0.9), (0, 0.95)])
        settings = f"step_reward = {step_reward}\ndiscount = {discount}\nmax_moves = 1000\n"
        try:
            world = parse_world(f"{as_map(rows)}{settings}noise = {luck.choice([0.1, 0.2, 0.3])}")
        except InputError:
            continue
        truth = solve(world)
        if np.isfinite(truth.u).all() and truth.u[world.model.starts[0]] > 0.2:
            return world


def with_a_shortcut(luck):
    """A wall with a gap at its far end. After 100 trials, a second gap opens nearer the goal."""
    width, above, below = luck.randint(5, 9), luck.randint(1, 3), luck.randint(1, 3)
    rows = [["."] * width for _ in range(above + 1 + below)]
    rows[above][1:] = ["#"] * (width - 1)
    rows[0][-1], rows[-1][luck.randint(1, width - 3)] = "+1", "S"
    settings = f"step_reward = 0\ndiscount = 0.9\nnoise = {luck.choice([0, 0, 0.1])}\n"
    before, rows[above][-1] = as_map(rows), "."
    return parse_world(f"{before}{settings}[[change]]\nafter_trials = 100\n{as_map(rows)}")


def planted(number):
    """For each plant: its name, the cause that it should get, a world, a learner and the trials."""
    luck = random.Random(number)
    pick, world = luck.choice, scattered(luck)
    large, small = pick([0.6, 0.8, 0.9]), pick([0.0005, 0.001, 0.003])
    linear = f"{pick(['linear-td', 'linear-q'])}:features={pick(['xy', 'blocks'])}"
    greedy = f"{pick([*Q_LEARNERS, 'active-adp'])}:explore=greedy"
    changing = with_a_shortcut(luck)
    return [
        ("a step too large", "noisy", world, f"{pick(WITH_A_STEP)}:alpha={large}", 1000),
        ("a step too small", "slow", world, f"{pick(WITH_A_STEP)}:alpha={small}", 300),
        ("no exploration", "unexplored", world, greedy, 500),
        ("a change", "unexplored", changing, f"{pick(Q_LEARNERS)}:alpha=0.3", 300),
        ("poor features", "features", world, linear, 1000),
    ]


def shortfalls(world, learner, trials):
    readings = [train(world, learner, trials, seed) for seed in SEEDS]
    errors = [each.rms_error for each in readings]
    return np.median([each.policy_loss for each in readings]), np.median(errors)


def remedy_helps(world, learner, remedy, trials):
    """Whether it lowers the median loss or, where that stays the same, the median error."""
    return shortfalls(world, remedy, trials) < shortfalls(world, learner, trials)


def main(numbers=range(FIRST_WORLD, FIRST_WORLD + WORLDS)):
    counts = {}
    for number in numbers:
        for plant, cause, world, learner, trials in planted(number):
            count = counts.setdefault(plant, Counter())
            if why := train(world, learner, trials).why:
                count.update(short=1, named=why[0].cause == cause, offered=bool(why[0].remedy))
                if why[0].remedy:
                    count["helped"] += remedy_helps(world, learner, why[0].remedy, trials)
    counts["all"] = total = sum(counts.values(), Counter())
    print(f"  Of {len(numbers)} runs with each plant, those that fall short:")
    for plant, count in counts.items():
        named = f"{count['named']} of {count['short']} named"
        helped = f"{count['helped']} of {count['offered']} remedies help"
        share = 100 * count["named"] / count["short"] if count is total else None
        report(plant, f"{named}; {helped}", share, at_least=90, unit="%")
