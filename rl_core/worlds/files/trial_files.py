"""A file of given trials: its lines, its headings, and joining its transitions into trials."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rl_core.errors import InputError, located, quoted
from rl_core.numbers import MINUS_SIGNS, counted, parse_number
from rl_core.worlds.files.named_trials import NamedTrials
from rl_core.worlds.files.rows import MAX_TITLES, Line
from rl_core.worlds.files.text import DATA, Source, read_text
from rl_core.worlds.files.trial_lines import LINK, SEPARATORS, CellTrials, is_cut_off
from rl_core.worlds.given_trial import Trial
from rl_core.worlds.world import World

Notation = CellTrials | NamedTrials
Piece = tuple[Trial, object]
"""A transition or a whole trial, and its episode. Only those of one episode can be joined."""

# Given trials as a program logs them: a transition in each row, under a header of columns.

_STATE = ("state", "s", "observation", "obs", "cell", "position", "pos")
_NEXT = ("next{}", "{}next", "new{}", "to{}", "{}'", "{}prime", "{}2", "{}t+1")
_NOW = ("{}", "{}t", "from{}", "current{}")
_NAMES = {
    "state": ["from", *(form.format(name) for name in _STATE for form in _NOW)],
    "next state": ["to", "next", *(form.format(name) for name in _STATE for form in _NEXT)],
    **{axis: [form.format(axis) for form in _NOW] for axis in "xy"},
    **{f"next {axis}": [form.format(axis) for form in _NEXT] for axis in "xy"},
    "row": ["row", "col", "column"],
    "action": ["action", "a", "at", "act", "move", "direction"],
    "reward": ["reward", "r", "rt", "rt+1", "rew"],
    "episode": ["episode", "ep", "trial", "episodeid", "episodenumber"],
    "done": ["done", "isdone"],
    "terminated": ["terminated", "terminal"],
    "truncated": ["truncated"],
}
"""What each column may be called, in small letters and with nothing between its words."""
_COLUMN_OF = {name: column for column, names in _NAMES.items() for name in names}
_IS_TRUE = {"true": True, "1": True, "1.0": True, "yes": True} | dict.fromkeys(
    ("false", "0", "0.0", "no", ""), False
)
_NUMPY_INTEGER = re.compile(r"np\.int\d+\((\d+)\)")
_PAIR = re.compile(r"[(\[]\s*(\d+)\s*[,;]\s*(\d+)\s*[)\]]")


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def _header(lines: list[Line], notation: Notation) -> Header | None:
    """The first line, or the first under a title, if it names the columns of a log."""
    for at, (number, text) in enumerate(lines[: MAX_TITLES + 1]):
        if _PAIR.search(text) or LINK in text or "→" in text:
            break
        delimiter = max("\t;,", key=text.count)
        names = [name.strip(' "') for name in text.split(delimiter)]
        columns = set(map(_column, names))
        has_places = columns & {"state", "x", "row"} or {"episode", "reward"} <= columns
        has_moves = columns & {"action", "next state", "next x"}
        # Letters alone may be a trial through the cells S, A and R.
        if has_places and has_moves and any(name[1:] for name in filter(_column, names)):
            # `s, a, s', r` may stand above transitions that were written by hand.
            is_by_hand = _COLUMN_NAMES.fullmatch(",".join(names)) and any(
                re.search(r"[^\d\s,;.+()\"-]", line.text) for line in lines[at + 1 :]
            )
            is_a_log = not (is_by_hand or notation.opens_with_a_state(" ".join(names)))
            return Header(number, delimiter, names) if is_a_log else None
    return None


def _column(name: str) -> str | None:
    return _COLUMN_OF.get(re.sub(r"[\s_{}.-]", "", name.lower()).replace("′", "'"))


def _logged(header: Header, lines: list[Line], name: str, notation: Notation) -> Iterator[Piece]:
    """Each row as a trial of one move, and its episode. Other columns are passed over."""
    with located(f"{name}: line {header.line}"):
        columns = _columns(header.names)
    for number, text in lines:
        place = f"{name}: line {number}"
        with located(place):
            fields = _fields(text, header.delimiter)
            if number <= header.line or fields == header.names:  # logs joined end to end repeat it
                continue
            if len(fields) <= max(columns.values()) or any(fields[len(header.names) :]):
                raise InputError(
                    f"this row has {counted(len(fields), 'column')}, "
                    f"and the header {len(header.names)}"
                )
            row = {column: fields[index] for column, index in columns.items()}
            transition = _transition(row, place, notation)
        yield transition, row.get("episode", "")


def _columns(names: list[str]) -> dict[str, int]:
    """Where each column is."""
    columns: dict[str, int] = {}
    for index, name in enumerate(names):
        column = _column(name)
        if column and column != "row" and columns.setdefault(column, index) != index:
            first = quoted(names[columns[column]])
            raise InputError(f"{first} and {quoted(name)} could each be the {column}; rename one")
    for column, prefix in (("state", ""), ("next state", "next ")):
        if column not in columns and not {f"{prefix}x", f"{prefix}y"} <= columns.keys():
            raise InputError(
                f"no column is the {column}; name one {column.replace(' ', '_')}, with cells such "
                f"as (1,1), or two {prefix.replace(' ', '_')}x and {prefix.replace(' ', '_')}y"
            )
    return columns


def _fields(text: str, delimiter: str) -> list[str]:
    # Drop the comma from a cell such as (1,2), so that it is one field even without quotes.
    text = _PAIR.sub(r"(\1 \2)", _NUMPY_INTEGER.sub(r"\1", text))
    try:
        (fields,) = csv.reader([text], delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(str(error)) from None
    return [field.strip() for field in fields]


def _transition(row: dict[str, str], place: str, notation: Notation) -> Trial:
    here = notation.state(row["state"] if "state" in row else f"({row['x']},{row['y']})")
    reward = parse_number(row["reward"]) if row.get("reward") else None
    if notation.leaves(row.get("action", ""), here):
        return Trial((here,), reward, place=place, leaves_exit=True)
    there = notation.state(
        row["next state"] if "next state" in row else f"({row['next x']},{row['next y']})"
    )
    actions = (notation.action(row["action"], here),) if "action" in row else ()
    ends = [_is_true(row.get(column, "")) for column in ("done", "terminated", "truncated")]
    return Trial(
        (here, there),
        cut_off=True,
        place=place,
        rewards=(reward,),
        actions=actions,
        is_over=any(ends),
    )


def _is_true(text: str) -> bool:
    if text.lower() not in _IS_TRUE:
        raise InputError(f"{quoted(text)} is neither true nor false")
    return _IS_TRUE[text.lower()]


# The file as a whole.

LECTURE = "lecture"
"""The name of the four trials that ship with gridlab."""

_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉₊₋", "0123456789+-")
_IN_ANGLES = re.compile(r"[<⟨]([\w(][^<>⟨⟩\n]*,[^<>⟨⟩\n]*[\w)])[>⟩]")
"""A transition in angle brackets, which may otherwise be arrows."""
_ARROW = re.compile(r"-{1,2}>|=>|[➔➝⇒⇝↝]")
_COMMENT = re.compile(r"(?<!trial )(?<!episode )#.*|//.*|```.*", re.IGNORECASE)
_LABEL = re.compile(
    r"^[^\w#]*+(?:(?P<heading>(trial|episode|run|sequence|trajectory)[\s#]*+\d*+)\s*+[:.)=]?\**+"
    r"|[a-z]*+\d++\s*+:|\d++\s*+\)|\d++\.\s)",
    re.IGNORECASE,
)
_COLUMN_NAMES = re.compile(r"\W*(s|state)\W+(a|action)(\W+(s|next.state|r|reward)){2}\W*", re.I)


class _Line(NamedTuple):
    number: int
    parts: list[str]
    """The file's lines that make it up: several, if arrows join them."""
    heading: str


