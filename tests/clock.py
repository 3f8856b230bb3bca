"""A clock and a worker for the lab, which owe nothing to the machine's speed."""

from weakref import WeakKeyDictionary

from tui.engine.worker import Worker
from tui.engine.worker_process import Packer

HANG_SECONDS = 120
"""No test waits this long for anything that is going to happen."""
SECONDS_A_LOOK, SECONDS_A_MOVE = 1e-4, 1e-5


class WorkClock:
    """Time passes as the runs make moves, with each look at the clock, and when a test says so."""

    def __init__(self):
        self.worker, self.seconds = None, 0.0
        self._moves_counted = WeakKeyDictionary()

    def __call__(self):
        self.seconds += SECONDS_A_LOOK
        for runner in self.worker.runners if self.worker else ():
            if run := runner.run:
                new_moves = run.moves - self._moves_counted.get(run, run.moves)
                self.seconds += new_moves * SECONDS_A_MOVE
                self._moves_counted[run] = run.moves
        return self.seconds


def _as_piped(message):
    return [memoryview(bytes(part)) for part in message]


class WorkerAtHand:
    """In the test's own process. It works when a reply is asked for, unless it `is_late`."""

    def __init__(self, clock):
        self._clock, self.is_late = clock, lambda: False
        self.abandon()

    def abandon(self):
        self.worker = self._clock.worker = Worker(self._clock)
        self._ours, self._theirs = Packer(with_models=False), Packer(with_models=True)
        self._order = None

    def send(self, order):
        assert self._order is None
        self._order = self._theirs.loads(_as_piped(self._ours.dumps(order)))

    def receive(self, seconds):
        if self.is_late():
            return None
        order, self._order = self._order, None
        return self._ours.loads(_as_piped(self._theirs.dumps(self.worker.reply_to(order))))

    def close(self):
        pass
