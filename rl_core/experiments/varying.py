"""Settings that take several values, and the combinations that they make with the learners."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from rl_core.errors import InputError, located, quoted, unknown
from rl_core.numbers import looks_like_a_number, parse_number
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.settings import Setting, as_text, split_at_commas
from rl_core.worlds.world import POLICY, WORLD_SETTINGS, World

MAX_COMBINATIONS = 1000
Value = int | float | str


@dataclass(frozen=True)
class Varied:
    key: str
    texts: tuple[str, ...]
    """Numbers come in rising order, and anything else as it was given."""

    def __str__(self) -> str:
        return f"{self.key}={','.join(self.texts)}"

    @property
    def values(self) -> list[Value]:
        return [value_of(text) for text in self.texts]

    @property
    def is_numeric(self) -> bool:
        return all(map(looks_like_a_number, self.texts))


AnyVaried = Mapping[str, object] | Sequence[Varied]


@dataclass(frozen=True)
class Combination:
    learner: int
    """Its place among the learners."""
    settings: Mapping[str, str]
    """The varied settings that this learner has, with their values."""
    spec: LearnerSpec


def value_of(text: str) -> Value:
    if not looks_like_a_number(text):
        return text
    number = parse_number(text)
    return int(number) if number.is_integer() else number


def parse_varied(text: str) -> Varied:
    key, equals, values = text.partition("=")
    if not (equals and key.strip()):
        raise InputError(f"vary: {quoted(text)} should be like alpha=0.1,0.2,0.4")
    return varied(key, values)


def varied(key: str, values: object) -> Varied:
    """From a list of values, or text with commas between them."""
    key = key.strip().replace("-", "_")
    key = "discount" if key == "gamma" else key
    values = split_at_commas(values) if isinstance(values, str) else values
    listed = values if isinstance(values, Iterable) else [values]
    texts = ["".join(as_text(value).lower().split()) for value in listed]
    with located(f"vary {key}"):
        if not (texts and all(texts)):
            raise InputError("a value is missing" if any(texts) else "there are no values")
        if all(map(looks_like_a_number, texts)):
            texts.sort(key=parse_number)
    return Varied(key, tuple(texts))


def as_varied(vary: AnyVaried) -> tuple[Varied, ...]:
    if isinstance(vary, Mapping):
        return tuple(varied(key, values) for key, values in vary.items())
    return tuple(vary)


def combinations(
    world: World, specs: Sequence[LearnerSpec], vary: Sequence[Varied]
) -> list[Combination]:
    """The last setting changes fastest. A learner is not varied in a setting that it lacks."""
    if vary and (count := _count(specs, vary)) > MAX_COMBINATIONS:
        raise InputError(f"vary: {count:,} combinations is past the limit of {MAX_COMBINATIONS:,}")
    for place, each in enumerate(vary):
        if any(each.key == earlier.key for earlier in vary[:place]):
            raise InputError(f"vary: {each.key} is given twice")
        _check(each, world, specs)

    made = []
    for learner, own in enumerate(_owned(spec, vary) for spec in specs):
        for texts in product(*(each.texts for each in own)):
            settings = {each.key: text for each, text in zip(own, texts, strict=True)}
            spec = specs[learner]
            if "noise" in settings:
                spec = _with_its_defaults_fixed(spec, world, settings)
            for key, text in settings.items():
                spec = spec.with_setting(key, text)
            made.append(Combination(learner, settings, spec))
    return made


def check_that_used(world: World, specs: Sequence[LearnerSpec], vary: Sequence[Varied]) -> None:
    """Refuse to vary a setting that can affect none of the learners."""
    made = combinations(world, specs, vary)
    for each in vary:
        if cause := why_unused(each.key, (c.spec for c in made if each.key in c.settings), world):
            raise InputError(f"vary: {each.key} changes nothing {cause}")


def _with_its_defaults_fixed(
    spec: LearnerSpec, world: World, settings: Mapping[str, str]
) -> LearnerSpec:
    """Some defaults depend on the noise, and a study of noise must not change the learner too."""
    noisy = world.with_settings(noise=settings["noise"])
    for setting in spec.kind.settings:
        if (usual := spec.text_of(setting, world)) != spec.text_of(setting, noisy):
            spec = spec.with_setting(setting.name, usual)
    return spec


def why_unused(key: str, specs: Iterable[LearnerSpec], world: World) -> str:
    """Why a setting can affect none of these learners. Empty if it can affect one."""
    causes = [spec.why_unused(key, world) for spec in specs]
    return causes[0] if causes and all(causes) else ""


def check_lines(specs: Sequence[LearnerSpec], vary: Sequence[Varied], most: int) -> None:
    """Refuse more curves against the last setting than a chart can tell apart."""
    if (count := _count(specs, vary[:-1])) > most:
        raise InputError(
            f"vary: that makes {count:,} curves, and {most} fit; the last setting is the x axis"
        )


def _count(specs: Sequence[LearnerSpec], vary: Sequence[Varied]) -> int:
    return sum(math.prod(len(each.texts) for each in _owned(spec, vary)) for spec in specs)


def _owned(spec: LearnerSpec, vary: Sequence[Varied]) -> list[Varied]:
    return [each for each in vary if each.key in _settings_of(spec)]


def _settings_of(spec: LearnerSpec) -> dict[str, Setting]:
    own = {setting.name: setting for setting in spec.settings}
    return own | {name: setting for name, setting in WORLD_SETTINGS.items() if name not in own}


def _check(each: Varied, world: World, specs: Sequence[LearnerSpec]) -> None:
    known = {name: setting for spec in specs for name, setting in _settings_of(spec).items()}
    with located("vary"):
        if each.key not in known:
            raise unknown("setting", each.key, known)
        for spec in specs:
            if each.key in dict(spec.typed):
                raise InputError(f"{spec} already sets {each.key}")
        setting, meanings = known[each.key], list[object]()
        for text in each.texts:
            # A policy can only be read against a world.
            is_policy = setting is POLICY
            meaning = world.with_settings(policy=text).policy if is_policy else setting.parse(text)
            if meaning in meanings:
                raise InputError(f"{each.key} has the value {quoted(text)} twice")
            meanings.append(meaning)
