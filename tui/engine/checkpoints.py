"""Copies of a run to rewind to: close together near the present, and sparser further from it.

They are copies and not pickles, so that a student's class may hold anything.
"""

import sys
from itertools import islice

from rl_core.learners.parts.ops import LargeTable
from rl_core.learners.parts.replay_memory import Memory
from rl_core.runs.run import Run
from tui.lab.scenario import Position

FEWEST, MOST = 5, 48
STATES_IN_ALL = 200_000
"""A run's checkpoints hold about this many states, but number from `FEWEST` to `MOST`."""
BYTES_IN_ALL = 60_000_000
"""The memory for all panels' checkpoints. It overrides `FEWEST`, so a huge run may have none."""
SAMPLE, DEEPEST = 16, 4


class Checkpoints:
    def __init__(self) -> None:
        self.runs: list[Run] = []
        """Earliest first."""
        self._panels = 1

    def share_between(self, panels: int, run: Run | None) -> None:
        before, self._panels = self._panels, panels
        if run and panels > before:
            self._thin(self._room_for(run), run.moves)

    def keep(self, run: Run) -> None:
        if room := self._room_for(run):
            self.runs = sorted([*self.runs, run.copy()], key=lambda kept: kept.moves)
        self._thin(room, run.moves)

    def last_before(self, goal: Position) -> Run | None:
        """The latest checkpoint before `goal`, or at `goal` if it can explain its last move."""
        for run in reversed(self.runs):
            position = run.trials, run.move
            if position < goal or (position == goal and run.explains_at_once):
                return run
        return None

    def forget_from(self, move: int) -> None:
        self.runs = [run for run in self.runs if run.moves < move]

    def _room_for(self, run: Run) -> int:
        wanted = min(max(STATES_IN_ALL // run.world.model.n_states, FEWEST), MOST)
        return min(wanted, BYTES_IN_ALL // (self._panels * _bytes_in(run)))

    def _thin(self, room: int, now: int) -> None:
        runs = self.runs

        def gap_left(i: int) -> float:
            return (runs[i + 1].moves - runs[i - 1].moves) / (abs(runs[i].moves - now) + 1)

        while len(runs) > room:
            if room > 2:
                del runs[min(range(1, len(runs) - 1), key=gap_left)]
            else:  # no room for both ends, so stay just behind the present
                del runs[-1 if runs[-1].moves > now else 0]


def _bytes_in(run: Run) -> int:
    """A rough size for a copy of the run. It is measured, as tables vary and grow."""
    shared = set(map(id, run.learner.setup.ops.constants))
    parts = [*vars(run).values(), *vars(run.learner).values()]
    # A helper such as a learned model counts too, unless it defines its own `__deepcopy__`.
    own = (part for part in vars(run.learner).values() if not isinstance(part, LargeTable))
    helpers = (part for part in own if not hasattr(part, "__deepcopy__"))
    parts += [value for helper in helpers for value in getattr(helper, "__dict__", {}).values()]
    size = sum(_size_of(part) for part in parts if id(part) not in shared)
    # Copies of a replay memory share its stored moves, which are about half of its size.
    memories = (part for part in vars(run.learner).values() if isinstance(part, Memory))
    return size + sum(_size_of(part) for kept in memories for part in vars(kept).values()) // 2


def _size_of(value: object, depth: int = 0) -> int:
    """The bytes in a value and its contents, estimated from a sample of its items."""
    if isinstance(value, float) and value == 0:
        return 0  # a new table holds one zero many times over
    if isinstance(value, LargeTable):
        return value.array.nbytes  # a copy holds only the array
    size = sys.getsizeof(value)
    if not isinstance(value, list | tuple | dict) or not value or depth == DEEPEST:
        return size
    if isinstance(value, dict):
        sample: list[object] = [*islice(value.items(), SAMPLE)]
    else:
        sample = [*value[:: len(value) // SAMPLE + 1]]
    return size + len(value) * sum(_size_of(item, depth + 1) for item in sample) // len(sample)
