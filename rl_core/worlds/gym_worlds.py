"""A Gymnasium environment's table P as a world, with the same numbers for states and actions."""

import math
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from rl_core.errors import InputError, located
from rl_core.numbers import LARGEST
from rl_core.worlds.files.world_file import parse_world
from rl_core.worlds.grid import FLOOR, START, Grid, Mark, Special
from rl_core.worlds.mapless import MaplessWorld, Result, State
from rl_core.worlds.model import Model
from rl_core.worlds.world import EXITS, MAX_MOVES, World

DISCOUNT = 0.99
"""An environment has no discount of its own."""
_LAKE_ACTIONS = ("left", "down", "right", "up")
_TAXI_ACTIONS = ("south", "north", "east", "west", "pickup", "dropoff")
_CLIFF, _END = "C", "end"


class Entry(NamedTuple):
    chance: float
    s2: int
    reward: float
    ends: bool


Table = list[list[list[Entry]]]
"""[state][action]"""


def world_of_environment(
    env: Any, name: str, max_moves: int | None, any_discount: bool = False
) -> World:
    """`env` needs only `P`. Its `initial_state_distrib`, `desc` and `shape` are used if there, and
    so is the `world` or `world_text` of a `GridEnv`.

    The world has one state more than P only if a trial may both end and go on in the same state.
    With `any_discount`, its rewards are still those of P after its discount is changed.
    """
    with located(name):
        table = _table(env)
        starts = _starts(env, len(table))
        own = _own_world(env, name)
        own = _paying_on_entry(own) if own and any_discount else own
        if own and any(_agrees(stage, table, starts) for stage in (own, *own.later)):
            is_cut_sooner = max_moves is not None and max_moves < own.max_moves
            return replace(own, max_moves=max_moves or 0) if is_cut_sooner else own
        settings: dict[str, Any] = {
            "name": name,
            "discount": DISCOUNT,
            "max_moves": MAX_MOVES.default if max_moves is None else max_moves,
        }
        for parts_of in (_lake, _cliff):
            # Other environments use the same attributes for other things.
            with suppress(AttributeError, LookupError, TypeError, ValueError):
                parts = parts_of(env, table)
                world = World(**parts, **settings, noise=_noise(table), rewards="entering")
                if _agrees(world, table, starts):
                    return world
        return MaplessWorld(**_without_a_map(table, starts, name), **settings)


def entries_of(model: Model, s: int, a: int) -> list[Entry]:
    """P[s][a]. Gymnasium gives an exit no utility of its own, so the move's reward includes it."""
    return [
        Entry(chance, s2, r + model.discount * model.exit_utility.item(s2), model.is_exit.item(s2))
        for chance, s2, r in model.outcomes(s, a)
    ]


def _table(env: Any) -> Table:
    if (given := getattr(env, "P", None)) is None:
        raise InputError("it has no table P of its moves, so it cannot be solved")
    if getattr(env, "fickle_passenger", False):
        raise InputError("its passenger is fickle, which its table P leaves out")
    try:
        table = [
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
    for s, by_action in enumerate(table):
        for a, entries in enumerate(by_action):
            for entry in entries:
                if not (entry.chance >= 0 and 0 <= entry.s2 < len(table)):
                    raise InputError(f"P[{s}][{a}] has an impossible chance or state: {entry[:2]}")
                if not abs(entry.reward) <= LARGEST:
                    raise InputError(
                        f"P[{s}][{a}] pays {entry.reward}; the limit is {LARGEST:,.0f}"
                    )
    return table


def _starts(env: Any, n_states: int) -> list[int]:
    """Empty if the environment does not say."""
    if (given := getattr(env, "initial_state_distrib", None)) is None:
        return []
    chances = np.asarray(given, dtype=float).ravel()
    if len(chances) != n_states:
        raise InputError(f"initial_state_distrib has {len(chances)} states, and P has {n_states}")
    starts = np.flatnonzero(chances)
    if not len(starts) or not np.allclose(chances[starts], 1 / len(starts), rtol=1e-6, atol=0):
        raise InputError("its starts are not equally likely, as a world's are")
    return [int(s) for s in starts]


# The worlds that P may be. Each is a guess, which `_agrees` then checks.


def _own_world(env: Any, name: str) -> World | None:
    if isinstance(world := getattr(env, "world", None), World):
        return world
    with suppress(InputError):
        if isinstance(text := getattr(env, "world_text", None), str):
            return parse_world(text, name)
    return None


def _paying_on_entry(world: World) -> World:
    """The same table P, but with each exit's utility paid by the move into it.

    P's rewards are then the same whatever discount the world is given.
    """
    if world.changes:
        raise InputError("it changes as it goes, and its table P is of one stage")
    if not world.model.exit_utility.any():
        return replace(world, exits=str(EXITS.default)) if world.has_map else world
    grid = tuple(
        tuple(
            m if isinstance(m, str) else round(world.step_reward + world.discount * m, 12)
            for m in row
        )
        for row in world.grid
    )
    return replace(world, grid=grid, rewards="entering", exits=str(EXITS.default))


def _lake(env: Any, table: Table) -> dict[str, Any]:
    rows = ["".join(np.atleast_1d(row).astype(str)) for row in env.desc]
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
    height, width = map(int, env.shape)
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
            gap = defaultdict[object, float](float)
            for sign, listed in ((1, entries), (-1, entries_of(model, s, a))):
                for entry in listed:
                    gap[entry[1:]] += sign * entry.chance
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


# Any other P, as it is.


def _without_a_map(table: Table, starts: list[int], name: str) -> dict[str, Any]:
    """P marks the moves that end a trial, and a world marks the states where trials end."""
    ends = {e.s2 for row in table for entries in row for e in entries if e.ends and e.chance}
    starts = starts or [s for s, row in enumerate(table) if row and s not in ends]
    reached = _reached(table, starts)
    is_taxi = "taxi" in name.lower() and [*map(len, table)] == [len(_TAXI_ACTIONS)] * 500

    def results(s: int, entries: list[Entry]) -> tuple[Result, ...]:
        total = sum(entry.chance for entry in entries)
        scale = total if 1e-13 < abs(total - 1) < 1e-6 else 1  # as chances in float32 are off
        return tuple(
            Result(p / scale, _END if is_last and {s, s2} <= reached else str(s2), r)
            for p, s2, r, is_last in entries
            if p
        )

    def state(s: int, row: list[list[Entry]]) -> State:
        if s in ends and s not in reached:
            return State(str(s))
        actions = _TAXI_ACTIONS if is_taxi else tuple(map(str, range(len(row))))
        return State(str(s), actions, tuple(results(s, entries) for entries in row))

    states = [state(s, row) for s, row in enumerate(table)]
    if any(r.to == _END for each in states for listed in each.results for r in listed):
        states.append(State(_END))
    return {"states": tuple(states), "start": tuple(map(str, starts))}
