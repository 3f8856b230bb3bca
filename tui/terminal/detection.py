"""What a terminal can show, judged from the environment and the output stream."""

import io
import locale
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from tui.render.theme import TRUECOLOR, Abilities

_HAVE_256 = ("256color", "alacritty", "ghostty", "kitty", "foot", "wezterm", "direct")
"""Parts of TERM that imply 256 colours. SSH drops COLORTERM, so these would otherwise get 16."""


def detect(stream: TextIO, force_ascii: bool | None = None) -> Abilities:
    term = os.environ.get("TERM", "")
    plain = term.startswith(("linux", "vt")) or _locale_asked_for() in ("C", "POSIX")
    wanted = plain if force_ascii is None else force_ascii
    return Abilities(_colours(term) if stream.isatty() else 0, wanted or not _can_encode(stream))


def write_as_the_locale_asks() -> None:
    """From 3.15 on Python writes UTF-8 whatever the locale, which garbles a Latin-1 terminal."""
    is_chosen = "utf8" in sys._xoptions or any(
        map(os.environ.get, ("PYTHONUTF8", "PYTHONIOENCODING"))
    )
    if is_chosen or not sys.flags.utf8_mode or locale.setlocale(locale.LC_CTYPE) in ("C", "POSIX"):
        return
    for stream in (sys.stdout, sys.stderr):
        is_a_windows_console = sys.platform == "win32" and stream.isatty()  # always Unicode
        if isinstance(stream, io.TextIOWrapper) and not is_a_windows_console:
            stream.reconfigure(encoding=locale.getencoding(), errors=stream.errors)


def _colours(term: str) -> int:
    if os.environ.get("NO_COLOR") or term.startswith(("dumb", "vt")):
        return 0
    if not term and os.environ.get("WT_SESSION"):  # Windows Terminal
        return TRUECOLOR
    if not term and sys.platform == "win32":
        return 256
    # GNU screen passes on the COLORTERM of the terminal around it, and garbles truecolor.
    in_screen = term.startswith("screen") or os.environ.get("STY")
    if os.environ.get("COLORTERM") in ("truecolor", "24bit"):
        return 256 if in_screen else TRUECOLOR
    return 256 if any(name in term for name in _HAVE_256) else 16


def _locale_asked_for() -> str:
    """The locale in the environment, or "". Streams cannot tell: Python uses UTF-8 in C too."""
    names = ("LC_ALL", "LANG") if _python_set_lc_ctype() else ("LC_ALL", "LC_CTYPE", "LANG")
    return next(filter(None, map(os.environ.get, names)), "")


def _python_set_lc_ctype() -> bool:
    """Whether Python itself set LC_CTYPE, as it does in the C locale, along with UTF-8 mode."""
    name = os.environ.get("LC_CTYPE")
    if not (sys.flags.utf8_mode and name in ("C.UTF-8", "UTF-8")):
        return False
    # From 3.15 UTF-8 mode is always on, so check the original environment, which Linux keeps.
    with suppress(OSError):
        given = Path("/proc/self/environ").read_bytes().split(b"\0")
        return f"LC_CTYPE={name}".encode() not in given
    return True


def _can_encode(stream: TextIO) -> bool:
    return b"?" not in "→γ▄⣿".encode(stream.encoding or "ascii", "replace")


def in_multiplexer() -> bool:
    """Whether in tmux or screen. They answer queries themselves, which hides the link's delay."""
    named = os.environ.get("TERM", "").startswith(("screen", "tmux"))
    return named or bool(os.environ.get("TMUX") or os.environ.get("STY"))
