"""Copies of a folder from just before each call, since only afterwards is it known which files the journal needs."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...errors import NodeError
from ...sources import project_path
from ...state import WORKSPACES, state_folder
from ...values import Json
from .changes import Changes
from .entries import digest_of, entry_at

_SKIPPED = (".git", ".orchestrator", ".venv", "node_modules", "__pycache__")
_OPEN = "open.json"  # in a store, while one of its calls is under way
_MOST_BYTES = 500_000_000
_MOST_FILES = 50_000


class Scans:
    """One node's store. A scan is named by its path among all stores, so that a rerun can find it too."""

    def __init__(self, project: Path, folder: Path, name: str) -> None:
        self._project, self._folder = project, folder
        self._stores = state_folder(project) / WORKSPACES
        self.store = self._stores / name

    def take(self, only: str | None) -> str:
        self.store.mkdir(parents=True, exist_ok=True)
        scan = self.store / f"{os.urandom(6).hex()}.before"
        self._announce(scan)
        entries = self._entries(only)
        for name, entry in entries.items():
            if (digest := digest_of(entry)) and not (self.store / digest).exists():
                os.replace(shutil.copyfile(self._project / name, self.store / "partial"), self.store / digest)
        _save(scan, [only, entries])
        return f"{self.store.name}/{scan.name}"

    def since(self, scan: str) -> Changes:
        if not (file := self._stores / scan).exists():  # another run from the same record has cleared the store
            return {}
        only, before = json.loads(file.read_bytes())
        now = self._entries(only)
        pairs = {name: (before.get(name), now.get(name)) for name in sorted({*before, *now})}
        return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}

    def is_shared(self, scan: str) -> bool:
        return (self._stores / scan).with_suffix(".shared").exists()

    def end(self, scan: str) -> None:
        (self._stores / scan).with_name(_OPEN).unlink(missing_ok=True)

    def copy_of(self, digest: str) -> Path | None:
        return next(self._stores.glob(f"*/{digest}"), None)

    def remove(self, *scans: str) -> None:
        for store in {self.store, *((self._stores / scan).parent for scan in scans)}:
            shutil.rmtree(store, ignore_errors=True)

    def _announce(self, scan: Path) -> None:
        """Mark calls of different nodes that overlap in one folder: a scan cannot tell whose a change is."""
        _save(mine := scan.with_name(_OPEN), [str(self._folder), scan.name, os.getpid()])
        for other in set(self._stores.glob(f"*/{_OPEN}")) - {mine}:
            with suppress(OSError):  # that call has just ended
                folder, name, process = json.loads(other.read_bytes())
                if self._folder.is_relative_to(folder) or Path(folder).is_relative_to(self._folder):
                    if process == os.getpid():  # otherwise it may have been killed long ago
                        scan.with_suffix(".shared").touch()
                    other.with_name(name).with_suffix(".shared").touch()

    def _entries(self, only: str | None) -> dict[str, str]:
        places = list(self._walk() if only is None else self._way_to(only))
        return {project_path(self._project, place): entry for place in places if (entry := entry_at(place))}

    def _way_to(self, only: str) -> Iterator[Path]:
        with suppress(ValueError):  # it is outside, so the call will be refused
            inside = Path(os.path.realpath(self._folder / only)).relative_to(self._folder)
            if not any(part.startswith(".env") for part in inside.parts):
                yield from (self._folder / path for path in (inside, *inside.parents[:-1]))

    def _walk(self) -> Iterator[Path]:
        size = count = 0
        for folder, folders, files in os.walk(self._folder):
            folders[:] = [name for name in folders if name not in _SKIPPED]
            for place in (Path(folder, name) for name in (*folders, *files) if not name.startswith(".env")):
                size, count = size + place.lstat().st_size, count + 1
                if size > _MOST_BYTES or count > _MOST_FILES:
                    raise NodeError(
                        f"the workspace {project_path(self._project, self._folder)} is over the limit of "
                        f"{_MOST_FILES:,} files or {_MOST_BYTES // 10**6} MB for a snapshot. Name a smaller folder."
                    )
                yield place


def _save(file: Path, value: Json) -> None:
    (partial := file.with_name("partial")).write_bytes(json.dumps(value).encode())
    os.replace(partial, file)
