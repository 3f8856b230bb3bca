import random
import re
import shlex
from itertools import pairwise, product
from pathlib import Path

import pytest
from pytest import approx

from rl_core import LEARNERS, InputError, load_world, solve, start, train
from rl_core.learners.parts.ops import as_bits
from tests.helpers import EXAMPLE, Session, arrows_of, same, some
from tui.engine import runner, worker
from tui.keys import map_editor
from tui.keys.bindings import ACTIONS
from tui.render.theme import TRUECOLOR, Abilities
from tui.storage import drafts

WORLD = load_world("4x3")


def test_switching_and_toggling_replay_to_the_start_of_the_same_trial():
    session = Session("--seed", "4").press("3 T t space space 8")
    assert "trial 101 " in session.screen
    assert same(session.reading.u, train(WORLD, "q-learning", 101, seed=4).u)
    session.press("d n")
    assert same(session.reading.u, train(WORLD.with_settings(noise=0), "q-learning", 101, seed=5).u)
    assert "trial 0" in session.press("r").screen


def test_d_swaps_no_slips_with_the_worlds_own():
    assert Session("frozen-lake").press("d d").lab.scenario.world.noise == 2 / 3
    assert Session("cliff").press("d").lab.scenario.world.noise == 0.2
    turned = Session().press("d").lab.snapshot
    assert same(WORLD.model.by_state(turned.before), as_bits(solve(WORLD).best))


def test_planners_keep_their_own_count_and_stop_at_convergence():
    session = Session().press("3 T 9")
    assert "sweep 0" in session.screen
    assert "sweep 1 cell 2" in session.press("t space space").screen
    assert "Converged" in session.press("T").screen and not session.lab.player.playing
    assert "trial 100" in session.press("3").screen


def test_picking_a_world_resets_its_settings_and_a_given_policy_opens_on_lms():
    session = Session("--step-reward", "-1").press("t w").type("4x3-walk").press("enter")
    assert session.lab.scenario.world == load_world("4x3-walk")
    assert "trial 0" in session.screen and session.lab.scenario.learner.name == "lms"


@pytest.mark.parametrize("learner", [*LEARNERS, EXAMPLE])
def test_replay_equals_stepping(learner, monkeypatch):
    monkeypatch.setattr(runner, "CHECKPOINT_SECONDS", 0)
    session, screens = Session("--learner", learner), []
    for _ in range(30):
        screens.append((session.lab.shown.position, session.reading.u))
        session.press("space")
    session.press("T u u J").type(str(screens[-1][0][0])).press(
        "enter" + " space" * screens[-1][0][1]
    )
    for position, u in some(reversed(screens)):
        assert session.lab.shown.position == position and same(session.reading.u, u)
        session.press("backspace")
    assert session.lab.shown.position == (0, 0)


def test_a_long_run_keeps_few_checkpoints_and_samples_and_one_close_behind(monkeypatch):
    monkeypatch.setattr(worker, "SLICE_SECONDS", 1)  # nobody looks at the snapshots on the way
    session = Session("--learner", "td", "--trials", "200000")
    line = session.runners[0]
    assert len(line.checkpoints.runs) <= 48 and len(line.history.samples) < 400
    assert line.checkpoints.runs[-1].trials > 190_000
    assert same(session.press("u").reading.u, train(WORLD, "td", 199_999).u)


def test_escape_stops_a_long_replay_where_it_is():
    session = Session("--learner", "td").press("J").type("999999999")
    session.lab.press("enter")
    while session.lab.shown.position[0] == 0:
        session.lab.work()
    assert " of 999999999" in session.screen
    assert 0 < session.press("escape").lab.shown.position[0] < 10**6


def test_a_held_key_does_not_queue_up_work():
    session = Session("random-maze:21x21", "--learner", "q-learning")
    for _ in range(60):
        session.clock.seconds += 0.03
        session.lab.press("T")
    assert 100 < session.lab.scenario.position[0] <= 1200


def test_play_keeps_to_its_speed():
    session = Session("--learner", "td").press("p")
    lab, began = session.lab, session.clock.seconds
    while session.clock.seconds < began + 10:
        session.clock.seconds += lab.wait()
        lab.work()
    assert session.run.moves == approx(10 * lab.player.moves_a_second, abs=2)


