"""Starting queued slots, each in a thread, and recording how they end."""

import threading
from math import inf

from ..collector import rare_collections
from ..errors import StoreError
from ..journal import slots
from ..journal.ownership import Ownership, claim
from ..journal.slots import Slot
from ..journal.store import Store
from ..results import RunResult
from . import notices, queue, recovery
from .firing import CannotGoOn, Firing
from .inputs import WrongInputs
from .shared import Shared, described
from .words import LOOP, REMOVED

AT_ONCE = 16  # runs of one server
_RETRY = 60  # seconds until a workflow that could not start is tried again


class Dispatcher:
    def __init__(self, shared: Shared) -> None:
        self.threads: dict[int, threading.Thread] = {}  # by slot
        self.held: dict[str, float] = {}  # when each workflow's file last failed to start
        self.results: list[RunResult] | None = None  # collected if it is a list
        self._shared = shared
        self._began: set[int] = set()  # the slots of `threads` whose runs have begun

    def start_due(self, store: Store) -> bool:
        """Returns whether it started any. The caller has the turn, so no other process starts a slot meanwhile."""
        shared, started = self._shared, False
        for slot in recovery.requeue(store):
            notices.given_up(store, shared, slot, slot.reason or "")
        if not (waiting := slots.select(store, slots.OPEN)):
            return False
        busy = queue.running(store) | {slot.workflow for slot in waiting if slot.state == "started"}
        in_force = {(one.origin.file, one.origin.kind) for one in shared.armed()}
        is_broken = {file for file, definition in shared.definitions.items() if definition.broken}
        for slot in (slot for slot in waiting if slot.state == "queued"):
            if not slot.run and (slot.file, slot.kind) not in in_force and slot.file not in is_broken:
                # Another server may know of a trigger that this one has yet to read.
                if not slots.cursor(store, slot):
                    slots.update(store, slot, state="skipped", reason=REMOVED)
                    shared.report(f"{slot.workflow}: skipped {cause(slot)}: {REMOVED}")
            elif len(self.threads) >= AT_ONCE or shared.stopping.is_set():
                break
            elif self._may_start(slot, busy) and (ownership := claim(store, slot.lock)):
                slots.update(store, slot, state="started")
                busy.add(slot.workflow)
                thread = threading.Thread(target=self._carry_out, args=[slot, ownership], name=slot.lock, daemon=True)
                self.threads[slot.number] = thread
                thread.start()
                started = True
        return started

    def _may_start(self, slot: Slot, busy: set[str]) -> bool:
        since = abs(self._shared.clock() - self.held.get(slot.file, -inf))
        is_held = slot.file in self.held and (since < _RETRY or self.results is not None)
        is_early = slot.reason == LOOP and self._shared.clock() < slot.time
        return not is_held and not is_early and (slot.overlap == "allow" or slot.workflow not in busy)

    @rare_collections
    def _carry_out(self, slot: Slot, ownership: Ownership) -> None:
        shared, is_over = self._shared, False
        try:
            with shared.surviving(slot.workflow), Store(shared.root) as store:
                try:
                    self._ended(store, slot, self._fire(store, slot))
                except Exception as error:
                    self._failed(store, slot, error)
                is_over = not slots.select(store, f"number = ? AND {slots.OPEN}", [slot.number])
        finally:
            ownership.release(for_good=is_over)
            self._began.discard(slot.number)
            self.threads.pop(slot.number, None)
            shared.wake.set()

    def _fire(self, store: Store, slot: Slot) -> RunResult | None:
        shared, definition = self._shared, self._shared.definitions.get(slot.file)

        def began(what: str) -> None:
            self._began.add(slot.number)
            shared.report(f"{slot.workflow}: {what}" + f" for {cause(slot)}" * (slot.kind != recovery.RESUME))
            notices.forget(store, f"start/{slot.file}")

        with shared.environment() as environment:
            firing = Firing(environment, shared.how, slot, began)
            return firing.fire(store, definition.sources if definition else {})

    def _ended(self, store: Store, slot: Slot, result: RunResult | None) -> None:
        if result and result.status == "interrupted" and self._shared.stopping.is_set():
            recovery.pause(store, result.run_id)
        else:
            slots.update(store, slot, state="ended", reason=None)
        if result:
            self._shared.report(f"{slot.workflow}: run {result.run_id} {notices.outcome(result)}")
            if self.results is not None:
                self.results.append(result)

    def _failed(self, store: Store, slot: Slot, error: Exception) -> None:
        """A slot that cannot start stays in the queue, so that mending the project loses nothing."""
        shared, reason = self._shared, self._shared.secrets.scrub_message(described(error))
        has_run = isinstance(error, CannotGoOn) or slot.number in self._began
        if isinstance(error, WrongInputs):
            slots.update(store, slot, state="skipped", reason=reason)
            notices.cannot_start(store, shared, slot, reason, f"skipped {cause(slot)}")
        elif has_run and not isinstance(error, StoreError):
            slots.update(store, slot, state="ended", reason=reason)
            notices.given_up(store, shared, slots.get(store, slot.number) or slot, reason)
        else:
            self.held[slot.file] = shared.clock()
            slots.update(store, slot, state="queued", reason=reason)
            notices.cannot_start(store, shared, slot, reason, "cannot start")


def cause(slot: Slot) -> str:
    if slot.kind == "cron" and slot.about:
        return slot.about[:16].replace("T", " ")
    return f"{slot.trigger}, delivery {slot.about}" if slot.kind == "webhook" else slot.about or f'"{slot.kind}"'
