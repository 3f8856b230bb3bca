"""In a large world the runs move on a worker. Here a test decides when each job may go ahead."""

import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from rl_core import LEARNERS, load_world
from rl_core.runs import metrics
from rl_core.runs.run import Run
from rl_core.worlds import world as worlds
from tests.clock import HANG_SECONDS
from tests.helpers import Session, eventually
from tui.state import preparing
from tui.state.background import ANALYSES, CHORES, RUNS, Worker
from tui.state.lab import Lab
from tui.state.pacing import Pacer
from tui.storage import drafts

LARGE = "open:21x21"


@pytest.fixture
def all_worlds_are_large(monkeypatch):
    """Call it to send even 4x3 to the workers."""
    return lambda: monkeypatch.setattr(preparing, "RUN_AT_ONCE", 0)


@contextmanager
def held_back(session, *workers):
    """Gives a way to press keys, each with a turn and a frame, while no job of theirs can start."""
    go_ahead = threading.Event()
    for worker in workers or (RUNS,):
        worker.submit(lambda: go_ahead.wait(HANG_SECONDS))
    session.clock.wait_for = lambda job, deadline: job.done()

    def press(keys):
        for key in keys.split():
            session.clock.seconds += 1
            session.lab.press(key)
            session.lab.work()
            session.canvas()
        return session.screen

    try:
        yield press
    finally:
        del session.clock.wait_for
        go_ahead.set()
    session.settle()


@pytest.mark.parametrize(
    ("words", "keys", "after_the_change"),
    [
        ("open:30x30 --change 20:step_reward=-0.5", "s left left left", {"step_reward": -0.53}),
        ("open:30x30 --change 20:noise=0.5", "s down left left", {"noise": 0.4}),
        ("open:30x30 --change 20:noise=0.5", "n d d", {"noise": 0.5}),
        ("open:30x30 --change 20:noise=0", "n d", {"noise": 0.2}),
    ],
)
def test_quick_keys_edit_the_world_of_the_present_trial(words, keys, after_the_change):
    session = Session(*words.split(), "--learner", "td", "--trials", "30")
    with held_back(session) as press:
        press(keys)
    world = session.lab.scenario.world
    assert (world.step_reward, world.noise) == (-0.04, 0.2)
    assert {name: getattr(world.after(30), name) for name in after_the_change} == after_the_change


def under_the_status(screen):
    return screen.partition("\n")[2]


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_worker_gives_the_screens_that_the_apps_own_thread_does(learner, all_worlds_are_large):
    def screens():
        session = Session("--learner", learner, "--change", "2:noise=0.1", size=(120, 40))
        keys = "space t space v up right v T g backspace v u v o v o escape d v g g r v"
        return [session.press(key).screen for key in keys.split()]

    usual = screens()
    all_worlds_are_large()
    assert screens() == usual


@pytest.mark.parametrize(
    "keys",
    [
        "space space t backspace backspace space",
        "space space m up up right backspace right r up up",
        "t up escape space y",
        ": q u i z enter space 0 . 5 enter space 1 enter",
        "s left left escape 8 t space",
        "e up up # right - u escape t",
        "c space t z space",
        "t t d backspace 2",
        "t t d backspace t",
        "t t d backspace u",
        "t : q u i z enter d space 0 . 5 enter",
        "t e right # e m up right",
        "t m d up right",
        "t d : f i g u r e enter ctrl+u a . t e x enter",
    ],
)
def test_keys_typed_ahead_of_the_worker_all_land(keys, all_worlds_are_large):
    usual = Session("--learner", "td").press(keys)
    Path("a.tex").unlink(missing_ok=True)
    all_worlds_are_large()
    session = Session("--learner", "td")
    with held_back(session, RUNS, CHORES) as press:
        press(keys)
    assert session.screen == usual.screen
    assert session.lab.scenario.arguments() == usual.lab.scenario.arguments()


def test_escape_drops_keys_that_have_waited_long():
    session = Session(LARGE, "--learner", "td", "--drive")
    with held_back(session) as press:
        press("t up")
        session.clock.seconds += 1
        assert "Keys are waiting for the run. esc drops them." in press("right")
        assert "Dropped" in press("escape") and "Help" in press("?")
    assert not session.lab.scenario.driven


def test_keys_and_frames_go_on_over_the_last_snapshot_and_its_own_label():
    session = Session(LARGE, "--learner", "td", "--move", "5")
    before = session.screen
    with held_back(session) as press:
        screen = press("space space")
        assert "working" in screen and "move 5" in screen
        assert under_the_status(screen) == under_the_status(before)
        assert "Help" in press("?") and "visits" in press("q v v v v")
        assert " (1,2) " in press("up")
    fresh = Session(LARGE, "--learner", "td", "--move", "7", "--view", "visits", "--cursor", "1,2")
    assert session.screen == fresh.screen


def test_a_planner_that_has_converged_keeps_its_label_until_it_is_rewound():
    session = Session(LARGE, "--learner", "policy-iteration").press("T")
    sweeps = session.lab.player.position[0]
    with held_back(session) as press:
        assert f"sweep {sweeps} " in press("r").partition("\n")[0]
    assert "sweep 0" in session.screen


