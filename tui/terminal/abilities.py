"""What a terminal can show, judged from its name and its stream."""

import os
from dataclasses import dataclass
from typing import TextIO

TRUECOLOR = 1 << 24
_HAVE_256 = ("256color", "alacritty", "ghostty", "kitty", "foot", "wezterm", "direct")
"""SSH drops COLORTERM, and these names would otherwise get only 16 colours."""


@dataclass(frozen=True)
class Abilities:
    colours: int = 256
    """0, 16, 256 or TRUECOLOR."""
    ascii: bool = False


def detect(stream: TextIO, force_ascii: bool | None = None) -> Abilities:
    term = os.environ.get("TERM", "")
    if os.environ.get("NO_COLOR") or not stream.isatty() or term.startswith(("dumb", "vt")):
        colours = 0
    elif os.environ.get("COLORTERM") in ("truecolor", "24bit") and not term.startswith("screen"):
        colours = TRUECOLOR
    else:
        colours = 256 if any(name in term for name in _HAVE_256) else 16
    if force_ascii is not None and (force_ascii or _can_encode(stream)):
        return Abilities(colours, force_ascii)
    return Abilities(colours, term.startswith(("linux", "vt")) or not _can_encode(stream))


def _can_encode(stream: TextIO) -> bool:
    return b"?" not in "→γ▄⣿".encode(stream.encoding or "ascii", "replace")


def in_multiplexer() -> bool:
    """tmux and screen answer queries themselves, so an answer says nothing of the link."""
    named = os.environ.get("TERM", "").startswith(("screen", "tmux"))
    return named or bool(os.environ.get("TMUX") or os.environ.get("STY"))
