"""Reading a user's file as text or as TOML."""

import tomllib
from os import PathLike
from pathlib import Path

from rl_core.errors import InputError, quoted, unknown
from rl_core.numbers import MINUS_SIGNS

MAX_BYTES = 5_000_000
DATA = Path(__file__).parent.parent / "data"

Source = str | PathLike[str]

_WORD_PROCESSED = str.maketrans("“”\N{NO-BREAK SPACE}", '"" ')


def read_text(source: Source) -> str:
    path = Path(source)
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it again as UTF-8") from None


def plainly_typed(text: str) -> str:
    return text.translate(_WORD_PROCESSED).translate(MINUS_SIGNS)


def parse_toml(text: str) -> dict[str, object]:
    """Text that is not TOML gets a second chance without its typographic minuses and quotes."""
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(plainly_typed(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None


def key_name(written: str) -> str:
    return written.lower().replace("-", "_")


def table_of(value: object, keys: list[str]) -> dict[str, object]:
    """A TOML table whose keys, in any letter case, are all among `keys`."""
    if not isinstance(value, dict):
        raise InputError(f"{quoted(value)} should be a table with keys from: {', '.join(keys)}")
    table: dict[str, object] = {}
    for written, item in value.items():
        key = key_name(written)
        if key not in keys:
            raise unknown("key", written, keys)
        if key in table:
            raise InputError(f"{key} is given twice", written)
        table[key] = item
    return table


def list_of(table: dict[str, object], key: str) -> list[object]:
    value = table[key]
    if not isinstance(value, list):
        raise InputError(f"{key} must be a list in square brackets", key)
    return value


def one_or_more(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
