"""Finding a world by name or path, and reading a world file or a bare map."""

import os
import re
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from rl_core.errors import InputError, located, unknown
from rl_core.numbers import parse_number
from rl_core.settings import Setting
from rl_core.worlds.files.legends import Meanings, parse_legend
from rl_core.worlds.files.maps import parse_map
from rl_core.worlds.files.named_states import CHANCE, build_mapless
from rl_core.worlds.files.rows import is_sheet
from rl_core.worlds.files.text import (
    DATA,
    Source,
    key_name,
    list_of,
    one_or_more,
    parse_toml,
    read_text,
    table_of,
)
from rl_core.worlds.files.value_tables import load_policy
from rl_core.worlds.generated import GENERATORS, generate
from rl_core.worlds.grid import START, STEP_OF, Cell, Outcome, Special
from rl_core.worlds.mapless import check_chances
from rl_core.worlds.policies import POLICY_NAMES, names_a_file
from rl_core.worlds.world import AFTER_TRIALS, WIND, WORLD_SETTINGS, Change, World

# The `cells` table of a world file, which says what its letters stand for.

ACTION = Setting("action", "up", "A direction, or stay", choices=tuple(STEP_OF))
_KEYS = ["reward", "back_to_start", "jump_to", *map(key_name, STEP_OF)]


def _parse_cells(value: object) -> dict[str, Special]:
    if not isinstance(value, dict):
        raise InputError("cells must be a table, as in cells.M = { reward = -0.5 }", "cells")
    cells: dict[str, Special] = {}
    for key, definition in value.items():
        letter = key.upper()
        with located(f"cells.{key}", key=f"cells.{key}"):
            if len(letter) != 1 or not letter.isalpha():
                raise InputError("a cell's name is one letter")
            if letter in cells:
                raise InputError("defined twice: upper and lower case are the same letter")
            cells[letter] = special = _parse_special(table_of(definition, _KEYS))
            if letter == START and special != Special(outcomes=special.outcomes):
                raise InputError("S is the start, which can have only its actions' own outcomes")
    return cells


def _parse_special(table: dict[str, object]) -> Special:
    back_to_start = table.get("back_to_start", False)
    if not isinstance(back_to_start, bool):
        raise InputError("back_to_start must be true or false")
    outcomes: list[Outcome] = []
    for action in STEP_OF:
        if (listed := table.get(key_name(action))) is not None:
            with located(action):
                own = [_parse_outcome(action, entry) for entry in one_or_more(listed)]
                check_chances(outcome.chance for outcome in own)
            outcomes += own
    return Special(_reward(table), back_to_start, _parse_cell(table, "jump_to"), tuple(outcomes))


def _parse_outcome(action: str, entry: object) -> Outcome:
    table = table_of(entry, ["chance", "move", "to", "reward"])
    if ("move" in table) == ("to" in table):
        raise InputError('an outcome has either a move, as in move = "left", or to = [x, y]')
    chance = CHANCE.number(table.get("chance", 1))
    move = str(ACTION.parse(table["move"])) if "move" in table else ""
    return Outcome(action, chance, move, _parse_cell(table, "to"), _reward(table))


def _reward(table: dict[str, object]) -> float | None:
    return parse_number(table["reward"]) if "reward" in table else None


def _parse_cell(table: dict[str, object], key: str) -> Cell | None:
    if key not in table:
        return None
    target = [
        int(Setting(key, 1, "A coordinate", whole=True).number(n)) for n in list_of(table, key)
    ]
    if len(target) != 2:
        raise InputError(f"{key} must be [x, y]")
    return target[0], target[1]


# The file as a whole.

