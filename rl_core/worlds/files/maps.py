"""The text of a map becomes a grid of marks, or is refused with the cause."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rl_core.errors import InputError, located, quoted
from rl_core.numbers import NUMBER, counted, parse_number
from rl_core.worlds.files.legends import (
    BLANK,
    FROZEN_LAKE,
    MEANINGS,
    OTHER_WALLS,
    UNFILLED,
    Meanings,
    fits_in_a_legend,
    legend_key,
    legend_text,
    spelling,
)
from rl_core.worlds.files.map_layouts import map_rows
from rl_core.worlds.files.map_rows import (
    Line,
    Row,
    cells_in,
    content_lines,
    counts_off,
    is_prose,
    is_rectangle,
)
from rl_core.worlds.files.sheets_and_lists import filled_columns, looks_like_a_list
from rl_core.worlds.grid import (
    DIRECTIONS,
    FLOOR,
    START,
    STEP_OF,
    WALL,
    Cell,
    Grid,
    Mark,
    check_size,
)

# Why a map is refused: its marks are in doubt, or it is not rows of marks at all.
#
# A refusal says what was found, and leaves it to the user to say what was meant.

MAX_LISTED = 20
"""The most marks in doubt that a refusal asks about."""
_START_OF_A_LINE = 200
_WORD = re.compile(r"(?<![#.])\b(?!\w*(\w)\1\1)[^\W\d_]{3,}\b(?!#|\.\.)")
"""Letters that touch walls or floor, or come three times running, are a row's marks."""
_DATA_OR_TRIAL = re.compile(r"^[{}]$|\{\s*[\"']|^[a-z_]{3,}:( |$)|\(\d+, ?\d+\)")
"""A line of JSON, of YAML or of given trials."""
_BOX_SIDES = "|│┃║"
_BOX_TOP = re.compile(r"(?=.*[-=─━═])[-=+o|:\s─-╿]{3,}")


class UnclearMarksError(InputError):
    """The map can be read once a legend says what its marks mean."""

    def __init__(self, cause: str, counts: Counter[str], meanings: Meanings) -> None:
        """`counts` has the cells of each mark in doubt, by its key in a legend."""
        listed = (f"{word or 'space'} ({counted(n, 'cell')})" for word, n in counts.most_common())
        self.cause = f"{cause}. In doubt: {', '.join(listed)}"
        unfilled = {word: UNFILLED for word, _ in counts.most_common()}
        self.legend = legend_text({**meanings.legend, **unfilled})
        """For the user to fill in."""
        super().__init__(
            f"{self.cause}. Replace each {UNFILLED} with {MEANINGS}: "
            f"--legend {shlex.quote(self.legend)}"
        )


class Doubt(NamedTuple):
    cause: str
    words: set[str]


def check_is_a_map(lines: list[Line], meanings: Meanings, words_may_be_marks: bool) -> None:
    """After a failed read, raise a clearer error if the text is prose or data, and not a map."""
    filled = [Line(n, text.strip()[:_START_OF_A_LINE]) for n, text in lines if text.strip(" \t,;")]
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


def check_has_no_boxes(lines: list[Line], meanings: Meanings) -> None:
    """Refuse a map drawn in boxes, whose lines could be walls or only a table's borders."""
    filled = [Line(n, text.strip()[:_START_OF_A_LINE]) for n, text in lines if text.strip()]
    sides = [text[0] for _, text in filled if text[0] in _BOX_SIDES]
    tops = [number for number, text in filled if _BOX_TOP.fullmatch(text)]
    if tops and 3 * len(sides) >= len(filled) and not any(map(meanings.explains, sides)):
        raise InputError(
            f"line {tops[0]}: the map is drawn in boxes, and lines between cells cannot be read; "
            "write one mark for each cell, walls too, like S . # +1"
        )


def check_marks(rows: list[Row], meanings: Meanings, bare: bool) -> None:
    counts = Counter(word for row in rows for word in row.cells)
    found = [
        _labels(rows, meanings) if bare else None,
        _codes(rows, counts, meanings, bare),
        packed_digits(rows, meanings),
        _unknown(rows, counts, meanings),
        _floor_and_spaces(rows, counts, meanings),
        *_borrowed(counts, meanings),
    ]
    if not (doubts := [doubt for doubt in found if doubt]):
        return
    words = set().union(*(doubt.words for doubt in doubts))
    if bare and None in map(meanings.of, counts):
        # It was made for another program, where G may be a ghost and a dot may be food.
        usual = {"F", "G", "H", *([FLOOR] if BLANK in counts else [])}
        words |= {word for word in usual & counts.keys() if not meanings.explains(word)}
    in_doubt = Counter[str]()
    for word in sorted(words):
        in_doubt[legend_key(word)] += counts[word]
    can_be_listed = len(in_doubt) <= MAX_LISTED and all(map(fits_in_a_legend, in_doubt))
    if not can_be_listed or _is_running_text(counts, meanings):
        raise InputError(doubts[0].cause)
    raise UnclearMarksError(doubts[0].cause, in_doubt, meanings)


