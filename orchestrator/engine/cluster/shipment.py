"""What workers get of a project: the code that the run has read, its remote plugins, its templates and its skills."""

import os
import threading
from base64 import b64encode
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from ... import limits
from ...prompts.folder import FOLDER as TEMPLATES
from ...prompts.skill_folders import FOLDER as SKILLS
from ...prompts.skill_folders import is_content
from ...state import FOLDER as STATE
from ...values import Json
from ...workflow.catalog import Catalog


class Shipment:
    """Each file is read once, so every worker has the same. Names are paths from the project."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._root = catalog, catalog.root
        self._lock = threading.Lock()
        self._fingerprints: dict[str, str] = {}
        self._contents: dict[str, bytes] = {}
        self._withheld: list[str] = []
        self._room = limits.FILE_BYTES

    def manifest(self, since: int) -> Json:
        """The files after the first so many. It grows as the run meets code that its checks could not foresee."""
        with self._lock:
            folders = self._folders
            for name, source in dict(self._catalog.code.sources).items():
                if name not in self._fingerprints and not Path(name).is_absolute():
                    self._add(name, source)
            return {"files": list(self._fingerprints.items())[since:], "folders": folders, "withheld": self._withheld}

    def contents(self, fingerprints: list[str]) -> list[str]:
        return [b64encode(self._contents[fingerprint]).decode() for fingerprint in fingerprints]

    @cached_property
    def _folders(self) -> list[str]:
        """Those that are shipped whole, but for what is withheld."""
        catalog = self._catalog
        registry, enabled = catalog.registry, catalog.plugins.enabled
        remote = [name for name, plugin in registry.plugins.items() if any(one.remote for one in plugin.node_types)]
        needed = [enabled[plugin.name] for plugin in registry.with_dependencies(remote) if plugin.name in enabled]
        more = (Path(os.path.normpath(self._root / folder)) for folder in catalog.plugins.choice.skills)
        inside = [folder for folder in more if self._root in folder.parents]
        tops = [*(found.folder for found in needed if found.folder), self._root / TEMPLATES, self._root / SKILLS]
        for top in (*tops, *inside):
            self._add_folder(top, set())
        return [top.relative_to(self._root).as_posix() for top in (*tops, *inside)]

    def _add_folder(self, folder: Path, above: set[Path]) -> None:
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            name, real = path.relative_to(self._root).as_posix(), Path(os.path.realpath(path))
            try:
                # A link must not be a way to `.env` or the journal.
                if not is_content(path.name) or _is_private(real) or real in above:
                    self._withheld.append(name)
                elif path.is_dir():
                    self._add_folder(path, above | {real})
                elif path.suffix == ".py":
                    self._add(name, self._catalog.code.source(path))
                elif path.is_file() and (size := path.stat().st_size) <= min(self._room, limits.DEFINITION_BYTES):
                    self._room -= size
                    self._add(name, path.read_bytes())
                else:
                    self._withheld.append(name)
            except OSError:
                self._withheld.append(name)

    def _add(self, name: str, content: bytes) -> None:
        self._fingerprints[name] = fingerprint = sha256(content).hexdigest()
        self._contents[fingerprint] = content


def _is_private(real: Path) -> bool:
    return real.name.startswith(".env") or STATE in real.parts
