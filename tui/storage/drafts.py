"""Unsaved edits, kept on disk in case the connection drops.

Each running app has a draft of its own, and holds a lock that ends with the process. So a draft
with no lock was abandoned, and two people on one account never share one.
"""

from __future__ import annotations

import os
import re
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from rl_core.errors import InputError
from rl_core.worlds.files.text import read_text
from rl_core.worlds.world import World
from tui.storage.saving import world_toml, write_atomically

if TYPE_CHECKING:
    from filelock import BaseFileLock


def folder() -> Path:
    from platformdirs import user_state_path

    return user_state_path("gridlab") / "drafts"


def _lock(draft: Path) -> BaseFileLock:
    """Raises OSError if someone else holds it."""
    from filelock import FileLock  # slow to import, and most starts find no draft

    lock = FileLock(draft.with_suffix(".lock"), blocking=False, thread_local=False)
    lock.acquire()
    return lock


def import_ahead() -> None:
    """Import in the background what a draft needs, so that the first edit is not delayed."""
    threading.Thread(target=import_module, args=["filelock"], daemon=True).start()


def abandoned() -> list[Path]:
    """The drafts that no running app holds, newest first."""
    found = []
    with suppress(OSError):
        for draft in folder().glob("*.toml"):
            with suppress(OSError):
                _lock(draft).release()
                found.append((draft.stat().st_mtime, draft))
    return [draft for _, draft in sorted(found, reverse=True)]


def _file_name(name: str) -> str:
    """Escape the characters that Windows forbids in file names, such as the colon in `open:9x9`."""
    return re.sub(r'[<>:"/\\|?*%]', lambda sign: quote(sign[0], safe=""), name)


def world_name(draft: Path) -> str:
    return unquote(draft.stem.rpartition("@")[0])


def source_of(draft: Path) -> str:
    """The name or path of the world that was being edited, from the draft's first line."""
    return unquote(read_text(draft).partition("\n")[0].removeprefix("# "))


class Drafts:
    def __init__(self) -> None:
        self._held: tuple[Path, BaseFileLock] | None = None

    def adopt(self, draft: Path) -> None:
        try:
            lock = _lock(draft)
        except OSError:
            raise InputError("someone else has just opened these edits") from None
        self.discard()
        self._held = draft, lock

    def keep(self, world: World, source: str) -> None:
        try:
            if self._held is None:
                folder().mkdir(mode=0o700, parents=True, exist_ok=True)
                draft = folder() / f"{_file_name(world.name[:40])}@{os.urandom(6).hex()}.toml"
                self._held = draft, _lock(draft)
            place = str(Path(source).absolute()) if os.path.lexists(source) else source
            write_atomically(self._held[0], f"# {quote(place)}\n{world_toml(world)}")
        except (OSError, InputError):
            raise InputError(f"Edits are not backed up, as {folder()} cannot be written.") from None

    def discard(self) -> None:
        if self._held:
            (draft, lock), self._held = self._held, None
            with suppress(OSError):
                draft.unlink(missing_ok=True)
            lock.release()
            with suppress(OSError):
                draft.with_suffix(".lock").unlink()
