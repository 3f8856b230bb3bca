"""A learner is one file, and a line in the catalogue."""

import pytest

from rl_core import LEARNERS, InputError, QLearner, compare, load_world
from rl_core.checking.cases import parse_against
from rl_core.runs.learner_spec import parse_learner
from tests.helpers import Session
from tui.homework.exercise import pick_exercise


class Bare(QLearner):
    """Declares nothing."""

    def learn(self, s, a, r, s2):
        self.q[s][a] += self.alpha(1) * (r - self.q[s][a])


def test_a_new_learner_needs_only_its_rule(monkeypatch):
    monkeypatch.setitem(LEARNERS, "bare", Bare)
    assert compare("4x3", ["bare"], 2, 3)["bare"].updates_a_move == 1
    assert "+ α [ r -" in " ".join(Session().type("Lbare").press("enter space").screen.split())
    assert parse_against("bare").kind is Bare
    with pytest.raises(InputError, match="no form for a sheet"):
        pick_exercise(load_world("4x3"), parse_learner("bare"), 0, 3)


@pytest.mark.parametrize("name", LEARNERS)
def test_each_declares_its_own_family_and_check_on_few_base_classes(name):
    assert {"title", "family", "check"} <= vars(LEARNERS[name]).keys()
    assert len(LEARNERS[name].__mro__) <= 5  # itself and object among them
