"""Keeps the screen on a watched program: its latest run and trial, until the user moves."""

from dataclasses import replace

from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.recorded_run import RecordedSpec
from tui.lab.live_script import LiveScript, News
from tui.lab.scenario import Position, Scenario


class Watching:
    def __init__(self, script: LiveScript) -> None:
        self.script = script
        self._shown: tuple[RecordedSpec, ...] = ()
        self._followed: Position | None = None
        """Where it last took the screen. It goes on doing so while the screen is still there."""
        self._stopped: list[LiveScript] = []
        """Earlier runs of the program, whose records are kept while they may be on the screen."""

    @property
    def news(self) -> News:
        return self.script.news

    @property
    def is_running(self) -> bool:
        return not self.news.is_over

    def run_again(self) -> None:
        self.script.stop()
        self._stopped.append(self.script)
        self.script, self._followed = LiveScript(self.script.program, beside_threads=True), None

    def applied_to(self, scenario: Scenario) -> Scenario:
        """The scenario with the latest reading of each watched run that it shows."""
        runs, before = self.news.runs, self._shown
        if not runs:
            return scenario
        follows = self._followed is None or (scenario.position, scenario.pending) == (
            self._followed,
            (),
        )

        def latest(spec: LearnerSpec) -> LearnerSpec:
            if not spec.is_recorded:
                return spec
            place = before.index(spec) if spec in before else len(before)
            is_last = place >= min(len(before), len(runs)) - 1
            return runs[-1] if is_last and follows else runs[min(place, len(runs) - 1)]

        self._shown, learners = runs, tuple(map(latest, scenario.learners))
        for old in self._stopped[:-1]:
            old.close()
        del self._stopped[:-1]
        shown = next((spec for spec in learners if spec.is_recorded), None)
        if shown is None:
            return scenario
        scenario = self.in_its_world(replace(scenario, learners=learners), shown)
        if follows:
            self._followed = self.news.trials[runs.index(shown)], 0
            scenario = replace(scenario, position=self._followed, pending=(), before=None)
        return scenario

    @staticmethod
    def in_its_world(scenario: Scenario, spec: LearnerSpec) -> Scenario:
        """In the world of a watched run, whose discount is its own."""
        if not isinstance(spec, RecordedSpec) or spec.world == scenario.world:
            return scenario
        return replace(
            scenario, source=spec.world.name, original=spec.world, world=spec.world, edited=False
        )

    def close(self) -> None:
        for script in (*self._stopped, self.script):
            script.close()
