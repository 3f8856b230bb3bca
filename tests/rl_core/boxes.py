"""Learners as a student would write them, from the boxes in Sutton & Barto."""

from collections import defaultdict

import numpy as np

from rl_core import PassiveLearner, Planner, QLearner, Setting


class MonteCarlo(QLearner):
    def prepare(self):
        self.episode = []

    def learn(self, s, a, r, s2):
        self.episode.append((s, a, r))

    def end_trial(self, s):
        g = 0
        for s, a, r in reversed(self.episode):
            g = r + self.gamma * g
            self.n[s][a] += 1
            self.q[s][a] += (g - self.q[s][a]) / self.n[s][a]
        self.episode = []


class DoubleQ(QLearner):
    alpha = 0.1

    def prepare(self):
        self.q1, self.q2 = ([[0] * self.n_actions for _ in range(self.n_states)] for _ in "12")

    def learn(self, s, a, r, s2):
        one, other = (self.q1, self.q2) if self.random.random() < 0.5 else (self.q2, self.q1)
        best = max(range(self.n_actions), key=lambda b: one[s2][b])
        one[s][a] += self.alpha * (r + self.gamma * other[s2][best] - one[s][a])
        self.q[s][a] = (self.q1[s][a] + self.q2[s][a]) / 2


class SarsaLambda(QLearner):
    """In numpy, and choosing its next action itself."""

    settings = (Setting("lam", 0.5, "λ"), Setting("alpha", 0.05, "α"))

    def prepare(self):
        self.q = np.zeros((self.n_states, self.n_actions))
        self.e, self.next_action = np.zeros_like(self.q), None

    def policy(self, s):
        if self.random.random() < self.epsilon:
            return self.random.randrange(self.n_actions)
        return self.random.choice(np.flatnonzero(self.q[s] == self.q[s].max()))

    def act(self, s, coin, die):
        return self.policy(s) if self.next_action is None else self.next_action

    def learn(self, s, a, r, s2):
        self.next_action = self.policy(s2)
        delta = r + self.gamma * self.q[s2, self.next_action] - self.q[s, a]
        self.e[s, a] = 1
        self.q += self.alpha * delta * self.e
        self.e *= self.gamma * self.lam

    def end_trial(self, s):
        self.e[:], self.next_action = 0, None


class ValueIteration(Planner):
    def sweep(self):
        for s in range(self.n_states):
            self.u[s] = max(
                sum(p * (r + self.gamma * self.u[s2]) for p, s2, r in self.outcomes(s, a))
                for a in range(self.n_actions)
            )


class InADict(QLearner):
    def prepare(self):
        self.q = defaultdict(lambda: [0.0] * 4)

    def learn(self, s, a, r, s2):
        self.q[s][a] = (1 - 0.5) * self.q[s][a] + 0.5 * (r + self.gamma * np.max(self.q[s2]))


class InAnArray(QLearner):
    def prepare(self):
        self.q = np.zeros((self.n_states, self.n_actions))

    def learn(self, s, a, r, s2):
        self.q[s][a] += 0.5 * (r + self.gamma * max(self.q[s2]) - self.q[s, a])


class OneWeight(PassiveLearner):
    def prepare(self):
        self.w = 0.0

    @property
    def u(self):
        return [0.0 if self.is_exit(s) else self.w for s in range(self.n_states)]

    def learn(self, s, a, r, s2):
        self.w += 0.5 * (r + self.u[s2] - self.u[s])


class NStep(QLearner):
    """Uses the names that gridlab might have wanted."""

    settings = (Setting("n", 1, "Steps", whole=True), Setting("gamma", 0.5, "Its own discount"))

    def prepare(self):
        self.policy = self.last = self.f = self.model = self.world = self.ops = self.max = None

    def learn(self, s, a, r, s2):
        self.last = self.n
        self.q[s][a] += 0.5 * (r + self.gamma**self.n * max(self.q[s2]) - self.q[s][a])