BUILT_IN = (
    *("4x3", "4x3-walk", "4x3-4e", "book", "bridge", "ledge", "discount", "maze", "jumps"),
    *("corners", "corridor", "windy", "windy-king", "windy-gusts", "cliff", "walk-19", "dyna-maze"),
    *("blocking-maze", "shortcut-maze", "noisy-grid", "river", "frozen-lake", "frozen-lake-8x8"),
    "racing-car",
)
_NOT_KEYS = ("grid", "name", "cell_names", "settings_from", "changes", "other_grids")
KEYS = ["map", *(field.name for field in fields(World) if field.name not in _NOT_KEYS), "change"]
AnyWorld = World | Source
"""A world, or its name or path."""
GYM = "gym:"
_LAKE = "frozen-lake"
_STATES = re.compile(r"^[ \t]*\[states[.\]]", re.MULTILINE | re.IGNORECASE)
_MAP_KEY = re.compile(r"""^[ \t]*["']?map["']?[ \t]*=[ \t]*["'“]""", re.MULTILINE | re.IGNORECASE)
_OPENS_WITH_A_KEY = re.compile(
    r"""(\s*+#.*+)*+\s*+[a-z_]{3,}( +=|=["'])(?!\s*([\w.]+\(\s*)?\[)""", re.IGNORECASE
)
"""Text that starts with `key =`, after any comments. But `grid = [` opens a bare map."""
_CHANGE_KEYS = ["after_trials", "map", "step_reward", "noise", "wind"]
_BUMP_REWARD = Setting("bump_reward", 0.0, "What a move that is stopped pays")
_SETTINGS = {each.name: each for each in (*WORLD_SETTINGS.values(), AFTER_TRIALS, _BUMP_REWARD)}


def load_world(source: Source, legend: str | None = None, **settings: object) -> World:
    """A built-in world, a generated one such as `open:9x9`, `gym:ID`, or a file.

    `settings` override its own. `legend` says what the map's marks mean, as in
    "1=wall, 0=floor, 2=start, 3=+1".
    """
    name = os.fspath(source)
    if path := file_of(source):
        text = read_text(path)
        with located(name):
            world = read_world(text, path, legend or "")
    elif name.partition(":")[0].lower() in GENERATORS or name.lower().startswith(GYM):
        if legend:
            raise InputError(f"{name} is generated, so it has no marks for a legend to explain")
        world = _from_gymnasium(name) if name.lower().startswith(GYM) else generate(name.lower())
    elif "/" in name or "." in name:
        raise InputError(f"{name}: no such file")
    else:
        files = [name + end for end in (".toml", ".txt", ".csv") if os.path.lexists(name + end)]
        made = [*(f"{kind}:WxH" for kind in GENERATORS), f"{GYM}ID"]
        raise unknown("world", name, files or [*BUILT_IN, *made])
    return as_world(world, **settings)


def _from_gymnasium(name: str) -> World:
    try:
        from rl_core.gym import world_of_id
    except ModuleNotFoundError as error:
        if error.name != "gymnasium":
            raise
        raise InputError(f"{name} needs Gymnasium: pip install 'gridlab[gym]'") from None
    return world_of_id(name[len(GYM) :])


def as_world(world: AnyWorld, **settings: object) -> World:
    """The world, loaded if need be, with these settings. `policy` may name a file of arrows."""
    if not isinstance(world, World):
        return load_world(world, **settings)  # type: ignore[arg-type]
    if path := _policy_file(settings.get("policy")):
        settings["policy"] = load_policy(path, world)
    return world.with_settings(**settings) if settings else world


def _policy_file(policy: object) -> Source | None:
    if isinstance(policy, os.PathLike):
        return policy
    if not isinstance(policy, str) or policy.lower() in (*POLICY_NAMES, *STEP_OF):
        return None
    # Path.is_file raises on a name that is too long.
    return policy if names_a_file(policy) or os.path.isfile(policy) else None  # noqa: PTH113


def file_of(source: Source) -> Path | None:
    """The file that holds a world, be it built in or the user's."""
    if isinstance(source, str) and source.lower() in BUILT_IN:
        return DATA / "worlds" / f"{source.lower()}.toml"
    # Path.exists raises on a name that is too long.
    return Path(source) if os.path.exists(source) else None  # noqa: PTH110


def is_world_file(text: str, path: Path) -> bool:
    """Whether the text is a TOML world file, and not a bare map."""
    has_keys = _MAP_KEY.search(text) or _STATES.search(text) or _OPENS_WITH_A_KEY.match(text)
    return path.suffix.lower() == ".toml" or bool(has_keys)


