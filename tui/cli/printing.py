"""Printing in colour on a terminal, plain into a pipe, or as JSON or CSV, and a progress line."""

import json
import math
import shlex
import shutil
import sys
import textwrap
import threading
from time import monotonic
from typing import Any, Self

import click

from rl_core.errors import printable
from rl_core.explain.why import Finding
from rl_core.numbers import fixed
from rl_core.worlds.changes import change_texts
from rl_core.worlds.values import Values, laid_out
from rl_core.worlds.world import World
from tui.lab.scenario import Scenario, setting_text
from tui.render.board import Board
from tui.render.canvas import Canvas, to_ascii
from tui.render.grid.legend import legend
from tui.render.grid.whole_grid import draw_grid
from tui.render.theme import theme_for
from tui.render.views import VIEWS
from tui.render.words import Verbatim, said
from tui.storage.preferences import load_preferences
from tui.storage.saving import for_spreadsheets
from tui.terminal.detection import detect

TALLEST_IN_COLOUR = 60


def print_json(value: object) -> None:
    click.echo(json.dumps(_strict(value), allow_nan=False))


def print_csv(table: str) -> None:
    """Print CSV. Into a file or a pipe it is UTF-8, whatever the locale."""
    in_a_file = for_spreadsheets(table).encode(errors="replace")
    click.echo(table if sys.stdout.isatty() else in_a_file, nl=False)


def _strict(value: object) -> object:
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    return [_strict(item) for item in value] if isinstance(value, list) else value


def why_record(finding: Finding) -> dict[str, object]:
    return {
        "cause": finding.cause,
        "text": str(finding),
        "cell": finding.cell and list(finding.cell),
        "action": finding.action,
        "remedy": finding.remedy and str(finding.remedy),
    }


def settings_of(scenario: Scenario, world: World) -> dict[str, object]:
    """The settings that reproduce `world`, which is the scenario's or a learner's variant of it."""
    values = {name: getattr(world, name) for name in world.settings}
    others = {
        "file": scenario.source != world.name and scenario.source,
        "legend": scenario.legend,
        "changes": change_texts(scenario.original, scenario.world),
    }
    return {
        "world": world.name,
        **values,
        "policy": setting_text(world, "policy"),
        **{key: value for key, value in others.items() if value},
    }


def grids_of(values: Values) -> dict[str, object]:
    """The JSON fields that a solution and a reading share."""
    names = {} if values.model.has_map else {"states": values.by_cell(values.model.name)}
    utilities = values.by_cell(values.u.tolist().__getitem__)
    return {**names, "utilities": utilities, "policy": values.policy}


def header(scenario: Scenario, heading: str, typed_policy: str | None) -> list[str]:
    """A world's heading, and under it, as they are typed, any flags that it does not spell out."""
    told = {part.replace(" on ", " ") for part in heading.rpartition(": ")[2].split(", ")}
    words = [scenario.source] * (scenario.source != scenario.world.name)
    bare = Scenario(scenario.source, scenario.original, scenario.world, (), legend=scenario.legend)
    for flag, *values in bare.arguments()[1:]:
        if " ".join([flag[2:].replace("-", " "), *values]) not in told:
            # Written out in full, `up` would be an arrow for every cell.
            words += [flag, *([typed_policy or ""] if flag == "--policy" else values)]
    return [heading, *([f"With {shlex.join(words)}"] if words else [])]


