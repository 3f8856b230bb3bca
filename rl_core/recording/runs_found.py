"""Finds the runs in a record. A program has other tables too, such as counts and traces."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np

from rl_core.errors import InputError
from rl_core.recording.record import Moves, Record, Stretch
from rl_core.recording.rule import Rule
from rl_core.recording.rule_reader import read_rule
from rl_core.recording.variables import with_its_resets, with_its_variables
from rl_core.worlds.world import World

MOST_CANDIDATES, MOST_PHASES = 60, 4
NAMED_FOR_VALUES = re.compile(
    r"(^|[^a-z])[qvu]([^a-z]|$|s$|tab|val|mat)|value|table", re.IGNORECASE
)
_NAMED_OTHERWISE = re.compile(r"count|visit|polic|trace|return|reward|prob|old|prev", re.IGNORECASE)


@dataclass(frozen=True)
class FoundRun:
    stretch: Stretch
    rule: Rule
    world: World | None
    """With the discount that its numbers reveal. None if there is no truth to hold it against."""
    limit: int | None
    """The most moves that a trial may have, if there is such a limit."""
    trials: int
    moves: int
    why_no_truth: str


class RunFinder:
    """Keeps the rules and worlds that it has read, as it is asked again while a record grows."""

    def __init__(self, trials_meant: int | None = None) -> None:
        """A step that dies in the first quarter of a run is a mistake. Where gridlab chose the
        run's length, `trials_meant` is the length to judge that by."""
        self._trials_meant = trials_meant
        self._rules: dict[object, Rule | None] = {}
        self._worlds: dict[object, World] = {}

    def runs_in(self, record: Record) -> list[FoundRun]:
        if not len(record.move_places):
            return []
        singles = sorted(record.candidates(), key=lambda each: each.changing.start)
        rules = self._rules_of(record, singles)
        rules |= self._rules_of(record, _pairs([each for each in rules if not rules[each].names]))
        kept, found = _likeliest(record, rules), []
        for whole, stretch in zip(kept, _apart(record, kept), strict=True):
            # Later runs at its site look like trials in which it did not learn, so read it again.
            rule = self._rule(record, stretch) if rules[whole].mistakes else rules[whole]
            found += [self._found(record, *each) for each in self._phases(record, stretch, rule)]
        return found or [self._found(record, each, None) for each in _unchanged(record)]

    def _rules_of(self, record: Record, stretches: Iterable[Stretch]) -> dict[Stretch, Rule]:
        read = ((each, self._rule(record, each)) for each in islice(stretches, MOST_CANDIDATES))
        return {stretch: rule for stretch, rule in read if rule}

    def _rule(self, record: Record, stretch: Stretch) -> Rule | None:
        """None for a table of counts."""
        key = (stretch, stretch.last or len(record.events))
        if key not in self._rules:
            moves = record.moves(stretch)
            some = np.flatnonzero(moves.is_update)[:200]
            rises = moves.value[some] - moves.held(moves.changed[some], moves.when[some])
            counts = len(some) and (rises >= 1).all() and (rises % 1 == 0).all()
            self._rules[key] = None if counts else read_rule(moves, self._trials_meant)
        return self._rules[key]

    def _phases(
        self, record: Record, whole: Stretch, rule: Rule | None
    ) -> list[tuple[Stretch, Rule | None]]:
        """One table may be trained by one loop, and then by another with a rule of its own."""
        if 1 < len(whole.sites) <= MOST_PHASES and rule and (rule.mistakes or not rule.names):
            phases = [(each, self._rule(record, each)) for each in _by_site(record, whole)]
            rules = {(own.names, own.discount) if own and own.names else None for _, own in phases}
            if len(rules) > 1 and None not in rules:
                return phases
        return [(whole, rule)]

    def _found(self, record: Record, stretch: Stretch, rule: Rule | None) -> FoundRun:
        moves = record.moves(stretch)
        rule = with_its_variables(rule or read_rule(moves), record)
        cut_off = np.bincount(moves.trial)[:-1][~moves.is_terminal[moves.is_last][:-1]]
        limit = record.sites[min(stretch.sites)]["max_moves"] or (
            int(cut_off.max()) if record.is_over and len(cut_off) else None
        )
        try:
            world, why_no_truth = self._world_of(record, moves, rule, limit), ""
        except InputError as error:
            world, why_no_truth = None, str(error)
        rule = with_its_resets(rule, record, moves, world)
        is_done = record.is_over or stretch.last is not None
        trials = max(int(moves.is_last.sum()) - (not is_done), 0)
        return FoundRun(stretch, rule, world, limit, trials, len(moves), why_no_truth)

    def _world_of(self, record: Record, moves: Moves, rule: Rule, limit: int | None) -> World:
        """The world whose solution the table should come to. The error says why there is none."""
        if rule.is_of_totals:
            raise InputError("its table holds totals of returns, and not their means")
        number, *others = {record.sites[site]["world"] for site in moves.stretch.sites}
        if others:
            raise InputError(f"one table serves {len(others) + 1:,} different worlds")
        if (number, limit) not in self._worlds:
            self._worlds[number, limit] = record.world(number, limit)
        world, named = self._worlds[number, limit], record.named_discounts
        if not _keeps_to(world, moves):
            raise InputError("its moves do not keep to its environment's table P")
        discount = rule.discount or (named.pop() if len(named) == 1 else world.discount)
        world = world.with_settings(discount=discount)
        return _with_its_policy(world, moves) if moves.stretch.width == 1 else world


