"""Numbers or letters that label the rows and columns of a map or a table."""

from collections.abc import Sequence
from string import ascii_uppercase

from rl_core.worlds.files.lines import Row


def counts_off(cells: Sequence[str]) -> bool:
    """Whether these are 0 1 2, 1 2 3 or A B C, forwards or backwards."""
    words, size = [cell.upper() for cell in cells], len(cells)
    series = [[str(n) for n in range(first, first + size)] for first in (0, 1)]
    return any(labels in (words, words[::-1]) for labels in [*series, list(ascii_uppercase[:size])])


def without_labels(rows: list[Row]) -> list[Row]:
    """Labels are beyond doubt where both rows and columns have them, and their corner is empty."""
    if len(rows) < 3:
        return rows
    for heading, body in ((rows[0], rows[1:]), (rows[-1], rows[:-1])):
        columns = heading.cells[1:] if heading.cells[:1] == [""] else heading.cells
        if (
            len(columns) > 1
            and all(len(row.cells) == len(columns) + 1 and not row.packed for row in body)
            and counts_off(columns)
            and counts_off([row.cells[0] for row in body])
        ):
            return [Row(row.line, row.cells[1:]) for row in body]
    return rows
