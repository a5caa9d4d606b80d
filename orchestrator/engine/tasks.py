"""The steps of a graph, and of its nodes, items and rounds, down to the single call."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .. import limits
from ..errors import NodeError
from ..journal.records import Snapshot, has_value, is_over
from ..stop import Stopped
from ..values import Json, digest, kind_of, plain, preview
from ..workflow.graph import Node, Workflow
from . import snapshots
from .call import call
from .job import Job
from .planner import Mode, match_items, plan_graph
from .request import Request, resolve
from .runner import Steps, Wake
from .scheduler import Group
from .verdicts import verdict

# Items that wait on a limit hold memory, so without `concurrency` this many more than the workers are begun.
_ITEMS_AHEAD = 1024


@dataclass(frozen=True, slots=True)
class Graph:
    """One instance of a workflow inside a job: the whole run, or a sub-workflow.

    A node's path is the job's path and its step, and its snapshots are found by that step.
    """

    job: Job
    workflow: Workflow
    inputs: Mapping[str, Json]
    prefix: str
    own: Mapping[str, Snapshot]
    inherited: Mapping[str, Snapshot]
    parts: dict[str, Snapshot]

    def steps(self) -> Steps[None]:
        job, shape, nodes = self.job, self.workflow.shape, list(self.workflow.nodes.values())
        directive = plan_graph(
            self.workflow, job.directive, lambda name: self.inherited.get(self.prefix + name), is_top=not job.path
        )

        def start(index: int, wake: Wake) -> Steps[None]:
            node = nodes[index]
            step = self.prefix + node.id
            own, inherited = self.own.get(step), self.inherited.get(step)
            inner = Job(job.run, job.path + step, wake, job.frame, directive(node.id), own, inherited)
            return _settle(inner, _node(inner, self, node), self.parts, step, node, is_node=True)

        yield Group(start, len(nodes), None, shape.dependants, shape.blockers, shape.ranks)

    def snapshot(self, name: str) -> Snapshot:
        return self.parts[self.prefix + name]

    def names(self, needs: tuple[str, ...]) -> dict[str, Json]:
        run = self.job.run
        names = {name: run.values.unpack(self.snapshot(name).get("output")) for name in needs}
        names["input"], names["run"] = self.inputs, {"id": run.row.id, "now": run.now}
        return names

    def outputs(self) -> dict[str, Json]:
        """An output that cannot be worked out, because a node that it needs has no value, is null."""
        outputs: dict[str, Json] = {}
        for name, output in self.workflow.outputs.items():
            needed = [self.parts.get(self.prefix + need, Snapshot(status="not_run")) for need in output.needs]
            outputs[name] = None
            try:
                if all(map(is_over, needed)):
                    outputs[name] = output.resolve(self.names(output.needs))
            except NodeError as error:
                if all(part["status"] == "succeeded" and "partial" not in part for part in needed):
                    raise NodeError(f'the output "{name}" of {self.workflow.file}: {error}') from None
        return outputs


def _settle(
    job: Job, body: Steps[Snapshot], parts: dict[str, Snapshot], step: str, node: Node, *, is_node: bool = False
) -> Steps[None]:
    """Take a task to its final snapshot, and record that."""
    if (own := job.own) and is_over(own) and "rolled_back" not in own:
        parts[step] = own
        return
    try:
        job.frame.stop.check()
        snapshot = yield from body
    except NodeError as error:
        snapshot = _failed_early(job, snapshots.failure(job, error))
    except Stopped:
        job.run.stop.check()
        snapshot = _failed_early(job, snapshots.ended(job, "cancelled", "the node around it timed out"))
    if snapshot.get("origin") != "reused" or "parts" in snapshot:
        # `on_error` is about each item if there are items, and about all rounds together.
        is_unit = step[0] != "#" and not (is_node and "items" in snapshot)
        if snapshot["status"] == "failed" and is_unit and node.spec.on_error == "continue" and "final" not in snapshot:
            snapshot["tolerated"] = True
    if node.is_call:
        snapshot["call"] = True
    elif is_node and not job.directive.keeps_all:
        snapshot["definition"] = node.definition
    if "digest" not in snapshot and "parts" not in snapshot and (past := job.past):
        snapshot["earlier"] = past
    parts[step] = snapshot
    job.run.emit("node_finished", job.path, snapshot)


def _failed_early(job: Job, failure: Snapshot) -> Snapshot:
    """What a resumed task had recorded stays with it, even if it now fails before it can start."""
    own = job.own or Snapshot()
    kept = {
        key: value for key, value in own.items() if key in ("digest", "inputs", "effects", "parts", "usage", "paid")
    }
    return snapshots.opened(job) | kept | failure  # type: ignore[return-value]


def _node(job: Job, graph: Graph, node: Node) -> Steps[Snapshot]:
    if job.directive.keeps_all and (inherited := job.inherited):
        edits = job.run.catalog.uses.changed(inherited.get("uses", {}))
        if inherited.get("definition", node.definition) != node.definition:
            edits.insert(0, "its YAML")
        if edits:
            job.run.notice(
                f"{job.path} is reused although {', '.join(edits)} changed. To execute it: --from {job.path}"
            )
        return snapshots.reused(inherited, f"{', '.join(edits)} changed since" if edits else "not part of this rerun")
    if unstarted := verdict(job, node, {name: graph.snapshot(name) for name in node.needs}):
        return unstarted
    names = graph.names(node.needs)
    after = {name: graph.snapshot(name).get("run", "") for name in node.edges}
    if node.foreach:
        return (yield from _foreach(job, node, names, after))
    if node.when and not node.when(names):
        return Snapshot(status="skipped", reason=f"its `when` is false: {preview(node.spec.when, 80)}")
    return (yield from _unit(job, node, names, after, None))


def _foreach(job: Job, node: Node, names: Mapping[str, Json], after: dict[str, str]) -> Steps[Snapshot]:
    items = _items(node, names)
    steps, requests = list(items), {}

    def names_of(step: str) -> dict[str, Json]:
        return {**names, "item": items[step], "index": int(step[1:-1])}

    inherited, whole = job.parts(job.past), snapshots.opened(job)
    if job.past or job.directive.pin:
        requests = {step: _try_request(job, node, job.path + step, names_of(step)) for step in steps}
        digests = {step: request.digest if request else None for step, request in requests.items()}
        if pinned := _pinned(job, digest(list(digests.values())), {}):
            return pinned
        inherited = match_items(inherited, digests)
    outer = replace(job.directive, mode=Mode.CHECK) if job.directive.mode is Mode.CHANGED else job.directive
    own, parts = job.parts(job.own), dict.fromkeys(steps, whole)

    def start(index: int, wake: Wake) -> Steps[None]:
        step = steps[index]
        item = Job(job.run, job.path + step, wake, job.frame, outer.below(step), own.get(step), inherited.get(step))
        return _settle(item, _unit(item, node, names_of(step), after, requests.pop(step, None)), parts, step, node)

    finished = sum(map(is_over, own.values()))
    job.run.emit("node_started", job.path, {**whole, "items": {"total": len(steps)}, "finished": finished})
    yield Group(start, len(steps), node.spec.concurrency or job.run.options.workers + _ITEMS_AHEAD)
    snapshots.gathered(job, whole, parts, "items")
    ends = (
        part.get("origin", "executed") if part["status"] in ("succeeded", "running") else part["status"]
        for part in parts.values()
    )
    whole["items"] = {"total": len(steps), **Counter(ends)}
    if whole["status"] == "succeeded":
        whole["output"] = job.run.values.pack([job.run.values.unpack(part.get("output")) for part in parts.values()])
    return whole


def _items(node: Node, names: Mapping[str, Json]) -> dict[str, Json]:
    """The items that `when` lets through, by step."""
    assert node.foreach
    items = node.foreach(names)
    if not isinstance(items, list):
        hint = " For its keys and values, add | items." if isinstance(items, dict) else ""
        raise NodeError(f"foreach needs a list, but {node.spec.foreach} is {kind_of(items)}.{hint}")
    if len(items) > limits.ITEMS:
        raise NodeError(
            f"foreach has {len(items):,} items, over the limit of {limits.ITEMS:,}. Group them with | batch(n)."
        )
    when = node.when
    return {
        f"[{index}]": item
        for index, item in enumerate(items)
        if not when or when({**names, "item": item, "index": index})
    }


def _first_request(job: Job, node: Node, path: str, names: Mapping[str, Json]) -> Request:
    if node.until:
        first = resolve(job.run, node, f"{path}#1", {**names, "previous": None, "round": 1})
        return replace(first, digest=digest(["repeat", first.digest]))
    return resolve(job.run, node, path, names)


def _try_request(job: Job, node: Node, path: str, names: Mapping[str, Json]) -> Request | None:
    try:
        return _first_request(job, node, path, names)
    except NodeError:  # the item meets it again, and fails by itself
        return None


def _unit(
    job: Job, node: Node, names: Mapping[str, Json], after: dict[str, str], request: Request | None
) -> Steps[Snapshot]:
    """A node without `foreach`, or one item."""
    if job.directive.keeps_all and job.inherited and has_value(job.inherited):
        return snapshots.reused(job.inherited, "not part of this rerun")
    request = request or _first_request(job, node, job.path, names)
    if pinned := _pinned(job, request.digest, request.inputs):
        return pinned
    if node.until:
        return (yield from _repeat(job, node, names, after, request))
    return (yield from call(job, node, request, after))


def _pinned(job: Job, fingerprint: str, inputs: Json) -> Snapshot | None:
    """A value that a person supplied. It stands until the node's inputs change or a rerun executes the node."""
    if pin := job.directive.pin:
        output = job.run.values.pack(plain(pin.value, job.run.catalog.secrets.scrub))
        made = Snapshot(status="succeeded", digest=fingerprint, inputs=inputs, output=output, pinned=pin.file)
        return snapshots.reused(snapshots.opened(job) | made, "")
    if (past := job.past) and "pinned" in past:
        if job.directive.mode <= Mode.CHECK and past["digest"] == fingerprint and not job.directive.targets:
            return snapshots.reused(past, "")
        job.run.notice(
            f"{job.path} is no longer pinned to {past['pinned']}: {job.directive.reason or 'its inputs changed'}."
        )
    return None


