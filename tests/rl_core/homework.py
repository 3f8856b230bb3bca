"""Files that a class might hand in, as text: right ones in many styles, and wrong ones."""

from pathlib import Path
from textwrap import dedent, indent

HEAD = """\
import random
from collections import defaultdict
from math import exp
import numpy as np
from rl_core import *
"""


def learner(base, learn=None, more="", prepare=None, end=None):
    """Each argument but `more` is the body of one method."""
    methods = {
        "prepare(self)": prepare,
        "learn(self, s, a, r, s2)": learn,
        "end_trial(self, s)": end,
    }
    parts = [f"def {m}:\n{indent(dedent(b), '    ')}\n" for m, b in methods.items() if b]
    return f"{HEAD}class Mine({base}):\n" + indent("\n".join([dedent(more), *parts]), "    ")


def saved(text, name="mine.py"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def q_rule(target="r + self.gamma * max(self.q[s2])", step="0.5", **others):
    return learner("QLearner", f"self.q[s][a] += {step} * ({target} - self.q[s][a])", **others)


def td_rule(error="r + self.gamma * self.u[s2] - self.u[s]", **others):
    return learner("PassiveLearner", f"self.u[s] += 0.3 * ({error})", **others)


def counting(step):
    return learner(
        "QLearner",
        f"""
        self.n[s][a] += 1
        n = self.n[s][a]
        self.q[s][a] += {step} * (r + self.gamma * max(self.q[s2]) - self.q[s][a])""",
    )


def put_off(order="self.moves", gamma="self.gamma"):
    return learner(
        "QLearner",
        "self.moves.append((s, a, r, s2))",
        prepare="self.moves = []",
        end=f"""
        for s, a, r, s2 in {order}:
            self.q[s][a] += 0.4 * (r + {gamma} * max(self.q[s2]) - self.q[s][a])
        self.moves = []""",
    )


def early_sarsa(future="self.q[s2][self.a2]", chance="0.2", luck="random"):
    return learner(
        "QLearner",
        f"""
        self.a2 = self.pick(s2)
        self.q[s][a] += 0.5 * (r + self.gamma * {future} - self.q[s][a])""",
        f"""
        def pick(self, s):
            if {luck}.random() < {chance}:
                return random.randrange(4)
            return int(np.argmax(self.q[s]))

        def act(self, s, coin, die):
            return self.pick(s) if self.a2 is None else self.a2
        """,
        prepare="self.a2 = None",
        end="self.a2 = None",
    )


def late_sarsa(end):
    return learner(
        "QLearner",
        """
        if self.last:
            self.update(*self.last, self.q[s][a])
        self.last = s, a, r""",
        """
        def update(self, s, a, r, future):
            self.q[s][a] += 0.5 * (r + self.gamma * future - self.q[s][a])
        """,
        prepare="self.last = None",
        end=end,
    )


def returns(end):
    keep = "self.trial.append((s, a, r))"
    end = dedent(end) + "\nself.trial = []"
    return learner("QLearner", keep, prepare="self.trial, self.all = [], {}", end=end)


def totals(g="r + self.gamma * g", count="self.count[s]"):
    return learner(
        "PassiveLearner",
        "self.trial.append((s, r))",
        prepare="self.trial, self.total, self.count = [], self.by_state(), self.by_state()",
        end=f"""
        g = 0
        while self.trial:
            s, r = self.trial.pop()
            g = {g}
            self.total[s] += g
            self.count[s] += 1
            self.u[s] = self.total[s] / ({count})""",
    )


def traces(fade="self.gamma * self.decay", end="self.z[:] = 0"):
    return learner(
        "PassiveLearner",
        f"""
        delta = r + self.gamma * self.u[s2] - self.u[s]
        self.z *= {fade}
        self.z[s] += 1
        self.u += 0.1 * delta * self.z""",
        "decay = 0.7",
        prepare="self.u, self.z = np.zeros(self.n_states), np.zeros(self.n_states)",
        end=end,
    )


def n_steps(tail="self.u[s]"):
    return learner(
        "PassiveLearner",
        """
        self.kept.append((s, r))
        if len(self.kept) == 3:
            self.update(self.u[s2])""",
        """
        def update(self, tail):
            g = sum(self.gamma**i * r for i, (_, r) in enumerate(self.kept))
            g += self.gamma ** len(self.kept) * tail
            s, _ = self.kept.pop(0)
            self.u[s] += 0.25 * (g - self.u[s])
        """,
        prepare="self.kept = []",
        end=f"while self.kept:\n    self.update({tail})",
    )


def sweeps(over="max", gamma="self.gamma", old="self.u", weight="1"):
    return learner(
        "Planner",
        more=f"""
        def sweep(self):
            old = {old}
            for s in range(self.n_states):
                self.u[s] = {over}(
                    {weight} * sum(p * (r + {gamma} * old[s2]) for p, s2, r in self.outcomes(s, a))
                    for a in range(self.n_actions)
                )
        """,
    )


def adp(gamma="self.gamma"):
    return learner(
        "PassiveLearner",
        "self.seen[s].append((r, s2))",
        prepare="self.seen = defaultdict(list)",
        end=f"""
        m, reward = np.zeros((self.n_states, self.n_states)), np.zeros(self.n_states)
        for s, seen in self.seen.items():
            for r, s2 in seen:
                m[s, s2] += 1 / len(seen)
                reward[s] += r / len(seen)
        self.u = np.linalg.solve(np.eye(self.n_states) - {gamma} * m, reward)""",
    )


def actor_critic(gradient="(b == a) - pi"):
    return learner(
        "PolicyLearner",
        f"""
        delta = r + self.gamma * self.u[s2] - self.u[s]
        self.u[s] += 0.3 * delta
        for b, pi in enumerate(self.chances(s)):
            self.h[s][b] += 0.05 * self.i * delta * ({gradient})
        self.i *= self.gamma""",
        """
        def chances(self, s):
            return [exp(h) / sum(map(exp, self.h[s])) for h in self.h[s]]
        """,
        prepare="self.h, self.u, self.i = self.by_action(), self.by_state(), 1.0",
        end="self.i = 1.0",
    )


def linear(future="self.gamma * self.u[s2]"):
    return learner(
        "LinearTD",
        f"""
        error = r + {future} - self.u[s]
        for i, x in self.x[s]:
            self.w[i] += self.alpha * error * x""",
    )


OWN_ACT = "def act(self, s, coin, die):\n    return int(np.argmax(self.q[s]))"
MEAN = "0.8 * max(self.q[s2]) + 0.2 * sum(self.q[s2]) / 4"
COUNTS_IN_ACT = learner(
    "QLearner",
    "self.q[s][a] += (r + self.gamma * max(self.q[s2]) - self.q[s][a]) / self.n[s][a]",
    "def act(self, s, coin, die):\n    self.n[s][die % 4] += 1\n    return die % 4",
)

RIGHT = {
    "q-learning": {
        "a literal step": q_rule(),
        "alpha as a number": q_rule(step="self.alpha"),
        "alpha in the class": q_rule(step="self.alpha", more="alpha = 0.3"),
        "alpha set in prepare": q_rule(step="self.alpha", prepare="self.alpha = 0.35"),
        "another name for alpha": q_rule(step="self.rate", prepare="self.rate = 1 / 3"),
        "alpha that decays": q_rule(step="self.alpha", more="alpha = 0.3", end="self.alpha *= 0.9"),
        "the schedule": counting("self.alpha(n)"),
        "a mean": counting("1 / n"),
        "a schedule of its own": counting("60 / (59 + n)"),
        "a step that is worked out": q_rule(step="(1 - 0.9)"),
        "a step in a global": q_rule(step="ALPHA") + "ALPHA = 3 / 8",
        "a step as a divisor": q_rule(step="1").replace("[a])", "[a]) / 10"),
        "a step among many numbers": q_rule(step="0.37")
        + f"TRIED = {[n / 100 for n in range(1, 30)]}",
        "a step that is passed in": learner(
            "QLearner",
            "self.move(s, a, r + self.gamma * max(self.q[s2]), 0.2)",
            """
            def move(self, s, a, target, alpha=0.1):
                self.q[s][a] += alpha * (target - self.q[s][a])
            """,
        ),
        "a root of the count": counting("n**-0.5"),
        "a mean with a floor": counting("max(0.1, 1 / n)"),
        "a step by the trial": q_rule(step="0.5 / self.k", prepare="self.k = 1", end="self.k += 1"),
        "a decay by another name": q_rule(step="self.lr", more="lr = 0.5", end="self.lr *= 0.9"),
        "a decay from 1": q_rule(
            step="self.alpha", prepare="self.alpha = 1", end="self.alpha *= 0.9"
        ),
        "a test of alpha": q_rule(step="self.alpha", prepare="assert 0 < self.alpha <= 1"),
        "a greedy act": q_rule(more=OWN_ACT),
        "an act that gets nowhere": q_rule(more="def act(self, s, coin, die):\n    return 3"),
        "an optimistic start": q_rule(prepare="self.q = np.ones((self.n_states, 4))"),
        "a random start": q_rule(prepare="self.q = np.random.rand(self.n_states, 4)"),
        "optimistic exploring": q_rule(more="explore = 'optimistic'"),
        "32 bits": q_rule(prepare="self.q = np.zeros((self.n_states, 4), np.float32)"),
        "a dict of rows": q_rule(prepare="self.q = defaultdict(lambda: [0.0] * 4)"),
        "an optimistic dict": q_rule(
            "r + (0 if self.is_exit(s2) else self.gamma * max(self.q[s2]))",
            prepare="self.q = defaultdict(lambda: [2.0] * 4)",
        ),
        "alpha = 1 by default": q_rule(step="self.alpha", more="alpha = 1"),
        "alpha as a scratch variable": counting("self.alpha").replace(
            "n = self.n[s][a]", "self.alpha = 1 / self.n[s][a]"
        ),
        "in two steps": learner(
            "QLearner",
            """
            target = r + self.gamma * max(self.q[s2])
            self.q[s][a] *= 1 - 0.1
            self.q[s][a] += 0.1 * target""",
        ),
        "a dict of dicts": learner(
            "QLearner",
            """
            best = max(self.q[s2][b] for b in range(4))
            self.q[s][a] += 0.5 * (r + self.gamma * best - self.q[s][a])""",
            "def act(self, s, coin, die):\n    return die % 4",
            prepare="self.q = defaultdict(lambda: defaultdict(float))",
        ),
        "a test for exits": q_rule("r + (0 if self.is_exit(s2) else self.gamma * max(self.q[s2]))"),
        "put off": put_off(),
        "exits apart": q_rule(
            more="def meet_exit(self, s, utility):\n    self.q[s] = [utility] * 4"
        ),
        "a blend, in a dict of pairs": learner(
            "QLearner",
            """
            best = max(self.q[s2, b] for b in range(4))
            self.q[s, a] = 0.7 * self.q[s, a] + 0.3 * (r + self.gamma * best)""",
            "def act(self, s, coin, die):\n    return die % 4",
            prepare="self.q = defaultdict(float)",
        ),
        "another table": learner(
            "QLearner",
            "self.Q[s, a] += 0.5 * (r + self.gamma * self.Q[s2].max() - self.Q[s, a])",
            prepare="self.Q = np.zeros((self.n_states, 4))",
        ),
        "counting in act": COUNTS_IN_ACT,
    },
    "sarsa": {
        "early": early_sarsa(),
        "early, seldom exploring": early_sarsa(chance="0.02"),
        "early, with luck from the clock": early_sarsa(luck="random.Random()"),
        "late, with the mean at a cut-off": late_sarsa(
            "self.update(*self.last, np.dot(self.pi(s), self.q[s])); self.last = None"
        ),
        "late, drawing a' at a cut-off": late_sarsa(
            "self.update(*self.last, random.choice(self.q[s])); self.last = None"
        ),
        "late, with nothing at a cut-off": late_sarsa(
            "if self.is_exit(s):\n    self.update(*self.last, 0)\nself.last = None"
        ),
    },
    "expected-sarsa": {
        "by pi": q_rule("r + self.gamma * np.dot(self.pi(s2), self.q[s2])"),
        "with an epsilon of its own": q_rule(f"r + self.gamma * ({MEAN})"),
        "with an eps that decays from 1": q_rule(
            "r + self.gamma * ((1 - self.eps) * max(self.q[s2]) + self.eps * np.mean(self.q[s2]))",
            prepare="self.eps = 1",
            end="self.eps *= 0.9",
        ),
        "with an epsilon that decays": q_rule(
            "r + self.gamma * np.dot(self.pi(s2), self.q[s2])", end="self.epsilon *= 0.9"
        ),
    },
    "td": {
        "plain": td_rule(),
        "in a dict": td_rule(prepare="self.u = defaultdict(float)"),
    },
    "monte-carlo": {
        "lists of returns": returns("""
            g = 0
            for t, (s, a, r) in reversed(list(enumerate(self.trial))):
                g = r + self.gamma * g
                if (s, a) not in [move[:2] for move in self.trial[:t]]:
                    self.all.setdefault((s, a), []).append(g)
                    self.q[s][a] = np.mean(self.all[s, a])"""),
        "first to last": returns("""
            for t, (s, a, _) in enumerate(self.trial):
                g = sum(self.gamma**i * move[2] for i, move in enumerate(self.trial[t:]))
                self.q[s][a] += 0.1 * (g - self.q[s][a])"""),
    },
    "lms": {"totals and counts": totals()},
    "td-lambda": {"in numpy": traces()},
    "n-step-td": {"three steps": n_steps()},
    "value-iteration": {"in place": sweeps(), "together": sweeps(old="list(self.u)")},
    "policy-evaluation": {"in place": sweeps("sum", weight="self.pi[s][a]")},
    "adp": {"solved after each trial": adp()},
    "actor-critic": {"the book's box": actor_critic()},
    "linear-td": {"plain": linear()},
}

# Each with some of the words that it should get.
WRONG = {
    "q-learning": {
        "no discount": (q_rule("r + max(self.q[s2])"), "yours never uses γ"),
        "the wrong row": (
            q_rule("r + self.gamma * max(self.q[s])"),
            "yours reads max Q(s,·) where the rule reads max Q(s',·)",
        ),
        "min": (q_rule("r + self.gamma * min(self.q[s2])"), "yours reads min Q(s',·) where"),
        "the same action": (q_rule("r + self.gamma * self.q[s2][a]"), "max Q(s"),
        "the discount squared": (
            q_rule("r + self.gamma**2 * max(self.q[s2])"),
            "the weight of max Q(s',·) is 0.405 in yours and 0.45 in the rule",
        ),
        "a new table each trial": (
            q_rule(end="self.q = self.by_action()"),
            "self.q ends every trial as it began",
        ),
        "counts that all runs share": (
            counting("1 / n").replace("self.n[s][a]", "N[s, a]") + "N = defaultdict(int)",
            "it keeps state outside self",
        ),
        "one list for all nine rows": (
            q_rule(prepare="self.q = [[0.0] * self.n_actions] * self.n_states"),
            "and 7 more, which the rule leaves as they are",
        ),
        "no reward": (q_rule("self.gamma * max(self.q[s2])"), "yours never uses r"),
        "no future": (q_rule("r"), "yours leaves out γ and max Q(s',·)"),
        "a discounted reward": (q_rule("self.gamma * (r + max(self.q[s2]))"), "the weight of r"),
        "a discount of its own": (q_rule(more="gamma = 0.9"), "γ is 0.9 in yours and 0.75 in"),
        "a literal discount": (q_rule("r + 0.9 * max(self.q[s2])"), "yours has 0.9 where"),
        "never below 0": (q_rule("r + self.gamma * max(0, *self.q[s2])"), "max Q(s',·)"),
        "never below -1": (
            q_rule("r + self.gamma * max(-1, *self.q[s2])", "0.01"),
            "yours has -1 where the rule has max Q(s',·)",
        ),
        "a clipped target": (
            q_rule("max(-10, r + self.gamma * max(self.q[s2]))"),
            "yours has -10 where",
        ),
        "no update without a reward": (
            q_rule(step="0.5 * (r != 0)"),
            "(frozen-lake",
        ),
        "no step": (learner("QLearner", "self.q[s][a] = r + self.gamma * max(self.q[s2])"), "α"),
        "alpha and 1 - alpha swapped": (
            q_rule(step="(1 - ALPHA)") + "ALPHA, DECAY = 0.1, 0.9",
            "yours has 0.9 where the rule has α",
        ),
        "alpha that grows": (
            q_rule(step="self.alpha", more="alpha = 0.4", end="self.alpha *= 2"),
            "α is 0.8 in yours and 0.4 in the rule",
        ),
        "alpha that decays below 0": (
            q_rule(step="self.alpha", more="alpha = 0.4", end="self.alpha -= 0.9"),
            "α is -0.5 in yours and 0.4 in the rule",
        ),
        "a step that grows with the count": (counting("n / (n + 1)"), ""),
        "a root of the count, no discount": (
            counting("n**-0.5").replace("self.gamma * ", ""),
            "γ",
        ),
        "no subtraction": (
            learner("QLearner", "self.q[s][a] += 0.5 * (r + self.gamma * max(self.q[s2]))"),
            "the weight of Q(s,a) is 1 in yours and 0.5 in the rule",
        ),
        "the wrong place": (
            learner("QLearner", "self.q[s2][a] += 0.5 * (r - self.q[s2][a])"),
            "yours writes Q(s',",
        ),
        "nothing": (learner("QLearner", "pass"), "updates it; self.q never changes"),
        "no counting": (q_rule(step="self.alpha(self.n[s][a])"), "α is 1.111 in yours and 1 in"),
        "one row for all": (q_rule(prepare="self.q = [[0.0] * 4] * self.n_states"), "yours"),
        "whole numbers": (q_rule(prepare="self.q = np.zeros((self.n_states, 4), int)"), "Q(s,a)"),
        "put off, no discount": (put_off(gamma="1"), "γ"),
        "put off, backwards": (put_off("reversed(self.moves)"), ""),
        "sarsa": (early_sarsa(), "where the rule reads max Q(s',·)"),
        "hidden by alpha = 1": (
            learner("QLearner", "self.q[s][a] = r + self.gamma * max(self.q[s2])", "alpha = 1"),
            "yours leaves out Q(s,a) and α",
        ),
        "an exit that is not 0": (
            q_rule(prepare="self.q = defaultdict(lambda: [2.0] * 4)"),
            "max Q(s',·)",
        ),
        "a blend, no discount": (
            learner("QLearner", "self.q[s][a] = 0.7 * self.q[s][a] + 0.3 * (r + max(self.q[s2]))"),
            "yours never uses γ (",
        ),
        "a mean, no discount": (
            counting("1 / n").replace("self.gamma * ", ""),
            "yours never uses γ (",
        ),
        "two steps, no discount": (
            learner(
                "QLearner",
                """
                target = r + max(self.q[s2])
                self.q[s][a] *= 1 - 0.1
                self.q[s][a] += 0.1 * target""",
            ),
            "yours never uses γ",
        ),
        "no way to tell": (COUNTS_IN_ACT.replace("die % 4", "3"), "explores too little"),
        "passive": (td_rule(), "must extend QLearner"),
        "not a number": (q_rule("float('nan')"), "nan"),
        "another table, no discount": (
            learner(
                "QLearner",
                "self.values[s][a] += 0.5 * (r + max(self.values[s2]) - self.values[s][a])",
                prepare="self.values = self.by_action()",
            ),
            "yours never uses γ (",
        ),
    },
    "sarsa": {
        "q-learning": (q_rule(), "yours reads max Q(s',·) where the rule reads Q(s',"),
        "early, no discount": (early_sarsa().replace("self.gamma * ", ""), "yours never uses γ ("),
        "greedy q-learning": (q_rule(more=OWN_ACT), "yours reads max Q(s"),
        "an a' that it does not take": (early_sarsa("self.q[s2][self.pick(s2)]"), "Q(s"),
        "a cut-off as an exit": (
            late_sarsa("self.update(*self.last, 0); self.last = None"),
            "jumps",
        ),
        "no last update": (late_sarsa("self.last = None"), "as it is"),
        "a move kept past a cut-off": (
            late_sarsa("if self.is_exit(s):\n    self.update(*self.last, 0)\n    self.last = None"),
            "jumps, trial 2, move 1",
        ),
    },
    "expected-sarsa": {
        "q-learning": (q_rule(), "Σ π Q(s',·)"),
        "a long sum, with γ inside it": (
            q_rule("r + self.gamma * sum(0.3 * value for value in self.q[s2])"),
            "yours has ",
        ),
        "a plain mean": (q_rule("r + self.gamma * sum(self.q[s2]) / 4"), "Σ π Q(s',·)"),
    },
    "td": {
        "no discount": (td_rule("r + self.u[s2] - self.u[s]"), "yours never uses γ"),
        "the reward of the move before": (
            td_rule("self.r + self.gamma * self.u[s2] - self.u[s]", prepare="self.r = 0").replace(
                "- self.u[s])", "- self.u[s]); self.r = r"
            ),
            "(4x3, trial 1, move 1)",
        ),
        "a sign": (td_rule("r + self.gamma * self.u[s2] + self.u[s]"), "the weight of U(s)"),
    },
    "monte-carlo": {
        "returns summed forwards": (
            returns("""
            g = 0
            for s, a, r in self.trial:
                g = r + self.gamma * g
                self.q[s][a] += 0.1 * (g - self.q[s][a])"""),
            "",
        ),
        # The first trial goes up from (1,1) at move 1, and again at move 4.
        "the last visit for the first": (
            returns("""
            g, seen = 0, set()
            for s, a, r in reversed(self.trial):
                g = r + self.gamma * g
                if (s, a) not in seen:
                    seen.add((s, a))
                    self.q[s][a] += 0.1 * (g - self.q[s][a])"""),
            "G is the return from move 4 in yours, and from move 1 in the rule",
        ),
    },
    # The first trial ends with two moves from (4,1), whose returns are -0.886 and -0.94.
    "lms": {
        "a count that is one too high": (
            totals(count="self.count[s] + 1"),
            "U(s) becomes -0.47 in yours and -0.94 in the rule",
        ),
        "no discount": (totals("r + g"), "U(s) becomes -0.96 in yours and -0.913 in the rule"),
    },
    "td-lambda": {
        "only td": (td_rule(), "as it is"),
        "no discount in the trace": (traces(fade="self.decay"), ""),
        "traces kept between trials": (traces(end="pass"), "trial 2"),
    },
    "n-step-td": {
        "a step more than its n": (n_steps().replace("== 3", "> N") + "N = 3\nK = 4", "U("),
        "only td": (td_rule(), ""),
        "a cut-off as an exit": (n_steps("0"), "jumps"),
    },
    "value-iteration": {
        "no discount": (sweeps(gamma="1"), "becomes"),
        "min": (sweeps("min"), "U(2,3) becomes"),
        "done when nothing rises": (
            sweeps(old="list(self.u)") + "        return max(np.subtract(self.u, old)) < 1e-4",
            "sweep 1 says that it is done, though it changed a value by 19",
        ),
        "done at once": (sweeps() + "        return True", "says that it is done"),
    },
    "adp": {"another discount": (adp("0.5"), "becomes")},
    "actor-critic": {"no gradient": (actor_critic("b == a"), "")},
    "linear-td": {"no discount": (linear("self.u[s2]"), "w[1] becomes")},
}
