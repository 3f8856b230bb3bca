"""Runs a script or a notebook unchanged, with a recorder on every Gymnasium environment in it.

python launcher.py FOLDER FILE CALL ENVIRONMENT [ARGUMENTS]

It is run as a file, by the user's own Python. Nothing may wait for a person, so no window opens,
`sleep` returns at once, and `input` gives an empty line.
"""

from __future__ import annotations

import builtins
import functools
import importlib.util
import json
import os
import re
import sys
import threading
import time
import traceback
from collections.abc import Callable
from importlib.abc import MetaPathFinder
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

FLUSH_SECONDS = 0.05
MOST_INPUTS = 1000
"""A menu that waits for some word would otherwise ask for ever."""
NETWORKS = ("torch", "tensorflow", "keras", "jax")


def _load_the_recorder() -> Any:
    """Under a name that none of the program's own modules can have."""
    path = Path(__file__).with_name("recorder.py")
    spec: Any = importlib.util.spec_from_file_location("gridlab_", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


# Environments are recorded from the inside. One more wrapper would change what `env.env` is.


class GymnasiumHook(MetaPathFinder):
    def __init__(self, recorder: Any) -> None:
        self._recorder, self._is_inside = recorder, False
        self._chosen: list[Any] = []

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec: Any = name in ("gymnasium.core", "gym.core") and PathFinder.find_spec(name, path)
        if spec:
            run_module = spec.loader.exec_module

            def run_and_hook(module: Any) -> None:
                run_module(module)
                self._hook(module)

            spec.loader.exec_module = run_and_hook
        return spec or None

    def _hook(self, core: Any) -> None:
        arounds = {"__init__": self._init, "reset": self._reset, "render": self._render}

        def on_a_new_class(cls: Any, /, **options: Any) -> None:
            super(core.Env, cls).__init_subclass__(**options)
            is_a_wrapper, own = issubclass(cls, core.Wrapper), vars(cls)
            for name in () if is_a_wrapper else arounds.keys() & own.keys():
                setattr(cls, name, self._wrapped(own[name], arounds[name]))
            if "step" in own and not is_a_wrapper:
                cls.step = self._recorded(cls.step)
            elif "step" in own and not cls.__module__.startswith("gym"):
                cls.step = self._noting_the_action(cls.step)

        core.Env.__init_subclass__ = classmethod(on_a_new_class)
        core.ActionWrapper.step = self._noting_the_action(core.ActionWrapper.step)

    def _noting_the_action(self, step: Callable[..., Any]) -> Any:
        """A wrapper may pass on another action than the one that the agent chose."""

        @functools.wraps(step)
        def wrapper(env: Any, *arguments: Any, **options: Any) -> Any:
            self._chosen.append((*arguments, *options.values())[0])
            try:
                return step(env, *arguments, **options)
            finally:
                self._chosen.pop()

        return wrapper

    def _wrapped(self, method: Callable[..., Any], around: Callable[..., Any]) -> Any:
        @functools.wraps(method)
        def wrapper(env: Any, *arguments: Any, **options: Any) -> Any:
            if self._is_inside and around != self._render:  # as when a subclass calls super()
                return method(env, *arguments, **options)
            was_inside, self._is_inside = self._is_inside, True
            try:
                return around(env, method, *arguments, **options)
            finally:
                self._is_inside = was_inside

        return wrapper

    def _init(self, env: Any, method: Any, *arguments: Any, **options: Any) -> None:
        method(env, *arguments, **options)
        self._recorder.meet(env)

    def _reset(self, env: Any, method: Any, *arguments: Any, **options: Any) -> Any:
        result = method(env, *arguments, **options)
        self._recorder.reset(env, result, options.get("seed"))
        return result

    def _recorded(self, method: Callable[..., Any]) -> Any:
        """As `_wrapped` is, but with fewer calls, since it runs for every move."""
        record, chosen = self._recorder.step, self._chosen

        @functools.wraps(method)
        def step(env: Any, *arguments: Any, **options: Any) -> Any:
            if self._is_inside:
                return method(env, *arguments, **options)
            (action,) = (*arguments, *options.values()) if options else arguments
            own = chosen[0] if chosen and env.action_space.contains(chosen[0]) else action
            self._is_inside = True
            try:
                return record(env, own, lambda _: method(env, action))
            finally:
                self._is_inside = False

        return step

    def _render(self, env: Any, method: Any, *arguments: Any, **options: Any) -> Any:
        opens_a_window = getattr(env, "render_mode", None) == "human"
        return None if opens_a_window else method(env, *arguments, **options)


def _wait_for_nobody() -> None:
    asked = iter(range(MOST_INPUTS))

    def answer(prompt: object = "") -> str:
        print(prompt)
        if next(asked, None) is None:
            raise EOFError("input() gives only empty lines while gridlab watches")
        return ""

    builtins.input, time.sleep = answer, lambda seconds: None
    sys.breakpointhook = lambda *arguments, **options: None


# Running the program.


def _pieces_of(path: str) -> list[tuple[str, Any]]:
    """Each piece of code with the name for its lines: a script, or a notebook's cells in order."""
    source = Path(path).read_bytes()
    if not path.endswith(".ipynb"):
        return [(path, source)]
    cells = (cell for cell in json.loads(source)["cells"] if cell["cell_type"] == "code")
    texts = ("".join(cell["source"]) for cell in cells)
    return [(f"{path}, cell {n}", _plain_python(text)) for n, text in enumerate(texts, 1)]


def _plain_python(cell: str) -> str:
    """Without IPython's own lines, such as !pip and %matplotlib, which are never run."""
    try:
        compile(cell, "", "exec")
    except SyntaxError:
        if re.match(r"\s*%%(?!time|capture)", cell):
            return ""
        cell = re.sub(r"(?m)^([ \t]*)%time +", r"\1", cell)
        return re.sub(r"(?m)^([ \t]*)(?:!|%+[a-z]|pip install ).*", r"\1pass", cell)
    return cell


def _run(path: str, call: str, environment: str) -> None:
    main = ModuleType(Path(path).stem if call else "__main__")
    names = vars(main)
    names.update({"display": print} if path.endswith(".ipynb") else {"__file__": path})
    sys.modules["gridlab_"] = sys.modules["__main__"]  # or this module would be freed
    sys.modules[main.__name__] = main
    for name, source in _pieces_of(path):
        exec(compile(source, name, "exec", dont_inherit=True), names)
    if (made := json.loads(environment))["id"]:
        import gymnasium

        names["env"] = gymnasium.make(made.pop("id"), **made)
    if call:
        exec(compile(f"result = {call}", "--call", "exec"), names)


def _failure(error: BaseException, path: str) -> str:
    """The exception, and the last line of the program's own that it passed through."""
    place = path
    for frame in traceback.extract_tb(error.__traceback__):
        is_a_neighbour = Path(frame.filename).parent == Path(sys.path[0])
        if frame.filename.startswith(path) or is_a_neighbour:
            place = f"{Path(frame.filename).name}, line {frame.lineno}"
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: SyntaxError: {error.msg}"
    return f"{place}: {type(error).__name__}: {error}"


def _end_with_gridlab(recorder: Any, sleep: Callable[[float], None]) -> None:
    """Keep the record up to date, for as long as the process that reads it lives."""
    parent = os.getppid()
    while os.getppid() == parent:
        recorder.flush()
        sleep(FLUSH_SECONDS)
    os._exit(1)


def main(folder: str, path: str, call: str, environment: str, *arguments: str) -> None:
    sys.argv, sys.path[0] = [path, *arguments], str(Path(path).resolve().parent)
    recorder = _load_the_recorder().Recorder(folder)
    sys.meta_path.insert(0, GymnasiumHook(recorder))
    threading.Thread(target=_end_with_gridlab, args=(recorder, time.sleep), daemon=True).start()
    if hasattr(os, "register_at_fork"):  # a copy of the process must not write the record too
        stop = functools.partial(setattr, recorder, "is_on", False)
        os.register_at_fork(before=recorder.flush, after_in_child=stop)
    _wait_for_nobody()
    failure = ""
    try:
        _run(path, call, environment)
    except SystemExit as error:
        failure = _failure(error, path) if error.code else ""
    except BaseException as error:
        failure = _failure(error, path)
        lines = error.__traceback__
        while lines and lines.tb_frame.f_globals is globals():
            lines = lines.tb_next
        traceback.print_exception(type(error), error, lines)
    recorder.finish()
    sys.stdout.flush()
    recorder.note(failure=failure, networks=[name for name in NETWORKS if name in sys.modules])


if __name__ == "__main__":
    __name__ = "gridlab_"  # so that the recorder does not take these frames for the program's
    main(*sys.argv[1:])
