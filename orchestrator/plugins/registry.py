"""All that the started plugins of a project offer, by name."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar

from ..errors import NodeError, UsageError, suggest
from ..values import Json
from .node_type import NodeType
from .plugin import Plugin, Provider, Trigger

if TYPE_CHECKING:
    import click

Offer = TypeVar("Offer")


class Registry(Mapping[str, NodeType]):
    """As a mapping, it is the node types."""

    def __init__(self) -> None:
        self.plugins: dict[str, Plugin] = {}  # in the order in which they started
        self.skipped: dict[str, str] = {}  # each with its reason
        self.providers: dict[str, Provider] = {}
        self.triggers: dict[str, Trigger] = {}
        self.filters: dict[str, Callable[..., Json]] = {}
        self.commands: dict[str, click.Command] = {}
        self._types: dict[str, NodeType] = {}
        self._owners: dict[tuple[str, str], Plugin] = {}

    def add(self, plugin: Plugin) -> None:
        """Raises UsageError if it offers a name that is taken."""
        self.plugins[plugin.name] = plugin
        for node_type in plugin.node_types:
            self._offer(plugin, "node type", self._types, {node_type.name: node_type})
        self._offer(plugin, "provider", self.providers, plugin.providers)
        self._offer(plugin, "trigger", self.triggers, plugin.triggers)
        self._offer(plugin, "filter", self.filters, plugin.filters)
        self._offer(plugin, "command", self.commands, plugin.commands)

    def reserve(self, kind: str, names: Collection[str]) -> None:
        """Raises UsageError if a plugin offers one of these names, which are the kernel's."""
        for name in names:
            if plugin := self._owners.get((kind, name)):
                raise UsageError(f'the {kind} "{name}" of the plugin "{plugin.name}" is already built in. Rename it.')

    def owner(self, kind: str, name: str) -> Plugin:
        return self._owners[kind, name]

    def with_dependencies(self, names: Iterable[str]) -> list[Plugin]:
        wanted = list(names)
        for name in wanted:
            wanted += [need for need in self.plugins[name].dependencies if need not in wanted]
        return [self.plugins[name] for name in wanted]

    def require(self, name: str) -> NodeType:
        if name not in self._types:
            raise NodeError(f'there is no node type "{name}". {self.hint(name, self, "The node types are")}')
        return self._types[name]

    def hint(self, name: str, choices: Mapping[str, object], label: str) -> str:
        """For a name that no plugin offers: one that was skipped may be the cause."""
        skipped = (f'\nThe plugin "{plugin}" was skipped: {reason}' for plugin, reason in self.skipped.items())
        return suggest(name, choices, label) + "".join(skipped)

    def __getitem__(self, name: str) -> NodeType:
        return self._types[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    def _offer(self, plugin: Plugin, kind: str, taken: dict[str, Offer], offers: Mapping[str, Offer]) -> None:
        for name, offer in offers.items():
            if name in taken:
                both = f'"{self.owner(kind, name).name}" and "{plugin.name}"'
                raise UsageError(f'the {kind} "{name}" is declared twice, by the plugins {both}. Rename one of them.')
            taken[name], self._owners[kind, name] = offer, plugin
