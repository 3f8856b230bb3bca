"""What the keys do in an experiment."""

from dataclasses import replace

from rl_core.errors import InputError
from rl_core.experiments.experiment import MAX_RUNS, MAX_TRIALS
from rl_core.experiments.results import Result
from rl_core.runs.metrics import METRICS
from rl_core.settings import Setting
from tui.keys.menus import ask_number
from tui.state.experiment import (
    DEFAULT_RUNS,
    DEFAULT_TRIALS,
    LiveExperiment,
    charted_metric,
    trials_of,
)
from tui.state.lab import Lab
from tui.storage.saving import write_new

RUNS = Setting("runs", DEFAULT_RUNS, "Runs of each learner", 1, MAX_RUNS, whole=True)
TRIALS = Setting("trials", DEFAULT_TRIALS, "Trials in each run", 1, MAX_TRIALS, whole=True)


def toggle(lab: Lab) -> None:
    if lab.scenario.given:
        raise InputError(
            f"Given trials leave nothing to chance. {lab.keys['given_trials']} puts them away."
        )
    lab.layers = []
    if lab.scenario.experiment:
        lab.change(experiment=0)
        return
    lab.player.stop()
    scenario, last = lab.scenario, lab.experiment
    if last and scenario.seed in last.seeds:
        back = replace(scenario, seed=last.seeds.start, experiment=last.runs)
        if last.is_of(back):
            lab.change(seed=back.seed, experiment=back.experiment)
            return
    lab.change(experiment=DEFAULT_RUNS)


def _so_far(lab: Lab) -> tuple[LiveExperiment, Result]:
    result = lab.experiment and lab.experiment.result(lab.scenario.focus)
    if not (lab.experiment and result):
        raise InputError("No runs of this learner have finished yet.")
    return lab.experiment, result


def ask_runs(lab: Lab) -> None:
    ask_number(lab, RUNS, lab.scenario.experiment, lambda runs: lab.change(experiment=runs))


def ask_trials(lab: Lab) -> None:
    now = trials_of(lab.scenario)
    ask_number(lab, TRIALS, now, lambda trials: lab.change(position=(trials, 0)))


def open_run(lab: Lab, which: str) -> None:
    """Show the focused learner's best, median or worst run in the grid."""
    live, result = _so_far(lab)
    metric = charted_metric(lab.scenario)
    metric = metric if metric in result.curves else "rms_error"
    seeds = result.ranked_seeds(metric)
    seed = seeds[{"best": 0, "median": len(seeds) // 2, "worst": -1}[which]]
    lab.change(experiment=0, seed=seed, position=(live.trials, 0), driven={}, driving=False)
    lab.say(f"The {which} of {len(seeds):,} runs of {result.learner}, by {METRICS[metric]}.")


def save_csv(lab: Lab) -> None:
    live, _ = _so_far(lab)
    path = write_new(".csv", live.comparison.to_csv())
    lab.say(
        f"Saved {path}" + (f", with {live.progress:.0%} of the runs" if live.progress < 1 else "")
    )
