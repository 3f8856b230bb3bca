"""Measures the settings that a class uses, by what it does: which α, which λ, which n.

That lets no mistake through, as it must then agree with the rule under them in every case.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise, product

import numpy as np

from rl_core.arrays import Floats
from rl_core.checking.cases import check_of
from rl_core.checking.matching import MeasuredSteps, Version
from rl_core.checking.student_run import StudentRun, measured_steps, started, usual_name
from rl_core.learners.parts.about import Check
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.step_size import StepSize, StepSizeSetting
from rl_core.numbers import exact
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import Run
from rl_core.settings import Setting

CONSTANT_ALPHA = "0.2"
"""The α to give a learner whose own default cannot be used in a check."""
ROUNDING = 2e-6
"""Room for the rounding error of 32-bit floats."""
LONGEST_N = 32


def with_settings_for(rule: LearnerSpec, student: LearnerSpec) -> LearnerSpec:
    """The student's learner with the settings that are required, and none that would hide a term.

    With α = 1 or λ = 0, say, half of a rule could be missing and make no difference.
    """
    open_settings = check_of(rule).open_settings
    for setting in rule.kind.settings:
        if (own := _own_setting(student, setting.name)) is None:
            continue
        is_open = setting.name in open_settings and own.name not in dict(student.typed)
        if required := dict(rule.typed).get(setting.name):
            student = student.with_setting(own.name, required)
        elif is_open and own.default_text() in ("0", "1"):
            is_step = isinstance(setting, StepSizeSetting)
            if own.allows(text := CONSTANT_ALPHA if is_step else setting.default_text()):
                student = student.with_setting(own.name, text)
    return student


def _own_setting(student: LearnerSpec, name: str) -> Setting | None:
    """The student's setting that stands for `name`, as `lam` does for `lambda`."""
    return next((own for own in student.kind.settings if usual_name(own.name) == name), None)


def versions_of(rule: LearnerSpec, run: StudentRun) -> Iterator[Version]:
    """The rule as the student may have meant it, likeliest first."""
    student, free = run.spec, [s for s in rule.kind.settings if s.name not in dict(rule.typed)]
    check, options = check_of(rule), dict[str, list[str]]()
    for setting in free:
        own = _own_setting(student, setting.name)
        text = student.text_of(own, run.case.world) if own else ""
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
        for version in _with_its_steps(Version(spec), steps, run):
            others = [s for s in numbers if s.name not in steps]
            if all(_own_setting(student, s.name) for s in others):
                yield version
            for setting in others:
                yield (version := _fitted(version, setting, run))
            if decaying := _decays_in(run, [s.name for s in numbers]):
                yield version._replace(decaying=decaying)


def _with_its_steps(version: Version, names: list[str], run: StudentRun) -> Iterator[Version]:
    """The version with each likely α and β, for those of them that are in `names`."""
    check = check_of(version.spec)
    measured = {name: run.step_sizes[name] for name in names if name in run.step_sizes}
    if issubclass(version.spec.kind, LinearLearner) and measured:  # weights move by α times x
        whole = started(run.case, version.spec.with_setting("alpha", "1"))
        gain = measured_steps(whole, whole.copy(), 1)["alpha"][0]
        measured["alpha"] = [step / gain for step in measured["alpha"]]
    texts = {name: _as_typed(steps, check) for name, steps in measured.items()}
    for name, text in texts.items():
        version = version.with_setting(name, text) if text else version
    if "alpha" not in names or texts.get("alpha"):
        yield version
    steps = measured.get("alpha", [0.0])
    if _falls(steps) and steps[-1] < steps[0] - ROUNDING:
        # A mean that divides by n + 1 is a mistake, though its step falls with the visits.
        for by in ("trials",) if check.averages else ("visits", "trials", "moves"):
            yield version._replace(steps=MeasuredSteps(tuple(steps), by))
    if "alpha" in names and not texts.get("alpha"):
        alpha = next(each for each in version.spec.kind.settings if each.name == "alpha")
        if alpha.allows(first := exact(_shortest(steps[0], ROUNDING))) and not check.averages:
            yield version.with_setting("alpha", first)  # a mistake may distort the later steps
        else:
            yield from (version.with_setting("alpha", "1/n"), version)
            yield from () if measured else [_fitted(version, alpha, run)]


