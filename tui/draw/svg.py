"""A canvas as an SVG picture that needs nothing from the network."""

import io
import re

from rich.console import Console
from rich.segment import Segments

from tui.draw.canvas import Canvas


def to_svg(canvas: Canvas) -> str:
    console = Console(width=canvas.width, file=io.StringIO(), record=True, color_system="truecolor")
    for y in range(canvas.height):
        console.print(Segments(canvas.segments(y)))
        console.line()
    return re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="gridlab"), flags=re.DOTALL)