def read_world(text: str, path: Path, legend: str) -> World:
    name = path.stem if path.parent == DATA / "worlds" else path.name
    if is_world_file(text, path):
        return parse_world(text, name, legend)
    meanings = Meanings(parse_legend(legend))
    drawn = parse_map(text, meanings, sheet=is_sheet(path))
    world = World(drawn.grid, name, legend=meanings.legend, cell_names=drawn.cell_names)
    if not drawn.is_frozen_lake:
        return world
    lake = load_world(_LAKE)
    return replace(world, settings_from=_LAKE, **{s: getattr(lake, s) for s in WORLD_SETTINGS})


def parse_world(text: str, name: str = "world", legend: str = "") -> World:
    """A world from the text of a world file. `legend` adds to the file's own, and overrides it."""
    try:
        document = table_of(parse_toml(text), [*KEYS, "states", "start"])
        return _build(document, name, _map_lines(text), legend)
    except InputError as error:
        if line := error.key not in (None, "change") and _line_of(str(error.key), text):
            with located(f"line {line}"):
                raise
        raise


def _build(
    document: dict[str, object], name: str, map_lines: Iterator[int], more_legend: str
) -> World:
    if not document.keys() & {"map", "states"}:
        raise InputError("there is no map, and no [states.NAME] in place of one")
    _check_texts(document)
    if "states" in document:
        return build_mapless(document | ({"legend": more_legend} if more_legend else {}), name)
    if "start" in document:
        raise InputError("start is for a world with no map; on a map, write S in the cell", "start")
    cells = document["cells"] = _parse_cells(document.get("cells", {}))
    legend = parse_legend(str(document.get("legend", "")), cells, key="legend")
    legend = document["legend"] = {**legend, **parse_legend(more_legend, cells)}
    meanings = Meanings(legend, cells)
    policy, tables = document.pop("policy", "optimal"), one_or_more(document.pop("change", []))
    parts = _fields(document, meanings, map_lines)
    changes = (_change(table, n, meanings, map_lines) for n, table in enumerate(tables, 1))
    return World(name=name, changes=tuple(changes), **parts).with_settings(policy=policy)


def _check_texts(table: dict[str, object]) -> None:
    for key in ("map", "description", "source", "policy", "legend"):
        if not isinstance(table.get(key, ""), str):
            raise InputError(f"{key} must be text in quotes", key)


def _fields(table: dict[str, object], meanings: Meanings, lines: Iterator[int]) -> dict[str, Any]:
    """The fields that these keys set, in a world or in a change to it."""
    parts: dict[str, Any] = {}
    for key, value in table.items():
        if key == "map":
            drawn = parse_map(str(value), meanings, next(lines, 1), bare=False)
            parts["grid"], parts["cell_names"] = drawn.grid, drawn.cell_names
        elif key == "wind":
            parts[key] = tuple(map(WIND.parse, list_of(table, key)))
        elif key == "actions":
            named = {ACTION.parse(word) for word in list_of(table, key)}
            parts[key] = tuple(action for action in STEP_OF if action in named)
        else:
            parts[key] = _SETTINGS[key].parse(value) if key in _SETTINGS else value
    return parts


def _change(value: object, number: int, meanings: Meanings, map_lines: Iterator[int]) -> Change:
    with located(f"change {number}", "change"):
        table = table_of(value, _CHANGE_KEYS)
        if "after_trials" not in table or len(table) == 1:
            raise InputError(f"it needs after_trials, and some of {', '.join(_CHANGE_KEYS[1:])}")
        _check_texts(table)
        parts = _fields(table, meanings, map_lines)
        parts.pop("cell_names", None)  # only the first map names cells
        return Change(**parts)


def _line_of(key: str, text: str) -> int | None:
    """The line that sets this key, or else the first that mentions it."""
    name = re.escape(key.rpartition(".")[2])
    for pattern in (rf"^[ \t]*\[?(cells\.)?{name}[ \t]*[=.\]]", rf"(?<!\w){name}(?!\w)"):
        if found := re.search(pattern, text, re.MULTILINE | re.IGNORECASE):
            return text.count("\n", 0, found.start()) + 1
    return None


def _map_lines(text: str) -> Iterator[int]:
    """Where each map begins: the world's, and then those of its changes."""
    for opening in re.finditer(
        r"^[ \t]*map[ \t]*=[ \t]*\S{3}\n?", text, re.MULTILINE | re.IGNORECASE
    ):
        yield text.count("\n", 0, opening.end()) + 1
