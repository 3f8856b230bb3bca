"""Rows of typed cells become a grid of marks, and back."""

import re
from collections import Counter
from collections.abc import Collection

from rl_core.errors import InputError, located, quoted
from rl_core.files.text import Row
from rl_core.marks import FLOOR, START, WALL, Grid, Mark, check_size, mark_text
from rl_core.numbers import MINUS_SIGNS, NUMBER, counted, parse_number

_SPELLINGS: dict[str, Mark] = {
    **dict.fromkeys((FLOOR, "_", ""), FLOOR),
    **dict.fromkeys((START, "START"), START),
    WALL: WALL,
    # FrozenLake's frozen, hole and goal, unless the file gives these letters a meaning.
    "F": FLOOR,
    "H": 0.0,
    "G": 1.0,
}


def parse_map(rows: list[Row], letters: Collection[str] = ()) -> Grid:
    known = {**_SPELLINGS, **{letter: letter for letter in letters}}
    check_size(1, len(rows))
    rows = [(n, [word.upper().translate(MINUS_SIGNS) for word in words]) for n, words in rows]
    if not all(len(w) == 1 and (w[0] in known or NUMBER.fullmatch(w[0])) for _, w in rows):
        rows = [(n, _unpacked(w[0], n, len(rows)) if len(w) == 1 else w) for n, w in rows]
    check_size(max(len(words) for _, words in rows), len(rows))
    width = Counter(len(words) for _, words in rows).most_common(1)[0][0]
    for index, (line, words) in enumerate(rows):
        if len(words) != width:
            raise InputError(
                f"line {line}: ragged map: this row has {counted(len(words), 'cell')}, "
                f"and others have {width}"
            )
        for x, word in enumerate(words, 1):
            if word not in known:
                with located(f"line {line}, cell ({x},{len(rows) - index})"):
                    known[word] = _payoff(word)
    return tuple(tuple(known[word] for word in words) for _, words in rows)


def _unpacked(word: str, line: int, height: int) -> list[str]:
    """A row with no spaces has one character a cell, though a digit may have a sign."""
    # Other rows' widths settle whether 0.5 is three cells.
    decimal = r"\d\.\d" if height == 1 else r"[+-]\d\.\d"
    if digits := re.search(rf"\d\d+|{decimal}", word):
        raise InputError(
            f"line {line}: {quoted(digits[0])} could be one cell or more; put spaces between cells"
        )
    return re.findall(r"START|[+-]\d|.", word)


def _payoff(word: str) -> float:
    if not NUMBER.fullmatch(word) and word.lstrip("+-") not in ("NAN", "INF"):
        raise InputError(
            f"unknown mark {quoted(word)}; use . # S, a number, or a letter defined under cells"
        )
    return parse_number(word)


def map_text(grid: Grid) -> str:
    texts = {mark: mark_text(mark) for mark in set().union(*grid)}
    width = max(map(len, texts.values()))
    return "".join(" ".join(texts[mark].rjust(width) for mark in row) + "\n" for row in grid)
