"""The fingerprints of a catalog's definitions, by which a result is known to be stale."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from ..errors import OrchestratorError
from ..plugins.fingerprint import Fingerprints
from ..plugins.node_type import NodeType
from ..plugins.plugin import Plugin
from ..secrets import REFERENCE
from ..values import digest, dumps

if TYPE_CHECKING:
    from .catalog import Catalog

# A use is something that shaped a result, beyond its parameters: "template digest.md", "model default".
# It maps to the fingerprint that the thing had then.
Uses = dict[str, str]
_DEFINITIONS = (
    "function",
    "model",
    "module",
    "plugin",
    "skill",
    "skills",
    "template",
    "type",
    "variables",
    "window",
    "workflow",
)


class Ledger:
    def __init__(self, catalog: "Catalog", lock: "RLock") -> None:
        self._catalog, self._lock = catalog, lock
        self._code_prints = Fingerprints(catalog.code)
        self._uses: dict[str | NodeType, Uses] = {}
        self._fingerprints: dict[str, str] = {}

    def of_all_code(self) -> Uses:
        """Of all the code that the checks have met."""
        return {use: fingerprint for uses in self._uses.values() for use, fingerprint in uses.items()}

    def of_function(self, reference: str) -> Uses:
        if reference not in self._uses:
            with self._lock:
                self._uses[reference] = self._code_uses(f"function {reference}", *self._catalog.code.split(reference))
        return self._uses[reference]

    def of_type(self, node_type: NodeType) -> Uses:
        if node_type not in self._uses:
            use, function = f"type {node_type.name}", node_type.function
            with self._lock:
                if node_type.version is not None:
                    own = {use: node_type.version}
                else:
                    own = self._code_uses(use, _file(function), function.__name__)
                self._uses[node_type] = own | self._of_owner("node type", node_type.name)
        return self._uses[node_type]

    def of_filters(self, file: str) -> Uses:
        """The plugins whose filters a workflow or template may use."""
        names = [name for name, _ in self._catalog.filters if name in self._catalog.sources.texts.get(file, name)]
        return {use: mark for name in names for use, mark in self._of_owner("filter", name).items()}

    def of_secrets(self, plugin: Plugin) -> list[str]:
        return [f"secret {name}" for name in REFERENCE.findall(dumps(self._catalog.plugins.settings(plugin.name)))]

    def fingerprint(self, use: str) -> str | None:
        """Today's fingerprint of a definition: empty if it is gone, and None if the use is not of a definition."""
        if use not in self._fingerprints:
            kind, _, name = use.partition(" ")
            if kind not in _DEFINITIONS:
                return None
            try:
                self._fingerprints[use] = self._fingerprint(kind, name)[:16]
            except OrchestratorError:
                self._fingerprints[use] = ""
        return self._fingerprints[use]

    def changed(self, uses: Mapping[str, str]) -> list[str]:
        """The definitions among these uses that are no longer as they were."""
        return [use for use, then in uses.items() if self.fingerprint(use) not in (None, then[:16])]

    def _fingerprint(self, kind: str, name: str) -> str:
        match kind:
            case "function":
                return self.of_function(name)[f"function {name}"]
            case "type":
                return self.of_type(self._catalog.registry.require(name))[f"type {name}"]
            case "module":
                return self._code_prints.module(self._catalog.root / name)
            case "model":
                identity = self._catalog.models.identity(name)
                if identity["provider"] in self._catalog.registry.providers:
                    return digest([identity, self._of_owner("provider", identity["provider"])])
                return digest(identity)
            case "window":
                return str(self._catalog.models.context_window(name))
            case "plugin":
                return self._plugin_fingerprint(name)
            case "skill":
                return self._catalog.skills.find(name).fingerprint
            case "skills":
                return digest(self._catalog.skills.offered)
            case "variables":
                return digest(self._catalog.templates.describe(name))
            case "template":
                return self._catalog.templates.find(name).fingerprint
            case _:
                file = self._catalog.find(name)
                return digest([self._catalog.workflow(file).fingerprint, self.of_filters(file)])

    def _of_owner(self, kind: str, name: str) -> Uses:
        """The plugin that offers it. Nothing for the built-in one, whose node types have versions of their own."""
        plugin = self._catalog.registry.owner(kind, name)
        use = f"plugin {plugin.name}"
        return {} if plugin.permissions is None else {use: self.fingerprint(use) or ""}

    def _plugin_fingerprint(self, name: str) -> str:
        """Its version, its settings as written, and the code that its `setup` reaches."""
        if not (plugin := self._catalog.registry.plugins.get(name)):
            return ""
        with self._lock:
            setup = self._code_uses("setup", Path(plugin.module.__file__ or ""), "setup")
        needs = [self.fingerprint(f"plugin {dependency}") for dependency in plugin.dependencies]
        whole = [self._code_prints.module(Path(module.__file__ or "")) for module in plugin.dependencies.values()]
        return digest([plugin.version, self._catalog.plugins.settings(name), list(setup.values()), needs, whole])

    def _code_uses(self, use: str, file: Path, name: str) -> Uses:
        fingerprint, modules = self._code_prints.function(file, name)
        imported = {f"module {self._catalog.code.name(path)}": self._code_prints.module(path)[:16] for path in modules}
        return {use: fingerprint[:16], **imported}


def _file(function: Callable[..., object]) -> Path:
    return Path(inspect.unwrap(function).__code__.co_filename)
