"""A student who has a sheet in Markdown, the textbook and a calculator, and nothing of gridlab."""

import re
from collections import defaultdict
from fractions import Fraction
from math import exp, floor

ARROWS = "↑↗→↘↓↙←↖○"


def tables(page):
    """Each as a list of rows, and each row by its column's heading."""
    for block in page.split("\n\n"):
        if block.startswith("|"):
            lines = block.strip().splitlines()
            head, _, *rows = ([cell.strip() for cell in line[1:-1].split(" | ")] for line in lines)
            yield [dict(zip(head, row, strict=True)) for row in rows]


def to_decimals(number, decimals):
    size = floor(abs(number) * 10**decimals + Fraction(1, 2))
    return Fraction(size if number > 0 else -size, 10**decimals)


class Student:
    """Reading an entry that the sheet does not give is a KeyError."""

    def __init__(self, sheet):
        self.sheet, self.title = sheet, re.match(r"# (.*):", sheet)[1]
        self.decimals = int(re.search(r"to (\d) decimals", sheet)[1])
        self.gamma = self.given("γ")
        _, *starting, self.moves, _ = tables(sheet)
        self.v, self.features = {}, {}
        for row in (row for table in starting for row in table):
            (name, place), *columns = row.items()
            for column, text in columns:
                if column.startswith("Features"):
                    pairs = (pair.split(": ") for pair in text.split("; "))
                    self.features[place] = {i: Fraction(x) for i, x in pairs}
                else:
                    entry = column.replace("(s)", place) if "(s)" in column else column
                    self.v[entry.replace(f"{name},", f"{place},").replace("[i]", f"[{place}]")] = (
                        Fraction(text)
                    )
        self.actions = [a for a in ARROWS if any(a in entry for entry in self.v)]
        self.trial, self.traces, self.answers = [], defaultdict(int), []

    def given(self, symbol):
        return Fraction(re.search(rf"{symbol} = ([\d./]*\d)[ ,.]", self.sheet)[1])

    def step(self, count, symbol="α"):
        if found := re.search(rf"{symbol} = ([\d.]+)/(?:n|\(([\d.]+)\+n\))", self.sheet):
            return Fraction(found[1]) / (Fraction(found[2] or 0) + self.v[count])
        if found := re.search(rf"{symbol} = max\(([\d.]+),([\d.]+)×([\d.]+)\\?\^n", self.sheet):
            floor, a, b = map(Fraction, found.groups())
            return max(floor, a * b ** self.v[count])
        return self.given(symbol)

    def count(self, entry):
        if entry in self.v:
            self.v[entry] += 1

    def add(self, entry, change):
        self.v[entry] += change
        self.answers.append((self.number, entry, to_decimals(self.v[entry], self.decimals)))

    def toward(self, table, place, target, counts=True):
        count = f"N{table[1:]}{place}"
        self.count(count if counts else None)
        self.add(table + place, self.step(count) * (target - self.v[table + place]))

    def row(self, table, s):
        actions = ["exit"] if f"{table}({s},exit)" in self.v else self.actions
        return {a: self.v[f"{table}({s},{a})"] for a in actions}

    def work(self):
        """Each (move, entry, new value)."""
        for move in self.moves:
            self.number, self.note = move["Move"], move.get("Then", "")
            end = re.search(r"is worth (\S+)\.", self.note)
            s, a, r, s2 = move["s"], move["a"], Fraction(move["r"]), move["s'"]
            self.left = end and Fraction(end[1])
            self.trial.append((s, a, r))
            RULES[self.title](self, s, a, r, s2)
            for number, entry, value in self.answers:
                if number == self.number:
                    self.v[entry] = value
            if end:
                self.trial, self.traces = [], defaultdict(int)
        return self.answers

    def target(self, r, next_value):
        return r + self.gamma * (next_value() if self.left is None else self.left)

    def returns(self, moves, g):
        """From the last move back."""
        for s, a, r in reversed(moves):
            g = r + self.gamma * g
            yield s, a, g

    def td(self, s, a, r, s2):
        self.one_step("U", s, self.target(r, lambda: self.v[f"U{s2}"]))

    def one_step(self, table, place, target):
        if "λ" not in self.title:
            self.toward(table, place, target)
            return
        self.count(f"N{place}")
        delta = target - self.v[table + place]
        faded = {x: e * self.gamma * self.given("λ") for x, e in self.traces.items()}
        self.traces = defaultdict(int, {x: e for x, e in faded.items() if e >= 0.0001})
        self.traces[place] = 1 if "Then set E" in self.sheet else self.traces[place] + 1
        for x, trace in self.traces.items():
            self.add(table + x, self.step(f"N{x}") * delta * trace)

    def n_step(self, s, a, r, s2):
        n = int(re.search(r"rewards of (\d+) move", self.sheet)[1])
        while self.trial and (len(self.trial) == n or self.left is not None):
            last = self.v[f"U{s2}"] if self.left is None else self.left
            *_, (oldest, _, g) = self.returns(self.trial, last)
            self.toward("U", oldest, g)
            del self.trial[0]

    def n_step_sarsa(self, s, a, r, s2):
        def update_oldest(moves, last):
            *_, (s0, a0, g) = self.returns(moves, last)
            self.toward("Q", f"({s0},{a0})", g)
            del self.trial[0]

        if len(self.trial) > int(re.search(r"rewards of (\d+) move", self.sheet)[1]):
            update_oldest(self.trial[:-1], self.v[f"Q({s},{a})"])
        while self.trial and self.left is not None:
            update_oldest(self.trial, self.left)

    def off_policy(self, s, a, r, s2):
        if self.left is None:
            return
        began, w = {s: self.row("Q", s) for s, _, _ in self.trial}, 1
        for s, a, g in self.returns(self.trial, self.left):
            q, c = f"Q({s},{a})", f"C({s},{a})"
            if "W G" in self.sheet:
                self.count(c)
                self.add(q, (w * g - self.v[q]) / self.v[c])
                w *= a == max(began[s], key=began[s].get)
            else:
                self.add(c, w)
                self.add(q, w / self.v[c] * (g - self.v[q]))
                if a != max(now := self.row("Q", s), key=now.get):
                    break
            w /= self.chances(began[s])[a]

    def exploring_q(self, s, a, r, s2):
        def max_f():
            tries = self.row("N", s2)
            return max(q + self.given("k") / (tries[b] + 1) for b, q in self.row("Q", s2).items())

        self.count(f"N({s},{a})")
        self.toward("Q", f"({s},{a})", self.target(r, max_f), counts=False)

    def monte_carlo(self, s, a, r, s2):
        if self.left is not None:
            places = [f"({s},{a})" if self.actions else s for s, a, _ in self.trial]
            for _, _, g in self.returns(self.trial, self.left):
                place = places.pop()
                if "Every visit" in self.sheet or place not in places:
                    self.toward("Q" if self.actions else "U", place, g)

    def q_learning(self, s, a, r, s2):
        self.toward("Q", f"({s},{a})", self.target(r, lambda: max(self.row("Q", s2).values())))
        replays = self.note.partition("s'): ")[2].removesuffix(".")
        for s, a, r, s2 in map(str.split, filter(None, replays.split("; "))):
            best = 0 if s2 == "end" else max(self.row("Q", s2).values())
            self.toward("Q", f"({s},{a})", Fraction(r) + self.gamma * best, counts=False)

    def sarsa(self, s, a, r, s2):
        if self.trial[1:]:
            s0, a0, r0 = self.trial[-2]
            self.one_step("Q", f"({s0},{a0})", r0 + self.gamma * self.v[f"Q({s},{a})"])
        if self.left is not None:
            self.one_step("Q", f"({s},{a})", r + self.gamma * self.left)

    def chances(self, q):
        if "τ" in self.sheet:
            weights = {a: exp(value / self.given("τ")) for a, value in q.items()}
            return {a: Fraction(weight / sum(weights.values())) for a, weight in weights.items()}
        best, epsilon = [a for a in q if q[a] == max(q.values())], self.given("ε")
        return {a: epsilon / len(q) + (1 - epsilon) * (a in best) / len(best) for a in q}

    def expected_sarsa(self, s, a, r, s2):
        def expected():
            q = self.row("Q", s2)
            return sum(chance * q[b] for b, chance in self.chances(q).items())

        self.toward("Q", f"({s},{a})", self.target(r, expected))

    def double_q(self, s, a, r, s2):
        own, other = ("Q1", "Q2") if "Q1 learns" in self.note else ("Q2", "Q1")

        def valued():
            q, tie = self.row(own, s2), re.search("tie goes to (.)", self.note)
            (best,) = [b for b in q if q[b] == max(q.values()) and (not tie or b == tie[1])]
            return self.row(other, s2)[best]

        self.toward(own, f"({s},{a})", self.target(r, valued))

    def linear(self, s, a, r, s2):
        def weight(i, ending):
            return f"w[{i}]" if i.startswith("exit") else f"w[{i}{ending}]"

        def value(s, ending):
            return sum(self.v[weight(i, ending)] * x for i, x in self.features[s].items())

        ending, count = (f",{a}", f"N({s},{a})") if self.actions else ("", f"N{s}")
        endings = [f",{b}" for b in self.actions] or [""]
        error = self.target(r, lambda: max(value(s2, each) for each in endings)) - value(s, ending)
        self.count(count)
        for i, x in self.features[s].items():
            self.add(weight(i, ending), self.step(count) * error * x)

    def gradient(self, t, s, a, target):
        has_u = f"U{s}" in self.v
        error = target - self.v[f"U{s}"] if has_u else target
        thetas = {} if a == "exit" else self.row("θ", s)
        weights = {b: Fraction(exp(theta)) for b, theta in thetas.items()}
        self.count(f"N{s}")
        for b, weight in weights.items():
            slope = (b == a) - weight / sum(weights.values())
            self.add(f"θ({s},{b})", self.step(f"N{s}") * self.gamma**t * error * slope)
        if has_u:
            self.add(f"U{s}", self.step(f"N{s}", "β") * error)

    def reinforce(self, s, a, r, s2):
        if self.left is not None:
            for t, move in enumerate([*self.returns(self.trial, self.left)][::-1]):
                self.gradient(t, *move)

    def actor_critic(self, s, a, r, s2):
        self.gradient(len(self.trial) - 1, s, a, self.target(r, lambda: self.v[f"U{s2}"]))


RULES = {
    **dict.fromkeys(("TD", "TD(λ)"), Student.td),
    **dict.fromkeys(("LMS", "Monte Carlo control"), Student.monte_carlo),
    **dict.fromkeys(("Q-learning", "Dyna-Q"), Student.q_learning),
    **dict.fromkeys(("SARSA", "SARSA(λ)"), Student.sarsa),
    **dict.fromkeys(("Linear TD", "Linear Q"), Student.linear),
    "n-step TD": Student.n_step,
    "n-step SARSA": Student.n_step_sarsa,
    "Off-policy MC": Student.off_policy,
    "Exploring Q": Student.exploring_q,
    "Expected SARSA": Student.expected_sarsa,
    "Double Q": Student.double_q,
    "REINFORCE": Student.reinforce,
    "Actor-critic": Student.actor_critic,
}
