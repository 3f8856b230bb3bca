"""Layers of things that only some cells have."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rl_core.learning.layers import Layer


def moves_by_cell(title: str, moves: Iterable[tuple[Any, ...]], n_states: int) -> Layer:
    """How many of these moves start in each cell. A move's first item is its state."""
    counts = np.bincount(np.array([move[0] for move in moves], dtype=int), minlength=n_states)
    return Layer(title, np.where(counts > 0, counts, np.nan), "count")


def largest_by_cell(title: str, amounts: Iterable[tuple[int, float]], n_states: int) -> Layer:
    """The largest in each cell of these (state, amount), of which each action may have one."""
    pairs, largest = np.array([*amounts]).reshape(-1, 2), np.full(n_states, np.nan)
    np.fmax.at(largest, pairs[:, 0].astype(int), pairs[:, 1])
    return Layer(title, largest, "amount")
