"""Keys that wait behind one that needs a job's result, so that each lands where it was meant."""

from collections import deque
from collections.abc import Callable


class TypedAhead:
    def __init__(self) -> None:
        self._held: tuple[Callable[[], bool], Callable[[], object]] | None = None
        self._keys: deque[Callable[[], object]] = deque()

    @property
    def is_holding(self) -> bool:
        return self._held is not None

    def hold(self, is_ready: Callable[[], bool], finish: Callable[[], object]) -> None:
        self._held = is_ready, finish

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
