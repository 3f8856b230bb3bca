"""What one grid shows in one view, before any thought of size: numbers, colours, arrows, marks."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

import numpy as np

from rl_core.arrays import Bools, Floats, Ints, best_of
from rl_core.exact.solution import Solution
from rl_core.learning.die import as_bits
from rl_core.runs.reading import Reading
from rl_core.worlds.directions import ARROW_OF, Cell
from rl_core.worlds.values import Values
from rl_core.worlds.world import World
from tui.draw.grid.marks import Marks
from tui.draw.grid.route import Route, Step, route_of
from tui.draw.grid.scale import Scale, amount_scale, difference_scale, utility_scale
from tui.draw.statistics import round_up
from tui.state.arrows import Arrows
from tui.state.sight import Sight
from tui.state.views import USUAL_VIEW, VIEWS, View


@cache
def arrow_texts(actions: tuple[str, ...]) -> list[str]:
    """For each set of these actions, as bits."""
    return [
        "".join(ARROW_OF[name] for bit, name in enumerate(actions) if bits >> bit & 1)
        for bits in range(1 << len(actions))
    ]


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
        self.arrow_texts = arrow_texts(world.actions)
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
        self.expected = truth.u[~self.model.is_exit & self.model.is_on_the_map]
        self._show_arrows(truth, self.known, given)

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
            seen = (reading.n > 0) | (reading.u != 0) | reading.is_answer | reading.passive
            self._show_arrows(reading, seen, given=reading.passive)
            if reading.weights.dtype != bool and not reading.passive:
                self.chances = reading.chances
        judge = None if reading.is_answer else truth
        if judge and not reading.passive:
            wrong = (reading.best & ~best_of(judge.q)).any(axis=1)
            self.wrong = wrong & (reading.n > 0) & (reading.best.sum(axis=1) < self.model.n_actions)
        if view.scale == "utility":
            self.truth = judge.u if judge and reading.has_error else None
            self._show_utilities(reading, truth)
            if reading.learns_exits and reading.has_utilities and not view.is_layer:
                self.exit_symbol = "U" if self.sides is None else "Q"
        else:
            self.digits = 0 if view.scale == "count" else self.digits
            floor = self.known & ~self.model.is_exit & np.isfinite(self.numbers)
            self.expected = self.numbers[floor]

    def _show_utilities(self, reading: Reading, truth: Solution | None) -> None:
        if self.view.by_action and reading.q is not None:
            self.sides = reading.q
        elif self.view.by_action and truth and reading.has_utilities:
            self.sides, self.title = self.model.look_ahead(reading.u), "Q from U"
        elif self.view.by_action:
            self.title = VIEWS[USUAL_VIEW].title
        if truth:
            self._expect(truth)
        if reading.optimistic is not None and not self.view.is_layer:
            self.title = "U+" if self.sides is None else "Q+"
            self.optimistic = np.asarray(reading.optimistic.any(axis=1))
            self.wrong = self.wrong & ~self.optimistic
            self.untried = reading.optimistic.sum(axis=1)

    def _expect(self, truth: Solution) -> None:
        occurs = truth.reachable & ~self.model.is_exit & np.isfinite(truth.u)
        self.expected = truth.u[occurs]
        if self.sides is not None and occurs.any():
            # A fall from the cliff is simply darkest, and takes no steps from the other values.
            self.expected = np.maximum(
                truth.q[occurs], 2 * self.expected.min() - self.expected.max()
            ).ravel()

    def show_route(self, reading: Reading | None = None) -> None:
        """Not over Q values, nor for the policy that a passive learner is merely given."""
        is_given = reading and reading.passive and not (reading.is_answer or self.view.is_truth)
        if self.sides is None and not (is_given or self.is_random) and len(self.model.starts) == 1:
            self.route = route_of(self.world, self.arrows | self._jumps())

    def hide_arrows(self) -> None:
        self.arrows, self.is_random = np.zeros_like(self.arrows), False

    def mark_turns(self, before: Arrows, now: Reading) -> None:
        """Mark the arrows that differ between two readings, whose maps may differ too."""
        if before.state_at.shape == self.model.state_at.shape and self.arrows.any():
            was = self.model.by_state(before.state_at)
            self.turned = (
                (was >= 0) & self.model.is_on_the_map & (before.best[was] != now.best).any(axis=1)
            )

    def _show_numbers(self, title: str, numbers: Floats, known: Bools) -> None:
        self.title, self.numbers, self.known = title, numbers, known

    def _show_arrows(self, values: Values, where: Bools, given: bool) -> None:
        self.arrows = np.where(
            where & ~(self.model.is_exit | self._jumps()), as_bits(values.best), 0
        )
        self.is_random = given and walks_at_random(self.world)

    def _jumps(self) -> Bools | bool:
        """Where there is no choice to show, as every action leads to the same cell."""
        if not any(special.jump_to for special in self.world.cells.values()):
            return False
        return np.asarray((self.model.dest == self.model.dest[:, :1]).all(axis=1))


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
