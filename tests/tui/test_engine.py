"""Keys change the scenario and the worker follows, however late it is."""

import multiprocessing
import random
import re
import time
from contextlib import contextmanager
from copy import copy
from functools import cache
from itertools import tee
from pathlib import Path

import pytest

from rl_core import LEARNERS, load_world
from rl_core.runs.run import Run
from rl_core.runs.trial_run import TrialRun
from rl_core.solver import policy_ranges, solution
from rl_core.worlds import world as worlds
from tests.clock import HANG_SECONDS
from tests.helpers import Session
from tui.engine import watchdog, worker
from tui.engine.worker_process import WorkerProcess
from tui.flags.screen_flags import parse_screen
from tui.keys.bindings import ACTIONS
from tui.lab import lab as labs
from tui.lab.key_lookup import Keymap
from tui.lab.lab import Lab
from tui.storage import drafts
from tui.terminal.pacing import Pacer

LARGE = "open:21x21"


@contextmanager
def held_back(session):
    """Gives a way to press keys a second apart, each with a frame, while no reply comes."""
    session.line.is_late = lambda: True

    def press(keys):
        for key in keys.split():
            session.lab.press(key)
            session.lab.work()
            session.clock.seconds += 0.2
            session.lab.work()
        return session.screen

    yield press
    session.line.is_late = lambda: False
    session.settle()


@pytest.fixture
def escape_never_gives_up(monkeypatch):
    monkeypatch.setattr(labs, "LONG_BEHIND_SECONDS", 1e9)


def under_the_status(screen):
    return screen.partition("\n")[2]


def ending_of(session):
    canvas = session.canvas()
    return canvas.characters, canvas.inks, session.lab.scenario.arguments()


OPENINGS = [
    "--learner td",
    "--learner q-learning --learner sarsa --change 2:noise=0.5 --trials 1 --move 30",
    "--learner value-iteration",
    "--learner policy-iteration --change 2:step_reward=-1",
    "--learner lms --from lecture",
    "book --learner q-learning:alpha=0.5 --quiz",
    "--learner fragile.py --learner td",
]
PHRASES = [
    *["space"] * 5,
    *["backspace"] * 3,
    *"ttundrvgoicfza13789mM",
    *("up", "right", "down", "escape", "escape"),
    *("y q", "? q", "J 3 enter", "s left", "s > escape", "s down right q", "0 . 5 enter"),
    *("s down > escape", "M up right right"),
    *("e right # escape", "e a u e", ": t r i a l space o n enter", "w c l i f f enter d"),
]
"""All but play and experiments, which are about time. Some mean other things in other modes."""


@cache
def steps_of_search(world, setting):
    return tee(policy_ranges.search(world, setting), 1)[0]


def replay_searches(monkeypatch):
    """Each dial's search starts afresh. It takes hundreds of solves, so its steps are replayed."""
    replayed = cache(lambda *dial: (copy(steps_of_search(*dial)), []))
    monkeypatch.setattr("tui.engine.dial.search_so_far", replayed)


@pytest.mark.parametrize("seed", range(42))
def test_any_keys_end_on_the_same_screen_however_fast(seed, monkeypatch, escape_never_gives_up):
    Path("fragile.py").write_text(
        "import rl_core\nclass Fragile(rl_core.PassiveLearner):\n"
        "    def learn(self, s, a, r, s2): self.u[s] += 1 / (3 - self.u[s]) * (3 - self.u[s])"
    )
    rng, words = random.Random(seed), OPENINGS[seed % len(OPENINGS)].split()
    keys = " ".join(rng.choices(PHRASES, k=16))
    replay_searches(monkeypatch)
    slow = Session(*words).press(keys)
    replay_searches(monkeypatch)
    monkeypatch.setattr(worker, "SLICE_SECONDS", rng.choice([0, 0.001, 1]))
    monkeypatch.setattr(labs, "HELD_SECONDS", 1e9)
    fast, lateness = Session(*words), rng.choice([0.5, 0.9, 0.98])
    fast.line.is_late = lambda: rng.random() < lateness
    for key in keys.split():
        fast.clock.seconds += rng.choice([0, 0.3])
        fast.lab.press(key)
        fast.lab.work()
        if rng.random() < 0.3:
            fast.canvas()  # whatever it has so far can be drawn
    fast.settle()
    assert fast.screen == slow.screen, keys
    assert ending_of(fast) == ending_of(slow), keys


