"""What a cell says, and in which inks. The screen and the figures decide only where it goes."""

from collections.abc import Iterator
from typing import NamedTuple

from rl_core.worlds.grid import ARROW_OF, START, STEP_OF, Cell, Mark, Special, cell_name, mark_text
from rl_core.worlds.world import World
from tui.render.board import Board
from tui.render.canvas import Span, in_width
from tui.render.grid.big_glyphs import HOLLOW, SMALL, SOLID
from tui.render.grid.geometry import Detail
from tui.render.grid.window import GLYPH_OF, Fills, Ground, Window
from tui.render.number_text import fitted
from tui.render.theme import Ink, Theme

LIKELY, UNLIKELY = 0.5, 0.05
WRONG = "✕"
"""Marks a named action that is not the best, as a hollow arrow does on a map."""


class Arrow(NamedTuple):
    action: str
    glyphs: dict[str, str]
    """SOLID, HOLLOW or SMALL."""
    is_best: bool
    chance: float | None = None


class Contents:
    """Of state `s`, whose cell has the colours `ink`. A `room` is a width in characters."""

    def __init__(
        self, board: Board, theme: Theme, detail: Detail, s: int, ground: Ground, ink: Ink
    ) -> None:
        self.board, self.theme, self.detail = board, theme, detail
        self.s, self.ground, self.ink = s, ground, ink
        self.mark = board.marks.ink(theme, s)
        """The ink of its term in the equation, if the last update wrote or read it."""
        self.is_known: bool = board.known.item(s)
        self.number_ink = ink.strong() if self.is_known else ink
        self.is_split = board.sides is not None and self.is_known and ground == Ground.FLOOR
        """Whether it has a value for each action."""

    def number(self, room: int) -> str:
        board, s, digits = self.board, self.s, self.detail.digits
        if s == board.blamed and not (self.is_known and room >= 6):
            arrow = board.badges.get(s, "")[:1]  # a quiz's question clears the badges
            return f"{arrow}?" if arrow in ARROW_OF.values() else "?"
        if not self.is_known:
            return board.blank
        if board.chances is not None and board.view.scale == "share":
            return f"{board.numbers[s]:.0%}"
        if board.view.scale == "difference" and board.numbers[s] > 0:
            return "+" + fitted(board.numbers[s], room - 1, digits)
        return fitted(board.numbers.item(s), room, digits)

    def number_and_note(
        self, room: int, note_room: int, plain: Ink, has_two_rows: bool = True
    ) -> tuple[Span, Span]:
        """The number is in `plain` unless an update marks it. If that wrote the value of another
        action than the cell shows, this value gets the mark, and a row of its own if there is one.
        """
        if self.mark and (other := self._other_action_written(note_room)):
            written = other, self.mark
            return ((self.number(room), plain), written) if has_two_rows else (written, ("", plain))
        note = self._note(note_room) if self.detail.notes else ("", self.ink)
        return (self.number(room), self.mark or plain), note

    def _other_action_written(self, room: int) -> str:
        board, s = self.board, self.s
        update = board.marks.written.get(s)
        if not (update and update.target.startswith("Q")):
            return ""
        if board.marks.is_read(s) or update.value == board.numbers[s]:
            return ""
        if (a := board.model.action_named(update.target, s)) is None:
            return ""
        name = board.model.arrow(a, s)
        if not board.model.has_map:
            name = f"{name[: room - 5]} "
        elif room >= 8:
            name = f"{update.target.partition('(')[0]}{name} "
        return name + fitted(update.value, room - len(name))

    def _note(self, room: int) -> Span:
        board, s, ink, digits = self.board, self.s, self.ink, self.detail.digits
        badge = board.badges.get(s, "")
        if board.unit and self.is_known and not badge:
            return board.unit, ink
        if board.untried is not None and board.untried[s]:
            badge = f"{board.untried[s]} to try"
        if badge and len(badge) <= room:
            return badge, ink.strong()
        if board.truth is None or room < 6:
            return "", ink
        if self.detail.labels_truth:
            return f"true {fitted(board.truth[s], room - 5, digits)}", ink
        return f"({fitted(board.truth[s], room - 2, digits)})", ink

    def padded(self, span: Span, room: int) -> Span:
        """A number with a space on each side, so that a mark on it is wide enough to see."""
        text, ink = span
        if not text or len(text) + 2 > room:
            return span
        is_bracketed = ink == self.theme.read and not self.theme.colours
        return f"[{text}]" if is_bracketed else f" {text} ", ink

    def exit_spans(self, room: int, has_note: bool) -> tuple[Span, Span, Span]:
        """An exit's sign, payoff and note."""
        board, s, ink, mark = self.board, self.s, self.ink, self.mark
        sign_ink = payoff_ink = ink.strong()
        note = board.badges.get(s, "exit"), ink
        if board.view.scale == "count" and not board.view.is_layer:
            note = f"{board.numbers[s]:,.0f} {board.title}", ink
        if board.exit_symbol:  # it is the estimate that an update reads and writes, not the payoff
            symbol = f"{board.exit_symbol} " * (room >= 7)
            note = symbol + fitted(board.numbers[s], min(room, 6)), mark or ink
        if mark and board.world.rewards == "leaving" and not board.exit_symbol:
            payoff_ink = mark
        elif mark and not has_note:
            sign_ink = mark
        elif mark and not board.exit_symbol:  # the payoff came as the move's reward
            note = "U = 0", mark
        payoff = payoff_text(board, s, self.ground, room)
        return (GLYPH_OF[self.ground], sign_ink), (payoff, payoff_ink), note

    # Its actions.

    def arrows(self) -> Iterator[Arrow]:
        board, s = self.board, self.s
        if not (bits := board.arrows.item(s)):
            return
        glyphs = SMALL if not board.has_chosen(s) else HOLLOW if board.wrong[s] else SOLID
        for a, action in enumerate(board.world.actions):
            is_best = bool(bits >> a & 1)
            if board.chances is not None and (chance := board.chances[s, a]) >= UNLIKELY:
                yield Arrow(action, SOLID if chance > LIKELY else SMALL, is_best, chance)
            elif is_best:
                yield Arrow(action, glyphs, is_best)

    def arrow_ink(self, under: Ink) -> Ink:
        board, s = self.board, self.s
        if board.turned[s]:
            return self.theme.selected
        if board.wrong[s] and self.theme.ascii:  # ASCII has no hollow arrows
            return under.inverted()
        return under.strong() if self.is_known and not board.is_random else under

    def action_values(self, is_inverted: bool = False) -> list[tuple[float, Ink]]:
        """Each action's value, on its own colour. A chosen one is bold, or else `is_inverted`."""
        board, s, values = self.board, self.s, []
        assert board.sides is not None
        chosen, has_chosen = board.chosen(s), board.has_chosen(s)
        for a, value in enumerate(board.sides[s].tolist()):
            ink = board.scale.ink_of(self.theme, value)
            if self.mark and board.marks.names_action(board.model, s, a, chosen[a]):
                ink = self.mark
            elif chosen[a] and has_chosen:
                ink = ink.inverted() if is_inverted else ink.strong()
            values.append((value, ink))
        return values

    def side_inks(self) -> dict[str, Ink]:
        """The ink for each direction's side of the cell. Those that are not actions look empty."""
        board = self.board
        assert board.sides is not None
        own = [board.scale.ink_of(self.theme, value) for value in board.sides[self.s].tolist()]
        inks = dict.fromkeys(STEP_OF, self.theme.empty[0])
        return inks | dict(zip(board.world.actions, own, strict=True))

    # In a world without a map, a state is a box with its name at the top.

    def rows_under_name(self, room: int, rows: int) -> list[Span]:
        board = self.board
        if self.ground == Ground.EXIT:
            has_number = board.exit_symbol or board.view.scale == "count" or self.mark
            number = self.number(room) if has_number else "", self.mark or self.ink
            return [number, ("exit", self.ink)]
        if self.is_split:
            return self._named_values(room, rows)
        number, note = self.number_and_note(room - 2, room, self.number_ink, rows > 2)
        choice = self._named_choice(room), self.arrow_ink(self.ink)
        return [self.padded(number, room), choice, note][:rows]

    def _named_choice(self, room: int) -> str:
        board, s = self.board, self.s
        chosen, sign = board.chosen(s), f"{WRONG} " * bool(board.wrong[s])
        if board.is_random and any(chosen):
            return "at random" if room >= 9 else "random"
        text = sign + board.model.arrows(chosen, s)
        if sum(chosen) > 1 and len(text) > room:
            first = f"{sign}{board.model.arrow(chosen.index(True), s)}/…"
            return "any" if all(chosen) else first
        chance = "" if board.chances is None or not text else f" {board.chances[s].max():.0%}"
        return text + chance * (len(text + chance) <= room)

    def _named_values(self, room: int, rows: int) -> list[Span]:
        """A row for each action. If there are too few rows, the best."""
        board, s, values = self.board, self.s, self.action_values()
        chosen, spans = board.chosen(s), []
        for a in sorted(sorted(range(len(values)), key=lambda a: -values[a][0])[:rows]):
            value, ink = values[a]
            sign = (WRONG if board.wrong[s] else "•") if chosen[a] and board.has_chosen(s) else " "
            number = fitted(value, 6, 3 if room > 16 else 2)
            name = in_width(board.model.arrow(a, s), room - len(number) - 2)
            spans.append((f"{sign}{name} {number}", ink))
        return spans


