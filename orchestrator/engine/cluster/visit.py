"""One start of a node's function on a worker."""

import sys
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from queue import Empty
from typing import TYPE_CHECKING

from ...plugins.node_type import NodeType
from ...stop import Stopped
from ...values import Json
from ..isolation import Conversation
from ..job import Halt, Unwind
from .disk import stamp
from .seats import Lost

if TYPE_CHECKING:
    from ..caller import Caller
    from .remote import Cluster

_LAST = "last start on a worker"
_LONG_WAIT = 30


class Visit(Conversation):
    def __init__(self, caller: "Caller", cluster: "Cluster", node_type: NodeType) -> None:
        super().__init__(caller)
        self._cluster, self._seats, self._node_type = cluster, cluster.seats, node_type
        self._after, worker = caller.execution.waits.get(_LAST, (0, ""))
        self._ticket = self._seats.ask(shared=node_type.cooperative, worker=worker)
        self._open = 0  # the outcomes that the worker owes: the function's, and those of effects of its own
        self._is_spoilt = False  # its process, which may hold what a function made of a refusal

    def run(self, params: dict[str, Json]) -> Json:
        ticket, execution = self._ticket, self.caller.execution
        try:
            with self.frame.stop.interrupting(partial(ticket.inbox.put, None)):
                with self.frame.untimed():
                    worker = self._seated()
                execution.waits[_LAST], execution.snapshot["worker"] = (ticket.number, worker), worker
                try:
                    return self.call(self._node_type, params, shared=ticket.shared, after=self._after)
                except (Halt, Unwind):
                    if self._open and not ticket.shared:  # once it has unwound, its process can serve the next
                        self._seats.send(ticket, {"abandon": True})
                        self._open = not isinstance(ticket.inbox.get(), dict)
                    raise
        finally:
            if self._open and ticket.shared:
                self._seats.send(ticket, {"abandon": True})
            self._seats.leave(ticket, kill=self._is_spoilt or (bool(self._open) and not ticket.shared))

    def exchange(self, message: Json) -> Json:
        self._open += "start" in message or "perform" in message
        self._seats.send(self._ticket, message)
        reply = self._receive()
        self._open = 0 if "not_here" in reply else self._open - ("value" in reply or "error" in reply)
        self._is_spoilt = reply.get("is_spoilt", False)
        if reply.get("not_here") == "":
            raise self._cluster.lose(self.caller.job, "")
        if reason := reply.get("not_here") or _needs_this_machine(reply):
            del self.caller.execution.snapshot["worker"]
            raise self._cluster.bring_home(self.caller.job, reason)
        return reply

    def supply(self, needs: str, **detail: Json) -> Json:
        if needs == "manifest":
            return self._cluster.shipment.manifest(**detail)
        if needs == "files":
            return self._cluster.shipment.contents(**detail)
        if needs == "stamp":
            return stamp(detail["of"])
        if needs == "library":
            return detail["of"] in sys.modules or find_spec(detail["of"]) is not None
        return super().supply(needs, **detail)

    def _seated(self) -> str:
        """Wait for a seat. Returns the address of its worker."""
        while True:
            with suppress(Empty):
                return str(self._receive(_LONG_WAIT).worker)
            if not self._seats.has_any:
                self.caller.job.run.notice("The cluster has no free worker, so nodes are waiting.")

    def _receive(self, timeout: float | None = None) -> Json:
        if (got := self._ticket.inbox.get(timeout=timeout)) is None:
            raise Stopped
        if isinstance(got, Lost):
            self._open = 0
            raise Halt("failed", got.how) if got.is_final else self._cluster.lose(self.caller.job, got.how)
        return got


def _needs_this_machine(message: Json) -> str | None:
    """An irreversible effect is performed here, so that no lost worker leaves it in doubt."""
    operation, arguments = message.get("operation"), message.get("arguments")
    if operation == "effect" and arguments["irreversible"]:
        return "it acts irreversibly"
    if operation == "storage" or (operation == "permit" and arguments["kind"] != "network.http"):
        return "it works on this machine's files"
    return None
