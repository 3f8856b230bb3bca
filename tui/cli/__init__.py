"""The command line. numpy and Textual are imported only by the commands that need them."""

import io
import os
import sys

import click

from tui.cli.commands import gridlab
from tui.draw.glyphs import to_ascii
from tui.terminal.detection import detect, write_as_the_locale_asks


def main() -> None:
    # The arrays here are small: more BLAS threads only slow start-up and crowd a shared server.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot hold every letter
    write_as_the_locale_asks()
    try:
        sys.exit(gridlab.main(prog_name="gridlab", standalone_mode=False))
    except click.Abort:
        _fail("interrupted", 130)
    except click.ClickException as error:
        _fail(error.format_message(), 2)
    except ValueError as error:
        from rl_core.errors import InputError

        if not isinstance(error, InputError):
            raise
        _fail(str(error), 2)


def _fail(message: str, status: int) -> None:
    line = "".join(c if c.isprintable() else " " for c in message)
    plain = detect(sys.stderr, "--ascii" in sys.argv or None).ascii
    click.echo(f"gridlab: {to_ascii(line) if plain else line}", err=True)
    sys.exit(status)
