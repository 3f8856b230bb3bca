"""The one optional file of preferences."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_config_path

from rl_core.errors import InputError, located
from rl_core.settings import Setting
from rl_core.worlds.files.text import parse_toml, read_text, table_of
from tui.render.words import WORDS

THEME = Setting("theme", "dark", "Light suits a projector", choices=("dark", "light"))


@dataclass(frozen=True)
class Preferences:
    theme: str = "dark"
    ascii: bool | None = None
    """None leaves it to the terminal."""
    keys: dict[str, list[str]] = field(default_factory=dict)
    words: str = ""


def preferences_path() -> Path:
    return user_config_path("gridlab") / "config.toml"


def load_preferences() -> Preferences:
    path = preferences_path()
    if not os.path.exists(path):  # noqa: PTH110  (Path raises if the folder cannot be read)
        return Preferences()
    text = read_text(path)
    with located(str(path)):
        table = table_of(parse_toml(text), ["theme", "ascii", "words", "keys"])
        plain, keys = table.get("ascii"), table.get("keys", {})
        if not isinstance(plain, bool | None):
            raise InputError("ascii must be true or false")
        if not isinstance(keys, dict):
            raise InputError('keys must be a table: a [keys] line, then lines like play = "P"')
        remapped = {name: key if isinstance(key, list) else [key] for name, key in keys.items()}
        for name, listed in remapped.items():
            if not listed or not all(isinstance(key, str) for key in listed):
                raise InputError(f"keys.{name} must be a key in quotes, or a list of them")
        theme, words = (
            str(each.parse(table.get(each.name, each.default))) for each in (THEME, WORDS)
        )
        return Preferences(theme, plain, remapped, words)
