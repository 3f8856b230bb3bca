"""A line on standard error that says how far a long command has got."""

import sys
import threading
from time import monotonic
from typing import Self

import click

REDRAW_SECONDS = 0.25
BAR = 24


class ProgressLine:
    """Shown only on a terminal, and erased at the end. Its clock runs on between reports."""

    def __init__(self) -> None:
        self._began, self._share, self._note = monotonic(), 0.0, ""
        self._finished = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._finished.set()
        if self._painter.ident:
            self._painter.join()

    def report(self, share: float, note: str = "") -> None:
        self._share, self._note = share, note
        # Not before the first report, since workers are best forked while there is one thread.
        if not self._painter.ident and sys.stderr.isatty():
            self._painter.start()

    def _paint(self) -> None:
        line = ""
        while not self._finished.wait(REDRAW_SECONDS):
            text = progress_text(self._share, monotonic() - self._began, self._note)
            line = text.ljust(len(line))
            click.echo(f"\r{line}", nl=False, err=True)
        if line:
            click.echo(f"\r{' ' * len(line)}\r", nl=False, err=True)


def progress_text(share: float, seconds: float, note: str = "") -> str:
    parts = [note, f"{_duration(seconds)} so far"]
    if share:
        # Until trials begin to end, the share takes each to go on until it is cut off.
        left = _duration(seconds * (1 - share) / share)
        parts.append(f"{'about' if share > 0.001 else 'up to'} {left} left")
    return f"[{'#' * int(BAR * share):.<{BAR}}] {share:5.1%}  {', '.join(filter(None, parts))}"[:79]


def _duration(seconds: float) -> str:
    for size, unit in ((86_400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s"
