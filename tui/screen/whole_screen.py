"""The whole screen, as a function of the lab: which parts it has, and where each one goes."""

from itertools import product
from typing import NamedTuple

from rl_core.worlds.world import World
from tui.lab.lab import Lab
from tui.lab.prompts import Editor, Help
from tui.lab.scenario import Scenario
from tui.lab.settings_mode import Settings
from tui.render.board import share_one_scale
from tui.render.canvas import Box, Canvas, Line
from tui.render.grid.geometry import DOT, CellSize, extent, fit, least_size
from tui.render.grid.legend import legend
from tui.render.grid.whole_grid import draw_grid, inside_axes
from tui.render.theme import Abilities, Theme, theme_for
from tui.render.views import USUAL_VIEW, VIEWS, WHY
from tui.screen import narration, quiz_panel, tabs_and_footer, why_panel
from tui.screen.experiment_screen import draw_experiment, draw_study
from tui.screen.inspector import draw_inspector
from tui.screen.live_chart import draw_curves
from tui.screen.panel import Panel
from tui.screen.popups import draw_popup
from tui.screen.settings_panel import draw_settings, setting_help
from tui.screen.side_panel import draw_side
from tui.screen.status_line import draw_status

MIN_WIDTH, MIN_HEIGHT = 60, 18
MIN_CHART_ROWS, MIN_SIDE_WIDTH, MAX_SIDE_WIDTH = 7, 23, 56
BETWEEN = 2


class Needs(NamedTuple):
    world: World
    grids: int
    least: CellSize
    rows_below: int | None
    """The least height of a side panel under the grids, or None to keep it beside them."""
    is_chart_first: bool = False
    """Whether the chart matters as much as the grid."""


class Layout(NamedTuple):
    grids: list[Box]
    """A box for each grid. When there are several, each has a title on the row above."""
    size: CellSize
    legend: Box
    side: Box


def is_too_small(width: int, height: int) -> bool:
    return width < MIN_WIDTH or height < MIN_HEIGHT


def draw(lab: Lab, width: int, height: int, theme: Theme) -> Canvas:
    with lab.in_its_words():
        return _drawn(lab, width, height, theme)


def _drawn(lab: Lab, width: int, height: int, theme: Theme) -> Canvas:
    canvas = Canvas(width, height, theme)
    if is_too_small(width, height):
        notice = f"Too small: gridlab needs {MIN_WIDTH}x{MIN_HEIGHT}, not {width}x{height}."
        canvas.lines(
            canvas.box, canvas.wrap(f"{notice} {lab.keys['quit']} quits.", theme.text, width)
        )
        return canvas
    body = _draw_bars(canvas, lab)
    has_popup = lab.modes == ["popup"]
    ink = theme.warning.strong() if lab.notice_is_error else theme.accent
    notices = [] if has_popup else canvas.wrap(lab.message, ink, body.width)[:3]
    if lab.tour and lab.tour.shows_only_words:
        tabs_and_footer.draw_page_of_words(canvas, canvas.box.inset(bottom=1), lab.tour)
    elif lab.scenario.experiment and lab.experiment:
        room = body.inset(bottom=max(len(notices), 1))
        draw_results = draw_study if lab.scenario.vary else draw_experiment
        draw_results(canvas, room, lab.scenario, lab.experiment)
    elif not (lab.layers and isinstance(lab.layers[-1], Help)):  # which covers all of it
        _draw_lab(canvas, body, lab)
    under_all = body.inset(top=body.height - len(notices))
    canvas.fill(under_all, theme.text)
    canvas.lines(under_all, notices)
    if has_popup:
        draw_popup(canvas, canvas.box.inset(top=1, bottom=1), lab)
    return canvas


def cells_suit_numbers(lab: Lab) -> bool:
    """Whether, at the screen's present size, cells show their numbers in the usual view."""
    return layout_now(lab).size.suits_numbers(lab.scenario.world, len(lab.scenario.learners))


def layout_now(lab: Lab) -> Layout:
    canvas = Canvas(*lab.size, theme_for(Abilities(), light=False))
    with lab.in_its_words():
        return _arranged(_draw_bars(canvas, lab), lab, lab.scenario)[0]


def _draw_bars(canvas: Canvas, lab: Lab) -> Box:
    """Draw the status line, the tabs or caption, and the footer. Gives the room left."""
    page = canvas.box.inset(left=1, right=1)
    draw_status(canvas, page, lab)
    tabs_and_footer.draw_footer(canvas, page.inset(top=page.height - 1), lab)
    body = page.inset(top=1, bottom=1)
    if lab.tour and lab.tour.showing:
        caption = tabs_and_footer.caption(canvas, lab.tour, body.width)
        canvas.lines(body, caption)
        room = body.width - canvas.measure(caption[0]) - 2
        canvas.line(body, 0, tabs_and_footer.hints(canvas, lab, "tour", room), "right")
        body = body.inset(top=len(caption))
    else:
        tabs_and_footer.draw_learners(canvas, body, lab)
        body = body.inset(top=1)
    return body.inset(top=body.height >= 16)


