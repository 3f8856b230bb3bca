"""Where a cell leads: by each action in one move, and by the arrows in the end."""

from itertools import islice

import numpy as np

from rl_core.arrays import TIE, shares
from rl_core.exact.destinations import Ending
from rl_core.learning.backups import true_chances
from rl_core.numbers import counted
from rl_core.worlds.marks import mark_text
from tui.draw.canvas import Line
from tui.draw.fitting import fitted
from tui.draw.panel import Panel
from tui.draw.theme import Theme

FACT_WIDTH = 22


def destinations(theme: Theme, panel: Panel, ending: Ending | None, rows: int) -> list[Line]:
    """The likeliest exits, as many as there are rows for."""
    model, is_random = panel.world.model, panel.board.is_random
    if not (panel.truth and model.is_exit.any()):
        return []
    lines: list[Line] = [
        [("walking at random" if is_random else "following the arrows", theme.dim)]
    ]
    if ending is None:
        return [*lines, [("…", theme.dim)]]
    chances = [
        (f"{mark_text(model.payoff[s])} at {model.name(s)}", p)
        for s, p in islice(ending.exits.items(), rows)
    ]
    room = rows - 2  # less the heading, and the moves or the chance that they never end
    if len(ending.exits) > room:
        others = list(ending.exits.values())[room - 1 :]
        chances[room - 1 :] = [(counted(len(others), "other"), sum(others))]
    chances += [("never ends", ending.never)] * bool(ending.never)
    lines += [fact(theme, name, _percent(chance)) for name, chance in chances]
    return (
        [*lines, fact(theme, "expected moves", fitted(ending.moves, 7))]
        if not ending.never
        else lines
    )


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
        names, weights = list(map(model.arrow, range(model.n_actions))), np.eye(model.n_actions)
    true = [true_chances(model, s, row) for row in weights]

    def percents(row: int, s2: int) -> str:
        shown = [] if learned is None else [learned[row].get(s2, 0)]
        shown += [true[row].get(s2, 0)] if truth else []
        return "/".join(f"{100 * p:.0f}" for p in shown) if any(shown) else "·"

    def cell(s2: int) -> str:
        return "{},{}".format(*model.cell(s2))

    title = "learned/true" if truth else "learned"
    lines: list[Line] = [
        [("% chance of next cell" if learned is None else f"% chance: {title}", theme.dim)]
    ]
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
