"""Whether a path means on a worker what it means on the coordinator."""

import os
import site
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_dir, user_config_dir

from ...prompts.skill_folders import is_content
from ...values import Json

_SYSTEM = "/bin /dev /etc /lib /lib64 /proc /sbin /sys /usr/bin /usr/lib /usr/lib64 /usr/local /usr/sbin /usr/share"


def stamp(path: str) -> Json:
    """What two machines compare to tell that they have the same file or folder. None if there is none."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return [found.st_size, int(found.st_mtime)]


class Disk:
    """`copy` has the shipped files of the project, which is at `origin` on the coordinator."""

    def __init__(self, copy: Path, temporary: Path, origin: Path) -> None:
        self._copy, self._origin = _as_prefix(copy), _as_prefix(origin)
        python = [sys.prefix, sys.base_prefix, site.getusersitepackages()]
        python += (import_module(name).__path__[0] for name in ("orchestrator", "orchestrator_nodes"))
        own = [*map(_as_prefix, (*python, str(temporary), user_cache_dir(), user_config_dir(), *_SYSTEM.split()))]
        # The worker's own places. The project may lie in one of them, or have one inside it.
        self._own, self._own_inside = tuple(own), tuple(one for one in own if one[:-1].startswith(self._origin))
        self._files: set[str] = set()
        self._whole: set[str] = set()  # the folders that are shipped with all they hold, but for what is withheld
        self._withheld: set[str] = set()
        self._entries: dict[str, set[str]] = {}  # of each other folder of the copy

    def admit(self, files: Iterable[str], folders: Iterable[str], withheld: Iterable[str]) -> None:
        self._files.update(files)
        self._whole, self._withheld = set(folders), set(withheld)
        entries: dict[str, set[str]] = {}
        for path in (part for file in map(PurePosixPath, self._files) for part in (file, *file.parents[:-1])):
            entries.setdefault(str(path.parent), set()).add(path.name)
        self._entries = {folder: names for folder, names in entries.items() if not _way(folder) & self._whole}

    def strays(self) -> list[str]:
        """What has appeared in the copy without being shipped."""
        found = ((folder, name) for folder in self._entries for name in os.listdir(self._copy + folder))
        return [str(PurePosixPath(folder, name)) for folder, name in found if name not in self._entries[folder]]

    def in_project(self, path: str) -> str | None:
        """Its name from the project, if it is there. A relative path is from the project, even if it leaves it."""
        if not os.path.isabs(path):
            return Path(os.path.normpath(path)).as_posix()
        place = _as_prefix(path)
        root = self._copy if place.startswith(self._copy) else self._origin
        if place.startswith(root) and not place.startswith(self._own_inside):
            return Path(place.removeprefix(root)).as_posix()
        return None

    def is_own(self, path: str) -> bool:
        return self.in_project(path) is None and _as_prefix(path).startswith(self._own)

    def differs(self, path: str, stamp_at_home: Callable[[str], Json]) -> bool:
        """Whether the coordinator has something there that this process would not find."""
        if (name := self.in_project(path)) is None:
            return not self.is_own(path) and stamp_at_home(path) not in (None, stamp(path))
        if (not os.path.isabs(path) or _as_prefix(path).startswith(self._copy)) and self._is_shipped(name):
            return False
        return stamp_at_home(self._origin + name) is not None

    def _is_shipped(self, name: str) -> bool:
        if name in self._files:
            return True
        lacks = (one for one in map(PurePosixPath, self._withheld) if str(one.parent) == name and is_content(one.name))
        return bool(_way(name) & self._whole) and not _way(name) & self._withheld and not any(lacks)


def _as_prefix(path: str | Path) -> str:
    return os.path.join(os.path.normpath(path), "")


def _way(name: str) -> set[str]:
    return {name, *map(str, PurePosixPath(name).parents)}
