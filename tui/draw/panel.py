"""One learner as it stands now, read once for all the parts of a frame."""

from rl_core.runs.spec import LearnerSpec
from tui.draw.board import Board
from tui.state.scenario import Scenario
from tui.state.timeline import Timeline
from tui.state.views import USUAL_VIEW, VIEWS


def label_of(spec: LearnerSpec, scenario: Scenario) -> str:
    """As short as still tells it from the others."""
    among = scenario.learners
    alike = [other for other in among if other.name == spec.name]
    keys = dict.fromkeys(key for other in alike for key, _ in other.typed)
    defaults = {
        setting.name: spec.text_of(setting, scenario.world) for setting in spec.kind.settings
    }
    values = {key: dict(spec.typed).get(key, defaults.get(key)) for key in keys}
    parts = [
        value if value.isalpha() else f"{key.removesuffix('_reward')} {value}"
        for key, value in values.items()
        if value
    ]
    if len(alike) == len(among) > 1 and parts:
        return ", ".join(parts)
    return " ".join([spec.title, *parts])


class Panel:
    def __init__(self, timeline: Timeline, scenario: Scenario, index: int) -> None:
        self.timeline, self.spec, self.world, self.index = (
            timeline,
            timeline.spec,
            timeline.world,
            index,
        )
        self.reading, self.move, self.explanation, self.error = timeline.observe()
        self.truth = scenario.sight.truth_of(self.reading)
        self.run = timeline.run if self.reading else None
        self.label = label_of(self.spec, scenario)
        self.is_answer = self.spec.kind.knows_the_answer
        self.is_secret = not scenario.sight.shows_estimates_of(self.reading)
        """Whether its own numbers would give the hidden truth away."""
        self.board = self._board(scenario)

    def _board(self, scenario: Scenario) -> Board:
        board, run = Board(self.world), self.run
        board.cursor, board.pins = scenario.cursor, scenario.pins
        if not (run and self.reading):
            return board
        view = VIEWS[scenario.view]
        board.show(self.reading, view, scenario.sight)
        if self.reading.passive and scenario.driving and not view.is_truth:
            board.hide_arrows()
        if self.timeline.before and not view.is_truth:
            board.mark_turns(self.timeline.before, self.reading)
        if self.spec.plans:
            board.agent = run.s if run.move else None
            return board
        if scenario.view == USUAL_VIEW:
            board.badges = self.explanation.badges
        # Between trials the agent rests where it ended, unless a driver needs to see the start.
        board.agent = self.move.s2 if self.move and not scenario.driving else run.s
        board.path = {way // self.world.model.n_outcomes for way in run.path}
        return board
