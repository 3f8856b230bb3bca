"""A share of an experiment small enough to hold in memory, and to send to another process."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Ints, Weights, in_groups
from rl_core.experiments import batch_of_settings
from rl_core.experiments.batch import Batch, can_batch, too_few_to_batch
from rl_core.experiments.sampling import Windows, over_all_trials
from rl_core.experiments.update_count import UpdateCounter, fixed_cost
from rl_core.runs import metrics
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.planner_run import PlanRun
from rl_core.runs.seeded_run import SeededRun
from rl_core.runs.training import Strider, trials_done
from rl_core.solver.truth import Aim, true_utilities, truth_for
from rl_core.worlds.grid import Cell
from rl_core.worlds.world import World

Report = Callable[[float], object]
"""A progress callback, which is told the share of the work that is done."""
TOTALS = slice(2, None)
"""The fields of a `Score` that are running totals: of return, and of moves."""


class Measurements(NamedTuple):
    values: dict[str, Floats]
    """Each metric that applies, as [run, sample]."""
    smoothed: dict[str, Floats]
    """The mean return and moves, as [run, window]."""
    never_ends: Bools
    """For each run, whether its last policy may never reach an exit."""
    updates_a_move: float | None
    truth: str
    """What the error is measured against, as in `Aim.words`."""
    true_estimate: float | None
    """What the pinned cell's estimate should come to."""

    def part(self, runs: slice) -> "Measurements":
        values = {metric: by_run[runs] for metric, by_run in self.values.items()}
        smoothed = {metric: by_run[runs] for metric, by_run in self.smoothed.items()}
        return self._replace(values=values, smoothed=smoothed, never_ends=self.never_ends[runs])


class _Samples(NamedTuple):
    """The first two hold every run's samples, end to end."""

    u: Floats
    policies: Weights
    scores: Floats
    """[run, scored trial, field of Score]. A planner has none."""
    updates_a_move: float | None
    aims: list[Aim]
    """What the learner was trying to learn at each sample, or one for them all."""


def _errors(world: World, aims: list[Aim], u: Floats, rows: Ints) -> Floats:
    is_one_aim = len(aims) < len(u) or aims[0].passive
    truth = None if is_one_aim else true_utilities(world, [aims[row] for row in rows])
    return metrics.rms_error(world, aims[0], u[rows], truth)


@lru_cache(maxsize=2)
def _first_seen(world: World) -> World:
    """An equal world that was given before, if there is one. That has its solution cached."""
    return world


