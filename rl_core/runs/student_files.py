"""A learner from a student's own file, and errors that point into that file."""

import inspect
import sys
import traceback
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import FunctionType, ModuleType

from rl_core.errors import InputError, quoted
from rl_core.learners.parts.learner import Learner
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.passive_learner import PassiveLearner
from rl_core.learners.parts.planner import Planner
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.learners.parts.q_learner import QLearner

_ARGUMENTS = {
    **{"prepare": "self", "act": "self, s, coin, die", "learn": "self, s, a, r, s2"},
    **{"end_trial": "self, s", "meet_exit": "self, s, utility"},
}
_NEEDED = (
    *((base, "learn", _ARGUMENTS["learn"]) for base in (PassiveLearner, QLearner, PolicyLearner)),
    (PolicyLearner, "chances", "self, s"),
    (Planner, "sweep", "self"),
)


@lru_cache(maxsize=32)
def load_class(path: str, source: str) -> type[Learner]:
    """Run the file, once for each version of it, and give the learner that it defines."""
    sys.path.append(str(Path(path).absolute().parent))  # so that it can import its neighbours
    module = ModuleType(f"gridlab_learner_{Path(path).stem}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    with errors_located_in(path):
        exec(compile(source, path, "exec"), vars(module))
    own = {
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Learner)
        and value.__module__ == module.__name__
    }
    leaves = [cls for cls in own if not any(other.__base__ is cls for other in own)]
    if len(leaves) != 1:
        raise InputError(
            f"{path}: it must define one class that extends rl_core.PassiveLearner, QLearner, "
            f"PolicyLearner, Planner, LinearTD or LinearQ, and it has {len(leaves)}"
        )
    for base, name, arguments in _NEEDED:
        if issubclass(leaves[0], base) and getattr(leaves[0], name) is getattr(base, name):
            raise InputError(f"{path}: {leaves[0].__name__} needs a method {name}({arguments})")
    expected = dict(_ARGUMENTS)
    if issubclass(leaves[0], LinearLearner):
        expected["features"] = "self, s" if leaves[0].passive else "self, s, a"
    for name, arguments in expected.items():
        method = getattr(leaves[0], name, None)
        if isinstance(method, FunctionType) and not _takes(method, arguments):
            line = method.__code__.co_firstlineno
            raise InputError(f"{path}, line {line}: it must be {name}({arguments})")
    return leaves[0]


def _takes(method: FunctionType, arguments: str) -> bool:
    try:
        inspect.signature(method).bind(*arguments.split())
    except TypeError:
        return False
    return True


def checked_act(
    learner: Learner, note: Callable[[int, int], None]
) -> Callable[[int, float, int], int]:
    """Wrap a student's `act`, to raise an error with its line if it returns no valid action.

    `note` is told of each state and action.
    """
    model, act = learner.setup.model, learner.act
    allowed = {a: a for a in range(model.n_actions)}

    def checked(s: int, coin: float, die: int) -> int:
        a = act(s, coin, die)
        if isinstance(a, Hashable) and a in allowed:
            note(s, allowed[a])
            return allowed[a]
        code, names = act.__code__, (f"{a} ({name})" for a, name in enumerate(model.actions_in(s)))
        raise InputError(
            f"{code.co_filename}, line {code.co_firstlineno}: act gave {quoted(a)} in "
            f"{model.name(s)}; the actions are {', '.join(names)}"
        )

    return checked


@contextmanager
def errors_located_in(path: str) -> Iterator[None]:
    """Turn any exception into one line that names the last place reached in `path`."""
    try:
        yield
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: SyntaxError: {error.msg}") from error
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
        if not frames and isinstance(error, InputError):
            raise
        place = f"{path}, line {frames[-1].lineno}, in {frames[-1].name}" if frames else path
        raise InputError(f"{place}: {type(error).__name__}: {error}") from error
