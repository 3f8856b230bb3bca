"""What the marks on a map mean: by default, or by a legend such as `1=wall, 0=floor, 3=+1`."""

import re
from collections.abc import Collection, Mapping

from rl_core.errors import InputError, located, quoted
from rl_core.numbers import MINUS_SIGNS, NUMBER, exact, parse_number
from rl_core.worlds.grid import FLOOR, START, WALL, WORD_FOR, Mark, mark_text

Legend = Mapping[str, Mark]

BLANK = ""
"""A sheet's empty cell, or a space in a drawing. A legend calls it `space`."""
UNFILLED = "?"
"""The placeholder for a meaning, in the legend that an error message offers the user."""
OTHER_WALLS = ("X", "W", "%", "█", "▓", "■", "⬛")
MEANINGS = "wall, floor, start, or an exit's payoff like +1"
FROZEN_LAKE: Legend = {"S": START, "F": FLOOR, "H": 0.0, "G": 1.0}
_OWN_MARKS: Legend = {
    **{mark: mark for mark in WORD_FOR},
    **{word.upper(): mark for mark, word in WORD_FOR.items()},
}
USUAL: Legend = {
    **_OWN_MARKS,
    **dict.fromkeys((BLANK, "_", "·"), FLOOR),
    **dict.fromkeys(OTHER_WALLS, WALL),
    **FROZEN_LAKE,
}
_ENTRY = re.compile(r"([^\s,;=[]+|=)\s*=\s*([^\s,;]+)[\s,;]*")


def spelling(cell: str) -> str:
    """One form for all the ways to type a mark."""
    return cell.strip().upper().translate(MINUS_SIGNS)


class Meanings:
    """Looks a mark up: in the legend, then the letters under `cells`, usual marks, and numbers."""

    def __init__(self, legend: Legend, letters: Collection[str] = ()) -> None:
        self.legend, self.letters = legend, letters
        self._known = {**USUAL, **{letter: letter for letter in letters}, **legend}

    def of(self, cell: str) -> Mark | None:
        word = spelling(cell)
        if (key := legend_key(word)) in self._known:
            return self._known[key]
        return float(word.replace(",", ".")) + 0.0 if NUMBER.fullmatch(word) else None

    def explains(self, cell: str) -> bool:
        """Whether the user has said what this mark means."""
        key = legend_key(spelling(cell))
        return key in self.legend or key in self.letters

    def is_written_floor(self, cell: str) -> bool:
        return bool(cell.strip()) and self.of(cell) == FLOOR


def legend_key(word: str) -> str:
    """A word as a legend's key: 1.0 becomes 1. +1 stays, so it can be an exit where 1 is a wall."""
    if word.startswith("+") or not NUMBER.fullmatch(word):
        return word
    return exact(float(word.replace(",", ".")) + 0.0).upper()


def parse_legend(text: str, letters: Collection[str] = (), key: str | None = None) -> Legend:
    legend: dict[str, Mark] = {}
    text, at = text.strip(), 0
    with located("legend", key):
        while at < len(text):
            entry = _ENTRY.match(text, at)
            if not entry:
                raise InputError(f"{quoted(text[at:])} should be like 1=wall, 0=floor, 3=+1")
            word = BLANK if entry[1].lower() == "space" else legend_key(spelling(entry[1]))
            if entry[2] == UNFILLED:
                raise InputError(
                    f"{quoted(entry[1])} is not filled in; replace each {UNFILLED} with {MEANINGS}"
                )
            meaning, at = _meaning(entry[2], letters), entry.end()
            if word in letters:
                raise InputError(f"{word} is defined under cells already")
            if legend.setdefault(word, meaning) != meaning:
                raise InputError(f"{quoted(entry[1])} has two meanings; letter case does not count")
    return legend


def fits_in_a_legend(word: str) -> bool:
    is_plain = word.isprintable() and len(word) <= 20
    return word == BLANK or (is_plain and bool(_ENTRY.fullmatch(f"{word}={UNFILLED}")))


def _meaning(text: str, letters: Collection[str]) -> Mark:
    word = spelling(text)
    if word in letters or word in _OWN_MARKS:
        return _OWN_MARKS.get(word, word)
    if not re.search(r"\d", word):
        raise InputError(f"{quoted(text)} is not {MEANINGS}")
    return parse_number(text)


def legend_text(legend: Legend) -> str:
    texts = {word: mark_text(mark) for word, mark in legend.items()}
    return ", ".join(
        f"{word or 'space'}={WORD_FOR.get(text, text)}" for word, text in texts.items()
    )