def _draw_lab(canvas: Canvas, body: Box, lab: Lab) -> None:
    scenario, settings = lab.shown, lab.layer(Settings)
    layout, words = _arranged(body, lab, scenario)
    # Where the panels share one row of text, no move is shown between trials.
    tells_moves = words.height >= len(scenario.learners) or scenario.position[1] > 0
    panels = [Panel(each, scenario, i, tells_moves) for i, each in enumerate(lab.snapshots)]
    panel, side = panels[scenario.focus], layout.side
    is_editing = lab.layer(Editor)
    is_busy = settings or is_editing or scenario.cursor or scenario.quiz or scenario.asks_why
    if scenario.big_chart and scenario.live_chart and not (is_busy or panel.error):
        draw_curves(canvas, body.inset(bottom=1), lab, panels)
        return
    if question := quiz_panel.question_on_show(lab):
        quiz_panel.mark_question(panel, lab, question)
    key = _draw_grids(canvas, layout, panels, scenario.focus)
    if (settings or scenario.cursor) and layout.legend.y > side.y:
        side = side._replace(height=layout.legend.bottom - side.y)
    else:
        canvas.lines(layout.legend, key)

    if settings:
        draw_settings(canvas, side, settings)
        said = [[(f"{settings.row.setting.help}.", canvas.theme.text)]]
        canvas.lines(
            words,
            setting_help(canvas, settings, lab.client.reply.dial, panel, words)
            if scenario.sight.shows_truth
            else said,
        )
    elif is_editing:
        draw_inspector(canvas, side, words._replace(height=0), lab, panels, has_chances=False)
        error = canvas.wrap(panel.error, canvas.theme.warning, words.width)[:2]
        canvas.lines(words, [*error, *narration.editing_hints(canvas, lab.keys, words.width)])
    elif question and not lab.quiz.verdict:
        quiz_panel.draw_question(canvas, side, words, lab, panel, question)
    else:
        if scenario.cursor:
            # A verdict or a score keeps the rows that the inspector's sums would take.
            if question or scenario.race:
                draw_inspector(canvas, side, words._replace(height=0), lab, panels)
            else:
                words = draw_inspector(canvas, side, words, lab, panels)
        else:
            draw_side(canvas, side, lab, panels)
        tell = quiz_panel.words_for if scenario.quiz else narration.words_for
        if scenario.asks_why and not (scenario.quiz or panel.error):
            tell = why_panel.words_for
        canvas.lines(words, tell(canvas, lab, panels, words))


def _draw_grids(canvas: Canvas, layout: Layout, panels: list[Panel], focus: int) -> list[Line]:
    """Draw each panel's grid and title. Gives the legend of the one in focus."""
    theme, count, in_focus = canvas.theme, len(panels), panels[focus].board
    share_one_scale([panel.board for panel in panels])
    drawn = [
        draw_grid(canvas, box, panel.board, count)
        for panel, box in zip(panels, layout.grids, strict=True)
    ]
    for panel, box, (window, _) in zip(
        panels[: count * (count > 1)], layout.grids, drawn, strict=False
    ):
        ink, route = theme.series[panel.index].strong(), panel.board.route
        row = Box(window.area.x, window.area.y - 1, box.right - window.area.x, 1)
        label = canvas.shortened(panel.label, row.width)
        title = [(label, ink._replace(reverse=panel.index == focus))]
        which, shown = panel.board.which_truth, panel.board.title
        differs_from_the_legend = panel.board.view is VIEWS[WHY] and shown != in_focus.title
        for note, ink in (
            (shown * differs_from_the_legend, theme.dim),
            (route and route.verdict, theme.text),
            (which and f"truth {which}", theme.dim),
        ):
            if note and canvas.measure([*title, (f"  {note}", ink)]) <= row.width:
                title.append((f"  {note}", ink))
        canvas.line(row, 0, title)
    return legend(canvas, in_focus, *drawn[focus], *layout.legend[2:], alone=count == 1)


# The layout: whichever way of placing grids, legend and side panel lets the cells show the most.


