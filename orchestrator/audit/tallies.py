"""Sums of single runs, kept in the journal so that statistics read the events of each run only once."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date

from ..errors import NotFound, StoreError, suggest
from ..journal import runs
from ..journal.runs import RunRow
from ..journal.store import Row, Store, inserts
from ..values import Json, dumps

_BATCH = 500
_CHOSEN = """SELECT number, line, workflow, data FROM runs
    LEFT JOIN tallies ON run = number AND kind = ? AND tallies.updated = runs.updated
    WHERE workflow = coalesce(?, workflow) AND runs.updated >= ? ORDER BY number DESC"""


def tallies(
    store: Store, kind: str, tally: Callable[[RunRow], Json], workflow: str | None, since: date | None
) -> Iterator[tuple[bool, int, str, Json]]:
    """For each run that was active since a day: whether it is only a try, its number, workflow and tally.

    `kind` names the function: when what that returns changes, a migration must empty the table.
    """
    if workflow and workflow not in (known := runs.workflows(store)):
        raise NotFound(f'no workflow "{workflow}" has runs. {suggest(workflow, known, "These have")}')
    missing = []
    began = runs.midnight(since) if since else 0
    for number, line, name, text in store.query(_CHOSEN, [kind, workflow or None, began]):
        if text is None:
            missing.append(number)
        else:
            yield line == runs.TRY, number, name, json.loads(text)
    for start in range(0, len(missing), _BATCH):
        made: list[Row] = []
        for run in runs.select(store, runs.AMONG, [dumps(missing[start : start + _BATCH])], tries=True):
            yield run.line == runs.TRY, run.number, run.workflow, (found := tally(run))
            if run.status != "running":
                made.append((kind, run.number, run.updated, dumps(found)))
        if made:
            with suppress(StoreError):  # on a full or read-only disk they are summed anew each time
                store.change(list(inserts("INSERT OR REPLACE INTO tallies", made)), sync=False)
