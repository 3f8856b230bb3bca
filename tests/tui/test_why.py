"""The view `why`, its remedy, and the same lines from `train`."""

import json
from pathlib import Path

import pytest

from tests.helpers import Session
from tests.tui.looking import text_of
from tests.tui.touring import stop_of, words

GREEDY = ("4x3", "--learner", "q-learning:explore=greedy", "--seed", "1", "--trials", "500")
WORST = """
from rl_core import QLearner

class Worst(QLearner):
    def act(self, s, coin, die):
        return die % 4 if coin < 0.1 else self.q[s].index(min(self.q[s]))

    def learn(self, s, a, r, s2):
        self.q[s][a] += 0.1 * (r + max(self.q[s2]) - self.q[s][a])
"""


def test_a_key_asks_why_and_goes_back():
    session = Session(*GREEDY).press("!")
    assert session.reading.why[0].text in words(session) and "loss by cell" in session.screen
    assert "0.361" in text_of(session, (2, 3)) and "→ too low" in text_of(session, (2, 3))
    assert session.press("!").screen == Session(*GREEDY).screen


def test_enter_sets_the_remedy_beside_it_on_the_same_seed_and_only_once():
    session = Session(*GREEDY, "--view", "why").press("enter f enter")
    scenario = session.lab.scenario
    assert [*map(str, scenario.learners)] == ["q-learning:explore=greedy", "q-learning:epsilon=0.3"]
    assert (scenario.seed, scenario.position) == (1, (500, 0))
    assert "greedy loss 0.428 Too few tries. epsilon 0.3 loss 0 It has arrived" in words(session)


def test_with_no_remedy_enter_says_so():
    session = Session("4x3", "--learner", "td", "--trials", "2", "--view", "why").press("enter")
    assert "no remedy to set beside it. Give it more trials." in words(session)
    assert len(session.lab.scenario.learners) == 1


def test_it_gives_nothing_away_while_the_truth_is_hidden():
    session = Session(*GREEDY, "--view", "why").press("o")
    assert "0.788" not in session.screen and "The truth is hidden" in session.screen


@pytest.mark.parametrize("world", ["shortcut-maze", "open:60x60"])
def test_the_cause_and_the_advice_fit_at_any_size(world):
    session = Session(world, "--learner", "q-learning", "--trials", "12", "--view", "why")
    first = session.reading.why[0]
    for size in (60, 18), (80, 24), (200, 60):
        shown = words(session.resize(size))
        assert first.text in shown and first.advice in shown, size


def test_the_screen_says_which_truth_it_shows_and_does_not_call_sarsa_wrong():
    alone = Session("cliff", "--learner", "sarsa", "--trials", "500")
    assert "truth for ε 0.1" in words(alone) and "wrong" not in alone.screen
    assert "-17.951" in alone.press("up down").screen
    both = stop_of("q-learning", 9).press("/")
    assert "truth for ε 0.1" in both.screen and "wrong" not in both.screen
    errors = Session("cliff", "--learner", "q-learning", "--learner", "sarsa", "--trials", "500")
    assert "each against its own truth" in errors.screen and "ahead" not in errors.screen


def test_no_walk_is_promised_for_an_agent_that_does_not_take_it():
    Path("worst.py").write_text(WORST)
    session = Session("--learner", "worst.py", "--trials", "50")
    assert "route" not in session.screen
    assert "does not follow arrows" in session.press("up").screen
    assert "expected moves" not in session.screen and "aims at" in session.screen


def test_the_tour_has_a_stop_whose_remedy_works():
    session = stop_of("q-learning", 16)
    assert session.lab.tour.stop.text in words(session) and "Too few tries." in session.screen
    assert session.press("enter").reading.why == []


def test_train_prints_the_same_lines_and_json_has_them(gridlab):
    (finding,) = Session(*GREEDY, "--view", "why").reading.why
    command = f"train {' '.join(GREEDY)}"
    assert str(finding) in gridlab(command)
    (record,) = json.loads(gridlab(f"{command} --json"))["why"]
    assert record == {
        "cause": "unexplored",
        "text": str(finding),
        "cell": [2, 3],
        "action": "right",
        "remedy": "q-learning:epsilon=0.3",
    }
    arrived = "train cliff --learner q-learning --trials 500 --json"
    assert json.loads(gridlab(arrived))["why"] == []


def test_a_quiz_can_ask_its_question_over_the_cell_that_is_to_blame():
    session = Session(
        "cliff", "--learner", "q-learning", "--trials", "3", "--view", "why", "--quiz"
    )
    assert "New Q(" in session.press("space").screen and "most to blame" in session.screen
