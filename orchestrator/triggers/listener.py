"""The plugins that a service keeps started: for their triggers, and to tell their subscribers of a reload."""

import os
import threading
import time
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from functools import partial

from ..errors import OrchestratorError
from ..journal import slots
from ..journal.content import Values
from ..journal.history import Record
from ..journal.ownership import claim, is_owned
from ..journal.store import Store
from ..results import run_result
from ..secrets import REFERENCE
from ..values import Json, dumps, plain
from ..workflow.triggers import KINDS
from . import inputs, queue, recovery
from .definitions import Armed
from .shared import Shared
from .words import FULL

_POLL, _BEAT = 0.05, 0.5
_PATIENCE = 5  # seconds for triggers to return


class Listener:
    """A trigger that crashes and a firing that is refused are reported. The rest go on. `close` must follow."""

    def __init__(self, shared: Shared) -> None:
        self._shared, self._stop = shared, threading.Event()
        self._environment = shared.environment()
        self._threads: list[threading.Thread] = []
        for name, reason in self._environment.registry.skipped.items():
            shared.report(f'The plugin "{name}" was skipped: {reason}')

    def listen(self) -> None:
        offered = self._environment.registry.triggers
        for armed in (one for one in _of_plugins(self._shared) if one.origin.kind in offered):
            self._threads.append(threading.Thread(target=self._serve, args=[armed], name="trigger", daemon=True))
            self._threads[-1].start()

    def announce(self, names: Collection[str]) -> None:
        """Give subscribers a `plugin.reloaded` event for each of these that has started."""
        plugins = self._environment.registry.plugins
        for plugin in (plugins[name] for name in plugins if name in names):
            self._shared.report(f'plugin.reloaded: "{plugin.name}" {plugin.version}')
            event = {"seq": None, "time": datetime.now(UTC).isoformat(), "run_id": None, "kind": "plugin.reloaded"}
            for other in plugins.values():
                for subscriber, kinds in other.subscribers if other.permissions is not None else ():
                    with self._shared.surviving(f'A subscriber of the plugin "{other.name}" failed on plugin.reloaded'):
                        if not kinds or event["kind"] in kinds:
                            data = {"plugin": plugin.name, "version": plugin.version}
                            subscriber({**event, "node": None, "data": data, "hash": None})

    def close(self) -> None:
        self._stop.set()
        deadline = time.monotonic() + _PATIENCE
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        if any(thread.is_alive() for thread in self._threads):
            self._shared.report("A plugin's trigger did not return when it was told to stop. It can no longer fire.")
        for fault in self._environment.close():
            self._shared.report(fault)

    def _serve(self, armed: Armed) -> None:
        catalog, origin = self._environment.catalog(), armed.origin
        try:
            settings = catalog.secrets.fill(armed.declared.setting)
            catalog.registry.triggers[origin.kind](settings, partial(self._fire, armed), self._stop)
        except (Exception, SystemExit) as error:
            self._report(f'The trigger "{origin.kind}" of {origin.file} has stopped: {catalog.code.describe(error)}')

    def _fire(self, armed: Armed, given: Mapping[str, Json] | None = None) -> dict[str, Json] | None:
        if self._stop.is_set():
            return None
        shared, origin = self._shared, armed.origin
        today = next((one for one in shared.armed() if one.origin == origin), armed)
        try:
            given = plain({**(given or {}), **today.declared.options.inputs}, self._environment.secrets.scrub)
            inputs.check(today.inputs, given, shared.permissions)
            with Store(shared.root) as store:
                with store.transaction(sync=True):
                    skip = FULL if queue.room(store, origin) <= 0 else queue.overlap(store, origin)
                    slot = slots.add(store, origin, os.urandom(8).hex(), shared.clock(), None, given, skip)
                shared.wake.set()
                return self._outcome(store, slot.number)
        except OrchestratorError as error:
            self._report(f'The trigger "{origin.kind}" could not run {origin.file}: {error}')
            return None

    def _outcome(self, store: Store, number: int) -> dict[str, Json] | None:
        while (slot := slots.get(store, number)) and slot.state in ("queued", "started") and not slot.reason:
            if self._stop.wait(_POLL):
                return None
        run = slot and recovery.recorded_run(store, slot)
        return run_result(Record(store, Values(store), run)).to_json() if run else None

    def _report(self, text: str) -> None:
        self._shared.report(self._environment.secrets.scrub_message(text))


def listen_always(shared: Shared) -> None:
    """Of several servers, one has the plugins' triggers. They start anew when they or the plugins are edited."""
    listener, ownership = None, None
    state: tuple[Mapping[str, str], list[object], bool] = shared.plugins, [], False
    with Store(shared.root) as store:
        while not shared.stopping.is_set():
            with shared.surviving("The plugins cannot start"):
                wanted = [_identity(shared, one) for one in _of_plugins(shared)]
                if wanted and not ownership and not is_owned(store, "listener"):
                    ownership = claim(store, "listener")
                now = shared.plugins, wanted, bool(ownership)
                if now != state or (not listener and now[0]):
                    if listener:
                        listener.close()
                        listener = None
                    listener = Listener(shared)
                    listener.announce([name for name, mark in now[0].items() if state[0].get(name) != mark])
                    state = now
                    if ownership:
                        listener.listen()
            shared.stopping.wait(_BEAT)
    if listener:
        listener.close()
    if ownership:
        ownership.release()


def _of_plugins(shared: Shared) -> list[Armed]:
    return [one for one in shared.armed() if one.origin.kind not in KINDS]


def _identity(shared: Shared, armed: Armed) -> object:
    return armed.origin, [shared.secrets.find(name) for name in REFERENCE.findall(dumps(armed.declared.setting))]
