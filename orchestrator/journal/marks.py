"""The marks of `unseen`: which items a line of runs has taken, and which it has handled."""

from collections.abc import Iterator, Sequence

from ..values import dumps
from . import runs
from .runs import RunRow
from .store import Statement, Store, inserts

_OF_KEYS = "FROM marks WHERE workflow = ? AND node = ? AND key IN (SELECT value FROM json_each(?))"


def take(store: Store, run: RunRow, node: str, keys: Sequence[str]) -> list[int]:
    """Claim the keys that no other line has handled or is handling. Returns their positions, each key once."""
    with store.transaction():
        taken = held_by_others(store, run, node, keys)
        positions = {key: position for position, key in reversed(list(enumerate(keys))) if key not in taken}
        for statement in _set(run, node, list(positions), handled=False):
            store.query(*statement)
    return sorted(positions.values())


def held_by_others(store: Store, run: RunRow, node: str, keys: Sequence[str]) -> dict[str, str]:
    """The keys that another line has handled, or holds while it runs or waits; with that line's first run."""
    rows = store.query(
        f"SELECT key, line, handled {_OF_KEYS} AND line != ?", [run.workflow, node, dumps(keys), run.line]
    )
    claims = {line for _, line, handled in rows if not handled}
    open_runs = (other for line in claims for other in runs.select(store, f"line = ? AND {runs.OPEN}", [line]))
    busy = {other.line for other in open_runs if other.status == "running" or other.questions}
    return {key: line for key, line, handled in rows if handled or line in busy}


def handle(run: RunRow, node: str, keys: Sequence[str]) -> Iterator[Statement]:
    return _set(run, node, keys, handled=True)


def _set(run: RunRow, node: str, keys: Sequence[str], *, handled: bool) -> Iterator[Statement]:
    for sql, values in inserts("INSERT INTO marks", [(run.workflow, node, key, run.line, handled) for key in keys]):
        taken = "line = excluded.line, handled = excluded.handled WHERE NOT handled"
        yield f"{sql} ON CONFLICT (workflow, node, key) DO UPDATE SET {taken}", values
