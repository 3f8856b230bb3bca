"""What a question sheet and its key say."""

from collections.abc import Iterator
from typing import Any

from rl_core.errors import printable
from rl_core.learning.about import Sheet
from rl_core.learning.explanation import Update
from rl_core.learning.step_size import Schedule
from rl_core.numbers import fixed, written
from rl_core.worlds.directions import ARROW_OF, cell_name
from rl_core.worlds.marks import FLOOR, START, WALL, mark_text
from rl_core.worlds.model import Model
from rl_core.worlds.world import World
from tui.homework.arithmetic import rounded, working
from tui.homework.asides import asides
from tui.homework.blocks import Block, Equations, Heading, Map, Table, UsersText
from tui.homework.exercise import Exercise, Step
from tui.homework.starting_values import needs_counts, starting_tables, states_touched, step_sizes

ROOM_FOR_ANSWERS = 20


def sheet(exercise: Exercise) -> list[Block]:
    rows = [[str(number), update.target, "", ""] for number, update in _numbered(exercise)]
    answers = Table(["Move", "Entry", "Working", "New value"], rows, wide=2, to_fill_in=True)
    return [
        Heading(f"{exercise.spec.title}: sheet {exercise.seed}", is_title=True),
        *_question(exercise),
        Heading("Your answers", room=ROOM_FOR_ANSWERS),
        _rounding(exercise),
        answers,
    ]


def key(exercise: Exercise) -> list[Block]:
    """With the question again, so that a marker needs only this."""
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
    return [
        Heading(f"{exercise.spec.title}: key to sheet {exercise.seed}", is_title=True),
        *_question(exercise),
        Heading("Answers", room=ROOM_FOR_ANSWERS),
        _rounding(exercise),
        Table(["Move", "Entry", "Working", "New value"], rows, wide=2),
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
    yield UsersText(printable(f"The world is {world.name}. {world.description}".rstrip(". ") + "."))
    yield Map([[UsersText(mark_text(m)) if m != FLOOR else "" for m in row] for row in world.grid])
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
    settings = world.heading.rpartition(": ")[2].split(", ")
    relevant = (each for each in settings if follows_policy or not each.startswith("policy"))
    said.append(f"Settings: {', '.join(relevant)}.")
    yield " ".join(said)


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
    if isinstance(size, Schedule):
        return f"{written(size.a)}/{f'({written(size.b)}+n)' if size.b else 'n'}"
    return written(size)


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
    return [model.name(move.s), model.arrow(move.action), written(move.reward), model.name(move.s2)]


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
        chosen = [arrow for arrow in ARROW_OF.values() if arrow in "".join(read)]
        if chosen and row.count(max(row)) > 1:
            yield f"The tie goes to {chosen[0]}."
    if rule.replays and (replays := getattr(step.after, rule.replays)):
        yield (
            "It replays (s a r s'): "
            + "; ".join(_replay(step, model, *each) for each in replays)
            + "."
        )


def _replay(step: Step, model: Model, s: int, a: int, r: float, s2: int) -> str:
    """A remembered reward includes what its exit is worth."""
    action = "exit" if model.is_exit[s] else model.arrow(a)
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
