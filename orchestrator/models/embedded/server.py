"""Starts and stops the child processes that serve embedded models."""

import json
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from ...errors import ModelError
from ...stop import Stop
from .source import Repository


@dataclass(frozen=True)
class Launch:
    source: Path | Repository
    context: int
    slots: int


class Server:
    """A child that fetches the weights if need be, then serves them until its stdin closes."""

    def __init__(self, launch: Launch, progress: Callable[[str, int, int], None]) -> None:
        self.key = os.urandom(24).hex()
        self.address = ""
        self.error = ""
        self._progress = progress
        self._changed = threading.Condition()
        self._log: deque[str] = deque(maxlen=6)
        # -P keeps a project's own files from shadowing the child's imports. In a session of its own the child is
        # spared a Ctrl-C, which would make a cancelled call look like a broken server.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        assert self.process.stdin
        with suppress(OSError):  # If it has died already, its output says why.
            print(json.dumps({**asdict(launch), "key": self.key}, default=str), file=self.process.stdin, flush=True)
        self._reader = threading.Thread(target=self._read, daemon=True, name="embedded-model")
        self._reader.start()

    def wait_until_ready(self, stop: Stop) -> None:
        with stop.interrupting(self._announce), self._changed:
            self._changed.wait_for(lambda: self.address or self.error or stop.is_set)
        stop.check()
        if not self.address:
            raise ModelError(self.error)

    def close(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()

    def _announce(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _read(self) -> None:
        assert self.process.stdout
        try:
            with self.process.stdout as lines:
                for line in lines:
                    log, mark, message = line.partition("\x1e")
                    self._log.extend(filter(None, [log.strip()]))
                    if mark:
                        self._take(**json.loads(message))
        finally:
            self.error = self.error or "\n".join(["the embedded model stopped. Its last words:", *self._log])
            self._announce()

    def _take(self, progress: tuple[str, int, int] | None = None, address: str = "", error: str = "") -> None:
        if progress:
            self._progress(*progress)
        else:
            self.address, self.error = address, error
            self._announce()


class Servers:
    """The servers of one run, chat or service. Models with the same weights and sizes share one."""

    def __init__(self, notify: Callable[[str], None], progress: Callable[[str, int, int], None]) -> None:
        self._notify, self._progress = notify, progress
        self._lock = threading.Lock()
        self._servers: dict[Launch, Server] = {}
        self._closed = False

    def running(self, launch: Launch, label: str, stop: Stop) -> Server:
        """One that crashed is replaced. One that could not start is not, or every item would try the download."""
        with self._lock:
            if self._closed:
                raise ModelError("the run is over, and its embedded model was stopped")
            earlier = server = self._servers.get(launch)
            if server and server.address and server.process.poll() is not None:
                server.close()
                server = None
            server = self._servers[launch] = server or Server(launch, self._progress)
        if earlier is None:
            self._notify(
                f"Using {label}: it runs on this machine. For a stronger model, set base_url and model under "
                "models.default in orchestrator.yaml."
            )
        server.wait_until_ready(stop)
        return server

    def forget_failures(self) -> None:
        """Between runs, so that the next one tries again."""
        with self._lock:
            for launch in [launch for launch, one in self._servers.items() if one.error and not one.address]:
                self._servers.pop(launch).close()

    def close(self) -> None:
        with self._lock:
            self._closed, servers, self._servers = True, self._servers, {}
        for server in servers.values():
            server.close()
