"""Finds the runs in a record. A program has other tables too, such as counts and traces."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice
from math import isclose

import numpy as np

from rl_core.errors import InputError
from rl_core.recording.fitting import ENOUGH
from rl_core.recording.record import Moves, Record, Stretch
from rl_core.recording.rule import Rule
from rl_core.recording.rule_reader import read_rule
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
    table_name: str
    world: World | None
    """With the discount that its numbers reveal. None if there is no truth to hold it against."""
    limit: int | None
    """The most moves that a trial may have, if there is such a limit."""
    trials: int
    moves: int
    why_no_truth: str


Candidate = tuple[Stretch, range]


class RunFinder:
    """Keeps the rules and worlds that it has read, as it is asked again while a record grows."""

    def __init__(self, trials_meant: int | None = None) -> None:
        """A step that dies in the first quarter of a run is a mistake. Where gridlab chose the
        run's length, `trials_meant` is the length to judge that by."""
        self._trials_meant = trials_meant
        self._rules: dict[object, Rule | None] = {}
        self._worlds: dict[object, World | str] = {}

    def runs_in(self, record: Record) -> list[FoundRun]:
        read = [(*each, self._rule(record, each)) for each in record.candidates()[:MOST_CANDIDATES]]
        unnamed = [(stretch, span) for stretch, span, rule in read if rule and not rule.names]
        read += [
            (*each, self._rule(record, each)) for each in islice(_pairs(unnamed), MOST_CANDIDATES)
        ]
        ranked = sorted(
            ((stretch, span, rule) for stretch, span, rule in read if rule),
            key=lambda each: (
                bool(each[2].names),
                not each[2].is_of_totals,
                *_looks(record, each[0]),
            ),
            reverse=True,
        )
        kept: list[tuple[Stretch, range, Rule]] = []
        for stretch, span, rule in ranked:
            is_likely = rule.names or (
                len(stretch.tables) == 1 and _looks(record, stretch)[1] >= (1 if kept else 0)
            )
            # Means may be taken from totals after the last change to those.
            life = range(span.start, stretch.last or len(record.events))
            reach = life if rule.is_of_totals else span
            if is_likely and not any(_overlap((stretch, reach), each[:2]) for each in kept):
                kept.append((stretch, span, rule))
        kept.sort(key=lambda each: each[1].start)
        runs = zip(_apart(record, [each[:2] for each in kept]), kept, strict=True)
        # Read again, since later runs at its site would look like trials in which it did not learn.
        found = [
            self._found(record, *phase)
            for stretch, (_, span, rule) in runs
            for phase in self._phases(
                record, stretch, self._rule(record, (stretch, span)) if rule.mistakes else rule
            )
        ]
        return found or [self._found(record, each, None) for each in _unchanged(record)]

    def _phases(
        self, record: Record, whole: Stretch, rule: Rule | None
    ) -> list[tuple[Stretch, Rule | None]]:
        """One table may be trained by one loop, and then by another with a rule of its own."""
        if 1 < len(whole.sites) <= MOST_PHASES and rule and (rule.mistakes or not rule.names):
            phases = [
                (each, self._rule(record, (each, range(0)))) for each in _by_site(record, whole)
            ]
            rules = {(own.names, own.discount) if own and own.names else None for _, own in phases}
            if len(rules) > 1 and None not in rules:
                return phases
        return [(whole, rule)]

    def _rule(self, record: Record, candidate: Candidate) -> Rule | None:
        """None for a table of counts."""
        stretch = candidate[0]
        key = (candidate, stretch.last or len(record.events))
        if key not in self._rules:
            moves = record.moves(stretch)
            some = np.flatnonzero(moves.is_update)[:200]
            rises = moves.value[some] - moves.held(moves.changed[some], moves.when[some])
            counts = len(some) and (rises >= 1).all() and (rises % 1 == 0).all()
            number_type = record.tables[stretch.tables[0]]["number_type"]
            self._rules[key] = None if counts else read_rule(moves, number_type, self._trials_meant)
        return self._rules[key]

    def _found(self, record: Record, stretch: Stretch, rule: Rule | None) -> FoundRun:
        moves, facts = record.moves(stretch), record.tables[stretch.tables[0]]
        rule = _beside_its_variables(rule or read_rule(moves, facts["number_type"]), record)
        site = record.sites[min(stretch.sites)]
        lengths = np.bincount(moves.trial)[:-1][~moves.is_terminal[moves.is_last][:-1]]
        limit = site["max_moves"] or (
            int(lengths.max()) if record.is_over and len(lengths) else None
        )
        if (site["world"], limit) not in self._worlds:
            self._worlds[site["world"], limit] = _world_of(record, site["world"], limit)
        world, why_not = None, "its V is of no steady policy"
        if rule.is_of_totals:
            why_not = "its table holds totals of returns, and not their means"
        elif len(worlds := {record.sites[each]["world"] for each in stretch.sites}) > 1:
            why_not = f"one table serves {len(worlds):,} different worlds"
        elif isinstance(found := self._worlds[site["world"], limit], str):
            why_not = found
        elif not _keeps_to(found, moves):
            why_not = "its moves do not keep to its environment's table P"
        else:
            world = found
            named = record.named_discounts
            discount = rule.discount or (named.pop() if len(named) == 1 else world.discount)
            world = world.with_settings(discount=discount)
            world = _with_its_policy(world, moves) if stretch.width == 1 else world
        mistakes = _mistakes_in_resetting(record, moves, world)
        rule = replace(rule, mistakes=(*mistakes, *rule.mistakes))
        is_done = record.is_over or stretch.last is not None
        trials = int(moves.is_first.sum()) - (not is_done)
        return FoundRun(
            stretch, rule, facts["name"], world, limit, max(trials, 0), len(moves), why_not
        )


