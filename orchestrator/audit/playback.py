"""The engine's execution and gateway, with a recording as the answer to "is it recorded already?"."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn

from ..engine.caller import Caller
from ..engine.execution import Execution
from ..engine.gateway import Gateway, Intent, Nature
from ..engine.job import Halt, Job
from ..engine.request import Request
from ..engine.runner import Steps
from ..errors import NodeError
from ..journal.records import Effect, Packed, Snapshot
from ..paths import parent
from ..plugins.context import Rejected, Skipped
from ..values import Json, copy, dumps, preview
from ..workflow.graph import Node
from .divergence import Divergence, between, located
from .recording import WORDING, Portable, RecordedEffect, RecordedNode, Recording

# What a node learns through these is not recorded, and differs from one machine to the next.
_UNRECORDED = ("permit", "secret", "storage")
_ON_DISK = ("open_workspace", "watch", "record_changes", "close_workspace")  # so a replay does without
_NO_RESULT = "this call is not in the recording, so it has no result here."


@dataclass
class Tape:
    """One replay's recording, and what has been found against it."""

    recording: Recording
    portable: Portable
    scratch: Path  # stands in for every folder that a node is pointed to
    live: bool
    divergences: dict[str, Divergence] = field(default_factory=dict)
    _aliases: dict[str, str] = field(default_factory=dict)

    def identity(self, value: Json) -> str:
        return json.dumps(self.portable(value), sort_keys=True)

    def place(self, path: str) -> str:
        """A path as the recording has it."""
        if not (path and self._aliases):
            return path
        return self._aliases.get(path) or self.place(holder := parent(path)) + path[len(holder) :]

    def align(self, path: str, inputs: Json) -> None:
        """A live model may make a recorded call at another step, or more often. No other call has a result."""
        holder, wanted, taken = self.place(parent(path)), self.identity(inputs), set(self._aliases.copy().values())
        same = [
            other
            for other, node in self.recording.nodes.items()
            if other.startswith(holder) and parent(other) == holder and self.identity(node.inputs) == wanted
        ]
        self._aliases[path] = next((other for other in same if other not in taken), same[-1] if same else "?")

    def is_left_out(self, path: str) -> bool:
        """Whether `rerun --only` did not run it."""
        while path and path not in self.recording.nodes:
            path = parent(path)
        return bool(path) and (node := self.recording.nodes[path]).status == "not_run" and node.inputs is None


class _AsRecorded(Halt):
    """Ends a node's function, so that the node ends as it did in the recording."""

    def __init__(self) -> None:
        super().__init__("failed", "")


class PlaybackCaller(Caller):
    execution: "Playback"

    def request(self, operation: str, arguments: Mapping[str, Json], perform: Callable[[], Json] | None = None) -> Json:
        playback = self.execution
        if operation in _UNRECORDED and playback.recorded and playback.recorded.is_leaf:
            raise _AsRecorded
        if operation == "permit" and not arguments["kind"].startswith("fs."):
            return arguments["target"]
        if operation in ("permit", "storage"):
            return str(playback.tape.scratch)
        if operation == "shell":  # past the search for the program and its folder
            return self.gateway.perform(Intent("shell", Nature.READ, dict(arguments), lambda _: None))
        return None if operation in _ON_DISK else super().request(operation, arguments, perform)


class Playback(Execution):
    """It has one try and no timeout: the recording holds the try that counted."""

    caller = PlaybackCaller

    def __init__(
        self,
        tape: Tape,
        job: Job,
        node: Node,
        request: Request,
        snapshot: Snapshot,
        effects: Iterable[Effect],
        *,
        continues: bool,
    ) -> None:
        once = replace(node, spec=node.spec.model_copy(update={"retry": 0, "timeout": None}))
        super().__init__(job, once, request, snapshot, effects, continues=continues)
        self.tape, self.inputs = tape, job.run.values.unpack(request.inputs)
        if tape.live and node.is_call:
            tape.align(job.path, self.inputs)
        self.recorded = tape.recording.nodes.get(tape.place(job.path))
        self.gateway = self._answers = _Answers(self)

    def diverge(self, divergence: Divergence, uses: Iterable[str] = ()) -> NoReturn:
        names = [use.removeprefix("template ") for use in (*uses, *self.uses) if use.startswith("template ")]
        today = self.tape.portable(self.job.run.catalog.sources.texts.copy())
        then = self.tape.portable(self.tape.recording.sources)
        found = located(divergence, today, then, {f"prompt_templates/{name}" for name in names})
        self.tape.divergences.setdefault(self.job.path, found)
        raise Halt("failed", "it diverges from the recording")

    def compare(self, message: str, expected: Json, recorded: Json, step: int | None = None) -> None:
        portable = self.tape.portable
        if not self.tape.live and (
            found := between(self.job.path, message, portable(expected), portable(recorded), step)
        ):
            self.diverge(found)

    def _starts(self) -> Steps[Json]:
        node, recorded = self.node, self.recorded
        if self.tape.is_left_out(self.job.path):
            raise Halt("not_run", "the recorded run left it out")
        # Any other type's code may reach the world by itself.
        is_safe = node.spec.pure or node.type.cooperative or (node.type.effects == "reads" and self._is_built_in())
        if not is_safe or (recorded and (recorded.pinned or (node.secrets and recorded.is_leaf))):
            return self._as_recorded()
        try:
            value = yield from super()._starts()
        except _AsRecorded:
            return self._as_recorded()
        except Exception:
            if recorded and recorded.status in ("failed", "uncertain") and not self.tape.live:
                self._answers.require_all_asked()
                self._end_as(recorded)
            raise
        self._answers.require_all_asked()
        if recorded and recorded.status == "succeeded":
            self.compare("its value differs", value, recorded.output)
        return value

    def _is_built_in(self) -> bool:
        return self.job.run.catalog.registry.owner("node type", self.node.type.name).permissions is None

    def _as_recorded(self) -> Json:
        job, recorded = self.job, self.recorded
        if not recorded or recorded.inputs is None:
            if self.tape.live:
                raise NodeError(_NO_RESULT)
            self.diverge(Divergence(job.path, "it is executed now, but the recording has no value for it"))
        self.compare("its parameters differ", self.inputs, recorded.inputs)
        for use in job.run.catalog.uses.changed(recorded.uses) if not self.gateway.effects else ():
            message = f"{use} changed, but its node is not `pure`, so its code is not run"
            if use.startswith(WORDING) and not self.tape.live:
                self.diverge(Divergence(job.path, message), [use])
            job.run.notice(f"{message}.")  # with no path, so that it is said once for all items and calls
        value = self._end_as(recorded)
        self.snapshot["origin"] = "reused"
        return value

    def _end_as(self, recorded: RecordedNode) -> Json:
        match recorded.status:
            case "succeeded":
                return copy(recorded.output)
            case "failed":
                raise NodeError(recorded.error)
            case "skipped":
                raise Skipped(recorded.error)
            case "rejected":
                raise Rejected(recorded.error)
            case status:
                raise Halt(status, recorded.error)


