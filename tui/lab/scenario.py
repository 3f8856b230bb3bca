"""The `Scenario`: all that decides a screen, and the command line that reproduces it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from rl_core.arrays import Floats
from rl_core.errors import InputError, quoted, unknown
from rl_core.experiments.varying import Varied
from rl_core.runs.given_run import GivenMoves
from rl_core.runs.learner_spec import LearnerSpec, parse_learner
from rl_core.runs.run import Run
from rl_core.runs.training import start
from rl_core.settings import as_text
from rl_core.worlds.changes import change_texts
from rl_core.worlds.given_trial import Trial
from rl_core.worlds.grid import ARROW_OF, STEP_OF, Cell
from rl_core.worlds.policies import policy_text
from rl_core.worlds.world import WORLD_SETTINGS, World
from tui.homework.exercise import why_no_updates
from tui.render.views import CHARTS, USUAL_VIEW, VIEWS, WHY, Sight

Position = tuple[int, int]
"""Trials finished, and moves made in the next one."""
RUN_FIELDS = frozenset({"world", "learners", "seed", "given", "initial"})
"""The fields of a `Scenario` whose change makes new runs."""
_LETTERS = {
    action: f"[{action[0]}{action.partition('-')[2][0]}]" if "-" in action else action[0]
    for action in STEP_OF
}


class Advance(NamedTuple):
    """A step of some moves or trials, back if negative. Only a run knows where moves lead."""

    moves: int = 0
    trials: int = 0
    shows_turns: bool = False
    """Whether to mark the policy arrows that this step changes, unless another step follows."""


def trials_on(position: Position, count: int) -> Position:
    """The position `count` trials on. From mid-trial, going back stops at that trial's start."""
    trials, move = position
    return trials if count < 0 < move else max(trials + count, 0), 0


@dataclass(frozen=True, eq=False)
class GivenTrials:
    source: str
    trials: list[Trial]
    repeat: bool = False
    """Whether the trials start again from the first, once the last has been used."""


@dataclass(frozen=True, eq=False)
class InitialUtilities:
    source: str
    table: Floats


