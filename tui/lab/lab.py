"""The whole state of the app. Keys go in through `press`, and time through `work`.

A key turns the scenario into another, and the worker follows at its own pace. A few keys need
what only the runs can tell, such as the trial that some moves have led to. Those wait for the
worker, and later keys wait behind them. So no key's effect depends on how fast it was typed.
"""

from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from rl_core.errors import InputError
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.worlds.changes import revised
from rl_core.worlds.grid import DIRECTIONS
from rl_core.worlds.world import World
from tui.lab.key_lookup import Action, Keymap, label
from tui.lab.learner_list import Roster
from tui.lab.live_experiment import LiveExperiment
from tui.lab.messages import Order, Question, Reply, Snapshot
from tui.lab.player import Player
from tui.lab.prompts import Layer, MultipleChoice
from tui.lab.quiz import Quiz
from tui.lab.scenario import RUN_FIELDS, Position, Scenario
from tui.lab.tour import Tour
from tui.lab.worker_client import WorkerClient, WorkerLine
from tui.render.words import in_words, texts_in
from tui.storage.drafts import Drafts

if TYPE_CHECKING:  # it is imported only for a watched program, to keep the start quick
    from tui.lab.watching import Watching

POLL_SECONDS = 0.05
BEHIND_SECONDS = 0.15
"""Once the worker has lagged for this long, the screen says so."""
LONG_BEHIND_SECONDS = 0.5
"""Once the worker has lagged for this long, Escape stops the run and drops the waiting keys."""
IDLE_PAUSE_SECONDS = 600.0
REPEAT_SECONDS, HELD_SECONDS = 0.1, 0.3
"""A key counts as held once it has repeated within `REPEAT_SECONDS`, for `HELD_SECONDS`."""
L = TypeVar("L", bound=Layer)
Arguments = TypeVarTuple("Arguments")


