"""Deciding where a start of a node's function runs, and seeing it through on a worker."""

from collections import Counter
from typing import TYPE_CHECKING

from ...paths import node_of
from ...plugins.node_type import NodeType
from ...values import Json
from ...workflow.catalog import Catalog
from ..job import Halt, Job, Unwind
from ..runner import Steps
from .connection import connect
from .seats import Seats
from .settings import Dask
from .shipment import Shipment
from .visit import Visit

if TYPE_CHECKING:
    from ..caller import Caller

_MOST_LOSSES = 3


class Cluster:
    """One run's use of a cluster. Making it raises UsageError, and `close` must follow."""

    def __init__(self, settings: Dask, catalog: Catalog) -> None:
        client = connect(settings, catalog.root)
        self.seats, self.shipment = Seats(client, settings.timeout), Shipment(catalog)
        self.close = self.seats.close
        self._at_home: set[str] = set()  # the nodes that turned out to need this machine
        self._losses = Counter[str]()

    def takes(self, job: Job) -> bool:
        return not self._at_home or node_of(job.path) not in self._at_home

    def run(self, caller: "Caller", node_type: NodeType, params: dict[str, Json]) -> Json:
        """Raises Unwind if the function has to start again, on another worker or here."""
        return Visit(caller, self, node_type).run(params)

    def bring_home(self, job: Job, reason: str) -> Unwind:
        if (node := node_of(job.path)) not in self._at_home:
            self._at_home.add(node)
            job.run.notice(f"{node} runs here and not on the cluster, since {reason}.")
        return Unwind(_at_once())

    def lose(self, job: Job, how: str) -> BaseException:
        """Without a `how`, its process was ended on account of another call."""
        if not how:
            return Unwind(_at_once())
        self._losses[job.path] += 1
        if self._losses[job.path] < _MOST_LOSSES:
            job.run.emit("node_retrying", job.path, {"error": how, "seconds": 0})
            return Unwind(_at_once())
        return Halt(
            "failed",
            f"it was cut short on the cluster {_MOST_LOSSES} times, so it may be the cause; the last time, {how}. "
            "Look in the worker's log for a crash or a lack of memory.",
        )


def _at_once() -> Steps[None]:
    yield from ()
