"""A policy of your own. Try: gridlab 4x3 --learner examples/my_policy.py --learner q-learning"""

from math import exp

from rl_core import PolicyLearner


class Reinforce(PolicyLearner):
    """REINFORCE, with a softmax over a table of preferences."""

    alpha = 0.05

    def prepare(self):
        self.theta, self.episode = self.by_action(), []

    def chances(self, s):
        weights = [exp(theta - max(self.theta[s])) for theta in self.theta[s]]  # cannot overflow
        return [weight / sum(weights) for weight in weights]

    def learn(self, s, a, r, s2):
        self.episode.append((s, a, r))

    def end_trial(self, s):
        g = 0
        for s, a, r in reversed(self.episode):
            g = r + self.gamma * g
            for b, pi in enumerate(self.chances(s)):
                gradient = (b == a) - pi
                self.theta[s][b] += self.alpha * g * gradient
        self.episode = []
