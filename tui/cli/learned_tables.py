"""A learner's Q values and weights, as `train` prints them."""

from collections.abc import Mapping

from rl_core import Reading
from rl_core.numbers import counted, fixed
from tui.cli.output import Printer

DIGITS = 6
MOST_ROWS = 200
"""A longer table would push the grid out of sight. JSON always has it all."""


def print_action_values(printer: Printer, reading: Reading) -> None:
    """A row for each cell, in reading order."""
    if (grid := reading.action_values) is None:
        return
    model, title = reading.model, "Q from U" if reading.q is None else "Q"
    letters = reading.world.letter_at
    cells = {
        f"{model.name(s)} {letters.get(model.cell(s), '')}".rstrip(): values
        for states, row in zip(model.state_at.tolist(), grid, strict=True)
        for s, values in zip(states, row, strict=True)
        if values
    }
    if len(cells) > MOST_ROWS:
        printer.say(f"--json gives the Q values of all {counted(len(cells), 'cell')}.")
        return
    headings = {action: model.arrow(a) for a, action in enumerate(model.actions)}
    headings |= {"exit": "exit"} if any("exit" in values for values in cells.values()) else {}
    rows = [
        [name, *(fixed(values[key], DIGITS) if key in values else "" for key in headings)]
        for name, values in cells.items()
    ]
    printer.say()
    printer.table([[title if reading.optimistic is None else "Q+", *headings.values()], *rows])


def print_weights(printer: Printer, weights: Mapping[str, float]) -> None:
    if len(weights) > MOST_ROWS:
        printer.say(f"--json gives all {counted(len(weights), 'weight')}.")
    elif weights:
        printer.say()
        rows = ([name, fixed(weight, DIGITS)] for name, weight in weights.items())
        printer.table([["Feature", "Weight"], *rows])
