"""What all the tasks of one run share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..journal.content import Values
from ..journal.records import Effect
from ..journal.runs import RunRow
from ..journal.store import Statement, Store
from ..journal.writer import Writer
from ..observer import Observer
from ..paths import Steps
from ..stop import Stop
from ..workflow.catalog import Catalog
from ..workflow.overrides import Override
from .budget import Meter
from .cache import Cache
from .runner import Runner

if TYPE_CHECKING:
    from .cluster.remote import Cluster
    from .desk import Desk
    from .execution import Execution
    from .job import Signal


@dataclass(frozen=True)
class Options:
    workers: int
    no_cache: bool = False
    repeat_effects: bool = False
    retry_uncertain: bool = False
    assume_done: Sequence[Steps] = ()
    overrides: Sequence[Override] = ()
    strict_subscribers: bool = False
    may_act: bool = True  # without it, a node is rejected where it would do something irreversible
    marks_seen: bool = True  # without it, the items that `unseen` took are left for other runs


@dataclass
class Run:
    """Without a writer it records nothing. It is then a replay, or a plan, which only takes every decision."""

    row: RunRow
    now: str
    options: Options
    catalog: Catalog
    store: Store
    values: Values
    writer: Writer | None
    cache: Cache
    meter: Meter
    desk: "Desk"
    runner: Runner
    stop: Stop
    observer: Observer
    models: set[str] = field(default_factory=set)  # that have answered
    # By request, the replies of nodes that a crash cut short. Of equal cached requests, any may now go first.
    replies: dict[str, list[Effect]] = field(default_factory=dict)
    in_flight: dict[str, list["Signal"]] = field(default_factory=dict)  # who waits for each cached request
    written: dict[str, tuple[str, str]] = field(default_factory=dict)  # each file's writer, and its content's digest
    notices: dict[str, None] = field(default_factory=dict)
    replay: "Callable[..., Execution] | None" = None  # makes the executions, whose effects come from a recording
    cluster: "Cluster | None" = None

    @property
    def is_plan(self) -> bool:
        return self.writer is None and self.replay is None

    def emit(self, kind: str, path: str, data: Mapping[str, object], *also: Statement, sync: bool = False) -> None:
        if self.writer:
            self.writer.append(kind, path, data, *also, sync=sync)
            self.observer.event(kind, path, data)

    def commit(self) -> None:
        if self.writer:
            self.writer.commit()

    def notice(self, text: str) -> None:
        """Tell the user something, once."""
        if text not in self.notices:
            self.notices[text] = None
            self.emit("notice", "", {"text": self.catalog.secrets.scrub(text)})
