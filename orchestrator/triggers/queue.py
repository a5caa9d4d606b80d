"""Whether a trigger's next slot may join the queue."""

from ..journal import runs, slots
from ..journal.slots import Origin
from ..journal.store import Store
from .words import LOOP, OVERLAP

LENGTH = 1_000  # of one trigger's queue


def room(store: Store, origin: Origin) -> int:
    """What a loop has left waiting keeps nobody's file out."""
    sql = f"SELECT count(*) FROM slots INDEXED BY open_slots WHERE {slots.OPEN} AND file = ? AND trigger = ?"
    return LENGTH - int(store.query(f"{sql} AND reason IS NOT ?", [origin.file, origin.trigger, LOOP])[0][0])


def overlap(store: Store, origin: Origin) -> str | None:
    """The reason to skip a slot, under `overlap: skip`. A slot that cannot start is in nobody's way."""
    if origin.overlap != "skip":
        return None
    earlier = slots.select(store, f"{slots.OPEN} AND file = ? AND reason IS NULL", [origin.file])
    return OVERLAP if earlier or origin.workflow in running(store) else None


def running(store: Store) -> set[str]:
    """The workflows that have a run under way, whoever started it."""
    return {
        run.workflow for run in runs.select(store, runs.OPEN + " AND status = 'running'") if run.status == "running"
    }
