"""The inspector, which shows all that is known about the cell under the cursor."""

from collections.abc import Mapping
from itertools import islice

import numpy as np
from rich.cells import cell_len

from rl_core.arrays import TIE, shares
from rl_core.learners.parts.explanation import backup, true_backup, true_chances
from rl_core.learners.parts.learner import CellKnowledge
from rl_core.numbers import brief, counted, fixed
from rl_core.runs.reading import Reading
from rl_core.solver.exit_chances import Ending
from rl_core.solver.solution import Solution
from rl_core.worlds.grid import WALL, Cell, cell_name, mark_text
from rl_core.worlds.model import Model
from tui.lab.lab import Lab
from tui.render import run_warnings
from tui.render.canvas import Box, Canvas, Line, Span, in_width
from tui.render.equation_layout import equation
from tui.render.number_text import fitted
from tui.render.theme import Theme
from tui.screen.live_chart import draw_curves
from tui.screen.panel import Panel
from tui.screen.side_panel import MAX_CHART_ROWS

# Where a cell leads: by each action in one move, and by the arrows in the end.

FACT_WIDTH = 22


def destinations(theme: Theme, panel: Panel, ending: Ending | None, rows: int) -> list[Line]:
    """The likeliest exits, as many as there are rows for."""
    model, is_random = panel.world.model, panel.board.is_random
    if not (panel.truth and model.is_exit.any()):
        return []
    if panel.reading and not panel.reading.habits.follows_its_arrows:
        return [[(model.worded("does not follow arrows"), theme.warning)]]
    chosen = "following the arrows" if model.has_map else "by the actions shown"
    chosen = "by its own policy" if panel.board.is_greedy else chosen
    lines: list[Line] = [[("walking at random" if is_random else chosen, theme.dim)]]
    if ending is None:
        return [*lines, [("…", theme.dim)]]
    chances = [
        (f"{mark_text(model.payoff[s]) if model.has_map else 'ends'} at {model.name(s)}", p)
        for s, p in islice(ending.exits.items(), rows)
    ]
    room = rows - 2  # less the heading, and the moves or the chance that they never end
    if len(ending.exits) > room:
        others = list(ending.exits.values())[room - 1 :]
        chances[room - 1 :] = [(counted(len(others), "other"), sum(others))]
    chances += [("never ends", ending.never)] * bool(ending.never)
    lines += [fact(theme, name, _percent(chance)) for name, chance in chances]
    if not ending.never:
        lines.append(fact(theme, "expected moves", fitted(ending.moves, 7)))
    return lines


def _percent(chance: float) -> str:
    """What is possible is never 0%, and what is not certain is never 100%."""
    if chance > 1 - TIE:
        return "100%"
    return "<0.01%" if chance < 1e-4 else ">99.99%" if chance > 0.9999 else f"{chance:.2%}"


def fact(theme: Theme, name: str, value: str) -> Line:
    return [(name, theme.dim), (" " + value.rjust(FACT_WIDTH - 1 - len(name)), theme.text.strong())]


