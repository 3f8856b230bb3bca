"""The text under the grids: the last move and its update, warnings, and the editor's keys."""

from collections.abc import Container

import numpy as np

from rl_core.arrays import TIE
from rl_core.errors import printable
from rl_core.learners.parts.explanation import Update
from rl_core.numbers import brief, counted, fixed
from rl_core.runs.past_slips import is_slip
from rl_core.runs.run import Move
from rl_core.worlds.given_trial import Trial
from rl_core.worlds.grid import ARROW_OF, STAY, cell_name, mark_text
from rl_core.worlds.world import World
from tui.lab.key_lookup import Keymap
from tui.lab.lab import Lab
from tui.render import run_warnings
from tui.render.canvas import Box, Canvas, Line, Span
from tui.render.equation_layout import equation, folded, one_line
from tui.render.theme import Ink, Theme
from tui.screen.panel import Panel

MOST_LISTED = 100
"""The most cells of a given trial to list, which is more than fit on a row."""


def move_spans(move: Move, world: World, theme: Theme, digits: int = 3) -> list[Span]:
    model, text = world.model, theme.text
    here, there = model.name(move.s), model.name(move.s2)
    if move.leaves_exit:
        told = f"left by the exit {here}, reward {brief(move.reward, max(digits, 4))}"
        return [(f"{move.why}: ", theme.dim), (told, text)]
    heading, stayed = model.headings[model.kind[move.s]][move.outcome], move.s2 == move.s
    windy = bool(heading and world.wind and world.wind[model.cell(move.s)[0] - 1])
    end = f" to {'exit ' * bool(model.is_exit[move.s2])}{there}"
    if stayed and (windy or move.action is None or heading == STAY):
        end = " and stayed put"
    elif model.bumps[move.s, move.outcome]:
        end = " and bumped"
    end += f"{' in the wind' * windy}, reward {brief(move.reward, max(digits, 4))}"
    if world.exits == "known" and (utility := model.exit_utility[move.s2]):
        end += f", then {mark_text(utility)}"
    if move.action is None:
        return [(f"{move.why}: ", theme.dim), (f"from {here}{end}", text)]
    slipped = is_slip(model, move.s, move.action, move.outcome)
    went = (
        f"{'slipped' if slipped else 'went'} {'' if heading == STAY else ARROW_OF.get(heading, '')}"
    )
    if stayed and not model.has_map:
        went, end = "stayed", " there" + end[end.rindex(", reward") :]
    elif heading == STAY and not slipped:
        went, end = "went nowhere" if stayed else "drifted", end.removeprefix(" and stayed put")
    return [
        (f"{move.why}: ", theme.dim),
        (f"chose {model.arrow(move.action, move.s)} in {here}, ", text),
        (went.strip(), theme.slip.over(text) if slipped else text),
        (end, text),
    ]


def move_line(canvas: Canvas, move: Move, world: World, width: int) -> Line:
    """The move in words, without the reason for its action if that does not fit."""
    spans = move_spans(move, world, canvas.theme)
    return spans if canvas.measure(spans) <= width else spans[1:]


def words_for(canvas: Canvas, lab: Lab, panels: list[Panel], box: Box) -> list[Line]:
    """What goes under the grids: the last move, and then anything that is amiss."""
    scenario = lab.shown
    panel = panels[scenario.focus]
    found = panel.snapshot.warnings
    if lab.watching and panel.spec.is_recorded and lab.watching.news.failure:
        found = [printable(lab.watching.news.failure), *found]
    if panel.truth and (reading := panel.reading):
        found = [*found, *run_warnings.warnings_of_truth(reading.steady_truth, reading.passive)]
    warnings = [
        line for text in found for line in canvas.wrap(text, canvas.theme.warning, box.width)
    ]
    if scenario.driving and panel.run and not panel.world.has_map:
        choices = _choices(canvas, lab.keys, panel.world, panel.run.s, box.width)
        box, warnings = box.inset(bottom=len(choices) - 1), choices + warnings
    if scenario.race and panel.run:
        told = story(canvas, panel, lab, box.width, 1)[:1]
        told += _scores(canvas, panel, scenario.driven, box)
        told = told[-max(box.height - bool(warnings), 2) :]
    elif len(panels) > 1:
        told = summaries(
            canvas, panels if box.height >= len(panels) else [panel], lab.keys, box.width
        )
        told = told[max(len(told) - box.height, 0) :]
    else:
        rows = max(box.height - bool(warnings), min(box.height, 3))
        told = story(canvas, panel, lab, box.width, rows)
    return [*told, *warnings][: box.height]


