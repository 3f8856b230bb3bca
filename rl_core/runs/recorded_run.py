"""A run that someone's program made, played again from its record, which may still be growing."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import isclose, nan
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from rl_core.arrays import Floats, best_of
from rl_core.errors import InputError
from rl_core.explain.acting import Habits
from rl_core.learners.parts.explanation import (
    Explanation,
    Piece,
    Update,
    changed,
    confirmed,
    symbols_of,
    working_of,
)
from rl_core.learners.parts.learner import Estimates, Learner
from rl_core.learners.parts.passive_learner import PassiveLearner
from rl_core.learners.parts.q_learner import QLearner
from rl_core.numbers import counted
from rl_core.recording.record import CLEARED, Moves, Stretch, events_in, notes_in
from rl_core.recording.rule import Rule
from rl_core.recording.runs_found import FoundRun
from rl_core.recording.updates import MAX, NAMES, NEXT, UTILITY
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import PATH_KEPT, Run
from rl_core.runs.trial_run import Lesson, TrialRun
from rl_core.worlds.world import World

BLOCK = 20_000
"""Events read at a time."""
MOST_EQUATIONS = 40


class Recorded(Learner):
    """Its table is whatever the record says."""

    takes_initial = False
    rows: list[list[float]]
    variant = ""

    def act(self, s: int, coin: float, die: int) -> NoReturn:
        raise InputError("a watched program has made its own moves, and can make no others")

    def read_variant(self) -> str:
        return self.variant


class RecordedQ(Recorded, QLearner):
    """A program of yours, as it ran."""

    explore = "epsilon"

    @property
    def q(self) -> Any:
        n = self.n_states
        return self.rows if len(self.rows) == n else np.add(self.rows[:n], self.rows[n:]) / 2


class RecordedU(Recorded, PassiveLearner):
    """A program of yours, as it ran."""

    @property
    def u(self) -> Any:
        return [row[0] for row in self.rows]


@dataclass(frozen=True)
class RecordedSpec(LearnerSpec):
    heading: str = field(kw_only=True, repr=False)
    """Its name again, since labels are made from copies under other names."""
    stretch: Stretch = field(kw_only=True, repr=False)
    rule: Rule = field(kw_only=True, repr=False)
    world: World = field(kw_only=True, repr=False)
    limit: int | None = field(kw_only=True, repr=False)

    is_recorded = True
    __reduce__ = object.__reduce__

    @property
    def title(self) -> str:
        return self.heading

    @property
    def has_own_act(self) -> bool:
        return True

    @property
    def nearest_rule(self) -> str:
        return next(iter(self.rule.names), "")

    def heeds(self, key: str) -> bool:
        return False

    def with_setting(self, key: str, value: str) -> NoReturn:
        raise InputError(f"{self.name} has the settings that are written in it")

    def own_run(self, world: World) -> Run:
        return RecordedRun(world, self, 0, None)


def specs_of(path: str, runs: list[FoundRun]) -> list[RecordedSpec]:
    """For those of a program's runs that have a world to be shown in."""
    return [
        RecordedSpec(
            name := Path(path).name + (f" run {number}" if runs[1:] else ""),
            RecordedQ if run.stretch.width > 1 else RecordedU,
            heading=name,
            stretch=run.stretch,
            rule=run.rule,
            world=run.world,
            limit=run.limit,
        )
        for number, run in enumerate(runs, 1)
        if run.world
    ]


