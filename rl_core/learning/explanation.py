"""A learner's account of its last update, as data that the app and `--trace` both show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rl_core.arrays import Floats
from rl_core.learning.working import shown_numbers
from rl_core.numbers import exact
from rl_core.worlds.model import Model


@dataclass(frozen=True)
class Update:
    """`target ← rule = working = value`"""

    target: str
    rule: str
    working: str
    """The rule again, with {} where each of `numbers` goes. It may be empty."""
    numbers: tuple[float, ...]
    value: float

    def filled_in(self, digits: int = 3) -> str:
        """With enough more digits, where they are needed, to give the value to `digits`."""
        text = self.working.format(*shown_numbers(self.working, self.numbers, self.value, digits))
        return text.replace("+ -", "- ").replace("- -", "+ ")


@dataclass(frozen=True)
class Explanation:
    updates: tuple[Update, ...] = ()
    note: str = ""
    badges: Mapping[int, str] = field(default_factory=dict)
    """A few characters to show in some states' cells."""


def backup(
    target: str,
    rule: str,
    reward: float,
    gamma: float,
    outcomes: Iterable[tuple[float, float]],
    value: float | None = None,
) -> Update:
    """An update of the form R + γ Σ chance × utility. By default its value is that sum."""
    terms = sorted(((p, u) for p, u in outcomes if p > 0), key=lambda term: -term[0])
    if value is None:
        value = reward + gamma * sum(p * float(u) for p, u in terms)
    total = " + ".join(["{}×{}"] * len(terms)) or "0"
    working = "{} + " + (total if gamma == 1 else f"{exact(gamma)} [ {total} ]")
    return Update(target, rule, working, (reward, *(n for term in terms for n in term)), value)


def true_backup(
    model: Model, s: int, weights: Floats, u: Floats, rule: str, value: float | None = None
) -> Update:
    """The backup in `s` by the world's own model, with actions mixed by `weights`."""
    outcomes = zip(model.graph.merged_at(s, weights @ model.slip), u[model.dest[s]], strict=True)
    reward = float(weights @ model.reward[s])
    return backup(f"U{model.name(s)}", rule, reward, model.discount, outcomes, value)