def chances(theme: Theme, panel: Panel, s: int, width: int) -> list[Line]:
    """Where each action leads, in percent: as learned, beside the truth."""
    knowledge, reading, truth = panel.snapshot.cells.get(s), panel.reading, panel.truth
    if not (knowledge and reading):
        return []
    model, learned = reading.model, knowledge.chances
    if learned is None and not truth:
        return []
    if learned is not None and reading.passive:
        names, weights = ["M"], shares(reading.weights[[s]])
    else:
        weights = np.eye(model.n_actions)
        names = [model.arrow(a, s) for a in range(model.n_actions)]
    true = [true_chances(model, s, row) for row in weights]

    def likeliest_first(row: int) -> list[int]:
        known = (true if truth or learned is None else learned)[row]
        return sorted(known, key=lambda s2: -known[s2])

    def percents(row: int, s2: int) -> str:
        shown = [] if learned is None else [learned[row].get(s2, 0)]
        shown += [true[row].get(s2, 0)] if truth else []
        return "/".join(f"{100 * p:.0f}" for p in shown) if any(shown) else "·"

    def cell(s2: int) -> str:
        return model.name(s2).strip("()")

    title = "learned/true" if truth else "learned"
    heading = "% chance of next cell" if model.has_map else "where actions lead"
    lines: list[Line] = [[(heading if learned is None else f"% chance: {title}", theme.dim)]]
    if not model.has_map:
        unit = "%" * (learned is None)
        rows = [
            (name * (not place), model.name(s2), percents(row, s2) + unit, _paid(model, s, row, s2))
            for row, name in enumerate(names)
            for place, s2 in enumerate(likeliest_first(row))
        ]
        has_rewards = bool(truth) and len(names) == model.n_actions
        return [*lines, *_aligned(theme, rows, width, has_rewards)]
    successors = list(dict.fromkeys(model.dest[s, model.possible[s]].tolist()))
    if len(successors) > max(width // 7, 4):  # too many for columns, so show one best action
        row = 0 if len(names) == 1 else int(reading.best[s].argmax())
        for s2 in likeliest_first(row):
            to = (f" to {cell(s2):<7}", theme.dim)
            lines.append([(names[row], theme.text.strong()), to, (percents(row, s2), theme.text)])
        return lines
    room = min((width - 1) // len(successors), 9)
    lines.append([(" " + "".join(cell(s2).rjust(room) for s2 in successors), theme.dim)])
    for row, name in enumerate(names):
        columns = _in_columns([percents(row, s2) for s2 in successors], room)
        lines.append([(name, theme.text.strong()), (columns, theme.text)])
    return lines


def _paid(model: Model, s: int, a: int, s2: int) -> str:
    rewards = sorted({r for _, to, r in model.averaged.outcomes(s, a) if to == s2})
    return "/".join("+" * (r > 0) + brief(r) for r in rewards)


def _aligned(
    theme: Theme, rows: list[tuple[str, str, str, str]], width: int, has_rewards: bool
) -> list[Line]:
    """An action, a state, a chance and a reward in columns. Names give way to numbers."""
    widths = [max((cell_len(row[at]) for row in rows), default=0) for at in range(4)]
    widths[3] = (widths[3] + 1) * has_rewards
    while sum(widths) + 2 > width and max(widths[:2]) > 3:
        widths[widths[1] >= widths[0]] -= 1
    return [
        [
            (f"{in_width(action, widths[0])} ", theme.text.strong()),
            (f"{in_width(state, widths[1])} {chance:>{widths[2]}}", theme.text),
            (reward.rjust(widths[3]) * has_rewards, theme.dim),
        ]
        for action, state, chance, reward in rows
    ]


def _in_columns(texts: list[str], room: int) -> str:
    """Right-align texts in columns, never touching: a long one borrows its neighbours' space."""
    row = ""
    for count, text in enumerate(reversed(texts), 1):
        row = f" {text}{row}".rjust(count * room)
    while len(row) > len(texts) * room and "  " in row:
        row = row.replace("  ", " ", 1)
    return row


# The sums behind the values of the cell under the cursor.


def cell_sums(canvas: Canvas, panel: Panel, box: Box) -> list[Line]:
    """Each action's value, with the sum behind it if there is a row for every action."""
    theme, reading, model = canvas.theme, panel.reading, panel.world.model
    if (s := panel.inspected) is None or panel.is_secret or not reading:
        return []
    cells = panel.snapshot.cells
    if not all(s2 in cells or model.is_exit[s2] for s2 in (s, *model.dest[s].tolist())):
        return []  # the cursor has outrun the snapshots
    if panel.view.is_layer and panel.board.chances is None:
        return []  # they would be sums of other numbers than those on the grid
    if panel.check:  # a passive learner's values do not choose its actions
        source = "its neighbours" if model.has_map else "the next states"
        source = "its own model" if cells[s].is_counted else source
        said = f"{panel.check.target} is {fixed(reading.u[s])}. By {source}, it should be:"
        return [
            [(said, theme.text)],
            *equation(canvas, panel.check, box.width, box.height - 1, "="),
        ]
    if reading.passive and cells[s].is_counted:
        return [
            [(model.worded("It has no model of this cell, as it has never left it."), theme.text)]
        ]
    if not reading.has_utilities or reading.weights.dtype != bool:
        chances = (f"{model.arrow(a, s)} {p:.1%}" for a, p in enumerate(shares(reading.weights[s])))
        return canvas.wrap(f"Its chances:  {'  '.join(chances)}", theme.text, box.width)
    if not panel.truth and reading.q is None:
        return []  # these would come from the true chances
    tries, heads, lines = cells[s].tries, list[Span](), list[Line]()
    if tries is not None and reading.n[s] and not tries.any():
        tries = None  # this learner does not count them
    longest = max(cell_len(model.arrow(a, s)) for a in range(model.n_actions))
    for a in range(model.n_actions):
        value, working = _working(cells, reading, panel.truth, s, a)
        if tries is not None and tries[a] == 0:
            working = "as it began"
        if reading.optimistic is not None and reading.optimistic[s, a]:
            working = "= R+, still optimistic"
        ink = theme.accent.strong() if reading.best[s, a] else theme.text
        heads.append((f"Q {in_width(model.arrow(a, s), longest)} {fixed(value):>7} ", ink))
        spans = [heads[-1], (working, theme.text)]
        if canvas.measure(spans) > box.width:  # half a sum would mislead
            spans[1] = (working.rpartition("=")[0] if working.count("=") else "", theme.text)
        note = "" if tries is None else f"tried {tries[a]:,.0f}"
        if reading.q is None and not (a or panel.spec.plans):
            note = "by the true chances"
        used = canvas.measure(spans) + len(note)
        gap = " " * max(min(box.width, 78) - used, 1)
        lines.append([*spans, (gap + note if used < box.width else "", theme.dim)])
    if len(lines) <= box.height:
        return lines
    padded = [(f"{text}  ", ink) for text, ink in heads]
    across = max(box.width // (longest + 13), 1)
    return [
        *(padded[at : at + across] for at in range(0, len(padded), across)),
        lines[int(reading.best[s].argmax())],
    ]


def _working(
    cells: Mapping[int, CellKnowledge], reading: Reading, truth: Solution | None, s: int, a: int
) -> tuple[float, str]:
    model, known, only = reading.model, cells[s], np.eye(reading.model.n_actions)[a]
    if reading.q is None or reading.is_answer:
        total = true_backup(model, s, only, reading.u)
        return total.value, f"= {total.filled_in()}"
    value = float(reading.q[s, a])
    if known.chances and known.rewards is not None:
        total = backup(model, s, "", known.rewards[a], known.chances[a], reading.u)
        # A planned value can be a sweep behind its sum.
        return value, f"{'=' if fixed(value) == fixed(total.value) else '≈'} {total.filled_in()}"
    if not truth or known.worth is None:
        return value, ""
    worth = np.zeros(model.n_states)
    for s2 in model.dest[s].tolist():
        worth[s2] = reading.u[s2] if model.is_exit[s2] else cells[s2].worth
    total = true_backup(model, s, only, worth)
    aims_at = "aims at" if reading.has_a_known_target else "by max Q,"
    return value, f"{aims_at} {fixed(total.value)} = {total.filled_in()}"


# The inspector as a whole.

COLUMN, BETWEEN_COLUMNS = 23, 4
OTHER_ROWS = 11
"""The rows kept for the facts and the table of chances. The list of exits gets the rest."""


def draw_inspector(
    canvas: Canvas, side: Box, words: Box, lab: Lab, panels: list[Panel], has_chances: bool = True
) -> Box:
    """Draw in place of the chart and the narration. Gives the rows left for the narration."""
    scenario = lab.shown
    panel, cell = panels[scenario.focus], scenario.cursor
    assert cell
    s, is_wide = panel.inspected, side.width > 2 * COLUMN + 12
    if is_wide and words.height and words.height < 4:  # too few rows for the sums
        side, words = side._replace(height=words.bottom - side.y), words._replace(height=0)
    if is_wide and side.height < 4:
        side, words = words, words._replace(height=0)
    width = COLUMN if is_wide else min(side.width, 36)
    blocks = [_facts(canvas, panel, cell, width)]
    if s is not None and (scenario.chart != "cells" or side.height > 24):
        rows = side.height if is_wide else side.height - OTHER_ROWS
        blocks.append(
            destinations(canvas.theme, panel, panel.snapshot.endings.get(s), min(max(rows, 4), 8))
        )
        leads = chances(canvas.theme, panel, s, width) * has_chances
        if panel.world.has_map:
            blocks.append(leads)
        else:  # nothing else shows where its actions lead, so they come first
            room = side.height - (0 if is_wide else len(blocks[0]))
            more: Line = [(f"and {len(leads) - room + 1} more", canvas.theme.dim)]
            blocks.insert(1, leads if len(leads) <= room else [*leads[: max(room - 1, 0)], more])
    rest = (_across if is_wide else _down)(canvas, side, [block for block in blocks if block])
    wants_chart = scenario.chart == "cells" or (scenario.live_chart and not is_wide)
    if wants_chart and rest.height >= 6 and rest.width >= COLUMN:
        draw_curves(canvas, rest._replace(height=min(rest.height, MAX_CHART_ROWS)), lab, panels)
    sums = cell_sums(canvas, panel, words)[: words.height]
    spare = words.height - len(sums) - bool(sums)
    canvas.lines(words.inset(top=spare + 1 if spare > 0 and not panel.check else 0), sums)
    return words._replace(height=0 if panel.check else max(spare, 0))


def _down(canvas: Canvas, box: Box, blocks: list[list[Line]]) -> Box:
    """Stack the blocks, with blank rows between if there is room. Gives the room left."""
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
    kind = kind if world.has_map else kind.removesuffix(" 0")
    if special:
        kind = f"pays {brief(world.reward_of(special))}"
        kind += ", to start" if special.back_to_start else ""
        kind += f", to {cell_name(special.jump_to)}" if special.jump_to else ""
    name = cell_name(cell) if world.has_map else world.name_of(cell)
    title = [(f" {name} ", theme.cursor), (f" {kind or panel.label}", theme.text)]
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
        lines += canvas.wrap(panel.board.which_truth, theme.dim, width)
    if not panel.spec.plans and (reading.n.any() or not panel.is_answer):
        lines.append(fact(theme, "visits", f"{reading.n[s]:,}"))
    if panel.truth:
        lines += canvas.wrap(
            run_warnings.of_cell(reading.steady_truth, s, reading.passive), theme.warning, width
        )
    return lines
