"""Names and limits that the command line needs before anything heavy is imported."""

METRIC_NAMES = (
    "rms_error",
    "policy_loss",
    "return",
    "moves",
    "mean_return",
    "mean_moves",
    "regret",
)
CHARTS = (*METRIC_NAMES[:3], "regret", "moves", "cells")
MAX_PANELS = 4
MAX_PINS = 4
MAX_CURVES = 16
SOLVED_AT_ONCE = 400
"""In a world with more cells than this, a solve on every key would be felt."""
TOURS = {
    "lecture": "Utilities, passive learning, and exploring",
    "q-learning": "Q values, regret, SARSA, features, and policy search",
    "sutton-barto": "The book's grid examples, from chapter 3 to 12",
}
