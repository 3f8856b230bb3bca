"""Drafts, with those of a large world written in the background."""

from concurrent.futures import Future, wait
from functools import partial
from importlib import import_module

from rl_core.worlds.world import World
from tui.state.background import CHORES
from tui.state.preparing import is_large
from tui.storage.drafts import Drafts


class Backups(Drafts):
    _writing: Future[None] | None = None

    @property
    def is_writing(self) -> bool:
        return self._writing is not None

    def get_ready(self) -> None:
        """Import what a draft needs, which would hold up the first edit for two frames."""
        for module in ("filelock", "tomlkit"):
            CHORES.submit(partial(import_module, module))

    def keep(self, world: World, source: str) -> None:
        if is_large(world):
            outdated = self._writing
            self._writing = CHORES.submit(partial(super().keep, world, source))
            if outdated:  # only now, so that a draft is on its way whenever the line drops
                outdated.cancel()
        else:
            self.finish()
            super().keep(world, source)

    def check(self) -> None:
        """Raise the error of a draft that could not be written."""
        if self._writing and self._writing.done():
            written, self._writing = self._writing, None
            written.result()

    def finish(self) -> None:
        if self._writing:
            wait([self._writing])
            self._writing = None

    def discard(self) -> None:
        self.finish()  # or the file would come back
        super().discard()
