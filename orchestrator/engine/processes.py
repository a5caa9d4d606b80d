"""Child processes that can be ended with all that they started."""

import os
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from subprocess import PIPE, Popen

if sys.platform == "win32":
    from .windows_job import CREATION_FLAGS, WindowsJob
else:
    CREATION_FLAGS = 0

__all__ = ["PIPE", "Child", "kill_tree"]


class Child(Popen[bytes]):
    """In a process group of its own, with pipes for its input and output."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        stderr: int | None = None,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.was_killed = False
        super().__init__(
            command,
            stdin=PIPE,
            stdout=PIPE,
            stderr=stderr,
            cwd=cwd,
            env=env,
            start_new_session=True,
            creationflags=CREATION_FLAGS,
        )
        if sys.platform == "win32":
            self._job = WindowsJob(self.pid)

    def kill_all(self) -> None:
        self.was_killed = True
        kill_tree(self.pid)
        if sys.platform == "win32":
            self._job.kill()


def kill_tree(pid: int) -> None:
    """Kill a process, its descendants, and the rest of its process group, which holds those that were orphaned."""
    import psutil

    family = []
    with suppress(psutil.Error):
        leader = psutil.Process(pid)
        family = [*leader.children(recursive=True), leader]
    # The leader goes first, so that it does not act on its children's deaths, unless this is the leader.
    for process in family[:-1] if pid == os.getpid() else reversed(family):
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
