"""Names and limits that the command line needs before anything heavy is imported."""

VIEWS = ("utilities", "q", "error", "visits", "truth")
CHARTS = ("rms_error", "policy_loss", "return", "cells")
MAX_PANELS = 4
MAX_PINS = 4
