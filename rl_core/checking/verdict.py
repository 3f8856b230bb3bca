"""What a check found. It is plain data, since it comes back from the student's own process."""

from dataclasses import dataclass

from rl_core.checking.cases import Case
from rl_core.learning.explanation import Update


@dataclass(frozen=True)
class Difference:
    """The first update that differs, and all that it takes to get there again."""

    case: Case
    learners: tuple[str, ...]
    """With their settings, as they are typed."""
    actions: tuple[str, ...]
    """Of every move up to this one."""
    position: tuple[int, int]
    """Just after it: trials finished, and moves made in the next one."""
    agreed_moves: int
    """Those of its trial before either learner made this update."""
    agreed_updates: int
    """The rule's changes in the very same move that the student's learner made too."""
    when: str
    move: str
    yours: Update | None
    rule: Update | None
    words: tuple[str, ...]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    file: str
    passed: bool
    reason: str
    difference: Difference | None = None
