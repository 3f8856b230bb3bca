"""Reads a screen cell by cell."""

from unittest.mock import patch

from tui.render.grid.whole_grid import draw_grid
from tui.screen import whole_screen


def drawn(session):
    """The canvas, and the window of each grid on it."""
    windows = []

    def noting(*arguments):
        window, detail = draw_grid(*arguments)
        windows.append(window)
        return window, detail

    with patch.object(whole_screen, "draw_grid", noting):
        return session.canvas(), windows


def inside(session, cell, panel=0):
    """Each character of a cell, with its ink."""
    canvas, windows = drawn(session)
    box = windows[panel].box(cell)
    spots = ((x, y) for y in range(box.y, box.bottom) for x in range(box.x, box.right))
    return [(canvas.characters[y][x], canvas.inks[y][x]) for x, y in spots]


def text_of(session, cell, ink=None, panel=0):
    return "".join(c for c, its in inside(session, cell, panel) if ink in (None, its)).strip()


def colour_of(session, cell):
    return inside(session, cell)[-1][1].bg
