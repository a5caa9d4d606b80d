"""The methods of `Project` that start runs by themselves. Each imports its feature when it is called."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from ..collector import rare_collections
from ..results import RunResult
from ..values import Json

if TYPE_CHECKING:
    from ..engine.session import Launch
    from ..environment import Environment
    from ..launcher import Launcher
    from ..project import How


class Triggering(ABC):
    root: Path

    @abstractmethod
    def environment(self) -> "Environment": ...

    @abstractmethod
    def _launcher(self, how: "How") -> "AbstractContextManager[Launcher]": ...

    @abstractmethod
    def _start(self, launcher: "Launcher", launch: "Launch") -> RunResult: ...

    def listen(self, stop: threading.Event, report: Callable[[str], None] | None = None, **how: "Unpack[How]") -> None:
        """Run the plugins' triggers that the workflows name, until `stop` is set or all of them have returned.

        Runs that are under way then finish. `report` is told what goes wrong; by default that is logged.
        """
        from .listener import Listener

        with self.environment() as environment:
            Listener(environment, lambda file, inputs: self._fire(file, inputs, how), stop, report).listen()

    @rare_collections
    def _fire(self, file: str, inputs: Mapping[str, Json], how: "How") -> RunResult:
        """A run whose inputs come from outside, and not from the project's user."""
        from .inputs import check_paths

        with self._launcher(how) as launcher:
            launch = launcher.new(file, inputs, no_cache=False)
            check_paths(launch, inputs, launcher.catalog().permissions)
            return self._start(launcher, launch)
