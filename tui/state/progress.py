"""How far a run has got, without the run."""

from typing import NamedTuple

from rl_core.runs.run import Run
from rl_core.worlds.world import World


class Progress(NamedTuple):
    """Each is the attribute of `Run` that has its name."""

    world: World
    unit: str
    trials: int
    move: int
    moves: int
    s: int
    last_length: int
    total_return: float
    has_just_changed: bool
    ended: str

    @classmethod
    def of(cls, run: Run) -> "Progress":
        return cls(*(getattr(run, name) for name in cls._fields))
