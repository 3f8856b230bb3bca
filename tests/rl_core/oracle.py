"""A slow solver in exact fractions, written from the rules of the world file and nothing else."""

from fractions import Fraction

STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}
NEARLY_ONE = 1 - Fraction(1, 10**120)


def typed(number):
    """0.1 is a tenth, and not the float nearest to it."""
    return Fraction(repr(float(number)))


def outcome(world, cell, step):
    special = world.special(cell)
    if special and special.jump_to:
        return special.jump_to, special.reward
    x = min(max(cell[0] + step[0], 1), world.width)
    y = cell[1] + step[1] + (world.wind[cell[0] - 1] if world.wind else 0)
    target = (x, min(max(y, 1), world.height))
    target = cell if world[target] == "#" else target
    entered = world.special(target)
    if entered and entered.back_to_start:
        return next(c for c in world if world[c] == "S"), entered.reward
    if target == cell and world.bump_reward is not None:
        return cell, world.bump_reward
    if world.rewards == "leaving":
        return target, special.reward if special else world.step_reward
    if not isinstance(world[target], str):
        return target, world[target]
    return target, entered.reward if entered and not entered.jump_to else world.step_reward


def outcomes(world, cell, action):
    (dx, dy), noise = STEPS[action], typed(world.noise)
    ways = (((dx, dy), 1 - noise), ((dy, dx), noise / 2), ((-dy, -dx), noise / 2))
    return [(chance, *outcome(world, cell, step)) for step, chance in ways]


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
        pivot = rows[i] = [value / rows[i][i] for value in rows[i]]
        for j, row in enumerate(rows):
            if j != i and row[i]:
                rows[j] = [a - row[i] * b for a, b in zip(row, pivot, strict=True)]
    return {cell: row[-1] for cell, row in zip(cells, rows, strict=True)}


def optimum(world):
    gamma = min(typed(world.discount), NEARLY_ONE)
    policy = {cell: world.actions[:1] for cell in world if world.is_floor(world[cell])}
    while True:
        u, stable = evaluate(world, policy), True
        for cell in policy:
            for action in world.actions:
                q = sum(
                    p * (typed(r) + gamma * u[to]) for p, to, r in outcomes(world, cell, action)
                )
                if q > u[cell]:
                    policy[cell], stable = (action,), False
        if stable:
            return u


def as_float(value):
    return float(value) if abs(value) < 10**60 else float("inf") * (1 if value > 0 else -1)
