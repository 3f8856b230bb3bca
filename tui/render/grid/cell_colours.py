"""The colour of each cell: an exit's or a wall's own, or else that of its number."""

from enum import IntEnum

import numpy as np

from rl_core.arrays import Ints
from rl_core.worlds.grid import WALL
from tui.render.board import Board
from tui.render.grid.geometry import Window
from tui.render.theme import Ink, Theme


class Ground(IntEnum):
    FLOOR, WALL, CLIFF, HAZARD, PRIZE, GOAL, EXIT = range(7)


GLYPH_OF = {
    Ground.WALL: "▒",
    Ground.CLIFF: "✕",
    Ground.HAZARD: "✕",
    Ground.PRIZE: "☆",
    Ground.GOAL: "★",
}


def grounds_in(window: Window) -> Ints:
    """Each cell's `Ground`. An exit that pays nothing is a hazard if another pays more."""
    world, states = window.world, window.states
    payoff, is_exit = world.model.payoff[states], world.model.is_exit[states]
    if not world.has_map:  # no exit is a goal or a hazard, as rewards belong to moves
        return np.where(is_exit, Ground.EXIT, Ground.FLOOR)
    best = max((mark for mark in world.marks if not isinstance(mark, str)), default=0)
    grounds = np.select(
        [states < 0, ~is_exit, (payoff == best) & (best >= min(world.step_reward, 0)), payoff > 0],
        [Ground.WALL, Ground.FLOOR, Ground.GOAL, Ground.PRIZE],
        Ground.HAZARD,
    )
    if any(special.back_to_start for special in world.cells.values()):
        rows, columns = window.part
        marks = np.array([row[columns] for row in world.grid[rows]], dtype=object)
        grounds[(states < 0) & (marks != WALL)] = Ground.CLIFF
    return grounds


def fills_of(board: Board, window: Window, grounds: Ints, theme: Theme) -> tuple[list[Ink], Ints]:
    """A list of inks, and for each cell in view the index of its ink."""
    by_ground = [theme.empty[0], theme.wall, theme.hazard, theme.hazard, theme.prize, theme.goal]
    by_ground.append(theme.empty[1])
    inks = [*by_ground, theme.empty[1], theme.optimistic, theme.written, *board.scale.inks(theme)]
    other_empty, optimistic, blamed, first_step = range(len(by_ground), len(by_ground) + 4)
    states = window.states
    is_chequered = not window.size.has_gaps and window.size.width > 2
    is_odd = (np.indices(states.shape).sum(axis=0) + window.left + window.top) % 2 == 1
    fills = np.select(
        [grounds != Ground.FLOOR, board.optimistic[states], board.known[states]],
        [grounds, optimistic, first_step + board.scale.steps(board.numbers[states])],
        np.where(is_odd & is_chequered, other_empty, Ground.FLOOR),
    )
    if board.blamed is not None:
        fills[states == board.blamed] = blamed
    return inks, fills
