"""One line of given trials: a chain of cells, or transitions such as `(3,2), north, (3,3), 0`."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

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
_AROUND_A_REWARD = f"{SEPARATORS}\N{NO-BREAK SPACE}→{LINK}_:$(){{}}[]"
_REWARD_LABEL = re.compile(r"^(r|reward)\s?=", re.IGNORECASE)
_CUT_OFF = ("...", "…")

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
    r"(?P<exit>exit\b(?:[^\w+.]*?(?:x|t|done|end|terminal)\b)?)"
    r"|(?P<label>\b(?:s'?|a|r|state|action|reward)\s?=)"
    r"|(?P<word>[a-z]{2,}(?:-[a-z]{2,})?|[↑↗↘↓↙←↖○^<>])"
    rf"|(?P<cell>{_CELL.pattern})"
    r"|(?P<reward>[+-]?\.?\d(?:[\d./]|,\d|e[+-]?\d)*+)"
    r"|(?P<right>(?<=[,;\t\[(\"'-]) *→(?= *[,;\t\])\"'⟶-])|(?<=[→⟶]) *→(?= *[→⟶]))"
    r"|(?P<arrow>→)"
    r"|(?P<link>⟶)"
    r"|(?P<other>[^\s,;\"'_:$(){}\[\]|/.…-])",
    re.IGNORECASE,
)
# A line's shape has a letter for each token: a cell, an action, a letter that may be either, a
# reward, or the move out of an exit.
_TRANSITION = re.compile(r"[cl](?:[al]r[cl]|[al][cl]r?|xr?|rx)")
_CHAIN = re.compile(r"[cl](?:(?:r[al]|[al]r?)[cl])*+(?:rx|xr?|r)?")


class _Token(NamedTuple):
    kind: str
    text: str


def chain_of_cells(line: str, place: str) -> Trial:
    """A trial that names no actions."""
    cells: list[Cell | str] = []
    gaps, end = [], 0
    for match in _CELL.finditer(line):
        cells.append(_cell(match))
        gaps.append(line[end : match.start()])
        end = match.end()
    if len(cells) < 2:
        raise InputError(
            f"{quoted(line)} is no trial, which has two cells or more, as in (1,1) -> (1,2) "
            "or (1,1), north, (1,2), 0; a comment starts with #"
        )
    # A sheet may number its trials in a column of their own.
    if (opening := gaps[0].strip(_AROUND_A_REWARD)) and not opening.isdigit():
        raise InputError(f"{quoted(opening)} is not a cell such as (1,1)")
    rewards = tuple(map(_reward, gaps[1:]))
    last = _reward(line[end:].rstrip(_AROUND_A_REWARD).rstrip(".…"))
    return Trial(tuple(cells), last, is_cut_off(line), place, rewards)


def with_actions(line: str, place: str, arrows_are_actions: bool) -> tuple[list[Trial], bool]:
    """A chain, or each transition as a trial of its own, and whether they are transitions.

    The list is empty if the line does not name an action for each move.
    """
    tokens, has_links = _tokens(line, arrows_are_actions)
    shape = "".join(token.kind for token in tokens)
    found = list(_TRANSITION.finditer(shape))
    if not has_links and found and "".join(match[0] for match in found) == shape:
        return [_transition(tokens[match.start() : match.end()], place) for match in found], True
    if _CHAIN.fullmatch(shape) and len(shape.replace("r", "")) > 1:
        return [_chain(tokens, place, is_cut_off(line))], False
    return [], False


def names_an_action(line: str) -> bool:
    """Whether the line surely names an action. A single letter or a `→` is not enough."""
    words = re.findall("[a-z]{2,}|[↑↗↘↓↙←↖]", line.lower())
    return any(word in ACTION_OF or word == "exit" for word in words)


def fault_in(line: str) -> InputError:
    """The error for a line that names an action, but cannot be read."""
    for token in _tokens(line, False)[0]:
        if token.kind == "?":
            return InputError(f"{quoted(token.text)} is not a cell, a direction or a reward")
    return InputError(
        "each move needs a cell, an action and the next cell, as in (1,1), north, (1,2), 0 "
        "or (4,3), exit, x, +1"
    )


def _tokens(line: str, arrows_are_actions: bool) -> tuple[list[_Token], bool]:
    tokens, has_links = list[_Token](), False
    for match in _TOKEN.finditer(line):
        group, text = match.lastgroup, match[0].strip()
        is_direction = text.lower() in ACTION_OF
        if group == "link" or (group == "arrow" and not arrows_are_actions):
            has_links = True
        elif group == "cell" and text[0].isdigit() and _has_cells_in_other_forms(tokens):
            tokens.append(_Token("r", text))  # 0,5 with a decimal comma
        elif group == "cell":
            tokens.append(_Token("l" if is_direction else "c", text))
        elif group in ("exit", "reward"):
            tokens.append(_Token("x" if group == "exit" else "r", text))
        elif group != "label":
            tokens.append(_Token("a" if is_direction else "?", text))
    while tokens and tokens[0].kind == "r" and tokens[0].text.isdigit():  # a sheet's row number
        del tokens[0]
    return tokens, has_links


def _has_cells_in_other_forms(tokens: list[_Token]) -> bool:
    """Whether the line's first cell is in another form than a bare pair such as 3,2."""
    first = next((token.text for token in tokens if token.kind in "cl"), "")
    return bool(first) and not first[0].isdigit()


