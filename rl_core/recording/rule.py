"""What a record's numbers say of the rule that made them."""

from dataclasses import dataclass, field

import numpy as np

from rl_core.learners import LEARNERS

SYMBOLS = {"alpha": "α", "discount": "γ", "lambda": "λ", "epsilon": "ε"}


@dataclass(frozen=True)
class Steps:
    """A step size, as measured at some moves."""

    by: str = "moves"
    """What it follows: the run's "moves", or an entry's "visits"."""
    at: tuple[int, ...] = ()
    sizes: tuple[float, ...] = ()

    @property
    def constant(self) -> float | None:
        return self.sizes[0] if len(set(self.sizes)) == 1 else None

    def size(self, moves: int, visits: int) -> float:
        """NaN if none was measured."""
        if not self.at:
            return np.nan
        return float(np.interp(moves if self.by == "moves" else visits, self.at, self.sizes))


@dataclass(frozen=True)
class Rule:
    """Two are equal if they differ only in what more moves would refine."""

    names: tuple[str, ...] = ()
    """The built-in learners that it is, or is nearest to. Several, if the moves fit each."""
    discount: float | None = None
    reads: str = ""
    """For a rule of one step, what it takes the next state to be worth, as in "max Q(s',·)"."""
    lag: int = 0
    """How many moves later than a move it makes that move's update."""
    mistakes: tuple[str, ...] = ()
    has_own_rewards: bool = False
    is_unknown: bool = False
    """Whether its updates fit no rule. Then its table may not be of values at all."""
    is_masked: bool = False
    """Whether it takes no account of some actions in some states."""
    is_of_totals: bool = False
    """Whether its table sums returns, which it divides by counts only when it needs means."""
    steps: Steps = field(default=Steps(), compare=False)
    settings: tuple[tuple[str, float | str | None], ...] = field(default=(), compare=False)
    """Beyond α and γ. None is for one that varies."""
    epsilons: tuple[float, ...] = field(default=(), compare=False)
    """The values of any variable that it calls epsilon."""
    remarks: tuple[str, ...] = field(default=(), compare=False)

    @property
    def on_policy(self) -> bool | None:
        kinds = {LEARNERS[name].on_policy for name in self.names}
        return kinds.pop() if len(kinds) == 1 else None

    @property
    def all_settings(self) -> dict[str, float | str | None]:
        alpha = {"alpha": self.steps.constant} if self.steps.at else {}
        return (
            {**alpha, "discount": self.discount, **dict(self.settings)}
            if self.names and self.discount
            else {}
        )

    @property
    def title(self) -> str:
        titles = [LEARNERS[name].title for name in self.names]
        return f"either {' or '.join(titles)}" if titles[1:] else "".join(titles)

    def __str__(self) -> str:
        """Such as `Q-learning, α 0.1, γ 0.99`."""
        parts = [self.title]
        for name, value in self.all_settings.items():
            symbol = SYMBOLS.get(name, name)
            if name == "alpha" and value is None:
                first, last = (f"{self.steps.sizes[end]:.3g}" for end in (0, -1))
                course = f"from {first} to {last}{' by visits' * (self.steps.by != 'moves')}"
                parts.append(f"α about {first}" if first == last else f"α {course}")
            elif value is not None:
                parts.append(
                    f"{value} {name}" if isinstance(value, str) else f"{symbol} {value:.6g}"
                )
        return ", ".join(parts)


UNKNOWN = Rule(is_unknown=True, remarks=("Its updates follow no rule that gridlab knows.",))
