"""The whole screen, as a function of the lab."""

from tui.draw import bars, footer, inspector, narration
from tui.draw.canvas import Box, Canvas, Line
from tui.draw.experiment import draw_experiment
from tui.draw.grid import draw_grid, fit, holds_action_values
from tui.draw.layout import arrange
from tui.draw.legend import legend
from tui.draw.panel import Panel
from tui.draw.popups import draw_popup
from tui.draw.settings import draw_settings, setting_help
from tui.draw.side import draw_side, shows_chart
from tui.draw.status import draw_status
from tui.draw.theme import Theme
from tui.state import diagnoses
from tui.state.lab import Lab
from tui.state.layers import Editor
from tui.state.settings import Settings
from tui.state.views import VIEWS

MIN_WIDTH, MIN_HEIGHT = 60, 18


def is_too_small(width: int, height: int) -> bool:
    return width < MIN_WIDTH or height < MIN_HEIGHT


def draw(lab: Lab, width: int, height: int, theme: Theme) -> Canvas:
    canvas = Canvas(width, height, theme)
    if is_too_small(width, height):
        notice = f"Too small: gridlab needs {MIN_WIDTH}x{MIN_HEIGHT}, not {width}x{height}."
        canvas.lines(
            canvas.box, canvas.wrap(f"{notice} {lab.keys['quit']} quits.", theme.text, width)
        )
        return canvas
    page = canvas.box.inset(left=1, right=1)
    draw_status(canvas, page, lab)
    footer.draw_footer(canvas, page.inset(top=height - 1), lab)
    body = page.inset(top=1, bottom=1)
    if lab.tour and lab.tour.showing:
        caption = bars.caption(canvas, lab.tour, body.width)
        canvas.lines(body, caption)
        canvas.line(body, 0, footer.hints(canvas, lab, "tour"), "right")
        body = body.inset(top=len(caption))
    else:
        bars.draw_learners(canvas, body, lab)
        body = body.inset(top=1)
    if height >= 36:
        body = body.inset(top=1, bottom=1)

    has_popup = lab.modes == ["popup"]
    ink = theme.warning.strong() if lab.notice_is_error else theme.accent
    notices = [] if has_popup else canvas.wrap(lab.notice, ink, body.width)[:3]
    if lab.scenario.experiment and lab.experiment:
        draw_experiment(
            canvas, body.inset(bottom=max(len(notices), 1)), lab.scenario, lab.experiment
        )
        canvas.lines(body.inset(top=body.height - len(notices)), notices)
    else:
        _draw_lab(canvas, body, lab, notices)
    if has_popup:
        draw_popup(canvas, canvas.box.inset(top=1, bottom=1), lab)
    return canvas


def _draw_lab(canvas: Canvas, body: Box, lab: Lab, notices: list[Line]) -> None:
    scenario, theme = lab.scenario, canvas.theme
    panels = [Panel(timeline, scenario, i) for i, timeline in enumerate(lab.player.timelines)]
    settings = next((layer for layer in lab.layers if isinstance(layer, Settings)), None)
    several = len(panels) > 1

    rows = 7 if body.height >= 36 else 4 if body.height >= 20 else 3
    inspecting = scenario.cursor and not any(layer.lets_keys_through for layer in lab.layers)
    if inspecting:
        rows = max(rows, min(rows + 4, body.height - 14), 4)
    elif several and body.height < 20:
        rows = 0 if body.height < 18 and not settings else rows
    words = Box(body.x, body.bottom - rows, body.width, rows)
    upper = body.inset(bottom=rows + (body.height >= 36))

    side = "none" if several and not shows_chart(scenario) else "any"
    side = "right" if settings or scenario.cursor else side
    grids, legend_box, side_box = arrange(upper, scenario.world, len(panels), theme, side)
    if (
        side == "any"
        and VIEWS[scenario.view].by_action
        and not holds_action_values(scenario.world, fit(scenario.world, *grids[0][2:], theme))
    ):
        side = "none"  # several values a cell need all the room
        grids, legend_box, side_box = arrange(upper, scenario.world, len(panels), theme, side)
    _draw_grids(canvas, grids, legend_box, panels, scenario.focus)
    if settings:
        draw_settings(canvas, side_box, settings)
    elif side != "none":
        draw_side(canvas, side_box, lab, panels)

    lines = _words(canvas, lab, panels, settings, words)
    canvas.lines(words, lines)
    if notices:
        box = body.inset(top=body.height - len(notices))
        canvas.fill(box, theme.text)
        canvas.lines(box, notices)


def _draw_grids(
    canvas: Canvas, boxes: list[Box], legend_box: Box, panels: list[Panel], focus: int
) -> None:
    if len(panels) == 1:
        drawn = [draw_grid(canvas, boxes[0], panels[0].board)]
        legend_box = legend_box._replace(y=min(drawn[0].box.bottom, legend_box.y))
    else:
        drawn = []
        for panel, box in zip(panels, boxes, strict=True):
            drawn.append(draw_grid(canvas, box.inset(top=1), panel.board, axes=False))
            colour = canvas.theme.series[panel.index]
            ink = colour._replace(reverse=True) if panel.index == focus else colour.strong()
            canvas.line(
                box._replace(y=drawn[-1].box.y - 1), 0, [(f" {panel.label} ", ink)], "centre"
            )
    canvas.line(
        legend_box, 0, legend(canvas, panels[focus].board, drawn[focus], legend_box.width), "centre"
    )


def _words(
    canvas: Canvas, lab: Lab, panels: list[Panel], settings: Settings | None, box: Box
) -> list[Line]:
    """What goes under the grid."""
    scenario = lab.scenario
    panel, sums = panels[scenario.focus], list[Line]()
    found = (
        diagnoses.of_run(panel.run, panel.reading, scenario.sight)
        if panel.run and panel.reading
        else []
    )
    if scenario.driving and panel.reading and panel.reading.passive and not panel.reading.n.any():
        found = []
    warnings = [
        line for text in found for line in canvas.wrap(text, canvas.theme.warning, box.width)
    ]
    if settings and scenario.sight.shows_truth:
        told = setting_help(canvas, settings, panel, box)
    elif settings:
        told = [[(f"{settings.row.setting.help}.", canvas.theme.text)]]
    elif any(isinstance(layer, Editor) for layer in lab.layers):
        told = narration.editing_hints(canvas, lab.keys, box.width)
    else:
        if scenario.cursor:
            sums = inspector.action_values(
                canvas,
                panel,
                panel.world.model.state(scenario.cursor),
                box._replace(height=max(box.height - 3, 4)),
            )
        room = box.height - len(sums)
        if len(panels) > 1:
            told = narration.summaries(canvas, panels if room >= len(panels) else [panel], lab.keys)
            told = told[max(len(told) - room, 0) :]
        else:
            told = narration.story(
                canvas, panel, lab, box.width, max(room - bool(warnings), min(room, 3)), room
            )
        told = told[:room]
    spare = max(box.height - len(told) - len(sums), 0)
    warnings = warnings[:spare]
    return [*told, *[[]] * (spare - len(warnings)), *warnings, *sums]
