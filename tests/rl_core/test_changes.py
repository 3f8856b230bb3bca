"""Worlds that change after some trials."""

import pickle
from collections import defaultdict

import numpy as np
import pytest
from pytest import approx

from rl_core import (
    LEARNERS,
    InputError,
    PassiveLearner,
    load_world,
    parse_trials,
    parse_world,
    solve,
    start,
    train,
)
from rl_core.worlds.changes import change_texts, revised, with_changes
from tests.helpers import same, varied_world, world_of
from tui.storage.saving import world_toml

MOVED_EXIT = with_changes(
    load_world("4x3"), ["20:4,3=floor", "20:1,3=+1", "20:2,2=floor", "20:2,1=wall"]
)


@pytest.mark.parametrize(
    ("name", "after", "moves"), [("blocking-maze", 30, (10, 16)), ("shortcut-maze", 100, (16, 10))]
)
def test_the_books_mazes(name, after, moves):
    world = load_world(name)
    for trials, shortest in zip((after - 1, after), moves, strict=True):
        assert solve(world.after(trials)).utility((4, 1)) == approx(0.95 ** (shortest - 1))
        assert start(world, "optimal").advance(trials + 1).last_length == shortest


def test_a_state_keeps_its_number_and_a_wall_has_none_on_the_map():
    first, second = (MOVED_EXIT.after(trials).model for trials in (0, 20))
    assert first.n_states == second.n_states == 12 and first.state((3, 1)) == second.state((3, 1))
    assert first.state((2, 2)) == second.state((2, 1)) == -1


@pytest.mark.parametrize("seed", range(20))
def test_the_truth_at_any_time_is_that_of_the_same_map_alone(seed):
    world = varied_world(seed, 4, 3)
    floor = [cell for cell in world if world[cell] in (".", "#")][:2]
    edits = [f"3:{x},{y}={'floor' if world[x, y] == '#' else 'wall'}" for x, y in floor]
    try:
        changing = with_changes(world, [*edits, "3:step_reward=-0.3"])
    except InputError as error:
        assert "a wall" in str(error) or "no floor" in str(error)
        return
    later = parse_world(world_toml(changing.after(3)))
    for alone, stage in ((world, changing), (later, changing.after(3))):
        assert solve(stage).utilities == approx(solve(alone).utilities, nan_ok=True)
    assert parse_world(world_toml(changing)) == changing == pickle.loads(pickle.dumps(changing))


@pytest.mark.parametrize("learner", LEARNERS)
def test_until_the_change_a_run_is_the_usual_one(learner):
    changing, usual = (train(world, learner, 20, seed=1) for world in (MOVED_EXIT, "4x3"))
    assert changing.utilities == approx(usual.utilities, nan_ok=True)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_run_is_the_same_in_any_strides_and_from_a_copy(learner):
    whole = start(MOVED_EXIT, learner, 2).advance(23)
    run = start(MOVED_EXIT, learner, 2).advance(19)
    while run.trials < 23 and not run.ended:
        run = run.step().copy()
        run.explain()
    assert (run.moves, run.world) == (whole.moves, MOVED_EXIT.after(20))
    assert same(run.read().u, whole.read().u)


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_values_a_new_exit_at_its_payoff_and_no_more(learner):
    """The cell had a value of its own, which must not be added to that."""
    world = with_changes(world_of("S . . +1", noise=0, step_reward=-0.1), ["60:2,1=+5"])
    reading = train(world.with_settings(discount=0.5), learner, 2500)
    if reading.has_utilities:
        assert reading.utility((1, 1)) == approx(-0.1 + 0.5 * 5, abs=0.35)
    assert reading.policy[0][0] == ["right"]


def new_learned_exit(learner):
    """(2,1) has been left 20 times or more as floor, and then once as an exit that pays 5."""
    world = world_of("S . . +1", 'actions = ["right"]', exits="learned", noise=0, step_reward=-0.1)
    return train(with_changes(world, ["20:2,1=+5"]), learner, 21)


@pytest.mark.parametrize(
    "learner",
    [
        *("lms", "adp", "adp:model=learned", "active-adp", "prioritized-sweeping"),
        *(f"{name}:alpha=1/n" for name in ("td", "n-step-td", "td-lambda", "q-learning", "sarsa")),
        *(f"{name}:alpha=1/n" for name in ("expected-sarsa", "monte-carlo", "sarsa-lambda")),
        *(f"{name}:alpha=1/n" for name in ("dyna-q", "prioritized-sweeping")),
        *(f"{name}:alpha=1/n,features=cells" for name in ("linear-td", "linear-q")),
        *("actor-critic:beta=1/n", "reinforce:baseline=true,beta=1/n"),
    ],
)
def test_a_cell_that_is_forgotten_is_forgotten_whole(learner):
    """With its counts gone too, the first step is the whole way."""
    reading = new_learned_exit(learner)
    assert reading.utility((2, 1)) == approx(5) and reading.visits[0][1] == 1


