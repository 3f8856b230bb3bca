"""The books' names for a learner's tables, settings and entries."""

from collections.abc import Callable
from numbers import Integral
from typing import NamedTuple

from rl_core.learning.recording.terms import Entry
from rl_core.worlds.model import Model

_LETTERS = {
    **{"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "theta": "θ"},
    **dict.fromkeys(("lambda", "lambda_", "lam", "lmbda", "lambd"), "λ"),
    **{"pi": "π", "g": "G", "reward": "r", "kappa": "κ", "tau": "τ", "root_tau": "√τ"},
}


def symbol(name: str) -> str:
    return _LETTERS.get(name.lower(), name)


class Place(NamedTuple):
    """An entry as people know it."""

    table: str
    state: int | None
    keys: tuple[str, ...]

    def __str__(self) -> str:
        if self.state is None:
            return self.table + "".join(f"[{key}]" for key in self.keys)
        return self.table + (self.keys[0] if len(self.keys) == 1 else f"({','.join(self.keys)})")


class Notation(NamedTuple):
    model: Model
    feature_name: Callable[[int], str] | None = None
    """For a linear learner, whose weights `w` go by their features."""

    def place_of(self, entry: Entry) -> Place:
        """The first key that can be a state is taken for one, and the next for an action."""
        if self.feature_name and entry.table == "w" and len(entry.keys) == 1:
            return Place("w", None, (self.feature_name(entry.keys[0]),))
        keys: list[tuple[object, int | None]] = []
        for key, length in zip(entry.keys, entry.lengths, strict=True):
            is_several = isinstance(key, tuple) and length is None
            keys += [(part, None) for part in key] if is_several else [(key, length)]
        model, state, texts, name = self.model, None, [], symbol(entry.table.lstrip("_"))
        for key, length in keys:
            size = model.n_states if state is None else model.n_actions
            if not (isinstance(key, Integral) and 0 <= int(key) < size and length in (size, None)):
                texts.append(str(key))
            elif state is None:
                state = int(key)
                texts.append(model.name(state))
            else:
                texts.append(model.arrow(int(key), state))
        is_letter = name.isascii() and len(name.rstrip("0123456789")) == 1 and state is not None
        return Place(name.upper() if is_letter else name, state, tuple(texts))

    def row_of(self, place: Place) -> set[Place]:
        """The places of all the actions in its state, if it is that of one of them."""
        if place.state is None or len(place.keys) != 2:
            return set()
        name, arrows = self.model.name(place.state), range(self.model.n_actions)
        return {place._replace(keys=(name, self.model.arrow(a))) for a in arrows}
