"""Dyna-Q, and with a `bonus` Dyna-Q+ (Sutton & Barto, sections 8.2 and 8.3).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ max over a' of Q(s',a') - Q(s,a) ]
on each real move, and then on `planning` remembered ones: any pair tried so far, with one of the
outcomes seen there, drawn by their counts. Only real moves count in N.

Dyna-Q+ plans as if a move paid r + κ √τ, where τ counts the moves since it was last tried.

The book's model keeps only the last outcome of each pair, which is wrong where moves can slip. This
one counts them all, and starts a pair's counts again when they cannot explain what it does now. In
a world with no chance in it, that is the book's model. See `Memory`.
"""

from math import sqrt

from rl_core.learners.parts import about
from rl_core.learners.parts.own_views import Layer, largest_by_cell, moves_by_cell
from rl_core.learners.parts.q_learner import QLearner
from rl_core.learners.parts.replay_memory import Memory, Move
from rl_core.settings import Setting

PLANNING = Setting(
    "planning",
    10,
    "Remembered moves replayed after each real one",
    0,
    1000,
    5,
    whole=True,
    worth_trying="0,2,5,10,20",
)
BONUS = Setting(
    "bonus",
    0,
    "κ of Dyna-Q+, which draws it to moves long untried",
    0,
    1,
    0.0005,
    needs_some="planning",
    worth_trying="0,0.0001,0.001,0.01",
    title="Dyna-Q+",
)


class DynaQ(QLearner):
    """Q-learning that also replays moves from memory."""

    title, family = "Dyna-Q", about.LEARNED_MODEL
    settings = (PLANNING, BONUS)
    check = "it replays moves at random, so two correct ones differ"
    on_policy, bonus_in_target = False, "bonus"
    planning: int
    bonus: float

    def prepare(self) -> None:
        self.memory, self.planned = Memory(self.setup), list[Move]()
        self.kappa = self.bonus  # by the name that the equation shows

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        self.n[s][a] += 1.0
        self.update([(s, a, r, s2)])
        self.memory.add(s, a, r, s2, self.setup.world)
        if self.kappa:  # model untried actions as staying put for 0, so they earn a bonus too
            self.memory.suppose_untried_actions_stay(s)
        self.planned = moves = self.memory.recall(self.planning, self.random)
        if self.kappa:
            moves = [(s, a, r + self.bonus_for(s, a), s2) for s, a, r, s2 in moves]
        self.update(moves)

    def update(self, moves: list[Move]) -> None:
        q, n, alpha, gamma = self.q, self.n, self.alpha, self.gamma
        for s, a, r, s2 in moves:
            step = alpha(n[s][a] or 1.0)  # Dyna-Q+ also plans on actions with no tries
            q[s][a] += step * (r + gamma * max(q[s2]) - q[s][a])

    def bonus_for(self, s: int, a: int) -> float:
        root_tau = sqrt(self.memory.moves_since(s, a))
        return self.kappa * root_tau

    def forget_cell(self, s: int) -> None:
        super().forget_cell(s)
        self.memory.forget(s)

    def read_variant(self) -> str:
        return (f"Dyna-Q+: κ {self.kappa:g}, " if self.kappa else "") + super().read_variant()

    def read_layer_bonus(self) -> Layer:
        bonuses = ((s, self.bonus_for(s, a)) for s, a in self.memory.pairs())
        return largest_by_cell("bonus", bonuses, self.n_states)

    def read_layer_planned(self) -> Layer:
        return moves_by_cell("planned updates", self.planned, self.n_states)

    def read_sheet(self) -> about.Sheet | str:
        if self.bonus:
            return "its bonus depends on when each action was last tried; leave bonus at 0"
        replays = (
            "After each move's own update, make the same update for each move that it replays."
        )
        counts = "A replay uses its own entry's count, and adds nothing."
        return about.Sheet(
            ("Q(s,a) ← Q(s,a) + α [ r + γ max Q(s',·) - Q(s,a) ]",),
            f"{about.MAX_Q} {replays}",
            {"q": "Q"},
            counting=f"{about.counted_by_move('N(s,a)')} {counts}",
            replays="planned",
        )
