"""A page as a whole LaTeX document, in ASCII, which needs only the packages of a basic TeX."""

import re
import unicodedata
from itertools import groupby

from rl_core.worlds.grid import WALL
from tui.homework.blocks import Block, Equations, Heading, Map, Table, set_out

UNBROKEN_ROWS = 20
"""A longer table may run on to the next page."""
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{array,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\setlength{\LTpre}{6pt}
\setlength{\LTpost}{6pt}
\setlength{\lineskip}{8pt}
\renewcommand{\arraystretch}{1.25}
\setcounter{LTchunksize}{200}
\newlength{\rest}
\newcommand{\heading}[2]{\par\penalty0
  \ifdim\dimexpr\pagegoal-\pagetotal<#1\baselineskip\newpage\fi\subsection*{#2}}
\raggedright
\begin{document}"""
_MATH = {
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "θ": "theta"},
    **{"λ": "lambda", "π": "pi", "τ": "tau", "Σ": "Sigma", "×": "times", "·": "cdot", "○": "circ"},
    **{"↑": "uparrow", "→": "rightarrow", "↓": "downarrow", "←": "leftarrow", "±": "pm"},
    **{"↗": "nearrow", "↘": "searrow", "↙": "swarrow", "↖": "nwarrow"},
}
_COMMANDS = {
    **{"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "|": "textbar"},
    **{"<": "textless", ">": "textgreater", "`": "textasciigrave", "…": "dots"},
    **{"ß": "ss", "ø": "o", "Ø": "O", "æ": "ae", "Æ": "AE", "œ": "oe", "ł": "l", "Ł": "L"},
}
_CHARACTERS = {
    **{character: rf"$\{name}$" for character, name in _MATH.items()},
    **{character: rf"\{name}{{}}" for character, name in _COMMANDS.items()},
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # or \\ would take them as options
    **{"-": "-{}", "−": "$-$", "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"},
    "\n": r"\newline ",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_NOTATION = re.compile(r"([_^]\w+|(?<=\b[saG])'(?!\w)|(?<![A-Za-z])-)")
"""Subscripts, powers, primes and minus signs."""


def to_latex(blocks: list[Block]) -> str:
    parts = [_PREAMBLE]
    for are_small, group in groupby(blocks, _is_a_small_table):
        # Small tables share a paragraph, so that they stand side by side where there is room.
        parts.append(("\\quad\n" if are_small else "\n\n").join(map(_block, group)))
    return "\n\n".join([*parts, "\\end{document}\n"])


def _is_a_small_table(block: Block) -> bool:
    return isinstance(block, Table) and block.wide is None and len(block.rows) <= UNBROKEN_ROWS


def _character(character: str) -> str:
    if character in _CHARACTERS or character.isascii():
        return _CHARACTERS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not (letter.isascii() and letter.isalpha()):
        return f"{{[}}U+{ord(character):04X}{{]}}"  # pdflatex would stop at it
    for mark in marks:
        letter = f"\\{_ACCENTS[mark]}{{{letter}}}" if mark in _ACCENTS else letter
    return letter


def _text(text: str) -> str:
    return set_out(text, _with_notation, _as_typed)


def _as_typed(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _with_notation(text: str) -> str:
    return "".join(
        f"${part[0]}{{{part[1:]}}}$" if is_notation % 2 else "".join(map(_character, part))
        for is_notation, part in enumerate(_NOTATION.split(text))
    )


def _block(block: Block) -> str:
    match block:
        case Heading(text, is_title=True):
            return rf"\section*{{{_text(text)}}}"
        case Heading(text, room=room):
            return rf"\heading{{{room}}}{{{_text(text)}}}"
        case Equations(lines):
            return "\\begin{quote}\n" + "\\\\\n".join(map(_text, lines)) + "\n\\end{quote}"
        case Map(rows):
            return _map(rows)
        case Table():
            return _table(block)
    return _text(block)


def _map(rows: list[list[str]]) -> str:
    width = len(rows[0])
    rule = rf"\cline{{2-{width + 1}}}"
    lines = [rf"\begin{{tabular}}{{r|*{{{width}}}{{c|}}}}{rule}"]
    for y, row in enumerate(rows):
        cells = (r"\textbf{\#}" if mark == WALL else _text(mark) for mark in row)
        lines.append(rf"\small {len(rows) - y} & {' & '.join(cells)} \\{rule}")
    columns = ["", *(rf"\makebox[1.5em]{{\small {x + 1}}}" for x in range(width))]
    lines.append(" & ".join(rf"\multicolumn{{1}}{{c}}{{{text}}}" for text in columns))
    shrunk = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    return "\n".join([r"\begin{center}", shrunk, *lines, r"\end{tabular}}", r"\end{center}"])


def _table(table: Table) -> str:
    def line(row: list[str]) -> str:
        return " & ".join(map(_text, row)) + r" \tabularnewline\hline"

    columns, lines = ["c"] * len(table.head), []
    if table.wide is not None:
        # The wide column gets what the others, set alone, leave of the line.
        others = [
            [*row[: table.wide], "", *row[table.wide + 1 :]] for row in (table.head, *table.rows)
        ]
        alone = "\n".join(map(line, others))
        lines += [
            rf"\settowidth{{\rest}}{{\begin{{tabular}}{{|{'|'.join(columns)}|}}",
            alone + r"\end{tabular}}",
            r"\setlength{\rest}{\dimexpr\linewidth-\rest-1pt}",
        ]
        strut = r"\rule[-16pt]{0pt}{32pt}" if table.to_fill_in else r"\small"
        columns[table.wide] = rf">{{\raggedright{strut}}}p{{\rest}}"
    kind, place = ("tabular", "t") if _is_a_small_table(table) else ("longtable", "l")
    lines += [rf"\begin{{{kind}}}[{place}]{{|{'|'.join(columns)}|}}\hline"]
    head = " & ".join(
        rf"\multicolumn{{1}}{{{'c|' if at else '|c|'}}}{{{_text(text)}}}"
        for at, text in enumerate(table.head)
    )
    # A head that repeated on each page would line up only after a second run of TeX.
    lines += [head + r" \tabularnewline\hline\hline", *map(line, table.rows)]
    return "\n".join([*lines, rf"\end{{{kind}}}"])
