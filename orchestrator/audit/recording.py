"""A finished run as plain data that needs no journal: what a replay runs against, and what an export holds."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from pydantic import Field

from ..errors import UsageError
from ..journal.content import Values
from ..journal.history import Record
from ..journal.records import WORKSPACE_KINDS, Effect, Snapshot, Status, reminder_of
from ..validation import Strict
from ..values import Json, plain
from ..workflow.overrides import Override

FORMAT = 1
WORDING = ("template ", "skill ")
_DEFINITIONS = (*WORDING, "function ", "module ", "plugin ")


class RecordedEffect(Strict):
    kind: str
    request: Json = None
    result: Json = None
    error: str | None = None
    prefix: str = ""  # of the nodes that it ran
    tokens: tuple[int, int] | None = None  # of the prompt and the reply
    optional: bool = False  # a clean run need not ask for it: it is of an earlier try, or a reminder


class RecordedNode(Strict):
    status: Status
    pinned: Literal["", "node", "call"] = ""
    uses: dict[str, str] = Field(default_factory=dict)
    inputs: Json = None
    effects: list[RecordedEffect] = Field(default_factory=list)
    output: Json = None
    error: str = ""

    @property
    def chats(self) -> list[RecordedEffect]:
        return [effect for effect in self.effects if effect.kind == "chat"]

    @property
    def is_leaf(self) -> bool:
        """Whether it did without models, other nodes, templates and skills, so that no edit of those can reach it."""
        reaches = any(effect.kind in ("chat", "workflow") for effect in self.effects)
        return not (reaches or any(use.startswith(WORDING) for use in self.uses))


class Recording(Strict):
    format: int
    assertions: list[str] = Field(default_factory=list, alias="assert")
    workflow: str
    file: str
    runs: list[str] = Field(min_length=1)  # its own id, then those of the runs that it reused results of
    now: str
    tolerated: list[str] | None = None  # the nodes whose failure did not stop the run
    inputs: dict[str, Json] = Field(default_factory=dict)
    overrides: list[tuple[str, str, Override]] = Field(default_factory=list)  # each with its file and node
    outputs: dict[str, Json] = Field(default_factory=dict)
    nodes: dict[str, RecordedNode]  # by path, each after what it depends on and before its parts
    sources: dict[str, str] = Field(default_factory=dict)  # only for naming the line that was edited


def recording_of(record: Record) -> Recording:
    run, start, values = record.run, record.start, record.values
    if run.status not in ("succeeded", "failed", "rejected") or record.unfinished:
        mend = "approve" if run.questions else "resume"
        raise UsageError(f"run {run.id} has not come to its end. Finish it first: orchestrator {mend} {run.id}")
    snapshots = dict(flattened({name: record.nodes[name] for name in start["nodes"] if name in record.nodes}, values))
    others = {snapshot["run"] for snapshot in snapshots.values() if "run" in snapshot} - {run.id}
    others |= {one["run"] for snapshot in snapshots.values() for one in snapshot.get("effects", ())} - {run.id, ""}
    inputs, overrides = values.unpack(start["inputs"]), values.unpack(start["overrides"])
    return Recording(
        format=FORMAT,
        workflow=run.workflow,
        file=start["file"],
        runs=[run.id, *sorted(others)],
        now=start["now"],
        tolerated=tolerated(snapshots) if any(one["status"] == "failed" for one in snapshots.values()) else None,
        inputs={name: inputs[name] for name in start["given"]},
        overrides=[
            (file, node, Override(**overrides[position]))
            for file, node, position in sorted(values.unpack(start["rerun"])["checked"], key=lambda place: place[2])
        ],
        outputs=values.unpack(record.end.get("outputs", {})),
        nodes={path: recorded_node(snapshot, values) for path, snapshot in snapshots.items()},
        sources=dict(sorted((values.unpack(start["sources"]) | values.unpack(record.sources)).items())),
    )


def flattened(parts: Mapping[str, Snapshot], values: Values, path: str = "") -> Iterator[tuple[str, Snapshot]]:
    for step, snapshot in parts.items():
        yield path + step, snapshot
        yield from flattened(values.unshelve(snapshot.get("parts", {})), values, path + step)


def tolerated(snapshots: Mapping[str, Snapshot]) -> list[str]:
    return [path for path, snapshot in snapshots.items() if "tolerated" in snapshot and "call" not in snapshot]


def recorded_node(snapshot: Snapshot, values: Values) -> RecordedNode:
    is_sum = "parts" in snapshot and "effects" not in snapshot  # of its items or rounds
    uses = {} if is_sum else snapshot.get("uses", {})
    return RecordedNode(
        status=snapshot["status"],
        pinned="" if "pinned" not in snapshot else "call" if "call" in snapshot else "node",
        uses={use: uses[use] for use in sorted(uses) if use.startswith(_DEFINITIONS)},
        inputs=None if is_sum else values.unpack(snapshot.get("inputs")),
        effects=list(_effects(snapshot, values)),
        output=None if is_sum else values.unpack(snapshot.get("output")),
        error=snapshot.get("error") or (snapshot.get("reason", "") if snapshot["status"] == "skipped" else ""),
    )


def _effects(snapshot: Snapshot, values: Values) -> Iterator[RecordedEffect]:
    """Of the tries of one request only the last counts, in the place of the first."""
    effects = snapshot.get("effects", [])
    latest = {effect["key"]: (at, effect) for at, effect in enumerate(effects)}
    unfinished = [at for at, effect in enumerate(effects) if effect["state"] != "done"]
    # An error that the node caught, or ended with, is part of its one try.
    is_one_try = all(effects[at]["state"] == "failed" and latest[effects[at]["key"]][0] == at for at in unfinished)
    last_try = -1 if is_one_try else unfinished[-1]
    questions = [effect for effect in effects if effect["kind"] == "question"]
    reminders = set(map(reminder_of, questions))
    for at, effect in latest.values():
        kind, request = effect["kind"], values.unpack(effect.get("request"))
        if (
            kind in ("note", *WORKSPACE_KINDS)
            or not effect.keys() & {"result", "error"}
            or (kind == "question" and "act" in request)
        ):
            continue
        is_reminder = kind == "workflow" and any(call.get("name") in reminders for call in request.get("calls", ()))
        is_carried = kind == "question" and effect["run"] != snapshot.get("run")
        yield RecordedEffect(
            kind=kind,
            request=request,
            result=None if kind == "workflow" else values.unpack(effect.get("result")),
            error=effect.get("error"),
            prefix=effect["note"] if kind == "workflow" else "",
            tokens=_tokens(effect),
            optional=at <= last_try or is_reminder or is_carried,
        )


def _tokens(effect: Effect) -> tuple[int, int] | None:
    return (effect["usage"]["prompt_tokens"], effect["usage"]["completion_tokens"]) if "usage" in effect else None


class Portable:
    """Rewrites what belongs to one machine or one run, so that values can be shared and compared."""

    def __init__(self, root: Path, runs: list[str] | None = None, scrub: Callable[[str], str] = str) -> None:
        self._scrub = scrub
        self._names = dict.fromkeys(runs or (), "<run>")
        for folder, name in ((Path.home(), "~"), (Path.home().resolve(), "~"), (root, "<project>")):
            if folder != folder.parent:
                spellings = (str(folder), folder.as_posix(), str(folder).replace("\\", "\\\\"))
                self._names |= dict.fromkeys(spellings, name)
        longest_first = sorted(self._names, key=len, reverse=True)
        # A folder must not be the end of a longer path or the start of a longer name.
        # It may follow JSON's "\n", or a terminal's colour code.
        bounded = r"(?:(?<![\w.~-])|(?<=\\[nt])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)){}(?![\w-])"
        self._pattern = re.compile(
            "|".join((r"{}" if one in (runs or ()) else bounded).format(re.escape(one)) for one in longest_first),
            re.ASCII,
        )

    def text(self, text: str) -> str:
        text = self._scrub(text)
        if not any(name in text for name in self._names):
            return text
        return self._pattern.sub(lambda found: self._names[found[0]], text)

    def __call__(self, value: Json) -> Json:
        return plain(value, self.text)
