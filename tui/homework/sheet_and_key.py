"""What a question sheet and its key say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from rl_core.errors import printable
from rl_core.learners.parts.about import RETURN, Sheet
from rl_core.learners.parts.explanation import Update
from rl_core.learners.parts.step_size import Schedule, step_size_in
from rl_core.numbers import brief, fixed, written
from rl_core.worlds.grid import FLOOR, START, WALL, Cell, cell_name, mark_text
from rl_core.worlds.model import Model
from rl_core.worlds.world import World
from tui.homework.arithmetic import WORKING_DECIMALS, rounded, symbols_of, working
from tui.homework.blocks import Block, Equations, Heading, Map, Table, users_text
from tui.homework.exercise import Exercise, Step

# A sheet's tables of starting values, for the cells that its moves touch.

Columns = dict[str, Sequence[float]]
"""By heading, each with a number for every state."""


def step_sizes(exercise: Exercise) -> dict[str, object]:
    """The step sizes that the exercise's rule uses, by symbol."""
    return {
        symbol: step_size_in(getattr(exercise.learner, name))
        for symbol, name in (("α", "alpha"), ("β", "beta"))
        if any(symbol in equation for equation in exercise.rule.equations)
    }


def needs_counts(exercise: Exercise) -> bool:
    return any(isinstance(size, Schedule) for size in step_sizes(exercise).values())


def states_touched(exercise: Exercise) -> list[int]:
    """The states that the moves touch. An exit counts only if it is learned like any other cell."""
    touched = {step.move.s for step in exercise.steps}
    touched |= {step.move.s2 for step in exercise.steps if not step.ends_trial}
    return sorted(touched, key=exercise.world.model.cell)


def starting_tables(exercise: Exercise) -> Iterator[Table]:
    model, rule, learner = exercise.world.model, exercise.rule, exercise.learner
    states = states_touched(exercise)
    floor, exits = ([s for s in states if model.is_exit[s] == kind] for kind in (False, True))
    names = {**rule.values, **(rule.counts if needs_counts(exercise) else {})}
    if names.pop("w", None):
        yield from _weights_and_features(learner, model, states)
    by_state: Columns = {}
    at_exits: Columns = {}
    for name, symbol in names.items():
        table = getattr(learner, name)
        if not isinstance(table[0], list):
            by_state[f"{symbol}(s)"] = table
            continue
        columns = list(zip(*table, strict=True))
        for actions in dict.fromkeys(map(model.actions_in, floor)):
            alike = [s for s in floor if model.actions_in(s) == actions]
            heads = (f"{symbol}(s,{model.arrow(a, alike[0])})" for a in range(len(actions)))
            yield from _table(model, alike, dict(zip(heads, columns, strict=True)))
        if symbol != "θ":  # an exit's one action needs no preference
            at_exits[f"{symbol}(s,exit)"] = columns[0]
    yield from _table(model, exits, at_exits)
    yield from _table(model, states, by_state)


def _table(model: Model, states: list[int], columns: Columns) -> Iterator[Table]:
    if states and columns:
        rows = [[model.name(s), *(written(c[s]) for c in columns.values())] for s in states]
        yield Table(["s", *columns], rows)


def _weights_and_features(learner: Any, model: Model, states: list[int]) -> Iterator[Table]:
    """A linear Q learner has the same features for each action, and names weights `x,↑`."""
    x, weights = learner.x, learner.read_weights()
    endings = [""] if learner.passive else [f",{model.arrow(a)}" for a in range(model.n_actions)]
    features = {
        s: {x.name(i).removesuffix(endings[0]): x_i for i, x_i in x[s * len(endings)]}
        for s in states
    }
    names = dict.fromkeys(name for of_state in features.values() for name in of_state)
    for own in dict.fromkeys((tuple(endings), ("",))):  # an exit's weight belongs to no arrow
        held = [name for name in names if name + own[0] in weights]
        rows = [[name, *(written(weights[name + ending]) for ending in own)] for name in held]
        if rows:
            yield Table(["i", *(f"w[i{ending}]" for ending in own)], rows)
    yield Table(
        ["s", "Features x_i(s) that are not 0"],
        [
            [model.name(s), "; ".join(f"{i}: {written(x_i)}" for i, x_i in features[s].items())]
            for s in states
        ],
    )


# For the key: the working of any numbers in an update that are not on the sheet.


def asides(exercise: Exercise, number: int, update: Update) -> Iterator[str]:
    """Extra lines of working for an update of move `number`, counted from 1."""
    step, sizes = exercise.steps[number - 1], step_sizes(exercise)
    if RETURN in exercise.rule.equations and update is step.updates[0]:
        yield from _returns(exercise, number)
    for symbol, value in zip(symbols_of(update), update.numbers, strict=True):
        if isinstance(size := sizes.get(symbol), Schedule):
            yield f"{size.when(value)}, so {symbol} = {written(value)}"
        elif symbol.startswith("Σ π"):
            pairs = zip(step.before.pi(step.move.s2), step.before.q[step.move.s2], strict=True)
            yield f"{symbol} = {' + '.join(_product(p, q) for p, q in pairs if p)}"


