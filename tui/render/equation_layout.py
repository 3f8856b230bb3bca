"""An update written out, with each number under its symbol, in the colour of its cell."""

import re

from rl_core.learners.parts.explanation import Piece, Update
from rl_core.numbers import fixed
from tui.render.canvas import Canvas, Line, Span
from tui.render.theme import Ink, Theme

INDENT = 8
Column = tuple[str, str, Ink]
"""A symbol, the number under it, and their ink."""


def equation(canvas: Canvas, update: Update, width: int, rows: int, sign: str = "") -> list[Line]:
    """The fullest form that fits in so many rows."""
    theme, gets = canvas.theme, sign or gets_sign(canvas.theme)
    if update.pieces:
        head = [
            (update.target, fixed(update.value), theme.written_term),
            (f" {gets} ", " = ", theme.text),
        ]
        lines = _in_columns(canvas, [*head, *_columns(theme, update)], width)
        if len(lines) <= rows:
            return lines
    rule = folded(
        canvas, [(update.target, theme.written_term), (f" {gets} {update.rule}", theme.text)], width
    )
    working = folded(
        canvas, [(" " * len(update.target), theme.text), *result(theme, update)], width
    )
    return (
        rule + working
        if len(rule + working) <= rows
        else folded(canvas, one_line(theme, update), width)
    )


def gets_sign(theme: Theme) -> str:
    return ":=" if theme.ascii else "←"


def one_line(theme: Theme, update: Update) -> list[Span]:
    return [(update.target, theme.written_term), *result(theme, update)]


def result(theme: Theme, update: Update) -> list[Span]:
    working = [(number, ink) for _, number, ink in _columns(theme, update)]
    working = working or [(update.filled_in(), theme.text)]
    equals = (" = ", theme.text)
    if re.search(r"[a-z]{4}", update.working):  # the working is in words, not arithmetic
        return [
            equals,
            (fixed(update.value), theme.text.strong()),
            (", which is ", theme.text),
            *working,
        ]
    return [
        *([equals, *working] if update.working else []),
        equals,
        (fixed(update.value), theme.text.strong()),
    ]


def _columns(theme: Theme, update: Update) -> list[Column]:
    numbers, columns = iter(update.shown()), list[Column]()
    for piece in update.pieces:
        text = next(numbers) if piece.working == "{}" else piece.working
        if text.startswith("-") and columns and columns[-1][1].endswith(("- ", "-")):
            text = f"({text})"
        if columns and columns[-1][:2] == ("γ", "1") and not piece.symbol.strip():
            columns.pop()  # a factor of 1 is left out
        else:
            columns.append((piece.symbol, text, _ink(theme, update, piece)))
    return columns


def _ink(theme: Theme, update: Update, piece: Piece) -> Ink:
    if not piece.read:
        return theme.text
    return theme.written_term if set(piece.read) == {update.written} else theme.read_term


def _in_columns(canvas: Canvas, columns: list[Column], width: int) -> list[Line]:
    """Symbols above their numbers, in pairs of rows that break before a plus or a minus."""
    groups: list[list[Column]] = [[]]
    for column in columns:
        if column[0] in (" + ", " - "):
            groups.append([])
        groups[-1].append(column)
    lines: list[list[Span]] = [[], []]
    for group in groups:
        symbols, numbers = list[Span](), list[Span]()
        for symbol, number, ink in group:
            room = max(canvas.measure(symbol), canvas.measure(number))
            symbols += _centred(canvas, symbol, room, ink)
            numbers += _centred(canvas, number, room, ink)
        if lines[-1] and canvas.measure(lines[-1] + numbers) > width:
            lines += [[(" " * INDENT, canvas.theme.text)] for _ in range(2)]
        lines[-2] += symbols
        lines[-1] += numbers
    return list(lines)


def _centred(canvas: Canvas, text: str, room: int, ink: Ink) -> list[Span]:
    spare = room - canvas.measure(text)
    return [(" " * (spare // 2) + text + " " * (spare - spare // 2), ink)]


def folded(canvas: Canvas, line: Line, width: int) -> list[Line]:
    """Wrap a line between words, indenting the later rows."""
    if canvas.measure(line) <= width:
        return [line]
    rows: list[list[Span]] = [[]]
    for text, ink in line:
        for word in re.findall(r"\s*\S+|\s+", text):
            if canvas.measure([*rows[-1], (word, ink)]) > width:
                rows.append([(" " * INDENT, canvas.theme.text)])
            rows[-1].append((word, ink))
    return list(rows)