class _Answers(Gateway):
    """Performs nothing but the running of other nodes and, if the replay is live, model calls."""

    def __init__(self, playback: Playback) -> None:
        super().__init__(playback.job, (), continues=False)
        self._playback, self._tape = playback, playback.tape
        self._recorded = playback.recorded.effects if playback.recorded else []
        self._unasked = dict(enumerate(self._recorded))
        self._given: dict[str, RecordedEffect | None] = {}  # by key, for the function's later starts
        self._by_request: defaultdict[str, list[int]] = defaultdict(list)
        for position, effect in enumerate(self._recorded):
            self._by_request[self._tape.identity([effect.kind, effect.request])].append(position)

    def require_all_asked(self) -> None:
        for effect in () if self._tape.live else self._unasked.values():
            if not effect.optional:
                message = f"it no longer asks for a recorded effect ({effect.kind})"
                self._playback.diverge(
                    Divergence(self.job.path, message, self._step(0), recorded=_gist(effect.request))
                )

    def _anew(self, intent: Intent, key: str, request: Packed) -> Json:
        kind, asked, live = intent.kind, self.job.run.values.unpack(request), self._tape.live
        if kind == "note" or (live and kind == "chat"):
            return super()._anew(intent, key, request)
        if key not in self._given:
            self._given[key] = self._take(kind, asked)
        found = self._given[key]
        if kind == "workflow":
            prefix = found and not (live and "calls" in asked) and found.prefix
            return super()._anew(replace(intent, note=lambda _: prefix) if prefix else intent, key, request)
        if not found:
            return super()._anew(intent, key, request) if live and kind == "embed" else self._miss(kind, asked)

        def answer(effect: Effect) -> Json:
            if found.error is not None:
                raise NodeError(found.error)
            return found.result

        return super()._anew(Intent(kind, Nature.READ, intent.request, answer), key, request)

    def _take(self, kind: str, request: Json) -> RecordedEffect | None:
        same = self._by_request.get(self._tape.identity([kind, request]), [])
        if (position := next((one for one in same if one in self._unasked), None)) is not None:
            return self._unasked.pop(position)
        # Nodes that run inside it are compared one by one. After a live model's reply, any request may differ.
        is_loose = self._tape.live and kind != "embed" and not self._playback.node.is_call
        if (kind == "workflow" or is_loose) and (position := self._next(kind)) is not None:
            return self._unasked.pop(position)
        return (
            next((effect for effect in self._recorded if effect.kind == kind), None)
            if is_loose and kind != "workflow"
            else None
        )

    def _next(self, kind: str) -> int | None:
        unasked = [position for position, effect in self._unasked.items() if effect.kind == kind]
        return min(unasked, key=lambda position: self._recorded[position].optional, default=None)

    def _miss(self, kind: str, request: Json) -> NoReturn:
        playback, step = self._playback, self._step(kind == "chat")
        if self._tape.live:
            raise NodeError(_NO_RESULT)
        if (position := self._next(kind)) is not None:
            what = "the request to the model" if kind == "chat" else f"its {kind} request"
            playback.compare(f"{what} differs", request, self._recorded[position].request, step)
        if (recorded := playback.recorded) and recorded.status in ("failed", "uncertain", "cancelled", "rejected"):
            is_mended = playback.node.spec.pure and any(self.job.run.catalog.uses.changed(recorded.uses))
            if not is_mended:
                raise _AsRecorded  # it got no further: a refusal, a timeout, or a doubt
        message = f"it asks for an effect ({kind}) that is not in the recording"
        playback.diverge(Divergence(self.job.path, message, step, expected=_gist(request)))

    def _step(self, more: int) -> int | None:
        return sum(effect["kind"] == "chat" for effect in self.effects) + more or None


def _gist(request: Json) -> str:
    is_chat = isinstance(request, dict) and request.get("messages")
    return preview(request["messages"][-1].get("content") if is_chat else dumps(request), 150)
