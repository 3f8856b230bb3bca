"""What a page is made of, in any format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

QUOTE = "\0"
"""Marks the start and end of a user's text. That text is printable, so it has no such mark."""


def users_text(text: str) -> str:
    """Text from a world's file. No character of it is notation or markup."""
    return QUOTE + text + QUOTE


def set_out(text: str, of_ours: Callable[[str], str], of_users: Callable[[str], str]) -> str:
    """Convert text to a format: gridlab's parts by `of_ours`, and the user's by `of_users`."""
    return "".join((of_ours, of_users)[at % 2](part) for at, part in enumerate(text.split(QUOTE)))


@dataclass(frozen=True)
class Heading:
    text: str
    is_title: bool = False
    room: int = 10
    """With fewer lines than this left on a page, the heading starts a new one."""


@dataclass(frozen=True)
class Equations:
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Map:
    rows: list[list[str]]
    """The text of each cell, from the top row down."""


@dataclass(frozen=True)
class Table:
    head: list[str]
    rows: list[list[str]]
    """A cell may have several lines."""
    wide: int | None = None
    """The column of long text, which takes the rest of the page's width."""
    to_fill_in: bool = False


Block = str | Heading | Equations | Map | Table
"""A string is a paragraph."""


def with_texts(part: Any, change: Callable[[str], str]) -> Any:
    """Blocks, or any part of one, with a change to every text in them."""
    if isinstance(part, str):
        return change(part)
    if isinstance(part, list | tuple):
        return type(part)(with_texts(each, change) for each in part)
    if isinstance(part, Block):
        return type(part)(*(with_texts(each, change) for each in vars(part).values()))
    return part
