"""A page as Markdown, with GitHub's tables."""

import re

from tui.homework.blocks import Block, Equations, Heading, Map, Table, UsersText

ROOM_TO_WRITE = 48


def to_markdown(blocks: list[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _text(text: str) -> str:
    if isinstance(text, UsersText):
        return re.sub(r"[\\`*_{}\[\]<>|~&$@^]|:(?=\S)", r"\\\g<0>", text)
    return text.replace("\n", "<br>")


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
            return _table([head, *rows], wide if to_fill_in else None)
    return _text(block)


def _table(rows: list[list[str]], to_write_in: int | None = None) -> str:
    """Padded, so that it also reads as plain text."""
    head, *body = cells = [list(map(_text, row)) for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    if to_write_in is not None:
        widths[to_write_in] = ROOM_TO_WRITE
    lines = (head, ["-" * width for width in widths], *body)
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
