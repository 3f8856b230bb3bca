"""The numbers in a student's file, any of which may be a setting such as α."""

import ast
import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import getattr_static
from types import FunctionType

from rl_core.learning.learner import Learner
from rl_core.learning.recording.notation import symbol

_OTHER_NAMES = {"lr": "α", "learning_rate": "α", "step_size": "α", "eps": "ε"}
_OPERATIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def letter(name: str) -> str:
    """The same for `lam` and `LAMBDA`, or for `alpha` and `lr`."""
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
        """The likeliest first: those that its functions use."""

    def called(self, name: str) -> list[float]:
        """Those that its functions use by this name, or by another for the same letter."""
        if letter(name) in self._parameters:  # which may be given any number
            return []
        return _numbers_among(*(x for own, x in self._named if letter(own) == letter(name)))


def _read_in(code: list[ast.AST], learner: Learner) -> Iterator[tuple[str, object]]:
    attributes = {**vars(type(learner)), **vars(learner)}
    methods = (value for value in vars(type(learner)).values() if isinstance(value, FunctionType))
    module = next((method.__globals__ for method in methods), {})

    def value_of(node: ast.AST) -> object:
        """Also through an object or a module, as in `self.config.alpha` or `helper.lr`."""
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
