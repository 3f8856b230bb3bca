"""Flags that would change nothing, each with the cause.

A command refuses them. The command that reproduces a screen leaves them out, since the app keeps
a setting such as ε while another way of exploring is tried.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from rl_core.experiments.varying import combinations, why_unused
from rl_core.runs.learner_spec import LearnerSpec, why_unused_in
from rl_core.runs.metrics import HIGHER_IS_BETTER
from rl_core.worlds.world import NOISE, WORLD_SETTINGS
from tui.lab.live_experiment import chart_of, charted_metric, trials_of
from tui.lab.scenario import Scenario, cell_text

OF_ONE_RUN = "--move --view --cursor --big-chart --quiz --drive --race --driven"
OF_CHANCE = ("noise", "gusts", "reward_noise")
"""The settings that --deterministic turns off."""


def complaints(scenario: Scenario, options: dict[str, Any], ends: bool = False) -> Iterator[str]:
    """A complaint for each flag with no effect. `ends`: no run passes the scenario's trials."""
    yield from _contradictions(scenario, options)
    usage = _Usage(scenario, ends)
    charts = [["--chart", options["chart"]]] if options.get("chart") else []
    for flag, *values in [*charts, *scenario.arguments()[1:]]:
        if cause := usage.why_not_flag(flag, *values):
            shown = values if flag in ("--change", "--chart", "--vary") else []
            yield f"{' '.join([flag, *shown])} changes nothing {cause}"
    for spec in scenario.learners:
        for key, _ in spec.typed:
            if cause := usage.why_not_setting(spec, key):
                yield f"{spec.name}: {key} changes nothing {cause}"


def used_arguments(scenario: Scenario) -> list[list[str]]:
    """`scenario.arguments()`, without what a command would refuse."""
    usage = _Usage(scenario, ends=False)
    learners = (
        spec.without(*(key for key, _ in spec.typed if usage.why_not_setting(spec, key)))
        for spec in scenario.learners
    )
    command, *flags = scenario.arguments()
    used = (words for words in flags if not usage.why_not_flag(*words))
    return [command, *([w[0], str(next(learners))] if w[0] == "--learner" else w for w in used)]


class _Usage:
    """Each `why_not` method says why a flag or setting has no effect, or gives "" if it has one."""

    def __init__(self, scenario: Scenario, ends: bool) -> None:
        self.scenario, self.ends = scenario, ends
        self.varied = [each.key for each in scenario.vary]

    @cached_property
    def variants(self) -> dict[LearnerSpec, list[LearnerSpec]]:
        """Each learner, with every combination of the varied settings."""
        scenario, learners = self.scenario, list(dict.fromkeys(self.scenario.learners))
        unvaried = [spec.without(*self.varied) for spec in learners]
        made = combinations(scenario.world, unvaried, scenario.vary)
        return {spec: [c.spec for c in made if c.learner == i] for i, spec in enumerate(learners)}

    def why_not_flag(self, flag: str, value: str = "") -> str:
        scenario, key = self.scenario, flag.removeprefix("--").removeprefix("no-").replace("-", "_")
        if key in WORLD_SETTINGS:
            return self._why_not_of_the_world(key)
        if flag == "--change":
            return self._why_not_change(int(value.partition(":")[0]))
        if flag == "--vary":
            variants = (variant for made in self.variants.values() for variant in made)
            key = value.partition("=")[0]
            return why_unused(key, (v for v in variants if key in dict(v.typed)), scenario.world)
        if flag == "--initial" and all("initial" in dict(s.typed) for s in scenario.learners):
            return "when each learner has its own initial"
        if flag in ("--drive", "--driven") and scenario.plans:
            return "without a learner that moves"
        if not scenario.experiment:
            return "without --experiment RUNS" if flag == "--log" else ""
        if flag in OF_ONE_RUN.split():
            return "with --experiment, which shows no single run"
        if flag == "--pin" and scenario.vary:
            return "with --vary"
        if flag == "--pin" and value != cell_text(scenario.pins[-1], scenario.world):
            return "in an experiment, which follows only the last cell to be pinned"
        if flag == "--chart" and value != chart_of(scenario):
            return f"in this experiment, which would chart {chart_of(scenario)} in its place"
        if flag == "--log" and charted_metric(scenario) in HIGHER_IS_BETTER:
            return "on a chart of return, which may be negative"
        return ""

    def why_not_setting(self, spec: LearnerSpec, key: str) -> str:
        if key in self.varied:
            return f"when --vary {key} takes its place"
        # An on-policy rule reads the chances of its actions, at least when a trial is cut off.
        only_chooses = spec.is_built_in and not (spec.kind.on_policy or spec.kind.weighs_by_chances)
        if self.scenario.given and only_chooses and key in ("epsilon", "temperature"):
            return "with --from, whose trials choose the actions"
        return why_unused(key, self.variants[spec], self.scenario.world)

    def _why_not_of_the_world(self, key: str) -> str:
        world = self.scenario.world
        if key in self.varied:
            return f"when --vary {key} takes its place"
        if not self.scenario.learners:
            return why_unused_in(world, key)
        if key == "policy" and not (self.ends or self.scenario.experiment):
            return ""  # in the app, the user can still switch to a passive learner
        specs = [
            variant
            for spec, variants in self.variants.items()
            if key not in spec.world_settings
            or getattr(spec.world_for(world), key) == getattr(world, key)
            for variant in variants
        ]
        return why_unused(key, specs, world) if specs else f"when each learner has its own {key}"

    def _why_not_change(self, after_trials: int) -> str:
        scenario = self.scenario
        if not scenario.learners:
            return "in solve, which is of the world as it begins"
        last = trials_of(scenario) if scenario.experiment else scenario.position[0]
        if (self.ends or scenario.experiment) and after_trials > last:
            return f"in a run that ends at {scenario.unit} {last:,}"
        return ""


def _contradictions(scenario: Scenario, options: dict[str, Any]) -> Iterator[str]:
    """Flags that another has overridden, so that the scenario has no trace of them."""
    changes = [re.sub(r"[\s()]", "", text.lower()).partition("=") for text in options["changes"]]
    for what, count in Counter(what.replace("-", "_") for what, _, _ in changes).items():
        if count > 1:
            yield f"--change {what} is given {count} times"
    for key in ("drive", "hide_truth"):
        if scenario.race and options[key]:
            yield f"--{key.replace('_', '-')} changes nothing with --race, which does that too"
    if not options["deterministic"]:
        return
    if any(what.endswith(":noise") and NOISE.parse(value) for what, _, value in changes):
        yield "--deterministic and a --change of noise contradict each other"
    for key in OF_CHANCE:
        if options[key] is not None and WORLD_SETTINGS[key].parse(options[key]):
            yield f"--deterministic and --{key.replace('_', '-')} contradict each other"
        if any(each.key == key for each in scenario.vary):
            yield f"--deterministic and --vary {key} contradict each other"
        own = [spec.world_settings.get(key) for spec in scenario.learners]
        if own and all(text and WORLD_SETTINGS[key].parse(text) for text in own):
            yield f"--deterministic and each learner's own {key} contradict each other"
