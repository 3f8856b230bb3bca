"""Measures the settings that a class uses, by what it does: which α, which λ, which n.

That lets no mistake through, as it must then agree with the rule under them in every case.
"""

from collections.abc import Iterator
from itertools import islice, pairwise, product
from math import log

import numpy as np

from rl_core.arrays import Floats
from rl_core.checking.cases import CASES, MOST_MOVES
from rl_core.checking.matching import STEPS_BY, Measured, Version, replayed
from rl_core.checking.student_run import MAY_DECAY, StudentRun, letter, started, table_of
from rl_core.errors import InputError
from rl_core.learners.parts.about import Check
from rl_core.learners.parts.learner import teach
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.policy_learner import PolicyLearner, checked_chances
from rl_core.learners.parts.step_size import StepSize, StepSizeSetting
from rl_core.numbers import exact
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.settings import Setting

CONSTANT_ALPHA = "0.2"
"""The α to give a learner whose own default cannot be used in a check."""
ROUNDING = 2e-6
"""Room for the rounding error of 32-bit floats."""
LONGEST_N = 32


def with_settings_for(rule: LearnerSpec, check: Check, student: LearnerSpec) -> LearnerSpec:
    """The student's learner with the settings that are required, and none that would hide a term.

    With α = 1 or λ = 0, say, half of a rule could be missing and make no difference.
    """
    for setting in rule.kind.settings:
        if (own := _own_setting(student, setting.name)) is None:
            continue
        is_open = setting.name in check.open_settings and own.name not in dict(student.typed)
        if required := dict(rule.typed).get(setting.name):
            student = student.with_setting(own.name, required)
        elif is_open and own.default_text() in ("0", "1"):
            is_step = isinstance(setting, StepSizeSetting)
            if own.allows(text := CONSTANT_ALPHA if is_step else setting.default_text()):
                student = student.with_setting(own.name, text)
    return student


def _own_setting(student: LearnerSpec, name: str) -> Setting | None:
    """The student's setting with the same letter as `name`, so that `lam` matches `lambda`."""
    return next((own for own in student.kind.settings if letter(own.name) == letter(name)), None)


def versions_of(rule: LearnerSpec, check: Check, runs: list[StudentRun]) -> Iterator[Version]:
    """The rule as the student may have meant it, likeliest first."""
    student, free = runs[0].spec, [s for s in rule.kind.settings if s.name not in dict(rule.typed)]
    options: dict[str, list[str]] = {}
    for setting in free:
        own = _own_setting(student, setting.name)
        text = student.text_of(own, runs[0].case.world) if own else ""
        if own and setting.allows(text):
            if setting.name in check.open_settings or text != setting.default_text():
                rule = rule.with_setting(setting.name, text)
        elif setting.name in check.open_settings and setting.choices:
            options[setting.name] = [*dict.fromkeys([setting.default_text(), *setting.choices])]
    numbers = [s for s in free if s.name in check.open_settings and not s.choices]
    for chosen in product(*options.values()):
        spec = rule
        for name, text in zip(options, chosen, strict=True):
            spec = spec.with_setting(name, text)
        steps = [s.name for s in numbers if s.name in ("alpha", "beta")]
        for version in _with_its_steps(Version(spec), steps, check, runs):
            others = [s for s in numbers if s.name not in steps]
            if all(_own_setting(student, s.name) for s in others):
                yield version
            for setting in others:
                yield (version := _fitted(version, setting, check, runs[0]))
            if decaying := _decays_in(runs, [s.name for s in numbers]):
                yield version._replace(decaying=decaying)


# Step sizes. After a trial of one move, every rule has moved one estimate by α times its error.


def _with_its_steps(
    version: Version, names: list[str], check: Check, runs: list[StudentRun]
) -> Iterator[Version]:
    measured = _measured_steps(runs[0].spec) if names else {}
    if issubclass(version.spec.kind, LinearLearner) and measured:  # weights move by α times x
        gain = _measured_steps(version.spec.with_setting("alpha", "1"), 1)["alpha"][0]
        measured["alpha"] = [step / gain for step in measured["alpha"]]
    texts = {name: _as_typed(measured[name], check) for name in names if name in measured}
    for name, text in texts.items():
        version = version.with_setting(name, text) if text else version
    if "alpha" not in names or texts.get("alpha"):
        yield version._replace(keeps_to_alpha=bool(texts.get("alpha")))
    steps = measured.get("alpha", [0.0])
    if _falls(steps) and steps[-1] < steps[0] - ROUNDING:
        # A mean that divides by n + 1 is a mistake, though its step falls with the visits.
        for order in ("trials",) if check.averages else STEPS_BY:
            yield version._replace(steps=Measured(tuple(steps)), steps_by=order)
    if "alpha" in names and not texts.get("alpha"):
        alpha = next(each for each in version.spec.kind.settings if each.name == "alpha")
        if alpha.allows(first := exact(_shortest(steps[0], ROUNDING))) and not check.averages:
            yield version.with_setting("alpha", first)  # a mistake may have thrown the later ones
        else:
            yield from (version.with_setting("alpha", "1/n"), version)
            yield from () if measured else [_fitted(version, alpha, check, runs[0])]