@pytest.mark.parametrize(
    "keys",
    [
        "t t n y",
        "space space m up up right backspace right r up up",
        ": q u i z enter space 0 . 5 enter space 1 enter",
        "e up up # right - u escape t",
        "t t d backspace 2",
        "t : q u i z enter d space 0 . 5 enter",
        "t d : f i g u r e enter ctrl+u a . t e x enter",
        "7 s up left left",
    ],
)
def test_keys_typed_ahead_of_the_worker_all_land(keys, escape_never_gives_up):
    usual = Session("--learner", "td").press(keys)
    Path("a.tex").unlink(missing_ok=True)
    session = Session("--learner", "td")
    with held_back(session) as press:
        press(keys)
    assert ending_of(session) == ending_of(usual)


@pytest.mark.parametrize(
    ("change", "keys", "after_the_change"),
    [
        ("step_reward=-0.5", "s left left left", {"step_reward": -0.53}),
        ("noise=0.5", "s down left left", {"noise": 0.4}),
        ("noise=0.5", "n d d", {"noise": 0.5}),
        ("noise=0", "n d", {"noise": 0.2}),
    ],
)
def test_quick_keys_edit_the_world_of_the_present_trial(change, keys, after_the_change):
    session = Session("--change", f"20:{change}", "--learner", "td", "--trials", "30")
    with held_back(session) as press:
        press(keys)
        world = session.lab.scenario.world  # none of them has waited
    assert (world.step_reward, world.noise) == (-0.04, 0.2)
    assert {name: getattr(world.after(30), name) for name in after_the_change} == after_the_change


def test_escape_drops_keys_that_have_waited_long():
    session = Session("--learner", "td", "--drive")
    with held_back(session) as press:
        assert "Keys are waiting for the run. esc drops them." in press("t up right right")
        assert "Dropped" in press("escape") and "Help" in press("?")
    assert not session.lab.scenario.driven and session.lab.scenario.position == (0, 0)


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
    session = Session("--learner", "policy-iteration").press("T")
    sweeps = session.run.trials
    with held_back(session) as press:
        assert f"sweep {sweeps} " in press("r").partition("\n")[0]
    assert "sweep 0" in session.screen


@pytest.mark.parametrize("flags", ["--trials 30", "--trials 30 --move 2", "--from lecture"])
def test_a_jump_records_the_move_that_is_shown_and_needs_no_replay(flags, monkeypatch):
    monkeypatch.setattr("rl_core.runs.given_run.GivenRun.afresh", None)
    monkeypatch.setattr(TrialRun, "afresh", None)
    session = Session("4x3-walk", "--learner", "td", *flags.split()).press("T")
    assert session.lab.snapshot.explanation.updates


def test_a_jump_records_no_move_at_the_charts_samples(monkeypatch):
    monkeypatch.setattr(worker, "SLICE_SECONDS", 1e9)
    recorded, record = [], TrialRun._teach_and_record
    monkeypatch.setattr(
        TrialRun,
        "_teach_and_record",
        lambda run, number, *move: recorded.append(number) or record(run, number, *move),
    )
    session = Session("--learner", "td", "--trials", "30")
    assert recorded == [session.run.moves]


def test_no_frame_is_painted_while_there_is_nothing_new():
    session, frames = Session("--learner", "td"), []
    pacer = Pacer(session.lab, lambda: frames.append(session.screen), lambda window, now: 0.0)
    with held_back(session) as press:
        press("t W W W")
        for _ in range(50):
            session.clock.seconds += pacer.take_turn()
    assert not frames


def test_a_large_new_map_is_backed_up_at_once_and_shown_before_it_is_solved():
    session = Session(LARGE).press("e up")
    session.lab.press("#")
    (draft,) = drafts.folder().glob("*.toml")
    assert load_world(draft) == session.lab.scenario.world
    session.lab.work()
    assert " (1,2)  wall" in session.screen and session.reading is None
    session.settle()
    assert session.reading.world[1, 2] == "#"


def test_greedy_arrows_wait_for_the_worker_to_solve_the_world_that_judges_them():
    session = Session("--learner", "policy-evaluation", "--policy", "random", "--trials", "2")
    with held_back(session) as press:
        assert "greedy in U" not in press("v")
    assert "greedy in U" in session.screen


def test_a_draft_that_cannot_be_written_is_reported():
    drafts.folder().parent.mkdir(parents=True)
    drafts.folder().write_text("in the way")
    assert "not backed up" in Session().press("e up #").screen


def test_in_a_large_world_a_move_is_shown_before_the_slow_extras():
    words = LARGE, "--learner", "q-learning", "--chart", "policy_loss", "--cursor", "1,1"
    session = Session(*words, size=(120, 40))
    session.lab.press("t")
    while not session.lab.has_arrived:
        session.lab.work()
    assert "…" in session.screen and session.runners[0].history.unjudged()
    session.settle()
    assert "…" not in session.screen and not session.runners[0].history.unjudged()


