"""Takes all the panels to one position together, and moves that position on during play."""

from tui.state.clock import Clock
from tui.state.scenario import Position, Scenario
from tui.state.timeline import Timeline, identity

SPEEDS = (2, 4, 8, 20, 60, 200, 1000, 10_000, None)
"""Moves a second. The last is flat out."""
STRIDE_SECONDS = 0.004
"""Flat out, the goal moves on by about this much work. Each goal reached is a move to record."""


class Player:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.timelines: list[Timeline] = []
        self.goal: Position = (0, 0)
        """Its move may be negative or past its trial's end; `work` carries the difference."""
        self.asked_for: Position = (0, 0)
        """The goal as it was given, though the runs may have ended before it."""
        self.arrived = False
        self.playing = False
        self.speed = 1
        self.stopped_by = ""
        """Why the last goal could not be reached."""
        self._played_until, self._trials_a_stride = 0.0, 1

    @property
    def moves_a_second(self) -> int | None:
        return SPEEDS[self.speed]

    @property
    def position(self) -> Position:
        """The goal once it is reached, and until then where the slowest panel has got to."""
        going = [timeline.position for timeline in self.timelines if not timeline.ended]
        return self.goal if self.arrived or not going else min(going)

    def show(self, scenario: Scenario) -> None:
        """Match the panels to the scenario, keeping those that it leaves as they were."""
        spare, self.timelines = self.timelines, []
        for spec in scenario.learners:
            same = [t for t in spare if t.identity == identity(scenario, spec) and not t.error]
            self.timelines.append(same[0] if same else Timeline(scenario, spec, self._clock))
            spare = [timeline for timeline in spare if timeline is not self.timelines[-1]]
            self.timelines[-1].drive(scenario.driven)
        for timeline in self.timelines:
            timeline.checkpoints.share_between(len(self.timelines), timeline.run)
        for timeline in spare:
            timeline.close()
        self.go_to(scenario.position)

    def go_to(self, goal: Position) -> None:
        self.goal, self.asked_for, self.arrived = goal, goal, False

    def play(self) -> None:
        self.playing = True
        self._played_until = self._clock.now() - 1 / (self.moves_a_second or 1)

    def stop(self) -> None:
        """Pause, or give up a long replay where it is."""
        self.playing = False
        if not any(timeline.solving for timeline in self.timelines):
            self.go_to(self.position)

    def wait(self) -> float | None:
        """Seconds until there is work to do, or None if there will be none without a key."""
        if not self.arrived or (self.playing and not self.moves_a_second):
            return 0.0
        if self.playing and self.moves_a_second:
            return max(self._played_until + 1 / self.moves_a_second - self._clock.now(), 0.005)
        return None

    def work(self, deadline: float) -> None:
        while True:
            began = self._clock.now()
            if not self._arrive(deadline):
                self._trials_a_stride = max(1, self._trials_a_stride // 2)
                return
            now, (trials, move) = self._clock.now(), self.goal
            if not self.playing or now > deadline:
                return
            if rate := self.moves_a_second:
                self._played_until = max(self._played_until, now - max(1 / rate, 0.1))
                due = int((now - self._played_until) * rate + 1e-6)
                if not due:
                    return
                self._played_until += due / rate
                self.go_to((trials, move + due))
            else:
                if now - began < STRIDE_SECONDS:
                    self._trials_a_stride += (self._trials_a_stride + 1) // 2
                self.go_to((trials + self._trials_a_stride, 0))

    def _arrive(self, deadline: float) -> bool:
        while not self.arrived:
            goal = (self.goal[0], max(self.goal[1], 0))
            there = [timeline.seek(goal, deadline) for timeline in self.timelines]
            if not all(there):
                return False
            self._settle(goal)
            if self._clock.now() > deadline:
                break
        return self.arrived

    def _settle(self, goal: Position) -> None:
        """Every panel is as near to `goal` as it can be. Accept that, or name a better goal."""
        trials, move = self.goal
        runs = [timeline.run for timeline in self.timelines if timeline.run]
        positions = [(run.trials, run.move) for run in runs]
        if not runs:  # they have all failed
            self.goal, self.arrived, self.playing = goal, True, False
            return
        furthest = max(positions)
        length = max(run.last_length for run in runs if run.trials == furthest[0])
        if furthest < goal:  # they have all converged, or run out of trials
            self.stopped_by = next(timeline.ended for timeline in self.timelines if timeline.run)
            self.goal, self.playing = furthest, False
        elif move < 0:  # back into the trial before
            self.goal = (trials - 1, move + length) if trials else (0, 0)
        elif furthest > goal and goal not in positions:  # on into the next
            self.goal = (trials + 1, move - length)
        else:
            self.arrived = True