class Lab:
    def __init__(
        self,
        scenario: Scenario,
        keys: Keymap,
        worker: WorkerLine,
        jobs: int = 1,
        clock: Callable[[], float] = perf_counter,
    ) -> None:
        self.scenario, self.keys, self.jobs, self.clock = scenario, keys, jobs, clock
        self.client, self.player = WorkerClient(worker, scenario), Player()
        self.roster, self.drafts = Roster(scenario.learners), Drafts()
        self.layers: list[Layer] = []
        self.tour: Tour | None = None
        self.experiment: LiveExperiment | None = None
        self.watching: Watching | None = None
        self.asked_words = self.preferred_words = ""
        """The textbook that --words names, and the one that the preferences name."""
        self.quiz = Quiz()
        self.tour_file = ""
        """The file that a stop was last added to."""
        self.undo: list[Scenario] = []
        self.notice, self.notice_is_error = "", False
        self.light = False
        self.from_now_on = False
        """Whether an edit or a setting changes the world at this trial, and not from the start."""
        self.size = (80, 24)
        """The screen's columns and rows."""
        self.requests: list[str] = []
        """Tasks that only the Textual app can carry out, such as "quit"."""
        self.parting_words = ""
        """Printed after the app closes."""
        self.key_is_repeated = False
        self.chance_turned_off: dict[str, float] = {}
        """The noise and gusts that the slips key turned off, so that it can restore them."""
        self.stopped: dict[str, str] = {}
        """Learners that have hung or crashed the worker, each with the reason."""
        self.seconds_behind = 0.0
        self._typed: deque[tuple[str, bool]] = deque()
        """Keys that wait their turn, each with whether it is pasted text."""
        self._then: Callable[[Any], object] | None = None
        """The rest of a key's work, which waits for the worker or the experiment."""
        self._question: Question | None = None
        """What that key has asked the worker, if anything."""
        self._other_position = (0, 0)
        """Where the learners stood when a planner took their place, to return to."""
        self._has_just_moved = True
        """Whether the last key moved the runs. Only then does a notice say that they have ended."""
        self._last_key = ""
        self._last_key_at = self._first_repeat_at = self._caught_up_at = clock()
        self.open(scenario)

    # What is on show.

    @property
    def snapshots(self) -> tuple[Snapshot, ...]:
        """The worker's latest snapshots, one for each panel of `shown`."""
        return self.client.reply.snapshots

    @property
    def snapshot(self) -> Snapshot:
        return self.snapshots[min(self.scenario.focus, len(self.snapshots) - 1)]

    @property
    def shown(self) -> Scenario:
        """The scenario, but with the runs and the position that the snapshots are of."""
        if self.scenario.experiment:
            return self.scenario
        return self.scenario.looking_at(self.client.order.scenario, self.client.reply.reached)

    @property
    def has_arrived(self) -> bool:
        return self.client.is_at(self.scenario)

    def layer(self, kind: type[L]) -> L | None:
        """The open layer of this kind, if there is one."""
        return next((layer for layer in self.layers if isinstance(layer, kind)), None)

    @property
    def modes(self) -> list[str]:
        """The modes whose keys are active, in the order in which a key is looked up."""
        if self.layers and not self.layers[-1].lets_keys_through:
            return [self.layers[-1].mode]
        if self.tour and self.tour.shows_only_words:
            return ["tour"]
        if self.scenario.experiment:
            return ["experiment", "lab"]
        if self.layers:
            return [self.layers[-1].mode, "lab"]
        if not self.scenario.driving:
            return ["why", "lab"] if self.scenario.asks_why else ["lab"]
        if not self.scenario.world.has_map:
            return ["act", "lab"]
        has_more = not set(self.scenario.world.actions) <= set(DIRECTIONS)
        return ["drive", "king", "lab"] if has_more else ["drive", "lab"]

    @property
    def situation(self) -> str:
        """What the user is doing, which decides the keys that the footer offers."""
        modes = self.modes
        if self.layers and modes[0] == self.layers[-1].mode:
            return self.layers[-1].situation
        if self.player.playing and modes[0] in ("lab", "why"):
            return "playing"
        if own := [mode for mode in modes if mode != "lab"]:
            return own[-1]
        if self.scenario.cursor:
            return "cursor"
        return "panels" if self.scenario.learners[1:] else "lab"

    def key_for(self, name: str) -> str:
        """One of an action's keys that no mode in force has given another meaning, or ""."""
        action, top = self.keys.actions[name], self.layers[-1] if self.layers else None
        free = (
            key
            for key in action.keys
            if self.keys.find(key, self.modes) is action
            and not (top and len(key) == 1 and top.takes(key))
        )
        return next(free, "")

    # What keys do.

    def open(self, scenario: Scenario) -> None:
        """Start afresh on another scenario."""
        self.layers, self.undo, self.chance_turned_off, self._other_position = [], [], {}, (0, 0)
        self.player.playing = self.from_now_on = False
        if self.tour:
            self.tour.put_away = False  # the stop is left, so the tour must open it afresh
        self.show(scenario.counted_from(*scenario.position))

    def change(self, **parts: Any) -> None:
        """Replace fields of the scenario. Changing a run replays it to the same trial."""
        old = self.scenario
        new = replace(old, **parts)
        if "position" in parts:
            new = replace(new, pending=(), before=None)
        elif not RUN_FIELDS.isdisjoint(parts):
            new = new.counted_from(*self._replay_position(old, new))
            new = replace(new, before=replace(old, before=None))
            if old.experiment or not any(map(new.shows_turns_in, range(len(new.learners)))):
                new = replace(new, before=None)
        self.show(new)

    def show(self, scenario: Scenario) -> None:
        scenario = scenario.mended()
        self._match_experiment(scenario)
        old, self.scenario = self.scenario, scenario
        self._has_just_moved |= (scenario.place, scenario.pending) != (old.place, old.pending)
        if scenario.runs != old.runs:
            self.stopped = {}
        self._follow_quiz()
        if not scenario.edited:
            self.drafts.discard()
        elif scenario.world is not old.world or not old.edited:
            self._attempt(self.drafts.keep, scenario.world, scenario.source)

    def _replay_position(self, old: Scenario, new: Scenario) -> Position:
        if new.plans != old.plans:  # planners keep their own count, from 0
            resumed, self._other_position = self._other_position, old.position
            trials, move = (0, 0) if new.plans else resumed
        elif new.plans:
            same = [spec.name for spec in new.learners] == [spec.name for spec in old.learners]
            trials, move = old.position[0] if same else 0, 0
        else:
            trials, move = old.position
        return trials, move if new.driven else 0

    def revised(self, edited: World) -> World:
        """The whole world, given an edit of `scenario.world_now`."""
        return revised(self.scenario.world, self.scenario.position[0], edited, self.from_now_on)

    def check_for_panels_own(self, setting: str) -> None:
        """Refuse a mid-run change to a world setting for which a panel has its own value."""
        if self.from_now_on and any(setting in s.world_settings for s in self.scenario.learners):
            raise InputError(f"A panel has its own {setting}, which cannot change during a run.")

    def set_learner(self, spec: LearnerSpec) -> None:
        """Put a learner in the panel that has the focus."""
        learners, focus = self.scenario.learners, self.scenario.focus
        self.roster.remember(spec)
        self.change(learners=(*learners[:focus], spec, *learners[focus + 1 :]))
        if self.watching and spec.is_recorded:
            self.show(self.watching.in_its_world(self.scenario, spec))

    @property
    def book(self) -> str:
        """The textbook whose words --words names, or else the tour, or else a preference."""
        return self.asked_words or (self.tour and self.tour.words) or self.preferred_words

    def in_its_words(self) -> AbstractContextManager[None]:
        return in_words(self.book, texts_in(self.scenario.world, self.scenario.learners))

    def watch(self, watching: "Watching | None") -> None:
        self.watching = watching
        self.roster.show_runs(watching.news.runs if watching else ())

    def say(self, text: str, error: bool = False) -> None:
        self.notice, self.notice_is_error = text, error

    def pause(self) -> None:
        if self.player.playing:
            self._stop_where_it_is()

    def _stop_where_it_is(self) -> None:
        """Stop at the position on screen, unless the screen still shows an earlier scenario."""
        self.player.playing, position = False, self.scenario.position
        is_solved = any(snapshot.progress for snapshot in self.snapshots)
        if is_solved and self.client.order.scenario.runs == self.scenario.runs:
            position = self.client.reply.reached
        self.client.ignore_next_reply()
        self.change(position=position)

    def ask(self, question: Question, then: Callable[[Any], object]) -> None:
        """Put a question to the worker, and call `then` with its answer. Later keys wait."""
        self.pause()
        self._then, self._question = then, question

    def once_shown(self, then: Callable[[], object]) -> None:
        """Call `then` once the snapshots, or the experiment, are complete. Later keys wait."""
        self.pause()
        self._then = lambda _: then()

    # Taking keys in turn.

    def press(self, key: str) -> None:
        now = self.clock()
        self.key_is_repeated = key == self._last_key and now - self._last_key_at < REPEAT_SECONDS
        if not self.key_is_repeated:
            self._first_repeat_at = now
        self._last_key, self._last_key_at = key, now
        self._note_how_far_behind(now)
        is_held, action = now - self._first_repeat_at > HELD_SECONDS, self._action_of(key)
        if self.seconds_behind > LONG_BEHIND_SECONDS and key in self.keys.actions["close"].keys:
            if self._keys_are_waiting or not self.layers:
                return self._give_up()
        elif is_held and action and action.is_a_step and self.seconds_behind > BEHIND_SECONDS:
            return None
        self._typed.append((key, False))
        return self._take_keys()

    def paste(self, text: str) -> None:
        """Pasted text never acts as keys. It is dropped unless the top layer accepts text."""
        self._typed.append((text, True))
        self._take_keys()

    @property
    def _keys_are_waiting(self) -> bool:
        return bool(self._typed or self._then)

    def _give_up(self) -> None:
        self.say("Dropped the keys that were waiting." if self._keys_are_waiting else "")
        self._typed.clear()
        self._then = self._question = None
        if not self.scenario.experiment:
            self._stop_where_it_is()

    def _take_keys(self) -> None:
        """Handle queued keys in order, until one has to wait for the worker."""
        while self._finish_waiting() and self._typed:
            key, is_pasted = self._typed[0]
            action = None if is_pasted else self._action_of(key)
            if action and action.needs_the_trial and not self._settle_the_trial():
                return
            self._typed.popleft()
            if not is_pasted:
                self.say("")
                self._has_just_moved = False
            if action:
                self._attempt(action.run, self)
                self._follow_quiz()
            elif is_pasted or len(key := " " if key == "space" else key) == 1:
                self._type(key)

    def _action_of(self, key: str) -> Action | None:
        """The key's action, or None if the key is text here or does nothing."""
        top, typed = self.layers[-1] if self.layers else None, " " if key == "space" else key
        if top and len(typed) == 1 and top.takes(typed):
            return None
        if isinstance(top, MultipleChoice) and key in top.keys:
            return replace(self.keys.actions["accept"], run=lambda lab: top.choose(key, lab.layers))
        return self.keys.find(key, ["typing", *self.modes] if top and top.is_typing else self.modes)

    def _type(self, text: str) -> None:
        if text and self.layers and self.layers[-1].takes(text[0]):
            self.layers[-1].type(text)

    def _settle_the_trial(self) -> bool:
        """True once the scenario's position is where the runs will stand, so a key may read it."""
        scenario = self.scenario
        if not (self.from_now_on and scenario.can_end and not scenario.experiment):
            return not scenario.pending
        # A mid-run change applies where the runs stand, and they may have ended early.
        if (has_arrived := self.has_arrived) and scenario.position != self.client.reply.reached:
            self.scenario = replace(scenario, position=self.client.reply.reached)
        return has_arrived

    def _finish_waiting(self) -> bool:
        """Run any waiting callback that is ready. False while one still has to wait."""
        while then := self._then:
            if self.scenario.experiment and not self._question:
                is_over = not (self.experiment and self.experiment.running)
            else:
                is_over = self.client.has_met(self._order())
            if not is_over:
                return False
            answer = self.client.reply.answer if self._question else None
            self._then = self._question = None
            if isinstance(answer, InputError):
                self.say(str(answer), error=True)
            else:
                self._attempt(then, answer)
        return True

    def _attempt(self, job: Callable[[*Arguments], object], *arguments: *Arguments) -> None:
        try:
            job(*arguments)
        except InputError as error:
            self.say(str(error), error=True)

    # Time passing.

    def work(self, patience: float = 0.0) -> bool:
        """Receive the worker's replies and send the next order. True if the screen may differ.

        It waits up to `patience` seconds for the worker to catch up.
        """
        deadline, was = self.clock() + patience, (self.is_behind, self.message)
        has_news = bool(self.experiment and self.experiment.running)
        if self.experiment:
            self.experiment.collect()
        if self.watching and self.watching.script.collect():
            self.watch(self.watching)
            self.show(self.watching.applied_to(self.scenario))
            has_news = True
        self._send_what_is_due()
        while found := self.client.receive(self.scenario, max(deadline - self.clock(), 0.0)):
            self.scenario, has_news = found[0], True
            self._take_reply(found[1])
            self._send_what_is_due()
            if self.clock() >= deadline or self.player.playing:
                break
        self._note_how_far_behind(self.clock())
        return has_news or was != (self.is_behind, self.message)

    def wait(self) -> float | None:
        """Seconds until `work` may have something to do, or None if it will have nothing."""
        if self.client.sent or (self.experiment and self.experiment.running):
            return POLL_SECONDS
        if self._needs_the_worker and not self.client.has_met(self._order()):
            return 0.0
        waits = [self.player.wait(self.clock())] if self.player.playing else []
        return min(
            waits + [POLL_SECONDS] * bool(self.watching and self.watching.is_running), default=None
        )

    @property
    def is_behind(self) -> bool:
        return self.seconds_behind > BEHIND_SECONDS

    @property
    def message(self) -> str:
        """The notice, unless there is a more pressing one."""
        if self.seconds_behind > LONG_BEHIND_SECONDS and self._keys_are_waiting:
            return f"Keys are waiting for the run. {label([self.keys['close']])} drops them."
        return self.notice

    def close(self) -> None:
        if self.experiment:
            self.experiment.stop()
        self.client.line.close()

    @property
    def _needs_the_worker(self) -> bool:
        """In an experiment the grid is out of sight, so its replay can wait."""
        return bool(not self.scenario.experiment or self.scenario.pending or self._question)

    def _order(self) -> Order:
        dial = next((layer.dial for layer in self.layers), "")
        return Order(self.scenario, self.player.playing, dial, self._question, self.stopped)

    def _send_what_is_due(self) -> None:
        self._take_keys()
        now, player = self.clock(), self.player
        if player.playing and now - self._last_key_at > IDLE_PAUSE_SECONDS:
            self.pause()
            self.say("Paused after ten minutes with no key.")
        if player.playing and self.has_arrived and (advance := player.next_advance(now)):
            self.show(self.scenario.advanced(advance))
        if self._needs_the_worker:
            self.client.ask_for(self._order(), now)

    def _take_reply(self, reply: Reply) -> None:
        if reply.stopped:
            self.stopped = {**self.stopped, **reply.stopped}
            if self._question and self.has_arrived:  # the question stopped it
                self._then = self._question = None
                self.say(" ".join(reply.stopped.values()), error=True)
        elif self.player.playing and reply.snapshots:
            self.player.fit_stride(reply.has_arrived, reply.seconds)
        if reply.has_arrived and self.has_arrived:
            if reply.ended and self._has_just_moved:
                self.say(reply.ended)
            if reply.ended or not any(snapshot.progress for snapshot in reply.snapshots):
                self.player.playing = False

    def _note_how_far_behind(self, now: float) -> None:
        is_idle = self.has_arrived or self.player.playing or self.scenario.experiment
        if is_idle and not self._keys_are_waiting:
            self._caught_up_at = now
        self.seconds_behind = now - self._caught_up_at

    def _follow_quiz(self) -> None:
        if self.quiz.question:
            self.layers = self.quiz.follow(self.scenario, self.layers)

    def _match_experiment(self, scenario: Scenario) -> None:
        """Start or stop the experiment to match. A finished one is kept, to return to it."""
        live = self.experiment
        if live and (live.is_of(scenario) or not (scenario.experiment or live.running)):
            return
        self.experiment = LiveExperiment(scenario, self.jobs) if scenario.experiment else None
        if live:
            live.stop()
