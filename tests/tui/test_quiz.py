import re

import pytest

from rl_core import InputError, Update
from rl_core.learners.parts.explanation import Piece
from rl_core.numbers import fixed
from tests.helpers import EXAMPLE, SET_AS_SHEETS, Session
from tui.homework.arithmetic import learns

Q = ("4x3", "--learner", "q-learning", "--discount", "0.9", "--trials", "3", "--quiz")


def asked(*words, **more):
    return Session(*words, **more).press("space")


def answer(session, text=None):
    right = fixed(session.lab.quiz.question.update.value)
    return session.type(text or right).press("enter")


def from_the_screen(screen):
    """The answer, from the rule and the numbers that a wide screen shows."""
    rule = re.search(r"^ \S+ ← (.*)", screen, re.MULTILINE)[1].strip()
    givens = re.findall(r"  (\S+(?: \S+){0,2}) = (-?[\d.]+) *$", screen, re.MULTILINE)
    for symbol, number in sorted(givens, key=lambda given: -len(given[0])):
        rule = rule.replace(symbol, f"({number})")
    rule = rule.replace("max [", "[")  # only the largest is written
    rule = rule.translate(str.maketrans("[]", "()")).replace("^", "**")
    return eval(re.sub(r"(?<=[)\d]) (?=\()", "*", rule))


@pytest.mark.parametrize("learner", [*SET_AS_SHEETS, EXAMPLE], ids=lambda name: name[-14:])
def test_the_screen_has_all_that_the_answer_takes(learner):
    session = Session("4x3", "--learner", learner, *Q[3:], size=(120, 30))
    for _ in range(3):
        answer(session, f"{from_the_screen(session.press('space').screen):.6f}")
        assert "Right" in session.screen
    assert "Score: 3 of 3." in session.screen


@pytest.mark.parametrize("look", ["", "--view q", "--view numbers", "--cursor 1,1", "--pin 1,1"])
def test_the_answer_is_nowhere_until_it_is_given(look):
    session, hidden = Session(*Q, *look.split(), size=(120, 36)), 0
    for _ in range(6):
        screen = session.press("space").screen
        value = fixed(session.lab.quiz.question.update.value)
        if value not in {*map(fixed, session.reading.q.ravel()), "-0.040"}:  # no twin elsewhere
            assert value not in screen
            hidden += 1
        assert value in answer(session, "9").screen
    assert hidden >= 3 and "Score: 0 of 6." in session.screen


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        *((text, "Right") for text in ("-0.13", "-0.127", "-0,127", "-.12681", "-8/63")),
        ("-0.1", "Not -0.1, but -0.13."),
        ("-0.130", "Not -0.130, but -0.127."),
        ("0.127", "Not 0.127, but -0.127."),
        ("-0.1272", "Not -0.1272, but -0.1270."),  # the screen has r = -0.127
    ],
)
def test_an_answer_is_judged_to_the_digits_given(typed, verdict):
    session = asked("4x3", "--learner", "td:alpha=1", "--step-reward", "-0.1268", "--quiz")
    assert verdict in answer(session, typed).screen


@pytest.mark.parametrize(
    ("place", "typed"), [("--trials 15 --move 6", "0.7795"), ("--trials 12 --move 8", "-0.1015")]
)
def test_a_fourth_decimal_of_five_is_not_rounded_again(place, typed):
    words = f"4x3 --discount 0.9 --learner q-learning:alpha=0.5 --quiz {place}"
    assert f"Right: {typed}" in answer(asked(*words.split()), typed).screen


def test_what_follows_from_the_screen_is_right_at_any_number_of_decimals():
    session = Session("4x3", "--learner", "q-learning:alpha=0.5", *Q[3:], size=(120, 30))
    for _ in range(60):
        worked = from_the_screen(session.press("space").screen)
        question = session.lab.quiz.question
        for decimals in range(question.least_decimals, 14):
            assert question.judge(f"{worked:.{decimals}f}").is_right
            assert not question.judge(f"{worked + 0.02:.{decimals}f}").is_right
        answer(session)


def test_what_is_no_number_costs_nothing():
    session = asked(*Q).press("enter")
    assert "Type the new value" in session.screen and "New Q" in session.screen
    assert "not a finite number" in answer(session, "1-").screen
    assert not session.lab.quiz.results
    assert "Score: 1 of 1." in answer(session.press("ctrl+u")).screen


def test_it_skips_moves_that_teach_nothing():
    session = asked("4x3", "--learner", "td", "--step-reward", "0", "--quiz")
    assert session.lab.snapshot.world.model.is_exit[session.lab.quiz.question.move.s2]
    assert "Skipped" in session.screen and session.lab.scenario.position[1] > 0


def test_it_says_when_there_is_nothing_to_ask():
    words = ("4x3", "--learner", "td", "--quiz")
    assert "no update to ask for" in asked(*words, "--step-reward", "0", "--discount", "0").screen
    assert "Nothing is left to ask" in asked(*words, "--from", "lecture", "--trials", "4").screen


def test_only_the_first_answer_to_a_question_counts():
    session = answer(asked(*Q), "9").press("backspace space")
    assert "Right" in answer(session).screen and "Score: 0 of 1." in session.screen


@pytest.mark.parametrize("keys", ["escape", "t", "n", "d", "r", "c", "s escape", "p"])
def test_a_question_goes_when_it_is_closed_or_its_run_is_left(keys):
    session = asked(*Q).press(keys)
    assert "New Q" not in session.screen and not session.lab.layers


def test_the_command_reproduces_it():
    session = asked(*Q)
    screen = session.screen
    assert "--quiz" in session.press("y").screen and session.press("escape").screen == screen
    words = [word for group in session.lab.scenario.arguments() for word in group]
    assert asked(*words[1:]).lab.quiz.question.update == session.lab.quiz.question.update


def test_the_palette_starts_and_stops_it():
    session = Session("4x3", "--learner", "td").type(":quiz").press("enter space")
    assert "New U(1,1)" in session.screen
    session.type(":quiz").press("enter space")
    assert "New U" not in session.screen and session.lab.scenario.position == (0, 1)
    assert "knows the answer" in Session().type(":quiz").press("enter").screen


@pytest.mark.parametrize(
    ("learners", "cause"),
    [("", "needs a --learner"), ("adp", "every state at once"), ("td lms", "one learner")],
)
def test_what_cannot_be_quizzed(learners, cause):
    with pytest.raises(InputError, match=cause):
        Session("--quiz", *(f"--learner={name}" for name in learners.split()))


def test_the_smallest_screen_has_the_whole_question():
    session = asked(*Q, size=(60, 18))
    assert all(part in session.screen for part in ("α = ", "r = ", "γ = ", "max Q", "New Q"))
    assert "Score" in answer(session).screen


def test_a_change_that_only_crosses_a_roundings_edge_is_not_worth_asking():
    def update(old, new):
        return Update("U(1,1)", "", "{}", (old,), new, pieces=(Piece("U(1,1)"),))

    assert not learns(update(0.12349, 0.12351), 3)
    assert learns(update(0.123, 0.1235), 3)
