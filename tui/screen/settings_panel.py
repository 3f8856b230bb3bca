"""The settings list, and the dial that marks where the optimal policy changes."""

from rl_core.numbers import brief, exact
from rl_core.solver.policy_ranges import MAX_STATES
from rl_core.worlds.world import STEP_REWARD
from tui.lab.messages import Dial
from tui.lab.settings_mode import Settings
from tui.render.canvas import Box, Canvas, Line, Span
from tui.render.number_text import fitted
from tui.screen.panel import Panel
from tui.screen.popups import line_spans


def draw_settings(canvas: Canvas, box: Box, settings: Settings) -> None:
    theme, width, chosen = canvas.theme, min(box.width, 40), settings.row
    lines: list[Line] = []
    section, selected_line = "", 0
    for row in settings.rows:
        if row.section != section:
            section = row.section
            heading = [(section, theme.text.strong())]
            lines += [[], heading] if lines else [heading]
        name = " " + row.setting.name + ("*" if row.changed else "")
        value = row.text
        ink = theme.warning if row.changed else theme.text
        room = max(width - len(name) - 2, 1)
        if row == chosen:
            ink, selected_line = theme.selected, len(lines)
            if settings.typing:
                typed = line_spans(settings.line, room, ink, theme.cursor)
                gap = " " * (room - canvas.measure(typed))
                lines.append([(f"{name} {gap}", ink), *typed, (" ", ink)])
                continue
        if len(value) > room:
            value = value[: room - 1] + ("~" if theme.ascii else "…")
        lines.append([(f"{name} {value:>{room}} ", ink)])
    canvas.lines(box, lines[max(selected_line - box.height + 1, 0) :])


def setting_help(
    canvas: Canvas, settings: Settings, dial: Dial | None, panel: Panel, box: Box
) -> list[Line]:
    theme, setting = canvas.theme, settings.row.setting
    if not settings.dial:
        more = setting.range
    elif panel.world.model.n_states > MAX_STATES:
        more = f"Policy changes are marked in worlds of up to {MAX_STATES} cells."
    elif dial is None or dial.setting != setting.name:
        more = "Finding where the optimal policy changes…"
    elif not dial.points:
        where = "While utilities stay finite" if setting is STEP_REWARD else "Between 0 and 1"
        more = f"{where}, it never changes the optimal policy here."
    else:
        name, points, unbounded = dial
        more = (
            "Here it is unbounded, past every mark."
            if unbounded
            else "The policy changes at each mark:"
        )
        track = _dial(canvas, points, None if unbounded else getattr(panel.world, name), box)
        return [[(f"{setting.help}. {more}", theme.text)], *track]
    return [[(f"{setting.help}.", theme.text)], [(more, theme.dim)]]


def _dial(canvas: Canvas, points: list[float], now: float | None, box: Box) -> list[Line]:
    """A line of a setting's values. Ranges get equal widths, as points crowd together."""
    theme = canvas.theme
    here = len(points) if now is None else sum(point < now for point in points)
    count = min(len(points), max(box.width // 8 - 1, 1))
    first = min(max(here - count // 2, 0), len(points) - count)
    room = min(box.width // (count + 1), 14)
    track: list[Span] = []
    # Narrow labels go above and below the track by turns, if there is a row for that.
    labels = ["", ""] if room < 10 and box.height > 3 else [""]
    for place, index in enumerate(range(first, first + count + 1)):
        if index == here and now is not None:
            value = exact(now) if len(exact(now)) < room else fitted(now, room - 1, 4)
            track.append((value.center(room - 1), theme.selected))
        else:
            track.append(("─" * (room - 1), theme.dim))
        if place < count:
            track.append(("┼", theme.accent))
            text, row = brief(points[index], 4), place % len(labels)
            labels[row] = labels[row].ljust((place + 1) * room - 1 - len(text) // 2) + text
    rows: list[Line] = [[(text, theme.dim)] for text in labels]
    return [*rows[1:], track, rows[0]]
