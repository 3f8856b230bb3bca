"""What the lab lets go of. tests/benchmarks/memory.py measures the megabytes."""

import gc
import threading
import tracemalloc
import weakref

import pytest

from rl_core import LEARNERS, train
from tests.clock import HANG_SECONDS
from tests.helpers import Session, same
from tui.state import checkpoints
from tui.state.background import CHORES, RUNS

LARGE = "open:21x21"


@pytest.fixture(autouse=True)
def no_chance_collections():
    gc.disable()
    yield
    gc.enable()


def alive(references):
    return len({id(reference()) for reference in references if reference()})


def models_alive_after(session, key_groups):
    models = [weakref.ref(session.lab.timeline.world.model)]
    for keys in key_groups:
        models.append(weakref.ref(session.press(keys).lab.timeline.world.model))
        session.canvas()
    return alive(models)


@pytest.mark.parametrize("learner", LEARNERS)
def test_changing_a_setting_keeps_only_the_present_world(learner):
    session = Session(LARGE, "--learner", learner, "--move", "3").press("s")
    assert models_alive_after(session, ["left"] * 3) == 1


def test_undo_keeps_no_solved_world_even_after_saves():
    session = Session(LARGE).press("e l # w enter")
    assert models_alive_after(session, ["l #", "w enter y"] * 3 + ["u"]) == 1


def test_keys_that_outrun_the_solver_queue_nothing():
    session, finish = Session(LARGE).press("s"), threading.Event()
    session.clock.wait_for = lambda job, deadline: job.done()
    for worker in (RUNS, CHORES):
        worker.submit(lambda: finish.wait(HANG_SECONDS))
    threads, models = threading.active_count(), []
    try:
        for _ in range(20):
            session.lab.press("left")
            models.append(weakref.ref(session.lab.timeline.world.model))
        assert alive(models) == 1 and threading.active_count() <= threads
    finally:
        finish.set()
    session.settle()
    assert session.reading.world.step_reward == -0.24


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
        for timeline in session.lab.player.timelines:
            timeline.runner.checkpoints.forget_from(0)
        assert 0 < with_them - tracemalloc.get_traced_memory()[0] < 3_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("room", [0, 1, 2, 3])
def test_rewinding_is_right_with_few_checkpoints_or_none(room, monkeypatch):
    monkeypatch.setattr(checkpoints.Checkpoints, "_room_for", lambda self, run: room)
    session = Session("--learner", "td", "--trials", "300")
    assert len(session.lab.timeline.runner.checkpoints.runs) == room
    assert same(session.press("u u").reading.u, train(session.reading.world, "td", 298).u)
    driven = Session("--learner", "td", "--driven", "u", "--move", "1").reading.u
    assert same(session.press("r m right right backspace backspace up").reading.u, driven)
