"""A file of given trials: its lines, its headings, and joining its transitions into trials."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rl_core.errors import InputError, located
from rl_core.numbers import MINUS_SIGNS
from rl_core.worlds.files import trial_lines, trial_logs
from rl_core.worlds.files.lines import Line
from rl_core.worlds.files.text import DATA, Source, read_text
from rl_core.worlds.files.trial_lines import LINK, SEPARATORS
from rl_core.worlds.given_trial import Trial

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
"""Where these stand between cells with nothing else, so does → for right."""


class _Line(NamedTuple):
    number: int
    parts: list[str]
    """It goes on over several lines of the file, where arrows join them."""
    heading: str


def load_trials(source: Source) -> list[Trial]:
    """The trials in a file, or the lecture's four for the name `lecture`."""
    path = DATA / "trials" / "lecture.txt" if source == LECTURE else source
    return parse_trials(read_text(path), str(source))


def parse_trials(text: str, name: str = "trials") -> list[Trial]:
    """Transitions make one trial for as long as each starts where the last one led."""
    text = _IN_ANGLES.sub(r"\1", text)
    text = _ARROW.sub(LINK, text.translate(MINUS_SIGNS | _SUBSCRIPTS))
    groups = _logged(text, name) or _written(text, name)
    if not groups:
        raise InputError(f"{name}: there are no trials in it")
    return [_joined(group) for group in groups]


def _logged(text: str, name: str) -> list[list[Trial]]:
    """The transitions of each trial, if the text is a log with a header."""
    lines = [
        Line(number, line)
        for number, line in enumerate(text.splitlines(), 1)
        if _COMMENT.sub("", line).strip(SEPARATORS)
    ]
    header = trial_logs.find_header(lines)
    if not header or _heads_written_transitions(header, lines):
        return []
    groups: list[list[Trial]] = []
    open_episode: str | None = None
    for piece, episode in trial_logs.transitions(header, lines, name):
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


def _heads_written_transitions(header: trial_logs.Header, lines: list[Line]) -> bool:
    """Under `s, a, s', r`, people write transitions in all the ways that they do without it."""
    below = (text for number, text in lines if number > header.line)
    has_words = any(re.search(r"[^\d\s,;.+()\"-]", text) for text in below)
    return has_words and bool(_COLUMN_NAMES.fullmatch(",".join(header.names)))


def _written(text: str, name: str) -> list[list[Trial]]:
    """The chain, or the transitions, of each trial."""
    lines = [(line, " ".join(line.parts)) for line in _lines(text)]
    arrows_are_actions = any(
        _ARROW_ALONE.search(written) and LINK not in written for _, written in lines
    )
    groups: list[list[Trial]] = []
    open_under: str | None = None  # the heading of a trial that a transition may carry on
    for line, written in lines:
        place = f"{name}: line {line.number}"
        with located(place):
            pieces, are_transitions = _read(written, place, arrows_are_actions)
            for piece in pieces:
                if are_transitions and open_under == line.heading and _joins(groups[-1][-1], piece):
                    groups[-1].append(piece)
                else:
                    groups.append([piece])
                goes_on = piece.cut_off and not trial_lines.is_cut_off(written)
                open_under = line.heading if are_transitions and goes_on else None
    return groups


def _lines(text: str) -> Iterator[_Line]:
    last, heading = None, ""
    for number, written in enumerate(text.splitlines(), 1):
        if not (line := _COMMENT.sub("", written).strip().strip(SEPARATORS)):
            continue
        if last and (line.startswith(("→", LINK)) or last.parts[-1].endswith(("→", LINK))):
            last.parts.append(line)
            continue
        if label := _LABEL.match(line):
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
