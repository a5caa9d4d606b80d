"""The Dask task: it holds a seat on a worker, and passes lines between the coordinator and a process there.

No node's code runs in the worker itself. So it can be stopped, and two runs never share a module.
"""

import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from queue import SimpleQueue
from subprocess import TimeoutExpired
from uuid import uuid4

from ... import __version__
from ..lines import CLOSE, start_process
from .mailbox import Mailbox

KEEP = b"keep"  # ends the seat, and leaves its process for the run's next one
_WARM_SECONDS = 15
_CLEANUP_SECONDS = 5
_POLL = 0.1
_PROTOCOL = (
    "engine/isolated.py",
    "engine/guest.py",
    "engine/cluster/fence.py",
    "engine/cluster/relay.py",
    "engine/cluster/replica.py",
    "plugins/context.py",
)


@cache
def release() -> str:
    """The version, with a mark that tells apart two checkouts that would not understand each other."""
    texts = (Path(__file__).parents[2].joinpath(name).read_text("utf-8") for name in _PROTOCOL)
    return f"{__version__}+{sha256(''.join(texts).encode()).hexdigest()[:7]}"


class _Process:
    """It serves one run, in a folder of its own."""

    def __init__(self, home: Path) -> None:
        home.mkdir(exist_ok=True)
        self._folder = tempfile.mkdtemp(dir=home, prefix="process-")
        self.child = start_process(self._folder, str(home / "files"))
        self.forward: Callable[[bytes], object] = lambda lines: None
        threading.Thread(target=self._read, daemon=True).start()

    def write(self, lines: bytes) -> None:
        assert self.child.stdin
        with suppress(OSError, ValueError):  # its end is noticed by the seat
            self.child.stdin.write(lines)
            self.child.stdin.flush()

    def end(self, *, gently: bool) -> None:
        if gently:
            self.write(CLOSE)
            with suppress(TimeoutExpired):
                self.child.wait(_CLEANUP_SECONDS)
        self.child.kill_all()
        with suppress(OSError), self.child:
            pass
        shutil.rmtree(self._folder, ignore_errors=True)

    def _read(self) -> None:
        with suppress(OSError, ValueError):
            for line in self.child.stdout or ():
                if line.endswith(b"\n"):
                    self.forward(line)


class _Warm:
    """The processes that are between two seats, by the queue of their coordinator."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[threading.Timer, tuple[str, _Process]] = {}

    def keep(self, run: str, process: _Process, seconds: float) -> None:
        def expire() -> None:
            with self._lock:
                is_unused = self._kept.pop(timer, None)
            if is_unused:
                process.end(gently=True)

        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        with self._lock:
            self._kept[timer] = run, process
        timer.start()

    def take(self, run: str) -> _Process | None:
        with self._lock:
            timer = next((timer for timer, (owner, _) in self._kept.items() if owner == run), None)
            if timer:
                timer.cancel()
            return self._kept.pop(timer)[1] if timer else None


_warm = _Warm()  # of the worker, which outlives each task


def hold(run: str, key: str, shared: bool) -> str:
    """Serve until the coordinator ends the seat or is gone. Returns how it ended, if that was not by its word."""
    from distributed import Status, get_client, get_worker, secede

    worker, client, attempt = get_worker(), get_client(), f"{run}-{uuid4().hex[:12]}"
    if shared:  # its calls mostly wait, so it leaves the thread to others
        secede()
    inbox: SimpleQueue[bytes | None] = SimpleQueue()
    up, down = (Mailbox(name, client, lambda error: inbox.put(None)) for name in (run, attempt))
    process = _warm.take(run) or _Process(Path(worker.local_directory, "orchestrator"))
    word: bytes | None = None
    ended = threading.Event()

    def pass_down() -> None:
        nonlocal word
        while (line := inbox.get()) and line not in (KEEP, CLOSE):
            process.write(line)
        word = line
        ended.set()

    def is_wanted() -> bool:
        """Dask cannot stop a task, but marks it as cancelled once its client has released it or has died."""
        task = worker.state.tasks.get(key)
        return bool(task) and task.state != "cancelled" and worker.status in (Status.running, Status.paused)

    try:
        process.forward = lambda line: up.post([attempt, line])
        threading.Thread(target=pass_down, daemon=True).start()
        down.listen(inbox.put)
        up.post([attempt, {"key": key, "worker": worker.address, "release": release()}])
        while not ended.wait(_POLL) and is_wanted():
            if (code := process.child.poll()) is not None:
                return f"its process on {worker.address} ended with exit code {code}"
        return f"the worker {worker.address} shut down"
    finally:
        if word:
            _warm.keep(run if word == KEEP else "", process, _WARM_SECONDS if word == KEEP else 0)
        else:
            process.end(gently=False)
        down.post(None)
        down.close()
        up.close()
