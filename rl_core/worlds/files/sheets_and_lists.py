"""Maps and tables from other programs: a spreadsheet's rows, or a list pasted from code."""

import csv
import re
from pathlib import Path

from rl_core.errors import InputError, quoted
from rl_core.worlds.files.map_rows import Line, Row
from rl_core.worlds.files.text import Source

# A spreadsheet's rows: cells between tabs, semicolons or commas, where a cell may be empty.

_TWO_WORDS = re.compile(r"\S\s+\S")


def is_sheet(path: Source) -> bool:
    return Path(path).suffix.lower() in (".csv", ".tsv")


def sheet_rows(lines: list[Line]) -> list[Row]:
    """Empty cells are kept, and so are blank lines, which are rows with no cells."""
    if lines and re.fullmatch(r"sep=.\s*", lines[0].text):
        lines = lines[1:]
    texts = [text for _, text in lines]
    reader = csv.reader(texts, delimiter=_delimiter(texts), skipinitialspace=True)
    rows = []
    try:
        for written in reader:
            # A spreadsheet marks text that looks like a formula with an apostrophe.
            cells = [cell.strip().lstrip("'") for cell in written]
            rows.append(Row(lines[reader.line_num - 1].number, [] if cells == [""] else cells))
    except csv.Error as error:
        raise InputError(f"line {lines[reader.line_num - 1].number}: {error}") from None
    return rows


def without_blank_lines(rows: list[Row]) -> list[Row]:
    kept = [row for row in rows if row.cells]
    if kept and all(len(row.cells) == 1 for row in kept):
        # In a single column, an empty cell is saved as a blank line.
        inside = [row for row in rows if kept[0].line <= row.line <= kept[-1].line]
        return [Row(row.line, row.cells or [""]) for row in inside]
    return kept


def looks_like_a_sheet(lines: list[Line]) -> bool:
    """Whether the text has tabs, semicolons or commas between its cells, and not spaces."""
    texts = [text for _, text in lines if text.strip()]
    delimiter = _delimiter(texts)
    if delimiter != "\t" and 2 * sum(delimiter in text for text in texts) <= len(texts):
        return False
    cells = {cell for text in texts for cell in text.split(delimiter)}
    return not any(_TWO_WORDS.search(cell.strip()) for cell in cells)


def _delimiter(texts: list[str]) -> str:
    return next((d for d in "\t;" if any(d in text for text in texts)), ",")


# A map pasted from a program: a list of strings, or a list of lists. It is never run.

_OPENING = re.compile(r"\s*(\w+\s*=\s*)?([\w.]+\(\s*)?(?=\[)")
_TOKEN = re.compile(r"""\n|[][]|"[^"\n]*"|'[^'\n]*'|#[ ]+\w\w.*|[^][\s,]+""")


def looks_like_a_list(lines: list[Line]) -> bool:
    return bool(_OPENING.match(next((text for _, text in lines if text.strip()), "")))


def list_rows(lines: list[Line]) -> list[Row]:
    """A row for each innermost list, or, where there is only one, for each of its strings."""
    lists = _innermost_lists(lines)
    if len(lists) == 1 and all(item.text[0] in "\"'" and len(item.text) > 4 for item in lists[0]):
        return [Row(item.number, [_unquoted(item)]) for item in lists[0]]
    return [Row(items[0].number, [_unquoted(item).strip() for item in items]) for items in lists]


def _unquoted(item: Line) -> str:
    return item.text[1:-1] if item.text[0] in "\"'" else item.text


def _innermost_lists(lines: list[Line]) -> list[list[Line]]:
    text = "\n".join(text for _, text in lines)
    start = text.index("[")
    at, lists = text.count("\n", 0, start), []
    items: list[Line] | None = None
    for token in _TOKEN.findall(text, start):
        if token == "\n":
            at += 1
        elif token.startswith("# ") or (items is None and token in (")", ";", ");")):
            continue
        elif token == "[" and not items:
            items = []
        elif token == "]":
            lists += [items] if items else []
            items = None
        elif items is None or token == "[":
            raise InputError(f"line {lines[at].number}: {quoted(token)} is not part of a row")
        else:
            items.append(Line(lines[at].number, token))
    if items is not None:
        raise InputError(f"line {lines[at].number}: a list is not closed with ]")
    return lists