def test_play_pauses_by_itself_when_no_key_comes():
    session = Session().press("p")
    for seconds, state in ((599, "playing"), (2, "Paused after ten minutes")):
        session.clock.seconds += seconds
        session.lab.work()
        assert state in session.screen
    assert not session.lab.player.playing


def test_a_slip_shows_the_action_and_the_move():
    session = Session("--learner", "td", "--noise", "1").press("space")
    assert re.search(
        r"chose [↑↓] in \(1,1\), slipped [←→]|chose [←→] in \(1,1\), slipped [↑↓]", session.screen
    )


def test_lms_shows_its_waiting_visits_and_then_its_backward_pass():
    session = Session("4x3-walk", "--from", "lecture").press("space space")
    assert session.screen.count("1 waiting") == 2
    assert session.press("t").screen.count("G 1") == 5
    assert "given trials have run out" in session.press("T").screen
    assert "need a passive learner" in session.press("8").screen
    assert "-0.699" in session.press("3").screen


def test_given_trials_and_initial_utilities_can_be_chosen_in_the_app():
    Path("u.txt").write_text("0 0 0 0\n0 # 0 0\n0 0.5 0 0")
    session = Session("4x3-walk").press("F enter 3 I").type("u.txt").press("enter space")
    assert session.reading.utility((1, 1)) == 0.5
    assert session.press("F enter").lab.scenario.given is None


@pytest.mark.parametrize("learner", ["optimal", "td", "q-learning"])
def test_hiding_the_truth_hides_all_of_it(learner):
    session = Session("--learner", learner, "--cursor", "1,1").press("o space")
    for _ in range(5):
        assert not re.search(r"true [-\d]|0\.705|0\.762|RMS error +\d|wrong", session.screen)
        session.press("v g")
    assert "0.705" in session.press("o").screen


def test_the_inspector_sets_what_was_learned_beside_the_truth():
    screen = Session(
        "--learner", "active-adp", "--driven", "u", "--move", "1", "--cursor", "1,1", "--seed", "2"
    ).screen
    assert screen.count("still optimistic") == 4 and "tried 1" in screen
    assert re.search(r"↑ +0/80 +100/10 +0/10", screen) and "slip" in screen


def test_views_and_charts():
    session = Session("--learner", "q-learning", "--trials", "100")
    q = session.reading.q[WORLD.model.state((1, 1))]
    assert all(
        f"{value:.2f}" in session.press("v" * (index == 0)).screen for index, value in enumerate(q)
    )
    error = session.reading.utility((1, 1)) - 0.705308
    assert f"{error:.3f}" in session.press("v").screen and "error -" in session.screen
    assert f" {session.reading.visits[2][0]} " in session.press("v").screen
    assert "true U" in session.press("v").screen and "0.388" in session.screen
    assert f"Policy loss  {session.reading.policy_loss:.3f}" in session.press("g").screen
    assert re.search(r"Return .*mean of (the )?(last )?20", session.press("g").screen, re.S)
    assert re.search(r"Estimates.*\(1,1\)", session.press("left i").screen, re.S)


def test_side_by_side_steps_all_panels_together():
    session = Session(size=(120, 36)).press("3 c T")
    for run, name in zip(session.runs, ("lms", "td", "adp"), strict=True):
        assert f"{train(WORLD, name, 100).utility((1, 1)):.3f}" in session.screen
        assert (run.trials, run.move) == (100, 0)
    assert len(session.press("a").lab.scenario.learners) == 4
    assert "room for 4" in session.press("a").screen
    assert [str(spec) for spec in session.press("z f c").lab.scenario.learners] == ["lms"]


def test_a_panel_whose_trial_has_ended_waits_for_the_others():
    session = Session().press("7 c")
    lengths = [start(WORLD, spec).advance(1).last_length for spec in session.lab.scenario.learners]
    assert len(set(lengths)) > 1
    session.press("space " * (max(lengths) - 1))
    assert [run.moves for run in session.runs] == [min(n, max(lengths) - 1) for n in lengths]
    assert session.press("space").lab.shown.position == (1, 0)
    assert session.press("backspace").lab.shown.position == (0, max(lengths) - 1)


def test_variants_of_the_world_side_by_side():
    session = Session().press("c")
    assert all(start_utility in session.screen for start_utility in ("0.705", "0.309", "0.923"))
    session.press("f s").type("-2").press("enter")
    assert [t.world.step_reward for t in session.lab.snapshots] == [-0.04, -2, -0.01]


