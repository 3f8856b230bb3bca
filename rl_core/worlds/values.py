"""Utilities and arrows, exact or learned, and how to read them as a grid."""

from collections.abc import Callable
from typing import Self, TypeVar

from rl_core.arrays import Bools, Floats
from rl_core.errors import InputError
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
        names = self.model.actions
        best = (self.best & ~self.model.is_exit[:, None]).tolist()
        return self.by_cell(
            lambda s: [n for n, chosen in zip(names, best[s], strict=True) if chosen]
        )

    def utility(self, cell: Cell) -> float:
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
            arrows = "".join(model.arrow(a) for a, chosen in enumerate(best[s]) if chosen)
            return fixed(self.u[s]), "exit" if model.is_exit[s] else arrows

        rows = [[cell or ("#", "") for cell in row] for row in self.by_cell(text)]
        left, right = (max(len(cell[part]) for row in rows for cell in row) for part in (0, 1))
        lines = ("  ".join(f"{u:>{left}} {arrows:<{right}}" for u, arrows in row) for row in rows)
        return "\n".join(line.rstrip() for line in lines)
