"""The text of a world file: the one that the world came from, changed as little as can be."""

from collections import Counter
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, String, StringType, Trivia

from rl_core.errors import InputError
from rl_core.numbers import parse_number
from rl_core.worlds.files.legends import Meanings, legend_text, parse_legend, spelling
from rl_core.worlds.files.map_layouts import map_rows
from rl_core.worlds.files.rows import Row, is_comment, is_sheet
from rl_core.worlds.files.text import key_name, plainly_typed, read_text
from rl_core.worlds.files.world_file import file_of, is_world_file, parse_world, read_world
from rl_core.worlds.files.world_writing import Speller, plain_text, toml_value, world_document
from rl_core.worlds.grid import START, Mark
from rl_core.worlds.policies import parse_policy
from rl_core.worlds.world import World

# Putting an edited map back into the text that it was read from.


def retouched(text: str, old: World, speller: Speller) -> str | None:
    """The same text but for the cells that changed. None if it is not rows of that size."""
    world, lines = speller.world, text.split("\n")
    rows = map_rows(text, Meanings(old.legend, old.cells))
    if [len(row.cells) for row in rows] != [world.width] * world.height:
        return None
    meanings = Meanings(world.legend, world.cells)
    counts = Counter(cell for row in rows for cell in row.cells)
    mark_of = {cell: meanings.of(cell) for cell in counts}
    # A changed cell takes the commonest spelling of its mark, but never another cell's name.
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
    """The column at which each cell starts in its line. None if a cell is empty or not found."""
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


# The file as a whole.

Table = MutableMapping[str, Any]


def text_like(source: str, world: World) -> str:
    """The world's file, keeping the comments and layout of `source` if that can still be read."""
    with suppress(InputError, TOMLKitError):
        for text in _rewritings(source, world):
            # What is saved must open as this world, whatever becomes of the layout.
            with suppress(InputError):
                if parse_world(text) == world:
                    return text
    return plain_text(world)


def _rewritings(source: str, world: World) -> Iterator[str]:
    """First with the map retouched in place, and then with it laid out afresh."""
    if not (path := file_of(source)):
        return
    text = read_text(path)
    old = read_world(text, path, legend_text(world.legend))
    toml = text if is_world_file(text, path) else ""
    old_map = _value(_parsed(toml), "map", text)
    speller = Speller(world)
    if not is_sheet(path) and (new_map := retouched(old_map, old, speller)):
        yield _rewritten(toml, old, new_map, speller)
    speller = Speller(world)
    yield _rewritten(toml, old, comments_in(old_map, old) + speller.map_text(), speller)


def _rewritten(toml: str, old: World, new_map: str, speller: Speller) -> str:
    document, world = _parsed(toml), speller.world
    had = world_document(old) if toml else {}
    # A key that is None on both sides is left as it is written.
    had |= {"map": _value(document, "map", ""), "legend": None, "policy": None}
    wanted = speller.document(new_map)
    if parse_legend(_value(document, "legend", ""), old.cells) == speller.legend:
        wanted["legend"] = None
    if _policy_stands(document, world):
        wanted["policy"] = None
    wanted.setdefault("policy", world.policy)  # written out, as its line may have a comment
    _update(document, had, wanted)
    return tomlkit.dumps(document)


def _parsed(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError:
        return tomlkit.parse(plainly_typed(text))


def _policy_stands(document: Table, world: World) -> bool:
    """Whether the policy as it is written, say `left`, is still the world's."""
    with suppress(InputError):
        return parse_policy(_value(document, "policy", "optimal"), world) == world.policy
    return False


def _value(table: Table, name: str, default: str) -> str:
    return str(table.get(_key(table, name), default))


def _key(table: Table, name: str) -> str:
    """A key as this file spells it."""
    return next((written for written in table if key_name(written) == key_name(name)), name)


def _update(table: Table, had: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """Touch only the keys whose values differ."""
    for name in had.keys() - wanted.keys():
        table.pop(_key(table, name), None)
    for name, value in wanted.items():
        key = _key(table, name)
        if value == had.get(name):
            continue
        if name == "change":
            _update_changes(table, key, had.get(name, []), value)
        elif isinstance(value, dict) and (key in table or name == "cells"):
            _update(table.setdefault(key, {}), had.get(name, {}), value)
        elif isinstance(value, str) and "\n" in value:  # tomlkit would take long to parse a map
            table[key] = String(StringType.MLB, value, toml_value(value)[3:-3], Trivia())
        else:
            table[key] = tomlkit.value(toml_value(value))


def _update_changes(table: Table, key: str, had: list[Any], wanted: list[Any]) -> None:
    """A change that is still there keeps its comments."""
    if not isinstance(table.get(key), AoT):
        table.pop(key, None)
        table[key] = tomlkit.aot()
    had_at, wanted_at = ({change["after_trials"]: change for change in cs} for cs in (had, wanted))
    written = table[key]
    for index in reversed(range(len(written))):
        at = int(parse_number(_value(written[index], "after_trials", "0")))
        if at in wanted_at:
            _update(written[index], had_at.get(at, {}), wanted_at.pop(at))
        else:
            del written[index]
    for change in wanted_at.values():
        written.append(new := tomlkit.table())
        _update(new, {}, change)
