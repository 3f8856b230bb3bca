"""The words round a figure: what it shows, and in small print the settings that made it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rl_core import InputError, World
from rl_core.errors import printable
from rl_core.runs.learner_spec import LearnerSpec
from tui.figures.shapes import with_minus
from tui.render.words import Verbatim

LONGEST_TITLE, MOST_NAMED = 400, 4


class Heading(NamedTuple):
    title: str
    subtitle: str = ""
    footnote: str = ""

    def titled(self, title: str | None, subtitle: str = "") -> "Heading":
        """A user's own title replaces ours and drops the settings, which an exam may ask for."""
        return self if title is None else Heading(Verbatim(title), subtitle)


def check_title(title: str | None) -> None:
    if title and len(title) > LONGEST_TITLE:
        raise InputError(f"the title has {len(title):,} characters, and {LONGEST_TITLE} fit")


def in_world(what: str, world: World) -> str:
    return printable(f"{what} in the {world.name} world")


def names_of(specs: Sequence[LearnerSpec]) -> str:
    *others, last = dict.fromkeys(spec.title for spec in specs)
    if len(others) >= MOST_NAMED:
        return f"{len(others) + 1} learners"
    return f"{', '.join(others)} and {last}" if others else last


def small_print(
    world: World, specs: Sequence[LearnerSpec], *headings: str, is_given: bool = False
) -> str:
    """A lone learner's settings, those in a world's first heading, and any new in a later one."""
    began, *later = (each.rpartition(": ")[2].split(", ") for each in headings or [world.heading])
    parts = [*began, *(f"later {part}" for each in later for part in each if part not in began)]
    if not is_given and all(spec.why_unused("policy", world) for spec in specs):
        parts = [part for part in parts if not part.startswith("policy ")]
    own = ", ".join(_settings_of(specs[0], world)) if len(specs) == 1 else ""
    return with_minus(printable("; ".join(filter(None, (own, ", ".join(parts))))))


def _settings_of(spec: LearnerSpec, world: World) -> Iterator[str]:
    texts = {each.name: spec.text_of(each, world) for each in spec.kind.settings} | dict(spec.typed)
    for key, text in texts.items():
        goes_unsaid = text in ("", "false", *texts)  # not "explore epsilon, epsilon 0.1"
        if not (goes_unsaid or key in spec.world_settings or spec.why_unused(key, world)):
            yield f"{key} {text}"