def _measured_steps(student: LearnerSpec, count: int = MOST_MOVES) -> dict[str, list[float]]:
    """A twin is paid nothing meanwhile, so that what else is in its target cancels out."""
    run, twin, of_values, of_chances = (
        started(CASES[0], student),
        started(CASES[0], student),
        [],
        [],
    )
    is_exit, has_chances = run.world.model.is_exit, isinstance(run.learner, PolicyLearner)
    s, exit_state = int(np.argmin(is_exit)), int(np.argmax(is_exit))

    def state() -> tuple[float, Floats]:
        with student.guard():
            chances = checked_chances(run.learner, s) if has_chances else (1, 1)
        return (table_of(run) - table_of(twin))[s].item(0), np.array(chances).clip(1e-300)

    try:
        before, pi = state()
        for _ in range(count):
            r = 1.0 if before <= 0 else -1.0  # so that the error is never small
            with student.guard():
                teach(run.learner, s, 0, r, exit_state, 0.0, ends=True)
                teach(twin.learner, s, 0, 0.0, exit_state, 0.0, ends=True)
            after, new_pi = state()
            of_values.append((after - before) / (r - before))
            lead = log(new_pi[0] / new_pi[1]) - log(pi[0] / pi[1])  # θ(s,0) - θ(s,1) in a softmax
            of_chances.append(lead / ((r - before) * max(1 - pi[0] + pi[1], 1e-300)))
            before, pi = after, new_pi
    except InputError:  # it may need its own act to have been called
        return {}
    return {"alpha": of_chances, "beta": of_values} if has_chances else {"alpha": of_values}


def _as_typed(steps: list[float], check: Check) -> str:
    """A constant, or a/(b+n), if the steps are one. Otherwise empty."""
    first, later = steps[0], steps[9]
    texts = [exact(_shortest(first, ROUNDING))]
    if first > later > 0:
        b = round((10 * later - first) / (first - later), 2)
        a = exact(_shortest(first * (b + 1), ROUNDING))
        texts += [f"{a}/({exact(b)}+n)" if b else f"{a}/n"] * (
            not (check.averages and a == "1" and b)
        )
    setting = StepSizeSetting("alpha", 1, "")
    for text in filter(setting.allows, texts):
        if np.allclose([*map(setting.parse(text), range(1, len(steps) + 1))], steps, 1e-4, 0):
            return text
    return ""


def _shortest(number: float, tolerance: float) -> float:
    near = (float(f"{number:.{digits}g}") for digits in range(1, 8))
    return next((x for x in near if abs(x - number) <= tolerance * abs(number)), number)


def _falls(steps: list[float]) -> bool:
    """Whether these are step sizes, and none is larger than the one before."""
    is_in_range = all(step > 0 for step in steps[:10])  # later ones may be lost in rounding
    return is_in_range and all(
        0 <= after <= before + ROUNDING for before, after in pairwise([1.0, *steps])
    )


def _decays_in(runs: list[StudentRun], free: list[str]) -> tuple[tuple[str, str], ...]:
    """The settings that it lowers from trial to trial, each with its own name for it."""
    decays = {}
    for own in sorted({name for run in runs for trial in run.trials for name in trial.settings}):
        values = [trial.settings[own] for trial in runs[0].trials if own in trial.settings]
        course = [value(1) if isinstance(value, StepSize) else value for value in values]
        if len(set(course)) > 1 and _falls(course) and MAY_DECAY[letter(own)] in free:
            decays[MAY_DECAY[letter(own)]] = own
    return tuple(decays.items())


# Any other number is the one with which the rule comes nearest, in the first trial that it sways.


def _fitted(version: Version, setting: Setting, check: Check, run: StudentRun) -> Version:
    """Never a range's end, where one rule becomes another, as TD(0) is plain TD."""

    def gaps(x: float, trials: int) -> Floats:
        played = islice(replayed(run, version.with_setting(setting.name, exact(x))), trials)
        return np.nan_to_num([own - wanted for own, wanted in played], posinf=0, neginf=0).ravel()

    if not run.trials:
        return version
    if setting.whole:  # by logarithms, so that entries that agree count for most
        n = min(range(2, LONGEST_N), key=lambda n: np.log(abs(gaps(n, 2)) + 1e-9).sum())
        return version.with_setting(setting.name, str(n))
    older, x, highest = 0.3, 0.6, 1 if setting.name == "alpha" else setting.high
    trials = next((k for k in (1, 2, 4) if (gaps(older, k) != gaps(x, k)).any()), len(run.trials))
    for _ in range(20):  # the secant method
        slope = (gaps(x, trials) - gaps(older, trials)) / (x - older)
        step = float(gaps(x, trials) @ slope / (slope @ slope)) if slope.any() else 0.0
        older, x = x, min(max(x - np.nan_to_num(step), 10 * check.tolerance), highest - 1e-2)
        if abs(x - older) < 1e-9:
            break
    return version.with_setting(setting.name, exact(_shortest(x, check.tolerance / 4)))
