"""The recorded executions of a template's nodes, which give it real values to be shown and tried on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from ..audit.recording import RecordedNode, flattened, recorded_node
from ..environment import Environment
from ..journal.history import Record
from ..journal.records import Snapshot, last_real
from ..journal.store import Store
from ..paths import Steps, covers, node_of, split
from ..values import Json, dumps, preview
from ..workflow.expressions import has_expression
from .shapes import Item
from .solo import Take, rendered_variables
from .users import User, recent

_ITEMS_OF_A_NODE, _ENOUGH, _RUNS_SEARCHED = 10, 3, 20


@dataclass(frozen=True)
class Example:
    item: Item
    user: User
    take: Take
    snapshot: Snapshot
    variables: dict[str, Json]

    @property
    def given(self) -> list[Json]:
        """An agent's items may have one prompt, and differ only in what their tools are handed."""
        return [self.variables, self.take.params]

    @cached_property
    def size(self) -> int:
        return len(dumps(self.variables))

    @property
    def has_secret(self) -> bool:
        """From code, of which the YAML says nothing."""
        return self.user.passed is None and "[secret:" in dumps(self.variables)


def gather(environment: Environment, store: Store, users: Sequence[User]) -> list[Example]:
    """Each user's items in the latest run, and from older runs until it has a few that differ."""
    found: list[list[Example]] = [[] for _ in users]
    for workflow in dict.fromkeys(user.workflow for user in users):
        wanting = [(user, own) for user, own in zip(users, found, strict=True) if user.workflow == workflow]
        for record in recent(store, workflow, _RUNS_SEARCHED):
            for user, own in wanting:
                for example in of_run(environment, record, user):
                    if all(example.given != other.given for other in own):
                        own.append(example)
            if not (wanting := [(user, own) for user, own in wanting if len(own) < _ENOUGH]):
                break
    return [example for own in found for example in labelled(own[:_ITEMS_OF_A_NODE])]


def of_run(environment: Environment, record: Record, user: User, within: Steps = ()) -> Iterator[Example]:
    run, values = record.run, record.values
    executions = _executions(record, record.nodes, "", user, user.node.type.name)
    for path, snapshot, plugin in islice((one for one in executions if covers(within, one[0])), _ITEMS_OF_A_NODE):
        is_own = node_of(path) == user.path
        params = values.unpack(snapshot["inputs"])
        nodes: dict[str, RecordedNode] = {
            step: recorded_node(part, values) for step, part in flattened({"": snapshot}, values)
        }
        edges = user.node.edges if is_own else ()
        upstream = {edge: values.unpack(_beside(record, path, edge).get("output")) for edge in edges}
        if is_own:
            params = _as_today(params, user.node.spec.params or {})
        take = Take(
            user.path, user.node.spec.pure, plugin, params, upstream, nodes, record.start["now"], user.workflow.budget
        )
        if params.get("template") == user.template and "vars" in params:
            variables = params["vars"] or {}
        else:
            sources = values.unpack(record.start["sources"]) | values.unpack(record.sources)
            variables = rendered_variables(environment, sources, take, user.template)
        if variables is not None:
            item = Item(
                id=f"{run.id}:{path}",
                run=run.id,
                started=run.started,
                workflow=user.use["workflow"],
                node=path,
                label="",
            )
            yield Example(item, user, take, snapshot, variables)


def _executions(
    record: Record, parts: Mapping[str, Snapshot], prefix: str, user: User, plugin: str
) -> Iterator[tuple[str, Snapshot, str]]:
    """The innermost executions at or in the user's node that filled in its template, each with its node type."""
    for step, part in parts.items():
        path, snapshot = prefix + step, last_real(part)
        node = f"{node_of(path)}/"
        is_inside = node.startswith(f"{user.path}/")
        if not (is_inside or f"{user.path}/".startswith(node)):
            continue
        inputs = record.values.unshelve(snapshot.get("inputs") or {})
        is_named = inputs.get("template") == user.template
        kind = _called(record, snapshot, user.template) or plugin
        inner = _executions(record, record.parts(snapshot), path, user, kind)
        if first := next(inner, None):
            yield first
            yield from inner
        elif inputs and node == f"{user.path}/":
            if is_named or f"template {user.template}" in snapshot.get("uses", ()):
                yield path, snapshot, plugin
        elif is_inside and is_named and "call" in snapshot:
            yield path, snapshot, plugin


def _called(record: Record, snapshot: Snapshot, template: str) -> str | None:
    """The type of the calls that this node made with the template."""
    asked = (record.values.unpack(one["request"]) for one in snapshot.get("effects", ()) if one["kind"] == "workflow")
    calls = (call for request in asked for call in request.get("calls", ()))
    return next((call["plugin"] for call in calls if (call.get("params") or {}).get("template") == template), None)


def _beside(record: Record, path: str, node: str) -> Snapshot:
    found = record.find(split(path[: path.rfind("/") + 1] + node))
    return last_real(found[0][1]) if found else Snapshot()


def _as_today(recorded: dict[str, Json], written: Mapping[str, Json]) -> dict[str, Json]:
    """What the YAML now says outright, such as the model, with the recorded values of its expressions."""
    today = {}
    for name, value in written.items():
        if name == "vars" and isinstance(value, dict):
            today[name] = _as_today(recorded.get(name) or {}, value)
        elif not has_expression(value) and "$${" not in str(value):
            today[name] = value
        elif name in recorded:
            today[name] = recorded[name]
    return today


def labelled(examples: Sequence[Example]) -> Iterator[Example]:
    """By a value that tells them apart."""
    for example in examples:
        value = _telling(example.given, [other.given for other in examples])
        item = example.item.copy()
        item["label"] = preview(value.lstrip("# \n").partition("\n")[0] if isinstance(value, str) else value, 70)
        yield replace(example, item=item)


def _telling(value: Json, others: Sequence[Json]) -> Json:
    """The first plain value in it that one of the others lacks, or else its very first."""
    if not isinstance(value, dict | list):
        return value
    own, *rest = (
        one if isinstance(one, dict) else dict(enumerate(one if isinstance(one, list) else ()))
        for one in (value, *others)
    )
    key = next((key for key in own if any(other.get(key) != own[key] for other in rest)), next(iter(own), None))
    return "" if key is None else _telling(own[key], [other.get(key) for other in rest])
