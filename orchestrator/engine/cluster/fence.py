"""Noticing that a function on a worker reaches past its `Context` for a part of the project that was not shipped.

It would find nothing there, or write what nobody sees, and give a wrong result without failing. This is no sandbox.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from ...plugins.manifest import FOLDER as PLUGINS

_LISTING = ("os.listdir", "os.scandir")
_CHANGING = ("os.mkdir", "os.remove", "os.rmdir", "os.rename", "os.truncate", "sqlite3.connect")
_EVENTS = frozenset({"open", "os.chdir", "os.system", "subprocess.Popen", *_LISTING, *_CHANGING})
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT


class NotHere(BaseException):
    """The function has to run on the coordinator, for this reason."""


class Fence:
    def __init__(self, folder: Path) -> None:
        self.origin = self._folder = folder  # the project on the coordinator, and its copy
        # The worker's own Python may lie at a path that is inside the project on the coordinator.
        packages = (import_module(name).__path__[0] for name in ("orchestrator", "orchestrator_nodes"))
        self._installed = [Path(place) for place in (sys.prefix, *packages)]
        self._files: set[str] = set()
        self._folders: set[str] = set()
        self._withheld: set[str] = set()
        self._thread = threading.local()
        self._calls: dict[int, list[str]] = {}  # by thread: why each call that is under way cannot stay

    def enter(self, origin: Path) -> None:
        """From now on the process seems to work in the project's folder, as the coordinator does."""
        self.origin = origin
        self._installed = [place for place in self._installed if origin in place.parents]
        os.chdir(self._folder)
        os.getcwd = lambda: str(origin)
        sys.addaudithook(self._audit)
        # These raise no audit event, and say "no" rather than fail.
        for owner, names in ((os.path, ("exists", "isfile", "isdir")), (Path, ("exists", "is_file", "is_dir"))):
            for name in names:
                setattr(owner, name, self._probing(getattr(owner, name)))

    def admit(self, files: Iterable[str], folders: Iterable[str], withheld: Iterable[str]) -> None:
        self._files.update(files)
        self._folders, self._withheld = set(folders), set(withheld)

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._calls[threading.get_ident()] = []
        try:
            yield
        finally:
            del self._calls[threading.get_ident()]

    @contextmanager
    def lifted(self) -> Iterator[None]:
        before, self._thread.is_free = getattr(self._thread, "is_free", False), True
        try:
            yield
        finally:
            self._thread.is_free = before

    def check(self) -> None:
        """It counts even if the function caught it, or met it in a thread of its own."""
        if reasons := self._calls.get(threading.get_ident()):
            raise NotHere(reasons[0])

    def refuse(self, reason: str) -> NoReturn:
        own = self._calls.get(threading.get_ident())
        for reasons in list(self._calls.values()) if own is None else [own]:
            reasons.append(reason)
        raise NotHere(reason)

    def _probing(self, probe: Callable[..., bool]) -> Callable[..., bool]:
        @wraps(probe)
        def fenced(path: Any, **options: Any) -> bool:
            # The kernel looks for modules and plugins, of which all that are needed have been shipped.
            if not sys._getframe(1).f_globals.get("__name__", "").startswith("orchestrator."):
                self._touch(path, changes=False)
            with self.lifted():
                return probe(path, **options)

        return fenced

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS:
            return
        if event == "open":
            changes = bool(arguments[2] & _WRITES)
            if changes or arguments[1] is not None:  # `os.open` does not say which folder a name is from
                self._touch(arguments[0], changes=changes)
        elif event == "os.chdir":
            self.refuse("it changes the working folder")
        elif event in _LISTING:
            self._touch("." if arguments[0] is None else arguments[0], changes=False)
        elif event in _CHANGING:
            if arguments[0] not in ("", ":memory:") and not _is_from_descriptor(event, arguments):
                for path in arguments[: 2 if event == "os.rename" else 1]:
                    self._touch(path, changes=True)
        elif self._name((event == "subprocess.Popen" and arguments[2]) or ".") is not None:
            self.refuse("it starts a program in the project's folder")

    def _touch(self, path: object, *, changes: bool) -> None:
        if (name := self._name(path)) is not None and (changes or not self._is_shipped(name)):
            self.refuse(f"it {'changes' if changes else 'looks at'} {name.lstrip('/')} without its `ctx`")

    def _name(self, path: object) -> str | None:
        """From the project, if it is in it. One that is given from the coordinator's folder starts with a slash."""
        if getattr(self._thread, "is_free", False) or not isinstance(path, str | bytes | os.PathLike):
            return None
        if os.fsdecode(path).endswith(".__path_hook__"):  # no file: an editable install's mark on `sys.path`
            return None
        place = Path(os.path.normpath(self._folder / os.fsdecode(path)))
        if place.is_relative_to(self._folder):
            return place.relative_to(self._folder).as_posix()
        if place.is_relative_to(self.origin) and not any(map(place.is_relative_to, self._installed)):
            return f"/{place.relative_to(self.origin).as_posix()}"
        return None if os.path.isabs(path) else os.fsdecode(path)

    def _is_shipped(self, name: str) -> bool:
        way = {name, *(parent.as_posix() for parent in Path(name).parents)}
        if name in self._files or (way & self._folders and not way & self._withheld):
            return True
        return PLUGINS in way and any(file.startswith(f"{name}/") for file in self._files)  # to find those plugins


def _is_from_descriptor(event: str, arguments: tuple[Any, ...]) -> bool:
    """As `shutil.rmtree` names what it removes."""
    return event in ("os.remove", "os.rmdir") and arguments[-1] not in (None, -1)
