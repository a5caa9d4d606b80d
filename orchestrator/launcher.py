"""Wiring the parts for one run: a new one, a rerun, or one that goes on."""

import getpass
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from . import __version__, limits, takeover
from .engine import rerun as reruns
from .engine.desk import Asker
from .engine.run import Options
from .engine.session import Launch, Session
from .environment import Environment
from .errors import InvalidProject, Problem, UsageError
from .journal import runs
from .journal.content import Values
from .journal.history import Record, Start
from .journal.records import is_over
from .journal.runs import RunRow
from .journal.store import Store
from .observer import Observer
from .paths import split
from .readiness import check_code, check_selection, unready, use_rerun
from .results import Interrupted, Plan, RunResult, planned_node, run_result
from .sources import project_path
from .stop import Stop
from .values import Json, dumps
from .workflow.catalog import SUFFIXES, Catalog
from .workflow.graph import Workflow
from .workflow.inputs import bind, given_paths
from .workflow.overrides import Override
from .workflow.schema import Budget

if TYPE_CHECKING:
    from .engine.cluster.remote import Cluster

NO_CLUSTER = "off"


@dataclass(frozen=True)
class Settings:
    """How to carry a run out."""

    workers: int | None = None
    budget: Mapping[str, float] | None = None
    observer: Observer | None = None
    ask: Asker | None = None
    user: str | None = None
    trigger: Json = None
    dask: str | None = None
    stop: Stop | None = None


