"""Reading a run back: its events folded into a snapshot for each node."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import accumulate, chain, pairwise
from math import inf
from typing import TypedDict

from ..errors import UsageError
from ..paths import Steps, follow, natural, parent, split
from ..values import Json
from .content import Values
from .records import Answer, Effect, Packed, Snapshot, Status, Usage, last_real, reminder_of, total
from .runs import RunRow
from .store import Row, Store

_TOP = "path NOT GLOB '*[[#/]*' AND kind NOT GLOB 'effect*'"
_PAGE = 5000


class Start(TypedDict, total=False):
    """All that defined a run, as its first event has it. A resume's event repeats it, with its budget and user."""

    run_id: str
    user: str
    workflow: str
    file: str
    nodes: list[str]
    graph: Packed  # for each of them: its type, then the nodes that it waits for
    finished: int  # how many of them are over already, at a resume
    parent: str | None
    now: str
    inputs: Packed
    given: list[str]  # the inputs that are not defaults
    paths: list[str]  # typed as inputs, so readable wherever they are
    sources: Packed  # workflows and templates, by file
    code: dict[str, str]  # fingerprints, by use
    models: Packed
    budget: dict[str, float]
    plugins: dict[str, str]  # their versions
    secrets: list[str]  # their names
    no_cache: bool
    overrides: Packed
    rerun: Packed
    trigger: Json  # what fired it, if not a person
    version: str


@dataclass(frozen=True)
class Question:
    """What a waiting node asks of a person."""

    run_id: str
    workflow: str
    node: str
    key: str
    message: str
    content: Json
    editable: bool