def contents_in(
    window: Window, fills: Fills, board: Board, theme: Theme, detail: Detail
) -> Iterator[tuple[Cell, Contents]]:
    """Each cell in view that has a state."""
    there = window.states >= 0
    by_cell = (part[there].tolist() for part in (window.states, window.grounds, fills.indices))
    for cell, s, ground, fill in zip(window.cells_where(there), *by_cell, strict=True):
        yield cell, Contents(board, theme, detail, s, ground, fills.inks[fill])


# What the map itself says of a cell.


def payoff_text(board: Board, s: int, ground: Ground, room: int) -> str:
    """An exit's payoff as text, or "goal" for a goal that pays the same as any move."""
    world, payoff = board.world, board.model.payoff[s]
    if ground == Ground.GOAL and world.rewards == "entering" and payoff == world.step_reward:
        return "goal" * (room >= 4)
    return mark_text(payoff) if len(mark_text(payoff)) <= room else fitted(payoff, room)


def tag_text(world: World, cell: Cell, room: int) -> str:
    """As much of the cell's meaning as fits. A' is where the jump from A lands."""
    special, letter = world.special(cell), str(world[cell])
    if cell in world.letter_at and not special:
        return world.letter_at[cell]
    if letter == START:
        return "start" if room >= 6 else START
    if special is None:
        jumps = (name for name, other in world.cells.items() if other.jump_to == cell)
        return next((f"{name}'" for name in jumps if name in world.marks), "")
    if (reward := _own_reward(special)) is None:
        return letter
    paid = letter + mark_text(reward)
    forms = [f"{paid} to {cell_name(special.jump_to)}"] if special.jump_to else []
    return next((form for form in (*forms, paid) if len(form) <= room), letter)


def tag_ink(theme: Theme, world: World, mark: Mark) -> Ink | None:
    """That of a goal or a hazard, for a lettered cell that pays more or less than plain floor."""
    special = world.cells.get(mark) if isinstance(mark, str) and mark != START else None
    reward = _own_reward(special) if special else None
    if reward is None or reward == world.step_reward:
        return None
    return theme.goal if reward > world.step_reward else theme.hazard


def _own_reward(special: Special) -> float | None:
    """A cell's own reward, or the largest in size if its outcomes have their own."""
    rewards = (special.reward, *(outcome.reward for outcome in special.outcomes))
    return max((reward for reward in rewards if reward is not None), key=abs, default=None)
