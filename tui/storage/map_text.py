"""Putting an edited map back into the text that it was read from."""

from collections import Counter

from rl_core.worlds.files.legends import Meanings, spelling
from rl_core.worlds.files.lines import Row, is_comment
from rl_core.worlds.files.rows import map_rows
from rl_core.worlds.files.writing import Speller
from rl_core.worlds.marks import START, Mark
from rl_core.worlds.world import World


def retouched(text: str, old: World, speller: Speller) -> str | None:
    """The same text but for the cells that changed. None if it is not rows of that size."""
    world, lines = speller.world, text.split("\n")
    rows = map_rows(text, Meanings(old.legend, old.cells))
    if [len(row.cells) for row in rows] != [world.width] * world.height:
        return None
    meanings = Meanings(world.legend, world.cells)
    counts = Counter(cell for row in rows for cell in row.cells)
    mark_of = {cell: meanings.of(cell) for cell in counts}
    # New cells are written as their like are, but a name belongs to one cell.
    words: dict[Mark | None, str] = {
        mark_of[cell]: cell
        for cell, _ in reversed(counts.most_common())
        if cell and (spelling(cell) not in old.cell_names or mark_of[cell] == START)
    }
    starts = [_starts(lines[row.line - 1], row) for row in rows]
    left_aligned = all(columns == starts[0] for columns in starts)
    for row, marks, columns in zip(rows, world.grid, starts, strict=True):
        if columns is None:
            return None
        # From the right, so that a wider word moves no cell that is still to be changed.
        for cell, mark, at in reversed(list(zip(row.cells, marks, columns, strict=True))):
            if mark_of[cell] != mark:
                word, line = words.get(mark) or speller.word(mark), lines[row.line - 1]
                before, after = line[:at].ljust(at), line[at + len(cell) :]
                if row.packed:
                    lines[row.line - 1] = before + word + after
                else:
                    lines[row.line - 1] = _aligned(before, word, after, len(cell), left_aligned)
    return "\n".join(lines)


def comments_in(text: str, old: World) -> str:
    meanings = Meanings(old.legend, old.cells)
    return "".join(f"{line}\n" for line in text.split("\n") if is_comment(line, meanings))


def _starts(line: str, row: Row) -> list[int] | None:
    """Where each cell starts in its line. An empty cell has no place."""
    line, starts, at = line + " " * len(row.cells), [], 0
    for cell in row.cells:
        at = line.find(cell, at)
        if at < 0 or not cell:
            return None
        starts.append(at)
        at += len(cell)
    return starts


def _aligned(before: str, word: str, after: str, room: int, left_aligned: bool) -> str:
    """A wider word takes up spare spaces, so that the columns stay where they were."""
    if len(word) <= room:
        return before + (word.ljust(room) if left_aligned and after else word.rjust(room)) + after
    for _ in range(len(word) - room):
        if after.startswith("  ") and left_aligned:
            after = after[1:]
        elif (before.endswith("  ") or before == " ") and not left_aligned:
            before = before[:-1]
    return before + word + after
