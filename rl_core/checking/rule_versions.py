"""The versions of a rule that a student may have meant: which α, which λ, which visits count.

A student need not declare these as settings, so any number in the file may be one. But where the
file calls a number α, no other is tried: with α = 0.1, a step of 0.9 is a mistake.
"""

import ast
import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import getattr_static
from itertools import product
from types import FunctionType

from rl_core.checking.cases import check_of
from rl_core.explain.equation_symbols import symbol
from rl_core.learners.parts.about import Check
from rl_core.learners.parts.learner import Learner
from rl_core.learners.parts.step_size import StepSizeSetting
from rl_core.numbers import exact
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.settings import Setting

# The numbers in a student's file, any of which may be a setting such as α.

_OTHER_NAMES = {"lr": "α", "learning_rate": "α", "step_size": "α", "eps": "ε"}
_OPERATIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def letter(name: str) -> str:
    """The books' letter for a name: λ for `lam` or `LAMBDA`, α for `alpha` or `lr`."""
    return _OTHER_NAMES.get(name.lower(), symbol(name.lower()))


class Numbers:
    def __init__(self, source: str, learner: Learner) -> None:
        tree = ast.parse(source)
        functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
        code = [node for function in functions for node in ast.walk(function)]
        self._named = [*_read_in(code, learner), *_assigned_in(code)]
        self._parameters = {letter(node.arg) for node in code if isinstance(node, ast.arg)}
        given = ("gamma", "n_states", "n_actions", *(setting.name for setting in learner.settings))
        held = [*vars(type(learner)).items(), *vars(learner).items()]
        self.all = _numbers_among(
            *map(_worked_out, code),
            *(value for name, value in (*self._named, *held) if name not in given),
            *map(_worked_out, ast.walk(tree)),
        )
        """Every number in the file, with those that its functions use first."""

    def called(self, name: str) -> list[float]:
        """The numbers that the file's functions call `name`, or another name for its letter."""
        if letter(name) in self._parameters:  # a parameter may be given any number
            return []
        return _numbers_among(*(x for own, x in self._named if letter(own) == letter(name)))


def _read_in(code: list[ast.AST], learner: Learner) -> Iterator[tuple[str, object]]:
    attributes = {**vars(type(learner)), **vars(learner)}
    methods = (value for value in vars(type(learner)).values() if isinstance(value, FunctionType))
    module = next((method.__globals__ for method in methods), {})

    def value_of(node: ast.AST) -> object:
        """The value of a name, or of a dotted one such as `self.config.alpha` or `helper.lr`."""
        match node:
            case ast.Attribute(value=owner, attr=name):
                if (holder := value_of(owner)) is None:  # such as `self`
                    return attributes.get(name)
                return getattr_static(holder, name, None)
            case ast.Name(id=name):
                return module.get(name)
        return None

    for node in code:
        match node:
            case ast.Attribute(attr=name, ctx=ast.Load()) | ast.Name(id=name, ctx=ast.Load()):
                yield name, value_of(node)


def _assigned_in(code: list[ast.AST]) -> Iterator[tuple[str, object]]:
    for node in code:
        match node:
            case ast.Assign(targets=[ast.Name(id=name) | ast.Attribute(attr=name)], value=value):
                yield name, _worked_out(value)


def _worked_out(node: ast.AST) -> float | None:
    """A number, or arithmetic on numbers alone, such as 1 - 0.9."""
    with suppress(ArithmeticError, TypeError):
        match node:
            case ast.Constant(value=int(value) | float(value)):
                return float(value)
            case ast.UnaryOp(op=ast.USub()) if (x := _worked_out(node.operand)) is not None:
                return -x
            case ast.BinOp() if type(node.op) in _OPERATIONS:
                left, right = _worked_out(node.left), _worked_out(node.right)
                if left is not None and right is not None:
                    return round(_OPERATIONS[type(node.op)](left, right), 12)
    return None


def _numbers_among(*values: object) -> list[float]:
    numbers = [x for x in values if isinstance(x, int | float) and abs(x) < 1e9]
    return list(dict.fromkeys(map(float, numbers)))


# The versions.

MOST_NUMBERS = 12
"""The most guesses of each kind for a setting, since every combination is tried."""
CONSTANT_ALPHA = "0.2"
"""The α to give a learner whose own default cannot be used in a check."""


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
    """The rule with each set of settings that the student may have meant, likeliest first."""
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
    """The student's setting with the same letter as `name`, so that `lam` matches `lambda`."""
    return next((own for own in student.kind.settings if symbol(own.name) == symbol(name)), None)


def _guesses(setting: Setting, numbers: Numbers, rule: Check) -> list[str]:
    """Values to try. Never a range's end, where one rule becomes another, as TD(0) is plain TD."""
    if setting.choices:
        return [setting.default_text(), *setting.choices]
    named = numbers.called(setting.name)
    if setting.whole:
        return [str(count) for count in _counts(named) or _counts(numbers.all)]
    top = 1 if isinstance(setting, StepSizeSetting) else setting.high
    shares = [exact(x) for x in named or numbers.all if 0 < x < top][:MOST_NUMBERS]
    if not isinstance(setting, StepSizeSetting):
        return shares
    counts = _counts(numbers.all)
    schedules = [f"{a}/({b}+n)" for a in counts for b in (a - 1, a)]
    if rule.averages:  # to divide by n + 1, or always by 2, is then a mean gone wrong
        return [*shares, "1/n", *schedules]
    return [*shares, "1/n", "1/(1+n)", *schedules, *(f"1/{a}" for a in counts if not named)]


def _counts(numbers: list[float]) -> list[int]:
    return [int(x) for x in numbers if x > 1 and x.is_integer()][:MOST_NUMBERS]
