"""What a question sheet and its key say."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

from rl_core.errors import printable
from rl_core.learners.parts.about import RETURN, Sheet
from rl_core.learners.parts.explanation import Update
from rl_core.learners.parts.step_size import Schedule, step_size_in
from rl_core.numbers import brief, fixed, written
from rl_core.worlds.grid import DIRECTIONS, FLOOR, START, WALL, Cell, cell_name, mark_text
from rl_core.worlds.model import Model
from rl_core.worlds.world import World
from tui.homework.arithmetic import WORKING_DECIMALS, rounded, symbols_of, working
from tui.homework.blocks import (
    Block,
    Equations,
    Heading,
    Map,
    Table,
    set_out,
    users_text,
    with_texts,
)
from tui.homework.exercise import Exercise, Step
from tui.homework.sweeps import Sweeps
from tui.render import words

# A sheet's tables of starting values, for the cells that its moves touch.

Columns = dict[str, Sequence[float]]
"""A table's columns by their headings, each with a number for every state."""


def _step_sizes(exercise: Exercise) -> dict[str, object]:
    """The step sizes that the exercise's rule uses, by symbol."""
    return {
        symbol: step_size_in(getattr(exercise.learner, name))
        for symbol, name in (("α", "alpha"), ("β", "beta"))
        if any(symbol in equation for equation in exercise.rule.equations)
    }


def _needs_counts(exercise: Exercise) -> bool:
    return any(isinstance(size, Schedule) for size in _step_sizes(exercise).values())


def _states_touched(exercise: Exercise) -> list[int]:
    """The states that the moves touch. An exit counts only if it is learned like any other cell."""
    touched = {step.move.s for step in exercise.steps}
    touched |= {step.move.s2 for step in exercise.steps if not step.ends_trial}
    return sorted(touched, key=exercise.world.model.cell)


def _starting_tables(exercise: Exercise) -> Iterator[Table]:
    model, rule, learner = exercise.world.model, exercise.rule, exercise.learner
    states = _states_touched(exercise)
    floor, exits = ([s for s in states if model.is_exit[s] == kind] for kind in (False, True))
    names = {**rule.values, **(rule.counts if _needs_counts(exercise) else {})}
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
        rows = [[model.symbol(s), *(written(c[s]) for c in columns.values())] for s in states]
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
            [model.symbol(s), "; ".join(f"{i}: {written(x_i)}" for i, x_i in features[s].items())]
            for s in states
        ],
    )


# For the key: the working of any numbers in an update that are not on the sheet.


def _asides(exercise: Exercise, number: int, update: Update) -> Iterator[str]:
    """Extra lines of working for an update of move `number`, counted from 1."""
    step, sizes = exercise.steps[number - 1], _step_sizes(exercise)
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


def pages(exercise: Exercise | Sweeps) -> tuple[list[Block], list[Block]]:
    """The sheet and its key. The key repeats the question, so that a marker needs nothing else."""
    question = [
        *(_question_of_sweeps(exercise) if isinstance(exercise, Sweeps) else _question(exercise))
    ]

    def page(title: str, heading: str, answers: Table) -> list[Block]:
        blocks = [
            Heading(f"{exercise.spec.title}: {title} {exercise.seed}", is_title=True),
            *question,
            Heading(heading, room=ROOM_FOR_ANSWERS),
            _rounding(exercise),
            answers,
        ]
        blocks = _with_names_as_text(blocks, exercise.world.model)
        return [with_texts(b, lambda text: set_out(text, words.said, users_text)) for b in blocks]

    answers = _answers(exercise)
    blank = replace(answers, rows=[[*row[:2], "", ""] for row in answers.rows], to_fill_in=True)
    return page("sheet", "Your answers", blank), page("key to sheet", "Answers", answers)


def _answers(exercise: Exercise | Sweeps) -> Table:
    decimals = exercise.rule.decimals
    rows = [
        [str(n), update.target, "\n".join(lines), fixed(rounded(update.value, decimals), decimals)]
        for n, update, lines in _workings(exercise)
    ]
    unit = "Sweep" if isinstance(exercise, Sweeps) else "Move"
    return Table([unit, "Entry", "Working", "New value"], rows, wide=2)


