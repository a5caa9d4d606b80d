"""The versions of a template: those that the editor saved or found on disk, and those that runs recorded."""

import json
import time
from collections import defaultdict
from dataclasses import dataclass, field
from difflib import unified_diff

from ..journal import runs
from ..journal.content import Values
from ..journal.records import Packed
from ..journal.store import Store
from ..prompts.folder import FOLDER
from .files import File, version_of
from .shapes import Version

_CONTEXT, _RUNS_NAMED = 2, 5
_FILE, _SOURCES = "json_extract(data, '$.file')", "json_extract(data, '$.sources')"
_MOST_COMPARED = 2_000  # lines; matching takes their square


@dataclass
class Entry:
    text: str
    time: float
    user: str | None = None
    comment: str = ""
    runs: list[str] = field(default_factory=list)  # oldest first


def record(store: Store, name: str, text: str, user: str | None, comment: str, when: float) -> None:
    sql = "INSERT INTO edits (template, time, user, comment, text) VALUES (?, ?, ?, ?, ?)"
    store.query(sql, [name, when, user, comment, text])


def note(store: Store, file: File) -> None:
    """Keep the file's text if it was made on disk. Call it in the transaction in which the file was read."""
    last = store.query("SELECT text, time FROM edits WHERE template = ? ORDER BY number DESC LIMIT 1", [file.name])
    if not last or last[0][0] != file.text:
        # A copied file may carry any date.
        is_likely = (last[0][1] if last else 0) < file.modified <= time.time()
        record(store, file.name, file.text, None, "", file.modified if is_likely else time.time())


def entries(store: Store, file: File) -> list[Entry]:
    """Oldest first, up to the file as it is. A run counts for the last entry with its text from before the run."""
    sql = "SELECT text, time, user, comment FROM edits WHERE template = ? ORDER BY number"
    found, values = [Entry(*row) for row in store.query(sql, [file.name])], Values(store)
    by_version: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in found:
        by_version[version_of(entry.text)].append(entry)
    for started, run, packed in _recorded(store, values, f"{FOLDER}/{file.name}"):
        same = by_version[version_of(packed) if isinstance(packed, str) else packed["$s"]]
        if not same or started < same[0].time:
            same.insert(0, Entry(values.unpack(packed), started))
            found.append(same[0])
        next(one for one in reversed(same) if one.time <= started).runs.append(run)
    merged: list[Entry] = []
    for entry in (*sorted(found, key=lambda entry: entry.time), Entry(file.text, file.modified)):
        if merged and merged[-1].text == entry.text:
            merged[-1].runs += entry.runs
        else:
            merged.append(entry)
    return merged


def versions(found: list[Entry], limit: int) -> list[Version]:
    """Newest first."""
    pairs = list(zip(["", *(entry.text for entry in found)], found, strict=False))
    return [
        Version(
            version=version_of(entry.text),
            time=entry.time,
            user=entry.user,
            comment=entry.comment,
            changes=changes(before, entry.text),
            run_count=len(entry.runs),
            runs=entry.runs[::-1][:_RUNS_NAMED],
            is_current=entry is found[-1],
        )
        for before, entry in pairs[::-1][:limit]
    ]


def changes(old: str, new: str) -> list[str]:
    before, after = old.splitlines(), new.splitlines()
    if len(before) + len(after) > _MOST_COMPARED:
        had, has = set(before), set(after)
        return [f"-{line}" for line in before if line not in has] + [f"+{line}" for line in after if line not in had]
    return list(unified_diff(before, after, n=_CONTEXT, lineterm=""))[2:]


def _recorded(store: Store, values: Values, file: str) -> list[tuple[float, str, Packed]]:
    """Each run that read the file, before it started or on its way, with the text."""
    real = f"run = number AND {runs.NO_TRY}"
    # CROSS makes SQLite look up each run's first event, where it would go through all events.
    starts = store.query(f"SELECT started, id, {_SOURCES} FROM runs CROSS JOIN events WHERE {real} AND seq = 1")
    texts = {
        sources: values.unshelve(json.loads(sources)).get(file) for sources in {row[2] for row in starts} if sources
    }
    found = {run: (started, run, texts[sources]) for started, run, sources in starts if texts.get(sources)}
    late = f"SELECT started, id, data FROM events JOIN runs WHERE {real} AND kind = 'source' AND {_FILE} = ?"
    found |= {run: (started, run, json.loads(data)["text"]) for started, run, data in store.query(late, [file])}
    return sorted(found.values(), key=lambda row: row[0])
