"""A share of an experiment small enough to hold in memory, and to send to another process."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Ints, Weights, in_groups
from rl_core.experiments import batch_of_settings
from rl_core.experiments.batch import Batch, too_few_to_batch
from rl_core.experiments.sampling import Windows, over_all_trials
from rl_core.experiments.scores import Score, TotalledRun
from rl_core.experiments.update_count import UpdateCounter, fixed_cost
from rl_core.runs import metrics
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import Run
from rl_core.runs.training import Strider, start, trials_done
from rl_core.solver.truth import Aim, true_utilities, truth_for
from rl_core.worlds.grid import Cell
from rl_core.worlds.world import World

Report = Callable[[float], object]
"""A progress callback, which is told the share of the work that is done."""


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
    """The first three hold every run's samples, end to end."""

    u: Floats
    policies: Weights
    scores: Floats
    totals: Floats
    """[return or moves, run, edge of a window]"""
    updates_a_move: float | None
    aims: list[Aim]
    """What the learner was trying to learn at each sample, or one for them all."""


def _errors(world: World, aims: list[Aim], u: Floats, rows: Ints) -> Floats:
    is_one_aim = len(aims) < len(u) or aims[0].passive
    truth = None if is_one_aim else true_utilities(world, [aims[row] for row in rows])
    return metrics.rms_error(world, aims[0], u[rows], truth)


@lru_cache(maxsize=2)
def _first_seen(world: World) -> World:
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

    def measure(self, report: Report = lambda share: None) -> Measurements:
        world, passive = self.world, self.spec.kind.passive
        batches = (
            self.spec.batches
            and len(self.seeds) > too_few_to_batch(self.spec)
            and not world.changes
        )
        work = self._as_one if self.variants else self._batched if batches else self._one_by_one
        with self.spec.guard():
            u, policies, scores, totals, cost, aims = work(report)
        returns, lengths, total_returns, moves = scores

        values = {"rms_error": np.full(len(returns), np.nan)}
        if len(u):  # a policy of chances may come with no utilities
            values["rms_error"] = self._judged(lambda then, rows: _errors(then, aims, u, rows), u)
        at_last, true_estimate = world.after(self.samples[-1] - 1), None
        if len(u) and self.pin and (s := at_last.model.state(self.pin)) >= 0:
            values["estimate"], true_estimate = u[:, s], truth_for(at_last, aims[-1]).u.item(s)
        if not passive:
            values["policy_loss"] = self._judged(
                lambda then, rows: metrics.policy_loss(then, policies[rows]), policies
            )
        if not self.spec.plans:
            values |= {"return": returns, "moves": lengths}
            values["mean_return"] = self._mean_since_last_sample(total_returns)
            values["mean_moves"] = self._mean_since_last_sample(moves)
        if not (passive or self.spec.plans):
            trials = np.tile(np.array(self.samples, float), len(self.seeds))
            regret = metrics.regret(world, trials, total_returns)
            values |= {} if np.isnan(regret[-1]) else {"regret": regret}
        count, shape = len(self.samples), (self.runs, len(self.samples))
        last = policies[-1:] if passive else policies[count - 1 :: count]
        endless = np.concatenate([metrics.never_ends(at_last, group) for group in in_groups(last)])
        by_run = {name: np.broadcast_to(v.reshape(-1, count), shape) for name, v in values.items()}
        smoothed = {}
        if not self.windows:
            by_run = over_all_trials(by_run, self.samples)
        elif not self.spec.plans:
            means = self.windows.means(self._edges, totals)
            smoothed = {"mean_return": means[0], "mean_moves": means[1]}
        never_ends = np.broadcast_to(endless, shape[:1])
        return Measurements(by_run, smoothed, never_ends, cost, aims[-1].words, true_estimate)

    @property
    def _edges(self) -> list[int]:
        return self.windows.edges if self.windows and not self.spec.plans else []

    def _judged(self, judge: Callable[[World, Ints], Floats], table: Weights) -> Floats:
        """Each run's samples, which are rows of `table`, against the world as it was then."""
        by_run, parts = np.arange(len(table)).reshape(-1, len(self.samples)), []
        changes = (bisect(self.samples, change.after_trials) for change in self.world.changes)
        for first, end in pairwise(sorted({0, *changes, len(self.samples)})):
            then = self.world.after(self.samples[first] - 1)
            groups = in_groups(by_run[:, first:end].ravel(), table.shape[1])
            parts.append(np.concatenate([judge(then, g) for g in groups]).reshape(len(by_run), -1))
        return np.hstack(parts).ravel()

    def _mean_since_last_sample(self, totals: Floats) -> Floats:
        by_run = totals.reshape(-1, len(self.samples))
        means: Floats = np.diff(by_run, prepend=0) / np.diff(self.samples, prepend=0)
        return means

    def _batched(self, report: Report) -> _Samples:
        batch = Batch(self.world, self.spec, self.seeds, self.samples, self.initial, self._edges)
        batch.finish(report)
        estimates = batch.estimates()
        u = np.reshape(estimates.u, (len(self.seeds) * len(self.samples), -1))  # type: ignore[arg-type]
        policies = estimates.policy.reshape(*u.shape, -1)
        aim = start(self.world, self.spec).aim()
        return _Samples(u, policies, batch.scores, batch.totals, fixed_cost(batch.learner), [aim])

    def _as_one(self, report: Report) -> _Samples:
        with np.errstate(over="ignore", invalid="ignore"):  # some of them may diverge
            found = self._one_by_one(report)
        u, scores = found.u.swapaxes(0, 1), np.tile(found.scores, len(self.variants))
        return found._replace(u=np.concatenate(u), scores=scores)

    def _one_by_one(self, report: Report) -> _Samples:
        u, scores, totals = list[Floats](), list[Score](), list[tuple[float, int]]()
        policies, aims = list[Weights](), list[Aim]()
        # A planner has no luck, so one run stands for all.
        seeds, strider = self.seeds[:1] if self.spec.plans else self.seeds, Strider()
        edges, cost = set(self._edges), None

        def report_progress() -> None:
            report((seeds.index(run.seed) + trials_done(run) / self.samples[-1]) / len(seeds))

        for seed in seeds:
            if edges:
                run: Run = TotalledRun(self.world, self.spec, seed, self.initial, edges)
            else:
                run = start(self.world, self.spec, seed, initial=self.initial)
            counter = UpdateCounter(run) if self.cost_for and seed == seeds[0] else None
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
                scores.append(Score.of(run))
                if counter:
                    counter.catch_up()
            totals += run.totals if isinstance(run, TotalledRun) else []
            if counter:
                cost = counter.updates_a_move(self.cost_for)
        by_edge = np.reshape(totals, (len(seeds), len(edges), 2)).transpose(2, 0, 1)
        return _Samples(
            np.array(u), np.array(policies), np.array(scores, float).T, by_edge, cost, aims
        )
