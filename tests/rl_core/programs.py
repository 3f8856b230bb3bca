"""Programs such as students write round a Gymnasium environment, made from one template."""

from textwrap import dedent, indent

ONE_STEP = "Q[s][a] += alpha * (r + gamma * {future} - Q[s][a])"
TEMPLATE = """\
import random
from collections import defaultdict
import gymnasium as gym
import numpy as np

env = {env}
env.reset(seed=0)
random.seed(0)
np.random.seed(0)
n, actions = env.observation_space.n, env.action_space.n
alpha, gamma, epsilon = 0.3, 0.9, 0.3
{before}

def pick(Q, s):
    if {explores}:
        return {at_random}
    values = [{value} for b in range(actions)]
    return {greedy}

def train(trials):
    global alpha, epsilon
    Q = {table}
    N = np.zeros((n, actions))
    for trial in range(trials):
        s, _ = env.reset()
        a, kept = pick(Q, s), []
{each_trial}
        while True:
            s2, r, ended, cut, _ = env.step(a)
            N[s, a] += 1
            kept.append((s, a, r))
{learn}
            s, a = s2, a2
            if ended or cut:
                break
{end}
    return Q

Q = train({trials})
{after}
"""
SLIPPERY_CLIFF = 'gym.make("CliffWalking-v1", is_slippery=True, max_episode_steps=60)'
SMALL_LAKE = 'gym.make("FrozenLake-v1", desc=["SFF", "FHF", "FFG"], max_episode_steps=12)'


def program(learn=None, future="max(Q[s2])", picks_first=False, **parts):
    """`picks_first` chooses a' before the update, as SARSA must."""
    steps = [dedent(learn or ONE_STEP.format(future=future)), "a2 = pick(Q, s2)"]
    parts = {
        "env": SMALL_LAKE,
        "table": "np.zeros((n, actions))",
        "value": "Q[s][b]",
        "explores": "random.random() < epsilon",
        "at_random": "random.randrange(actions)",
        "greedy": "random.choice([b for b in range(actions) if values[b] == max(values)])",
        "trials": 150,
        **dict.fromkeys(("before", "after", "each_trial", "end"), ""),
        **parts,
    }
    parts["learn"] = indent("\n".join(steps[::-1] if picks_first else steps), " " * 12)
    for name in ("each_trial", "end"):
        parts[name] = indent(dedent(parts[name]), " " * 8)
    return TEMPLATE.format(**parts)


def sarsa(**parts):
    return program(future="Q[s2][a2]", picks_first=True, **parts)


def monte_carlo(counts="(s, a) not in [move[:2] for move in kept[:t]]", **parts):
    end = f"""
    g, seen = 0, set()
    for t in reversed(range(len(kept))):
        s, a, r = kept[t]
        g = r + gamma * g
        if {counts}:
            seen.add((s, a))
            visits[s, a] += 1
            Q[s][a] += (g - Q[s][a]) / visits[s, a]"""
    return program("pass", end=end, before="visits = defaultdict(int)", trials=400, **parts)


def traces(each_trial="E = np.zeros((n, actions))", update="Q += alpha * delta * E", **parts):
    learn = f"""
    delta = r + gamma * Q[s2][a2] - Q[s][a]
    E[s, a] += 1
    {update}
    E *= gamma * 0.5"""
    return program(learn, picks_first=True, each_trial=each_trial, **parts)


def expected(**parts):
    return program(future="((1 - epsilon) * max(Q[s2]) + epsilon * np.mean(Q[s2]))", **parts)


def masked(future, **parts):
    """By default it may take two of the four actions, and which two depends on the state."""
    usual = {"env": SLIPPERY_CLIFF, "before": "allowed = [[0, 1 + s % 3] for s in range(n)]"}
    return program(
        future=future,
        at_random="random.choice(allowed[s])",
        greedy="max(allowed[s], key=values.__getitem__)",
        **{**usual, "trials": 60, **parts},
    )


def masked_taxi(future="max(Q[s2][allowed[s2]])", settings="", **parts):
    allowed = "allowed = [env.unwrapped.action_mask(s).nonzero()[0] for s in range(n)]"
    return masked(future, env='gym.make("Taxi-v4")', before=f"{settings}\n{allowed}", **parts)


PAIRS = {
    "table": "defaultdict(float)",
    "value": "Q[s, b]",
    "learn": "Q[s, a] += alpha * (r + gamma * max(Q[s2, b] for b in range(actions)) - Q[s, a])",
}
DOUBLE = """
A, B = (Q, Q2) if random.random() < 0.5 else (Q2, Q)
A[s][a] += alpha * (r + gamma * B[s2][A[s2].argmax()] - A[s][a])"""
DYNA = """
model[s, a] = r, s2
for x, b in [(s, a), *random.choices([*model], k=3)]:
    Q[x][b] += alpha * (model[x, b][0] + gamma * max(Q[model[x, b][1]]) - Q[x][b])"""
