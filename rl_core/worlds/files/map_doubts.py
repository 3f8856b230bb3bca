"""Why a map is refused: its marks are in doubt, or it is not rows of marks at all.

A refusal says what was found, and leaves it to the user to say what was meant.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from rl_core.errors import InputError, quoted
from rl_core.numbers import NUMBER
from rl_core.worlds.files.legends import (
    BLANK,
    OTHER_WALLS,
    Meanings,
    spelling,
)
from rl_core.worlds.files.rows import (
    Line,
    Row,
    cells_in,
    counts_off,
    filled_columns,
    filled_lines,
    is_prose,
    looks_like_a_list,
)
from rl_core.worlds.grid import (
    DIRECTIONS,
    FLOOR,
    START,
    STEP_OF,
    WALL,
    Cell,
    cell_name,
)

_START_OF_A_LINE = 200
_WORD = re.compile(r"(?<![#.])\b(?!\w*(\w)\1\1)[^\W\d_]{3,}\b(?!#|\.\.)")
"""Letters that touch walls or floor, or come three times running, are a row's marks."""
_DATA_OR_TRIAL = re.compile(r"^[{}]$|\{\s*[\"']|^[a-z_]{3,}:( |$)|\(\d+, ?\d+\)")
"""A line of JSON, of YAML or of given trials."""
_BOX_SIDES = "|│┃║"
_BOX_TOP = re.compile(r"(?=.*[-=─━═])[-=+o|:\s─-╿]{3,}")


class Words:
    """The words in a map's cells, each in one spelling, and what they mean."""

    def __init__(self, rows: list[Row], meanings: Meanings) -> None:
        spelled = {cell: spelling(cell) for cell in cells_in(rows)}
        self.rows = [row._replace(cells=[*map(spelled.__getitem__, row.cells)]) for row in rows]
        self.meanings = meanings
        self.counts = Counter(chain.from_iterable(row.cells for row in self.rows))
        """In reading order, as are `mark_of` and `unknown`."""
        self.mark_of = {word: meanings.of(word) for word in self.counts}
        self.unknown = [word for word, mark in self.mark_of.items() if mark is None]
        self.unexplained = {word for word in self.counts if not meanings.explains(word)}

    def cell_of(self, word: str) -> Cell:
        """The first that holds it."""
        top, row = next(pair for pair in enumerate(self.rows) if word in pair[1].cells)
        return row.cells.index(word) + 1, len(self.rows) - top

    def place_of(self, word: str) -> str:
        cell = self.cell_of(word)
        return f"line {self.rows[-cell[1]].line}, cell {cell_name(cell)}"


class Doubt(NamedTuple):
    cause: str
    words: set[str]


def doubts_in(words: Words, bare: bool) -> list[Doubt]:
    found = [
        _labels(words) if bare else None,
        _codes(words, bare),
        packed_digits(words.rows, words.meanings),
        _unknown(words),
        _floor_and_spaces(words),
        *_borrowed(words),
    ]
    return [doubt for doubt in found if doubt]


def _labels(words: Words) -> Doubt | None:
    """Doubt an edge of numbers that may be labels or exits. 1 2 3 alone is taken for exits."""
    rows = words.rows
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
            and words.unexplained.intersection(numbers)
        ):
            cause = f"{quoted(' '.join(numbers))} could be labels or exits; if labels, delete them"
            return Doubt(f"{place}: {cause}", set(numbers))
    return None


def _codes(words: Words, bare: bool) -> Doubt | None:
    """Numbers are likely codes where they leave no floor, and exits that nothing leads to."""
    rows, counts, mark_of = words.rows, words.counts, words.mark_of
    unsigned = {w for w in words.unexplained if NUMBER.fullmatch(w) and not w.startswith("+")}
    is_repeated = any(counts[word] > 1 for word in unsigned)
    if "0" not in unsigned and (BLANK in counts or not is_repeated):
        return None
    # Empty cells around the numbers may be a sheet's padding.
    columns = filled_columns(rows)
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


