"""One glossary, which puts gridlab's text into a textbook's words as it is drawn or printed.

The code says everything in Russell & Norvig's words. Whatever shows text to a person passes it
through `said`, as it would through gettext. JSON and CSV do not, so they never change.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from rl_core.runs.learner_spec import LearnerSpec
from rl_core.settings import Setting
from rl_core.worlds.files.world_file import BUILT_IN
from rl_core.worlds.world import World

GLOSSARIES = {
    "russell-norvig": {},
    "sutton-barto": {
        "a trial": "an episode",
        "trial": "episode",
        "trials": "episodes",
        "utility": "value",
        "utilities": "values",
        "reward-to-go": "return",
        "U": "V",
        "LMS": "Monte Carlo",
    },
}
WORDS = Setting("words", "russell-norvig", "Whose words to use", choices=tuple(GLOSSARIES))
ALSO_SOUGHT_AS = {"γ": "gamma discount", "discount": "gamma", "settings": "gamma discount alpha"}


class Verbatim(str):
    """Text that stays as it is: a user's, or some that has been through `said` already."""


_in_use: ContextVar[tuple[str, frozenset[str]]] = ContextVar("words", default=("", frozenset()))


@contextmanager
def in_words(book: str, users_texts: Iterable[str] = ()) -> Iterator[None]:
    """Make `said` use this book's words, but leave `users_texts`, and an outer call's, alone."""
    outer, kept = _in_use.get()
    book = book or outer
    if GLOSSARIES.get(book):
        kept |= {text for text in users_texts if _said(text, book, frozenset()) != text}
    token = _in_use.set((book, kept))
    try:
        yield
    finally:
        _in_use.reset(token)


def texts_in(world: World, learners: Iterable[LearnerSpec]) -> Iterator[str]:
    """The names and descriptions that a user has written."""
    yield from (text for spec in learners if spec.source for text in (spec.title, spec.summary))
    if world.name not in BUILT_IN:
        yield from (world.name, world.description, world.source, *world.cell_names, *world.cells)
        yield from {*world.actions}.union(*world.model.own_actions.values())


def said(text: str) -> str:
    book, kept = _in_use.get()
    return _said(text, book, kept) if GLOSSARIES.get(book) and type(text) is not Verbatim else text


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def searchable(text: str) -> str:
    """What a search should match: the text in every book's words and with its usual synonyms."""
    text = " ".join(_said(text, book, frozenset()) for book in GLOSSARIES).lower()
    return " ".join([text, *(more for word, more in ALSO_SOUGHT_AS.items() if word in text)])


@lru_cache(maxsize=4096)
def _said(text: str, book: str, kept: frozenset[str]) -> str:
    glossary = _with_capitals(book)
    if not glossary:
        return text
    return _pattern(book, kept).sub(lambda found: glossary.get(found["ours"], found[0]), text)


@lru_cache(maxsize=2)
def _with_capitals(book: str) -> dict[str, str]:
    glossary = GLOSSARIES[book]
    return {ours.capitalize(): theirs.capitalize() for ours, theirs in glossary.items()} | glossary


@lru_cache(maxsize=8)
def _pattern(book: str, kept: frozenset[str]) -> re.Pattern[str]:
    """Whole words, other than in quotes, or in a flag, a path or a name such as trials.txt."""
    users, ours = (
        "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
        for texts in (kept, _with_capitals(book))
    )
    return re.compile(
        rf"(?<!\w)(?:{users})(?!\w)|(?<!\w)'[^']*'(?!\w)|(?<![\w./\\])(?<!--)(?P<ours>{ours})(?![\w/\\]|\.\w)"
    )
