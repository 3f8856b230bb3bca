"""A right learner passes however it is written, and a wrong one is told what differs."""

import pytest

import rl_core
from rl_core import LEARNERS, InputError
from rl_core.checking.cases import CASES, parse_against
from rl_core.checking.judging import check
from rl_core.checking.student_run import follow
from tests.helpers import CHECKED, EXAMPLE, ROOT
from tests.rl_core.homework import RIGHT, WRONG, counting, learner, q_rule, saved, traces


def verdict_on(text, against):
    return check(saved(text), against)


def each_of(files):
    return [(against, name) for against, styles in files.items() for name in styles]


def copy_of(name):
    """A built-in learner's own source, handed in as a student's."""
    return (ROOT / f"{LEARNERS[name].__module__.replace('.', '/')}.py").read_text("utf-8")


@pytest.mark.parametrize(("against", "style"), each_of(RIGHT))
def test_a_right_learner_passes(against, style):
    verdict = verdict_on(RIGHT[against][style], against)
    assert verdict.passed, verdict.reason


@pytest.mark.parametrize(("against", "mistake"), each_of(WRONG))
def test_a_wrong_learner_is_told_what_differs(against, mistake):
    text, words = WRONG[against][mistake]
    verdict = verdict_on(text, against)
    assert not verdict.passed and words in verdict.reason


@pytest.mark.parametrize("name", CHECKED)
def test_each_built_in_rule_passes_as_itself(name):
    assert verdict_on(copy_of(name), name).passed


@pytest.mark.parametrize(
    ("name", "against"),
    [
        ("sarsa", "expected-sarsa"),
        ("expected-sarsa", "sarsa"),
        ("sarsa", "sarsa-lambda"),
        ("sarsa-lambda", "sarsa"),
        ("double-q", "q-learning"),
        ("dyna-q", "q-learning"),
        ("linear-q", "q-learning"),
        ("n-step-sarsa", "sarsa"),
        ("sarsa", "n-step-sarsa"),
        ("exploring-q", "q-learning"),
        ("q-learning", "exploring-q"),
        ("off-policy-mc", "monte-carlo"),
        ("monte-carlo", "off-policy-mc"),
        ("lms", "td"),
        ("lms", "adp"),
        ("adp", "lms"),
        ("n-step-td", "td-lambda"),
        ("policy-evaluation", "value-iteration"),
        ("reinforce", "actor-critic"),
    ],
)
def test_no_rule_passes_as_its_neighbour(name, against):
    verdict = verdict_on(copy_of(name), against)
    assert not verdict.passed and verdict.difference


@pytest.mark.parametrize("case", CASES)
def test_every_case_has_something_to_learn(case):
    student_run = follow(case, parse_against("td"), leads=False)
    assert (student_run.trials[-1].values != 0).sum() >= 5


def test_the_verdict_names_the_version_that_agreed():
    verdict = check(EXAMPLE, parse_against("td-lambda"))
    assert verdict.reason == "agrees with td-lambda:alpha=0.05,lambda=0.5,traces=replacing"


def test_the_verdict_gives_a_step_that_was_measured():
    assert verdict_on(counting("n**-0.5"), "q-learning").reason == (
        "agrees with q-learning, with a step that falls from 1 to 0.1 in 100 visits"
    )
    assert not verdict_on(counting("n**-0.5"), "q-learning:alpha=1/n").passed


@pytest.mark.parametrize(
    ("rule", "style"),
    [(rule, next(iter(styles))) for rule, styles in RIGHT.items()],
)
def test_without_a_rule_to_be_held_against_it_is_named(rule, style):
    verdict = verdict_on(RIGHT[rule][style], None)
    assert (verdict.passed, verdict.rule) == (True, rule), verdict.reason


@pytest.mark.parametrize(
    ("rule", "mistake"),
    [("q-learning", "min"), ("td", "no discount"), ("value-iteration", "no discount")],
)
def test_without_a_rule_a_mistake_is_told_against_the_nearest(rule, mistake):
    text, words = WRONG[rule][mistake]
    verdict = verdict_on(text, None)
    assert (verdict.passed, verdict.rule) == (False, None)
    assert verdict.reason.startswith(f"it is nearest to {rule}, but ") and words in verdict.reason


@pytest.mark.parametrize("name", ["dyna-q", "double-q"])
def test_without_a_rule_a_schedule_hides_neither_replays_nor_two_tables(name):
    verdict = verdict_on(copy_of(name), None)
    assert (verdict.passed, verdict.rule) == (True, name)


@pytest.mark.parametrize("name", ["prioritized-sweeping", "active-adp"])
def test_without_a_rule_a_right_class_that_cannot_be_read_is_not_failed(name):
    verdict = verdict_on(copy_of(name), None)
    assert verdict.passed is None and "say which with --against" in verdict.reason


@pytest.mark.parametrize("mistake", ["never below 0", "put off, backwards"])
def test_without_a_rule_coming_to_the_best_utilities_excuses_no_mistake(mistake):
    assert verdict_on(WRONG["q-learning"][mistake][0], None).passed is False


def test_a_baseline_is_not_taken_for_the_rule():
    assert check(f"{saved(copy_of('reinforce'))}:baseline=true", "reinforce").passed


