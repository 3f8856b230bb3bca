"""A map pasted from a program: a list of strings, or a list of lists. It is never run."""

import re
from itertools import islice

from rl_core.errors import InputError, quoted
from rl_core.worlds.files.lines import MAX_ROWS, Line, Row, check_extent

_OPENING = re.compile(r"\s*(\w+\s*=\s*)?([\w.]+\(\s*)?(?=\[)")
_TOKEN = re.compile(r"""\n|[][]|"[^"\n]*"|'[^'\n]*'|#[ ]+\w\w.*|[^][\s,]+""")
_MAX_TOKENS = MAX_ROWS * MAX_ROWS * 3


def looks_like_a_list(lines: list[Line]) -> bool:
    return bool(_OPENING.match(next((text for _, text in lines if text.strip()), "")))


def list_rows(lines: list[Line]) -> list[Row]:
    """A row for each innermost list, or, where there is only one, for each of its strings."""
    lists = _innermost_lists(lines)
    check_extent(len(lists), "rows")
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
    tokens = _TOKEN.finditer(text, start)
    for token in (match[0] for match in islice(tokens, _MAX_TOKENS)):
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
    if next(tokens, None):
        check_extent(_MAX_TOKENS, "items or more")
    if items is not None:
        raise InputError(f"line {lines[at].number}: a list is not closed with ]")
    return lists
