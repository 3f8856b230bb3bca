"""A learner of your own. Try: gridlab 4x3-walk --learner examples/my_agent.py --learner td"""

from rl_core import PassiveLearner, Setting


class TDLambda(PassiveLearner):
    """TD(λ): each error also corrects the cells visited shortly before."""

    settings = (Setting("lam", 0.5, "λ: the share of a trace that is left after a move", 0, 1),)
    alpha = 0.05

    def prepare(self):
        self.e = {}  # the trace of each cell visited in this trial

    def learn(self, s, a, r, s2):
        error = r + self.gamma * self.u[s2] - self.u[s]
        self.e[s] = 1.0
        for cell in self.e:
            self.u[cell] += self.alpha * error * self.e[cell]
            self.e[cell] *= self.gamma * self.lam

    def end_trial(self, s):
        self.e = {}
