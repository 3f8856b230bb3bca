"""The policies that a world can give to passive learners: by name, or as a map of arrows."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from rl_core.arrays import Bools
from rl_core.errors import InputError, unknown
from rl_core.worlds.directions import ARROWS, DIRECTIONS
from rl_core.worlds.marks import mark_text

if TYPE_CHECKING:
    from rl_core.worlds.world import World

POLICY_NAMES = ("optimal", "random", "neighbours")
ArrowMap = tuple[tuple[str, ...], ...]
"""Rows of cells, each with its equally likely arrows; empty where the agent never acts."""
Policy = str | ArrowMap

_SPELLINGS = {
    spelling: arrow
    for arrow, name, sign in zip(ARROWS, DIRECTIONS, "^>v<", strict=True)
    for spelling in (arrow, name, name[0], sign)
}


def parse_policy(value: object, world: World) -> Policy:
    """A policy's name, one direction for every cell, or arrows in rows split by lines or `/`."""
    text = str(value).strip().lower().replace("neighbors", "neighbours")
    if text in POLICY_NAMES:
        return text
    if text in DIRECTIONS:
        arrow = _SPELLINGS[text]
        return tuple(tuple(arrow if world.is_floor(m) else "" for m in row) for row in world.grid)
    if text.isalpha() and not _arrows(text):
        raise unknown("policy", value, (*POLICY_NAMES, *DIRECTIONS))
    lines = [line for line in re.split(r"[/\n]", text) if line.strip()]
    if len(lines) != world.height:
        raise InputError(f"the policy has {len(lines)} rows, and the map {world.height}", "policy")
    return tuple(_parse_row(line, number, world) for number, line in enumerate(lines))


def _parse_row(line: str, number: int, world: World) -> tuple[str, ...]:
    marks = world.grid[number]
    words = line.split()
    lone_floor = sum(map(world.is_floor, marks)) == 1 and _arrows(words[0])
    if len(words) == 1 and len(marks) > 1 and not lone_floor:
        words = list(words[0])
    everything = range(len(marks))
    no_exits = [x for x in everything if isinstance(marks[x], str)]
    floor = [x for x in everything if world.is_floor(marks[x])]
    for columns in (everything, no_exits, floor):
        if len(words) == len(columns):
            written = dict(zip(columns, words, strict=True))
            return tuple(_arrows(written[x]) if x in floor else "" for x in everything)
    raise InputError(
        f"row {number + 1} of the policy has {len(words)} cells, and the map {len(marks)}", "policy"
    )


def _arrows(word: str) -> str:
    named = {_SPELLINGS.get(part) for part in ([word] if word in _SPELLINGS else word)}
    return "" if None in named else "".join(arrow for arrow in ARROWS if arrow in named)


def policy_text(world: World, between_rows: str = " / ") -> str:
    """Text that `parse_policy` reads back."""
    if isinstance(world.policy, str):
        return world.policy
    return between_rows.join(
        " ".join(arrows or mark_text(mark) for arrows, mark in zip(*rows, strict=True))
        for rows in zip(world.policy, world.grid, strict=True)
    )


def given_actions(world: World) -> Bools:
    """[state, action]: what the world's own policy may do, when it is not `optimal`."""
    model = world.model
    if world.policy == "random":
        return np.ones((model.n_states, model.n_actions), dtype=bool)
    if world.policy == "neighbours":
        moves: Bools = ~model.bumps[:, model.actions]
        moves[~moves.any(axis=1)] = True
        return moves
    written = np.array(world.policy)[model.state_at >= 0]
    chosen = [np.char.find(written, ARROWS[direction]) >= 0 for direction in model.actions]
    return np.stack(chosen, axis=1) | model.is_exit[:, None]
