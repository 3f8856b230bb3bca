"""The flags that describe a screen, for the command line and for the stops of a tour."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from rl_core import load_utilities, load_world
from rl_core.errors import InputError, located, spelled
from rl_core.experiments.varying import parse_varied
from rl_core.runs.learner_spec import parse_learner
from rl_core.worlds.grid import Cell
from rl_core.worlds.world import World
from tui.flags import common_flags
from tui.flags.unused_flags import complaints
from tui.lab.live_experiment import experiment_of
from tui.lab.scenario import InitialUtilities, Scenario, parse_driven, usual_chart
from tui.limits import MAX_PANELS, MAX_PINS
from tui.render.views import CHARTS, VIEWS

screen_options = common_flags.together(
    common_flags.world_options(default="4x3"),
    common_flags.learner_option(),
    common_flags.seed_option,
    click.option(
        *common_flags.TRIALS,
        type=common_flags.WHOLE,
        default=0,
        metavar="N",
        help="Open after N trials.",
    ),
    click.option(
        "--move", type=common_flags.WHOLE, default=0, metavar="N", help="And N more moves."
    ),
    common_flags.from_option,
    common_flags.initial_option,
    common_flags.view_option(help=f"One of {', '.join(VIEWS)}, or a layer of the learner's own."),
    click.option("--chart", type=click.Choice(CHARTS, case_sensitive=False)),
    click.option("--big-chart", is_flag=True, help="Give the chart the whole screen."),
    click.option("--cursor", metavar="X,Y", help="Inspect this cell, or a state by its name."),
    click.option("--pin", "pins", metavar="X,Y", multiple=True, help="Chart this cell's estimate."),
    click.option(
        "--focus",
        type=click.IntRange(1, MAX_PANELS),
        default=1,
        help="Side by side, the panel in focus.",
    ),
    click.option("--hide-truth", is_flag=True, help="Let the class guess first."),
    click.option("--quiz", is_flag=True, help="Ask for each new value before it is shown."),
    click.option("--drive", is_flag=True, help="Open in drive mode."),
    click.option("--race", is_flag=True, help="Drive against the learner, with the truth hidden."),
    click.option(
        "--driven", default="", metavar="MOVES", help="Moves driven by hand, as in uurr,9=dl."
    ),
    click.option(
        "--experiment",
        type=common_flags.WHOLE,
        default=0,
        metavar="RUNS",
        help="Open on an experiment.",
    ),
    common_flags.vary_option,
    click.option("--log", is_flag=True, help="Give the experiment a log axis."),
)


Complain = Callable[[Iterable[str]], object]
"""What is done about flags that would change nothing."""


def scenario_from(
    options: dict[str, Any],
    tour_folder: Path | None = None,
    complain: Complain = common_flags.refuse,
) -> Scenario:
    """Build a scenario from parsed flags. A tour's files are sought beside it, and never run."""

    def found(name: str) -> str:
        beside = tour_folder and tour_folder / name
        return str(beside) if beside and "." in name and beside.is_file() else name

    names, given, initial = options["learners"], options["given"], options["initial"]
    for flag, count, most in (
        ("learner", len(names), MAX_PANELS),
        ("pin", len(options["pins"]), MAX_PINS),
    ):
        if count > most:
            raise click.UsageError(f"--{flag} is given {count} times, and {most} fit on screen")
    if options["focus"] > max(len(names), 1):
        raise click.UsageError(f"--focus {options['focus']} needs that many learners")
    driving = options["drive"] or options["race"]
    if given and (driving or options["driven"] or options["experiment"]):
        raise click.UsageError("given trials cannot be driven, or run as an experiment")
    if options["vary"] and not options["experiment"]:
        raise click.UsageError("--vary needs --experiment RUNS")
    if options["quiz"] and not (names or given):
        raise click.UsageError("--quiz needs a --learner, such as td or q-learning")
    original = load_world(found(options["world"]), options["legend"])
    policy = options["policy"] and found(options["policy"])
    world = common_flags.with_settings(original, options | {"policy": policy})
    position = options["trials"], options["move"]
    scenario = Scenario(
        source=found(options["world"]),
        original=original,
        world=world,
        learners=tuple(parse_learner(n, allow_code=not tour_folder) for n in names or ["optimal"]),
        seed=options["seed"],
        position=position,
        given=given and common_flags.given_trials(found(given), world, position),
        initial=initial and InitialUtilities(found(initial), load_utilities(found(initial), world)),
        driven=parse_driven(options["driven"], world),
        focus=options["focus"] - 1,
        view=options["view"].lower(),
        chart=options["chart"] or ("return" if options["race"] else usual_chart(options["pins"])),
        big_chart=options["big_chart"],
        cursor=options["cursor"] and _cell("--cursor", options["cursor"], world),
        pins=tuple(_cell("--pin", pin, world) for pin in options["pins"]),
        hide_truth=options["hide_truth"] or options["race"],
        quiz=options["quiz"],
        driving=driving,
        race=options["race"],
        experiment=options["experiment"],
        vary=tuple(map(parse_varied, options["vary"])),
        log=options["log"],
        legend=options["legend"],
    )
    scenario = scenario if names else scenario.with_usual_learner()
    scenario.check()
    if scenario.experiment:
        experiment_of(scenario)
    complain(complaints(scenario, options))
    return scenario


def _cell(flag: str, text: str, world: World) -> Cell:
    match = re.fullmatch(r"\(?\s*(\d{1,9})\s*,\s*(\d{1,9})\s*\)?", text)
    cell = (int(match[1]), int(match[2])) if match else (0, 0)
    if text in world.cell_names or not world.has_map:
        with located(flag):
            cell = world.cell_named(spelled("state", text, world.cell_names))
    if cell not in world:
        raise click.UsageError(
            f"{flag} {text}: give a cell from 1,1 to {world.width},{world.height}"
        )
    if flag == "--pin" and not world.is_ever_floor(cell):
        what = "only a floor cell" if world.has_map else "no exit"
        raise click.UsageError(f"{flag} {text}: {what} has an estimate to chart")
    return cell


@click.command(add_help_option=False)
@screen_options
def _screen(**options: Any) -> None:
    """Never run: `parse_screen` uses it only to parse the flags."""


def parse_screen(
    words: list[str], tour_folder: Path | None = None, complain: Complain = common_flags.refuse
) -> Scenario:
    """The scenario of a command line for the app, given without the word `gridlab`."""
    try:
        context = _screen.make_context("screen", list(words))
        complain(common_flags.repeated_flags(context, words))
        return scenario_from(context.params, tour_folder, complain)
    except click.ClickException as error:
        raise InputError(error.format_message()) from None
