"""A large world keeps its tables in another way, which must change nothing."""

import numpy as np
import pytest

from rl_core import LEARNERS, compare, load_world, start
from rl_core.learners.parts.ops import LargeTable
from rl_core.runs import run as runs
from rl_core.runs.learner_spec import parse_learner
from tests.helpers import same, some, world_of

MOVED_EXIT = '[[change]]\nafter_trials = 2\nmap = """\n. +1 . .\nS . . -1\n"""'
WORLDS = {
    "4x3": load_world("4x3"),
    "learned exits": load_world("book"),
    "an exit moves": world_of(". . . +1/S . . -1", f"max_moves = 20\n{MOVED_EXIT}"),
    "a learned exit moves": world_of(". . . +1/S . . -1", MOVED_EXIT, exits="learned"),
}
MORE = ("adp:model=learned", "q-learning:explore=optimistic", "dyna-q:bonus=0.01")


def everything_shown(world, learner):
    """At several moments, each reached from a copy of the one before."""
    takes_initial = parse_learner(learner).takes_initial
    run, shown = start(world, learner, 3, initial=0.25 if takes_initial else None), []
    run.explaining = 1000
    for moves in (1, 1, 7, 40, 1, 90):
        before, run = run, run.copy()
        reading = run.advance(moves=moves).read()
        layers = [run.layer(name).values for name in run.spec.layers]
        tables = [reading.u, reading.n, reading.best, *layers, before.estimates().policy]
        tries = run.learner.read_cell(run.s).tries
        tables += [table for table in (reading.q, tries) if table is not None]
        shown.append((run.explain(), tables))
    return shown


@pytest.mark.parametrize("learner", [*LEARNERS, *MORE])
@pytest.mark.parametrize("world", WORLDS)
def test_a_run_shows_the_same_on_large_tables_as_on_lists(world, learner, monkeypatch):
    on_lists = everything_shown(WORLDS[world], learner)
    monkeypatch.setattr(runs, "LARGE", 0)
    on_large = everything_shown(WORLDS[world], learner)
    for (said, tables), (said_too, tables_too) in some(zip(on_lists, on_large, strict=True)):
        assert said == said_too
        assert all(map(same, tables, tables_too))


@pytest.mark.parametrize("learner", ["td", "adp:model=learned", "q-learning", "sarsa"])
def test_a_batch_hands_its_last_runs_over_to_large_tables(learner, monkeypatch):
    on_lists = compare("book", [learner], 40, 8).records()
    monkeypatch.setattr(runs, "LARGE", 0)
    assert compare("book", [learner], 40, 8).records() == on_lists


def test_only_the_rows_touched_since_the_last_reading_are_out():
    run = start("open:60x60", "q-learning").advance(moves=3000)
    run.read()
    q = run.step().learner.q
    assert isinstance(q, LargeTable) and 1 <= len(q.keys()) <= 2
    assert np.count_nonzero(np.array(run.learner.n).sum(axis=1)) > 100
