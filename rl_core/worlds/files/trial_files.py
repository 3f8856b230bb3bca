"""A file of given trials: its lines, its headings, and joining its transitions into trials."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rl_core.errors import InputError, located, quoted
from rl_core.numbers import MINUS_SIGNS, counted, parse_number
from rl_core.worlds.files import trial_lines
from rl_core.worlds.files.map_rows import MAX_TITLES, Line
from rl_core.worlds.files.named_trials import NamedTrials
from rl_core.worlds.files.text import DATA, Source, read_text
from rl_core.worlds.files.trial_lines import LINK, SEPARATORS, parse_action, parse_cell
from rl_core.worlds.given_trial import Trial
from rl_core.worlds.grid import Cell
from rl_core.worlds.world import World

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


def find_header(lines: list[Line]) -> Header | None:
    """The first line, or the first under a title, if it names the columns of transitions."""
    for number, text in lines[: MAX_TITLES + 1]:
        if _PAIR.search(text) or LINK in text or "→" in text:
            break
        delimiter = max("\t;,", key=text.count)
        names = [name.strip(' "') for name in text.split(delimiter)]
        known = [name for name in names if _column(name)]
        columns = set(map(_column, known))
        # Letters alone may be a trial through the cells S, A and R.
        if max(map(len, known), default=0) < 2:
            continue
        has_places = columns & {"state", "x", "row"} or {"episode", "reward"} <= columns
        if has_places and columns & {"action", "next state", "next x"}:
            return Header(number, delimiter, names)
    return None


def _column(name: str) -> str | None:
    return _COLUMN_OF.get(re.sub(r"[\s_{}.-]", "", name.lower()).replace("′", "'"))


def transitions(
    header: Header, lines: list[Line], name: str, named: NamedTrials | None
) -> Iterator[tuple[Trial, str]]:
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
            transition = _transition(row, place, named)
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


def _transition(row: dict[str, str], place: str, named: NamedTrials | None) -> Trial:
    here = _cell(row, "state", "x", "y", named)
    reward = parse_number(row["reward"]) if row.get("reward") else None
    action = row.get("action", "")
    if named.leaves(action, str(here)) if named else action.lower() == "exit":
        return Trial((here,), reward, place=place, leaves_exit=True)
    there = _cell(row, "next state", "next x", "next y", named)
    move = Trial((here, there), cut_off=True, place=place, rewards=(reward,))
    if "action" in row and named:
        move = replace(move, actions=(named.action(action, str(here)),))
    elif "action" in row:
        move = replace(move, actions=(parse_action(_not_numbered(action, "action")),))
    ends = [_is_true(row.get(column, "")) for column in ("done", "terminated", "truncated")]
    return replace(move, is_over=any(ends))


def _cell(
    row: dict[str, str], column: str, x: str, y: str, named: NamedTrials | None
) -> Cell | str:
    text = row[column] if column in row else f"({row[x]},{row[y]})"
    return named.state(text) if named else parse_cell(_not_numbered(text, "state"))


def _not_numbered(text: str, kind: str) -> str:
    if text.isdigit():
        example = "a cell such as (1,1)" if kind == "state" else "a direction such as up"
        raise InputError(
            f"the {kind} is the number {quoted(text)}, and programs differ in how they number "
            f"{kind}s; write {example}"
        )
    return text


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
_ARROW_ALONE = re.compile(r"[)\]\w] +[↑↓←] +[(\[\w]")
"""An arrow alone between two cells. In a file that has one, → is an action too: right."""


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
    named = None if world is None or world.has_map else NamedTrials(world)
    text = _IN_ANGLES.sub(r"\1", text)
    text = _ARROW.sub(LINK, text.translate(MINUS_SIGNS | _SUBSCRIPTS))
    groups = _logged(text, name, named) or _written(text, name, named)
    if not groups:
        raise InputError(f"{name}: there are no trials in it")
    return [_joined(group) for group in groups]


def _logged(text: str, name: str, named: NamedTrials | None) -> list[list[Trial]]:
    """The transitions of each trial, if the text is a log with a header."""
    lines = [
        Line(number, line)
        for number, line in enumerate(text.splitlines(), 1)
        if _COMMENT.sub("", line).strip(SEPARATORS)
    ]
    header = find_header(lines)
    if not header or _heads_written_transitions(header, lines):
        return []
    if named and named.opens_with_a_state(" ".join(header.names)):
        return []
    groups: list[list[Trial]] = []
    open_episode: str | None = None
    for piece, episode in transitions(header, lines, name, named):
        # The move out of an exit may follow a row that says it is done.
        may_go_on = episode == open_episode and (piece.leaves_exit or not groups[-1][-1].is_over)
        with located(piece.place):
            if may_go_on and _joins(groups[-1][-1], piece):
                groups[-1].append(piece)
            else:
                groups.append([piece])
        open_episode = None if piece.leaves_exit else episode
    if not groups:
        raise InputError(f"{name}: there are no trials under its header")
    return groups


def _heads_written_transitions(header: Header, lines: list[Line]) -> bool:
    """Whether the header is only `s, a, s', r` above hand-written transitions, and not a log's."""
    below = (text for number, text in lines if number > header.line)
    has_words = any(re.search(r"[^\d\s,;.+()\"-]", text) for text in below)
    return has_words and bool(_COLUMN_NAMES.fullmatch(",".join(header.names)))