def test_a_worker_that_is_long_at_runs_that_nobody_wants_is_replaced():
    session = Session("--learner", "td")
    first = session.line.worker
    with held_back(session) as press:
        press("t W W W W W W")
        assert session.line.worker is first
        press("n W W W W W W")
    assert session.line.worker is not first
    assert session.screen == Session("--learner", "td").press("t n").screen


@pytest.mark.parametrize("learner", ["policy-iteration", "adp", "linear-td", "q-learning"])
def test_nothing_slow_runs_outside_the_worker(learner, monkeypatch):
    session = Session(LARGE, "--learner", learner, "--policy", "right")
    is_in_the_worker, calls = [], {True: set(), False: set()}

    def watch(owner, name):
        def watched(*arguments, **named):
            calls[bool(is_in_the_worker)].add(name)
            is_in_the_worker.append(name) if name == "receive" else None
            try:
                return usual(*arguments, **named)
            finally:
                is_in_the_worker.pop() if name == "receive" else None

        usual = getattr(owner, name)
        monkeypatch.setattr(owner, name, watched)

    for name in ("__init__", "advance", "read", "explain", "layer", "copy"):
        watch(Run, name)
    for owner, name in [
        *((LEARNERS[learner], name) for name in ("read_cell", "read_weights")),
        *((solution, name) for name in ("optimise", "utilities_of", "graph_of", "follow")),
        (worlds, "compile_world"),
        (session.line, "receive"),
    ]:
        watch(owner, name)
    for key in ["space", "g", "up", "backspace", *"vvvvvvv", "d", "e", "#", "escape", "n", "c"]:
        session.press(key).canvas()
    assert calls[False] == {"receive"} and {"advance", "compile_world"} <= calls[True]


@pytest.mark.parametrize("method", ["prepare(self)", "learn(*move)", "read_layer_mine(self)"])
@pytest.mark.parametrize("fault", ["1 / 0", "raise SystemExit"])
def test_a_students_error_is_shown(method, fault):
    Path("mine.py").write_text(
        "import rl_core\nclass Mine(rl_core.PassiveLearner):\n    def learn(*move): pass\n"
        f"    def {method}: {fault}"
    )
    screen = Session("--learner", "mine.py").press("space v").screen
    assert "mine.py, line 4" in screen and ("ZeroDivision" in screen or "SystemExit" in screen)


# The rest have a real process, which is spawned. In test_terminal.py it is forked.


@contextmanager
def real_lab(*words):
    lab = Lab(parse_screen(list(words)), Keymap(ACTIONS, {}), WorkerProcess(beside_threads=True))

    def press(keys):
        for key in keys.split():
            lab.press(key)
        deadline = time.monotonic() + HANG_SECONDS
        while lab.work(patience=0.05) or lab.wait() is not None:
            assert time.monotonic() < deadline
        return lab

    try:
        yield press
    finally:
        lab.close()
    assert not multiprocessing.active_children()


def student(fault, where="    def learn(self, *move): "):
    Path("mine.py").write_text(
        "import ctypes, os, rl_core, time\nclass Mine(rl_core.PassiveLearner):\n"
        f"    def learn(*move): pass\n{where}{fault}\n"
    )


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ("any(False for _ in iter(int, 1))", "mine.py, line 4, in .*: stopped after"),
        ("time.sleep(1e6)", "mine.py, line 4, in learn: stopped after"),
        ("sum(range(10**15))", "mine.py, line 4, in learn: stopped after"),  # no thread can run
        ("ctypes.string_at(0)", "mine.py, line 4, in learn: it crashed: Segmentation fault"),
        ("os._exit(1)", "mine.py: the process that ran it has ended"),
    ],
)
def test_a_student_who_hangs_or_crashes_is_stopped_and_the_app_goes_on(fault, told, monkeypatch):
    student(fault)
    monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 0.5 if "stopped" in told else 3600)
    with real_lab("--learner", "mine.py", "--learner", "td") as press:
        monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 3600)  # for the next process
        mine, td = press("space space").snapshots
        assert re.match(told, mine.error) and td.progress.moves == 2
        student("self.u[move[0]] = 7")
        assert press("r space").snapshot.reading.utility((1, 1)) == 7


def test_a_file_that_never_loads_again_is_stopped_too(monkeypatch):
    student("pass")
    monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 1)
    with real_lab("--learner", "mine.py") as press:
        press("")
        student("time.sleep(1e6)", where="")
        assert "mine.py, line 4, in <module>: stopped after" in press("r").notice


def test_slow_calls_that_end_are_not_taken_for_stuck():
    """The timer is reset whenever another call has begun."""
    guard, resets = watchdog.Watchdog(1), []
    guard._reset_timer, calls = lambda: resets.append(True), iter("aab")
    guard._students_call = lambda: next(calls)
    guard._is_at_work.set()
    assert [guard._look() or len(resets) for _ in range(3)] == [1, 1, 2]
