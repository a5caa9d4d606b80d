"""What the facade returns: runs, nodes and plans, read from the journal."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Literal, TypedDict

from .errors import NotFound, suggest
from .journal.content import Values
from .journal.history import Question, Record
from .journal.records import Origin, RunStatus, Snapshot, Status, Usage, last_real, total
from .journal.runs import RunRow
from .paths import parent, split
from .values import Json, as_text, copy, preview


class NodeSummary(TypedDict):
    status: Status
    origin: Origin | None
    error: str | None
    reason: str | None
    seconds: float | None
    usage: Usage | None  # what this run paid for it
    items: dict[str, int] | None  # for `foreach`: the total, and how many ended in each way
    wrote: list[str]


class NodeDetail(NodeSummary):
    run_id: str
    node: str
    executed_in: str | None
    inputs: Json
    output: Json
    effects: list[dict[str, Json]]
    uses: dict[str, str]
    traceback: str | None
    parts: dict[str, NodeSummary]


class PlannedNode(TypedDict):
    action: Literal["execute", "may", "reuse", "cached", "skipped", "blocked", "not_run", "fail"]
    reason: str | None
    items: dict[str, int] | None
    last_usage: Usage | None
    last_seconds: float | None


@dataclass(frozen=True)
class RunSummary:
    run_id: str
    workflow: str
    parent: str | None
    status: RunStatus
    started: str
    seconds: float
    usage: Usage

    def to_json(self) -> dict[str, Json]:
        return dict(vars(self))


@dataclass(frozen=True)
class RunResult(RunSummary):
    nodes: dict[str, NodeSummary]
    inputs: dict[str, Json]
    outputs: dict[str, Json]
    error: str | None  # of the run itself; those of nodes are with them
    models: list[str]  # that answered
    notices: list[str]
    questions: list[Question]
    seal: str | None  # the hash of its last event, once it has ended

    def to_json(self) -> dict[str, Json]:
        return super().to_json() | {"questions": [asdict(question) for question in self.questions]}

    @property
    def errors(self) -> dict[str, str]:
        """By node, but for those that failed through one inside them, which would say the same again."""
        errors = {path: node["error"] for path, node in self.nodes.items() if node["error"]}
        holders = set()
        for path in errors:
            while path := parent(path):
                holders.add(path)
        return {path: error for path, error in errors.items() if path not in holders}


@dataclass(frozen=True)
class Plan:
    workflow: str
    parent: str
    nodes: dict[str, PlannedNode]
    notices: list[str]

    def to_json(self) -> dict[str, Json]:
        return dict(vars(self))

    @property
    def last_usage(self) -> Usage:
        """What the nodes that would or may be executed took last time."""
        return total(node["last_usage"] for node in self.nodes.values() if node["action"] in ("execute", "may"))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. It is recorded, and can be resumed."""

    def __init__(self, result: RunResult) -> None:
        self.result = result


def run_summary(run: RunRow) -> RunSummary:
    started = datetime.fromtimestamp(run.started).astimezone().isoformat(timespec="seconds")
    end = datetime.now().timestamp() if run.status == "running" else run.updated
    return RunSummary(run.id, run.workflow, run.parent, run.status, started, round(end - run.started, 3), run.usage)


def run_result(record: Record, outputs: dict[str, Json] | None = None) -> RunResult:
    """`outputs` stands in for the recorded ones, which may be large."""
    values, end = record.values, record.end
    top = {name: record.nodes.get(name, Snapshot(status="not_run")) for name in record.start["nodes"]}
    return RunResult(
        **vars(run_summary(replace(record.run, usage=record.usage))),
        nodes={path: node_summary(snapshot, values) for path, snapshot in _with_inner_nodes(record, "", top)},
        inputs=copy(values.unpack(record.start["inputs"])),
        outputs=copy(values.unpack(end.get("outputs", {}))) if outputs is None else outputs,
        error=end.get("error"),
        models=end.get("models", []),
        notices=record.notices,
        questions=record.questions,
        seal=record.run.seal if record.end else None,
    )


def find_node(record: Record, pattern: str) -> tuple[str, Snapshot]:
    """The path and snapshot that a pattern names; of several, the last."""
    if found := record.find(steps := split(pattern)):
        return found[-1]
    if pattern in record.start["nodes"]:
        return pattern, Snapshot(status="not_run")
    outer = next((near for size in range(len(steps) - 1, 0, -1) if (near := record.find(steps[:size]))), [])
    names = [path + step for path, part in outer[-1:] for step in record.parts(part)] or record.start["nodes"]
    raise NotFound(f'run {record.run.id} has no "{pattern}". {suggest(pattern, names, "It has")}')


