"""The policies that a world can give to passive learners: by name, or as a map of arrows."""

from __future__ import annotations

import re
import shlex
from typing import TYPE_CHECKING

import numpy as np

from rl_core.arrays import Bools
from rl_core.errors import InputError, located, quoted, spelled, unknown
from rl_core.worlds.grid import ARROW_OF, DIRECTIONS, STAY, Grid, mark_text

if TYPE_CHECKING:
    from rl_core.worlds.world import World

POLICY_NAMES = ("optimal", "random", "neighbours")
ArrowMap = tuple[tuple[str, ...], ...]
"""Rows of cells, each with its equally likely arrows; empty where the agent never acts.
Without a map, the actions' numbers stand for arrows."""
Policy = str | ArrowMap

_SPELLINGS = {
    **ARROW_OF,
    **{arrow: arrow for arrow in ARROW_OF.values()},
    **{name[0]: ARROW_OF[name] for name in DIRECTIONS},
    **dict(zip("^>v<o", map(ARROW_OF.__getitem__, (*DIRECTIONS, STAY)), strict=True)),
}


def names_a_file(text: str) -> bool:
    """Whether it ends as `arrows.txt` does, and as `U.RR` or `RR.G` does not."""
    suffix = re.search(r"\.([a-z]\w+)$", text.lower())
    return suffix is not None and len(set(suffix[1]) - _SPELLINGS.keys()) > 1


def parse_policy(value: object, world: World) -> Policy:
    """A policy's name, one direction for every cell, or arrows in rows split by lines or `/`.

    From Python it may also be a solution, or the `policy` of one.
    """
    rows = getattr(value, "policy", value)
    if isinstance(rows, list) and not world.has_map:
        value = shlex.join("/".join(names) for names in rows[0] if names)
    elif isinstance(rows, list):
        value = "/".join(" ".join(map(_cell_text, row)) for row in rows)
    text = str(value).strip().lower().replace("neighbors", "neighbours")
    if text in POLICY_NAMES:
        return text
    if not world.has_map:
        with located("policy", "policy"):
            return (_parse_names(str(value).strip(), world),)
    if text in ARROW_OF:
        arrow = _SPELLINGS[text]
        return tuple(tuple(arrow if world.is_floor(m) else "" for m in row) for row in world.grid)
    if names_a_file(text):
        raise InputError(
            f"the policy {quoted(value)} is a file, which only --policy and load_world read; "
            "write the arrows themselves here",
            "policy",
        )
    if text.isalpha() and not _arrows(text):
        raise unknown("policy", value, (*POLICY_NAMES, *ARROW_OF))
    lines = [line for line in re.split(r"[/\n]", text) if line.strip()]
    if len(lines) != world.height:
        raise InputError(f"the policy has {len(lines)} rows, and the map {world.height}", "policy")
    return tuple(_parse_row(line, number, world) for number, line in enumerate(lines))


def _parse_names(text: str, world: World) -> tuple[str, ...]:
    """One action for every state, or one for each in turn. `slow/fast` is either, as likely."""
    model, row = world.model, [""] * world.width
    states = np.flatnonzero(~model.is_exit).tolist()
    try:
        words = [text] if text in model.actions else shlex.split(text)
    except ValueError as error:
        raise InputError(str(error).lower()) from None
    if len(words) not in (1, len(states)) or text.startswith(f"{model.name(states[0])}="):
        raise InputError(
            "give one action for all states, "
            f"or in order, with spaces, one for each of the {len(states):,} that are not exits"
        )
    for s, word in zip(states, words * len(states), strict=False):
        own = model.actions_in(s)
        with located(f"in {model.name(s)}"):
            parts = [word] if word in own else word.rstrip(",").split("/")
            chosen = {spelled("action", part, own) for part in parts}
        row[s] = "".join(str(a) for a, name in enumerate(own) if name in chosen)
    return tuple(row)


def _cell_text(actions: list[str] | str | None) -> str:
    names = [actions] if isinstance(actions, str) else actions or []
    return "".join(ARROW_OF.get(name, name) for name in names) or "#"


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
    return "" if None in named else "".join(arrow for arrow in ARROW_OF.values() if arrow in named)


def fitted_policy(policy: Policy, world: World, grid: Grid) -> Policy:
    """The policy, adapted to another map of the same size. New floor gets the first action."""
    if isinstance(policy, str):
        return policy
    first = ARROW_OF[world.actions[0]]
    return tuple(
        tuple(
            (arrows or first) if world.is_floor(mark) else ""
            for arrows, mark in zip(*rows, strict=True)
        )
        for rows in zip(policy, grid, strict=True)
    )


def policy_text(world: World, between_rows: str = " / ") -> str:
    """Text that `parse_policy` reads back."""
    if isinstance(world.policy, str):
        return world.policy
    if not world.has_map:
        chosen = enumerate(given_actions(world))
        return shlex.join(world.model.arrows(row, s) for s, row in chosen if world.policy[0][s])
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
        meant = [model.headings[0].index(action) for action in model.actions]
        moves: Bools = ~model.bumps[:, meant] & np.not_equal(model.actions, STAY)
        moves[~moves.any(axis=1)] = True
        return moves
    written = model.by_state(np.array(world.policy))
    marks = (model.arrow(a) if world.has_map else str(a) for a in range(model.n_actions))
    chosen = [np.char.find(written, mark) >= 0 for mark in marks]
    return np.asarray(np.stack(chosen, axis=1) | (written == "")[:, None])
