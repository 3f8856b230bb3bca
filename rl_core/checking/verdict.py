"""What a check found. It is plain data, since it comes back from the student's own process."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from rl_core.checking.cases import Case
from rl_core.checking.report import Report, RunReport
from rl_core.explain.why import Finding
from rl_core.learners.parts.explanation import Update

LONGEST_REASON = 400


@dataclass(frozen=True)
class Difference:
    """The first update that differs, and all that it takes to get there again."""

    case: Case
    learners: tuple[str, ...]
    """The learners to replay, with their settings, as they are typed."""
    actions: tuple[str, ...]
    """The action of every move up to this one."""
    position: tuple[int, int]
    """Just after the update: trials finished, and moves made in the next one."""
    when: str
    move: str
    yours: Update | None
    rule: Update | None
    words: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Verdict:
    passed: bool | None
    """None if gridlab cannot read it, which is no verdict."""
    reason: str
    difference: Difference | None = None
    rule: str | None = None
    """The built-in learner whose rule it follows."""
    settings: Mapping[str, float | str | None] = field(default_factory=dict)
    """As measured. None is for one that varies."""
    policy_loss: float | None = None
    why: list[Finding] = field(default_factory=list)
    report: Report | None = None
    """For a script, all that its record shows."""
    file: str = ""

    def __repr__(self) -> str:
        result = {True: "passes", False: "fails", None: "gets no verdict"}[self.passed]
        return f"{self.file} {result}: {self.difference.words if self.difference else self.reason}"

    def with_facts(self, report: RunReport) -> "Verdict":
        # A finding with no cause may advise running `gridlab check`, which is what this is.
        why = [each if each.cause else replace(each, advice="") for each in report.why]
        return replace(self, policy_loss=report.policy_loss, why=why)


def in_a_clause(*sentences: str) -> str:
    """Such as `it never uses γ; it stops learning after trial 20`."""
    return "; ".join(text[0].lower() + text[1:].removesuffix(".") for text in sentences)
