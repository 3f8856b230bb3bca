"""A planner's sweeps as an exercise: each update with the sum for every action that it weighs."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import InputError
from rl_core.learners.parts.about import Sheet
from rl_core.learners.parts.explanation import Piece, Update, true_backup
from rl_core.numbers import counted, written
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.training import start
from rl_core.worlds.model import Model
from rl_core.worlds.world import World
from tui.homework.arithmetic import rounded
from tui.homework.exercise import MOST_UPDATES, STARTING_DECIMALS, check_size, rule_of

MOST_SWEEPS = 100


class Backup(NamedTuple):
    old: float
    update: Update
    """The update of U. Its working has every action's sum, so as not to give away the best."""
    q: dict[str, Update]
    """Each action's sum, by its arrow or name. An exit has none."""
    rule: str
    """The working of U from the Q values, with {} for each."""


def backup_of(planner: Any, s: int) -> Backup:
    """The last sweep's update of a state. A policy's actions in a state are equally likely."""
    model, u = planner.setup.world.model, planner.seen_by(s)
    update = planner.read_backup(s, u).updates[0]
    if model.is_exit[s]:
        return Backup(u.item(s), update, {}, "")
    actions = [a for a in range(model.n_actions) if not planner.passive or planner.pi[s, a]]
    q = [_q(model, s, a, u) for a in actions]
    if planner.passive:
        words, rule = "the mean of", f"[ {' + '.join(['{}'] * len(q))} ] / {len(q)}"
    else:
        words, rule = "the largest of", f"max({', '.join(['{}'] * len(q))})"
    words, rule = (f"{words} these sums", rule) if q[1:] else ("this sum", "{}")
    words += ", with the last sweep's U" * (planner.order == "together")
    working = rule.format(*(each.working for each in q))
    numbers = tuple(number for each in q for number in each.numbers)
    read = tuple({s2: None for each in q for s2 in each.read})
    whole = Update(update.target, words, working, numbers, update.value, s, read)
    by_arrow = {model.arrow(a, s): each for a, each in zip(actions, q, strict=True)}
    return Backup(u.item(s), whole, by_arrow, rule)


def _q(model: Model, s: int, a: int, u: Floats) -> Update:
    """The reward and the chances are written out exactly, so only each U is left to fill in."""
    q = true_backup(model, s, np.eye(model.n_actions)[a], u)
    exactly = map(written, q.numbers[:1] + q.numbers[1::2])
    pieces = tuple(Piece.sign(next(exactly)) if p.symbol in ("R", "P") else p for p in q.pieces)
    working, target = "".join(piece.working for piece in pieces), model.entry("Q", s, a)
    return replace(q, target=target, working=working, numbers=q.numbers[2::2], pieces=pieces)


@dataclass(frozen=True)
class Sweeps:
    world: World
    spec: LearnerSpec
    seed: int
    rule: Sheet
    learner: Any
    """The planner as the sheet begins."""
    backups: list[tuple[int, Backup]]
    """The backups that change a value, each with the number of its sweep."""

    share_learned = 1


def work_sweeps(
    world: World, spec: LearnerSpec, seed: int, sweeps: int | None, moves: int | None, initial: Any
) -> Sweeps:
    """So many whole sweeps, or else so many updates, from the beginning."""
    check_size(world)
    world = spec.world_for(world)
    rule = rule_of(spec, start(world, spec).learner)
    run = start(world, spec, seed, initial=_drawn(world, seed) if initial is None else initial)
    planner: Any = run.learner
    planner.u[:] = [rounded(u, rule.decimals) for u in planner.u]
    first, backups = run.copy().learner, []
    last = min([sweeps or MOST_SWEEPS, *(change.after_trials for change in world.changes)])
    for pair in islice(_changes(planner, last, rule.decimals), MOST_UPDATES + 1):
        backups.append(pair)
        if sum(bool(backup.q) for _, backup in backups) == moves:
            break
    else:
        if len(backups) > MOST_UPDATES:
            raise InputError(f"{spec.name} makes over {MOST_UPDATES} updates; ask for fewer sweeps")
        if moves or not backups or last != sweeps:
            why = "the world changes" if world.changes else "its values settle"
            raise InputError(f"{spec.name} makes {counted(len(backups), 'update')} before {why}")
    return Sweeps(world, spec, seed, rule, first, backups)


def _drawn(world: World, seed: int) -> Floats | None:
    """Seed 0 starts from 0, as the books do. Any other gives its student values of their own."""
    model, luck = world.model, random.Random(seed)
    paid = [0, *model.averaged.reward[~model.is_exit].ravel(), *model.exit_utility]
    low, high = (min(paid), max(paid)) if any(paid) else (0, 1)
    u = [rounded(luck.uniform(low, high), STARTING_DECIMALS) for _ in range(model.n_states)]
    return np.where(model.is_exit, model.exit_utility, u) if seed else None


def _changes(planner: Any, sweeps: int, decimals: int) -> Iterator[tuple[int, Backup]]:
    """Each value is rounded as it is made, so that a sweep in place reads what a student has."""
    for sweep in range(1, sweeps + 1):
        planner.sweep()
        has_settled = True
        for s in range(planner.n_states):
            backup = backup_of(planner, s)
            planner.u[s] = rounded(backup.update.value, decimals)
            if planner.u[s] != backup.old:
                has_settled = False
                yield sweep, backup
        if has_settled:
            return
