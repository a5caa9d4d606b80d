"""Noticing that the files which define a project have been edited."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..config import FILE
from ..environment import Environment
from ..values import digest

Stamps = dict[str, tuple[int, int] | None]
_DEFINING = (FILE, ".env", "workflows", "prompt_templates", "skills", "plugins")


class Edits:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._names: set[str] = {*_DEFINING}
        self._read: Stamps = {}
        self._last: Stamps = {}

    def begin_reading(self) -> None:
        """Call it first, so that an edit made during the reading is noticed."""
        self._read = self._last = stamps(self._root, self._names)

    def follow(self, names: Iterable[str]) -> None:
        """Further files that the reading has met, such as Python code."""
        new = {name for name in names if name.partition("/")[0] not in _DEFINING} - self._names
        self._names |= new
        self._read = self._last = self._read | stamps(self._root, new)

    def have_settled(self) -> bool:
        """Whether there are edits, and none since the last call: a save or a checkout takes several steps."""
        before, self._last = self._last, stamps(self._root, self._names)
        return self._last != self._read and self._last == before


def plugin_marks(environment: Environment) -> dict[str, str]:
    """For each enabled plugin, a digest that changes with its files, its settings and the secrets in those."""
    marks = {}
    for name, found in environment.plugins.enabled.items():
        files = stamps(environment.root, [str(found.folder)] if found.folder else [])
        started = environment.registry.plugins.get(name)
        code = sorted(
            (file, stamp) for file, stamp in files.items() if file.endswith((".py", ".yaml", ".yml", "manifest.json"))
        )
        marks[name] = digest([str(code), started and started.config])
    return marks


def stamps(root: Path, names: Iterable[str]) -> Stamps:
    found: Stamps = {}
    for file in (file for name in names for file in _files(os.path.join(root, os.path.expanduser(name)))):
        found[file] = None
        with suppress(OSError, ValueError):
            stat = os.stat(file)
            found[file] = stat.st_size, stat.st_mtime_ns
    return found


def _files(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
        return
    for parent, folders, files in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__", "node_modules"))]
        yield from (os.path.join(parent, name) for name in files if not name.startswith("."))
