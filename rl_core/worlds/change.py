"""What becomes different in a world after some trials."""

from dataclasses import dataclass, fields

from rl_core.settings import Setting
from rl_core.worlds.marks import Grid

AFTER_TRIALS = Setting("after_trials", 1, "The trials before a change", low=1, whole=True)
MAX_CHANGES = 100
MAX_CHANGED_CELLS = 1_000_000
"""The map's cells times its changes. Each change is a world to compile and solve."""


@dataclass(frozen=True)
class Change:
    """What is None stays as it was."""

    after_trials: int
    grid: Grid | None = None
    step_reward: float | None = None
    noise: float | None = None
    wind: tuple[int, ...] | None = None

    @property
    def parts(self) -> dict[str, object]:
        """What it sets, by the names of a world's fields."""
        return {name: value for name in CHANGEABLE if (value := getattr(self, name)) is not None}


CHANGEABLE = tuple(field.name for field in fields(Change)[1:])
