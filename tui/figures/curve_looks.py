"""How a figure's curves are told apart: by colour and by dashes."""

from typing import Any

# Neighbours differ in lightness, so that they part in grey and for colour-blind readers.
COLOURS = ("#14305a", "#c8772e", "#2f8491", "#7d2b45", "#8a9440", "#6f66a8", "#56626e")
DASHES = ("-", "--", "-.", ":")
MOST_CURVES = len(COLOURS) * len(DASHES)


def look_of(index: int) -> dict[str, Any]:
    """A curve's colour and dashes. A pair repeats only after 28 curves."""
    return {"color": COLOURS[index % len(COLOURS)], "ls": DASHES[index % len(DASHES)], "lw": 2.2}
