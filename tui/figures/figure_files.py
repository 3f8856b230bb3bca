"""The kinds of file that a figure can be, and writing one without replacing anyone's work.

Each figure holds a checksum of the rest of its file, as a comment. A file is replaced only if that
still matches, so neither a user's own file nor a figure that they have edited is lost.
"""

import hashlib
import os
import zlib
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rl_core.errors import InputError, located
from tui.figures.shapes import Drawing
from tui.figures.tikz_output import as_tikz
from tui.storage.saving import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FOR_CURVES = (".png", ".svg", ".pdf")
FOR_A_GRID = (*FOR_CURVES, ".tex")
FOR_A_RUN = (*FOR_A_GRID, ".gif")
_CHECKSUM_LABEL = b"gridlab sha256 "


def listed(suffixes: Sequence[str]) -> str:
    return f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"


def check(path: Path, suffixes: Sequence[str]) -> None:
    """Refuse a path that a figure cannot be saved to, before any work is done."""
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
    _check_replaceable(path)
    if suffix != ".tex":
        check_matplotlib(", or use .tex" * (".tex" in suffixes))


def has_matplotlib() -> bool:
    return find_spec("matplotlib") is not None


def check_matplotlib(other_way: str = "") -> None:
    if not has_matplotlib():
        advice = f"install gridlab with its plot extra, '.[plot]'{other_way}"
        raise InputError(f"this needs matplotlib: {advice}")


def save(frames: Sequence[Drawing], path: Path) -> None:
    """Save a GIF of all the frames, or any other kind of file with only the last."""
    kind = path.suffix.lower()[1:]
    if kind == "tex":
        _write(path, as_tikz(frames[-1]).encode())
        return
    from tui.figures.matplotlib_output import as_gif, painted

    if kind == "gif":
        _write(path, as_gif(frames))
    else:
        save_figure(painted(frames[-1]), path)


def save_figure(figure: "Figure", path: Path) -> None:
    from tui.figures.matplotlib_output import as_bytes

    _write(path, as_bytes(figure, path.suffix.lower()[1:]))


def _write(path: Path, content: bytes) -> None:
    with located(str(path)):
        _check_replaceable(path)  # again, as a run may have taken an hour
    comment, ending = _checksum_comment(path.suffix, hashlib.sha256(content).hexdigest().encode())
    at = content.rindex(ending)
    write_atomically(path, content[:at] + comment + content[at:])


def _check_replaceable(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if not path.is_file():
        raise InputError("that is not an ordinary file")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"it is there already, and cannot be read: {error.strerror}") from None
    if not content:  # as `mktemp` leaves one
        return
    _, label, rest = content.rpartition(_CHECKSUM_LABEL)
    advice = "give another name, or remove it"
    if not label:
        raise InputError(f"it is there already, and is not marked as gridlab's figure; {advice}")
    checksum = rest[:64]
    comment, _ = _checksum_comment(path.suffix, checksum)
    if hashlib.sha256(content.replace(comment, b"", 1)).hexdigest().encode() != checksum:
        raise InputError(f"it has been changed since gridlab drew it; {advice}")


def _checksum_comment(suffix: str, checksum: bytes) -> tuple[bytes, bytes]:
    """The comment as this format writes one, and the file's ending, which it goes before."""
    text = _CHECKSUM_LABEL + checksum
    chunk = b"tEXtComment\0" + text
    png = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    return {
        ".png": (png, b"\0\0\0\0IEND"),
        ".svg": (b"<!-- %s -->\n" % text, b"</svg>"),
        ".pdf": (b"%% %s\n" % text, b"startxref"),
        ".tex": (b"%% %s\n" % text, b"\\end{tikzpicture}"),
        ".gif": (b"!\xfe%c%s\0" % (len(text), text), b";"),
    }[suffix.lower()]
