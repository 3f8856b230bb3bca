"""A program's rule is read from its numbers, and a wrong one is told its mistake."""

import pytest

from rl_core.gym import Watch
from tests.rl_core.programs import RIGHT, SLIPPERY_CLIFF, WRONG, masked, program, sarsa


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


def test_one_table_may_be_trained_by_two_rules_in_turn():
    text = sarsa(env=SLIPPERY_CLIFF, table="TABLE", before="TABLE = np.zeros((48, 4))", trials=20)
    again = text[text.index("def train") :].replace("Q[s2][a2]", "max(Q[s2])")
    runs = watched(text + again).report().runs
    assert [(run.rule.names, run.mistakes) for run in runs] == [
        (("sarsa",), ()),
        (("q-learning",), ()),
    ]


def test_an_update_that_makes_a_new_array_starts_no_new_run():
    (run,) = watched(RIGHT["a table made anew by each update"][0]).report().runs
    assert "over 150 trials" in run.heading


def test_a_mistake_in_the_rule_is_not_also_put_down_to_noise():
    (run,) = watched(WRONG["exits that are not 0"][0]).report().runs
    assert run.why[0].cause == "rule" and str(run.why[0].remedy) == "q-learning"
    assert not {each.cause for each in run.why} & {"noisy", "slow"}


def test_rewards_of_its_own_are_listed_where_they_differ():
    learn = "r = -5 if s2 == s else r - 1\nQ[s][a] += alpha * (r + gamma * max(Q[s2]) - Q[s][a])"
    (run,) = watched(program(learn)).report().runs
    assert "(-1 for 0, -5 for 0 on a bump," in run.rule.remarks[0]


def test_no_setting_is_advised_for_a_rule_that_could_never_learn():
    (run,) = watched(WRONG["the wrong place"][0]).report().runs
    assert [each.cause for each in run.why] == ["rule"]


def test_a_walk_that_is_wholly_random_passes_but_is_mentioned():
    assert "as good as random" in repr(watched(RIGHT["moving at random"][0]).report())


def test_the_remedy_for_first_ties_and_no_reward_is_to_break_ties():
    text = program(env='gym.make("FrozenLake8x8-v1")', greedy="int(np.argmax(values))", trials=30)
    (first,) = watched(text).report().runs[0].why
    assert first.cause == "no-reward" and "breaking ties at random" in first.advice


def test_the_remedy_is_the_programs_own_rule_with_the_setting_shown():
    text = sarsa(env='gym.make("CliffWalking-v1")', before="alpha = 0.9", trials=300)
    first = watched(text).report().runs[0].why[0]
    assert (first.cause, str(first.remedy)) == ("noisy", "sarsa:alpha=10/(9+n)")


def test_a_mask_that_hides_the_rule_is_not_taken_for_shunning_the_best_action():
    (run,) = watched(masked("max(Q[s2])")).report().runs
    assert run.mistakes == () and "no max may read them" in run.rule.remarks[-1]
