"""Given trials on a map: a chain of cells, or transitions such as `(3,2), north, (3,3), 0`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from rl_core.errors import InputError, quoted
from rl_core.numbers import parse_number
from rl_core.worlds.given_trial import Trial
from rl_core.worlds.grid import ARROW_OF, STAY, Cell, cell_name

LINK = "⟶"
"""Stands for every arrow that only leads on. A `→` may do that, or be the action right."""
SEPARATORS = " \t,;\"'"

_CELL = re.compile(
    r"[(\[]\s*+(\d{1,9})(?:\s*+[,;]\s*+|\s++)(\d{1,9})\s*+[)\]]"
    r"|(?<![\d+.-])(\d{1,3}),(\d{1,3})"
    r"|(?<![^\W_])([^\W\d_])(?![^\W_]|\s?=)"
)
_CLOSING = f"{SEPARATORS}\N{NO-BREAK SPACE}→{LINK}_:$(){{}}[]"
_ARROW_ALONE = re.compile(r"[)\]\w] +[↑↓←] +[(\[\w]")
"""An arrow alone between two cells. In a file that has one, → is an action too: right."""

_UPRIGHT = {"up": ("up", "north", "u", "n"), "down": ("down", "south", "d", "s")}
_LEVEL = {"right": ("right", "east", "r", "e"), "left": ("left", "west", "l", "w")}
ACTION_OF = {
    **{name: action for action, names in (_UPRIGHT | _LEVEL).items() for name in names},
    **{
        f"{first}{joint}{second}": f"{upright}-{level}"
        for upright, firsts in _UPRIGHT.items()
        for level, seconds in _LEVEL.items()
        for first, second in zip(firsts, seconds, strict=True)
        for joint in ("", "-")
    },
    **{arrow: action for action, arrow in ARROW_OF.items()},
    **{"^": "up", ">": "right", "v": "down", "<": "left", STAY: STAY},
}
_TOKEN = re.compile(
    r"(?P<link>⟶)"
    r"|(?P<exit>exit\b(?:[^\w+.]*?(?:x|t|done|end|terminal)\b)?)"
    r"|(?P<label>(?<![a-z])(?:s'?|a|r|state|action|reward)\s?=)"
    r"|(?P<word>[a-z]{2,}(?:-[a-z]{2,})?|[↑↗↘↓↙←↖○^<>])"
    rf"|(?P<cell>{_CELL.pattern})"
    r"|(?P<reward>[+-]?(?:\d++,\d++(?!,\d)|\.?\d(?:[\d/]|\.(?!\.))*+)(?:e[+-]?\d+)?)"
    r"|(?P<right>(?<=[,;\t\[(\"'-]) *→(?= *[,;\t\])\"'⟶-])|(?<=[→⟶]) *→(?= *[→⟶]))"
    r"|(?P<arrow>→)"
    r"|(?P<gap>(?:\.\.\.|…)(?=\W*\w)|-(?= +\.?\d))"
    r"|(?P<other>[^\s,;\"'_:$(){}\[\]|/.…-]\w*)",
    re.IGNORECASE,
)

# A line is read with actions and as cells alone. Each reading gives a token a role, or passes over
# it: c for a cell, a for an action, l for a letter that may be either, r for a reward, x for the
# move out of an exit, and ? for a fault. The roles in turn must fit one of the patterns below.
_EITHER_WAY = {"cell": "c", "action": "a", "reward": "r", "exit": "x", "other": "?"}
_WITH_ACTIONS = {**_EITHER_WAY, "letter": "l", "pair": "c", "right": "a"}
_CELLS_ALONE = {**_EITHER_WAY, "letter": "c", "pair": "c", "gap": "?", "index": "?"}
_TRANSITION = re.compile(r"[cl](?:[al]r[cl]|[al][cl]r?|xr?|rx)")
_CHAIN = re.compile(r"[cl](?=r?[^r])(?:(?:r[al]|[al]r?)[cl])*+(?:rx|xr?|r)?")
_CHAIN_OF_CELLS = re.compile(r"(?:cr?){2,}+")

Tokens = list[tuple[str, str]]
"""Each token's kind or role, and its text."""