LATE = """
if len(kept) > 1:
    x, b, paid = kept[-2]
    Q[x][b] += alpha * (paid + gamma * Q[s][a] - Q[x][b])
if ended:
    Q[s][a] += alpha * (r - Q[s][a])"""
TWO_STEPS = """
if len(kept) > 1:
    x, _, paid = kept[-2]
    Q[x] += alpha * (paid + gamma * r + gamma**2 * Q[s2] - Q[x])
if ended:
    Q[s] += alpha * (r - Q[s])"""
IN_A_BATCH = """
for t, (s, a, r) in enumerate(kept):
    totals[s, a] += sum(gamma**i * move[2] for i, move in enumerate(kept[t:]))
if trial == trials - 1:
    Q[:] = totals / N.clip(1)"""
TOTALS = "totals = np.zeros((n, actions))"
OF_V = {"table": "np.zeros(n)", "explores": "True", "trials": 400}
USUAL = "Q-learning, α 0.3, γ 0.9"

# Each with its rule as it should be told.
RIGHT = {
    "an array": (program(), USUAL),
    "states as text": (
        program(
            "Q[str(s)][a] += alpha * (r + gamma * max(Q[str(s2)]) - Q[str(s)][a])",
            table="defaultdict(lambda: np.zeros(actions))",
            value="Q[str(s)][b]",
        ),
        USUAL,
    ),
    "a large epsilon": (program(before="epsilon = 0.85", trials=600), USUAL),
    "an epsilon that has hardly fallen": (
        program(before="epsilon = 1.0", end="epsilon = 1 - trial / 3000", trials=400),
        USUAL,
    ),
    "rewards by the state": (
        program("r += s2 / 10\n" + ONE_STEP.format(future="max(Q[s2])"), trials=400),
        USUAL,
    ),
    "totals of returns": (
        monte_carlo(explores="True").replace("(g - Q[s][a]) / visits[s, a]", "g"),
        "Monte Carlo",
    ),
    "lists": (program(table="[[0.0] * actions for _ in range(n)]"), USUAL),
    "a dict of rows": (program(table="defaultdict(lambda: np.zeros(actions))"), USUAL),
    "a dict of dicts": (
        program(
            table="{s: dict.fromkeys(range(actions), 0) for s in range(n)}",
            future="max(Q[s2].values())",
        ),
        USUAL,
    ),
    "a dict of pairs": (program(**PAIRS), USUAL),
    "32 bits": (program(table="np.zeros((n, actions), np.float32)"), USUAL),
    "an optimistic dict": (
        program(table="defaultdict(lambda: np.ones(actions))", future="max(Q[s2]) * (not ended)"),
        USUAL,
    ),
    "a blend": (program("Q[s][a] = 0.7 * Q[s][a] + 0.3 * (r + gamma * max(Q[s2]))"), USUAL),
    "on a cliff": (program(env=SLIPPERY_CLIFF, trials=30), USUAL),
    "moving at random": (program(explores="True", trials=400), USUAL),
    "a warm softmax": (
        program(
            env='gym.make("Taxi-v4")',
            explores="False",
            greedy="random.choices(range(actions), np.exp(np.array(values) / 5))[0]",
            trials=100,
        ),
        USUAL,
    ),
    "a step by the trial": (program(end="alpha *= 0.99"), "Q-learning, α from "),
    "a step by the move": (
        program(f"alpha *= 0.999\n{ONE_STEP.format(future='max(Q[s2])')}"),
        "Q-learning, α from ",
    ),
    "a step by the visits": (
        program(f"alpha = N[s, a] ** -0.6\n{ONE_STEP.format(future='max(Q[s2])')}"),
        "by visits, γ 0.9",
    ),
    "rewards of its own": (
        program(f"r -= ended and not r\n{ONE_STEP.format(future='max(Q[s2])')}"),
        USUAL,
    ),
    "a goal that pays itself 0": (
        program(f"r = r - 1\n{ONE_STEP.format(future='max(Q[s2])')}"),
        USUAL,
    ),
    "a mask that it explores within": (
        masked_taxi(
            "max(Q[s2][allowed[s2]]) * (not ended)",
            settings="epsilon = 0.7",
            table="np.full((n, actions), -10.0)",
            trials=200,
        ),
        USUAL,
    ),
    "a mask": (masked("max(Q[s2][allowed[s2]])"), USUAL),
    "one seed, where there is no luck": (
        program(env='gym.make("CliffWalking-v1")', trials=40).replace(
            "= env.reset()", "= env.reset(seed=7)"
        ),
        USUAL,
    ),
    "a mask that a greedy agent hides": (
        masked_taxi(settings="alpha, epsilon = 0.5, 0.1", trials=900),
        "Q-learning, α 0.5, γ 0.9",
    ),
    "sarsa": (sarsa(), "SARSA, α 0.3, γ 0.9"),
    "a late sarsa": (program(LATE), "SARSA, α 0.3, γ 0.9"),
    "a greedy sarsa": (
        sarsa(env=SLIPPERY_CLIFF, explores="False", trials=20),
        "either Q-learning or SARSA, α 0.3",
    ),
    "expected sarsa": (expected(), "Expected SARSA, α 0.3, γ 0.9, ε 0.3"),
    "expected sarsa that settles": (
        expected(end="epsilon *= 0.99"),
        "Expected SARSA, α 0.3, γ 0.9",
    ),
    "monte carlo": (monte_carlo(), "γ 0.9, first visits"),
    "every visit": (monte_carlo("True"), "Monte Carlo control, α from "),
    "traces": (traces(), "SARSA(λ), α 0.3, γ 0.9, λ 0.5"),
    "a table made anew by each update": (
        traces(update="Q = Q + alpha * delta * E"),
        "SARSA(λ), α 0.3",
    ),
    "double q": (
        program(DOUBLE, before="Q2 = np.zeros((n, actions))", trials=300),
        "Double Q, α 0.3, γ 0.9",
    ),
    "dyna": (program(DYNA, before="model = {}"), "Dyna-Q, α 0.3, γ 0.9"),
    "dyna with falling steps": (
        program(
            f"alpha = 1 / (1 + N[s, a]){DYNA}", before="model = {}", env=SLIPPERY_CLIFF, trials=30
        ),
        "Dyna-Q, γ 0.9",
    ),
    "means that are taken once, at the end": (
        program("pass", end=IN_A_BATCH, before=TOTALS, explores="True", trials=600),
        "Monte Carlo control, γ 0.9",
    ),
    "td": (program("Q[s] += alpha * (r + gamma * Q[s2] - Q[s])", **OF_V), "TD, α 0.3, γ 0.9"),
    "two steps": (program(TWO_STEPS, **OF_V), "α 0.3, γ 0.9, n 2"),
}

