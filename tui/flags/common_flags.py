"""The flags that several commands share: of the world, the learners and a figure."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource
from click.shell_completion import CompletionItem

from rl_core.learners import LEARNERS
from rl_core.runs.learner_spec import parse_learner
from rl_core.settings import Setting
from rl_core.worlds.changes import with_changes
from rl_core.worlds.files.trial_files import load_trials
from rl_core.worlds.files.value_tables import load_utilities
from rl_core.worlds.files.world_file import BUILT_IN, as_world, load_world
from rl_core.worlds.world import POLICY, WORLD_SETTINGS, World
from tui.flags.unused_flags import complaints
from tui.lab.scenario import GivenTrials, InitialUtilities, Position, Scenario
from tui.lab.tour import TOURS
from tui.render.canvas import to_ascii
from tui.render.views import USUAL_VIEW, VIEWS
from tui.render.words import WORDS, in_words, texts_in
from tui.storage.preferences import load_preferences

F = TypeVar("F", bound=Callable[..., Any])
WHOLE = click.IntRange(min=0)


class Command(click.Command):
    """Refuses a flag that is given twice, of which click would keep only the last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, list(args))
        if not ctx.resilient_parsing:
            refuse(repeated_flags(ctx, args))
        return rest

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command in the chosen textbook's words, leaving the user's own text alone."""
        book = ctx.params.get("words") or load_preferences().words
        given = (
            name
            for name in ctx.params
            if ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE
        )
        ctx.with_resource(
            in_words(book, (str(ctx.params[name]) for name in given if name != "view"))
        )
        return super().invoke(ctx)


def repeated_flags(context: click.Context, words: list[str]) -> Iterator[str]:
    _, _, given = context.command.make_parser(context).parse_args(list(words))
    for flag, count in Counter(given).items():
        is_a_switch = getattr(flag, "is_flag", False) and not flag.secondary_opts
        if count > 1 and not (flag.multiple or is_a_switch):
            names = " or ".join([*flag.opts, *flag.secondary_opts])
            yield f"{names} is given {count} times, and takes one value"


def refuse(complaints: Iterable[str]) -> None:
    for complaint in complaints:
        raise click.UsageError(complaint)


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _names_or_files(
    names: Iterable[str], context: object, parameter: object, typed: str
) -> list[CompletionItem]:
    matching = [CompletionItem(name) for name in names if name.startswith(typed)]
    return matching or [CompletionItem(typed, type="file")]


complete_world = partial(_names_or_files, BUILT_IN)
complete_learner = partial(_names_or_files, LEARNERS)
complete_tour = partial(_names_or_files, TOURS)


def _option_for(setting: Setting) -> Callable[[F], F]:
    flag, told = setting.name.replace("_", "-"), to_ascii(setting.help.replace("γ", "Gamma"))
    if isinstance(setting.default, bool):
        return click.option(f"--{flag}/--no-{flag}", default=None, help=f"{told}.")
    takes = (
        f"{setting.range}, a direction, arrows, or a file" if setting is POLICY else setting.range
    )
    names = [f"--{flag}", *["--gamma"] * (flag == "discount")]
    return click.option(*names, metavar="X", help=f"{told}: {takes}.")


def world_options(default: str | None = None) -> Callable[[F], F]:
    optional: dict[str, Any] = {"default": default} if default else {}
    return together(
        click.argument("world", shell_complete=complete_world, **optional),
        click.option(
            "--legend",
            default="",
            metavar="MARKS",
            help="What the map's marks mean, as in '1=wall, 0=floor, 2=start, 3=+1'.",
        ),
        *map(_option_for, WORLD_SETTINGS.values()),
        click.option(
            "--change",
            "changes",
            multiple=True,
            metavar="N:KEY=VALUE",
            help="After N trials: step_reward, noise, wind, or a cell, as in 200:4,3=floor.",
        ),
        click.option("--deterministic", is_flag=True, help="No slips, gusts or reward noise."),
    )


def learner_option(**how: Any) -> Callable[[F], F]:
    return click.option(
        "--learner",
        "learners",
        metavar="L",
        multiple=True,
        shell_complete=complete_learner,
        help="NAME, NAME:key=value,key=value, or FILE.py. See 'gridlab learners'.",
        **how,
    )


def view_option(**how: Any) -> Callable[[F], F]:
    return click.option(
        "--view",
        default=USUAL_VIEW,
        metavar="NAME",
        shell_complete=lambda _, __, typed: [name for name in VIEWS if name.startswith(typed)],
        **how,
    )


program_options = together(
    click.option(
        "--call", default="", metavar="EXPR", help="For a file of functions: what to run, with env."
    ),
    click.option(
        "--world",
        default="",
        metavar="WORLD",
        shell_complete=complete_world,
        help="What env is, for --call.",
    ),
    click.option(
        "--python", default="", metavar="PROGRAM", help="By default, the python in your PATH."
    ),
)
seed_option = click.option("--seed", type=WHOLE, default=0, metavar="N", help="Default 0.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
words_option = click.option(
    "--words", type=click.Choice(WORDS.choices), help="The book whose words to use."
)
text_options = together(
    click.option("--ascii", "plain", is_flag=True, help="Use only ASCII characters."), words_option
)
TRIALS = ("--trials", "--episodes")
from_option = click.option(
    "--from", "given", metavar="FILE", help="Given trials, or 'lecture' for the lecture's four."
)
vary_option = click.option(
    "--vary",
    metavar="KEY=V1,V2,...",
    multiple=True,
    help="Try each value of a setting; may be repeated. The last is the x axis.",
)
initial_option = click.option(
    "--initial", metavar="FILE|NUMBER", help="Start from a table of U or Q, or one number for all."
)


def with_settings(world: World, options: dict[str, Any]) -> World:
    """The world as the flags of `world_options` change it."""
    settings = {name: options[name] for name in WORLD_SETTINGS if options[name] is not None}
    changed = with_changes(as_world(world, **settings), options["changes"])
    if not options["deterministic"]:
        return changed
    world.need_a_map("--deterministic")
    calm = tuple(replace(change, noise=None) for change in changed.changes)
    changed = changed.with_settings(noise=0, gusts=False, reward_noise=0)
    return replace(changed, changes=calm) if calm != changed.changes else changed


def given_trials(file: str, world: World, until: Position) -> GivenTrials:
    """Load the trials of --from. They repeat if `until` is past their end."""
    trials = load_trials(file, world)
    return GivenTrials(file, trials, repeat=until > (len(trials), 0))


def chosen_scenario(options: dict[str, Any], trials: int | None = None, **more: Any) -> Scenario:
    """The scenario for a command with no screen. `trials` is where it stops, if that is known.
    Otherwise it stops at the end of any given trials."""
    source, legend = options["world"], options["legend"]
    original = load_world(source, legend)
    world = with_settings(original, options)
    if (file := options.get("given")) is not None:
        more["given"] = given_trials(file, world, (trials or 0, 0))
        trials = len(more["given"].trials) if trials is None else trials
    with redirect_stdout(sys.stderr):  # a student's file may print
        learners = tuple(map(parse_learner, options.get("learners", ())))
    click.get_current_context().with_resource(in_words("", texts_in(world, learners)))
    if (initial := options.get("initial")) is not None:
        more["initial"] = InitialUtilities(initial, load_utilities(initial, world))
    scenario = Scenario(
        source, original, world, learners, position=(trials or 0, 0), legend=legend, **more
    )
    refuse(complaints(scenario, options, ends=trials is not None))
    return scenario


# The flags that describe a figure.


def _needs_plot(context: click.Context, flag: click.Parameter, value: Any) -> Any:
    is_given = context.get_parameter_source(str(flag.name)) is ParameterSource.COMMANDLINE
    if is_given and not (context.params.get("plot") or context.resilient_parsing):
        raise click.UsageError(f"{flag.opts[0]} is for a figure, so it needs --plot FILE")
    return value


def plot_options(help: str) -> Callable[[F], F]:
    return together(
        # --plot is parsed first, so that the other flags can tell whether it was given.
        click.option(
            "--plot", type=click.Path(path_type=Path), metavar="FILE", is_eager=True, help=help
        ),
        click.option(
            "--title",
            metavar="TEXT",
            callback=_needs_plot,
            help="The figure's title, in place of gridlab's own.",
        ),
    )


def grid_options(formats: str) -> Callable[[F], F]:
    return together(
        plot_options(f"Draw the grid to a {formats}."),
        view_option(
            help="What the figure shows, as in the app: utilities, q and so on.",
            callback=_needs_plot,
        ),
        click.option(
            "--hide-truth",
            is_flag=True,
            callback=_needs_plot,
            help="Leave the exact answers out of the figure.",
        ),
        click.option(
            "--theme",
            type=click.Choice(["dark", "light"]),
            default="light",
            callback=_needs_plot,
            help="Of the figure; default light.",
        ),
    )
