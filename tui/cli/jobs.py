"""How many processes a command starts, unless it is told."""

import os

MOST = 4
"""A server is shared with the rest of the class."""


def usual_jobs() -> int:
    return min(os.cpu_count() or 1, MOST)
