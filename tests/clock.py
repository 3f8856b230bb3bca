"""A clock for the lab that owes nothing to the machine's speed."""

from concurrent.futures import wait
from weakref import WeakKeyDictionary

from tui.state.clock import Clock

HANG_SECONDS = 120
"""No test waits this long for anything that is going to happen."""
SECONDS_A_LOOK, SECONDS_A_MOVE = 1e-4, 1e-5


class WorkClock(Clock):
    """Time passes as the lab makes moves and looks at the clock, and when a test says so."""

    def __init__(self):
        self.lab, self.seconds = None, 0.0
        self._moves_counted = WeakKeyDictionary()

    def now(self):
        self.seconds += SECONDS_A_LOOK
        for timeline in self.lab.player.timelines if self.lab else ():
            if run := timeline.run:
                new_moves = run.moves - self._moves_counted.get(run, run.moves)
                self.seconds += new_moves * SECONDS_A_MOVE
                self._moves_counted[run] = run.moves
        return self.seconds

    def own_time(self):
        return self.now()

    def wait_for(self, job, deadline):
        """A job ends before anything else happens."""
        assert wait([job], HANG_SECONDS).done
        return True