def _with_names_as_text(blocks: list[Block], model: Model) -> list[Block]:
    """Names reach tables inside equations. Those that could pass for markup are marked as text."""
    names = {*model.names.values(), *model.actions}.union(*model.own_actions.values())
    risky = sorted((name for name in names if not name.isalnum()), key=len, reverse=True)
    if model.has_map or not risky:
        return blocks
    pattern = re.compile("|".join(map(re.escape, risky)))
    marked = partial(pattern.sub, lambda name: users_text(name[0]))
    return [with_texts(block, marked) if isinstance(block, Table) else block for block in blocks]


def _workings(exercise: Exercise | Sweeps) -> Iterator[tuple[int, Update, list[str]]]:
    """Each update, with the number of its move or sweep, and its lines in the key."""
    if isinstance(exercise, Sweeps):
        for number, backup in exercise.backups:
            values = [brief(q.value, WORKING_DECIMALS) for q in backup.q.values()]
            lines = [
                f"{q.target} = {working(q)} = {v}"
                for q, v in zip(backup.q.values(), values, strict=True)
            ]
            last = backup.rule.format(*values).replace("+ -", "- ") or backup.update.rule
            yield number, backup.update, [*lines, last] if len(lines) != 1 else lines
        return
    for number, step in enumerate(exercise.steps, 1):
        for update in step.updates:
            lines = [*_asides(exercise, number, update), update.symbols, f"= {working(update)}"]
            yield number, update, lines


def _question(exercise: Exercise) -> Iterator[Block]:
    yield from _world(exercise.world, exercise.learner.passive)
    yield from _rule(exercise)
    yield Heading("Starting values")
    yield from _starting_tables(exercise)
    yield from _moves(exercise)


def _question_of_sweeps(sweeps: Sweeps) -> Iterator[Block]:
    world, planner, model = sweeps.world, sweeps.learner, sweeps.world.model
    updates = [backup.update for _, backup in sweeps.backups]
    updated = sorted({u.written for u in updates if u.written is not None and u.read})
    yield from _world(world, planner.passive, has_chances=False)
    yield Heading("Where actions lead")
    yield _plain_moves(world) or _chances(model, updated)
    if planner.passive and world.policy == "random":
        yield "The policy π takes every action with the same chance."
    elif planner.passive:
        yield "The policy π takes these actions. Where there are several, they are equally likely."
        yield _by_state(world, "π(s)", {s: model.arrows(planner.pi[s], s) for s in updated})
    yield Heading("The rule")
    yield Equations(sweeps.rule.equations)
    at_exits = "its payoff" if model.exit_utility.any() else "0"
    exits = f" A sweep sets an exit's U to {at_exits}." * bool(model.is_exit.any())
    yield f"γ = {written(world.discount)}. {sweeps.rule.words}{exits}"
    yield Heading("Starting values")
    if len(set(planner.u)) == 1:
        yield f"Every U is {written(planner.u[0])}."
    else:
        read = sorted({*updated, *(s for update in updates for s in update.read)})
        yield _by_state(world, "U(s)", {s: written(planner.u[s]) for s in read})


def _by_state(world: World, head: str, texts: dict[int, str]) -> Block:
    if not world.has_map:
        return Table(["s", head], [[world.model.symbol(s), text] for s, text in texts.items()])
    rows = world.model.state_at.tolist()
    return Map([[texts.get(s, WALL * (s < 0)) for s in row] for row in rows])


def _plain_moves(world: World) -> str:
    """How moves work in a plain grid, in words. Empty if the world needs a table for that."""
    has_more = any(world.wind) or world.marks & {*world.cells} or world.bump_reward is not None
    slips_oddly = world.noise and (world.slips != "sideways" or {*world.actions} != {*DIRECTIONS})
    if has_more or slips_oddly or not (world.has_map and {*world.actions} <= {*DIRECTIONS}):
        return ""
    chances = (
        f" with chance {written(1 - world.noise)}, and to each side with {written(world.noise / 2)}"
    )
    return (
        f"The actions are {' '.join(map(world.model.arrow, range(len(world.actions))))}. A move "
        f"goes as meant{chances * bool(world.noise)}. Into a wall or an edge, it stays put. "
        f"It pays {written(world.step_reward)}"
        + (", or the payoff of an exit that it enters." if world.rewards == "entering" else ".")
    )


