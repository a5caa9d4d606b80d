"""The methods of `Project` that look into one run. Each imports its feature when it is called."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..collector import rare_collections
from ..errors import NotFound
from ..journal import runs
from ..journal.content import Values
from ..journal.history import Record, events
from ..journal.records import RunStatus
from ..journal.store import Store
from ..values import Json, copy

if TYPE_CHECKING:
    from ..environment import Environment
    from .node_view import NodeView
    from .parameters import Field
    from .run_view import RunView


class Pulse(NamedTuple):
    """How far a run has got. It is cheap to ask for, and the same for as long as nothing happens."""

    run_id: str
    status: RunStatus
    seq: int  # of its last event


class Inspecting(ABC):
    root: Path

    @abstractmethod
    def environment(self) -> "Environment": ...

    def pulse(self, run: str | None = None) -> Pulse:
        with Store(self.root) as store:
            row = runs.find(store, run)
            return Pulse(
                row.id, row.status, store.query("SELECT max(seq) FROM events WHERE run = ?", [row.number])[0][0] or 0
            )

    def events(self, run: str | None = None, after: int = 0, limit: int = 500) -> list[dict[str, Json]]:
        """The next events past a sequence number, as `log` has them."""
        with Store(self.root) as store:
            return list(islice(events(store, Values(store), runs.find(store, run), after), limit))

    @rare_collections
    def run_view(
        self, run: str | None = None, node: str | None = None, *, having: str | None = None, page: int = 1
    ) -> "tuple[RunView, NodeView | None]":
        """A run, and one node with a page of its parts and effects, where `snapshot` has all of them."""
        from .node_view import node_view
        from .run_view import run_view

        with self._record(run) as record:
            return run_view(record), node_view(record, node, having, page) if node else None

    def value(self, run: str | None, node: str | None, at: Sequence[str]) -> Json:
        """A recorded value of a node or of the run, by keys and indexes, such as output, text."""
        from .node_view import recorded

        with self._record(run) as record:
            try:
                value = record.values.unpack(recorded(record, node)[at[0]])
                for key in at[1:]:
                    value = value[int(key) if isinstance(value, list) else key]
            except (LookupError, TypeError, ValueError):
                raise NotFound(f'{node or "the run"} has no value at "{"/".join(at)}".') from None
            return copy(value)

    def rerun_fields(self, run: str | None, node: str | None = None) -> "list[Field]":
        """What a rerun can change: a node's parameters, or else the workflow's inputs."""
        from .parameters import input_fields, parameter_fields

        with self.environment() as environment, self._record(run) as record:
            return parameter_fields(environment, record, node) if node else input_fields(environment, record)

    def check_rerun_inputs(self, run: str | None, inputs: Mapping[str, Json]) -> None:
        """Raises UsageError for a path that the permissions do not open, since a run may read those it is given."""
        from .parameters import check_inputs

        with self.environment() as environment, self._record(run) as record:
            check_inputs(environment, record, inputs)

    @contextmanager
    def _record(self, run: str | None) -> Iterator[Record]:
        with Store(self.root) as store:
            yield Record(store, Values(store), runs.find(store, run))
