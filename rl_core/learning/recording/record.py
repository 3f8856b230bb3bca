"""What a learner did with one move or sweep, and the explanation that follows from it."""

import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from functools import cached_property, reduce
from math import isclose
from operator import getitem
from typing import Any, Self

from rl_core.learning.explanation import Explanation, Update
from rl_core.learning.learner import Learner
from rl_core.learning.recording.equations import LONGEST, Writer, named_parts, names_to_fold
from rl_core.learning.recording.notation import place_of, symbol
from rl_core.learning.recording.scratch import EnoughRecorded, Scratch, Write
from rl_core.learning.recording.terms import Entry, Term
from rl_core.learning.surroundings import no_console, shared_generators_kept
from rl_core.numbers import brief, counted

ESTIMATES = ("u", "q")
MOST_MARKED = 5000
"""More waiting moves than this are counted, but not cell by cell."""
_TRACE_NAMES = re.compile(r"_*([ez]|.*(trace|elig).*)", re.IGNORECASE)


class Record:
    """Made just before the learner does the same `work` for real, and then shown its result."""

    def __init__(
        self, learner: Learner, work: Callable[[Any], object], most_reads: float, trusted: bool
    ) -> None:
        """Code that is not `trusted` may print, or draw random numbers that are not its own.

        A built-in learner with a method `read_note()` adds those words to the explanation.
        """
        self._model = learner.setup.model
        self.writes: list[Write] = []
        self._waiting, self._note = 0, ""
        self._waiting_in: list[object] = []
        self.is_whole = self.failed = False
        try:
            scratch = Scratch(learner, most_reads)
            with suppress(EnoughRecorded), nullcontext() if trusted else _leaving_no_trace():
                work(scratch.learner)
                scratch.find_other_changes()
                self.is_whole = True
                if trusted and hasattr(scratch.learner, "read_note"):
                    self._note = scratch.learner.read_note()
        except (Exception, SystemExit):  # if the fault is the rule's own, the real move shows it
            self.failed = True
            return
        self.writes = _worth_showing(scratch.writes)
        kept = [_as_moves(value) for value in vars(scratch.learner).values() if _is_waiting(value)]
        moves: list[Any] = max(kept, key=len, default=[])
        self._waiting = len(moves)
        if len(moves) <= MOST_MARKED:
            self._waiting_in = [move[0] for move in moves if isinstance(move, tuple)]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def check_against(self, learner: Learner) -> None:
        """A rule with luck of its own may not do the same twice. Then only its result is known."""
        last = {write.entry: write for write in self.writes if self.is_whole}
        with suppress(LookupError, AttributeError, TypeError):
            real = {e: float(reduce(getitem, e.keys, getattr(learner, e.table))) for e in last}
            if not all(isclose(real[entry], last[entry].new, abs_tol=1e-12) for entry in last):
                self.failed, self.writes = True, []

    @cached_property
    def explanation(self) -> Explanation:
        terms = [write.new for write in self.writes if isinstance(write.new, Term)]
        folded = names_to_fold(terms)
        writer = Writer(self._model, folded)
        updates = tuple(self._update(write, writer) for write in self.writes)
        badges = {
            update.written: f"{symbol(part.name)} {brief(part, 2)}"
            for update, write in zip(updates, self.writes, strict=True)
            if update.written is not None and isinstance(write.new, Term)
            for part in [*(p for p in named_parts(write.new) if p.name in folded)][:1]
        }
        notes = [*map(writer.definition, folded.values()), self._note]
        if not self.is_whole:
            notes.append("Not all of its updates were recorded.")
        return Explanation(updates, " ".join(filter(None, notes)), badges)

    def explanation_of_move(self, s: int) -> Explanation:
        """Adds the moves that the learner keeps for later, unless it has learned from this one."""
        found = self.explanation
        if not self._waiting or any(self._learns_from(s, write) for write in self.writes):
            return found
        if found.updates:
            note = "This move's own update waits."
        else:
            note = f"Nothing is learned yet: {counted(self._waiting, 'move')} waiting."
        counts = Counter(state for state in self._waiting_in if isinstance(state, int))
        badges = {state: f"{count} waiting" for state, count in counts.items()}
        return Explanation(found.updates, f"{found.note} {note}".strip(), badges)

    def _learns_from(self, s: int, write: Write) -> bool:
        if isinstance(write.new, Term):
            return write.new.has_reward
        return place_of(write.entry, self._model).state == s

    def _update(self, write: Write, writer: Writer) -> Update:
        place = place_of(write.entry, self._model)
        if not isinstance(write.new, Term):
            return changed(str(place), place.state, write.old, write.new)
        formula = writer.formula(write.new, is_whole=write.new.size <= LONGEST)
        parts = formula.symbols, formula.working, formula.numbers
        return Update(
            str(place), *parts, float(write.new), place.state, formula.read, formula.pieces
        )


def changed(target: str, state: int | None, old: float, new: float) -> Update:
    """For arithmetic that could not be followed."""
    rule = f"{target} + a change that cannot be followed"
    return Update(target, rule, "{} + {}", (old, new - old), new, state)


def _worth_showing(writes: list[Write]) -> list[Write]:
    """Estimates, and whatever else learns. Counts and traces only keep the books."""

    def learns(term: Term, entry: Entry) -> bool:
        if term.size > LONGEST:
            return True
        if term.parts:
            return any(learns(part, entry) for part in term.parts)
        return term.entry != entry and not term.is_setting

    def is_shown(write: Write) -> bool:
        if write.entry.table in ESTIMATES:
            return True
        if isinstance(write.new, Term):
            return learns(write.new, write.entry)
        return not (write.new.is_integer() or _TRACE_NAMES.fullmatch(write.entry.table))

    return list(filter(is_shown, writes))


def _is_waiting(kept: Any) -> bool:
    """Whether this is the move that is being recorded, or a list of moves that ends with it."""
    if isinstance(kept, list | deque) and kept:
        kept = list.__getitem__(kept, -1) if isinstance(kept, list) else kept[-1]
    return type(kept) is tuple and any(isinstance(x, Term) and x.has_reward for x in kept)


def _as_moves(kept: Any) -> Any:
    if isinstance(kept, list) and len(kept) <= MOST_MARKED:
        return list.copy(kept)  # reading it in the usual way would count against the limit
    return [kept] if isinstance(kept, tuple) else kept


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    unheard = io.StringIO()
    with shared_generators_kept(), no_console(), redirect_stdout(unheard), redirect_stderr(unheard):
        yield
