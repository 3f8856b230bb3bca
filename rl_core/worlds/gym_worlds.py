"""A Gymnasium environment's table P as a world, with the same numbers for states and actions."""

import math
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from rl_core.errors import InputError, located
from rl_core.worlds.grid import FLOOR, START, Grid, Mark, Special
from rl_core.worlds.world import MAX_MOVES, World

DISCOUNT = 0.99
"""An environment has no discount of its own."""
_LAKE_ACTIONS = ("left", "down", "right", "up")
_CLIFF = "C"


class Entry(NamedTuple):
    chance: float
    s2: int
    reward: float
    ends: bool


Table = list[list[list[Entry]]]
"""[state][action]"""


def world_of_environment(env: Any, name: str, max_moves: int | None) -> World:
    """`env` needs only `P`. Its `initial_state_distrib`, `desc` and `shape` are used if there."""
    with located(name):
        table, starts = _table(env), _starts(env)
        settings: dict[str, Any] = {
            "name": name,
            "discount": DISCOUNT,
            "max_moves": MAX_MOVES.default if max_moves is None else max_moves,
        }
        for parts_of in (_lake, _cliff):
            # Other environments use the same attributes for other things.
            with suppress(ValueError, TypeError, LookupError):
                parts = parts_of(env, table)
                world = World(**parts, **settings, noise=_noise(table), rewards="entering")
                if _agrees(world, table, starts):
                    return world
        raise InputError("its table P is not that of a lake or a cliff")


def _table(env: Any) -> Table:
    if (given := getattr(env, "P", None)) is None:
        raise InputError("it has no table P of its moves, so it cannot be solved")
    try:
        return [
            [
                [Entry(float(p), int(s2), float(r), bool(ends)) for p, s2, r, ends in given[s][a]]
                for a in range(len(given[s]))
            ]
            for s in range(len(given))
        ]
    except (TypeError, ValueError, LookupError):
        raise InputError(
            "P[s][a] must be a list of (chance, next state, reward, terminated), "
            "with states and actions numbered from 0"
        ) from None


def _starts(env: Any) -> list[int]:
    """Empty if the environment does not say."""
    if (given := getattr(env, "initial_state_distrib", None)) is None:
        return []
    chances = np.asarray(given, dtype=float).ravel()
    starts = np.flatnonzero(chances)
    if not len(starts) or not np.allclose(chances[starts], 1 / len(starts), rtol=1e-6, atol=0):
        raise InputError("its starts are not equally likely, as a world's are")
    return [int(s) for s in starts]


# The grids that P may be. Each is a guess, which `_agrees` then checks.


def _lake(env: Any, table: Table) -> dict[str, Any]:
    rows = [
        "".join(c.decode() if isinstance(c, bytes) else c for c in row)
        if not isinstance(row, bytes)
        else row.decode()
        for row in getattr(env, "desc", None)  # type: ignore[union-attr]
    ]
    letters = "".join(rows).replace(START, "F")
    pays = {"G": 1.0, "H": 0.0, "F": 0.0} | {
        letters[entry.s2]: entry.reward
        for letter, by_action in zip(letters, table, strict=True)
        if letter == "F"
        for entries in by_action
        for entry in entries
    }
    mark: dict[str, Mark] = {**pays, "F": FLOOR, START: START}
    grid = tuple(tuple(mark[letter] for letter in row) for row in rows)
    return {"grid": grid, "step_reward": pays["F"], "actions": _LAKE_ACTIONS}


def _cliff(env: Any, table: Table) -> dict[str, Any]:
    height, width = map(int, getattr(env, "shape", None) or ())
    if height * width != len(table):
        raise ValueError("the shape is not that of P")
    floor: Grid = ((FLOOR,) * width,) * height
    return {
        "grid": (*floor[1:], (START, *[_CLIFF] * (width - 2), -1.0)),
        "step_reward": -1,
        "cells": {_CLIFF: Special(-100.0, back_to_start=True)},
        "other_grids": (floor,),  # so that the cliff's cells are numbered too
    }


def _noise(table: Table) -> float:
    """A slippery move lists a slip, the way meant, and the other slip."""
    meant = next((row[0][1].chance for row in table if len(row[0]) == 3), 1.0)
    simple = Fraction(meant).limit_denominator(10_000)  # 1 - 0.8 is not 0.2 in floats
    return float(1 - simple) if math.isclose(simple, meant, rel_tol=1e-14) else 1 - meant


def _agrees(world: World, table: Table, starts: list[int]) -> bool:
    """Whether the world starts, moves, pays and ends as P does, wherever the agent can get to."""
    model = world.model
    if model.n_states != len(table) or (starts and starts != model.starts.tolist()):
        return False
    for s in _reached(table, model.starts.tolist()):
        if len(table[s]) != model.n_actions:
            return False
        for a, entries in enumerate(table[s]):
            gap: Counter[Any] = Counter()
            for chance, s2, r in model.outcomes(s, a):
                gap[s2, r, bool(model.is_exit[s2])] += chance  # type: ignore[assignment]
            for entry in entries:
                gap[entry[1:]] -= entry.chance  # type: ignore[assignment]
            if not all(abs(chance) < 1e-12 for chance in gap.values()):
                return False
    return True


def _reached(table: Table, starts: Iterable[int]) -> set[int]:
    """The states in which the agent may have to act."""
    reached = set(starts)
    waiting = list(reached)
    while waiting:
        for entries in table[waiting.pop()]:
            new = {entry.s2 for entry in entries if entry.chance and not entry.ends} - reached
            reached |= new
            waiting += new
    return reached
