"""Ending a command if this process is killed outright, and so has no chance to do it."""

import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

from .processes import kill_tree

# Where there is a shell it does the waiting, so that Python is started only if there is something to end.
_WAITING = [] if sys.platform == "win32" else ["/bin/sh", "-c", 'read pid; read _; echo "$pid" | "$@"', "sh"]


class Watchdog(Popen[bytes]):
    """It acts when its input ends. Leaving its `with` block ends it before that."""

    def __init__(self) -> None:
        command = [*_WAITING, sys.executable, "-P", "-m", __name__]
        super().__init__(command, bufsize=0, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)

    def watch(self, pid: int) -> None:
        assert self.stdin
        with suppress(OSError):  # the run is being stopped, and all its children with it
            self.stdin.write(b"%d\n" % pid)

    def __exit__(self, *exception: object) -> None:
        self.kill()
        self.wait()
        super().__exit__(None, None, None)


if __name__ == "__main__":
    for word in sys.stdin.read().split():
        kill_tree(int(word))
