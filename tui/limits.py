"""Limits on what fits a screen, and on what is worked out unasked."""

import os

MAX_PANELS = 4
MAX_PINS = 4
MAX_CURVES = 16
SOLVED_AT_ONCE = 400
"""In a world with more cells than this, a solve on every key would be felt."""
USUAL_JOBS = min(os.cpu_count() or 1, 4)
"""The default number of processes for a command. It is low, as a class may share a server."""
