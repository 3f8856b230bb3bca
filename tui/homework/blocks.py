"""What a page is made of, in any format."""

from dataclasses import dataclass


class UsersText(str):
    """Text from a world's file. No character of it is notation or markup."""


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
    """From the top."""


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