def _world(world: World, follows_policy: bool, has_chances: bool = True) -> Iterator[Block]:
    yield users_text(
        printable(f"The world is {world.name}. {words.said(world.description)}".rstrip(". ") + ".")
    )
    settings = world.heading.rpartition(": ")[2].split(", ")
    relevant = (each for each in settings if follows_policy or not each.startswith("policy"))
    picture, said = _map(world) if world.has_map else _outcomes(world.model, has_chances)
    yield from picture
    yield " ".join([*said, f"Settings: {', '.join(relevant)}."])


def _chances(model: Model, states: Iterable[int]) -> Table:
    rows = [
        [model.symbol(s), model.arrow(a, s), model.symbol(s2), written(chance), written(r)]
        for s in states
        for a in range(0 if model.is_exit[s] else model.n_actions)
        for chance, s2, r in model.averaged.outcomes(s, a)
    ]
    return Table(["s", "a", "s'", "Chance", "r"], rows)


def _outcomes(model: Model, has_chances: bool) -> tuple[list[Block], list[str]]:
    """For a world without a map: a table of all its outcomes, if that is short, and remarks."""
    table = _chances(model, range(model.n_states))
    if len(table.rows) > MOST_OUTCOMES:
        return [], [f"It has {model.n_states:,} states."]
    exits = [users_text(model.symbol(s)) for s in range(model.n_states) if model.is_exit[s]]
    said = [f"A trial ends in {' or '.join(exits)}."] * bool(exits)
    return [table] if has_chances else [], said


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
    numbers += [f"{symbol} = {_step_size(size)}" for symbol, size in _step_sizes(exercise).items()]
    said = [
        f"{', '.join(numbers)}.",
        rule.counting if _needs_counts(exercise) else "",
        exercise.world.worded(rule.words),
    ]
    yield " ".join(filter(None, said))


def _step_size(size: Any) -> str:
    return str(size).replace("*", "×") if isinstance(size, Schedule) else written(size)


def _moves(exercise: Exercise) -> Iterator[Block]:
    model, steps = exercise.world.model, exercise.steps
    yield Heading("The moves")
    chooses = " chooses a," * any(step.move.action is not None for step in steps)
    where = ", though not at the start" * (steps[0].move.s not in model.starts)
    said = (
        f"A trial begins with move 1{where}. In s, the agent{chooses} is paid r, and lands in s'."
    )
    if model.is_exit[_states_touched(exercise)].any():
        said += model.worded(
            " An exit is learned like any other cell, and its one action is called exit."
        )
    if any(step.ends_trial for step in steps):
        or_g = ", or for G'" * (RETURN in exercise.rule.equations)
        said += (
            f" Where a trial ends, the worth of s' stands in the rule for its U or Q{or_g}."
            " The next move then begins a new trial."
        )
    yield said
    rows = [
        [str(number), *_s_a_r_s(step, model), " ".join(_notes(step, model, exercise.rule))]
        for number, step in enumerate(steps, 1)
    ]
    columns = zip(["Move", "s", "a", "r", "s'", "Then"], *rows, strict=True)
    head, *rows = map(list, zip(*(column for column in columns if any(column[1:])), strict=True))
    yield Table(head, rows, wide=len(head) - 1 if head[-1] == "Then" else None)


def _s_a_r_s(step: Step, model: Model) -> list[str]:
    move = step.move
    if model.is_exit[move.s]:
        return [model.symbol(move.s), "exit", written(move.reward), "end"]
    action = "" if move.action is None else model.arrow(move.action, move.s)
    return [model.symbol(move.s), action, written(move.reward), model.symbol(move.s2)]


def _notes(step: Step, model: Model, rule: Sheet) -> Iterator[str]:
    """The rest of what happened, and any luck of the learner's own."""
    move = step.move
    if step.worth_at_the_end is not None:
        yield f"The trial ends; s' is worth {written(step.worth_at_the_end)}."
    if step.is_cut_off:
        yield "The trial breaks off here; s' keeps its values."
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
    there = "end" if step.after.is_exit(s2) else model.symbol(s2)
    return f"{model.symbol(s)} {action} {written(r)} {there}"


def _rounding(exercise: Exercise | Sweeps) -> str:
    said = (
        f"Give each new value to {exercise.rule.decimals} decimals, rounding a half away from "
        "zero. Later moves use the rounded value."
    )
    if isinstance(exercise, Sweeps):
        return said.replace("moves", "updates") + " An update that changes nothing has no row."
    if any(len(step.updates) > 1 for step in exercise.steps):
        said += " Among the rows of one move, keep every digit."
    return said
