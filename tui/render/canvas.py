"""The `Canvas`: a rectangle of characters and their colours. Text is never read as markup."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment

from rl_core.errors import printable
from tui.render.theme import Ink, Theme, rich_style
from tui.render.words import Verbatim, said

# ASCII for every glyph that gridlab draws.

_PLAIN = str.maketrans(
    {
        **dict(zip("↑→↓←↗↘↙↖○", "^>v</\\LFo", strict=True)),
        **dict.fromkeys("┌┐└┘├┤┬┴┼╭╮╰╯┏┓┗┛┣┫┳┻╋╔╗╚╝", "+"),
        **dict.fromkeys("│┃║┊", "|"),
        **dict(zip("⇧⇨⇩⇦⇗⇘⇙⇖", "^>v</\\LF", strict=True)),
        **dict(zip("▲▶▼◀△▷▽◁▴▸▾◂●", "^>v<^>v<^>v<o", strict=True)),
        **dict(zip("★☆✕┅┇↔↕", "GgX~:-|", strict=True)),
        **dict.fromkeys("─━╌┄╴╶–—−", "-"),
        **dict.fromkeys("█▓▒░", "#"),
        **dict.fromkeys("·…", "."),
        **{"═": "=", "•": "o", "×": "*", "≈": "~", "◆": "*"},
        **{"α": "alpha", "γ": "gamma", "ε": "eps", "π": "pi", "Σ": "sum", "±": "+-"},
        **{"β": "beta", "δ": "delta", "θ": "theta", "λ": "lambda"},
        **{"κ": "kappa", "τ": "tau", "√": "sqrt "},
    }
)


def to_ascii(text: str) -> str:
    """Swap gridlab's glyphs for ASCII. Any other non-ASCII character becomes a question mark."""
    return text if text.isascii() else text.translate(_PLAIN).encode("ascii", "replace").decode()


def in_width(text: str, width: int) -> str:
    """The text in exactly so many columns: padded, or cut with an ellipsis."""
    cut = text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
    return set_cell_size(cut, width)


# The canvas.

Span = tuple[str, Ink]
Line = Sequence[Span]
LONGEST = 2000
"""Text is cut to this many characters, which is more than any screen shows."""


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def inset(self, left: int = 0, top: int = 0, right: int = 0, bottom: int = 0) -> "Box":
        width, height = max(self.width - left - right, 0), max(self.height - top - bottom, 0)
        return Box(self.x + left, self.y + top, width, height)


class Canvas:
    def __init__(self, width: int, height: int, theme: Theme) -> None:
        self.width, self.height, self.theme = width, height, theme
        self.characters = [[" "] * width for _ in range(height)]
        """A wide character is followed by an empty string."""
        self.inks = [[theme.text] * width for _ in range(height)]

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    def safe(self, text: str) -> str:
        return _safe(said(text)[:LONGEST], self.theme.ascii)

    def measure(self, text: str | Line) -> int:
        if not isinstance(text, str):
            return sum(self.measure(part) for part, _ in text)
        return len(_cells(said(text)[:LONGEST], self.theme.ascii))

    def put(self, x: int, y: int, text: str, ink: Ink, room: int | None = None) -> int:
        """Write on one row, ending in an ellipsis if there is no room. Gives the next column."""
        if not (0 <= y < self.height and 0 <= x < self.width):
            return x
        if room is None or room > self.width - x:
            room = self.width - x
        cells = _cells(said(text)[:LONGEST], self.theme.ascii)
        if len(cells) > room:
            cells = cells[: max(room, 0)]
            if len(cells) > 1 and cells[-1] == "":
                cells[-2] = " "
            cells[-1:] = ("~" if self.theme.ascii else "…") if cells else ""
        row, end = self.characters[y], x + len(cells)
        # Half of a wide character cannot be drawn.
        if cells and not row[x]:
            row[x - 1] = " "
        if cells and end < self.width and not row[end]:
            row[end] = " "
        row[x:end] = cells
        self.inks[y][x:end] = [ink] * (end - x)
        return end

    def line(self, box: Box, row: int, spans: Line, align: str = "left") -> None:
        """One row of a box, if the box has that row."""
        if not 0 <= row < box.height:
            return
        spare = 0 if align == "left" else max(box.width - self.measure(spans), 0)
        x = box.x + (spare // 2 if align == "centre" else spare)
        for text, ink in spans:
            x = self.put(x, box.y + row, text, ink, box.right - x)

    def centre(self, box: Box, row: int, text: str, ink: Ink) -> None:
        """Centre text on a row, if the box has that row and the whole text fits."""
        text = said(text)
        if text and 0 <= row < box.height and len(text) <= box.width:
            self.put(box.x + (box.width - len(text)) // 2, box.y + row, text, ink)

    def padded(self, text: str, width: int) -> str:
        """Like `str.ljust`, but for the text as it will be drawn."""
        return text + " " * (width - self.measure(text))

    def shortened(self, text: str, room: int) -> str:
        """Shorten text by whole words, as half of one may mean something else."""
        words = text.split(" ")
        forms = (text, *(" ".join(words[:n]) + " …" for n in range(len(words) - 1, 0, -1)))
        return next((form for form in forms if self.measure(form) <= room), text[: room - 1] + "…")

    def has_text(self, x: int, y: int) -> bool:
        return 0 <= y < self.height and 0 <= x < self.width and self.characters[y][x].isalnum()

    def lines(self, box: Box, lines: Iterable[Line]) -> None:
        for row, spans in enumerate(lines):
            self.line(box, row, spans)

    def fill(self, box: Box, ink: Ink, character: str = " ") -> None:
        for y in range(box.y, box.bottom):
            self.put(box.x, y, character * box.width, ink)

    def wrap(self, text: str, ink: Ink, width: int) -> list[Line]:
        rows = [""]
        for word in self.safe(text).split(" "):
            for piece in chop_cells(word, max(width, 2)) if cell_len(word) > width else [word]:
                if rows[-1] and cell_len(rows[-1]) + 1 + cell_len(piece) > width:
                    rows.append("")
                rows[-1] = f"{rows[-1]} {piece}" if rows[-1] else piece
        return [[(Verbatim(row), ink)] for row in rows if row]

    def flowed(self, parts: Sequence[Line], width: int, gap: str = "  ") -> list[Line]:
        """As many whole parts on each line as fit."""
        lines: list[Line] = []
        for part in parts:
            joined = [*lines[-1], (gap, self.theme.dim), *part] if lines else []
            if joined and self.measure(joined) <= width:
                lines[-1] = joined
            else:
                lines.append(part)
        return lines

    def segments(self, y: int) -> list[Segment]:
        cells = zip(self.inks[y], self.characters[y], strict=True)
        return [
            Segment("".join(character for _, character in run), rich_style(ink))
            for ink, run in groupby(cells, lambda cell: cell[0])
        ]

    def text(self) -> str:
        return "\n".join("".join(row) for row in self.characters)


def _safe(text: str, is_ascii: bool) -> str:
    return to_ascii(printable(text)) if is_ascii else printable(text)


@lru_cache(maxsize=4096)
def _cells(text: str, is_ascii: bool) -> list[str]:
    """What stands in each column. Callers share the list, and must not change it."""
    text = _safe(text, is_ascii)
    if text.isascii() or max(text) < "\u0300" or all(cell_len(c) == 1 for c in set(text)):
        return list(text)
    cells: list[str] = []
    for character in text:
        if width := cell_len(character):
            cells += [character, ""][:width]
        elif cells and cells[-1] and not "\ufe00" <= character <= "\ufe0f":
            cells[-1] += character
    return cells
