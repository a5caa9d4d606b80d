"""Loading a project's Python files, apart from those of other projects and other runs."""

import builtins
import os
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from ..errors import NodeError, OrchestratorError, suggest
from ..sources import project_path


class Code:
    """The project's modules as one run sees them.

    They are executed from source and kept out of `sys.path`, so a run never gets a module as it was before an
    edit, and the code that runs is the code that was fingerprinted.
    """

    def __init__(self, root: Path, sources: Mapping[str, bytes] | None = None) -> None:
        self.root = root
        self.sources = dict(sources or {})
        self._modules: dict[Path, ModuleType] = {}
        self._functions: dict[str, Callable[..., object]] = {}
        self._found: dict[tuple[Path, str, int], list[Path]] = {}
        self._lock = threading.RLock()

    def function(self, reference: str) -> Callable[..., object]:
        """The function that `file.py:name` stands for. Raises NodeError."""
        if reference not in self._functions:
            path, name = self.split(reference)
            try:
                module = self.module(path)
            except (Exception, SystemExit) as error:
                raise NodeError(f"{self.name(path)} cannot be loaded: {self.describe(error)}") from error
            if not callable(function := getattr(module, name, None)):
                names = [key for key, value in vars(module).items() if callable(value)]
                hint = suggest(name, names, "Its functions are")
                raise NodeError(f'{self.name(path)} has no function "{name}". {hint}')
            self._functions[reference] = function
        return self._functions[reference]

    def split(self, reference: str) -> tuple[Path, str]:
        file, _, name = reference.rpartition(":")
        if not file.endswith(".py") or not name.isidentifier():
            raise NodeError(f'"{reference}" does not name a function. Write it as file.py:name.')
        path = (self.root / file.replace("\\", "/")).resolve()
        if not path.is_relative_to(self.root):
            raise NodeError(f"{file} is outside the project. Move it in, or import it from a file that is in it.")
        if not os.path.isfile(path):
            hint = suggest(file, [self.name(near) for near in self.root.glob("*.py")], "At its top are")
            raise NodeError(f"there is no file {file} in the project. {hint}")
        return path, name

    def name(self, path: Path) -> str:
        return project_path(self.root, path)

    def source(self, path: Path) -> bytes:
        with self._lock:
            if (name := self.name(path)) not in self.sources:
                self.sources[name] = path.read_bytes() if path.is_file() else b""
            return self.sources[name]

    def module(self, path: Path) -> ModuleType:
        with self._lock:
            if path not in self._modules:
                module = ModuleType(f"{path.stem}_{sha256(bytes(path)).hexdigest()[:8]}")
                module.__file__ = self.file_of(path)
                module.__dict__["__builtins__"] = {**vars(builtins), "__import__": self._importer(path)}
                self._modules[path] = sys.modules[module.__name__] = module  # dataclasses and pickle look there
                try:
                    exec(compile(self.source(path), path, "exec", dont_inherit=True), vars(module))
                except BaseException:
                    del self._modules[path]
                    raise
            return self._modules[path]

    def file_of(self, path: Path) -> str:
        return str(path)

    def locate(self, importer: Path, name: str, level: int = 0) -> list[Path]:
        """The project's files behind an import, outermost package first; none if it is not the project's."""
        if (key := (importer.parent, name, level)) not in self._found:
            if level:
                folder = importer.parents[level - 1]
                self._found[key] = _files(folder, name) if name else [folder / "__init__.py"]
            else:
                folders = (importer.parent, self.root, *self._added_folders())
                found = next(filter(None, (_files(folder, name) for folder in folders)), [])
                self._found[key] = found if found and _is_ours(name.partition(".")[0], found[0]) else []
        return self._found[key]

    def describe(self, error: BaseException) -> str:
        """An exception on one line, with the last place in the project that it passed."""
        if isinstance(error, OrchestratorError):
            return str(error)
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        message = str(error)
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno or 0))
            message = error.msg
        ours = [f" ({name}:{line})" for file, line in places if (name := self.name(Path(file))) in self.sources]
        return f"{type(error).__name__}{': ' if message else ''}{message}{ours[-1] if ours else ''}"

    def _added_folders(self) -> list[Path]:
        """The project's folders that its code has put on `sys.path`. An environment inside it is not its code."""
        return [
            folder
            for folder in (Path(entry).resolve() for entry in sys.path if entry)
            if folder.is_relative_to(self.root)
            and not folder.is_relative_to(Path(sys.base_prefix, "lib"))
            and not {"site-packages", "dist-packages"}.intersection(folder.parts)
        ]

    def _importer(self, importer: Path) -> Callable[..., ModuleType]:
        def project_import(
            name: str,
            globals: Mapping[str, object] | None = None,
            locals: Mapping[str, object] | None = None,
            fromlist: Sequence[str] | None = (),
            level: int = 0,
        ) -> ModuleType:
            if not (files := self.locate(importer, name, level)):
                return builtins.__import__(name, globals, locals, fromlist or (), level)
            modules = [self.module(file) for file in files]
            for package, part, module in zip(modules, name.split(".")[1:], modules[1:], strict=False):
                vars(package).setdefault(part, module)
            for part in fromlist or ():
                if not hasattr(modules[-1], part) and (inner := submodule(files[-1], part)):
                    setattr(modules[-1], part, self.module(inner))
            return modules[-1] if fromlist else modules[0]

        return project_import


def submodule(package: Path, name: str) -> Path | None:
    found = _files(package.parent, name) if package.name == "__init__.py" else []
    return found[0] if found else None


def _files(folder: Path, name: str) -> list[Path]:
    files = []
    for part in name.split("."):
        module, package = folder / f"{part}.py", folder / part / "__init__.py"
        folder = package.parent
        if not module.is_file() and not folder.is_dir():
            return []
        files.append(module if module.is_file() and not package.is_file() else package)
    return files


def _is_ours(name: str, file: Path) -> bool:
    """A project's file shadows neither this package nor the standard library, and a bare folder shadows nothing."""
    from importlib.util import find_spec

    if name == "orchestrator" or name in sys.stdlib_module_names:
        return False
    if file.is_file():
        return True
    installed = find_spec(name)
    return installed is None or installed.origin is None
