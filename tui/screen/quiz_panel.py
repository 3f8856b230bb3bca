"""A question of the quiz with its numbers, and then the working and the verdict."""

from dataclasses import replace

from rl_core.numbers import counted
from tui.homework.arithmetic import symbols_of
from tui.lab.lab import Lab
from tui.lab.quiz import AnswerLine, QuizQuestion, Verdict
from tui.render.board import Marks
from tui.render.canvas import Box, Canvas, Line
from tui.render.equation_layout import equation, folded, gets_sign, one_line
from tui.screen import narration
from tui.screen.panel import Panel
from tui.screen.popups import line_spans


def question_on_show(lab: Lab) -> QuizQuestion | None:
    """The quiz's question, or None until the run has reached it."""
    return lab.quiz.question if lab.has_arrived else None


def mark_question(panel: Panel, lab: Lab, question: QuizQuestion) -> None:
    """Mark the cells of the question's update, in place of those of the last move."""
    board, update = panel.board, question.update
    if not lab.quiz.verdict:
        # A marked cell may print its update's value, which would give away the answer.
        update = replace(update, value=question.old)
        board.agent, board.badges = question.move.s if question.move else None, {}
        if question.backup:  # its Q from U would be the answer
            board.sides, board.title = None, "utility"
        board.path = board.path if question.before[1] else []
    board.marks = Marks(update)


def draw_question(
    canvas: Canvas, side: Box, words: Box, lab: Lab, panel: Panel, question: QuizQuestion
) -> None:
    """Draw the question under the grid, and its numbers in place of the chart or inspector."""
    theme, update = canvas.theme, question.update
    typing = lab.layer(AnswerLine)
    assert typing
    asked = [
        (f"New {update.target}, to {question.least_decimals} decimals or more: ", theme.accent)
    ]
    room = max(words.width - canvas.measure(asked), 4)
    prompt = [*asked, *line_spans(typing.line, room, theme.text.strong(), theme.selected)]
    if lab.notice:  # it covers the last row
        words = words.inset(bottom=1)
    rule = [
        (update.target, theme.written_term),
        (f" {gets_sign(theme)} {update.symbols}", theme.text),
    ]
    lines = [
        *_setting(canvas, question, panel, words.width),
        *folded(canvas, rule, words.width),
        prompt,
    ]
    canvas.lines(words, lines[max(len(lines) - words.height, 0) :])
    canvas.lines(side, _givens(canvas, question, side))


def _setting(canvas: Canvas, question: QuizQuestion, panel: Panel, width: int) -> list[Line]:
    """The move, or the sum for each of a planner's actions."""
    if question.move:
        return [narration.move_line(canvas, question.move, panel.world, width)]
    by_action = question.backup.q if question.backup else {}
    sums = (f"{arrow}: {q.symbols}" for arrow, q in by_action.items())
    return [line for text in sums for line in folded(canvas, [(text, canvas.theme.text)], width)]


def _givens(canvas: Canvas, question: QuizQuestion, box: Box) -> list[Line]:
    theme, update, backup = canvas.theme, question.update, question.backup
    parts = [*backup.q.values()] if backup else [update]
    symbols = (symbol for each in parts for symbol in symbols_of(each))
    numbers = {p.symbol: p.working for p in parts[0].pieces if backup and p.symbol == "γ"}
    numbers |= zip(symbols, update.shown(), strict=True)
    givens = [f"{symbol} = {text}" for symbol, text in numbers.items() if symbol != text]
    lines: list[Line] = []
    for given in givens:
        fits = canvas.measure(given) <= box.width
        for part in [given] if fits else given.replace(" = ", "\n= ").splitlines():
            lines += canvas.wrap(part, theme.text, box.width)
    if len(lines) > box.height:
        return canvas.wrap("; ".join(givens), theme.text, box.width)
    if question.skipped:
        count = counted(question.skipped, "update" if backup else "move")
        skipped = f"Skipped {count} that changed no value."
        note = canvas.wrap(skipped, theme.dim, box.width)
        lines += [[], *note] if len(lines) + len(note) < box.height else []
    return lines


def words_for(canvas: Canvas, lab: Lab, panels: list[Panel], box: Box) -> list[Line]:
    """What goes under the grid while no question is open."""
    if (question := question_on_show(lab)) and lab.quiz.verdict:
        return _worked(canvas, box, lab, panels[0], question, lab.quiz.verdict)
    told = narration.words_for(canvas, lab, panels, box.inset(bottom=1)) if box.height > 1 else []
    return [*told, [(_invitation(lab), canvas.theme.accent)]]


def _worked(
    canvas: Canvas, words: Box, lab: Lab, panel: Panel, question: QuizQuestion, verdict: Verdict
) -> list[Line]:
    theme = canvas.theme
    said = (
        (f"Right: {verdict.typed}.", theme.accent.strong())
        if verdict.is_right
        else (f"Not {verdict.typed}, but {verdict.answer}.", theme.warning.strong())
    )
    if backup := question.backup:
        lines: list[Line] = [one_line(theme, q) for q in backup.q.values()]
        values = tuple(q.value for q in backup.q.values())
        lines.append(one_line(theme, replace(question.update, working=backup.rule, numbers=values)))
    else:
        lines = _setting(canvas, question, panel, words.width)
        lines += equation(canvas, question.update, words.width, max(words.height - 1, 1))
    lines.append([said, (f" {_invitation(lab)}", theme.dim)])
    return lines[max(len(lines) - words.height, 0) :]


def _invitation(lab: Lab) -> str:
    results = lab.quiz.results.values()
    score = f"Score: {sum(results)} of {len(results)}." if results else "Quiz."
    return f"{score} Press {lab.keys['move']} for a question."