def _borrowed(words: Words) -> Iterator[Doubt]:
    """Doubt marks with two common meanings: F as floor or finish, X as wall or goal."""
    counts, mark_of = words.counts, words.mark_of
    has_exit = any(isinstance(mark, float) for mark in mark_of.values())
    usual = [*OTHER_WALLS, *([] if "G" in counts else ["F"])]
    # In a Pac-Man map, with % for walls, the dots are food and not floor.
    usual += [FLOOR] if BLANK in counts and "%" in counts and not has_exit else []
    for word in filter(words.unexplained.__contains__, usual):
        kind = "a wall" if mark_of[word] == WALL else "floor"
        rivals = [other for other, mark in mark_of.items() if mark == mark_of[word]]
        rivals.remove(word)
        if not has_exit and (rivals or counts[word] == 1):
            yield Doubt(f"the map has no exit, as {quoted(word)} is read as {kind}", {word})
        elif rivals:
            other = quoted(rivals[0]) if rivals[0] else "a blank"
            yield Doubt(f"{quoted(word)} may not be {kind}, since {other} is", {word})


def _floor_and_spaces(words: Words) -> Doubt | None:
    """Inside walls, both are floor. In a drawing with no walls round it, either may be the wall."""
    rows, mark_of = words.rows, words.mark_of
    floors = [w for w, mark in mark_of.items() if w and mark == FLOOR and w in words.unexplained]
    if not (floors and BLANK in words.unexplained and rows[0].packed):
        return None
    filled = [[word for word in row.cells if word] for row in rows]
    frame = {*filled[0], *(word for row in filled for word in row[:1] + row[-1:])}
    if all(mark_of[word] in (WALL, None) for word in frame):
        return None
    cause = f"the map has both {quoted(floors[0])} and spaces, and either could be the floor"
    return Doubt(cause, {*floors, BLANK})


def _unknown(words: Words) -> Doubt | None:
    if not words.unknown:
        return None
    word = words.unknown[0]
    cause = f"{words.place_of(word)}: unknown mark {quoted(word)}"
    if word == words.rows[0].cells[0] and len(word) > 3:
        cause += "; if this line is a title, put // in front"
    return Doubt(cause, {*words.unknown})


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


# Text that is not rows of marks.


def check_is_a_map(lines: list[Line], meanings: Meanings, words_may_be_marks: bool) -> None:
    """After a failed read, raise a clearer error if the text is boxes, prose or data."""
    filled = [Line(n, text.strip()[:_START_OF_A_LINE]) for n, text in filled_lines(lines)]
    # The lines of boxes could be walls, or only a table's borders.
    sides = [text[0] for _, text in filled if text[0] in _BOX_SIDES]
    tops = [number for number, text in filled if _BOX_TOP.fullmatch(text)]
    if tops and 3 * len(sides) >= len(filled) and not any(map(meanings.explains, sides)):
        raise InputError(
            f"line {tops[0]}: the map is drawn in boxes, and lines between cells cannot be read; "
            "write one mark for each cell, walls too, like S . # +1"
        )
    data = [line for line in filled if _DATA_OR_TRIAL.search(line.text)]
    may_have_words = words_may_be_marks or looks_like_a_list(lines)
    prose = [] if may_have_words else [line for line in filled if _has_prose(line.text, meanings)]
    if not (strays := sorted({*data, *prose})):
        return
    number, text = strays[0]
    if data[:1] == filled[:1] or 2 * len(strays) > len(filled):
        raise InputError(
            f"not a map: line {number} is {quoted(text)}, and a map is rows of marks like S . # +1"
        )
    raise InputError(
        f"line {number}: {quoted(text)} is not a row of a map; to skip it, put // in front"
    )


def _has_prose(text: str, meanings: Meanings) -> bool:
    """Whether a line has ordinary words. A word among floor and walls is only an unknown mark."""
    if {FLOOR, WALL, "WALL", "FLOOR"} & set(re.split(r"[\s,;]+", text.upper())):
        return False
    return any(is_prose(word[0], meanings) for word in _WORD.finditer(text))
