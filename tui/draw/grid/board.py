"""What one grid shows in one view, before any thought of size: numbers, colours, arrows, marks."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.exact.solution import Solution
from rl_core.runs.reading import Reading
from rl_core.worlds.directions import Cell
from rl_core.worlds.world import World
from tui.draw.grid.marks import Marks
from tui.draw.grid.scale import Scale, amount_scale, difference_scale, utility_scale
from tui.draw.statistics import round_up
from tui.state import arrows, survey
from tui.state.route import Route, Step
from tui.state.sight import Sight
from tui.state.views import USUAL_VIEW, VIEWS, View


class Board:
    """Each array has an entry for each state. A new board is a bare map."""

    def __init__(self, world: World) -> None:
        self.world, self.model = world, world.model
        nowhere: Bools = np.zeros(self.model.n_states, dtype=bool)
        self.numbers: Floats = np.zeros(self.model.n_states)
        self.digits = 3
        self.known: Bools = nowhere
        """Where there is a number to show."""
        self.blank = ""
        """What stands where there is none."""
        self.truth: Floats | None = None
        self.sides: Floats | None = None
        """[state, action], in the Q view."""
        self.arrows: Ints = np.zeros(self.model.n_states, dtype=np.intp)
        """Indices into `arrow_texts`."""
        self.arrow_texts = arrows.arrow_texts(world.actions)
        self._arrows_of: Reading | Solution | None = None
        self.is_random = False
        """Whether a cell's arrows are equally likely, and none is a choice."""
        self.chances: Floats | None = None
        """[state, action], for a policy that learns chances."""
        self.wrong, self.turned, self.optimistic = nowhere, nowhere, nowhere
        self.untried: Ints | None = None
        """How many of each state's actions are still optimistic."""
        self.badges: Mapping[int, str] = {}
        self.marks = Marks()
        self.agent: int | None = None
        self.path: list[Step] = []
        self.is_under_way = False
        """Whether the path is of a trial that has not ended."""
        self.learns = True
        self.exit_symbol = ""
        """Q or U, where the exits' numbers are estimates that are being learned."""
        self.route: Route | None = None
        self.cursor: Cell | None = None
        self.pins: tuple[Cell, ...] = ()
        self.view, self.title = VIEWS[USUAL_VIEW], ""
        self.expected: Floats = _bounds_from_the_map(world)
        """The numbers that its colours are for. They do not change during a run."""

    @cached_property
    def scale(self) -> Scale:
        if self.view.scale == "utility":
            return utility_scale(self.expected)
        largest = round_up(float(abs(self.expected).max(initial=0.001)))
        if self.view.scale == "difference":
            return difference_scale(largest)
        return amount_scale(max(largest, {"count": 10, "share": 1}.get(self.view.scale, 0)))

    @property
    def has_slipped(self) -> bool:
        """In the last move."""
        return bool(self.path) and self.path[-1].slipped

    @property
    def has_stayed_put(self) -> bool:
        return bool(self.path) and self.path[-1].s == self.agent

    def has_chosen(self, s: int) -> bool:
        """Not where all of four or more actions tie."""
        all_tie = self.arrows.item(s) == len(self.arrow_texts) - 1 and self.model.n_actions >= 4
        return not (self.is_random or all_tie)

    def show_solution(self, truth: Solution, given: bool = True) -> None:
        """`given` says that `truth` is for the world's own policy."""
        self._show_numbers(VIEWS["truth"].title, truth.u, np.ones_like(self.known))
        self.expected = survey.all_utilities(truth)
        self._show_arrows(truth, given)

    def show_true_q(self, truth: Solution) -> None:
        self.sides, self.title = truth.q, "true Q"
        self._expect(truth)

    def show(self, reading: Reading, view: View, sight: Sight) -> None:
        truth = sight.truth_of(reading)
        if not sight.shows_view(view, reading):
            self.title, self.blank = "The truth is hidden.", "?"
            return
        self.view = view
        if truth and view.is_truth:
            self.show_solution(truth, given=reading.passive)
            return
        self.blank = "·"
        self._show_numbers(view.title, view.numbers(reading), view.known(reading) | self.known)
        if sight.shows_arrows_of(reading):
            self._show_arrows(reading, given=reading.passive)
            if reading.weights.dtype != bool and not reading.passive:
                self.chances = reading.chances
        judge = None if reading.is_answer else truth
        if judge and not reading.passive:
            self.wrong = arrows.wrong_arrows(reading)
        if view.scale == "utility":
            self.truth = judge.u if judge and reading.has_error else None
            self._show_utilities(reading, truth)
            if reading.learns_exits and reading.has_utilities and not view.is_layer:
                self.exit_symbol = "U" if self.sides is None else "Q"
        else:
            self.digits = 0 if view.scale == "count" else self.digits
            floor = self.known & ~self.model.is_exit & np.isfinite(self.numbers)
            self.expected = survey.sampled(self.numbers[floor])

    def _show_utilities(self, reading: Reading, truth: Solution | None) -> None:
        if self.view.by_action and reading.q is not None:
            self.sides = reading.q
        elif self.view.by_action and truth and reading.has_utilities:
            self.sides, self.title = survey.q_from_u(reading), "Q from U"
        elif self.view.by_action:
            self.title = VIEWS[USUAL_VIEW].title
        if truth:
            self._expect(truth)
        if (untried := survey.untried(reading)) is not None and not self.view.is_layer:
            self.title = "U+" if self.sides is None else "Q+"
            self.untried, self.optimistic = untried, untried > 0
            self.wrong = self.wrong & ~self.optimistic

    def _expect(self, truth: Solution) -> None:
        self.expected = (survey.usual_utilities if self.sides is None else survey.usual_q)(truth)

    def show_route(self, reading: Reading | None = None) -> None:
        """Not over Q values, nor for the policy that a passive learner is merely given."""
        is_given = reading and reading.passive and not (reading.is_answer or self.view.is_truth)
        if self.sides is None and not (is_given or self.is_random) and len(self.model.starts) == 1:
            self.route = (
                arrows.route_by(self._arrows_of)
                if self._arrows_of
                else arrows.route_along(self.world, self.arrows)
            )

    def hide_arrows(self) -> None:
        self.arrows, self.is_random = np.zeros_like(self.arrows), False
        self._arrows_of = None

    def mark_turns(self, before: arrows.Arrows, now: Reading) -> None:
        if self.arrows.any():
            self.turned = arrows.turned_since(before, now)

    def _show_numbers(self, title: str, numbers: Floats, known: Bools) -> None:
        self.title, self.numbers, self.known = title, numbers, known

    def _show_arrows(self, values: Reading | Solution, given: bool) -> None:
        self.arrows, self._arrows_of = arrows.shown_arrows(values), values
        self.is_random = given and walks_at_random(self.world)


def walks_at_random(world: World) -> bool:
    return world.policy in ("random", "neighbours")


def share_one_scale(boards: Sequence[Board]) -> None:
    """So that a colour means the same in every panel."""
    shown = [board for board in boards if board.known.any() or board.blank == "·"]
    for scale in {board.view.scale for board in shown}:
        alike = [board for board in shown if board.view.scale == scale]
        pooled = np.concatenate([board.expected for board in alike])
        for board in alike:
            board.expected = pooled


def _bounds_from_the_map(world: World) -> Floats:
    """A guess that gives nothing away, for when the truth is hidden."""
    payoffs = [mark for mark in world.marks if not isinstance(mark, str)]
    prizes = [max(world.reward_of(special), 0) for special in world.cells.values()]
    ends = [0, *payoffs, *prizes, world.step_reward * (world.width + world.height)]
    return np.array([min(ends), max(ends)], float)
