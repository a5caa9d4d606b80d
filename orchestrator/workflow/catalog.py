"""All that defines one run: its workflows, templates, skills, code and models."""

import inspect
import posixpath
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InvalidProject, NodeError, OrchestratorError, Place, Problem, UsageError, suggest
from ..plugins.code import Code
from ..plugins.lifecycle import Plugins
from ..plugins.node_type import Description, schema_of
from ..plugins.permissions import Permissions
from ..secrets import Secrets
from ..sources import Sources
from ..values import Json, copy
from .expressions import Filters
from .graph import Node, Workflow
from .inputs import as_schema
from .overrides import Override
from .reader import Reader
from .uses import Ledger

if TYPE_CHECKING:
    from ..models.pool import Models
    from ..prompts.skills import Skills
    from ..prompts.templates import Templates

FOLDER = "workflows"
SUFFIXES = (".yaml", ".yml")

_Signature = tuple[frozenset[str] | None, list[str]]


@dataclass
class Catalog:
    sources: Sources
    code: Code
    plugins: Plugins
    models: "Models"
    secrets: Secrets
    permissions: Permissions
    models_in_use: set[str] = field(default_factory=set)  # as far as the checks can tell
    _readers: dict[str, Reader] = field(default_factory=dict)
    _workflows: dict[str, Workflow] = field(default_factory=dict)
    _overrides: dict[tuple[str, str], list[Override]] = field(default_factory=dict)
    _signatures: dict[str, _Signature | None] = field(default_factory=dict)
    _files: dict[str, str] = field(default_factory=dict)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def __post_init__(self) -> None:
        self.root = self.sources.root
        self.registry = self.plugins.registry
        self.filters: Filters = tuple(self.registry.filters.items())
        self.uses = Ledger(self, self._lock)

    @cached_property
    def templates(self) -> "Templates":
        from ..prompts.templates import Templates

        return Templates(self.sources, self.filters)

    @cached_property
    def skills(self) -> "Skills":
        from ..prompts.skills import Skills

        return Skills(self.sources, self.plugins.choice.skills)

    def find(self, name: str) -> str:
        """The file of the workflow with this name or id. Raises UsageError."""
        if name not in self._files:
            self._files[name] = self._search(name)
        return self._files[name]

    def successor(self, file: str, workflow_id: str) -> str:
        """Today's file of a workflow that ran from `file`, which may have been renamed since. Raises UsageError."""
        if self.sources.exists(file):
            return file
        found = [
            other
            for other in workflow_files(self.root)
            if (declared_id(self.root, other) or Path(other).stem) == workflow_id
        ]
        if len(found) > 1:
            raise UsageError(f'{file} is gone, and {" and ".join(found)} have its id, "{workflow_id}". Keep it in one.')
        return found[0] if found else file

    def reader(self, file: str) -> Reader:
        if file not in self._readers:
            try:
                self._readers[file] = Reader(self, file)
            except FileNotFoundError:
                raise UsageError(f"the workflow file {file} does not exist. Put it back, or start a new run.") from None
            except NodeError as error:
                raise InvalidProject([Problem(str(error), place=Place(file))]) from None
        return self._readers[file]

    def workflow(self, file: str) -> Workflow:
        """The checked workflow. Raises InvalidProject with its mistakes and those of its sub-workflows."""
        with self._lock:
            if file not in self._workflows:
                built = {file: self.reader(file).build()}
                for workflow in (queue := [built[file]]):
                    for node in workflow.nodes.values():
                        if node.workflow and node.workflow not in built and node.workflow not in self._workflows:
                            built[node.workflow] = self.reader(node.workflow).build()
                            queue.append(built[node.workflow])
                if problems := [problem for name in built for problem in self._readers[name].document.problems]:
                    raise InvalidProject(problems)
                self._workflows.update(built)
            return self._workflows[file]

    def family(self, nodes: Sequence[Node]) -> Iterator[Workflow]:
        """The sub-workflows that these nodes are known to run, at any depth."""
        files = list(dict.fromkeys(node.workflow for node in nodes if node.workflow))
        for file in files:
            yield (workflow := self.workflow(file))
            files += {node.workflow for node in workflow.nodes.values() if node.workflow} - {*files}

    def override(self, file: str, node: str, override: Override) -> None:
        """Have the checks see this override. It must be given before the workflow is built."""
        self._overrides.setdefault((file, node), []).append(override)

    def overrides_for(self, file: str, node: str) -> Sequence[Override]:
        return self._overrides.get((file, node), ())

    def overridden(self) -> Iterator[tuple[tuple[str, str], Override]]:
        """Each override, with the file and node that it was given for."""
        return ((place, override) for place, overrides in self._overrides.items() for override in overrides)

    def signature(self, reference: str) -> _Signature | None:
        """The arguments that a function takes (None for any) and those that it needs, if Python can tell."""
        if reference not in self._signatures:
            function = self.code.function(reference)
            try:
                declared = [p for p in inspect.signature(function).parameters.values() if p.name != "ctx"]
            except ValueError:
                self._signatures[reference] = None
            else:
                named = [p for p in declared if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
                takes_any = any(p.kind is p.VAR_KEYWORD for p in declared)
                allowed = None if takes_any else frozenset(p.name for p in named)
                self._signatures[reference] = allowed, [p.name for p in named if p.default is p.empty]
        return self._signatures[reference]

    def describe(self, node_type: str, params: Mapping[str, Json]) -> Description:
        """What is left to fill in of a node type whose `params` are fixed. Raises NodeError."""
        found = self.registry.require(node_type)
        if unknown := params.keys() - found.parameters.keys():
            raise NodeError(". ".join(found.unknown(min(unknown))))
        schema = copy(found.schema)
        schema["properties"] = {name: one for name, one in schema["properties"].items() if name not in params}
        schema["required"] = [name for name in schema.get("required", ()) if name not in params]
        return Description(description=found.description, schema=schema, effects=found.effects)

    def describe_function(self, reference: str) -> Description:
        function = self.code.function(reference)
        try:
            return Description(description=inspect.getdoc(function) or "", schema=schema_of(function), effects="acts")
        except Exception as error:
            raise NodeError(f"the signature of {reference} cannot be read as a JSON Schema: {error}") from None

    def describe_workflow(self, name: str) -> Description:
        try:
            workflow = self.workflow(self.find(name))
        except UsageError as error:
            raise NodeError(str(error)) from None
        return Description(description=workflow.description, schema=as_schema(workflow.inputs), effects="acts")

    def _search(self, name: str) -> str:
        stem = posixpath.normpath(name.replace("\\", "/")).removeprefix(f"{FOLDER}/")
        if not stem.startswith(("../", "/")) and ":" not in stem:
            for file in [f"{FOLDER}/{stem}{suffix}" for suffix in ("", *SUFFIXES)]:
                if file.lower().endswith(SUFFIXES) and self.sources.exists(file):
                    return file
        files = workflow_files(self.root)
        for file in files:
            if Path(file).stem.casefold() == name.casefold() or declared_id(self.root, file) == name:
                return file
        hint = suggest(name, [Path(file).stem for file in files], "The workflows are")
        mend = (
            hint if files else f"{self.root} has none: name your project with -C, or make one with `orchestrator init`."
        )
        raise UsageError(f'there is no workflow "{name}" in {FOLDER}/. {mend}')


def workflow_files(root: Path) -> list[str]:
    files = sorted(file for file in (root / FOLDER).glob("*") if file.suffix.lower() in SUFFIXES)
    return [f"{FOLDER}/{file.name}" for file in files if not file.name.startswith(".")]


def declared_id(root: Path, file: str) -> object:
    from ..document import Document
    from ..text import read_definition

    try:
        return Document(file, read_definition(root / file, file)).value["workflow"]["id"]
    except (OrchestratorError, LookupError, TypeError):
        return None