def _written(text: str, name: str, named: NamedTrials | None) -> list[list[Trial]]:
    """The chain, or the transitions, of each trial."""
    lines = [(line, " ".join(line.parts)) for line in _lines(text, named)]
    arrows_are_actions = any(
        _ARROW_ALONE.search(written) and LINK not in written for _, written in lines
    )
    groups: list[list[Trial]] = []
    open_under: str | None = None  # the heading of a trial that a transition may carry on
    for line, written in lines:
        place = f"{name}: line {line.number}"
        with located(place):
            pieces, are_transitions = (
                named.read(written, place) if named else _read(written, place, arrows_are_actions)
            )
            for piece in pieces:
                if are_transitions and open_under == line.heading and _joins(groups[-1][-1], piece):
                    groups[-1].append(piece)
                else:
                    groups.append([piece])
                goes_on = piece.cut_off and not trial_lines.is_cut_off(written)
                open_under = line.heading if are_transitions and goes_on else None
    return groups


def _lines(text: str, named: NamedTrials | None) -> Iterator[_Line]:
    last, heading = None, ""
    for number, written in enumerate(text.splitlines(), 1):
        if not (line := _COMMENT.sub("", written).strip().strip(SEPARATORS)):
            continue
        if last and (line.startswith(("→", LINK)) or last.parts[-1].endswith(("→", LINK))):
            last.parts.append(line)
            continue
        if (label := _LABEL.match(line)) and not (named and named.opens_with_a_state(line)):
            line = line[label.end() :]
            if label["heading"]:  # one that is repeated before each move is still the same
                heading = label["heading"] if line else f"{label['heading']} at {number}"
        if line and not _COLUMN_NAMES.fullmatch(line):
            yield from [last] if last else []
            last = _Line(number, [line], heading)
    yield from [last] if last else []


def _read(line: str, place: str, arrows_are_actions: bool) -> tuple[list[Trial], bool]:
    """A line's trial, or its transitions, and whether they are transitions."""
    pieces, are_transitions = trial_lines.with_actions(line, place, arrows_are_actions)
    if not pieces or (len(pieces) > 1 and not trial_lines.names_an_action(line)):
        if trial_lines.names_an_action(line):
            raise trial_lines.fault_in(line)
        return [trial_lines.chain_of_cells(line, place)], False
    if len(pieces) == 1:
        with suppress(InputError):
            pieces = [replace(pieces[0], as_cells=trial_lines.chain_of_cells(line, place))]
    return pieces, are_transitions


def _joins(before: Trial, after: Trial) -> bool:
    if isinstance(before.cells[-1], str) != isinstance(after.cells[0], str):
        raise InputError("name cells by letters or by coordinates, so that transitions can join")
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
