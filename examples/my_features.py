"""Features of your own. Try: gridlab 4x3 --learner examples/my_features.py --learner linear-td"""

from rl_core import LinearTD


class Wary(LinearTD):
    """Linear TD that can also say that the cell beside the -1 is risky."""

    def features(self, s):
        x, y = self.cell(s)
        return {"1": 1, "x": x - 2.5, "y": y - 2, "pit": (x, y) == (3, 2)}
