"""Marks that may not mean what gridlab would take them for. A legend settles every doubt."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rl_core.errors import InputError, quoted
from rl_core.numbers import NUMBER
from rl_core.worlds.directions import DIRECTIONS, STEP_OF
from rl_core.worlds.files.guesses import guessed_legend
from rl_core.worlds.files.labels import counts_off
from rl_core.worlds.files.legends import BLANK, OTHER_WALLS, Meanings
from rl_core.worlds.files.lines import Row, cells_in
from rl_core.worlds.files.sheets import filled_columns
from rl_core.worlds.marks import FLOOR, START, WALL


class UnclearMarksError(InputError):
    """The map can be read once a legend says what its marks mean."""

    def __init__(self, cause: str, guess: str) -> None:
        flag = f"--legend {shlex.quote(guess)}"
        super().__init__(f"{cause}. Say what the marks mean; to start from: {flag}")
        self.cause, self.guess = cause, guess


class Doubt(NamedTuple):
    cause: str
    words: set[str]


def check_marks(rows: list[Row], meanings: Meanings, bare: bool) -> None:
    counts = Counter(word for row in rows for word in row.cells)
    found = [
        _labels(rows, meanings) if bare else None,
        _codes(rows, counts, meanings, bare),
        packed_digits(rows, meanings),
        _unknown(rows, counts, meanings),
        *_borrowed(counts, meanings),
    ]
    if doubts := [doubt for doubt in found if doubt]:
        guess = guessed_legend(counts, meanings, set().union(*(doubt.words for doubt in doubts)))
        raise UnclearMarksError(doubts[0].cause, guess)


def _unknown(rows: list[Row], counts: Counter[str], meanings: Meanings) -> Doubt | None:
    words = {word for word in counts if meanings.of(word) is None}
    for y, row in zip(range(len(rows), 0, -1), rows, strict=True):
        for x, word in enumerate(row.cells, 1):
            if word in words:
                cause = f"line {row.line}, cell ({x},{y}): unknown mark {quoted(word)}"
                if y == len(rows) and x == 1 and len(word) > 3:
                    cause += "; if this line is a title, put // in front"
                return Doubt(cause, words)
    return None


def packed_digits(rows: list[Row], meanings: Meanings) -> Doubt | None:
    # Other rows' widths settle whether 0.5 is three cells.
    pattern = re.compile(r"\d\d+|\d\.\d" if len(rows) == 1 else r"\d\d+|[+-]\d\.\d")
    digits = {word for word in cells_in(rows) if word[-1:].isdigit()}
    unexplained = {word for word in digits if not meanings.explains(word)}
    characters = set().union(*unexplained)
    for row in rows:
        for run in pattern.findall("".join(c or " " for c in row.cells)) if row.packed else ():
            if not characters.isdisjoint(run):
                cause = f"{quoted(run)} could be one cell or more; if one, put spaces between cells"
                return Doubt(f"line {row.line}: {cause}", unexplained)
    return None


def _labels(rows: list[Row], meanings: Meanings) -> Doubt | None:
    """Labels on one side only look just like exits. 1 2 3 is still taken for exits."""
    edges = {
        f"line {rows[0].line}": rows[0].cells,
        f"line {rows[-1].line}": rows[-1].cells,
        "the first column": [row.cells[0] for row in rows],
    }
    for place, edge in edges.items():
        numbers = [word for word in edge if word.isdigit()]
        if (
            len(numbers) >= max(3 if "0" in numbers else 4, len(edge) - 1)
            and counts_off(numbers)
            and not all(map(meanings.explains, numbers))
        ):
            cause = f"{quoted(' '.join(numbers))} could be labels or exits; if labels, delete them"
            return Doubt(f"{place}: {cause}", set(numbers))
    return None


def _codes(rows: list[Row], counts: Counter[str], meanings: Meanings, bare: bool) -> Doubt | None:
    """Numbers are likely codes where they leave no floor, and exits that nothing leads to."""
    numbers = [w for w in counts if NUMBER.fullmatch(w) and not meanings.explains(w)]
    unsigned = {word for word in numbers if not word.startswith("+")}
    is_repeated = any(counts[word] > 1 for word in unsigned)
    if "0" not in unsigned and (BLANK in counts or not is_repeated):
        return None
    # Empty cells around the numbers may be a sheet's padding.
    columns, mark_of = filled_columns(rows), {word: meanings.of(word) for word in counts}
    used = [y for y, row in enumerate(rows) if any(row.cells)]
    block = [row.cells[columns[0] : columns[-1] + 1] for row in rows[used[0] : used[-1] + 1]]
    marks = {(x, y): mark_of[word] for y, row in enumerate(block) for x, word in enumerate(row)}
    if any(isinstance(mark, str) and mark not in (WALL, START) for mark in marks.values()):
        return None
    starts = [cell for cell, mark in marks.items() if mark == START]
    near = {(x + dx, y + dy) for x, y in starts for dx, dy in map(STEP_OF.__getitem__, DIRECTIONS)}
    if all(cell in near for cell, mark in marks.items() if isinstance(mark, float)):
        return None
    # A world file is written for gridlab, whose editor puts a sign on all but 0.
    if starts and not bare and not (counts["0"] > 1 and any(map(str.isdigit, unsigned - {"0"}))):
        return None
    return Doubt("a number is an exit, which leaves this map with no floor", unsigned)


def _borrowed(counts: Counter[str], meanings: Meanings) -> Iterator[Doubt]:
    """F is floor on a lake and a finish elsewhere; X is a wall, or it marks the spot."""
    mark_of = {word: meanings.of(word) for word in counts}
    has_exit = any(isinstance(mark, float) for mark in mark_of.values())
    usual = [*OTHER_WALLS, *([] if "G" in counts else ["F"])]
    # Pac-Man's dots are what he is after.
    usual += [FLOOR] if BLANK in counts and "%" in counts and not has_exit else []
    for word in usual:
        if word not in counts or meanings.explains(word):
            continue
        kind = "a wall" if mark_of[word] == WALL else "floor"
        rivals = [other for other, mark in mark_of.items() if mark == mark_of[word]]
        rivals.remove(word)
        if not has_exit and (rivals or counts[word] == 1):
            yield Doubt(f"the map has no exit, as {quoted(word)} is read as {kind}", {word})
        elif rivals:
            other = quoted(rivals[0]) if rivals[0] else "a blank"
            yield Doubt(f"{quoted(word)} may not be {kind}, since {other} is", {word})
