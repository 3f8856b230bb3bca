"""The one error that a user can cause, and help in wording it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

MOST_OFFERED = 40


class InputError(ValueError):
    """Bad input. The message is one line, and names the cause."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(printable(message))
        self.key = key
        """The world file's key that is at fault, so that a reader can add its line."""


def printable(text: str) -> str:
    """Text on one line, with nothing in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def quoted(value: object) -> str:
    text = str(value)
    return f"'{text if len(text) <= 60 else text[:57] + '...'}'"


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    from difflib import get_close_matches  # slow to import, and only needed on failure

    names = list(known)
    if nearest := get_close_matches(str(name).lower()[:100], names, n=1, cutoff=0.55):
        advice = f"did you mean '{nearest[0]}'?"
    else:
        listed = names if len(names) <= MOST_OFFERED else [*names[:3], "...", names[-1]]
        advice = f"choose from {', '.join(listed)}" if names else "there are none"
    return InputError(f"unknown {kind} {quoted(name)}; {advice}", key=str(name))


def spelled(kind: str, word: str, known: Collection[str]) -> str:
    """The name that a word is, in any letter case where that leaves no doubt."""
    alike = [word] if word in known else [name for name in known if name.lower() == word.lower()]
    if len(alike) != 1:
        raise unknown(kind, word, known)
    return alike[0]


@contextmanager
def located(place: str, key: str | None = None) -> Iterator[None]:
    """Put `place` in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        error.args, error.key = (printable(f"{place}: {error}"),), key or error.key
        raise