# Each with some of the words that it should get.
WRONG = {
    "no discount": (program("Q[s][a] += alpha * (r + max(Q[s2]) - Q[s][a])"), "never uses γ"),
    "the wrong row": (
        program(future="max(Q[s])", env=SLIPPERY_CLIFF, trials=20),
        "reads max Q(s,·), where the rule reads max Q(s',·)",
    ),
    "alpha and gamma swapped": (
        program("Q[s][a] += gamma * (r + alpha * max(Q[s2]) - Q[s][a])"),
        "its α as the discount",
    ),
    "= for +=": (
        program(
            ONE_STEP.format(future="max(Q[s2])").replace("+=", "="), env=SLIPPERY_CLIFF, trials=20
        ),
        "where the rule adds that to it",
    ),
    "the future outside the bracket": (
        program("Q[s][a] += alpha * (r - Q[s][a]) + gamma * max(Q[s2])", trials=40),
        "and not by α times that",
    ),
    "a plain mean": (program(future="np.mean(Q[s2])", trials=300), "plain mean"),
    "the reward discounted, and not the return": (
        monte_carlo().replace("r + gamma * g", "g + gamma * r"),
        "It sums G + γ r",
    ),
    "returns summed forwards": (
        monte_carlo(env=SLIPPERY_CLIFF).replace("reversed(range(len(kept)))", "range(len(kept))"),
        "from a trial's first move on",
    ),
    "min": (program(future="min(Q[s2])", env=SLIPPERY_CLIFF, trials=20), "reads min Q(s',·)"),
    "the same action": (program(future="Q[s2][a]"), "reads Q(s',a),"),
    "argmax for max": (program(future="Q[s2].argmax()"), "an action's index"),
    "no subtraction": (
        program("Q[s][a] += alpha * (r + gamma * max(Q[s2]))", trials=40),
        "without taking Q(s,a) away",
    ),
    "no future": (
        program(future="0", env=SLIPPERY_CLIFF, trials=10),
        "leaves out the next state's value",
    ),
    "+= for =": (
        program("Q[s][a] += 0.7 * Q[s][a] + 0.3 * (r + gamma * max(Q[s2]))", trials=60),
        "It adds 0.7 Q(s,a) to Q(s,a)",
    ),
    "chances that do not sum to 1": (
        program(future="((1 - 1.25 * epsilon) * max(Q[s2]) + epsilon * np.mean(Q[s2]))"),
        "sum to 0.925",
    ),
    "an update outside the loop": (
        program(
            "x, b = s, a", end="Q[x][b] += alpha * (r - Q[x][b])", env=SLIPPERY_CLIFF, trials=30
        ),
        "Only the last move of a trial",
    ),
    "an a that never becomes a'": (
        sarsa(env=SLIPPERY_CLIFF, trials=6).replace("s, a = s2, a2", "s = s2"),
        "repeats its first action",
    ),
    "one seed for every trial": (
        program(env=SLIPPERY_CLIFF, trials=40).replace("= env.reset()", "= env.reset(seed=7)"),
        "the same seed for every trial",
    ),
    "done from the first trial on": (
        program(before="is_done = False", end="globals()['is_done'] = True").replace(
            "while True", "while not is_done"
        ),
        "resets 151 times, but moves in only one trial",
    ),
    "no update at an exit, under a mask": (
        masked_taxi(
            learn=f"if not ended: {ONE_STEP.format(future='max(Q[s2][allowed[s2]])')}", trials=100
        ),
        "no update at an exit",
    ),
    "totals from the last visit": (
        monte_carlo("(s, a) not in seen", explores="True").replace(
            "(g - Q[s][a]) / visits[s, a]", "g"
        ),
        "last visit",
    ),
    "a sign": (program(future="-max(Q[s2])"), "takes γ max Q(s',·) away"),
    "a bracket": (
        program("Q[s][a] += alpha * (r + gamma * (max(Q[s2]) - Q[s][a]))"),
        "misplaced bracket",
    ),
    "the wrong place": (
        program(
            "Q[s2][a] += alpha * (r + gamma * max(Q[s2]) - Q[s2][a])", env=SLIPPERY_CLIFF, trials=10
        ),
        "writes to Q(s',·)",
    ),
    "whole numbers": (program(table="np.zeros((n, actions), int)", trials=300), "whole numbers"),
    "one list for all rows": (program(table="[[0.0] * actions] * n"), "all the rows are one list"),
    "a new table each trial": (
        program(each_trial="Q = np.zeros((n, actions))", env=SLIPPERY_CLIFF, trials=20),
        "made anew in every trial",
    ),
    "a cut-off as an exit": (
        program(future="max(Q[s2]) * (not (ended or cut))"),
        "Only when a trial is cut off",
    ),
    "exits that are not 0": (program(table="np.random.rand(n, actions)"), "At an exit"),
    "an a' that it does not take": (program(future="Q[s2][pick(Q, s2)]"), "not always the action"),
    "a step that goes negative": (program(end="alpha -= 0.0025"), "falls below 0"),
    "learning that stops": (program(end="alpha *= trial < 30"), "after trial"),
    "the last visit for the first": (monte_carlo("(s, a) not in seen"), "last visit"),
    "traces that are kept": (
        traces("E = E if trial else np.zeros((n, actions))"),
        "second trial on",
    ),
    "traces that fade too soon": (
        traces(update="Q += alpha * delta * E * gamma * 0.5"),
        "fades its traces before",
    ),
    "traces that never fade": (
        traces().replace("E *= gamma * 0.5", "pass"),
        "a trace keeps 1 of itself, where γ λ is at most 0.9",
    ),
    "one error for all states": (
        program("Q += alpha * (r + gamma * Q[s2] - Q[s])", **OF_V),
        "changes every state alike",
    ),
    "double q with its tables' parts swapped": (
        program(
            DOUBLE.replace("B[s2][A[s2]", "A[s2][B[s2]"),
            before="Q2 = np.zeros((n, actions))",
            trials=300,
        ),
        "with a' picked by Q2",
    ),
    "a step that dies with the visits": (
        program(f"alpha = 0.7 ** N[s, a]\n{ONE_STEP.format(future='max(Q[s2])')}"),
        "died away within",
    ),
    "a mask in its choices alone": (
        masked("max(Q[s2]) * (not ended)", table="-np.random.rand(n, actions)"),
        "but not out of max Q(s',·)",
    ),
    "the worst action": (program(greedy="int(np.argmin(values))", trials=300), "values least"),
    "epsilon the wrong way round": (
        program(explores="random.random() > 0.15", trials=400),
        "as good as random",
    ),
    "an action that is never explored": (
        program(at_random="random.randrange(3)", trials=400),
        "never picks ↑",
    ),
    "exploring that ends at once": (
        program(explores="trial < 1", before="trial = 1", greedy="int(np.argmax(values))"),
        "and so never meets a reward",
    ),
}
