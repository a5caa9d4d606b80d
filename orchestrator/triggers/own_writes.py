"""Telling the files that a workflow has written itself, which must not fire it."""

import json
from bisect import bisect_left
from collections.abc import Iterable
from math import inf

from ..journal import runs
from ..journal.content import Values
from ..journal.history import event_rows
from ..journal.runs import RunRow
from ..journal.store import Store

_SLACK = 2  # seconds by which a file's time may be rounded
_TICK = 0.02  # the clock that stamps files lags by up to this
_LATEST = 3  # runs that are asked whatever the files' times say: a share has a clock of its own
_WRITE = "kind GLOB 'effect_*' AND json_extract(data, '$.kind') = 'write_file'"
_RUNS_CODE = """SELECT 1 FROM events WHERE run = ? AND (
    (seq = 1 AND EXISTS (SELECT 1 FROM json_each(data, '$.code') WHERE key GLOB 'function *' OR key GLOB 'plugin *'))
    OR (kind = 'effect_started' AND json_extract(data, '$.kind') = 'command')
) LIMIT 1"""


class OwnWrites:
    """Of the runs that were under way at these times."""

    def __init__(self, store: Store, workflow: str, times: Iterable[float]) -> None:
        ordered, values = sorted(times), Values(store)
        recent = runs.select(
            store, "workflow = ? AND (updated >= ? OR status = 'running')", [workflow, ordered[0] - _SLACK]
        )
        near = [
            run
            for run in recent
            if bisect_left(ordered, run.started - _SLACK) < bisect_left(ordered, _end(run) + _SLACK)
        ]
        asked = {run.id: run for run in (*near, *runs.select(store, "workflow = ?", [workflow], _LATEST))}
        effects = (json.loads(row[4]) for run in asked.values() for row in event_rows(store, run, _WRITE))
        self.recorded = {  # each as its path and digest
            (values.unpack(one["request"])["path"], values.unpack(one["note"])["written"])
            for one in effects
            if "note" in one
        }
        self._with_code = [run for run in near if store.query(_RUNS_CODE, [run.number])]

    def may_have(self, time: float) -> bool:
        """Python code and commands write without a record, so their files can only be told by the time."""
        return any(run.started - _TICK <= time <= _end(run) for run in self._with_code)


def _end(run: RunRow) -> float:
    return inf if run.status == "running" else run.updated
