"""Q-learning with linear features (Russell & Norvig; CS188's approximate Q-learning).

Q(s,a) = Σ w_i x_i(s,a)
w_i ← w_i + α(N(s,a)) [ r + γ max over a' of Q(s',a') - Q(s,a) ] x_i(s,a)

`q[s][a]` works that sum out each time that it is read.
With the built-in features, each action has weights of its own.
"""

from rl_core.learning.linear import LinearQLearner


class LinearQ(LinearQLearner):
    """Q-learning on a few weights, so that each update moves every cell that looks alike."""

    title = "Linear Q"
    on_policy = False

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        q, w, n = self.q, self.w, self.n
        n[s][a] += 1.0
        error = r + self.gamma * max(q[s2]) - q[s][a]
        for i, x_i in self.x_of(s, a):
            w[i] += self.alpha(n[s][a]) * error * x_i
