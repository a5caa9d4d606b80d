"""What people must hear of: failures, questions, reminders and broken edits. Each is recorded, so it is told once.

A notice's topic is a run's id, or else holds a slash.
"""

import time
from collections.abc import Iterable, Mapping
from datetime import datetime
from urllib.parse import quote

from ..errors import InvalidProject
from ..journal import runs
from ..journal.content import Values
from ..journal.history import Record
from ..journal.runs import RunRow
from ..journal.slots import Slot
from ..journal.store import Store
from ..results import RunResult, run_result
from ..values import Json, digest, dumps, preview
from . import loops, recovery
from .definitions import Definition
from .shared import Shared

_DAY = 86_400


def outcome(result: RunResult) -> str:
    """The rest of a sentence about a run."""
    if result.status != "failed":
        return "is waiting for an answer" if result.status == "waiting" else result.status
    errors = (
        f"{name}: {node['error']}" for name, node in result.nodes.items() if node["status"] in ("failed", "uncertain")
    )
    return f"failed: {preview(next(errors, result.error or ''), 300)}"


def broken_edits(store: Store, shared: Shared, before: Mapping[str, Definition], *, at_start: bool) -> None:
    for file in {*before, *shared.definitions}:
        now, then = shared.definitions.get(file), before.get(file)
        if not now or not now.broken:
            forget(store, f"broken/{file}")
            if not at_start and (not now or not then or then.broken or then.sources != now.sources):
                left = "it has no triggers any more" if (shared.root / file).exists() else "renamed or removed"
                shared.report(f"{file}: {'reloaded' if now else left}")
            continue
        kept = "The last good version keeps its schedule." if now.triggers else "Its triggers do not fire."
        kept = "Its slots wait until it is mended." if now.is_held else kept
        if not then or str(then.broken) != str(now.broken):
            shared.report(f"{file} has a mistake. {kept}\n{now.broken}")
        problems = now.broken.problems if isinstance(now.broken, InvalidProject) else ()
        text = "\n".join(f"{one.place}: {one.message}" for one in problems[:5]) or str(now.broken)
        # Not by its place, which an edit above it would move.
        key = digest([one.message for one in problems] or text)
        message = f"{now.workflow} has a mistake", f"{text}\n{kept}", f"/workflows/{quote(now.workflow)}"
        _post(store, shared, f"broken/{file}", [key], *message, event="broken", workflow=now.workflow)


def cannot_start(store: Store, shared: Shared, slot: Slot, reason: str, what: str) -> None:
    message = f"{slot.workflow} could not start", _first_line(reason), f"/workflows/{quote(slot.workflow)}"
    is_new = _post(
        store, shared, f"start/{slot.file}", [digest(reason)], *message, event="failed", workflow=slot.workflow
    )
    if is_new or slot.reason != reason:
        shared.report(f"{slot.workflow}: {what}: {reason}")


def put_off(store: Store, shared: Shared, slot: Slot, pause: float) -> None:
    text = (
        f"{slot.about} waits until {datetime.fromtimestamp(slot.time + pause):%Y-%m-%d %H:%M}: each of the last runs "
        "seems to have written the file that fired the next. If so, write outside the watched files."
    )
    shared.report(f"{slot.workflow}: {text}")
    if loops.is_likely(pause):
        message = f"{slot.workflow} keeps firing itself", text, f"/workflows/{quote(slot.workflow)}"
        _post(store, shared, f"loop/{slot.file}", ["loop"], *message, event="failed", workflow=slot.workflow)


def given_up(store: Store, shared: Shared, slot: Slot, reason: str) -> None:
    if not (run := recovery.recorded_run(store, slot)):
        return cannot_start(store, shared, slot, reason, "given up")
    text = f"run {run.id} was stopped, and will not be resumed by itself: "
    shared.report(f"{slot.workflow}: {text}{reason}")
    _of_run(store, shared, run, ["given up"], "failed", "needs attention", f"R{text[1:]}{_first_line(reason)}")


def forget(store: Store, topic: str) -> None:
    """It is mended, so the same fault would be news again."""
    if store.query("SELECT 1 FROM notices WHERE topic = ?", [topic]):
        store.query("DELETE FROM notices WHERE topic = ? AND (due IS NULL OR tries > 0)", [topic])


def failures(store: Store, shared: Shared) -> None:
    """Of runs that nobody was watching, also if they went on in another process after an answer."""
    untold = "NOT EXISTS (SELECT 1 FROM notices WHERE topic = id AND key = 'failed')"
    unwatched = f"(id IN (SELECT run FROM slots) OR {recovery.STARTED_BY} = 'web')"
    where = f"status = 'failed' AND updated > ? AND {untold} AND {unwatched}"
    for run in reversed(runs.select(store, where, [time.time() - 7 * _DAY])):
        result = run_result(Record(store, Values(store), run))
        _of_run(store, shared, run, ["failed"], "failed", "failed", f"Run {run.id} {outcome(result)}")


def questions(store: Store, shared: Shared, rows: Iterable[RunRow]) -> None:
    """One message for all that a run has newly asked, and one more if that stays unanswered."""
    for run in (run for run in rows if recovery.is_ordinary(store, run)):
        if not (asked := {f"{one.node} {one.key}": one for one in Record(store, Values(store), run).questions}):
            continue
        told: dict[str, float] = dict(store.query("SELECT key, time FROM notices WHERE topic = ?", [run.id]))
        late = shared.clock() - shared.settings.remind_after
        new = [key for key in asked if f"question {key}" not in told]
        old = [key for key in asked if told.get(f"question {key}", late + 1) <= late and f"reminder {key}" not in told]
        for event, keys, verb in (("question", new, "is waiting"), ("reminder", old, "is still waiting")):
            lines = [f"{asked[key].node}: {preview(asked[key].message, 300)}" for key in keys[:5]]
            text = "\n".join([*lines, *[f"and {len(keys) - 5:,} more"] * (len(keys) > 5)])
            _of_run(store, shared, run, [f"{event} {key}" for key in keys], event, f"{verb} for an answer", text)


def _of_run(store: Store, shared: Shared, run: RunRow, keys: list[str], event: str, what: str, text: str) -> None:
    page, data = f"/runs/{run.id}", {"event": event, "workflow": run.workflow, "run_id": run.id}
    if not shared.url:
        text += f"\norchestrator {'show' if event == 'failed' else 'approve'} {run.id}"
    _post(
        store, shared, run.id, keys, f"{run.workflow} {what}", text, page if event == "failed" else "/approvals", **data
    )


def _post(
    store: Store, shared: Shared, topic: str, keys: list[str], subject: str, text: str, page: str, **data: Json
) -> bool:
    """Queue a message, unless its first key has been told. With no `notify`, it counts as told."""
    if not keys:
        return False
    link, now = shared.url and shared.url + page, shared.clock()
    text = shared.secrets.scrub_message(f"{text}\n{link}" if link else text)
    message = dumps({"subject": subject, "text": text, "data": {**data, "link": link}})
    with store.transaction():
        if store.query("SELECT 1 FROM notices WHERE topic = ? AND key = ?", [topic, keys[0]]):
            return False
        for key in keys:
            store.query("INSERT OR IGNORE INTO notices (topic, key, time) VALUES (?, ?, ?)", [topic, key, now])
        if shared.settings.notify:
            store.query(
                "UPDATE notices SET due = ?, message = ? WHERE topic = ? AND key = ?", [now, message, topic, keys[0]]
            )
    return True


def _first_line(text: str) -> str:
    """The lines after it may quote a file."""
    return preview(text.partition("\n")[0], 500)
