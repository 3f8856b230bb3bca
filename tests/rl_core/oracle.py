"""A slow solver in exact fractions, written from the rules of the world file and nothing else."""

from fractions import Fraction
from functools import cache

STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0), "stay": (0, 0)}
STEPS |= {f"{a}-{b}": (STEPS[b][0], STEPS[a][1]) for a in ("up", "down") for b in ("left", "right")}
NEARLY_ONE = 1 - Fraction(1, 10**120)


@cache
def typed(number):
    """0.1 is a tenth, and not the float nearest to it."""
    return Fraction(repr(float(number)))


def outcome(world, cell, step, gust=0):
    special = world.special(cell)
    if special and special.jump_to:
        return special.jump_to, special.reward
    wind = world.wind[cell[0] - 1] if world.wind else 0
    wind += gust if wind else 0
    x = min(max(cell[0] + step[0], 1), world.width)
    target = (x, min(max(cell[1] + step[1] + wind, 1), world.height))
    target = cell if world[target] == "#" else target
    entered = world.special(target)
    if entered and entered.back_to_start:
        return next(c for c in world if world[c] == "S"), entered.reward
    if target == cell and world.bump_reward is not None and (step != (0, 0) or wind):
        return cell, world.bump_reward
    return target, reward_for(world, cell, target)


def reward_for(world, cell, target):
    paying = cell if world.rewards == "leaving" else target
    special = world.special(paying)
    if not isinstance(world[paying], str):
        return world[paying]
    is_own = special and special.reward is not None and not special.jump_to
    return special.reward if is_own else world.step_reward


def outcomes(world, cell, action):
    """Each (chance, cell, mean reward)."""
    special = world.special(cell)
    if own := [o for o in (special.outcomes if special else ()) if o.action == action]:
        usual = [
            (o.to, reward_for(world, cell, o.to)) if o.to else outcome(world, cell, STEPS[o.move])
            for o in own
        ]
        return [
            (typed(o.chance), target, reward if o.reward is None else o.reward)
            for o, (target, reward) in zip(own, usual, strict=True)
        ]
    (dx, dy), noise = STEPS[action], typed(world.noise)
    astray = {
        "sideways": [(dy, -dx), (-dy, dx)],
        "any": [STEPS[other] for other in world.actions if other != action] or [(dx, dy)],
        "back": [(-dx, -dy)],
        "stay": [(0, 0)],
    }[world.slips]
    ways = [((dx, dy), 1 - noise), *((step, noise / len(astray)) for step in astray)]
    gusts = (-1, 0, 1) if world.gusts else (0,)
    return [
        (chance / len(gusts), *outcome(world, cell, step, gust))
        for step, chance in ways
        for gust in gusts
    ]


def evaluate(world, policy):
    """`policy` maps each floor cell to its equally likely actions."""
    gamma = min(typed(world.discount), NEARLY_ONE)
    cells = [cell for cell in world if world.can_stand(world[cell])]
    rows = [[Fraction(int(cell == other)) for other in [*cells, None]] for cell in cells]
    for cell, row in zip(cells, rows, strict=True):
        if cell not in policy:
            row[-1] = typed(world[cell]) * (world.rewards == "leaving")
        for action in policy.get(cell, ()):
            for chance, target, reward in outcomes(world, cell, action):
                row[cells.index(target)] -= gamma * chance / len(policy[cell])
                row[-1] += typed(reward) * chance / len(policy[cell])
    for i in range(len(rows)):
        # Most entries are 0, and arithmetic on fractions is slow even then.
        pivot = rows[i] = [value and value / rows[i][i] for value in rows[i]]
        for j, row in enumerate(rows):
            if j != i and row[i]:
                rows[j] = [a - row[i] * b if b else a for a, b in zip(row, pivot, strict=True)]
    return {cell: row[-1] for cell, row in zip(cells, rows, strict=True)}


def optimum(world):
    gamma = min(typed(world.discount), NEARLY_ONE)
    policy = {cell: world.actions[:1] for cell in world if world.is_floor(world[cell])}
    ways = {(cell, a): outcomes(world, cell, a) for cell in policy for a in world.actions}
    while True:
        u, stable = evaluate(world, policy), True
        onward = {cell: gamma * value for cell, value in u.items()}
        for (cell, action), leads_to in ways.items():
            if sum(p * (typed(r) + onward[to]) for p, to, r in leads_to) > u[cell]:
                policy[cell], stable = (action,), False
        if stable:
            return u


def as_float(value):
    return float(value) if abs(value) < 10**60 else float("inf") * (1 if value > 0 else -1)
