"""The quiz: a move's update as a question, the verdict on an answer, and the score.

While a question is open the run stands before its move, so no part of the screen has the answer.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from rl_core.errors import InputError
from rl_core.learners.parts.explanation import Update, as_function
from rl_core.numbers import fixed, parse_number
from rl_core.runs.run import Move, Run
from tui.homework.arithmetic import LARGEST, can_be_worked, learns, old_value, rounded
from tui.homework.sweeps import Backup, backup_of
from tui.lab.prompts import Layer, Prompt
from tui.lab.scenario import Position, Scenario

DECIMALS = 3
"""Answers are worked to this many decimals, and a question shows enough digits for that."""
MOST_DECIMALS = 9
"""With more decimals than this, floats and calculators may disagree."""
MOST_SKIPPED = 500


class QuizQuestion(NamedTuple):
    move: Move | None
    update: Update
    before: Position
    after: Position
    skipped: int
    """How many moves before this one were skipped for having no update to ask about."""
    run: tuple[object, ...] = ()
    """Identifies the run that the question came from: see `run_of`."""
    backup: Backup | None = None
    """A planner's, in place of a move."""

    @property
    def old(self) -> float:
        return self.backup.old if self.backup else old_value(self.update) or 0.0

    @property
    def least_decimals(self) -> int:
        """The fewest decimals at which the old value cannot pass for the new."""
        return 2 if learns(self.update, 2, self.old) else DECIMALS

    def judge(self, text: str) -> "Verdict":
        """Right if it is the true value, or follows from the numbers shown, to the digits given."""
        typed, update = parse_number(text, decimal_commas=True), self.update
        digits = DECIMALS if "/" in text else len(text.replace(",", ".").partition(".")[2])
        decimals = min(max(digits, self.least_decimals), MOST_DECIMALS)
        formula = as_function(update.working)
        calculated = formula([*map(float, update.shown(DECIMALS))]) if formula else update.value
        # A half may be rounded either way, and a calculator may cut its last digit off.
        margin = (0.5 if decimals <= DECIMALS else 1) * 10**-decimals + 1e-12
        fair = [calculated, update.value]
        if decimals < DECIMALS:  # it may have been rounded twice
            fair.append(rounded(update.value, DECIMALS))
        is_right = any(abs(rounded(typed, decimals) - each) <= margin for each in fair)
        return Verdict(text, fixed(rounded(calculated, decimals), decimals), is_right)


class Verdict(NamedTuple):
    typed: str
    answer: str
    """The right answer, worked from the numbers shown and rounded as the typed one was."""
    is_right: bool


@dataclass
class Quiz:
    question: QuizQuestion | None = None
    """The one on screen, open or answered."""
    verdict: Verdict | None = None
    results: dict[object, bool] = field(default_factory=dict)
    """Whether each question's first answer was right. A retry has seen the answer already."""

    def answer(self, question: QuizQuestion, text: str) -> None:
        self.verdict = question.judge(text)
        key = question.run, question.before, question.update.target
        self.results.setdefault(key, self.verdict.is_right)

    def follow(self, scenario: Scenario, layers: list[Layer]) -> list[Layer]:
        """Drop a question that is closed, or that the run has left. Gives the layers that stay."""
        if (question := self.question) and scenario.quiz and not scenario.experiment:
            is_open = any(isinstance(layer, AnswerLine) for layer in layers)
            place = question.after if self.verdict else question.before if is_open else None
            is_there = scenario.position == place and not scenario.pending
            if is_there and run_of(scenario) == question.run:
                return layers
        self.question = self.verdict = None
        return [layer for layer in layers if not isinstance(layer, AnswerLine)]


class AnswerLine(Prompt):
    """The prompt for an answer. It takes only a number, so that the other keys still work."""

    lets_keys_through = True

    def __init__(self, answer: Callable[[str], object]) -> None:
        super().__init__("", "", "", answer)

    def takes(self, character: str) -> bool:
        return character in "0123456789.,+-−/"

    def complete(self) -> None:
        """Do nothing: there is no path to complete."""


def run_of(scenario: Scenario) -> tuple[object, ...]:
    same = scenario.world, scenario.learner, scenario.seed, scenario.given, scenario.initial
    return *same, *scenario.driven.items()


def next_question(run: Run | None) -> QuizQuestion | None:
    """A question on the next move that changes a value, or None within `MOST_SKIPPED` moves."""
    if run is None:
        raise InputError("This learner has failed, so there is nothing to ask.")
    scout = run.copy()
    for skipped in range(MOST_SKIPPED):
        if scout.ended:
            raise InputError(f"Nothing is left to ask. {scout.ended}")
        before = scout.trials, scout.move
        move = scout.step().last_move()
        after = scout.trials, scout.move
        if scout.spec.plans:
            backup = backup_of(scout.learner, scout.s)
            update = backup.update
            if backup.q and abs(update.value) < LARGEST and learns(update, DECIMALS, backup.old):
                return QuizQuestion(None, update, before, after, skipped, backup=backup)
            continue
        for update in sorted(scout.explain().updates, key=lambda each: each.is_of_an_earlier_move):
            if move and can_be_worked(update) and learns(update, DECIMALS):
                return QuizQuestion(move, update, before, after, skipped)
    return None
