"""Executing a node again from one of its steps. A step is a model call, with the effects up to the next one."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from ..errors import shell_word
from ..journal import acts
from ..journal.records import CHANGE, WATCH, Effect, Packed, Snapshot
from ..paths import node_of
from ..values import Json, copy, plain
from ..workflow.graph import Node
from . import snapshots
from .execution import Execution
from .gateway import Gateway, Intent, Nature
from .job import Halt, Job
from .planner import Fork
from .request import Request

FORKED = "forked after step"  # how the reason of a fork starts


def replies(snapshot: Snapshot) -> list[Effect]:
    return [effect for effect in snapshot.get("effects", ()) if effect["kind"] == "chat" and effect["state"] == "done"]


class Forked(Execution):
    def __init__(
        self, job: Job, node: Node, request: Request, snapshot: Snapshot, effects: Iterable[Effect], *, continues: bool
    ) -> None:
        super().__init__(job, node, request, snapshot, effects, continues=continues)
        fork, job.directive = job.directive.fork, replace(job.directive, fork=None)  # not for the nodes inside it
        assert fork and job.past
        self.gateway = _Keeping(job, effects, fork, job.past, self.parts)
        snapshot["keeps"] = "never"  # its parameters alone would not have given this value
        past, dropped = job.past.get("effects", []), replies(job.past)[fork.step :]
        cut = next((at for at, effect in enumerate(past) if dropped and effect is dropped[0]), len(past))
        self.sides = past[:cut], past[cut:]  # the recorded effects that it keeps, and those that it drops


class _Keeping(Gateway):
    """Replies are kept by their order, since a changed parameter changes their requests; other effects by request."""

    def __init__(
        self, job: Job, effects: Iterable[Effect], fork: Fork, past: Snapshot, parts: dict[str, Snapshot]
    ) -> None:
        super().__init__(job, effects, continues=False)
        self._fork, self._parts, self._past_parts, self._replies = fork, parts, job.parts(past), replies(past)
        # A rollback discards all of a node's calls, but only those whose own writes it undid have to be made again.
        undone = {step.partition("/")[0] + "/" for step, part in self._past_parts.items() if "rolled_back" in part}
        self._past = {
            effect["key"]: effect | Effect(state="done")
            for effect in past.get("effects", ())
            if effect["state"] == "done"
            or (effect["kind"] == "workflow" and "result" in effect and effect["note"] not in undone)
        }
        self._is_altered = False  # a call since the workspace was last scanned was made anew

    def rewind(self) -> None:
        super().rewind()
        self._step = 0

    def bookmark(self) -> Callable[[], None]:
        skip_effects, step = super().bookmark(), self._step

        def skip() -> None:
            skip_effects()
            self._step = step

        return skip

    def perform(self, intent: Intent) -> Json:
        if intent.kind == "chat":
            self._step += 1
            if self._step == self._fork.step + 1:
                self._require_replaced()
        return super().perform(intent)

    def conclude(self) -> None:
        self._require_replaced()
        super().conclude()

    def _anew(self, intent: Intent, key: str, request: Packed) -> Json:
        kept = None
        if self._step <= self._fork.step and key not in self._latest:
            kept = self._replies[self._step - 1] if intent.kind == "chat" else self._past.get(key)
        if intent.kind == WATCH:  # always made, since it is not yet known whether the call after it is kept
            kept, self._is_altered = None, False
        if not kept or (intent.kind == CHANGE and self._is_altered):
            self._is_altered |= intent.kind == "workflow"
            return super()._anew(intent, key, request)
        effect = kept | Effect(key=key, request=request)
        if intent.kind == "workflow":
            self._keep_parts(intent, effect)
        position = self._begin(effect, Nature.READ)
        run, path = self.job.run, self.job.path
        acted = [acts.add(run.row, node_of(path), path, key)] if "irreversible" in effect else []
        self._record("effect_kept", position, Effect(), *acted)
        self._met[position] = intent
        return copy(run.values.unpack(effect["result"]))

    def _keep_parts(self, intent: Intent, effect: Effect) -> None:
        assert intent.note
        job, before = self.job, effect["note"]
        effect["note"] = prefix = intent.note(effect)
        names = [step.removeprefix(before) for step in self._past_parts if step.startswith(before)]
        for position, name in enumerate(names):
            part = snapshots.reused(self._past_parts[before + name], "before the fork")
            if "calls" in intent.request and self._is_chosen(name, part):
                part = self._replaced(part)
                outcomes = copy(job.run.values.unpack(effect["result"]))
                outcomes[position] = {"value": job.run.values.unpack(part["output"]), "error": None}
                effect["result"] = job.run.values.pack(outcomes)
            self._parts[prefix + name] = part
            job.run.emit("node_finished", job.path + prefix + name, part)

    def _is_chosen(self, name: str, part: Snapshot) -> bool:
        fork = self._fork
        is_question = any(effect["kind"] == "question" for effect in part.get("effects", ())[-1:])
        if not fork.result or self._step != fork.step or is_question or fork.call not in ("", name):
            return False
        if self._has_replaced and not fork.call:
            example = "--pin " + shell_word(f"{self.job.path}@{fork.step}/{name}=FILE")
            raise Halt("failed", f"step {fork.step} made several calls. Name the one to replace, as in {example}")
        return not self._has_replaced

    def _replaced(self, part: Snapshot) -> Snapshot:
        run, pin = self.job.run, self._fork.result
        assert pin
        value, recorded = plain(pin.value, run.catalog.secrets.scrub), run.values.unpack(part.get("output"))
        if isinstance(value, str) and isinstance(recorded, dict) and "text" in recorded:
            value = recorded | {"text": value}
        made = Snapshot(status="succeeded", call=True, pinned=pin.file, output=run.values.pack(value))
        made["digest"], made["inputs"], made["uses"] = part["digest"], part["inputs"], part.get("uses", {})
        return snapshots.reused(snapshots.opened(self.job) | made, "")

    @property
    def _has_replaced(self) -> bool:
        return any("pinned" in part and part["run"] == self.job.run.row.id for part in self._parts.values())

    def _require_replaced(self) -> None:
        if self._fork.result and not self._has_replaced:
            what = f'call "{self._fork.call}"' if self._fork.call else "call"
            hint = f"See its steps with: orchestrator replay {self.job.run.row.parent} --step"
            raise Halt("failed", f"step {self._fork.step} has no {what} whose result could be replaced. {hint}")
