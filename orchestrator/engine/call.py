"""One call of a node type: reused from an earlier run, taken from the cache, or executed."""

from collections.abc import Sequence
from dataclasses import replace

from ..journal.records import Effect, Snapshot
from ..workflow.graph import Node
from . import shared_results, snapshots
from .execution import Execution
from .fork import Forked
from .job import Job
from .planner import UNCHECKED, Mode, differences, executed_edges, unfinished
from .request import Request
from .runner import Steps


def call(job: Job, node: Node, request: Request, after: dict[str, str]) -> Steps[Snapshot]:
    run, directive, past = job.run, job.directive, job.past
    snapshot = snapshots.opened(job)
    snapshot["digest"], snapshot["inputs"] = request.digest, request.inputs
    if after:
        snapshot["after"] = after
    carried: Sequence[Effect] = ()
    continues = False
    if directive.fork:
        snapshot["reason"] = directive.reason
    elif run.row.parent:
        reasons = [directive.reason] if directive.mode >= Mode.CHANGED else []
        if past:
            changes = differences(past, snapshot, run.catalog.uses.changed(past.get("uses", {})), run.values.unshelve)
            if moved := executed_edges(past, after):
                changes.append(f"an edge ties it to {moved[0]}, which was executed")
                job.directive = directive.at_least(Mode.FORCE, changes[-1])  # for the nodes inside it
            resumes = unfinished(past) or ("a part of it is rerun" if directive.targets else None)
            if not (reasons or changes or resumes):
                return snapshots.reused(past, "unchanged")
            reasons += changes or ([resumes] if resumes else [])
            continues = bool(resumes and not changes and directive.mode is not Mode.FRESH)
            if changes == [f"{node.type.allowance} changed"] and directive.mode <= (
                Mode.FORCE if resumes else Mode.CHANGED
            ):
                continues, job.directive = True, replace(directive, mode=Mode.CHECK)  # its calls are not changed
            if continues and "run" in past:
                snapshot["continues"] = [*past.get("continues", ()), past["run"]]
            carried = () if directive.mode is Mode.FRESH else _carried(past, continues=continues)
        snapshot["reason"] = "; ".join(reasons) or "it has no snapshot"
    if job.own and job.own.get("digest") == request.digest:
        carried = job.own.get("effects", ())
    elif job.own:  # its parameters draw on something that differs today; what it did irreversibly still counts
        carried = [effect for effect in job.own.get("effects", ()) if "irreversible" in effect]
    lifetime = not (run.replay or directive.fork) and node.spec.cache
    # What is named is not replaced by a cached result; nor is a node with something rerun inside it.
    shares = lifetime and not (run.options.no_cache or directive.mode is Mode.FRESH or directive.targets)
    key = job.frame.permissions.scope(request.digest, node.limits)  # or a hit would be a way round a limit
    if shares:
        yield from shared_results.take_turn(job, key)
    try:
        if shares and all(effect["kind"] == "chat" for effect in carried):  # or a hit would throw something away
            if hit := shared_results.look_up(run, key, lifetime):
                for text in hit.get("notices", ()):
                    run.notice(f"{job.path}: {text}")
                return snapshot | hit | Snapshot(origin="cached", reason=f"same as in run {hit['run']}")
            carried = run.replies.pop(request.digest, carried)
        if not run.is_plan:
            execution = run.replay or (Forked if directive.fork else Execution)
            yield from execution(job, node, request, snapshot, carried, continues=continues).steps()
            if directive.mode is Mode.KEEP and past and _may_hide_edits(job, past, snapshot):
                snapshot["uses"][UNCHECKED], snapshot["keeps"] = "", "never"
            if snapshot["status"] == "not_run":  # --only left out a node inside it, as it was asked to
                snapshot.pop("error", None)
            if lifetime:
                shared_results.store(run, key, lifetime, snapshot)
        return snapshot
    finally:
        if shares:
            job.frame.turns[key]()


def _may_hide_edits(job: Job, past: Snapshot, now: Snapshot) -> bool:
    """Kept inner nodes pass their templates and code up in `uses`, but not the YAML and inputs that they had."""
    uses = past.get("uses", {})
    is_edited = any(use.startswith("workflow ") for use in job.run.catalog.uses.changed(uses))
    return is_edited or past.get("digest") != now["digest"] or UNCHECKED in uses


def _carried(past: Snapshot, *, continues: bool) -> list[Effect]:
    """An unchanged node that did not finish goes on from its effects. Any node keeps the answers that it was given.

    Sub-workflows are entered again, so that each of their nodes decides for itself.
    """
    effects = [effect for effect in past.get("effects", ()) if effect["kind"] != "workflow"]
    return [effect for effect in effects if (effect["state"] == "done" if effect["kind"] == "question" else continues)]
