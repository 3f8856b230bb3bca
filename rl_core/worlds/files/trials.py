"""Given trials, one a line: `(1,1) → (2,1) → (3,1) → (3,2) → (4,2) → -1`."""

import re
from functools import lru_cache

from rl_core.errors import InputError, located, quoted
from rl_core.numbers import MINUS_SIGNS, parse_number
from rl_core.worlds.directions import DIRECTIONS, Cell
from rl_core.worlds.files.text import DATA, Source, read_text
from rl_core.worlds.given_trial import Trial

LECTURE = "lecture"
"""The name of the four trials that ship with gridlab."""

_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉₊₋", "0123456789+-")
_ARROW = re.compile(r"-{1,2}>|=>|[⟶➔➝⇒⇝↝]")
_CELL = re.compile(
    r"[(\[]\s*+(\d{1,9})(?:\s*+[,;]\s*+|\s++)(\d{1,9})\s*+[)\]]"
    r"|(?<![\d+.-])(\d{1,3}),(\d{1,3})"
    r"|(?<![^\W_])([^\W\d_])(?![^\W_]|\s?=)"
)
_COMMENT = re.compile(r"(?<!trial )(?<!episode )#.*|//.*", re.IGNORECASE)
_LABEL = re.compile(
    r"^[^\w#]*+((trial|episode|run|sequence|trajectory)[\s#]*+\d*+\s*+[:.)=]?"
    r"|[a-z]*+\d++\s*+:|\d++\s*+\)|\d++\.\s)",
    re.IGNORECASE,
)
_SEPARATORS = " \t,;\"'"
_AROUND_A_REWARD = f"{_SEPARATORS}\N{NO-BREAK SPACE}→_:$(){{}}[]"
_REWARD_LABEL = re.compile(r"^(r|reward)\s?=", re.IGNORECASE)
_CUT_OFF = ("...", "…")
_ACTIONS = (*DIRECTIONS, "north", "east", "south", "west")


def load_trials(source: Source) -> list[Trial]:
    """The trials in a file, or the lecture's four for the name `lecture`."""
    path = DATA / "trials" / "lecture.txt" if source == LECTURE else source
    return parse_trials(read_text(path), str(source))


def parse_trials(text: str, name: str = "trials") -> list[Trial]:
    text = _ARROW.sub("→", text.translate(MINUS_SIGNS | _SUBSCRIPTS))
    trials: list[tuple[int, list[str]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (line := _COMMENT.sub("", line).strip().strip(_SEPARATORS)):
            continue
        if trials and (line.startswith("→") or trials[-1][1][-1].endswith("→")):
            trials[-1][1].append(line)
        elif line := _LABEL.sub("", line):
            trials.append((number, [line]))
    if not trials:
        raise InputError(f"{name}: there are no trials in it")
    return [_parse_trial(" ".join(lines), f"{name}: line {number}") for number, lines in trials]


def _parse_trial(line: str, place: str) -> Trial:
    cells: list[Cell | str] = []
    gaps, end = [], 0
    for match in _CELL.finditer(line):
        x, y, bare_x, bare_y, letter = match.groups()
        cells.append(letter.upper() if letter else (int(x or bare_x), int(y or bare_y)))
        gaps.append(line[end : match.start()])
        end = match.end()
    with located(place):
        if len(cells) < 2:
            raise InputError("a trial needs two cells or more, as in (1,1) -> (1,2)")
        # A sheet may number its trials in a column of their own.
        if (opening := gaps[0].strip(_AROUND_A_REWARD)) and not opening.isdigit():
            raise InputError(f"{quoted(opening)} is not a cell such as (1,1)")
        ending = line[end:].rstrip(_AROUND_A_REWARD)
        cut_off = ending.endswith(_CUT_OFF)
        rewards = tuple(map(_reward, gaps[1:]))
        last = _reward(ending.rstrip(".…"))
        return Trial(tuple(cells), last, cut_off, place, rewards)


@lru_cache(maxsize=256)
def _reward(gap: str) -> float | None:
    """What is written after a cell, as in `-.04`, `_{-.04}`, `[r=-0.04]` or `→ -1`."""
    text = _REWARD_LABEL.sub("", gap.strip().strip(_AROUND_A_REWARD))
    if not text:
        return None
    if any(word in _ACTIONS for word in re.findall("[a-z]+", text.lower())):
        raise InputError(f"{quoted(text)} names an action; given trials have cells and rewards")
    if not re.fullmatch(r"\s*[+-]?[\d.,/e+-]*\d\.?", text, re.IGNORECASE):
        raise InputError(f"{quoted(text)} is not a cell such as (1,1), nor a reward")
    return parse_number(text)
