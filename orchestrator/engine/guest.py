"""A project as a process other than the engine's has it: its code, and those of its plugins that calls have needed."""

import sys
import threading
import traceback
from base64 import b64decode
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

from ..errors import NodeError
from ..plugins.code import Code
from ..plugins.lifecycle import Choice, Plugins
from ..plugins.node_type import NodeType
from ..secrets import Secrets
from ..values import Json

Need = Callable[..., Json]  # asks the engine for something, by its name and with details


class Guest:
    """On the engine's machine, so it shares the project's folder. It serves one call."""

    is_kept = False  # for further calls

    def __init__(self) -> None:
        self.code = Code(Path())  # until the engine has said which project
        self.functions: set[str] = set()  # whose code is here
        self._choice: Choice | None = None
        self._started: dict[str, Plugins] = {}
        self._lock = threading.RLock()

    def node_type(self, need: Need, plugin: str, name: str, versions: list[str | None]) -> NodeType:
        with self._lock:
            if self._choice is None:
                project = need("project")
                self.code = self._settle(need, project["root"])
                self._choice = Choice(**project["plugins"])
            if plugin not in self._started:
                secrets = _Given(self.code.root, need("secrets", plugin=plugin))
                self._started[plugin] = Plugins(self.code, self._choice, secrets, only=plugin)
        registry = self._started[plugin].registry
        if plugin not in registry.plugins:
            reason = registry.skipped.get(plugin, "it is not installed there")
            self._refuse(f'the plugin "{plugin}" did not start in the process for this node: {reason}')
        node_type = registry.require(name)
        if [registry.plugins[plugin].version, node_type.version] != versions:
            self._refuse(f'the process for this node has another version of the plugin "{plugin}"')
        return node_type

    def fetch(self, need: Need, reference: str) -> None:
        """Have a function's code, now that the engine has read it."""
        self.functions.add(reference)

    def run(self, need: Need, work: Callable[[], Json]) -> Json:
        """Carry out a call, from the start of its plugin to its outcome, which is returned."""
        return work()

    def check(self, message: Json) -> None:
        """Look at a request or a value before it leaves."""

    def explain(self, error: BaseException) -> tuple[str, str]:
        """A failure on one line, and its traceback."""
        return self.code.describe(error), "".join(traceback.format_exception(error))

    def close(self) -> None:
        for plugins in self._started.values():
            plugins.close()

    def _settle(self, need: Need, root: str) -> Code:
        given = need("code")
        sys.path[:] = given["path"]
        return Code(Path(root), {name: b64decode(source) for name, source in given["sources"].items()})

    def _refuse(self, what: str) -> NoReturn:
        raise NodeError(f"{what}.")


class _Given(Secrets):
    """Only those that the engine has handed over."""

    def __init__(self, root: Path, values: Mapping[str, str | None]) -> None:
        self._dotenv = values
        super().__init__(root)

    def find(self, name: str) -> str | None:
        if value := self._dotenv.get(name):
            self.conceal(name, value)
        return value
