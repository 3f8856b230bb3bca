"""Reading a user's file as text, as TOML, or as rows of cells."""

import csv
import re
import tomllib
from os import PathLike
from pathlib import Path

from rl_core.errors import InputError, quoted, unknown
from rl_core.numbers import MINUS_SIGNS

MAX_BYTES = 5_000_000
DATA = Path(__file__).parent.parent / "data"

Source = str | PathLike[str]
Row = tuple[int, list[str]]
"""A line's number in its file, and its cells."""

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


def parse_toml(text: str) -> dict[str, object]:
    """Text that is not TOML gets a second chance without its typographic minuses and quotes."""
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(text.translate(_WORD_PROCESSED).translate(MINUS_SIGNS))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None


def table_of(value: object, keys: list[str]) -> dict[str, object]:
    """A TOML table whose keys, in any letter case, are all among `keys`."""
    if not isinstance(value, dict):
        raise InputError(f"{quoted(value)} should be a table with keys from: {', '.join(keys)}")
    table: dict[str, object] = {}
    for written, item in value.items():
        key = written.lower().replace("-", "_")
        if key not in keys:
            raise unknown("key", written, keys)
        if key in table:
            raise InputError(f"{key} is given twice", written)
        table[key] = item
    return table


def spaced_rows(text: str, first_line: int = 1) -> list[Row]:
    lines = enumerate(text.split("\n"), first_line)
    return [(number, line.split()) for number, line in lines if line.strip()]


def csv_rows(text: str) -> list[Row]:
    """A spreadsheet's rows, split at tabs, semicolons or commas. Empty cells are kept."""
    text = re.sub(r"\Asep=.", "", text)
    delimiter = next((d for d in "\t;" if d in text), ",")
    reader = csv.reader(text.split("\n"), delimiter=delimiter, skipinitialspace=True)
    try:
        # A spreadsheet marks text that looks like a formula with an apostrophe.
        rows = [(reader.line_num, [cell.strip().lstrip("'") for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    filled = [row for row in rows if len(row[1]) > 1 or any(row[1])]
    if filled and all(len(cells) == 1 for _, cells in filled):
        # In a single column, an empty cell is saved as a blank line.
        return [(n, cells or [""]) for n, cells in rows if filled[0][0] <= n <= filled[-1][0]]
    return _without_padding(filled)


def _without_padding(rows: list[Row]) -> list[Row]:
    """Where a sheet writes out all its floor, empty rows and columns around it are padding."""
    used = [(line, cells) for line, cells in rows if any(cells)]
    columns = [index for _, cells in used for index, cell in enumerate(cells) if cell]
    if not any(cell in (".", "_") for _, cells in used for cell in cells):
        return rows
    block = [(line, cells[min(columns) : max(columns) + 1]) for line, cells in used]
    if not all(all(cells) for _, cells in block):
        return rows
    for line, cells in rows:
        if not any(cells) and used[0][0] < line < used[-1][0]:
            raise InputError(
                f"line {line}: an empty row could be floor or a gap; fill it or delete it"
            )
    return block


def table_rows(path: Source, text: str) -> list[Row]:
    return csv_rows(text) if Path(path).suffix.lower() == ".csv" else spaced_rows(text)
