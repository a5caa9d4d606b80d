"""A try: an unsaved text on a few recorded items of one node, in a thread of its own."""

import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence

from .. import __version__
from ..engine.session import Session
from ..environment import Environment
from ..errors import OrchestratorError
from ..journal import runs
from ..journal.history import Start
from ..journal.records import Snapshot, total
from ..journal.store import Store
from ..journal.writer import Writer
from ..observer import Observer
from ..values import Json, as_text
from .examples import Example
from .shapes import Compared, Outcome, Tried
from .solo import solo


class Trial(Observer):
    """The journal has it as a run that is never found, listed or built on, for the sake of what it paid.

    No subscriber hears of it, since one might pass it on.
    """

    def __init__(
        self, environment: Callable[[], Environment], file: str, text: str, examples: Sequence[Example], user: str
    ) -> None:
        self.id = os.urandom(8).hex()
        self._examples, self._began, self._ended = examples, time.monotonic(), 0.0
        self._paths = [f"{examples[0].take.node}[{index}]" for index in range(len(examples))]
        self._streamed = dict.fromkeys(self._paths, "")
        self._outcomes: dict[str, Outcome] = {}
        self._session: Session | None = None
        self._progress, self._error, self._is_cancelled = "", "", False
        self._thread = threading.Thread(target=self._run, args=[environment, file, text, user], name="try", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return not self._ended

    def state(self) -> Tried:
        ended, results = self._ended, []
        for path, example in zip(self._paths, self._examples, strict=True):
            so_far = Outcome(text=self._streamed[path], data=None, calls=[], error=None, usage=None, seconds=None)
            old, new = _outcome(example.snapshot, example.take.recorded[""].output), self._outcomes.get(path)
            results.append(Compared(item=example.item, old=old, new=new or so_far, is_over=bool(new or ended)))
        return Tried(
            id=self.id,
            status=("failed" if self._error else "cancelled" if self._is_cancelled else "finished")
            if ended
            else "running",
            error=self._error or None,
            progress=self._progress,
            seconds=round((ended or time.monotonic()) - self._began, 1),
            results=results,
            usage=self._session.run.meter.spent if self._session else total([]),
        )

    def wait(self) -> Tried:
        self._thread.join()
        return self.state()

    def cancel(self) -> None:
        self._is_cancelled |= self.is_running
        if self._session:
            self._session.run.stop.set()

    def event(self, kind: str, node: str, data: Mapping[str, Json]) -> None:
        if kind == "node_finished" and node in self._streamed and self._session:
            self._outcomes[node] = _outcome(data, self._session.run.values.unpack(data.get("output")))

    def text(self, node: str, delta: str) -> None:
        self._progress = ""
        if node in self._streamed:
            self._streamed[node] += delta

    def progress(self, label: str, done: int, total: int) -> None:
        self._progress = f"{label} {done / total:.0%}" if done < total else ""

    def _run(self, make_environment: Callable[[], Environment], file: str, text: str, user: str) -> None:
        workflow, node = self._examples[0].user.workflow.id, self._examples[0].take.node
        try:
            with make_environment() as environment, Store(environment.root, create=True) as store:
                catalog, takes = (
                    environment.catalog({file: text}, progress=self.progress),
                    [one.take for one in self._examples],
                )
                row, ownership = runs.create(store, workflow, None, [node], is_try=True)
                start = Start(run_id=row.id, user=user, workflow=workflow, file=file, nodes=[node], parent=None)
                try:
                    with solo(catalog, takes, store, row, self, live=True) as session:
                        self._record(session, start | Start(now=takes[0].now, version=__version__), {file: text})
                finally:
                    ownership.release(for_good=True)
        except OrchestratorError as error:
            self._error = str(error)
        except Exception as error:
            self._error = f"it ran into a fault ({type(error).__name__}). The server's console has the details."
            raise
        finally:
            self._ended = time.monotonic()

    def _record(self, session: Session, start: Start, sources: Mapping[str, str]) -> None:
        self._session, run = session, session.run
        run.writer = writer = Writer(run.store, run.values, run.row.number, run.stop.set)
        blank = Start(inputs={}, models={}, budget={}, overrides=[], secrets=[], trigger=None)
        run.emit("run_started", "", {**blank, **start, "line": runs.TRY, "sources": run.values.pack(dict(sources))})
        if self._is_cancelled:
            run.stop.set()
        try:
            session.drive()
        finally:
            has_failed = any(outcome["error"] for outcome in self._outcomes.values())
            end = {"usage": run.meter.spent, "models": sorted(run.models), "outputs": {}}
            status: Json = "cancelled" if run.stop.is_set else "failed" if has_failed else "succeeded"
            writer.close("run_finished", end | {"status": status}, runs.update(run.row, status, run.meter.spent))


def _outcome(snapshot: Snapshot | Mapping[str, Json], output: Json) -> Outcome:
    shown = output["text"] if isinstance(output, dict) and isinstance(output.get("text"), str) else output
    calls = output.get("calls") if isinstance(output, dict) and "history" in output else None
    return Outcome(
        calls=[{"tool": call["tool"], "arguments": call["arguments"]} for call in calls or ()],
        text="" if shown is None else as_text(shown),
        data=output.get("data") if isinstance(output, dict) and shown is not output else None,
        error=snapshot.get("error"),
        usage=snapshot.get("usage"),
        seconds=snapshot.get("seconds"),
    )
