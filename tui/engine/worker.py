"""Takes all the panels' runs to a scenario's position together, a time slice at a time.

The way in is `Worker.reply_to`. Once the runs are there, its reply depends only on the order.
"""

import ctypes
import gc
import sys
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

from rl_core.arrays import Ints
from rl_core.errors import InputError
from rl_core.solver.policy_ranges import MAX_STATES
from rl_core.worlds.world import World
from tui.engine.dial import Dials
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
        self._furthest: Position = (0, 0)
        self._last_seen = self._before = _Seen()
        self._endings, self._dials = Endings(), Dials()
        self._rival: Runner | None = None
        """In a race, the learner's run without the driver."""

    def reply_to(self, order: Order) -> Reply:
        began, scenario = self._clock(), order.scenario
        self._deadline = began + max(SLICE_SECONDS, SLICES_A_SNAPSHOT * self._snapshot_seconds)
        ended, is_there = "", False
        while self._seek_arrows_before(order, scenario):
            if self._open(order, scenario):
                return self._reply(scenario, tuple(runner.bare() for runner in self.runners))
            if not scenario.pending:
                is_there = self._seek(scenario, scenario.position)
                is_there = is_there and self._seek_rival(order, scenario)
                break
            scenario, ended, has_time = self._advance(scenario)
            if not has_time or (scenario.pending and self._is_time_up()):
                break
        else:
            return self._reply(scenario, ())
        reply = self._reply(scenario, ())._replace(seconds=self._clock() - began)
        if not is_there:
            return reply._replace(snapshots=self._snapshots(scenario), reached=self._slowest())
        return self._arrive(order._replace(scenario=scenario), reply._replace(ended=ended))

    def _reply(self, scenario: Scenario, snapshots: tuple[Snapshot, ...]) -> Reply:
        before = scenario.before.position if scenario.before else None
        return Reply(scenario.position, scenario.pending, before, snapshots)

    # Creating and reusing runners.

    def _open(self, order: Order, scenario: Scenario) -> bool:
        """Match the runners to the scenario, keeping those whose runs are unchanged. True if it has
        a large new map, which is worth showing before it is solved."""
        if scenario.runs != self._runs:
            maps = [runner.world.grid for runner in self.runners]
            self._replace_runners(scenario)
            is_new = _is_large(scenario.world) and scenario.world.grid not in maps
        else:
            is_new = False
        for runner in self.runners:
            runner.stopped_for = order.stopped.get(runner.spec.name, "")
        return is_new

    def _replace_runners(self, scenario: Scenario) -> None:
        spare, self.runners = self.runners, []
        # A world caches its solution, so panels with equal worlds share one object.
        worlds = [runner.world for runner in spare]
        for alone in map(scenario.alone, scenario.learners):
            if kept := next((each for each in spare if each.scenario.runs == alone.runs), None):
                spare.remove(kept)
            world = kept.world if kept else _shared(alone.panels_whole_world, worlds)
            self.runners.append(kept or Runner(alone, world, self._clock))
        self._runs, self._furthest, self._endings = scenario.runs, (0, 0), Endings()
        self._rival = None
        has_lost_a_large_run = any(_is_large(runner.world) for runner in spare)
        del spare, worlds
        if has_lost_a_large_run:
            _release_memory()

    def _seek_arrows_before(self, order: Order, scenario: Scenario) -> bool:
        """Get the arrows of `scenario.before`, running to it if need be. False if time ran out."""
        before = scenario.before
        if before is None or before.place == self._before.place:
            return True
        if before.place != self._last_seen.place:
            self._open(order, before)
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

    def _seek_rival(self, order: Order, scenario: Scenario) -> bool:
        """In a race, run the learner alone up to the driver's trial. True once it is there."""
        if not scenario.race:
            return True
        world, spec = self.runners[0].world, scenario.learner
        self._rival = self._rival or Runner(scenario.alone(spec), world, self._clock)
        self._rival.stopped_for = order.stopped.get(spec.name, "")
        return self._rival.seek((scenario.position[0], 0), {}, 2, self._is_time_up)

    def _seek(self, scenario: Scenario, goal: Position) -> bool:
        """True once every run is there, or as near as it can be."""
        panels, is_time_up = len(self.runners), self._is_time_up
        there = [each.seek(goal, scenario.driven, panels, is_time_up) for each in self.runners]
        self._furthest = max([self._furthest, *self._positions()])
        return all(there)

    def _positions(self) -> list[Position]:
        return [(run.trials, run.move) for runner in self.runners if (run := runner.run)]

    def _slowest(self) -> Position:
        runs = [runner.run for runner in self.runners if runner.run]
        going = [(run.trials, run.move) for run in runs if not run.ended]
        return min(going, default=max(self._positions(), default=(0, 0)))

    def _advance(self, scenario: Scenario) -> tuple[Scenario, str, bool]:
        """Make the first pending advance, or part of it. Returns the new scenario, why the runs
        fell short of the advance, and whether there was time."""
        advance, rest = scenario.pending[0], scenario.pending[1:]

        def at(position: Position, *left: Advance, ended: str = "") -> tuple[Scenario, str, bool]:
            return replace(scenario, position=position, pending=(*left, *rest)), ended, True

        if scenario.can_end and scenario.position > self._furthest:  # the runs may end sooner
            if not self._seek(scenario, scenario.position):
                return scenario, "", False
            if self._positions() and self._furthest < scenario.position:
                return at(self._furthest, advance)
        if advance.shows_turns:
            scenario = replace(scenario, before=replace(scenario, pending=(), before=None))
            return at(scenario.position, advance._replace(shows_turns=False))
        if advance.trials:
            return at(trials_on(scenario.position, advance.trials))
        trials, move = scenario.position[0], scenario.position[1] + advance.moves
        if not self._seek(scenario, goal := (trials, max(move, 0))):
            return scenario, "", False
        runs = [runner.run for runner in self.runners if runner.run]
        if not runs:  # they have all failed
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
        scenario, runs = order.scenario, [runner.run for runner in self.runners if runner.run]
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
            dial = self._dials.of(
                focused.world, order.dial, lambda: not may_search or self._is_time_up()
            )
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
