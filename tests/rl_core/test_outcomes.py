"""Other actions and slips, gusts, noisy rewards, and a cell's own outcomes."""

from collections import Counter

import numpy as np
import pytest
from pytest import approx

import rl_core
from rl_core import InputError, compare, evaluate, load_world, parse_trials, solve, start, train
from tests.helpers import arrows_of, some, varied_world, world_of
from tests.rl_core import oracle

RIVER = [2.80158, 3.047333, 3.540686, 4.143599, 4.852827, 5.683893]
KINGS = load_world("windy-king").actions


@pytest.mark.parametrize(
    ("world", "expected"),
    [
        (load_world("4x3", slips="any"), 0.711084),
        (load_world("4x3", slips="back"), 0.709375),
        (load_world("4x3", slips="stay"), 0.75),
        (load_world("windy-king"), -7),
        (load_world("windy-gusts"), -10.964609),
        (load_world("windy", gusts=True), -20.628258),
        (load_world("noisy-grid"), 0.362656),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_starts_utility(world, expected):
    assert solve(world).u[world.model.starts[0]] == approx(expected, abs=1e-6)


def test_the_river_and_the_long_walk():
    assert solve("river").u == approx(RIVER, abs=1e-6)
    assert evaluate("walk-19").u[1:-1] == approx(np.arange(-9, 10) / 10)


def test_staying_is_no_bump_but_the_wind_still_blows():
    world = world_of(". ./S .", 'actions = ["stay"]\nwind = [0, 1]\nbump_reward = -9', noise=0)
    outcomes = [world.model.outcomes(s, 0) for s in range(4)]
    assert outcomes == [[(1, 0, -0.04)], [(1, 1, -9)], [(1, 2, -0.04)], [(1, 1, -0.04)]]


def test_any_small_mdp_can_be_laid_on_a_grid():
    more = """
        actions = ["left", "right"]
        [cells.S]
        right = [{ chance = "1/3", to = [3, 1], reward = 6 }, { chance = "2/3", move = "stay" }]
        left = { to = [3, 1] }
    """
    truth = solve(world_of("S # 0", more, step_reward=-1))
    assert truth.q[0] == approx([4, -1])  # U = 6/3 + (2/3) (-1 + U)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ('cells.A.up = [{ chance = 0.5, move = "up" }]', "up: the chances add up to 0.5, not 1"),
        ("cells.A.up = [{ chance = 1 }]", "either a move"),
        ('cells.A.up = [{ move = "north" }]', "unknown action 'north'"),
        ("cells.A.up = [{ to = [9, 9] }]", "off the map"),
        ('cells.A.stay = [{ move = "up" }]', "not one of the world's actions"),
        ('cells.A = { jump_to = [1, 1], up = { move = "up" } }', "both jump_to and outcomes"),
        ("cells.S = { reward = 1 }\ncells.A = {}", "S is the start"),
        ("cells.A = {}\nslips = 'side'", "did you mean 'sideways'"),
        ("cells.A = {}\nreward_noise = -1", "from 0"),
    ],
)
def test_bad_outcomes_are_refused_with_their_line(more, message):
    with pytest.raises(InputError, match=f"line .*{message}"):
        world_of("S A +1", more)


@pytest.mark.parametrize("seed", [1, 8, 12, 30])
def test_moves_come_with_the_chances_that_the_file_gives(seed, monkeypatch):
    world, seen = varied_world(seed), Counter()
    model, kind = world.model, rl_core.LEARNERS["q-learning"]
    monkeypatch.setattr(kind, "learn", lambda _, s, a, r, s2: seen.update([(s, a, model.cell(s2))]))
    start(world, "q-learning:explore=random").advance(moves=3000)
    assert seen.total() == 3000
    tries = Counter(key[:2] for key in seen.elements())
    for (s, a), count in some(tries.most_common(6)):
        expected = Counter()
        for chance, cell, _ in oracle.outcomes(world, model.cell(s), world.actions[a]):
            expected[cell] += float(chance)
        for cell in some(expected.keys() | {key[2] for key in seen if key[:2] == (s, a)}):
            assert seen[s, a, cell] / count == approx(expected[cell], abs=2 / count**0.5)


def test_a_noisy_reward_is_as_often_high_as_low():
    run = start("noisy-grid", "td")
    paid = Counter(run.step().last_move().reward for _ in range(2000))
    assert paid.keys() == {-12, 10} and paid[10] == approx(1000, abs=80)
    trial = parse_trials("(3,2) -12 -> (3,3)")
    assert train("noisy-grid", "lms", trial).utility((3, 2)) == approx(-12 + 0.95 * 5)


def test_ties_among_nine_actions_are_broken_evenly():
    world = world_of("S", f"actions = {[*KINGS, 'stay']}", step_reward=0)
    run = start(world, "q-learning:explore=greedy").advance(moves=9000)
    assert run.learner.read_cell(0).tries == approx([1000] * 9, abs=110)


@pytest.mark.parametrize(
    ("name", "learner", "trials"),
    [
        ("windy-king", "sarsa", 600),
        ("windy-gusts", "q-learning", 2000),
        ("river", "active-adp", 30),
        ("noisy-grid", "active-adp", 400),
    ],
)
def test_the_new_worlds_are_learned(name, learner, trials):
    loss = compare(name, learner, 5, trials)[learner].curves["policy_loss"].median[-1]
    assert loss <= 0.15 * max(abs(solve(name).u).max(), 1)


def test_a_policy_may_have_diagonals_and_may_be_a_solutions():
    truth = solve("windy-king")
    for policy in (truth, truth.policy, arrows_of(truth)):
        assert evaluate("windy-king", policy=policy).u == approx(truth.u)
    assert evaluate("windy-king", policy="down-right").policy[3][0] == ["down-right"]


def test_worlds_and_results_print_what_they_hold():
    assert repr(load_world("4x3")).splitlines()[1:] == [" .  .  . +1", " .  #  . -1", " S  .  .  ."]
    assert repr(solve("4x3")).splitlines()[2].split() == [
        "0.705",
        "↑",
        "0.655",
        "←",
        "0.611",
        "←",
        "0.388",
        "←",
    ]
    learned = train("4x3-walk", "lms", "lecture")
    assert "-0.333" in repr(learned) and f"RMS error {learned.rms_error:.4f}" in repr(learned)
    comparison = rl_core.compare("4x3", ["td"], 3, 5)
    mean = np.mean([train("4x3", "td", 5, seed).rms_error for seed in range(3)])
    assert f"{mean:.3f} ±" in repr(comparison) and f"{mean:.3f} ±" in repr(comparison["td"])
