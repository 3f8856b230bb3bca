"""Shapes drawn by matplotlib, for PNG, SVG, PDF and GIF. Needs the `plot` extra."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import get_data_path, style
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.text import Text as MatplotlibText
from PIL import Image, ImageDraw, ImageFont

from tui.figures.shapes import Drawing, Line, Pixels, Polygon, Text
from tui.render.theme import Colour, hex_of, paper_theme

DPI, ANIMATION_DPI = 160, 100
FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 300, 2500
_ANCHORS = {"left": "ls", "center": "ms", "right": "rs"}
"""Pillow's names, each on the baseline."""
INK, FAINT = (str(ink.fg) for ink in (paper_theme(True).text, paper_theme(True).dim))
_STYLE = {
    "text.color": INK,
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), FAINT),
    "font.size": 14,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}


@contextmanager
def own_style() -> Iterator[None]:
    """Ignore any matplotlibrc: with its `text.usetex`, a title would be run as TeX."""
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it would land on the app's screen
        yield


def keep_dollars(figure: Figure) -> None:
    """Stop a user's $ from starting mathtext. That stays on elsewhere, for a log axis's ticks."""
    for text in figure.findobj(MatplotlibText):
        if "$" in text.get_text():
            text.set_parse_math(False)


def as_bytes(figure: Figure, kind: str, dpi: float | None = None) -> bytes:
    file = io.BytesIO()
    with own_style():
        figure.savefig(file, format=kind, dpi=dpi or "figure")
    return file.getvalue()


def as_gif(frames: Sequence[Drawing]) -> bytes:
    height, images = max(frame.height for frame in frames), []  # the legend comes and goes
    for frame in frames:
        # matplotlib takes a millisecond for each text, and there are thousands.
        texts = [shape for shape in frame.shapes if isinstance(shape, Text)]
        others = [shape for shape in frame.shapes if not isinstance(shape, Text)]
        figure = painted(frame._replace(height=height, shapes=others))
        size = [int(inches * ANIMATION_DPI) for inches in figure.get_size_inches()]
        pixels = as_bytes(figure, "rgba", ANIMATION_DPI)
        image = Image.frombytes("RGBA", (size[0], size[1]), pixels).convert("RGB")
        _write_on(image, texts, figure.axes[0].get_xlim()[0])
        images.append(image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE))
    file, times = io.BytesIO(), [FRAME_MILLISECONDS] * (len(frames) - 1) + [LAST_FRAME_MILLISECONDS]
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=times, loop=0)
    return file.getvalue()


def _write_on(image: Image.Image, texts: list[Text], left: float) -> None:
    pen, scale = ImageDraw.Draw(image), ANIMATION_DPI / 72
    for text in texts:
        (x, y), font = text.baseline, _font(text.size * scale, text.is_bold)
        place = (x - left) * scale, -y * scale
        pen.text(place, text.text, _colour(text.colour), font, _ANCHORS[text.align])


@lru_cache(maxsize=64)
def _font(size: float, is_bold: bool) -> ImageFont.FreeTypeFont:
    """The font that matplotlib comes with, and uses for the other formats."""
    name = "DejaVuSans-Bold.ttf" if is_bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", name), size)


def painted(drawing: Drawing) -> Figure:
    # Whole quarters of an inch are whole numbers of pixels.
    width, height = (float(np.ceil(side / 18)) * 18 for side in (drawing.width, drawing.height))
    with own_style():
        figure = Figure((width / 72, height / 72), DPI, facecolor=_colour(drawing.paper))
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        # One artist for each shape would take a minute in a large world.
        for depth, (kind, shapes) in enumerate(groupby(drawing.shapes, type)):
            _PAINTERS[kind](axes, list(shapes), depth)
        spare = (width - drawing.width) / 2
        axes.set(xlim=(-spare, width - spare), ylim=(-height, 0), aspect="auto")
        keep_dollars(figure)
    return figure


def _colour(colour: Colour) -> str:
    return "none" if colour is None else f"#{hex_of(colour)}"


def _polygons(axes: Axes, polygons: list[Polygon], depth: int) -> None:
    collection = PolyCollection(
        [np.array(polygon.corners) for polygon in polygons],
        facecolors=[_colour(polygon.fill) for polygon in polygons],
        edgecolors=[_colour(polygon.edge) for polygon in polygons],
        linewidths=[polygon.width for polygon in polygons],
        zorder=depth,
    )
    axes.add_collection(collection, autolim=False)


def _lines(axes: Axes, lines: list[Line], depth: int) -> None:
    collection = LineCollection(
        [np.array(line.points) for line in lines],
        colors=[_colour(line.colour) for line in lines],
        linewidths=[line.width for line in lines],
        linestyles=[(0, (1, 2)) if line.is_dashed else "solid" for line in lines],
        capstyle="round",
        joinstyle="round",
        zorder=depth,
    )
    axes.add_collection(collection, autolim=False)


def _texts(axes: Axes, texts: list[Text], depth: int) -> None:
    for text in texts:
        look = {"size": text.size, "weight": "bold" if text.is_bold else "normal"}
        axes.text(
            *text.baseline, text.text, look, color=_colour(text.colour), ha=text.align, zorder=depth
        )


def _pixels(axes: Axes, grids: list[Pixels], depth: int) -> None:
    for (left, top), side, colours, indices in grids:
        palette = np.array([list(bytes.fromhex(hex_of(colour))) for colour in colours], np.uint8)
        rows, columns = indices.shape
        extent = (left, left + columns * side, top - rows * side, top)
        axes.imshow(palette[indices], extent=extent, interpolation="none", zorder=depth)


_PAINTERS: dict[type, Any] = {Polygon: _polygons, Line: _lines, Text: _texts, Pixels: _pixels}
