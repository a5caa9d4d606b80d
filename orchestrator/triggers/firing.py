"""Carrying out one slot: as a new run, or by going on with the run that it has."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from ..engine.session import Launch
from ..environment import Environment
from ..errors import UsageError
from ..journal import runs, slots
from ..journal.content import Values
from ..journal.history import Record
from ..journal.ownership import claim
from ..journal.runs import RunRow
from ..journal.slots import Slot
from ..journal.store import Store
from ..launcher import Launcher, Settings
from ..results import RunResult
from ..workflow.catalog import Catalog
from . import inputs, recovery

if TYPE_CHECKING:
    from ..engine.cluster.remote import Cluster


class CannotGoOn(UsageError):
    """An interrupted run that needs a person."""


class Unattended(Launcher):
    """A launcher that can be given its sources."""

    def __init__(self, environment: Environment, settings: Settings) -> None:
        super().__init__(environment, settings)
        self.sources: Mapping[str, str] = {}

    def catalog(self, recorded: Mapping[str, str] | None = None) -> Catalog:
        return super().catalog(recorded or self.sources)


class Firing(Unattended):
    def __init__(self, environment: Environment, settings: Settings, slot: Slot, began: Callable[[str], None]) -> None:
        trigger = {"kind": slot.kind, "name": slot.trigger, "about": slot.about}
        super().__init__(environment, replace(settings, user=settings.user or slot.kind, trigger=trigger))
        self._slot, self._began = slot, began

    def fire(self, store: Store, last_good: Mapping[str, str]) -> RunResult | None:
        """None if there is nothing left to do. Raises UsageError if nothing ran."""
        slot, values = self._slot, Values(store, self.secrets.scrub)
        if run := recovery.recorded_run(store, slot):
            return self._go_on(store, values, run)
        try:
            self.catalog().workflow(slot.file)
        except UsageError:
            self.sources = last_good
        catalog, given = self.catalog(), slots.inputs(store, slot)
        catalog.workflow(slot.file)
        inputs.check(catalog.reader(slot.file).inputs, given, catalog.permissions)
        launch = self.new(slot.file, given, no_cache=False)
        return self.start(
            store, values, replace(launch, now=slot.about) if slot.kind == "cron" and slot.about else launch
        )

    def _carry_on(
        self, store: Store, values: Values, launch: Launch, row: RunRow, cluster: "Cluster | None"
    ) -> RunResult:
        """The slot names its run before that has an event, so no crash leaves a run which its slot does not know."""
        slots.update(store, self._slot, run=row.id, reason=None)
        self._began(f"run {row.id} {'resumed' if launch.own else 'started'}")
        return super()._carry_on(store, values, launch, row, cluster)

    def _go_on(self, store: Store, values: Values, run: RunRow) -> RunResult | None:
        if not (ownership := claim(store, run.id)):
            return None
        try:
            own = Record(store, values, runs.owned(store, run.id))
            if not recovery.is_wanted(store, self._slot, own.run):
                return None
            try:
                launch = self.resume(store, own, retry_uncertain=False, assume_done=())
            except UsageError as error:
                raise CannotGoOn(str(error)) from None
            return self.carry_on(store, values, launch, own.run)
        finally:
            ownership.release()
