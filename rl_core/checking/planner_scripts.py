"""Judges a program that plans from `env.P` by the tables that it ends with."""

from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats, Weights, best_of, shares
from rl_core.explain.why_words import figure
from rl_core.recording.fitting import DISCOUNTS
from rl_core.recording.record import Record
from rl_core.recording.rule import Rule
from rl_core.recording.runs_found import NAMED_FOR_VALUES
from rl_core.runs.metrics import policy_loss
from rl_core.solver.solution import solve
from rl_core.worlds.world import World

PLANNERS = ("value-iteration", "policy-iteration")
NEAR = 0.02
"""The share of the largest value by which a Bellman equation may be out, in a table of values."""
UNSEEN = (
    "Its table was not learned from calls of step, so no rule can be read. "
    "If it was meant to solve the Bellman equations, it does not."
)
"""For what may be a learner that draws its own moves from P."""


class Plan(NamedTuple):
    table_name: str
    world: World
    rule: Rule
    arrows: Weights


def plans_in(record: Record, world: World) -> list[Plan]:
    """One for each table of values, and one for each policy, by the discount of the values."""
    tables = {
        facts["name"]: record.last_values(n)
        for n, facts in enumerate(record.tables)
        if facts["n_states"] == world.model.n_states
    }
    tables = {name: table for name, table in tables.items() if np.isfinite(table).all()}
    possible = {
        name: arrows
        for name, table in tables.items()
        if (arrows := _as_policy(table, world)) is not None
    }
    of_actions = {
        facts["name"]
        for facts in record.tables
        if "int" in facts["number_type"] and not NAMED_FOR_VALUES.search(facts["name"])
    }
    policies = {
        name: each
        for name, each in possible.items()
        if _is_no_values(tables[name], world, name in of_actions)
    }
    plans = [
        _of_values(name, tables[name], world, record, [*possible.values()])
        for name in sorted(tables, key=lambda name: (name in possible, tables[name].shape[1]))
        if name not in policies and np.ptp(tables[name])
    ]
    plans = [plan for plan in plans if plan.rule.names] or plans[:1]
    worlds = [plan.world for plan in plans if plan.rule.names] or [
        world.with_settings(discount=min(record.named_discounts, default=world.discount))
    ]
    need_not_be_best = plans and all(
        plan.rule.names == ("policy-evaluation",) or UNSEEN in plan.rule.remarks for plan in plans
    )
    for name, arrows in () if need_not_be_best else policies.items():
        then = min(worlds, key=lambda each: float(policy_loss(each, arrows[None])[0]))
        loss = float(policy_loss(then, arrows[None])[0])
        loses = f"loses {loss:.3g} at a discount of {then.discount:.6g}"
        if loss <= 1e-3 * abs(solve(then).u[then.model.starts]).mean():
            rule = Rule(PLANNERS, then.discount)
        elif any(_is_greedy_in(plan, arrows) for plan in plans if plan.rule.names == PLANNERS):
            remark = f"It {loses}, as its values have not quite converged."
            rule = Rule(PLANNERS, then.discount, remarks=(remark,))
        else:
            rule = Rule(mistakes=(f"It is not the best policy: it {loses}.",))
        plans.append(Plan(name, then, rule, arrows))
    return plans


def _is_greedy_in(plan: Plan, arrows: Weights) -> bool:
    return not ((arrows > 0) & (plan.arrows == 0))[~plan.world.model.is_exit].any()


def _as_policy(table: Floats, world: World) -> Weights | None:
    """If it could be a number for each state's action, or rows of chances."""
    model = world.model
    floor = table[~model.is_exit]
    if table.shape[1] == 1:
        if not np.isin(floor, np.arange(model.n_actions)).all():
            return None
        return np.asarray(np.arange(model.n_actions) == table.clip(0, model.n_actions - 1))
    is_chances = (floor >= 0).all() and np.allclose(floor.sum(axis=1), 1)
    return np.where(model.is_exit[:, None], 1.0, table) if is_chances else None


def _is_no_values(policy: Floats, world: World, is_of_actions: bool) -> bool:
    """A table of only 0 and 1 may as well be values, and even chances are where a policy starts."""
    distinct = len(np.unique(policy[~world.model.is_exit]))
    return distinct > (2 if policy.shape[1] == 1 and not is_of_actions else 1)


def _of_values(
    name: str, table: Floats, world: World, record: Record, policies: list[Weights]
) -> Plan:
    """The discount is that for which they best keep to the Bellman equations."""
    mdp, floor = world.model.averaged, solve(world).reachable & ~world.model.is_exit
    u = np.where(mdp.is_exit, 0, table.max(axis=1))
    backups = mdp.reward + DISCOUNTS[:, None, None] * mdp.expected(u[mdp.dest])
    by_action, least = backups, NEAR * abs(u[floor]).max()
    backups = backups.max(axis=2, keepdims=True) if table.shape[1] == 1 else backups
    gaps = abs(backups - table)[:, floor].max(axis=(1, 2))
    # A discount that it has in a variable wins, if it fits nearly as well as any.
    named = np.isin(DISCOUNTS, [*record.values_named("discount")])
    best = int(np.where(named & (gaps < 3 * gaps.min() + 1e-4 * abs(u).max()), -1, gaps).argmin())
    if is_out := gaps[best] > least or not DISCOUNTS[best]:  # one sweep looks like a discount of 0
        own = DISCOUNTS[named].item() if named.sum() == 1 else world.discount
        best = int(abs(DISCOUNTS - own).argmin())
    world = world.with_settings(discount=float(DISCOUNTS[best]))
    arrows = best_of(world.model.averaged.backup(u) if table.shape[1] == 1 else table)
    error = float(abs(u - solve(world).u)[floor].max())
    if is_out:  # these are not the best values, but they may be those of some policy
        for policy in [np.ones_like(arrows), *policies] if table.shape[1] == 1 else ():
            gaps = abs((by_action * shares(policy)).sum(axis=2) - u)[:, floor].max(axis=1)
            if gaps.min() <= least and gaps.argmin():
                discount = float(DISCOUNTS[gaps.argmin()])
                rule = Rule(("policy-evaluation",), discount)
                return Plan(name, world.with_settings(discount=discount), rule, policy)
        if table.shape[1] > 1 or "alpha" in record.notes:
            return Plan(name, world, Rule(remarks=(UNSEEN,)), arrows)
        mistake = "Its last table does not keep to the Bellman equations, at any discount"
        if table[mdp.is_exit].any():
            mistake += ": its exits are not worth 0, as when terminated is ignored."
        else:
            s = int((abs(backups[best] - table)[:, 0] * floor).argmax())
            values = f"from {figure(u[s])} to {figure(backups[best, s, 0])}"
            mistake += (
                f". At {world.discount:g}, a sweep would take {world.model.name(s)} {values}."
            )
        return Plan(name, world, Rule(mistakes=(mistake,)), arrows)
    remark = f"It is judged by its last table, whose values are within {error:.2g} of the best."
    return Plan(name, world, Rule(PLANNERS, world.discount, remarks=(remark,)), arrows)
