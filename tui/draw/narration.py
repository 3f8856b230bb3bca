"""A move and its update, in words and numbers."""

from rl_core.learning.explanation import Update
from rl_core.numbers import brief, fixed
from rl_core.runs.run import Move
from rl_core.worlds.directions import ARROWS
from rl_core.worlds.model import Model
from tui.draw.canvas import Canvas, Line, Span
from tui.draw.panel import Panel
from tui.draw.theme import Theme
from tui.lab.keymap import Keymap
from tui.lab.lab import Lab


def move_spans(move: Move, model: Model, theme: Theme, digits: int = 3) -> list[Span]:
    text, went = theme.text, ARROWS[move.direction]
    spans = [(f"{move.why}: ", theme.dim)]
    if move.action is None:
        spans.append((f"from {model.name(move.s)}", text))
    else:
        chose = model.arrow(move.action)
        spans.append((f"chose {chose} in {model.name(move.s)}, ", text))
        slipped = (f"slipped {went}", theme.warning.strong())
        spans.append((f"went {went}", text) if went == chose else slipped)
    bumped = model.bumps[move.s, move.direction]
    end = (
        " and bumped"
        if bumped
        else f" to {'exit ' if model.is_exit[move.s2] else ''}{model.name(move.s2)}"
    )
    return [*spans, (f"{end}, reward {brief(move.reward, max(digits, 4))}", text)]


def update_lines(update: Update, theme: Theme, digits: int = 3) -> list[Line]:
    gets = ":=" if theme.ascii else "←"
    return [
        [(update.target, theme.accent), (f" {gets} {update.rule}", theme.text)],
        [(" " * (len(update.target) + len(gets) - 1), theme.text), *_result(update, theme, digits)],
    ]


def _result(update: Update, theme: Theme, digits: int = 3) -> list[Span]:
    working = f" = {update.filled_in(digits)} = " if update.working else " = "
    return [(working, theme.text), (fixed(update.value, digits), theme.accent.strong())]


def _one_line(update: Update, theme: Theme) -> list[Span]:
    return [(update.target, theme.accent), *_result(update, theme)]


def story(canvas: Canvas, panel: Panel, lab: Lab, width: int, rows: int) -> list[Line]:
    """The last move of one learner, in at most so many rows."""
    theme, run, keys = canvas.theme, panel.run, lab.keys
    if run is None:
        if panel.timeline.error:
            way_out = f"{keys['given_trials']}, then enter, puts the given trials away."
            advice = [[(way_out, theme.dim)]] if lab.scenario.given else []
            return [*canvas.wrap(panel.timeline.error, theme.warning, width), *advice]
        return [[("Solving this world…", theme.dim)]]
    if not run.moves:
        step, whole = ("one cell", "a sweep") if panel.spec.plans else ("one move", "a trial")
        move, trial, play = keys["move"], keys["trial"], keys["play"]
        hint = f"Press {move} for {step}, {trial} for {whole}, or {play} to play."
        if lab.scenario.driving:
            hint = "Press an arrow to choose the agent's action."
        about = panel.world.description if panel.is_answer else panel.spec.summary
        return [*canvas.wrap(about, theme.text, width)[:2], [(hint, theme.dim)]]
    if panel.move:
        lines: list[Line] = [move_spans(panel.move, panel.world.model, theme)]
    else:
        size = panel.world.model.n_states
        where = f"Sweep {run.trials + bool(run.move)}, cell {run.move or size} of {size}."
        lines = [[(f"{where} {run.ended}", theme.dim)]]
    if panel.is_secret:
        return lines
    updates, note = panel.explanation.updates, panel.explanation.note
    notes = canvas.wrap(note, theme.dim, width)
    if len(updates) == 1 and rows >= 3:
        return [*lines, *update_lines(updates[0], theme), *notes][:rows]
    # With no room for every update, the first and the last show how a pass begins and ends.
    room = max(rows - 1 - len(notes), 1)
    shown = updates if len(updates) <= room else (*updates[: room - 1], updates[-1])
    return [*lines, *notes, *(_one_line(update, theme) for update in shown)][:rows]


def summaries(canvas: Canvas, panels: list[Panel], keys: Keymap) -> list[Line]:
    """A row for each learner, under the move if they all made the same one."""
    theme, lines = canvas.theme, list[Line]()
    moves = {panel.move for panel in panels}
    if len(moves) == 1 and panels[0].move and len(panels) < 4:
        lines.append(move_spans(panels[0].move, panels[0].world.model, theme))
    width = min(max(canvas.measure(panel.label) for panel in panels), 18)
    for panel in panels:
        updates, text = panel.explanation.updates, panel.explanation.note
        if panel.run is None:
            text = panel.timeline.error or "Solving…"
        elif panel.is_secret:
            updates, text = (), "The truth is hidden."
        elif panel.is_answer and not panel.run.moves and panel.reading:
            start = int(panel.world.model.starts[0])
            text = f"U{panel.world.model.name(start)} = {fixed(panel.reading.u[start])}"
        elif not panel.run.moves:
            text = f"Press {keys['move']} or {keys['trial']} to begin."
        told = _one_line(updates[-1], theme) if updates else [(text, theme.dim)]
        lines.append([(panel.label[:width].ljust(width + 2), theme.series[panel.index]), *told])
    return lines


def editing_hints(canvas: Canvas, keys: Keymap, width: int) -> list[Line]:
    words = {
        "wall": "wall", "floor": "floor", "start": "start", "prize": "exit +1", "pit": "exit -1",
        "exit": "any exit", "reward": "cell's reward", "arrow": "policy's arrow", "size": "size",
        "undo": "undo", "save": "save", "open": "open",
    }  # fmt: skip
    lines: list[list[Span]] = [[]]
    for name, word in words.items():
        entry = [
            (keys[f"edit_{name}"], canvas.theme.accent.strong()),
            (f" {word}   ", canvas.theme.text),
        ]
        if canvas.measure(lines[-1] + entry) > width:
            lines.append([])
        lines[-1] += entry
    return list(lines)
