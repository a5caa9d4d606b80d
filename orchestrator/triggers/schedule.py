"""What is scheduled, and what became of the latest slots. It reads the files and the journal, and needs no server."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, tzinfo
from itertools import islice
from typing import Literal

from ..environment import Environment
from ..errors import NodeError
from ..journal import runs, slots
from ..journal.records import RunStatus
from ..journal.slots import Slot
from ..journal.store import Store
from ..values import Json, as_text
from . import cron, definitions, watch, webhook
from .definitions import Armed, Definition
from .words import HELD, NO_FOLDER, reason_in, words

_RECENT = 10


@dataclass(frozen=True)
class PastSlot:
    time: datetime
    state: Literal["fired", "skipped", "queued"]
    about: str | None  # the file of a watch, or the id of a delivery
    run_id: str | None
    status: RunStatus | None  # of the run, unless it has been pruned
    reason: str | None  # why it was skipped, cannot start yet, or was given up

    def why(self, language: str = "en") -> str:
        """The reason, in `en` or `zh`."""
        return reason_in(language, self.reason or "")


@dataclass(frozen=True)
class Scheduled:
    """One trigger. A workflow with triggers that has never been without a mistake has one entry, of kind `broken`."""

    workflow: str
    file: str
    kind: str  # cron, watch, webhook, broken, or the name of a plugin's trigger
    setting: str
    description: str
    timezone: str | None = None
    next: tuple[datetime, ...] = ()  # in its time zone
    catch_up: str | None = None
    overlap: str | None = None
    broken: str | None = None  # the error of the files on disk; the rest is then of the last good version
    warning: str | None = None  # why it cannot fire on this machine
    recent: tuple[PastSlot, ...] = ()  # newest first

    def words(self, language: str = "en") -> str:
        """The description, in `en` or `zh`."""
        return words(self.kind, self.setting, language)

    def why(self, language: str = "en") -> str:
        """The warning, in `en` or `zh`."""
        return reason_in(language, self.warning or "")

    def to_json(self) -> dict[str, Json]:
        recent = [asdict(slot) | {"time": slot.time.isoformat(timespec="seconds")} for slot in self.recent]
        return vars(self) | {"next": [instant.isoformat() for instant in self.next], "recent": recent}


def schedule(environment: Environment, workflow: str | None, count: int, now: float) -> list[Scheduled]:
    only = workflow and environment.catalog().find(workflow)
    with Store(environment.root) as store:
        found = [one for one in definitions.read(environment, store).values() if not only or one.file == only]
        return [entry for one in found for entry in _entries(environment, store, one, count, now)]


def _entries(environment: Environment, store: Store, one: Definition, count: int, now: float) -> Iterator[Scheduled]:
    broken = environment.secrets.scrub_message(str(one.broken)) if one.broken else None
    if not one.triggers:
        yield Scheduled(one.workflow, one.file, "broken", "", words("broken", "", "en"), broken=broken)
    for armed in one.triggers:
        declared, origin = armed.declared, armed.origin
        zone = declared.zone if origin.kind == "cron" else None
        setting = declared.cron if zone else as_text(declared.setting)
        latest = slots.select(
            store, "file = ? AND trigger = ?", [origin.file, origin.trigger], f"number DESC LIMIT {_RECENT}"
        )
        entry = Scheduled(
            *(one.workflow, one.file, origin.kind, setting, words(origin.kind, setting, "en")),
            overlap=origin.overlap,
            broken=broken,
            warning=HELD if one.is_held else _warning(environment, armed),
            recent=tuple(_past(store, slot, zone) for slot in latest),
        )
        if zone:
            coming = islice(cron.after(declared, max(now, cron.counted_from(store, armed, now) or now)), count)
            entry = replace(entry, timezone=str(zone), next=tuple(coming), catch_up=declared.options.catch_up)
        yield entry


def _warning(environment: Environment, armed: Armed) -> str | None:
    if armed.origin.kind != "watch":
        return webhook.closed(armed, environment.secrets) if armed.origin.kind == "webhook" else None
    try:
        folder, _ = watch.split(armed.declared.setting, environment.catalog().permissions)
    except NodeError as error:
        return str(error)
    return None if folder.is_dir() else NO_FOLDER


def _past(store: Store, slot: Slot, zone: tzinfo | None) -> PastSlot:
    run, time = runs.get(store, slot.run), datetime.fromtimestamp(slot.time, UTC).astimezone(zone)
    state: Literal["fired", "skipped", "queued"] = (
        "fired" if slot.run else "queued" if slot.state in ("queued", "started") else "skipped"
    )
    return PastSlot(time, state, None if zone else slot.about, slot.run, run.status if run else None, slot.reason)
