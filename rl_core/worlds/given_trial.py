"""A trial that someone wrote down, and checking it against a world."""

import math
from dataclasses import dataclass

from rl_core.errors import InputError, located
from rl_core.numbers import exact
from rl_core.worlds.directions import Cell, cell_name
from rl_core.worlds.world import World


@dataclass(frozen=True)
class Trial:
    cells: tuple[Cell | str, ...]
    """Each by its coordinates, or by the letter that names it."""
    payoff: float | None = None
    """The reward after the last cell, where it was written."""
    cut_off: bool = False
    place: str = "trial"
    """Where it was written, for error messages."""
    rewards: tuple[float | None, ...] = ()
    """The reward after each cell but the last, where it was written."""

    def ways(self, world: World) -> list[int]:
        """Each move as a way (see `Model.lists`), or an error if it cannot happen here."""
        with located(self.place):
            state_of = {cell: _state(world, cell) for cell in dict.fromkeys(self.cells)}
            states = [state_of[cell] for cell in self.cells]
            rewards = self.rewards or (None,) * (len(states) - 1)
            # Where moves pay for entering, a reward may follow the cell that was entered.
            on_arrival = (
                world.rewards == "entering" and rewards[0] is None and self.payoff is not None
            )
            if on_arrival and (any(r is not None for r in rewards) or self.cut_off):
                rewards = (*rewards[1:], self.payoff)
            moves = list(zip(states[:-1], rewards, states[1:], strict=True))
            way_of = {move: _way(world, *move) for move in dict.fromkeys(moves)}
            self._check_ending(world, states[-1], on_arrival)
            return [way_of[move] for move in moves]

    def _check_ending(self, world: World, last: int, on_arrival: bool) -> None:
        model = world.model
        if model.is_exit[last]:
            paid = [float(model.payoff[last])]
        elif not self.cut_off:
            raise InputError(
                f"{model.name(last)} is not an exit; end a trial that was cut off with ..."
            )
        elif on_arrival:
            return
        else:
            paid = model.pay[last, model.possible[last]].tolist()
        if self.payoff is not None and not any(math.isclose(self.payoff, r) for r in paid):
            raise InputError(f"{model.name(last)} pays {_either(paid)}, not {exact(self.payoff)}")


def _state(world: World, written: Cell | str) -> int:
    cell = world.cell_named(written) if isinstance(written, str) else written
    state = world.model.state(cell)
    if state < 0:
        raise InputError(f"{cell_name(cell)} is {'not floor' if cell in world else 'off the map'}")
    return state


def _way(world: World, s: int, reward: float | None, s2: int) -> int:
    model = world.model
    dest, pay, is_exit = model.lists
    if is_exit[s]:
        raise InputError(f"the trial goes on after the exit {model.name(s)}")
    possible = [
        way
        for way, can in enumerate(model.possible[s], s * model.n_outcomes)
        if can and dest[way] == s2
    ]
    ways = [
        way for way in possible if reward is None or math.isclose(pay[way], reward, abs_tol=1e-12)
    ]
    if len({pay[way] for way in ways}) == 1:
        return ways[0]
    move, paid = f"{model.name(s)} to {model.name(s2)}", [pay[way] for way in possible]
    if not possible:
        raise InputError(f"impossible move from {move}")
    if reward is None or ways:
        raise InputError(f"the move from {move} is ambiguous: write which it paid, {_either(paid)}")
    raise InputError(
        f"the move from {move} pays {_either(paid)} in this world, not {exact(reward)}"
        f"{_likely_cause(world, paid[0], reward, s2)}"
    )


def _likely_cause(world: World, paid: float, written: float, s2: int) -> str:
    if world.model.is_exit[s2]:
        if world.rewards == "leaving" and written == world.model.payoff[s2]:
            return "; the trial pays for the cell entered, as --rewards entering does"
        if world.rewards == "entering" and written == world.step_reward:
            return "; the trial pays for the cell left, as --rewards leaving does"
    return f"; is it meant for --step-reward {exact(written)}?" if paid == world.step_reward else ""


def _either(rewards: list[float]) -> str:
    return " or ".join(map(exact, sorted(set(rewards))))
