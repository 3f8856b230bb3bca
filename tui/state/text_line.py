"""The one line editor, for every prompt, list and setting."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rl_core.errors import printable

MAX_TYPED = 500


@dataclass
class TextLine:
    before: str = ""
    after: str = ""
    """The text on either side of the caret."""
    is_suggestion: bool = False
    """Typing replaces a suggestion, and any other key starts to edit it."""

    @property
    def text(self) -> str:
        return self.before + self.after

    def insert(self, text: str) -> None:
        if self.is_suggestion:
            self.clear()
        self.before += printable(text.strip("\r\n")[:MAX_TYPED])[: MAX_TYPED - len(self.text)]

    def move(self, by: int) -> None:
        text, at = self.text, max(len(self.before) + by, 0)
        self._become(text[:at], text[at:])

    def erase(self) -> None:
        self._become(self.before[:-1], self.after)

    def delete(self) -> None:
        self._become(self.before, self.after[1:])

    def erase_word(self) -> None:
        """Back to a space, or to a slash in a path."""
        self._become(re.sub(r"[^\s/\\]*[\s/\\]*$", "", self.before, count=1), self.after)

    def clear(self) -> None:
        self._become("", "")

    def complete_path(self) -> None:
        """As far as all the files that begin so agree."""
        folder, begun = os.path.split(self.before)
        with suppress(OSError, RuntimeError):
            names = [
                path.name + "/" * path.is_dir()
                for path in Path(folder).expanduser().iterdir()
                if path.name.startswith(begun) and (begun or not path.name.startswith("."))
            ]
            self.is_suggestion = False
            self.insert(os.path.commonprefix(names)[len(begun) :])  # noqa: RUF071  (letter by letter)

    def _become(self, before: str, after: str) -> None:
        self.before, self.after, self.is_suggestion = before, after, False
