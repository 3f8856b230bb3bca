"""Reading a world file that has `[states.NAME]` in place of a map."""

from collections.abc import Collection

from rl_core.errors import InputError, located, quoted, spelled
from rl_core.numbers import parse_number
from rl_core.settings import Setting
from rl_core.worlds.files.text import one_or_more, table_of
from rl_core.worlds.mapless import SETTINGS, MaplessWorld, Result, State
from rl_core.worlds.world import World

KEYS = ("description", "source", *SETTINGS, "max_moves", "start", "states")
CHANCE = Setting("chance", 1, "How likely an outcome is", 0, 1)


def build_mapless(document: dict[str, object], name: str) -> World:
    if "map" in document:
        raise InputError("a world has a map or states, and this has both", "map")
    for key in document:
        if key not in KEYS:
            raise InputError(f"{key} needs a map, and this world has states in place of one", key)
    if not isinstance(tables := document["states"], dict):
        raise InputError("states must be tables, each under a heading such as [states.cool]")
    start, policy = document.pop("start", []), document.pop("policy", "optimal")
    with located("start", "start"):
        document["start"] = tuple(_state(each, tables) for each in one_or_more(start))
    try:
        document["states"] = _states(tables)
        world = MaplessWorld(name=name, **document)  # type: ignore[arg-type]
    except InputError as error:
        # A name stands on many lines, so the first would mislead. The message has the place.
        error.key = error.key if error.key in KEYS else None
        raise
    return world.with_settings(policy=policy)


def _states(tables: dict[str, object]) -> tuple[State, ...]:
    states, order_of = [], dict[frozenset[str], tuple[str, ...]]()
    for name, table in tables.items():
        with located(f"state {quoted(name)}"):
            if not isinstance(table, dict):
                raise InputError('it must be a table of actions, as in go = { to = "end" }')
            # States that list the same actions in another order still number them alike.
            actions = order_of.setdefault(frozenset(table), tuple(table))
            results = tuple(_results(action, table[action], tables) for action in actions)
            states.append(State(name, actions, results))
    return tuple(states)


def _results(action: str, listed: object, names: Collection[str]) -> tuple[Result, ...]:
    results = []
    with located(f"action {quoted(action)}"):
        if action in KEYS and not isinstance(listed, list | dict):
            raise InputError("a key of the whole world must stand above the first [states.NAME]")
        for entry in one_or_more(listed):
            table = table_of(entry, list(Result._fields))
            if "to" not in table:
                raise InputError('an outcome needs the state that it leads to, as in to = "end"')
            with located("reward"):
                reward = parse_number(table.get("reward", 0))
            results.append(
                Result(CHANCE.number(table.get("chance", 1)), _state(table["to"], names), reward)
            )
    return tuple(results)


def _state(value: object, names: Collection[str]) -> str:
    """`to = 3` is as good as `to = "3"`, since the heading [states.3] has no quotes."""
    if type(value) not in (str, int):
        raise InputError(f"{quoted(value)} should be a state's name in quotes")
    return spelled("state", str(value), names)