def _is_running_text(counts: Counter[str], meanings: Meanings) -> bool:
    """Whether most words are unknown and occur once, as in prose. A map repeats its words."""
    once = [w for w, n in counts.items() if n == 1 and len(w) > 1 and meanings.of(w) is None]
    return len(once) > max(3, counts.total() / 2)


def _floor_and_spaces(rows: list[Row], counts: Counter[str], meanings: Meanings) -> Doubt | None:
    """Inside walls, both are floor. In a drawing with no walls round it, either may be the wall."""
    floors = [w for w in counts if meanings.is_written_floor(w) and not meanings.explains(w)]
    if not (floors and BLANK in counts and rows[0].packed) or meanings.explains(BLANK):
        return None
    filled = [[word for word in row.cells if word] for row in rows]
    frame = {*filled[0], *(word for row in filled for word in row[:1] + row[-1:])}
    if all(meanings.of(word) in (WALL, None) for word in frame):
        return None
    cause = f"the map has both {quoted(floors[0])} and spaces, and either could be the floor"
    return Doubt(cause, {*floors, BLANK})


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
    """Doubt an edge of numbers that may be labels or exits. 1 2 3 alone is taken for exits."""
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
    """Doubt marks with two common meanings: F as floor or finish, X as wall or goal."""
    mark_of = {word: meanings.of(word) for word in counts}
    has_exit = any(isinstance(mark, float) for mark in mark_of.values())
    usual = [*OTHER_WALLS, *([] if "G" in counts else ["F"])]
    # In a Pac-Man map, with % for walls, the dots are food and not floor.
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


# The text of a map becomes a grid of marks.


class Map(NamedTuple):
    grid: Grid
    cell_names: dict[str, Cell]
    is_frozen_lake: bool


def parse_map(
    text: str, meanings: Meanings, first_line: int = 1, *, bare: bool = True, sheet: bool = False
) -> Map:
    """A `bare` map is a file of its own, and may well have been made for another program."""
    try:
        return _map(map_rows(text, meanings, first_line, sheet), meanings, bare)
    except InputError as error:
        lines = content_lines(text, meanings, first_line)
        check_has_no_boxes(lines, meanings)
        check_is_a_map(lines, meanings, words_may_be_marks=isinstance(error, UnclearMarksError))
        raise


def _map(rows: list[Row], meanings: Meanings, bare: bool) -> Map:
    check_size(max((len(row.cells) for row in rows), default=0), len(rows))
    if not is_rectangle(rows):
        raise _ragged(rows, meanings)
    spelled = {cell: spelling(cell) for cell in cells_in(rows)}
    rows = [Row(row.line, [spelled[cell] for cell in row.cells], row.packed) for row in rows]
    marks = _marks(rows, meanings)
    check_marks(rows, meanings, bare)
    words = set(marks)
    return Map(
        grid=tuple(tuple(marks[word] for word in row.cells) for row in rows),
        cell_names=_cell_names(rows, marks),
        is_frozen_lake={"F", "G"} <= words
        and all(marks[word] == FROZEN_LAKE.get(word) for word in words),
    )


def _ragged(rows: list[Row], meanings: Meanings) -> InputError:
    if doubt := packed_digits(rows, meanings):
        return InputError(doubt.cause)
    widths = Counter(len(row.cells) for row in rows)
    width = max(reversed(widths), key=widths.__getitem__)
    odd = next(row for row in rows if len(row.cells) != width)
    cause = f"this row has {counted(len(odd.cells), 'cell')}, and others have {width}"
    return InputError(f"line {odd.line}: ragged map: {cause}")


def _marks(rows: list[Row], meanings: Meanings) -> dict[str, Mark]:
    """Each word's meaning. An unknown word stands for itself, until `check_marks` refuses it."""
    marks: dict[str, Mark] = {}
    for y, row in zip(range(len(rows), 0, -1), rows, strict=True):
        for x, word in enumerate(row.cells, 1):
            if word in marks:
                continue
            mark = meanings.of(word)
            is_number = isinstance(mark, float) and word not in FROZEN_LAKE
            if (is_number or word.lstrip("+-") in ("NAN", "INF")) and not meanings.explains(word):
                with located(f"line {row.line}, cell ({x},{y})"):
                    mark = parse_number(word)
            marks[word] = word if mark is None else mark
    return marks


def _cell_names(rows: list[Row], marks: dict[str, Mark]) -> dict[str, Cell]:
    counts = Counter(word for row in rows for word in row.cells)
    letters = {word for word in counts if len(word) == 1 == counts[word] and word.isalpha()}
    return {
        word: (row.cells.index(word) + 1, len(rows) - index)
        for index, row in enumerate(rows)
        for word in sorted(letters.intersection(row.cells))
        if marks[word] not in (word, WALL)
    }
