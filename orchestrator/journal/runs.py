"""The table of runs: adding to it, finding in it, and passing messages to a run's owner."""

import json
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime

from ..errors import NotFound, UsageError, suggest
from ..values import Json, dumps
from .ownership import Ownership, claim, is_owned
from .records import RunStatus, Usage, total
from .store import Row, Statement, Store

# In place of a line of reruns, which a try of a template never starts or joins. It counts only for what it paid.
TRY = "try"
NO_TRY = f"line != '{TRY}'"
OPEN = "(status = 'running' OR questions > 0)"
# A run that died before its first event was written has nothing to show or to go on from.
RECORDED = "EXISTS (SELECT 1 FROM events WHERE run = number)"
AMONG = "number IN (SELECT value FROM json_each(?))"
# Runs are kept under a workflow's id, but it may also be named by its file.
_OF_FILE = """EXISTS (SELECT 1 FROM events WHERE run = number AND seq = 1
    AND (json_extract(data, '$.file') GLOB ? OR json_extract(data, '$.file') = ?))"""
_COLUMNS = "number, id, workflow, parent, line, status, started, updated, questions, usage, seal"


@dataclass(frozen=True)
class RunRow:
    number: int
    id: str
    workflow: str
    parent: str | None
    line: str  # the first run of its family of reruns
    status: RunStatus
    started: float
    updated: float
    questions: int
    usage: Usage
    seal: str | None


def create(
    store: Store, workflow: str, parent: RunRow | None, nodes: Iterable[str], *, is_try: bool = False
) -> tuple[RunRow, Ownership]:
    """A new run, owned from before anyone can see it."""
    while True:
        run_id = os.urandom(4).hex()
        is_taken = select(store, "id = ?", [run_id], tries=True)
        # An id that reads as a number, such as 123e4567, would be mangled by spreadsheets and YAML.
        if run_id.replace("e", "").isdigit() or is_taken or not (ownership := claim(store, run_id)):
            continue
        now, line = time.time(), TRY if is_try else parent.line if parent else run_id
        values = [run_id, workflow, parent and parent.id, line, now, now, dumps(total([])), f" {' '.join(nodes)} "]
        try:
            with store.transaction():
                if parent:  # from here on, pruning leaves it and the values that this run takes from it
                    owned(store, parent.id)
                store.query(
                    "INSERT INTO runs (id, workflow, parent, line, started, updated, usage, nodes, status) "
                    "VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'running')",
                    values,
                )
        except BaseException:
            ownership.release(for_good=True)
            raise
        return owned(store, run_id), ownership


def owned(store: Store, run_id: str) -> RunRow:
    """A run that no other process is running: the caller holds its lock, or has found it free."""
    if not (rows := store.query(f"SELECT {_COLUMNS} FROM runs WHERE id = ?", [run_id])):
        raise UsageError(f"run {run_id} has just been pruned. List the runs with: orchestrator runs")
    run = _row(rows[0])
    return replace(run, status="interrupted") if run.status == "running" else run


def update(run: RunRow, status: RunStatus, usage: Usage, questions: int = 0) -> Statement:
    sql = "UPDATE runs SET status = ?, usage = ?, questions = ?, updated = ? WHERE number = ?"
    return sql, [status, dumps(usage), questions, time.time(), run.number]


def select(
    store: Store,
    where: str = "1",
    parameters: Sequence[object] = (),
    limit: int = -1,
    *,
    oldest_first: bool = False,
    tries: bool = False,
) -> list[RunRow]:
    """Newest first. A run that is stored as running but has no live owner is `interrupted`."""
    where = where if tries else f"({where}) AND {NO_TRY}"
    sql = f"SELECT {_COLUMNS} FROM runs WHERE {where} ORDER BY number {'ASC' if oldest_first else 'DESC'} LIMIT ?"
    return [_settled(store, _row(row)) for row in store.query(sql, [*parameters, limit])]


def get(store: Store, run_id: str | None) -> RunRow | None:
    return next(iter(select(store, "id = ?", [run_id])), None)


def find(store: Store, reference: str | None, having: Iterable[str] = ()) -> RunRow:
    """A run by id, unique prefix, workflow name or `latest`; of several, the latest that has all these nodes."""
    reference = reference or "latest"
    nodes = [f" {node} " for node in having]
    has_nodes = "".join(" AND instr(nodes, ?)" for _ in nodes)
    where, names = ("1", []) if reference == "latest" else ("workflow = ?", [reference])
    where += f" AND {RECORDED}"
    if found := select(store, where + has_nodes, [*names, *nodes], 1) or select(store, where, names, 1):
        return found[0]
    prefix = reference.lower()
    found = select(store, "id >= ? AND id < ?", [prefix, prefix + "g"], 6)
    if len(found) > 1:
        raise UsageError(
            f'"{reference}" starts several run ids: {", ".join(run.id for run in found)}. Type more of it.'
        )
    if found := found or select(store, _OF_FILE, [f"*/{reference}.y*ml", reference], 1):
        return found[0]
    if not (known := workflows(store)):
        raise NotFound("this project has no runs yet. Start one with: orchestrator run WORKFLOW")
    hint = suggest(reference, known, "These workflows have runs")
    raise NotFound(f'there is no run "{reference}". {hint} List the runs with: orchestrator runs')


def workflows(store: Store) -> list[str]:
    """The ids of those that have runs."""
    return [name for (name,) in store.query("SELECT DISTINCT workflow FROM runs ORDER BY workflow")]


def midnight(day: date) -> float:
    """When a day starts on this machine, kept within the years that Windows has times for."""
    return datetime.combine(min(max(day, date(1971, 1, 1)), date(2999, 1, 1)), datetime.min.time()).timestamp()


def post(store: Store, run: RunRow, messages: Iterable[Json], replacing: Json = None) -> None:
    with store.transaction():
        store.query("DELETE FROM inbox WHERE run = ? AND message = ?", [run.number, dumps(replacing)])
        for message in messages:
            store.query("INSERT INTO inbox (run, message) VALUES (?, ?)", [run.number, dumps(message)])


def inbox(store: Store, run: RunRow, after: int = 0) -> list[tuple[int, Json]]:
    rows = store.query("SELECT id, message FROM inbox WHERE id > ? AND run = ? ORDER BY id", [after, run.number])
    return [(number, json.loads(message)) for number, message in rows]


def received(number: int) -> Statement:
    return "DELETE FROM inbox WHERE id = ?", [number]


def _row(row: Row) -> RunRow:
    number, run_id, workflow, parent, line, status, started, updated, questions, usage, seal = row
    return RunRow(number, run_id, workflow, parent, line, status, started, updated, questions, json.loads(usage), seal)


def _settled(store: Store, run: RunRow) -> RunRow:
    if run.status != "running" or is_owned(store, run.id):
        return run
    # Its owner may have finished between the reading of the row and the look at the lock.
    with suppress(UsageError):
        return owned(store, run.id)
    return replace(run, status="interrupted")
