"""A learner's account of its last update, as data that the app and `--trace` both show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rl_core.arrays import TIE, Floats
from rl_core.model import Model
from rl_core.numbers import brief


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
        text = self.working.format(*(_never_zero(number, digits) for number in self.numbers))
        return text.replace("+ -", "- ").replace("- -", "+ ")


def _never_zero(number: float, digits: int) -> str:
    """A tiny step size still has to look like one."""
    text = brief(number, digits)
    return f"{number:.1g}" if text == "0" and abs(number) > TIE else text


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
    working = "{} + " + (total if gamma == 1 else f"{brief(gamma, 6)} [ {total} ]")
    return Update(target, rule, working, (reward, *(n for term in terms for n in term)), value)


def true_backup(
    model: Model, s: int, weights: Floats, u: Floats, rule: str, value: float | None = None
) -> Update:
    """The backup in `s` by the world's own model, with actions mixed by `weights`."""
    outcomes = zip(model.graph.merged_at(s, weights @ model.slip), u[model.dest[s]], strict=True)
    reward = float(weights @ model.reward[s])
    return backup(f"U{model.name(s)}", rule, reward, model.discount, outcomes, value)