def _looks(record: Record, stretch: Stretch) -> tuple[bool, int, int, bool]:
    """How much a table looks like the one that is being learned."""
    facts = record.tables[stretch.tables[0]]
    name = facts["name"].rpartition(".")[2]
    by_name = bool(NAMED_FOR_VALUES.search(name)) - bool(_NAMED_OTHERWISE.search(name))
    return (
        not stretch.is_remade or by_name > 0,
        by_name,
        stretch.width * len(stretch.tables),
        "float" in facts["number_type"],
    )


def _overlap(one: Candidate, other: Candidate) -> bool:
    meet = one[1].start < other[1].stop and other[1].start < one[1].stop
    return meet and not one[0].sites.isdisjoint(other[0].sites)


def _pairs(singles: list[Candidate]) -> Iterator[Candidate]:
    """Two tables that learn together, as in double Q-learning."""
    for (one, span), (other, other_span) in combinations(singles, 2):
        is_alike = one.width == other.width > 1 and not (one.is_remade or other.is_remade)
        if is_alike and _overlap((one, span), (other, other_span)):
            made, lasts = (
                min(one.made, other.made),
                [each for each in (one.last, other.last) if each],
            )
            both = replace(
                one,
                tables=(*one.tables, *other.tables),
                made=made,
                first=made,
                last=min(lasts, default=None),
            )
            yield both, range(span.start, max(span.stop, other_span.stop))


def _apart(record: Record, runs: list[Candidate]) -> list[Stretch]:
    """Runs whose tables were all made at the outset may take turns at the same site."""
    stretches = [stretch for stretch, _ in runs]
    firsts = np.append(record.trial_places, len(record.events))
    for earlier, later in combinations(range(len(runs)), 2):
        one, other = stretches[earlier], stretches[later]
        if not one.sites.isdisjoint(other.sites):
            border = max(other.first, int(firsts[np.searchsorted(firsts, runs[earlier][1].stop)]))
            stretches[earlier] = replace(one, last=min(one.last or border, border))
            stretches[later] = replace(other, first=border)
    return stretches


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
    if not len(record.move_places):
        return
    sites = frozenset({int(record.trials_by_site.argmax())})
    stretches = []
    for table, facts in enumerate(record.tables):
        for made, _, _ in [*record.lives(table)][:1]:
            stretches.append(
                Stretch(
                    record.folder, (table,), sites, facts["n_states"], facts["width"], made, made
                )
            )
    if stretches:
        best = max(stretches, key=lambda stretch: _looks(record, stretch))
        alike = (each for each in stretches if _looks(record, each) == _looks(record, best))
        # A learner's table may start at one value, with 0 for the exits.
        most = 2 if best.width > 1 or "alpha" in record.notes else 1
        is_planned = any(
            len(np.unique(record.last_values(each.tables[0]))) > most for each in alike
        )
        if not is_planned and (best.width > 1 or _looks(record, best)[1] > 0):
            yield best


