"""A learner of your own. Try: gridlab 4x3-walk --learner examples/my_agent.py --learner td"""

from rl_core import PassiveLearner, Setting


class TDLambda(PassiveLearner):
    """TD(λ): each surprise also corrects the cells visited shortly before."""

    settings = (Setting("fade", 0.5, "λ: how much blame reaches one move further back", 0, 1),)

    def prepare(self):
        self.blame = {}

    def learn(self, s, a, r, s2):
        surprise = r + self.gamma * self.u[s2] - self.u[s]
        self.blame[s] = 1.0
        for cell, share in self.blame.items():
            self.u[cell] += 0.05 * share * surprise
            self.blame[cell] = share * self.gamma * self.fade

    def end_trial(self, s):
        self.blame = {}
