"""Automatic play: how far to advance the runs, and when, at the chosen speed."""

from tui.lab.scenario import Advance

SPEEDS = (2, 4, 8, 20, 60, 200, 1000, 10_000, None)
"""Moves a second. None means as fast as possible."""
STRIDE_SECONDS = 0.015
"""At top speed, an advance grows until it takes about this long."""
LEAST_WAIT_SECONDS = 0.015


class Player:
    def __init__(self) -> None:
        self.playing, self.speed = False, 1
        self._played_until, self._trials_a_stride = 0.0, 1

    @property
    def moves_a_second(self) -> int | None:
        return SPEEDS[self.speed]

    def play(self, now: float) -> None:
        self.playing, self._trials_a_stride = True, 1
        self._played_until = now - 1 / (self.moves_a_second or 1)

    def wait(self, now: float) -> float:
        """Seconds until the next advance is due."""
        if not (rate := self.moves_a_second):
            return 0.0
        return max(self._played_until + max(1 / rate, LEAST_WAIT_SECONDS) - now, 0.0)

    def next_advance(self, now: float) -> Advance | None:
        if self.wait(now) > 1e-6:
            return None
        if not (rate := self.moves_a_second):
            return Advance(trials=self._trials_a_stride)
        # Time that was lost is not made up for.
        self._played_until = max(self._played_until, now - max(1 / rate, 0.1))
        due = max(int((now - self._played_until) * rate + 1e-6), 1)
        self._played_until += due / rate
        return Advance(moves=due)

    def fit_stride(self, has_arrived: bool, seconds: float) -> None:
        """Adjust the trials in an advance at top speed, given how the worker's last slice went."""
        if not has_arrived:
            self._trials_a_stride = max(1, self._trials_a_stride // 2)
        elif seconds < STRIDE_SECONDS and not self.moves_a_second:
            self._trials_a_stride += (self._trials_a_stride + 1) // 2