def _transition(tokens: list[_Token], place: str) -> Trial:
    """One transition. Its reward may be written before or after the next cell."""
    trial = _chain(tokens, place, cut_off=True)
    if trial.leaves_exit:
        return trial
    reward = trial.rewards[0] if trial.payoff is None else trial.payoff
    return replace(trial, rewards=(reward,), payoff=None)


def _chain(tokens: list[_Token], place: str, cut_off: bool) -> Trial:
    cells, actions, rewards = list[Cell | str](), list[str](), list[float | None]()
    for kind, text in tokens:
        if kind == "r":
            rewards[-1] = parse_number(text)
        elif kind != "x" and len(cells) > len(actions):
            actions.append(ACTION_OF[text.lower()])
        elif match := _CELL.fullmatch(text):
            cells.append(_cell(match))
            rewards.append(None)
    leaves = any(token.kind == "x" for token in tokens)
    moves = tuple(rewards[:-1]), tuple(actions)
    return Trial(tuple(cells), rewards[-1], cut_off and not leaves, place, *moves, leaves)


def _cell(match: re.Match[str]) -> Cell | str:
    x, y, bare_x, bare_y, letter = match.groups()
    if letter:
        return letter.upper()
    cell = int(x or bare_x), int(y or bare_y)
    if 0 in cell:
        raise InputError(
            f"{cell_name(cell)} is no cell: cells count from 1, with (1,1) at the bottom left"
        )
    return cell


def parse_cell(text: str) -> Cell | str:
    if not (match := _CELL.fullmatch(text)):
        raise InputError(f"{quoted(text)} is not a cell such as (1,1)")
    return _cell(match)


def parse_action(text: str) -> str:
    if text.lower() not in ACTION_OF:
        raise InputError(f"{quoted(text)} is not a direction such as up, north or ↑")
    return ACTION_OF[text.lower()]


def is_cut_off(line: str) -> bool:
    return line.rstrip(_AROUND_A_REWARD).endswith(_CUT_OFF)


@lru_cache(maxsize=256)
def _reward(gap: str) -> float | None:
    """What is written after a cell, as in `-.04`, `_{-.04}`, `[r=-0.04]` or `→ -1`."""
    text = _REWARD_LABEL.sub("", gap.strip().strip(_AROUND_A_REWARD))
    if not text:
        return None
    if not re.fullmatch(r"\s*[+-]?[\d.,/e+-]*\d\.?", text, re.IGNORECASE):
        raise InputError(f"{quoted(text)} is not a cell such as (1,1), a direction or a reward")
    return parse_number(text)
