"""Seeds are handed out in homework, so every release must give the same runs."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import load_world, start
from tests.helpers import some

RELEASED = tomllib.loads((Path(__file__).parent / "released_runs.toml").read_text())
SEEDS, TRIALS, MOST_MOVES = (0, 7), 12, 1500


def digest(table):
    """One number that changes if any entry does, or if two change places."""
    entries = np.nan_to_num(np.ravel(table).astype(float), posinf=1e3, neginf=-1e3)
    return float(entries @ np.sin(np.arange(1, len(entries) + 1)))


def summary(world, learner, seed):
    run = start(world, learner, seed).advance(TRIALS, MOST_MOVES)
    reading = run.read()
    q = [] if reading.q is None else reading.q
    floor = ~reading.model.is_exit
    return [run.moves, *map(digest, (reading.n, reading.u, q, reading.best[floor]))]


@pytest.mark.parametrize("name", RELEASED)
def test_a_seed_gives_the_tables_that_it_gave_in_the_first_release(name):
    world = load_world(name, exits="known")
    for learner, expected in some(RELEASED[name].items()):
        for seed, numbers in zip(SEEDS, expected, strict=True):
            assert summary(world, learner, seed) == approx(numbers, abs=1e-8), (learner, seed)