class Launcher:
    """Each method that prepares a launch raises UsageError before anything is run or written."""

    def __init__(self, environment: Environment, settings: Settings) -> None:
        self._environment, self._settings = environment, settings
        self._root, self._config, self.secrets = environment.root, environment.config, environment.secrets
        self._observer = settings.observer or Observer()
        self._session: Session | None = None
        self._given: list[str] = []
        self._paths: list[str] = []

    def catalog(self, recorded: Mapping[str, str] | None = None) -> Catalog:
        def notify(text: str) -> None:
            if self._session:
                self._session.run.notice(text)

        return self._environment.catalog(recorded, notify, self._observer.progress)

    def file(self, catalog: Catalog, workflow: str | Path) -> str:
        """A workflow's file, from its name, its id or a path."""
        if (path := self._root / workflow).suffix.lower() in SUFFIXES and os.path.isfile(path):
            return project_path(self._root, path.resolve())
        return catalog.find(str(workflow))

    def check(self, catalog: Catalog, file: str, given: Mapping[str, Json] | None) -> tuple[Workflow, dict[str, Json]]:
        """The workflow and its inputs. Raises InvalidProject with the mistakes in both."""
        problems: list[Problem] = []
        declared, inputs = catalog.reader(file).inputs, {}
        try:
            inputs = {} if given is None else bind(declared, given, self._root)
        except InvalidProject as error:
            problems += error.problems
        self._given = [name for name in given or () if name in inputs]
        self._paths = list(given_paths(declared, {name: inputs[name] for name in self._given}))
        catalog.permissions.allow_reading(self._paths)
        try:
            workflow = catalog.workflow(file)
        except InvalidProject as error:
            raise InvalidProject([*error.problems, *problems]) from None
        if problems:
            raise InvalidProject(problems)
        return workflow, inputs

    def new(self, name: str | Path, given: Mapping[str, Json], *, no_cache: bool) -> Launch:
        catalog = self.catalog()
        workflow, inputs = self.check(catalog, self.file(catalog, name), given)
        if problems := unready(catalog, workflow):
            raise InvalidProject(problems)
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        return Launch(catalog, workflow, inputs, now, Options(self._workers(), no_cache), self._budget(workflow.budget))

    def rerun(
        self,
        store: Store,
        parent: Record,
        asked: reruns.Asked,
        given: Mapping[str, Json],
        *,
        no_cache: bool,
        repeat_effects: bool,
    ) -> Launch:
        if parent.run.status == "running":
            raise UsageError(
                f"run {parent.run.id} is still running. Wait for it, or: orchestrator cancel {parent.run.id}"
            )
        if parent.run.status != "succeeded" and not (repeat_effects or asked.only):
            check_selection(store, parent, [name for name in asked.start if "@" not in name])
        catalog = self.catalog()
        rerun = reruns.Rerun(asked, parent, catalog, self.catalog)
        before, declared = parent.values.unpack(parent.start["inputs"]), catalog.reader(rerun.file).inputs
        kept = {name: before[name] for name in parent.start["given"] if name in declared}
        workflow, inputs = self.check(catalog, rerun.file, kept | dict(given))
        changed = [name for name in given if name not in before or dumps(inputs[name]) != dumps(before[name])]
        options = Options(self._workers(), no_cache, repeat_effects, repeat_effects, overrides=rerun.overrides)
        directive, budget = rerun.directive(workflow, changed), self._budget(workflow.budget)
        return Launch(
            catalog, workflow, inputs, parent.start["now"], options, budget, directive, parent, None, (*rerun.notices,)
        )

    def resume(self, store: Store, own: Record, *, retry_uncertain: bool, assume_done: Sequence[str]) -> Launch:
        start, values = own.start, own.values
        catalog = self.catalog(values.unpack(start["sources"]) | values.unpack(own.sources))
        catalog.permissions.allow_reading(start["paths"])
        overrides = [Override(**fields) for fields in values.unpack(start["overrides"])]
        for file, node, position in values.unpack(start["rerun"])["checked"]:
            catalog.override(file, node, overrides[position])
        try:
            workflow = catalog.workflow(start["file"])
        except InvalidProject as error:
            raise UsageError(f"{error}\n\nRun {own.run.id} cannot go on as recorded. {use_rerun(own)}") from None
        check_code(catalog, workflow, own)
        check_selection(store, own)
        for pattern in assume_done:
            if not any(found["status"] == "uncertain" for _, found in own.find(split(pattern))):
                raise UsageError(f'"{pattern}" is not uncertain. See what is with: orchestrator show {own.run.id}')
        rerun = values.unpack(start["rerun"])
        assumed = [split(pattern) for pattern in assume_done]
        options = Options(
            self._workers(), start["no_cache"], rerun["repeat_effects"], retry_uncertain, assumed, overrides
        )
        parent = Record(store, values, row) if (row := runs.get(store, own.run.parent)) else None
        budget = self._budget(own.budget)
        inputs = values.unpack(start["inputs"])
        return Launch(catalog, workflow, inputs, start["now"], options, budget, reruns.restored(rerun), parent, own)

    def start(self, store: Store, values: Values, launch: Launch) -> RunResult:
        """Carry out a new run or a rerun."""
        workflow, parent = launch.workflow, launch.parent.run if launch.parent else None
        with self._cluster(launch.catalog) as cluster:
            row, ownership = runs.create(store, workflow.id, parent, workflow.nodes)
            result = None
            try:
                return (result := self._carry_on(store, values, launch, row, cluster))
            finally:
                ownership.release(for_good=result is not None and result.status == "succeeded")

    def carry_on(self, store: Store, values: Values, launch: Launch, row: RunRow) -> RunResult:
        """Carry out a run that this process owns."""
        with self._cluster(launch.catalog) as cluster:
            return self._carry_on(store, values, launch, row, cluster)

    def _cluster(self, catalog: Catalog) -> "AbstractContextManager[Cluster | None]":
        written, given = self._config.dask, self._settings.dask
        if (address := given or (written and written.address)) in (None, "", NO_CLUSTER):
            return nullcontext()
        from .engine.cluster.remote import Cluster
        from .engine.cluster.settings import Dask

        return closing(Cluster((written or Dask()).model_copy(update={"address": address}), catalog))

    def _carry_on(
        self, store: Store, values: Values, launch: Launch, row: RunRow, cluster: "Cluster | None"
    ) -> RunResult:
        skipped = launch.catalog.registry.skipped.items()
        notices = (*(f'The plugin "{name}" was skipped: {reason}' for name, reason in skipped), *launch.notices)
        options = replace(launch.options, strict_subscribers=self._config.strict_subscribers)
        launch = replace(launch, options=options, notices=notices)
        self._session = session = Session(launch, store, values, row, self._observer, self._settings.ask)
        session.run.cluster = cluster
        first = launch.own.start if launch.own else self._start(launch, values, row)
        finished = sum(map(is_over, launch.own.nodes.values())) if launch.own else 0
        by = self._settings.user or user()
        with (self._settings.stop or Stop()).interrupting(session.run.stop.set):
            interrupted = session.execute(first | Start(budget=dict(launch.budget), user=by, finished=finished))
        result = run_result(record := Record(store, values, runs.find(store, row.id)))
        if row.parent and result.status == "succeeded":
            takeover.supersede(store, record)
        result.notices.extend([*session.faults, *self._environment.close()])
        if interrupted and result.status == "interrupted":
            raise Interrupted(result)
        return result

    def plan(self, store: Store, launch: Launch) -> Plan:
        parent = launch.parent
        assert parent
        row = replace(parent.run, id="new", parent=parent.run.id)
        session = Session(launch, store, parent.values, row, Observer(), plan=True)
        if session.drive():
            raise KeyboardInterrupt
        graph = session.graph
        nodes = {
            node.id: planned_node(graph.parts[node.id], graph.inherited.get(node.id))
            for node in launch.workflow.ordered
        }
        return Plan(launch.workflow.id, parent.run.id, nodes, [*launch.notices, *session.run.notices])

    def _start(self, launch: Launch, values: Values, row: RunRow) -> Start:
        catalog, workflow, options = launch.catalog, launch.workflow, launch.options
        checked = [[*place, options.overrides.index(override)] for place, override in catalog.overridden()]
        rerun = reruns.stored(launch.directive) | {"repeat_effects": options.repeat_effects, "checked": checked}
        return Start(
            run_id=row.id,
            workflow=workflow.id,
            file=workflow.file,
            nodes=[node.id for node in workflow.ordered],
            graph=values.shelve([[node.type.name, *node.needs] for node in workflow.ordered]),
            parent=row.parent,
            now=launch.now,
            inputs=values.pack(dict(launch.inputs)),
            given=self._given,
            paths=self._paths,
            sources=values.pack(catalog.sources.texts),
            code=catalog.uses.of_all_code(),
            models=values.pack({name: catalog.models.identity(name) for name in catalog.models_in_use}),
            plugins={plugin.name: plugin.version for plugin in catalog.registry.plugins.values()},
            secrets=sorted(self.secrets.names),
            no_cache=options.no_cache,
            overrides=values.pack([vars(override) for override in options.overrides]),
            rerun=values.pack(rerun),
            trigger=self._settings.trigger,
            version=__version__,
        )

    def _workers(self) -> int:
        workers = self._config.workers if self._settings.workers is None else self._settings.workers
        if not 1 <= workers <= limits.WORKERS:
            raise UsageError(f"workers must be from 1 to {limits.WORKERS:,}, not {workers}.")
        return workers

    def _budget(self, written: Mapping[str, float]) -> dict[str, float]:
        given = self._settings.budget or {}
        if any(unit not in Budget.model_fields or not amount >= 0 for unit, amount in given.items()):
            raise UsageError(f"a budget has calls, tokens or cost, each 0 or more, not {dict(given)}.")
        return {**written, **given}


def user() -> str:
    with suppress(ImportError, KeyError, OSError):
        return getpass.getuser()
    return "unknown"
