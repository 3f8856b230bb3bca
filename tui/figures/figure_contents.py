"""The figure of a world, a solution, a run or the app's grids, and the frames of an animation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rl_core import InputError, Reading, Run, Solution, World
from rl_core.errors import unknown
from rl_core.numbers import counted
from rl_core.runs.training import Strider
from tui.figures.grid_figure import check_title, page
from tui.figures.shapes import Drawing
from tui.lab.lab import Lab
from tui.lab.messages import Progress
from tui.render.arrows import path_of
from tui.render.board import Board, share_one_scale
from tui.render.views import GREEDY, USUAL_VIEW, VIEWS, Sight, View, view_in
from tui.screen.panel import Panel

MOST_FRAMES = 40
VIEWS_OF_A_SOLUTION = (USUAL_VIEW, GREEDY, "numbers", "q", "truth")


@dataclass(frozen=True)
class Look:
    view: str = USUAL_VIEW
    title: str | None = None
    """A title to use in place of the line of settings."""
    hide_truth: bool = False
    theme: str = "light"

    def check(self, layers: Sequence[str] | None = None) -> None:
        """Refuse an impossible look. `layers` are the learner's own, or None with no learner."""
        if layers is None and self.view in VIEWS and self.view not in VIEWS_OF_A_SOLUTION:
            raise InputError(f"the view '{self.view}' is of a learner, and here there is none")
        views = VIEWS_OF_A_SOLUTION if layers is None else (*VIEWS, *layers)
        if self.view not in views:
            raise unknown("view", self.view, views)
        if self.hide_truth and self.view in VIEWS and VIEWS[self.view].needs_truth:
            raise InputError(f"the view '{self.view}' shows the truth, which is to be hidden")
        if self.theme not in ("light", "dark"):
            raise unknown("theme", self.theme, ("light", "dark"))
        check_title(self.title)

    def check_for(self, reading: Reading) -> None:
        sight = Sight(shows_truth=not self.hide_truth)
        shows_q = sight.shows_q_of(reading.q is not None) and sight.shows_estimates_of(reading)
        if self.view == "q" and not shows_q:
            raise InputError("this learner's Q comes from the true chances, which are to be hidden")

    def of(self, board: Board, caption: str = "", heading: str = "") -> Drawing:
        title = (heading or board.world.heading) if self.title is None else self.title
        return page([board], [caption], title, self.theme == "light")


def of_world(world: World, look: Look) -> Drawing:
    board = Board(world)
    board.view = VIEWS[look.view]
    return look.of(board)


def of_solution(truth: Solution, look: Look) -> Drawing:
    world = truth.world
    if look.hide_truth:
        return of_world(world, look)
    board = Board(world)
    board.view = VIEWS[look.view]
    # In Python, the best policy can be asked for in a world that has another of its own.
    is_given = world.policy == "optimal" or truth is not world.model.solutions.get("optimal")
    board.show_solution(truth, is_given)
    if board.view.by_action:
        board.show_true_q(truth)
    if board.view.is_greedy:
        board.show_greedy(truth)
    board.show_route()
    return look.of(board, "" if is_given else "under the optimal policy")


def of_reading(reading: Reading, look: Look) -> Drawing:
    return look.of(_board(reading, VIEWS[look.view], look))


def of_run(run: Run, look: Look) -> Drawing:
    return look.of(
        _board_of(run, look), _caption(run, str(run.spec)), _heading(run.whole_world, run.world)
    )


def of_screen(lab: Lab) -> Drawing:
    """The app's grids, with their agents and the marks of the last update."""
    scenario, is_alone = lab.shown, len(lab.scenario.learners) == 1
    tells_moves = is_alone or scenario.position[1] > 0
    panels = [Panel(each, scenario, i, tells_moves) for i, each in enumerate(lab.snapshots)]
    captions = []
    for panel in panels:
        if not panel.run:
            raise InputError(panel.error or "There is nothing to draw until the world is solved.")
        caption = panel.label if panel.is_answer else _caption(panel.run, panel.label)
        route = None if is_alone else panel.board.route
        captions.append(f"{caption}; route: {route.verdict}" if route else caption)
    world = scenario.panels_whole_world if is_alone else scenario.world
    title = _heading(world, world.after(scenario.position[0]))
    return page([panel.board for panel in panels], captions, title, lab.light, scenario.focus)


def of_learning(
    run: Run, until: Run, look: Look, report: Callable[[float], object] = lambda share: None
) -> list[Drawing]:
    """Frames of `run` as it advances to where `until` stands: one a move, if moves are few."""
    is_by_move = until.moves < MOST_FRAMES and not run.spec.plans
    stops = range(until.moves + 1) if is_by_move else _trials_shown(until.trials)
    boards, captions, strider = [], [], Strider()
    for stop in stops:
        if is_by_move:
            run.advance(moves=stop - run.moves)
        else:
            strider.advance(run, stop, lambda: report(run.moves / max(until.moves, 1)))
        board = _board_of(run, look)
        if is_by_move:
            move = run.last_move()
            board.agent, board.is_under_way = move.s2 if move else run.s, run.move > 0
            board.path = path_of(run, move) if board.sides is None else []
        boards.append(board)
        captions.append(_caption(run, str(run.spec)))
    share_one_scale(boards)
    for board in boards:  # share one scale, as fitting each is slow in a large world
        board.scale = boards[-1].scale
    heading = _heading(until.whole_world, until.world)
    return [look.of(*frame, heading) for frame in zip(boards, captions, strict=True)]


def _trials_shown(trials: int) -> list[int]:
    """The trials that get a frame: closer together at first, when most is learned."""
    if trials < MOST_FRAMES:
        return list(range(trials + 1))
    frames = np.arange(MOST_FRAMES)
    skipped = (trials - frames[-1]) * (frames / frames[-1]) ** 3
    return [int(trial) for trial in frames + skipped.round()]


def _board_of(run: Run, look: Look) -> Board:
    return _board(run.read(), view_in(run, look.view), look)


def _board(reading: Reading, view: View, look: Look) -> Board:
    look.check_for(reading)
    board = Board(reading.world)
    board.show(reading, view, Sight(shows_truth=not look.hide_truth))
    board.show_route(reading)
    board.numbers = board.numbers.copy()  # a layer may be the learner's own array
    return board


def _heading(first: World, last: World) -> str:
    """The settings that a run began with, and then those that have changed since."""
    began, ended = (world.heading.rpartition(": ")[2].split(", ") for world in (first, last))
    return ", ".join([first.heading, *(f"later {part}" for part in ended if part not in began)])


def _caption(run: Run | Progress, name: str) -> str:
    more = f" and {counted(run.move, 'move')}" * bool(run.move)
    return f"{name} after {counted(run.trials, run.unit)}{more}"
