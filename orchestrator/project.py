"""`Project`: the facade that the command line and Python callers share."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack, overload

from . import takeover
from .audit.facade import Auditing
from .browsing.facade import Browsing
from .collector import rare_collections
from .editing.facade import Editing
from .errors import InvalidProject, Problem, UsageError
from .journal import runs
from .journal.content import Values
from .journal.history import Question, Record
from .journal.ownership import Ownership, claim
from .journal.records import Answer
from .journal.store import Store
from .observer import Observer
from .results import NodeDetail, Plan, RunResult, node_detail, run_result
from .secrets import Secrets
from .triggers.facade import Triggering
from .values import Json, plain

if TYPE_CHECKING:
    from .engine.cache import CacheSize
    from .engine.desk import Asker
    from .engine.session import Launch
    from .environment import Environment
    from .journal.prune import Pruned
    from .launcher import Launcher
    from .models.pool import Gates
    from .stop import Stop
    from .testing import ScriptedModel
    from .workflow.graph import Workflow

_UNEDITED = object()


class How(TypedDict, total=False):
    """The keyword arguments of every method that executes nodes."""

    workers: int | None
    budget: Mapping[str, float] | None  # calls, tokens or cost; each replaces the workflow's
    observer: Observer | None
    ask: "Asker | None"  # answers questions on the spot; without it, the run ends as `waiting`
    user: str | None  # whom the journal names; by default the system's user
    trigger: Json  # what started it, if not a person at a terminal
    dask: str | None  # the address of a Dask scheduler; it replaces the setting
    stop: "Stop | None"  # a server sets it on its way out, and the run ends as `interrupted`


class RerunOptions(How, total=False):
    from_: str | Sequence[str]
    only: str | Sequence[str]
    set: Mapping[str, Json]
    unset: str | Sequence[str]
    pin: Mapping[str, str | PathLike[str]]
    inputs: Mapping[str, Json] | None
    no_cache: bool
    repeat_effects: bool


class Project(Auditing, Browsing, Editing, Triggering):
    """A folder of workflows with its journal. It reads the files anew for each call, and any thread may call it.

    A `run` argument is an id, a unique prefix of one, a workflow's name (its latest run) or None (the latest run).
    A run that fails is returned, not raised; UsageError means that nothing ran.
    In a test, `model` answers in place of every model.
    """

    def __init__(self, path: str | PathLike[str] = ".", *, model: "ScriptedModel | None" = None) -> None:
        self.root = Path(path).resolve()
        if not self.root.is_dir():
            raise UsageError(f"there is no folder {path}. Make a project there with: orchestrator init {path}")
        self._gates: Gates | None = None
        self._model = model

    @classmethod
    def find(cls, start: str | PathLike[str] = ".") -> "Project":
        """The nearest folder, from `start` upward, that has `orchestrator.yaml`; else `start`."""
        folder = Path(start).resolve()
        return cls(next((up for up in (folder, *folder.parents) if (up / "orchestrator.yaml").is_file()), folder))

    @rare_collections
    def validate(
        self, workflow: str | Path | None = None, inputs: Mapping[str, Json] | None = None
    ) -> dict[str, list[Problem]]:
        """Check one workflow or all. Raises InvalidProject with every mistake.

        Returns, for each file, what this machine lacks to run it: secrets, models, permissions.
        """
        from .launcher import Launcher, Settings
        from .readiness import unready
        from .workflow.catalog import workflow_files

        lacks, problems = {}, list[Problem]()
        with self.environment() as environment:
            launcher = Launcher(environment, Settings())
            for name in [workflow] if workflow else workflow_files(self.root):
                try:
                    file = launcher.file(catalog := launcher.catalog(), name)
                    lacks[file] = unready(catalog, launcher.check(catalog, file, inputs)[0])
                except InvalidProject as error:
                    problems += error.problems
            problems += self._trigger_problems(environment, lacks)
        if problems:
            raise InvalidProject(problems)
        if not lacks:
            raise UsageError(f"{self.root} has no workflows. Name your project with -C, or: orchestrator init")
        return lacks

    def workflow(self, workflow: str | Path) -> "Workflow":
        """A workflow as a checked graph."""
        with self._launcher({}) as launcher:
            return launcher.check(catalog := launcher.catalog(), launcher.file(catalog, workflow), None)[0]

    @rare_collections
    def run(
        self,
        workflow: str | Path,
        inputs: Mapping[str, Json] | None = None,
        *,
        no_cache: bool = False,
        **how: Unpack[How],
    ) -> RunResult:
        with self._launcher(how) as launcher:
            return self._start(launcher, launcher.new(workflow, inputs or {}, no_cache=no_cache))

    @overload
    def rerun(
        self, run: str | None = None, *, plan: Literal[False] = False, **options: Unpack[RerunOptions]
    ) -> RunResult: ...
    @overload
    def rerun(self, run: str | None = None, *, plan: Literal[True], **options: Unpack[RerunOptions]) -> Plan: ...
    @rare_collections
    def rerun(self, run: str | None = None, *, plan: bool = False, **options: Unpack[RerunOptions]) -> RunResult | Plan:
        """A new run from an earlier one, with today's files. With `plan`, only what it would do."""
        from .engine.rerun import Asked

        start, only, unset = (_many(options.pop(name, ())) for name in ("from_", "only", "unset"))  # type: ignore[misc]
        asked = Asked(start, only, options.pop("set", {}), unset, options.pop("pin", {}))
        inputs = options.pop("inputs", None) or {}
        no_cache, repeat_effects = options.pop("no_cache", False), options.pop("repeat_effects", False)
        with self._launcher(options) as launcher, Store(self.root) as store:
            values = Values(store, launcher.secrets.scrub)
            parent = Record(store, values, runs.find(store, run, asked.top_nodes))
            launch = launcher.rerun(store, parent, asked, inputs, no_cache=no_cache, repeat_effects=repeat_effects)
            return launcher.plan(store, launch) if plan else launcher.start(store, values, launch)

    def resume(
        self,
        run: str | None = None,
        *,
        retry_uncertain: bool = False,
        assume_done: str | Sequence[str] = (),
        **how: Unpack[How],
    ) -> RunResult:
        """Go on with the same run. Only what was in flight, or failed, is done again."""
        with Store(self.root) as store:
            row = runs.find(store, run)
            if not (ownership := claim(store, row.id)):
                raise UsageError(
                    f"run {row.id} is running in another process. To stop it: orchestrator cancel {row.id}"
                )
            return self._go_on(store, row.id, ownership, how, [], retry_uncertain, _many(assume_done))

    def cancel(self, run: str | None = None) -> RunResult:
        """Stop a run, in whichever process it is, and wait until it has stopped. It can be resumed."""
        with Store(self.root) as store:
            takeover.cancel(store, row := runs.find(store, run))
        return self.show(row.id)

    def approvals(self, run: str | None = None) -> list[Question]:
        """The open questions of one run, or of all, oldest first."""
        with Store(self.root) as store:
            rows = [runs.find(store, run)] if run else runs.select(store, f"{runs.OPEN} AND {runs.RECORDED}")
            return [question for row in reversed(rows) for question in Record(store, Values(store), row).questions]

    def remind(self) -> list[str]:
        """Send the reminders that are due, by carrying their waiting runs on. Returns the ids of those runs."""
        with Store(self.root) as store:
            waiting = runs.select(store, f"{runs.OPEN} AND status = 'waiting'")
            due = [row.id for row in waiting if Record(store, Values(store), row).owes_reminder(time.time())]
            return [self._go_on(store, one, owned, {}, []).run_id for one in due if (owned := claim(store, one))]

    def approve(
        self,
        run: str | None = None,
        node: str | None = None,
        *,
        all: bool = False,
        key: str | None = None,
        content: Json = _UNEDITED,
        comment: str = "",
        by: str | None = None,
        **how: Unpack[How],
    ) -> RunResult:
        """Say yes to a question, or with `all` to every one under `node`, and carry on with the run.

        `content` replaces what was put up for approval. If another process has the run, that one carries on.
        """
        questions = self.questions(run, node, all=all, key=key)
        if content is not _UNEDITED and (len(questions) > 1 or not questions[0].editable):
            raise UsageError("only the content of one `approval` can be edited. Name it, or approve it as it is.")
        contents = [question.content if content is _UNEDITED else plain(content) for question in questions]
        return self._answer(questions, [answer(True, one, comment, by) for one in contents], how)

    def reject(
        self,
        run: str | None = None,
        node: str | None = None,
        *,
        all: bool = False,
        key: str | None = None,
        comment: str = "",
        by: str | None = None,
        **how: Unpack[How],
    ) -> RunResult:
        questions = self.questions(run, node, all=all, key=key)
        return self._answer(questions, [answer(False, question.content, comment, by) for question in questions], how)

    def questions(
        self, run: str | None = None, node: str | None = None, *, all: bool = False, key: str | None = None
    ) -> list[Question]:
        """The questions that `approve` or `reject` would answer. Raises UsageError if that is none, or unclear.

        A question's `key` names exactly what a person saw, so that their answer holds for nothing else.
        """
        if key is not None:
            return [self.question(run, node or "", key)]
        if not (questions := self.approvals(run or "latest")):
            run_id = self.show(run).run_id
            raise UsageError(f"run {run_id} has no open question. List them all with: orchestrator approvals")
        return takeover.choose(questions, node, every=all)

    def show(self, run: str | None = None) -> RunResult:
        with self._record(run) as record:
            return run_result(record)

    def snapshot(self, run: str | None, node: str) -> NodeDetail:
        """One node, item or inner node of a run: its inputs, output and effects."""
        with self._record(run) as record:
            return node_detail(record, node)

    def log(self, run: str | None = None) -> Iterator[dict[str, Json]]:
        with self._record(run) as record:
            yield from record.events()

    def prune(self, *, older_than: float | None = None, keep: int | None = None, dry_run: bool = False) -> "Pruned":
        """Delete the runs that are older than so many seconds and not among their workflow's `keep` newest."""
        from .journal.prune import prune

        if older_than is None and keep is None:
            raise UsageError("say what to prune: --older-than 90d, --keep 20, or both.")
        with Store(self.root) as store:
            return prune(store, older_than=older_than, keep=keep, dry_run=dry_run)

    def cache(self, *, clear: bool = False) -> "CacheSize":
        """The cache's size, before any clearing."""
        from .engine.cache import Cache

        return Cache(self.root).report(clear=clear)

    def environment(self) -> "Environment":
        """The settings and the started plugins, for a `with` block."""
        from .environment import Environment
        from .models.pool import Gates

        self._gates = self._gates or Gates()
        environment = Environment(self.root, self._gates, self._model)
        environment.servers = self.servers
        return environment

    @contextmanager
    def _launcher(self, how: How) -> "Iterator[Launcher]":
        from .launcher import Launcher, Settings

        with self.environment() as environment:
            yield Launcher(environment, Settings(**how))

    def _start(self, launcher: "Launcher", launch: "Launch") -> RunResult:
        with Store(self.root, create=True) as store:
            return launcher.start(store, Values(store, launcher.secrets.scrub), launch)

    def _answer(self, questions: Sequence[Question], answers: Sequence[Answer], how: How) -> RunResult:
        run_id = questions[0].run_id
        messages = [{"node": q.node, "key": q.key, "answer": a} for q, a in zip(questions, answers, strict=True)]
        with Store(self.root) as store:
            if taken := takeover.deliver(store, runs.find(store, run_id), messages, Secrets(self.root)):
                return self._go_on(store, run_id, taken[0], how, taken[1])
        return self.show(run_id)

    @rare_collections
    def _go_on(
        self,
        store: Store,
        run_id: str,
        ownership: Ownership,
        how: How,
        messages: Sequence[Json],
        retry_uncertain: bool = False,
        assume_done: Sequence[str] = (),
    ) -> RunResult:
        with ExitStack() as stack:
            stack.callback(ownership.release)
            launcher = stack.enter_context(self._launcher(how))
            own = Record(store, Values(store, launcher.secrets.scrub), runs.owned(store, run_id))
            if own.run.status in ("succeeded", "rejected"):
                return run_result(own)
            launch = launcher.resume(store, own, retry_uncertain=retry_uncertain, assume_done=assume_done)
            runs.post(store, own.run, plain(messages, launcher.secrets.scrub), replacing="cancel")
            return launcher.carry_on(store, own.values, launch, own.run)


def answer(approved: bool, content: Json, comment: str = "", by: str | None = None) -> Answer:
    """A person's answer to a question; `by` is the system's user unless given."""
    from .launcher import user

    return Answer(approved=approved, content=content, by=by or user(), comment=comment)


def _many(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
