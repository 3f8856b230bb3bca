"""Off-policy Monte Carlo control, by importance sampling (Sutton & Barto, sections 5.5 and 5.7).

weighted:  Q(s,a) ← Q(s,a) + W / (C(s,a) + W) [ G - Q(s,a) ],  and then  C(s,a) ← C(s,a) + W
ordinary:  C(s,a) ← C(s,a) + 1,  and then  Q(s,a) ← Q(s,a) + [ W G - Q(s,a) ] / C(s,a)

It explores, taking an action with the chance b(a|s), and learns the values of the greedy policy π.
G is the return that followed a move. W = Π π(a|s) / b(a|s), over the later moves, says how much
likelier π was to make them. So W is 0 before any move that was not greedy.

Weighted, it is the book's algorithm, in which π improves as it works back through a trial. Ordinary
weights keep π as the trial began, or a large W would make its own move greedy, and grow further.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.exploration import sheet_with_chances
from rl_core.learners.parts.own_views import Layer, moves_by_cell
from rl_core.learners.parts.q_learner import QLearner
from rl_core.settings import Setting

WEIGHTS = Setting(
    "weights",
    "weighted",
    "Whether Σ W G is divided by Σ W, or by the number of returns",
    choices=("weighted", "ordinary"),
)


class OffPolicyMC(QLearner):
    """Learns the greedy policy's values from the ends of trials in which it explored."""

    title, family = "Off-policy MC", about.Q_VALUES
    settings = (WEIGHTS,)
    check = about.Check(("weights", "epsilon"), has_cut_offs=False)
    on_policy, weighs_by_chances, keeps_moves_in = False, True, "trial"
    alpha = None  # type: ignore[assignment]  # a mean needs no step size
    weights: str

    def make_tables(self) -> None:
        super().make_tables()
        self.c = self.by_action()

    def prepare(self) -> None:
        self.trial: list[tuple[int, int, float, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        b = 1.0 if s in self.setup.model.learned_exits else self.pi(s)[a]  # an exit has one action
        self.trial.append((s, a, r, float(b)))
        self.n[s][a] += 1

    def end_trial(self, s: int) -> None:
        q, c, trial, self.trial = self.q, self.c, self.trial, []
        g, W = max(q[s]), 1.0  # G is 0 at an exit. After a cut-off, it stands for what was to come.
        pi = {s: self.greedy(s) for s, *_ in trial} if self.weights == "ordinary" else {}
        for s, a, r, b in reversed(trial):
            g = r + self.gamma * g
            if self.weights == "ordinary":
                c[s][a] += 1
                q[s][a] += (W * g - q[s][a]) / c[s][a]
            elif W:
                q[s][a] += W / (c[s][a] + W) * (g - q[s][a])
                c[s][a] += W
                pi[s] = self.greedy(s)
            else:
                break
            # b is 0 only for a move that it was given, and would never have made.
            W = W / b if a == pi[s] and b else 0.0

    def greedy(self, s: int) -> int:
        """π(s). The book breaks ties consistently, and here they go to the first action."""
        return int(self.choose_among(self.q[s], any_will_do=False, die=0))

    def read_variant(self) -> str:
        return f"{self.weights}, {super().read_variant()}"

    def read_layer_waiting(self) -> Layer:
        return moves_by_cell("waiting moves", self.trial, self.n_states)

    def read_sheet(self) -> about.Sheet | str:
        equations = ["Q(s,a) ← Q(s,a) + W / (C(s,a) + W) [ G - Q(s,a) ]", "C(s,a) ← C(s,a) + W"]
        then = "After a move's two updates, stop unless a now has the largest Q in s"
        if self.weights == "ordinary":
            equations = ["Q(s,a) ← Q(s,a) + [ W G - Q(s,a) ] / C(s,a)"]
            then = (
                "Before each update, add 1 to that entry's count C. After it, set W to 0 unless "
                "a had the largest Q in s as the trial began"
            )
        words = (
            f"{about.AT_THE_END} Work back from the trial's last move, with W = 1. {then}; a tie "
            "goes to the first in the table. Then divide W by the chance that a had."
        )
        sheet = about.Sheet((*equations, about.RETURN), words, {"q": "Q", "c": "C"})
        return sheet_with_chances(sheet, self)
