"""Executing one call: its tries, its timeout, and the starts of its function between waits."""

import random
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..journal.records import Effect, Snapshot, total
from ..plugins.context import Rejected, Skipped
from ..stop import Stopped
from ..values import Json, copy
from ..workflow.graph import Node
from ..workflow.uses import Uses
from . import snapshots
from .caller import Caller, Start
from .gateway import Gateway
from .job import Clock, Halt, Job, Unwind
from .recall import Recall
from .request import Request
from .runner import Steps

_FIRST_BACKOFF = 0.5
_LONGEST_BACKOFF = 60.0


class Execution:
    """Fills in `snapshot`. It is the state that effects keep between the starts of the node's function."""

    caller = Caller

    def __init__(
        self, job: Job, node: Node, request: Request, snapshot: Snapshot, effects: Iterable[Effect], *, continues: bool
    ) -> None:
        self.job, self.node, self.request, self.snapshot = job, node, request, snapshot
        self.gateway = Gateway(job, effects, continues=continues)
        self.gateway.continued = snapshot.get("continues", ())
        self.recall: Recall[Json] = Recall()
        self.uses: Uses = {}
        self.parts = job.parts(job.own)  # of its sub-workflows
        self.waits: dict[str, Json] = {}  # by effect: a model call under way, the outputs of a sub-workflow
        self.undo: Callable[[], str] | None = None
        self.cleanups: list[Callable[[], None]] = []

    def steps(self) -> Steps[Snapshot]:
        job, snapshot, effects = self.job, self.snapshot, self.gateway.effects
        if self.node.limits is not None:
            limited = job.frame.permissions.limited(self.node.limits, f'the call "{self.node.id}"')
            job.frame = replace(job.frame, permissions=limited)
        if self.node.spec.repeatable:
            job.frame = replace(job.frame, repeatable=True)
        if effects:
            snapshot["effects"] = effects
        job.run.emit("node_started", job.path, snapshot)
        for tries in range(self.node.spec.retry + 1):
            outcome = yield from self._try()
            if outcome["status"] == "failed" and self.undo and (undone := self.undo()):
                job.run.notice(f"{job.path}: {undone}")
            if outcome["status"] != "failed" or "final" in outcome or tries == self.node.spec.retry:
                break
            seconds = min(_LONGEST_BACKOFF, _FIRST_BACKOFF * 2**tries) * random.uniform(0.5, 1)
            job.run.emit("node_retrying", job.path, {"error": outcome["error"], "seconds": round(seconds, 2)})
            try:
                yield from job.sleep(seconds)
            except Stopped:
                job.run.stop.check()
                break
        snapshot.update(outcome)
        snapshot["uses"], snapshot["seconds"] = self.uses, snapshots.elapsed(snapshot)
        if effects:
            snapshot["effects"] = effects
            if paid := [effect for effect in effects if "usage" in effect]:
                snapshot["usage"] = total(effect["usage"] for effect in paid)
                snapshot["paid"] = total(effect["usage"] for effect in paid if effect["run"] == job.run.row.id)
        if self.parts:
            snapshots.absorb(job, snapshot, self.parts)
        return snapshot

    def _try(self) -> Steps[Snapshot]:
        job, outer, timeout = self.job, self.job.frame, self.node.spec.timeout
        if clock := Clock(job.run.runner, timeout, outer.stop) if timeout else None:
            job.frame = replace(outer, stop=clock.stop, clocks=(*outer.clocks, clock))
        try:
            value = yield from self._starts()
            return Snapshot(status="succeeded", output=job.run.values.pack(value))
        except Halt as halt:
            return snapshots.ended(job, halt.status, str(halt)) | Snapshot(final=True)
        except Rejected as rejected:
            return snapshots.ended(job, "rejected", str(rejected))
        except Skipped as skipped:
            return Snapshot(status="skipped", reason=job.run.catalog.secrets.scrub(str(skipped)))
        except Stopped:
            job.run.stop.check()
            if doubt := self.gateway.doubt():
                return snapshots.ended(job, "uncertain", f"it timed out. {doubt}")
            if clock and clock.expired:
                return snapshots.ended(job, "failed", f"it timed out after {timeout:g} s. Raise its `timeout`.")
            return snapshots.ended(job, "cancelled", "the node around it timed out")
        except (Exception, SystemExit) as error:
            job.run.stop.check()
            self.gateway.discard_cause()
            failure = snapshots.failure(job, error)
            if doubt := self.gateway.doubt():
                return failure | snapshots.ended(job, "uncertain", f"{failure['error']}\nBefore that, {doubt}")
            return failure
        finally:
            self._clean_up(clock)
            job.frame = outer

    def _starts(self) -> Steps[Json]:
        """Start the function until it gets to its end without having to wait."""
        while True:
            self.gateway.rewind()
            self.recall.rewind()
            self.uses = dict.fromkeys((f"secret {name}" for name in self.node.secrets), "")
            start = Start()
            try:
                value = self.caller(self, start).invoke(self.node.type, copy(self.request.params))
            except BaseException:
                if not start.interruption:
                    raise
            finally:
                start.ended = True
            # An interruption counts even if the function caught it with a bare `except`.
            if isinstance(start.interruption, Unwind):
                yield from start.interruption.steps
            elif start.interruption:
                raise start.interruption
            else:
                self.gateway.conclude()
                return value

    def _clean_up(self, clock: Clock | None) -> None:
        if clock:
            clock.hold(+1)
            clock.end()
        while self.cleanups:
            self.cleanups.pop()()
        self.waits.clear()