def test_settings_are_nudged_typed_and_refused_in_place():
    session = (
        Session("--learner", "td", "--trials", "9").press("s left down").type("7").press("enter")
    )
    assert "noise must be a number from 0 to 1" in session.screen and "7_" in session.screen
    session.press("backspace").type("0.3").press("enter up up up").type("1/n").press("enter")
    expected = train(WORLD.with_settings(step_reward=-0.05, noise=0.3), "td:alpha=1/n", 9)
    assert same(session.reading.u, expected.u)
    assert str(session.press("escape 2 3").lab.scenario.learner) == "td:alpha=1/n"


def test_the_dial_hops_through_all_nine_policies():
    session, seen = Session().press("s > > >"), []
    assert "-0.0221" in session.screen and "no further range" in session.screen
    for _ in range(9):
        seen.append(arrows_of(session.reading))
        session.press("<")
    assert len(set(seen)) == 9


@pytest.mark.parametrize(
    ("keys", "name", "ranges"), [("s down", "noise", 12), ("s down down", "discount", 5)]
)
def test_the_dial_hops_through_noises_and_discounts_too(keys, name, ranges):
    session, seen = Session().press(keys + " <" * ranges), []
    assert "no further range that way" in session.screen
    for _ in range(ranges):
        seen.append(arrows_of(session.reading))
        session.press(">")
    assert all(a != b for a, b in pairwise(seen)) and "no further range" in session.screen
    assert [*session.lab.scenario.changed_settings()] == [name] and "…" not in session.screen


def test_a_world_without_a_map_has_a_dial_of_discounts():
    Path("w.toml").write_text(  # 1 now, or 4 a move later
        'start = "a"\n[states.a]\nnow = { to = "end", reward = 1 }\nwait = { to = "b" }\n'
        '[states.b]\nnow = { to = "end", reward = 4 }\nwait = { to = "end" }\n[states.end]'
    )
    session = Session("w.toml").press("s <")
    assert " 0.25 " in session.screen and session.lab.scenario.world.discount == 0.1


def test_a_race_sets_the_drivers_return_beside_the_learners_own():
    session = Session("--deterministic", "--learner", "q-learning", "--trials", "50").press("M")
    assert "trial 0" in session.screen and "0.800" not in session.screen
    session.press("up up right right right right right up right")  # 1 - 5×0.04, and -1 - 4×0.04
    assert re.search(r"You +-0.36 .* 0.80 +-1.16", session.screen)
    alone = start(WORLD.with_settings(noise=0), "q-learning").advance(2).total_return
    assert re.search(rf"Q-learning alone +{alone:.2f}", session.screen)
    assert re.search(r"You +-0.36  .*Optimal alone +1.60 ahead", session.press("1").screen, re.S)
    assert re.search(r"You +0.80  .*Optimal alone +0.80  ", session.press("u").screen, re.S)
    assert "You" not in session.press("escape").screen and "You " in session.press("M").screen
    assert "You, with help" in session.press("t t").screen
    assert "Return in 0 trials" in session.press("r").screen


def test_a_race_without_a_map_still_names_the_actions():
    screen = Session("racing-car", "--learner", "q-learning", "--race").press("1").screen
    assert "In cool:  1 slow  2 fast" in screen and "Q-learning alone" in screen


def test_a_race_needs_one_learner_that_moves():
    assert "no agent to drive" in Session().press("9 M").screen
    assert [str(spec) for spec in Session().press("3 c M").lab.scenario.learners] == ["td"]
    with pytest.raises(InputError, match="--race: it takes one learner"):
        Session("--race", "--learner", "td", "--learner", "lms")


def test_drawing_a_world_saving_it_and_opening_it():
    session = Session().press("e z").type("5x2").press("enter l S h # l l $").type("-0.5")
    session.press("enter l l x").type("3").press("enter k - u +")
    world = session.lab.scenario.world
    assert world.grid == ((".", "#", ".", -1, 1), ("#", "S", "M", ".", 3))
    assert world.cells["M"].reward == -0.5 and same(session.reading.u, solve(world).u)
    assert "unsaved edits" in session.press("y").screen
    session.press("ctrl+s").type("mine").press("enter")
    assert load_world("mine.toml") == world and not list(drafts.folder().glob("*"))
    assert Session().press("w").type("mine").press("enter").lab.scenario.world == world


