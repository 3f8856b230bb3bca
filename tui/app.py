"""The Textual app: keys go to the lab, and the lab's screen goes to the terminal."""

import asyncio
import os
import signal
import time
import traceback

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from rl_core.errors import InputError
from tui.draw.canvas import Canvas
from tui.draw.screen import draw, is_too_small
from tui.draw.theme import theme_for
from tui.lab.lab import Lab
from tui.lab.saving import write_new
from tui.terminal.abilities import Abilities
from tui.terminal.driver import LinkDriver

FRAME_SECONDS = 1 / 30
# How many frames may be on their way at once: in play, for a held key, and for a fresh one.
PLAY_WINDOW, HELD_WINDOW, KEY_WINDOW = 1, 2, 4


class LabView(Widget):
    """The canvas, for when Textual does the painting, as it does under Pilot."""

    canvas: Canvas | None = None

    def render_line(self, y: int) -> Strip:
        if self.canvas is None or y >= self.canvas.height:
            return Strip.blank(self.size.width)
        return Strip(self.canvas.segments(y))


class LabApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, lab: Lab, abilities: Abilities) -> None:
        super().__init__(driver_class=LinkDriver, ansi_color=True)
        self.lab, self.abilities, self.view = lab, abilities, LabView()
        self._window = 0
        """Not 0 while the screen is out of date."""
        self._next_turn: asyncio.TimerHandle | None = None
        self._next_frame_at = 0.0
        self._terminal_size = self.size

    @property
    def _terminal(self) -> LinkDriver | None:
        return self._driver if isinstance(self._driver, LinkDriver) else None

    def compose(self) -> ComposeResult:
        yield self.view

    def on_mount(self) -> None:
        if self._terminal:
            self._terminal.on_ready = self._on_link_ready
        self._changed(KEY_WINDOW)

    def on_unmount(self) -> None:
        if self._next_turn:
            self._next_turn.cancel()
        self.lab.close()

    async def on_event(self, event: events.Event) -> None:
        """Keys skip Textual's bindings: each must take full effect before the next is read."""
        if isinstance(event, events.Key):
            # Escape and a key that arrive together look like alt with that key.
            if event.key.startswith("alt+"):
                self._press("escape")
            printable = event.is_printable and event.character != " "
            self._press(str(event.character) if printable else event.key.removeprefix("alt+"))
            self._changed(HELD_WINDOW if self.lab.key_is_held else KEY_WINDOW)
        elif isinstance(event, events.Paste):
            self.lab.paste(event.text)
            self._changed(KEY_WINDOW)
        else:
            await super().on_event(event)
            if isinstance(event, events.Resize):
                self._terminal_size = event.size
                self._redraw()

    def _press(self, key: str) -> None:
        too_small = is_too_small(*self._terminal_size)
        if key == "ctrl+c" or (too_small and key == self.lab.keys["quit"]):
            self.exit()
        elif key == "ctrl+z" and self._terminal:
            os.killpg(0, signal.SIGTSTP)  # the whole job, as the terminal itself would
        elif not too_small:
            self.lab.press(key)
        while self.lab.requests:
            {"quit": self.exit, "svg": self._save_svg, "redraw": self._redraw}[
                self.lab.requests.pop()
            ]()

    def _save_svg(self) -> None:
        from tui.draw.svg import to_svg

        try:
            self.lab.say(f"Saved {write_new('.svg', to_svg(self._draw(Abilities())))}")
        except InputError as error:
            self.lab.say(str(error), error=True)

    def _redraw(self) -> None:
        if self._terminal:
            self._terminal.shown = None
        self._changed(KEY_WINDOW)

    def _on_link_ready(self) -> None:
        if self._terminal and self._terminal.shown is None:
            self._redraw()
        elif self._window:
            self._take_turn_in(0)

    def _changed(self, window: int) -> None:
        self._window = max(self._window, window)
        self._take_turn_in(0)

    def _take_turn_in(self, seconds: float) -> None:
        if self._next_turn:
            self._next_turn.cancel()
        self._next_turn = asyncio.get_running_loop().call_later(seconds, self._take_turn)

    def _take_turn(self) -> None:
        """Paint if the link allows, and work for a slice. Frames are dropped; work never is."""
        try:
            waits = [self._paint()]
            if self.lab.wait() is not None:
                self.lab.work()
                self._window = max(
                    self._window, KEY_WINDOW if self.lab.wait() is None else PLAY_WINDOW
                )
                waits = [self._paint(), self.lab.wait()]
        except Exception as error:
            self._handle_exception(error)
            return
        if pending := [wait for wait in waits if wait is not None]:
            self._take_turn_in(min(pending))

    def _paint(self) -> float | None:
        """Gives the seconds to wait, if a frame is due but cannot be sent yet."""
        if not self._window:
            return None
        terminal, now = self._terminal, time.monotonic()
        wait = terminal.link.wait(self._window, now) if terminal else 0.0
        if self._window == PLAY_WINDOW:
            wait = max(wait, self._next_frame_at - now)
        if wait > 0:
            return wait
        self._window, self.view.canvas = 0, self._draw(self.abilities)
        if terminal:
            terminal.show(self.view.canvas)
        else:
            self.view.refresh()
        # Drawing takes at most a fifth of the time, however large the screen.
        self._next_frame_at = now + max(FRAME_SECONDS, 5 * (time.monotonic() - now))
        return None

    def _draw(self, abilities: Abilities) -> Canvas:
        return draw(self.lab, *self._terminal_size, theme_for(abilities, self.lab.light))

    def _fatal_error(self) -> None:
        """A plain traceback: Textual's, with every local, takes seconds to cross a slow link."""
        self.panic(Text(traceback.format_exc()))

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        """A real terminal gets only what changed, from `LinkDriver.show`."""
        if not self._terminal:
            super()._display(screen, renderable)
