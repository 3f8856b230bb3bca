"""What a learner did with one move or sweep, and the explanation that follows from it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from rl_core.explain.equation_symbols import LONGEST, Notation, TooLongError, Writer
from rl_core.explain.scratch_copy import EnoughRecorded, Scratch, Write
from rl_core.explain.terms import Entry, Term, is_this_move, max_and_min_recorded
from rl_core.learners.parts.explanation import (
    Explanation,
    Update,
    changed,
    confirmed,
)
from rl_core.learners.parts.learner import Learner
from rl_core.numbers import counted, is_the_same
from rl_core.side_effects import unnoticed

ESTIMATES = ("u", "q")
MOST_MARKED = 5000
"""More waiting moves than this are counted, but not cell by cell."""
_TRACE_NAMES = re.compile(r"_*([ez]|.*(trace|elig).*)", re.IGNORECASE)


class Rehearsal:
    """Runs `work` on a copy of the learner, just before the learner does it."""

    def __init__(
        self, learner: Learner, work: Callable[[Any], object], most_reads: float, trusted: bool
    ) -> None:
        """Code that is not `trusted` may print, or draw random numbers that are not its own."""
        self._notation = Notation(learner.setup.model, learner.read_feature_names())
        self._all_writes: list[Write] = []
        self.writes: list[Write] = []
        """The writes that are worth showing."""
        self._waiting, self._note = 0, ""
        self._waiting_in: list[object] = []
        self.is_whole = self.failed = False
        try:
            scratch = self._rehearse(learner, work, most_reads, trusted)
            # A partial rehearsal cannot be checked against the real move, so do it twice.
            if not (self.is_whole or trusted):
                again = self._rehearse(learner, work, most_reads, trusted)
                self.failed = repr(again.writes) != repr(scratch.writes)
        except (Exception, SystemExit):  # if the fault is the rule's own, the real move shows it
            self.failed = True
        if self.failed:
            return
        self._all_writes, self.writes = scratch.writes, _worth_showing(scratch.writes)
        self._paths = scratch.paths
        kept = [_as_moves(value) for value in vars(scratch.learner).values() if _is_waiting(value)]
        moves: list[Any] = max(kept, key=len, default=[])
        self._waiting = len(moves)
        if len(moves) <= MOST_MARKED:
            self._waiting_in = [move[0] for move in moves if isinstance(move, tuple)]

    def _rehearse(
        self, learner: Learner, work: Callable[[Any], object], most_reads: float, trusted: bool
    ) -> Scratch:
        scratch = Scratch(learner, most_reads)
        with suppress(EnoughRecorded), nullcontext() if trusted else unnoticed():
            with max_and_min_recorded():
                work(scratch.learner)
            scratch.find_other_changes()
            self.is_whole, self._note = True, scratch.learner.read_note()
        return scratch

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def check_result(self, learner: Learner) -> None:
        """Fail if the real move wrote other values, as a rule with randomness may."""
        last = {write.entry: write.new for write in self._all_writes if self.is_whole}
        for entry in {write.entry for write in self.writes} & last.keys():
            real = _looked_up(learner, (*self._paths[entry.table], *entry.keys))
            if real is not None and not is_the_same(real, last[entry]):
                self.failed, self.writes = True, []

    @cached_property
    def explanation(self) -> Explanation:
        terms = [write.new for write in self.writes if isinstance(write.new, Term)]
        writer, shown = Writer(self._notation, terms), set(map(id, self.writes))
        updates, badges = list[Update](), dict[int, str]()
        for at, write in enumerate(self._all_writes):
            if id(write) in shown:
                updates.append(update := self._update(at, writer))
                badge = update.pieces and isinstance(write.new, Term) and writer.badge(write.new)
                if badge and update.written is not None:
                    badges[update.written] = badge
        notes = [*writer.definitions(), self._note]
        if not self.is_whole:
            notes.append("Not all of its updates were recorded.")
        return Explanation(tuple(updates), " ".join(filter(None, notes)), badges)

    def explanation_of_move(self, s: int) -> Explanation:
        """The explanation, plus a note and badges for waiting moves if this one has no update."""
        found = self.explanation
        if any(self._is_own(write, s) for write in self.writes):
            return found
        if self._waiting and not found.updates:
            note = f"Nothing is learned yet: {counted(self._waiting, 'move')} waiting."
        elif self._waiting:
            note = "This move's own update waits."
        elif found.updates and all(update.is_of_an_earlier_move for update in found.updates):
            return replace(found, note=f"Only earlier moves are updated. {found.note}".strip())
        else:
            return found
        counts = Counter(state for state in self._waiting_in if isinstance(state, int))
        badges = {state: f"{count} waiting" for state, count in counts.items()}
        return Explanation(found.updates, f"{found.note} {note}".strip(), badges)

    def _is_own(self, write: Write, s: int) -> bool:
        if isinstance(write.new, Term):
            return write.new.has_reward and not write.new.has_past
        return self._notation.place_of(write.entry).state == s

    def _update(self, at: int, writer: Writer) -> Update:
        write = self._all_writes[at]
        place, term = self._notation.place_of(write.entry), write.new
        if isinstance(term, Term):
            with suppress(TooLongError):
                update, named = writer.update(place, term)
                if self._is_from_the_table(named, at):
                    update = confirmed(update, write.old, float(term))
                    is_earlier = term.has_past or bool(self._waiting and not term.has_reward)
                    return replace(update, is_of_an_earlier_move=True) if is_earlier else update
        return changed(str(place), place.state, write.old, float(term))

    def _is_from_the_table(self, named: list[Term], now: int) -> bool:
        """Whether the entries named in write number `now` really held the values shown for them.

        One TD error may update several entries in turn, as in TD(λ). So the values may be older,
        if they are all from one moment since the written entry last changed.
        """
        own = self._times[self._all_writes[now].entry]
        since = max((at for at in own if at < now), default=-1)
        by_table: dict[str, list[tuple[Entry, float]]] = {}
        for term in named:
            if term.entry and not term.name:  # the one with a name is an exit's utility
                by_table.setdefault(term.entry.table, []).append((term.entry, float(term)))

        def held_at_some_moment(read: list[tuple[Entry, float]]) -> bool:
            changes = (at for entry, _ in read for at in self._times.get(entry, ()))
            seen = dict(read)  # all that is known of an entry that nothing wrote
            return any(
                all(is_the_same(x, self._held(entry, moment, seen[entry])) for entry, x in read)
                for moment in (now, *(at for at in changes if since < at < now))
            )

        return all(map(held_at_some_moment, by_table.values()))

    @cached_property
    def _times(self) -> dict[Entry, list[int]]:
        """For each entry, the indices in `_all_writes` of the writes to it."""
        times: dict[Entry, list[int]] = {}
        for at, write in enumerate(self._all_writes):
            times.setdefault(write.entry, []).append(at)
        return times

    def _held(self, entry: Entry, moment: int, if_never_written: float) -> float:
        """The entry's value just before write number `moment`."""
        if not (times := self._times.get(entry)):
            return if_never_written
        if (later := bisect_left(times, moment)) < len(times):
            return self._all_writes[times[later]].old
        return self._all_writes[times[-1]].new


def _looked_up(held: Any, path: tuple[Any, ...]) -> float | None:
    """The number at `path`. None if the rule has since removed it, as it may a faded trace."""
    try:
        for step in path:
            if type(held) is defaultdict:
                held = held.get(step)  # which adds no entry
            elif isinstance(held, list | tuple | dict | np.ndarray):
                held = held[step]
            else:
                held = getattr(held, step)
        return float(held)
    except (AttributeError, LookupError, TypeError):
        return None


def _worth_showing(writes: list[Write]) -> list[Write]:
    """The writes to estimates and other learned values, and not those to counts or traces."""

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
    return is_this_move(kept)


def _as_moves(kept: Any) -> Any:
    if isinstance(kept, list) and len(kept) <= MOST_MARKED:
        return list.copy(kept)  # reading it in the usual way would count against the limit
    return [kept] if isinstance(kept, tuple) else kept
