"""All that is known about the cell under the cursor."""

import numpy as np

from rl_core.exact.solution import Solution
from rl_core.learning.backups import backup, true_backup, true_chances
from rl_core.learning.learner import Learner
from rl_core.numbers import brief, fixed
from rl_core.runs.reading import Reading
from rl_core.runs.run import Run
from rl_core.worlds.directions import Cell, cell_name
from rl_core.worlds.marks import WALL, mark_text
from tui.draw.canvas import Box, Canvas, Line, Span
from tui.draw.panel import Panel
from tui.draw.theme import Theme
from tui.state import diagnoses


def facts(canvas: Canvas, panel: Panel, cell: Cell, width: int) -> list[Line]:
    theme, world, reading = canvas.theme, panel.world, panel.reading
    s, mark, special = world.model.state(cell), world[cell], world.special(cell)
    kind = "wall" if mark == WALL else "" if isinstance(mark, str) else f"exit {mark_text(mark)}"
    if special:
        kind = f"pays {brief(world.reward_of(special))}"
        kind += ", to start" if special.back_to_start else ""
        kind += f", to {cell_name(special.jump_to)}" if special.jump_to else ""
    lines: list[Line] = [
        [(f" {cell_name(cell)} ", theme.cursor), (f" {kind or panel.label}", theme.text)]
    ]
    if s < 0 or reading is None:
        return lines

    def fact(name: str, value: str) -> None:
        lines.append([(name.ljust(10), theme.dim), (value.rjust(9), theme.text.strong())])

    if reading.has_utilities and not panel.is_answer:
        fact("estimate" if reading.optimistic is None else "U+", fixed(reading.u[s]))
    if panel.truth:
        fact("true", fixed(panel.truth.u[s]))
    if not panel.spec.plans:
        fact("visits", f"{reading.n[s]:,}")
    if panel.truth:
        lines += canvas.wrap(
            diagnoses.of_cell(panel.truth, s, reading.passive), theme.warning, width
        )
    return lines


def chances(
    theme: Theme, run: Run, reading: Reading, truth: Solution | None, s: int, width: int
) -> list[Line]:
    """Where each action leads, in percent: as learned, beside the truth."""
    model, learned = run.world.model, run.learner.read_cell(s).chances
    if model.is_exit[s] or (learned is None and not truth):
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


def action_values(canvas: Canvas, panel: Panel, s: int, box: Box) -> list[Line]:
    """Each action's value, and the sum behind it if each can have a row."""
    theme, run, reading, model = canvas.theme, panel.run, panel.reading, panel.world.model
    if s < 0 or model.is_exit[s] or panel.is_secret or not (run and reading):
        return []
    if not reading.has_utilities or reading.weights.dtype != bool:
        chances = (f"{model.arrow(a)} {p:.1%}" for a, p in enumerate(reading.chances[s]))
        return canvas.wrap(f"Its chances:  {'  '.join(chances)}", theme.text, box.width)
    if not panel.truth and reading.q is None:
        return []  # these would come from the true chances
    tries, heads, lines = run.learner.read_cell(s).tries, list[Span](), list[Line]()
    if tries is not None and reading.n[s] and not tries.any():
        tries = None  # this learner does not count them
    for a in range(model.n_actions):
        value, working = _working(run.learner, reading, panel.truth, s, a)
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
    learner: Learner, reading: Reading, truth: Solution | None, s: int, a: int
) -> tuple[float, str]:
    model, known, only = reading.model, learner.read_cell(s), np.eye(reading.model.n_actions)[a]
    if reading.q is None or learner.knows_the_answer:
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
        worth[s2] = reading.u[s2] if model.is_exit[s2] else learner.read_cell(s2).worth
    total = true_backup(model, s, only, worth)
    return value, f"aims at {fixed(total.value)} = {total.filled_in()}"