def _returns(exercise: Exercise, last: int) -> Iterator[str]:
    """The return G of every move in the trial, as even an uncounted visit passes its G on."""
    *earlier, ending = exercise.steps[:last]
    trial = [ending, *takewhile(lambda step: not step.ends_trial, reversed(earlier))]
    gamma, g = exercise.world.discount, ending.worth_at_the_end or 0.0
    for back, step in enumerate(trial):
        working = f"{written(step.move.reward)} + {_product(gamma, g)}"
        g = step.move.reward + gamma * g
        yield f"G of move {last - back} = {working} = {brief(g, WORKING_DECIMALS)}"


def _product(share: float, value: float) -> str:
    left, right = (brief(number, WORKING_DECIMALS) for number in (share, value))
    return f"{left} × ({right})" if value < 0 else f"{left} × {right}"


# The pages.

ROOM_FOR_ANSWERS = 20
MOST_OUTCOMES = 20


def sheet(exercise: Exercise) -> list[Block]:
    rows = [[str(number), update.target, "", ""] for number, update in _numbered(exercise)]
    answers = Table(["Move", "Entry", "Working", "New value"], rows, wide=2, to_fill_in=True)
    return _page(exercise, "sheet", "Your answers", answers)


def key(exercise: Exercise) -> list[Block]:
    """The answer key. It repeats the question, so that a marker needs nothing else."""
    decimals = exercise.rule.decimals
    rows = [
        [
            str(number),
            update.target,
            "\n".join([*asides(exercise, number, update), update.symbols, f"= {working(update)}"]),
            fixed(rounded(update.value, decimals), decimals),
        ]
        for number, update in _numbered(exercise)
    ]
    answers = Table(["Move", "Entry", "Working", "New value"], rows, wide=2)
    return _page(exercise, "key to sheet", "Answers", answers)


def _page(exercise: Exercise, title: str, heading: str, answers: Table) -> list[Block]:
    blocks = [
        Heading(f"{exercise.spec.title}: {title} {exercise.seed}", is_title=True),
        *_question(exercise),
        Heading(heading, room=ROOM_FOR_ANSWERS),
        _rounding(exercise),
        answers,
    ]
    return _with_names_as_text(blocks, exercise.world.model)


def _with_names_as_text(blocks: list[Block], model: Model) -> list[Block]:
    """Names reach tables inside equations. Those that could pass for markup are marked as text."""
    names = {*model.names.values(), *model.actions}.union(*model.own_actions.values())
    risky = sorted((name for name in names if not name.isalnum()), key=len, reverse=True)
    if model.has_map or not risky:
        return blocks
    pattern = re.compile("|".join(map(re.escape, risky)))

    def marked(row: list[str]) -> list[str]:
        return [pattern.sub(lambda name: users_text(name[0]), text) for text in row]

    return [
        replace(block, head=marked(block.head), rows=[*map(marked, block.rows)])
        if isinstance(block, Table)
        else block
        for block in blocks
    ]


def _numbered(exercise: Exercise) -> Iterator[tuple[int, Update]]:
    for number, step in enumerate(exercise.steps, 1):
        for update in step.updates:
            yield number, update


def _question(exercise: Exercise) -> Iterator[Block]:
    yield from _world(exercise.world, exercise.learner.passive)
    yield from _rule(exercise)
    yield Heading("Starting values")
    yield from starting_tables(exercise)
    yield from _moves(exercise)


def _world(world: World, follows_policy: bool) -> Iterator[Block]:
    yield users_text(
        printable(f"The world is {world.name}. {world.description}".rstrip(". ") + ".")
    )
    settings = world.heading.rpartition(": ")[2].split(", ")
    relevant = (each for each in settings if follows_policy or not each.startswith("policy"))
    picture, said = _map(world) if world.has_map else _outcomes(world.model)
    yield from picture
    yield " ".join([*said, f"Settings: {', '.join(relevant)}."])


def _outcomes(model: Model) -> tuple[list[Block], list[str]]:
    """In place of a map, where there is room: all that each action may do."""
    rows = [
        [model.name(s), model.arrow(a, s), model.name(s2), written(chance), written(r)]
        for s in range(model.n_states)
        for a in range(0 if model.is_exit[s] else model.n_actions)
        for chance, s2, r in model.averaged.outcomes(s, a)
    ]
    if len(rows) > MOST_OUTCOMES:
        return [], [f"It has {model.n_states:,} states."]
    exits = [users_text(model.name(s)) for s in range(model.n_states) if model.is_exit[s]]
    said = [f"A trial ends in {' or '.join(exits)}."] * bool(exits)
    return [Table(["s", "a", "s'", "Chance", "r"], rows)], said


