"""A SQLite file, and no other file."""

import sqlite3
from pathlib import Path
from urllib.parse import quote

from orchestrator import Context, NodeError

from .statements import Statement, Values
from .transaction import MOST_CHARACTERS, READ_ONLY, SEVERAL, Database, Executed

# With an argument, any other pragma is a setting, and some of those reach beyond this connection.
_PRAGMAS = (
    *("table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo"),
    *("foreign_key_list", "foreign_key_check", "integrity_check", "quick_check", "user_version", "application_id"),
)
_MENDS = {
    "readonly": READ_ONLY,
    "one statement at a time": SEVERAL,
    "authoriz": "ATTACH, VACUUM and pragmas that change a setting cannot be used.",
    "locked": "Another program is writing to it.",
    "no such column": "Check its name, and put text in 'single quotes'.",
    'token: ":"': "A :name has only letters, digits and _.",
    "supplied": "Write each value as :name.",
}


class SQLite(Database):
    errors = (sqlite3.Error, OSError)
    _connection: sqlite3.Connection | None = None
    _checked: Statement | None = None

    def __init__(self, ctx: Context, path: str, write: bool, timeout: float) -> None:
        super().__init__(write, timeout)
        self.label, self._path = path, Path(ctx.permit("fs.read", path))
        if write:
            ctx.permit("fs.write", path)

    def begin(self) -> None:
        if self.write:
            self._path.parent.mkdir(parents=True, exist_ok=True)
        elif not self._path.is_file():
            raise NodeError("there is no such file. Check the path; only a node with write: true makes one.")
        # Not `as_uri`, which makes a host of a Windows share's name, and SQLite refuses a host.
        uri = f"file:{quote(bytes(self._path), safe='')}?mode={'rwc' if self.write else 'ro'}"
        self._connection = db = sqlite3.connect(uri, min(self.timeout, 86400), isolation_level=None, uri=True)
        self._cursor = db.cursor()
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MOST_CHARACTERS)
        db.execute("PRAGMA foreign_keys = ON" if self.write else "PRAGMA query_only = ON")
        db.execute("BEGIN IMMEDIATE" if self.write else "BEGIN")
        db.set_authorizer(_authorize)
        db.set_progress_handler(lambda: self.seconds_left() <= 0, 10_000)

    def execute(self, statement: Statement, values: Values) -> Executed:
        if statement is not self._checked and '"' in statement.text:
            self._check_names(statement, values)
        cursor = self._cursor.execute(statement.text, values)
        return Executed([column[0] for column in cursor.description or ()], cursor)

    def _check_names(self, statement: Statement, values: Values) -> None:
        """Otherwise a misspelt name, as in WHERE "stats" != 'open', would match every row."""
        self._checked = statement
        try:
            self._cursor.execute(f"EXPLAIN {statement.backquoted}", values).fetchall()
        except sqlite3.Error as error:
            if "no such column" in str(error):  # any other fault is reported from the statement as it was written
                raise

    def commit(self) -> None:
        assert self._connection
        self._connection.set_progress_handler(None, 0)
        self.changed = self._connection.total_changes
        self._connection.commit()

    def close(self) -> None:
        if self._connection:
            self._cursor.close()  # a statement that was not read to its end would keep the lock
            self._connection.close()

    def is_refusal(self, error: Exception) -> bool:
        return bool(self._connection and self._connection.in_transaction)

    def explain(self, error: Exception) -> str:
        mend = next((mend for words, mend in _MENDS.items() if words in str(error)), "")
        return f"{str(error).rstrip('.')}. {mend}".strip()


def _authorize(action: int, name: str | None, argument: str | None, *_: str | None) -> int:
    is_setting = action == sqlite3.SQLITE_PRAGMA and argument is not None and str(name).lower() not in _PRAGMAS
    return sqlite3.SQLITE_DENY if is_setting or action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK
