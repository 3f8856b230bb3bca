"""Shapes as a TikZ picture to \\input. It needs no package but tikz, and no extra."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from rl_core.errors import printable
from tui.figures.shapes import Drawing, Line, Pixels, Point, Polygon, Shape, Text
from tui.render.theme import Colour, hex_of

WIDEST, TALLEST, LARGEST_SCALE = 340, 480, 0.6
"""The largest size in points, and the largest scale, so that a picture fits an article's page."""
_SIGNS = "αβγδεθκλπτΣ↑↗→↘↓↙←↖○✕×·±∞≈≤≥…"
_THEIR_NAMES = """alpha beta gamma delta varepsilon theta kappa lambda pi tau Sigma uparrow nearrow
rightarrow searrow downarrow swarrow leftarrow nwarrow circ times times cdot pm infty approx leq geq
ldots"""
_IN_TEX = {
    **{sign: f"\\{sign}" for sign in "#%&_"},
    **{sign: f"\\texttt{{\\char{ord(sign)}}}" for sign in '\\{}$^~"`'},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: f"$\\{name}$" for sign, name in zip(_SIGNS, _THEIR_NAMES.split(), strict=True)},
    "−": "$-$",
    "-": "-{}",  # two would make a dash
}
_PREAMBLE = r"""% From gridlab. Put \usepackage{tikz} in the preamble, and \input this file.
\begin{tikzpicture}[x=1pt, y=1pt, line cap=round, line join=round, inner sep=0pt,
  every node/.style={font=\fontsize{10}{12}\sffamily}]
% A letter that pdfLaTeX has not been taught becomes a question mark, and not an error.
\def\letter#1{\ifdefined\Umathchar#1\else\ifcsname u8:\detokenize{#1}\endcsname#1\else?\fi\fi}
% TikZ's own rectangles would exhaust TeX's memory in a large world.
\def\run#1,#2,#3;{\csname pgfsys@rect\endcsname{#1bp}{#2bp}{#3bp}{1bp}}"""


def escaped(text: str) -> str:
    """Escape text so that TeX prints it, and runs none of it as commands."""
    return "".join(
        _IN_TEX.get(letter, letter if letter.isascii() else f"\\letter{{{letter}}}")
        for letter in unicodedata.normalize("NFC", printable(text))
    )


def as_tikz(drawing: Drawing) -> str:
    width, height = drawing.width, drawing.height
    writer = _Writer(min(WIDEST / width, TALLEST / height, LARGEST_SCALE))
    frame = f"(0,0) rectangle {writer.path([(width, -height)])};"
    body = [
        f"\\useasboundingbox {frame}",
        f"\\fill[{writer.colour(drawing.paper)}] {frame}",
        *(line for shape in drawing.shapes for line in writer.commands(shape)),
    ]
    colours = [f"\\definecolor{{c{code}}}{{HTML}}{{{code}}}" for code in sorted(writer.codes)]
    return "\n".join([_PREAMBLE, *colours, *body, "\\end{tikzpicture}%\n"])


class _Writer:
    def __init__(self, scale: float) -> None:
        self.scale, self.codes = scale, set[str]()

    def colour(self, colour: Colour) -> str:
        self.codes.add(hex_of(colour))
        return f"c{hex_of(colour)}"

    def path(self, points: Sequence[Point]) -> str:
        return " -- ".join(f"({x * self.scale:.2f},{y * self.scale:.2f})" for x, y in points)

    def pen(self, colour: Colour, width: float) -> str:
        return f"draw={self.colour(colour)}, line width={width * self.scale:.2f}pt"

    def commands(self, shape: Shape) -> Iterator[str]:
        match shape:
            case Polygon(corners, fill, edge, width):
                look = [] if fill is None else [f"fill={self.colour(fill)}"]
                look += [] if edge is None else [self.pen(edge, width)]
                yield f"\\path[{', '.join(look)}] {self.path(corners)} -- cycle;"
            case Line(points, colour, width, is_dashed):
                dash = width * self.scale
                dashes = f", dash pattern=on {dash:.2f}pt off {2 * dash:.2f}pt" * is_dashed
                yield f"\\path[{self.pen(colour, width)}{dashes}] {self.path(points)};"
            case Text(_, text, size, colour, is_bold, align):
                anchor = {"left": "base west", "right": "base east"}.get(align, "base")
                look = [f"anchor={anchor}", f"text={self.colour(colour)}"]
                look.append(f"scale={size * self.scale / 9.3:.3f}")  # TeX's letters are small
                words = "\\bfseries " * is_bold + escaped(text)
                yield f"\\node[{', '.join(look)}] at {self.path([shape.baseline])} {{{words}}};"
            case Pixels():
                yield from self._pixels(shape)

    def _pixels(self, pixels: Pixels) -> Iterator[str]:
        """The commonest colour as one rectangle, and over it the runs of each other colour."""
        (left, top), side, colours, indices = pixels
        (rows, columns), commonest = indices.shape, int(np.bincount(indices.ravel()).argmax())
        corners = self.path([(left, top)]), self.path([(left + columns * side, top - rows * side)])
        yield f"\\fill[{self.colour(colours[commonest])}] {corners[0]} rectangle {corners[1]};"
        runs: dict[int, list[str]] = {}
        for y, row in enumerate(indices.tolist(), 1):
            x = 0
            for index, run in groupby(row):
                length = len(list(run))
                runs.setdefault(index, []).append(f"\\run{x},{-y},{length};")
                x += length
        del runs[commonest]
        unit = f"{side * self.scale * 72 / 72.27:.5f}"
        shift = f"{{{left * self.scale:.2f}pt}}{{{top * self.scale:.2f}pt}}"
        yield "\\begin{pgfscope}"
        yield f"\\csname pgfsys@transformcm\\endcsname{{{unit}}}{{0}}{{0}}{{{unit}}}{shift}"
        for index, own in runs.items():
            yield f"\\pgfsetfillcolor{{{self.colour(colours[index])}}}"
            yield from ("".join(own[at : at + 8]) for at in range(0, len(own), 8))
            yield "\\csname pgfsys@fill\\endcsname"
        yield "\\end{pgfscope}"
