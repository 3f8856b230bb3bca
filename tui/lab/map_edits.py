"""Changes to a map. Each gives a new world, or an error if the result would not be one."""

import string
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from rl_core.errors import InputError
from rl_core.runs.run import Run
from rl_core.solver.solution import evaluate
from rl_core.worlds.grid import (
    ARROW_OF,
    FLOOR,
    START,
    Cell,
    Grid,
    Mark,
    Special,
    check_size,
    with_mark,
)
from rl_core.worlds.policies import fitted_policy
from rl_core.worlds.world import World
from tui.render.arrows import arrow_texts, arrows_on_the_map


def painted(world: World, cell: Cell, mark: Mark) -> World:
    return _redrawn(world, with_mark(world.grid, cell, mark), world.cells)


def with_start(world: World, cell: Cell) -> World:
    if START in world.cells:
        raise InputError("S has outcomes of its own, which would move with it: edit the file")
    cleared = tuple(
        tuple(FLOOR if mark == START else mark for mark in row) if START in row else row
        for row in world.grid
    )
    return _redrawn(world, with_mark(cleared, cell, START), world.cells)


def with_reward(world: World, cell: Cell, reward: float) -> World:
    """Give a cell its own reward. It becomes floor, unless it is special, as a cliff is."""
    if world[cell] == START:
        raise InputError("the start pays the step reward; move the start first")
    special = replace(world.special(cell) or Special(), reward=reward)
    in_use = frozenset().union(*with_mark(world.grid, cell, FLOOR))
    in_use |= {*world.legend, *world.cell_names}
    same = [letter for letter, other in world.cells.items() if other == special]
    free = [c for c in "M" + string.ascii_uppercase if c != START and c not in in_use]
    if not same + free:
        raise InputError("a map has letters for only 25 kinds of cell")
    letter = (same + free)[0]
    return _redrawn(world, with_mark(world.grid, cell, letter), {**world.cells, letter: special})


def resized(world: World, width: int, height: int) -> World:
    """(1,1) stays where it is: rows come and go at the top, and columns at the right."""
    check_size(width, height)

    def fitted(rows: Grid, filler: str) -> Grid:
        kept = [(*row, *[filler] * width)[:width] for row in rows[-height:]]
        return (*[(filler,) * width] * (height - len(kept)), *kept)

    def fitted_wind(wind: tuple[int, ...]) -> tuple[int, ...]:
        return wind and (*wind, *[0] * width)[:width]

    changes = tuple(
        replace(c, grid=c.grid and fitted(c.grid, FLOOR), wind=c.wind and fitted_wind(c.wind))
        for c in world.changes
    )
    arrows = None if isinstance(world.policy, str) else fitted(world.policy, "")
    alone = replace(world, changes=(), other_grids=())
    new = _redrawn(alone, fitted(world.grid, FLOOR), world.cells, arrows, fitted_wind(world.wind))
    return replace(new, changes=changes) if changes else new


def with_next_arrow(world: World, cell: Cell, policy: Any) -> World:
    """Turn one arrow clockwise. `policy` is the world's, as a map of arrows."""
    if not world.is_floor(world[cell]):
        raise InputError("only a floor cell has an arrow")
    arrows = [ARROW_OF[action] for action in world.actions]
    now = {*policy[world.height - cell[1]][cell[0] - 1]}
    following = (arrows.index(now.pop()) + 1) % len(arrows) if len(now) == 1 else 0
    return _redrawn(world, world.grid, world.cells, with_mark(policy, cell, arrows[following]))


def arrows_of_the_policy(world: World, run: Run | None) -> tuple[tuple[str, ...], ...]:
    """The world's policy as a map of arrows. Runs in the worker, to reuse the run's solution."""
    given = evaluate(run.world if run and run.world == world else copy(world))
    texts = np.array([*arrow_texts(given.world.actions), ""], dtype=object)  # -1 is for a wall
    return tuple(map(tuple, texts[arrows_on_the_map(given)].tolist()))


def _redrawn(
    world: World,
    grid: Grid,
    cells: Mapping[str, Special],
    arrows: Grid | None = None,
    wind: tuple[int, ...] | None = None,
) -> World:
    wind = world.wind if wind is None else wind
    new = replace(world, grid=tuple(map(_shared, grid)), cells=cells, wind=wind, policy="optimal")
    names = {
        name: at
        for name, at in world.cell_names.items()
        if at in new and _is_alike(new[at], world[at])
    }
    new = replace(new, cell_names=names) if names != world.cell_names else new
    if arrows is None and isinstance(world.policy, str):
        return replace(new, policy=world.policy)
    policy = fitted_policy(arrows or world.policy, new, grid)  # type: ignore[arg-type]
    return replace(new, policy=tuple(map(_shared, policy)))


def _is_alike(mark: Mark, other: Mark) -> bool:
    """Whether a cell keeps its name: its mark is the same, or it is an exit with a new payoff."""
    return mark == other or not (isinstance(mark, str) or isinstance(other, str))


@lru_cache(maxsize=2048)
def _shared(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """One object for equal rows, so that a step of undo costs only the rows that it changed."""
    return row
