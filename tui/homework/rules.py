"""Each rule as a sheet states it, and why some learners have no sheet."""

from dataclasses import dataclass, replace

from rl_core.errors import InputError
from rl_core.learning.traces import FADED
from rl_core.runs.spec import LearnerSpec


@dataclass(frozen=True)
class Rule:
    equations: tuple[str, ...]
    words: str
    """With {} round what depends on the learner's settings."""
    values: dict[str, str]
    """The learner's tables of values, each with its symbol."""
    counts: dict[str, str]
    counting: str
    """What n is, for a step size that depends on it."""
    decimals: int = 3


_U, _Q, _N = {"u": "U"}, {"q": "Q"}, {"n": "N"}
_EACH_UPDATE = "Before each update, add 1 to that entry's count N. Then n is the count."
_EACH_MOVE = "For each move, first add 1 to {0}. Then n is {0}."
_TRACED = "For each δ, first add 1 to {0}. Each entry's α takes that entry's own count as n."
_Q_LEARNING = "Q(s,a) ← Q(s,a) + α [ r + γ max Q(s',·) - Q(s,a) ]"
_MAX = "max Q(s',·) is the largest Q in s'."
_NEXT_ACTION = (
    "a' is the action of the next move, so each update is made one move late, "
    "or at once if the trial has ended."
)
RETURN = "G = r + γ G'"
_AT_THE_END = "Nothing is updated until a trial ends. G' is the G of the next move."
_BACKWARD = f"{_AT_THE_END} Work back from the trial's last move. {{visits}}"
_TRACES = (
    "λ = {lambda}. Every trace E is 0 when a trial begins. For each δ, multiply every trace by "
    f"γ λ, and drop any under {FADED}. Then {{traces}}, and update every entry that has a trace."
)
_SOFTMAX = "π(s,b) = exp θ(s,b) / Σ exp θ(s,·)"
_GRADIENT = (
    "Every action b in s is updated, with π as it was before any of them. I is 1 for the action "
    "taken, and 0 for the others. t counts a trial's moves from 0."
)