class Printer:
    def __init__(self, options: dict[str, Any]) -> None:
        preferences = load_preferences()
        self.abilities = detect(sys.stdout, options["plain"] or preferences.ascii)
        self.theme = theme_for(self.abilities, preferences.theme == "light")

    def text(self, text: str) -> str:
        text = printable(said(text))
        return to_ascii(text) if self.theme.ascii else text

    def say(self, text: str = "", bold: bool = False) -> None:
        plain = self.text(text)
        click.echo(click.style(plain, bold=True) if bold and self.theme.colours else plain)

    def paragraph(self, text: str) -> None:
        """Wrapped on a terminal. In a pipe it is one line, so that it can be searched."""
        text = said(text)
        width = (
            min(shutil.get_terminal_size().columns - 1, 100) if sys.stdout.isatty() else len(text)
        )
        for line in textwrap.wrap(
            text,
            max(width, 20),
            subsequent_indent="  " * text.startswith(" "),
            break_on_hyphens=False,
            break_long_words=False,
        ):
            self.say(Verbatim(line))

    def header(self, lines: list[str]) -> None:
        for line in lines:
            self.say(line, bold=True)

    def table(self, rows: list[list[str]], text_columns: int = 1) -> None:
        """Print a table. The first `text_columns` are aligned left, and the rest right."""
        rows = [[self.text(cell) for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for number, row in enumerate(rows):
            cells = [
                cell.ljust(width) if index < text_columns else cell.rjust(width)
                for index, (cell, width) in enumerate(zip(row, widths, strict=True))
            ]
            self.say("  ".join(cells).rstrip(), bold=number == 0)

    def grid(self, board: Board) -> None:
        """In colour if every number fits across the terminal, and otherwise as plain rows."""
        world, columns = board.world, shutil.get_terminal_size().columns - 1
        width = min(columns, 13 * world.width + 3)
        if (
            not (self.theme.colours and world.has_map)
            or width < 6 * world.width + 3
            or world.height > TALLEST_IN_COLOUR
        ):
            self._plain_grid(board)
            return
        from rich.console import Console
        from rich.segment import Segments

        rows = world.height * (4 if width >= 8 * world.width + 3 else 2) + 1
        canvas = Canvas(max(width, min(columns, 44)), rows + 1, self.theme)
        board.view = VIEWS["numbers"]
        window, detail = draw_grid(canvas, canvas.box.inset(bottom=1), board)
        canvas.line(
            canvas.box, rows, legend(canvas, board, window, detail, canvas.width, 1)[0], "centre"
        )
        depth: Any = {16: "standard", 256: "256"}.get(self.theme.colours, "truecolor")
        console = Console(color_system=depth, width=canvas.width + 1)
        for y in range(window.area.y, canvas.height):
            console.print(Segments(canvas.segments(y)))
            console.line()

    def _plain_grid(self, board: Board) -> None:
        world, model = board.world, board.model
        numbers, arrows = board.numbers.tolist(), board.arrows.tolist()

        def text(s: int, mark: str | float) -> tuple[str, str]:
            if s < 0:
                return "#" if mark == "#" else "cliff", ""
            if not isinstance(mark, str):
                return fixed(numbers[s]) if board.known[s] else "·", "exit"
            arrow = "◆" if board.is_random and arrows[s] else model.arrows(board.chosen(s), s)
            return fixed(numbers[s]) if board.known[s] else "·", arrow

        rows = [
            list(map(text, states, marks))
            for states, marks in zip(model.state_at.tolist(), world.grid, strict=True)
        ]
        for line in laid_out(model, rows):
            self.say(line)


# A line on standard error that says how far a long command has got.

REDRAW_SECONDS = 0.25
BAR = 24


class ProgressLine:
    """Shown only on a terminal, and erased at the end. Its clock runs on between reports."""

    def __init__(self) -> None:
        self._began, self._share, self._note = monotonic(), 0.0, ""
        self._finished = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._finished.set()
        if self._painter.ident:
            self._painter.join()

    def report(self, share: float, note: str = "") -> None:
        self._share, self._note = share, note
        # Start the thread only at the first report: workers are best forked with one thread.
        if not self._painter.ident and sys.stderr.isatty():
            self._painter.start()

    def _paint(self) -> None:
        line = ""
        while not self._finished.wait(REDRAW_SECONDS):
            text = progress_text(self._share, monotonic() - self._began, self._note)
            line = text.ljust(len(line))
            click.echo(f"\r{line}", nl=False, err=True)
        if line:
            click.echo(f"\r{' ' * len(line)}\r", nl=False, err=True)


def progress_text(share: float, seconds: float, note: str = "") -> str:
    parts = [note, f"{_duration(seconds)} so far"]
    if share:
        # Until a trial has ended, `share` assumes that every trial runs to the move limit.
        left = _duration(seconds * (1 - share) / share)
        parts.append(f"{'about' if share > 0.001 else 'up to'} {left} left")
    return f"[{'#' * int(BAR * share):.<{BAR}}] {share:5.1%}  {', '.join(filter(None, parts))}"[:79]


def _duration(seconds: float) -> str:
    for size, unit in ((86_400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s"
