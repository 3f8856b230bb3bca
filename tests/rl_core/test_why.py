"""Why a learner is short of its truth. The figures of the truth are from plain value iteration."""

import random
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from rl_core import LEARNERS, QLearner, compare, load_world, parse_trials, solve, start, train
from rl_core.explain import probes
from rl_core.explain.blame import Blame, Walk
from rl_core.runs.learner_spec import parse_learner
from rl_core.solver.exit_chances import random_walk_to_a_reward
from rl_core.solver.truth import Aim, truth_for
from rl_core.worlds.policies import given_actions
from tests.benchmarks.why import planted
from tests.helpers import some, varied_world, world_of

# What an on-policy learner is held against.


@pytest.mark.parametrize(
    ("name", "epsilon", "largest_q"),
    [("cliff", 0.1, -17.9509), ("cliff", 0.2, -22.6338), ("4x3", 0.1, 0.6660), ("4x3", 1, -1.5539)],
)
def test_sarsa_is_held_against_the_best_policy_that_explores_as_it_does(name, epsilon, largest_q):
    truth = train(name, f"sarsa:epsilon={epsilon}", 1).truth
    assert truth.u[truth.model.starts] == approx(largest_q, abs=5e-5)


@pytest.mark.parametrize("learner", ["sarsa:epsilon=1/n", "sarsa:explore=greedy", "q-learning"])
def test_the_truth_is_the_optimum_if_exploring_dies_away_or_is_ignored(learner):
    world = load_world("cliff")
    assert train(world, learner, 2).truth is solve(world)


def test_under_random_moves_sarsa_has_little_error():
    reading = train("4x3", "expected-sarsa:explore=random", 3000)
    assert reading.rms_error < 0.2 and reading.truth.utility((1, 1)) == approx(-1.5539, abs=5e-5)


def test_a_softmax_is_held_against_the_policy_that_it_follows_now():
    # With Q all 0 it goes each way half of the time, so the start's utility is (1 - 3) / 2.
    world = world_of("+1 S -3", 'actions = ["left", "right"]', noise=0, step_reward=0)
    assert train(world, "actor-critic", 0).truth.utility((2, 1)) == approx(-1)
    # Here a bump stays put: U = 0.9 (1 + U) / 2, and the largest Q is that of leaving.
    world = world_of("+1 S", 'actions = ["left", "right"]', noise=0, step_reward=0, discount=0.9)
    truth = train(world, "sarsa:explore=softmax", 0).truth
    assert sorted(truth.q[1]) == approx([0.9 * 0.45 / 0.55, 0.9])


@pytest.mark.parametrize("learner", ["sarsa", "sarsa:explore=softmax", "actor-critic"])
@pytest.mark.parametrize("runs", [2, 40])
def test_an_experiment_has_the_errors_of_single_runs(learner, runs):
    (result,) = compare("4x3", [learner], runs, 5).results
    alone = [train("4x3", learner, 5, seed).rms_error for seed in range(2)]
    assert result.curves["rms_error"].values[:2, -1] == approx(alone)


# The two sums.


def test_a_policys_loss_is_shared_out_among_its_cells():
    world = load_world("4x3", policy="> > > / ^ # ^ / > > ^ <")
    walk = Walk(world, given_actions(world).astype(float))
    states = [world.model.state(cell) for cell in ((2, 1), (1, 1), (3, 1))]
    assert walk.d.sum(axis=1)[states] == approx([1.2481, 1.1111, 1.0959], abs=5e-5)
    assert walk.losses()[states] == approx([0.0937, 0.0826, 0.0207], abs=5e-5)
    assert walk.losses().sum() == approx(0.1971, abs=5e-5)


