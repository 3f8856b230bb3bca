"""The rules that do more for each move, beside the plain ones that they build on."""

from functools import partial

from rl_core import load_world, start
from tests.benchmarks.timing import report, side_by_side

MOVES = 50_000
SMALL, LARGE = "4x3", "open:300x300"
ROWS = (
    ("expected-sarsa", "q-learning", SMALL),
    ("dyna-q", "q-learning", SMALL),
    *(
        (learner, "td", world)
        for learner in ("n-step-td", "td-lambda", "sarsa-lambda")
        for world in (SMALL, LARGE)
    ),
)


def some_moves(world, learner):
    return partial(start(world, learner).advance, moves=MOVES)


def main():
    worlds = {name: load_world(name) for name in (SMALL, LARGE)}
    for learner, plain, name in ROWS:
        mine, theirs = side_by_side(*(some_moves(worlds[name], each) for each in (learner, plain)))
        figures = f"{MOVES / mine:,.0f} against {MOVES / theirs:,.0f} moves/s"
        report(f"{learner} beside {plain}, in {name}", figures, theirs / mine)
    (took,) = side_by_side(some_moves(worlds[LARGE], "prioritized-sweeping"), repeats=3)
    rate = round(MOVES / took / 1000)
    report(f"prioritized-sweeping in {LARGE}", "", rate, unit="k moves/s")
