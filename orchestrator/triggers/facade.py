"""The methods of `Project` that start runs by themselves. Each imports its feature when it is called."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from ..errors import Problem

if TYPE_CHECKING:
    from ..environment import Environment
    from ..models.embedded.server import Servers
    from ..project import How
    from .schedule import Scheduled
    from .service import Service


class Triggering(ABC):
    root: Path
    servers: "Servers | None" = None  # the embedded models that a service keeps loaded

    @abstractmethod
    def environment(self) -> "Environment": ...

    @abstractmethod
    def remind(self) -> list[str]: ...

    def service(
        self,
        url: str | None = None,
        report: Callable[[str], None] | None = None,
        *,
        clock: Callable[[], float] = time.time,
        **how: "Unpack[How]",
    ) -> "Service":
        """What fires the triggers: for the length of a `with` block, or with `once()`.

        `url` is for the links in notifications. `report` is given a line for each thing that happens; by default
        those are logged. Raises InvalidProject if orchestrator.yaml has a mistake.
        """
        from .service import Service

        return Service(self, url, report, clock, how)

    def schedule(
        self, workflow: str | None = None, count: int = 3, *, clock: Callable[[], float] = time.time
    ) -> "list[Scheduled]":
        """Each trigger, with the next `count` times of a cron, and what became of its latest slots."""
        from .schedule import schedule

        with self.environment() as environment:
            return schedule(environment, workflow, count, clock())

    def _trigger_problems(self, environment: "Environment", files: Collection[str]) -> list[Problem]:
        """The mistakes that no workflow shows by itself: a webhook's name used twice, and the `serve` settings."""
        from .definitions import clashes
        from .settings import problems

        return [*clashes(environment.catalog(), files), *problems(environment)]