def test_the_passive_policy_can_be_drawn():
    session = Session().press("e a")
    assert arrows_of(session.reading) == "→ → → / ↑ # ↑ / → ← ← ←"
    assert arrows_of(session.press("l k # u u").reading) == "→ → → / ↑ # ↑ / ↑ ← ← ←"
    assert not session.lab.scenario.edited


def test_saving_asks_before_it_overwrites_and_a_failure_loses_nothing():
    Path("my-world.toml").write_text("precious")
    session = Session().press("e l # ctrl+s enter")
    assert "my-world.toml exists" in session.screen
    assert "No such file" in session.press("n").type("no/such/folder").press("enter").screen
    assert Path("my-world.toml").read_text() == "precious" and session.lab.scenario.edited
    session.press("escape ctrl+s enter y")
    assert load_world("my-world.toml")[2, 1] == "#"


@pytest.mark.parametrize("leave", ["q", "w down enter", "."])
def test_leaving_with_unsaved_edits_asks(leave):
    session = Session().press(f"e l # escape {leave}")
    assert "unsaved edits" in session.screen and not session.lab.requests
    assert session.press("escape").lab.scenario.edited
    session.press(f"{leave} d")
    assert session.lab.requests or not session.lab.scenario.edited
    assert not list(drafts.folder().glob("*"))


def test_an_edit_that_would_break_the_world_is_refused():
    session = Session("jumps", "--cursor", "2,1").press("e #")
    assert "which is a wall" in session.screen and not session.lab.scenario.edited


def test_two_people_on_one_account_keep_their_own_drafts():
    first, second = Session().press("e l #"), Session().press("e k #")
    assert len(list(drafts.folder().glob("*.toml"))) == 2 and not drafts.abandoned()
    first.lab.drafts._held[1].release()  # as when its process ends
    third = Session()
    map_editor.offer_drafts(third.lab)
    assert third.press("y").lab.scenario.world == first.lab.scenario.world
    assert load_world(second.lab.drafts._held[0]) == second.lab.scenario.world


def test_driven_moves_rewind_and_replay_in_another_learner():
    session = Session("--deterministic", "--learner", "td").press("m right right up up right")
    assert "trial 1" in session.screen and session.reading.rms_error is None
    assert session.press("2").reading.utility((2, 1)) == approx(0.84)
    assert session.press("backspace backspace space space").reading.utility((2, 1)) == approx(0.84)
    assert session.press("backspace backspace right").reading.utility((2, 1)) == approx(-1.12)
    assert "not an action here" in Session("corridor").press("m up").screen


@pytest.mark.parametrize(
    "keys",
    [
        "",
        "3 T space space v g",
        "7 c f t t space o d n n",
        "8 t m up up left backspace",
        "4 T left i up i",
        "3 t up i g",
        "9 t t space v v",
        "F enter t space",
        "8 M up up right right right right right right",
        "s left down down left down right down left escape 2 t",
    ],
)
def test_the_command_shown_reproduces_the_screen(keys):
    session = Session().press(keys)
    session.lab.change(before=None)  # the mark on turned arrows is about a change, not a screen
    session.settle()
    screen = session.screen
    words = shlex.split(session.press("y").lab.parting_words)
    assert Session(*words[1:]).screen == screen


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--step-reward 0.01", "Unbounded"),
        ("--policy left", "Never ends"),
        ("--policy left --trials 1", "Cut off after 10,000 moves"),
    ],
)
def test_diagnoses(arguments, words):
    assert words in Session(*arguments.split()).screen


def test_an_experiment_opens_its_runs_and_saves_its_curves():
    session = Session("--learner", "td", "--learner", "lms", "--experiment", "9", "--trials", "20")
    errors = [train(WORLD, "lms", 20, seed).rms_error for seed in range(9)]
    assert f"{sum(errors) / 9:.3f} ±" in session.press("l f ctrl+s").screen
    assert Path("gridlab-1.csv").read_text().startswith("learner,trial,metric,mean,ci_low")
    assert session.press("X").reading.rms_error == max(errors)


def test_runs_with_no_error_to_rank_them_by_are_ranked_by_return(experiments_at_hand):
    session = Session("--learner", "reinforce", "--experiment", "3", "--trials", "2").press("b")
    returns = [start(WORLD, "reinforce", seed).advance(2).last_return for seed in range(3)]
    assert session.run.last_return == max(returns) > returns[0]
    assert session.lab.notice == "The best of 3 runs of reinforce, by return."


