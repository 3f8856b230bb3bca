"""The commands and their flags. The work is done in the modules that they import."""

import gc
import os
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from rl_core.errors import unknown
from rl_core.runs.metrics import METRICS
from tui.flags import common_flags
from tui.flags.screen_flags import scenario_from, screen_options
from tui.homework.exercise import MOST_MOVES
from tui.lab.tour import TOURS

MAX_JOBS = 256
_app_options = common_flags.together(
    click.option("--theme", type=click.Choice(["dark", "light"]), help="Light suits a projector."),
    common_flags.text_options,
    click.option(
        "--jobs",
        type=click.IntRange(1, MAX_JOBS),
        default=1,
        metavar="N",
        help="Cores for experiments; default 1.",
    ),
)


class _AppByDefault(click.Group):
    """Any first word that is not a command belongs to the app."""

    command_class = common_flags.Command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["--ascii"] and args[1:2] and args[1] in self.commands:
            args = [args[1], "--ascii", *args[2:]]
        is_ours = args[:1] and args[0] in (*self.commands, "--help", "-h", "--version")
        if (
            args
            and args[0].isalpha()
            and not (is_ours or ctx.resilient_parsing or os.path.lexists(args[0]))
        ):
            from difflib import get_close_matches

            for near in get_close_matches(args[0], list(self.commands), n=1, cutoff=0.75):
                raise click.UsageError(f"unknown command '{args[0]}'; did you mean '{near}'?")
        completing_first_word = ctx.resilient_parsing and not args
        return super().parse_args(ctx, args if is_ours or completing_first_word else ["app", *args])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        params = [*app.params, *self.get_params(ctx)]
        with formatter.section("Options of the app"):
            formatter.write_dl(
                [
                    row
                    for param in params
                    if isinstance(param, click.Option) and (row := param.get_help_record(ctx))
                ]
            )

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        commands = super().shell_complete(ctx, incomplete)
        if incomplete.startswith("-"):
            return commands + app.shell_complete(click.Context(app), incomplete)
        worlds = common_flags.complete_world(ctx, None, incomplete)
        return commands + [item for item in worlds if item.type != "file" or not commands]


@click.group(
    cls=_AppByDefault,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    options_metavar="[WORLD] [OPTIONS]",
    subcommand_metavar="| COMMAND ...",
)
@click.version_option(package_name="gridlab", message="gridlab %(version)s")
def gridlab() -> None:
    """A terminal lab for reinforcement learning on grid worlds.

    With no command it opens the app, on WORLD: a built-in name or a file, by default 4x3.
    Give --learner two to four times to set learners side by side.
    """


def _refuse_csv_with_json(options: dict[str, Any]) -> None:
    if options["as_csv"] and options["as_json"]:
        raise click.UsageError("give --csv or --json, not both")


@gridlab.command(hidden=True)
@screen_options
@_app_options
def app(**options: Any) -> None:
    """Open the app."""
    gc.disable()  # until `launch` has imported all that it needs
    from tui.cli.launch import launch

    launch(scenario_from(options), options)


@gridlab.command()
@click.argument(
    "name", metavar="[NAME | FILE]", required=False, shell_complete=common_flags.complete_tour
)
@click.option(
    "--stop", type=click.IntRange(min=1), default=1, metavar="N", help="Resume at stop N."
)
@_app_options
def tour(name: str | None, stop: int, **options: Any) -> None:
    """Take a guided tour: lecture (the default), q-learning, sutton-barto, or a file's."""
    from tui.cli.launch import launch
    from tui.flags.tour_file import load_tour

    if name and not (name in TOURS or os.path.lexists(name) or set(name) & set("./\\")):
        raise unknown("tour", name, TOURS)
    warnings: list[str] = []
    source = Path(name) if name and Path(name).is_file() else name or "lecture"
    loaded = load_tour(source, warnings.append)
    if stop > len(loaded.stops):
        raise click.UsageError(f"--stop {stop}: the last stop is {len(loaded.stops)}")
    loaded.at, loaded.showing = stop - 1, True
    launch(loaded.stop.scenario, options, loaded, " ".join(warnings))


@gridlab.command()
@click.argument("file", metavar="FILE.py|FILE.ipynb", type=click.Path())
@click.argument("arguments", metavar="[-- ARGS]", nargs=-1)
@common_flags.program_options
@common_flags.learner_option()
@common_flags.view_option(help="The view to open in, such as why.")
@_app_options
def watch(file: str, arguments: tuple[str, ...], **options: Any) -> None:
    """Run your own Gymnasium program, and see how it learns."""
    from rl_core.recording.program import Program
    from tui.cli import watch_command

    program = Program(file, arguments, options["call"], options["world"], options["python"])
    watch_command.watch(program, options)


