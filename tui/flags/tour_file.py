"""Reads a tour, and adds to one: captions, each with the command line of its screen."""

import json
import os
import shlex
import textwrap
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from rl_core.errors import InputError, located
from rl_core.worlds.files.text import parse_toml, read_text, table_of
from tui.flags.screen_flags import parse_screen
from tui.lab.tour import PAGE_COLUMNS, PAGE_ROWS, TOURS, Stop, Tour
from tui.render.words import WORDS
from tui.storage.saving import write_atomically

DATA = Path(__file__).parent.parent / "data"
MAX_STOPS = 200
MAX_TITLE, MAX_TEXT, MAX_TRY = 50, 220, 70
"""What fits at 80x24."""
_LIMITS = {"title": MAX_TITLE, "text": MAX_TEXT, "try": MAX_TRY, "screen": 10_000}


def load_tour(
    source: Path | str = "lecture", warn: Callable[[str], object] = lambda warning: None
) -> Tour:
    """A built-in tour by its name, or a file. Files that a stop names are found beside it.

    A flag that changes nothing gets a warning, as refusing it would stop a whole lecture.
    """
    path = DATA / f"{source}-tour.toml" if source in TOURS else Path(source)
    text = read_text(path)
    with located(str(path)):
        written, words = _contents(text)
        stops = [_stop(stop, n, path.parent, warn) for n, stop in enumerate(written, 1)]
        return Tour(stops, words, None if source in TOURS else path)


def add_stop(
    path: Path, title: str, text: str, command: list[list[str]], book: str
) -> tuple[int, Stop]:
    """Append to a tour's file, or begin one in the words of `book`. Gives the stop and its number.

    The file's own bytes are kept, and it is written only once the stop has been read back.
    """
    words = [word for group in command for word in _from_folder(path.parent, group)][1:]
    fields = {"title": title, "text": text, "screen": shlex.join(words)}
    lines = [f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in fields.items() if v]
    was = read_text(path) if os.path.lexists(path) else ""
    more = "\n" * bool(was) + "\n" * (was[-1:] not in "\n") + "".join(["[[stop]]\n", *lines])
    if book and not was:
        more = f'words = "{book}"\n\n{more}'
    with located(str(path)):
        written, _ = _contents(was + more)
        stop = _stop(written[-1], len(written), path.parent, lambda warning: None)
    kept = path.read_bytes() if was else b""
    write_atomically(path, kept + more.replace("\n", "\r\n" if b"\r\n" in kept else "\n").encode())
    return len(written), stop


def _from_folder(folder: Path, group: list[str]) -> list[str]:
    """A flag and its value, with any file named from the tour's folder, where it will be sought."""
    if group[0] in ("gridlab", "--from", "--initial") and "." in group[1]:
        with suppress(OSError, ValueError):  # on Windows, it may be on another drive
            if Path(group[1]).is_file():
                return [group[0], os.path.relpath(Path(group[1]).resolve(), folder.resolve())]
    return group


def _contents(text: str) -> tuple[list[object], str]:
    """The stops as they are written, and the tour's words."""
    table = table_of(parse_toml(text), ["words", "stop"])
    if not isinstance(stops := table.get("stop"), list) or not 0 < len(stops) <= MAX_STOPS:
        raise InputError(f"a tour has 1 to {MAX_STOPS} stops, each under a [[stop]] line")
    return stops, str(WORDS.parse(table["words"])) if "words" in table else ""


def _stop(value: object, number: int, folder: Path, warn: Callable[[str], object]) -> Stop:
    def complain(complaints: Iterable[str]) -> None:
        for complaint in complaints:
            warn(f"Stop {number}: {complaint}.")

    with located(f"stop {number}"):
        table, texts = table_of(value, list(_LIMITS)), {}
        has_only_words = "screen" not in table
        for key, limit in _LIMITS.items():
            text = table.get(key, None if key == "title" else "")
            if not isinstance(text, str):
                raise InputError(f"it needs {key}, as text in quotes")
            texts[key] = text.replace("\\\n", " ") if key == "screen" else " ".join(text.split())
            if key == "text" and has_only_words:
                texts[key] = _page(text)
            elif len(texts[key]) > limit:
                raise InputError(f"{key} has {len(texts[key])} characters, and {limit} fit")
        try:
            words = shlex.split(texts["screen"])
        except ValueError as error:
            raise InputError(f"screen: {error}") from None
        scenario = parse_screen(words[1:] if words[:1] == ["gridlab"] else words, folder, complain)
        return Stop(texts["title"], texts["text"], texts["try"], scenario, has_only_words)


def _page(text: str) -> str:
    """The text of a stop with no screen. Its line breaks are kept, so that it can hold a list."""
    lines = textwrap.dedent(text).strip("\n").splitlines()
    if (rows := sum(len(textwrap.wrap(line, PAGE_COLUMNS)) or 1 for line in lines)) > PAGE_ROWS:
        raise InputError(f"text takes {rows} rows of {PAGE_COLUMNS}, and {PAGE_ROWS} fit")
    return "\n".join(lines)
