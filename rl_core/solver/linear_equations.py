"""Solves x = b + P x, by the method that suits the chain and the digits that are wanted."""

from decimal import Decimal, getcontext
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.solver.decimals import Numbers, rounding_in
from rl_core.solver.elimination import LEAST_LEAK, Elimination
from rl_core.solver.graph import LEAF_STATES, Graph

# Solves x = b + P x in long decimals, at nearly the speed of floats.
#
# Floats solve it, decimals measure what is left over, and floats solve for that in turn (iterative
# refinement). Each round adds several digits.

MAX_MOVES = 1e12
"""Over longer trials than this a round adds no digits, so all the work is done in decimals."""


class Refinement:
    def __init__(self, graph: Graph, chance: Numbers, leak: Numbers) -> None:
        """The arguments are those of `Elimination`, in decimals."""
        self._graph, self._chance, self._leak = graph, chance, leak
        self._rough = Elimination(graph, chance.astype(float), leak.astype(float))
        too_long = self._rough.solve(np.ones(leak.shape)).max() > MAX_MOVES
        self._direct = Elimination(graph, chance, leak) if too_long else None

    def solve(self, b: Numbers) -> Numbers:
        if self._direct:
            return self._direct.solve(b)
        to_decimals = np.frompyfunc(getcontext().create_decimal_from_float, 1, 1)
        x: Numbers = b * Decimal(0)
        left_over = b
        good_enough = rounding_in(b) / 10**5
        while size := abs(left_over).max():
            step = size * to_decimals(self._rough.solve((left_over / size).astype(float)))
            x = x + step
            if abs(step).max() <= good_enough * max(abs(x).max(), abs(b).max()):
                break
            onward = (self._chance * (x[:, self._graph.dest] - x[..., None])).sum(axis=2)
            left_over = b - self._leak * x + onward
        return x


# Solves x = b + P x for a large chain whose paths seldom cross, as in a maze or among clutter.
#
# A state is bypassed by joining each move into it to each move out of it. Many go at once, round
# after round. Any core that is too tangled for that goes to `Elimination`. As there, no chance is
# ever subtracted.

SHRINKING, SPARE_MOVES = 0.9, 400
"""Bypassing pays as long as the moves dwindle by this factor a round. On open ground they grow."""
MAX_CORE = 0.3
"""With more than this share of the states left, the whole graph's own fronts are as quick."""


class Moves(NamedTuple):
    tail: Ints
    head: Ints
    chance: Numbers

    def only(self, which: Bools) -> "Moves":
        places = np.flatnonzero(which)
        return Moves(self.tail[places], self.head[places], self.chance[places])


class Round(NamedTuple):
    states: Ints
    leaving: Numbers
    """The chance that each of them does not stay put."""
    into: Moves
    """With the expected visits to their heads in place of chances."""
    out: Moves


class Reduction(NamedTuple):
    rounds: list[Round]
    left: Ints
    core: Elimination | None
    """The solver for the states that are `left`."""

    def solve(self, b: Numbers) -> Numbers:
        """x [row, state]"""
        x = b.copy()
        for row in x:
            if row.any():
                self._solve_in_place(row)
        return x

    def _solve_in_place(self, x: Numbers) -> None:
        for _, _, into, _ in self.rounds:
            np.add.at(x, into.tail, into.chance * x[into.head])
        if self.core:
            x[self.left] = self.core.solve(x[None, self.left])[0]
        for states, leaving, _, out in reversed(self.rounds):
            np.add.at(x, out.tail, out.chance * x[out.head])
            x[states] /= leaving

    def visits_from(self, starts: Floats) -> Floats:
        """As `Elimination.visits_from`: the steps of `solve`, from the other side."""
        x = starts.astype(float)
        for states, leaving, _, out in self.rounds:
            x[states] /= leaving
            np.add.at(x, out.head, out.chance * x[out.tail])
        if self.core:
            x[self.left] = self.core.visits_from(x[self.left])
        for _, _, into, _ in reversed(self.rounds):
            np.add.at(x, into.head, into.chance * x[into.tail])
        return x


