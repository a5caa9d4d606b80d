"""A project as a process on a worker has it: a copy of what was shipped, checked by fingerprint."""

import json
import os
import tempfile
from base64 import b64decode
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from filelock import FileLock

from ...errors import NodeError
from ...plugins.code import Code
from ...plugins.manifest import FOLDER as PLUGINS
from ...values import Json
from ..guest import Guest, Need
from .disk import Disk
from .fence import Fence, NotHere


class Replica(Guest):
    """`folder` is this process's own. `store` has files by fingerprint, for all the runs on this worker."""

    is_kept = True

    def __init__(self, folder: Path, store: Path) -> None:
        super().__init__()
        self._folder, self._temporary, self._store = folder.resolve() / "project", folder.resolve() / "tmp", store
        self._fence = Fence()
        self._count = 0  # of the manifest's files that are here
        self._spelling = json.dumps(folder.name)[1:-1]

    def fetch(self, need: Need, reference: str) -> None:
        with self._lock:
            self._receive(need)
        super().fetch(need, reference)

    def run(self, need: Need, work: Callable[[], Json]) -> Json:
        with self._fence.watching(need) as watched:
            try:
                outcome = work()
                with self._lock, self._fence.lifted():
                    for name in self._disk.strays() if self._count else ():  # C code writes unheard
                        self._fence.refusal(f"it changes {name} without its `ctx`")
                self.check(outcome)
            except NotHere as refusal:
                return {"not_here": watched.reason, "is_spoilt": self._fence.is_spoilt_despite(refusal)}
        return outcome

    def check(self, message: Json) -> None:
        self._fence.check()
        if "error" not in message and self._spelling in json.dumps(message):
            self._fence.refuse("it gives out the path of a file on the worker, such as a temporary one")

    def explain(self, error: BaseException) -> tuple[str, str]:
        cause: BaseException | None = error
        while cause:
            if isinstance(cause, FileNotFoundError | ImportError):
                self._fence.refuse(f"the worker lacks something ({cause})")
            cause = cause.__cause__
        with self._fence.lifted():
            message, trace = super().explain(error)
        return message, trace.replace(str(self._folder), str(self._origin))

    def _settle(self, need: Need, root: str) -> Code:
        self._origin = Path(root)
        self._disk = Disk(self._folder, self._temporary, self._origin)
        for folder in (self._folder, self._temporary):
            folder.mkdir(exist_ok=True)
        self._receive(need)
        tempfile.tempdir = str(self._temporary)
        os.chdir(self._folder)
        self._fence.put_up(self._disk, root)
        return _Shipped(self._folder, self._origin, self._fence)

    def _refuse(self, what: str) -> NoReturn:
        self._fence.refuse(what.replace("the process for this node", "the worker"))

    def _receive(self, need: Need) -> None:
        manifest = need("manifest", since=self._count)
        files = dict(manifest["files"])
        with self._fence.lifted():
            self._store.mkdir(exist_ok=True)
            with FileLock(self._store / "lock"):  # so that of processes that start together, one asks
                contents = {fingerprint: self._stored(fingerprint) for fingerprint in files.values()}
                lacking = [fingerprint for fingerprint, content in contents.items() if content is None]
                for fingerprint, text in zip(
                    lacking, need("files", fingerprints=lacking) if lacking else (), strict=True
                ):
                    (self._store / fingerprint).write_bytes(b64decode(text))
                    contents[fingerprint] = self._stored(fingerprint)
            for name, fingerprint in files.items():
                if (content := contents[fingerprint]) is None:
                    raise NodeError(f"{name} was damaged on its way to the worker. Resume the run.")
                (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self._folder / name).write_bytes(content)
        self._count += len(files)
        self._disk.admit(files, manifest["folders"], manifest["withheld"])

    def _stored(self, fingerprint: str) -> bytes | None:
        file = self._store / fingerprint
        content = file.read_bytes() if file.exists() else None
        return content if content is not None and sha256(content).hexdigest() == fingerprint else None


class _Shipped(Code):
    def __init__(self, root: Path, origin: Path, fence: Fence) -> None:
        super().__init__(root)
        self._origin, self._fence = origin, fence

    def file_of(self, path: Path) -> str:
        """Code that works out paths from `__file__` gets what it would at home. A plugin has its whole folder here."""
        name = path.relative_to(self.root)
        return os.fspath(path if name.parts[0] == PLUGINS else self._origin / name)

    def _added_folders(self) -> list[Path]:
        """Those that are worked out from `__file__` are in the coordinator's folder."""
        at_home = Code(self._origin)._added_folders()
        return [*(self.root / folder.relative_to(self._origin) for folder in at_home), *super()._added_folders()]

    def _importer(self, importer: Path) -> Callable[..., ModuleType]:
        """Code that makes do without a library must not do so only here."""
        plain_import = super()._importer(importer)

        def checked_import(*arguments: Any, **options: Any) -> ModuleType:
            try:
                return plain_import(*arguments, **options)
            except ModuleNotFoundError as error:
                if error.name and self._fence.ask("library", error.name.partition(".")[0]):
                    self._fence.refuse(f"the worker lacks something ({error})")
                raise

        return checked_import