@gridlab.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--against",
    metavar="LEARNER",
    shell_complete=common_flags.complete_learner,
    help="The learner whose rule is required, with any settings that are, as in td:alpha=0.1.",
)
@common_flags.program_options
@click.option(
    "--time-limit",
    type=click.IntRange(1, 3600),
    default=20,
    metavar="SECONDS",
    help="For each file; default 20.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@common_flags.json_option
@common_flags.text_options
def check(files: tuple[str, ...], **options: Any) -> None:
    """Name the rule that your code follows and its mistakes, or grade a class.

    The exit status is 1 unless every file passes. Each runs in a process of its own, but this is no
    sandbox: a file can do whatever you can.
    """
    from tui.cli import check_command

    _refuse_csv_with_json(options)
    check_command.check(files, options)


@gridlab.command()
@common_flags.world_options()
@common_flags.json_option
@common_flags.grid_options(".png, .svg, .pdf or .tex")
@common_flags.text_options
def solve(**options: Any) -> None:
    """Print a world's exact utilities and arrows."""
    from tui.cli import solve_command

    solve_command.solve(options)


@gridlab.command()
@common_flags.world_options()
@common_flags.learner_option(required=True)
@click.option(
    *common_flags.TRIALS, type=common_flags.WHOLE, metavar="N", help="How many trials, or sweeps."
)
@common_flags.from_option
@common_flags.initial_option
@common_flags.seed_option
@click.option("--trace", is_flag=True, help="Print each update with its numbers.")
@common_flags.json_option
@common_flags.grid_options(".png, .svg, .pdf or .tex, or its learning to a .gif")
@common_flags.text_options
def train(**options: Any) -> None:
    """Run one learner, and print what it learned."""
    from tui.cli import train_command

    if len(options["learners"]) > 1:
        raise click.UsageError("train takes one --learner; compare takes several")
    if options["trials"] is None and options["given"] is None:
        raise click.UsageError("give either --trials N or --from FILE, or both")
    train_command.train(options)


@gridlab.command()
@common_flags.world_options()
@common_flags.learner_option(required=True)
@click.option(
    "--runs",
    type=click.IntRange(min=1),
    default=100,
    metavar="N",
    help="Of each learner; default 100.",
)
@click.option(
    *common_flags.TRIALS,
    type=click.IntRange(min=1),
    default=100,
    metavar="N",
    help="In each run; default 100.",
)
@common_flags.vary_option
@common_flags.initial_option
@common_flags.seed_option
@click.option(
    "--jobs",
    type=click.IntRange(1, MAX_JOBS),
    metavar="N",
    help="Cores to use; by default up to 4.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print the curves as CSV.")
@common_flags.json_option
@common_flags.plot_options("Draw the curves to a .png, .svg or .pdf.")
@click.option(
    "--metric",
    "metrics",
    type=click.Choice([metric for metric in METRICS if metric != "estimate"]),
    multiple=True,
    help="Plot only this, and with --vary print only this; may be repeated.",
)
@common_flags.text_options
def compare(**options: Any) -> None:
    """Run learners over many seeds, and print how they did."""
    from tui.cli import compare_command

    _refuse_csv_with_json(options)
    prints_a_study = options["vary"] and not (options["as_csv"] or options["as_json"])
    if options["metrics"] and not (options["plot"] or prints_a_study):
        raise click.UsageError("--metric changes nothing without --plot, or the tables of --vary")
    compare_command.compare(options)


@gridlab.command()
@common_flags.world_options()
@common_flags.learner_option(required=True)
@click.option("--moves", type=click.IntRange(1, MOST_MOVES), metavar="N", help="On each sheet.")
@click.option(
    *common_flags.TRIALS,
    type=click.IntRange(min=1),
    metavar="N",
    help="Or whole sweeps, or given trials.",
)
@common_flags.from_option
@common_flags.initial_option
@common_flags.seed_option
@click.option(
    "--copies",
    type=click.IntRange(1, 1000),
    default=1,
    metavar="N",
    help="Sheets, each with the next seed; default 1.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="FOLDER",
    help="Where to write the sheets and keys.",
)
@click.option("--format", type=click.Choice(["md", "tex"]), default="md", help="Default md.")
@common_flags.words_option
def worksheet(**options: Any) -> None:
    """Write updates to work by hand, and their key."""
    from tui.cli.worksheet_command import worksheet

    if len(options["learners"]) > 1:
        raise click.UsageError("worksheet takes one --learner")
    worksheet(options)


@gridlab.command()
@common_flags.json_option
@common_flags.text_options
def worlds(**options: Any) -> None:
    """List the built-in worlds."""
    from tui.cli import listings

    listings.worlds(options)


@gridlab.command()
@common_flags.json_option
@common_flags.text_options
def learners(**options: Any) -> None:
    """List the learners and their settings."""
    from tui.cli import listings

    listings.learners(options)
