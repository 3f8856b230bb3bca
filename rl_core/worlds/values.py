"""Utilities and arrows, exact or learned, and how to read them as a grid."""

from collections.abc import Callable
from typing import Self, TypeVar

from rl_core.arrays import Bools, Floats
from rl_core.errors import InputError, spelled
from rl_core.numbers import fixed
from rl_core.plotting import PlotsAGrid
from rl_core.worlds.grid import Cell, cell_name
from rl_core.worlds.model import Model

T = TypeVar("T")


class Values(PlotsAGrid):
    model: Model
    u: Floats
    """[state]"""

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def best(self) -> Bools:
        """[state, action]: the arrows."""
        raise NotImplementedError

    @property
    def utilities(self) -> Floats:
        """Rows from the top, with NaN where the agent never stands."""
        return self.model.to_grid(self.u)

    @property
    def policy(self) -> list[list[list[str] | None]]:
        """Rows from the top. Each cell lists the names of its actions, and an exit has none."""
        names = self.model.actions_in
        best = (self.best & ~self.model.is_exit[:, None]).tolist()
        return self.by_cell(
            lambda s: [n for n, chosen in zip(names(s), best[s], strict=True) if chosen]
        )

    def utility(self, cell: Cell | str) -> float:
        """Of a cell, or of a state by its name."""
        if isinstance(cell, str):
            states = {name: s for s, name in self.model.names.items()}
            return float(self.u[states[spelled("state", cell, states)]])
        state = self.model.state(cell)
        if state < 0:
            raise InputError(f"the agent never stands in {cell_name(cell)}")
        return float(self.u[state])

    def by_cell(self, value_of: Callable[[int], T]) -> list[list[T | None]]:
        """Rows from the top of a function of the state, with None where there is no state."""
        return [
            [value_of(s) if s >= 0 else None for s in row] for row in self.model.state_at.tolist()
        ]

    def __repr__(self) -> str:
        """Each cell's utility and arrows."""
        model, best = self.model, self.best.tolist()

        def text(s: int) -> tuple[str, str]:
            return fixed(self.u[s]), "exit" if model.is_exit[s] else model.arrows(best[s], s)

        rows = [[cell or ("#", "") for cell in row] for row in self.by_cell(text)]
        return "\n".join(laid_out(model, rows))


def laid_out(model: Model, rows: list[list[tuple[str, str]]]) -> list[str]:
    """Each cell's number and arrows as lines of text. Without a map, each state has a line."""
    left, right = (max(len(cell[part]) for row in rows for cell in row) for part in (0, 1))
    texts = [[f"{number:>{left}} {arrows:<{right}}" for number, arrows in row] for row in rows]
    if not model.has_map:
        longest = max(map(len, model.names.values()))
        texts = [[model.name(s).ljust(longest), text] for s, text in enumerate(texts[0])]
    return ["  ".join(row).rstrip() for row in texts]