def reduced(graph: Graph, chance: Numbers, leak: Numbers) -> Reduction | None:
    """A reduction, if it saves time. `chance` [state, outcome] and `leak` [state] sum to 1."""
    size, in_decimals = len(leak), leak.dtype == object
    leak = np.maximum(leak, 0 if in_decimals else LEAST_LEAK)
    tail, outcome = np.nonzero(chance)
    moves = _merged(Moves(tail, graph.dest[tail, outcome], chance[tail, outcome]))
    # Ties go by a scrambled order. In reading order, a corridor would lose one state a round.
    order = np.arange(size) * 2654435761 % 2**32
    left, most_moves = np.ones(size, bool), 1.1 * len(moves.tail)
    rounds: list[Round] = []
    # A core is dense, which is quick in floats and slow in decimals.
    least, most = (0, 0) if in_decimals else (LEAF_STATES, MAX_CORE * size)
    while np.count_nonzero(left) > least:
        if len(moves.tail) > most_moves * SHRINKING ** len(rounds) + SPARE_MOVES:
            break
        going = left & _cheaper_than_neighbours(moves, order)
        enters, leaves = going[moves.head], going[moves.tail]
        into, out = moves.only(enters), moves.only(leaves)
        leaving = leak.copy()
        np.add.at(leaving, out.tail, out.chance)
        into = into._replace(chance=into.chance / leaving[into.head])
        np.add.at(leak, into.tail, into.chance * leak[into.head])
        parts = zip(moves.only(~(enters | leaves)), _joined(into, out, size), strict=True)
        moves = _merged(Moves(*map(np.concatenate, parts)))
        states = np.flatnonzero(going)
        left[states] = False
        rounds.append(Round(states, leaving[states], into, out))
    if np.count_nonzero(left) > most:
        return None
    core = _eliminated(moves, left, graph.xy, leak) if left.any() else None
    return Reduction(rounds, np.flatnonzero(left), core)


def _eliminated(moves: Moves, left: Bools, xy: Ints, leak: Numbers) -> Elimination:
    """The states that are `left`, as a graph of their own. Spare outcomes stay put."""
    number = np.cumsum(left) - 1
    tail = number[moves.tail]
    outcome = np.arange(len(tail)) - np.searchsorted(tail, tail)
    dest = np.repeat(number[left, None], outcome.max(initial=0) + 1, axis=1)
    chance = np.zeros(dest.shape)
    dest[tail, outcome], chance[tail, outcome] = number[moves.head], moves.chance
    return Elimination(Graph(dest, xy[:, left]), chance[None], leak[None, left])


def _cheaper_than_neighbours(moves: Moves, order: Ints) -> Bools:
    """No move joins two such states, so they can all be bypassed at once."""
    ins, outs = (np.bincount(ends, minlength=len(order)) for ends in (moves.head, moves.tail))
    cost = ((ins + 1) * (outs + 1) << 32) + order
    cheaper = np.ones(len(order), bool)
    cheaper[np.where(cost[moves.tail] > cost[moves.head], moves.tail, moves.head)] = False
    return cheaper


def _joined(into: Moves, out: Moves, size: int) -> Moves:
    """Each move into a state, followed by each move out of it. `out` is in order of its tails."""
    outs = np.bincount(out.tail, minlength=size)
    ways = outs[into.head]
    first = np.repeat(np.arange(len(ways)), ways)
    second = np.arange(len(first)) + (outs.cumsum()[into.head] - ways.cumsum())[first]
    return Moves(into.tail[first], out.head[second], into.chance[first] * out.chance[second])


def _merged(moves: Moves) -> Moves:
    """In order of their tails, with those that are alike as one, and none that stays put."""
    moving = np.flatnonzero(moves.tail != moves.head)
    key = ((moves.tail << 32) + moves.head)[moving]
    order = np.argsort(key, kind="stable")
    key, chance = key[order], moves.chance[moving[order]]
    is_new = np.diff(key, prepend=-1) > 0
    firsts, repeats = np.flatnonzero(is_new), np.flatnonzero(~is_new)
    key, total = key[firsts], chance[firsts]
    np.add.at(total, repeats - np.arange(1, len(repeats) + 1), chance[repeats])
    return Moves(key >> 32, key % 2**32, total)


# Solves x = b + P x by a `Reduction` where that pays, and front by front elsewhere.

LARGE = 500
"""With fewer states than this, fronts are quick enough."""


class Equations:
    """Picks a method for each copy alone, so a run has the same digits in a batch as by itself."""

    def __init__(self, graph: Graph, chance: Numbers, leak: Numbers) -> None:
        """`chance` [copy, state, outcome] and `leak` [copy, state] sum to 1 for each state."""
        self._parts: list[tuple[slice | list[int], Reduction | Elimination | Refinement]] = []
        rest = list(range(len(chance)))
        if len(graph.dest) >= LARGE:
            tried = [reduced(graph, *copy) for copy in zip(chance, leak, strict=True)]
            self._parts += [([k], reduction) for k, reduction in enumerate(tried) if reduction]
            rest = [k for k in rest if not tried[k]]
        if rest:
            by_fronts = Refinement if chance.dtype == object else Elimination
            copies = rest if self._parts else slice(None)
            self._parts.append((copies, by_fronts(graph, chance[copies], leak[copies])))

    def solve(self, b: Numbers) -> Numbers:
        """x [copy, state]. With one copy of the chain, `b` may still have many rows."""
        if len(self._parts) == 1:
            return self._parts[0][1].solve(b)
        x = np.empty(b.shape, np.result_type(b, float))
        for copies, part in self._parts:
            x[copies] = part.solve(b[copies])
        return x

    def visits_from(self, starts: Floats) -> Floats:
        """For one copy, in floats: the expected visits, if so many trials start in each state."""
        method = self._parts[0][1]
        assert not isinstance(method, Refinement)
        return method.visits_from(starts)
