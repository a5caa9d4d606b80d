"""The effects that a node waits for without its thread: a person's answer, a sub-workflow, and calls."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ... import limits
from ...errors import NodeError, UsageError
from ...journal.records import Effect, reminder_of
from ...values import Json
from ...workflow.calls import of_calls
from ...workflow.graph import Workflow
from ...workflow.inputs import bind
from ..gateway import Intent, Nature
from ..job import Halt, Unwind
from ..runner import Steps
from ..snapshots import trouble

if TYPE_CHECKING:
    from ..caller import Caller
    from ..tasks import Graph

__all__ = ["ask", "parallel", "workflow"]


def ask(caller: "Caller", message: str, content: Json, remind: dict[str, Json] | None) -> Json:
    """A reminder is a call, so it is made once, and its failure does not fail the question."""
    request, calls = {"message": message, "content": content}, dict(remind or {})
    after = calls.pop("after", 0)

    def send(question: Effect) -> None:
        name = reminder_of(question)
        parallel(caller, [{"plugin": plugin, "params": params, "name": name} for plugin, params in calls.items()], True)

    caller.keep_at_most("never")
    return caller.gateway.ask(request, send if calls else None, after)


def workflow(caller: "Caller", name: str, inputs: dict[str, Json]) -> Json:
    catalog = caller.job.run.catalog

    def find() -> tuple[Workflow, dict[str, Json]]:
        try:
            inner = catalog.workflow(catalog.find(name))
            return inner, bind(inner.inputs, inputs, catalog.root)
        except UsageError as error:
            raise NodeError(str(error)) from None

    caller.uses[f"workflow {name}"] = catalog.uses.fingerprint(f"workflow {name}") or ""
    if caller.uses[f"workflow {name}"] and catalog.workflow(catalog.find(name)).reads_clock:
        caller.uses["clock"] = caller.job.run.now
    return _nested(caller, {"name": name, "inputs": inputs}, find, lambda graph: graph.outputs())


def parallel(caller: "Caller", calls: list[dict[str, Json]], tolerate: bool) -> Json:
    def outcomes(graph: "Graph") -> Json:
        parts = map(graph.snapshot, graph.workflow.nodes)
        return [
            {"value": graph.job.run.values.unpack(part.get("output")), "error": part.get("error")} for part in parts
        ]

    catalog = caller.job.run.catalog
    ends = _nested(caller, {"calls": calls}, lambda: (of_calls(calls, catalog, tolerate=tolerate), {}), outcomes)
    if any(end["error"] for end in ends):  # a failure is never cached, nor is what was made of one
        caller.keep_at_most("never")
    return ends


def _nested(
    caller: "Caller",
    request: dict[str, Json],
    find: Callable[[], tuple[Workflow, dict[str, Json]]],
    result: Callable[["Graph"], Json],
) -> Json:
    """A graph inside the node. The effect's note is the step that the graph's nodes are under."""
    waits = caller.execution.waits

    def prefix(_: Effect) -> str:
        number = len({effect["key"] for effect in caller.gateway.effects if effect["kind"] == "workflow"}) + 1
        return "/" if number == 1 else f"~{number}/"

    def perform(effect: Effect) -> Json:
        if effect["key"] not in waits:
            raise Unwind(_run(caller, effect["key"], _graph(caller, *find(), effect["note"])))
        _raise_trouble(graph := waits.pop(effect["key"]))
        return result(graph)

    return caller.gateway.perform(Intent("workflow", Nature.CHANGE, request, perform, prefix))


def _graph(caller: "Caller", inner: Workflow, inputs: dict[str, Json], prefix: str) -> "Graph":
    from ..tasks import Graph  # a graph's nodes are executions, and an execution can hold a graph

    job = caller.job
    if job.frame.depth >= limits.WORKFLOW_DEPTH:
        message = f"sub-workflows are nested over the limit of {limits.WORKFLOW_DEPTH}."
        raise Halt("failed", f"{message} Does {inner.id} run itself without end?")
    outer = replace(job, frame=replace(job.frame, depth=job.frame.depth + 1, permissions=caller.permissions))
    # A call depends on the calls before it in ways that no graph shows, so it is reused only when they all are.
    inherited = job.parts(job.past) if inner.file or caller.gateway.continues else {}
    return Graph(outer, inner, inputs, prefix, dict(caller.execution.parts), inherited, {})


def _run(caller: "Caller", key: str, graph: "Graph") -> Steps[None]:
    yield from graph.steps()
    caller.execution.parts.update({graph.prefix + node.id: graph.snapshot(node.id) for node in graph.workflow.ordered})
    caller.execution.waits[key] = graph
    if (worst := trouble(graph.parts)) and worst[1]["status"] == "uncertain":
        _raise_trouble(graph)  # now, so that a timeout does not hide it
    graph.job.frame.stop.check()


def _raise_trouble(graph: "Graph") -> None:
    if not (worst := trouble({graph.prefix + node.id: graph.snapshot(node.id) for node in graph.workflow.ordered})):
        return
    step, part = worst
    path, error = graph.job.path + step, part.get("error") or part.get("reason", "")
    message = error if path in error else f"{path}: {error}"
    if part["status"] == "failed" and "final" not in part:
        raise NodeError(message)
    raise Halt(part["status"], message)
