"""The Bellman backup at one cell, which explains every learner that solves a whole system."""

from collections.abc import Mapping

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.learning.explanation import Piece, Update
from rl_core.numbers import exact
from rl_core.worlds.model import Model


def backup(
    model: Model,
    s: int,
    rule: str,
    reward: float,
    chances: Mapping[int, float],
    u: Floats | Mapping[int, float],
    symbols: tuple[str, str] = ("P", "U"),
) -> Update:
    """R + γ Σ chance × utility, the likeliest next state first. `symbols` names those two."""
    states, gamma = sorted(chances, key=lambda s2: -chances[s2]), model.discount
    value = reward + gamma * sum(chances[s2] * float(u[s2]) for s2 in states)
    chance, utility = symbols
    pieces = [Piece("R"), Piece.sign(" + ")]
    if gamma != 1:
        pieces += [Piece("γ", exact(gamma)), Piece.sign(" [ ")]
    for s2 in states:
        pieces += [Piece.sign(" + ")] * (s2 != states[0])
        pieces += [Piece(chance), Piece(" ", "×"), Piece(utility + model.name(s2), read=(s2,))]
    pieces += [Piece.sign("0")] * (not states) + [Piece.sign(" ]")] * (gamma != 1)
    working = "".join(piece.working for piece in pieces)
    numbers = (reward, *(float(n) for s2 in states for n in (chances[s2], u[s2])))
    target = utility + model.name(s)
    return Update(target, rule, working, numbers, value, s, tuple(states), tuple(pieces))


def true_chances(model: Model, s: int, weights: Floats) -> dict[int, float]:
    """Of each next state, with the actions mixed by `weights`."""
    return by_next_state(model.dest[s], weights @ model.chances[model.kind[s]])


def by_next_state(dest: Ints, chances: Floats) -> dict[int, float]:
    """The chances of outcomes that lead to the same state, added up."""
    merged: dict[int, float] = {}
    for s2, chance in zip(dest.tolist(), chances.tolist(), strict=True):
        if chance:
            merged[s2] = merged.get(s2, 0.0) + chance
    return merged


def true_backup(model: Model, s: int, weights: Floats, u: Floats, rule: str = "") -> Update:
    """By the world's own model."""
    reward = float(weights @ model.averaged.reward[s])
    return backup(model, s, rule, reward, true_chances(model, s, weights), u)


def best_backup(model: Model, s: int, u: Floats, a: int | None = None) -> Update:
    """For the action `a`, or else for the one that is best under `u`."""
    only = np.eye(model.n_actions)
    if a is None:
        a = int(np.argmax([true_backup(model, s, weights, u).value for weights in only]))
    rule = f"max over a of  R + γ Σ P(s'|s,a) U(s'), by {model.arrow(a)}"
    return true_backup(model, s, only[a], u, rule)
