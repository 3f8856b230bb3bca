"""Worlds without a map. The racing car's numbers are worked by hand."""

import pytest
from pytest import approx

from rl_core import (
    LEARNERS,
    InputError,
    compare,
    evaluate,
    load_world,
    parse_trials,
    parse_world,
    solve,
    start,
    train,
)
from rl_core.worlds.changes import with_changes
from tests.helpers import ODD_NAMES
from tui.storage.saving import world_toml

CAR = load_world("racing-car", discount=0.9)
GO = '[states.a]\ngo = { to = "b" }\n[states.b]\n'


def test_value_iteration_gives_the_lectures_numbers():
    assert train("racing-car", "value-iteration", 1).utilities.tolist() == [[2, 1, 0]]
    assert train("racing-car", "value-iteration", 2).utilities.tolist() == [[3.5, 2.5, 0]]


def test_the_exact_answer_is_one_row_by_name():
    # U(cool) = U(warm) + 1, and U(warm) = 1 + 0.9 (U(warm) + 0.5).
    truth = solve(CAR)
    assert (truth.utility("cool"), truth.utility("warm")) == approx((15.5, 14.5))
    assert truth.policy == [[["fast"], ["slow"], []]]


@pytest.mark.parametrize(
    "policy, utilities",
    [("slow", [10, 10]), ("Fast", [-50 / 11, -10]), ("slow fast", [10, -10])],
)
def test_a_policy_is_given_by_names(policy, utilities):
    world = CAR.with_settings(policy=policy)
    assert evaluate(world).u[:2] == approx(utilities)
    assert CAR.with_settings(policy=evaluate(world)) == world


def test_each_state_has_its_own_names_for_its_actions():
    world = parse_world(ODD_NAMES)
    assert solve(world).policy == [[["go_{0}"], ["stay"], ["exit"], []]]
    assert train(world, "q-learning", 5).action_values[0][1].keys() == {"stay", "run"}


def test_states_that_list_the_same_actions_number_them_alike():
    text = '[states.a]\nx = { to = "b" }\ny = { to = "a" }\n'
    world = parse_world(text + '[states.b]\ny = { to = "a", reward = 5 }\nx = { to = "b" }')
    assert world.actions == ("x", "y") and world.model.outcomes(1, 1) == [(1, 0, 5)]


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_runs_and_explains_itself_in_names(learner):
    run = start(parse_world(ODD_NAMES), learner).advance(3)
    run.explaining = 1
    for update in run.step().explain().updates:
        assert ",1)" not in update.target + update.symbols + update.filled_in()
    assert all(map(str, run.read().why))


def test_a_batch_gives_the_runs_that_single_seeds_give():
    world = parse_world(ODD_NAMES)
    alone = [train(world, "q-learning", 4, seed).rms_error for seed in range(60)]
    records = compare(world, ["q-learning"], trials=4, runs=60, jobs=1).records()
    *_, last = (record for record in records if record["metric"] == "rms_error")
    assert last["mean"] == approx(sum(alone) / 60)


@pytest.mark.parametrize(
    "text",
    [
        "cool, fast, warm, 2\nwarm, fast, overheated, -10",
        "Episode 1\n(Cool, FAST, 2, warm), (warm, fast, r=-10, overheated)",
        "cool -fast-> warm --fast--> overheated",
        "cool → fast → warm 2 → fast → overheated −10",
        "state,action,reward,next_state\ncool,fast,2,warm\nwarm,fast,-10,overheated",
    ],
)
def test_trials_are_given_by_name(text):
    reading = train(CAR, "q-learning:alpha=0.5", parse_trials(text, world=CAR))
    assert reading.action_values == [[{"slow": 0, "fast": 1}, {"slow": 0, "fast": -5}, {}]]


def test_a_passive_learner_needs_only_the_states():
    reading = train(CAR, "lms", parse_trials("cool -> warm -> overheated", world=CAR))
    assert reading.u.tolist() == [2 - 9, -10, 0]


def test_a_name_may_also_be_a_heading_a_number_or_the_word_exit():
    world = parse_world(ODD_NAMES)
    text = "run, go_{0}, too hot\ntoo hot, run, run\nrun, -1, [b]$x_1|, -1\n[b]$x_1|, exit, 3, 3"
    (trial,) = parse_trials(text, world=world)
    assert trial.cells == ("run", "too hot", "run", "[b]$x_1|", "3")
    assert trial.actions == ("go_{0}", "run", "-1", "exit")


@pytest.mark.parametrize(
    "text, cause",
    [
        ("cool, quick, warm", "unknown action 'quick'; choose from slow, fast"),
        ("cool, fast, wram", "unknown state 'wram'; did you mean 'warm'"),
        ("cool, slow, warm", "slow cannot lead from cool to warm in this world$"),
        ("cool, fast, warm, 3", "pays 2 in this world, not 3$"),
        ("cool -> cool ...", "ambiguous: write which it paid, 1 or 2"),
        ("overheated, slow, cool", "goes on after the exit overheated"),
    ],
)
def test_a_trial_that_does_not_fit_is_refused(text, cause):
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        train(CAR, "td", parse_trials(text, world=CAR))


def test_a_line_with_two_readings_is_refused_with_a_header_that_settles_it():
    world = parse_world(
        "[states.1]\ngo = [{ chance = 0.5, to = 1, reward = 2 }, "
        "{ chance = 0.5, to = 2, reward = 1 }]\n[states.2]"
    )
    with pytest.raises(InputError, match="can be read in two ways") as refusal:
        parse_trials("1, go, 1, 2", world=world)
    header = str(refusal.value).split()[-1]
    (trial,) = parse_trials(f"{header}\n1, 1, go, 1, 2", world=world)
    assert (trial.cells, trial.rewards) == (("1", "1"), (2,))


@pytest.mark.parametrize(
    "text, cause",
    [
        (GO.replace('"b"', '"c"'), "state 'a': action 'go': unknown state 'c'"),
        (GO.replace("{", "{ chance = 0.5,"), "action 'go': the chances add up to 0.5"),
        (GO.replace('to = "b"', "reward = 1"), "needs the state that it leads to"),
        (GO + 'x = { to = "a" }\ny = { to = "a" }', "state 'b': it has 2 actions, and 'a' has 1"),
        (GO + "discount = 0.9", "must stand above the first"),
        (GO + '[states." c"]', "no space at either end"),
        ('start = "b"\n' + GO, "line 1: start: 'b' has no actions"),
        ('start = "z"\n' + GO, "line 1: start: unknown state 'z'"),
        ("\nwind = [1]\n" + GO, "line 2: wind needs a map"),
        ('map = "S +1"\n' + GO, "a map or states"),
        ('map = "S +1"\nstart = "a"', "line 2: start is for a world with no map"),
        ("[states.a]", "no state has an action"),
    ],
)
def test_a_bad_file_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_world(text)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: CAR.with_settings(noise=0),
        lambda: CAR.with_settings(step_reward=-1),
        lambda: CAR.with_settings(policy="neighbours"),
        lambda: with_changes(CAR, ["5:2,1=wall"]),
        lambda: start(CAR, "linear-td:features=xy"),
    ],
)
def test_what_needs_a_map_is_refused(attempt):
    with pytest.raises(InputError, match="needs a map"):
        attempt()


def test_saving_keeps_any_name_and_setting():
    world = parse_world(ODD_NAMES).with_settings(policy="go_{0}/-1 run exit", exits="learned")
    assert parse_world(world_toml(world)) == world
