"""Checking the journal against itself, against a seal that was kept elsewhere, and against the key of its seals."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from ..errors import StoreError, UsageError
from ..journal import runs, seals
from ..journal.content import REFERENCE, read_blob
from ..journal.history import event_rows
from ..journal.runs import RunRow
from ..journal.store import PATIENCE, Store
from ..journal.writer import link
from ..values import Json, dumps

_ROW = "SELECT id, status, nodes, usage, seal, updated FROM runs WHERE number = ?"


class Verdict(TypedDict):
    run_id: str
    events: int
    seal: str | None
    problems: list[str]
    notes: list[str]


class Verification(TypedDict):
    ok: bool
    keyed: bool  # whether signatures were checked
    runs: list[Verdict]
    problems: list[str]  # of the journal as a whole


def verify(root: Path, run: str | None = None, *, seal: str | None = None) -> Verification:
    """One run, or all. A seal with no run is checked against the run that it belongs to."""
    if seal is not None and not re.fullmatch(r"[0-9a-f]{64}(\.[0-9a-f]{64})?", seal := seal.strip().lower()):
        raise UsageError("that is not a whole seal. It is the `seal` of: orchestrator show RUN --json")
    with Store(root) as store:
        checker, problems = Checker(store, key := seals.key_of(store)), []
        if run:
            numbers = store.query("SELECT number FROM runs WHERE id = ?", [run]) or [(runs.find(store, run).number,)]
        elif seal:
            numbers = store.query("SELECT DISTINCT run FROM events WHERE hash = ?", [bytes.fromhex(seal[:64])])
            problems += ["no run has this seal: it was changed, cut off or deleted"] * (not numbers)
        else:
            numbers = store.query("SELECT number FROM runs ORDER BY number")
            problems += [f"SQLite reports: {line}" for (line,) in store.query("PRAGMA quick_check(5)") if line != "ok"]
        if not run:
            orphans = "SELECT DISTINCT run FROM events WHERE run NOT IN (SELECT number FROM runs)"
            problems += [f"run number {number} has events, but its row is gone" for (number,) in store.query(orphans)]
        verdicts = [verdict for (number,) in numbers if (verdict := checker.check(number, seal))]
    ok = not problems and not any(verdict["problems"] for verdict in verdicts)
    return Verification(ok=ok, keyed=bool(key), runs=verdicts, problems=problems)


@dataclass
class _Chain:
    """What a run's events say."""

    hashes: dict[str, int] = field(default_factory=dict)
    kinds: dict[int, str] = field(default_factory=dict)
    start: dict[str, Json] = field(default_factory=dict)
    began: float = 0
    end: dict[str, Json] = field(default_factory=dict)
    acts: set[tuple[str, str]] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)

    def take(self, kind: str, path: str, micros: int, text: str) -> None:
        if kind == "run_started":
            self.start, self.began = json.loads(text), micros / 1e6
        elif kind in ("run_resumed", "run_finished"):
            self.end = json.loads(text) if kind == "run_finished" else {}
        elif kind.startswith("effect_") and '"irreversible":' in text and "irreversible" in (one := json.loads(text)):
            (self.acts.add if one["state"] in ("started", "done") else self.acts.discard)((path, one["key"]))


