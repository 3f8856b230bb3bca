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


def n_steps(tail="self.u[s]", power="len(self.kept)"):
    return learner(
        "PassiveLearner",
        """
        self.kept.append((s, r))
        if len(self.kept) == 3:
            self.update(self.u[s2])""",
        f"""
        def update(self, tail):
            g = sum(self.gamma**i * r for i, (_, r) in enumerate(self.kept))
            g += self.gamma ** ({power}) * tail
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


def acting(
    explores="coin < self.eps", best="np.argmax(self.q[s])", any_="die % 4", eps="0.1", **more
):
    act = f"def act(self, s, coin, die):\n    return {any_} if {explores} else int({best})"
    return q_rule(step="0.1", more=f"eps = {eps}\n{act}", **more)


def by_trial(step):
    return q_rule(step=step, prepare="self.k = 0", end="self.k += 1")


def double_q(future="other[s2][best]"):
    return learner(
        "QLearner",
        f"""
        one, other = random.sample([self.q1, self.q2], 2)
        best = int(np.argmax(one[s2]))
        one[s][a] += 0.2 * (r + self.gamma * {future} - one[s][a])""",
        prepare="self.q1, self.q2 = self.by_action(), self.by_action()",
    )


def dyna(remembered="r, s2", gamma="self.gamma"):
    return learner(
        "QLearner",
        f"""
        self.seen[s, a] = {remembered}
        self.q[s][a] += 0.1 * (r + self.gamma * max(self.q[s2]) - self.q[s][a])
        for (s, a), (r, s2) in random.choices(list(self.seen.items()), k=5):
            self.q[s][a] += 0.1 * (r + {gamma} * max(self.q[s2]) - self.q[s][a])""",
        prepare="self.seen = {}",
    )


def reinforce(sign="+", gamma="self.gamma"):
    return learner(
        "PolicyLearner",
        "self.trial.append((s, a, r))",
        """
        def chances(self, s):
            weights = np.exp(self.h[s] - self.h[s].max())
            return weights / weights.sum()
        """,
        prepare="self.h, self.trial = np.zeros((self.n_states, 4)), []",
        end=f"""
        g = 0
        while self.trial:
            s, a, r = self.trial.pop()
            g = r + {gamma} * g
            self.h[s] {sign}= 0.1 * g * (np.eye(4)[a] - self.chances(s))""",
    )


def policy_iteration(pick="max"):
    return learner(
        "Planner",
        more=f"""
        def q(self, s, a):
            return sum(p * (r + self.gamma * self.u[s2]) for p, s2, r in self.outcomes(s, a))

        def sweep(self):
            states = range(self.n_states)
            policy = [{pick}(range(4), key=lambda a: self.q(s, a)) for s in states]
            for s in [*states] * 10:
                self.u[s] = self.q(s, policy[s])
        """,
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
        "an act of its own": acting(),
        "an act at random": acting("True"),
        "an epsilon that decays by the trial": acting(end="self.eps *= 0.99", eps="1"),
        "a tiny step": q_rule(step="1e-6"),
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
        "another table, and alpha as a number": learner(
            "QLearner",
            "self.Q[s, a] += self.alpha * (r + self.gamma * self.Q[s2].max() - self.Q[s, a])",
            prepare="self.Q = np.zeros((self.n_states, 4))",
        ),
        "counting in act": COUNTS_IN_ACT,
        "a step by the visits to s": counting("sum(self.n[s]) ** -0.6"),
    },
    "sarsa": {
        "early": early_sarsa(),
        "early, seldom exploring": early_sarsa(chance="0.02"),
        "early, with luck from the clock": early_sarsa(luck="random.Random()"),
        "late, with the mean at a cut-off": late_sarsa(
            "self.update(*self.last, np.dot(self.pi(s), self.q[s])); self.last = None"
        ),
        "late, with a step that falls before the last update": late_sarsa(
            "self.step *= 0.998; self.update(*self.last, max(self.q[s])); self.last = None"
        ).replace("0.5 *", "self.step *")
        + "\n    step = 0.5",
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
    "double-q": {"two tables": double_q()},
    "dyna-q": {"five replays": dyna()},
    "reinforce": {"last to first": reinforce()},
    "policy-iteration": {"ten sweeps a round": policy_iteration()},
}

# Each with some of the words that it should get.
WRONG = {
    "q-learning": {
        "no discount": (q_rule("r + max(self.q[s2])"), "never uses γ"),
        "the wrong row": (
            q_rule("r + self.gamma * max(self.q[s])"),
            "it reads max Q(s,·), where the rule reads max Q(s',·)",
        ),
        "min": (q_rule("r + self.gamma * min(self.q[s2])"), "it reads min Q(s',·), where"),
        "the same action": (q_rule("r + self.gamma * self.q[s2][a]"), "it reads Q(s',a), where"),
        "the discount squared": (
            q_rule("r + self.gamma**2 * max(self.q[s2])"),
            "what follows by 0.81, where γ is 0.9",
        ),
        "a new table each trial": (
            q_rule(end="self.q = self.by_action()"),
            "made anew in every trial",
        ),
        "counts that all runs share": (
            counting("1 / n").replace("self.n[s][a]", "N[s, a]") + "N = defaultdict(int)",
            "it keeps state outside self",
        ),
        "one list for all nine rows": (
            q_rule(prepare="self.q = [[0.0] * self.n_actions] * self.n_states"),
            "all the rows are one list",
        ),
        "no reward": (
            q_rule("self.gamma * max(self.q[s2])"),
            "never changes, though it meets rewards",
        ),
        "no future": (q_rule("r"), "leaves out the next state's value"),
        "a discounted reward": (q_rule("self.gamma * (r + max(self.q[s2]))"), "misplaced bracket"),
        "a discount of its own": (q_rule(more="gamma = 0.9"), "by 0.9, where γ is 0.75"),
        "a literal discount": (q_rule("r + 0.9 * max(self.q[s2])"), "by 0.9, where γ is 0.75"),
        "the reward's size": (q_rule("abs(r) + self.gamma * max(self.q[s2])"), "abs(r) where"),
        "never below 0": (q_rule("r + self.gamma * max(0, *self.q[s2])"), "max Q(s',·)"),
        "never below -1": (
            q_rule("r + self.gamma * max(-1, *self.q[s2])", "0.01"),
            "it has max(-1, max Q(s',·)) where the rule has max Q(s',·)",
        ),
        "a clipped target": (
            q_rule("max(-10, r + self.gamma * max(self.q[s2]))"),
            "it has max(-10, ",
        ),
        "no update without a reward": (
            q_rule(step="0.5 * (r != 0)"),
            "(frozen-lake",
        ),
        "no step": (learner("QLearner", "self.q[s][a] = r + self.gamma * max(self.q[s2])"), "α"),
        "alpha and 1 - alpha swapped": (
            q_rule(step="(1 - ALPHA)") + "ALPHA, DECAY = 0.1, 0.9",
            "swaps α and 1 - α",
        ),
        "self.alpha and 1 - self.alpha swapped": (
            q_rule(step="(1 - self.alpha)"),
            "swaps α and 1 - α: its step is 0.8, though alpha is 0.2",
        ),
        "alpha that grows": (
            q_rule(step="self.alpha", more="alpha = 0.4", end="self.alpha *= 2"),
            "over 1, from trial 3",
        ),
        "alpha that decays below 0": (
            q_rule(step="self.alpha", more="alpha = 0.4", end="self.alpha -= 0.9"),
            "below 0, by trial 2",
        ),
        "a step that grows with the count": (counting("n / (n + 1)"), "where the rule has α"),
        "a root of the count, no discount": (
            counting("n**-0.5").replace("self.gamma * ", ""),
            "γ",
        ),
        "no subtraction": (
            learner("QLearner", "self.q[s][a] += 0.5 * (r + self.gamma * max(self.q[s2]))"),
            "without taking Q(s,a) away",
        ),
        "the wrong place": (
            learner("QLearner", "self.q[s2][a] += 0.5 * (r - self.q[s2][a])"),
            "it writes Q(s',",
        ),
        "nothing": (learner("QLearner", "pass"), "its table never changes"),
        "no counting": (q_rule(step="self.alpha(self.n[s][a])"), "step size is over 1"),
        "whole numbers": (
            q_rule(prepare="self.q = np.zeros((self.n_states, 4), int)"),
            "whole numbers",
        ),
        "put off, no discount": (put_off(gamma="1"), "γ"),
        "put off, backwards": (put_off("reversed(self.moves)"), "another value for max Q"),
        "sarsa": (early_sarsa(), "it follows SARSA, and not Q-learning"),
        "hidden by alpha = 1": (
            learner("QLearner", "self.q[s][a] = r + self.gamma * max(self.q[s2])", "alpha = 1"),
            "no step size",
        ),
        "an exit that is not 0": (
            q_rule(prepare="self.q = defaultdict(lambda: [2.0] * 4)").replace("self.q", "self.Q"),
            "at an exit it still adds the next state's value",
        ),
        "a blend, no discount": (
            learner("QLearner", "self.q[s][a] = 0.7 * self.q[s][a] + 0.3 * (r + max(self.q[s2]))"),
            "never uses γ",
        ),
        "a mean, no discount": (
            counting("1 / n").replace("self.gamma * ", ""),
            "never uses γ",
        ),
        "two steps, no discount": (
            learner(
                "QLearner",
                """
                target = r + max(self.q[s2])
                self.q[s][a] *= 1 - 0.1
                self.q[s][a] += 0.1 * target""",
            ),
            "never uses γ",
        ),
        "no way to tell": (COUNTS_IN_ACT.replace("die % 4", "3"), "explores too little"),
        "the worst action": (
            acting(best="np.argmin(self.q[s])"),
            "the action that it values least",
        ),
        "epsilon the wrong way round": (acting("coin > self.eps"), "as good as random"),
        "an action left out": (acting(any_="die % 3"), "exploring never picks ←"),
        "max for argmax": (acting(best="max(self.q[s])"), "act gave '-1'"),
        "an act that gets nowhere": (acting("True", any_="3"), "values least"),
        "a greedy act": (acting("False"), "never explores"),
        "epsilon that decays by the move": (
            acting("coin < self.fade()", eps="1").replace(
                "    def act",
                "    def fade(self): self.eps *= 0.9; return self.eps\n    def act",
            ),
            "stops exploring by move",
        ),
        "a step below 0 in the end": (by_trial("(0.5 - self.k / 1000)"), "below 0, by trial 5"),
        "a step that dies": (
            q_rule(step="self.lr", more="lr = 0.5") + "        self.lr *= 0.9",
            "step size has died away",
        ),
        "learning that stops in the middle of a trial": (
            q_rule(step="0.3 * (self.t < 700)", prepare="self.t = 0") + "        self.t += 1",
            "stops learning after trial",
        ),
        "learning that stops": (by_trial("0.5 * (self.k < 20)"), "stops learning after trial 20"),
        "a step that is constant, until it turns negative": (
            q_rule(step="(0.5 if self.t < 2500 else -0.5)", prepare="self.t = 0")
            + "        self.t += 1",
            "falls below 0",
        ),
        "no discount, and a tiny step": (q_rule("r + max(self.q[s2])", "1e-6"), "never uses γ"),
        "a cut-off as an exit": (
            q_rule(end="self.q[self.s][self.a] = self.old + 0.5 * (self.r - self.old)").replace(
                "s2):\n", "s2):\n        self.s, self.a, self.r, self.old = s, a, r, self.q[s][a]\n"
            ),
            "only when a trial is cut off",
        ),
        "passive": (td_rule(), "must extend QLearner"),
        "not a number": (q_rule("float('nan')"), "nan"),
        "another table, no discount": (
            learner(
                "QLearner",
                "self.values[s][a] += 0.5 * (r + max(self.values[s2]) - self.values[s][a])",
                prepare="self.values = self.by_action()",
            ),
            "never uses γ",
        ),
    },
    "sarsa": {
        "q-learning": (q_rule(), "it follows Q-learning, and not SARSA"),
        "early, no discount": (early_sarsa().replace("self.gamma * ", ""), "never uses γ"),
        "greedy q-learning": (q_rule(more=OWN_ACT), "it has max Q(s',·) where"),
        "an a' that it does not take": (
            early_sarsa("self.q[s2][self.pick(s2)]"),
            "not always the action that it then takes",
        ),
        "a cut-off as an exit": (
            late_sarsa("self.update(*self.last, 0); self.last = None"),
            "only when a trial is cut off",
        ),
        "no last update": (late_sarsa("self.last = None"), "no update at an exit"),
        "a move kept past a cut-off": (
            late_sarsa("if self.is_exit(s):\n    self.update(*self.last, 0)\n    self.last = None"),
            "jumps, trial 2, move 1",
        ),
    },
    "expected-sarsa": {
        "q-learning": (q_rule(), "it follows Q-learning"),
        "a long sum, with γ inside it": (
            q_rule("r + self.gamma * sum(0.3 * value for value in self.q[s2])"),
            "by 1.08",
        ),
        "a plain mean": (q_rule("r + self.gamma * sum(self.q[s2]) / 4"), "Σ π Q(s',·)"),
    },
    "td": {
        "no discount": (td_rule("r + self.u[s2] - self.u[s]"), "never uses γ"),
        "the reward of the move before": (
            td_rule("self.r + self.gamma * self.u[s2] - self.u[s]", prepare="self.r = 0").replace(
                "- self.u[s])", "- self.u[s]); self.r = r"
            ),
            "(4x3, trial 1, move 1)",
        ),
        "a sign": (
            td_rule("r + self.gamma * self.u[s2] + self.u[s]"),
            "it has + where the rule has -",
        ),
    },
    "monte-carlo": {
        "returns summed forwards": (
            returns("""
            g = 0
            for s, a, r in self.trial:
                g = r + self.gamma * g
                self.q[s][a] += 0.1 * (g - self.q[s][a])"""),
            "from a trial's first move on",
        ),
        "moves kept between trials": (
            returns("""
            g = 0
            for s, a, r in reversed(self.trial):
                g = r + self.gamma * g
                self.q[s][a] += 0.1 * (g - self.q[s][a])
            return"""),
            "from the second trial on",
        ),
        "the last visit for the first": (
            returns("""
            g, seen = 0, set()
            for s, a, r in reversed(self.trial):
                g = r + self.gamma * g
                if (s, a) not in seen:
                    seen.add((s, a))
                    self.q[s][a] += 0.1 * (g - self.q[s][a])"""),
            "an entry's last visit",
        ),
    },
    "lms": {
        "a count that is one too high": (
            totals(count="self.count[s] + 1"),
            "it has total(s) / [ count(s) + 1 ] where",
        ),
        "no discount": (totals("r + g"), "never uses γ"),
    },
    "td-lambda": {
        "only td": (td_rule(), "it follows TD"),
        "no discount in the trace": (traces(fade="self.decay"), "fade by 0.7 whatever γ is"),
        "traces kept between trials": (traces(end="pass"), "as if traces or moves were kept"),
    },
    "n-step-td": {
        "a step more than its n": (n_steps().replace("== 3", "> N") + "N = 3\nK = 4", "out by one"),
        "one more than a large n": (n_steps().replace("== 3", "> N") + "N = 8", "out by one"),
        "only td": (td_rule(), "it follows TD"),
        "a cut-off as an exit": (n_steps("0"), "at a cut-off"),
        "a power that is one short": (n_steps(power="len(self.kept) - 1"), "γ^2, and not by γ^3"),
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
    "double-q": {
        "its own best": (double_q("one[s2][best]"), "of the table that it updates"),
        "one table": (q_rule(), "it follows q-learning, and not double-q"),
        "γ written in": (double_q().replace("self.gamma", "0.9"), "by 0.9, where γ is 0.75"),
    },
    "dyna-q": {
        "no replays": (q_rule(), "it follows q-learning, and not dyna-q"),
        "γ written in": (dyna().replace("self.gamma", "0.9"), "by 0.9, where γ is 0.75"),
        "γ written into replays": (dyna(gamma="0.9"), "off the best utilities"),
        "a model of s": (dyna("r, s"), "off the best utilities"),
        "no discount in replays": (dyna(gamma="1"), "off the best utilities"),
    },
    "reinforce": {
        "downhill": (reinforce("-"), "no better than a random walk"),
        "a discount of its own": (reinforce(gamma="0.99"), "never uses self.gamma"),
    },
    "policy-iteration": {"the worst policy": (policy_iteration("min"), "off the best utilities")},
    "adp": {"another discount": (adp("0.5"), "becomes")},
    "actor-critic": {"no gradient": (actor_critic("b == a"), "[ 1 - π(")},
    "linear-td": {"no discount": (linear("self.u[s2]"), "it lacks γ")},
}
