"""The text of a map becomes a grid of marks, or is refused with the cause."""

import shlex
from collections import Counter
from typing import NamedTuple

from rl_core.errors import InputError
from rl_core.numbers import counted, parse_number
from rl_core.worlds.files.legends import (
    BLANK,
    FROZEN_LAKE,
    MEANINGS,
    UNFILLED,
    Meanings,
    fits_in_a_legend,
    legend_key,
    legend_text,
)
from rl_core.worlds.files.map_doubts import Words, check_is_a_map, doubts_in, packed_digits
from rl_core.worlds.files.map_layouts import map_rows
from rl_core.worlds.files.rows import (
    Row,
    content_lines,
    is_rectangle,
)
from rl_core.worlds.grid import (
    FLOOR,
    WALL,
    Cell,
    Grid,
    Mark,
    check_size,
)

MAX_LISTED = 20
"""The most marks in doubt that a refusal asks about."""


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
        check_is_a_map(lines, meanings, words_may_be_marks=isinstance(error, UnclearMarksError))
        raise


def _map(rows: list[Row], meanings: Meanings, bare: bool) -> Map:
    check_size(max((len(row.cells) for row in rows), default=0), len(rows))
    if not is_rectangle(rows):
        raise _ragged(rows, meanings)
    words, marks = Words(rows, meanings), dict[str, Mark]()
    for word, mark in words.mark_of.items():
        is_number = isinstance(mark, float) and word not in FROZEN_LAKE
        if (is_number or word.lstrip("+-") in ("NAN", "INF")) and not meanings.explains(word):
            try:
                parse_number(word)
            except InputError as error:
                raise InputError(f"{words.place_of(word)}: {error}") from None
        marks[word] = word if mark is None else mark
    _check_marks(words, bare)
    letters = (w for w, count in words.counts.items() if len(w) == 1 == count and w.isalpha())
    in_order = sorted(letters, key=lambda letter: (-words.cell_of(letter)[1], letter))
    return Map(
        grid=tuple(tuple(map(marks.__getitem__, row.cells)) for row in words.rows),
        cell_names={w: words.cell_of(w) for w in in_order if marks[w] not in (w, WALL)},
        is_frozen_lake={"F", "G"} <= marks.keys() and marks.items() <= FROZEN_LAKE.items(),
    )


def _check_marks(words: Words, bare: bool) -> None:
    """Refuse a map whose marks are in doubt, with a legend to fill in if one could settle it."""
    if not (doubts := doubts_in(words, bare)):
        return
    counts, meanings = words.counts, words.meanings
    doubted = set().union(*(doubt.words for doubt in doubts))
    if bare and words.unknown:
        # It was made for another program, where G may be a ghost and a dot may be food.
        doubted |= {"F", "G", "H", *([FLOOR] if BLANK in counts else [])} & words.unexplained
    in_doubt = Counter[str]()
    for word in sorted(doubted):
        in_doubt[legend_key(word)] += counts[word]
    can_be_listed = len(in_doubt) <= MAX_LISTED and all(map(fits_in_a_legend, in_doubt))
    # A map repeats its words, so if most are unknown and occur once, this is running text.
    once = [word for word in words.unknown if counts[word] == 1 < len(word)]
    if not can_be_listed or len(once) > max(3, counts.total() / 2):
        raise InputError(doubts[0].cause)
    raise UnclearMarksError(doubts[0].cause, in_doubt, meanings)


def _ragged(rows: list[Row], meanings: Meanings) -> InputError:
    if doubt := packed_digits(rows, meanings):
        return InputError(doubt.cause)
    widths = Counter(len(row.cells) for row in rows)
    width = max(reversed(widths), key=widths.__getitem__)
    odd = next(row for row in rows if len(row.cells) != width)
    cause = f"this row has {counted(len(odd.cells), 'cell')}, and others have {width}"
    return InputError(f"line {odd.line}: ragged map: {cause}")