@pytest.mark.parametrize("seed", range(12))
def test_the_sums_are_exact_in_any_discounted_world(seed):
    world = replace(varied_world(seed), discount=0.9, max_moves=30)
    reading = train(world, "q-learning", 12)
    assert Blame(reading, Aim(), reading.q).walk.losses().sum() == approx(
        reading.policy_loss, abs=1e-7
    )
    reading = train(world, "td", 12)
    blame = Blame(reading, Aim(passive=True), None)
    cells = (reading.truth.visited & ~world.model.is_exit).sum()
    assert blame.terms.sum() == approx(cells * reading.rms_error**2, abs=1e-7)


def test_a_random_walk_finds_the_lakes_goal_in_one_trial_of_72():
    moves, a_trial = random_walk_to_a_reward(load_world("frozen-lake").model, any_exit=False)
    assert a_trial / moves == approx(0.01394, abs=1e-5)


# The causes.


@pytest.mark.parametrize(
    ("run", "culprit", "evidence"),
    [
        (("river", "q-learning", 200), ("unexplored", (6, 1), "right"), ("at 0,", "0.6.", "never")),
        (
            ("shortcut-maze", "dyna-q:alpha=1", 300),
            ("unexplored", (9, 3), "up"),
            ("lose 0.167", "0.902", "never tried", "1 move in 10", "does not pass there"),
        ),
        (
            ("4x3", "q-learning:explore=greedy", 500, 1),
            ("unexplored", (2, 3), "right"),
            ("-0.04", "0.788", "only twice", "never explores"),
        ),
        (
            ("frozen-lake", "q-learning:alpha=0.8", 5000),
            ("noisy", (2, 2), "down"),
            ("0.264", "0.7.", "1,591 times", "size of 0.8"),
        ),
        (
            ("4x3", "q-learning:alpha=0.001", 300),
            ("slow", (3, 3), "right"),
            ("0.193", "0.779", "299 times", "only 0.001"),
        ),
    ],
)
def test_it_finds_the_culprit_and_the_remedy_helps(run, culprit, evidence):
    world, _, *rest = run
    reading = train(*run)
    first = reading.why[0]
    assert (first.cause, first.cell, first.action) == culprit
    assert all(words in first.text for words in evidence)
    assert train(world, first.remedy, *rest).policy_loss < reading.policy_loss / 2


@pytest.mark.parametrize(
    ("world", "learner", "trials", "cause"),
    [
        ("cliff", "sarsa", 500, "on-policy"),
        ("cliff", "expected-sarsa", 500, "on-policy"),
        ("noisy-grid", "lms", 1000, "noisy"),
        ("noisy-grid", "adp", 1000, "noisy"),
        ("walk-19", "td:alpha=0.002", 100, "slow"),
        ("4x3-walk", "linear-td", 1000, "features"),
        ("corridor", "linear-td:alpha=0.0005", 100, "slow"),
        ("corridor", "linear-td:alpha=0.4", 200, "noisy"),
        ("4x3-walk", "linear-q:alpha=1", 5, "diverged"),
        ("frozen-lake-8x8", "q-learning", 20, "no-reward"),
        ("frozen-lake", "reinforce", 1000, "slow"),
        ("ledge", "reinforce", 100, "unexplored"),
    ],
)
def test_the_cause_is_the_one_that_the_books_give(world, learner, trials, cause):
    assert train(world, learner, trials).why[0].cause == cause


@pytest.mark.parametrize("epsilon", ["10/(9+n)", "100/(99+n)", "1/(9+n)"])
def test_a_sarsa_whose_exploring_falls_is_not_excused_or_offered_itself(epsilon):
    reading = train("cliff", learner := f"sarsa:epsilon={epsilon}", 300)
    for finding in some(reading.why):
        assert str(finding.remedy) != learner
        assert reading.rms_error < 5 or "No fault" not in finding.text


