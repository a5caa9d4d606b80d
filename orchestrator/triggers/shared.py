"""What all the parts of one service share."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..environment import Environment
from ..errors import OrchestratorError
from ..launcher import Settings
from ..plugins.permissions import Permissions
from ..secrets import Secrets
from .definitions import Armed, Definition

if TYPE_CHECKING:
    from .settings import Serve


@dataclass
class Shared:
    root: Path
    environment: Callable[[], Environment]
    how: Settings
    clock: Callable[[], float]
    console: Callable[[str], None]
    own_url: str | None
    # These five are replaced at each reload.
    settings: "Serve"
    secrets: Secrets
    permissions: Permissions
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    plugins: Mapping[str, str] = field(default_factory=dict)  # a mark for each, which an edit changes
    stopping: threading.Event = field(default_factory=threading.Event)
    wake: threading.Event = field(default_factory=threading.Event)  # there may be a slot to start
    _faults: dict[str, str] = field(default_factory=dict)

    @property
    def url(self) -> str | None:
        """Without any query, which may hold a sign-in token."""
        url = self.settings.url or self.own_url
        return url and url.partition("?")[0].partition("#")[0].rstrip("/")

    def armed(self, *kinds: str) -> list[Armed]:
        every = (one for definition in self.definitions.values() for one in definition.triggers)
        return [one for one in every if not kinds or one.origin.kind in kinds]

    def report(self, text: str) -> None:
        self.console(self.secrets.scrub_message(text))

    def warn(self, what: str, fault: str | None) -> None:
        """Report a fault once, for as long as it lasts."""
        if not fault:
            self._faults.pop(what, None)
        elif self._faults.get(what) != fault:
            self._faults[what] = fault
            self.report(f"{what}: {fault}")

    @contextmanager
    def surviving(self, what: str) -> Iterator[None]:
        """A fault in one part leaves the others running."""
        try:
            yield
        except Exception as error:
            self.warn(what, described(error))
        else:
            self.warn(what, None)


def described(error: BaseException) -> str:
    return str(error) if isinstance(error, OrchestratorError) else f"{type(error).__name__}: {error}"