@dataclass(frozen=True)
class Scenario:
    source: str
    """The world's name or path."""
    original: World
    """The world as `source` has it."""
    world: World
    learners: tuple[LearnerSpec, ...]
    seed: int = 0
    position: Position = (0, 0)
    given: GivenTrials | None = None
    initial: InitialUtilities | None = None
    driven: Mapping[int, str] = field(default_factory=dict)
    """The actions that a person chose, by move number from 1."""
    edited: bool = False
    """Whether the map has edits that no file holds."""
    is_draft: bool = False
    """Whether `original` is a restored draft, and so not what `source` has."""
    focus: int = 0
    view: str = USUAL_VIEW
    chart: str = CHARTS[0]
    big_chart: bool = False
    """Whether the chart takes the place of the grids."""
    cursor: Cell | None = None
    pins: tuple[Cell, ...] = ()
    hide_truth: bool = False
    driving: bool = False
    experiment: int = 0
    """The number of runs, while an experiment is on screen."""
    log: bool = False
    legend: str = ""
    """The --legend that `source` was read with, on top of any legend in the file."""
    vary: tuple[Varied, ...] = ()
    """The settings that the experiment varies."""
    quiz: bool = False
    race: bool = False
    """Whether the driver's score stands beside what the learner earns by itself."""
    pending: tuple[Advance, ...] = ()
    """Advances still to be made from `position`. The worker turns them into a new position."""
    before: "Scenario | None" = field(default=None, compare=False, repr=False)
    """An earlier scenario to compare with: policy arrows that differ from its own are marked."""

    @property
    def runs(self) -> tuple[object, ...]:
        """All that decides the panels' runs, other than driven moves."""
        return self.world, self.world.labels, self.learners, self.seed, self.given, self.initial

    @property
    def place(self) -> tuple[object, ...]:
        """The runs, and where they stand."""
        return self.position, self.driven, *self.runs

    @property
    def can_end(self) -> bool:
        """Whether the runs may stop short of the position, as planners do that have converged."""
        return bool(self.given) or self.plans or any(spec.is_recorded for spec in self.learners)

    def advanced(self, advance: Advance) -> "Scenario":
        if advance.trials and not (self.pending or self.can_end):
            return replace(self, position=trials_on(self.position, advance.trials), before=None)
        return replace(self, pending=(*self.pending, advance), before=None)

    def counted_from(self, trials: int, moves: int) -> "Scenario":
        """At `trials`, with `moves` pending, since only a run knows if they pass a trial's end."""
        return replace(self, position=(trials, 0), pending=(Advance(moves),) if moves else ())

    def shows_turns_in(self, panel: int) -> bool:
        """Whether a panel marks changed arrows: after a planner's step, or a change of world."""
        before = self.before
        if not before or panel >= min(len(before.learners), len(self.learners)):
            return False
        was, now = before.learners[panel], self.learners[panel]
        has_new_world = before.world != self.world or was.world_settings != now.world_settings
        has_stepped = before.runs == self.runs and self.plans and before.position != self.position
        return was.name == now.name and (has_new_world or has_stepped)

    def looking_at(self, other: "Scenario", position: Position) -> "Scenario":
        """This scenario's display options, with the runs of `other` at `position`."""
        if other.runs == self.runs:
            return self if position == self.position else replace(self, position=position)
        theirs = {name: getattr(other, name) for name in ("source", "original", *RUN_FIELDS)}
        focus = min(self.focus, len(other.learners) - 1)
        return replace(self, **theirs, focus=focus, position=position).mended()

    def alone(self, spec: LearnerSpec) -> "Scenario":
        """The scenario of one panel: `spec` is its only learner."""
        return replace(self, learners=(spec,), focus=0, before=None)

    @property
    def learner(self) -> LearnerSpec:
        return self.learners[self.focus]

    @property
    def world_now(self) -> World:
        return self.world.after(self.position[0])

    @cached_property
    def panels_whole_world(self) -> World:
        """The world, with the focused panel's own settings applied."""
        with suppress(InputError):  # the panel shows that error
            return self.learner.world_for(self.world)
        return self.world

    @property
    def panels_world_now(self) -> World:
        return self.panels_whole_world.after(self.position[0])

    @property
    def changes_at(self) -> list[int]:
        return [change.after_trials for change in self.world.changes]

    @property
    def views(self) -> tuple[str, ...]:
        """The learners' own layers come straight after their utilities."""
        layers = [name for spec in self.learners for name in spec.layers]
        return tuple(dict.fromkeys([USUAL_VIEW, *layers, *VIEWS]))

    @property
    def sight(self) -> Sight:
        return Sight(shows_truth=not self.hide_truth)

    @property
    def asks_why(self) -> bool:
        return self.view == WHY and not (self.hide_truth or self.experiment)

    @property
    def plans(self) -> bool:
        return all(spec.plans for spec in self.learners)

    @property
    def unit(self) -> str:
        return "sweep" if self.plans else "trial"

    @property
    def why_no_quiz(self) -> str:
        if len(self.learners) > 1:
            return "it takes one learner, not several side by side"
        reason = why_no_updates(self.learner)
        return reason and f"{self.learner.name} cannot be set as an exercise: {reason}"

    @property
    def why_no_race(self) -> str:
        if len(self.learners) > 1:
            return "it takes one learner, not several side by side"
        return "a planner has no agent to race" if self.plans else ""

    def in_world(self, source: str, world: World, legend: str = "") -> "Scenario":
        """The same learners and display options, at the start of another world."""
        scenario = Scenario(source, world, world, self.learners, self.seed, focus=self.focus)
        chart = CHARTS[0] if self.chart == "cells" else self.chart
        looking = replace(scenario, view=self.view, chart=chart, hide_truth=self.hide_truth)
        return replace(looking, legend=legend, quiz=self.quiz).with_usual_learner()

    def with_usual_learner(self) -> "Scenario":
        """Given trials, or a set policy, replace a lone learner that knows the answer: by
        Q-learning if the trials name their actions, and otherwise by LMS."""
        alone = len(self.learners) == 1 and self.learner.kind.knows_the_answer
        if alone and (self.given or self.world.policy != "optimal"):
            trials = self.given.trials if self.given else []
            acts = trials and all(t.read_in(self.world).names_actions for t in trials)
            return replace(self, learners=(parse_learner("q-learning" if acts else "lms"),))
        return self

    def mended(self) -> "Scenario":
        """A consistent copy: the cursor on the map, pins on floor, and a view that exists."""
        world, cursor = self.world, self.cursor
        cursor = cursor and (min(cursor[0], world.width), min(cursor[1], world.height))
        may_race = not (self.experiment or self.why_no_race)
        pins = tuple(pin for pin in self.pins if world.is_ever_floor(pin))
        return replace(
            self,
            cursor=cursor,
            pins=pins,
            vary=self.vary if self.experiment else (),
            quiz=self.quiz and not self.why_no_quiz,
            race=self.race and self.driving and self.hide_truth and may_race,
            view=self.view if self.view in self.views else USUAL_VIEW,
        )

    @property
    def charts(self) -> list[str]:
        """The names of the charts that would not be empty."""
        acts = any(not spec.kind.passive for spec in self.learners)
        lacking = {
            "rms_error": all(spec.kind.knows_the_answer for spec in self.learners),
            "policy_loss": not acts,
            "regret": not acts or self.plans,
            "return": self.plans,
            "moves": self.plans,
            "cells": not self.pins or bool(self.vary),
        }
        return [name for name in CHARTS if not lacking[name] and self.sight.shows_metric(name)]

    @property
    def live_chart(self) -> str:
        """The chart that was asked for, or else the usual one. "" if both would be empty."""
        return next((name for name in (self.chart, CHARTS[0]) if name in self.charts), "")

    @property
    def has_edits_without_a_flag(self) -> bool:
        """Whether no flag can reproduce the edits. --change covers those from some trial on."""
        world, was = self.world, self.original
        is_redrawn = (world.grid, world.cells, world.wind) != (was.grid, was.cells, was.wind)
        return self.edited and (is_redrawn or self.is_draft or not world.changes)

    @property
    def initial_table(self) -> Floats | None:
        return self.initial.table if self.initial else None

    def start(self, seed: int) -> Run:
        """A new run of the learner in focus."""
        trials, repeat = (self.given.trials, self.given.repeat) if self.given else (None, False)
        return start(self.world, self.learner, seed, trials, self.initial_table, repeat)

    def check(self) -> None:
        """Raise the error that a run of any of the learners would."""
        if self.view not in self.views:
            raise unknown("view", self.view, self.views)
        if self.quiz and self.why_no_quiz:
            raise InputError(f"--quiz: {self.why_no_quiz}")
        if self.race and self.why_no_race:
            raise InputError(f"--race: {self.why_no_race}")
        for spec in self.learners:
            world = spec.world_for(self.world)
            if self.given:
                GivenMoves(self.given.trials, world, spec)

    def changed_settings(self) -> dict[str, str]:
        return {
            name: setting_text(self.world, name)
            for name in WORLD_SETTINGS
            if getattr(self.world, name) != getattr(self.original, name)
        }

    def arguments(self) -> list[list[str]]:
        """The command that opens this screen, each flag grouped with its value."""
        given, position = self.given, self.position
        if given and not given.repeat:  # opened past their end, they would go round again
            position = min(position, (len(given.trials), 0))
        flags: list[tuple[str, object]] = [
            ("legend", self.legend),
            *(_as_flag(name, text) for name, text in self.changed_settings().items()),
            *(("change", text) for text in change_texts(self.original, self.world)),
            *(("learner", str(spec)) for spec in self.learners),
            ("focus", self.focus and self.focus + 1),
            ("seed", self.seed),
            ("trials", position[0]),
            ("move", position[1]),
            ("from", self.given and self.given.source),
            ("initial", self.initial and self.initial.source),
            ("driven", driven_text(self.driven, self.world)),
            ("race" if self.race else "drive", self.driving),
            ("view", self.view != USUAL_VIEW and self.view),
            ("chart", self.chart != usual_chart(self.pins) and self.chart),
            ("big-chart", self.big_chart),
            ("cursor", self.cursor and cell_text(self.cursor, self.world)),
            *(("pin", cell_text(pin, self.world)) for pin in self.pins),
            ("hide-truth", self.hide_truth and not self.race),
            ("quiz", self.quiz),
            ("experiment", self.experiment),
            *(("vary", each) for each in self.vary),
            ("log", self.log),
        ]
        words = [
            [f"--{f}"] if value is True else [f"--{f}", str(value)] for f, value in flags if value
        ]
        return [["gridlab", self.source], *words]


