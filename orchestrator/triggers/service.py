"""The part of `serve` that is not HTTP: it resumes, fires, watches, reloads and notifies."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self

from ..environment import Environment
from ..journal import runs, slots
from ..journal.ownership import claim
from ..journal.slots import Slot
from ..journal.store import Store
from ..launcher import Settings
from ..models.embedded.server import Servers
from ..plugins.permissions import Permissions
from ..results import RunResult
from ..secrets import Secrets
from ..stop import Stop
from ..values import Json
from . import cron, definitions, messenger, notices, recovery, settings, webhook
from .dispatch import Dispatcher, cause
from .edits import Edits, plugin_marks
from .listener import listen_always
from .shared import Shared
from .watch import Watch

if TYPE_CHECKING:
    from ..project import How
    from .facade import Triggering

_BEAT = 0.5  # seconds
_SLOW_BEAT = 30
_IDLE_SHARE = 20  # looking at files takes at most one part in so many of the time
_PATIENCE = 10  # for threads to end at a stop


class Service:
    """Any number of them may share a project: they take turns at deciding, and the journal holds what is decided."""

    def __init__(
        self,
        project: "Triggering",
        url: str | None,
        report: Callable[[str], None] | None,
        clock: Callable[[], float],
        how: "How",
    ) -> None:
        self._project = project
        with project.environment() as environment:
            serve, secrets, permissions = _surroundings(environment)
        console = report or logging.getLogger("orchestrator").warning
        self._shared = Shared(
            project.root, self._environment, Settings(**how), clock, console, url, serve, secrets, permissions
        )
        self._dispatcher, self._edits = Dispatcher(self._shared), Edits(project.root)
        self._watches: dict[slots.Origin, Watch] = {}
        self._threads: list[threading.Thread] = []
        self._attended: set[threading.Thread] = set()
        self._stop = Stop()
        self._is_loaded = False

    @property
    def url(self) -> str | None:
        """What the links in notifications start with."""
        return self._shared.url

    @property
    def stuck(self) -> bool:
        """Whether a workflow with triggers has a mistake, or could not start when it was due."""
        return bool(self._dispatcher.held) or any(one.broken for one in self._shared.definitions.values())

    def __enter__(self) -> Self:
        with Store(self._project.root, create=True) as store:
            self._begin(store)
        loops = (self._fire_always, self._tell_always, partial(listen_always, self._shared))
        self._threads = [threading.Thread(target=loop, name="service", daemon=True) for loop in loops]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        shared, deadline = self._shared, time.monotonic() + _PATIENCE
        shared.stopping.set()
        shared.wake.set()
        self._stop.set()
        while time.monotonic() < deadline and (
            any(one.is_alive() for one in self._threads) or self._dispatcher.threads or self._attended
        ):
            time.sleep(0.02)
        if servers := self._project.servers:
            self._project.servers = None
            servers.close()

    def once(self) -> list[RunResult]:
        """Do what is due, and return the runs when they have ended. Plugins' triggers are not started."""
        results = self._dispatcher.results = list[RunResult]()
        shared = self._shared
        try:
            with Store(shared.root, create=True) as store:
                self._begin(store)
                now = shared.clock()
                with _turn(store):
                    self._queue_crons(store)
                if waits := [one.armed.declared.options.settle for one in self._watches.values() if one.unsettled]:
                    with _turn(store):
                        self._dispatcher.start_due(store)
                    time.sleep(max(waits))
                    with _turn(store):
                        self._queue_files(store, max(shared.clock(), now + max(waits)))
                self._drain(store)
                self._tell(store, {}, thoroughly=True)
        finally:
            self.__exit__()
            self._dispatcher.results = None
        return results

    def attend(self, action: "Callable[[How], RunResult]", how: "How") -> RunResult:
        """Carry out a person's run like a trigger's: a stop interrupts it, and the next start resumes it."""
        self._attended.add(thread := threading.current_thread())
        try:
            result = action({**how, "stop": self._stop})
            if result.status == "interrupted" and self._stop.is_set:
                with Store(self._shared.root) as store:
                    recovery.pause(store, result.run_id)
            return result
        finally:
            self._attended.discard(thread)

    def hook(self, name: str, body: bytes, headers: Mapping[str, str]) -> dict[str, Json]:
        """Check a delivery and queue it. The names of `headers` are in lower case. Raises Refused."""
        shared = self._shared
        if not self._is_loaded:
            with Store(shared.root, create=True) as store, _turn(store):
                self._load(store)
        named = next((one for one in shared.armed("webhook") if one.declared.setting == name), None)
        armed = webhook.admit(named, shared.secrets, body, headers)
        given = webhook.read_inputs(armed, shared.secrets, shared.permissions, body)
        with Store(shared.root) as store:
            slot, is_repeat = webhook.enqueue(store, armed, given, headers, shared.clock())
        shared.wake.set()
        self._report_skipped([slot] if slot.state == "skipped" and not is_repeat else [])
        status = "duplicate" if is_repeat else slot.state
        return {"status": status, "workflow": slot.workflow, "delivery": slot.about, "run_id": slot.run}

    def _begin(self, store: Store) -> None:
        shared = self._shared
        shared.stopping.clear()
        self._stop = Stop()
        shared.how = replace(shared.how, stop=self._stop)
        with _turn(store):
            self._load(store)
            recovery.adopt(store)
            self._queue_files(store, shared.clock())  # a file that comes after this counts as new
        slots.trim(store, time.time())
        self._project.servers = _Loaded(shared.report, lambda label, done, total: None)

    def _environment(self) -> Environment:
        if isinstance(servers := self._project.servers, _Loaded):
            servers.forget_failures()
        return self._project.environment()

    def _load(self, store: Store) -> None:
        """Raises UsageError if the settings have a mistake; all then stays as it was."""
        shared = self._shared
        self._edits.begin_reading()
        with self._project.environment() as environment:
            surroundings, found = _surroundings(environment), definitions.read(environment, store)
            self._edits.follow([*environment.catalog().code.sources, *environment.config.skills])
            marks, lacks = plugin_marks(environment), settings.lacks(environment, surroundings[0])
        definitions.enforce(store, found, shared.clock(), at_start=not self._is_loaded)
        before, (shared.settings, shared.secrets, shared.permissions) = shared.definitions, surroundings
        shared.definitions, shared.plugins = found, marks
        notices.broken_edits(store, shared, before, at_start=not self._is_loaded)
        self._is_loaded = True
        self._dispatcher.held.clear()
        self._watches = {one.origin: Watch(one) for one in shared.armed("watch")}
        shared.warn("serve.notify", "\n".join(lacks))
        for armed in shared.armed("webhook"):
            shared.warn(f"{armed.origin.workflow}: {armed.origin.trigger}", webhook.closed(armed, shared.secrets))

    def _fire_always(self) -> None:
        shared, next_look = self._shared, 0.0
        with Store(shared.root) as store:
            while not shared.stopping.is_set():
                shared.wake.clear()
                with shared.surviving("Triggers cannot fire"), _turn(store):
                    self._queue_crons(store)
                    if (began := time.monotonic()) >= next_look:
                        is_edited = self._edits.have_settled()
                        self._queue_files(store, shared.clock())
                        next_look = began + max(_BEAT, _IDLE_SHARE * min(1, time.monotonic() - began))
                        if is_edited:
                            with shared.surviving("The settings have a mistake, so the schedule stays as it was"):
                                self._load(store)
                    self._dispatcher.start_due(store)
                shared.wake.wait(_BEAT)

    def _drain(self, store: Store) -> None:
        """Until nothing that this process can start is left. What waits for another's run is left for next time."""
        while True:
            self._shared.wake.clear()
            was_idle = not self._dispatcher.threads
            with _turn(store):
                started = self._dispatcher.start_due(store)
            if was_idle and not started:
                return
            self._shared.wake.wait(_BEAT)

    def _queue_crons(self, store: Store) -> None:
        for armed in self._shared.armed("cron"):
            self._report_skipped(cron.queue_due(store, armed, self._shared.clock()))

    def _queue_files(self, store: Store, now: float) -> None:
        for origin, watch in self._watches.items():
            with self._shared.surviving(f"{origin.workflow}: {origin.trigger}"):
                added = watch.queue_due(store, self._shared.permissions, now)
                self._report_skipped([slot for slot, _ in added if slot.state == "skipped"])
                if added and added[-1][1]:
                    notices.put_off(store, self._shared, *added[-1])

    def _report_skipped(self, skipped: list[Slot]) -> None:
        for reason, count in Counter(slot.reason for slot in skipped).items():
            last = [slot for slot in skipped if slot.reason == reason][-1]
            more = f" and {count - 1:,} before it" * (count > 1)
            self._shared.report(f"{last.workflow}: skipped {cause(last)}{more}: {reason}")

    def _tell_always(self) -> None:
        shared, seen = self._shared, dict[str, float]()
        last, trimmed = shared.clock() - _SLOW_BEAT, time.monotonic()
        with Store(shared.root) as store:
            while not shared.stopping.wait(2 * _BEAT):
                if thoroughly := abs(shared.clock() - last) >= _SLOW_BEAT:
                    last = shared.clock()
                self._tell(store, seen, thoroughly=thoroughly)
                if time.monotonic() - trimmed > 3600:
                    with shared.surviving("Old slots cannot be cleared"):
                        trimmed = time.monotonic()
                        slots.trim(store, time.time())

    def _tell(self, store: Store, seen: dict[str, float], *, thoroughly: bool) -> None:
        """Reading a run's questions is slow, so between thorough passes only runs that have newly stopped are read."""
        shared = self._shared
        with shared.surviving("Notifications cannot be sent"):
            rows = runs.select(store, f"{runs.OPEN} AND {runs.RECORDED}")
            changed = [run for run in rows if run.questions and seen.get(run.id) != run.updated]
            seen.clear()
            seen.update({run.id: run.updated for run in rows})
            notices.failures(store, shared)
            notices.questions(store, shared, reversed(rows if thoroughly else changed))
            messenger.send_due(store, shared)
        if thoroughly:
            with shared.surviving("Reminders cannot be sent"):
                for run_id in self._project.remind():
                    shared.report(f"Run {run_id} sent its reminder")


class _Loaded(Servers):
    def forget_failures(self) -> None:
        """Within a run, a model that could not start is not tried again. The next run does try."""
        with self._lock:
            for launch in [launch for launch, one in self._servers.items() if one.error and not one.address]:
                self._servers.pop(launch).close()


def _surroundings(environment: Environment) -> tuple[settings.Serve, Secrets, Permissions]:
    return settings.read(environment), environment.secrets, environment.catalog().permissions


@contextmanager
def _turn(store: Store) -> Iterator[None]:
    while not (ownership := claim(store, "triggers")):
        pass  # `claim` has waited
    try:
        yield
    finally:
        ownership.release()
