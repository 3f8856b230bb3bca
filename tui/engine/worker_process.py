"""The worker in its own process, where it cannot delay a key or a frame, and the pickling of the
messages to and from it."""

import gc
import io
import pickle
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import fields
from functools import partial
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from typing import Any
from weakref import WeakValueDictionary

from rl_core.processes import Child
from rl_core.solver.solution import Solution
from rl_core.worlds.model import Model
from rl_core.worlds.world import World
from tui.engine import watchdog
from tui.engine.watchdog import Report, Watchdog
from tui.engine.worker import Worker
from tui.lab.messages import Order, Reply
from tui.lab.scenario import GivenTrials, InitialUtilities

Message = list[memoryview]
"""A pickle, and then its large arrays. Sent apart they need no copying, and arrive read-only."""
LARGE_BYTES = 50_000


class WorkerProcess:
    """The app's connection to the worker. A thread sends each order, and waits for its reply."""

    def __init__(self, beside_threads: bool = False) -> None:
        self.on_reply: Callable[[], object] = lambda: None
        self._start(beside_threads)

    def _start(self, beside_threads: bool) -> None:
        self._child = Child(partial(_serve, watchdog.PATIENCE_SECONDS), True, beside_threads)
        self._orders: SimpleQueue[Order | None] = SimpleQueue()
        self._replies: SimpleQueue[Reply | Exception] = SimpleQueue()
        line = self._child.pipe, self._orders, self._replies
        self._thread = threading.Thread(target=self._converse, args=line, daemon=True)
        self._thread.start()

    def send(self, order: Order) -> None:
        self._orders.put(order)

    def receive(self, seconds: float) -> Reply | None:
        try:
            reply = self._replies.get(timeout=seconds)
        except Empty:
            return None
        if isinstance(reply, Exception):
            raise reply
        if reply.stopped:
            self.abandon()
        return reply

    def abandon(self) -> None:
        self.close()
        self._start(beside_threads=True)

    def close(self) -> None:
        self._orders.put(None)
        self._child.end()
        self._thread.join(1)

    def _converse(
        self,
        pipe: Connection,
        orders: SimpleQueue[Order | None],
        replies: SimpleQueue[Reply | Exception],
    ) -> None:
        packer, report = Packer(with_models=False), Report()
        with pipe, closing(report):
            while order := orders.get():
                try:
                    _send(pipe, packer.dumps((order, report.path_for(order))))
                    replies.put(packer.loads(_receive(pipe)))
                except (EOFError, OSError):
                    replies.put(Reply(stopped=report.blame(order)))
                except Exception as error:
                    replies.put(error)
                with suppress(RuntimeError):  # the app's loop has closed
                    self.on_reply()


def _serve(patience: float, pipe: Connection) -> None:
    gc.freeze()  # all that was imported stays for good, so collections can skip it
    gc.enable()
    worker, packer, guard = Worker(), Packer(with_models=True), Watchdog(patience)
    while True:
        message = _receive(pipe)
        try:
            order, report_path = packer.loads(message)
            with guard.watching(order, report_path):
                message = packer.dumps(worker.reply_to(order))
        except Exception:
            message = packer.dumps(RuntimeError(f"in the worker:\n{traceback.format_exc()}"))
        _send(pipe, message)
        del message  # its arrays may belong to a run that the next order replaces


def _send(pipe: Connection, message: Message) -> None:
    pipe.send(len(message))
    for part in message:
        pipe.send_bytes(part)


def _receive(pipe: Connection) -> Message:
    return [memoryview(pipe.recv_bytes()) for _ in range(pipe.recv())]


class Packer:
    """Pickles messages for one end of the pipe. A large immutable object, such as a world, is sent
    as just its id if the previous message had it too."""

    def __init__(self, with_models: bool) -> None:
        self._with_models = with_models
        self._sent: Mapping[int, object] = {}
        self._received: dict[int, object] = {}

    def dumps(self, message: object) -> Message:
        stream, arrays = io.BytesIO(), Message()

        def stays_in_the_pickle(array: pickle.PickleBuffer) -> bool:
            if not (is_small := array.raw().nbytes < LARGE_BYTES):
                arrays.append(array.raw())
            return is_small

        pickler = _Pickler(stream, pickle.HIGHEST_PROTOCOL, buffer_callback=stays_in_the_pickle)
        pickler.before, pickler.now, pickler.with_models = self._sent, {}, self._with_models
        pickler.dump(message)
        self._sent = WeakValueDictionary(pickler.now)  # so that it keeps no solved world alive
        return [stream.getbuffer(), *arrays]

    def loads(self, message: Message) -> Any:
        unpickler = _Unpickler(io.BytesIO(message[0]), buffers=message[1:])
        unpickler.shared = partial(_shared, self._received, received := dict[int, object]())
        found, self._received = unpickler.load(), received
        return found


class _Pickler(pickle.Pickler):
    before: Mapping[int, object]
    now: dict[int, object]
    """The large things in the last message and in this one, by their ids."""
    with_models: bool

    def reducer_override(self, thing: Any) -> Any:
        if not isinstance(thing, (World, Model, Solution, GivenTrials, InitialUtilities)):
            return NotImplemented
        self.now[id(thing)] = thing
        return _shared, (id(thing), *(() if id(thing) in self.before else self._parts_of(thing)))

    def _parts_of(self, thing: Any) -> tuple[type, dict[str, object]]:
        """An object's class and attributes, without those that only a solver or a run needs."""
        if isinstance(thing, Solution):
            public = {name: part for name, part in vars(thing).items() if name != "_found"}
            return Solution, public | {"_choices": thing.best}
        state = {field.name: getattr(thing, field.name) for field in fields(thing)}
        if isinstance(thing, Model):
            state |= {"cache": {}, "own_cache": {}}
        elif isinstance(thing, World) and self.with_models:
            state["model"] = thing.model
        return type(thing), state


class _Unpickler(pickle.Unpickler):
    shared: Callable[..., object]

    def find_class(self, module: str, name: str) -> Any:
        is_shared = (module, name) == (__name__, _shared.__name__)
        return self.shared if is_shared else super().find_class(module, name)


def _shared(
    before: dict[int, object], now: dict[int, object], key: int, kind: Any = None, state: Any = ()
) -> object:
    """Rebuild a large object from its attributes, or reuse it from the previous message."""
    now[key] = object.__new__(kind) if kind else before[key]
    vars(now[key]).update(state)
    return now[key]
