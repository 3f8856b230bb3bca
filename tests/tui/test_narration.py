"""The words and the equation under the grid are of one move, and of the learner's own numbers."""

import pytest

from tests.helpers import Session

UP_TO_THE_PRIZE = "(1,1) ↑ (1,2) ↑ (1,3) → (2,3) → (3,3) → (3,3) → (4,3)"


def after_a_bump(tmp_path, learner):
    """The last two moves are both → from (3,3), with returns of 0.92 and then 0.96."""
    (tmp_path / "bump.txt").write_text(UP_TO_THE_PRIZE)
    return Session("--learner", learner, "--from", "bump.txt", "--trials", "1")


@pytest.mark.parametrize("learner", ["reinforce", "lms", "monte-carlo:visits=every"])
def test_the_equation_is_that_of_the_move_told(tmp_path, learner):
    lines = after_a_bump(tmp_path, learner).screen.splitlines()
    told = next(at for at, line in enumerate(lines) if "to exit (4,3)" in line)
    assert "0.96" in lines[told + 2] and "0.92" not in lines[told + 2]


def test_it_says_so_when_the_move_told_has_no_update(tmp_path):
    assert "Only earlier moves are updated" in after_a_bump(tmp_path, "monte-carlo").screen


def test_the_inspector_uses_the_model_that_adp_has_learned(tmp_path):
    session = after_a_bump(tmp_path, "adp:model=learned").press("up up right right")
    assert "By its own model" in session.screen and "0.8" not in session.screen.split("model,")[-1]
    assert "-0.04 + 0.5×" in session.screen  # of two moves, one stayed and one went on
    assert "never left it" in session.press("down").screen


def test_a_look_ahead_says_whose_chances_it_uses():
    assert "by the true chances" in Session("--learner", "td", "--cursor", "1,1").screen
