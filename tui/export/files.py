"""The kinds of file that a figure can be, and writing one."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rl_core.errors import InputError
from tui.export.shapes import Drawing
from tui.export.tikz import as_tikz
from tui.storage.saving import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FOR_CURVES = (".png", ".svg", ".pdf")
FOR_A_GRID = (*FOR_CURVES, ".tex")
FOR_A_RUN = (*FOR_A_GRID, ".gif")


def listed(suffixes: Sequence[str]) -> str:
    return f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"


def check(path: Path, suffixes: Sequence[str]) -> None:
    """Refuse before the work is done, and not after."""
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        hint = "; only 'gridlab train' makes a .gif" * (suffix == ".gif")
        raise InputError(f"the name must end in {listed(suffixes)}{hint}")
    # Unlike Path's methods, these do not raise for a name that is too long.
    if not (os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)):  # noqa: PTH112
        raise InputError(f"cannot write in {path.parent}")
    if os.path.isdir(path):  # noqa: PTH112
        raise InputError("that is a folder")
    if os.path.lexists(path) and not os.access(path, os.W_OK):
        raise InputError("it is read-only")
    if suffix != ".tex":
        check_matplotlib(", or use .tex" * (".tex" in suffixes))


def has_matplotlib() -> bool:
    return find_spec("matplotlib") is not None


def check_matplotlib(other_way: str = "") -> None:
    if not has_matplotlib():
        advice = f"install gridlab with its plot extra, '.[plot]'{other_way}"
        raise InputError(f"this needs matplotlib: {advice}")


def save(frames: Sequence[Drawing], path: Path) -> None:
    """Only a GIF has more than the last frame."""
    kind = path.suffix.lower()[1:]
    if kind == "tex":
        write_atomically(path, as_tikz(frames[-1]))
        return
    from tui.export.painting import as_gif, painted

    if kind == "gif":
        write_atomically(path, as_gif(frames))
    else:
        save_figure(painted(frames[-1]), path)


def save_figure(figure: "Figure", path: Path) -> None:
    from tui.export.painting import as_bytes

    write_atomically(path, as_bytes(figure, path.suffix.lower()[1:]))
