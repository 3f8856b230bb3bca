"""A Textual app that uses gridlab's terminal driver on Unix, and Textual's own elsewhere."""

from __future__ import annotations

import traceback
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text
from textual.app import App
from textual.screen import Screen

if TYPE_CHECKING:
    from tui.terminal.driver import LinkDriver


def _link_driver() -> type[LinkDriver] | None:
    try:
        import termios  # noqa: F401
    except ImportError:  # Windows
        return None
    from tui.terminal.driver import LinkDriver

    return LinkDriver


class TerminalApp(App[None], inherit_bindings=False):
    def __init__(self) -> None:
        self._link_driver = _link_driver()
        super().__init__(driver_class=self._link_driver, ansi_color=True)

    @property
    def terminal(self) -> LinkDriver | None:
        """gridlab's driver, or None when Textual does the painting."""
        if self._link_driver and isinstance(self._driver, self._link_driver):
            return self._driver
        return None

    def crash(self, error: Exception) -> None:
        """Leave as if one of Textual's own handlers had raised this."""
        self._handle_exception(error)

    def _fatal_error(self) -> None:
        """A plain traceback: Textual's, with every local, takes seconds to cross a slow link."""
        self.panic(Text(traceback.format_exc()))

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        """Skip Textual's painting under gridlab's driver, where `LinkDriver.show` does it."""
        if not self.terminal:
            super()._display(screen, renderable)
