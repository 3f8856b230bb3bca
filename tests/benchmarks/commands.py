"""Whole commands, start-up included."""

from tests.benchmarks.timing import process, report, side_by_side
from tests.helpers import GRIDLAB

COMMANDS = (
    "compare 4x3-walk --learner lms --learner td --learner adp --runs 1000 --trials 200",
    "compare 4x3 --learner active-adp --runs 1000 --trials 100",
    "solve open:100x100 --policy random",
    "solve 4x3",
)


def main():
    for command in COMMANDS:
        (took,) = side_by_side(process(GRIDLAB, *command.split()), repeats=3)
        report(command.replace("--learner ", "").ljust(52), "", took, unit=" s")
