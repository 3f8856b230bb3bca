"""The versions of a rule that a student may have meant: which α, which λ, which visits count.

A student need not declare these as settings, so any number in the file may be one. But where the
file calls a number α, no other is tried: with α = 0.1, a step of 0.9 is a mistake.
"""

from collections.abc import Iterator
from itertools import product

from rl_core.checking.numbers import Numbers
from rl_core.checking.rules import check_of
from rl_core.learning.about import Check
from rl_core.learning.learner import Learner
from rl_core.learning.recording.notation import symbol
from rl_core.learning.step_size import StepSizeSetting
from rl_core.numbers import exact
from rl_core.runs.spec import LearnerSpec
from rl_core.settings import Setting

MOST_NUMBERS = 12
"""Of each kind. The versions multiply."""
CONSTANT_ALPHA = "0.2"
"""For a learner whose own default will not do."""


def with_settings_for(against: LearnerSpec, student: LearnerSpec) -> LearnerSpec:
    """The student's learner with the settings that are required, and none that would hide a term.

    With α = 1 or λ = 0, say, half of a rule could be missing and make no difference.
    """
    for setting in against.kind.settings:
        if (own := _own_setting(student, setting.name)) is None:
            continue
        is_open = setting.name in check_of(against).open_settings
        if required := dict(against.typed).get(setting.name):
            student = student.with_setting(own.name, required)
        elif is_open and own.name not in dict(student.typed) and own.default_text() in ("0", "1"):
            is_step = isinstance(setting, StepSizeSetting)
            if own.allows(text := CONSTANT_ALPHA if is_step else setting.default_text()):
                student = student.with_setting(own.name, text)
    return student


def versions_of(
    against: LearnerSpec, student: LearnerSpec, learner: Learner
) -> Iterator[LearnerSpec]:
    """The likeliest first."""
    numbers, rule = Numbers(student.source, learner), check_of(against)
    options: dict[str, list[str]] = {}
    for setting in against.kind.settings:
        if setting.name in dict(against.typed):
            continue
        own = _own_setting(student, setting.name)
        declared = [student.text_of(own, learner.setup.world)] if own else []
        texts = [text for text in declared if setting.allows(text)]
        if setting.name in rule.open_settings:
            if not (texts and setting.choices):
                texts += [t for t in _guesses(setting, numbers, rule) if setting.allows(t)]
            options[setting.name] = list(dict.fromkeys(texts)) or [setting.default_text()]
        elif texts and texts != [setting.default_text()]:
            options[setting.name] = texts
    for texts_chosen in product(*options.values()):
        version = against
        for name, text in zip(options, texts_chosen, strict=True):
            version = version.with_setting(name, text)
        yield version


def _own_setting(student: LearnerSpec, name: str) -> Setting | None:
    """By its letter, so that `lam` is `lambda`."""
    return next((own for own in student.kind.settings if symbol(own.name) == symbol(name)), None)


def _guesses(setting: Setting, numbers: Numbers, rule: Check) -> list[str]:
    """Never the end of a range, where one rule becomes another: TD(λ) with λ = 0 is only TD."""
    if setting.choices:
        return [setting.default_text(), *setting.choices]
    named = numbers.called(setting.name)
    if setting.whole:
        return [str(count) for count in _counts(named) or _counts(numbers.all)]
    shares = [exact(x) for x in named or numbers.all if 0 < x < 1][:MOST_NUMBERS]
    if not isinstance(setting, StepSizeSetting):
        return shares
    counts = _counts(numbers.all)
    schedules = [f"{a}/({b}+n)" for a in counts for b in (a - 1, a)]
    if rule.averages:  # to divide by n + 1, or always by 2, is then a mean gone wrong
        return [*shares, "1/n", *schedules]
    return [*shares, "1/n", "1/(1+n)", *schedules, *(f"1/{a}" for a in counts if not named)]


def _counts(numbers: list[float]) -> list[int]:
    return [int(x) for x in numbers if x > 1 and x.is_integer()][:MOST_NUMBERS]
