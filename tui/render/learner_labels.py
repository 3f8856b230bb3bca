"""The shortest labels that tell the learners on one screen, or in one figure, apart."""

from collections.abc import Sequence
from dataclasses import replace

from rl_core.errors import printable
from rl_core.experiments.results import code_of, told_apart
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.worlds.world import World
from tui.render.words import said


def _label_of(spec: LearnerSpec, among: Sequence[LearnerSpec], world: World) -> str:
    """The shortest label that tells this learner from the others."""
    alike = [other for other in among if other.name == spec.name]
    keys = dict.fromkeys(key for other in alike for key, _ in other.typed)

    def value_of(one: LearnerSpec, key: str) -> str | None:
        defaults = {setting.name: one.text_of(setting, world) for setting in one.kind.settings}
        return dict(one.typed).get(key, defaults.get(key))

    differing = [key for key in keys if len({value_of(other, key) for other in alike}) > 1]
    if len(differing) == 1 and len({other.title for other in alike}) == len(alike):
        return spec.title  # as with Dyna-Q and Dyna-Q+
    own = [setting.name for setting in spec.kind.settings]
    shown = [key for key in differing or keys if not (key in own and spec.why_unused(key, world))]
    parts = [
        value
        if value.isalpha() and value not in ("true", "false")
        else f"{key.removesuffix('_reward')} {value}"
        for key in shown
        if (value := value_of(spec, key)) and value not in shown  # not "epsilon, epsilon 0.3"
    ]
    if len(alike) == len(among) > 1 and parts:
        return ", ".join(parts)
    return " ".join([spec.title, *parts])


def learner_labels(specs: Sequence[LearnerSpec], world: World) -> list[str]:
    """A label for each learner. Those with the same code count as one kind."""
    codes = list(map(code_of, specs))
    by_kind = tuple(replace(spec, name=str(codes.index(code_of(spec)))) for spec in specs)
    labels = [_label_of(spec, by_kind, world) for spec in by_kind]
    with_files = [
        f"{label} ({spec.name})" if spec.source and labels.count(label) > 1 else label
        for label, spec in zip(labels, specs, strict=True)
    ]
    return [printable(said(label)) for label in told_apart(with_files, specs)]
