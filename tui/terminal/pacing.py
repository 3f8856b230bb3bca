"""Decides when a frame is painted. On a slow link frames are dropped, but work never is."""

from collections import deque
from collections.abc import Callable

from tui.lab.lab import Lab

# When the next frame may be sent, so that none queues up behind a slow link.
#
# SSH accepts megabytes at once and delivers them late. So each frame ends with a cursor query, and
# is in transit until the terminal answers. Without answers to trust, the link is assumed to be
# slow, and a frame is in transit for as long as it would then take.

ASSUMED_BYTES_A_SECOND = 16_000
MAX_ASSUMED_SECONDS = 1.5
LOST_AFTER_SECONDS = 5.0


class Link:
    def __init__(self, answers_count: bool) -> None:
        self._answers_count = answers_count
        self.has_answered = False
        self.sent = self.answered = 0
        self._on_the_way: deque[tuple[int, float]] = deque()
        """Each frame in transit: its number, and when it would have crossed a slow link."""

    def send(self, size: int, now: float) -> None:
        self.sent += 1
        free_at = max(now, self._on_the_way[-1][1]) if self._on_the_way else now
        due = min(free_at + size / ASSUMED_BYTES_A_SECOND, now + MAX_ASSUMED_SECONDS)
        self._on_the_way.append((self.sent, due))

    def answer(self) -> None:
        self.has_answered, self.answered = True, min(self.answered + 1, self.sent)

    def wait(self, window: int, now: float) -> float:
        """The longest wait, in seconds, until fewer than `window` frames are in transit."""
        trusted = self._answers_count and self.has_answered
        patience = LOST_AFTER_SECONDS if trusted else 0.0
        while self._on_the_way:
            number, due = self._on_the_way[0]
            if now < due + patience and not (trusted and number <= self.answered):
                break
            if trusted:
                self.answered = max(self.answered, number)
            self._on_the_way.popleft()
        if len(self._on_the_way) < window:
            return 0.0
        return self._on_the_way[-window][1] + patience - now


# When to paint.

FRAME_SECONDS = 1 / 30
# How many frames may be in transit at once: in play, for a held key, and for a fresh key.
PLAY_WINDOW, HELD_WINDOW, KEY_WINDOW = 1, 2, 4
PATIENCE_SECONDS = 0.006
QUICK_CELLS = 2500


class Pacer:
    def __init__(
        self, lab: Lab, paint: Callable[[], None], wait_for_link: Callable[[int, float], float]
    ) -> None:
        """`wait_for_link` takes the arguments of `Link.wait`, and gives the same result."""
        self._lab, self._paint, self._wait_for_link = lab, paint, wait_for_link
        self._window = 0
        self._next_frame_at = self._patience = 0.0

    @property
    def is_out_of_date(self) -> bool:
        return self._window > 0

    def changed(self, window: int) -> None:
        self._window = max(self._window, window)

    def take_key(self, key: str) -> None:
        lab = self._lab
        is_free, world = not lab.client.sent, lab.scenario.world
        lab.press(key)
        self.changed(HELD_WINDOW if lab.key_is_repeated else KEY_WINDOW)
        # If the worker should answer quickly, delay the frame a moment to include the result.
        if is_free and world.width * world.height <= QUICK_CELLS:
            self._patience = PATIENCE_SECONDS

    def take_turn(self) -> float | None:
        """Let the lab work, and paint if the link allows. Gives the seconds to the next turn."""
        patience, self._patience = self._patience, 0.0
        if self._lab.work(patience):
            self.changed(KEY_WINDOW if self._lab.wait() is None else PLAY_WINDOW)
        waits = self._paint_if_due(), self._lab.wait()
        return min((wait for wait in waits if wait is not None), default=None)

    def _paint_if_due(self) -> float | None:
        """Gives the seconds to wait, if a frame is due but cannot be sent yet."""
        if not self.is_out_of_date:
            return None
        now = self._lab.clock()
        wait = self._wait_for_link(self._window, now)
        if self._window == PLAY_WINDOW:
            wait = max(wait, self._next_frame_at - now)
        if wait > 0:
            return wait
        self._window = 0
        self._paint()
        # Drawing takes at most a fifth of the time, however large the screen.
        self._next_frame_at = now + max(FRAME_SECONDS, 5 * (self._lab.clock() - now))
        return None
