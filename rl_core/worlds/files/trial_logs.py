"""Given trials as a program logs them: a transition in each row, under a header of columns."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rl_core.errors import InputError, located, quoted
from rl_core.numbers import counted, parse_number
from rl_core.worlds.directions import Cell
from rl_core.worlds.files.lines import Line
from rl_core.worlds.files.trial_lines import LINK, parse_action, parse_cell
from rl_core.worlds.given_trial import Trial

_STATE = ("state", "s", "observation", "obs", "cell", "position", "pos")
_NEXT = ("next{}", "{}next", "new{}", "to{}", "{}'", "{}prime", "{}2", "{}t+1")
_NOW = ("{}", "{}t", "from{}", "current{}")
_NAMES = {
    "state": ["from", *(form.format(name) for name in _STATE for form in _NOW)],
    "next state": ["to", "next", *(form.format(name) for name in _STATE for form in _NEXT)],
    **{axis: [form.format(axis) for form in _NOW] for axis in "xy"},
    **{f"next {axis}": [form.format(axis) for form in _NEXT] for axis in "xy"},
    "row": ["row", "col", "column"],
    "action": ["action", "a", "at", "act", "move", "direction"],
    "reward": ["reward", "r", "rt", "rt+1", "rew"],
    "episode": ["episode", "ep", "trial", "episodeid", "episodenumber"],
    "done": ["done", "isdone"],
    "terminated": ["terminated", "terminal"],
    "truncated": ["truncated"],
}
"""What each column may be called, in small letters and with nothing between its words."""
_COLUMN_OF = {name: column for column, names in _NAMES.items() for name in names}
_IS_TRUE = {"true": True, "1": True, "1.0": True, "yes": True} | dict.fromkeys(
    ("false", "0", "0.0", "no", ""), False
)
_NUMPY_INTEGER = re.compile(r"np\.int\d+\((\d+)\)")
_PAIR = re.compile(r"[(\[]\s*(\d+)\s*[,;]\s*(\d+)\s*[)\]]")
_MAX_TITLES = 5


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(lines: list[Line]) -> Header | None:
    """The first line, or the first under a title, if it names the columns of transitions."""
    for number, text in lines[: _MAX_TITLES + 1]:
        if _PAIR.search(text) or LINK in text or "→" in text:
            break
        delimiter = max("\t;,", key=text.count)
        names = [name.strip(' "') for name in text.split(delimiter)]
        known = [name for name in names if _column(name)]
        columns = set(map(_column, known))
        # Letters alone may be a trial through the cells S, A and R.
        if max(map(len, known), default=0) < 2:
            continue
        if columns & {"state", "x", "row"} and columns & {"action", "next state", "next x"}:
            return Header(number, delimiter, names)
    return None


def _column(name: str) -> str | None:
    return _COLUMN_OF.get(re.sub(r"[\s_{}.-]", "", name.lower()).replace("′", "'"))


def transitions(header: Header, lines: list[Line], name: str) -> Iterator[tuple[Trial, str]]:
    """Each row as a trial of one move, and its episode. Other columns are passed over."""
    with located(f"{name}: line {header.line}"):
        columns = _columns(header.names)
    for number, text in lines:
        place = f"{name}: line {number}"
        with located(place):
            fields = _fields(text, header.delimiter)
            if number <= header.line or fields == header.names:  # logs joined end to end repeat it
                continue
            if len(fields) <= max(columns.values()) or any(fields[len(header.names) :]):
                raise InputError(
                    f"this row has {counted(len(fields), 'column')}, "
                    f"and the header {len(header.names)}"
                )
            row = {column: fields[index] for column, index in columns.items()}
            transition = _transition(row, place)
        yield transition, row.get("episode", "")


def _columns(names: list[str]) -> dict[str, int]:
    """Where each column is."""
    columns: dict[str, int] = {}
    for index, name in enumerate(names):
        column = _column(name)
        if column and column != "row" and columns.setdefault(column, index) != index:
            first = quoted(names[columns[column]])
            raise InputError(f"{first} and {quoted(name)} could each be the {column}; rename one")
    for column, prefix in (("state", ""), ("next state", "next ")):
        if column not in columns and not {f"{prefix}x", f"{prefix}y"} <= columns.keys():
            raise InputError(
                f"no column is the {column}; name one {column.replace(' ', '_')}, with cells such "
                f"as (1,1), or two {prefix.replace(' ', '_')}x and {prefix.replace(' ', '_')}y"
            )
    return columns


def _fields(text: str, delimiter: str) -> list[str]:
    # Without its comma, a cell needs no quotes.
    text = _PAIR.sub(r"(\1 \2)", _NUMPY_INTEGER.sub(r"\1", text))
    try:
        (fields,) = csv.reader([text], delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(str(error)) from None
    return [field.strip() for field in fields]


def _transition(row: dict[str, str], place: str) -> Trial:
    here = _cell(row, "state", "x", "y")
    reward = parse_number(row["reward"]) if row.get("reward") else None
    if row.get("action", "").lower() == "exit":
        return Trial((here,), reward, place=place, leaves_exit=True)
    there = _cell(row, "next state", "next x", "next y")
    move = Trial((here, there), cut_off=True, place=place, rewards=(reward,))
    if "action" in row:
        move = replace(move, actions=(parse_action(_not_numbered(row["action"], "action")),))
    ends = [_is_true(row.get(column, "")) for column in ("done", "terminated", "truncated")]
    return replace(move, is_over=any(ends))


def _cell(row: dict[str, str], column: str, x: str, y: str) -> Cell | str:
    return parse_cell(
        _not_numbered(row[column], "state") if column in row else f"({row[x]},{row[y]})"
    )


def _not_numbered(text: str, kind: str) -> str:
    if text.isdigit():
        example = "a cell such as (1,1)" if kind == "state" else "a direction such as up"
        raise InputError(
            f"the {kind} is the number {quoted(text)}, and programs differ in how they number "
            f"{kind}s; write {example}"
        )
    return text


def _is_true(text: str) -> bool:
    if text.lower() not in _IS_TRUE:
        raise InputError(f"{quoted(text)} is neither true nor false")
    return _IS_TRUE[text.lower()]