def load_trials(source: Source, world: World | None = None) -> list[Trial]:
    """The trials in a file, or the lecture's four for the name `lecture`."""
    path = DATA / "trials" / "lecture.txt" if source == LECTURE else source
    return parse_trials(read_text(path), str(source), world)


def parse_trials(text: str, name: str = "trials", world: World | None = None) -> list[Trial]:
    """Transitions make one trial for as long as each starts where the last one led.

    A `world` without a map is needed for its names. For one with a map, it may be left out.
    """
    text = _IN_ANGLES.sub(r"\1", text)
    text = _ARROW.sub(LINK, text.translate(MINUS_SIGNS | _SUBSCRIPTS))
    whole = text.splitlines()
    bare = (_COMMENT.sub("", line).strip().strip(SEPARATORS) for line in whole)
    lines = [Line(number, line) for number, line in enumerate(bare, 1) if line]
    notation: Notation = (
        NamedTrials(world) if world and not world.has_map else CellTrials(t for _, t in lines)
    )
    # A log's columns may be empty, or have a # in them.
    rows = [Line(number, whole[number - 1]) for number, _ in lines]
    header = _header(rows, notation)
    pieces = _logged(header, rows, name, notation) if header else _written(lines, name, notation)
    if not (trials := [*map(_joined, _grouped(pieces))]):
        raise InputError(f"{name}: there are no trials {'under its header' if header else 'in it'}")
    return trials


