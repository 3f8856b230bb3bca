"""What Q learners share that plan with the moves that they remember."""

from collections.abc import Sequence
from typing import Any, ClassVar

from rl_core.learning.layers import Layer
from rl_core.learning.memory import Memory
from rl_core.learning.q_learner import QLearner
from rl_core.learning.sparse_layers import moves_by_cell
from rl_core.settings import Setting

PLANNING = Setting(
    "planning", 10, "Remembered moves replayed after each real one", 0, 1000, 5, whole=True
)


class ReplayingLearner(QLearner):
    """Keeps its model in `memory`, and in `planned` what it replayed after the last move."""

    settings: ClassVar[tuple[Setting, ...]] = (PLANNING,)
    on_policy: ClassVar[bool | None] = False
    planning: int
    memory: Memory
    planned: Sequence[tuple[Any, ...]] = ()

    def remember(self, s: int, a: int, r: float, s2: int) -> None:
        self.memory.add(s, a, r, s2, self.setup.world)

    def forget_cell(self, s: int) -> None:
        super().forget_cell(s)
        self.memory.forget(s)

    def read_layer_planned(self) -> Layer:
        return moves_by_cell("planned updates", self.planned, self.n_states)