def test_double_q_forgets_both_of_its_tables():
    assert new_learned_exit("double-q:alpha=1/n").utility((2, 1)) == approx(5 / 2)


@pytest.mark.parametrize(
    "counts",
    [lambda n: [0] * n, np.zeros, lambda n: defaultdict(int), lambda n: dict.fromkeys(range(n), 0)],
)
def test_a_students_own_counts_are_forgotten_and_their_constants_are_not(counts):
    class Mean(PassiveLearner):
        def prepare(self):
            self.times, self.scale = counts(self.n_states), [1.0] * self.n_states

        def learn(self, s, a, r, s2):
            self.times[s] += 1
            self.u[s] += self.scale[s] * (r + self.u[s2] - self.u[s]) / self.times[s]

    assert new_learned_exit(Mean).utility((2, 1)) == approx(5)


def test_a_new_exit_is_not_shown_as_known_before_it_is_met():
    run = start(MOVED_EXIT, "td").advance(20)
    run.take_change()
    assert (run.read().utility((1, 3)), run.read().visits[0][0]) == (0, 0)


def test_a_learner_keeps_what_it_has_learned():
    run = start("blocking-maze", "q-learning").advance(30)
    before = run.read().q
    run.take_change()
    assert before.any() and same(run.read().q, before) and run.world[9, 3] == "#"


def test_active_adp_finds_out_that_an_exit_has_gone():
    world = with_changes(
        world_of("+1 . S . . . .", noise=0, step_reward=-0.1), ["9:1,1=floor", "9:7,1=+1"]
    )
    assert train(world, "active-adp:explore=epsilon", 60).policy_loss == 0


def test_given_trials_are_checked_against_the_world_of_their_time():
    world = with_changes(world_of("S . +1", noise=0, step_reward=0), ["1:2,1=-1"])
    assert train(world, "lms", parse_trials("(1,1) (2,1) (3,1)\n(1,1) (2,1)")).utility((1, 1)) == 0
    with pytest.raises(InputError, match="line 2"):
        train(world, "lms", parse_trials("(1,1) (2,1) (3,1)\n" * 2))


def test_an_edit_goes_to_where_its_part_was_set_or_makes_a_new_change():
    world = with_changes(load_world("4x3"), ["10:noise=0"])
    edited = world.after(15).with_settings(noise=0.5, step_reward=-1)
    replayed, from_now = (
        revised(world, 15, edited, from_then_on) for from_then_on in (False, True)
    )
    assert (replayed.noise, replayed.step_reward, replayed.after(10).noise) == (0.2, -1, 0.5)
    assert change_texts(world, from_now) == ["15:step_reward=-1", "15:noise=0.5"]
    with pytest.raises(InputError, match="discount cannot change"):
        revised(world, 15, world.after(15).with_settings(discount=0.5), from_then_on=True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("noise = 0", "change 1: it needs after_trials"),
        ("after_trials = 0\nnoise = 0", "after_trials must be"),
        ("after_trials = 2\nnoise = 7", "change 1: noise must be"),
        ("after_trials = 2\ndiscount = 0.5", "change 1: unknown key 'discount'"),
        ('after_trials = 2\nmap = "S 1"', "must be 3x1"),
        ('after_trials = 2\nmap = "# # 1"', "after 2 trials: the map has no floor"),
        ('after_trials = 2\nmap = """\nS ? 1"""', "change 1: line 7"),
        ("after_trials = 2\nwind = [1]", "after 2 trials: wind has 1"),
        ("after_trials = 2\nnoise = 0\n[[change]]\nafter_trials = 2\nnoise = 1", "two changes"),
    ],
    ids=range(9),
)
def test_a_bad_change_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        world_of("S . 1", f"[[change]]\n{change}")


def test_wind_and_a_start_may_change_too():
    world = with_changes(load_world("windy"), ["1:wind=" + "0," * 10, "1:1,4=floor", "1:7,4=start"])
    assert np.array_equal([start(world, "optimal").advance(n).last_length for n in (1, 2)], [15, 1])