def _beside_its_variables(rule: Rule, record: Record) -> Rule:
    """A step of 0.9 is no mistake, unless the program has an `alpha` of 0.1. And so on."""
    own, discount, mistakes = rule.all_settings, rule.discount or 0, []
    slips: dict[str, tuple[Callable[[float, float], bool], str]] = {
        "discount": (
            lambda used, named: used == 1 and 0 < named < 1,
            "It never uses γ: its discount is 1",
        ),
        "alpha": (
            lambda used, named: isclose(used, 1 - named),
            "It swaps α and 1 - α: its step is {:.6g}",
        ),
        "lambda": (
            lambda used, named: used == 1 or isclose(used * discount, named, rel_tol=1e-3),
            "Its traces fade by only one of γ and λ, which makes its λ {:.3g}",
        ),
        "n": (lambda used, named: abs(used - named) == 1, "It is out by one: it takes {} steps"),
    }
    for setting, (is_a_slip, words) in slips.items():
        used, named = own.get(setting), record.notes.get(setting, [])
        if isinstance(used, int | float) and not any(
            isclose(used, x, rel_tol=1e-3) for _, x in named
        ):
            mistakes += [
                f"{words.format(used)}, though {name} is {value:.6g}."
                for name, value in named
                if is_a_slip(used, value)
            ][:1]
    alphas, discounts = record.values_named("alpha"), record.values_named("discount")
    match own.get("alpha"), own.get("lambda"):
        case float(step), float(fading) if step not in alphas:
            if any(isclose(step, alpha * discount * fading, rel_tol=1e-3) for alpha in alphas):
                mistakes.append("It fades its traces before it uses them, so its step is α γ λ.")
    if own.get("alpha") in discounts - alphas and discount in alphas - discounts:
        mistakes.append("It uses its α as the discount, and its γ as the step size.")
    # An ε that nobody would type is what is left when the chances are scaled to sum to 1.
    epsilon, total = own.get("epsilon"), discount / (max(discounts, default=0) or 1)
    is_scaled = isinstance(epsilon, float) and epsilon != round(epsilon, 4)
    if is_scaled and len(discounts) == 1 and not isclose(total, 1, rel_tol=1e-4):
        mistakes.append(f"Its chances for the actions in s' sum to {total:.4g}, and not to 1.")
    epsilons = tuple(record.values_named("epsilon"))
    return replace(rule, mistakes=rule.mistakes or tuple(mistakes), epsilons=epsilons)


def _mistakes_in_resetting(record: Record, moves: Moves, world: World | None) -> list[str]:
    trials, resets = int(moves.is_first.sum()), max(record.notes.get("resets", [0]))
    sites = moves.stretch.sites
    if trials == 1 and resets > len(record.trial_places) + ENOUGH:
        return [f"It resets {resets:,} times, but moves in only one trial, as if still done."]
    counts = [count for site, count in record.notes.get("reseeded", ()) if site in sites]
    if not world or max(counts, default=0) < max(trials / 3, ENOUGH):
        return []
    has_luck = len(world.model.starts) > 1 or (world.model.chances.max(axis=2) < 1).any()
    return ["It resets with the same seed for every trial, so its luck repeats."] * bool(has_luck)


def _world_of(record: Record, number: int, limit: int | None) -> World | str:
    """Or why it cannot be solved."""
    try:
        return record.world(number, limit)
    except InputError as error:
        return str(error)


def _keeps_to(world: World, moves: Moves) -> bool:
    """A wrapper may change its actions, or the program may rewrite P as it goes."""
    model = world.model
    if (moves.a >= model.n_actions).any():
        return False
    made = np.unique((moves.s * model.n_actions + moves.a) * model.n_states + moves.s2)
    s, a, s2 = np.unravel_index(made, (model.n_states, model.n_actions, model.n_states))
    is_possible = (model.dest[s] == s2[:, None]) & (model.chances[model.kind[s], a] > 0)
    return bool(is_possible.any(axis=1).all())


def _with_its_policy(world: World, moves: Moves) -> World | None:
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
    return None
