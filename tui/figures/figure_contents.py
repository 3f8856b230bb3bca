"""The figure of a world, a solution, a run or the app's grids, and the frames of an animation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rl_core import InputError, Reading, Run, Solution, World, solve
from rl_core.errors import printable, unknown
from rl_core.numbers import counted
from rl_core.runs.training import Strider
from tui.figures.grid_figure import page
from tui.figures.headings import Heading, check_title, in_world, names_of, small_print
from tui.figures.shapes import Drawing
from tui.lab.lab import Lab
from tui.lab.messages import Progress
from tui.render.arrows import path_of, route_by
from tui.render.board import Board, share_one_scale, walks_at_random
from tui.render.views import GREEDY, USUAL_VIEW, VIEWS, Sight, View, view_in
from tui.render.words import capitalised
from tui.screen.panel import Panel

MOST_FRAMES = 40
VIEWS_OF_A_SOLUTION = (USUAL_VIEW, GREEDY, "numbers", "q", "truth")
_IN_FULL = {
    "utility": "Utilities",
    "true utility": "Exact utilities",
    "estimate - truth": "Estimates minus true utilities",
}


@dataclass(frozen=True)
class Look:
    view: str = USUAL_VIEW
    title: str | None = None
    """A title to use in place of gridlab's own."""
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

    def of(self, board: Board, heading: Heading, caption: str = "") -> Drawing:
        """`caption` is what still has to be said under a title of the user's own."""
        return page([board], [""], heading.titled(self.title, caption), self.theme == "light")


def of_world(world: World, look: Look) -> Drawing:
    board = Board(world)
    board.view = VIEWS[look.view]
    settings = small_print(world, (), is_given=world.policy != "optimal")
    return look.of(board, Heading(printable(f"The {world.name} world"), "", settings))


def of_solution(truth: Solution, look: Look) -> Drawing:
    world = truth.world
    if look.hide_truth:
        return of_world(world, look)
    board = Board(world)
    board.view = VIEWS[look.view]
    # In Python, the best policy can be asked for in a world that has another of its own.
    is_given = world.policy == "optimal" or truth is not world.model.own_cache.get("optimal")
    board.show_solution(truth, is_given)
    if board.view.by_action:
        board.sides, board.title = truth.q, "true Q"
    if board.view.is_greedy:
        board.show_greedy(truth)
    board.show_route()
    board.is_given = is_given and world.policy != "optimal"
    other = "A random walk" if walks_at_random(world) else "A given policy"
    heading = _heading(other if board.is_given else "The optimal policy", board)
    return look.of(board, heading, "" if is_given else "Under the optimal policy")


def of_reading(reading: Reading, look: Look) -> Drawing:
    board = _board(reading, VIEWS[look.view], look)
    return look.of(board, _heading("What was learned", board))


def of_run(run: Run, look: Look) -> Drawing:
    board = _board_of(run, look)
    return look.of(board, *_words_for(run, board, look))


def of_screen(lab: Lab) -> Drawing:
    """The app's grids, with their agents and the marks of the last update."""
    scenario, is_alone = lab.shown, len(lab.scenario.learners) == 1
    tells_moves = is_alone or scenario.position[1] > 0
    panels = [Panel(each, scenario, i, tells_moves) for i, each in enumerate(lab.snapshots)]
    world = scenario.panels_whole_world if is_alone else scenario.world
    title, captions = in_world(names_of(scenario.learners), world), []
    for panel in panels:
        if not panel.run:
            raise InputError(panel.error or "There is nothing to draw until the world is solved.")
        after, route = "" if panel.is_answer else _after(panel.run), panel.board.route
        title += after * is_alone
        caption = panel.label + after + (f"; route: {route.verdict}" if route else "")
        captions.append("" if is_alone else caption)
    boards, now = [panel.board for panel in panels], world.after(scenario.position[0])
    settings = small_print(world, scenario.learners, world.heading, now.heading)
    heading = Heading(title, _summary(boards[scenario.focus]), settings)
    share_one_scale(boards)
    return page(boards, captions, heading, focus=scenario.focus)


def of_learning(
    run: Run, until: Run, look: Look, report: Callable[[float], object] = lambda share: None
) -> list[Drawing]:
    """Frames of `run` as it advances to where `until` stands: one a move, if moves are few."""
    is_by_move = until.moves < MOST_FRAMES and not run.spec.plans
    stops = range(until.moves + 1) if is_by_move else _trials_shown(until.trials)
    boards, words, strider = [], [], Strider()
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
        words.append(_words_for(run, board, look))
    share_one_scale(boards)
    return [look.of(board, *its) for board, its in zip(boards, words, strict=True)]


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
    board.is_still = True
    board.numbers = board.numbers.copy()  # a layer may be the learner's own array
    return board


def _heading(what: str, board: Board) -> Heading:
    settings = small_print(board.world, (), is_given=board.is_given)
    return Heading(in_world(what, board.world), _summary(board), settings)


def _words_for(run: Run, board: Board, look: Look) -> tuple[Heading, str]:
    spec, summary = run.spec, _summary(board)
    settings = small_print(run.world, [spec], run.whole_world.heading, run.world.heading)
    if board.route and board.route.arrives and not look.hide_truth:
        best = route_by(solve(run.world))
        if best and best.arrives and best.verdict != board.route.verdict:
            summary += f". Its route takes {board.route.verdict}; the optimal one, {best.verdict}"
    heading = Heading(in_world(spec.title, run.world) + _after(run), summary, settings)
    return heading, printable(spec.title) + _after(run)


def _after(run: Run | Progress) -> str:
    more = f" and {counted(run.move, 'move')}" * bool(run.move)
    return f", after {counted(run.trials, run.unit)}{more}"


def _summary(board: Board) -> str:
    """What the cells and the arrows show."""
    if board.sides is not None:
        return "The value of each action" + ", on its side of the cell" * board.world.has_map
    cells = _IN_FULL.get(board.title, capitalised(board.title))
    if board.is_random or not board.arrows.any():
        return cells
    arrows = "the policy that is followed" if board.is_given else "the preferred actions"
    return f"{cells}, and {'the greedy actions' if board.is_greedy else arrows}"
