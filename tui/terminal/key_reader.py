"""The text that a terminal sends, cut into keys, pastes and answers.

Textual's parser types out any sequence that it does not know, and loses an Escape that another key
follows closely. Here a sequence is told by its shape (ECMA-48), and is one key or nothing.
"""

import os
import re
from collections.abc import Iterator

from textual import events
from textual._ansi_sequences import ANSI_SEQUENCES_KEYS

PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
_SEQUENCE = re.compile(
    r"""\x1b (?:
        \[\[ [A-E]                           # the Linux console's function keys
      | \[ \d+ \$                            # rxvt's shifted keys
      | \[ [0-?]* [ -/]* [@-~]               # most keys and reports
      | O [\d;]* [@-~]                       # the keypad, and F1 to F4
      | [\]P_] [^\x07\x1b]* (?:\x07|\x1b\\)  # reports that hold text
    )""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(r"\x1b(?:\[\[|\[[0-?]*[ -/]*|O[\d;]*)?")
_COULD_BE_TYPED = ("\x1b", "\x1b[", "\x1bO")
_CURSOR_REPORT = re.compile(r"\x1b\[(\d{1,5});(\d{1,5})R")


class KeyReader:
    def __init__(self) -> None:
        self._unread = ""

    @property
    def is_unsure(self) -> bool:
        """Whether it holds an Escape that only a pause can tell from the start of a sequence."""
        return self._unread in _COULD_BE_TYPED

    def after_a_pause(self) -> list[events.Event]:
        if not self.is_unsure:
            return []
        typed, self._unread = self._unread, ""
        return [event for character in typed for event in _meaning(character)]

    def read(self, text: str) -> list[events.Event]:
        text, at = self._unread + text, 0
        if os.environ.get("TERM") == "linux":
            text = text.replace("\x1b\t", "\x1b[Z")  # the console's own shift+tab
        found: list[events.Event] = []
        while at < len(text) and not _UNFINISHED.fullmatch(text, at):
            if text.startswith(PASTE_START, at):
                if (end := text.find(PASTE_END, at)) < 0:
                    break
                found.append(events.Paste(text[at + len(PASTE_START) : end]))
                at = end + len(PASTE_END)
            else:
                sequence = _SEQUENCE.match(text, at)
                piece = sequence[0] if sequence else text[at]
                found += _meaning(piece)
                at += len(piece)
        self._unread = text[at:]
        return found


def _meaning(piece: str) -> Iterator[events.Event]:
    known = ANSI_SEQUENCES_KEYS.get(piece, piece)
    if report := _CURSOR_REPORT.fullmatch(piece):
        yield events.CursorPosition(int(report[2]) - 1, int(report[1]) - 1)
    elif isinstance(known, tuple) and len(known) == 1:
        yield events.Key(known[0].value, None)
    elif isinstance(known, str) and len(known) == 1:
        yield events.Key(known, known)
