"""The sums behind the values of the cell under the cursor."""

from collections.abc import Mapping

import numpy as np

from rl_core.arrays import shares
from rl_core.exact.solution import Solution
from rl_core.learning.backups import backup, true_backup
from rl_core.learning.learner import CellKnowledge
from rl_core.numbers import fixed
from rl_core.runs.reading import Reading
from tui.draw.canvas import Box, Canvas, Line, Span
from tui.draw.equation import equation
from tui.draw.panel import Panel


def cell_sums(canvas: Canvas, panel: Panel, s: int, box: Box) -> list[Line]:
    """Each action's value, and the sum behind it if each can have a row."""
    theme, reading, model = canvas.theme, panel.reading, panel.world.model
    if s < 0 or model.is_exit[s] or panel.is_secret or not reading:
        return []
    cells = panel.snapshot.cells
    if not all(s2 in cells or model.is_exit[s2] for s2 in (s, *model.dest[s].tolist())):
        return []  # the cursor has outrun the snapshots
    if panel.view.is_layer and panel.board.chances is None:
        return []  # they would be sums of other numbers than those on the grid
    if panel.check:  # nothing chooses by the actions' values
        source = "its own model" if cells[s].is_counted else "its neighbours"
        said = f"{panel.check.target} is {fixed(reading.u[s])}. By {source}, it should be:"
        return [
            [(said, theme.text)],
            *equation(canvas, panel.check, box.width, box.height - 1, "="),
        ]
    if reading.passive and cells[s].is_counted:
        return [[("It has no model of this cell, as it has never left it.", theme.text)]]
    if not reading.has_utilities or reading.weights.dtype != bool:
        chances = (f"{model.arrow(a)} {p:.1%}" for a, p in enumerate(shares(reading.weights[s])))
        return canvas.wrap(f"Its chances:  {'  '.join(chances)}", theme.text, box.width)
    if not panel.truth and reading.q is None:
        return []  # these would come from the true chances
    tries, heads, lines = cells[s].tries, list[Span](), list[Line]()
    if tries is not None and reading.n[s] and not tries.any():
        tries = None  # this learner does not count them
    for a in range(model.n_actions):
        value, working = _working(cells, reading, panel.truth, s, a)
        if tries is not None and tries[a] == 0:
            working = "as it began"
        if reading.optimistic is not None and reading.optimistic[s, a]:
            working = "= R+, still optimistic"
        ink = theme.accent.strong() if reading.best[s, a] else theme.text
        heads.append((f"Q {model.arrow(a)} {fixed(value):>7} ", ink))
        spans = [heads[-1], (working, theme.text)]
        if canvas.measure(spans) > box.width:  # half a sum would mislead
            spans[1] = (working.rpartition("=")[0] if working.count("=") else "", theme.text)
        note = "" if tries is None else f"tried {tries[a]:,.0f}"
        if reading.q is None and not (a or panel.spec.plans):
            note = "by the true chances"
        gap = min(box.width, 78) - canvas.measure(spans) - len(note)
        lines.append([*spans, (" " * gap + note if gap > 0 else "", theme.dim)])
    if len(lines) <= box.height:
        return lines
    padded = [(text.ljust(14), ink) for text, ink in heads]
    across = box.width // 14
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
    return value, f"aims at {fixed(total.value)} = {total.filled_in()}"
