"""The engine's side of a node's `Context`."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import TYPE_CHECKING, Literal

from ..plugins.context import Context
from ..plugins.node_type import NodeType
from ..stop import Stopped
from ..values import Json, plain
from . import effects
from .job import Halt, Unwind

if TYPE_CHECKING:
    from ..plugins.plugin import Plugin
    from .execution import Execution


class Start:
    """One start of a node's function. Once it has ended, or has been interrupted, it refuses every effect."""

    ended = False
    is_brief = True  # between its requests
    interruption: BaseException | None = None


class Caller:
    """Who asks for an effect: a node type within a start, with its plugin and its permissions."""

    plugin: "Plugin"

    def __init__(self, execution: "Execution", start: Start) -> None:
        self.execution, self.job, self.gateway, self.uses = execution, execution.job, execution.gateway, execution.uses
        self.permissions = self.job.frame.permissions
        self._start = start

    def keep_at_most(self, keeps: Literal["briefly", "never"]) -> None:
        """Bar the node's result from the cache, or from being there without a lifetime."""
        if self.execution.snapshot.get("keeps") != "never":
            self.execution.snapshot["keeps"] = keeps

    def invoke(self, node_type: NodeType, params: dict[str, Json], *, nested: bool = False) -> Json:
        """A `nested` call stays here: its caller may hold the seat that it would wait for."""
        catalog = self.job.run.catalog
        self.plugin = catalog.registry.owner("node type", node_type.name)
        if self.plugin.permissions is not None:
            self.permissions = self.permissions.limited(self.plugin.permissions, f'the plugin "{self.plugin.name}"')
            self.uses.update(dict.fromkeys(catalog.uses.of_secrets(self.plugin), ""))  # its `setup` may have kept them
        self.uses.update(catalog.uses.of_type(node_type))
        self._start.is_brief &= node_type.cooperative
        if (cluster := self.job.run.cluster) and node_type.remote and not nested and cluster.takes(self.job):
            self._start.is_brief = False
            try:
                return plain(cluster.run(self, node_type, params), catalog.secrets.scrub)
            except Unwind as again:
                self._start.interruption = self._start.interruption or again
                raise
        if self.job.frame.clocks and not node_type.cooperative:
            from .isolation import run_in_child

            return plain(run_in_child(self, node_type, params), catalog.secrets.scrub)
        memo = None if nested else self.execution.waits
        return plain(node_type.call(Context(self, catalog.code, memo), params), catalog.secrets.scrub)

    def request(self, operation: str, arguments: Mapping[str, Json], perform: Callable[[], Json] | None = None) -> Json:
        start = self._start
        if start.ended:
            raise Stopped
        if start.interruption:
            raise start.interruption
        try:
            self.job.frame.stop.check()
            if operation == "node":
                node_type = self.job.run.catalog.registry.require(arguments["node_type"])
                return copy(self).invoke(node_type, plain(arguments["params"]), nested=True)
            checked = self.execution.recall.of(arguments, plain)
            result = effects.operation(operation)(self, *[perform] if perform else (), **checked)
            if not start.is_brief:
                self.gateway.commit()
            return result
        except (Halt, Stopped, Unwind) as interruption:
            start.interruption = start.interruption or interruption
            raise
