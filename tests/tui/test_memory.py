"""What the lab lets go of. tests/benchmarks/memory.py measures the megabytes."""

import gc
import tracemalloc
import weakref

import pytest

from rl_core import LEARNERS, train
from rl_core.solver import solution
from tests.helpers import Session, same
from tui.engine import checkpoints

LARGE = "open:21x21"


@pytest.fixture(autouse=True, scope="module")
def quick_collections():
    """These tests collect often, and need not search all that earlier tests have left alive."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def no_chance_collections():
    gc.disable()
    yield
    gc.enable()


def alive(references):
    return len({id(reference()) for reference in references if reference()})


def models_alive_after(session, key_groups):
    """In the worker, and on the screen."""
    models = []
    for keys in ["", *key_groups]:
        session.press(keys).canvas()
        models += map(weakref.ref, (session.run.world.model, session.lab.snapshot.world.model))
    return alive(models)


@pytest.mark.parametrize("learner", LEARNERS)
def test_changing_a_setting_keeps_only_the_present_world(learner):
    session = Session(LARGE, "--learner", learner, "--move", "3").press("s")
    assert models_alive_after(session, ["left"] * 3) == 2


def test_undo_keeps_no_solved_world_even_after_saves():
    session = Session(LARGE).press("e l # ctrl+s enter")
    assert models_alive_after(session, ["l #", "ctrl+s enter y"] * 3 + ["u"]) == 2


def test_keys_that_outrun_the_solver_queue_nothing(monkeypatch):
    session, solved, optimise = Session(LARGE).press("s"), [], solution.optimise
    monkeypatch.setattr(solution, "optimise", lambda *mdp: solved.append(1) or optimise(*mdp))
    for _ in range(20):
        session.lab.press("left")
    session.settle()
    # The one before the last is solved too, to show which arrows the last key turned.
    # Each world takes two solves: one for its utilities, and one to break its arrows' ties.
    assert session.reading.world.step_reward == -0.24 and len(solved) == 2 * 2


def test_a_step_of_undo_holds_only_the_rows_that_it_changed():
    session = Session(LARGE).press("e a" + " k a l #" * 10)
    worlds = [scenario.world for scenario in session.lab.undo[1:]]
    rows = {id(row) for world in worlds for row in (*world.grid, *world.policy)}
    assert len(worlds) == 20 and len(rows) <= 2 * (21 + len(worlds))


@pytest.mark.parametrize("learner", ["lms", "dyna-q:planning=1", "active-adp", "value-iteration"])
def test_checkpoints_of_all_panels_keep_to_their_bytes(learner, monkeypatch):
    monkeypatch.setattr(checkpoints, "BYTES_IN_ALL", 3_000_000)
    session = Session(LARGE, "--policy", "random", "--learner", learner, "--learner", learner)
    tracemalloc.start()
    try:
        session.press("t " * 3)
        with_them = tracemalloc.get_traced_memory()[0]
        for runner in session.runners:
            runner.checkpoints.forget_from(0)
        assert 0 < with_them - tracemalloc.get_traced_memory()[0] < 3_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("room", [0, 1, 2, 3])
def test_rewinding_is_right_with_few_checkpoints_or_none(room, monkeypatch):
    monkeypatch.setattr(checkpoints.Checkpoints, "_room_for", lambda self, run: room)
    session = Session("--learner", "td", "--trials", "300")
    assert len(session.runners[0].checkpoints.runs) == room
    assert same(session.press("u u").reading.u, train(session.reading.world, "td", 298).u)
    driven = Session("--learner", "td", "--driven", "u", "--move", "1").reading.u
    assert same(session.press("r m right right backspace backspace up").reading.u, driven)