def _written(lines: list[Line], name: str, notation: Notation) -> Iterator[Piece]:
    """A chain is an episode of its own. Transitions share one until a heading, or a `...`."""
    cuts = 0
    for number, parts, heading in _whole_lines(lines, notation):
        text, place = " ".join(parts), f"{name}: line {number}"
        with located(place):
            trials, are_transitions = notation.read(text, place)
        yield from ((trial, (heading, cuts) if are_transitions else number) for trial in trials)
        cuts += is_cut_off(text)


def _whole_lines(lines: list[Line], notation: Notation) -> list[_Line]:
    whole, heading = list[_Line](), ""
    for number, line in lines:
        if whole and (line.startswith(("→", LINK)) or whole[-1].parts[-1].endswith(("→", LINK))):
            whole[-1].parts.append(line)
            continue
        if (label := _LABEL.match(line)) and not notation.opens_with_a_state(line):
            line = line[label.end() :]
            if label["heading"]:  # one that is repeated before each move is still the same
                heading = label["heading"] if line else f"{label['heading']} at {number}"
        if line and not _COLUMN_NAMES.fullmatch(line):
            whole.append(_Line(number, [line], heading))
    return whole


def _grouped(pieces: Iterable[Piece]) -> list[list[Trial]]:
    groups, last_episode = list[list[Trial]](), None
    for piece, episode in pieces:
        if episode == last_episode and _joins(groups[-1][-1], piece):
            groups[-1].append(piece)
        else:
            groups.append([piece])
        last_episode = episode
    return groups


def _joins(before: Trial, after: Trial) -> bool:
    # The move out of an exit may follow a row that says it is done.
    if not before.cut_off or (before.is_over and not after.leaves_exit):
        return False
    if isinstance(before.cells[-1], str) != isinstance(after.cells[0], str):
        advice = "name cells by letters or by coordinates, so that transitions can join"
        raise InputError(f"{after.place}: {advice}")
    return before.cells[-1] == after.cells[0]


def _joined(pieces: list[Trial]) -> Trial:
    if len(pieces) == 1:
        return pieces[0]
    return replace(
        pieces[-1],
        cells=(pieces[0].cells[0], *(cell for piece in pieces for cell in piece.cells[1:])),
        rewards=tuple(reward for piece in pieces for reward in piece.rewards),
        actions=tuple(action for piece in pieces for action in piece.actions),
        place=pieces[0].place,
        places=tuple(piece.place for piece in pieces),
        as_cells=None,
    )
