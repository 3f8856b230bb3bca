"""The text of a world file: the one that the world came from, changed as little as can be."""

import re
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import String, StringType, Trivia

from rl_core.errors import InputError
from rl_core.files.legends import legend_text, parse_legend
from rl_core.files.sheets import is_sheet
from rl_core.files.text import key_name, plainly_typed, read_text
from rl_core.files.worlds import file_of, is_world_file, parse_world, read_world
from rl_core.files.writing import Speller, world_document
from rl_core.policies import parse_policy
from rl_core.world import World
from tui.lab.map_text import comments_in, retouched

Table = MutableMapping[str, Any]
_NEEDS_ESCAPE = re.compile(r'[\x00-\x08\x0b-\x1f\x7f\\]|"(?="|\Z)')


def new_text(world: World) -> str:
    document = tomlkit.document()
    _update(document, {}, world_document(world))
    return tomlkit.dumps(document)


def text_like(source: str, world: World) -> str:
    """With the comments and layout of `source`, if that can still be read."""
    with suppress(InputError, TOMLKitError):
        for text in _rewritings(source, world):
            # What is saved must open as this world, whatever becomes of the layout.
            with suppress(InputError):
                if parse_world(text) == world:
                    return text
    return new_text(world)


def _rewritings(source: str, world: World) -> Iterator[str]:
    """The most faithful first."""
    if not (path := file_of(source)):
        return
    text = read_text(path)
    old, wanted = read_world(text, path, legend_text(world.legend)), world_document(world)
    if is_world_file(text, path):
        document, had = _parsed(text), world_document(old)
        old_map = str(document[_key(document, "map")])
    else:
        document, had, old_map = tomlkit.document(), {}, text
    if _policy_stands(document, world):
        had["policy"] = wanted["policy"] = None
    elif "policy" in had:
        wanted.setdefault("policy", world.policy)  # its line may have a comment
    legend = str(document.get(_key(document, "legend"), ""))
    for new_map, speller in _maps(old_map, old, world, keep_layout=not is_sheet(path)):
        is_same = parse_legend(legend, old.cells) == speller.legend
        wanted |= {"map": new_map, "legend": legend if is_same else legend_text(speller.legend)}
        had |= {"map": old_map if "map" in had else None, "legend": legend}
        _update(document, had, {"map": new_map, "legend": None, **wanted})
        yield tomlkit.dumps(document)
        had = dict(wanted)
        old_map, legend = new_map, str(wanted["legend"])


def _maps(text: str, old: World, world: World, keep_layout: bool) -> Iterator[tuple[str, Speller]]:
    speller = Speller(world)
    if keep_layout and (new_map := retouched(text, old, speller)):
        yield new_map, speller
    speller = Speller(world)
    yield comments_in(text, old) + speller.map_text(), speller


def _parsed(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError:
        return tomlkit.parse(plainly_typed(text))


def _policy_stands(document: Table, world: World) -> bool:
    """Whether the policy as it is written, say `left`, is still the world's."""
    with suppress(InputError):
        return (
            parse_policy(document.get(_key(document, "policy"), "optimal"), world) == world.policy
        )
    return False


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
        if isinstance(value, dict) and key in table:
            _update(table[key], had.get(name, {}), value)
        elif name == "cells":
            table[key] = {letter: _item(special, None) for letter, special in value.items()}
        else:
            table[key] = _item(value, table.get(key))


def _item(value: Any, old: object) -> object:
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        inline.update(value)
        return inline
    if not isinstance(value, str) or "\n" not in value:
        return value
    return _multiline(value, old.as_string() if isinstance(old, String) else '"""\n')


def _multiline(text: str, old: str) -> String:
    """In the quotes that the old text had. Unlike tomlkit's own, this keeps tabs as they are."""
    # TOML drops a line end that follows the opening quotes.
    starts_inline = old[:3] in ('"""', "'''") and old[3] != "\n" and text[0] != "\n"
    opening = "" if starts_inline else "\n"
    escaped = _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    if old.startswith("'''") and escaped == text and "'''" not in text:
        return String(StringType.MLL, text, opening + text, Trivia())
    return String(StringType.MLB, text, opening + escaped, Trivia())
