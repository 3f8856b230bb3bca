"""Records a class as `gridlab watch` records a script, so that its rule is read in the same way."""

import sys
from contextlib import closing
from tempfile import TemporaryDirectory
from types import FrameType, SimpleNamespace
from typing import Any

from rl_core.learners.parts.step_size import Constant
from rl_core.recording.record import Record
from rl_core.recording.recorder import Recorder
from rl_core.recording.rule import Rule
from rl_core.recording.runs_found import RunFinder
from rl_core.runs.run import Run

USUAL_TRIALS = 200
"""A step that has died in a quarter of these is a mistake, however long gridlab's own run is."""


def rule_read_in(run: Run, trials: int, moves: int) -> Rule:
    """Advances a new run, which a recorder takes for a script with its own environment."""
    learner, model, own = run.learner, run.world.model, type(run.learner)
    spaces = (SimpleNamespace(n=n) for n in (model.n_states, model.n_actions))
    env = SimpleNamespace(observation_space=next(spaces), action_space=next(spaces))
    names = {"self": learner, **_numbers_used_by(run)}
    frame: Any = SimpleNamespace(f_globals=names, f_locals=names, f_code=None, f_lineno=0)
    is_first = True

    def learn(s: int, a: int, r: float, s2: int) -> None:
        nonlocal is_first
        if is_first:
            recorder.reset(env, s)
            is_first = False
        whole_r = r + model.discount * model.exit_utility[s2] * bool(learner.meet_exit)
        recorder.step(env, a, lambda _: (s2, whole_r, model.is_exit[s2]))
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
