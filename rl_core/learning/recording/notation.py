"""The books' names for a learner's tables, settings and entries."""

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


def place_of(entry: Entry, model: Model) -> Place:
    """The first key that can be a state is taken for one, and the next for an action."""
    keys: list[tuple[object, int | None]] = []
    for key, length in zip(entry.keys, entry.lengths, strict=True):
        keys += [(part, None) for part in key] if isinstance(key, tuple) else [(key, length)]
    state, texts, name = None, [], symbol(entry.table.lstrip("_"))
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
