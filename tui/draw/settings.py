"""The settings list, and the dial of step rewards."""

from rl_core.exact.turning_points import MAX_STATES
from rl_core.numbers import brief
from rl_core.world import STEP_REWARD
from tui.draw.canvas import Box, Canvas, Line, Span
from tui.lab.settings import Settings


def draw_settings(canvas: Canvas, box: Box, settings: Settings) -> None:
    theme, width, at = canvas.theme, min(box.width, 40), settings.at
    lines: list[Line] = []
    section, selected_line = "", 0
    for index, row in enumerate(settings.rows):
        if row.section != section:
            section = row.section
            lines += [[]] * bool(lines) + [[(section, theme.text.strong())]]
        name = " " + row.setting.name + "*" * row.changed
        value = "arrows" if " " in row.text and row.setting.name == "policy" else row.text
        ink = theme.warning if row.changed else theme.text
        room = max(width - len(name) - 2, 1)
        if index == at:
            ink, selected_line = theme.selected, len(lines)
            value = f"{settings.text}_"[-room:] if settings.typing else value
        lines.append([(f"{name} {value[:room]:>{room}} ", ink)])
    canvas.lines(box, lines[max(selected_line - box.height + 1, 0) :])


def setting_help(canvas: Canvas, settings: Settings, step_reward: float, width: int) -> list[Line]:
    theme, setting = canvas.theme, settings.row.setting
    lines: list[Line] = [[(f"{setting.help}.", theme.text)]]
    if setting is not STEP_REWARD:
        return [*lines, [(setting.range, theme.dim)]]
    points = settings.turning_points
    if settings.waiting:
        return [*lines, [("Finding where the optimal policy changes…", theme.dim)]]
    if points is None:
        return [
            *lines,
            [(f"Policy changes are marked in worlds of up to {MAX_STATES} cells.", theme.dim)],
        ]
    if not points:
        return [*lines, [("It never changes the optimal policy here.", theme.dim)]]
    lines = [[(f"{setting.help}. The optimal policy changes at each mark:", theme.text)]]
    return lines + _dial(canvas, points, step_reward, width)


def _dial(canvas: Canvas, points: list[float], now: float, width: int) -> list[Line]:
    """Ranges get equal room, since the points crowd together near 0."""
    theme, here = canvas.theme, sum(point < now for point in points)
    count = min(len(points), max(width // 8 - 1, 1))
    first = min(max(here - count // 2, 0), len(points) - count)
    room = min(width // (count + 1), 14)
    track: list[Span] = []
    labels = " " * (room - 1 - room // 2)
    for index in range(first, first + count + 1):
        if index == here:
            track.append((brief(now, 4)[: room - 1].center(room - 1), theme.selected))
        else:
            track.append(("─" * (room - 1), theme.dim))
        if index < first + count:
            track.append(("┼", theme.accent))
            labels += brief(points[index], 4).center(room)
    return [track, [(labels, theme.dim)]]