class Checker:
    def __init__(self, store: Store, key: str | None) -> None:
        self._store, self._key = store, key
        self._damaged: dict[tuple[str, str], frozenset[str]] = {}

    def check(self, number: int, kept: str | None = None) -> Verdict | None:
        """None for a run that is gone. One that starts or ends during the check is checked again."""
        rows = self._store.query(_ROW, [number])
        while rows:
            run_id, status, nodes, _, seal, _ = rows[0]
            verdict = Verdict(run_id=run_id, events=0, seal=seal, problems=[], notes=[])
            try:
                run = runs.owned(self._store, run_id)
                chain = self._chain(run)
                verdict["events"] = len(chain.kinds)
                verdict["problems"] += [*chain.problems, *self._sealing(run, chain, status == "running", verdict)]
                if not chain.problems:
                    verdict["problems"] += self._derived(run, status, nodes, chain)
                if kept:
                    verdict["problems"] += _against(kept, chain, verdict)
            except (StoreError, UsageError, ValueError, LookupError, TypeError) as error:
                verdict["problems"].append(f"its records cannot be read: {error}")
            if not verdict["problems"] or rows == (rows := self._store.query(_ROW, [number])):
                return verdict
        return None

    def _chain(self, run: RunRow) -> _Chain:
        chain, previous, expected = _Chain(), b"", 1
        damaged: dict[str, str] = {}
        for seq, micros, kind, path, text, stored in event_rows(self._store, run, "1"):
            event = f"event {seq} ({f'{kind} {path}'.strip()})"
            if seq != expected:
                gap = f"event {expected} is" if seq == expected + 1 else f"events {expected} to {seq - 1} are"
                chain.problems.append(f"{gap} missing")
            elif link(previous, seq, micros, kind, path, text) != stored:
                chain.problems.append(f"{event} was changed or moved")
            else:
                chain.take(kind, path, micros, text)
            for key in self._damaged_in(text):
                damaged.setdefault(key, event)
            previous, expected = stored if isinstance(stored, bytes) else b"", seq + 1
            chain.hashes[previous.hex()], chain.kinds[seq] = seq, kind
        chain.problems += [f"the stored value {key} of {event} is missing or changed" for key, event in damaged.items()]
        if self._store.query("SELECT 1 FROM events WHERE run = ? AND seq < 1", [run.number]):
            chain.problems.append("events were put before its first")
        return chain

    def _damaged_in(self, text: str) -> frozenset[str]:
        found: frozenset[str] = frozenset()
        for kind, key in REFERENCE.findall(text):
            if (kind, key) not in self._damaged:
                try:
                    content = read_blob(self._store, key)
                    self._damaged[kind, key] = self._damaged_in(content) if kind == "j" else frozenset()
                except StoreError:
                    self._damaged[kind, key] = frozenset([key])
            found |= self._damaged[kind, key]
        return found

    def _sealing(self, run: RunRow, chain: _Chain, is_open: bool, verdict: Verdict) -> Iterator[str]:
        if not run.seal and self._key and chain.kinds:
            yield f"it has no signed seal: it ran without {seals.KEY}, or was rewritten"
            return
        if not run.seal:
            yield from ["it has ended, but its seal is gone"] * (not is_open)
            verdict["notes"] += ["it has not ended, so it has no seal, and a cut-off end would not show"] * is_open
            return
        last, _, signature = run.seal.partition(".")
        if (at := chain.hashes.get(last)) is None:
            yield "no event has the hash of its seal: its end was cut off or rewritten"
        elif later := _after(chain, at):
            if self._key:  # every commit is signed, so only a live run's seal can lag behind its events
                may_lag = self._store.query(_ROW, [run.number])[0][4] != run.seal
            else:
                may_lag = is_open or later == {"rollback_started"}
            if may_lag:
                verdict["notes"].append(f"it went on after event {at}, and that part has no seal yet")
            else:
                yield f"events were added after its seal, which is at event {at}"
        if self._key and not signature:
            yield f"its seal is not signed: all or part of it ran without {seals.KEY}, or was rewritten"
        elif self._key and seals.seal(last, self._key) != run.seal:
            yield f"its seal was not signed with this {seals.KEY}: the key differs, or the run was rewritten"
        elif signature and not self._key:
            verdict["notes"].append(f"its seal is signed; set {seals.KEY} to check the signature")

    def _derived(self, run: RunRow, status: str, nodes: str, chain: _Chain) -> Iterator[str]:
        start, end = chain.start, chain.end
        fields: dict[str, tuple[Json, Json]] = {"status": (status, end.get("status", "running"))}
        if status == "running":  # its row may have been read just before its end
            fields["status"] = self._store.query(_ROW, [run.number])[0][1], fields["status"][1]
        if start:
            fields |= {name: (getattr(run, name), start[name]) for name in ("workflow", "parent")}
            fields |= {"id": (run.id, start["run_id"]), "nodes": (sorted(nodes.split()), sorted(start["nodes"]))}
            lines = (
                self._store.query("SELECT line FROM runs WHERE id = ?", [run.parent])
                if run.parent
                else [(start.get("line", run.id),)]
            )
            if lines:  # or its parent was pruned
                fields["line"] = run.line, lines[0][0]
            if abs(run.started - chain.began) > 2 * PATIENCE:
                fields["started"] = run.started, chain.began
        if end:
            fields["usage"] = run.usage, end["usage"]
            if end["status"] == "waiting" and not run.questions:
                yield "its row has no open question, but its events say that it is waiting"
        for name, (stored, true) in fields.items():
            if stored != true:
                yield f"its row has {name} {dumps(stored)}, but its events say {dumps(true)}"
        acts = self._store.query("SELECT path, key FROM acts WHERE line = ? AND run = ?", [run.line, run.id])
        for path in sorted({path for path, _ in chain.acts - set(acts)}) if end else ():
            yield f"{path} did something irreversible that the table of acts lacks, so a rerun could repeat it unasked"


def _after(chain: _Chain, seq: int) -> set[str]:
    return {kind for later, kind in chain.kinds.items() if later > seq}


def _against(kept: str, chain: _Chain, verdict: Verdict) -> Iterator[str]:
    if (at := chain.hashes.get(kept[:64])) is None:
        yield "it does not have the seal that was given: it was rewritten or cut off, or the seal is another run's"
    elif _after(chain, at) - {"rollback_started", "rollback_finished"}:
        yield f"the given seal covers only events 1 to {at}: the run was resumed or added to since"
    elif _after(chain, at):
        verdict["notes"].append(f"the given seal covers events 1 to {at}; only a rollback follows them")
