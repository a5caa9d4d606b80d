"""Noticing that a function on a worker reaches past its `Context` for something that only the coordinator has.

It would find nothing there, or write what nobody sees, and give a wrong result without failing. This is no sandbox.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial, wraps
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from ...values import Json
from ..guest import Need
from .disk import Disk

_LISTING = ("os.listdir", "os.scandir")
# With the places of their paths among the arguments.
_CHANGING = {"os.link": (1,), "os.rename": (0, 1), "os.symlink": (1,)} | dict.fromkeys(
    ("os.chmod", "os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.utime", "sqlite3.connect"), (0,)
)
_EVENTS = frozenset({"open", "os.chdir", "os.fork", "os.system", "subprocess.Popen", *_LISTING, *_CHANGING})
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# These raise no audit event, or none that says which folder a name is from.
_PROBES = ((os, ("access", "lstat", "open", "stat")), (os.path, ("exists", "isdir", "isfile", "lexists")))

# Modules: those that only pass a request on; that look for code; and that ask programs about the machine.
_GO_BETWEENS = frozenset({"genericpath", "ntpath", "os", "pathlib", "posixpath", "subprocess", "zipfile"})
_SEARCHERS = frozenset({"importlib", "importlib_metadata", "inspect", "linecache", "orchestrator"})
_SURVEYORS = frozenset({"ctypes", "platform", "uuid"})

_MULTIPLIES = "it starts more Python processes"


class NotHere(BaseException):
    """The call cannot go on in this process."""


@dataclass
class Watched:
    """A call that is under way."""

    need: Need
    reason: str = ""  # why it has to run on the coordinator
    answers: dict[tuple[str, str], Json] = field(default_factory=dict)


class Fence:
    def __init__(self) -> None:
        self._thread = threading.local()
        self._calls: dict[int, Watched] = {}  # by thread
        self._refusals: list[NotHere] = []  # that have not ended their calls
        self._disk: Disk

    def put_up(self, disk: Disk, working_folder: str) -> None:
        """From now on the process seems to work in that folder, as the coordinator does."""

        def getcwd() -> str:
            if sys._getframe(1).f_code.co_name == "get_preparation_data":  # multiprocessing's, and joblib's
                self.refuse(_MULTIPLIES)
            return working_folder

        self._disk, os.getcwd = disk, getcwd
        sys.addaudithook(self._audit)
        for owner, names in _PROBES:
            for name in names:
                setattr(owner, name, self._probing(getattr(owner, name)))
        for resolver, name in ((os.path, "realpath"), (Path, "resolve")):  # they need nothing to be there
            setattr(resolver, name, self.lifted()(getattr(resolver, name)))

    @contextmanager
    def watching(self, need: Need) -> Iterator[Watched]:
        self._calls[threading.get_ident()] = watched = Watched(need)
        try:
            yield watched
        finally:
            del self._calls[threading.get_ident()]

    @contextmanager
    def lifted(self) -> Iterator[None]:
        before, self._thread.is_free = getattr(self._thread, "is_free", False), True
        try:
            yield
        finally:
            self._thread.is_free = before

    def ask(self, what: str, of: str) -> Json:
        """What the coordinator has. A function's own threads have no line to it, so for them it has everything."""
        if not (call := self._calls.get(threading.get_ident())):
            return True
        if (what, of) not in call.answers:
            call.answers[what, of] = call.need(what, of=of)
        return call.answers[what, of]

    def refuse(self, reason: str) -> NoReturn:
        raise self.refusal(reason)

    def check(self) -> None:
        """A refusal counts for every call if a function caught it: a module may keep what it made do with."""
        if self._refusals:
            raise NotHere

    def is_spoilt_despite(self, uncaught: NotHere) -> bool:
        if uncaught in self._refusals:
            self._refusals.remove(uncaught)
        return bool(self._refusals)

    def refusal(self, reason: str) -> NotHere:
        own = self._calls.get(threading.get_ident())
        for call in [own] if own else list(self._calls.values()):
            call.reason = call.reason or reason
        self._refusals.append(refusal := NotHere(reason))
        return refusal

    def _probing(self, probe: Callable[..., object]) -> Callable[..., object]:
        @wraps(probe)
        def fenced(*arguments: Any, **options: Any) -> object:
            if options.get("dir_fd") is None and _asker() not in _SEARCHERS:
                self._touch(arguments[0] if arguments else options.get("path"), changes=False)
            return probe(*arguments, **options)

        for able in (os.supports_dir_fd, os.supports_effective_ids, os.supports_fd, os.supports_follow_symlinks):
            if probe in able:
                able.add(fenced)
        return fenced

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or getattr(self._thread, "is_free", False):
            return
        asker = _asker()
        if event in ("os.chdir", "os.fork"):
            self.refuse("it changes the working folder" if event == "os.chdir" else _MULTIPLIES)
        elif event in ("os.system", "subprocess.Popen"):
            if asker not in _SURVEYORS:
                self._start_program(*arguments[1:3])
        elif event in _LISTING:
            if asker not in _SEARCHERS:
                self._touch("." if arguments[0] is None else arguments[0], changes=False)
        elif asker == "importlib" and (arguments[0] in sys.path or not self._in_project(arguments[0])):
            return  # a library and its byte code are the worker's own, wherever they lie
        elif event == "open":
            if (changes := bool(arguments[2] & _WRITES)) or arguments[1] is not None:  # `os.open` is a probe
                self._touch(arguments[0], changes=changes)
        elif arguments[0] not in ("", ":memory:") and not _is_from_descriptor(event, arguments):
            for place in _CHANGING[event]:
                self._touch(arguments[place], changes=True)

    def _start_program(self, command: object = (), folder: object = None) -> None:
        if self._in_project(folder or "."):
            self.refuse("it starts a program in the project's folder")
        self._touch(folder, changes=True)
        for word in command[1:] if isinstance(command, list | tuple) else ():
            if os.path.isabs(word):
                self._touch(word, changes=self._in_project(word))

    def _in_project(self, path: object) -> bool:
        return isinstance(path, str | bytes | os.PathLike) and self._disk.in_project(os.fsdecode(path)) is not None

    def _touch(self, given: object, *, changes: bool) -> None:
        if getattr(self._thread, "is_free", False) or not isinstance(given, str | bytes | os.PathLike):
            return
        path, disk = os.fsdecode(given), self._disk
        with self.lifted():
            if not disk.is_own(path) and (changes or disk.differs(path, partial(self.ask, "stamp"))):
                self.refuse(
                    f"it {'changes' if changes else 'looks at'} {disk.in_project(path) or path} without its `ctx`"
                )


def _asker() -> str:
    """The package whose code has asked for what is under way in this thread."""
    frame: FrameType | None = sys._getframe()
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if module != __name__ and (package := module.partition(".")[0]) not in _GO_BETWEENS:
            return package
        frame = frame.f_back
    return ""


def _is_from_descriptor(event: str, arguments: tuple[Any, ...]) -> bool:
    """As `shutil.rmtree` names what it removes."""
    return event in ("os.remove", "os.rmdir") and arguments[-1] not in (None, -1)
