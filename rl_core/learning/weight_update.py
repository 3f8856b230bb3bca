"""A linear learner's last update, written out. A weight has no cell, so the recorder cannot."""

from dataclasses import dataclass

from rl_core.learning.explanation import Piece, Update
from rl_core.learning.features import Features
from rl_core.learning.step_size import StepSize
from rl_core.worlds.model import Model


@dataclass
class WeightUpdate:
    s: int
    a: int
    r: float
    s2: int
    alpha: StepSize
    old: dict[int, float]
    """The weights that it changed, as they were."""
    x: Features
    model: Model
    """As they were too, since the world may change before anyone looks."""

    @property
    def arrow(self) -> str:
        return self.model.arrow(self.a or 0, self.s)


Part = tuple[Piece, float | None]
"""A piece of an equation, with its number if it has one."""


def td_error(move: WeightUpdate, here: Part, there: Part) -> list[Part]:
    """[ r + γ there - here ], where an exit's utility is taken out of r again."""
    r, model, gamma = move.r, move.model, move.model.discount
    if model.is_exit[move.s2]:
        utility = float(model.exit_utility[move.s2])
        r, there = r - gamma * utility, (Piece(f"U{model.name(move.s2)}", read=(move.s2,)), utility)
    times: Part = Piece(" ", "×"), None
    return [
        *(_sign("[ "), (Piece("r"), r), _sign(" + "), (Piece("γ"), gamma), times, there),
        *(_sign(" - "), here, _sign(" ]")),
    ]


def written_out(
    move: WeightUpdate, name: str, old: float, alpha: float, error: list[Part], x: float, new: float
) -> Update:
    """w_i ← w_i + α [ error ] x_i"""
    weight = f"w[{name}]"
    parts: list[Part] = [(Piece(weight), old), _sign(" + "), (Piece("α"), alpha), _sign(" ")]
    parts += [*error, (Piece(" ", "×"), None), (Piece("x_i"), x)]
    pieces = tuple(piece for piece, _ in parts)
    return Update(
        weight,
        "".join(piece.symbol for piece in pieces),
        "".join(piece.working for piece in pieces),
        tuple(number for _, number in parts if number is not None),
        new,
        move.s,
        tuple(dict.fromkeys((move.s2, move.s))),
        pieces,
    )


def _sign(text: str) -> Part:
    return Piece.sign(text), None
