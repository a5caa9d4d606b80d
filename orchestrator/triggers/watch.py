"""Noticing the files that are new or have changed, by comparing a folder with what the journal knows of it.

Looking, unlike the system's notifications, also works on network shares and in containers, and after a restart.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import file_digest
from math import inf
from pathlib import Path

from wcmatch import glob

from .. import limits
from ..errors import NodeError
from ..journal import slots
from ..journal.slots import Slot
from ..journal.store import Store
from ..plugins.permissions import Permissions
from ..sources import project_path
from . import loops, queue
from .definitions import Armed
from .own_writes import OwnWrites
from .words import LOOP

_FLAGS = glob.GLOBSTAR | glob.IGNORECASE | glob.BRACE | glob.NODIR
_UNFINISHED = ("~", ".tmp", ".part", ".crdownload", ".swp")  # of editors and downloads
_GONE = ""  # as a stamp


@dataclass(frozen=True)
class _Seen:
    stamp: str
    digest: str = ""


class Watch:
    def __init__(self, armed: Armed) -> None:
        self.armed = armed
        self.unsettled: dict[str, tuple[str, float]] = {}  # each file's stamp, and since when it has had it
        self._owner = armed.origin.file, armed.origin.trigger

    def queue_due(self, store: Store, permissions: Permissions, now: float) -> list[tuple[Slot, float]]:
        """Record a slot for what has settled. Returns each with its pause. Raises NodeError if it may not look."""
        if not (cursor := slots.cursor(store, self.armed.origin)):
            return []
        rows = store.query("SELECT path, stamp, digest FROM watched WHERE file = ? AND trigger = ?", self._owner)
        seen, stamps = {path: _Seen(*rest) for path, *rest in rows}, self._list(permissions)
        if cursor[0] is None:
            if not self.armed.declared.options.existing:
                there = (stamps or {}).items()
                seen = {path: _Seen(stamp, _digest(permissions, path, stamp) or "") for path, stamp in there}
            with store.transaction():
                self._save(store, seen)
                slots.advance(store, self.armed.origin, now)
        if stamps is None:  # a share that is away for a while must not come back as all new
            return []
        differing = {path: one for path, one in stamps.items() if seen.get(path, _Seen("")).stamp != one}
        # A deletion has to settle too: an editor or a sync tool takes a file away for a moment as it saves.
        settled = self._settled(dict.fromkeys(seen.keys() - stamps.keys(), _GONE) | differing, now)
        if gone := set(settled) - stamps.keys():
            self._forget(store, gone)
        settled = [path for path in settled if path in stamps]
        if settled and self.armed.declared.into:  # the rest stay where they are until there is room
            settled = settled[: max(0, queue.room(store, self.armed.origin))]
        changed = {
            path: _Seen(stamps[path], digest)
            for path in settled
            if (digest := _digest(permissions, path, stamps[path]))
        }
        if not changed:
            return []
        times = {path: _touched(permissions.root / path) for path in changed}
        own = OwnWrites(store, self.armed.origin.workflow, times.values())
        due = {
            path: own.causes(path, one.digest, times[path])
            for path, one in changed.items()
            if one.digest != seen.get(path, _Seen("")).digest
            and not own.include(path, one.digest)
            and not own.restored(path, times[path], is_known=path in seen)
        }
        with store.transaction():
            self._save(store, changed)
            return list(self._queue(store, due, now))

    def _settled(self, changed: dict[str, str], now: float) -> list[str]:
        before = {path: entry for path, entry in self.unsettled.items() if entry[0] == changed.get(path)}
        self.unsettled = {path: before.get(path, (stamp, now)) for path, stamp in changed.items()}
        settle = self.armed.declared.options.settle
        return sorted(path for path, (_, since) in before.items() if not since <= now < since + settle)

    def _queue(self, store: Store, due: dict[str, list[str]], now: float) -> Iterator[tuple[Slot, float]]:
        """Call it in a transaction. `due` has the causes of each file."""
        origin, into = self.armed.origin, self.armed.declared.into
        rounds = {path: causes.count(origin.workflow) for path, causes in due.items()}
        overlap = queue.overlap(store, origin)
        loops.withdraw(store, origin, due)
        if 0 in rounds.values():
            loops.release(store, origin, now)
        # Without an input for the path, one run that has yet to start will do for all the files.
        queued = slots.of(store, origin, "state = 'queued' AND run IS NULL AND reason IS NOT ?", [LOOP])
        waiting = {into and slot.about for slot in queued}
        for path in sorted(due, key=rounds.__getitem__):
            if (into and path) not in waiting:
                waiting.add(into and path)
                inputs = self.armed.declared.options.inputs | ({into: path} if into else {})
                slot = slots.add(store, origin, os.urandom(8).hex(), now, path, inputs, overlap)
                yield slot, 0 if overlap else loops.mark(store, slot, due[path])

    def _save(self, store: Store, files: dict[str, _Seen]) -> None:
        for path, one in files.items():
            row = [*self._owner, path, one.stamp, one.digest]
            store.query("INSERT OR REPLACE INTO watched VALUES (?, ?, ?, ?, ?)", row)

    def _forget(self, store: Store, paths: set[str]) -> None:
        with store.transaction():
            for path in paths:
                store.query("DELETE FROM watched WHERE file = ? AND trigger = ? AND path = ?", [*self._owner, path])
            if self.armed.declared.into:  # or else the slot stands for other files too
                loops.withdraw(store, self.armed.origin, paths)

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


def _touched(file: Path) -> float:
    """A file that is moved or unpacked keeps the time of its content, so the time of its entry counts too."""
    with suppress(OSError):
        stat = file.stat()
        return max(stat.st_mtime, stat.st_ctime)
    return inf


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
