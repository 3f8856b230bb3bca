"""An order in which to eliminate states that keeps a grid's equations sparse.

Nested dissection (George, 1973): cut the grid in two, eliminate each half, then the cut.
"""

from typing import NamedTuple

import numpy as np

from rl_core.arrays import Ints

LEAF_STATES = 72


class Front(NamedTuple):
    """States eliminated together, in a dense matrix over `own` followed by `rest`."""

    own: Ints
    rest: Ints
    """The states still to be eliminated that these touch."""
    edges: Ints
    places: Ints
    """Where each of `edges` goes in the flattened matrix."""
    children: list[Ints]
    """Where the `rest` of each child goes. Children are the latest fronts without a parent."""


def dissect(edges: Ints, tails: Ints, heads: Ints, xy: Ints, neighbours: int) -> list[Front]:
    """The fronts, children first. No ordinary cell has more than so many `neighbours`."""
    size = xy.shape[1]
    popularity = np.bincount(heads, minlength=size)
    fronts: list[Front] = []
    # Scratch space by state, shared by all the calls below.
    side, position = np.zeros(size, np.int8), np.zeros(size, np.intp)
    outside, cut = 0, 3

    def divide(states: Ints, touching: Ints) -> Ints:
        """Order `states`, given the edges not yet placed that touch them."""
        tail, head = tails[touching], heads[touching]
        own, rests = states, []
        if len(states) > LEAF_STATES:
            spots = xy[:, states]
            along = spots[np.ptp(spots, axis=1).argmax()]
            side[states] = 1 + (along > (along.min() + along.max()) // 2)
            crosses = side[tail] * side[head] == 2
            a, b = tail[crosses], head[crosses]
            # A start or a jump's target that many cells lead to is cut once, for all of them.
            side[np.where((popularity[b] > neighbours) | (side[b] == 1), b, a)] = cut
            state_side, tail_side, head_side = side[states], side[tail], side[head]
            side[states] = outside
            own, left_over = states[state_side == cut], np.ones(len(touching), bool)
            for half in (1, 2):
                inside = (tail_side == half) | (head_side == half)
                left_over &= ~inside
                rests.append(divide(states[state_side == half], touching[inside]))
            touching, tail, head = touching[left_over], tail[left_over], head[left_over]
        near = np.sort(np.concatenate([tail, head, *rests]))
        near = near[np.diff(near, prepend=-1) > 0]  # np.unique imports numpy.ma, which is slow
        side[own] = cut
        rest: Ints = near[side[near] == outside]
        side[own] = outside
        width = len(own) + len(rest)
        position[own], position[rest] = np.arange(len(own)), np.arange(len(own), width)
        places = position[tail] * width + position[head]
        fronts.append(Front(own, rest, edges[touching], places, [position[r] for r in rests]))
        return rest

    divide(np.arange(size), np.arange(len(edges)))
    return fronts
