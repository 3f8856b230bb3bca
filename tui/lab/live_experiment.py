"""An experiment that runs in other processes while the app shows it growing."""

from rl_core.errors import InputError
from rl_core.experiments.executor import Workers
from rl_core.experiments.experiment import Experiment
from rl_core.experiments.study import Study
from rl_core.experiments.varying import check_lines
from rl_core.worlds.grid import Cell
from tui.lab.scenario import Scenario
from tui.limits import MAX_CURVES

DEFAULT_RUNS, DEFAULT_TRIALS = 1000, 100
STUDY_RUNS = 100
"""The runs for each value of a varied setting."""


def trials_of(scenario: Scenario) -> int:
    return scenario.position[0] or DEFAULT_TRIALS


def _identity(scenario: Scenario) -> tuple[object, ...]:
    return (
        scenario.world,
        scenario.learners,
        scenario.experiment,
        trials_of(scenario),
        scenario.seed,
        scenario.initial,
        scenario.vary,
        pin_of(scenario),
    )


def pin_of(scenario: Scenario) -> Cell | None:
    """The cell whose estimate an experiment follows: the latest to be pinned."""
    return scenario.pins[-1] if scenario.pins and not scenario.vary else None


def experiment_of(scenario: Scenario) -> Experiment:
    """The scenario's experiment, not yet started. Varied settings override the learners' own."""
    learners, vary = scenario.learners, scenario.vary
    if vary:
        keys = [each.key for each in vary]
        learners = tuple(dict.fromkeys(spec.without(*keys) for spec in learners))
        check_lines(learners, vary, MAX_CURVES)
    runs, trials, initial = scenario.experiment, trials_of(scenario), scenario.initial_table
    return Experiment(
        scenario.world, learners, runs, trials, scenario.seed, initial, vary, pin_of(scenario)
    )


def chart_of(scenario: Scenario) -> str:
    """The experiment's chart. Learners that know the answer have no error, so show return."""
    if all(spec.kind.knows_the_answer for spec in scenario.learners):
        return "moves" if scenario.chart == "moves" else "return"
    return "rms_error" if scenario.chart == "cells" and not pin_of(scenario) else scenario.chart


def charted_metric(scenario: Scenario) -> str:
    """One trial's return or length is mostly luck, so the chart averages it over trials."""
    chart = chart_of(scenario)
    return {"return": "mean_return", "moves": "mean_moves", "cells": "estimate"}.get(chart, chart)


class LiveExperiment:
    def __init__(self, scenario: Scenario, jobs: int) -> None:
        self.scenario = scenario
        self.opened: Scenario | None = None
        """The scenario of a run opened from a study's results, until the user returns to them."""
        self.runs, self.trials = scenario.experiment, trials_of(scenario)
        self._experiment = experiment_of(scenario)
        self.seeds, self.worlds = self._experiment.seeds, self._experiment.worlds
        self.comparison, self.error = self._experiment.comparison(), ""
        chunks = self._experiment.chunks(jobs, eager=True)
        self._workers = Workers(jobs, beside_a_screen=True)
        self._pending = {}
        for index, chunk in chunks:
            future = self._workers.watch(chunk.measure, self._experiment.reporter(index, chunk))
            self._pending[future] = index, chunk

    @property
    def running(self) -> bool:
        return bool(self._pending)

    @property
    def progress(self) -> float:
        return self._experiment.progress

    @property
    def study(self) -> Study:
        return self._experiment.study()

    def is_of(self, scenario: Scenario) -> bool:
        return _identity(self.scenario) == _identity(scenario)

    def has_opened(self, scenario: Scenario) -> bool:
        return self.opened is not None and _identity(self.opened) == _identity(scenario)

    def collect(self) -> None:
        done = [future for future in self._pending if future.done()]
        if not done:
            return
        try:
            for future in done:
                self._experiment.add(*self._pending.pop(future), future.result())
        except InputError as error:
            self.error = str(error)
        self.comparison = self._experiment.comparison()
        if self.error or not self._pending:
            self.stop()

    def stop(self) -> None:
        self._pending = {}
        self._workers.dismiss()
