"""The `cells` table of a world file, which says what its letters stand for."""

from dataclasses import asdict, replace

from rl_core.errors import InputError, located
from rl_core.numbers import exact, parse_number
from rl_core.settings import Setting
from rl_core.worlds.directions import STEP_OF, Cell
from rl_core.worlds.files.text import key_name, list_of, table_of
from rl_core.worlds.marks import START, Outcome, Special

ACTION = Setting("action", "up", "A direction, or stay", choices=tuple(STEP_OF))
_CHANCE = Setting("chance", 1, "How likely an outcome is", 0, 1)
_KEYS = ["reward", "back_to_start", "jump_to", *map(key_name, STEP_OF)]


def parse_cells(value: object) -> dict[str, Special]:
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
                outcomes += _parse_outcomes(action, listed)
    return Special(
        parse_number(table["reward"]) if "reward" in table else None,
        back_to_start,
        _parse_cell(table, "jump_to"),
        tuple(outcomes),
    )


def _parse_outcomes(action: str, listed: object) -> list[Outcome]:
    outcomes = []
    for entry in listed if isinstance(listed, list) else [listed]:
        table = table_of(entry, ["chance", "move", "to", "reward"])
        if ("move" in table) == ("to" in table):
            raise InputError('an outcome has either a move, as in move = "left", or to = [x, y]')
        outcome = Outcome(
            action, _CHANCE.number(table.get("chance", 1)), to=_parse_cell(table, "to")
        )
        if "move" in table:
            outcome = replace(outcome, move=str(ACTION.parse(table["move"])))
        if "reward" in table:
            outcome = replace(outcome, reward=parse_number(table["reward"]))
        outcomes.append(outcome)
    total = round(sum(outcome.chance for outcome in outcomes), 12)
    if total != 1:
        advice = '; a third can be written "1/3"' if abs(total - 1) < 0.02 else ""
        raise InputError(f"the chances add up to {exact(total)}, not 1{advice}")
    return outcomes


def _parse_cell(table: dict[str, object], key: str) -> Cell | None:
    if key not in table:
        return None
    target = [
        int(Setting(key, 1, "A coordinate", whole=True).number(n)) for n in list_of(table, key)
    ]
    if len(target) != 2:
        raise InputError(f"{key} must be [x, y]")
    return target[0], target[1]


def special_table(special: Special) -> dict[str, object]:
    """What `parse_cells` reads back for one letter."""

    def given(values: dict[str, object]) -> dict[str, object]:
        return {k: v for k, v in values.items() if v is not None and v is not False and v != ""}

    table, by_action = given(asdict(special)), dict[str, list[object]]()
    del table["outcomes"]
    for outcome in special.outcomes:
        by_action.setdefault(outcome.action, []).append(given(asdict(outcome) | {"action": None}))
    return {**table, **by_action}