def test_exploring_is_to_die_away_from_where_it_is():
    first = train("cliff", "sarsa", 500).why[0]
    assert str(first.remedy) == "sarsa:epsilon=1/(9+n)"
    # It keeps to the top row, which loses 4. Only half of that is the price of exploring.
    assert "No fault" not in first.text and first.text.endswith("for such an agent lose 2.")
    assert train("cliff", "expected-sarsa:alpha=1", 500).why[0].text.startswith("No fault")
    # The middle path takes 15 moves, 2 more than the best.
    losses = [train("cliff", first.remedy, 300, seed).policy_loss for seed in range(7)]
    assert np.median(losses) == approx(2)


@pytest.mark.parametrize(
    ("world", "learner", "trials", "cause", "setting"),
    [
        ("dyna-maze", "dyna-q:bonus=0.05", 30, "optimistic", "bonus"),
        ("book", "exploring-q:k=100", 200, "optimistic", "k"),
        ("4x3", "exploring-q", 200, "optimistic", "k"),
        ("4x3", "q-learning:initial=100", 30, "optimistic", "initial"),
        ("4x3", "td:initial=100,alpha=0.01", 300, "optimistic", "initial"),
        ("corridor", "td:alpha=0.5*0.9^n", 500, "slow", "alpha"),
        ("4x3", "actor-critic:beta=0.0001", 300, "slow", "beta"),
        ("4x3", "active-adp:r_plus=-5", 100, "unexplored", "r_plus"),
        ("walk-19", "td-lambda:lambda=1,alpha=0.9", 50, "diverged", "traces"),
    ],
)
def test_the_remedy_changes_the_setting_at_fault(world, learner, trials, cause, setting):
    reading = train(world, learner, trials)
    first, typed = reading.why[0], dict(parse_learner(learner).typed)
    assert first.cause == cause and dict(first.remedy.typed).get(setting) != typed.get(setting)
    mended = train(world, first.remedy, trials)
    assert (mended.policy_loss, mended.rms_error) < (reading.policy_loss, reading.rms_error)


def test_the_spread_of_returns_is_the_true_one():
    # From cell x of the corridor's five, a return is 1 with a chance of x/6, and otherwise 0.
    first = train("corridor", "lms:alpha=0.5", 100).why[0]
    chance = (first.cell[0] - 1) / 6
    assert f"vary by ±{(chance * (1 - chance)) ** 0.5:.2g}." in first.text


def test_an_agent_whose_actions_all_tie_is_not_told_to_explore_more():
    assert str(train("frozen-lake-8x8", "q-learning", 20).why[0].remedy).count("initial=") == 1
    assert train("frozen-lake-8x8", "reinforce", 20).why[0].what_to_try == "Give it more trials."


@pytest.mark.parametrize("learner", ["adp", "prioritized-sweeping"])
def test_a_learned_model_has_no_step_size_to_blame(learner):
    changes = "[[change]]\nafter_trials = 300\nstep_reward = -1"
    world = world_of(". . . +1\n. # . -1\nS . . .", changes)
    assert "still counts the moves from before" in train(world, learner, 400).why[0].text


def test_a_planner_is_blamed_for_a_utility_and_not_for_a_q():
    # After two sweeps, 0.8 × 0.752 + 0.2 × -0.08 - 0.04.
    text = train("4x3", "value-iteration", 2).why[0].text
    assert "values (2,3) at -0.08, but by → and the next cells it is worth 0.546" in text


def test_free_moves_without_a_discount_give_no_reason_to_leave():
    world = world_of("S +1", 'actions = ["left", "right"]', noise=0, step_reward=0)

    class Dawdler(QLearner):
        def prepare(self):
            self.q[0] = [1.001 if way == "left" else 1.0 for way in world.actions]

        def learn(self, s, a, r, s2):
            pass

    (finding,) = train(world, Dawdler, 20).why
    assert finding.cause == "endless" and finding.remedy.world_settings == {"discount": "0.95"}


def test_it_names_most_planted_causes():
    named = [
        why[0].cause == cause
        for number in range(500, 504)
        for _, cause, world, learner, trials in planted(number)
        if (why := train(world, learner, trials).why)
    ]
    assert len(named) >= 15 and np.mean(named) >= 0.8


