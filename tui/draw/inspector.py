"""All that is known about the cell under the cursor."""

from rl_core.numbers import brief, fixed
from rl_core.worlds.directions import Cell, cell_name
from rl_core.worlds.marks import WALL, mark_text
from tui.draw.canvas import Box, Canvas, Line
from tui.draw.cell_sums import cell_sums
from tui.draw.chances import chances, destinations, fact
from tui.draw.curves import draw_curves
from tui.draw.panel import Panel
from tui.draw.side import MAX_CHART_ROWS, shows_chart
from tui.state import diagnoses
from tui.state.lab import Lab

COLUMN, BETWEEN_COLUMNS = 23, 4
OTHER_ROWS = 11
"""Those of the facts and the table of chances, which a list of exits leaves to them."""


def draw_inspector(canvas: Canvas, side: Box, words: Box, lab: Lab, panels: list[Panel]) -> Box:
    """It takes the chart's and the words' place, so nothing moves. Gives the words' rows left."""
    scenario = lab.shown
    panel, cell = panels[scenario.focus], scenario.cursor
    assert cell
    s, is_wide = panel.world.model.state(cell), side.width > 2 * COLUMN + 12
    if is_wide and words.height and words.height < 4:  # too few rows for the sums
        side, words = side._replace(height=words.bottom - side.y), words._replace(height=0)
    if is_wide and side.height < 4:
        side, words = words, words._replace(height=0)
    width = COLUMN if is_wide else min(side.width, 36)
    blocks = [_facts(canvas, panel, cell, width)]
    is_floor = s >= 0 and not panel.world.model.is_exit[s]
    if is_floor and (scenario.chart != "cells" or side.height > 24):
        rows = side.height if is_wide else side.height - OTHER_ROWS
        blocks.append(
            destinations(canvas.theme, panel, panel.snapshot.endings.get(s), min(max(rows, 4), 8))
        )
        blocks.append(chances(canvas.theme, panel, s, width))
    rest = (_across if is_wide else _down)(canvas, side, [block for block in blocks if block])
    wants_chart = scenario.chart == "cells" or (shows_chart(scenario) and not is_wide)
    if wants_chart and rest.height >= 6 and rest.width >= COLUMN:
        draw_curves(canvas, rest._replace(height=min(rest.height, MAX_CHART_ROWS)), lab, panels)
    sums = cell_sums(canvas, panel, s, words)[: words.height]
    spare = words.height - len(sums) - bool(sums)
    canvas.lines(words.inset(top=spare + 1 if spare > 0 and not panel.check else 0), sums)
    return words._replace(height=0 if panel.check else max(spare, 0))


def _down(canvas: Canvas, box: Box, blocks: list[list[Line]]) -> Box:
    """One under another, with air between if there is room. Gives the room left."""
    spare = box.height - sum(map(len, blocks))
    for index, block in enumerate(blocks):
        if len(block) <= box.height or not index:
            canvas.lines(box, block)
            box = box.inset(top=len(block) + (spare > index or index == len(blocks) - 1))
    return box


def _across(canvas: Canvas, box: Box, blocks: list[list[Line]]) -> Box:
    for block in blocks:
        if box.width >= COLUMN and (len(block) <= box.height or block is blocks[0]):
            canvas.lines(box._replace(width=COLUMN), block)
            box = box.inset(left=COLUMN + BETWEEN_COLUMNS)
    return box


def _facts(canvas: Canvas, panel: Panel, cell: Cell, width: int) -> list[Line]:
    theme, world, reading = canvas.theme, panel.world, panel.reading
    s, mark, special = world.model.state(cell), world[cell], world.special(cell)
    kind = "wall" if mark == WALL else "" if isinstance(mark, str) else f"exit {mark_text(mark)}"
    if special:
        kind = f"pays {brief(world.reward_of(special))}"
        kind += ", to start" if special.back_to_start else ""
        kind += f", to {cell_name(special.jump_to)}" if special.jump_to else ""
    title = [(f" {cell_name(cell)} ", theme.cursor), (f" {kind or panel.label}", theme.text)]
    lines: list[Line] = [title]
    if canvas.measure(title) > width:
        lines = [title[:1], *canvas.wrap(kind or panel.label, theme.text, width)]
    if s < 0 or reading is None:
        return lines

    if panel.view.is_layer and panel.board.known[s]:
        lines.append(
            fact(theme, panel.view.title, fixed(panel.board.numbers[s], panel.board.digits))
        )
    if reading.has_utilities and not panel.is_answer:
        lines.append(
            fact(theme, "estimate" if reading.optimistic is None else "U+", fixed(reading.u[s]))
        )
    if panel.truth:
        lines.append(fact(theme, "true", fixed(panel.truth.u[s])))
    if not panel.spec.plans and (reading.n.any() or not panel.is_answer):
        lines.append(fact(theme, "visits", f"{reading.n[s]:,}"))
    if panel.truth:
        lines += canvas.wrap(
            diagnoses.of_cell(panel.truth, s, reading.passive), theme.warning, width
        )
    return lines
