"""Every learner on worlds of several shapes, through Python and through the app's own frames."""

from dataclasses import replace

from rl_core import LEARNERS, load_world, solve, start
from tests.benchmarks.timing import seconds
from tests.helpers import Session, random_world

SHAPES = (
    "frozen-lake-8x8",
    "open:300x1",
    "random-maze:31x31",
    "random-maze:101x101",
    "open:300x300",
)


def row(title, cells):
    print(f"  {title:<26}" + "".join(f"{cell:>21}" for cell in cells), flush=True)


def thousands_of_moves_a_second(world, learner):
    run, took, stride = start(world, learner).step(), 0.0, 1
    while took < 0.15 and not run.ended:
        took += seconds(lambda stride=stride: run.advance(moves=stride))
        stride *= 2
    return run.moves / took / 1000


def milliseconds_a_key(name, learner):
    session = Session(name, "--learner", learner, size=(200, 60)).press("space")
    return min(seconds(lambda: session.press("space").canvas()) for _ in range(3)) * 1000


def main():
    worlds = [load_world(name) for name in SHAPES]
    row("", SHAPES)
    row(
        "solve with arrows, ms",
        [f"{1000 * seconds(lambda w=w: solve(w).best):.0f}" for w in worlds],
    )
    cluttered = [replace(random_world(seed, 100, 100), discount=1) for seed in range(5)]
    row(
        "  100x100, cluttered",
        [f"{1000 * seconds(lambda w=w: solve(w).best):.0f}" for w in cluttered],
    )
    print("  k moves/s in Python, and ms from a key until its move is drawn:")
    for learner in (*LEARNERS, "adp:model=learned"):
        cells = [
            f"{thousands_of_moves_a_second(world, learner):,.0f} / "
            f"{milliseconds_a_key(name, learner):.0f}"
            for name, world in zip(SHAPES, worlds, strict=True)
        ]
        row(learner, cells)
