"""A project as a process on a worker has it: a copy of what was shipped, checked by fingerprint."""

import json
import os
from base64 import b64decode
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from ...errors import NodeError
from ...plugins.code import Code
from ...plugins.manifest import FOLDER as PLUGINS
from ...values import Json
from ..guest import Guest, Need
from .fence import Fence, NotHere


class Replica(Guest):
    """`store` has files by fingerprint, for all the runs on this worker."""

    is_kept = True

    def __init__(self, folder: Path, store: Path) -> None:
        super().__init__()
        self._folder, self._store = folder.resolve(), store
        self._fence = Fence(self._folder)
        self._count = 0  # of the manifest's files that are here
        self._spelling = json.dumps(self._folder.name)[1:-1]

    def fetch(self, need: Need, reference: str) -> None:
        with self._lock:
            self._receive(need)
        super().fetch(need, reference)

    def run(self, work: Callable[[], Json]) -> Json:
        try:
            with self._fence.watching():
                outcome = work()
                self.check(outcome)
        except NotHere as why:
            return {"not_here": str(why)}
        return outcome

    def check(self, message: Json) -> None:
        self._fence.check()
        if "error" not in message and self._spelling in json.dumps(message):
            self._fence.refuse("it gives out a path of the worker's")

    def explain(self, error: BaseException) -> tuple[str, str]:
        cause: BaseException | None = error
        while cause:
            if isinstance(cause, FileNotFoundError | ImportError):
                self._fence.refuse(f"the worker lacks something ({cause})")
            cause = cause.__cause__
        with self._fence.lifted():
            message, trace = super().explain(error)
        return message, trace.replace(str(self._folder), str(self._fence.origin))

    def _settle(self, need: Need, root: str) -> Code:
        self._fence.enter(Path(root))
        self._receive(need)
        return _Shipped(self._folder, self._fence)

    def _unfit(self, what: str) -> BaseException:
        return NotHere(what.replace("the process for this node", "the worker"))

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
        self._fence.admit(files, manifest["folders"], manifest["withheld"])

    def _stored(self, fingerprint: str) -> bytes | None:
        file = self._store / fingerprint
        content = file.read_bytes() if file.exists() else None
        return content if content is not None and sha256(content).hexdigest() == fingerprint else None


class _Shipped(Code):
    def __init__(self, root: Path, fence: Fence) -> None:
        super().__init__(root)
        self._fence = fence

    def file_of(self, path: Path) -> str:
        """Code that works out paths from `__file__` gets what it would at home. A plugin has its whole folder here."""
        name = path.relative_to(self.root)
        return os.fspath(path if name.parts[0] == PLUGINS else self._fence.origin / name)