class RecordedMove(NamedTuple):
    s: int
    a: int
    r: float
    s2: int
    is_terminal: bool
    is_last: bool
    changes: list[tuple[int, float]]
    next_a: int

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Block(NamedTuple):
    before: list[tuple[int, float]]
    """The changes that come before its first move."""
    moves: list[RecordedMove]
    end: int
    """The event at which the next block starts."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _block_at(stretch: Stretch, first: int) -> Block:
    """The moves from an event on. The latest waits for the next, as its updates may yet come."""
    count = BLOCK
    while True:
        # The notes are slow to read, so only a second try does. It reads them before the events.
        is_over = "failure" in notes_in(stretch.folder) if count > BLOCK else False
        events = events_in(stretch.folder, first, min(first + count, stretch.last or first + count))
        moves = Moves(stretch, events, first)
        is_at_the_end = len(events) < count
        is_over = is_at_the_end and (is_over or first + len(events) == stretch.last)
        if len(moves) > 1 or is_over or (is_at_the_end and count > BLOCK):
            break
        count *= 2
    changes = [*zip(moves.changed.tolist(), moves.value.tolist(), strict=True)]
    bounds = np.searchsorted(moves.when, np.arange(len(moves) + 1)).tolist()
    columns = (moves.s, moves.a, moves.r, moves.s2, moves.is_terminal, moves.is_last)
    by_move = (changes[start:stop] for start, stop in pairwise(bounds))
    next_actions = np.roll(moves.a, -1).tolist()
    found = [*map(RecordedMove, *(each.tolist() for each in columns), by_move, next_actions)]
    if is_over or not found:
        return Block(changes[: bounds[0]], found, first + len(events) * is_over)
    return Block(changes[: bounds[0]], found[:-1], int(moves.places[-1]))


class RecordedRun(TrialRun):
    spec: RecordedSpec
    learner: Recorded

    def __init__(self, world: World, spec: LearnerSpec, seed: int, initial: Floats | None) -> None:
        assert isinstance(spec, RecordedSpec)
        if world != spec.world:
            raise InputError(f"{spec.name} ran in {spec.world.heading}, and in no other world")
        super().__init__(world, spec, seed, initial)
        stretch, self.has_a_limit = spec.stretch, spec.limit is not None
        self.learner.variant = str(spec.rule)
        self.learner.rows = [
            [0.0] * stretch.width for _ in range(stretch.n_states * len(stretch.tables))
        ]
        self._choices = None if spec.rule.is_masked else self._choices
        self._block, self._next = Block([], [], stretch.made), 0
        self._recent: list[RecordedMove] = []
        self._was: dict[int, float] = {}
        """What the entries held that the last move changed."""
        self.s = self._block.moves[0].s if self._has_a_move() else int(world.model.starts[0])
        self.highest_start = max(map(max, self.learner.rows))

    def _has_a_move(self) -> bool:
        while self._next == len(self._block.moves):
            block = _block_at(self.spec.stretch, self._block.end)
            if not self.moves or block.moves:
                self._apply(block.before)
            if block.end == self._block.end:
                return False
            self._block, self._next = block, 0
        return True

    @property
    def ended(self) -> str:
        return "" if self._has_a_move() else f"{self.spec.name} has got no further than this."

    def _apply(self, changes: list[tuple[int, float]]) -> dict[int, float]:
        rows, width, was = self.learner.rows, self.spec.stretch.width, dict[int, float]()
        for entry, value in changes:
            if entry == CLEARED:
                rows[:] = [[0.0] * width for _ in rows] if self.moves else rows
            else:
                row = rows[entry // width]
                was.setdefault(entry, row[entry % width])
                row[entry % width] = value
        return was

    def _advance(self, until_trial: int, moves: int, stride: int) -> None:
        rows, n = self.learner.rows, self.world.model.n_states
        is_double, ways = len(rows) > n, self.world.model.own_cache.setdefault("recorded ways", {})
        for _ in range(stride):
            if self.trials == until_trial or not self._has_a_move():
                break
            s, a, r, s2, is_terminal, is_last, changes, _ = move = self._block.moves[self._next]
            if self.move == 0:
                self._recent = []
            if self._choices:
                self._choices.note(
                    [*map(sum, zip(rows[s], rows[n + s], strict=True))] if is_double else rows[s], a
                )
            if (way := ways.get((s, a, s2, r))) is None:
                way = ways[s, a, s2, r] = self._way(move)
            self._count_move(s, a, way, r)
            self._recent.append(move)
            self.s, self._next, self._was = s2, self._next + 1, self._apply(changes)
            if is_last:
                self._count_trial(
                    s2, self.move, self._earned, self._weight, 0.0 if is_terminal else None
                )
                self.move = 0
        del self._recent[:-PATH_KEPT]
        self._lesson = Lesson(self.moves, "Its own choice", None, None)

    def actions_on_path(self) -> list[int | None]:
        return [move.a for move in self._recent[-len(self.path) :]]

    def _way(self, move: RecordedMove) -> int:
        """An outcome that leads to its s' (see `Model.lists`): one that pays its r, if any does."""
        model, s = self.world.model, move.s
        leads_there = (model.dest[s] == move.s2) & (model.chances[model.kind[s], move.a] > 0)
        if not leads_there.any():
            raise InputError(
                f"by its environment's table P, action {move.a} cannot lead from {s} to {move.s2}"
            )
        return s * model.n_outcomes + int((leads_there * (1 + (model.pay[s] == move.r))).argmax())

    # What its rule says of it.

    def estimates(self) -> Estimates:
        found = super().estimates()
        if not self.spec.rule.is_masked or found.q is None:
            return found
        is_tried = self.tries.in_all() > 0
        q = np.where(is_tried | ~is_tried.any(axis=1, keepdims=True), found.q, -np.inf)
        return replace(found, u=q.max(axis=1), policy=best_of(q))

    def habits(self) -> Habits:
        return self._choices.habits(None) if self._choices else Habits()

    @property
    def on_policy(self) -> bool | None:
        return self.spec.rule.on_policy

    @property
    def mistakes(self) -> tuple[str, ...]:
        return self.spec.rule.mistakes

    @property
    def has_a_grave_mistake(self) -> bool:
        rule = self.spec.rule
        return bool(rule.mistakes) and not (rule.discount and rule.reads in ("", *NAMES))

    @property
    def aims_at_the_truth(self) -> bool:
        rule = self.spec.rule
        return bool(rule.discount) and not (rule.has_own_rewards or rule.is_masked or rule.mistakes)

    def step_size_at(self, s: int, a: int) -> float:
        return self._step(s, a) if self.aims_at_the_truth else nan

    def _step(self, s: int, a: int) -> float:
        by_action = self.tries.by_action
        visits = (
            by_action[a][s] if self.spec.stretch.width > 1 else sum(each[s] for each in by_action)
        )
        return self.spec.rule.steps.size(self.moves - 1, visits)

    def _explain(self) -> Explanation:
        rows, width = self.learner.rows, self.spec.stretch.width
        before = [row[:] for row in rows]
        for entry, value in self._was.items():
            before[entry // width][entry % width] = value
        entries = [*self._was][:MOST_EQUATIONS]
        updates = tuple(self._update(*divmod(entry, width), before) for entry in entries)
        unlisted = len(self._was) - len(entries)
        note = f"It changed {counted(unlisted, 'more value')}." * bool(unlisted)
        return Explanation(updates, note if updates else "Its table did not change.")

    def _update(self, row: int, a: int, before: list[list[float]]) -> Update:
        """The rule that its numbers follow, if that gives this entry's new value."""
        model, rule, has_q = self.world.model, self.spec.rule, self.spec.stretch.width > 1
        s, old, new = row % model.n_states, before[row][a], self.learner.rows[row][a]
        symbol = "Q" if len(before) == model.n_states else f"Q{1 + row // model.n_states}"
        own = model.entry(symbol, s, a) if has_q else model.entry("U", s)
        visits = [
            t for t, move in enumerate(self._recent) if move.s == s and (move.a == a or not has_q)
        ]
        for target, numbers, value in (
            self._targets(visits, before, old, new) if rule.discount else ()
        ):
            step = rule.steps.constant or ((new - old) / (value - old) if value != old else nan)
            pieces = (
                Piece(own, read=(s,)),
                Piece.sign(" + "),
                Piece("α"),
                Piece.sign(" [ "),
                *target,
            )
            pieces += (Piece.sign(" - "), Piece(own, read=(s,)), Piece.sign(" ]"))
            symbols, working = symbols_of(pieces), working_of(pieces)
            read = tuple(state for piece in target for state in piece.read)
            update = Update(own, symbols, working, (old, step, *numbers, old), new, s, read, pieces)
            if (
                isclose(step, self._step(s, a), rel_tol=0.3)
                and confirmed(update, old, new, 1e-6).pieces
            ):
                return update
        return changed(own, s, old, new)

    def _targets(
        self, visits: list[int], before: list[list[float]], old: float, new: float
    ) -> list[tuple[list[Piece], list[float], float]]:
        """What the update may have moved toward: each as pieces, their numbers, and its value."""
        model, rule, gamma = self.world.model, self.spec.rule, self.world.discount
        if not rule.reads:
            returns = (
                sum(gamma**i * move.r for i, move in enumerate(self._recent[t:])) for t in visits
            )
            return [([Piece("G")], [g], g) for g in returns]
        found = []
        for move in (
            self._recent[t] for t in visits[::-1] if t >= len(self._recent) - 1 - rule.lag
        ):
            there, row = model.symbol(move.s2), before[move.s2]
            if step := rule.steps.constant:  # this gives any X, even one that is a mistake
                symbol, x = rule.reads, ((new - old) / step + old - move.r) / gamma
            if rule.reads == NEXT:
                symbol, x = model.entry("Q", move.s2, move.next_a), row[move.next_a]
            elif rule.reads in (MAX, UTILITY):
                symbol, x = (
                    f"max Q({there},·)" if rule.reads == MAX else model.entry("U", move.s2),
                    max(row),
                )
            elif not step or rule.has_own_rewards:
                continue
            onward = [
                Piece.sign(" + "),
                Piece("γ"),
                Piece(" ", "×"),
                Piece(symbol, read=(move.s2,) * ("s'" in rule.reads)),
            ]
            found += [([Piece("r")], [move.r], move.r)] * move.is_last
            found += [([Piece("r"), *onward], [move.r, gamma, x], move.r + gamma * x)]
        return found
