"""Choosing among the runs, a page at a time."""

from datetime import date, timedelta
from typing import TypedDict, get_args

from ..errors import NotFound, UsageError, suggest
from ..journal import runs
from ..journal.records import RunStatus
from ..journal.runs import RunRow
from ..journal.store import Store
from ..values import dumps

STATUSES: tuple[RunStatus, ...] = get_args(RunStatus)


class RunFilter(TypedDict, total=False):
    status: str | None
    since: date | None  # the first day on which it may have started
    until: date | None  # the last
    prefix: str | None  # of its id
    before: str | None  # the id of a run: the page of those that are just older
    after: str | None  # the page of those that are just newer


def chosen(store: Store, workflow: str | None, limit: int | None, filters: RunFilter) -> list[RunRow]:
    """Newest first."""
    tests: dict[str, list[object]] = {runs.RECORDED: []}
    if workflow:
        tests["workflow = ?"] = [workflow]
    if status := filters.get("status"):
        if status not in STATUSES:
            raise UsageError(f'there is no status "{status}". {suggest(status, STATUSES)}')
        live = [run.number for run in unsettled(store) if run.status == status]
        tests[f"(status = ? AND status != 'running' OR {runs.AMONG})"] = [status, dumps(live)]
    if since := filters.get("since"):
        tests["started >= ?"] = [runs.midnight(since)]
    if (until := filters.get("until")) and until < date.max:
        tests["started < ?"] = [runs.midnight(until + timedelta(1))]
    if prefix := (filters.get("prefix") or "").strip().lower():
        tests["id >= ? AND id < ?"] = [prefix, prefix + "g"]
    if before := filters.get("before"):
        tests["number < ?"] = [_number(store, before)]
    if after := filters.get("after"):
        tests["number > ?"] = [_number(store, after)]
    parameters = [value for values in tests.values() for value in values]
    found = runs.select(store, " AND ".join(tests), parameters, limit or -1, oldest_first=bool(after))
    return found[::-1] if after else found


def unsettled(store: Store) -> list[RunRow]:
    """Those that are stored as running. Only their locks tell which of them are, and which were interrupted."""
    return runs.select(store, f"{runs.OPEN} AND status = 'running'")


def _number(store: Store, run_id: str) -> int:
    if not (run := runs.get(store, run_id)):
        raise NotFound(f'there is no run "{run_id}" to page from; it may have been pruned. Start from the first page.')
    return run.number
