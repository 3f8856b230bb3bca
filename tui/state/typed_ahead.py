"""Keys that wait behind one that needs a job's result, so that each lands where it was meant."""

from collections import deque
from collections.abc import Callable

from tui.state.clock import Clock

PATIENCE_SECONDS = 1.0


class TypedAhead:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._held_since = clock, 0.0
        self._held: tuple[Callable[[], bool], Callable[[], object]] | None = None
        self._keys: deque[Callable[[], object]] = deque()

    @property
    def is_holding(self) -> bool:
        return self._held is not None

    @property
    def has_waited_long(self) -> bool:
        return self.is_holding and self._clock.now() - self._held_since > PATIENCE_SECONDS

    def hold(self, is_ready: Callable[[], bool], finish: Callable[[], object]) -> None:
        self._held, self._held_since = (is_ready, finish), self._clock.now()

    def give_up(self) -> None:
        """On the key that is held, and on all that were meant to follow it."""
        self._held = None
        self._keys.clear()

    def in_turn(self, take_key: Callable[[], object]) -> None:
        self._keys.append(take_key)
        self.release()

    def release(self) -> bool:
        """Do all that can be done now. False if that is nothing."""
        has_done_any = False
        while self._held[0]() if self._held else self._keys:
            step, self._held = self._held[1] if self._held else self._keys.popleft(), None
            step()
            has_done_any = True
        return has_done_any
