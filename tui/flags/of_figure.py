"""The flags that describe a figure."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from tui.flags import shared
from tui.state.views import USUAL_VIEW, VIEWS


def _needs_plot(context: click.Context, flag: click.Parameter, value: Any) -> Any:
    is_given = context.get_parameter_source(str(flag.name)) is ParameterSource.COMMANDLINE
    if is_given and not (context.params.get("plot") or context.resilient_parsing):
        raise click.UsageError(f"{flag.opts[0]} is for a figure, so it needs --plot FILE")
    return value


def plot_options(help: str) -> Callable[[shared.F], shared.F]:
    return shared.together(
        # It is eager so that the others can tell whether it was given.
        click.option(
            "--plot", type=click.Path(path_type=Path), metavar="FILE", is_eager=True, help=help
        ),
        click.option(
            "--title",
            metavar="TEXT",
            callback=_needs_plot,
            help="The figure's title, in place of the settings.",
        ),
    )


def grid_options(formats: str) -> Callable[[shared.F], shared.F]:
    return shared.together(
        plot_options(f"Draw the grid to a {formats}."),
        click.option(
            "--view",
            default=USUAL_VIEW,
            metavar="NAME",
            callback=_needs_plot,
            shell_complete=lambda _, __, typed: [name for name in VIEWS if name.startswith(typed)],
            help="What the figure shows, as in the app: utilities, q and so on.",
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
