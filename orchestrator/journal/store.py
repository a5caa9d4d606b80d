"""The SQLite file, shared by any number of threads and processes."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from ..errors import StoreError
from ..state import FOLDER, state_folder
from .migrations import MIGRATIONS

PATIENCE = 120.0
OLDEST_SQLITE = (3, 32)  # it brought iif(), and statements with over 999 variables
_LOCAL_DISK = "Keep the project on a local disk, not on a network drive."

Row = tuple[Any, ...]
Statement = tuple[str, Sequence[object]]


class Store:
    """One connection. Unless `create` is set, a project that has no journal reads as an empty one."""

    def __init__(self, root: Path, *, create: bool = False) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise StoreError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and the journal needs "
                f"{'.'.join(map(str, OLDEST_SQLITE))} or later. Use a Python that brings its own, as from uv or conda."
            )
        self.folder = root / FOLDER
        self.file = self.folder / "journal.db"
        self.lock = threading.RLock()
        self._syncs: bool | None = None
        try:
            is_new = not self.file.exists()
            if is_new and create:
                state_folder(root)
            name = ":memory:" if is_new and not create else self.file
            self._db = sqlite3.connect(
                name, timeout=PATIENCE, isolation_level=None, check_same_thread=False, cached_statements=512
            )
            if is_new and create:
                self.file.chmod(0o600)
        except (OSError, sqlite3.Error) as error:
            raise self._fault(error) from error
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self.lock:
            self._db.close()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self.lock:
            try:
                return self._db.execute(sql, parameters).fetchall()
            except sqlite3.Error as error:
                raise self._fault(error) from error

    def change(self, statements: Sequence[Statement], *, sync: bool) -> None:
        """Commit these together. A single one needs no more than itself, which is what most commits are."""
        with self.lock:
            if len(statements) == 1:
                self._sync_commits(sync)
                self.query(*statements[0])
                return
            with self.transaction(sync=sync):
                for statement in statements:
                    self.query(*statement)

    @contextmanager
    def transaction(self, *, sync: bool = False) -> Iterator[None]:
        """All or nothing. It survives a crash of the process at once, and a power cut once a commit is synced."""
        with self.lock:
            self._sync_commits(sync)
            try:
                self.query("BEGIN IMMEDIATE")
                yield
                self.query("COMMIT")
            finally:
                if self._db.in_transaction:
                    self._db.rollback()

    def vacuum(self) -> None:
        """Give the space of deleted rows back to the disk."""
        with self.lock:
            try:
                # As a script, which runs to its end: as a statement, the first pragma frees a single page.
                self._db.executescript("PRAGMA incremental_vacuum; PRAGMA busy_timeout = 2000")
                self._db.executescript(f"PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = {PATIENCE * 1000:.0f}")
            except sqlite3.Error as error:
                raise self._fault(error) from error

    def _sync_commits(self, sync: bool) -> None:
        if sync is not self._syncs:
            self.query(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
            self._syncs = sync

    def _prepare(self) -> None:
        is_current = self._version() == len(MIGRATIONS)
        self._sync_commits(False)
        self.query("PRAGMA fullfsync = ON")  # on macOS, a plain sync leaves the data in the drive's cache
        self.query("PRAGMA journal_size_limit = 16000000")
        # It is new, or was restored from a dump.
        if self.query("PRAGMA journal_mode")[0][0] not in ("wal", "memory"):
            self._switch_to_wal()
        if is_current:
            return
        with self.transaction():
            for _name, statements in MIGRATIONS[self._version() :]:
                for statement in statements:
                    self.query(statement)
            self.query(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self) -> int:
        version: int = self.query("PRAGMA user_version")[0][0]
        if version > len(MIGRATIONS):
            raise StoreError(
                f"{self.file} has format {version}, but this orchestrator reads formats up to {len(MIGRATIONS)}. "
                "It was left untouched. Upgrade orchestrator to open it."
            )
        return version

    def _switch_to_wal(self) -> None:
        """SQLite does not wait for a lock here, so processes that create the store together take turns."""
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                if not self.query("PRAGMA page_count")[0][0]:
                    # An empty file has nothing to roll back to, so its first page needs no journal file and its syncs.
                    self.query("PRAGMA journal_mode = MEMORY")
                    self.query("PRAGMA auto_vacuum = INCREMENTAL")
                # Where it cannot switch, SQLite keeps the mode and reports no error.
                if self.query("PRAGMA journal_mode = WAL")[0][0] != "wal":
                    raise StoreError(f"the journal {self.file} needs WAL mode, which its drive lacks. {_LOCAL_DISK}")
                return
            except StoreError as error:
                if "locked" not in str(error.__cause__) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _fault(self, error: Exception) -> StoreError:
        text = str(error)
        if any(word in text for word in ("full", "space")):
            mend = "Check that its disk has free space."
        elif any(word in text for word in ("I/O", "locking protocol")):
            mend = f"Check that its disk has free space. {_LOCAL_DISK}"
        elif any(word in text for word in ("malformed", "not a database")):
            mend = "Restore it from a backup, or move it away to start with an empty history."
        else:
            mend = "Check that you may write to its folder, and that no other program holds it."
        return StoreError(f"the journal {self.file} cannot be used: {text}. {mend}")


def inserts(verb: str, rows: Sequence[Row]) -> Iterator[Statement]:
    """Rows as few statements: SQLite gives up the GIL once a statement, and among busy threads that is the cost."""
    for start in range(0, len(rows), 128):
        chunk = rows[start : start + 128]
        one = f"({','.join('?' * len(chunk[0]))})"
        yield f"{verb} VALUES {','.join([one] * len(chunk))}", [value for row in chunk for value in row]