@pytest.mark.parametrize(
    ("world", "learner", "trials"),
    [
        ("cliff", "q-learning", 500),
        ("4x3", "q-learning", 5000),
        ("4x3", "optimal", 0),
        ("4x3", "value-iteration", 100),
        ("4x3", "policy-evaluation", 100),
        ("4x3-walk", "adp", 50),
    ],
)
def test_it_says_nothing_of_a_learner_that_has_arrived(world, learner, trials):
    assert train(world, learner, trials).why == []


@pytest.mark.parametrize("learner", sorted(LEARNERS.keys() - {"optimal"}))
@pytest.mark.parametrize("trials", [0, 1])
def test_at_first_it_is_too_early_to_say(learner, trials):
    # Where moves are free, exploring-q follows its own bonus round a loop from its first trial.
    world = "4x3" if learner == "exploring-q" else "4x3-walk"
    why = train("cliff" if "policy-" in learner else world, learner, trials).why
    assert [(each.cause, each.text.partition(".")[0]) for each in why[:1]] == [
        (None, "Too early to say")
    ]


@pytest.mark.parametrize("seed", range(44))
def test_any_learner_in_any_world_gets_an_answer_and_goes_on_as_it_would_have(seed):
    world, learner = (
        replace(varied_world(seed), max_moves=25),
        [*LEARNERS][seed % len(LEARNERS)],
    )
    run = start(world, learner).advance(12)
    for finding in run.read().why:
        assert finding.text.endswith(".") and "nan" not in finding.text
        assert finding.cell is None or world.model.state(finding.cell) >= 0
    assert repr(run.advance(3).read()) == repr(train(world, learner, 15))


def test_a_reading_still_says_why_after_its_run_has_gone_on():
    run = start("4x3", "q-learning:alpha=0.001").advance(300)
    then = run.read()
    run.advance(700)
    assert then.why == train("4x3", "q-learning:alpha=0.001", 300).why != run.read().why


def test_tries_before_a_change_do_not_count():
    world = world_of("S . . +1", "[[change]]\nafter_trials = 300\nstep_reward = -2")
    text = train(world, "q-learning", 312).why[0].text
    assert "since the world changed" in text


def test_given_trials_are_not_told_to_explore():
    trials = parse_trials("(1,1), north, (1,2), -0.04\n\n" * 12)
    first = train("4x3", "q-learning", trials).why[0]
    assert first.remedy is None and "explor" not in str(first)


# What gridlab sees of a student's agent.


class Learns(QLearner):
    def learn(self, s, a, r, s2):
        self.q[s][a] += 0.1 * (r + self.gamma * max(self.q[s2]) - self.q[s][a])


class Stuck(Learns):
    chance = 1.0

    def act(self, s, coin, die):
        self.chance *= 0.9
        return random.randrange(4) if coin < self.chance else int(np.argmax(self.q[s]))


class Worst(Learns):
    def act(self, s, coin, die):
        return die % 4 if coin < 0.1 else self.q[s].index(min(self.q[s]))


class WrongWayRound(Learns):
    def act(self, s, coin, die):
        return die % 4 if coin > 0.1 else self.choose_among(self.q[s], False, die)


class NeverLeft(Learns):
    def act(self, s, coin, die):
        return die % 3 if coin < 0.3 else int(np.argmax(self.q[s]))


class Sound(Learns):
    def act(self, s, coin, die):
        return self.choose_among(self.q[s], coin < 0.2, die)


def test_an_agent_that_stops_exploring_is_told_what_it_did():
    reading = train(replace(load_world("frozen-lake"), max_moves=100), Stuck, 50)
    (finding,) = reading.why
    assert finding.cause == "no-reward" and str(finding.remedy) == "q-learning"
    for words in ("hardly explored since move", "first of tied actions", "↑ on 99%", "550 moves"):
        assert words in finding.text
    assert reading.policy[0] == [["up"]] * 4 and reading.policy_loss == approx(0.542, abs=5e-4)


