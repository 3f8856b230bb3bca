"""What one grid shows in one view, before any thought of size: numbers, colours, arrows, marks."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.learners.parts.explanation import Update
from rl_core.runs.reading import Reading
from rl_core.solver.solution import Solution
from rl_core.worlds.grid import Cell
from rl_core.worlds.model import Model
from rl_core.worlds.world import World
from tui.render import arrows, run_warnings
from tui.render.arrows import Route, Step
from tui.render.caching import once_each
from tui.render.colour_scale import Scale, amount_scale, difference_scale, utility_scale
from tui.render.number_text import round_up
from tui.render.theme import Ink, Theme
from tui.render.views import USUAL_VIEW, VIEWS, WHY, Sight, View


class Marks:
    """The cells that an update wrote and read, which take the colours of its terms."""

    def __init__(self, main: Update | None = None, updates: Sequence[Update] = ()) -> None:
        """`main` is the update whose equation is on show."""
        self.written = {u.written: u for u in (*updates, main) if u and u.written is not None}
        self.read = dict.fromkeys(main.read if main else (), "")
        self.read |= {
            s: piece.symbol for piece in (main.pieces if main else ()) for s in piece.read
        }
        """The symbol of each entry read, by state."""
        self._own = main.written if main else None

    @property
    def states(self) -> list[int]:
        return [*self.read, *self.written]

    @property
    def reads_only_its_own(self) -> bool:
        return set(self.read) == {self._own}

    def is_in_the_equation(self, s: int) -> bool:
        return s == self._own or s in self.read

    def is_read(self, s: int) -> bool:
        """A cell that the update both read and wrote counts as written."""
        return s in self.read and s != self._own

    def ink(self, theme: Theme, s: int) -> Ink | None:
        if self.is_read(s):
            return theme.read
        if s not in self.written:
            return None
        return theme.written if s == self._own else theme.also_written

    def names_action(self, model: Model, s: int, a: int, is_best: bool) -> bool:
        """Whether the mark on a state is for this action of it. A symbol with no action, such as
        U(1,2) or max Q((1,2),·), stands for the best."""
        named = model.action_named(self.read[s] if self.is_read(s) else self.written[s].target, s)
        return is_best if named is None else a == named


# Results that take a slow pass over every state. Each is computed once, and cached.


@once_each
def q_from_u(reading: Reading) -> Floats:
    return reading.model.look_ahead(reading.u)


@once_each
def untried(reading: Reading) -> Ints | None:
    """How many of each state's actions are still optimistic."""
    return None if reading.optimistic is None else reading.optimistic.sum(axis=1)


# The board.

MOST_SAMPLED = 2000


