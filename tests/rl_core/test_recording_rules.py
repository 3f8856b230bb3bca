"""A program's rule is read from its numbers, and a wrong one is told its mistake."""

import pytest

from rl_core.gym import Watch
from tests.rl_core.programs import RIGHT, WRONG


def watched(text):
    names = {"Watch": Watch, "__name__": "__main__"}
    exec(text.replace("env.reset(seed=0)", "env = Watch(env); env.reset(seed=0)"), names)
    return names["env"]


@pytest.mark.parametrize("style", RIGHT)
def test_a_right_rule_is_named(style):
    text, told = RIGHT[style]
    (run,) = watched(text).report().runs
    assert told in str(run.rule) and run.mistakes == (), run.lines()


@pytest.mark.parametrize("mistake", WRONG)
def test_a_wrong_one_is_told_its_mistake_and_no_other(mistake):
    text, words = WRONG[mistake]
    (run,) = watched(text).report().runs
    assert len(run.mistakes) == 1 and words in run.mistakes[0], run.lines()