def node_detail(record: Record, pattern: str) -> NodeDetail:
    """Of several rounds, the last. A node with `foreach` has the inputs and effects of all its items."""
    (path, snapshot), values = find_node(record, pattern), record.values
    parts = record.parts(snapshot)
    inputs = [part.get("inputs") for part in parts.values()] if "items" in snapshot else snapshot.get("inputs")
    return NodeDetail(
        run_id=record.run.id,
        node=path,
        **node_summary(snapshot, values),
        executed_in=snapshot.get("run"),
        inputs=copy(values.unpack(inputs)),
        output=copy(values.unpack(snapshot.get("output"))),
        effects=list(_effects(record, path, snapshot)),
        uses=snapshot.get("uses", {}),
        traceback=values.unpack(snapshot.get("traceback")),
        parts={path + step: node_summary(part, values) for step, part in parts.items()},
    )


def planned_node(snapshot: Snapshot, inherited: Snapshot | None) -> PlannedNode:
    past = last_real(inherited) if inherited else Snapshot()
    status, origin = snapshot["status"], snapshot.get("origin")
    node = PlannedNode(
        action="reuse",
        reason=snapshot.get("reason") or snapshot.get("error"),
        items=snapshot.get("items"),
        last_usage=past.get("usage"),
        last_seconds=past.get("seconds"),
    )
    if status == "running":
        node["action"] = "execute" if origin else "may"
    elif status == "skipped" or status == "blocked" or status == "not_run":
        node["action"] = status
    elif origin == "cached":
        node["action"] = "cached"
    elif status == "failed" and origin != "reused":
        node["action"] = "fail"
    return node


def outcome(node: Mapping[str, Json]) -> str:
    """One word for a summary or a snapshot: its origin if it succeeded, else its status."""
    return str(node.get("origin") or "executed" if node["status"] == "succeeded" else node["status"])


def said(message: Mapping[str, Json], key: str) -> str:
    """The text under `key` of a message or a reply, and then its tool calls."""
    calls = (call.get("function", call) for call in message.get("tool_calls") or ())
    return "\n".join([as_text(message.get(key) or ""), *(f"{one['name']}({one['arguments']})" for one in calls)])


def effect_subject(effect: Mapping[str, Json]) -> str:
    """What an unpacked effect was about, in a line."""
    request = effect["request"]
    named = isinstance(request, dict) and (request.get("path") or request.get("url") or request.get("message"))
    return str(effect.get("summary") or (named and preview(named, 200)) or preview(request, 100))


def is_agent_step(note: Mapping[str, Json]) -> bool:
    """Any node may note a "step" of its own, in any shape."""
    step = note["data"] if note["kind"] == "step" and isinstance(note["data"], dict) else {}
    attempts = step.get("attempts") if isinstance(step.get("number"), int) else None
    return isinstance(attempts, list) and all(
        isinstance(one, dict) and one.keys() >= {"tool", "arguments"} for one in attempts
    )


def _with_inner_nodes(record: Record, path: str, parts: Mapping[str, Snapshot]) -> Iterator[tuple[str, Snapshot]]:
    """Nodes, each followed by those of its sub-workflows. Items are left to `show`: there may be very many."""
    for step, part in parts.items():
        if "call" in part:
            continue
        if step[0] != "#":
            yield path + step, part
        if "parts" in part and "items" not in part:
            yield from _with_inner_nodes(record, path + step, record.parts(part))


def node_summary(snapshot: Snapshot, values: Values) -> NodeSummary:
    origin = snapshot.get("origin")
    executed = origin == "executed"
    effects = snapshot.get("effects", ()) if executed else ()
    items = snapshot.get("items")
    if items and not executed and snapshot["status"] == "succeeded" and "executed" in items:
        items = {"total": items["total"]}  # the counts are those of the run that it is taken from
    elif items and snapshot["status"] != "succeeded" and len(items) == 1:  # it is under way, or was stopped
        ends = Counter(map(outcome, values.unshelve(snapshot.get("parts", {})).values()))
        items = items | {end: count for end, count in ends.items() if end != snapshot["status"]}
    return NodeSummary(
        status=snapshot["status"],
        origin=origin,
        error=snapshot.get("error"),
        reason=snapshot.get("reason") or None,
        seconds=snapshot.get("seconds") if executed else None,
        usage=snapshot.get("paid") if executed and snapshot.get("paid") != _NOTHING else None,
        items=items,
        wrote=[values.unpack(one["result"]) for one in effects if one["kind"] == "write_file" and "result" in one],
    )


def _effects(record: Record, path: str, snapshot: Snapshot) -> Iterator[dict[str, Json]]:
    for effect in snapshot.get("effects", ()):
        if effect["key"]:
            yield {"node": path, **copy(record.values.unpack(effect))}
    for step, part in record.parts(snapshot).items():
        yield from _effects(record, path + step, part)


_NOTHING = total([])
