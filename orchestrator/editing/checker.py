"""The process in which unsaved texts are parsed and filled in. No thread could be stopped, but it can be killed."""

import faulthandler
import json
import os
import sys
import threading
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, LifoQueue, SimpleQueue
from typing import IO

from .. import limits
from ..engine.processes import Child
from ..errors import OrchestratorError
from ..values import Json
from .checking import Answer, Asked, Check
from .shapes import finding

_PROCESSES = 2  # so that one slow text does not hold up everybody's typing
_PATIENCE = 120  # seconds, after which one that nobody watches any more ends itself


class Checker:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._idle: LifoQueue[_Process | None] = LifoQueue()
        for _ in range(_PROCESSES):
            self._idle.put(None)

    def check(self, asked: Asked, plugins: Json) -> Answer:
        """`plugins` is their Choice, if any has filters."""
        process = self._idle.get()
        try:
            if process is None or process.has_ended:
                process = _Process()
            answer = process.ask({"root": str(self._root), "plugins": plugins, "asked": asked})
        finally:
            self._idle.put(process)
        if answer is None:
            memory = limits.megabytes(limits.CHECK_BYTES)
            message = f"checking it takes over the limit of {limits.CHECK_SECONDS} s or {memory}. Simplify it."
            return Answer(text="", findings=[finding("too_much", message)], prompt=None, helps={})
        if "error" in answer:
            raise OrchestratorError(f"{asked['name']} cannot be checked: {answer['error']}")
        checked: Answer = answer
        return checked


class _Process:
    def __init__(self) -> None:
        self._child = child = Child([sys.executable, "-P", "-m", __name__])
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=_listen, args=[child.stdout, self._lines], name="checker", daemon=True).start()
        self._end = weakref.finalize(self, _end, child)
        if not self._lines.get():  # starting Python is not the text's time
            raise OrchestratorError(f"the process that checks templates ended with exit code {child.wait()}.")

    @property
    def has_ended(self) -> bool:
        return self._child.poll() is not None

    def ask(self, message: Json) -> Json:
        """None if it went over a limit. Processor time counts, so that a busy machine refuses nothing."""
        import psutil

        assert self._child.stdin
        with suppress(OSError, psutil.Error):
            # On Windows a virtual environment's Python is a launcher, whose child does the work.
            top = psutil.Process(self._child.pid)
            watched = (top.children() if sys.platform == "win32" else []) or [top]
            allowed = sum(watched[0].cpu_times()[:2]) + limits.CHECK_SECONDS
            self._child.stdin.write(json.dumps(message).encode() + b"\n")
            self._child.stdin.flush()
            while sum(watched[0].cpu_times()[:2]) < allowed and watched[0].memory_info().rss < limits.CHECK_BYTES:
                with suppress(Empty):
                    if line := self._lines.get(timeout=0.02):
                        return json.loads(line)
                    break
        self._end()
        return None


def _listen(pipe: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with suppress(OSError, ValueError), pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")


def _end(child: Child) -> None:
    if child.poll() is None:
        child.kill_all()
    assert child.stdin
    with suppress(OSError):
        child.stdin.close()
    child.wait()


def _answer(message: Json) -> Answer:
    root, filters = Path(message["root"]), {}
    with ExitStack() as stack:
        if message["plugins"]:
            from ..plugins.code import Code
            from ..plugins.lifecycle import Choice, Plugins
            from ..secrets import Secrets

            plugins = Plugins(Code(root), Choice(**message["plugins"]), Secrets(root))
            stack.callback(plugins.close)
            filters = plugins.registry.filters
        return Check(root, filters.items(), message["asked"]).answer()


def _serve() -> None:
    out = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a plugin's prints must not reach the pipe
    print("ready", file=out, flush=True)
    for line in sys.stdin.buffer:
        faulthandler.dump_traceback_later(_PATIENCE, exit=True)
        try:
            answer: Json = _answer(json.loads(line))
        except OrchestratorError as error:
            answer = {"error": str(error)}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), file=out, flush=True)


if __name__ == "__main__":
    _serve()
