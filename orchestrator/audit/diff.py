"""Two runs, node by node, and the first cause of their difference."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypedDict

from ..collector import rare_collections
from ..engine.fork import FORKED
from ..engine.planner import match_items
from ..errors import UsageError
from ..journal import runs
from ..journal.content import Values
from ..journal.history import Record
from ..journal.records import WORKSPACE_KINDS, Origin, Snapshot, Status, Usage
from ..journal.store import Store
from ..results import run_result, run_summary
from ..values import Json, digest, dumps
from .agents import noted_steps
from .changes import Change, changed_lines, changes

_MANY_FILES = ("files ", "listing ")
_COMPARED = ("run", "started", "status", "inputs", "output", "error", "uses", "effects", "parts", "rolled_back")


class Use(TypedDict):
    """A template, model, skill, piece of code or file that shaped a node, with its two versions."""

    name: str
    a: str | None
    b: str | None
    lines: list[str]
    settings: list[Change]  # of a model


class Side(TypedDict):
    node: str
    status: Status
    origin: Origin | None
    usage: Usage | None  # what it cost to make, in whichever run
    seconds: float | None


class NodeDiff(TypedDict):
    node: str
    changed: bool
    a: Side | None
    b: Side | None
    params: list[Change]
    uses: list[Use]
    output: list[Change]
    trajectory: list[str]


class Cause(TypedDict):
    node: str | None
    reason: str


class Diff(TypedDict):
    a: dict[str, Json]
    b: dict[str, Json]
    cause: Cause | None
    inputs: list[Change]
    outputs: list[Change]
    nodes: list[NodeDiff]  # each followed by its items, rounds or inner nodes


@rare_collections
def diff(root: Path, a: str | None = None, b: str | None = None) -> Diff:
    """Given one run or none (the latest), the other is its parent, or else the run of its workflow before it."""
    with Store(root) as store:
        new = runs.find(store, b or a)
        if b:
            old = runs.find(store, a)
        else:
            earlier = f"workflow = ? AND number < ? AND {runs.RECORDED}"
            found = runs.select(store, "id = ?", [new.parent]) or runs.select(
                store, earlier, [new.workflow, new.number], 1
            )
            if not found:
                raise UsageError(f"{new.workflow} has no run before {new.id}. Name two runs: orchestrator diff A B")
            old = found[0]
        values = Values(store)
        return _Comparison(store, Record(store, values, old), Record(store, values, new)).whole()


@dataclass(frozen=True)
class _Part:
    record: Record
    path: str
    snapshot: Snapshot

    def parts(self, *, calls: bool = False) -> dict[str, "_Part"]:
        found = self.record.parts(self.snapshot).items()
        return {step: _Part(self.record, self.path + step, one) for step, one in found if ("call" in one) is calls}

    def side(self) -> Side:
        one = self.snapshot
        usage, seconds = one.get("usage"), one.get("seconds")
        return Side(node=self.path, status=one["status"], origin=one.get("origin"), usage=usage, seconds=seconds)

    @property
    def outcome(self) -> str:
        return dumps([self.snapshot["status"], self.snapshot.get("output")])

    @property
    def pinned_calls(self) -> set[tuple[str, str]]:
        """The name and file of each that a fork replaced."""
        calls = self.parts(calls=True).items()
        return {(step.rpartition("/")[2], one.snapshot["pinned"]) for step, one in calls if "pinned" in one.snapshot}

    def trajectory(self) -> Iterator[str]:
        """An agent's steps, or any other node's effects. Nothing in it differs between runs by chance."""
        latest = {one["key"]: one for one in self.snapshot.get("effects", ())}.values()
        effects = [one for one in latest if one["state"] != "discarded" or "rolled_back" in self.snapshot]
        if steps := noted_steps(self.snapshot, self.record.values):
            yield from (_attempt(attempt) for step in steps for attempt in step.get("attempts", ()))
            return
        for effect in effects:
            request = self.record.values.unpack(effect["request"])
            named = (request.get(key) for key in ("path", "url", "model")) if isinstance(request, dict) else ()
            subject = effect.get("summary") or next(filter(None, named), "")
            yield f"{effect['kind']} {subject}".strip() + f" ({effect['state']})" * (
                effect["state"] in ("failed", "started")
            )
        for step, call in self.parts(calls=True).items():
            yield from (f"{step}: {line}" for line in call.trajectory())


class _Comparison:
    def __init__(self, store: Store, a: Record, b: Record) -> None:
        self._a, self._b, self._values = a, b, a.values
        self._record = cache(lambda run: Record(store, a.values, row) if (row := runs.get(store, run)) else None)
        self._nodes: list[NodeDiff] = []
        self._cause: tuple[bool, Cause] | None = None  # and whether that node's result differs
        self._first, self._second = run_result(a), run_result(b)
        self._inputs = list(changes(self._first.inputs, self._second.inputs))

    def whole(self) -> Diff:
        def top(record: Record) -> dict[str, _Part]:
            absent = Snapshot(status="not_run")
            return {name: _Part(record, name, record.nodes.get(name, absent)) for name in record.start["nodes"]}

        self._compare_all(top(self._a), top(self._b), are_items=False)
        outputs = list(changes(self._first.outputs, self._second.outputs))
        cause = self._cause[1] if self._cause else None
        if not cause and outputs:
            cause = Cause(node=None, reason="the workflow's outputs differ, though no node does" + self._behind())
        a, b = (run_summary(record.run).to_json() | {"usage": record.usage} for record in (self._a, self._b))
        return Diff(a=a, b=b, cause=cause, inputs=self._inputs, outputs=outputs, nodes=self._nodes)

    def _compare_all(self, old: Mapping[str, _Part], new: Mapping[str, _Part], *, are_items: bool) -> None:
        matches = {step: old[step] for step in new if step in old}
        if are_items:
            by_snapshot = {id(part.snapshot): part for part in old.values()}
            digests = {step: part.snapshot.get("digest") for step, part in new.items()}
            matched = match_items({step: part.snapshot for step, part in old.items()}, digests)
            matches = {step: by_snapshot[id(snapshot)] for step, snapshot in matched.items()}
        for step, part in new.items():
            if step in matches:
                self._compare(matches[step], part)
            else:
                self._lone(part, None, part.side())
        taken = {part.path for part in matches.values()}
        for part in old.values():
            if part.path not in taken:
                self._lone(part, part.side(), None)

    def _lone(self, part: _Part, a: Side | None, b: Side | None) -> None:
        self._nodes.append(
            NodeDiff(node=part.path, changed=True, a=a, b=b, params=[], uses=[], output=[], trajectory=[])
        )
        # A node that is new matters only through those that use it; an item or a round is a part of a result.
        is_part = not re.search(r"(^|/)\w+$", part.path)
        self._blame(part.path, f"it is only in run {part.record.run.id}" + self._behind() * is_part, is_part)

    def _compare(self, a: _Part, b: _Part) -> None:
        old, new, unpack = a.snapshot, b.snapshot, self._values.unpack
        node = NodeDiff(
            node=b.path, changed=False, a=a.side(), b=b.side(), params=[], uses=[], output=[], trajectory=[]
        )
        self._nodes.append(node)
        if "parts" not in new and all(old.get(key) == new.get(key) for key in _COMPARED):
            return  # one was reused from the other, as most items of a large rerun are
        inner, differs = (a.parts(), b.parts()), a.outcome != b.outcome
        if "digest" in old and "digest" in new:
            node["params"] += changes(unpack(old.get("inputs")), unpack(new.get("inputs")))
        if all(inner):
            if node["params"]:
                self._blame(b.path, self._reason(node, a, b), differs)
            position = len(self._nodes)
            self._compare_all(*inner, are_items="items" in new)
            node["changed"] = any(part["changed"] for part in self._nodes[position:])
        else:
            if "uses" in old and "uses" in new:
                node["uses"] += self._uses(a, b)
                node["trajectory"] = changed_lines(list(a.trajectory()), list(b.trajectory()))
            if differs and "output" in old and "output" in new:
                node["output"] += changes(unpack(old["output"]), unpack(new["output"]), "output")
            node["output"] += changes(old.get("error"), new.get("error"), "error")
        if differs or node["params"] or node["uses"] or node["trajectory"] or node["output"]:
            node["changed"] = True
            self._blame(b.path, self._reason(node, a, b), differs)

    def _blame(self, path: str, reason: str, differs: bool) -> None:
        """Nodes come in the order of their dependencies, so nothing before the first other result explains it."""
        if not self._cause or (differs and not self._cause[0]):
            self._cause = differs, Cause(node=path, reason=reason)

    def _reason(self, node: NodeDiff, a: _Part, b: _Part) -> str:
        old, new = a.snapshot, b.snapshot
        if old.get("pinned") != new.get("pinned") or ("pinned" in new and a.outcome != b.outcome):
            return f"its value was pinned to {new.get('pinned') or old['pinned']}"
        uses, names = node["uses"], [change["name"] for change in node["params"]]
        is_fork = new.get("reason", "").startswith(FORKED) and new.get("run") != old.get("run")
        if not names and (pins := b.pinned_calls - a.pinned_calls if is_fork else a.pinned_calls ^ b.pinned_calls):
            return "the result of its call {} was pinned to {}".format(*min(pins))
        reasons = [_use_reason(use) for use in uses if (use["a"] and use["b"]) or not (names or is_fork)][:3]
        if names:
            listed = f"{', '.join(names[:3])}{', ...' * (len(names) > 3)}"
            reasons.insert(0, f"parameter{'s' * (len(names) > 1)} {listed} changed{self._behind()}")
        if reasons := reasons + ([f"it was {new['reason']}"] if is_fork else []):
            return "; ".join(reasons)
        if old["status"] != new["status"]:
            why = new.get("error") or old.get("error") or new.get("reason") or old.get("reason") or ""
            return f"it went from {old['status']} to {new['status']}" + f": {why}".partition("\n")[0] * bool(why)
        if "items" in new:
            return "its items differ in number or order" + self._behind()
        return f"nothing that shapes it changed, but {self._first_other_answer(a, b)}"

    def _first_other_answer(self, a: _Part, b: _Part) -> str:
        for old, new in zip(a.snapshot.get("effects", ()), b.snapshot.get("effects", ()), strict=False):
            if new["kind"] not in WORKSPACE_KINDS and dumps(old.get("result")) != dumps(new.get("result")):
                sources = {"chat": "the model", "question": "a person", "http": "the server", "workflow": "a call"}
                source = sources.get(new["kind"], f"its {new['kind']} effect")
                return f"{source} gave another answer"
        return "it gave another result"

    def _behind(self) -> str:
        """What differs between the runs themselves, and so may lie behind a node's parameters."""
        found = [f"input {change['name']}" for change in self._inputs[:3]]
        a, b = self._a.start, self._b.start
        found += ["--set"] * (a["overrides"] != b["overrides"])
        texts = [self._sources(record).get(record.start["file"], "") for record in (self._a, self._b)]
        found += [b["file"]] * (texts[0] != texts[1])
        if not found:
            found += ["the run's clock"] * (a["now"] != b["now"] and "run.now" in texts[1])
            found += ["the run's id"] * (a["run_id"] != b["run_id"] and "run.id" in texts[1])
        return f" (the runs differ in {', '.join(found)})" if found else ""

    def _uses(self, a: _Part, b: _Part) -> Iterator[Use]:
        old, new = a.snapshot["uses"], b.snapshot["uses"]
        is_cut_short = "failed" in (a.snapshot["status"], b.snapshot["status"])
        names = old.keys() & new.keys() if is_cut_short else old.keys() | new.keys()
        old, new = (_with_files_as_one({name: one[name] for name in one if name in names}) for one in (old, new))
        for name in old | new:
            kind, _, subject = name.partition(" ")
            if (old.get(name) or None) == (new.get(name) or None):
                continue
            use = Use(name=name, a=old.get(name), b=new.get(name), lines=[], settings=[])
            # What is reused or cached was shaped by the files of the run that executed it.
            first, second = (self._record(part.snapshot.get("run")) for part in (a, b))
            if first and second and kind == "model":
                models = (self._values.unpack(record.start["models"]).get(subject) for record in (first, second))
                use["settings"] += changes(*models)
            elif first and second and use["a"] and use["b"]:
                use["lines"] += self._source_lines(kind, subject, self._sources(first), self._sources(second))
            yield use

    def _sources(self, record: Record) -> dict[str, str]:
        return dict(self._values.unpack(record.start["sources"]) | self._values.unpack(record.sources))

    def _source_lines(self, kind: str, name: str, old: dict[str, str], new: dict[str, str]) -> Iterator[str]:
        for file in old | new:
            is_of_skill = kind == "skill" and f"/{name}/" in file and not file.endswith("*")
            if is_of_skill or (kind == "template" and file == f"prompt_templates/{name}"):
                lines = changed_lines(old.get(file, "").splitlines(), new.get(file, "").splitlines())
                yield from (f"{line} {file}" if line.startswith("@@") else line for line in lines)


def _with_files_as_one(uses: dict[str, str]) -> dict[str, str]:
    files = sorted(uses.pop(name) for name in list(uses) if name.startswith(_MANY_FILES))
    return uses | {"the files that it reads": digest(files)[:16]} if files else uses


def _attempt(attempt: Mapping[str, Json]) -> str:
    if attempt["tool"] == "reply" and "error" not in attempt:
        return "reply"
    ending = f"refused by {attempt['refused_by']}" if "refused_by" in attempt else "failed" * ("error" in attempt)
    return f"{attempt['tool']}({dumps(attempt['arguments'])}) -> {ending or dumps(attempt.get('result'))}"


def _use_reason(use: Use) -> str:
    name, a, b = use["name"], use["a"], use["b"]
    if not (a and b):
        return f"{name} is {'new' if b else 'no longer used'}"
    if use["settings"]:
        return f"{name} changed in {', '.join(change['name'] or 'its settings' for change in use['settings'])}"
    if name == "clock":
        return f"the run's clock went from {a} to {b}"
    line = re.search(r"\+(\d+)", use["lines"][0]) if use["lines"] else None
    return f"{name} changed{f' at line {line[1]}' if line else ''} (version {a[:8]} -> {b[:8]})"
