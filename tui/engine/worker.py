"""Takes all the panels' runs to a scenario's position together, a time slice at a time.

The way in is `Worker.reply_to`. Once the runs are there, its reply depends only on the order.
"""

import ctypes
import gc
import sys
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

from rl_core.arrays import Ints
from rl_core.errors import InputError
from rl_core.runs.run import Run
from rl_core.solver.policy_ranges import MAX_STATES
from rl_core.worlds.world import World
from tui.engine.dial import dial_of
from tui.engine.runner import Runner
from tui.engine.snapshots import Endings, snapshot_of
from tui.lab.messages import Order, Reply, Snapshot
from tui.lab.scenario import Advance, Position, Scenario, trials_on
from tui.limits import SOLVED_AT_ONCE
from tui.render.arrows import arrows_on_the_map

SLICE_SECONDS = 0.025
SLICES_A_SNAPSHOT = 4
"""A slice lasts at least this many times as long as taking the snapshots does."""


class _Seen(NamedTuple):
    """The panels' policy arrows at one `Scenario.place`."""

    place: object = None
    arrows: tuple[Ints | None, ...] = ()


class Worker:
    def __init__(self, clock: Callable[[], float] = perf_counter) -> None:
        self._clock, self._deadline, self._snapshot_seconds = clock, 0.0, 0.0
        self.runners: list[Runner] = []
        self._runs: object = None
        """The `Scenario.runs` that the runners are for."""
        self._furthest: Position = (0, 0)
        """The runs have been here before, so they cannot end any sooner."""
        self._last_seen = self._before = _Seen()
        self._endings = Endings()
        self._stopped: Mapping[str, str] = {}
        self._rival: Runner | None = None
        """In a race, the learner's run without the driver."""

    def reply_to(self, order: Order) -> Reply:
        began, scenario, ended = self._clock(), order.scenario, ""
        self._deadline = began + max(SLICE_SECONDS, SLICES_A_SNAPSHOT * self._snapshot_seconds)
        self._stopped = order.stopped
        while True:
            if not self._seek_arrows_before(scenario):
                return _reply(scenario)
            if self._open(scenario):
                return _reply(scenario)._replace(snapshots=tuple(map(Runner.bare, self.runners)))
            if not (scenario.pending and (advanced := self._advance(scenario))):
                break
            scenario, ended = advanced
            if scenario.pending and self._is_time_up():
                break
        is_there = not scenario.pending and self._seek(scenario, scenario.position)
        is_there = is_there and self._seek_rival(scenario)
        reply = _reply(scenario)._replace(seconds=self._clock() - began)
        if not is_there:
            return reply._replace(snapshots=self._snapshots(scenario), reached=self._slowest())
        return self._arrive(order._replace(scenario=scenario), reply._replace(ended=ended))

    # Creating and reusing runners.

    def _open(self, scenario: Scenario) -> bool:
        """Match the runners to the scenario, keeping those whose runs are unchanged. True if it has
        a large new map, which is worth showing before it is solved."""
        is_new = False
        if scenario.runs != self._runs:
            maps = [runner.world.grid for runner in self.runners]
            is_new = _is_large(scenario.world) and scenario.world.grid not in maps
            self._replace_runners(scenario)
        for runner in self.runners:
            runner.stopped_for = self._stopped.get(runner.spec.name, "")
        return is_new

    def _replace_runners(self, scenario: Scenario) -> None:
        spare, self.runners = self.runners, []
        # A world caches its solution, so panels with equal worlds share one object.
        worlds = [runner.world for runner in spare]
        for alone in map(scenario.alone, scenario.learners):
            if kept := next((each for each in spare if each.scenario.runs == alone.runs), None):
                spare.remove(kept)
            world = kept.world if kept else _shared(alone.panels_whole_world, worlds)
            runner = kept or Runner(alone, world, self._clock)
            runner.checkpoints.share_between(len(scenario.learners), runner.run)
            self.runners.append(runner)
        self._runs, self._furthest, self._endings = scenario.runs, (0, 0), Endings()
        self._rival = None
        has_lost_a_large_run = any(_is_large(runner.world) for runner in spare)
        del spare, worlds
        if has_lost_a_large_run:
            _release_memory()

    def _seek_arrows_before(self, scenario: Scenario) -> bool:
        """Get the arrows of `scenario.before`, running to it if need be. False if time ran out."""
        before = scenario.before
        if before is None or before.place == self._before.place:
            return True
        if before.place != self._last_seen.place:
            self._open(before)
            if not self._seek(before, before.position):
                return False
            self._note_arrows(before, self._snapshots(replace(before, cursor=None)))
        self._before = self._last_seen
        return True

    def _note_arrows(self, scenario: Scenario, snapshots: tuple[Snapshot, ...]) -> None:
        arrows = (arrows_on_the_map(each.reading) if each.reading else None for each in snapshots)
        self._last_seen = _Seen(scenario.place, tuple(arrows))

    # Moving the runs.

    def _is_time_up(self) -> bool:
        return self._clock() > self._deadline

    def _seek_rival(self, scenario: Scenario) -> bool:
        """In a race, run the learner alone up to the driver's trial. True once it is there."""
        if not scenario.race:
            return True
        driven = self.runners[0]
        self._rival = self._rival or Runner(driven.scenario, driven.world, self._clock)
        self._rival.checkpoints.share_between(2, self._rival.run)
        self._rival.stopped_for = driven.stopped_for
        return self._rival.seek((scenario.position[0], 0), {}, self._is_time_up)

    def _seek(self, scenario: Scenario, goal: Position) -> bool:
        """True once every run is there, or as near as it can be."""
        there = [each.seek(goal, scenario.driven, self._is_time_up) for each in self.runners]
        self._furthest = max([self._furthest, *self._positions()])
        return all(there)

    def _live_runs(self) -> list[Run]:
        """The panels' runs, less those that have failed."""
        return [runner.run for runner in self.runners if runner.run]

    def _positions(self) -> list[Position]:
        return [(run.trials, run.move) for run in self._live_runs()]

    def _slowest(self) -> Position:
        going = [(run.trials, run.move) for run in self._live_runs() if not run.ended]
        return min(going, default=max(self._positions(), default=(0, 0)))

    def _advance(self, scenario: Scenario) -> tuple[Scenario, str] | None:
        """Make the first pending advance, or part of it. Gives the new scenario and why the runs
        fell short of the advance, or None if time ran out."""
        advance, rest = scenario.pending[0], scenario.pending[1:]

        def at(position: Position, *left: Advance, ended: str = "") -> tuple[Scenario, str]:
            return replace(scenario, position=position, pending=(*left, *rest)), ended

        if scenario.can_end and scenario.position > self._furthest:  # the runs may end sooner
            if not self._seek(scenario, scenario.position):
                return None
            if self._positions() and self._furthest < scenario.position:
                return at(self._furthest, advance)
        if advance.shows_turns and not rest:
            scenario = replace(scenario, before=replace(scenario, pending=(), before=None))
            return at(scenario.position, advance._replace(shows_turns=False))
        if advance.trials:
            return at(trials_on(scenario.position, advance.trials))
        trials, move = scenario.position[0], scenario.position[1] + advance.moves
        if not self._seek(scenario, goal := (trials, max(move, 0))):
            return None
        if not (runs := self._live_runs()):
            return at(goal)
        furthest = max(self._positions())
        length = max(run.last_length for run in runs if run.trials == furthest[0])
        if furthest < goal:
            return at(furthest if scenario.can_end else goal, ended=runs[0].ended)
        if move < 0 < trials:  # back into the trial before
            return at((trials - 1, 0), Advance(moves=move + length))
        if goal not in self._positions():  # on into the next
            return at((trials + 1, 0), Advance(moves=move - length))
        return at(goal)

    # Building the reply.

    def _snapshots(self, scenario: Scenario) -> tuple[Snapshot, ...]:
        began = self._clock()
        snapshots = tuple(snapshot_of(runner, scenario) for runner in self.runners)
        if scenario.race and self._rival:
            snapshots = (replace(snapshots[0], rival=snapshot_of(self._rival, scenario).curves),)
        self._snapshot_seconds = min(self._clock() - began, 2 * self._snapshot_seconds + 0.005)
        return snapshots

    def _arrive(self, order: Order, reply: Reply) -> Reply:
        """The reply once the runs are in position. Policy loss and endings each take a solve, so in
        a large world they are left to a later reply."""
        scenario, runs = order.scenario, self._live_runs()
        is_shown = scenario.place == self._last_seen.place
        has_time = is_shown or not _is_large(scenario.world)
        charted = [each for each in self.runners if scenario.chart == "policy_loss"]
        for runner in charted if has_time or order.is_playing else ():
            runner.history.judge_some()
        snapshots = list(self._snapshots(scenario))
        self._note_arrows(scenario, tuple(snapshots))
        is_complete = not any(runner.history.unjudged() for runner in charted)
        for at, arrows in enumerate(self._before.arrows if scenario.before else ()):
            if scenario.shows_turns_in(at):
                snapshots[at] = replace(snapshots[at], before=arrows)

        focused, dial = snapshots[scenario.focus], None
        if not scenario.cursor:
            self._endings = Endings()
        elif has_time and not (order.is_playing and _is_large(scenario.world)):
            snapshots[scenario.focus] = self._endings.added_to(focused, scenario)
        else:
            is_complete &= order.is_playing
        if order.dial and focused.world.model.n_states <= MAX_STATES:
            may_search = is_shown or order.is_playing  # the grid comes first
            dial = dial_of(focused.world, order.dial, lambda: not may_search or self._is_time_up())
            is_complete &= dial is not None

        reached = min(scenario.position, max(self._positions(), default=scenario.position))
        return reply._replace(
            snapshots=tuple(snapshots),
            reached=reached,
            has_arrived=True,
            is_complete=is_complete,
            ended=reply.ended or (runs[0].ended if reached < scenario.position else ""),
            dial=dial,
            answer=self._answer(order),
        )

    def _answer(self, order: Order) -> object:
        try:
            return order.question and order.question(self.runners[order.scenario.focus].run)
        except InputError as error:
            return error


def _reply(scenario: Scenario) -> Reply:
    """A reply that only says where the advances made so far have led."""
    before = scenario.before.position if scenario.before else None
    return Reply(scenario.position, scenario.pending, before)


def _is_large(world: World) -> bool:
    return world.width * world.height > SOLVED_AT_ONCE


def _shared(world: World, in_use: list[World]) -> World:
    """An equal world from `in_use`, which may be solved already, or else a copy, so that the
    scenario's own world never keeps a solution alive."""
    alike = (each for each in in_use if each == world and each.labels == world.labels)
    in_use.append(next(alike, None) or copy(world))
    return in_use[-1]


def _release_memory() -> None:
    # A world and its solution refer to each other, so only the collector frees them. It counts
    # objects and not their bytes, and by itself would leave gigabytes.
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc keeps what has been freed until it is asked
