"""The Textual app: keys go to the lab, and the lab's screen goes to the terminal."""

import asyncio

from textual import events
from textual.app import ComposeResult
from textual.strip import Strip
from textual.widget import Widget

from rl_core.errors import InputError
from tui.lab.lab import Lab
from tui.render.canvas import Canvas
from tui.render.theme import Abilities, theme_for
from tui.screen.whole_screen import draw, is_too_small
from tui.storage.saving import write_new
from tui.terminal.base_app import TerminalApp
from tui.terminal.pacing import KEY_WINDOW, Pacer


class LabView(Widget):
    """Shows the canvas when Textual does the painting: on Windows, and in headless tests."""

    canvas: Canvas | None = None

    def render_line(self, y: int) -> Strip:
        if self.canvas is None or y >= self.canvas.height:
            return Strip.blank(self.size.width)
        return Strip(self.canvas.segments(y))


class LabApp(TerminalApp, inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, lab: Lab, abilities: Abilities) -> None:
        super().__init__()
        self.lab, self.abilities, self.view = lab, abilities, LabView()
        self.pacer = Pacer(lab, self._paint, self._wait_for_link)
        self._next_turn: asyncio.TimerHandle | None = None
        self._is_closed, self.lab.size = False, self.size

    def compose(self) -> ComposeResult:
        yield self.view

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()
        self.lab.client.line.on_reply = lambda: loop.call_soon_threadsafe(self._take_turn_in, 0)
        if self.terminal:
            self.terminal.on_ready = self._on_link_ready
        self._changed(KEY_WINDOW)

    def on_unmount(self) -> None:
        self._is_closed = True
        if self._next_turn:
            self._next_turn.cancel()
        self.lab.close()

    async def on_event(self, event: events.Event) -> None:
        """Keys skip Textual's bindings: each must take full effect before the next is read."""
        if isinstance(event, events.Key):
            # Textual's own driver reports Escape and a key that arrive together as alt+key.
            if event.key.startswith("alt+"):
                self._press("escape")
            printable = event.is_printable and event.character != " "
            self._press(str(event.character) if printable else event.key.removeprefix("alt+"))
            self._take_turn_in(0)
        elif isinstance(event, events.Paste):
            self.lab.paste(event.text)
            self._changed(KEY_WINDOW)
        else:
            await super().on_event(event)
            if isinstance(event, events.Resize):
                self.lab.size = event.size
                self._redraw()

    def _press(self, key: str) -> None:
        too_small = is_too_small(*self.lab.size)
        if key == "ctrl+c" or (too_small and key == self.lab.keys["quit"]):
            self.exit()
        elif key == "ctrl+z" and self.terminal:
            self.terminal.suspend_job()
        elif not too_small:
            self.pacer.take_key(key)
        self._serve_requests()

    def _serve_requests(self) -> None:
        while self.lab.requests:
            {"quit": self.exit, "svg": self._save_svg, "redraw": self._redraw}[
                self.lab.requests.pop()
            ]()

    def _save_svg(self) -> None:
        from tui.figures.screenshot import to_svg

        try:
            self.lab.say(f"Saved {write_new('.svg', to_svg(self._draw(Abilities())))}")
        except InputError as error:
            self.lab.say(str(error), error=True)
        self._changed(KEY_WINDOW)

    def _redraw(self) -> None:
        if self.terminal:
            self.terminal.shown = None
        self._changed(KEY_WINDOW)

    def _on_link_ready(self) -> None:
        if self.terminal and self.terminal.shown is None:
            self._redraw()
        elif self.pacer.is_out_of_date:
            self._take_turn_in(0)

    def _changed(self, window: int) -> None:
        self.pacer.changed(window)
        self._take_turn_in(0)

    def _take_turn_in(self, seconds: float) -> None:
        if self._next_turn:
            self._next_turn.cancel()
        self._next_turn = asyncio.get_running_loop().call_later(seconds, self._take_turn)

    def _take_turn(self) -> None:
        if self._is_closed:
            return
        try:
            wait = self.pacer.take_turn()
            self._serve_requests()  # made by keys that had to wait for the worker
        except Exception as error:
            self.crash(error)
            return
        if wait is not None:
            self._take_turn_in(wait)

    def _wait_for_link(self, window: int, now: float) -> float:
        return self.terminal.link.wait(window, now) if self.terminal else 0.0

    def _paint(self) -> None:
        self.view.canvas = self._draw(self.abilities)
        if self.terminal:
            self.terminal.show(self.view.canvas, self.lab.clock())
        else:
            self.view.refresh()

    def _draw(self, abilities: Abilities) -> Canvas:
        return draw(self.lab, *self.lab.size, theme_for(abilities, self.lab.light))
