"""The lab's end of the exchange with the worker: the latest order, and the latest reply."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from tui.lab.messages import Order, Reply, Snapshot
from tui.lab.scenario import Scenario

STALE_SECONDS = 1.0
"""A worker that is busy with unwanted runs for this long is ended, and a new one started."""


class WorkerLine(Protocol):
    """The lab's connection to the worker. Send an order only after the reply to the last."""

    on_reply: Callable[[], object]
    """Called, on any thread, when there is a reply to receive."""

    def send(self, order: Order) -> None: ...

    def receive(self, seconds: float) -> Reply | None:
        """The worker's reply, or None if none comes within `seconds`."""

    def abandon(self) -> None:
        """Drop the order in progress, and all the worker's runs. No reply will come."""

    def close(self) -> None: ...


class WorkerClient:
    def __init__(self, line: WorkerLine, scenario: Scenario) -> None:
        self.line, self._sent_at = line, 0.0
        self.sent: Order | None = None
        """The order that the worker is working on, if any."""
        self._is_wanted = True
        bare = tuple(Snapshot(spec, scenario.world) for spec in scenario.learners)
        self.order, self.reply = Order(scenario), Reply(snapshots=bare)
        """The last reply that had snapshots, and its order with the worker's advances applied."""

    def is_at(self, scenario: Scenario) -> bool:
        """Whether the snapshots show this scenario's runs, at its position."""
        is_there = self.reply.has_arrived and not scenario.pending
        return is_there and self.order.scenario.place == scenario.place

    def has_met(self, order: Order) -> bool:
        """Whether the worker has nothing left to do for this order."""
        done = self.order
        return self.reply.is_complete and done.scenario is order.scenario and done[1:] == order[1:]

    def ask_for(self, order: Order, now: float) -> None:
        """Orders are never queued: when the worker is free, it gets the latest."""
        if self.sent and self.sent.scenario.runs == order.scenario.runs:
            self._sent_at = now
        elif self.sent and now - self._sent_at > STALE_SECONDS:
            self.line.abandon()
            self.sent = None
        if not (self.sent or self.has_met(order)):
            self.line.send(order)
            self.sent, self._sent_at, self._is_wanted = order, now, True

    def ignore_next_reply(self) -> None:
        self._is_wanted = False

    def receive(self, scenario: Scenario, seconds: float) -> tuple[Scenario, Reply] | None:
        """The worker's reply, if any, and `scenario` updated by the advances that it made."""
        if not (self.sent and (reply := self.line.receive(seconds))):
            return None
        order, self.sent = self.sent, None
        if reply.stopped:
            return scenario, reply
        if not self._is_wanted:
            return scenario, Reply()
        asked = order.scenario
        settled = _settled(asked, asked, reply)
        if reply.snapshots:
            self.order, self.reply = order._replace(scenario=settled), reply
        return settled if scenario is asked else _settled(scenario, asked, reply), reply


def _settled(scenario: Scenario, asked: Scenario, reply: Reply) -> Scenario:
    """The scenario at the position to which the worker found that the advances of `asked` lead.

    Keys may have changed it since it was `asked`. The reply counts if those advances still lead.
    """
    count, before = len(asked.pending), scenario.before
    if not count or (scenario.place, scenario.pending[:count]) != (asked.place, asked.pending):
        return scenario
    later = scenario.pending[count:]
    if reply.before is not None and not (before or later):
        before = replace(scenario, position=reply.before, pending=())
    return replace(scenario, position=reply.position, pending=reply.pending + later, before=before)
