"""n-step SARSA, off-policy Monte Carlo, exploring Q and modified policy iteration."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from rl_core import BUILT_IN, load_world, parse_trials, start, train
from tests.helpers import same, some, world_of
from tests.rl_core.homework import learner
from tests.rl_core.test_checking import verdict_on
from tests.rl_core.test_learners import LINE, driven

UP, RIGHT, LEFT = 0, 1, 3
TOP_ROW = "(1,3) -right-> (2,3) -right-> (3,3) -right-> (4,3)\n"
"""In 4x3, the returns of these moves are 0.88, 0.92 and 0.96."""


def along_the_top(spec, trials=TOP_ROW):
    learned = train("4x3", spec, parse_trials(trials))
    return [learned.q[learned.model.state((x, 3)), RIGHT] for x in (1, 2, 3)]


def test_n_step_sarsa_by_hand():
    assert along_the_top("n-step-sarsa:n=2,alpha=0.5") == approx([-0.04, 0.46, 0.48])
    # The second time, the first move's G is -0.08 + 0.48.
    assert along_the_top("n-step-sarsa:n=2,alpha=0.5", TOP_ROW * 2) == approx([0.18, 0.69, 0.72])


def test_n_step_sarsa_reads_the_action_taken_and_not_the_best():
    # Q(middle,→) is 0.8 by then, but it goes on to take ←, which is worth 0.
    run = driven("n-step-sarsa:n=2,alpha=1", "right right up right left")
    assert run.read().q[0, UP] == approx(-0.1 - 0.9 * 0.1)


@pytest.mark.parametrize("way", ["epsilon", "optimistic", "bonus"])
@pytest.mark.parametrize("world", ["4x3", "book", "jumps"])
def test_one_step_is_sarsa(world, way):
    one, plain = (train(world, f"{n}explore={way}", 15) for n in ("n-step-sarsa:n=1,", "sarsa:"))
    assert same(one.q, plain.q)


@pytest.mark.parametrize("name", ["n-step-td", "n-step-sarsa"])
@pytest.mark.parametrize("n", [4, 5, 6])
def test_an_n_step_update_of_any_length_shows_its_step_size(name, n):
    run = start("book", f"{name}:n={n}")
    for update in some(each for _ in range(80) for each in run.step().explain().updates):
        assert "+ α [" in update.symbols


def test_weighted_importance_sampling_by_hand():
    assert along_the_top("off-policy-mc:explore=random") == approx([0.88, 0.92, 0.96])
    # Then a slip: → in (3,3) returns 0.88 with W = 4 × 4, and 0.96 again with W = 1.
    slip = TOP_ROW + "(3,3) -right-> (3,2) -up-> (3,3) -right-> (4,3)\n"
    assert along_the_top("off-policy-mc:explore=random", slip)[2] == approx(
        (0.96 + 0.96 + 16 * 0.88) / 18
    )


def test_nothing_is_learned_from_before_a_move_that_was_not_greedy():
    detour = TOP_ROW + "(1,3) -right-> (2,3) -right-> (3,3) -up-> (3,3) -right-> (4,3)\n"
    assert along_the_top("off-policy-mc:explore=random", detour) == approx([0.88, 0.92, 0.96])


def test_ordinary_importance_sampling_by_hand():
    # At first π takes ↑, the first of the tied actions, so only the last move has any weight.
    spec = "off-policy-mc:explore=random,weights=ordinary"
    assert along_the_top(spec) == approx([0, 0, 0.96])
    assert along_the_top(spec, TOP_ROW * 2) == approx([0, 4 * 0.92 / 2, 0.96])
    assert along_the_top(spec, TOP_ROW * 3) == approx([16 * 0.88 / 3, 8 * 0.92 / 3, 0.96])


def test_the_weights_use_the_chances_that_it_acted_with():
    # → in the middle has a chance of 1/4 while all tie, and then of 0.8 + 0.2/4.
    learner = driven("off-policy-mc:epsilon=0.2", "right right right right").learner
    assert learner.c[0][RIGHT] == approx(4 + 1 / 0.85)


def test_a_move_that_it_would_never_have_made_ends_the_learning():
    run = driven("off-policy-mc:explore=greedy,initial=-1", "up right right")
    assert run.read().q[0, RIGHT] == approx(0.62)
    run.learner.q[1][LEFT] = 0.7  # now → there has no chance, until its update makes it the best
    run.learner.q[1][RIGHT], run.driven = 0.65, {4: "right", 5: "right"}
    assert run.advance(1).learner.c[0][RIGHT] == 4


@pytest.mark.parametrize("weights", ["weighted", "ordinary"])
def test_acting_at_random_it_learns_the_optimum(weights):
    world = world_of("S . +1", 'actions = ["right", "left"]', noise=0, step_reward=0, discount=0.5)
    learned = train(world, f"off-policy-mc:explore=random,weights={weights}", 3000)
    assert learned.q[:2] == approx(np.array([[0.25, 0.125], [0.5, 0.125]]), abs=0.02)


def test_a_learned_exit_is_certain_and_only_c_and_q_are_shown():
    run = start("book", "off-policy-mc", given=parse_trials("(3,3) -right-> (4,3)")).advance()
    shown = [(update.target, update.value) for update in run.explain().updates]
    assert shown == [
        *[("Q((4,3),exit)", 1), ("C((4,3),exit)", 1)],
        *[("Q((3,3),→)", 0.9), ("C((3,3),→)", 1)],
    ]


def test_why_says_that_few_tries_count():
    (finding, *_) = train("corners", "off-policy-mc", 30).why
    assert finding.text.startswith("Too few tries that count.")
    assert "counts only if every later move" in finding.text and finding.remedy.name == "q-learning"


CS188 = world_of("+1 . S . -1", noise=0, step_reward=0, discount=0.9, exits="learned")


def test_exploring_q_by_hand():
    def after(trials):
        return train(CS188, "exploring-q:alpha=0.5,k=2", parse_trials(trials)).q[2, RIGHT]

    assert after("(3,1), east, (4,1), 0") == approx(0.5 * 0.9 * 2)
    # Each action of (4,1) has been tried once. The best, →, led to an untried exit: 0.9 again.
    tries = "(4,1), north, (4,1), 0\n(4,1), south, (4,1), 0\n(4,1), east, (5,1), 0\n"
    tries += "(4,1), west, (3,1), 0\n(3,1), east, (4,1), 0"
    assert after(tries) == approx(0.5 * 0.9 * (0.9 + 2 / 2))


def test_there_is_no_bonus_past_the_end_and_the_inspector_has_the_bonus():
    run = driven("exploring-q:alpha=1,k=2", "right right")
    assert run.read().q[:2, RIGHT] == approx([-0.1 + 0.9 * 2, 0.8])
    assert run.knowledge_of(0).worth == approx(1.7 + 2 / 2)


def test_with_no_bonus_it_is_greedy_q_learning():
    assert same(*(train("4x3", n, 30).q for n in ("exploring-q:k=0", "q-learning:explore=greedy")))


def test_its_bonus_spreads_and_so_finds_the_far_end_of_the_river():
    spread, local = (
        train("river", f"{name}k=3", 300).policy_loss
        for name in ("exploring-q:", "q-learning:explore=bonus,")
    )
    assert spread == approx(0) and local > 1


def test_why_offers_a_discount_where_the_bonus_piles_up():
    world = replace(load_world("4x3-walk"), max_moves=200)
    remedy = train(world, "exploring-q", 20).why[0].remedy
    assert str(remedy) == "exploring-q:discount=0.9"
    assert train(world, remedy, 100).policy_loss < 0.1


def test_three_sweeps_of_the_random_policy_give_the_best_arrows():
    """Sutton & Barto's figure 4.1, whose k = 3 has -2.4, -2.9 and -3.0 along the top."""
    reading = train("corners", "policy-iteration:sweeps=3", 1)
    assert reading.utilities[0].tolist() == [0, -2.4375, -2.9375, -3]
    assert reading.policy_loss == approx(0)


