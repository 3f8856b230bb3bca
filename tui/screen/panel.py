"""A `Panel`: one learner's snapshot, prepared once for all the parts of a frame."""

import numpy as np

from rl_core.arrays import shares
from rl_core.learners.parts.explanation import Update, backup, true_backup, true_chances
from tui.lab.messages import Progress, Snapshot
from tui.lab.scenario import Scenario
from tui.render.board import Board, Marks, walks_at_random
from tui.render.learner_labels import learner_labels
from tui.render.views import GREEDY, USUAL_VIEW, VIEWS, WHY, View, layer_shown, view_of

LONGEST_RANDOM_PATH = 16
"""The most moves of a random walk to draw. Any more are a tangle."""


class Panel:
    def __init__(
        self, snapshot: Snapshot, scenario: Scenario, index: int, tells_moves: bool = True
    ) -> None:
        self.snapshot, self.index = snapshot, index
        self.spec, self.world, self.error = snapshot.spec, snapshot.world, snapshot.error
        self.reading, self.run = snapshot.reading, snapshot.progress
        self.move, self.explanation = snapshot.move, snapshot.explanation
        self.view = self._view_named(scenario.view)
        self.truth = scenario.sight.truth_of(self.reading)
        self.label = learner_labels(scenario.learners, scenario.world)[index]
        self.is_answer = self.spec.kind.knows_the_answer
        """Whether it shows the exact solution, and so learns nothing."""
        self.is_secret = not scenario.sight.shows_estimates_of(self.reading)
        """Whether the learner's numbers would give the hidden truth away."""
        self.tells_moves = tells_moves
        """Whether the last move is shown: the agent, its path, and the update."""
        self.update = self._main_update() if tells_moves else None
        model = self.world.model
        s = model.state(scenario.cursor) if scenario.cursor else -1
        self.inspected = None if s < 0 or model.is_exit[s] else s
        """The state under the cursor, if it has actions."""
        self.check = self._backup_at_the_cursor()
        self.board = self._board(scenario)

    def _view_named(self, name: str) -> View:
        """A learner's own layer or a built-in view, once the snapshot has what that needs."""
        if self.reading and self.snapshot.layer and layer_shown(self.spec, self.reading, name):
            return view_of(self.snapshot.layer)
        is_to_come = name in (WHY, GREEDY) and name != self.snapshot.view  # these two solve
        return VIEWS[USUAL_VIEW if is_to_come or name not in VIEWS else name]

    def _backup_at_the_cursor(self) -> Update | None:
        """A Bellman backup of the cursor's cell for a passive learner: by its own model if it
        counts transitions, or else by the true chances if the policy is a random walk."""
        model, reading, s = self.world.model, self.reading, self.inspected
        if s is None or not (reading and reading.has_utilities and reading.passive):
            return None
        known = self.snapshot.cells.get(s)
        if known and known.chances and known.rewards is not None and known.is_counted:
            sum_of = known.rewards[0], known.chances[0], reading.u, ("M", "U")
            return backup(model, s, "R + γ Σ M U(s')", *sum_of) if reading.n[s] else None
        if not (self.truth and walks_at_random(self.world)):
            return None
        return true_backup(model, s, shares(reading.weights[s]), reading.u)

    def _main_update(self) -> Update | None:
        """The update whose equation is shown: that of the move just made, if it has one."""
        updates = () if self.is_secret else self.explanation.updates
        if not updates or self.move is None:  # a planner's last update of a cell is what stands
            return updates[-1] if updates else None
        updates = tuple(each for each in updates if not each.is_of_an_earlier_move) or updates
        own = [update for update in updates if update.written == self.move.s] or updates[:1]
        if self.move.action is not None:
            entry = self.world.model.entry("", self.move.s, self.move.action)
            own = [update for update in own if update.target.endswith(entry)] or own
        # A passive learner's last write is what the cell shows. An active learner's first is the
        # real move, and any others are replays.
        return own[-1] if self.spec.kind.passive else own[0]

    def _board(self, scenario: Scenario) -> Board:
        board, run, view = Board(self.world), self.run, self.view
        board.cursor, board.pins = scenario.cursor, scenario.pins
        if not (run and self.reading):
            return board
        board.show(self.reading, view, scenario.sight)
        if self.reading.passive and scenario.driving and not view.is_truth:
            board.hide_arrows()
        if self.snapshot.before is not None and not view.is_truth:
            board.mark_turns(self.snapshot.before, self.reading)
        board.show_route(self.reading)
        is_in_place_of_utilities = view.is_layer and not self.reading.has_utilities
        if is_in_place_of_utilities or (
            view.scale == "utility" and not (view.is_truth or view.is_layer)
        ):
            self._show_update(board, scenario)
        if not self.spec.plans and self.tells_moves and view is not VIEWS[WHY]:
            self._show_trial(board, run, scenario)
        return board

    def _show_update(self, board: Board, scenario: Scenario) -> None:
        if self.check:
            board.marks, board.learns = Marks(self.check), False
            return
        others = self.explanation.updates if self.update and len(scenario.learners) == 1 else ()
        board.marks, board.learns = Marks(self.update, others), not self.is_answer
        board.badges = self.explanation.badges if len(scenario.learners) == 1 else {}
        if (s := self.inspected) is not None and self.is_answer and self.truth:
            model = self.world.model  # show where the cell's best action leads
            chances = true_chances(model, s, np.eye(model.n_actions)[self.truth.best[s].argmax()])
            board.badges = {s2: f"{chance:.0%}" for s2, chance in chances.items() if chance < 1}

    def _show_trial(self, board: Board, run: Progress, scenario: Scenario) -> None:
        # Between trials the agent rests where it ended, unless a driver needs to see the start.
        board.agent = self.move.s2 if self.move and not scenario.driving else run.s
        board.is_under_way = run.move > 0
        is_clutter = board.route and not board.is_under_way and len(scenario.learners) > 1
        if board.sides is None and not is_clutter:  # beside a Q value, a line reads as a minus
            path = self.snapshot.path
            board.path = path[-LONGEST_RANDOM_PATH:] if board.is_random else path
