"""When the next frame may be sent, so that none queues up behind a slow link.

SSH accepts megabytes at once and delivers them late. So each frame ends with a query, and counts
as on its way until the terminal answers. Where no answer means anything, the link is taken to be
slow, and a frame counts as on its way for as long as it would then need.
"""

from collections import deque

ASSUMED_BYTES_A_SECOND = 16_000
MAX_ASSUMED_SECONDS = 1.5
LOST_AFTER_SECONDS = 5.0


class Link:
    def __init__(self, answers_count: bool) -> None:
        self._answers_count = answers_count
        self.has_answered = False
        self.sent = self.answered = 0
        self._on_the_way: deque[tuple[int, float]] = deque()
        """Each frame's number, and when it would have crossed a slow link."""

    def send(self, size: int, now: float) -> None:
        self.sent += 1
        free_at = max(now, self._on_the_way[-1][1]) if self._on_the_way else now
        due = min(free_at + size / ASSUMED_BYTES_A_SECOND, now + MAX_ASSUMED_SECONDS)
        self._on_the_way.append((self.sent, due))

    def answer(self) -> None:
        self.has_answered, self.answered = True, min(self.answered + 1, self.sent)

    def wait(self, window: int, now: float) -> float:
        """The most seconds until fewer than `window` frames are on their way."""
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
