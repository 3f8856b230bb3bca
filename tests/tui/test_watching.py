"""`gridlab watch` and `check` run a program as it is, and the app shows its record."""

import json
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import rl_core
from rl_core.checking.judging import is_a_script
from rl_core.recording.program import Program
from rl_core.runs.learner_spec import parse_learner
from tests.helpers import GRIDLAB, Session
from tests.rl_core.homework import saved
from tests.rl_core.programs import SLIPPERY_CLIFF, SMALL_LAKE, program, sarsa
from tests.rl_core.test_recording_rules import watched
from tui.cli.watch_command import first_scenario
from tui.lab.watching import LiveScript, Watching

PLANNER = """\
import gymnasium as gym
import numpy as np
P, V = gym.make("FrozenLake-v1").unwrapped.P, np.zeros(16)
for _ in range({sweeps}):
    Q = [[sum(p * (r + 0.9 * V[t]) for p, t, r, _ in P[s][a]) for a in P[s]] for s in P]
    V = np.max(Q, axis=1)
del Q
"""
EVALUATION = """
for _ in range({trials}):
    s, done = env.reset()[0], False
    while not done:
        s, _, ended, cut, _ = env.step(int(Q[s].{pick}()))
        done = ended or cut"""


def command(*words):
    words = [GRIDLAB, words[0], "--python", sys.executable, *words[1:]]
    return subprocess.run(words, capture_output=True, encoding="utf-8")


def verdict_on(text, against=None, name="mine.py", **more):
    return rl_core.check(Program(saved(text, name), python=sys.executable, **more), against)


@contextmanager
def session_on(text, *others):
    script = LiveScript(Program(saved(text), python=sys.executable), beside_threads=True)
    with closing(Watching(script)) as watching:
        while watching.is_running:
            script.collect(patience=None)
        session = Session("4x3", size=(120, 40))
        session.lab.watch(watching)
        session.lab.show(first_scenario(watching, [*map(parse_learner, others)], "utilities"))
        session.settle()
        yield session


def test_it_gives_what_it_gives_alone_and_waits_for_nobody():
    ending = "import sys; print(sys.argv[1:], Q.sum(), random.random(), np.random.rand())"
    alone = subprocess.check_output([sys.executable, saved(program(after=ending)), "-x"], text=True)
    waits = "import time; time.sleep(1000); input()"
    done = command("watch", saved(program(before=waits, after=ending)), "--", "-x")
    assert done.returncode == 0 and alone in done.stdout
    assert "Its rule is Q-learning, α 0.3, γ 0.9." in done.stdout


def test_runs_and_evaluations_are_told_apart():
    after = "alpha = 0.5\nQ = train(150)" + EVALUATION.format(trials=7, pick="argmax")
    report = watched(program(after=after)).report()
    assert [run.rule.all_settings["alpha"] for run in report.runs] == [0.3, 0.5]
    assert report.remarks == ["7 other trials changed no table, as in an evaluation."]


def test_each_call_that_makes_its_own_environment_is_a_whole_run():
    text = program(trials=1, after="for alpha in (0.3, 0.5, 0.7):\n    train(150)")
    text = text.replace("Q = train(1)", "").replace(
        "    Q = np", f"    env = {SMALL_LAKE}\n    Q = np"
    )
    text = text.replace("    for trial in", "    env.reset(seed=0)\n    for trial in")
    runs = verdict_on(text).report.runs
    assert [run.rule.all_settings["alpha"] for run in runs] == [0.3, 0.5, 0.7]
    assert all("over 150 trials" in run.heading for run in runs)


@pytest.mark.parametrize(
    "table", ["np.zeros((n, actions))", "defaultdict(lambda: [0.0] * actions)"]
)
def test_one_variable_may_hold_the_tables_of_two_sizes_of_world(table):
    taxi = 'env = gym.make("Taxi-v4")\nenv.reset(seed=0)\nn, actions = 500, 6\nQ = train(10)'
    text = program(table=table, after=taxi).replace("global alpha", "global Q, alpha")
    verdict = verdict_on(text)
    lake, taxi = (run.heading for run in verdict.report.runs)
    assert verdict.passed and "150 trials" in lake and "10 trials" in taxi and "Taxi" in taxi


def test_a_mistake_in_a_late_run_of_many_is_found():
    after = "for gamma in [0.9] * 12 + [-0.9]:\n    train(4)"
    verdict = verdict_on(program(env=SLIPPERY_CLIFF, trials=4, after=after))
    assert verdict.passed is False and verdict.report.runs[-1].heading.startswith("Run 14,")


def test_an_evaluation_is_not_held_against_another_runs_table():
    after = "first = Q\ngamma = 0.5\nQ = train(5)\nQ = first"
    text = program(env=SLIPPERY_CLIFF, after=after + EVALUATION.format(trials=7, pick="argmax"))
    assert watched(text).report().remarks == [
        "7 other trials changed no table, as in an evaluation."
    ]