@pytest.mark.parametrize(("agent", "words"), [(Worst, "values least"), (WrongWayRound, "random")])
def test_an_agent_that_does_not_follow_its_arrows_is_told_so(agent, words):
    (finding,) = (
        each
        for each in train(replace(load_world("4x3"), max_moves=100), agent, 200).why
        if each.cause == "acting"
    )
    assert words in finding.text


def test_an_action_that_exploring_never_picks_is_noticed():
    assert train("4x3", NeverLeft, 500).habits.never_explores_by == (3,)


@pytest.mark.parametrize("seed", range(5))
def test_an_agent_that_acts_soundly_is_accused_of_nothing(seed):
    habits = train("frozen-lake", Sound, 300, seed).habits
    assert habits.epsilon == approx(0.2, abs=0.05)
    assert habits._replace(epsilon=None) == type(habits)()


def test_a_wrong_rule_gets_no_false_cause():
    class NoFuture(QLearner):
        def learn(self, s, a, r, s2):
            self.q[s][a] += 0.1 * (r - self.q[s][a])

    first = train(load_world("4x3", noise=0), NoFuture, 300).why[0]
    assert first.cause is None and "gridlab check" in first.advice


def test_a_step_size_is_measured_whatever_the_code_calls_it():
    run = start("4x3", Learns).advance(5)
    assert probes.step_size_at(run.learner, run.spec, 0, 1) == approx(0.1)


def test_trying_a_rule_out_tells_on_policy_from_off():
    world = load_world("4x3")
    for name in some(
        ["q-learning", "dyna-q", "sarsa", "expected-sarsa", "monte-carlo", "sarsa-lambda"]
    ):
        spec = parse_learner(name)
        assert probes.is_on_policy(spec, world) is spec.kind.on_policy
    assert probes.is_on_policy(parse_learner("double-q"), world) is False


def test_a_students_sarsa_gets_sarsas_truth_and_a_rule_of_neither_kind_the_optimum():
    class PicksAhead(QLearner):
        ahead = None

        def pick(self, s):
            return self.choose_among(
                self.q[s], random.random() < self.epsilon, random.randrange(12)
            )

        def act(self, s, coin, die):
            return self.pick(s) if self.ahead is None else self.ahead

        def learn(self, s, a, r, s2):
            self.ahead = self.pick(s2)
            self.q[s][a] += 0.1 * (r + self.q[s2][self.ahead] - self.q[s][a])

        def end_trial(self, s):
            self.ahead = None

    class Cautious(QLearner):
        def learn(self, s, a, r, s2):
            future = 0.9 * max(self.q[s2]) + 0.1 * min(self.q[s2])
            self.q[s][a] += 0.1 * (r + future - self.q[s][a])

    world = load_world("cliff")
    assert train(world, PicksAhead, 400).truth is truth_for(world, Aim(epsilon=0.1))
    assert train(world, Cautious, 20).truth is solve(world)


@pytest.mark.parametrize("discount", [0.99, 1])
def test_arrows_that_go_round_are_no_on_policy_learners_aim(discount):
    world, stuck = load_world("cliff", discount=discount), 0
    for seed in range(12):
        reading = train(world, "sarsa:alpha=0.9", 150, seed=seed)
        s = world.model.starts[0]
        for _ in range(world.model.n_states):  # with no slips, an action has one outcome
            ((_, s, _),) = world.model.outcomes(s, reading.best[s].argmax())
        if not world.model.is_exit[s] and (reading.best.sum(axis=1) == 1).sum() > 30:
            stuck += 1
            assert "can get stuck" in reading.why[0].text
            assert "on-policy" not in [each.cause for each in reading.why]
    assert stuck
