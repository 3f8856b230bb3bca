"""A learner from a student's own file, and errors that point into that file."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import ModuleType

from rl_core.errors import InputError
from rl_core.learning.learner import Learner
from rl_core.learning.planner import Planner


@lru_cache(maxsize=32)
def load_class(path: str, source: str) -> type[Learner]:
    """Run the file, once for each version of it, and give the learner that it defines."""
    sys.path.append(str(Path(path).absolute().parent))  # so that it can import its neighbours
    module = ModuleType(f"gridlab_learner_{Path(path).stem}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    with blame(path):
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
            f"{path}: it must define one class that extends rl_core.PassiveLearner or "
            f"rl_core.QLearner, and it has {len(leaves)}"
        )
    if leaves[0].learn is Learner.learn and not issubclass(leaves[0], Planner):
        raise InputError(f"{path}: {leaves[0].__name__} needs a method learn(self, s, a, r, s2)")
    return leaves[0]


@contextmanager
def blame(path: str) -> Iterator[None]:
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
