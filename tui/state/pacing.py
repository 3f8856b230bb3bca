"""Shares the app's time between learning and painting. Frames are dropped; work never is."""

from collections.abc import Callable

from tui.state.giving_way import ahead_of_jobs
from tui.state.lab import Lab

FRAME_SECONDS = 1 / 30
# How many frames may be on their way at once: in play, for a held key, and for a fresh one.
PLAY_WINDOW, HELD_WINDOW, KEY_WINDOW = 1, 2, 4


class Pacer:
    def __init__(
        self, lab: Lab, paint: Callable[[], None], wait_for_link: Callable[[int, float], float]
    ) -> None:
        """`wait_for_link` answers as `Link.wait` does."""
        self._lab, self._paint, self._wait_for_link = lab, paint, wait_for_link
        self._window = 0
        self._next_frame_at = 0.0

    @property
    def is_out_of_date(self) -> bool:
        return self._window > 0

    def changed(self, window: int) -> None:
        self._window = max(self._window, window)

    def take_turn(self) -> float | None:
        """Paint if the link allows, and work for a slice. Gives the seconds until the next turn."""
        waits = [self._paint_if_due()]
        if self._lab.wait() is not None:
            has_news = self._lab.work()
            if self._lab.wait() is None:
                self.changed(KEY_WINDOW)
            elif has_news:
                self.changed(PLAY_WINDOW)
            waits = [self._paint_if_due(), self._lab.wait()]
        return min((wait for wait in waits if wait is not None), default=None)

    def _paint_if_due(self) -> float | None:
        """Gives the seconds to wait, if a frame is due but cannot be sent yet."""
        if not self.is_out_of_date:
            return None
        now = self._lab.clock.now()
        wait = self._wait_for_link(self._window, now)
        if self._window == PLAY_WINDOW:
            wait = max(wait, self._next_frame_at - now)
        if wait > 0:
            return wait
        self._window = 0
        with ahead_of_jobs():
            self._paint()
        # Drawing takes at most a fifth of the time, however large the screen.
        self._next_frame_at = now + max(FRAME_SECONDS, 5 * (self._lab.clock.now() - now))
        return None
