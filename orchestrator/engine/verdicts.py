"""Why a node does not start."""

from collections.abc import Mapping

from ..journal.records import Snapshot, has_value
from ..workflow.graph import Node
from .job import Job
from .planner import Mode, unfinished


def verdict(job: Job, node: Node, needs: Mapping[str, Snapshot]) -> Snapshot | None:
    """The snapshot of a node that does not start, because of how its dependencies ended or of the rerun's form."""
    ends = {part["status"]: name for name, part in needs.items() if not has_value(part)}
    if ends:
        for status in ("uncertain", "failed", "cancelled", "rejected", "blocked"):
            if status in ends:
                verb = "failed" if status == "failed" else f"is {status}"
                return Snapshot(status="blocked", reason=f"{ends[status]} {verb}")
    if job.directive.mode is Mode.OMIT or "not_run" in ends:
        return Snapshot(status="not_run", reason=job.directive.reason or f"{ends['not_run']} was not run")
    if "skipped" in ends:
        all_skipped = all(part["status"] == "skipped" for part in needs.values())
        if node.spec.join == "all" or all_skipped:
            return Snapshot(status="skipped", reason=f"{ends['skipped']} was skipped")
    return _foreseen(job, node, ends["running"]) if "running" in ends else None


def _foreseen(job: Job, node: Node, dependency: str) -> Snapshot:
    """In a plan, a node whose inputs are not known yet. It has an origin if it is sure to be executed."""
    past, mode = job.past, job.directive.mode
    if mode >= Mode.CHANGED:
        reason = job.directive.reason
    elif not past or unfinished(past):
        reason = (past and unfinished(past)) or "it has no snapshot"
    elif changed := job.run.catalog.uses.changed(past.get("uses", {})):
        reason = f"{', '.join(changed)} changed"
    elif dependency in node.edges:
        reason = f"an edge ties it to {dependency}"
    else:
        return Snapshot(status="running", reason=f"if its inputs from {dependency} turn out to differ")
    if node.when or (node.spec.cache and mode is not Mode.FRESH):
        return Snapshot(
            status="running", reason=f"{reason}, unless {'`when` is false' if node.when else 'it is cached'}"
        )
    return Snapshot(status="running", origin="executed", reason=reason)
