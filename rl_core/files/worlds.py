"""Finding a world by name or path, and the world file's format in both directions."""

import os
import re
from dataclasses import MISSING, asdict, fields, replace
from pathlib import Path

from rl_core.directions import DIRECTIONS
from rl_core.errors import InputError, located, unknown
from rl_core.files.maps import map_text, parse_map
from rl_core.files.text import (
    DATA,
    Source,
    parse_toml,
    read_text,
    spaced_rows,
    table_of,
    table_rows,
)
from rl_core.generated import GENERATORS, generate
from rl_core.marks import MAX_SIDE, START, Special
from rl_core.numbers import parse_number
from rl_core.policies import policy_text
from rl_core.settings import Setting
from rl_core.world import World

BUILT_IN = (
    *("4x3", "4x3-walk", "4x3-4e", "book", "bridge", "ledge", "discount", "maze", "jumps"),
    *("corners", "corridor", "windy", "cliff", "dyna-maze", "frozen-lake", "frozen-lake-8x8"),
)
_FIELDS = [field for field in fields(World) if field.name not in ("grid", "name")]
_KEYS = ["map", *(field.name for field in _FIELDS)]
_ALWAYS_WRITTEN = ("step_reward", "noise", "discount", "rewards")
_WIND = Setting("wind", 0, "Cells pushed upward", -MAX_SIDE, MAX_SIDE, whole=True)
_COORDINATE = Setting("jump_to", 1, "A coordinate", whole=True)


def load_world(source: Source, **settings: object) -> World:
    """A built-in world, a generated one such as `open:9x9`, or a file; `settings` override it."""
    name = os.fspath(source)
    if isinstance(source, str) and name.lower() in BUILT_IN:
        world = _read(DATA / "worlds" / f"{name.lower()}.toml", name.lower())
    elif os.path.exists(name):  # noqa: PTH110  (Path raises on a name that is too long)
        world = _read(Path(name), Path(name).name)
    elif name.partition(":")[0].lower() in GENERATORS:
        world = generate(name.lower())
    elif "/" in name or "." in name:
        raise InputError(f"{name}: no such file")
    else:
        files = [name + end for end in (".toml", ".txt", ".csv") if os.path.lexists(name + end)]
        raise unknown("world", name, files or [*BUILT_IN, *(f"{kind}:WxH" for kind in GENERATORS)])
    return world.with_settings(**settings)


def _read(path: Path, name: str) -> World:
    text = read_text(path)
    with located(str(path)):
        suffix = path.suffix.lower()
        if suffix == ".toml" or (suffix not in (".txt", ".csv") and "=" in text):
            return parse_world(text, name)
        return World(parse_map(table_rows(path, text)), name)


def parse_world(text: str, name: str = "world") -> World:
    """A world from the text of a world file."""
    try:
        return _build(table_of(parse_toml(text), _KEYS), name, _map_line(text))
    except InputError as error:
        line = _line_of(error.key, text) if error.key else None
        raise InputError(f"line {line}: {error}" if line else str(error)) from None


def _build(document: dict[str, object], name: str, map_line: int) -> World:
    if "map" not in document:
        raise InputError("there is no map")
    for key in ("map", "description", "source", "policy"):
        if not isinstance(document.get(key, ""), str):
            raise InputError(f"{key} must be text in quotes", key)
    cells = document["cells"] = _parse_cells(document.get("cells", {}))
    grid = parse_map(spaced_rows(str(document.pop("map")), map_line), cells)
    if "bump_reward" in document:
        with located("bump_reward", key="bump_reward"):
            document["bump_reward"] = parse_number(document["bump_reward"])
    if "wind" in document:
        document["wind"] = tuple(_WIND.parse(n) for n in _list(document, "wind"))
    if "actions" in document:
        action = Setting("action", "up", "A direction", choices=DIRECTIONS)
        named = {action.parse(word) for word in _list(document, "actions")}
        document["actions"] = tuple(d for d in DIRECTIONS if d in named)
    policy = document.pop("policy", "optimal")
    return World(grid, name, **document).with_settings(policy=policy)  # type: ignore[arg-type]


def _parse_cells(value: object) -> dict[str, Special]:
    if not isinstance(value, dict):
        raise InputError("cells must be a table, as in cells.M = { reward = -0.5 }", "cells")
    cells: dict[str, Special] = {}
    for key, definition in value.items():
        letter = key.upper()
        with located(f"cells.{key}", key=f"cells.{key}"):
            if len(letter) != 1 or not letter.isalpha() or letter == START:
                raise InputError("a cell's name is one letter, other than S")
            if letter in cells:
                raise InputError("defined twice: upper and lower case are the same letter")
            cells[letter] = _parse_special(table_of(definition, [f.name for f in fields(Special)]))
    return cells


def _parse_special(table: dict[str, object]) -> Special:
    back_to_start = table.get("back_to_start", False)
    if not isinstance(back_to_start, bool):
        raise InputError("back_to_start must be true or false")
    special = Special(parse_number(table["reward"]) if "reward" in table else None, back_to_start)
    if "jump_to" not in table:
        return special
    target = [int(_COORDINATE.number(n)) for n in _list(table, "jump_to")]
    if len(target) != 2:
        raise InputError("jump_to must be [x, y]")
    return replace(special, jump_to=(target[0], target[1]))


def _list(table: dict[str, object], key: str) -> list[object]:
    value = table[key]
    if not isinstance(value, list):
        raise InputError(f"{key} must be a list in square brackets", key)
    return value


def _line_of(key: str, text: str) -> int | None:
    """The line that sets this key, or else the first that mentions it."""
    name = re.escape(key.rpartition(".")[2])
    for pattern in (rf"^[ \t]*\[?(cells\.)?{name}[ \t]*[=.\]]", rf"(?<!\w){name}(?!\w)"):
        if found := re.search(pattern, text, re.MULTILINE | re.IGNORECASE):
            return text.count("\n", 0, found.start()) + 1
    return None


def _map_line(text: str) -> int:
    opening = re.search(r"^[ \t]*map[ \t]*=[ \t]*\S{3}\n?", text, re.MULTILINE | re.IGNORECASE)
    return text.count("\n", 0, opening.end()) + 1 if opening else 1


def world_document(world: World) -> dict[str, object]:
    """The world as the table of a world file, ready for a TOML writer."""
    document: dict[str, object] = {"map": map_text(world.grid)}
    for field in _FIELDS:
        value = getattr(world, field.name)
        if field.name in _ALWAYS_WRITTEN or field.default not in (value, MISSING):
            document[field.name] = value
    if not isinstance(world.policy, str):
        document["policy"] = policy_text(world, "\n") + "\n"
    if world.cells:
        document["cells"] = {
            letter: {k: v for k, v in asdict(special).items() if v is not None and v is not False}
            for letter, special in world.cells.items()
        }
    return document
