"""What the keys do in an experiment."""

from rl_core.errors import InputError
from rl_core.experiments.experiment import MAX_RUNS, MAX_TRIALS
from rl_core.metrics import METRICS
from rl_core.settings import Setting
from tui.lab.experiment import DEFAULT_RUNS, DEFAULT_TRIALS, LiveExperiment, charted_metric
from tui.lab.lab import Lab
from tui.lab.menus import ask_number
from tui.lab.saving import write_new

RUNS = Setting("runs", DEFAULT_RUNS, "Runs of each learner", 1, MAX_RUNS, whole=True)
TRIALS = Setting("trials", DEFAULT_TRIALS, "Trials in each run", 1, MAX_TRIALS, whole=True)


def toggle(lab: Lab) -> None:
    if lab.scenario.given:
        raise InputError(
            f"Given trials leave nothing to chance. {lab.keys['given_trials']} puts them away."
        )
    lab.layers = []
    lab.player.stop()
    lab.change(experiment=0 if lab.scenario.experiment else DEFAULT_RUNS)


def _live(lab: Lab) -> LiveExperiment:
    if not lab.experiment or len(lab.experiment.comparison.results) <= lab.scenario.focus:
        raise InputError("No runs have finished yet.")
    return lab.experiment


def ask_runs(lab: Lab) -> None:
    ask_number(lab, RUNS, lab.scenario.experiment, lambda runs: lab.change(experiment=runs))


def ask_trials(lab: Lab) -> None:
    now = lab.scenario.position[0] or DEFAULT_TRIALS
    ask_number(lab, TRIALS, now, lambda trials: lab.change(position=(trials, 0)))


def open_run(lab: Lab, which: str) -> None:
    """Show the focused learner's best, median or worst run in the grid."""
    live = _live(lab)
    result = live.comparison.results[lab.scenario.focus]
    metric = charted_metric(lab.scenario)
    metric = metric if metric in result.curves else "rms_error"
    seeds = result.ranked_seeds(metric)
    seed = seeds[{"best": 0, "median": len(seeds) // 2, "worst": -1}[which]]
    lab.change(experiment=0, seed=seed, position=(live.trials, 0), driven={}, driving=False)
    lab.say(f"The {which} of {len(seeds):,} runs of {result.learner}, by {METRICS[metric]}.")


def save_csv(lab: Lab) -> None:
    live = _live(lab)
    path = write_new(".csv", live.comparison.to_csv())
    lab.say(f"Saved {path}" + (f", with {live.progress:.0%} of the runs" if live.running else ""))
