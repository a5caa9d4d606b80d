"""Putting off the files of what looks like a loop.

A file that appears while a run's code is at work may be that run's, or a person's. So it is never skipped. It waits
instead, ten times longer with each round: a real loop dies away, and a person's file is only late.
"""

from collections.abc import Collection

from ..journal import slots
from ..journal.slots import Origin, Slot
from ..journal.store import Store
from ..values import dumps
from .words import LOOP

_FREE_ROUNDS = 3
_FIRST_PAUSE = 60  # seconds
_DOUBTFUL = 6_000  # the longest pause that a file from outside ends. Else each would stir up all the old loops
_PAUSED = "file = ? AND trigger = ? AND state = 'queued' AND reason = ?"


def mark(store: Store, slot: Slot, causes: list[str]) -> float:
    """Record what led to a new slot. Returns the seconds by which it is put off."""
    pause = _pause(causes.count(slot.workflow))
    slots.update(store, slot, causes=dumps(causes), time=slot.time + pause, reason=LOOP if pause else None)
    return pause


def is_likely(pause: float) -> bool:
    """Whether it has gone on after a pause, and so is worth a message."""
    return pause > _FIRST_PAUSE


def release(store: Store, origin: Origin, now: float) -> None:
    """A file has come from outside, so those that were put off may have come that way too."""
    sql = f"SELECT number, (SELECT count(*) FROM json_each(causes) WHERE value = workflow) FROM slots WHERE {_PAUSED}"
    for number, rounds in store.query(sql, [origin.file, origin.trigger, LOOP]):
        if _pause(rounds) <= _DOUBTFUL and (slot := slots.get(store, number)):
            slots.update(store, slot, causes=dumps([slot.workflow] * (_FREE_ROUNDS - 1)), time=now, reason=None)


def withdraw(store: Store, origin: Origin, paths: Collection[str]) -> None:
    """The slots that wait for these files, which are gone or have changed again."""
    sql = f"DELETE FROM slots WHERE {_PAUSED} AND about IN (SELECT value FROM json_each(?))"
    store.query(sql, [origin.file, origin.trigger, LOOP, dumps([*paths])])


def _pause(rounds: int) -> float:
    return 0 if rounds < _FREE_ROUNDS else _FIRST_PAUSE * 10.0 ** (rounds - _FREE_ROUNDS)
