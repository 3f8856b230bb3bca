"""A move and its update, in words and numbers."""

import re
from collections.abc import Sequence

from rl_core.learning.explanation import Update
from rl_core.numbers import brief, counted, fixed
from rl_core.runs.run import Move
from rl_core.worlds.directions import ARROW_OF, STAY
from rl_core.worlds.world import World
from tui.draw.canvas import Canvas, Line, Span
from tui.draw.panel import Panel
from tui.draw.theme import Theme
from tui.state.keymap import Keymap
from tui.state.lab import Lab


def move_spans(move: Move, world: World, theme: Theme, digits: int = 3) -> list[Span]:
    model, text = world.model, theme.text
    here, there = model.name(move.s), model.name(move.s2)
    heading, stayed = model.headings[model.kind[move.s]][move.outcome], move.s2 == move.s
    windy = bool(heading and world.wind and world.wind[model.cell(move.s)[0] - 1])
    end = f" to {'exit ' * bool(model.is_exit[move.s2])}{there}"
    if stayed and (windy or move.action is None or heading == STAY):
        end = " and stayed put"
    elif model.bumps[move.s, move.outcome]:
        end = " and bumped"
    end += f"{' in the wind' * windy}, reward {brief(move.reward, max(digits, 4))}"
    if move.action is None:
        return [(f"{move.why}: ", theme.dim), (f"from {here}{end}", text)]
    is_cells_own = not model.chances[0, :, move.outcome].any()
    slipped = heading != model.actions[move.action] and not is_cells_own
    went = (
        f"{'slipped' if slipped else 'went'} {'' if heading == STAY else ARROW_OF.get(heading, '')}"
    )
    if heading == STAY and not slipped:
        went, end = "went nowhere" if stayed else "drifted", end.removeprefix(" and stayed put")
    return [
        (f"{move.why}: ", theme.dim),
        (f"chose {model.arrow(move.action)} in {here}, ", text),
        (went.strip(), theme.warning.strong() if slipped else text),
        (end, text),
    ]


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


def story(canvas: Canvas, panel: Panel, lab: Lab, width: int, rows: int, most: int) -> list[Line]:
    """The last move of one learner, in so many rows, or in `most` if its equation needs them."""
    theme, run, keys = canvas.theme, panel.run, lab.keys
    if run is None:
        if panel.error:
            way_out = f"{keys['given_trials']}, then enter, puts the given trials away."
            advice = [[(way_out, theme.dim)]] if lab.scenario.given else []
            return [*canvas.wrap(panel.error, theme.warning, width), *advice]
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
        lines: list[Line] = [move_spans(panel.move, panel.world, theme)]
    else:
        size = panel.world.model.n_states
        where = f"Sweep {run.trials + bool(run.move)}, cell {run.move or size} of {size}."
        lines = [[(f"{where} {run.ended}", theme.dim)]]
    if panel.is_secret:
        return lines
    updates, note = panel.explanation.updates, panel.explanation.note
    if not updates:
        return [*lines, *canvas.wrap(note, theme.dim, width)][:rows]
    main = _main(updates, panel)
    others = [update for update in updates if update is not main]
    equation = [part for line in update_lines(main, theme) for part in _folded(canvas, line, width)]
    if len(equation) >= rows:  # all else gives way to the equation, and its symbols to its numbers
        short = [*lines, *_folded(canvas, _one_line(main, theme), width)]
        return equation if len(equation) <= most else short[-most:]
    lines += equation
    listed = (
        others if len(lines) + len(others) + bool(note) <= rows else others[: rows - len(lines) - 1]
    )
    listed = listed if len(lines) < rows else []
    if unlisted := len(others) - len(listed):
        note = f"{note} And {counted(unlisted, 'more update')}.".strip()
    lines += [_one_line(update, theme) for update in listed]
    return [*lines, *canvas.wrap(note, theme.dim, width)][:rows]


def _main(updates: Sequence[Update], panel: Panel) -> Update:
    """The update of the cell that the agent has just left, if there is one."""
    if panel.move is None:  # a planner's last update of a cell is the one that stands
        return updates[-1]
    return next((update for update in updates if update.written == panel.move.s), updates[0])


def _folded(canvas: Canvas, line: Line, width: int) -> list[Line]:
    """On as many rows as it needs, broken between words."""
    if canvas.measure(line) <= width:
        return [line]
    rows: list[list[Span]] = [[]]
    for text, ink in line:
        for word in re.findall(r"\s*\S+|\s+", text):
            if canvas.measure([*rows[-1], (word, ink)]) > width:
                rows.append([(" " * 12, ink)])
            rows[-1].append((word, ink))
    return list(rows)


def summaries(canvas: Canvas, panels: list[Panel], keys: Keymap) -> list[Line]:
    """A row for each learner, under the move if they all made the same one."""
    theme, lines = canvas.theme, list[Line]()
    moves = {panel.move for panel in panels}
    if len(moves) == 1 and panels[0].move and len(panels) < 4:
        lines.append(move_spans(panels[0].move, panels[0].world, theme))
    width = min(max(canvas.measure(panel.label) for panel in panels), 18)
    for panel in panels:
        updates, text = panel.explanation.updates, panel.explanation.note
        if panel.run is None:
            text = panel.error or "Solving…"
        elif panel.is_secret:
            updates, text = (), "The truth is hidden."
        elif panel.is_answer and not panel.run.moves and panel.reading:
            start = int(panel.world.model.starts[0])
            text = f"U{panel.world.model.name(start)} = {fixed(panel.reading.u[start])}"
        elif not panel.run.moves:
            text = f"Press {keys['move']} or {keys['trial']} to begin."
        told = _one_line(_main(updates, panel), theme) if updates else [(text, theme.dim)]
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