def _map(world: World) -> tuple[list[Block], list[str]]:
    def text(cell: Cell) -> str:
        mark = "" if world[cell] == FLOOR else mark_text(world[cell])
        return f"{world.letter_at.get(cell, '')} {mark}".strip()

    xs, ys = range(1, world.width + 1), range(world.height, 0, -1)
    said = ["Cells are (x,y), from (1,1) at the bottom left."]
    said += [
        f"{letter} is {cell_name(cell)}."
        for letter, cell in world.cell_names.items()
        if letter != START and letter.isascii()
    ]
    said += ["S is a start."] * (START in world.marks) + ["# is a wall."] * (WALL in world.marks)
    said += ["A number is an exit's payoff."] * bool(world.model.is_exit.any())
    for letter, special in world.cells.items():
        if letter in world.marks:
            then = f", and jumps to {cell_name(special.jump_to)}" if special.jump_to else ""
            then += ", and sends the agent back to the start" * special.back_to_start
            then += ", and has outcomes of its own" * bool(special.outcomes)
            said.append(f"{letter} pays {written(world.reward_of(special))}{then}.")
    if any(world.wind):
        said.append(f"The wind in each column is {', '.join(map(str, world.wind))}, upward.")
    return [Map([[text((x, y)) for x in xs] for y in ys])], said


def _rule(exercise: Exercise) -> Iterator[Block]:
    rule = exercise.rule
    yield Heading("The rule")
    yield Equations(rule.equations)
    numbers = [f"γ = {written(exercise.world.discount)}"]
    numbers += [f"{symbol} = {_step_size(size)}" for symbol, size in step_sizes(exercise).items()]
    said = [
        f"{', '.join(numbers)}.",
        rule.counting if needs_counts(exercise) else "",
        rule.words,
    ]
    yield " ".join(filter(None, said))


def _step_size(size: Any) -> str:
    return str(size).replace("*", "×") if isinstance(size, Schedule) else written(size)


def _moves(exercise: Exercise) -> Iterator[Block]:
    model, steps = exercise.world.model, exercise.steps
    yield Heading("The moves")
    said = "A trial begins with move 1. In s, the agent chooses a, is paid r, and lands in s'."
    if model.is_exit[states_touched(exercise)].any():
        said += " An exit is learned like any other cell, and its one action is called exit."
    if any(step.ends_trial for step in steps):
        said += (
            " Where a trial ends, the worth of s' stands in the rule for its U or Q, or for G'."
            " The next move then begins a new trial."
        )
    yield said
    rows = [
        [str(number), *_s_a_r_s(step, model), " ".join(_notes(step, model, exercise.rule))]
        for number, step in enumerate(steps, 1)
    ]
    head = ["Move", "s", "a", "r", "s'", "Then"]
    if any(row[-1] for row in rows):
        yield Table(head, rows, wide=len(head) - 1)
    else:
        yield Table(head[:-1], [row[:-1] for row in rows])


def _s_a_r_s(step: Step, model: Model) -> list[str]:
    move = step.move
    if model.is_exit[move.s] or move.action is None:
        return [model.name(move.s), "exit", written(move.reward), "end"]
    action = model.arrow(move.action, move.s)
    return [model.name(move.s), action, written(move.reward), model.name(move.s2)]


def _notes(step: Step, model: Model, rule: Sheet) -> Iterator[str]:
    """The rest of what happened, and any luck of the learner's own."""
    move = step.move
    if step.worth_at_the_end is not None:
        yield f"The trial ends; s' is worth {written(step.worth_at_the_end)}."
    if rule.picks_a_table:
        table = step.updates[0].target[:2]
        yield f"{table} learns."
        row = getattr(step.before, table.lower())[move.s2]
        read = [p.symbol for p in step.updates[0].pieces if p.read and table not in p.symbol]
        chosen = model.action_named("".join(read), move.s2)
        if chosen is not None and row.count(max(row)) > 1:
            yield f"The tie goes to {model.arrow(chosen, move.s2)}."
    if rule.replays and (replays := getattr(step.after, rule.replays)):
        yield (
            "It replays (s a r s'): "
            + "; ".join(_replay(step, model, *each) for each in replays)
            + "."
        )


def _replay(step: Step, model: Model, s: int, a: int, r: float, s2: int) -> str:
    """A remembered reward includes what its exit is worth."""
    action = "exit" if model.is_exit[s] else model.arrow(a, s)
    there = "end" if step.after.is_exit(s2) else model.name(s2)
    return f"{model.name(s)} {action} {written(r)} {there}"


def _rounding(exercise: Exercise) -> str:
    said = (
        f"Give each new value to {exercise.rule.decimals} decimals, rounding a half away from "
        "zero. Later moves use the rounded value."
    )
    if any(len(step.updates) > 1 for step in exercise.steps):
        said += " Among the rows of one move, keep every digit."
    return said
