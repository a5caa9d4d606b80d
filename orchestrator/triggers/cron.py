"""The instants of a cron trigger, and what becomes of those that are due."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime
from itertools import islice, takewhile

from cronsim import CronSim

from ..journal import slots
from ..journal.slots import Slot
from ..journal.store import Store
from ..workflow.triggers import Declared
from . import queue
from .definitions import Armed
from .words import FULL, MISSED

_ON_TIME = 90  # seconds; `serve --once` that is started every minute is never later
_WRONG_CLOCK = 7 * 86_400  # a slot this far ahead was fired by a clock that has since been put right


def after(declared: Declared, time: float) -> Iterator[datetime]:
    for instant in CronSim(declared.cron, datetime.fromtimestamp(time, declared.zone)):
        if instant.timestamp() > time:  # from within the hour that clocks repeat, cronsim looks back
            time = instant.timestamp()
            yield instant


def counted_from(store: Store, armed: Armed, now: float) -> float | None:
    """The time up to which its slots have been dealt with, if it is in force."""
    cursor = next(iter(slots.cursor(store, armed.origin)), None)
    return now - _ON_TIME if cursor is not None and cursor > now + _WRONG_CLOCK else cursor


def queue_due(store: Store, armed: Armed, now: float) -> list[Slot]:
    """Record every slot up to now. Returns those that were skipped."""
    declared, origin, policy = armed.declared, armed.origin, armed.declared.options.catch_up
    since = counted_from(store, armed, now)
    if since is None or not (due := _between(declared, since, now, queue.LENGTH if policy == "all" else slots.KEPT)):
        return []
    is_wanted = policy == "latest" or now - due[-1].timestamp() <= _ON_TIME
    missed = 0 if policy == "all" else len(due) - is_wanted
    with store.transaction():
        if policy != "all":
            for held in slots.of(store, origin, "state = 'queued' AND reason NOT NULL AND run IS NULL"):
                slots.update(store, held, state="skipped")
        overlap, room, added = queue.overlap(store, origin), queue.room(store, origin), []
        for position, instant in enumerate(due):
            skip = MISSED if position < missed else overlap or (FULL if position - missed >= room else None)
            time, about = instant.timestamp(), instant.isoformat()
            added.append(slots.add(store, origin, f"{time:.0f}", time, about, declared.options.inputs, skip))
        slots.advance(store, origin, due[-1].timestamp())
    return [slot for slot in added if slot.state == "skipped"]


def _between(declared: Declared, since: float, now: float, most: int) -> list[datetime]:
    """The latest instants of a span. Counting back first keeps this quick after any time away."""
    back = CronSim(declared.cron, datetime.fromtimestamp(now, declared.zone), reverse=True)
    far = next(islice(takewhile(lambda instant: instant.timestamp() > since, back), most + 1, None), None)
    onward = after(declared, far.timestamp() if far else since)
    return list(deque(takewhile(lambda instant: instant.timestamp() <= now, onward), most))
