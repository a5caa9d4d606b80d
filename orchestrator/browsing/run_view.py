"""One run as a page shows it: its recorded graph, when each node worked, and what stands in its way."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..journal import runs
from ..journal.content import Values
from ..journal.history import Record
from ..journal.records import Packed, Snapshot, is_over
from ..results import NodeSummary, RunResult, RunSummary, node_summary, outcome, run_result, run_summary
from ..values import Json, copy

ENTRIES, DEPTH = 30, 3  # how much of a value a page lays out
_RERUNS = 8


@dataclass(frozen=True)
class Row:
    """A node, or a part of one, on the run's timeline."""

    path: str
    outcome: str  # its origin if it succeeded, `pending` if the run is yet to reach it, else its status
    summary: NodeSummary
    span: tuple[float, float] | None  # from when to when it worked in this run, in seconds since the run's start
    finished: int | None  # how many of its items are over, while the rest are not


@dataclass(frozen=True)
class GraphNode(Row):
    type: str
    needs: list[str]


@dataclass(frozen=True)
class RunView:
    result: RunResult  # with only the `head` of its outputs
    seconds: float  # up to now, if it is running
    user: str
    trigger: Json
    overrides: dict[str, Json]
    budget: dict[str, float]
    nodes: list[GraphNode]
    uncertain: dict[str, list[str]]  # by path, what may or may not have happened
    reruns: list[RunSummary]


def run_view(record: Record) -> RunView:
    run, start, unpack = record.run, record.start, record.values.unpack
    shapes = unpack(start["graph"])
    nodes = [
        GraphNode(**vars(row(record, name, record.nodes.get(name))), type=node_type, needs=needs)
        for name, (node_type, *needs) in zip(start["nodes"], shapes, strict=True)
    ]
    reruns = runs.select(record.store, f"line = ? AND parent = ? AND {runs.RECORDED}", [run.line, run.id], _RERUNS)
    return RunView(
        result=run_result(record, head(record.values, record.end.get("outputs", {}))),
        seconds=_until(record) - run.started,
        user=start["user"],
        trigger=start["trigger"],
        overrides=overrides(record),
        budget=record.budget,
        nodes=nodes,
        uncertain=dict(_uncertain(record, "", record.nodes)),
        reruns=[run_summary(one) for one in reruns],
    )


def head(values: Values, packed: Packed, depth: int = 0) -> Json:
    """A value whose long lists keep their length, but have null past the entries that a page lays out."""
    if isinstance(packed, dict) and len(packed) == 1:
        packed = values.unshelve(packed)
    if depth < DEPTH and isinstance(packed, list):
        return [head(values, one, depth + 1) for one in packed[:ENTRIES]] + [None] * (len(packed) - ENTRIES)
    if depth < DEPTH and isinstance(packed, dict) and not packed.keys() & {"$s", "$d"}:
        return {key: head(values, one, depth + 1) for key, one in packed.items()}
    return copy(values.unpack(packed))


def overrides(record: Record) -> dict[str, Json]:
    return {f"{one['node']}.{one['param']}": one["value"] for one in record.values.unpack(record.start["overrides"])}


def row(record: Record, path: str, snapshot: Snapshot | None) -> Row:
    if snapshot is None:
        word = "pending" if record.run.status in ("running", "waiting") else "not_run"
        return Row(path, word, node_summary(Snapshot(status="not_run"), record.values), None, None)
    span = finished = None
    if snapshot.get("run") == record.run.id and snapshot.get("origin") != "reused" and "started" in snapshot:
        began = snapshot["started"]
        ended = _until(record) if path in record.unfinished else began + snapshot.get("seconds", 0)
        span = max(0, began - record.run.started), max(0, ended - record.run.started)
    if "items" in snapshot and path in record.unfinished:
        finished = sum(is_over(part) or part["status"] == "failed" for part in record.parts(snapshot).values())
    return Row(path, outcome(snapshot), node_summary(snapshot, record.values), span, finished)


def _until(record: Record) -> float:
    return time.time() if record.run.status == "running" else record.run.updated


def _uncertain(record: Record, prefix: str, parts: Mapping[str, Snapshot]) -> Iterator[tuple[str, list[str]]]:
    """The innermost only: to settle a whole node would assume that all of its items have acted."""
    for step, part in parts.items():
        if part["status"] == "uncertain":
            inner = list(_uncertain(record, prefix + step, record.parts(part)))
            acts = [one for one in part.get("effects", ()) if "irreversible" in one]
            doubts = [one["summary"] for one in acts if one["state"] == "started"]
            if doubts or not inner:
                yield prefix + step, doubts or [one["summary"] for one in acts if one["state"] == "done"]
            yield from inner
