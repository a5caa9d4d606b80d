"""A workflow file to a checked graph, with every mistake reported at its place."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ..document import Document, Location
from ..errors import InvalidProject, NodeError, Problem, message_and_hint, suggest
from ..validation import read_model
from ..values import Json
from .expressions import KEYWORDS, SCOPE_NAMES, Compiler, Expression, Resolver, condition
from .graph import Node, Output, Shape, Workflow, cycles
from .inputs import Input, declare
from .node_check import NodeCheck
from .schema import Edge, NodeSpec, WorkflowSpec

if TYPE_CHECKING:
    from .catalog import Catalog
    from .triggers import Declared

_TOP = ("workflow",)
_NODE_KEYS = frozenset(NodeSpec.model_fields)
_ORDERING = ("depends_on", "depends", "dependencies", "needs", "after", "requires")  # as other tools call it
_ONLY_WITH = {"item": "foreach", "index": "foreach", "previous": "repeat", "round": "repeat"}


class Reader:
    """Making one reads the file's outline; `build` checks the rest, and may ask other readers for their outlines."""

    def __init__(self, catalog: "Catalog", file: str) -> None:
        self.catalog, self.file = catalog, file
        self.document = Document(file, catalog.sources.read(file))
        self.unready: list[Problem] = []
        self._reads_clock = False
        self._spec = self._read_top()
        self._positions: dict[str, int] = {}
        self.specs: dict[str, NodeSpec] = {}
        self._written: dict[str, dict[str, Json]] = {}  # with the keys that a spec leaves out because they are wrong
        for position, raw in enumerate(self._spec.nodes or ()):
            self._read_node(position, raw)

    @cached_property
    def inputs(self) -> dict[str, Input]:
        """The declared inputs. Without an `inputs` block, each one in use is required text."""
        if self._spec.inputs is not None:
            written = self._spec.inputs.items()
            return {name: declare(name, schema, self.document, (*_TOP, "inputs", name)) for name, schema in written}
        compiler = Compiler(self.catalog.filters)
        compiler.resolver({"nodes": self._spec.nodes, "outputs": self._spec.outputs}, _TOP)
        is_broken = self.document.value["workflow"].get("inputs") is not None
        schema: Json = {"default": None} if is_broken else {"type": "string"}
        return {
            field: Input(field, schema, partial(self.document.place, location, word=field))
            for location, expression in reversed(compiler.found)
            for name, field in expression.references
            if name == "input" and field
        }

    @cached_property
    def triggers(self) -> "list[Declared]":
        """Those that have no mistake."""
        if not self._spec.triggers:
            return []
        from .triggers import declare as trigger

        found = (
            trigger(raw, self.document, (*_TOP, "triggers", position), self.inputs, self.catalog.registry)
            for position, raw in enumerate(self._spec.triggers)
        )
        return [one for one in found if one]

    @property
    def id(self) -> str:
        return self._spec.id or PurePosixPath(self.file).stem

    def build(self) -> Workflow:
        """The workflow, which is whole only if the document has no problems afterwards."""
        self.triggers  # noqa: B018 (reading them reports their mistakes)
        edges = self._read_edges()
        needs: dict[str, tuple[str, ...]] = dict.fromkeys(self._positions, ())
        nodes = {}
        for name, spec in self.specs.items():
            needs[name], node = self._build_node(spec, tuple(sorted(edges.get(name, ()))))
            if node:
                nodes[name] = node
        shape = Shape.of(needs)
        for chain in cycles(needs) if len(shape.order) < len(needs) else ():
            hint = "Remove one of these dependencies. For a loop, put `repeat` on a workflow node."
            self.document.report((*self._at(chain[0]), "id"), f"the nodes form a cycle: {' -> '.join(chain)}", hint)
        written = self._spec.outputs or {}
        outputs = {name: self._build_output(name, value) for name, value in written.items()}
        about = self._spec.description
        budget = self._spec.budget.model_dump(exclude_none=True) if self._spec.budget else {}
        return Workflow(
            self.id,
            self.file,
            about,
            self.inputs,
            nodes,
            outputs,
            budget,
            shape,
            written,
            self.unready,
            self._reads_clock,
        )

    def _at(self, name: str) -> Location:
        return (*_TOP, "nodes", self._positions[name])

    def _read_top(self) -> WorkflowSpec:
        document, top = self.document, self.document.value
        if not isinstance(top, dict) or not isinstance(top.get("workflow"), dict):
            hint = 'Start it with the line "workflow:", and indent `id` and `nodes` under that.'
            document.report(_TOP, "this is not a workflow file", hint)
            raise InvalidProject(document.problems)
        for key in top.keys() - _TOP:
            hint = 'Indent it under "workflow:".' if key in WorkflowSpec.model_fields else "Remove it."
            document.report((key,), f'unknown key "{key}" at the top of the file', hint, key=True)
        spec = read_model(WorkflowSpec, top["workflow"], document, _TOP)
        if spec and not spec.nodes and not document.problems:
            document.report((*_TOP, "nodes"), "the workflow has no nodes", 'List at least one under "nodes:".')
        return spec or WorkflowSpec()

    def _read_node(self, position: int, raw: Json) -> None:
        at = (*_TOP, "nodes", position)
        if isinstance(raw, dict) and not raw.keys() <= _NODE_KEYS:
            raw = self._without_misplaced(raw, at)
        spec = read_model(NodeSpec, raw, self.document, at)
        name = spec.id if spec else raw.get("id") if isinstance(raw, dict) else None
        if not isinstance(name, str):
            return
        if name in self._positions:
            line = self.document.place(self._at(name)).line
            self.document.report((*at, "id"), f'the node "{name}" is already on line {line}', "Rename one of them.")
            return
        if not name.isidentifier() or not name.replace("_", "0").isalnum():
            mended = "".join(character if character.isalnum() else "_" for character in name)
            hint = f'Use letters, digits and _, as in "{mended if mended.isidentifier() else "node_" + mended}".'
            self.document.report((*at, "id"), f'an expression could not name the node "{name}"', hint)
        elif name in KEYWORDS or name in SCOPE_NAMES:
            hint = f'Rename the node, for example to "{name}_node".'
            self.document.report((*at, "id"), f'"{name}" has its own meaning in expressions', hint)
        self._positions[name], self._written[name] = position, raw
        if spec:
            self.specs[name] = spec

    def _without_misplaced(self, raw: dict[str, Json], at: Location) -> dict[str, Json]:
        """Report the keys of a node that belong elsewhere, and read its parameters as if they were under `params`."""
        node_type, kept = self.catalog.registry.get(str(raw.get("plugin"))), dict(raw)
        for key in raw.keys() - _NODE_KEYS:
            if node_type and key in node_type.parameters:
                hint = f'It is a parameter of {node_type.name}: indent it under "params:".'
                if isinstance(params := kept.get("params") or {}, dict):
                    kept["params"] = {key: raw[key], **params}
            elif key in _ORDERING:
                hint = "A node waits for the nodes that its ${...} use. For others, add `edges: [{from: a, to: b}]`."
            else:
                continue
            self.document.report((*at, key), f'unknown key "{key}"', hint, key=True)
            del kept[key]
        return kept

    def _read_edges(self) -> Mapping[str, set[str]]:
        sources: dict[str, set[str]] = {}
        for position, raw in enumerate(self._spec.edges or ()):
            at = (*_TOP, "edges", position)
            if edge := read_model(Edge, raw, self.document, at):
                ends = {"from": edge.source, "to": edge.to}
                for key in (unknown := [key for key, name in ends.items() if name not in self._positions]):
                    message = f'this edge names "{ends[key]}", which does not exist'
                    self.document.report((*at, key), message, suggest(ends[key], self._positions, "The nodes are"))
                if not unknown:
                    sources.setdefault(edge.to, set()).add(edge.source)
        return sources

    def _build_node(self, spec: NodeSpec, edges: tuple[str, ...]) -> tuple[tuple[str, ...], Node | None]:
        at, compiler = self._at(spec.id), Compiler(self.catalog.filters)
        params = compiler.resolver(dict(sorted((spec.params or {}).items())), (*at, "params"))
        foreach = self._control(compiler, spec.foreach, (*at, "foreach"), list)
        when = self._control(compiler, spec.when, (*at, "when"), bool)
        ending = spec.repeat.until or False if spec.repeat else None
        until = self._control(compiler, ending, (*at, "repeat", "until"), bool)
        if spec.concurrency and not foreach:
            self.document.report((*at, "concurrency"), "concurrency is for nodes with foreach", "Remove it.", key=True)
        used = self._check_references(compiler, f'node "{spec.id}"', spec)
        needs = tuple(dict.fromkeys([*used["node"], *edges]))
        try:
            node_type = self.catalog.registry.require(spec.plugin)
        except NodeError as error:
            message, hint = message_and_hint(error)
            self.document.report((*at, "plugin"), f'node "{spec.id}": {message}', hint)
            return needs, None
        if spec.params is None and self._written[spec.id].get("params") is not None:
            return needs, None  # they are reported as unreadable, and not each as missing
        check = NodeCheck(self, spec, node_type, at)
        check.run()
        for location, expression in compiler.found if used["secret"] else ():
            for name, field in expression.references:
                if name == "secret" and field and not self.catalog.secrets.find(field) and expression.is_path:
                    hint = self.catalog.secrets.how_to_set(field)
                    check.unready(location, f'the secret "{field}" is not set', hint)
        over = spec.foreach.strip()[2:-1].strip() if isinstance(spec.foreach, str) else None
        inputs, secrets = tuple(used["input"]), tuple(used["secret"])
        return needs, Node(
            *(spec.id, spec, node_type, params, foreach, when, until, needs, edges, inputs, secrets),
            over=over if over in needs else None,
            code=tuple(check.code),
            workflow=check.sub_workflow,
        )

    def _control(self, compiler: Compiler, value: Json, at: Location, literal: type) -> Resolver | None:
        """`foreach`, `when` or `until`: one whole expression, or a value of the literal type."""
        if value is None:
            return None
        text = value.strip() if isinstance(value, str) else value
        before, mistakes = len(compiler.found), len(compiler.mistakes)
        resolver = compiler.resolver(text, at)
        whole = len(compiler.found) == before + 1 and resolver is compiler.found[-1][1].evaluate
        if not whole and not isinstance(value, literal) and len(compiler.mistakes) == mistakes:
            hint = "Write it as ${...}, or as " + ("a list." if literal is list else "true or false.")
            if isinstance(text, str) and text.lower() not in ("", "yes", "no", "on", "off"):
                hint = f"Write it as ${{{text.replace('${', '').replace('}', '')}}}."
            self.document.report(at, f'"{at[-1]}" must be one expression', hint)
        return condition(resolver, str(text)) if literal is bool else resolver

    def _build_output(self, name: str, value: Json) -> Output:
        compiler = Compiler(self.catalog.filters)
        resolve = compiler.resolver(value, (*_TOP, "outputs", name))
        return Output(resolve, tuple(self._check_references(compiler, f'output "{name}"', None)["node"]))

    def _check_references(self, compiler: Compiler, user: str, spec: NodeSpec | None) -> dict[str, dict[str, None]]:
        """Report what the expressions get wrong. Returns the nodes, inputs and secrets that they use."""
        for location, mistake in compiler.mistakes:
            if "template syntax" not in mistake.message or not self._is_reported(location, mistake.word):
                self.document.report(location, mistake.message, mistake.hint, word=mistake.word)
        used: dict[str, dict[str, None]] = {"node": {}, "input": {}, "secret": {}}
        for location, expression in compiler.found:
            for name, field in expression.references:
                is_own = spec is not None and name == spec.id and location[3] == "repeat"
                if fault := self._fault(name, field, expression, spec, location):
                    word, reason, hint = fault
                    self.document.report(location, f"{user} uses {reason}", hint, word=word)
                if name in self._positions and not is_own:
                    used["node"][name] = None
                elif name in ("input", "secret"):
                    used[name].update(dict.fromkeys([field] if field else self.inputs if name == "input" else ()))
        return used

    def _is_reported(self, location: Location, word: str) -> bool:
        place = self.document.place(location, word=word)
        return any(problem.place == place for problem in self.document.problems)

    def _fault(
        self, name: str, field: str | None, expression: Expression, spec: NodeSpec | None, location: Location
    ) -> tuple[str, str, str] | None:
        """The word to point at, what is wrong with it, and a hint."""
        if name in self._positions:
            return self._field_fault(name, field, spec) if field else None
        if name == "input":
            return _unknown(name, field, self.inputs)
        if name == "run":
            self._reads_clock = True
            return _unknown(name, field, ("id", "now"))
        if name == "secret":
            if spec is None or location[3] != "params":
                return name, "a secret, which only params may", "Move it into the params of a node."
            return None if field else (name, "secret without a name", "Write it as secret.NAME.")
        if key := _ONLY_WITH.get(name):
            if spec is None or (getattr(spec, key) is None and self._written[spec.id].get(key) is None):
                return name, f'"{name}", which exists only in a node with {key}', f"Add `{key}:` to the node."
            if location[3] == "foreach" or (key == "repeat" and location[3] == "when"):
                return name, f'"{name}", which does not exist yet in {location[3]}', "Use it in params."
            return None
        hint = suggest(name, [*self._positions, *SCOPE_NAMES], "The names here are")
        if name == "env" or name.isupper():
            hint = f"For a variable of the environment or of .env, write secret.{field or name}."
        elif name in self.inputs:
            hint = f'Did you mean "input.{name}"?'
        elif any("-" in node and node in expression.source and name in node.split("-") for node in self._positions):
            return None  # the node's id is reported already
        return name, f'"{name}", which does not exist', hint

    def _field_fault(self, name: str, field: str, user: NodeSpec | None) -> tuple[str, str, str] | None:
        if not (spec := self.specs.get(name)) or not (node_type := self.catalog.registry.get(spec.plugin)):
            return None
        if spec.foreach is not None and spec is not user:
            hint = f"For that field of each item, write {name} | map(attribute='{field}') | list."
            return field, f'"{name}.{field}", but "{name}" has foreach, so its value is a list', hint
        return None if node_type.fields is None else _unknown(name, field, node_type.fields)


def _unknown(name: str, field: str | None, fields: Iterable[str]) -> tuple[str, str, str] | None:
    if field is None or field in fields:
        return None
    return field, f'"{name}.{field}", which does not exist', suggest(field, fields, f'"{name}" has')
