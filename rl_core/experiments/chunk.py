"""A share of an experiment small enough to hold in memory, and to send to another process."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Weights, in_groups
from rl_core.experiments import variants
from rl_core.experiments.averaging import over_all_trials
from rl_core.experiments.batch import Batch, few_for
from rl_core.experiments.cost import updates_a_move
from rl_core.experiments.scores import Score
from rl_core.runs import metrics
from rl_core.runs.spec import LearnerSpec
from rl_core.runs.starting import start
from rl_core.runs.striding import Strider, trials_done
from rl_core.worlds.world import World

Report = Callable[[float], object]
"""Is told the share of some work that is done."""


class Measurements(NamedTuple):
    values: dict[str, Floats]
    """Each metric that applies, as [run, sample]."""
    never_ends: Bools
    """For each run, of its last policy."""
    updates_a_move: float | None

    def part(self, runs: slice) -> "Measurements":
        values = {metric: by_run[runs] for metric, by_run in self.values.items()}
        return Measurements(values, self.never_ends[runs], self.updates_a_move)


@lru_cache(maxsize=2)
def _first_seen(world: World) -> World:
    return world


@dataclass(frozen=True)
class Chunk:
    world: World
    spec: LearnerSpec
    seeds: range
    samples: Sequence[int]
    initial: Floats | None = None
    counts_cost: bool = True
    overall: bool = False
    """Whether to give one figure for all the trials, in place of one for each sample."""
    variants: Sequence[LearnerSpec] = ()
    """If it runs several as one, all of them. Then it measures each one's runs in turn."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A world travels without its solution, so a worker uses the one that it has solved."""
        vars(self).update(state, world=_first_seen(state["world"]))

    @property
    def runs(self) -> int:
        return len(self.seeds) * max(len(self.variants), 1)

    def measure(self, report: Report = lambda share: None) -> Measurements:
        world, passive = self.world, self.spec.kind.passive
        batches = self.spec.batches and len(self.seeds) > few_for(self.spec) and not world.changes
        work = self._as_one if self.variants else self._batched if batches else self._one_by_one
        with self.spec.guard():
            u, policies, scores = work(report)
        returns, lengths, total_returns, moves = scores

        values = {"rms_error": np.full(len(returns), np.nan)}
        if len(u):  # a policy of chances may come with no utilities
            values["rms_error"] = self._judged(
                lambda then, u: metrics.rms_error(then, passive, u), u
            )
        if not passive:
            values["policy_loss"] = self._judged(metrics.policy_loss, policies)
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
        at_last = world.after(self.samples[-1] - 1)
        endless = np.concatenate([metrics.never_ends(at_last, group) for group in in_groups(last)])
        by_run = {name: np.broadcast_to(v.reshape(-1, count), shape) for name, v in values.items()}
        return Measurements(
            over_all_trials(by_run, self.samples) if self.overall else by_run,
            np.broadcast_to(endless, shape[:1]),
            updates_a_move(world, self.spec, self.seeds[0]) if self.counts_cost else None,
        )

    def _judged(self, judge: Callable[[World, Weights], Floats], rows: Weights) -> Floats:
        """Each run's samples, against the world as it was in the sampled trial."""
        by_run, parts = rows.reshape(-1, len(self.samples), *rows.shape[1:]), []
        changes = (bisect(self.samples, change.after_trials) for change in self.world.changes)
        for first, end in pairwise(sorted({0, *changes, len(self.samples)})):
            then = self.world.after(self.samples[first] - 1)
            groups = in_groups(by_run[:, first:end].reshape(-1, *rows.shape[1:]))
            parts.append(np.concatenate([judge(then, g) for g in groups]).reshape(len(by_run), -1))
        return np.hstack(parts).ravel()

    def _mean_since_last_sample(self, totals: Floats) -> Floats:
        by_run = totals.reshape(-1, len(self.samples))
        means: Floats = np.diff(by_run, prepend=0) / np.diff(self.samples, prepend=0)
        return means

    def _batched(self, report: Report) -> tuple[Floats, Weights, Floats]:
        batch = Batch(self.world, self.spec, self.seeds, self.samples, self.initial)
        batch.finish(report)
        estimates = batch.estimates()
        u = np.reshape(estimates.u, (batch.scores.shape[1], -1))  # type: ignore[arg-type]
        return u, estimates.policy.reshape(*u.shape, -1), batch.scores

    def _as_one(self, report: Report) -> tuple[Floats, Weights, Floats]:
        with np.errstate(over="ignore", invalid="ignore"):  # some of them may diverge
            u, policies, scores = self._one_by_one(report)
        return np.concatenate(u.swapaxes(0, 1)), policies, np.tile(scores, len(self.variants))

    def _one_by_one(self, report: Report) -> tuple[Floats, Weights, Floats]:
        u, scores = list[Floats](), list[Score]()
        policies: list[Weights] = []
        # A planner has no luck, so one run stands for all.
        seeds, strider = self.seeds[:1] if self.spec.plans else self.seeds, Strider()

        def report_progress() -> None:
            report((seeds.index(run.seed) + trials_done(run) / self.samples[-1]) / len(seeds))

        for seed in seeds:
            run = start(self.world, self.spec, seed, initial=self.initial)
            if self.variants:
                variants.spread(run, self.variants)
            for trial in self.samples:
                strider.advance(run, trial, report_progress)
                estimates = variants.estimates_of(run) if self.variants else run.estimates()
                u += [] if estimates.u is None else [estimates.u]
                if self.spec.kind.passive:  # only its last is judged, and every run's is the same
                    policies.clear()
                policies.append(estimates.policy)
                scores.append(Score.of(run))
        return np.array(u), np.array(policies), np.array(scores, dtype=float).T
