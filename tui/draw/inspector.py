"""All that is known about the cell under the cursor."""

import numpy as np

from rl_core.learning.explanation import backup, true_backup
from rl_core.learning.learner import Learner
from rl_core.numbers import brief, fixed
from rl_core.runs.reading import Reading
from rl_core.runs.run import Run
from rl_core.worlds.directions import Cell, cell_name
from rl_core.worlds.marks import WALL, mark_text
from tui.draw.canvas import Canvas, Line
from tui.draw.panel import Panel
from tui.draw.theme import Theme
from tui.lab import diagnoses


def facts(canvas: Canvas, panel: Panel, cell: Cell, hide_truth: bool, width: int) -> list[Line]:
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

    if not panel.is_answer:
        fact("estimate" if reading.optimistic is None else "U+", fixed(reading.u[s]))
    if not hide_truth:
        fact("true", fixed(reading.truth.u[s]))
    if not panel.spec.plans:
        fact("visits", f"{reading.n[s]:,}")
    if not hide_truth:
        lines += canvas.wrap(
            diagnoses.of_cell(reading.truth, s, reading.passive), theme.warning, width
        )
    return lines


def chances(
    theme: Theme, run: Run, reading: Reading, s: int, hide_truth: bool, width: int
) -> list[Line]:
    """Where each action leads, in percent: as learned, beside the truth."""
    model = run.world.model
    learned = run.learner.learned_model(s)
    if model.is_exit[s] or (learned is None and hide_truth):
        return []
    if learned is not None and reading.passive:
        mix = reading.best[s] / reading.best[s].sum()
        names, true = ["M"], [mix @ model.slip]
    else:
        names, true = [model.arrow(a) for a in range(model.n_actions)], list(model.slip)
    slots = sorted(set(model.graph.slot[s].tolist()))
    room = min((width - 1) // len(slots), 9)
    title = "true" if learned is None else "learned" if hide_truth else "learned/true"
    heads = "".join("{},{}".format(*model.cell(model.dest[s, slot])).rjust(room) for slot in slots)
    lines: list[Line] = [[(f"% chance: {title}", theme.dim)], [(f" {heads}", theme.dim)]]
    for row, name in enumerate(names):
        real, texts = model.graph.merged_at(s, true[row]), []
        for slot in slots:
            shown = [] if learned is None else [learned[1][row, slot]]
            shown += [] if hide_truth else [real[slot]]
            texts.append("/".join(f"{100 * p:.0f}" for p in shown) if any(shown) else "·")
        lines.append([(name, theme.text.strong()), (_in_columns(texts, room), theme.text)])
    return lines


def _in_columns(texts: list[str], room: int) -> str:
    """Set right, but never touching: a long one borrows space from its neighbours."""
    row = ""
    for count, text in enumerate(reversed(texts), 1):
        row = f" {text}{row}".rjust(count * room)
    while len(row) > len(texts) * room and "  " in row:
        row = row.replace("  ", " ", 1)
    return row


def action_values(canvas: Canvas, panel: Panel, s: int, hide_truth: bool, width: int) -> list[Line]:
    """Each action's value, and the sum behind it."""
    theme, run, reading, model = canvas.theme, panel.run, panel.reading, panel.world.model
    if s < 0 or model.is_exit[s] or panel.is_secret or not (run and reading):
        return []
    if hide_truth and reading.q is None:
        return []  # these would come from the true chances
    tries, lines = run.learner.tries(), list[Line]()
    for a in range(model.n_actions):
        value, working = _working(run.learner, reading, s, a, hide_truth)
        if tries is not None and tries[s, a] == 0:
            working = "as it began"
        if reading.optimistic is not None and reading.optimistic[s, a]:
            working = "= R+, still optimistic"
        ink = theme.accent.strong() if reading.best[s, a] else theme.text
        spans = [(f"Q {model.arrow(a)} {fixed(value):>7} ", ink), (working, theme.text)]
        note = "" if tries is None else f"tried {tries[s, a]:,.0f}"
        gap = min(width, 78) - canvas.measure(spans) - len(note)
        lines.append([*spans, (" " * gap + note if gap > 0 else "", theme.dim)])
    return lines


def _working(
    learner: Learner, reading: Reading, s: int, a: int, hide_truth: bool
) -> tuple[float, str]:
    model, successors = reading.model, reading.model.dest[s].tolist()
    learned, only = learner.learned_model(s), np.eye(reading.model.n_actions)[a]
    if reading.q is None or learner.knows_the_answer:
        total = true_backup(model, s, only, reading.u, "")
        return total.value, f"= {total.filled_in()}"
    value = float(reading.q[s, a])
    if learned is not None:
        outcomes = zip(learned[1][a], reading.u[successors], strict=True)
        total = backup("", "", learned[0][a], model.discount, outcomes)
        # A planned value can be a sweep behind its sum.
        return value, f"{'=' if fixed(value) == fixed(total.value) else '≈'} {total.filled_in()}"
    if hide_truth or learner.next_value(s) is None:
        return value, ""
    u = np.zeros(model.n_states)
    u[successors] = [learner.next_value(s2) for s2 in successors]
    total = true_backup(model, s, only, u, "")
    return value, f"aims at {fixed(total.value)} = {total.filled_in()}"
