"""The program of a process in which nodes' functions run: for one call with a timeout, or for a run on a worker."""

import os
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from ..errors import ModelError, NodeError, NotDelivered, OrchestratorError, PermissionDenied
from ..plugins.context import Context, Rejected, Skipped
from ..stop import Stopped
from ..values import Json, plain
from .guest import Guest
from .lines import CLOSE, as_line, from_line
from .processes import kill_tree


class Parent:
    """The engine, at the other end of the pipes. If it goes, so does this process."""

    def __init__(self, guest: Guest) -> None:
        # The node's own prints and subprocesses must not reach these pipes.
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.guest = guest
        self.calls: dict[int, Call] = {}
        self.memos: dict[int, dict[str, object]] = {}  # by call, for the next start of its function
        self._lock = threading.Lock()
        self._for_main_thread: SimpleQueue[Call | None] = SimpleQueue()

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while call := self._for_main_thread.get():
            call.run()
        self.guest.close()

    def send(self, line: bytes) -> None:
        sys.stdout.flush()
        with self._lock, suppress(OSError):  # the engine has died, which the listener is about to notice
            self._out.write(line)
            self._out.flush()

    def _listen(self) -> None:
        with suppress(OSError, ValueError):  # the engine died in the middle of a line
            for line in self._in:
                if line == CLOSE:
                    self._for_main_thread.put(None)
                else:
                    self._take(*from_line(line))
        kill_tree(os.getpid())
        os._exit(1)

    def _take(self, number: int, message: Json) -> None:
        if "start" in message:
            call = self.calls[number] = Call(self, number, message["start"])
            if message["start"]["shared"]:
                threading.Thread(target=call.run, daemon=True).start()
            else:
                self._for_main_thread.put(call)
        elif waiting := self.calls.get(number):
            waiting.messages.put(message)


class Call:
    """One start of a node's function, and the host of its `Context`."""

    def __init__(self, parent: Parent, number: int, start: Json) -> None:
        self._parent, self._guest, self._number, self._start = parent, parent.guest, number, start
        self.messages: SimpleQueue[Json] = SimpleQueue()
        self._lock = threading.RLock()
        self._functions: list[str] = []  # uses that go with the next message, which spares each a round trip
        self._is_over = False
        self._memo = parent.memos[number] = parent.memos.pop(start["after"], {})

    def run(self) -> None:
        try:
            last = self._guest.run(self._need, lambda: self._outcome(self._work))
        except BaseException:  # the engine has given this call up, or the function raised what no node may
            last = {"kind": "", "error": "its function was interrupted.", "traceback": traceback.format_exc()}
        if not (self._is_over and self._memo):
            self._parent.memos.pop(self._number, None)
        self._is_over = True
        del self._parent.calls[self._number]
        if not self._guest.is_kept:
            self._guest.close()
        self._send(last)

    def request(self, operation: str, arguments: Mapping[str, Json], perform: Callable[[], Json] | None = None) -> Json:
        if operation == "use_function" and arguments["reference"] in self._guest.functions:
            return self._functions.append(arguments["reference"])
        raised: list[Exception] = []
        with self._lock:
            answer = self._exchange({"operation": operation, "arguments": plain(arguments), "performs": bool(perform)})
            if perform and "perform" in answer:
                answer = self._exchange(self._outcome(perform, raised.append))
        if "error" in answer:
            # Of its own kind, so that a function's `except` clauses work alike here and in the engine's process.
            kinds = (kind for kind in (ModelError, NotDelivered, PermissionDenied) if kind.__name__ in answer["kinds"])
            raise raised[0] if raised else next(kinds, NodeError)(answer["error"])
        if operation == "use_function":
            self._guest.fetch(self._need, arguments["reference"])
        return answer["value"]

    def _work(self) -> object:
        start = self._start
        node_type = self._guest.node_type(self._need, start["plugin"], start["node_type"], start["versions"])
        if start["timed"]:
            for parameter in node_type.parameters.values():
                parameter.adapter  # noqa: B018 (built now, while the clock stands still)
            self._exchange({"ready": True})
        return node_type.call(Context(self, self._guest.code, self._memo), start["params"])

    def _need(self, what: str, **detail: Json) -> Json:
        return self._exchange({"needs": what, **detail})["value"]

    def _exchange(self, message: Json) -> Json:
        with self._lock:
            if not self._is_over:
                self._guest.check(message)
                self._send(message)
                if "abandon" not in (answer := self.messages.get()):
                    return answer
            self._is_over = True
            raise Stopped

    def _send(self, message: Json) -> None:
        if self._functions:
            message["functions"], self._functions = self._functions, []
        self._parent.send(as_line(self._number, message))

    def _outcome(self, work: Callable[[], object], keep: Callable[[Exception], None] = lambda error: None) -> Json:
        try:
            return {"value": plain(work())}
        except (Exception, Rejected, Skipped, SystemExit) as error:
            if isinstance(error, Exception):
                keep(error)
            is_ours = isinstance(error, OrchestratorError | Rejected | Skipped)
            message, trace = self._guest.explain(error)
            kind = next((end.__name__ for end in (NotDelivered, Rejected, Skipped) if isinstance(error, end)), "")
            return {"kind": kind, "error": str(error) if is_ours else message, "traceback": None if is_ours else trace}


def main() -> None:
    if folders := sys.argv[1:]:
        from .cluster.replica import Replica

        Parent(Replica(*map(Path, folders))).serve()
    else:
        Parent(Guest()).serve()


if __name__ == "__main__":
    main()