def test_a_plan_from_chances_that_do_not_sum_to_1_is_told_so():
    text = PLANNER.format(sweeps=9).replace("P, V =", "env = gym.make('FrozenLake-v1')\nP, V =")
    text += "P = env.unwrapped.P\nP[0][0] = P[0][0][:1]\nenv.reset()\nenv.step(1)"
    verdict = verdict_on(text)
    assert verdict.passed is None and "no plan can be judged" in verdict.reason


def test_what_it_earns_within_the_limit_is_beside_the_best():
    # With two moves, only → → reaches the goal. A move goes as meant 1 time in 3.
    env = 'gym.make("FrozenLake-v1", desc=["SFG"], max_episode_steps=2)'
    (run,) = watched(program(env=env, trials=300)).report().runs
    assert run.earnings.startswith("In 2 moves it earns") and "at best 0.111" in run.earnings


def test_a_world_of_ours_pays_its_exits_whatever_the_discount():
    env = 'gym.make("rl_core.gym:gridlab/Grid-v0", world="4x3")'
    reading = watched(program(env=env)).read()
    assert reading.world.has_map and reading.world.discount == 0.9
    # From (3,3), → pays -0.04, and 1 more if it reaches the exit.
    model = reading.world.model
    paid = {round(r, 9) for _, _, r in model.outcomes(model.state((3, 3)), 1)}
    assert paid == {-0.04, 0.96} and not model.exit_utility.any()


def test_without_p_the_rule_and_the_acting_are_still_judged():
    env = """
class Chain(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(5), gym.spaces.Discrete(3)
    def reset(self, seed=None, options=None):
        self.at = 0
        return 0, {}
    def step(self, a):
        self.at = min(max(self.at + random.choice([a - 1, 1]), 0), 4)
        return self.at, -1.0, self.at == 4, False, {}
env = Chain()"""
    text = program(env="None", at_random="random.randrange(2)", trials=600).replace(
        "env = None", env
    )
    (run,) = watched(text).report().runs
    assert run.rule.names == ("q-learning",) and "no table P" in run.rule.remarks[0]
    assert run.policy_loss is None


def test_a_wrapper_that_changes_actions_leaves_the_rule_but_no_truth():
    before = """
class Slips(gym.ActionWrapper):
    def action(self, a):
        return random.randrange(4) if random.random() < 0.2 else a
env = Slips(env)"""
    verdict = verdict_on(program(before=before))
    assert (verdict.rule, verdict.policy_loss) == ("q-learning", None)
    assert "do not keep to its environment's table P" in verdict.reason


def test_check_names_the_rule_of_a_script():
    done = command("check", saved(sarsa()), "--json")
    (found,) = json.loads(done.stdout)
    assert (done.returncode, found["passed"], found["rule"]) == (0, True, "sarsa")
    assert found["settings"] == {"alpha": 0.3, "discount": 0.9} and found["policy_loss"] >= 0


@pytest.mark.parametrize(
    ("against", "words"),
    [("sarsa", "and not sarsa"), ("q-learning:alpha=0.1", "alpha=0.1 is required")],
)
def test_a_script_is_held_to_what_is_required(against, words):
    verdict = verdict_on(program(), against)
    assert verdict.passed is False and words in verdict.reason


def test_a_notebook_is_run_without_its_magics():
    cells = ["!pip install nothing\n%matplotlib inline", program(), "display(Q)"]
    notebook = {"cells": [{"cell_type": "code", "source": [cell]} for cell in cells]}
    assert verdict_on(json.dumps(notebook), name="mine.ipynb").rule == "q-learning"


def test_a_function_is_called_with_its_environment():
    text = program(future="max(Q[s])", env='gym.make("FrozenLake-v1")').replace(
        "Q = train(150)", ""
    )
    verdict = verdict_on(
        text.replace("(trials)", "(env, trials)", 1).replace(
            "n, actions = env.observation_space.n,", "n, actions = 11,"
        ),
        call="train(env, 100)",
        world="4x3",
    )
    assert verdict.passed is False and "it reads max Q(s,·)" in verdict.reason


@pytest.mark.parametrize(("sweeps", "passes"), [(200, True), (3, False)])
def test_a_planner_is_judged_by_its_last_table(sweeps, passes):
    verdict = verdict_on(PLANNER.format(sweeps=sweeps), "value-iteration")
    assert verdict.passed is passes, verdict.reason


def test_a_planner_may_ask_for_a_report_again_after_more_sweeps():
    start, sweeps = PLANNER.format(sweeps=200).split("for _ in")
    start += 'env = gym.make("FrozenLake-v1")\nenv.reset(seed=0)\nenv.report()\n'
    (run,) = watched(f"{start}for _ in{sweeps.replace('V =', 'V[:] =')}").report().runs
    assert (run.rule.names[0], run.rule.discount) == ("value-iteration", 0.9)


def test_one_sweep_is_not_taken_for_a_discount_of_0():
    # Only (3,4) has a value, 1/3. A second sweep gives each cell beside it 0.9 × 1/3 × 1/3.
    verdict = verdict_on(
        f"gamma = 0.9\n{PLANNER.format(sweeps=1)}env = gym.make('FrozenLake-v1')\n"
        "env.reset(); env.step(0)"
    )
    assert verdict.passed is False and "At 0.9, a sweep would take" in verdict.reason
    assert verdict.reason.endswith("from 0 to 0.1")


