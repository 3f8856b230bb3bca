"""What the keys do that change the view, the chart and the cursor."""

from rl_core.errors import InputError
from rl_core.worlds.grid import STEP_OF
from tui.lab.lab import Lab
from tui.lab.prompts import Editor
from tui.lab.scenario import usual_chart
from tui.limits import MAX_PINS
from tui.render.grid.geometry import extent
from tui.render.grid.whole_grid import inside_axes
from tui.render.views import CHARTS, GREEDY, USUAL_VIEW, VIEWS, WHY
from tui.screen.whole_screen import cells_suit_numbers, layout_now


def next_view(lab: Lab) -> None:
    """Go to the next view, skipping those that are hidden or would show nothing new."""
    scenario = lab.scenario
    skipped = [name for name, view in VIEWS.items() if not scenario.sight.shows_view(view)]
    if all(spec.kind.knows_the_answer for spec in scenario.learners):
        skipped += [name for name, view in VIEWS.items() if view.needs_truth]
    if not scenario.sight.shows_q_of(any(spec.keeps_q for spec in scenario.learners)):
        skipped += [name for name, view in VIEWS.items() if view.by_action]
    if not any(spec.plans and spec.kind.passive for spec in scenario.learners):
        skipped.append(GREEDY)
    if cells_suit_numbers(lab):
        skipped += [name for name, view in VIEWS.items() if view.keeps_numbers]
    lab.change(view=_after(scenario.view, scenario.views, tuple(skipped)))


def toggle_why(lab: Lab) -> None:
    if lab.scenario.experiment:
        raise InputError(f"Why is asked of one run: {lab.keys['median_run']} opens the median one.")
    if lab.scenario.hide_truth:
        raise InputError(f"That would give the truth away; {lab.keys['truth']} shows it.")
    lab.change(view=USUAL_VIEW if lab.scenario.view == WHY else WHY)


def next_chart(lab: Lab) -> None:
    scenario = lab.scenario
    if not scenario.charts:
        raise InputError(f"Its charts are hidden with the truth; {lab.keys['truth']} shows it.")
    skipped = tuple(name for name in CHARTS if name not in scenario.charts)
    lab.change(chart=_after(scenario.chart, CHARTS, skipped))


def toggle_big_chart(lab: Lab) -> None:
    if not (lab.scenario.big_chart or lab.scenario.live_chart):
        next_chart(lab)
    if lab.layer(Editor):  # it cannot do without the cursor
        lab.layers = []
    lab.change(big_chart=not lab.scenario.big_chart, cursor=None)


def _after(current: str, names: tuple[str, ...], skipped: tuple[str, ...]) -> str:
    at = names.index(current) + 1
    return next(name for name in names[at:] + names[:at] if name not in skipped)


def move_cursor(lab: Lab, direction: str) -> None:
    """The first press shows the cursor on the start, and moves it from there."""
    world = lab.scenario.world
    x, y = lab.scenario.cursor or world.first_start
    dx, dy = STEP_OF[direction]
    if dy and not world.has_map:  # its one row is wrapped to fit the screen
        layout = layout_now(lab)
        dx, dy = -dy * extent(world, layout.size, inside_axes(layout.grids[0], world))[0], 0
    target = (x + dx, y + dy)
    lab.change(cursor=target if target in world else (x, y))


def toggle_pin(lab: Lab) -> None:
    scenario = lab.scenario
    cell = scenario.cursor
    if cell is None or not scenario.world.is_floor(scenario.world_now[cell]):
        where = "a floor cell" if scenario.world.has_map else "a state that is no exit"
        raise InputError(f"Move the cursor to {where} with the arrows, and then pin it.")
    others = tuple(pin for pin in scenario.pins if pin != cell)
    pins = others if cell in scenario.pins else (*others, cell)[-MAX_PINS:]
    lab.change(pins=pins, chart=usual_chart(pins))
