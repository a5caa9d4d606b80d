"""Noticing the files that are new or have changed, by comparing a folder with what the journal knows of it.

Looking, unlike the system's notifications, also works on network shares and in containers, and after a restart.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import file_digest
from pathlib import Path

from wcmatch import glob

from .. import limits
from ..errors import NodeError
from ..journal import slots
from ..journal.slots import Slot
from ..journal.store import Store
from ..plugins.permissions import Permissions
from ..sources import project_path
from . import queue
from .definitions import Armed
from .own_writes import OwnWrites
from .words import LOOP

_FLAGS = glob.GLOBSTAR | glob.IGNORECASE | glob.BRACE | glob.NODIR
_UNFINISHED = ("~", ".tmp", ".part", ".crdownload", ".swp")  # of editors and downloads
_MOST_ECHOES = 5


@dataclass(frozen=True)
class _Seen:
    stamp: str
    digest: str = ""
    echoes: int = 0  # how many times in a row it has changed while the workflow's code was running


class Watch:
    def __init__(self, armed: Armed) -> None:
        self.armed = armed
        self.unsettled: dict[str, tuple[str, float]] = {}  # each file's stamp, and since when it has had it
        self._owner = armed.origin.file, armed.origin.trigger

    def queue_due(self, store: Store, permissions: Permissions, now: float) -> list[Slot]:
        """Record a slot for what has settled. Returns those that were skipped. Raises NodeError if it may not look."""
        if not (cursor := slots.cursor(store, self.armed.origin)):
            return []
        rows = store.query(
            "SELECT path, stamp, digest, echoes FROM watched WHERE file = ? AND trigger = ?", self._owner
        )
        seen, stamps = {path: _Seen(*rest) for path, *rest in rows}, self._list(permissions)
        if cursor[0] is None:
            there = {} if self.armed.declared.options.existing else stamps or {}
            seen = {path: _Seen(stamp, _digest(permissions, path, stamp) or "") for path, stamp in there.items()}
            with store.transaction():
                self._save(store, seen)
                slots.advance(store, self.armed.origin, now)
        if stamps is None:  # a share that is away for a while must not come back as all new
            return []
        for path in seen.keys() - stamps.keys():
            store.query("DELETE FROM watched WHERE file = ? AND trigger = ? AND path = ?", [*self._owner, path])
        settled = self._settled(
            {path: one for path, one in stamps.items() if seen.get(path, _Seen("")).stamp != one}, now
        )
        if settled and self.armed.declared.into:  # the rest stay where they are until there is room
            settled = settled[: max(0, queue.room(store, self.armed.origin))]
        changed = {
            path: replace(seen.get(path, _Seen("")), stamp=stamps[path], digest=digest)
            for path in settled
            if (digest := _digest(permissions, path, stamps[path]))
        }
        return self._queue(store, seen, changed, now) if changed else []

    def _settled(self, changed: dict[str, str], now: float) -> list[str]:
        before = {path: entry for path, entry in self.unsettled.items() if entry[0] == changed.get(path)}
        self.unsettled = {path: before.get(path, (stamp, now)) for path, stamp in changed.items()}
        settle = self.armed.declared.options.settle
        return sorted(path for path, (_, since) in before.items() if not since <= now < since + settle)

    def _queue(self, store: Store, seen: dict[str, _Seen], changed: dict[str, _Seen], now: float) -> list[Slot]:
        origin, into, added = self.armed.origin, self.armed.declared.into, []
        own = OwnWrites(store, origin.workflow, [_modified(one.stamp) for one in changed.values()])
        with store.transaction():
            overlap = queue.overlap(store, origin)
            # Without an input for the path, one run that has yet to start will do for all the files.
            waiting = {into and slot.about for slot in slots.of(store, origin, "state = 'queued' AND run IS NULL")}
            for path, one in changed.items():
                is_same = one.digest == seen.get(path, _Seen("")).digest
                if is_same or (into and path) in waiting or (path, one.digest) in own.recorded:
                    continue
                changed[path] = replace(one, echoes=one.echoes + 1 if own.may_have(_modified(one.stamp)) else 0)
                skip = LOOP if changed[path].echoes >= _MOST_ECHOES else overlap
                inputs = self.armed.declared.options.inputs | ({into: path} if into else {})
                added.append(slots.add(store, origin, os.urandom(8).hex(), now, path, inputs, skip))
                if skip != LOOP:
                    waiting.add(into and path)
            self._save(store, changed)
        return [slot for slot in added if slot.state == "skipped"]

    def _save(self, store: Store, files: dict[str, _Seen]) -> None:
        for path, one in files.items():
            row = [*self._owner, path, one.stamp, one.digest, one.echoes]
            store.query("INSERT OR REPLACE INTO watched VALUES (?, ?, ?, ?, ?, ?)", row)

    def _list(self, permissions: Permissions) -> dict[str, str] | None:
        """Each file's stamp, or None without the folder. An empty file is yet to be written."""
        folder, pattern = split(self.armed.declared.setting, permissions)
        if not os.path.isdir(folder):
            return None
        stamps, base = {}, project_path(permissions.root, folder)
        prefix = "" if base == "." else f"{base.rstrip('/')}/"
        for found in glob.iglob(pattern, flags=_FLAGS, root_dir=folder):
            if os.path.basename(found).startswith("~$") or (found.endswith(_UNFINISHED) and pattern.endswith("*")):
                continue
            with suppress(OSError, UnicodeEncodeError):
                found.encode()
                if (stat := os.stat(os.path.join(folder, found))).st_size:
                    stamps[prefix + found.replace(os.sep, "/")] = f"{stat.st_size} {stat.st_mtime_ns}"
        return stamps


def split(setting: str, permissions: Permissions) -> tuple[Path, str]:
    """The folder that is watched, and the pattern within it. A folder by itself stands for its files."""
    parts = setting.replace("\\", "/").split("/")
    fixed = next((at for at, part in enumerate(parts) if glob.is_magic(part, flags=_FLAGS)), len(parts))
    real = permissions.read("/".join(parts[:fixed]) or ".")
    if fixed < len(parts):
        return real, "/".join(parts[fixed:])
    return (real, "*") if not parts[-1] or os.path.isdir(real) else (real.parent, glob.escape(real.name))


def _modified(stamp: str) -> float:
    return int(stamp.split()[1]) / 1e9


def _digest(permissions: Permissions, path: str, stamp: str) -> str | None:
    """None while it cannot be read: on Windows, as long as its writer has it open."""
    try:
        real = permissions.read(path)
        if int(stamp.split()[0]) > limits.FILE_BYTES:
            return stamp
        with open(real, "rb") as file:
            return file_digest(file, "sha256").hexdigest()
    except (OSError, NodeError):
        return None
