"""Taking a run from its first event, or from where it stopped, to its end. Both are the same path."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import NodeError, PluginError, StoreError
from ..journal import runs
from ..journal.content import Values
from ..journal.history import Record, Start
from ..journal.records import RunStatus, Snapshot, last_real, total
from ..journal.runs import RunRow
from ..journal.store import Statement, Store
from ..journal.writer import Writer
from ..observer import Observer
from ..stop import Stop
from ..values import Json
from ..workflow.catalog import Catalog
from ..workflow.graph import Workflow
from .budget import Meter
from .cache import Cache
from .desk import Asker, Desk
from .feed import Feed
from .handled import marking
from .job import Frame, Job
from .planner import Directive
from .run import Options, Run
from .runner import Runner
from .snapshots import trouble
from .tasks import Graph


@dataclass(frozen=True)
class Launch:
    """What to run."""

    catalog: Catalog
    workflow: Workflow
    inputs: Mapping[str, Json]
    now: str
    options: Options
    budget: Mapping[str, float]
    directive: Directive = field(default_factory=Directive)
    parent: Record | None = None  # of a rerun
    own: Record | None = None  # of a resume
    notices: tuple[str, ...] = ()


class Session:
    """One process's part in one run, which it must own. With `plan`, nothing is executed or written."""

    def __init__(
        self,
        launch: Launch,
        store: Store,
        values: Values,
        row: RunRow,
        observer: Observer,
        asker: Asker | None = None,
        *,
        plan: bool = False,
    ) -> None:
        own, catalog, stop = launch.own, launch.catalog, Stop()
        writer = None if plan else Writer(store, values, row.number, stop.set)
        self.run = run = Run(
            *(row, launch.now, launch.options, catalog, store, values, writer, Cache(catalog.root)),
            meter=Meter(launch.budget, own.usage if own else total([])),
            desk=Desk(own.answers if own else {}, asker),
            runner=Runner(launch.options.workers, stop, lambda: self.run.commit(), self._tick),
            stop=stop,
            observer=observer,
            models=set(own.end.get("models", ()) if own else ()),
        )
        for cut in own.unfinished.values() if own else ():
            if replies := [one for one in cut.get("effects", ()) if one["kind"] == "chat" and one["state"] == "done"]:
                run.replies[cut["digest"]] = replies
        root = Job(run, "", lambda: None, Frame(stop, catalog.permissions), launch.directive, None, None)
        inherited = _inherited(launch.parent, store) if launch.parent else {}
        self.graph = Graph(root, launch.workflow, launch.inputs, "", own.nodes if own else {}, inherited, {})
        self._launch = launch
        self._stopped_as: RunStatus = "interrupted"
        self._last_message = 0
        self.faults: list[str] = []  # of subscribers

    def execute(self, start: Start) -> bool:
        """Run until nothing more can be done now. Returns whether the user interrupted it."""
        run, writer = self.run, self.run.writer
        assert writer
        feed = Feed(run, writer.written, strict=self._launch.options.strict_subscribers)
        run.emit("run_resumed" if self._launch.own else "run_started", "", start, self._progress())
        run.catalog.sources.on_read = lambda file, text: run.emit(
            "source", "", {"file": file, "text": run.values.pack(text)}
        )
        for notice in self._launch.notices:
            run.notice(notice)
        try:
            interrupted = self.drive()
        finally:
            try:
                self._close(writer)
            except StoreError as error:
                raise StoreError(
                    f"{error}\nWhat was recorded is safe. Then: orchestrator resume {run.row.id}"
                ) from None
            finally:
                feed.close()
        self.faults = list(feed.faults.values())
        if self.faults and self._launch.options.strict_subscribers:
            raise PluginError(f"{self.faults[0]}\nIf run {run.row.id} was stopped: orchestrator resume {run.row.id}")
        return interrupted

    def drive(self) -> bool:
        """The runner has a thread of its own, so that Ctrl-C lands here and never in the middle of a commit."""
        # Not an Event, whose own lock stays held if Ctrl-C lands in its Python code.
        run, busy, crashes, is_done = self.run, threading.Lock(), [], False

        def coordinate() -> None:
            nonlocal is_done
            try:
                self._tick()
                run.runner.run(lambda index, wake: self.graph.steps())
            except BaseException as error:
                if not run.stop.is_set or isinstance(error, Exception):
                    crashes.append(error)
                run.stop.set()
            finally:
                is_done = True
                busy.release()

        interrupted = False
        busy.acquire()
        threading.Thread(target=coordinate, name="coordinator", daemon=True).start()
        while not is_done:
            try:
                busy.acquire(timeout=0.2)
            except KeyboardInterrupt:
                interrupted = True
                run.stop.set()
        run.desk.close()
        run.cache.close()
        run.catalog.models.close()
        if crashes:
            raise crashes[0]
        return interrupted

    def _tick(self) -> None:
        run = self.run
        if not run.writer:
            return
        for number, message in runs.inbox(run.store, run.row, self._last_message):
            self._last_message = number
            if message == "cancel":
                self._stopped_as = "cancelled"
                run.stop.set()
            else:
                run.desk.receive(run, message["node"], message["key"], message["answer"], runs.received(number))
        run.writer.commit()
        run.writer.sync_if_due(self._progress)

    def _progress(self) -> Statement:
        return runs.update(self.run.row, "running", self.run.meter.spent)

    def _close(self, writer: Writer) -> None:
        run, graph = self.run, self.graph
        status = self._status()
        end: dict[str, Json] = {"usage": run.meter.spent, "models": sorted(run.models), "outputs": {}}
        try:
            end["outputs"] = run.values.pack(graph.outputs())
        except NodeError as error:
            status, end["error"] = (
                "failed" if status == "succeeded" else status,
                run.catalog.secrets.scrub_message(str(error)),
            )
        handles = status == "succeeded" and run.options.marks_seen
        marks = marking(graph.job, graph.workflow, graph.parts) if handles else ()
        questions = 0 if status == "cancelled" else run.desk.open_questions
        end["status"] = status
        writer.close("run_finished", end, runs.update(run.row, status, run.meter.spent, questions), *marks)
        run.observer.event("run_finished", "", end)

    def _status(self) -> RunStatus:
        parts = dict(self.graph.parts)
        is_whole = len(parts) == len(self.graph.workflow.nodes)
        if self.run.stop.is_set and not is_whole:
            return self._stopped_as
        worst = found[1]["status"] if (found := trouble(parts)) else None
        if worst in ("failed", "uncertain"):
            return "failed"
        return "waiting" if not is_whole else "rejected" if worst == "rejected" else "succeeded"


def _inherited(parent: Record, store: Store) -> dict[str, Snapshot]:
    """The parent's snapshots. Where it stopped short, those of the runs before it fill in."""
    nodes = dict(parent.nodes)
    short = [name for name in parent.start["nodes"] if name not in nodes or name in parent.unfinished]
    if short and (grandparent := runs.get(store, parent.run.parent)):
        older = _inherited(Record(store, parent.values, grandparent), store)
        for name in older.keys() & set(short):
            earlier = last_real(older[name])
            if name not in nodes:
                nodes[name] = Snapshot(status="not_run", earlier=earlier)
            elif "parts" in earlier:
                parts = parent.values.unshelve(earlier["parts"]) | parent.parts(nodes[name])
                nodes[name] = nodes[name] | Snapshot(parts=parts)
    return nodes