class Record:
    """One run as the journal has it now. It reads inside a node only if that node is unfinished."""

    def __init__(self, store: Store, values: Values, run: RunRow) -> None:
        self.run, self.values, self.store = run, values, store
        self.nodes: dict[str, Snapshot] = {}
        self.unfinished: dict[str, Snapshot] = {}  # by path
        self.answers: dict[tuple[str, str], Answer] = {}
        self.notices: list[str] = []
        self.sources: dict[str, Packed] = {}
        self.end: Mapping[str, Packed] = {}
        self._starts: list[Start] = []
        self._fold(_without_ended_starts(event_rows(store, run, _TOP)))
        if self.unfinished:
            self._fold(_without_ended_work(store, run))
            self._assemble()
        if not self._starts:
            raise UsageError(f"run {run.id} was stopped before it recorded anything. Start a new run.")
        self.start = self._starts[0]
        self.budget = self._starts[-1]["budget"]

    def parts(self, snapshot: Snapshot) -> dict[str, Snapshot]:
        """Its items, rounds or inner nodes. Those of a snapshot that was reused or cached were so too."""
        parts: dict[str, Snapshot] = self.values.unshelve(snapshot.get("parts", {}))
        if snapshot.get("origin", "executed") == "executed" or snapshot.get("run") == self.run.id:
            return parts
        taken = Snapshot(origin=snapshot["origin"], reason=snapshot.get("reason", ""), paid=total([]))
        return {step: part | taken if "origin" in part else part for step, part in parts.items()}

    @cached_property
    def usage(self) -> Usage:
        """What this run has paid for. The run's row has it too, but up to a second late if the run did not end."""
        if self.end:
            return self.run.usage
        kinds = "kind IN ('effect_finished', 'effect_failed')"
        sql = f"SELECT json_extract(data, '$.usage') AS paid FROM events WHERE run = ? AND {kinds} AND paid NOT NULL"
        return total(json.loads(paid) for (paid,) in self.store.query(sql, [self.run.number]))

    @cached_property
    def questions(self) -> list[Question]:
        if self.run.status == "cancelled":
            return []
        return [
            question(self.run, path, effect, self.values)
            for path, snapshot in sorted(self.unfinished.items(), key=lambda entry: natural(entry[0]))
            for effect in snapshot.get("effects", ())
            if effect["kind"] == "question" and effect["state"] == "started"
        ]

    def owes_reminder(self, now: float) -> bool:
        return any(
            effect["kind"] == "question"
            and effect["state"] == "started"
            and effect.get("note", inf) <= now
            and not any(step.endswith(reminder_of(effect)) for step in self.parts(snapshot))
            for snapshot in self.unfinished.values()
            for effect in snapshot.get("effects", ())
        )

    def effects(self, kind: str) -> Iterator[tuple[str, Effect]]:
        """The effects of one kind that this run finished, with their nodes' paths."""
        for _, _, _, path, data, _ in event_rows(
            self.store, self.run, f"kind = 'effect_finished' AND json_extract(data, '$.kind') = '{kind}'"
        ):
            yield path, json.loads(data)

    def find(self, pattern: Steps) -> list[tuple[str, Snapshot]]:
        """Every node, item or round that a pattern names, with its path."""
        return list(self._find({f"/{name}": node for name, node in self.nodes.items()}, "", pattern))

    def _find(self, parts: Mapping[str, Snapshot], path: str, pattern: Steps) -> Iterator[tuple[str, Snapshot]]:
        for step, part in parts.items():
            if (rest := follow(pattern, step)) is not None:
                inner = (path + step).removeprefix("/")
                yield from self._find(self.parts(last_real(part)), inner, rest) if rest else [(inner, part)]

    def events(self) -> Iterator[dict[str, Json]]:
        return events(self.store, self.values, self.run)

    def _fold(self, rows: Iterable[Row]) -> None:
        self.notices.clear()
        self._starts.clear()
        self.unfinished.clear()
        self.nodes.clear()
        for _, _, kind, path, text, _ in rows:
            data = json.loads(text)
            if kind == "node_started":
                before = self.nodes.get(path, {})
                self.nodes[path] = self.unfinished[path] = data
                if "parts" in before:
                    data["parts"] = before["parts"]
            elif kind == "node_finished":
                self.nodes[path] = data
                self.unfinished.pop(path, None)
            elif kind.startswith("effect_") and path in self.unfinished:
                effects = self.unfinished[path].setdefault("effects", [])
                position = data.pop("position")
                # A read is recorded only once it is over, so with threads a later effect can be recorded first.
                effects += [Effect(kind="read", key="", state="discarded", run="")] * (position + 1 - len(effects))
                effects[position] = data
            elif kind == "answer":
                self.answers[path, data["key"]] = data["answer"]
            elif kind == "notice":
                self.notices.append(data["text"])
            elif kind == "source":
                self.sources[data["file"]] = data["text"]
            elif kind in ("run_started", "run_resumed"):
                self._starts.append(data)
                self.end = {}
            elif kind == "run_finished":
                self.end = data
            elif kind == "rollback_finished":
                writes = self.values.unpack(data["writes"])
                self.notices.append(f"{data['user']} rolled back files that this run wrote.")
                self._take_back(self.nodes, "", writes, {way for one in writes for way in accumulate(split(one))})

    def _take_back(
        self, parts: Mapping[str, Snapshot], prefix: str, writes: Mapping[str, list[str]], affected: set[str]
    ) -> None:
        """Forget the writes that were rolled back, and the ways to them, so that going on makes them again."""
        for step, snapshot in parts.items():
            if f"/{(path := prefix + step)}" not in affected:
                continue
            snapshot["rolled_back"] = True
            for effect in snapshot.get("effects", ()):
                if (is_write := effect["key"] in writes.get(path, ())) or effect["kind"] == "workflow":
                    effect["state"] = "discarded"
                if is_write:  # the next write must note what the file holds then
                    effect.pop("note", None)
                    effect.pop("result", None)
            if "parts" in snapshot:
                snapshot["parts"] = self.values.unshelve(snapshot["parts"])
                self._take_back(snapshot["parts"], path, writes, affected)

    def _assemble(self) -> None:
        """Hang each part under its unfinished parent, and say what became of what did not finish."""
        flat, self.nodes = self.nodes, {}
        parts = {path: dict(self.parts(snapshot)) for path, snapshot in self.unfinished.items()}
        for path, snapshot in flat.items():
            if not (holder := parent(path)):
                self.nodes[path] = snapshot
            elif holder in parts:
                parts[holder][path[len(holder) :]] = snapshot
        for path in sorted(self.unfinished, key=len, reverse=True):
            snapshot = self.unfinished[path]
            for effect in snapshot.get("effects", ()):
                if effect["state"] == "started" and (answer := self.answers.get((path, effect["key"]))):
                    effect.update({"state": "done", "result": answer})
            if parts[path]:
                snapshot["parts"] = dict(sorted(parts[path].items(), key=lambda entry: natural(entry[0])))
            snapshot["status"] = self._status(snapshot.get("effects", []), parts[path])
            own = (effect.get("usage") for effect in snapshot.get("effects", ()) if effect["run"] == self.run.id)
            snapshot["paid"] = total([*own, *(part.get("paid") for part in parts[path].values())])

    def _status(self, effects: list[Effect], parts: Mapping[str, Snapshot]) -> Status:
        status, inner = self.run.status, {part["status"] for part in parts.values()}
        open_effects = [effect for effect in effects if effect["state"] == "started"]
        if status != "running" and ("uncertain" in inner or any("irreversible" in one for one in open_effects)):
            return "uncertain"
        asks = "waiting" in inner or any(effect["kind"] == "question" for effect in open_effects)
        if asks and status != "cancelled" and not inner & {"running", "interrupted"}:
            return "waiting"
        return status if status in ("running", "cancelled", "waiting") else "interrupted"


