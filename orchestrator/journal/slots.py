"""The times that triggers were due: which wait, which became runs, and which were skipped.

A slot is `queued`, then `started` by the process that holds its lock, and at last `ended`; or else `skipped`.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Literal

from ..values import Json, dumps
from .runs import RunRow
from .store import Store

State = Literal["queued", "started", "ended", "skipped"]
OPEN = "state IN ('queued', 'started')"
KEPT = 100  # of each trigger's slots that are over
KEPT_DELIVERIES = 10_000  # of a webhook's, since their ids are what tells a repeated delivery
_DAY = 86_400


@dataclass(frozen=True)
class Origin:
    """The trigger that a slot belongs to."""

    file: str
    workflow: str
    kind: str
    trigger: str
    overlap: str


@dataclass(frozen=True)
class Slot(Origin):
    number: int
    key: str  # unique within its trigger
    time: float
    state: State
    about: str | None  # the instant of a cron, the file of a watch, the id of a delivery
    reason: str | None  # why it was skipped, cannot start yet, or was given up
    run: str | None
    crashes: int  # of its process, since its run last got any further
    progress: int  # the nodes that its run had finished at the last crash
    paused: float | None  # its run's `updated`, when a server stopped it on the way out

    @property
    def lock(self) -> str:
        return f"slot-{self.number}"


_COLUMNS = ", ".join(field.name for field in fields(Slot))


def add(
    store: Store,
    origin: Origin,
    key: str,
    time: float,
    about: str | None,
    inputs: Mapping[str, Json],
    skip: str | None = None,
) -> Slot:
    """Call it in a transaction. If the trigger has a slot with this key, that one stands."""
    row = {**vars(origin), "key": key, "time": time, "about": about, "reason": skip}
    row |= {"state": "skipped" if skip else "queued", "inputs": None if skip else dumps(inputs)}
    store.query(f"INSERT OR IGNORE INTO slots ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])
    return of(store, origin, "key = ?", [key])[0]


def select(store: Store, where: str, parameters: Sequence[object] = (), order: str = "number") -> list[Slot]:
    return [
        Slot(*row) for row in store.query(f"SELECT {_COLUMNS} FROM slots WHERE {where} ORDER BY {order}", parameters)
    ]


def of(store: Store, origin: Origin, where: str, parameters: Sequence[object] = ()) -> list[Slot]:
    return select(store, f"file = ? AND trigger = ? AND {where}", [origin.file, origin.trigger, *parameters])


def get(store: Store, number: int) -> Slot | None:
    return next(iter(select(store, "number = ?", [number])), None)


def inputs(store: Store, slot: Slot) -> dict[str, Json]:
    given: dict[str, Json] = json.loads(store.query("SELECT inputs FROM slots WHERE number = ?", [slot.number])[0][0])
    return given


def update(store: Store, slot: Slot, **changes: object) -> None:
    if changes.get("state") in ("ended", "skipped"):
        changes["inputs"] = None
    sql = f"UPDATE slots SET {', '.join(f'{name} = ?' for name in changes)} WHERE number = ?"
    store.query(sql, [*changes.values(), slot.number])


def cursor(store: Store, origin: Origin) -> list[float | None]:
    """How far a trigger has got. It is empty if the trigger is not, or no longer, in force."""
    rows = store.query("SELECT time FROM cursors WHERE file = ? AND trigger = ?", [origin.file, origin.trigger])
    return [time for (time,) in rows]


def advance(store: Store, origin: Origin, time: float | None) -> None:
    store.query("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", [origin.file, origin.trigger, time])


def before_pruning(store: Store, run: RunRow) -> None:
    """An open slot whose run is missing would be taken for one that never started."""
    if store.query("SELECT 1 FROM events WHERE run = ? LIMIT 1", [run.number]):
        store.query(f"UPDATE slots SET state = 'ended', inputs = NULL WHERE run = ? AND {OPEN}", [run.id])


def trim(store: Store, now: float) -> None:
    """Bound the rows of slots and notices. Those of a run that is unfinished or has just failed are still needed."""
    needed = "SELECT id FROM runs WHERE status = 'running' OR questions > 0 OR (status = 'failed' AND updated > ?)"
    with store.transaction():
        store.query(
            f"""DELETE FROM slots WHERE number IN (
                SELECT number FROM (
                    SELECT number, kind, run, row_number() OVER (PARTITION BY file, trigger ORDER BY number DESC) AS age
                    FROM slots WHERE NOT {OPEN}
                ) WHERE age > iif(kind = 'webhook', {KEPT_DELIVERIES}, {KEPT}) AND coalesce(run, '') NOT IN ({needed})
            )""",
            [now - _DAY],
        )
        store.query(
            """DELETE FROM notices WHERE due IS NULL AND iif(
                topic GLOB '*/*', time < ? AND topic NOT GLOB 'broken/*', topic NOT IN (SELECT id FROM runs)
            )""",
            [now - 30 * _DAY],
        )