def test_a_students_exception_is_shown_and_the_app_lives_on():
    Path("mine.py").write_text(
        "import rl_core\nclass Mine(rl_core.QLearner):\n    def learn(self, *move):\n        oops"
    )
    session = Session("--learner", "mine.py", "--learner", "td").press("t")
    assert "mine.py, line 4, in learn: NameError" in session.screen
    assert session.runs[1].trials == 1
    assert "only the command line" in session.press("L").type("./mine.py").press("enter").screen


def test_a_large_world_is_solved_in_the_background_and_scrolls_with_the_cursor():
    session = Session("open:100x100", "--cursor", "100,100")
    assert "exit +1" in session.screen and re.search(r" 90 +100 ", session.screen)


def test_every_action_is_in_the_palette():
    offered = set()
    for world, keys in product(("windy-king", "racing-car"), (":", "s :", "e :", "m :", "! :")):
        offered |= {choice.detail for choice in Session(world).press(keys).lab.layers[-1].all}
    assert offered == {a.id for a in ACTIONS if a.mode not in ("popup", "experiment", "typing")}


@pytest.mark.parametrize("seed", range(12))
def test_random_keys_and_resizes_never_crash(seed, experiments_at_hand, monkeypatch):
    monkeypatch.setattr("tui.keys.experimenting.DEFAULT_RUNS", 2)
    monkeypatch.setattr("tui.keys.experimenting.STUDY_RUNS", 2)
    rng = random.Random(seed)
    keys = (
        [key for action in ACTIONS for key in action.keys] + ["escape", "enter"] * 6 + [*"0é迷/x"]
    )
    worlds = [
        "4x3",
        "jumps",
        "corridor",
        "cliff",
        "open:1x2",
        "windy-gusts",
        "river",
        "random-maze:41x23",
    ]
    session = Session(worlds[seed % len(worlds)])
    for _ in range(120):
        session.lab.press(rng.choice(keys))
        session.lab.work()
        while session.lab._keys_are_waiting:  # or all later keys would wait behind this one
            session.lab.work()
        if rng.random() < 2 / 3:
            any_size = rng.randint(1, 210), rng.randint(1, 64)
            session.resize(rng.choice([(80, 24), (60, 18), any_size]))
            session.abilities = Abilities(rng.choice([0, 16, 256, TRUECOLOR]), rng.random() < 0.3)
        canvas = session.canvas()
        assert {len(row) for row in (*canvas.characters, *canvas.inks)} == {session.size[0]}
        assert canvas.text().isascii() or not session.abilities.ascii
    session.lab.close()


def student(body):
    Path("mine.py").write_text(f"import rl_core\nclass Mine(rl_core.PassiveLearner):\n{body}")
    return "mine.py"


@pytest.mark.parametrize(
    "hook", ["def explain(self, u): return 'text'", "def prepare(self): self.u = None"]
)
def test_a_mistake_in_any_of_a_students_methods_is_shown(hook):
    session = Session("--learner", student(f"    def learn(*move): pass\n    {hook}"))
    assert re.search(r"mine.py.*Error", session.press("space left").screen)


def test_a_learner_that_diverges_is_told_so():
    learner = student(
        "    def learn(self, s, a, r, s2): self.u[s] = 1e300 * (self.u[s] + 1) - self.u[s2]"
    )
    assert "Diverged" in Session("--learner", learner, "--trials", "20").screen


def test_a_failed_experiment_says_so_and_keeps_each_result_with_its_learner():
    broken = student("    def learn(*move): oops")
    screen = Session("--learner", "td", "--learner", broken, "--experiment", "50").screen
    assert "Stopped at" in screen and "NameError" in screen and not re.search(r"Mine +\d", screen)


def test_an_experiment_runs_the_code_that_the_grid_runs(monkeypatch):
    monkeypatch.setattr("tui.keys.experimenting.DEFAULT_RUNS", 2)
    session = Session("--learner", student("    def learn(*move): pass"))
    student("    def learn(*move): oops")
    assert "Mean RMS error" in session.press("x").screen


def test_x_returns_to_the_finished_experiment_from_one_of_its_runs():
    session = Session("--learner", "td", "--experiment", "9", "--trials", "5")
    live = session.lab.experiment
    assert session.press("X").lab.scenario.seed > 0
    assert session.press("x").lab.experiment is live and session.lab.scenario.seed == 0


def test_an_experiments_length_is_not_the_grids_position():
    session = Session("--learner", "value-iteration", "--experiment", "2", "--trials", "100")
    assert "--trials 100" in session.press("l y").lab.parting_words


