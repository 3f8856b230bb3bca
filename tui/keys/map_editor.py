"""The editing mode: drawing on the map, undo, saving, and restoring drafts."""

import os
import re
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import localtime, strftime

from rl_core.errors import InputError, quoted
from rl_core.numbers import exact, parse_number
from rl_core.runs.learner_spec import parse_learner
from rl_core.worlds.changes import with_maps_of
from rl_core.worlds.files.world_file import load_world, parse_world
from rl_core.worlds.grid import FLOOR, WALL, Cell, Mark, cell_name, mark_text
from rl_core.worlds.policies import Policy
from rl_core.worlds.world import WORLD_SETTINGS, World
from tui.keys.saving import save_or_ask, toml_path
from tui.lab import map_edits
from tui.lab.lab import Lab
from tui.lab.prompts import Choice, Editor, MultipleChoice, Prompt
from tui.storage import drafts
from tui.storage.saving import world_toml, write_atomically

MAX_UNDO = 200


def open_editor(lab: Lab) -> None:
    lab.scenario.world.need_a_map("Editing")
    lab.layers = [Editor()]
    drafts.import_ahead()
    lab.change(cursor=_cursor(lab), driving=False, experiment=0)


def _cursor(lab: Lab) -> Cell:
    return lab.scenario.cursor or lab.scenario.world_now.first_start


def edit(lab: Lab, change: Callable[[World, Cell], World]) -> None:
    _take(lab, lab.revised(change(lab.scenario.world_now, _cursor(lab))))


def _take(lab: Lab, world: World) -> None:
    before = lab.scenario
    if world != before.world:
        # A copy, so that a compiled model is not kept alive with it.
        lab.undo = [*lab.undo[-MAX_UNDO:], replace(before, world=copy(before.world), before=None)]
        if not (before.edited or os.path.lexists(before.source)):
            world = replace(world, description=f"Edited from {world.name}", source="")
        lab.change(world=world, edited=True)


def undo(lab: Lab) -> None:
    if not lab.undo:
        raise InputError("There is nothing to undo.")
    before, now = lab.undo.pop(), lab.scenario
    was = before.world
    # Settings made since then stay, unless the policy is a drawing.
    named = isinstance(was.policy, str) and isinstance(now.world.policy, str)
    settings = {
        name: getattr(now.world, name) for name in WORLD_SETTINGS if named or name != "policy"
    }
    world = replace(was, name=now.world.name, **settings, changes=with_maps_of(now.world, was))
    saved_since = before.original is not now.original
    lab.change(
        world=world, cursor=before.cursor, pins=before.pins, edited=before.edited or saved_since
    )


def paint(lab: Lab, mark: Mark) -> None:
    """A wall painted on a wall takes it away."""
    edit(
        lab,
        lambda w, cell: map_edits.painted(w, cell, FLOOR if w[cell] == mark == WALL else mark),
    )


def turn_arrow(lab: Lab) -> None:
    """Turn the policy's arrow at the cursor, and show a passive learner, which follows it."""

    def turn(policy: Policy) -> None:
        edit(lab, lambda world, cell: map_edits.with_next_arrow(world, cell, policy))
        if not lab.scenario.learner.kind.passive:
            lab.set_learner(parse_learner("lms"))

    world = lab.scenario.world_now
    if isinstance(world.policy, str):
        lab.ask(partial(map_edits.arrows_of_the_policy, world), turn)
    else:
        turn(world.policy)


def ask_payoff(lab: Lab) -> None:
    mark = lab.scenario.world_now[_cursor(lab)]
    now = "+1" if isinstance(mark, str) else mark_text(mark)
    title = f"Exit at {cell_name(_cursor(lab))}"
    lab.layers.append(Prompt(title, "Its payoff", now, lambda text: paint(lab, parse_number(text))))


def ask_reward(lab: Lab) -> None:
    def answer(text: str) -> None:
        edit(lab, lambda world, cell: map_edits.with_reward(world, cell, parse_number(text)))

    special = lab.scenario.world_now.special(_cursor(lab))
    now = exact(special.reward) if special and special.reward is not None else ""
    title = f"Reward of {cell_name(_cursor(lab))}"
    lab.layers.append(Prompt(title, "Paid in place of the step reward", now, answer))


def ask_size(lab: Lab) -> None:
    def answer(text: str) -> None:
        size = re.fullmatch(r"(\d{1,9})\s*[x×X,\s]\s*(\d{1,9})", text)
        if not size:
            raise InputError(f"{quoted(text)} is not a size such as 6x4")
        if lab.from_now_on:
            raise InputError("the size cannot change during a run")
        _take(lab, map_edits.resized(lab.scenario.world, int(size[1]), int(size[2])))

    world = lab.scenario.world
    lab.layers.append(Prompt("Size", "Columns x rows", f"{world.width}x{world.height}", answer))


def ask_save(lab: Lab, then: Callable[[], object] = lambda: None) -> None:
    def save(path: Path) -> None:
        text = world_toml(lab.scenario.world, lab.scenario.source)
        world = parse_world(text, path.name)
        write_atomically(path, text)
        lab.change(
            source=str(path), legend="", original=world, world=world, edited=False, is_draft=False
        )
        lab.say(f"Saved {path}")
        then()

    def answer(text: str) -> None:
        save_or_ask(lab, toml_path(text), save, ask_again=lambda: ask_save(lab, then))

    source = lab.scenario.source
    suggestion = source if source.endswith(".toml") else "my-world.toml"
    lab.layers.append(Prompt("Save the world", "A file name", suggestion, answer))


def leave_world(lab: Lab, then: Callable[[], object]) -> None:
    """Do something that leaves this world, after asking about any unsaved edits."""
    if not lab.scenario.edited:
        then()
        return

    def discard() -> None:
        then()
        lab.drafts.discard()

    choices = [
        Choice("Save them", "", lambda: ask_save(lab, then), "s"),
        Choice("Discard them", "", discard, "d"),
        Choice("Go back", "", lambda: None, "n"),
    ]
    lab.layers.append(MultipleChoice("This world has unsaved edits", choices))


def offer_drafts(lab: Lab, left: list[Path] | None = None) -> None:
    """Offer the edits that a dropped connection left behind, newest first."""
    left = drafts.abandoned() if left is None else left
    if not left:
        return
    draft, name = left[0], drafts.world_name(left[0])

    def restore() -> None:
        world = replace(load_world(draft), name=name)
        lab.drafts.adopt(draft)
        scenario = lab.scenario.in_world(drafts.source_of(draft), world)
        lab.open(replace(scenario, edited=True, is_draft=True))
        open_editor(lab)

    def delete() -> None:
        lab.drafts.adopt(draft)
        lab.drafts.discard()
        offer_drafts(lab, left[1:])

    when = strftime("%d %b %H:%M", localtime(draft.stat().st_mtime))
    choices = [
        Choice("Restore them", "", restore, "y"),
        Choice("Not now", "they are kept", lambda: offer_drafts(lab, left[1:]), "n"),
        Choice("Delete them", "", delete, "x"),
    ]
    lab.layers.append(MultipleChoice(f"Unsaved edits to {name}, from {when}", choices))
