"""The settings mode, which changes the world's settings and the learner's with the grid in sight.

It also hops between the values at which the optimal policy changes.
"""

from functools import partial
from typing import NamedTuple

from rl_core.errors import InputError
from rl_core.learners.parts.exploration import default_r_plus
from rl_core.numbers import exact
from rl_core.runs.run import Run
from rl_core.settings import Setting
from rl_core.solver import policy_ranges
from rl_core.worlds.world import POLICY, STEP_REWARD, World
from tui.lab.lab import Lab
from tui.lab.prompts import Layer
from tui.lab.scenario import setting_text

SCOPE = Setting(
    "world_of", "all", "Which panels the world's settings change", choices=("all", "this")
)
APPLY = Setting(
    "apply",
    "replay",
    "Whether edits and the world's settings replay from the start, or change it from this trial on",
    choices=("replay", "from-now"),
)


class Row(NamedTuple):
    setting: Setting
    text: str
    changed: bool
    section: str


class Settings(Layer):
    mode = situation = "settings"
    lets_keys_through = True

    def __init__(self, lab: Lab) -> None:
        self._lab, self._at, self.typing = lab, 0, False
        self.scope = "this" if lab.scenario.learner.world_settings else "all"

    @property
    def rows(self) -> list[Row]:
        scenario, world = self._lab.scenario, self._lab.scenario.panels_world_now
        spec, usual = scenario.learner, scenario.original.after(scenario.position[0])
        rows = [
            Row(s, _text_of(world, name), getattr(world, name) != getattr(usual, name), "World")
            for name, s in world.settings.items()
            if {"slips": world.noise, "gusts": any(world.wind)}.get(name, True)
        ]
        from_now_on = self._lab.from_now_on
        rows += [Row(APPLY, APPLY.choices[from_now_on], from_now_on, "World")] * world.has_map
        if len(scenario.learners) > 1:
            rows.append(Row(SCOPE, self.scope, False, "World"))
        first = scenario.panels_whole_world  # which decided the learner's defaults
        own = [(s, spec.text_of(s, first)) for s in spec.settings]
        if spec.is_built_in:  # hide unused settings, such as those of another way to explore
            own = [(s, text) for s, text in own if not (s.needs and spec.why_unused(s.name, first))]
        return rows + [
            Row(s, text, text != s.default_text(first.noise, first.has_map), spec.title)
            for s, text in own
        ]

    @property
    def row(self) -> Row:
        """The one that is selected. The list may have shrunk since."""
        return self.rows[: self._at + 1][-1]

    @property
    def dial(self) -> str:
        row = self.row
        has_one = row.section == "World" and row.setting.name in policy_ranges.SETTINGS
        return row.setting.name if has_one else ""

    @property
    def is_typing(self) -> bool:
        return self.typing

    def takes(self, character: str) -> bool:
        if self.row.setting.choices:
            return self.typing
        return character in "0123456789+-.−" or (self.typing and character in "/()n,e automx*^")

    def type(self, text: str) -> None:
        self.typing = True
        super().type(text)

    def cancel(self) -> None:
        self.line.clear()
        self.typing = False

    def move(self, by: int) -> None:
        self.cancel()
        count = len(self.rows)
        self._at = (min(self._at, count - 1) + by) % count

    def accept(self, layers: list[Layer]) -> None:
        if self.text:
            self.set(self.text)
        else:
            self.typing = not self.typing

    def nudge(self, direction: int) -> None:
        def nudge_from(text: str) -> None:
            self.set(self.row.setting.nudged(text, direction))

        if self.row.setting is POLICY and not self._lab.scenario.world.has_map:
            self.set("random" if self.row.text == "optimal" else "optimal")
        elif self.row.text == "auto":
            self._lab.ask(partial(_usual_r_plus, self._lab.scenario.panels_whole_world), nudge_from)
        else:
            nudge_from(self.row.text)

    def hop(self, direction: int) -> None:
        """Go to a round value in the next range that has a different policy."""
        self._at = self._at if self.dial else 0
        self._lab.once_shown(partial(self._hop, direction))

    def _hop(self, direction: int) -> None:
        if not (dial := self._lab.client.reply.dial):
            most = policy_ranges.MAX_STATES
            raise InputError(f"Ranges are found in worlds of up to {most} cells.")
        points, now = dial.points, getattr(self._lab.scenario.panels_world_now, dial.setting)
        target = sum(point < now for point in points) + direction
        if not 0 <= target <= len(points):
            finite = " with finite utilities" * (self.row.setting is STEP_REWARD)
            raise InputError(f"There is no further range{finite} that way.")
        bounds = [0.0, *points, 1.0]
        if self.row.setting is STEP_REWARD:
            span = max(1.0, abs(points[0]))
            bounds = [points[0] - span, *points, 0.0 if points[-1] < 0 else points[-1] + span]
        self.set(exact(_roundest_between(bounds[target], bounds[target + 1])))

    def set(self, text: str) -> None:
        lab, row = self._lab, self.row
        name, scenario = row.setting.name, lab.scenario
        if row.setting is SCOPE:
            self.scope = str(SCOPE.parse(text))
        elif row.setting is APPLY:
            lab.from_now_on = APPLY.parse(text) == "from-now"
        elif row.section != "World" or (self.scope == "this" and len(scenario.learners) > 1):
            if lab.from_now_on:
                raise InputError(
                    "A panel's own settings hold for its whole run: set apply to replay."
                )
            spec = scenario.learner.with_setting(name, text)
            spec.world_for(scenario.world)
            lab.set_learner(spec)
        else:
            lab.check_for_panels_own(name)
            world = lab.revised(scenario.world_now.with_settings(**{name: text}))
            lab.change(world=world, learners=tuple(s.without(name) for s in scenario.learners))
        self.cancel()


def _usual_r_plus(world: World, run: Run | None) -> str:
    """The worker runs this, as it takes a solve."""
    return exact(default_r_plus(run.whole_world if run else world))


def _text_of(world: World, name: str) -> str:
    is_drawn = name == "policy" and world.has_map and not isinstance(world.policy, str)
    return "arrows" if is_drawn else setting_text(world, name)


def _roundest_between(low: float, high: float) -> float:
    middle = (low + high) / 2
    candidates = (round(middle, digits) for digits in range(15))
    return next((n for n in candidates if abs(n - middle) < 0.45 * (high - low)), middle)