def test_a_policy_that_is_greedy_in_good_enough_values_passes():
    text = PLANNER.format(sweeps=16).replace("FrozenLake", "FrozenLake8x8")
    text = text.replace("zeros(16)", "zeros(64)").replace("del Q", "")
    greedy = text[text.index("Q = [[") :].splitlines()[0]
    verdict = verdict_on(f"{text}{greedy}\npolicy = np.argmax(Q, axis=1)\ndel Q")
    assert verdict.passed and "not quite converged" in repr(verdict.report)


def test_an_evaluation_that_ignores_the_table_is_pointed_out():
    after = EVALUATION.format(trials=30, pick="argmin")
    report = watched(program(after=after)).report()
    assert "of its moves take the best action in Q" in report.remarks[1]


def test_a_policys_values_are_not_taken_for_a_wrong_plan():
    verdict = verdict_on(PLANNER.format(sweeps=200).replace("np.max", "np.mean"))
    assert (verdict.passed, verdict.rule, verdict.settings) == (
        True,
        "policy-evaluation",
        {"discount": 0.9},
    )


@pytest.mark.parametrize("policy", ["[2] * 16", "[1, 2] * 8"])
def test_nor_are_those_of_a_policy_with_few_actions(policy):
    text = PLANNER.format(sweeps=200).replace("np.max(Q, axis=1)", "np.choose(pi, np.transpose(Q))")
    verdict = verdict_on(text.replace("for _ in", f"pi = np.array({policy})\nfor _ in"))
    assert (verdict.passed, verdict.rule) == (True, "policy-evaluation")


def test_a_learner_that_draws_its_own_moves_from_p_gets_no_verdict():
    text = program(before="unused_q, P = np.zeros((n, actions)), env.unwrapped.P", trials=60)
    text = text.replace(
        "s2, r, ended, cut, _ = env.step(a)",
        "(_, s2, r, ended), cut = random.choice(P[s][a]), False",
    )
    verdict = verdict_on(f"{text}policy = Q.argmax(axis=1)\nenv.step(0)")
    assert verdict.passed is None and "not learned from calls of step" in verdict.reason


def test_a_run_too_short_to_show_its_rule_does_not_hide_the_others():
    verdict = verdict_on(program(trials=12, after="Q = train(150)"))
    assert "too seldom" in repr(verdict.report.runs[0].rule.remarks)
    assert (verdict.passed, verdict.rule) == (True, "q-learning")


def test_a_table_that_serves_many_maps_is_held_against_none():
    maps = '[["SFF", "FHF", "FFG"], ["SFF", "FFF", "HFG"]][trial % 2]'
    again = f'env = gym.make("FrozenLake-v1", desc={maps}); s, _ = env.reset(seed=trial)'
    verdict = verdict_on(
        program(future="max(Q[s2]) * (not ended)").replace("s, _ = env.reset()", again)
    )
    assert verdict.passed and verdict.policy_loss is None and "2 different worlds" in verdict.reason


def test_a_call_needs_no_world():
    verdict = verdict_on(program().replace("Q = train(150)", ""), call="train(150)")
    assert (verdict.passed, verdict.rule) == (True, "q-learning")


def test_a_script_that_gridlabs_python_cannot_parse_is_left_to_its_own():
    assert is_a_script(Program(saved("import gymnasium\nsyntax of a later Python")))
    assert not is_a_script(Program(saved("import rl_core\nclass Mine(")))


def test_an_error_shows_its_line():
    verdict = verdict_on("import gymnasium\n\n1 / 0")
    assert verdict.passed is False and "mine.py, line 3: ZeroDivisionError" in verdict.reason


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("print(1)", "no Gymnasium environment"),
        ("import gymnasium\ngymnasium.make('FrozenLake-v1')", "never calls step"),
        ("import gymnasium\ngymnasium.make('CartPole-v1').reset()", "only numbered ones"),
        ("import gymnasium\ne = gymnasium.make('FrozenLake-v1')\ne.reset()\ne.step(0)", "no table"),
        ("import no_such_package", "ModuleNotFoundError"),
    ],
)
def test_what_cannot_be_watched_gets_no_verdict(text, words):
    verdict = verdict_on(text)
    assert verdict.passed is None and words in verdict.reason


def test_the_app_steps_through_a_record_and_runs_the_file_again():
    with session_on(program(after="print('all done')"), "sarsa") as session:
        assert "mine.py" in session.screen and "trial 150" in session.screen
        assert "all done" in session.press("O").screen
        session.press("escape backspace")
        move = session.run.last_move()
        assert session.run.trials == 149 and move
        Path("mine.py").write_text(program(trials=40, before="alpha = 0.7"), "utf-8")
        session.press("r")
        assert "α 0.7" in str(session.lab.scenario.learners[0].rule)
        assert session.run.trials == 40
