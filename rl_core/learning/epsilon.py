"""ε, the chance of a random action: a constant, or a schedule in the trial's number n."""

from typing import Any

from rl_core.errors import InputError, quoted
from rl_core.learning.step_size import Schedule, schedule_in
from rl_core.settings import Setting

_USUAL_SCHEDULES = ("1/n", "10/(9+n)", "100/(99+n)")


class EpsilonSetting(Setting):
    def parse(self, value: object) -> float | Schedule:
        if schedule := schedule_in(value):
            return schedule
        try:
            return self.number(value)
        except InputError:
            message = f"{self.name} must be {self.range}, not {quoted(value)}"
            raise InputError(message, self.name) from None

    @property
    def range(self) -> str:
        return "a number from 0 to 1, or a/(b+n) or 1/n that is at most 1"

    def nudged(self, text: str, direction: int) -> str:
        if not schedule_in(text):
            return super().nudged(text, direction)
        return Setting(self.name, text, self.help, choices=_USUAL_SCHEDULES).nudged(text, direction)


EPSILON = EpsilonSetting(
    "epsilon",
    0.1,
    "With explore=epsilon, the chance of a random action; n counts trials",
    0,
    1,
    slippery_default=0.3,
    needs=("explore", "epsilon"),
    worth_trying="0,0.03,0.1,0.3,1",
)


def follow_schedule(learner: Any, trial: int) -> None:
    """Before each trial but the first. `epsilon` stays a plain number, which is quick to read."""
    if schedule := learner.epsilon_schedule:
        if learner.epsilon == schedule(trial - 1):
            learner.epsilon = schedule(trial)
        else:  # the learner has set its own
            learner.epsilon_schedule = None
