"""The whole screen, as a function of the lab: which parts it has, and what each one shows."""

from tui.lab.lab import Lab
from tui.lab.prompts import Editor, Help
from tui.lab.settings_mode import Settings
from tui.render.board import share_one_scale
from tui.render.canvas import Box, Canvas, Line
from tui.render.grid.legend import legend
from tui.render.grid.whole_grid import draw_grid
from tui.render.theme import Abilities, Theme, theme_for
from tui.render.views import VIEWS, WHY
from tui.screen import narration, quiz_panel, tabs_and_footer, why_panel
from tui.screen.experiment_screen import draw_experiment
from tui.screen.inspector import draw_inspector
from tui.screen.layout import Layout, arranged
from tui.screen.live_chart import draw_curves
from tui.screen.panel import Panel
from tui.screen.popups import draw_popup
from tui.screen.settings_panel import draw_settings, setting_help
from tui.screen.side_panel import draw_side
from tui.screen.status_line import draw_status

MIN_WIDTH, MIN_HEIGHT = 60, 18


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
        draw_experiment(canvas, room, lab.scenario, lab.experiment)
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
        return arranged(_draw_bars(canvas, lab), lab.scenario, bool(lab.layer(Settings)))[0]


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
    layout, words = arranged(body, scenario, bool(settings))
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
