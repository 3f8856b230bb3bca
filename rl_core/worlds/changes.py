"""Editing a world that changes during a run, and reading and writing its changes as text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from rl_core.errors import InputError, located, quoted, unknown
from rl_core.numbers import exact, parse_number
from rl_core.worlds.grid import WORD_FOR, Grid, Mark, cell_name, mark_text, with_mark
from rl_core.worlds.policies import fitted_policy
from rl_core.worlds.world import (
    AFTER_TRIALS,
    CHANGEABLE,
    NOISE,
    STEP_REWARD,
    WIND,
    WORLD_SETTINGS,
    Change,
    World,
)

_CHANGE = re.compile(r"\s*([^:]+?)\s*:\s*([^=]+?)\s*=(.*)")
_CELL = re.compile(r"\(?(\d{1,9})\s*,\s*(\d{1,9})\)?")
_MARK_OF = {word: mark for mark, word in WORD_FOR.items()}
_FOLLOWING = ("changes", "other_grids", "policy")
"""The fields that follow from an edit to the others."""


def revised(world: World, trials: int, edited: World, from_then_on: bool) -> World:
    """The whole world with the edit that turns `world.after(trials)` into `edited`.

    The edit applies from `trials` if `from_then_on`, or else from when that part was last set.
    """
    now, from_then_on = world.after(trials), from_then_on and trials > 0
    if not (world.changes or from_then_on):
        return edited
    names = [field.name for field in fields(World) if field.name not in _FOLLOWING]
    edits = {name: new for name in names if (new := getattr(edited, name)) != getattr(now, name)}
    if edited.policy != now.policy and "grid" not in edits:
        edits["policy"] = fitted_policy(edited.policy, world, world.grid)
    if from_then_on and (fixed := edits.keys() & {*WORLD_SETTINGS} - {*CHANGEABLE}):
        raise InputError(
            f"{min(fixed)} cannot change during a run; the map, step_reward and noise can"
        )
    changes = {change.after_trials: change for change in world.changes}
    if "grid" in edits:
        _carry_forward(changes, trials, now.grid, edited.grid)
    for name in edits.keys() & CHANGEABLE:
        setters = (at for at, change in changes.items() if at <= trials and name in change.parts)
        if at := trials if from_then_on else max(setters, default=0):
            value = edits.pop(name)
            is_as_before = value == getattr(world.after(at - 1), name)
            part: dict[str, Any] = {name: None if is_as_before else value}
            changes[at] = replace(changes.get(at, Change(at)), **part)
    if "grid" in edits:
        edits["policy"] = fitted_policy(world.policy, edited, edits["grid"])
    return replace(world, **edits, changes=tuple(c for c in changes.values() if c.parts))


def _carry_forward(changes: dict[int, Change], trials: int, old: Grid, new: Grid) -> None:
    """Copy the edited cells into later maps, except cells that those maps change themselves."""
    for at, change in changes.items():
        if at > trials and change.grid:
            rows = (
                later
                if was == now
                else tuple(n if w == m else m for w, n, m in zip(was, now, later, strict=True))
                for was, now, later in zip(old, new, change.grid, strict=True)
            )
            changes[at] = replace(change, grid=tuple(rows))


def with_maps_of(world: World, other: World) -> tuple[Change, ...]:
    """This world's changes, but with the maps and winds that the other's have."""
    changes = {c.after_trials: replace(c, grid=None, wind=None) for c in world.changes}
    for change in other.changes:
        own = changes.get(change.after_trials, Change(change.after_trials))
        changes[change.after_trials] = replace(own, grid=change.grid, wind=change.wind)
    return tuple(change for change in changes.values() if change.parts)


def with_changes(world: World, texts: Iterable[str]) -> World:
    """Add changes written like `200:noise=0`, `200:wind=0,1,1` or, for a cell, `200:4,3=floor`."""
    parsed = []
    for text in texts:
        with located(f"change {quoted(text)}"):
            if not (match := _CHANGE.fullmatch(text)):
                raise InputError("write it as TRIALS:KEY=VALUE, such as 200:noise=0 or 200:4,3=+1")
            parsed.append((int(AFTER_TRIALS.number(match[1])), match[2].lower(), match[3].strip()))
    # A trial's cells are set together, as the map may be invalid until all are set.
    for trials, group in groupby(sorted(parsed, key=itemgetter(0)), itemgetter(0)):
        with located(f"the change after {trials} trials"):
            parts = _parts(world.after(trials), [(key, value) for _, key, value in group])
        changes = {change.after_trials: change for change in world.changes}
        if "grid" in parts:
            _carry_forward(changes, trials, world.after(trials).grid, parts["grid"])
        changes[trials] = replace(changes.get(trials, Change(trials)), **parts)
        world = replace(world, changes=tuple(changes.values()))
    return world


def _parts(now: World, pairs: list[tuple[str, str]]) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    for key, value in pairs:
        name = key.replace("-", "_")
        if spot := _CELL.fullmatch(key):
            if (cell := (int(spot[1]), int(spot[2]))) not in now:
                raise InputError(f"{cell_name(cell)} is off the map")
            parts["grid"] = with_mark(parts.get("grid", now.grid), cell, _mark(value, now))
        elif name == "wind":
            parts[name] = tuple(map(WIND.parse, value.replace(",", " ").split()))
        elif name in (STEP_REWARD.name, NOISE.name):
            parts[name] = WORLD_SETTINGS[name].parse(value)
        else:
            raise unknown("key", key, (*CHANGEABLE[1:], "X,Y"))
    return parts


def _mark(text: str, world: World) -> Mark:
    if text in (*WORD_FOR, *world.cells):
        return text
    return _MARK_OF.get(text.lower()) or parse_number(text)


def change_texts(original: World, world: World) -> list[str]:
    """What `with_changes` needs to give the original the changes that `world` has."""
    texts: list[str] = []
    so_far = replace(world, changes=original.changes)
    for at in sorted({change.after_trials for change in (*original.changes, *world.changes)}):
        more = [f"{at}:{pair}" for pair in _pairs(so_far.after(at), world.after(at))]
        so_far, texts = with_changes(so_far, more), texts + more
    return texts


def _pairs(now: World, wanted: World) -> Iterator[str]:
    for x, y in now if wanted.grid != now.grid else ():
        if (mark := wanted[x, y]) != now[x, y]:
            text = mark_text(mark)
            yield f"{x},{y}={WORD_FOR.get(text, text)}"
    for name in ("step_reward", "noise"):
        if (value := getattr(wanted, name)) != getattr(now, name):
            yield f"{name}={exact(value)}"
    if wanted.wind != now.wind:
        yield f"wind={','.join(map(str, wanted.wind))}"