class Board:
    """A bare map, until a `show` method fills it in. Each array has an entry for each state."""

    def __init__(self, world: World) -> None:
        self.world, self.model = world, world.model
        nowhere: Bools = np.zeros(self.model.n_states, dtype=bool)
        self.numbers: Floats = np.zeros(self.model.n_states)
        self.digits = 3
        self.unit = ""
        """A word for under each number, so that it is not taken for a utility."""
        self.known: Bools = nowhere
        """Where there is a number to show."""
        self.blank = ""
        """The text for a cell with no number."""
        self.truth: Floats | None = None
        self.which_truth = ""
        """Which truth an on-policy learner is judged by, such as "for ε 0.1". See `Aim.words`."""
        self.sides: Floats | None = None
        """[state, action], in the Q view."""
        self.arrows: Ints = np.zeros(self.model.n_states, dtype=np.intp)
        """The chosen actions as bits. On a map, these are indices into `arrow_texts`."""
        self.arrow_texts = arrows.arrow_texts(world.actions) if world.has_map else []
        self._arrows_of: Reading | Solution | None = None
        """Whose arrows are shown. None if there are none, or only the greedy ones."""
        self.is_given = False
        """Whether the arrows are a policy that is followed, whatever the numbers say."""
        self.is_random = False
        """Whether a cell's arrows are equally likely, and none is a choice."""
        self.is_greedy = False
        """Whether the arrows are those of the view `greedy`, which nobody follows."""
        self.chances: Floats | None = None
        """[state, action], for a policy that learns chances."""
        self.wrong, self.turned, self.optimistic = nowhere, nowhere, nowhere
        self.untried: Ints | None = None
        """How many of each state's actions are still optimistic."""
        self.badges: Mapping[int, str] = {}
        self.marks = Marks()
        self.blamed: int | None = None
        """In the view `why`, the state whose estimate is most to blame."""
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
        self.is_still = True
        """Whether the numbers will stay as they are."""

    @property
    def is_bare(self) -> bool:
        """Whether it is a map with nothing on it, to be filled in by hand."""
        return not self.known.any() and self.blank != "·"

    @cached_property
    def sample(self) -> Floats:
        """Enough of the numbers that give cells their colours to fit a scale to."""
        floor = self.known & ~self.model.is_exit & self.model.is_on_the_map
        states = np.flatnonzero(floor if self.sides is not None else floor & ~self.optimistic)
        if len(states) > MOST_SAMPLED:
            ends = states[[self.numbers[states].argmin(), self.numbers[states].argmax()]]
            states = np.append(states[:: len(states) // MOST_SAMPLED + 1], ends)
        values = (self.numbers if self.sides is None else self.sides)[states]
        return values[np.isfinite(values)]

    @cached_property
    def scale(self) -> Scale:
        if self.view.scale == "utility":
            return utility_scale(self.sample, self.is_still)
        largest = round_up(float(abs(self.sample).max(initial=0.001)))
        if self.view.scale == "difference":
            return difference_scale(largest)
        return amount_scale(max(largest, {"count": 10, "share": 1}.get(self.view.scale, 0)))

    @property
    def has_large_numbers(self) -> bool:
        """Whether one decimal is enough. The truth counts, so that this seldom changes in a run."""
        truth = np.zeros(0) if self.truth is None else self.truth[np.isfinite(self.truth)]
        return bool(abs(truth).max(initial=self.scale.reach) >= 5)

    @property
    def has_numbers(self) -> bool:
        """Whether it is a view of numbers, even if none is known yet."""
        return bool(self.known.any()) or self.blank == "·" or self.view is VIEWS[WHY]

    @property
    def has_slipped(self) -> bool:
        """Whether the last move slipped."""
        return bool(self.path) and self.path[-1].slipped

    @property
    def has_stayed_put(self) -> bool:
        return bool(self.path) and self.path[-1].s == self.agent

    def agent_ink(self, theme: Theme) -> Ink:
        return theme.slipped if self.has_slipped else theme.agent

    def chosen(self, s: int) -> list[bool]:
        """By action: whether it has an arrow."""
        return [bool(self.arrows.item(s) >> a & 1) for a in range(self.model.n_actions)]

    def has_chosen(self, s: int) -> bool:
        """Whether the arrows are a choice: not a random walk, nor a tie of all four or more."""
        all_tie = self.arrows.item(s).bit_count() == self.model.n_actions >= 4
        return not (self.is_random or all_tie)

    def show_solution(self, truth: Solution, given: bool = True) -> None:
        """`given` says that `truth` is for the world's own policy."""
        self.title, self.numbers = VIEWS["truth"].title, truth.u
        self.known = np.ones_like(self.known)
        self._show_arrows(truth, given)

    def show_greedy(self, values: Reading | Solution) -> None:
        self.hide_arrows()
        self.arrows, self.is_greedy = arrows.greedy_arrows(values), True

    def show(self, reading: Reading, view: View, sight: Sight) -> None:
        truth = sight.truth_of(reading)
        if not sight.shows_view(view, reading):
            self.title, self.blank = "The truth is hidden.", "?"
            return
        self.view, self.which_truth = view, reading.aim.words if truth else ""
        if truth and view.is_truth:
            self.show_solution(truth, given=reading.passive)
            self.title = f"{self.title} {self.which_truth}".strip()
            return
        self.blank, self.is_still = "·", reading.is_answer
        self.title, self.numbers = view.title, view.numbers(reading)
        self.known = self.known | view.known(reading)
        is_greedy = view.is_greedy and reading.has_utilities
        if is_greedy:
            self.show_greedy(reading)
        elif sight.shows_arrows_of(reading):
            self._show_arrows(reading, given=reading.passive)
            if reading.weights.dtype != bool and not reading.passive:
                self.chances = reading.chances
        judge = None if reading.is_answer else truth
        if judge and is_greedy:
            self.wrong = arrows.wrong_greedy_arrows(reading)
        elif judge and not reading.passive:
            self.wrong = arrows.wrong_arrows(reading)
        if view.scale == "utility":
            self.truth = judge.u if judge and reading.has_error else None
            self._show_utilities(reading, truth)
            if reading.learns_exits and reading.has_utilities and not view.is_layer:
                self.exit_symbol = "U" if self.sides is None else "Q"
        elif view.scale == "count":
            self.digits = 0
        if view is VIEWS[WHY]:
            self._show_the_blame(reading)
        elif view.scale == "difference" and view.needs_truth:
            self.title = f"{self.title} {self.which_truth}".strip()

    def _show_the_blame(self, reading: Reading) -> None:
        diagnosis = reading.diagnosis
        self.title, self.blank = self.model.worded(f"{diagnosis.measure} by cell"), ""
        self.digits = 3 if self.numbers.max() < 10 else 1
        self.badges, self.blamed = diagnosis.culprit, next(iter(diagnosis.culprit), None)
        self.unit = "lost" if diagnosis.measure == "loss" else "off"

    def _show_utilities(self, reading: Reading, truth: Solution | None) -> None:
        if self.view.by_action and reading.q is not None:
            self.sides = reading.q
        elif self.view.by_action and truth and reading.has_utilities:
            self.sides, self.title = q_from_u(reading), "Q from U"
        elif self.view.by_action:
            self.title = VIEWS[USUAL_VIEW].title
        if (left := untried(reading)) is not None and not self.view.is_layer:
            self.title = "U+" if self.sides is None else "Q+"
            self.untried, self.optimistic = left, left > 0
            self.wrong = self.wrong & ~self.optimistic

    def show_route(self, reading: Reading | None = None) -> None:
        """Add the arrows' route, except over Q values or for a passive learner's given policy."""
        is_given = reading and reading.passive and not (reading.is_answer or self.view.is_truth)
        if reading and not (reading.habits.follows_its_arrows or self.view.is_truth):
            return  # a route would promise a walk that it does not take
        is_followed = not (is_given or self.is_random)
        if self._arrows_of and self.sides is None and is_followed and len(self.model.starts) == 1:
            self.route = arrows.route_by(self._arrows_of)

    def hide_arrows(self) -> None:
        self.arrows, self.is_random = np.zeros_like(self.arrows), False
        self._arrows_of = None

    def mark_turns(self, before: Ints, now: Reading) -> None:
        if self.arrows.any() and not self.is_greedy:
            self.turned = arrows.turned_since(before, now)

    def _show_arrows(self, values: Reading | Solution, given: bool) -> None:
        self.arrows, self._arrows_of = arrows.shown_arrows(values), values
        self.is_given, self.is_random = given, given and walks_at_random(self.world)


def work_out_ahead(reading: Reading, view: str) -> None:
    """Fill the caches in the worker, so that drawing a frame takes no slow pass.

    After a key that changes the view, this reading is drawn in another until the next one comes.
    """
    for name in {USUAL_VIEW, view} & VIEWS.keys():
        board = Board(reading.world)
        board.show(reading, VIEWS[name], Sight())
        board.show_route(reading)
    arrows.route_by(reading.truth)
    arrows.arrows_on_the_map(reading)
    steady = reading.steady_truth
    run_warnings.warnings_of_truth(steady, reading.passive)
    _ = steady.visited, steady.endless, reading.rms_error  # cached properties


def walks_at_random(world: World) -> bool:
    return world.policy in ("random", "neighbours")


def share_one_scale(boards: Sequence[Board]) -> None:
    """Pool the boards' colour scales, so that a colour means the same in every panel."""
    shown = [board for board in boards if board.has_numbers]
    for scale in {board.view.scale for board in shown}:
        alike = [board for board in shown if board.view.scale == scale]
        alike[0].sample = np.concatenate([board.sample for board in alike])
        for board in alike:
            board.scale = alike[0].scale
