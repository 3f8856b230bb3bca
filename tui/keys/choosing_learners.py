"""What the keys do that choose learners, and set them side by side."""

from rl_core.errors import InputError
from rl_core.runs.learner_spec import LearnerSpec, parse_learner
from tui.lab.lab import Lab
from tui.lab.learner_list import family_of
from tui.lab.prompts import Choice, Picker
from tui.limits import MAX_PANELS

LINE_UPS = {
    "LMS, TD and ADP": ("lms", "td", "adp"),
    "Random, greedy and optimistic": (
        "active-adp:explore=random",
        "active-adp:explore=greedy",
        "active-adp",
    ),
    "Three step rewards": (
        "optimal:step_reward=-0.04",
        "optimal:step_reward=-0.1",
        "optimal:step_reward=-0.01",
    ),
    "Q-learning, SARSA and Dyna-Q": ("q-learning", "sarsa", "dyna-q"),
    "Value and policy iteration": ("value-iteration", "policy-iteration"),
    "With and without slips": ("optimal:noise=0", "optimal:noise=0.2"),
    "Known and learned model": ("adp", "adp:model=learned"),
    "Three step sizes": ("td:alpha=1/n", "td", "td:alpha=60/(59+n)"),
    "With and without a model": ("active-adp", "q-learning"),
    "One step, n steps and traces": ("td", "n-step-td", "td-lambda"),
    "Q-learning and double Q": ("q-learning", "double-q"),
    "Planning at random or by priority": ("dyna-q", "prioritized-sweeping"),
    "A table or features": ("td", "linear-td"),
    "With and without a critic": ("reinforce", "actor-critic"),
}


def pick(lab: Lab, index: int) -> None:
    """Put a learner from the roster in the focused panel, which keeps its own world settings."""
    specs = lab.roster.specs
    spec = specs[index % len(specs)]
    for key, value in lab.scenario.learner.world_settings.items():
        spec = spec.with_setting(key, value)
    lab.set_learner(spec)


def cycle(lab: Lab, by: int) -> None:
    pick(lab, lab.roster.index(lab.scenario.learner) + by)


def list_learners(lab: Lab) -> None:
    def typed(text: str) -> Choice:
        return Choice(
            text, "as typed", lambda: lab.set_learner(parse_learner(text, allow_code=False))
        )

    def choice(index: int, spec: LearnerSpec) -> Choice:
        about = ": ".join(filter(None, (spec.title, lab.scenario.world.worded(spec.summary))))
        return Choice(str(spec), about, lambda: pick(lab, index), group=family_of(spec))

    choices = [choice(*pair) for pair in enumerate(lab.roster.specs)]
    at = max(lab.roster.index(lab.scenario.learner), 0)
    lab.layers.append(Picker("Learners", choices, at, typed))


def _line_ups(lab: Lab) -> dict[str, tuple[str, ...]]:
    """The line-ups that need no setting which this world lacks."""
    settings = lab.scenario.world.settings.keys()
    return {
        title: names
        for title, names in LINE_UPS.items()
        if all(parse_learner(name).world_settings.keys() <= settings for name in names)
    }


def side_by_side(lab: Lab) -> None:
    """Set the learner beside its usual rivals, or go back to it alone."""
    scenario = lab.scenario
    spec, place = scenario.learner, lab.roster.index
    if len(scenario.learners) > 1:
        lab.change(learners=(spec.without(*spec.world_settings),), focus=0)
        return
    for names in _line_ups(lab).values():
        rivals = [parse_learner(name) for name in names]
        places = [place(rival) for rival in rivals]
        if place(spec) in places:
            focus = places.index(place(spec))
            if not rivals[focus].world_settings:
                rivals = [lab.roster.specs[index] for index in places]
            lab.change(learners=tuple(rivals), focus=focus)
            return
    rival = "value-iteration" if spec.plans else "td" if spec.kind.passive else "q-learning"
    lab.change(learners=(spec, parse_learner(rival)))


def list_line_ups(lab: Lab) -> None:
    def choice(title: str, names: tuple[str, ...]) -> Choice:
        learners = tuple(map(parse_learner, names))
        return Choice(title, "  ".join(names), lambda: lab.change(learners=learners, focus=0))

    lab.layers.append(Picker("Side by side", [choice(*item) for item in _line_ups(lab).items()]))


def _with_one_more(learners: tuple[LearnerSpec, ...], spec: LearnerSpec) -> tuple[LearnerSpec, ...]:
    if len(learners) == MAX_PANELS:
        raise InputError(f"There is room for {MAX_PANELS} panels.")
    return *learners, spec


def add_panel(lab: Lab) -> None:
    learners = _with_one_more(lab.scenario.learners, lab.scenario.learner)
    lab.change(learners=learners, focus=len(learners) - 1)
    lab.say(f"A copy: a digit changes its learner, and {lab.keys['settings']} its settings.")


def add_remedy(lab: Lab) -> None:
    """Add a panel with the usual remedy for the main cause that the view `why` has found."""

    def add() -> None:
        learners, reading = lab.scenario.learners, lab.snapshot.reading
        why = reading.why if reading else []
        if not (why and why[0].remedy):
            advice = why[0].what_to_try if why else ""
            raise InputError(f"There is no remedy to set beside it. {advice}".strip())
        spec = why[0].remedy
        kept = learners if spec in learners else _with_one_more(learners, spec)
        chart = "rms_error" if spec.kind.passive else "policy_loss"
        lab.change(learners=kept, focus=kept.index(spec), chart=chart)

    lab.once_shown(add)


def remove_panel(lab: Lab) -> None:
    learners, focus = lab.scenario.learners, lab.scenario.focus
    if len(learners) == 1:
        raise InputError("This is the only panel.")
    lab.change(learners=learners[:focus] + learners[focus + 1 :], focus=max(focus - 1, 0))


def next_panel(lab: Lab) -> None:
    lab.change(focus=(lab.scenario.focus + 1) % len(lab.scenario.learners))