def test_one_sweep_under_a_greedy_policy_is_value_iteration():
    first = train("book", "policy-iteration:sweeps=1", 1).utilities
    expected = train("book", "value-iteration", 4, initial=first)
    assert train("book", "policy-iteration:sweeps=1", 5).u == approx(expected.u)


@pytest.mark.parametrize("world", BUILT_IN)
def test_it_goes_on_until_its_utilities_are_right_too(world):
    more = ",discount=0.9" * (world == "racing-car")  # whose utilities are otherwise infinite
    run = start(world, f"policy-iteration:sweeps=5{more}").advance(1000)
    assert "Converged" in run.ended and run.read().rms_error < 1e-6


def test_its_equation_is_of_the_last_sweep():
    (update,) = start(LINE, "policy-iteration:sweeps=2").step().explain().updates
    assert "sweep 2 under ↑→↓←" in update.rule
    assert update.value == approx(-0.1 + 0.9 * -0.1) and "-0.1" in update.filled_in()


BOOKS_OWN = {
    "n-step-sarsa": """
STEPS = 3
def prepare(self):
    self.moves = []
def learn(self, s, a, r, s2):
    self.moves.append((s, a, r))
    if len(self.moves) > self.STEPS:
        self.back_up(len(self.moves) - 1 - self.STEPS)
def end_trial(self, s):
    for tau in range(max(len(self.moves) - self.STEPS, 0), len(self.moves)):
        self.back_up(tau)
    self.moves = []
def back_up(self, tau):
    (s, a, _), later = self.moves[tau], self.moves[tau : tau + self.STEPS]
    g = sum(self.gamma**i * r for i, (_, _, r) in enumerate(later))
    for s2, a2, _ in self.moves[tau + self.STEPS :][:1]:
        g += self.gamma**self.STEPS * self.q[s2][a2]
    self.q[s][a] += 0.25 * (g - self.q[s][a])
""",
    "off-policy-mc": """
def prepare(self):
    self.moves, self.c = [], self.by_action()
def learn(self, s, a, r, s2):
    self.moves.append((s, a, r, self.pi(s)[a]))
def end_trial(self, s):
    g, w = 0, 1
    while self.moves:
        s, a, r, b = self.moves.pop()
        g = self.gamma * g + r
        self.c[s][a] += w
        self.q[s][a] += w / self.c[s][a] * (g - self.q[s][a])
        if a != self.q[s].index(max(self.q[s])):
            self.moves = []
        w /= b
""",
    "exploring-q": """
def learn(self, s, a, r, s2):
    self.n[s][a] += 1
    f = [q + 2 / (n + 1) for q, n in zip(self.q[s2], self.n[s2])]
    best = 0 if self.is_exit(s2) else max(f)
    self.q[s][a] += 0.5 * (r + self.gamma * best - self.q[s][a])
""",
}


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("n-step-sarsa", "self.q[s2][a2]", "max(self.q[s2])"),
        ("off-policy-mc", "w /= b", "w *= b"),
        ("exploring-q", "0 if self.is_exit(s2) else max(f)", "max(f)"),
    ],
)
def test_the_books_pseudocode_passes_and_a_slip_in_it_fails(name, right, wrong):
    text = learner("QLearner", more=BOOKS_OWN[name].strip())
    verdict = verdict_on(text, name)
    assert verdict.passed, verdict.reason
    assert verdict_on(text.replace(right, wrong), name).difference