def _likeliest(record: Record, rules: dict[Stretch, Rule]) -> list[Stretch]:
    """Of tables that change at the same time and site, keeps the one most like a learner's."""

    def rank(each: Stretch) -> tuple[int, ...]:
        return bool(rules[each].names), not rules[each].is_of_totals, *_looks(each)

    kept: list[Stretch] = []
    for stretch in sorted(rules, key=rank, reverse=True):
        rule, reach = rules[stretch], stretch
        if rule.is_of_totals:  # means may be taken from totals after the last change to those
            end = stretch.last or len(record.events)
            reach = replace(stretch, changing=range(stretch.changing.start, end))
        is_likely = len(stretch.tables) == 1 and _by_name(stretch) >= (1 if kept else 0)
        if (rule.names or is_likely) and not any(_overlap(reach, each) for each in kept):
            kept.append(stretch)
    return sorted(kept, key=lambda each: each.changing.start)


def _by_name(stretch: Stretch) -> int:
    """1 if its name is one for values, such as Q, and -1 if it is one for something else."""
    name = stretch.name.rpartition(".")[2]
    return bool(NAMED_FOR_VALUES.search(name)) - bool(_NAMED_OTHERWISE.search(name))


def _looks(stretch: Stretch) -> tuple[bool, int, int, bool]:
    """How much a table looks like the one that is being learned."""
    by_name, width = _by_name(stretch), stretch.width * len(stretch.tables)
    return not stretch.is_remade or by_name > 0, by_name, width, "float" in stretch.number_type


def _overlap(one: Stretch, other: Stretch) -> bool:
    meet = one.changing.start < other.changing.stop and other.changing.start < one.changing.stop
    return meet and not one.sites.isdisjoint(other.sites)


def _pairs(singles: list[Stretch]) -> Iterator[Stretch]:
    """Two tables that learn together, as in double Q-learning."""
    for one, other in combinations(singles, 2):
        is_alike = one.width == other.width > 1 and not (one.is_remade or other.is_remade)
        if is_alike and _overlap(one, other):
            yield replace(
                one,
                tables=(*one.tables, *other.tables),
                made=min(one.made, other.made),
                first=min(one.made, other.made),
                last=min(filter(None, (one.last, other.last)), default=None),
                changing=range(one.changing.start, max(one.changing.stop, other.changing.stop)),
            )


def _apart(record: Record, runs: list[Stretch]) -> list[Stretch]:
    """Runs whose tables were all made at the outset may take turns at the same site."""
    runs, firsts = runs[:], np.append(record.trial_places, len(record.events))
    for earlier, later in combinations(range(len(runs)), 2):
        one, other = runs[earlier], runs[later]
        if not one.sites.isdisjoint(other.sites):
            border = max(other.first, int(firsts[np.searchsorted(firsts, one.changing.stop)]))
            runs[earlier] = replace(one, last=min(one.last or border, border))
            runs[later] = replace(other, first=border)
    return runs


def _by_site(record: Record, whole: Stretch) -> list[Stretch]:
    """A stretch for each of its sites, or none if they take turns."""
    places = record.moves(whole).places
    sites = record.events["source"][places].astype(int)
    firsts = places[np.diff(sites, prepend=-1) != 0].tolist()
    if len(firsts) > len(whole.sites):
        return []
    return [
        replace(
            whole, sites=frozenset({int(record.events["source"][first])}), first=first, last=last
        )
        for first, last in zip(firsts, [*firsts[1:], whole.last], strict=True)
    ]


def _unchanged(record: Record) -> Iterator[Stretch]:
    """The run of a table that has not left its first value, at the site with the most trials."""
    site = record.trials_by_site.argmax(axis=0, keepdims=True)
    stretches = [
        record.stretch(table, site, made)
        for table in range(len(record.tables))
        for made, _, _ in islice(record.lives(table), 1)
    ]
    if stretches:
        best = max(stretches, key=_looks)
        alike = (each for each in stretches if _looks(each) == _looks(best))
        # A learner's table may start at one value, with 0 for the exits.
        most = 2 if best.width > 1 or "alpha" in record.notes else 1
        is_planned = any(
            len(np.unique(record.last_values(each.tables[0]))) > most for each in alike
        )
        if not is_planned and (best.width > 1 or _by_name(best) > 0):
            yield best


def _keeps_to(world: World, moves: Moves) -> bool:
    """A wrapper may change its actions, or the program may rewrite P as it goes."""
    model = world.model
    if (moves.a >= model.n_actions).any():
        return False
    made = np.unique((moves.s * model.n_actions + moves.a) * model.n_states + moves.s2)
    s, a, s2 = np.unravel_index(made, (model.n_states, model.n_actions, model.n_states))
    is_possible = (model.dest[s] == s2[:, None]) & (model.chances[model.kind[s], a] > 0)
    return bool(is_possible.any(axis=1).all())


def _with_its_policy(world: World, moves: Moves) -> World:
    """A table of V is of the policy that it follows, if that picks evenly among some actions."""
    model = world.model
    tries = np.bincount(
        moves.s * model.n_actions + moves.a, minlength=model.n_states * model.n_actions
    )
    tries = tries.reshape(model.n_states, -1)
    total, is_taken = tries.sum(axis=1, keepdims=True), tries > 0
    for taken, policy in ((np.ones_like(is_taken), "random"), (is_taken, None)):
        even = total / taken.sum(axis=1, keepdims=True).clip(1)
        if (abs(tries - even) <= 5 * np.sqrt(even) + 1)[taken].all():
            names = [
                [model.actions[a] for a in np.flatnonzero(row)] or [model.actions[0]]
                for row in is_taken
            ]
            rows = [[names[s] if s >= 0 else None for s in row] for row in model.state_at.tolist()]
            return world.with_settings(policy=policy or rows)
    raise InputError("its V is of no steady policy")
