"""A page as Markdown, with GitHub's tables. It reads the same through pandoc, and as plain text."""

import re

from tui.homework.blocks import Block, Equations, Heading, Map, Table, set_out

ROOM_TO_WRITE = 48
LETTERS_ACROSS_A_PAGE = 52
_MARKUP = re.compile(r"[\\`*_{}\[\]<>|~&$@^]|:(?=\S)|(?<=-)-|(?<=\.)\.")
"""Characters to escape, including the `--` and `...` that pandoc would turn into – and …."""


def to_markdown(blocks: list[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _text(text: str) -> str:
    return set_out(text, str, lambda users: _MARKUP.sub(r"\\\g<0>", users))


def _block(block: Block) -> str:
    match block:
        case Heading(text, is_title):
            return f"{'#' if is_title else '##'} {_text(text)}"
        case Equations(lines):
            return "\n".join(f"    {line}" for line in lines)
        case Map(rows):
            head = ["", *(str(x + 1) for x in range(len(rows[0])))]
            return _table([head, *([f"**{len(rows) - y}**", *row] for y, row in enumerate(rows))])
        case Table(head, rows, wide, to_fill_in):
            body = [line for row in rows for line in _lines_of(row, wide)]
            return _table([head, *body], wide if to_fill_in else None)
    return _text(block)


def _lines_of(row: list[str], wide: int | None) -> list[list[str]]:
    """A row for each line of its wide cell, since pandoc drops `<br>` from all but HTML.

    The cells before that one go with its first line, and those after it with its last.
    """
    if wide is None:
        return [row]
    lines = [[""] * wide + [line] + [""] * len(row[wide + 1 :]) for line in row[wide].split("\n")]
    lines[0][:wide], lines[-1][wide + 1 :] = row[:wide], row[wide + 1 :]
    return lines


def _table(rows: list[list[str]], to_write_in: int | None = None) -> str:
    """Padded, so that it also reads as plain text."""
    head, *body = cells = [list(map(_text, row)) for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    if to_write_in is not None:
        widths[to_write_in] = ROOM_TO_WRITE
    # pandoc shares out a page by the dashes, so a long column would leave the others no room.
    others = sorted(widths)[:-1]
    most_dashes = max(LETTERS_ACROSS_A_PAGE - sum(others), *others)
    lines = (head, ["-" * min(width, most_dashes) for width in widths], *body)
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
