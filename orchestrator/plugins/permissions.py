"""What effects may touch. A refusal shows the line that would allow it."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PureWindowsPath

from ..errors import NodeError, PermissionDenied
from ..sources import project_path
from ..values import Json, digest, dumps

KINDS = ("fs.read", "fs.write", "network.http", "shell.exec")
# For each kind, its entries, or None for all that is open otherwise. A kind that is left out is not allowed.
Declared = Mapping[str, Sequence[str] | None]

_PRIVATE = (".git", ".orchestrator")
_DEFINITIONS = ("orchestrator.yaml", "workflows", "prompt_templates", "skills", "plugins", ".venv")
_CODE = (".py", ".pyc", ".pyd", ".pyw", ".pth", ".so")
# Windows looks for a command, and for a DLL, in the current folder, which is the project.
_WINDOWS_PROGRAMS = (".bat", ".cmd", ".com", ".dll", ".exe", ".js", ".jse", ".msc", ".vbe", ".vbs", ".wsf", ".wsh")
# There these name a device, a hidden stream of another file, or nothing.
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\x01-\x1f]|^(con|prn|aux|nul|com[1-9]|lpt[1-9])(?= *(\.|$))', re.IGNORECASE)
# Names that stand for themselves on any file system: not hidden, not `..`, not a Windows short name.
_ORDINARY = re.compile(r"[^.~\0][^~\0]*")
_BARE_IN_YAML = re.compile(r"(?!(true|false|null|~|[-0-9e]*\.?[-0-9e]*)$)[\w./~-]+", re.IGNORECASE)


def as_declared(value: Json) -> Json:
    """A list of kinds, or for each kind its entries. A kind with no entries asks for all that the project has."""
    listed = [value] if isinstance(value, str) else value or {}
    kinds = dict.fromkeys(map(str, listed)) if isinstance(listed, list) else listed
    if not isinstance(kinds, dict) or not kinds.keys() <= {*KINDS}:
        raise ValueError(f"must be a list or a mapping of {', '.join(KINDS)}")
    return {kind: [one] if isinstance(one, str) else None if one is True else one for kind, one in kinds.items()}


class Permissions:
    """The defaults, plus the `permissions` of the configuration, plus the paths that were typed as inputs."""

    def __init__(self, root: Path, granted: Mapping[str, Sequence[str]]) -> None:
        self.root = root
        self._granted = granted
        self._limits: Sequence[tuple[Declared, str]] = ()
        self._readable = [root, *map(self._resolve, granted.get("fs.read", ()))]
        self._writable = [root, *map(self._resolve, granted.get("fs.write", ()))]

    def allow_reading(self, paths: Iterable[str]) -> None:
        self._readable += map(self._resolve, paths)

    def require(self, kind: str, target: str) -> Path | None:
        """Check any permission that can be known from a name alone. For a file, it returns the real path."""
        if kind not in KINDS:
            raise NodeError(f'there is no permission "{kind}". They are: {", ".join(KINDS)}.')
        if kind == "shell.exec":
            self.command(target)
        elif kind != "network.http":
            return self.read(target) if kind == "fs.read" else self.write(target)
        elif re.fullmatch(r"localhost|[0-9.]{7,15}|[0-9a-f:]*:[0-9a-f:]*", target):
            with suppress(ValueError):  # it only looks like an address
                self.address(target, target.replace("localhost", "127.0.0.1"))
        return None

    def cover(self, declared: Declared) -> None:
        """Check that all that a plugin declares is allowed."""
        for kind, entries in declared.items():
            if kind == "shell.exec" and entries is None and not self._granted.get(kind):
                raise self._refusal(kind, "running programs", "PROGRAM")
            for entry in entries or ():
                self.require(kind, entry)

    def limited(self, declared: Declared, holder: str) -> "Permissions":
        """These permissions, as far as they are also declared. `holder` is whose they are, for a refusal."""
        narrower = copy(self)
        narrower._limits = (*self._limits, (declared, holder))
        return narrower

    def scope(self, key: str, further: Declared | None) -> str:
        """A cache key that is shared only under the same limits, so that a hit gives nothing that they withhold."""
        limits = [declared for declared, _ in self._limits] + ([] if further is None else [further])
        return digest([key, limits]) if limits else key

    def read(self, path: str) -> Path:
        """The real path, with links followed, if it may be read."""
        real = self._resolve(path)
        self._check_limits("fs.read", f"reading {path}", lambda entry: real.is_relative_to(self._resolve(entry)))
        if not self._is_readable(real):
            raise self._refusal("fs.read", f"reading {path}", self._entry(real))
        return real

    def read_many(self, paths: Iterable[str]) -> Iterator[str]:
        """As `read` for each path, but a folder is resolved once for all the ordinary files in it.

        It can be taken further after a refusal.
        """
        prefixes: dict[str, str | None] = {}

        def checked(path: str) -> str:
            folder, name = os.path.split(path)
            if folder not in prefixes:
                real = self._resolve(folder)
                prefixes[folder] = os.path.join(real, "") if self._is_readable(real) and not self._limits else None
            if (prefix := prefixes[folder]) and _ORDINARY.fullmatch(name) and not os.path.islink(prefix + name):
                return prefix + name
            return str(self.read(path))

        return map(checked, paths)

    def write(self, path: str) -> Path:
        if sys.platform == "win32":
            _check_windows_names(path)
        real = self._resolve(path)
        self._check_limits("fs.write", f"writing {path}", lambda entry: real.is_relative_to(self._resolve(entry)))
        defines = self._defines_project(real)
        for folder in self._writable:
            if _is_open(real, folder) and (not defines or self._is_named_within(folder)):
                return real
        raise self._refusal("fs.write", f"writing {path}", self._entry(real))

    def command(self, program: str) -> None:
        self._check_limits("shell.exec", f"running {program}", program.__eq__)
        if program not in self._granted.get("shell.exec", ()):
            raise self._refusal("shell.exec", f"running {program}", program)

    def address(self, host: str, ip: str) -> None:
        """Public addresses are open; any other needs its host, address or network listed."""
        from ipaddress import IPv6Address, ip_address, ip_network

        address = ip_address(ip.partition("%")[0])
        if isinstance(address, IPv6Address):
            nat64 = address in ip_network("64:ff9b::/96") and ip_address(address.packed[-4:])
            address = address.ipv4_mapped or address.sixtofour or nat64 or address
        is_special = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)

        def is_listed(entry: str) -> bool:
            try:
                return address in ip_network(entry, strict=False)
            except ValueError:
                return fnmatchcase(host.lower(), entry.lower())

        self._check_limits("network.http", f"a request to {host}", is_listed)
        if (is_special or not address.is_global) and not any(map(is_listed, self._granted.get("network.http", ()))):
            raise self._refusal("network.http", f"a request to {host}, which is not a public address,", host)

    def _check_limits(self, kind: str, action: str, fits: Callable[[str], bool]) -> None:
        for declared, holder in self._limits:
            if (entries := declared.get(kind, ())) is not None and not any(map(fits, entries)):
                has = f"has {kind} only for {', '.join(entries)}" if entries else f"does not have {kind}"
                mend = " Declare it under `permissions` in its manifest." * holder.startswith("the plugin")
                raise PermissionDenied(f"{action} is not permitted: {holder} {has}.{mend}")

    def _resolve(self, path: str) -> Path:
        if "\0" in path:
            raise NodeError(f"the path {dumps(path)} holds a NUL character.")
        if path == "~" or path.startswith(("~/", f"~{os.sep}")):  # and not a name such as ~$draft.md
            path = os.path.expanduser(path)
        return Path(os.path.realpath(os.path.join(self.root, path)))

    def _is_readable(self, real: Path) -> bool:
        return any(_is_open(real, folder) for folder in self._readable)

    @cached_property
    def _linked_definitions(self) -> list[Path]:
        return [self._resolve(name) for name in (*_DEFINITIONS, ".env") if (self.root / name).is_symlink()]

    def _defines_project(self, path: Path) -> bool:
        parts = _below(path, self.root)
        if parts and (parts[0] in _DEFINITIONS or parts[-1].endswith(_CODE)):
            return True
        if sys.platform == "win32" and parts and parts[0].endswith(_WINDOWS_PROGRAMS):
            return True
        return bool(parts) and any(path.is_relative_to(target) for target in self._linked_definitions)

    def _is_named_within(self, folder: Path) -> bool:
        """Granting the project, or a folder above it, does not open the files that define it."""
        return bool(_below(folder, self.root))

    def _entry(self, real: Path) -> str:
        inside = real.is_relative_to(self.root)
        exact = inside or real.is_dir() or not _is_open(real, real.parent)
        return project_path(self.root, real if exact else real.parent)

    def _refusal(self, kind: str, action: str, entry: str) -> PermissionDenied:
        entries = [*self._granted.get(kind, ()), entry]
        listed = ", ".join(text if _BARE_IN_YAML.fullmatch(text) else dumps(text) for text in entries)
        return PermissionDenied(
            f"{action} is not permitted. To allow it, put this in orchestrator.yaml:\n"
            f"  permissions:\n    {kind}: [{listed}]"
        )


def _check_windows_names(path: str) -> None:
    typed = PureWindowsPath(path)
    for name in typed.parts[bool(typed.anchor) :]:
        if found := _NOT_ON_WINDOWS.search(name):
            raise NodeError(f"{path} cannot be written: Windows allows no {dumps(found[0])} there. Use another name.")


def _below(path: Path, folder: Path) -> list[str] | None:
    """The parts of `path` under `folder`, spelt as the laxest file system would compare them."""
    start = len(folder.parts)
    if [*map(os.path.normcase, path.parts[:start])] != [*map(os.path.normcase, folder.parts)]:
        return None
    return [part.partition(":")[0].rstrip(". ").casefold() for part in path.parts[start:]]


def _is_open(path: Path, folder: Path) -> bool:
    parts = _below(path, folder)
    return parts is not None and not any(part in _PRIVATE or part.startswith(".env") for part in parts)