def test_no_frame_is_painted_for_a_job_that_has_nothing_new():
    session, frames = Session(LARGE, "--learner", "td"), []
    pacer = Pacer(session.lab, lambda: frames.append(session.screen), lambda window, now: 0.0)
    with held_back(session) as press:
        press("t W")
        for _ in range(50):
            session.clock.seconds += pacer.take_turn()
    assert not frames


def test_panels_take_up_their_snapshots_together():
    session, go_ahead = Session(LARGE, "--learner", "td", "--learner", "lms"), threading.Event()
    quick, slow = session.lab.player.timelines
    seek = slow.runner.seek
    slow.runner.seek = lambda *order: go_ahead.wait(HANG_SECONDS) and seek(*order)
    with held_back(session, ANALYSES) as press:
        press("space")
        quick._job.result(HANG_SECONDS)
        press("W")
        assert quick.position == slow.position == (0, 0)
        go_ahead.set()
    assert quick.position == slow.position == (0, 1)


def test_a_replay_stops_where_its_job_ends_with_no_rewind():
    session = Session(LARGE, "--learner", "td")
    session.lab.change(position=(10**9, 0))
    session.lab.work()
    seen, run = session.lab.player.position, session.lab.timeline.run
    with held_back(session) as press:
        press("W escape")
    assert seen < session.lab.player.position < (10**6, 0) and session.lab.timeline.run is run


def test_a_new_map_is_compiled_and_backed_up_while_the_last_is_on_show():
    session = Session(LARGE).press("e up")
    with held_back(session, CHORES) as press:
        assert "wall" not in press("#").partition("(1,2)")[2].splitlines()[0]
        press("right # s ?")
        assert not preparing.is_compiled(session.lab.scenario.world)
    (draft,) = drafts.folder().glob("*.toml")
    assert load_world(draft) == session.lab.scenario.world and session.reading


def test_a_draft_that_cannot_be_written_is_reported():
    drafts.folder().parent.mkdir(parents=True)
    drafts.folder().write_text("in the way")
    assert "not backed up" in Session(LARGE).press("e up #").screen


def test_moves_do_not_wait_for_the_chart_of_policy_loss():
    session = Session(LARGE, "--learner", "q-learning", "--trials", "2", size=(120, 40))
    with held_back(session, ANALYSES) as press:
        assert "Policy loss" in press("g space")
        RUNS.submit(lambda: None).result(HANG_SECONDS)
        while not session.lab.player.arrived:
            session.lab.work()
        assert "move 1" in session.screen
    assert not session.lab.timeline.snapshot.history.unjudged()


@pytest.mark.parametrize("learner", ["policy-iteration", "adp", "linear-td", "q-learning"])
def test_nothing_slow_runs_on_the_apps_thread(learner, monkeypatch):
    session, callers = Session(LARGE, "--learner", learner), set()

    def watch(owner, name):
        def watched(*arguments, **named):
            callers.add(threading.current_thread())
            return usual(*arguments, **named)

        usual = getattr(owner, name)
        monkeypatch.setattr(owner, name, watched)

    for name in ("__init__", "advance", "read", "explain", "layer", "copy"):
        watch(Run, name)
    for name in ("read_cell", "read_weights"):
        watch(LEARNERS[learner], name)
    watch(metrics, "policy_loss")
    watch(worlds, "compile_world")
    for key in ["t", "g", "up", "backspace", *"vvvvvvv", "d", "e", "#", "escape", "n", "c"]:
        session.press(key).canvas()
    assert callers and threading.current_thread() not in callers


@pytest.mark.parametrize("method", ["prepare(self)", "learn(*move)", "read_layer_mine(self)"])
def test_a_students_error_is_shown(method):
    Path("mine.py").write_text(
        "import rl_core\nclass Mine(rl_core.PassiveLearner):\n    def learn(*move): pass\n"
        f"    def {method}: 1 / 0"
    )
    screen = Session(LARGE, "--learner", "mine.py").press("space v").screen
    assert "mine.py, line 4" in screen and "ZeroDivisionError" in screen


@pytest.mark.parametrize("leave", [lambda lab: lab.press("3"), Lab.close])
def test_a_students_endless_loop_ends_when_its_learner_is_left(leave):
    Path("stuck.py").write_text(
        "import rl_core\nclass Stuck(rl_core.PassiveLearner):\n    def learn(self, *move):\n"
        "        open('stuck', 'w').close()\n        while True: pass"
    )
    session = Session(LARGE, "--learner", "stuck.py")
    with held_back(session, ANALYSES) as press:
        press("space")
        eventually(Path("stuck").exists)
        leave(session.lab)
        RUNS.submit(lambda: None).result(HANG_SECONDS)
        session.lab.press("3")
    assert "U(1,1) ← U(1,1)" in session.press("space").screen


def test_a_job_that_has_ended_is_not_interrupted_in_the_next(monkeypatch):
    timers, worker, go_ahead = [], Worker(), threading.Event()
    monkeypatch.setattr(threading.Timer, "start", lambda timer: timers.append(timer))
    worker.interrupt_if_stuck(first := worker.submit(lambda: 1))
    second = worker.submit(lambda: go_ahead.wait(HANG_SECONDS))
    eventually(second.running)
    timers[0].function()
    go_ahead.set()
    assert first.result() == 1 and second.result(HANG_SECONDS) is True
