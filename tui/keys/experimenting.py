"""What the keys do in an experiment."""

from dataclasses import replace

import numpy as np

from rl_core.errors import InputError
from rl_core.experiments.experiment import MAX_RUNS, MAX_TRIALS
from rl_core.experiments.results import Result
from rl_core.experiments.varying import check_that_used, varied
from rl_core.numbers import looks_like_a_number, parse_number
from rl_core.runs.metrics import METRICS
from rl_core.settings import Setting
from tui.keys.menus import ask_number
from tui.lab.lab import Lab
from tui.lab.live_experiment import (
    DEFAULT_RUNS,
    DEFAULT_TRIALS,
    STUDY_RUNS,
    LiveExperiment,
    charted_metric,
    trials_of,
)
from tui.lab.prompts import Prompt
from tui.lab.settings_mode import APPLY, SCOPE, Row
from tui.render import experiment_words
from tui.storage.saving import for_spreadsheets, write_new

RUNS = Setting("runs", DEFAULT_RUNS, "Runs of each learner", 1, MAX_RUNS, whole=True)
TRIALS = Setting("trials", DEFAULT_TRIALS, "Trials in each run", 1, MAX_TRIALS, whole=True)


def toggle(lab: Lab) -> None:
    _check_for_luck(lab)
    lab.layers = []
    if lab.scenario.experiment:
        lab.change(experiment=0)
    else:
        lab.pause()
        _begin(lab)


def _begin(lab: Lab) -> None:
    scenario, last = lab.scenario, lab.experiment
    if last and last.has_opened(scenario):
        was, last.opened = last.scenario, None
        lab.change(learners=was.learners, seed=was.seed, experiment=was.experiment, vary=was.vary)
        return
    if last and scenario.seed in last.seeds:
        back = replace(scenario, seed=last.seeds.start, experiment=last.runs)
        if last.is_of(back):
            lab.change(seed=back.seed, experiment=back.experiment)
            return
    lab.change(experiment=DEFAULT_RUNS)


def ask_values(lab: Lab, row: Row) -> None:
    """Prompt for the values of this row's setting, and start an experiment that varies it."""
    _check_for_luck(lab)
    setting = row.setting
    if setting in (SCOPE, APPLY):
        raise InputError("Choose a setting of the world or of the learner to vary.")

    def answer(text: str) -> None:
        scenario, vary = lab.scenario, (varied(setting.name, text),)
        check_that_used(scenario.world, [s.without(setting.name) for s in scenario.learners], vary)
        lab.pause()
        lab.change(experiment=STUDY_RUNS, vary=vary)
        lab.layers = []

    hint = f"Values to try, with commas between. Each is {setting.range}"
    suggestion = suggested_values(setting, row.text)
    lab.layers.append(Prompt(f"Experiment: vary {setting.name}", hint, suggestion, answer))


def suggested_values(setting: Setting, now: str) -> str:
    """A setting's choices, its `worth_trying` values, or else halves and doubles of `now`."""
    if setting.choices:
        return ",".join(setting.choices)
    middle = parse_number(now) if looks_like_a_number(now) else 0
    numbers = [middle * 2**power for power in range(-2, 3)]
    if not middle:
        numbers = [0, *(setting.step * 2**power for power in range(4))]
    around = [str(round(n)) if setting.whole else f"{n:.6g}" for n in sorted(numbers)]
    for texts in (setting.worth_trying.split(","), around):
        if allowed := [text for text in dict.fromkeys(texts) if setting.allows(text)]:
            return ",".join(allowed)
    return now


def _check_for_luck(lab: Lab) -> None:
    if lab.scenario.given:
        raise InputError(
            f"Given trials leave nothing to chance. {lab.keys['given_trials']} puts them away."
        )


def ask_runs(lab: Lab) -> None:
    ask_number(lab, RUNS, lab.scenario.experiment, lambda runs: lab.change(experiment=runs))


def ask_trials(lab: Lab) -> None:
    now = trials_of(lab.scenario)
    ask_number(lab, TRIALS, now, lambda trials: lab.change(position=(trials, 0)))


def open_run(lab: Lab, which: str) -> None:
    """Show the focused learner's best, median or worst run in the grid, once all are in."""
    lab.once_shown(lambda: _open_run(lab, which))


def _open_run(lab: Lab, which: str) -> None:
    scenario, live = lab.scenario, lab.experiment
    assert live
    learners, metric = list(scenario.learners), charted_metric(scenario)
    if scenario.vary:  # `which` picks the combination of learner and settings
        study = live.study
        statistic = experiment_words.study_statistic(study, metric)
        if not (ranked := [*experiment_words.ranked(study, metric, statistic)]):
            raise InputError(f"There is no {METRICS[metric]} to choose a run by.")
        result = _result_of(live, _pick(ranked, which))
        seed, learners[scenario.focus] = _pick(result.ranked_seeds(metric), "median"), result.spec
        told = f"The median run of {result.spec}, the {which} of {len(ranked):,}"
    else:
        result = _result_of(live, scenario.focus)
        metric = _metric_to_rank_by(result, metric)
        seed = _pick(result.ranked_seeds(metric), which)
        told = f"The {which} of {len(result.seeds):,} runs of {result.learner},"
    run = {"learners": tuple(learners), "seed": seed, "position": (live.trials, 0), "driven": {}}
    lab.change(experiment=0, driving=False, **run)
    live.opened = lab.scenario if scenario.vary else None
    lab.say(f"{told} by {METRICS[metric]}.")


def _result_of(live: LiveExperiment, index: int) -> Result:
    for result in live.comparison.results:
        if result.index == index:
            return result
    raise InputError("No runs of this learner have finished yet.")


def _metric_to_rank_by(result: Result, charted: str) -> str:
    """The one on the chart, unless that is a cell's estimate or this learner has none of it."""
    for metric in (charted, "rms_error", "mean_return"):
        curve = result.curves.get(metric)
        if curve and metric != "estimate" and not np.isnan(curve.values[:, -1]).all():
            return metric
    raise InputError(f"There is no {METRICS[charted]} to choose a run by.")


def _pick(best_first: list[int], which: str) -> int:
    return best_first[{"best": 0, "median": len(best_first) // 2, "worst": -1}[which]]


def save_csv(lab: Lab) -> None:
    live = lab.experiment
    if not (live and live.comparison.results):
        raise InputError("No runs have finished yet.")
    found = live.study if lab.scenario.vary else live.comparison
    path = write_new(".csv", for_spreadsheets(found.to_csv()))
    lab.say(
        f"Saved {path}" + (f", with {live.progress:.0%} of the runs" if live.progress < 1 else "")
    )
