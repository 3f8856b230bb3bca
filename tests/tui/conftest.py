import pickle
from concurrent.futures import Future
from functools import cache

import pytest


@cache
def _result_of(job):
    return pickle.dumps(pickle.loads(job)())


class WorkersAtHand:
    """Jobs and results are pickled as for a real process, but each job is done here, and once."""

    def __init__(self, count, beside_a_screen):
        pass

    def watch(self, job, report):
        future = Future()
        future.set_result(pickle.loads(_result_of(pickle.dumps(job))))
        return future

    def dismiss(self):
        pass


@pytest.fixture
def experiments_at_hand(monkeypatch):
    """For tests of what an experiment shows, which need not start a Python for each one.

    test_lab.py, test_terminal.py and test_windows.py run experiments in real processes.
    """
    monkeypatch.setattr("tui.lab.live_experiment.Workers", WorkersAtHand)