@dataclass(frozen=True)
class Chunk:
    world: World
    spec: LearnerSpec
    seeds: range
    samples: Sequence[int]
    windows: Windows | None
    """None in a study, which wants one figure for all the trials, in place of curves."""
    initial: Floats | None = None
    cost_for: int = 0
    """The experiment's number of runs, if this chunk counts its first run's updates. Else 0."""
    variants: Sequence[LearnerSpec] = ()
    """The specs that run as one (see `batch_of_settings.py`), if any. Results are spec by spec."""
    pin: Cell | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickled world loses its solution, so reuse an equal one that the worker has solved."""
        vars(self).update(state, world=_first_seen(state["world"]))

    @property
    def runs(self) -> int:
        return len(self.seeds) * max(len(self.variants), 1)

    @cached_property
    def _scored(self) -> list[int]:
        """The trials at which a score is noted: the samples, and the edges of the windows."""
        return sorted({*self.samples, *(self.windows.edges if self.windows else ())} - {0})

    def measure(self, report: Report = lambda share: None) -> Measurements:
        world, spec, count = self.world, self.spec, len(self.samples)
        batches = can_batch(spec, world) and len(self.seeds) > too_few_to_batch(spec)
        work = self._as_one if self.variants else self._batched if batches else self._one_by_one
        with spec.guard():
            u, policies, scores, cost, aims = work(report)

        values = {"rms_error": np.full((1, count), np.nan)}
        at_last, true_estimate = world.after(self.samples[-1] - 1), None
        if len(u):  # a policy of chances may come with no utilities
            values["rms_error"] = self._judged(lambda then, rows: _errors(then, aims, u, rows), u)
            if self.pin and (s := at_last.model.state(self.pin)) >= 0:
                values["estimate"] = u[:, s].reshape(-1, count)
                true_estimate = truth_for(at_last, aims[-1]).u.item(s)
        if not spec.kind.passive:
            values["policy_loss"] = self._judged(
                lambda then, rows: metrics.policy_loss(then, policies[rows]), policies
            )
        of_scores, smoothed = ({}, {}) if spec.plans else self._of_scores(scores)
        last = policies[-1:] if spec.kind.passive else policies[count - 1 :: count]
        endless = np.concatenate([metrics.never_ends(at_last, group) for group in in_groups(last)])

        # Where all the runs are alike, as a planner's are, one has stood for them.
        values = {
            name: np.broadcast_to(v, (self.runs, count)) for name, v in (values | of_scores).items()
        }
        never_ends = np.broadcast_to(endless, self.runs)
        if not self.windows:
            values = over_all_trials(values, self.samples)
        return Measurements(values, smoothed, never_ends, cost, aims[-1].words, true_estimate)

    def _of_scores(self, scores: Floats) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """The metrics that follow from the scores: by sample, and by window."""
        trials, ends = [0, *self._scored], np.array([0, *self.samples])
        by_field = np.pad(scores.transpose(2, 0, 1), [(0, 0), (0, 0), (1, 0)])  # 0 at trial 0
        sampled = by_field.take(np.searchsorted(trials, ends), axis=2)
        returns, lengths, total_returns, _ = sampled[..., 1:]
        since_last_sample = np.diff(sampled[TOTALS]) / np.diff(ends)
        values = {"return": returns, "moves": lengths}
        values |= zip(metrics.AVERAGED, since_last_sample, strict=True)
        if not self.spec.kind.passive:
            regret = metrics.regret(self.world, ends[1:].astype(float), total_returns)
            values |= {} if np.isnan(regret[-1, -1]) else {"regret": regret}
        if not self.windows:
            return values, {}
        by_window = self.windows.means(trials, by_field[TOTALS])
        return values, dict(zip(metrics.AVERAGED, by_window, strict=True))

    def _judged(self, judge: Callable[[World, Ints], Floats], table: Weights) -> Floats:
        """[run, sample]: each row of `table`, against the world as it was then."""
        by_run, parts = np.arange(len(table)).reshape(-1, len(self.samples)), []
        changes = (bisect(self.samples, change.after_trials) for change in self.world.changes)
        for first, end in pairwise(sorted({0, *changes, len(self.samples)})):
            then = self.world.after(self.samples[first] - 1)
            groups = in_groups(by_run[:, first:end].ravel(), table.shape[1])
            parts.append(np.concatenate([judge(then, g) for g in groups]).reshape(len(by_run), -1))
        return np.hstack(parts)

    def _run(self, seed: int) -> PlanRun | SeededRun:
        if self.spec.plans:
            return PlanRun(self.world, self.spec, seed, self.initial)
        run = SeededRun(self.world, self.spec, seed, self.initial)
        run.scored_trials = set(self._scored)
        return run

    def _batched(self, report: Report) -> _Samples:
        batch = Batch(self.world, self.spec, self.seeds, self.samples, self._scored, self.initial)
        batch.finish(report)
        estimates = batch.estimates()
        u = np.reshape(estimates.u, (len(self.seeds) * len(self.samples), -1))  # type: ignore[arg-type]
        policies = estimates.policy.reshape(*u.shape, -1)
        return _Samples(u, policies, batch.scores, fixed_cost(batch.learner), [self._run(0).aim()])

    def _as_one(self, report: Report) -> _Samples:
        with np.errstate(over="ignore", invalid="ignore"):  # some of them may diverge
            found = self._one_by_one(report)
        u, scores = found.u.swapaxes(0, 1), np.tile(found.scores, (len(self.variants), 1, 1))
        return found._replace(u=np.concatenate(u), scores=scores)

    def _one_by_one(self, report: Report) -> _Samples:
        u, policies, aims, scores, cost = list[Floats](), list[Weights](), list[Aim](), [], None
        # A planner has no luck, so one run stands for all.
        seeds, strider = self.seeds[:1] if self.spec.plans else self.seeds, Strider()

        def report_progress() -> None:
            report((seeds.index(run.seed) + trials_done(run) / self.samples[-1]) / len(seeds))

        for run in map(self._run, seeds):
            counter = UpdateCounter(run) if self.cost_for and run.seed == seeds[0] else None
            if self.variants:
                batch_of_settings.spread(run, self.variants)
            for trial in self.samples:
                strider.advance(run, trial, report_progress)
                estimates = (
                    batch_of_settings.estimates_of(run) if self.variants else run.estimates()
                )
                u += [] if estimates.u is None else [estimates.u]
                if self.spec.kind.passive:  # all runs share one policy, so keep only the last
                    policies.clear()
                policies.append(estimates.policy)
                aims.append(run.aim(estimates=estimates))
                if counter:
                    counter.catch_up()
            if isinstance(run, SeededRun):
                scores.append(run.scores)
            if counter:
                cost = counter.updates_a_move(self.cost_for)
        return _Samples(np.array(u), np.array(policies), np.array(scores, float), cost, aims)