def _repeat(job: Job, node: Node, names: Mapping[str, Json], after: dict[str, str], first: Request) -> Steps[Snapshot]:
    repeat = node.spec.repeat
    assert node.until and repeat
    whole = snapshots.opened(job) | Snapshot(digest=first.digest, inputs=first.inputs)
    own, inherited, outer = job.parts(job.own), job.parts(job.past), job.directive
    parts: dict[str, Snapshot] = {}
    job.run.emit("node_started", job.path, whole)
    previous, problem = (
        None,
        f"`until` was still false after {repeat.max} rounds. Raise `max`, or add `keep_last: true`.",
    )
    for number in range(1, repeat.max + 1):
        step = f"#{number}"
        one = Job(job.run, job.path + step, job.wake, job.frame, outer.below(step), own.get(step), inherited.get(step))
        yield from _settle(
            one, _round(one, node, {**names, "previous": previous, "round": number}, after), parts, step, node
        )
        if parts[step]["status"] != "succeeded":
            snapshots.gathered(job, whole, parts, "rounds")
            return whole | Snapshot(status=parts[step]["status"])
        if parts[step].get("origin") != "reused" or "pinned" in parts[step]:
            outer = outer.at_least(Mode.CHECK)  # the rounds after it have new inputs
        job.run.commit()
        previous = job.run.values.unpack(parts[step]["output"])
        try:
            if node.until({**names, "previous": previous, node.id: previous, "round": number}) or (
                number == repeat.max and repeat.keep_last
            ):
                return snapshots.gathered(job, whole, parts, "rounds") | Snapshot(output=parts[step]["output"])
        except NodeError as error:
            problem = str(error)
            break
    return snapshots.gathered(job, whole, parts, "rounds") | snapshots.ended(job, "failed", problem)


def _round(job: Job, node: Node, names: Mapping[str, Json], after: dict[str, str]) -> Steps[Snapshot]:
    if job.directive.keeps_all and job.inherited and has_value(job.inherited):
        return snapshots.reused(job.inherited, "not part of this rerun")
    request = resolve(job.run, node, job.path, names)
    return _pinned(job, request.digest, request.inputs) or (yield from call(job, node, request, after))
