"""Writing files atomically, the text of a world file, and CSV that suits spreadsheets."""

import csv
import io
import os
import shutil
from itertools import count
from pathlib import Path

from rl_core.errors import InputError
from rl_core.worlds.files.world_writing import plain_text
from rl_core.worlds.world import World


def world_toml(world: World, source: str | None = None) -> str:
    """A world file, with the comments and layout of `source` if the world came from one."""
    if source is None or not world.has_map:  # without a map, it cannot have been edited
        return plain_text(world)
    from tui.storage.world_text import text_like  # tomlkit is slow to import

    return text_like(source, world)


def write_atomically(path: Path, content: str | bytes) -> None:
    try:
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        partial = target.parent / f".gridlab-{os.urandom(6).hex()}"
        try:
            if isinstance(content, str):
                partial.write_text(content, encoding="utf-8")
            else:
                partial.write_bytes(content)
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def free_path(suffix: str) -> Path:
    """The first of gridlab-1, gridlab-2 and so on that is free in this folder."""
    return next(p for n in count(1) if not (p := Path(f"gridlab-{n}{suffix}")).exists())


def write_new(suffix: str, text: str) -> Path:
    path = free_path(suffix)
    write_atomically(path, text)
    return path


# CSV that reads rightly both in Excel and in a program.

BYTE_ORDER_MARK = "\ufeff"


def for_spreadsheets(table: str) -> str:
    """To be written as UTF-8. A table that is all ASCII needs nothing, and stays as it is.

    Excel takes a file for UTF-8 only if it begins with a byte order mark. `csv.DictReader` takes
    that mark for a part of the first column's name, so the column comes again, last, unmarked.
    """
    if table.isascii():
        return table
    marked = io.StringIO()
    rows = csv.reader(io.StringIO(table))
    csv.writer(marked, lineterminator="\n").writerows([*row, row[0]] for row in rows)
    return BYTE_ORDER_MARK + marked.getvalue()
