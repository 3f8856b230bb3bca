"""What one grid shows in one view, before any thought of size: numbers, shades, arrows, marks."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from rl_core.arrays import Bools, Floats, Ints, best_of
from rl_core.exact.solution import Solution
from rl_core.learning.die import as_bits
from rl_core.runs.reading import Reading
from rl_core.worlds.directions import ARROW_OF, Cell
from rl_core.worlds.values import Values
from rl_core.worlds.world import World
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
        self.neutral: Bools = nowhere
        """Where a random policy has one mark in place of its arrows."""
        self.wrong, self.turned, self.optimistic = nowhere, nowhere, nowhere
        self.badges: Mapping[int, str] = {}
        self.agent: int | None = None
        self.path: set[int] = set()
        self.cursor: Cell | None = None
        self.pins: tuple[Cell, ...] = ()
        self.view, self.title = VIEWS[USUAL_VIEW], ""
        self.low, self.high = -1.0, 1.0
        self._fit_scale(self.model.payoff)

    def show_solution(self, truth: Solution, given: bool = True) -> None:
        """`given` says that `truth` is for the world's own policy."""
        self._show_numbers(VIEWS["truth"].title, truth.u, np.ones_like(self.known))
        self._fit_scale(truth.u, self.model.payoff)
        self._show_arrows(truth, self.known, given)

    def show(self, reading: Reading, view: View, sight: Sight) -> None:
        truth = sight.truth_of(reading)
        if not sight.shows_view(view, reading):
            self.title, self.blank = "The truth is hidden.", "?"
            return
        if truth and view.is_truth:
            self.show_solution(truth, given=reading.passive)
            return
        self.view, self.blank = view, "·"
        self._show_numbers(view.title, view.numbers(reading), view.known(reading) | self.known)
        if sight.shows_arrows_of(reading):
            seen = (reading.n > 0) | (reading.u != 0) | reading.is_answer | reading.passive
            self._show_arrows(reading, seen, given=reading.passive)
        judge = None if reading.is_answer else truth
        if judge and not reading.passive:
            wrong = (reading.best & ~best_of(judge.q)).any(axis=1)
            self.wrong = wrong & (reading.n > 0) & (reading.best.sum(axis=1) < self.model.n_actions)
        if view.scale == "count":
            self.digits, self.low, self.high = 0, 0.0, max(self.numbers.max(), 1)
            return
        self.truth = judge.u if judge and reading.has_error else None
        if view.scale == "difference":
            floor = self.known & ~self.model.is_exit & np.isfinite(self.numbers)
            self.high = round_up(float(abs(self.numbers[floor]).max(initial=0.001)))
            self.low = -self.high
        else:
            self._show_utilities(reading, truth)

    def _show_utilities(self, reading: Reading, truth: Solution | None) -> None:
        self._fit_scale((truth or reading).u, self.model.payoff)
        if self.view.by_action and reading.q is not None:
            self.sides = reading.q
        elif self.view.by_action and truth and reading.has_utilities:
            self.sides, self.title = self.model.look_ahead(reading.u), "Q from U"
        else:
            self.title = VIEWS[USUAL_VIEW].title
        if reading.optimistic is not None:
            self.title = "U+" if self.sides is None else "Q+"
            self.optimistic = np.asarray(reading.optimistic.any(axis=1))
            self.wrong = self.wrong & ~self.optimistic

    def hide_arrows(self) -> None:
        self.arrows, self.neutral = np.zeros_like(self.arrows), np.zeros_like(self.neutral)

    def mark_turns(self, before: Arrows, now: Reading) -> None:
        """Mark the arrows that differ between two readings, whose maps may differ too."""
        if before.state_at.shape == self.model.state_at.shape and self.arrows.any():
            was = before.state_at[self.model.state_at >= 0]
            self.turned = (was >= 0) & (before.best[was] != now.best).any(axis=1)

    def shades(self, values: Floats, steps: int) -> Ints:
        """Indices into a ramp. Only a value that rounds to 0 gets the middle one."""
        half = steps // 2
        size = np.nan_to_num(values / np.where(values < 0, -self.low or 1, self.high))
        level = np.ceil(np.minimum(abs(size), 1) * half - 1e-9) * (abs(values) >= 5e-4)
        return np.asarray(half + np.copysign(level, size), dtype=np.intp)

    def _show_numbers(self, title: str, numbers: Floats, known: Bools) -> None:
        self.title, self.numbers, self.known = title, numbers, known

    def _show_arrows(self, values: Values, where: Bools, given: bool) -> None:
        bits = as_bits(values.best)
        acts = ~self.model.is_exit
        if any(special.jump_to for special in self.world.cells.values()):
            acts &= (self.model.dest != self.model.dest[:, :1]).any(axis=1)  # a jump has no choice
        self.arrows = np.where(where & acts, bits, 0)
        if given and self.world.policy in ("random", "neighbours"):
            self.neutral = acts

    def _fit_scale(self, *values: Floats) -> None:
        """Each sign has its own reach, so that a -100 pit does not wash out a +1 prize."""
        pooled = np.concatenate(values)
        finite = pooled[np.isfinite(pooled)]
        low, high = float(finite.min(initial=0)), float(finite.max(initial=0))
        self.low, self.high = low or -high or -1.0, high or -low or 1.0