def _arranged(body: Box, lab: Lab, scenario: Scenario) -> tuple[Layout, Box]:
    """The layout, and the box for text under the grids. Neither depends on cursor or position."""
    count, settings = len(scenario.learners), lab.layer(Settings)
    rows = 9 if body.height >= 44 else 6 if body.height >= 28 else 4 if body.height >= 16 else 3
    if count > 1 and not settings and scenario.live_chart:
        rows = count + 2 if body.height >= 28 else count if body.height >= 19 else 1
    if asks_why := scenario.asks_why and not settings:
        rows = (9 if body.height >= 44 else 7 if body.height >= 28 else 5) + (
            count > 2 or body.width < 78
        )
    if scenario.race and not scenario.world.has_map:  # a row for the actions' keys
        rows += 1
    if scenario.quiz and scenario.plans:  # a row for each action's sum
        rows = max(rows, min(len(scenario.world.actions) + 3, body.height - 6))
    view, has_air = (
        VIEWS.get(scenario.view, VIEWS[USUAL_VIEW]),
        body.height >= (18 if count == 1 and not asks_why else 22),
    )
    least = least_size(scenario.world, view, view.by_action)
    # A view with a least cell size may take the chart's room too.
    keeps_side = least == DOT and (count == 1 or (bool(scenario.live_chart) and not asks_why))
    below = None if settings else MIN_CHART_ROWS * keeps_side
    is_chart_first = scenario.chart == "cells" and least == DOT
    needs = Needs(scenario.world, count, least, below, is_chart_first)
    airy = arrange(body.inset(bottom=rows + has_air), needs)
    if count > 1 and rows == count and airy.side.y == airy.legend.bottom:
        # With no blank row to spare above the chart, the panels share one row of text.
        return arrange(body.inset(bottom=1), needs), body.inset(top=body.height - 1)
    if airy.size.height < 3 and rows == 4 and not settings:
        tight = arrange(body.inset(bottom=3), needs)
        if tight.size.height > airy.size.height:  # taller cells are worth the blank row
            return tight, body.inset(top=body.height - 3)
    return airy, body.inset(top=body.height - rows)


def arrange(room: Box, needs: Needs) -> Layout:
    least = needs.rows_below
    ample = max(least, room.height * 3 // 10) if least else least
    ways = product(dict.fromkeys((None, ample, least)), range(1, needs.grids + 1))
    layouts = (_layout(room, needs, below, columns) for below, columns in ways)
    return max(layouts, key=lambda layout: _merit(room, needs, layout))


def _merit(room: Box, needs: Needs, layout: Layout) -> tuple[float, ...]:
    """A sort key for layouts, with the most important test first."""
    world, size, alone = needs.world, layout.size, needs.grids == 1
    is_beside, is_one_row = layout.side.x > room.x, len({box.y for box in layout.grids}) == 1
    is_usual = is_one_row and is_beside == alone
    if needs.least != DOT or size == DOT:  # it may have to scroll
        inside = inside_axes(layout.grids[0], world)
        (columns, rows), (across, down) = size.count_in(inside), extent(world, size, inside)
        in_view = min(min(columns, across) * min(rows, down), world.width * world.height)
        return size != DOT, in_view, is_usual
    has_shape = size.height >= 2 and size.width >= 3
    has_ample_side = layout.side.height >= room.height * 3 // 10
    area = size.width * size.height
    return (
        True,
        has_shape,
        alone and size.has_gaps,
        is_usual,
        min(size.height, 4),
        has_ample_side,
        area,
    )


def _layout(room: Box, needs: Needs, below: int | None, columns: int) -> Layout:
    """A layout with the side panel under the grids in at least `below` rows, or beside if None."""
    if below is not None:
        grids, size = _grids_in(room.inset(bottom=below + 1), needs, columns)
        air = room.bottom - grids[-1].bottom - 1 - below
        legend = Box(room.x, grids[-1].bottom + (air >= 2), room.width, 1)
        return Layout(grids, size, legend, room.inset(top=legend.bottom - room.y + (air >= 1)))
    usual_width = min(max(room.width * 3 // 10 - 3, MIN_SIDE_WIDTH), MAX_SIDE_WIDTH)
    side = room.inset(left=room.width - (room.width // 2 if needs.is_chart_first else usual_width))
    grids, size = _grids_in(room.inset(right=side.width + BETWEEN), needs, columns)
    down = (room.bottom - grids[-1].bottom) // 2
    rows = 2 if needs.is_chart_first else 4 if room.height >= 14 else 3
    legend = side.inset(top=side.height - rows)
    centred = [box._replace(y=box.y + down) for box in grids]
    return Layout(centred, size, legend, side.inset(bottom=rows + 1))


def _grids_in(area: Box, needs: Needs, columns: int) -> tuple[list[Box], CellSize]:
    """Boxes for the grids, from the top of `area` and no taller than needed, and the cell size."""
    world, title = needs.world, int(needs.grids > 1)
    gap = BETWEEN * (area.width > 100)  # row numbers are enough to separate narrow grids
    width = (area.width + gap) // columns - gap
    most = max(area.height // -(-needs.grids // columns) - title, 0)
    inside = inside_axes(Box(0, 0, width, most), world)
    size = fit(world, inside.width, inside.height, needs.least)
    # Where dots cannot be drawn, each cell takes a whole row.
    spare = max(inside.height - (extent(world, size, inside)[1] * size.height - size.gaps[1]), 0)
    step = most - spare + title + bool(spare)
    places = (divmod(index, columns) for index in range(needs.grids))
    return [
        Box(area.x + column * (width + gap), area.y + title + row * step, width, most - spare)
        for row, column in places
    ], size
