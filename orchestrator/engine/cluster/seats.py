"""The coordinator's seats on a cluster, and the calls that are in them or wait for one.

A seat is one attempt at one Dask task. A call that computes has a seat to itself; cooperative calls share theirs.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from queue import SimpleQueue
from typing import TYPE_CHECKING
from uuid import uuid4

from ...values import Json
from ..lines import CLOSE, as_line, from_line
from .connection import RELAY, no_workers, unfit
from .mailbox import Mailbox
from .relay import KEEP

if TYPE_CHECKING:
    from distributed import Client, Future

_TERM = 5.0  # after which a seat is given back between two calls, so that others who use the cluster get a turn
_IDLE = 1.0
_TICK = 0.25
_CROWD = 4  # calls in every shared seat, at which another is asked for
_CLOSING = 2.0
_SILENCE = 30.0  # of a scheduler that has not hung up, on top of the setting


@dataclass(frozen=True)
class Lost:
    """What a call gets in place of a message when its seat is gone, or the whole cluster."""

    how: str
    is_final: bool = False


@dataclass(eq=False)
class Seat:
    key: str
    future: "Future"
    shared: bool
    mailbox: Mailbox | None = None  # once the task has started
    worker: str = ""
    calls: "dict[int, Ticket]" = field(default_factory=dict)
    is_ending: bool = False
    since: float = 0
    idle_since: float = 0


@dataclass(eq=False)
class Ticket:
    """One call. Its inbox first gets its seat, then its messages."""

    number: int
    shared: bool
    worker: str  # that it would rather be on
    seat: Seat | None = None
    inbox: "SimpleQueue[Json | Seat | Lost]" = field(default_factory=SimpleQueue)


class Seats:
    def __init__(self, client: "Client", patience: float) -> None:
        self._client, self._patience, self._name = client, patience, f"orchestrator-{uuid4().hex}"
        self._address, self._mailbox = client.scheduler.address, Mailbox(self._name, client, self._disconnected)
        self._lock = threading.Condition()
        self._numbers = count(1)
        self._seats: dict[str, Seat] = {}  # by task, from its submission until Dask has freed its thread
        self._attempts: dict[str, Seat] = {}
        self._waiting: dict[bool, deque[Ticket]] = {False: deque(), True: deque()}
        self._threads: dict[str, int] = client.nthreads()
        self._fault: Lost | None = None
        self._changed = threading.Event()
        self._mailbox.listen(self._take)
        self._in_thread(self._manage)

    @property
    def has_any(self) -> bool:
        return bool(self._attempts)

    def ask(self, *, shared: bool, worker: str) -> Ticket:
        with self._lock:
            ticket = Ticket(next(self._numbers), shared, worker)
            if self._fault:
                ticket.inbox.put(self._fault)
            else:
                self._waiting[shared].append(ticket)
                self._assign(shared)
            if not ticket.seat and self._room(shared) > 0:
                self._changed.set()
        return ticket

    def send(self, ticket: Ticket, message: Json) -> None:
        """A failure reaches the call through its inbox."""
        assert ticket.seat and ticket.seat.mailbox
        ticket.seat.mailbox.post(as_line(ticket.number, message))

    def leave(self, ticket: Ticket, *, kill: bool = False) -> None:
        """With `kill`, the call may still be computing, so its seat goes with its process."""
        with self._lock:
            if not (seat := ticket.seat):
                with suppress(ValueError):
                    self._waiting[ticket.shared].remove(ticket)
            elif seat.calls.pop(ticket.number, None):
                seat.idle_since = time.monotonic()
                if kill:
                    self._drop(seat, "")
                elif self._is_spent(seat):
                    self._changed.set()
                else:
                    self._assign(seat.shared)

    def close(self) -> None:
        with self._lock:
            for seat in self._seats.values():
                if self._is_open(seat) and not seat.calls:
                    self._end(seat, CLOSE)
            self._fail("the run has ended.")
            self._mailbox.post(None)
            self._mailbox.close()
            self._lock.wait_for(lambda: not self._seats, _CLOSING)
        with suppress(Exception):
            self._client.close(timeout=_CLOSING)

    def _assign(self, shared: bool) -> None:
        if not (waiting := self._waiting[shared]):
            return
        seats = [seat for seat in self._seats.values() if seat.shared is shared and self._is_open(seat)]
        free = seats if shared else [seat for seat in seats if not seat.calls and not self._is_spent(seat)]
        while waiting and free:
            ticket = waiting.popleft()
            seat = min(free, key=lambda one: (one.worker != ticket.worker, len(one.calls)))
            if not shared:
                free.remove(seat)
            ticket.seat, seat.calls[ticket.number] = seat, ticket
            ticket.inbox.put(seat)

    def _is_open(self, seat: Seat) -> bool:
        return seat.mailbox is not None and not seat.is_ending

    def _is_spent(self, seat: Seat) -> bool:
        return not seat.shared and time.monotonic() - seat.since > _TERM

    def _take(self, item: Json) -> None:
        attempt, content = item or ("", b"")
        if isinstance(content, dict):
            self._in_thread(lambda: self._greet(attempt, **content))
        elif seat := self._attempts.get(attempt):  # otherwise it was superseded, and is not listened to
            number, message = from_line(content)
            if ticket := seat.calls.get(number):
                ticket.inbox.put(message)

    def _greet(self, attempt: str, key: str, worker: str, release: str) -> None:
        mailbox = Mailbox(attempt, self._client, self._disconnected)
        with self._lock:
            seat = self._seats.get(key)
            if fault := unfit(f"the Dask worker {worker}", release):
                self._fail(fault)
            elif seat and seat.mailbox:  # Dask has started the task again, so it has given up on the first attempt
                self._drop(seat, f"the worker {seat.worker} was lost")
            elif seat:
                seat.mailbox, seat.worker, self._attempts[attempt] = mailbox, worker, seat
                seat.since = seat.idle_since = time.monotonic()
                return self._assign(seat.shared)
        mailbox.close()

    def _manage(self) -> None:
        manned = looked = time.monotonic()
        while not self._fault:
            self._changed.wait(_TICK)
            self._changed.clear()
            if (now := time.monotonic()) - looked >= _TICK:
                seated = list(self._attempts.values())  # before the list of workers, which then has all of theirs
                self._threads, looked = self._client.nthreads(callback_timeout=_SILENCE + self._patience), now
                with self._lock:
                    for seat in (seat for seat in seated if seat.worker not in self._threads):
                        self._drop(seat, f"the worker {seat.worker} was lost")
                    if self._threads or not any(self._waiting.values()):
                        manned = now
                    elif now - manned > self._patience:
                        self._fail(no_workers(self._client, self._patience))
            with self._lock:
                for seat in self._seats.values():
                    if self._is_due(seat, now):
                        self._end(seat, KEEP)
                for shared in (False, True):
                    self._balance(shared)

    def _is_due(self, seat: Seat, now: float) -> bool:
        return self._is_open(seat) and not seat.calls and (now - seat.idle_since > _IDLE or self._is_spent(seat))

    def _room(self, shared: bool) -> int:
        most = len(self._threads) if shared else sum(self._threads.values())
        return max(1, most) - sum(seat.shared is shared for seat in self._seats.values())

    def _balance(self, shared: bool) -> None:
        """Ask Dask for as many seats as there is use for, and never for more than the cluster has room for."""
        seats = [seat for seat in self._seats.values() if seat.shared is shared]
        asked, waiting = [seat for seat in seats if not seat.mailbox], len(self._waiting[shared])
        if shared:
            loads = [len(seat.calls) for seat in seats if self._is_open(seat)]
            waiting = int(bool(waiting) or min(loads, default=0) >= _CROWD)
        for seat in asked if not waiting else ():
            self._drop(seat, "")
        for _ in range(0 if self._fault else min(waiting - len(asked), self._room(shared))):
            others = sorted(self._threads.keys() - {seat.worker for seat in seats}) if shared else []
            order = {"run": self._name, "key": (key := f"orchestrator-{uuid4().hex}"), "shared": shared}
            place = {"workers": others, "allow_other_workers": True} if others else {}
            future = self._client.submit(eval, f"{RELAY}.hold(**{order!r})", {}, key=key, pure=False, **place)
            self._seats[key] = Seat(key, future, shared)
            future.add_done_callback(self._finished)

    def _finished(self, future: "Future") -> None:
        if not (seat := self._seats.get(str(future.key))):
            return
        how = f"the worker {seat.worker} was lost"
        try:
            how = how if seat.is_ending else future.result(_CLOSING)
        except ImportError as error:
            with self._lock:
                self._fail(unfit("a Dask worker that has just joined", error) or "")
        except Exception as error:
            if future.status == "error" and not seat.mailbox and type(error).__name__ != "KilledWorker":
                with self._lock:
                    self._fail(f"a Dask worker cannot start a process for nodes ({error}).")
        with self._lock:
            self._drop(seat, how)

    def _drop(self, seat: Seat, how: str) -> None:
        """Releasing its task makes the worker kill its process, and keeps Dask from starting it again."""
        if self._seats.pop(seat.key, None):
            seat.future.release()
            if seat.mailbox:
                del self._attempts[seat.mailbox.name]
                seat.mailbox.post(None)
                seat.mailbox.close()
            while seat.calls:
                seat.calls.popitem()[1].inbox.put(self._fault or Lost(how))
            self._changed.set()
            self._lock.notify_all()

    def _end(self, seat: Seat, word: bytes) -> None:
        assert seat.mailbox
        seat.is_ending = True
        seat.mailbox.post(word)
        seat.mailbox.close()  # now, since the client may be closed as soon as the seat has ended

    def _fail(self, how: str) -> None:
        self._fault = self._fault or Lost(how, is_final=True)
        for seat in [seat for seat in self._seats.values() if not seat.is_ending]:
            self._drop(seat, "")
        for waiting in self._waiting.values():
            while waiting:
                waiting.pop().inbox.put(self._fault)

    def _in_thread(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self._disconnected(error)

        threading.Thread(target=guarded, name="cluster", daemon=True).start()

    def _disconnected(self, error: BaseException) -> None:
        what = f"the connection to the Dask scheduler at {self._address} was lost ({type(error).__name__})."
        with self._lock:
            self._fail(f"{what} Start the cluster again.")
