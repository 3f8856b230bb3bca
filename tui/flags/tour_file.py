"""Reads a tour: captions, each with the command line of its screen."""

import shlex
from collections.abc import Callable, Iterable
from pathlib import Path

from rl_core.errors import InputError, located
from rl_core.worlds.files.text import parse_toml, read_text, table_of
from tui.flags.screen_flags import parse_screen
from tui.lab.tour import TOURS, Stop, Tour
from tui.render.words import WORDS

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
        table = table_of(parse_toml(text), ["words", "stop"])
        stops, words = (
            table.get("stop"),
            str(WORDS.parse(table["words"])) if "words" in table else "",
        )
        if not isinstance(stops, list) or not 0 < len(stops) <= MAX_STOPS:
            raise InputError(f"a tour has 1 to {MAX_STOPS} stops, each under a [[stop]] line")
        stops = [_stop(stop, n, path.parent, warn) for n, stop in enumerate(stops, 1)]
        return Tour(stops, words, source in TOURS)


def _stop(value: object, number: int, folder: Path, warn: Callable[[str], object]) -> Stop:
    def complain(complaints: Iterable[str]) -> None:
        for complaint in complaints:
            warn(f"Stop {number}: {complaint}.")

    with located(f"stop {number}"):
        table, texts = table_of(value, list(_LIMITS)), {}
        for key, limit in _LIMITS.items():
            text = table.get(key, None if key in ("title", "screen") else "")
            if not isinstance(text, str):
                raise InputError(f"it needs {key}, as text in quotes")
            texts[key] = text.replace("\\\n", " ") if key == "screen" else " ".join(text.split())
            if len(texts[key]) > limit:
                raise InputError(f"{key} has {len(texts[key])} characters, and {limit} fit")
        try:
            words = shlex.split(texts["screen"])
        except ValueError as error:
            raise InputError(f"screen: {error}") from None
        scenario = parse_screen(words[1:] if words[:1] == ["gridlab"] else words, folder, complain)
        return Stop(texts["title"], texts["text"], texts["try"], scenario)
