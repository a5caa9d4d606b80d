"""Which nodes fill in which templates: as the workflows say, and as their latest runs show."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from .. import limits
from ..errors import NodeError, UsageError
from ..journal import runs
from ..journal.content import Values
from ..journal.history import Record
from ..journal.records import last_real
from ..journal.store import Store
from ..prompts.folder import template_names
from ..values import Json, dumps
from ..workflow.catalog import Catalog, workflow_files
from ..workflow.graph import Node, Workflow
from ..workflow.node_check import NodeCheck
from .shapes import Listed, Use


@dataclass(frozen=True)
class User:
    workflow: Workflow
    path: str
    node: Node
    template: str
    passed: tuple[str, ...] | None  # the variables that it gives, if its YAML says
    has_secret: bool

    @property
    def sends_system(self) -> bool:
        """Not if it has a system message of its own, or plainly asks no model."""
        has_own = (self.node.spec.params or {}).get("system") is not None
        return not has_own and (self.passed is None or "system" in self.node.type.parameters)

    @property
    def use(self) -> Use:
        can = self.node.spec.pure or self.node.type.cooperative
        return Use(workflow=name_of(self.workflow), node=self.path, template=self.template, can_be_tried=can)


class Survey:
    """A workflow with mistakes counts as far as it can be read: the mistake may be in the template to be mended."""

    def __init__(self, catalog: Catalog, store: Store) -> None:
        self._catalog, self._names = catalog, set(template_names(catalog.root))
        self._built: dict[str, Workflow | None] = {}
        self.families = {name: self._family(name) for name in self._names}
        self._users: list[User] = []
        self.near_secrets: set[str] = set()  # those that a node with a secret may come to use
        for workflow in filter(None, map(self._build, workflow_files(catalog.root))):
            self._users += self._of_workflow(workflow, workflow, "", self._recorded(store, workflow), False)
        self.in_doubt = {part for file in self._built for name in self._unseen(file) for part in self.families[name]}

    def users(self, name: str) -> list[User]:
        return [user for user in self._users if name in self.families[user.template]]

    def listed(self, name: str) -> Listed:
        try:
            family = self._catalog.templates.family(name)
        except NodeError:
            family = []
        return Listed(
            name=name,
            description=(family[0].front.description or "") if family else "",
            uses=[user.use for user in self.users(name)],
            included_by=sorted(other for other, names in self.families.items() if name in names[1:]),
            is_broken=not family or any(template.problems for template in family),
        )

    def _family(self, name: str) -> list[str]:
        try:
            return [template.name for template in self._catalog.templates.family(name)]
        except NodeError:  # it is not text
            return [name]

    def _build(self, file: str) -> Workflow | None:
        if file not in self._built:
            self._built[file] = None
            with suppress(UsageError):
                self._built[file] = self._catalog.reader(file).build()
        return self._built[file]

    def _unseen(self, file: str) -> set[str]:
        """The templates named in a part of this file that cannot be read, which may hand them anything."""
        workflow = self._built[file]
        if workflow and not self._catalog.reader(file).document.problems:
            return set()
        seen = {name for node in workflow.nodes.values() for name in self._named(workflow, node)} if workflow else set()
        with suppress(NodeError, OSError):
            text = self._catalog.sources.read(file)
            return {name for name in self._names - seen if re.search(rf"(?<![\w/-]){re.escape(name)}", text)}
        return set()

    def _of_workflow(
        self, top: Workflow, workflow: Workflow, prefix: str, recorded: dict[str, set[str]], has_secret: bool
    ) -> Iterator[User]:
        for node in workflow.nodes.values():
            path, named = prefix + node.id, self._named(workflow, node)
            params, is_given = node.spec.params or {}, has_secret or bool(node.secrets)
            in_vars = has_secret or (is_given and bool(re.search(r"\bsecret\b", dumps(params.get("vars")))))
            users = [
                User(top, path, node, name, passed, in_vars if name == params.get("template") else is_given)
                for name, passed in named.items()
            ]
            if in_vars:
                self.near_secrets |= self._in_reach(str(params.get("template", "")))
            inner = self._build(node.workflow) if node.workflow else None
            if inner and inner is not workflow and path.count("/") < limits.WORKFLOW_DEPTH:
                users += self._of_workflow(top, inner, f"{path}/", {}, is_given)
            yield from users
            rest = recorded.get(path, set()) - {name for user in users for name in self.families[user.template]}
            parts = {part for name in rest for part in self.families[name][1:]}
            yield from (User(top, path, node, name, None, is_given) for name in sorted(rest - parts))

    def _in_reach(self, written: str) -> set[str]:
        """What a `template` parameter may stand for, with all that those may include."""
        start, expression, _ = written.partition("${")
        names = (name for name in self._names if (name.startswith(start) if expression else name == written))
        reached = {part for name in names for part in self.families[name]}
        with suppress(NodeError):
            if any(self._catalog.templates.find(name).includes_any for name in reached):
                return self._names
        return reached

    def _named(self, workflow: Workflow, node: Node) -> dict[str, tuple[str, ...] | None]:
        """The templates that its type checks, that any of its parameters names, or that it takes by default."""
        params = node.spec.params or {}
        words = [] if node.workflow else list(_texts(params))
        if "template" in node.type.parameters and "template" not in params:
            words += re.findall(r"[\w/-]+\.\w+", node.type.schema["properties"]["template"].get("description", ""))
        noting = _Noting(self._catalog.reader(workflow.file), node.spec, node.type, ())
        noting.named = dict.fromkeys(word for word in words if word in self._names)
        noting.run()
        return {name: passed for name, passed in noting.named.items() if name in self._names}

    def _recorded(self, store: Store, workflow: Workflow) -> dict[str, set[str]]:
        """By node, since code may fill in any template."""
        return {
            node: self._names & {use.removeprefix("template ") for use in last_real(snapshot).get("uses", ())}
            for record in recent(store, workflow, 1)
            for node, snapshot in record.nodes.items()
        }


def name_of(workflow: Workflow) -> str:
    """By its file, since two files may have one id."""
    return PurePosixPath(workflow.file).stem


def recent(store: Store, workflow: Workflow, limit: int) -> Iterator[Record]:
    """The runs of this file, newest first, and none that is still running."""
    values = Values(store)
    of_file = "EXISTS (SELECT 1 FROM events WHERE run = number AND seq = 1 AND json_extract(data, '$.file') = ?)"
    where = f"workflow = ? AND status != 'running' AND {of_file}"
    for row in runs.select(store, where, [workflow.id, workflow.file], limit):
        yield Record(store, values, row)


class _Noting(NodeCheck):
    named: dict[str, tuple[str, ...] | None]

    def template(self, param: str, variables: str | None, file: str = "{}") -> None:
        if (name := self.literal(param)) is not None:
            passed = self.keys(variables) if variables else None
            self.named[posixpath.normpath(file.format(name).replace("\\", "/"))] = (
                None if passed is None else (*passed,)
            )


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
