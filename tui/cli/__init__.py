"""The command line. Start reading at `commands.py`."""

import gc
import io
import os
import sys


def main() -> None:
    # The arrays here are small: more BLAS threads only slow start-up and crowd a shared server.
    # This has to be set before numpy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # importing makes many objects, and no garbage

    import click

    from rl_core.errors import InputError
    from tui.cli.commands import gridlab
    from tui.render.canvas import to_ascii
    from tui.terminal.detection import detect, write_as_the_locale_asks

    gc.freeze()  # or the first collection would scan every imported object
    gc.enable()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot hold every letter
    write_as_the_locale_asks()
    try:
        sys.exit(gridlab.main(prog_name="gridlab", standalone_mode=False))
    except click.Abort:
        message, status = "interrupted", 130
    except click.ClickException as error:
        message, status = error.format_message(), 2
    except InputError as error:
        message, status = str(error), 2
    line = "".join(c if c.isprintable() else " " for c in message)
    plain = detect(sys.stderr, "--ascii" in sys.argv or None).ascii
    click.echo(f"gridlab: {to_ascii(line) if plain else line}", err=True)
    sys.exit(status)
