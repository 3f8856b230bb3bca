"""Takes all the panels to one position together, and moves that position on during play."""

from math import inf

from rl_core.runs.spec import LearnerSpec
from tui.state.clock import Clock
from tui.state.jobs import Jobs
from tui.state.large_timeline import LargeTimeline
from tui.state.preparing import is_large
from tui.state.scenario import Position, Scenario
from tui.state.timeline import Timeline, identity

SPEEDS = (2, 4, 8, 20, 60, 200, 1000, 10_000, None)
"""Moves a second. The last is flat out."""
STRIDE_SECONDS = 0.004
"""Flat out, the goal moves on by about this much work. Each goal reached is a move to record."""
POLL_SECONDS = 0.002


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
        self.jobs = Jobs(clock)
        self._played_until, self._trials_a_stride = 0.0, 1
        self._is_coasting = False

    @property
    def moves_a_second(self) -> int | None:
        return SPEEDS[self.speed]

    @property
    def position(self) -> Position:
        """The goal once it is reached, and until then where the slowest panel has got to."""
        there = [timeline for timeline in self.timelines if not timeline.error]
        if self.arrived or not there:
            return self.goal
        going = [timeline.position for timeline in there if not timeline.ended]
        return min(going) if going else max(timeline.position for timeline in there)

    @property
    def solving(self) -> bool:
        return any(timeline.solving for timeline in self.timelines)

    @property
    def is_pending(self) -> bool:
        """Whether the goal has yet to have its first slice, which a small world gives at once."""
        return not (self.arrived or self.solving) and self.jobs.have_yet_to_try(self._target)

    @property
    def _target(self) -> Position:
        return self.goal[0], max(self.goal[1], 0)

    def show(self, scenario: Scenario) -> None:
        """Match the panels to the scenario, keeping those that it leaves as they were."""
        before = spare = self.timelines
        self.timelines = []
        for spec in scenario.learners:
            same = [t for t in spare if t.identity == identity(scenario, spec) and not t.error]
            self.timelines.append(same[0] if same else self._new(scenario, spec, before))
            spare = [timeline for timeline in spare if timeline is not self.timelines[-1]]
            self.timelines[-1].follow(scenario)
        for timeline in spare:
            timeline.close()
        self.jobs.belong_to(self.timelines)
        self._is_coasting &= self.timelines == before and not scenario.experiment
        self.go_to(scenario.position)

    def _new(self, scenario: Scenario, spec: LearnerSpec, before: list[Timeline]) -> Timeline:
        if not is_large(scenario.world):
            return Timeline(scenario, spec, self._clock)
        return LargeTimeline(scenario, spec, self._clock, before[0].drawn_world if before else None)

    def go_to(self, goal: Position) -> None:
        self._is_coasting &= goal == self.goal
        self.goal, self.asked_for, self.arrived = goal, goal, False

    def play(self) -> None:
        self.playing = True
        self._played_until = self._clock.now() - 1 / (self.moves_a_second or 1)

    def stop(self) -> None:
        """Pause, or give up a long replay where it is."""
        self.playing = False
        if not self.solving:
            self.go_to(self.position)
            # A job may be past that already. To stop where it ends saves a rewind.
            self._is_coasting = self.jobs.are_out

    def wait(self) -> float | None:
        """Seconds until there is work to do, or None if there will be none without a key."""
        if self.jobs.are_out:
            return POLL_SECONDS
        if not self.arrived or (self.playing and not self.moves_a_second):
            return 0.0
        if self.playing and self.moves_a_second:
            return max(self._played_until + 1 / self.moves_a_second - self._clock.now(), 0.005)
        return None

    def work(self, deadline: float, wait_until: float) -> bool:
        """Whether there is anything new to show. It waits for a job no later than `wait_until`."""
        self.jobs.has_news = not self.jobs.timelines
        self._play(deadline, wait_until)
        self.jobs.note_wait(not (self.arrived or self.playing or self.solving))
        return self.jobs.has_news

    def _play(self, deadline: float, wait_until: float) -> None:
        while True:
            began = self._clock.now()
            if not self._arrive(deadline, wait_until):
                if self.jobs.has_news and not self.is_pending:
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

    def _arrive(self, deadline: float, wait_until: float) -> bool:
        while not self.arrived:
            self._take_up(wait_until=-inf)
            goal = self._target
            there = [timeline.seek(goal, deadline) for timeline in self.timelines]
            if not all(there):
                is_new = self._take_up(wait_until) and goal == self._target
                if not (is_new and self.jobs.have_arrived):
                    return False
            self._settle(goal)
            if self._clock.now() > deadline:
                break
        return self.arrived

    def _take_up(self, wait_until: float) -> bool:
        is_new = self.jobs.take_up(wait_until)
        if is_new and self._is_coasting:
            self._is_coasting = False
            self.go_to(self.position)
        return is_new

    def _settle(self, goal: Position) -> None:
        """Every panel is as near to `goal` as it can be. Accept that, or name a better goal."""
        trials, move = self.goal
        runs = [progress for timeline in self.timelines if (progress := timeline.progress)]
        positions = [(run.trials, run.move) for run in runs]
        if not runs:  # they have all failed
            self.goal, self.arrived, self.playing = goal, True, False
            return
        furthest = max(positions)
        length = max(run.last_length for run in runs if run.trials == furthest[0])
        if furthest < goal:  # they have all converged, or run out of trials
            self.stopped_by = runs[0].ended
            self.goal, self.playing = furthest, False
        elif move < 0:  # back into the trial before
            self.goal = (trials - 1, move + length) if trials else (0, 0)
        elif furthest > goal and goal not in positions:  # on into the next
            self.goal = (trials + 1, move - length)
        else:
            self.arrived = True