def _as_flag(name: str, text: str) -> tuple[str, object]:
    flag = name.replace("_", "-")
    return {"true": (flag, True), "false": (f"no-{flag}", True)}.get(text, (flag, text))


def usual_chart(pins: Sequence[object]) -> str:
    return "cells" if pins else CHARTS[0]


def setting_text(world: World, name: str) -> str:
    return policy_text(world) if name == "policy" else as_text(getattr(world, name))


def cell_text(cell: Cell, world: World) -> str:
    return "{},{}".format(*cell) if world.has_map else world.name_of(cell)


def _letters(world: World) -> dict[str, str]:
    """How --driven writes each action. Without a map, it is the number of its key."""
    return _LETTERS if world.has_map else {a: str(n) for n, a in enumerate(world.actions, 1)}


def driven_text(driven: Mapping[int, str], world: World) -> str:
    """`uurr` for the first four moves, and `uurr,9=d[ur]` with moves 9 and 10, one diagonal."""
    stretches = []
    for _, stretch in groupby(enumerate(sorted(driven)), lambda pair: pair[1] - pair[0]):
        numbers = [number for _, number in stretch]
        letters = "".join(_letters(world)[driven[number]] for number in numbers)
        stretches.append(letters if numbers[0] == 1 else f"{numbers[0]}={letters}")
    return ",".join(stretches)


def parse_driven(text: str, world: World) -> dict[int, str]:
    by_letter = {letters: action for action, letters in _letters(world).items()}
    move, driven = "|".join(map(re.escape, by_letter)), {}
    numbered = f"a digit from 1 to {len(by_letter)} for each move, as in 111 or 9=11"
    form = "like uurr, 9=dl or r[ur]" if world.has_map else numbered
    for stretch in filter(None, text.lower().split(",")):
        match = re.fullmatch(rf"(?:([1-9]\d{{0,17}})=)?((?:{move})+)", stretch.strip())
        if not match:
            raise InputError(f"--driven: {quoted(stretch)} should be {form}")
        for number, letter in enumerate(re.findall(r"\[..\]|.", match[2]), int(match[1] or 1)):
            driven[number] = check_action(by_letter[letter], world)
    return driven


def check_action(direction: str, world: World) -> str:
    if direction not in world.actions:
        arrows = " ".join(ARROW_OF[action] for action in world.actions)
        raise InputError(f"{direction} is not an action here; try {arrows}")
    return direction
