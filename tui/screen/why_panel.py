"""The text under the grids in the view `why`: the cause, its evidence, and what to try."""

from rl_core.explain.why import Finding
from rl_core.explain.why_words import figure
from rl_core.runs.reading import Reading
from tui.lab.lab import Lab
from tui.render.canvas import Box, Canvas, Line
from tui.render.views import WHY
from tui.screen.narration import row_label
from tui.screen.panel import Panel

WIDEST = 120


def words_for(canvas: Canvas, lab: Lab, panels: list[Panel], box: Box) -> list[Line]:
    """Side by side there is a row for each learner, and then what fits of the one in focus."""
    theme, width, panel = canvas.theme, min(box.width, WIDEST), panels[lab.shown.focus]
    lines = [_summary(canvas, each, panels, width) for each in panels] if panels[1:] else []
    if not (panel.reading and panel.snapshot.view == WHY):
        return lines or [[("Working out why…", theme.dim)]]
    if not panel.reading.why:
        return lines or [[(_verdict(panel.reading), theme.text.strong())]]
    first, *others = panel.reading.why
    advice = _advice(canvas, lab, first, width)
    told = _told(canvas, first, width, has_heading=not lines)
    if len(lines) + len(told) + len(advice) <= box.height or not lines:
        lines += told[: max(box.height - len(advice), 1)]
    lines += advice
    for finding in others:
        more = [[], *_told(canvas, finding, width, before="Also: ")]
        lines += more if len(lines) + len(more) <= box.height else []
    return [[]] * (len(lines) < box.height and len(panels) == 1) + lines[: box.height]


def _heading(finding: Finding) -> str:
    return finding.text.partition(". ")[0] + "."


def _verdict(reading: Reading) -> str:
    return _heading(reading.why[0]) if reading.why else "It has arrived at its truth."


def _told(
    canvas: Canvas, finding: Finding, width: int, has_heading: bool = True, before: str = ""
) -> list[Line]:
    theme, heading = canvas.theme, _heading(finding)
    if not has_heading:
        return canvas.wrap(finding.text.removeprefix(heading).strip(), theme.text, width)
    ((first, _), *_), *rest = canvas.wrap(before + finding.text, theme.text, width)
    cut = len(before + heading)
    return [[(first[:cut], theme.warning.strong()), (first[cut:], theme.text)], *rest]


def _advice(canvas: Canvas, lab: Lab, finding: Finding, width: int) -> list[Line]:
    theme = canvas.theme
    if not finding.remedy:
        return canvas.wrap(finding.what_to_try, theme.accent, width)[:1]
    key = (lab.keys["remedy"], theme.accent.strong())
    advice = (f"{finding.advice}: ", theme.accent)
    for words in (
        f" compares it with {finding.remedy}",
        f" compares {finding.remedy}",
        f" compares {finding.remedy.name}",
        " compares",
    ):
        if canvas.measure(line := [advice, key, (words, theme.text)]) <= width:
            break
    return [line]


def _summary(canvas: Canvas, panel: Panel, panels: list[Panel], width: int) -> Line:
    theme, reading = canvas.theme, panel.reading
    head = row_label(canvas, panel, panels, width)
    if not (reading and panel.snapshot.view == WHY):
        return [head, (panel.error or "Working out why…", theme.dim)]
    if reading.passive or (reading.why and reading.diagnosis.measure == "error"):
        score = "" if reading.rms_error is None else f"error {figure(reading.rms_error)}"
    else:
        score = f"loss {figure(reading.policy_loss)}"
    ink = theme.warning if reading.why else theme.text
    return [head, (f"{score:<13}", theme.text.strong()), (_verdict(reading), ink)]
