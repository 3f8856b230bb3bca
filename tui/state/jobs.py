"""The jobs of all the panels in a large world. In a small one there are none."""

from collections.abc import Sequence
from math import inf

from tui.state.background import STUCK_SECONDS
from tui.state.clock import Clock
from tui.state.large_timeline import LargeTimeline
from tui.state.scenario import Position
from tui.state.timeline import Timeline

SLOW_SECONDS = 0.15


class Jobs:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._awaited_since = clock, inf
        self.timelines: list[LargeTimeline] = []
        self.has_news = False
        """Whether there has been anything new to show since this was last cleared."""
        self.are_slow = False
        """Whether a key has waited so long for them that the screen should say so."""

    def belong_to(self, timelines: Sequence[Timeline]) -> None:
        self.timelines = [line for line in timelines if isinstance(line, LargeTimeline)]

    @property
    def are_out(self) -> bool:
        return any(timeline.is_busy for timeline in self.timelines)

    @property
    def have_arrived(self) -> bool:
        return all(timeline.is_there for timeline in self.timelines)

    def have_yet_to_try(self, goal: Position) -> bool:
        return bool(self.timelines) and not any(line.fell_short_of(goal) for line in self.timelines)

    def take_up(self, wait_until: float) -> bool:
        """Their outcomes all together or not at all, so that the panels show the same moment."""
        are_done = [timeline.wait(wait_until) for timeline in self.timelines]
        for timeline in self.timelines:
            self.has_news |= timeline.drop_stand_in()
        if not (all(are_done) and self.are_out):
            return False
        for timeline in self.timelines:
            timeline.take_up()
        self.has_news = True
        return True

    def close(self) -> None:
        """End any student's code now, or it would print at the shell's prompt."""
        for timeline in self.timelines:
            if jobs := timeline.students_jobs():
                timeline.close()
                for job in jobs:
                    self._clock.wait_for(job, self._clock.now() + 2 * STUCK_SECONDS)

    def note_wait(self, is_awaited: bool) -> None:
        was_slow = self.are_slow
        if is_awaited and self.timelines:
            now = self._clock.now()
            self._awaited_since = min(self._awaited_since, now)
            self.are_slow = now - self._awaited_since > SLOW_SECONDS
        else:
            self._awaited_since, self.are_slow = inf, False
        self.has_news |= self.are_slow != was_slow
