"""Given trials, one a line: `(1,1) → (2,1) → (3,1) → (3,2) → (4,2) → -1`."""

import re
from dataclasses import dataclass
from itertools import pairwise

from rl_core.directions import Cell, cell_name
from rl_core.errors import InputError, located, quoted
from rl_core.files.text import DATA, Source, read_text
from rl_core.numbers import MINUS_SIGNS, exact, parse_number
from rl_core.world import World

LECTURE = "lecture"
"""The name of the four trials that ship with gridlab."""

_ARROW = r"-{1,2}>|=>|[→⟶➔➝⇒]"
_CELL = re.compile(
    r"[(\[]\s*(\d{1,9})\s*[,;\s]\s*(\d{1,9})\s*[)\]]|(?<![\d+.-])(\d{1,3}),(\d{1,3})"
)
_LABEL = re.compile(r"^\W*(trial\s*\d+\s*[:.)]?|\d+\s*[:)]|\d+\.\s)", re.IGNORECASE)
_SEPARATORS = " \t,;\"'"


@dataclass(frozen=True)
class Trial:
    cells: tuple[Cell, ...]
    payoff: float | None = None
    """The last reward, where it was written."""
    cut_off: bool = False
    place: str = "trial"
    """Where it was written, for error messages."""

    def ways(self, world: World) -> list[int]:
        """Each move as 4 * state + direction, or an error if it cannot happen in this world."""
        with located(self.place):
            model = world.model
            states = [model.state(cell) for cell in self.cells]
            for cell, state in zip(self.cells, states, strict=True):
                if state < 0:
                    where = "not floor" if cell in world else "off the map"
                    raise InputError(f"{cell_name(cell)} is {where}")
            ways = [_way(world, s, s2) for s, s2 in pairwise(states)]
            last, payoff = model.name(states[-1]), float(model.payoff[states[-1]])
            if not model.is_exit[states[-1]]:
                if not self.cut_off:
                    raise InputError(
                        f"{last} is not an exit; end a trial that was cut off with ..."
                    )
            elif self.payoff not in (None, payoff):
                raise InputError(f"{last} pays {exact(payoff)}, not {exact(self.payoff or 0)}")
            return ways


def _way(world: World, s: int, s2: int) -> int:
    model = world.model
    dest, pay, is_exit = model.lists
    if is_exit[s]:
        raise InputError(f"the trial goes on after the exit {model.name(s)}")
    ways = [4 * s + d for d in range(4) if dest[4 * s + d] == s2 and model.slip[:, d].any()]
    move = f"{model.name(s)} to {model.name(s2)}"
    if not ways:
        raise InputError(f"impossible move from {move}")
    if len({pay[way] for way in ways}) > 1:
        raise InputError(f"the move from {move} is ambiguous: it can pay different rewards")
    return ways[0]


def load_trials(source: Source) -> list[Trial]:
    """The trials in a file, or the lecture's four for the name `lecture`."""
    path = DATA / "trials" / "lecture.txt" if source == LECTURE else source
    return parse_trials(read_text(path), str(source))


def parse_trials(text: str, name: str = "trials") -> list[Trial]:
    lines: list[tuple[int, str]] = []
    for number, line in enumerate(text.translate(MINUS_SIGNS).splitlines(), 1):
        line = re.sub(_ARROW, "→", line.partition("#")[0]).strip().strip(_SEPARATORS)
        if lines and (line.startswith("→") or lines[-1][1].endswith("→")):
            lines[-1] = (lines[-1][0], f"{lines[-1][1]} {line}".strip())
        elif line := _LABEL.sub("", line):
            lines.append((number, line))
    if not lines:
        raise InputError(f"{name}: there are no trials in it")
    return [_parse_trial(line, f"{name}: line {number}") for number, line in lines]


def _parse_trial(line: str, place: str) -> Trial:
    with located(place):
        cells, end = [], 0
        for match in _CELL.finditer(line):
            if junk := line[end : match.start()].replace("→", " ").strip().strip(_SEPARATORS):
                raise InputError(f"{quoted(junk)} is not a cell such as (1,1)")
            x, y = (int(number) for number in match.groups() if number)
            cells.append((x, y))
            end = match.end()
        if len(cells) < 2:
            raise InputError("a trial needs two cells or more, as in (1,1) -> (1,2)")
        ending = line[end:].replace("→", " ").strip().strip(_SEPARATORS)
        cut_off = ending in ("...", "…")
        payoff = parse_number(ending) if ending and not cut_off else None
        return Trial(tuple(cells), payoff, cut_off, place)