RULES = {
    "td": Rule(("U(s) ← U(s) + α [ r + γ U(s') - U(s) ]",), "", _U, _N, _EACH_UPDATE),
    "lms": Rule(("U(s) ← U(s) + α [ G - U(s) ]", RETURN), _BACKWARD, _U, _N, _EACH_UPDATE),
    "n-step-td": Rule(
        ("U(s) ← U(s) + α [ G - U(s) ]", "G = r + γ [ r + γ [ ... ] ] + γ^k U(reached)"),
        "G takes the k rewards of {steps} from s, and then the U of the cell reached, so each "
        "update waits for those moves. When a trial ends, the waiting cells are updated in order, "
        "each with the rewards that there are.",
        _U,
        {"visits": "N"},
        _EACH_UPDATE,
    ),
    "td-lambda": Rule(
        ("δ = r + γ U(s') - U(s)", "U(x) ← U(x) + α δ E(x)"),
        _TRACES,
        _U,
        _N,
        _TRACED.format("N(s)"),
    ),
    "linear-td": Rule(
        ("U(s) = Σ w_i x_i(s)", "w_i ← w_i + α [ r + γ U(s') - U(s) ] x_i(s)"),
        "Work out the bracket once for each move, before any weight changes.",
        {"w": "w"},
        _N,
        _EACH_MOVE.format("N(s)"),
        decimals=4,
    ),
    "q-learning": Rule((_Q_LEARNING,), _MAX, _Q, _N, _EACH_UPDATE),
    "sarsa": Rule(
        ("Q(s,a) ← Q(s,a) + α [ r + γ Q(s',a') - Q(s,a) ]",), _NEXT_ACTION, _Q, _N, _EACH_UPDATE
    ),
    "expected-sarsa": Rule(
        ("Q(s,a) ← Q(s,a) + α [ r + γ Σ π Q(s',·) - Q(s,a) ]",),
        "Σ π Q(s',·) weights each action's Q in s' by its chance π. {policy}",
        _Q,
        _N,
        _EACH_UPDATE,
    ),
    "double-q": Rule(
        ("Q1(s,a) ← Q1(s,a) + α [ r + γ Q2(s',a') - Q1(s,a) ]",),
        "a' is the action with the largest Q1 in s'. A coin decides which table learns from a "
        "move. If it is Q2, then 1 and 2 change places.",
        {"q1": "Q1", "q2": "Q2"},
        {"n1": "N1", "n2": "N2"},
        "Before each update, add 1 to that entry's count, N1 or N2. Then n is the count.",
    ),
    "monte-carlo": Rule(
        ("Q(s,a) ← Q(s,a) + α [ G - Q(s,a) ]", RETURN),
        _BACKWARD,
        _Q,
        _N,
        _EACH_UPDATE,
    ),
    "sarsa-lambda": Rule(
        ("δ = r + γ Q(s',a') - Q(s,a)", "Q(x,b) ← Q(x,b) + α δ E(x,b)"),
        f"{_NEXT_ACTION} {_TRACES}",
        _Q,
        _N,
        _TRACED.format("N(s,a)"),
    ),
    "dyna-q": Rule(
        (_Q_LEARNING,),
        f"{_MAX} After each move's own update, make the same update for each move that it replays.",
        _Q,
        _N,
        f"{_EACH_MOVE.format('N(s,a)')} A replay uses its own entry's count, and adds nothing.",
    ),
    "linear-q": Rule(
        ("Q(s,a) = Σ w_i x_i(s)", "w_i ← w_i + α [ r + γ max Q(s',·) - Q(s,a) ] x_i(s)"),
        f"Each action has weights of its own, and only those of a change. {_MAX} "
        "Work out the bracket once for each move, before any weight changes.",
        {"w": "w"},
        _N,
        _EACH_MOVE.format("N(s,a)"),
        decimals=4,
    ),
    "reinforce": Rule(
        ("θ(s,b) ← θ(s,b) + α γ^t G [ I - π(s,b) ]", RETURN, _SOFTMAX),
        f"{_AT_THE_END} Then take the trial's moves in order. {_GRADIENT}",
        {"theta": "θ"},
        _N,
        _EACH_MOVE.format("N(s)"),
        decimals=4,
    ),
    "actor-critic": Rule(
        (
            "δ = r + γ U(s') - U(s)",
            "θ(s,b) ← θ(s,b) + α γ^t δ [ I - π(s,b) ]",
            "U(s) ← U(s) + β δ",
            _SOFTMAX,
        ),
        _GRADIENT,
        {"theta": "θ", **_U},
        _N,
        _EACH_MOVE.format("N(s)"),
        decimals=4,
    ),
}
_WITH_BASELINE = replace(
    RULES["reinforce"],
    equations=(
        "θ(s,b) ← θ(s,b) + α γ^t [ G - U(s) ] [ I - π(s,b) ]",
        "U(s) ← U(s) + β [ G - U(s) ]",
        RETURN,
        _SOFTMAX,
    ),
    values={"theta": "θ", **_U},
)


def why_no_updates(spec: LearnerSpec) -> str:
    """Why none of its moves has an update to ask for, or "" if they do."""
    if spec.kind.knows_the_answer:
        return "it knows the answer, and learns nothing"
    if spec.plans:
        return "it makes no moves; 'gridlab train --trace' prints the working of its sweeps"
    return "it solves for every cell at once after each move" if spec.kind.solves else ""


def _why_no_sheet(spec: LearnerSpec, learner: object) -> str:
    if reason := why_no_updates(spec):
        return reason
    if not spec.is_built_in:
        return "a sheet can state only a built-in rule; try --quiz in the app"
    if spec.name == "prioritized-sweeping":
        return "its updates depend on a model and a queue built from all its past moves"
    if spec.name == "dyna-q" and getattr(learner, "bonus", False):
        return "its bonus depends on when each action was last tried; leave bonus at 0"
    if spec.name == "expected-sarsa":
        if (explore := getattr(learner, "explore", "")) in ("optimistic", "bonus"):
            return f"with explore={explore}, π depends on every action's tries; use explore=epsilon"
        if getattr(learner, "epsilon_schedule", None):
            return "π would change from trial to trial; give epsilon as a constant"
    return "" if spec.name in RULES else "its rule has no form for a sheet"


def rule_of(spec: LearnerSpec, learner: object) -> Rule:
    if reason := _why_no_sheet(spec, learner):
        raise InputError(f"{spec.name} cannot be worked by hand: {reason}")
    has_baseline = spec.name == "reinforce" and getattr(learner, "baseline", False)
    return _WITH_BASELINE if has_baseline else RULES[spec.name]