def has_a_plain_step(rule: LearnerSpec, run: StudentRun, later: Run) -> bool:
    """Whether any step size starts as a constant or a/(b+n), and is still from 0 to 1 `later`."""
    if "alpha" not in check_of(rule).open_settings:
        return True
    steps = run.step_sizes.get("alpha", [])
    if not (steps and steps[0] and _as_typed([step / steps[0] for step in steps], check_of(rule))):
        return False
    return 0 < measured_steps(later.copy(), later.copy(), 1).get("alpha", [0])[0] <= 1


def _as_typed(steps: list[float], check: Check) -> str:
    """A constant, or a/(b+n), if the steps are one. Otherwise empty."""
    first, later = steps[0], steps[9]
    texts = [exact(_shortest(first, ROUNDING))]
    if first > later > 0:
        b = round((10 * later - first) / (first - later), 2)
        a = exact(_shortest(first * (b + 1), ROUNDING))
        if not (check.averages and a == "1" and b):  # a mean that divides by n + b is a mistake
            texts.append(f"{a}/({exact(b)}+n)" if b else f"{a}/n")
    setting = StepSizeSetting("alpha", 1, "")
    for text in filter(setting.allows, texts):
        if np.allclose([*map(setting.parse(text), range(1, len(steps) + 1))], steps, 1e-4, 0):
            return text
    return ""


def _shortest(number: float, tolerance: float) -> float:
    """The number with the fewest digits that is within this share of it."""
    near = (float(f"{number:.{digits}g}") for digits in range(1, 8))
    return next((x for x in near if abs(x - number) <= tolerance * abs(number)), number)


def _falls(steps: list[float]) -> bool:
    """Whether these are step sizes, and none is larger than the one before."""
    is_in_range = all(step > 0 for step in steps[:10])  # later ones may be lost in rounding
    return is_in_range and all(
        0 <= after <= before + ROUNDING for before, after in pairwise([1.0, *steps])
    )


def _decays_in(run: StudentRun, free: list[str]) -> tuple[tuple[str, str], ...]:
    """The settings that it lowers from trial to trial, each with its own name for it."""
    decays = {}
    for own in sorted({name for trial in run.trials for name in trial.settings}):
        values = [trial.settings[own] for trial in run.trials if own in trial.settings]
        course = [value(1) if isinstance(value, StepSize) else value for value in values]
        if len(set(course)) > 1 and _falls(course) and usual_name(own) in free:
            decays[usual_name(own)] = own
    return tuple(decays.items())


def _fitted(version: Version, setting: Setting, run: StudentRun) -> Version:
    """With the value that brings the rule nearest, in the first trials that the setting affects.

    It is never an end of the range, where one rule becomes another, as TD(0) is plain TD.
    """

    @cache
    def gaps(x: float, trials: int) -> Floats:
        tried = version.with_setting(setting.name, exact(x))
        rules = tried.started_like(run)
        found = [trial.values - tried.play(rules, trial) for trial in run.trials[:trials]]
        return np.nan_to_num(found, posinf=0, neginf=0).ravel()

    if not run.trials:
        return version
    if setting.whole:  # by logarithms, so that entries that agree count for most
        n = min(range(2, LONGEST_N), key=lambda n: np.log(abs(gaps(n, 2)) + 1e-9).sum())
        return version.with_setting(setting.name, str(n))
    tolerance = check_of(version.spec).tolerance
    older, x, highest = 0.3, 0.6, 1 if setting.name == "alpha" else setting.high
    trials = next((k for k in (1, 2, 4) if (gaps(older, k) != gaps(x, k)).any()), len(run.trials))
    for _ in range(20):  # the secant method
        slope = (gaps(x, trials) - gaps(older, trials)) / (x - older)
        step = float(gaps(x, trials) @ slope / (slope @ slope)) if slope.any() else 0.0
        older, x = x, min(max(x - np.nan_to_num(step), 10 * tolerance), highest - 1e-2)
        if abs(x - older) < 1e-9:
            break
    return version.with_setting(setting.name, exact(_shortest(x, tolerance / 4)))
