"""A node's handle on a folder that it changes by other means than `Context`, such as commands."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..values import Json


class Workspace:
    """If the node goes on from an earlier record, making one brings the folder to where that record has it."""

    def __init__(self, ask: Callable[..., Json], folder: str) -> None:
        self._ask, self._folder = ask, folder
        ask("open_workspace", folder=folder)

    @contextmanager
    def watching(self, only: str | None = None) -> Iterator[None]:
        """What changes during the block is the node's. `only` is the one file that can change, if that is known."""
        scan = self._ask("watch", folder=self._folder, only=only)
        yield
        self._ask("record_changes", folder=self._folder, only=only, scan=scan)

    def close(self) -> None:
        """The node has succeeded, so the copies that a failure would need can go."""
        self._ask("close_workspace", folder=self._folder)