def _scores(canvas: Canvas, panel: Panel, driven: Container[int], box: Box) -> list[Line]:
    """The total return of the driver and of the learner by itself, and their latest trials'."""
    theme, curves = canvas.theme, (panel.snapshot.curves, panel.snapshot.rival)
    if not (panel.run and all("return" in each.metrics for each in curves)):
        return []
    yours, its = (each.metrics["return"] for each in curves)
    trials, *places = np.intersect1d(yours.trials, its.trials, return_indices=True)
    totals = yours.values[places[0]], its.values[places[1]]
    latest = np.flatnonzero(np.diff(trials) == 1)[-max((box.width - 44) // 9, 1) :]
    is_unaided = all(move + 1 in driven for move in range(panel.run.moves))
    names = "You" if is_unaided else "You, with help", f"{panel.spec.title} alone"

    def row(name: str, total: str, each: list[str], ink: Ink, note: str = "") -> Line:
        head = canvas.padded(canvas.shortened(name, 26), 26) + total.rjust(9)
        return [(head, ink), (f" {note:8}", ink), ("".join(f"{x:>9}" for x in each), theme.dim)]

    numbers = [f"#{trials[at + 1]:.0f}" for at in latest]
    lines = [row(f"Return in {counted(int(trials[-1]), 'trial')}", "total", numbers, theme.dim)]
    for name, own, other, ink in zip(names, totals, totals[::-1], theme.series, strict=False):
        each = [fixed(own[at + 1] - own[at], 2) for at in latest]
        note = "ahead" if own[-1] > other[-1] + TIE else ""
        lines.append(row(name, fixed(own[-1], 2), each, ink.strong(), note))
    return lines


def _choices(canvas: Canvas, keys: Keymap, world: World, s: int, width: int) -> list[Line]:
    """The key that drives each of a state's named actions."""
    theme, model = canvas.theme, world.model
    line = [(f"In {model.name(s)}:", theme.dim)]
    for number, action in enumerate(model.actions_in(s), 1):
        line += [(f"  {keys[f'act_{number}']}", theme.accent.strong()), (f" {action}", theme.text)]
    return folded(canvas, line, width)


def story(canvas: Canvas, panel: Panel, lab: Lab, width: int, rows: int) -> list[Line]:
    """The last move of one learner, in so many rows."""
    theme, run, keys, scenario = canvas.theme, panel.run, lab.keys, lab.shown
    if run is None:
        if panel.error:
            way_out = f"{keys['given_trials']}, then enter, puts the given trials away."
            advice = [[(way_out, theme.dim)]] if scenario.given else []
            return [*canvas.wrap(panel.error, theme.warning, width), *advice]
        return [[("Solving this world…", theme.dim)]]
    if not run.moves and scenario.given:
        return _given_trials(scenario.given.trials, panel.world, theme, rows)
    if not run.moves:
        step, whole = ("one cell", "a sweep") if panel.spec.plans else ("one move", "a trial")
        move, trial, play = keys["move"], keys["trial"], keys["play"]
        hint = f"Press {move} for {step}, {trial} for {whole}, or {play} to play."
        hint = panel.world.worded(hint)
        if scenario.driving:
            key = "an arrow" if panel.world.has_map else "a number"
            return [[(f"Press {key} to choose the agent's action.", theme.dim)]]
        summary = panel.world.worded(panel.spec.summary)
        about = (
            panel.world.description
            if panel.is_answer
            else f"{panel.spec.title}: {summary[:1].lower()}{summary[1:]}"
        )
        hints = [] if scenario.quiz else [[(hint, theme.dim)]]
        return [*canvas.wrap(about, theme.text, width)[:2], *hints]
    if run.has_just_changed:
        when = f"after {counted(run.trials, run.unit)}"
        return [[(f"The world has changed, {when}.", theme.text)]]
    if panel.move:
        lines = [move_line(canvas, panel.move, panel.world, width)]
    else:
        size = panel.world.model.n_states
        where = f"Sweep {run.trials + bool(run.move)}, cell {run.move or size} of {size}."
        lines = [[(f"{panel.world.worded(where)} {run.ended}", theme.dim)]]
    if panel.is_secret or rows == 1:
        return lines
    if not panel.update:
        return [*lines, *canvas.wrap(panel.explanation.note, theme.dim, width)][:rows]
    main = equation(canvas, panel.update, width, rows - 1)
    if len(main) >= rows:
        return equation(canvas, panel.update, width, rows)
    return [*lines, *main, *_the_rest(canvas, panel, panel.update, width, rows - 1 - len(main))]


def _given_trials(trials: list[Trial], world: World, theme: Theme, rows: int) -> list[Line]:
    model, lines = world.model, list[Line]()
    listed = trials if len(trials) <= rows else trials[: rows - 1]
    for number, written in enumerate(listed, 1):
        trial = written.read_in(world)
        cells = [c if isinstance(c, str) else cell_name(c) for c in trial.cells[:MOST_LISTED]]
        end = trial.cells[-1]
        last = model.state(world.cell_named(end) if isinstance(end, str) else end)
        paid = f"  {mark_text(model.payoff[last])}" if model.is_exit[last] and model.has_map else ""
        arrows = [ARROW_OF[a] if model.has_map else f"-{a}→" for a in trial.actions]
        arrows = arrows or ["→"] * len(cells)
        chain = cells[0] + "".join(f" {a} {c}" for a, c in zip(arrows, cells[1:], strict=False))
        lines.append([(f"{number}. ", theme.dim), (chain, theme.text), (paid, theme.text.strong())])
    if unlisted := len(trials) - len(listed):
        lines.append([(f"And {counted(unlisted, 'more trial')}.", theme.dim)])
    return lines


def _the_rest(canvas: Canvas, panel: Panel, main: Update, width: int, rows: int) -> list[Line]:
    """The move's other updates, and the notes on them all."""
    theme, note = canvas.theme, panel.explanation.note
    if main.symbols != main.rule:
        note = f"The rule: {main.rule}. {note}".strip()
    others = [update for update in panel.explanation.updates if update is not main]
    listed = others if len(others) + bool(note) <= rows else others[: max(rows - 1, 0)]
    if unlisted := len(others) - len(listed):
        note = f"{note} And {counted(unlisted, 'more update')}.".strip()
    lines: list[Line] = [one_line(theme, update) for update in listed]
    return [*lines, *canvas.wrap(note, theme.dim, width)][:rows]


def summaries(canvas: Canvas, panels: list[Panel], keys: Keymap, width: int) -> list[Line]:
    """A row for each learner, under the move if they all made the same one."""
    theme, lines = canvas.theme, list[Line]()
    moves = {panel.move for panel in panels}
    if len(moves) == 1 and panels[0].move and panels[0].tells_moves and len(panels) < 4:
        lines.append(move_spans(panels[0].move, panels[0].world, theme))
    for panel in panels:
        if panel.run and panel.run.moves and not panel.tells_moves:
            continue
        head = row_label(canvas, panel, panels, width)
        ink = theme.warning if panel.error else theme.dim
        told = one_line(theme, panel.update) if panel.update else [(_state_of(panel, keys), ink)]
        if panel.update and canvas.measure([head, *told]) > width:  # half a sum would mislead
            told = [told[0], (f" = {fixed(panel.update.value)}", theme.text.strong())]
        lines.append([head, *told])
    return lines


def row_label(canvas: Canvas, panel: Panel, panels: list[Panel], width: int) -> Span:
    """A learner's name at the start of its row, as wide as those of the other panels."""
    room = min(max(canvas.measure(each.label) for each in panels), width // 3)
    label = canvas.padded(canvas.shortened(panel.label, room), room + 2)
    return label, canvas.theme.series[panel.index]


def _state_of(panel: Panel, keys: Keymap) -> str:
    if panel.run is None or panel.reading is None:
        return panel.error or "Solving…"
    if panel.is_secret:
        return "The truth is hidden."
    if panel.run.moves:
        return panel.explanation.note
    if not panel.is_answer:
        return f"Press {keys['move']} or {keys['trial']} to begin."
    start = int(panel.world.model.starts[0])
    return f"{panel.world.model.entry('U', start)} = {fixed(panel.reading.u[start])}"


def editing_hints(canvas: Canvas, keys: Keymap, width: int) -> list[Line]:
    words = {
        "wall": "wall", "floor": "floor", "start": "start", "prize": "exit +1", "pit": "exit -1",
        "exit": "any exit", "reward": "cell's reward", "arrow": "policy's arrow", "size": "size",
        "undo": "undo", "save": "save",
    }  # fmt: skip
    theme = canvas.theme
    entries = [
        [(keys[f"edit_{name}"], theme.accent.strong()), (f" {word}   ", theme.text)]
        for name, word in words.items()
    ]
    return canvas.flowed(entries, width, gap="")