def events(store: Store, values: Values, run: RunRow, after: int = 0) -> Iterator[dict[str, Json]]:
    """A run's events past a sequence number, with their values in full."""
    for seq, micros, kind, path, data, link in event_rows(store, run, "1", after):
        fields = json.loads(data)
        for repeated in ("parts", "effects", "earlier"):
            fields.pop(repeated, None)
        time = datetime.fromtimestamp(micros / 1e6, UTC).isoformat(timespec="microseconds")
        event = {"seq": seq, "time": time, "run_id": run.id, "kind": kind, "node": path or None}
        yield event | {"data": values.unpack(fields), "hash": link.hex()}


def _without_ended_starts(rows: Iterable[Row]) -> Iterator[Row]:
    """A node's start that its end follows at once says nothing that the end does not, and is not worth parsing."""
    for row, following in pairwise(chain(rows, [()])):
        if row[2] != "node_started" or following[2:4] != ("node_finished", row[3]):
            yield row


def _without_ended_work(store: Store, run: RunRow) -> Iterator[Row]:
    """All its events, but for the starts and effects that a later end of their node repeats."""
    sql = "SELECT path, max(seq) FROM events WHERE run = ? AND kind = 'node_finished' GROUP BY path"
    ends: dict[str, int] = dict(store.query(sql, [run.number]))
    for row in event_rows(store, run, "1"):
        if row[0] >= ends.get(row[3], 0) or not row[2].startswith(("node_started", "effect_")):
            yield row


def event_rows(store: Store, run: RunRow, where: str, seq: int = 0) -> Iterator[Row]:
    sql = f"SELECT seq, time, kind, path, data, hash FROM events WHERE run = ? AND seq > ? AND {where} ORDER BY seq"
    while True:
        yield from (page := store.query(f"{sql} LIMIT {_PAGE}", [run.number, seq]))
        if len(page) < _PAGE:
            return
        seq = page[-1][0]


def question(run: RunRow, path: str, effect: Effect, values: Values) -> Question:
    asked = values.unpack(effect["request"])
    return Question(run.id, run.workflow, path, effect["key"], asked["message"], asked["content"], "act" not in asked)
