"""Runs a script or a notebook in the user's own Python, while it is recorded."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rl_core import recording
from rl_core.errors import InputError, quoted
from rl_core.recording.record import notes_in

LAUNCHER = str(Path(recording.__file__).with_name("launcher.py"))
HEADLESS = {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
MOST_OUTPUT = 60_000
"""In bytes."""
HAS_GYM = "from importlib.util import find_spec as f; assert f('gymnasium') or f('gym')"


class Program(NamedTuple):
    path: str
    arguments: tuple[str, ...] = ()
    call: str = ""
    """An expression to run among its names, with `env` made for any `world`."""
    world: str = ""
    python: str = ""

    def check(self) -> None:
        if not self.path.endswith((".py", ".ipynb")):
            raise InputError(f"{quoted(self.path)} is neither a .py file nor a notebook")
        if not Path(self.path).is_file():
            raise InputError(f"there is no file {quoted(self.path)}")
        self.check_options()

    def check_options(self) -> None:
        if self.world and not self.call:
            raise InputError("--world makes the env for --call, so it needs that too")
        if self.python and not shutil.which(self.python):
            raise InputError(f"--python: there is no program {quoted(self.python)}")

    def start(self, folder: str) -> "subprocess.Popen[bytes]":
        """Its record goes into `folder`, and so does all that it prints, as the file `output`."""
        environment = os.environ | HEADLESS | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
        is_ours = bool(self.world) and not self.world.startswith("gym:")
        made = (
            {"id": "rl_core.gym:gridlab/Grid-v0", "world": self.world}
            if is_ours
            else {"id": self.world[4:]}
        )
        python = self.python or (sys.executable if is_ours else users_python())
        command = [
            python,
            LAUNCHER,
            folder,
            self.path,
            self.call,
            json.dumps(made),
            *self.arguments,
        ]
        with Path(folder, "output").open("wb") as output:
            return subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment
            )

    def has_ended(self, process: "subprocess.Popen[bytes]", folder: str) -> bool:
        """If it was killed before it could close its record, this closes it."""
        if (status := process.poll()) is not None and "failure" not in notes_in(folder):
            with Path(folder, "notes").open("a", encoding="utf-8") as notes:
                failure = f"{self.path}: its process ended with status {status}" * bool(status)
                print(json.dumps({"failure": failure}), file=notes)
        return status is not None


def users_python() -> str:
    """The one that `python` names in the user's shell, unless only gridlab's own has Gymnasium."""
    found = [*filter(None, map(shutil.which, ("python", "python3"))), sys.executable]
    for python in dict.fromkeys(found):
        with suppress(OSError):
            if not subprocess.run(
                [python, "-c", HAS_GYM], capture_output=True, stdin=subprocess.DEVNULL
            ).returncode:
                return python
    return found[0]


def output_in(folder: str) -> list[str]:
    """The last lines that it printed. Of a line that was drawn over, only its last state."""
    with suppress(FileNotFoundError), Path(folder, "output").open("rb") as output:
        skipped = output.seek(max(output.seek(0, os.SEEK_END) - MOST_OUTPUT, 0))
        lines = output.read(MOST_OUTPUT).decode(errors="replace").rstrip("\r\n").split("\n")
        return [
            line.rstrip("\r").rpartition("\r")[2]
            for line in lines[bool(skipped) and len(lines) > 1 :]
        ]
    return []
