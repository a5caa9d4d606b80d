"""Starting a suite's runs, and finding beforehand what would keep one from starting."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from ... import takeover
from ...document import Location
from ...engine.rerun import locate
from ...environment import Environment
from ...errors import InvalidProject, OrchestratorError, UsageError, suggest
from ...journal import runs
from ...journal.content import Values
from ...journal.history import Question, Record
from ...journal.records import Answer
from ...journal.store import Store
from ...launcher import Launcher, Settings
from ...observer import Observer
from ...readiness import unready
from ...results import RunResult
from ...values import Json
from ...workflow.catalog import Catalog
from ...workflow.inputs import bind
from ...workflow.overrides import Override
from ..rollback import rollback
from .suite import Case, Suite

TRIGGER = {"kind": "eval"}  # so that `serve` does not resume an interrupted case as real work


class Trials(Launcher):
    """Launches one variant. It changes the environment's models, so that must be its own."""

    def __init__(self, environment: Environment, suite: Suite, name: str, observer: Observer | None = None) -> None:
        answers = suite.spec.questions and partial(_answer, suite)
        super().__init__(environment, Settings(observer=observer, ask=answers, trigger=TRIGGER))
        self._suite, self._name, self._variant = suite, name, suite.variants[name]
        self._at: Location = ("variants", name)
        self._workflow = self._variant.workflow or suite.spec.workflow
        self._overrides: list[tuple[str, str, Override]] = []
        if model := self._variant.model:
            with suite.reporting((*self._at, "model")):
                self.catalog().models.label(model)
                if model != "default":
                    self._config.models["default"] = self._config.models[model]
        for setting, value in self._variant.overrides.items():
            with suite.reporting((*self._at, "set", setting)):
                self._overrides.append(self._override(setting, value))

    def catalog(self, recorded: Mapping[str, str] | None = None) -> Catalog:
        catalog = super().catalog(recorded)
        for override in self._overrides:
            catalog.override(*override)
        return catalog

    def vet(self) -> None:
        """Report to the suite every mistake in this variant, its workflow and the cases' inputs."""
        suite, catalog = self._suite, self.catalog()
        with suite.reporting((*self._at, "workflow") if self._variant.workflow else ("workflow",)):
            file = self.file(catalog, self._workflow)
            for number, case in enumerate(suite.spec.cases):
                self._vet_inputs(catalog, file, number, case)
            try:
                workflow = catalog.workflow(file)
            except InvalidProject:
                if self._overrides:
                    self._environment.catalog().workflow(file)  # which raises if the variant is not the cause
                    self._blame_overrides(catalog, file)
                    return
                raise
            suite.document.problems += unready(catalog, workflow)
            self._vet_checks(list(catalog.reader(file).document.value["workflow"].get("outputs") or ()))

    def run(self, store: Store, case: Case) -> tuple[RunResult, Record]:
        launch = self.new(self._workflow, self._suite.inputs(self._variant, case), no_cache=True)
        options = replace(
            launch.options,
            overrides=[override for _, _, override in self._overrides],
            may_act=self._suite.spec.questions == "approve",
            marks_seen=False,
        )
        notice = f"This is the case {case.id} of {self._suite.document.file}, as the variant {self._name}."
        values = Values(store, self.secrets.scrub)
        result = self.start(store, values, replace(launch, options=options, notices=(notice,)))
        record = Record(store, values, row := runs.find(store, result.run_id))
        if result.questions:  # or a person might take it for real work, and approve it
            takeover.cancel(store, row)
        self._restore_files(result.run_id)
        return result, record

    def _restore_files(self, run_id: str) -> None:
        """So that every case finds the same files, and the workflow's real results stay."""
        for file in rollback(self._root, run_id, partial=True)["files"]:
            if file["action"] == "refused":
                raise OrchestratorError(
                    f"run {run_id} changed {file['path']}, which cannot be restored: {file['reason']}. "
                    "Later cases would see that, so they were not run. Put it back, and start again."
                )

    def _override(self, setting: str, value: Json) -> tuple[str, str, Override]:
        pattern, _, param = setting.partition(".")
        if not all(param.split(".")) or "[" in pattern:
            raise UsageError(f'"{setting}" does not name a parameter. Write it as NODE.PARAM, as in draft.temperature.')
        catalog = self._environment.catalog()
        file, spec = locate(catalog, self._environment.catalog, self.file(catalog, self._workflow), pattern)
        return file, spec.id, Override.of(setting, value, catalog.registry.require(spec.plugin), spec.params or {})

    def _blame_overrides(self, catalog: Catalog, file: str) -> None:
        try:
            catalog.workflow(file)
        except InvalidProject as error:
            for problem in error.problems:
                self._suite.report((*self._at, "set"), problem.message, problem.hint)

    def _vet_inputs(self, catalog: Catalog, file: str, number: int, case: Case) -> None:
        try:
            bind(catalog.reader(file).inputs, self._suite.inputs(self._variant, case), self._root)
        except InvalidProject as error:
            for problem in error.problems:
                hint = "Give it under `inputs`." if "-i " in problem.hint else problem.hint
                self._suite.report(("cases", number, "inputs"), f"in the case {case.id}, {problem.message}", hint)

    def _vet_checks(self, outputs: list[str]) -> None:
        for place, check in self._suite.checks():
            key = "expression" if check.expression is not None else "on"
            with self._suite.reporting((*place, key)):
                for name, field in self._suite.references(getattr(check, key)):
                    if name == "outputs" and (field not in outputs if field else not outputs):
                        message = f"{self._workflow} has no " + (f'output "{field}"' if field else "outputs")
                        hint = suggest(field or "", outputs, "It has") if outputs else "Add `outputs` to the workflow."
                        self._suite.report((*place, key), message, hint, field or "")


def _answer(suite: Suite, question: Question) -> Answer:
    return Answer(approved=suite.spec.questions == "approve", content=question.content, by="eval", comment="")
