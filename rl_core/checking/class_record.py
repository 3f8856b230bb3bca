"""Records a class as `gridlab watch` records a script, so that its rule is read in the same way."""

import sys
from contextlib import closing
from tempfile import TemporaryDirectory
from types import FrameType, SimpleNamespace
from typing import Any

from rl_core.checking.cases import CASES, LAKE, Case
from rl_core.checking.measuring import has_a_plain_step
from rl_core.checking.report import RunReport, report_of_run
from rl_core.checking.student_run import StudentRun, started
from rl_core.learners.parts.planner import Planner
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.learners.parts.step_size import Constant
from rl_core.recording.record import Record
from rl_core.recording.recorder import Recorder
from rl_core.recording.rule import Rule
from rl_core.recording.runs_found import RunFinder
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import Run

USUAL_TRIALS = 200
"""A step that has died in a quarter of these is a mistake, however long gridlab's own run is."""
LONG_RUN, LONGEST = 1200, 20_000
"""Trials and moves: enough to see a step that dies, or exploring that stops."""
FEW_MOVES, USUAL_MOVES = 1000, 3000
"""Enough to read a rule that is right, and one that is wrong."""
FEW_TRIALS = 100
"""For a class that is not recorded, and may be slow."""


def report_on_a_class(compared: StudentRun, rule: LearnerSpec, agreed: bool) -> RunReport:
    """The rule that one record of it shows, and how it fares on its own moves.

    `compared` is the run in which it parted from `rule`, or its first if it `agreed` throughout.
    """
    student = compared.spec
    run, read = started(CASES[0], student), Rule()
    if (rule.kind.solves and agreed) or issubclass(student.kind, Planner | PolicyLearner):
        run.advance(FEW_TRIALS)  # no record shows these rules
    else:
        run.advance(LONG_RUN, USUAL_MOVES)
        if compared.case is CASES[0] and not has_a_plain_step(rule, compared, run):
            run = started(CASES[0], student)
            read = _recorded(run, LONG_RUN, LONGEST)
        else:  # the moves that it was compared on vary more than its own, so fewer show its rule
            moves = FEW_MOVES if agreed else USUAL_MOVES
            read = rule_read_in(student, compared.case, moves, compared.leads)
            if student.has_own_act:
                run.advance(LONG_RUN - run.trials, LONGEST - run.moves)
    report = report_of_run(run, read)
    # In a lake, an agent that stops exploring has nothing to go on.
    if student.has_own_act and not (report.faults or student.kind.passive):
        lake = report_of_run(started(LAKE, student).advance(moves=LAKE.world.max_moves), read)
        return lake if lake.faults else report
    return report


def rule_read_in(student: LearnerSpec, case: Case, moves: int, leads: bool = False) -> Rule:
    return _recorded(started(case, student, () if leads else case.actions(moves)), moves, moves)


def _recorded(run: Run, trials: int, moves: int) -> Rule:
    """Advances a new run, with stand-ins for the environment and the stack that a script has."""
    learner, model, own = run.learner, run.world.model, type(run.learner)
    states, actions = SimpleNamespace(n=model.n_states), SimpleNamespace(n=model.n_actions)
    env = SimpleNamespace(observation_space=states, action_space=actions)
    names = {"self": learner, **_numbers_used_by(run)}
    frame: Any = SimpleNamespace(f_globals=names, f_locals=names, f_code=None, f_lineno=0)
    is_first, is_exit = True, model.is_exit.tolist()
    # A class that has `meet_exit` is told an exit's utility apart, but a record has only rewards.
    apart = (model.discount * model.exit_utility * bool(learner.meet_exit)).tolist()

    def learn(s: int, a: int, r: float, s2: int) -> None:
        nonlocal is_first
        if is_first:
            recorder.reset(env, s)
            is_first = False
        recorder.step(env, a, lambda _: (s2, r + apart[s2], is_exit[s2]))
        own.learn(learner, s, a, r, s2)

    def end_trial(s: int) -> None:
        nonlocal is_first
        is_first = True
        own.end_trial(learner, s)

    with TemporaryDirectory(prefix="gridlab-") as folder:
        with closing(Recorder(folder, lambda: [frame])) as recorder:
            recorder.pass_over(getattr(learner, "n", None))  # the counts that a Q learner is given
            vars(learner).update(learn=learn, end_trial=end_trial)
            run.advance(trials, moves)
            del vars(learner)["learn"], vars(learner)["end_trial"]
            recorder.finish()
        found = RunFinder(USUAL_TRIALS).runs_in(Record(folder))
    return found[0].rule if found else Rule()


def _numbers_used_by(run: Run) -> dict[str, Any]:
    """The variables that its functions have or read in a trial, such as ALPHA."""
    twin, found = run.copy(), dict[str, Any]()

    def note(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_globals.get("__name__") == run.spec.kind.__module__:
            known = {**frame.f_globals, **vars(run.spec.kind), **vars(run.learner)}
            found.update(
                {name: known.get(name) for name in frame.f_code.co_names}, **frame.f_locals
            )

    profiler = sys.getprofile()
    sys.setprofile(note)
    try:
        twin.advance(1, 50)
    finally:
        sys.setprofile(profiler if callable(profiler) else None)
    found |= {name: float(value) for name, value in found.items() if isinstance(value, Constant)}
    return {name: value for name, value in found.items() if type(value) in (int, float)}
