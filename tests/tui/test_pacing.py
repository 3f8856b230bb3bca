"""Frames on a slow link, with the link and the lab on one simulated clock."""

from collections import deque
from functools import cache
from math import inf

import pytest

from tests.helpers import Session
from tui.terminal.frame_difference import difference
from tui.terminal.pacing import KEY_WINDOW, Link, Pacer


class SlowLink(Session):
    """Like SSH, it takes each frame at once and delivers it at `rate` bytes a second."""

    def __init__(self, rate, learner, answers=True, delay=0.0, multiplexer=False):
        super().__init__("--learner", learner)
        self.rate, self.delay, self.has_answers = rate, delay, answers
        self.link, self.shown = Link(answers_count=not multiplexer), None
        self.pacer = Pacer(self.lab, self._paint, self.link.wait)
        self.free_at, self.longest_backlog, self._answers_due = 0.0, 0.0, deque()
        self._multiplexer = multiplexer
        self.pacer.changed(KEY_WINDOW)
        self.run_for(2)  # the first frame is a whole screen
        self.longest_backlog = 0.0

    def _paint(self):
        canvas, now = self.canvas(), self.clock.seconds
        size, self.shown = len(difference(self.shown, canvas).encode()), canvas
        self.link.send(size, now)
        self.free_at = max(self.free_at, now) + size / self.rate
        self.longest_backlog = max(self.longest_backlog, (self.free_at - now) * self.rate)
        if self.has_answers:
            self._answers_due.append(now if self._multiplexer else self.free_at + self.delay)

    def hit(self, key):
        self.pacer.take_key(key)

    def run_for(self, seconds):
        clock, answers = self.clock, self._answers_due
        end = clock.seconds + seconds
        while clock.seconds < end:
            while answers and answers[0] <= clock.seconds:
                answers.popleft()
                self.link.answer()
            wait = self.pacer.take_turn()
            wait = 0 if self.lab.client.sent else wait  # its reply would wake the app
            next_turn = inf if wait is None else clock.seconds + wait
            clock.seconds = max(clock.seconds, min(next_turn, answers[0] if answers else inf, end))


def played_flat_out(rate, **how):
    session = SlowLink(rate, "q-learning:alpha=0.5", **how).press("+ " * 8)
    session.hit("p")
    session.run_for(2)
    return session


@cache
def on_a_fast_link():
    """The frames sent, and the trials made."""
    session = played_flat_out(1e9)
    return session.link.sent, session.lab.shown.position[0]


@pytest.mark.parametrize(
    "how", [{}, {"answers": False}, {"delay": 0.3}, {"multiplexer": True}], ids=str
)
def test_on_a_slow_link_frames_are_dropped_and_learning_goes_on(how):
    (frames, trials), slow = on_a_fast_link(), played_flat_out(16_000, **how)
    assert 1 < slow.link.sent < 0.6 * frames
    assert slow.longest_backlog < 7500
    assert slow.lab.shown.position[0] > 0.9 * trials > 5_000
    slow.hit("p")
    slow.run_for(1)
    assert "paused" in slow.shown.text() and slow.free_at < slow.clock.seconds


def test_a_held_key_builds_no_backlog_and_its_last_frame_is_sent():
    session = SlowLink(5_000, "td")
    for _ in range(60):
        session.hit("T")
        session.run_for(0.02)
    session.run_for(3)
    assert session.longest_backlog < 10_000 and "trial 6000" in session.shown.text()


def test_with_nothing_to_do_no_turn_is_asked_for():
    session = SlowLink(25_000, "td")
    session.hit("T")
    session.run_for(1)
    assert session.pacer.take_turn() is None