class CellTrials:
    """Reads trials that are written in cells and directions, which needs no world."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._roles = dict(_WITH_ACTIONS)
        if any(LINK not in line and _ARROW_ALONE.search(line) for line in lines):
            self._roles["arrow"] = "a"

    def state(self, word: str) -> Cell | str:
        _check_is_not_numbered(word, "state", "a cell such as (1,1)")
        return _cell(word)

    def action(self, word: str, state: Cell | str) -> str:
        _check_is_not_numbered(word, "action", "a direction such as up")
        if word.lower() not in ACTION_OF:
            raise InputError(f"{quoted(word)} is not a direction such as up, north or ↑")
        return ACTION_OF[word.lower()]

    def leaves(self, word: str, state: Cell | str) -> bool:
        return word.lower() == "exit"

    def opens_with_a_state(self, line: str) -> bool:
        """A cell never looks like a heading."""
        return False

    def read(self, line: str, place: str) -> tuple[list[Trial], bool]:
        """A line's trial, or its transitions, and whether they are transitions."""
        tokens, cut_off = _tokens(line), is_cut_off(line)
        pieces, are_transitions = self._with_actions(tokens, place, cut_off)
        try:
            as_cells = _chain_of_cells(line, _in_roles(tokens, _CELLS_ALONE), place)
        except InputError:
            if not pieces:
                raise
            return pieces, are_transitions
        if len(pieces) == 1:
            return [replace(pieces[0], as_cells=as_cells)], are_transitions
        return [as_cells], False

    def _with_actions(self, tokens: Tokens, place: str, cut_off: bool) -> tuple[list[Trial], bool]:
        """The list is empty if the line does not name an action for each move."""
        kinds = dict(tokens)
        has_links = "link" in kinds or ("arrow" in kinds and "arrow" not in self._roles)
        # Unless cells are written as bare pairs, 0,5 is a reward with a decimal comma.
        first = next((kind for kind in kinds if kind in ("cell", "letter", "pair")), "")
        tokens = _in_roles(tokens, self._roles | ({} if first == "pair" else {"pair": "r"}))
        shape = "".join(role for role, _ in tokens)
        found = [] if has_links else list(_TRANSITION.finditer(shape))
        if found and "".join(match[0] for match in found) == shape:
            return [
                _transition(tokens[match.start() : match.end()], place) for match in found
            ], True
        return [_chain(tokens, place, cut_off)] if _CHAIN.fullmatch(shape) else [], False


def is_cut_off(line: str) -> bool:
    return line.rstrip(_CLOSING).endswith(("...", "…"))


def _tokens(line: str) -> Tokens:
    tokens: Tokens = []
    for match in _TOKEN.finditer(line):
        kind, text = str(match.lastgroup), match[0].strip()
        if kind == "word":
            kind = "action" if text.lower() in ACTION_OF else "other"
        elif kind == "cell" and text[0] not in "([":
            kind = "pair" if text[0].isdigit() else "letter" if text.lower() in ACTION_OF else kind
        elif text.isdigit() and (not tokens or tokens[-1][0] == "index"):
            kind = "index"
        tokens.append((kind, text))
    # A sheet may number its rows. Before cells alone, a second number may be half of a cell.
    return tokens[1:] if tokens and tokens[0][0] == "index" else tokens


def _in_roles(tokens: Tokens, roles: Mapping[str, str]) -> Tokens:
    return [(roles[kind], text) for kind, text in tokens if kind in roles]


def _chain_of_cells(line: str, tokens: Tokens, place: str) -> Trial:
    """A trial that names no actions. This reading is the last, so it says what a line lacks."""
    shape = "".join(role for role, _ in tokens)
    if _CHAIN_OF_CELLS.fullmatch(shape):
        return _chain(tokens, place, is_cut_off(line))
    has_actions = "a" in shape or "x" in shape
    if "?" in shape and (has_actions or shape.count("c") > 1):
        stray = quoted(tokens[shape.index("?")][1])
        raise InputError(f"{stray} is not a cell, a direction or a reward")
    if has_actions:
        raise InputError(
            "each move needs a cell, an action and the next cell, as in (1,1), north, (1,2), 0 "
            "or (4,3), exit, x, +1"
        )
    if shape.count("c") > 1:
        stray = quoted(tokens[f"r{shape}".index("rr")][1])
        raise InputError(f"{stray} is not a cell such as (1,1), and a reward follows its cell")
    raise InputError(
        f"{quoted(line)} is no trial, which has two cells or more, as in (1,1) -> (1,2) "
        "or (1,1), north, (1,2), 0; a comment starts with #"
    )


def _transition(tokens: Tokens, place: str) -> Trial:
    """One transition. Its reward may be written before or after the next cell."""
    trial = _chain(tokens, place, cut_off=True)
    if trial.leaves_exit:
        return trial
    reward = trial.rewards[0] if trial.payoff is None else trial.payoff
    return replace(trial, rewards=(reward,), payoff=None)


def _chain(tokens: Tokens, place: str, cut_off: bool) -> Trial:
    cells, actions, rewards = list[Cell | str](), list[str](), list[float | None]()
    leaves = False
    for role, text in tokens:
        if role == "r":
            rewards[-1] = parse_number(text)
        elif role == "x":
            leaves = True
        elif role != "c" and len(cells) > len(actions):
            actions.append(ACTION_OF[text.lower()])
        else:
            cells.append(_cell(text))
            rewards.append(None)
    moves = tuple(rewards[:-1]), tuple(actions)
    return Trial(tuple(cells), rewards[-1], cut_off and not leaves, place, *moves, leaves)


def _cell(text: str) -> Cell | str:
    if not (match := _CELL.fullmatch(text)):
        raise InputError(f"{quoted(text)} is not a cell such as (1,1)")
    x, y, bare_x, bare_y, letter = match.groups()
    if letter:
        return letter.upper()
    cell = int(x or bare_x), int(y or bare_y)
    if 0 in cell:
        raise InputError(
            f"{cell_name(cell)} is no cell: cells count from 1, with (1,1) at the bottom left"
        )
    return cell


def _check_is_not_numbered(word: str, kind: str, example: str) -> None:
    if word.isdigit():
        raise InputError(
            f"the {kind} is the number {quoted(word)}, and programs differ in how they number "
            f"{kind}s; write {example}"
        )
