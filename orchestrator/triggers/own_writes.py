"""Telling the files that runs have written from those that came from outside, so that no watch feeds itself."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf

from ..engine.workspace.changes import Change
from ..engine.workspace.entries import digest_of
from ..journal import runs
from ..journal.content import Values
from ..journal.history import event_rows
from ..journal.records import CHANGE
from ..journal.runs import RunRow
from ..journal.store import Store

_SLACK = 2  # seconds by which a file's time may be rounded
_TICK = 0.02  # the clock that stamps files lags by up to this
_LATEST = 3  # runs that are asked whatever the files' times say: a share has a clock of its own
_NEAR = """(updated >= ? OR status = 'running')
    AND (workflow = ? OR EXISTS (SELECT 1 FROM slots WHERE run = runs.id AND kind = 'watch'))"""
_WRITE = f"kind GLOB 'effect_*' AND json_extract(data, '$.kind') IN ('write_file', '{CHANGE}')"
_USES_PLUGIN = "SELECT 1 FROM events, json_each(data, '$.code') WHERE run = ? AND seq = 1 AND key GLOB 'plugin *'"
_CODE = """(kind = 'node_started' AND json_extract(data, '$.inputs.function') NOT NULL
    OR kind = 'effect_started' AND json_extract(data, '$.kind') IN ('shell', 'mcp', 'sql')
    OR kind = 'node_finished')"""
_ROLLBACKS = """SELECT time / 1e6, workflow, data FROM events JOIN runs ON run = number
    WHERE kind = 'rollback_finished' AND time >= ? * 1e6 ORDER BY time"""


@dataclass(frozen=True)
class _Writer:
    workflow: str
    causes: list[str]  # of its slot
    files: set[tuple[str, str | None]]  # each as its path and digest
    spans: list[tuple[float, float]]  # when its Python code or commands ran, which write without a record


class OwnWrites:
    """Of the workflow's runs, and those of any watch, that were under way at these times."""

    def __init__(self, store: Store, workflow: str, times: Iterable[float]) -> None:
        ordered, values = sorted(times), Values(store)
        near = [
            run
            for run in runs.select(store, _NEAR, [ordered[0] - _SLACK, workflow])
            if bisect_left(ordered, run.started - _SLACK) < bisect_left(ordered, _end(run) + _SLACK)
        ]
        asked = {run.id: run for run in (*near, *runs.select(store, "workflow = ?", [workflow], _LATEST))}
        self._workflow = workflow
        self._writers = [
            _Writer(run.workflow, _causes(store, run), set(_written(store, values, run)), list(_spans(store, run)))
            for run in asked.values()
        ]
        self._rollbacks = {
            file["path"]: (time, undone)
            for time, undone, text in store.query(_ROLLBACKS, [ordered[0]])
            for file in values.unpack(json.loads(text)["files"])
            if file["action"] == "restore"
        }

    def include(self, path: str, digest: str) -> bool:
        """Whether the workflow's nodes have written this content."""
        return any(one.workflow == self._workflow and (path, digest) in one.files for one in self._writers)

    def restored(self, path: str, time: float, *, is_known: bool) -> bool:
        """By a rollback. Another workflow's may bring back a file that this one has yet to handle."""
        ended, workflow = self._rollbacks.get(path, (-inf, None))
        return time <= ended and (is_known or workflow == self._workflow)

    def causes(self, path: str, digest: str, time: float) -> list[str]:
        """The workflows of the runs that may have led to it, each fired by a file of the one before."""
        sure = [one for one in self._writers if (path, digest) in one.files]
        busy = (one for one in self._writers if any(start - _TICK <= time <= end for start, end in one.spans))
        chains = ([*one.causes, one.workflow] for one in sure or busy)
        return max(chains, key=lambda chain: chain.count(self._workflow), default=[])


def _causes(store: Store, run: RunRow) -> list[str]:
    return [name for (name,) in store.query("SELECT value FROM slots, json_each(causes) WHERE run = ?", [run.id])]


def _written(store: Store, values: Values, run: RunRow) -> Iterator[tuple[str, str | None]]:
    """Less what a scan found after an agent's command: a person may have put that there meanwhile."""
    for effect in (json.loads(row[4]) for row in event_rows(store, run, _WRITE)):
        if "note" not in effect:
            continue
        if effect["kind"] != CHANGE:
            yield values.unpack(effect["request"])["path"], values.unpack(effect["note"])["written"]
        elif (change := Change.of(effect, values)).why != "call":
            yield from ((name, digest_of(after)) for name, (_, after) in change.files.items())


def _spans(store: Store, run: RunRow) -> Iterator[tuple[float, float]]:
    if store.query(_USES_PLUGIN, [run.number]):
        yield run.started, _end(run)
        return
    began: dict[str, float] = {}
    for _, time, kind, path, _, _ in event_rows(store, run, _CODE):
        if kind != "node_finished":
            began.setdefault(path, time / 1e6)
        elif path in began:
            yield began.pop(path), time / 1e6
    yield from ((start, _end(run)) for start in began.values())


def _end(run: RunRow) -> float:
    return inf if run.status == "running" else run.updated
