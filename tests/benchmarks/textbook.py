"""Sutton & Barto's experiments as whole commands, beside the scripts that people use for them.

Shangtong Zhang's scripts are not on PyPI. So their times, taken on a machine where aima3's TD made
84,000 trials a second, are scaled by what it makes here.
"""

from tests.benchmarks.learners import aima
from tests.benchmarks.timing import process, report, side_by_side
from tests.helpers import GRIDLAB

AIMA_TRIALS, AIMA_TRIALS_A_SECOND = 20_000, 84_000
ALPHAS = "alpha=0.05,0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1"
DYNA = " ".join(f"--learner dyna-q:alpha=0.1,planning={steps}" for steps in (0, 5, 50))
FIGURES = {
    "example 6.6": (
        13.5,
        "cliff --learner q-learning:alpha=0.5 --learner sarsa:alpha=0.5 --runs 50 --trials 500",
    ),
    "figure 7.2": (
        96,
        f"walk-19 --learner n-step-td --vary n=1,2,4,8,16,32,64,128,256,512 --vary {ALPHAS} "
        "--runs 100 --trials 10",
    ),
    "figure 8.2": (11.5, f"dyna-maze {DYNA} --runs 10 --trials 50"),
    "figure 12.6": (
        22.7,
        "walk-19 --learner td-lambda --vary lambda=0,0.4,0.8,0.9,0.95,0.975,0.99,1 "
        f"--vary {ALPHAS} --runs 50 --trials 10",
    ),
}


def main():
    for figure, (script_seconds, words) in FIGURES.items():
        ours = process(GRIDLAB, "compare", *words.split())
        mine, yardstick = side_by_side(ours, aima("PassiveTDAgent", AIMA_TRIALS))
        script = script_seconds * yardstick / (AIMA_TRIALS / AIMA_TRIALS_A_SECOND)
        report(figure, f"{mine:.2f} against {script:.1f} s", script / mine, at_least=20)
