"""Large digits and arrows for a projector, drawn in half blocks."""

from functools import lru_cache

_GLYPHS = {
    "0": "### #.# #.# #.# ###",
    "1": ".#. ##. .#. .#. ###",
    "2": "### ..# ### #.. ###",
    "3": "### ..# ### ..# ###",
    "4": "#.# #.# ### ..# ..#",
    "5": "### #.. ### ..# ###",
    "6": "### #.. ### #.# ###",
    "7": "### ..# ..# ..# ..#",
    "8": "### #.# ### #.# ###",
    "9": "### #.# ### ..# ###",
    ".": ". . . . #",
    "-": "... ... ### ... ...",
    "+": "... .#. ### .#. ...",
    "@": ".#...#. .#...#. ....... #.....# .#...#. ..###.. .......",
    "◆": "...#... ..#.#.. .#...#. #.....# .#...#. ..#.#.. ...#...",
    "*": "...#... ..###.. .#.#.#. ####### .#.#.#. ..###.. ...#...",
    "↑": "...#... ..###.. .#####. ####### ..###.. ..###.. ..###..",
    "→": "...#... ...##.. ######. ####### ######. ...##.. ...#...",
    "↓": "..###.. ..###.. ..###.. ####### .#####. ..###.. ...#...",
    "←": "...#... ..##... .###### ####### .###### ..##... ...#...",
}


@lru_cache(maxsize=512)
def enlarged(text: str) -> list[str]:
    """Rows of half blocks, or none if the text has a character with no large form."""
    text = "*" if text == "↑→↓←" else text
    if not text or not set(text) <= set(_GLYPHS):
        return []
    pixels = [".".join(row) for row in zip(*(_GLYPHS[c].split() for c in text), strict=True)]
    pixels.insert(0, "." * len(pixels[0]))
    return [
        "".join(
            " ▄▀█"[2 * (upper == "#") + (lower == "#")] for upper, lower in zip(*rows, strict=True)
        )
        for rows in zip(pixels[::2], pixels[1::2], strict=True)
    ]
