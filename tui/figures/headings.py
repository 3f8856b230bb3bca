"""The words round a figure: what it shows, and in small print the settings that made it."""

from collections.abc import Iterable, Sequence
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
        """With any title of the user's own, and then no settings: an exam may ask for them."""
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


def settings_of(headings: Iterable[str], has_policy: bool, learner: str = "") -> str:
    """The settings in a world's first heading, and then those that are new in a later one."""
    began, *later = (heading.rpartition(": ")[2].split(", ") for heading in headings)
    parts = [*began, *(f"later {part}" for each in later for part in each if part not in began)]
    world = ", ".join(part for part in parts if has_policy or not part.startswith("policy "))
    return with_minus(printable(f"{learner}; {world}" if learner else world))


def own_settings(spec: LearnerSpec, world: World) -> str:
    """Those of a learner that bear on its run."""
    texts = {each.name: spec.text_of(each, world) for each in spec.kind.settings} | dict(spec.typed)
    used = (key for key in texts if not (key in spec.world_settings or spec.why_unused(key, world)))
    return ", ".join(
        f"{key} {texts[key]}" for key in used if texts[key] not in (*texts, "", "false")
    )


def follow_a_policy(specs: Sequence[LearnerSpec], world: World) -> bool:
    return any(not spec.why_unused("policy", world) for spec in specs)
