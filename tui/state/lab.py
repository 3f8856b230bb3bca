"""The whole state of the app. Keys go in through `press`, and time through `work`."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any

from rl_core.errors import InputError
from rl_core.exact.destinations import Ending
from rl_core.runs.spec import LearnerSpec
from rl_core.worlds.directions import DIRECTIONS
from rl_core.worlds.revising import revised
from rl_core.worlds.world import World
from tui.state.backups import Backups
from tui.state.clock import Clock
from tui.state.experiment import LiveExperiment
from tui.state.giving_way import ahead_of_jobs
from tui.state.keymap import Action, Keymap, label
from tui.state.layers import Layer
from tui.state.player import Player
from tui.state.quiz import Quiz
from tui.state.roster import Roster
from tui.state.scenario import Position, Scenario, in_its_trial
from tui.state.timeline import Timeline
from tui.state.tour import Tour
from tui.state.typed_ahead import TypedAhead

SLICE_SECONDS = 0.006
POLL_SECONDS = 0.05
HOLD_SECONDS = 0.005
IDLE_PAUSE_SECONDS = 600.0
REPEAT_SECONDS = 0.1
"""The same key again this soon is being held down."""
BACKLOG_SECONDS = 0.15
STEPPING = ("move", "trial", "hundred", "back_move", "back_trial")
"""Actions whose repeats are dropped while the lab is that far behind."""
DRIVING = ("drive", "king")
"""And modes of which that is true."""
RUN_PARTS = frozenset({"world", "learners", "seed", "given", "initial"})


class Lab:
    def __init__(
        self, scenario: Scenario, keys: Keymap, jobs: int = 1, clock: Clock | None = None
    ) -> None:
        self.keys, self.jobs, self.clock = keys, jobs, clock or Clock()
        self.player = Player(self.clock)
        self.roster, self.drafts = Roster(scenario.learners), Backups()
        self.layers: list[Layer] = []
        self.tour: Tour | None = None
        self.experiment: LiveExperiment | None = None
        self.quiz = Quiz()
        self.undo: list[Scenario] = []
        self.notice, self.notice_is_error = "", False
        self.light = False
        self.from_now_on = False
        """Whether an edit or a setting changes the world at this trial, and not from the start."""
        self.size = (80, 24)
        """The screen's columns and rows."""
        self.requests: list[str] = []
        """What only the app can do, such as "quit"."""
        self.parting_words = ""
        """Printed after the app closes."""
        self.key_is_held = False
        self.chance_turned_off: dict[str, float] = {}
        """The world's noise and gusts, for the key that turned them off to bring back."""
        self.typed_ahead = TypedAhead(self.clock)
        self._other_position = (0, 0)
        self._last_key = ""
        self._last_key_at = self._idle_at = self.clock.now()
        self._scenario = scenario
        self.open(scenario)

    @property
    def scenario(self) -> Scenario:
        if self._scenario.position != self.player.goal:
            self._scenario = replace(self._scenario, position=self.player.goal)
        return self._scenario

    @property
    def timeline(self) -> Timeline:
        return self.player.timelines[self._scenario.focus]

    @property
    def modes(self) -> list[str]:
        """The tables of keys in force, the first to be asked first."""
        if self.layers and not self.layers[-1].lets_keys_through:
            return [self.layers[-1].mode]
        if self._scenario.experiment:
            return ["experiment", "lab"]
        if self.layers:
            return [self.layers[-1].mode, "lab"]
        if not self._scenario.driving:
            return ["lab"]
        has_more = not set(self._scenario.world.actions) <= set(DIRECTIONS)
        return ["drive", "king", "lab"] if has_more else ["drive", "lab"]

    @property
    def _modes_for_a_key(self) -> list[str]:
        return ["typing", *self.modes] if self.layers and self.layers[-1].is_typing else self.modes

    @property
    def situation(self) -> str:
        """What the user is doing, which decides the keys that the footer offers."""
        modes = self.modes
        if self.layers and modes[0] == self.layers[-1].mode:
            return self.layers[-1].situation
        if modes != ["lab"]:
            return modes[-2]
        if self.player.playing:
            return "playing"
        return (
            "cursor"
            if self._scenario.cursor
            else "panels"
            if self._scenario.learners[1:]
            else "lab"
        )

    def open(self, scenario: Scenario) -> None:
        """Start afresh on another scenario."""
        self.layers, self.undo, self.chance_turned_off, self._other_position = [], [], {}, (0, 0)
        self.player.playing = self.from_now_on = False
        if self.tour:
            self.tour.put_away = False  # the stop is left, so the tour must open it afresh
        self._show(_with_own_world(scenario))

    def change(self, **parts: Any) -> None:
        """Change some of the scenario. Whatever alters a run replays it to the same trial."""
        old = self.scenario
        new = replace(old, **parts)
        if "world" in parts:
            new = _with_own_world(new)
        if "position" not in parts and not RUN_PARTS.isdisjoint(parts):
            new = replace(new, position=self._replay_position(old, new))
        before = self.player.timelines
        self._show(new)
        for was, now in zip(before, self.player.timelines, strict=False):
            if was.world is not now.world and was.spec.name == now.spec.name:
                now.before = was.arrows()

    def revised(self, edited: World) -> World:
        """The whole world, given an edit of `scenario.world_now`."""
        scenario = self.scenario
        return revised(scenario.world, scenario.position[0], edited, self.from_now_on)

    def check_for_panels_own(self, setting: str) -> None:
        """Such a setting holds for its panel's whole run, so changing it would alter the past."""
        if self.from_now_on and any(setting in s.world_settings for s in self._scenario.learners):
            raise InputError(f"A panel has its own {setting}, which cannot change during a run.")

    def _replay_position(self, old: Scenario, new: Scenario) -> Position:
        if new.plans != old.plans:  # planners keep their own count, from 0
            resumed, self._other_position = self._other_position, old.position
            trials, move = (0, 0) if new.plans else resumed
        elif new.plans:
            # A planner that has converged early may need the rest of its sweeps in the new world.
            same = [spec.name for spec in new.learners] == [spec.name for spec in old.learners]
            asked_for = 0 if self.from_now_on else self.player.asked_for[0]
            trials, move = max(old.position[0], asked_for) if same else 0, 0
        else:
            trials, move = old.position if new.driven else in_its_trial(old.position)
        return trials, move if new.driven else 0

    def set_learner(self, spec: LearnerSpec) -> None:
        """Put a learner in the panel that has the focus."""
        learners, focus = self._scenario.learners, self._scenario.focus
        self.roster.remember(spec)
        self.change(learners=(*learners[:focus], spec, *learners[focus + 1 :]))

    def say(self, text: str, error: bool = False) -> None:
        self.notice, self.notice_is_error = text, error

    def press(self, key: str) -> None:
        now = self.clock.now()
        self.key_is_held = key == self._last_key and now - self._last_key_at < REPEAT_SECONDS
        self._last_key, self._last_key_at = key, now
        if (self.player.arrived or self.player.playing) and not self.typed_ahead.is_holding:
            self._idle_at = now
        is_behind = self.key_is_held and now - self._idle_at > BACKLOG_SECONDS
        if self.typed_ahead.has_waited_long and key in self.keys.actions["close"].keys:
            self.typed_ahead.give_up()
            self.say("Dropped the keys that were waiting.")
        else:
            self.typed_ahead.in_turn(lambda: self._take_key(key, is_behind))

    def _take_key(self, key: str, is_behind: bool) -> None:
        self.say("")
        typed = " " if key == "space" else key
        if len(typed) == 1 and self.layers and self.layers[-1].takes(typed):
            self._take_text(typed)
        elif self.layers and self.layers[-1].selects(key):
            self.do(self.keys.actions["accept"])
        elif (action := self.keys.find(key, self._modes_for_a_key)) and not (
            is_behind and (action.id in STEPPING or action.mode in DRIVING)
        ):
            self.do(action)

    def paste(self, text: str) -> None:
        """Pasted text is only ever text: where nothing takes any, it is dropped."""
        self.typed_ahead.in_turn(lambda: self._take_text(text))

    def _take_text(self, text: str) -> None:
        if text and self.layers and self.layers[-1].takes(text[0]):
            self.layers[-1].type(text)

    def do(self, action: Action) -> None:
        was_busy, goal = self.player.playing or not self.player.arrived, self.player.goal
        with ahead_of_jobs():
            self._attempt(lambda: action.run(self))
        # Work that was going on anyway should not delay this key's frame.
        self._work(0 if was_busy and self.player.goal == goal else SLICE_SECONDS)

    def has_caught_up(self) -> bool:
        """With the last step asked for, as far as a small world would have before the next key."""
        return self.player.playing or not self.player.is_pending or bool(self._scenario.experiment)

    def once(self, is_ready: Callable[[], bool], then: Callable[[], object]) -> None:
        """Finish a key's work as soon as a job allows. Later keys wait their turn."""

        def finish() -> None:
            self.say("")
            self._attempt(then)
            self._work(SLICE_SECONDS)

        if is_ready():
            then()
        else:
            self.typed_ahead.hold(is_ready, finish)

    def once_stopped(self, then: Callable[[], object]) -> None:
        """Pause or give up a replay, but only after the steps that were asked for just before."""
        player = self.player

        def stop() -> None:
            player.stop()
            self._work(SLICE_SECONDS)
            self.once(lambda: player.arrived or player.solving, then)

        if self._scenario.experiment:  # the runs are out of sight, and stand still
            then()
        else:
            self.once(self.has_caught_up, stop)

    def once_arrived(self, then: Callable[[], object]) -> None:
        """Pause, but let any solve and replay finish, for a key that needs the run itself."""
        if self.player.playing:
            self.player.stop()
        self.once(lambda: self.player.arrived or bool(self._scenario.experiment), then)

    def work(self, seconds: float = SLICE_SECONDS) -> bool:
        """Do what is pending, for about this long. False if the screen cannot have changed."""
        has_news = self._work(seconds)
        if self.typed_ahead.has_waited_long and not self.notice:
            self.say(f"Keys are waiting for the run. {label([self.keys['close']])} drops them.")
            has_news = True
        return self.typed_ahead.release() or has_news

    def _work(self, seconds: float) -> bool:
        deadline = self.clock.now() + seconds
        has_news = bool(self._other_waits())
        self._attempt(self.drafts.check)
        if self.player.playing and self.clock.now() - self._last_key_at > IDLE_PAUSE_SECONDS:
            self.player.stop()
            self.say("Paused after ten minutes with no key.")
        for layer in self.layers:
            layer.update()
        if self.experiment:
            self.experiment.collect()
        if self._scenario.experiment:
            return True  # the grid is out of sight, so its replay can wait
        has_news |= self.player.work(deadline, self._last_key_at + SLICE_SECONDS)
        self._follow_quiz()
        if self.player.stopped_by:
            self.say(self.player.stopped_by)
            self.player.stopped_by = ""
        for timeline in self._unjudged():
            timeline.judge_some()
        if self.player.arrived and not self.player.playing:
            self.ending()
        return has_news

    def ending(self) -> Ending | None:
        """Where the arrows lead from the cursor, once that is known, unless the truth is hidden."""
        scenario, timeline = self._scenario, self.timeline
        s = timeline.drawn_world.model.state(scenario.cursor) if scenario.cursor else -1
        reading = timeline.snapshot.reading if s >= 0 and scenario.sight.shows_truth else None
        if reading is None or reading.model.is_exit[s]:
            timeline.endings.stop(for_good=scenario.cursor is None)
            return None
        return timeline.endings.of(reading, s, self.player.playing or not self.player.arrived)

    def wait(self) -> float | None:
        """Seconds until `work` has something to do, or None if it has nothing."""
        if self.experiment and self._scenario.experiment and not self.typed_ahead.is_holding:
            return POLL_SECONDS if self.experiment.running else None
        waits = [self.player.wait(), *self._other_waits()]
        return min((wait for wait in waits if wait is not None), default=None)

    def _other_waits(self) -> list[float]:
        waits = [POLL_SECONDS if line.is_judging else 0.0 for line in self._unjudged()]
        waits += [POLL_SECONDS for layer in self.layers if layer.waiting]
        is_awaited = self.timeline.endings.is_awaited or self.drafts.is_writing
        return waits + [POLL_SECONDS] * is_awaited + [HOLD_SECONDS] * self.typed_ahead.is_holding

    def key_for(self, name: str) -> str:
        """One of an action's keys that no mode in force has given another meaning."""
        action, top = self.keys.actions[name], self.layers[-1] if self.layers else None
        free = (
            key
            for key in action.keys
            if self.keys.find(key, self.modes) is action
            and not (top and len(key) == 1 and top.takes(key))
        )
        return next(free, action.keys[0])

    def close(self) -> None:
        self._stop_experiment()
        self.player.jobs.close()
        self.drafts.finish()

    def _stop_experiment(self) -> None:
        if self.experiment:
            self.experiment.stop()

    def _attempt(self, job: Callable[[], object]) -> None:
        try:
            job()
        except InputError as error:
            self.say(str(error), error=True)

    def _follow_quiz(self) -> None:
        if self.quiz.question:
            self.layers = self.quiz.follow(self.scenario, self.timeline, self.layers)

    def _unjudged(self) -> list[Timeline]:
        if self._scenario.chart != "policy_loss":
            return []
        active = (line for line in self.player.timelines if not line.spec.kind.passive)
        return [line for line in active if line.runner.history.unjudged()]

    def _show(self, scenario: Scenario) -> None:
        scenario = scenario.mended()
        self._match_experiment(scenario)
        old, self._scenario = self._scenario, scenario
        self.player.show(scenario)
        self._follow_quiz()
        if not scenario.edited:
            self.drafts.discard()
        elif scenario.world is not old.world or not old.edited:
            self._attempt(lambda: self.drafts.keep(scenario.world, scenario.source))

    def _match_experiment(self, scenario: Scenario) -> None:
        """A finished experiment is kept while one of its runs is on show."""
        live = self.experiment
        if live and (live.is_of(scenario) or not (scenario.experiment or live.running)):
            return
        fresh = LiveExperiment(scenario, self.jobs) if scenario.experiment else None
        self._stop_experiment()
        self.experiment = fresh


def _with_own_world(scenario: Scenario) -> Scenario:
    """A world keeps its solution. Solve a copy, or the original, undo and tours would keep it."""
    return replace(scenario, world=copy(scenario.world))
