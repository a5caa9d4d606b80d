"""Deleting old runs, and the content that only they refer to."""

import shutil
import time
from collections import Counter
from dataclasses import dataclass

from ..state import WORKSPACES
from ..values import dumps
from . import runs, slots
from .content import REFERENCE, read_blob
from .ownership import claim
from .runs import RunRow
from .store import Store

_PAGE = 5000


@dataclass(frozen=True)
class Pruned:
    removed: list[str]
    spared: list[str]  # old enough, but unfinished, or needed by a run that can still go on
    freed_bytes: int


def prune(store: Store, *, older_than: float | None, keep: int | None, dry_run: bool = False) -> Pruned:
    """Delete the runs that are both older than `older_than` seconds and not among a workflow's `keep` newest."""
    doomed, spared = _choose(runs.select(store, runs.RECORDED), older_than, keep)
    if dry_run or not store.file.exists():
        return Pruned([run.id for run in doomed], spared, 0)
    # One at a time: another's sweep would delete the blobs that this one is reading.
    while not (turn := claim(store, "prune")):
        pass  # `claim` has waited
    try:
        before = _size(store)
        unlisted = f"NOT {runs.RECORDED} OR (NOT {runs.NO_TRY} AND updated <= ?)"
        for run in runs.select(store, unlisted, [time.time() - (older_than or 0)], tries=True):
            _delete(store, run)
        removed = [run.id for run in doomed if _delete(store, run)]
        slots.trim(store, time.time())
        _sweep(store)  # even with nothing removed, since an earlier prune may have been cut short
        store.vacuum()
    finally:
        turn.release()
    return Pruned(removed, spared, max(0, before - _size(store)))


def _choose(rows: list[RunRow], older_than: float | None, keep: int | None) -> tuple[list[RunRow], list[str]]:
    doomed, spared, needed = [], [], set()
    counts: Counter[str] = Counter()
    for run in rows:  # newest first, so a run is met before its parent
        counts[run.workflow] += 1
        is_old = counts[run.workflow] > (keep or 0) and run.updated <= time.time() - (older_than or 0)
        if is_old and run.id not in needed and not run.questions and run.status not in ("running", "interrupted"):
            doomed.append(run)
            continue
        if is_old:
            spared.append(run.id)
        if run.status != "succeeded":
            needed.add(run.parent)
    return doomed, spared


def _delete(store: Store, run: RunRow) -> bool:
    """Unless someone has resumed, rerun or deleted it since it was chosen."""
    if not (ownership := claim(store, run.id)):
        return False
    deleted = False
    try:
        with store.transaction():
            is_same = store.query("SELECT 1 FROM runs WHERE id = ? AND updated = ?", [run.id, run.updated])
            needers = "SELECT 1 FROM runs WHERE line = ? AND parent = ? AND status != 'succeeded'"
            if is_same and not store.query(needers, [run.line, run.id]):
                slots.before_pruning(store, run)
                for table in ("events", "inbox", "holds", "tallies"):
                    store.query(f"DELETE FROM {table} WHERE run = ?", [run.number])
                store.query("DELETE FROM runs WHERE number = ?", [run.number])
                store.query("DELETE FROM acts WHERE line = ? AND line NOT IN (SELECT line FROM runs)", [run.line])
                deleted = True
    finally:
        ownership.release(for_good=deleted)
    for copies in (store.folder / WORKSPACES).glob(f"{run.id}-*") if deleted else ():
        shutil.rmtree(copies, ignore_errors=True)
    return deleted


def _sweep(store: Store) -> None:
    """Delete the blobs that nothing refers to. The long pass takes no lock; a short one then catches up."""
    marker = _Marker(store)
    marker.scan()
    unreferenced = [key for (key,) in store.query("SELECT hash FROM blobs") if key not in marker.reached]
    with store.transaction():
        marker.scan()
        held = {key for (hashes,) in store.query("SELECT hashes FROM holds") for key in hashes.split()}
        doomed = [key for key in unreferenced if key not in marker.reached and key not in held]
        store.query("DELETE FROM blobs WHERE hash IN (SELECT value FROM json_each(?))", [dumps(doomed)])


class _Marker:
    def __init__(self, store: Store) -> None:
        self.reached: set[str] = set()
        self._store = store
        self._opened: set[str] = set()
        self._scanned: dict[int, int] = {}

    def scan(self) -> None:
        """Follow the references of every event that has not been scanned yet."""
        sql = f"SELECT seq, data FROM events WHERE run = ? AND seq > ? ORDER BY seq LIMIT {_PAGE}"
        for (run,) in self._store.query("SELECT number FROM runs"):
            while page := self._store.query(sql, [run, self._scanned.get(run, 0)]):
                self._scanned[run] = page[-1][0]
                self._follow("".join(data for _, data in page))

    def _follow(self, text: str) -> None:
        for kind, key in REFERENCE.findall(text):
            self.reached.add(key)
            if kind == "j" and key not in self._opened:
                self._opened.add(key)
                self._follow(read_blob(self._store, key))


def _size(store: Store) -> int:
    return sum(file.stat().st_size for file in store.folder.glob("journal.db*"))
