"""Which unfinished runs a server goes on with."""

import time

from ..journal import runs, slots
from ..journal.ownership import is_owned
from ..journal.runs import RunRow
from ..journal.slots import Origin, Slot
from ..journal.store import Store
from .words import CRASHES

MOST_CRASHES = 3
RESUME = "resume"  # the kind of slot that stands for a run which a person started
STARTED_BY = "(SELECT json_extract(data, '$.trigger.kind') FROM events WHERE run = runs.number AND seq = 1)"
_FRESH = 86_400  # seconds for which a run from a terminal is taken to be still wanted


def adopt(store: Store) -> None:
    """Queue the runs whose process died. One that was stopped with Ctrl-C has recorded its end, and is not met here."""
    for run in reversed(runs.select(store, f"{runs.OPEN} AND status = 'running' AND {runs.RECORDED}")):
        if run.status == "running" or _was_rerun(store, run):
            continue
        with store.transaction():
            if found := slots.select(store, "run = ?", [run.id]):
                if found[0].state == "ended" and not found[0].reason:  # it went on elsewhere, as after an answer
                    slots.update(store, found[0], state="started")
            elif (by := _started_by(store, run)) == "web" or (not by and run.updated > time.time() - _FRESH):
                slots.update(store, _add_slot(store, run), state="started", run=run.id)


def pause(store: Store, run_id: str) -> None:
    """Queue a run that a server has interrupted on its way out."""
    with store.transaction():
        run = runs.owned(store, run_id)
        slot = next(iter(slots.select(store, "run = ?", [run_id])), None) or _add_slot(store, run)
        slots.update(store, slot, state="queued", run=run_id, reason=None, paused=run.updated)


def is_ordinary(store: Store, run: RunRow) -> bool:
    """Whether a person or a trigger started it for its effects, and not as part of an evaluation or a chat."""
    return _started_by(store, run) in (None, "web") or bool(slots.select(store, "run = ?", [run.id]))


def requeue(store: Store) -> list[Slot]:
    """Put back the slots whose process died. Returns those that are given up, since they seem to be the cause."""
    given_up: list[Slot] = []
    for listed in slots.select(store, f"{slots.OPEN} AND state = 'started'"):
        # It is read again, since its process may have ended it and let go in between.
        if is_owned(store, listed.lock) or not (slot := slots.get(store, listed.number)) or slot.state != "started":
            continue
        sql = (
            "SELECT count(DISTINCT path) FROM events JOIN runs ON run = number WHERE id = ? AND kind = 'node_finished'"
        )
        progress = store.query(sql, [slot.run])[0][0]
        crashes = 1 if progress > slot.progress else slot.crashes + 1
        if crashes < MOST_CRASHES:
            slots.update(store, slot, state="queued", crashes=crashes, progress=progress, paused=None)
        else:
            slots.update(store, slot, state="ended", reason=CRASHES)
            given_up += filter(None, [slots.get(store, slot.number)])
    return given_up


def recorded_run(store: Store, slot: Slot) -> RunRow | None:
    """None also if its process died before the first event: nothing has happened then."""
    return next(iter(runs.select(store, f"id = ? AND {runs.RECORDED}", [slot.run])), None)


def is_wanted(store: Store, slot: Slot, run: RunRow) -> bool:
    """Not if it has ended, or a person has since taken it up and stopped it, or rerun it."""
    was_stopped = store.query("SELECT 1 FROM runs WHERE id = ? AND status = 'interrupted'", [run.id])
    is_left = was_stopped and slot.paused not in (None, run.updated)
    return run.status == "interrupted" and not is_left and not _was_rerun(store, run)


def _add_slot(store: Store, run: RunRow) -> Slot:
    return slots.add(store, Origin("", run.workflow, RESUME, RESUME, "allow"), run.id, run.started, None, {})


def _was_rerun(store: Store, run: RunRow) -> bool:
    return bool(store.query("SELECT 1 FROM runs WHERE line = ? AND parent = ?", [run.line, run.id]))


def _started_by(store: Store, run: RunRow) -> object:
    return next((kind for (kind,) in store.query(f"SELECT {STARTED_BY} FROM runs WHERE id = ?", [run.id])), None)
