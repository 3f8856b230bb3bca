"""Starting the quiz, and what the key for one move does in it."""

from functools import partial

from rl_core.errors import InputError
from tui.keys import stepping
from tui.state.lab import Lab
from tui.state.quiz import MOST_SKIPPED, AnswerLine, Quiz, QuizQuestion, next_question, run_of


def toggle(lab: Lab) -> None:
    if lab.scenario.quiz:
        lab.change(quiz=False)
        lab.say("The quiz is over.")
    elif reason := lab.scenario.why_no_quiz:
        raise InputError(f"No quiz: {reason}.")
    else:
        lab.quiz = Quiz()
        lab.change(quiz=True, experiment=0)


def move_or_ask(lab: Lab) -> None:
    if not lab.scenario.quiz:
        stepping.step_moves(lab, 1)
    elif lab.player.playing:
        lab.pause()
    else:
        lab.ask(next_question, partial(_ask, lab))


def _ask(lab: Lab, found: QuizQuestion | None) -> None:
    if found is None:
        stepping.step_moves(lab, MOST_SKIPPED)
        lab.say(f"{MOST_SKIPPED} moves had no update to ask for. {lab.keys['move']} looks further.")
        return

    question = found._replace(run=run_of(lab.scenario))

    def answer(text: str) -> None:
        if not text:
            raise InputError("Type the new value, as a number.")
        lab.quiz.answer(question, text)
        stepping.go_to(lab, question.after)

    stepping.go_to(lab, question.before)
    lab.quiz.question, lab.quiz.verdict = question, None
    lab.layers = [AnswerLine(answer)]
