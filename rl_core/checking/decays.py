"""Versions of a rule that follow a learner's own α or ε, where it lowers them as it goes."""

from collections.abc import Iterator

from rl_core.checking.matching import STEPS_BY, Version
from rl_core.checking.numbers import letter
from rl_core.checking.rules import check_of
from rl_core.checking.step_sizes import falls, measured_steps
from rl_core.checking.trails import MAY_DECAY, Trail
from rl_core.checking.versions import CONSTANT_ALPHA
from rl_core.learning.linear import LinearLearner
from rl_core.learning.policy_learner import PolicyLearner
from rl_core.learning.step_size import StepSize
from rl_core.runs.spec import LearnerSpec


def with_decays(
    against: LearnerSpec, specs: list[LearnerSpec], trails: list[Trail]
) -> Iterator[Version]:
    """First with none, since what looks like a decay may be `self.alpha = 1 / n` at each move."""
    yield from map(Version, specs)
    free = {setting.name for setting in against.kind.settings} - dict(against.typed).keys()
    decaying = {name: own for name, own in _decays_in(trails).items() if name in free}
    if decaying:
        yield from _each(specs, Version(against, tuple(decaying.items())))
    is_a_table = not issubclass(against.kind, LinearLearner | PolicyLearner)
    may_measure = "alpha" in free and is_a_table and not check_of(against).averages
    if may_measure and (steps := measured_steps(trails[0].spec, trails[0].table)):
        others = tuple(pair for pair in decaying.items() if pair[0] != "alpha")
        for unit in STEPS_BY:
            yield from _each(specs, Version(against, others, steps, unit))


def _each(specs: list[LearnerSpec], version: Version) -> Iterator[Version]:
    """Those that differ only in a setting that is borrowed are one."""
    for name in version.borrowed:
        specs = [spec.with_setting(name, CONSTANT_ALPHA) for spec in specs]
    return (version._replace(spec=spec) for spec in dict.fromkeys(specs))


def _decays_in(trails: list[Trail]) -> dict[str, str]:
    """The settings that change from trial to trial, and the learner's names for them."""
    decays = {}
    for own in sorted({name for t in trails for trial in t.trials for name in trial.settings}):
        name, courses = MAY_DECAY[letter(own)], [_course_of(own, trail) for trail in trails]
        is_sound = falls if name == "alpha" else _are_chances
        if any(len(set(course)) > 1 for course in courses) and all(map(is_sound, courses)):
            decays[name] = own
    return decays


def _course_of(name: str, trail: Trail) -> list[float]:
    values = [trial.settings[name] for trial in trail.trials if name in trial.settings]
    return [value(1) if isinstance(value, StepSize) else value for value in values]


def _are_chances(values: list[float]) -> bool:
    return all(0 <= value <= 1 for value in values)
