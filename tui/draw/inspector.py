"""All that is known about the cell under the cursor."""

import numpy as np

from rl_core.directions import Cell, cell_name
from rl_core.learners.explanation import backup, true_backup
from rl_core.marks import WALL, mark_text
from rl_core.numbers import brief, fixed
from rl_core.reading import Reading
from rl_core.runs.base import Run
from tui.draw.canvas import Canvas, Line, Span
from tui.draw.panel import Panel
from tui.draw.theme import Theme
from tui.lab import diagnoses


def facts(canvas: Canvas, panel: Panel, cell: Cell, hide_truth: bool, width: int) -> list[Line]:
    theme, world, reading = canvas.theme, panel.world, panel.reading
    s, mark, special = world.model.state(cell), world[cell], world.special(cell)
    kind = "wall" if mark == WALL else "" if isinstance(mark, str) else f"exit {mark_text(mark)}"
    if special:
        kind = f"pays {brief(world.reward_of(special))}"
        kind += ", to start" * special.back_to_start
        kind += f", to {cell_name(special.jump_to)}" if special.jump_to else ""
    lines: list[Line] = [[(f" {cell_name(cell)} ", theme.cursor), (f" {kind}", theme.text)]]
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
        spans: list[Span] = [(name, theme.text.strong())]
        real = model.graph.merged_at(s, true[row])
        for slot in slots:
            shown = [] if learned is None else [learned[1][row, slot]]
            shown += [] if hide_truth else [real[slot]]
            text = "/".join(f"{100 * p:.0f}" for p in shown)
            text = "100" if text == "100/100" and room < 8 else text
            spans.append(
                (text.rjust(room), theme.text) if any(shown) else ("·".rjust(room), theme.dim)
            )
        lines.append(spans)
    return lines


def action_values(canvas: Canvas, panel: Panel, cell: Cell, width: int) -> list[Line]:
    """Each action's value, and the sum behind it."""
    theme, run, reading, model = canvas.theme, panel.run, panel.reading, panel.world.model
    s = model.state(cell)
    if s < 0 or model.is_exit[s] or panel.is_secret or not (run and reading):
        return []
    learned, tries = run.learner.learned_model(s), run.learner.tries()
    lines: list[Line] = []
    for a, weights in enumerate(np.eye(model.n_actions)):
        if learned is not None and not reading.passive:
            outcomes = zip(learned[1][a], reading.u[model.dest[s]], strict=True)
            total = backup("", "", learned[0][a], model.discount, outcomes)
        else:
            total = true_backup(model, s, weights, reading.u, "")
        value = total.value if reading.q is None else float(reading.q[s, a])
        note = "" if tries is None else f"tried {tries[s, a]:,.0f}"
        if reading.optimistic is not None and reading.optimistic[s, a]:
            working = "= R+, still optimistic"
        elif tries is not None and tries[s, a] == 0:
            working = "as it began"
        elif learned is None and tries is not None:
            working = f"aims at {fixed(total.value)} = {total.filled_in(2)}"
        else:
            # A planned value can be a sweep behind its sum.
            working = f"{'=' if fixed(value) == fixed(total.value) else '≈'} {total.filled_in()}"
        ink = theme.accent.strong() if reading.best[s, a] else theme.text
        spans = [(f"Q {model.arrow(a)} {fixed(value):>7} ", ink), (working, theme.text)]
        gap = min(width, 78) - canvas.measure(spans) - len(note)
        lines.append([*spans, (" " * max(gap, 1) + note, theme.dim)])
    return lines
