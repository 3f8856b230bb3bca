"""Where a cell leads: by each action in one move, and by the arrows in the end."""

import numpy as np

from rl_core.learning.backups import true_chances
from tui.draw.canvas import Line
from tui.draw.panel import Panel
from tui.draw.theme import Theme


def destinations(theme: Theme, panel: Panel, s: int) -> list[Line]:
    return []


def chances(theme: Theme, panel: Panel, s: int, width: int) -> list[Line]:
    """Where each action leads, in percent: as learned, beside the truth."""
    run, reading, truth = panel.run, panel.reading, panel.truth
    if not (run and reading):
        return []
    model, learned = run.world.model, run.learner.read_cell(s).chances
    if learned is None and not truth:
        return []
    if learned is not None and reading.passive:
        names, weights = ["M"], reading.chances[[s]]
    else:
        names, weights = list(map(model.arrow, range(model.n_actions))), np.eye(model.n_actions)
    true = [true_chances(model, s, row) for row in weights]

    def percents(row: int, s2: int) -> str:
        shown = [] if learned is None else [learned[row].get(s2, 0)]
        shown += [true[row].get(s2, 0)] if truth else []
        return "/".join(f"{100 * p:.0f}" for p in shown) if any(shown) else "·"

    def cell(s2: int) -> str:
        return "{},{}".format(*model.cell(s2))

    title = "true" if learned is None else "learned/true" if truth else "learned"
    lines: list[Line] = [[(f"% chance: {title}", theme.dim)]]
    successors = list(dict.fromkeys(model.dest[s, model.possible[s]].tolist()))
    if len(successors) > max(width // 7, 4):  # too many for columns, so a best action alone
        row = 0 if len(names) == 1 else int(reading.best[s].argmax())
        known = true[row] if truth or learned is None else learned[row]
        for s2 in sorted(known, key=lambda s2: -known[s2]):
            to = (f" to {cell(s2):<7}", theme.dim)
            lines.append([(names[row], theme.text.strong()), to, (percents(row, s2), theme.text)])
        return lines
    room = min((width - 1) // len(successors), 9)
    lines.append([(" " + "".join(cell(s2).rjust(room) for s2 in successors), theme.dim)])
    for row, name in enumerate(names):
        columns = _in_columns([percents(row, s2) for s2 in successors], room)
        lines.append([(name, theme.text.strong()), (columns, theme.text)])
    return lines


def _in_columns(texts: list[str], room: int) -> str:
    """Set right, but never touching: a long one borrows space from its neighbours."""
    row = ""
    for count, text in enumerate(reversed(texts), 1):
        row = f" {text}{row}".rjust(count * room)
    while len(row) > len(texts) * room and "  " in row:
        row = row.replace("  ", " ", 1)
    return row
