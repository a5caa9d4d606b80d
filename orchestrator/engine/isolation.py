"""Running a node's function in another process: a child, since a thread cannot be stopped, or one on a Dask worker.

Its `Context` sends each request here as a line of JSON, so effects pass the same gateway.
"""

import sys
from abc import ABC, abstractmethod
from base64 import b64encode
from contextlib import suppress
from typing import TYPE_CHECKING

from ..errors import NodeError, NotDelivered
from ..plugins.context import Rejected, Skipped
from ..plugins.node_type import NodeType
from ..values import Json
from .lines import as_line, from_line, start_process
from .processes import Child

if TYPE_CHECKING:
    from .caller import Caller

_ENDS: dict[str, type[BaseException]] = {end.__name__: end for end in (NotDelivered, Rejected, Skipped)}


class ChildFailed(NodeError):
    def __init__(self, message: str, traceback: str | None) -> None:
        super().__init__(message)
        self.traceback = traceback


class Conversation(ABC):
    """One start of a function in the other process. A subclass is the channel to it."""

    def __init__(self, caller: "Caller") -> None:
        self.caller, self.frame, self.catalog = caller, caller.job.frame, caller.job.run.catalog

    @abstractmethod
    def exchange(self, message: Json) -> Json:
        """Send a message, and return the next one from there."""

    def call(self, node_type: NodeType, params: dict[str, Json], *, shared: bool = False, after: int = 0) -> Json:
        """A `shared` call gets a thread of its own there, beside others. It takes over the memo of the call `after`."""
        plugin = self.caller.plugin
        start: dict[str, Json] = {"plugin": plugin.name, "node_type": node_type.name, "params": params}
        start["versions"] = [plugin.version, node_type.version]
        start |= {"shared": shared, "after": after, "timed": bool(self.frame.clocks)}
        with self.frame.untimed():  # starting Python and its plugins is not the node's time
            message = self.exchange({"start": start})
            while "needs" in message:
                message = self.exchange({"value": self.supply(**message)})
        return self._serve(self.exchange({}) if "ready" in message else message)

    def supply(self, needs: str, **detail: Json) -> Json:
        """What the other process asks for in order to get ready."""
        catalog = self.catalog
        if needs == "project":
            return {"root": str(catalog.root), "plugins": vars(catalog.plugins.choice)}
        if needs == "secrets":
            plugins = catalog.registry.with_dependencies([detail["plugin"]])
            names = [use.removeprefix("secret ") for plugin in plugins for use in catalog.uses.of_secrets(plugin)]
            return {name: catalog.secrets.find(name) for name in names}
        sources = {name: b64encode(source).decode() for name, source in dict(catalog.code.sources).items()}
        return {"sources": sources, "path": sys.path}

    def answer(self, message: Json) -> Json:
        if "needs" in message:
            return {"value": self.supply(**message)}
        perform = (lambda: self._serve(self.exchange({"perform": True}))) if message["performs"] else None
        try:
            return {"value": self.caller.request(message["operation"], message["arguments"], perform)}
        except Exception as error:
            kinds = [kind.__name__ for kind in type(error).__mro__]
            return {"kinds": kinds, "error": self.catalog.code.describe(error)}

    def _serve(self, message: Json) -> Json:
        """Answer requests until there is an outcome: of the function, or of an effect of its own."""
        while True:
            for reference in message.pop("functions", ()):
                self.caller.request("use_function", {"reference": reference})
            if "operation" not in message and "needs" not in message:
                break
            message = self.exchange(self.answer(message))
        if "error" in message:
            end = _ENDS.get(message["kind"])
            raise end(message["error"]) if end else ChildFailed(message["error"], message["traceback"])
        return message["value"]


class _OverPipes(Conversation):
    def __init__(self, caller: "Caller", child: Child) -> None:
        super().__init__(caller)
        self._child = child

    def exchange(self, message: Json) -> Json:
        child = self._child
        assert child.stdin and child.stdout
        with suppress(OSError, ValueError):
            child.stdin.write(as_line(1, message))
            child.stdin.flush()
            return from_line(child.stdout.readline())[1]
        self.frame.stop.check()
        raise NodeError(f"its process ended with exit code {child.wait()} before it gave a value.")


def run_in_child(caller: "Caller", node_type: NodeType, params: dict[str, Json]) -> Json:
    child = start_process()
    try:
        with caller.job.frame.stop.interrupting(child.kill_all):
            return _OverPipes(caller, child).call(node_type, params)
    finally:
        child.kill_all()
        with suppress(OSError), child:
            pass