def test_a_class_can_be_checked_from_python():
    class Mine(rl_core.PassiveLearner):
        def learn(self, s, a, r, s2):
            self.u[s] += (r + self.gamma * self.u[s2] - self.u[s]) / 4

    verdict = rl_core.check(Mine)
    assert repr(verdict) == "Mine passes: agrees with td:alpha=0.25"
    assert verdict.settings == {"alpha": 0.25}


@pytest.mark.parametrize(
    ("learn", "prepare"),
    [
        ("self.q[self.cell(s), a] += 0.5 * r", "self.q = defaultdict(float)"),
        ("self.q[s]['up'] += 0.5 * r", "self.q = defaultdict(lambda: defaultdict(float))"),
        ("self.w += 0.1 * r", "self.w = np.zeros(3)"),
    ],
)
def test_a_table_that_cannot_be_read_gets_no_verdict(learn, prepare):
    act = "def act(self, s, coin, die):\n    return die % 4"
    verdict = verdict_on(learner("QLearner", learn, act, prepare), "q-learning")
    assert verdict.passed is None and "cannot read your table" in verdict.reason


def test_a_table_under_another_name_is_shown_and_acted_on():
    own = rl_core.train("4x3", saved(RIGHT["q-learning"]["another table"]), trials=50)
    usual = rl_core.train("4x3", "q-learning:alpha=0.5", trials=50)
    assert own.q.any() and own.q == pytest.approx(usual.q)


def test_a_setting_given_with_the_rule_is_required():
    assert verdict_on(q_rule(step="self.alpha"), "q-learning:alpha=0.3").passed
    assert check(EXAMPLE, parse_against("td-lambda:lambda=0.8")).passed  # it calls that `lam`
    assert not verdict_on(traces(), "td-lambda:traces=replacing").passed


@pytest.mark.parametrize(
    ("text", "against", "reason"),
    [
        (
            q_rule(),
            "q-learning:alpha=0.3",
            "alpha=0.3 is required, but it agrees with q-learning:alpha=0.5",
        ),
        (
            RIGHT["monte-carlo"]["first to last"],
            "monte-carlo:visits=first",
            "visits=first is required, but it agrees with monte-carlo:alpha=0.1,visits=every",
        ),
        (q_rule("r + max(self.q[s2])"), "q-learning:alpha=0.5", "it never uses γ"),
    ],
)
def test_a_right_learner_of_another_version_is_told_what_is_required(text, against, reason):
    verdict = verdict_on(text, against)
    assert not verdict.passed and verdict.reason.startswith(reason)
    assert verdict.difference.words.startswith(reason)


@pytest.mark.parametrize(
    ("step", "more"), [("shared_rates.lr", ""), ("self.rates.lr", "rates = shared_rates.Rates()")]
)
def test_a_step_size_may_come_from_a_neighbouring_file(step, more):
    saved("lr = 0.25\nclass Rates:\n    def __init__(self): self.lr = 0.25", "shared_rates.py")
    verdict = verdict_on("import shared_rates\n" + q_rule(step=step, more=more), "q-learning")
    assert verdict.reason == "agrees with q-learning:alpha=0.25"


def test_a_step_may_fall_with_every_move():
    def falling(target):
        return q_rule(target, "self.alpha", more="alpha = 0.5") + "        self.alpha *= 0.99"

    # 0.5 × 0.99^99 = 0.185
    assert verdict_on(falling("r + self.gamma * max(self.q[s2])"), "q-learning").reason == (
        "agrees with q-learning, with a step that falls from 0.5 to 0.185 in 100 moves; "
        "its step size has died away by trial 147"
    )
    wrong = verdict_on(falling("r + max(self.q[s2])"), "q-learning")
    assert not wrong.passed and "it lacks γ" in wrong.reason


def test_an_error_names_its_line():
    verdict = verdict_on(q_rule("r + self.gama"), "q-learning")
    assert "mine.py, line 9, in learn: AttributeError" in verdict.reason


def test_a_linear_rule_needs_the_built_in_features():
    assert "must extend LinearQ" in verdict_on(q_rule(), "linear-q").reason
    text = learner("LinearTD", more="def features(self, s):\n    return {'1': 1}")
    assert "features of its own" in verdict_on(text, "linear-td").reason


@pytest.mark.parametrize("name", sorted({*LEARNERS} - {*CHECKED, "optimal"}))
def test_a_rule_whose_versions_differ_is_judged_by_where_it_ends(name):
    verdict = verdict_on(copy_of(name), name)
    assert verdict.passed, verdict.reason
    assert name == "double-q" or "judged only by what it arrives at" in verdict.reason


@pytest.mark.parametrize(
    ("against", "words"),
    [
        ("mine.py", "a built-in learner"),
        ("td:noise=0", "picks the worlds"),
        ("sarsaa", "'sarsa'"),
        ("optimal", "learns nothing"),
    ],
)
def test_a_bad_rule_is_refused(against, words):
    with pytest.raises(InputError, match=words):
        parse_against(against)


def test_a_required_step_is_not_held_against_the_one_that_it_replaces():
    text = q_rule(step="self.alpha", more="alpha = 0.3")
    assert verdict_on(text, "q-learning:alpha=0.7").passed