def test_a_planner_that_had_converged_converges_again_after_a_change():
    assert Session("--learner", "value-iteration").press("T d d").reading.rms_error < 1e-8


def test_saving_on_the_way_to_the_same_file_opens_what_was_saved():
    Path("mine.toml").write_text('map = "S . . 1"')
    session = Session("mine.toml").press("e l + w").type("mine.toml").press("enter s enter y")
    assert session.lab.scenario.world[2, 1] == 1 and not session.lab.scenario.edited


def test_an_edited_built_in_world_takes_its_own_name_and_not_the_books_credit():
    session = Session().press("e l # ctrl+s").type("ours").press("enter")
    assert session.screen.startswith(" ours.toml") and load_world("ours.toml").source == ""


def test_undo_keeps_later_settings_and_restores_pins():
    session = Session().press("up i e # escape s up up up up up right escape e u")
    assert (session.lab.scenario.world.policy, session.lab.scenario.pins) == ("random", ((1, 2),))


def test_a_restored_draft_remembers_its_file():
    Path("sub").mkdir()
    Path("sub/deep.toml").write_text('map = "S . 1"')
    Session("sub/deep.toml").press("e l -").lab.drafts._held[1].release()
    session = Session()
    map_editor.offer_drafts(session.lab)
    session.press("y ctrl+s enter y")
    assert load_world("sub/deep.toml")[2, 1] == -1


def test_learners_that_have_gone_different_ways_are_not_driven():
    session = Session("--learner", "td", "--learner", "q-learning", "--trials", "3").press("m up")
    assert "gone different ways" in session.screen and not session.lab.scenario.driven
    assert {run.last_move().why for run in session.press("r up").runs} == {"Driven"}


def test_d_changes_only_the_focused_variant_of_noise():
    session = Session("--learner", "td:noise=0.5", "--learner", "td:noise=0.1")
    assert [line.world.noise for line in session.press("d").lab.snapshots] == [0, 0.1]
    assert [line.world.noise for line in session.press("d").lab.snapshots] == [0.5, 0.1]


def test_labels_give_the_defaults_that_are_in_force():
    assert (
        "alpha 30/(29+n)"
        in Session("frozen-lake", "--learner", "td", "--learner", "td:alpha=1").screen
    )


def test_a_q_value_aims_at_its_own_rules_target():
    session = Session(
        "--learner",
        "q-learning:explore=optimistic,n_e=1",
        "--deterministic",
        "--driven",
        "u",
        "--move",
        "1",
        "--cursor",
        "1,1",
    )
    assert "-0.040 aims at -0.040" in session.screen  # and not at the R+ shown in (1,2)


def test_the_hidden_truth_stays_out_of_previews_sums_and_given_arrows():
    session = Session("--learner", "td", "--trials", "5", "--hide-truth", "--cursor", "3,1")
    grid = "".join(row[:52] for row in session.screen.split("\n")[2:14])
    assert "0.8×" not in session.screen and not set("↑→↓←") & set(grid)
    assert "0.812" not in session.press("w").screen


@pytest.mark.parametrize(("learner", "view"), [("td", "visits"), ("q-learning", "q")])
def test_with_the_truth_hidden_only_a_learners_own_q_is_offered(learner, view):
    session = Session("--learner", learner, "--trials", "5", "--hide-truth").press("v")
    assert session.lab.scenario.view == view


def test_the_q_view_scrolls_sooner_than_hide_its_values():
    session = Session("cliff", "--view", "q")
    assert "-113" in session.screen and "6x3 in view" in session.screen


def test_the_tours_keys_are_named_as_they_work_in_each_mode():
    assert (
        ". next" in Session().press(". .").screen and "PgDn next" in Session().press(". . s").screen
    )


def test_a_held_arrow_still_moves_the_cursor_during_a_long_replay():
    lab = Session("open:30x3", "--learner", "td").lab
    lab.change(position=(10**9, 0))
    for _ in range(29):
        lab.work()
        lab.press("right")
    assert lab.scenario.cursor == (30, 1)


def test_the_big_chart_closes_the_editor_and_keeps_its_edits():
    session = Session("--learner", "td", "--trials", "5").press("e right # G")
    assert "RMS error" in session.screen and "(edited)" in session.screen
    assert not session.lab.layers and session.lab.scenario.big_chart
