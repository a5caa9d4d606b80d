"""One node's workspace: recording its calls' changes, undoing them at a failure, and bringing them back."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ... import limits
from ...errors import NodeError, shell_word
from ...journal.records import CHANGE, WATCH, WORKSPACE_KINDS, Effect
from ...values import Json, digest, preview
from ..effects.files import held
from ..fork import Forked
from ..gateway import Intent, Nature
from .changes import Change, Changes, Reach, Why, between, net, recorded
from .entries import Entry, clear, content_of, digest_of, entry_at, is_direct, make
from .scans import Scans

if TYPE_CHECKING:
    from ..execution import Execution

_LATER = f"""SELECT data FROM events WHERE path = ? AND kind = 'effect_started'
    AND run IN (SELECT number FROM runs WHERE line = ? AND id != ? AND number > (SELECT number FROM runs WHERE id = ?))
    AND json_extract(data, '$.kind') = '{CHANGE}' ORDER BY run, seq"""


class Keeper:
    """It lasts for one try. Only what changed during a call is the node's: a person's edits are left alone."""

    def __init__(self, execution: "Execution", name: str, folder: Path) -> None:
        self._execution, self._job, self._gateway, self._name = execution, execution.job, execution.gateway, name
        run = self._run = execution.job.run
        self._root = run.catalog.root
        self._scans = Scans(self._root, folder, f"{run.row.id}-{digest([execution.job.path, name])[:16]}")

    def watch(self, only: str | None) -> str:
        intent = Intent(WATCH, Nature.CHANGE, {"folder": self._name, "only": only}, lambda _: self._scans.take(only))
        return str(self._gateway.perform(intent))

    def record(self, scan: str, only: str | None, **more: Json) -> list[str]:
        """Returns the paths that changed since the scan."""

        def note(_: Effect) -> Json:
            return self._note("call", self._scans.since(scan), is_shared=only is None and self._scans.is_shared(scan))

        request = {"folder": self._name, "only": only, **more}
        names: list[str] = self._gateway.perform(Intent(CHANGE, Nature.CHANGE, request, self._names, note))
        self._scans.end(scan)
        return names

    def close(self) -> None:
        self._scans.remove(
            *(one["result"] for one in self._gateway.effects if one["kind"] == WATCH and "result" in one)
        )

    def record_doubtful(self) -> None:
        """A command that timed out leaves the node uncertain, and what it changed can then be rolled back."""
        if any(part["status"] == "uncertain" for part in self._execution.parts.values()):
            with suppress(OSError, NodeError):
                self._record_open()

    def undo(self) -> str:
        """From the record alone: a timeout may strike while the node is still going through it."""
        try:
            is_cut_short = self._record_open()
            changes = recorded(self._gateway.effects, self._run.values)
            doubtful = {name for change in changes if change.is_shared for name in change.files}
            files = net(changes)
            edited = [name for name in files if name in doubtful or entry_at(self._root / name) != files[name][1]]
            if files := {name: pair[::-1] for name, pair in files.items() if name not in edited and pair[0] != pair[1]}:
                self._put("undo", files, changes)
        except (OSError, NodeError) as error:
            return f"The workspace {self._name} could not be restored: {error}. The copies are in {self._scans.store}."
        if not is_cut_short:
            self.close()
        left = f" Left as they are, since someone else may have changed them: {_listed(edited)}." * bool(edited)
        return f"The workspace {self._name} was restored when it failed.{left}" if files or edited else ""

    def catch_up(self) -> None:
        """The node goes on from calls that are not made again, so the files have to be as those calls left them."""
        job, values = self._job, self._run.values
        done, base = recorded(self._gateway.effects, values), job.own or job.past or {}
        dropped: list[Change] = []
        if isinstance(self._execution, Forked) and not any(change.why == "rewind" for change in done):
            done, dropped = (recorded(effects, values) for effects in self._execution.sides)
            base, when = job.past or {}, "since the step to go on from"
        elif done and "rolled_back" in base:
            when = "after the rollback"
        elif done and done[-1].why == "undo":
            when = "after the agent failed"
        else:
            return
        rows = self._run.store.query(_LATER, [job.path, self._run.row.line, self._run.row.id, base.get("run")])
        others = [Change.of(json.loads(text), values) for (text,) in rows]  # such as an earlier fork of the same run
        later = [*(change for change in dropped if change.why == "call"), *others]
        undone = done if "rolled_back" in base else [one for one in [*done, *dropped][-1:] if one.why == "undo"]
        self._go_to(between(done, later), [*later, *undone], [*done, *dropped, *others], when)

    def _go_to(self, wanted: Mapping[str, Entry], lacking: list[Change], known: list[Change], when: str) -> None:
        """Only the files of `lacking` are looked at. Any other is as it should be, or a person's to edit."""
        reach, needed = Reach(known), {name for change in lacking for name in change.files}
        files = {name: (entry_at(self._root / name), wanted[name]) for name in sorted(needed & wanted.keys())}
        files = {name: pair for name, pair in files.items() if pair[0] != pair[1]}
        if edited := [name for name, pair in files.items() if not reach.links(name, *pair)]:
            raise NodeError(
                f"{_listed(edited)} changed {when}, not by the agent, and going on would lose that. No file was "
                f"touched. Take that change back, then: orchestrator resume {self._run.row.id}. Or start anew from "
                f"the files as they are: orchestrator rerun --from {shell_word(self._job.path)}"
            )
        self._put("rewind", files, known)

    def _record_open(self) -> bool:
        """What a call that is cut short has changed so far. Its scan stays, for when the call is made again."""
        for effect in reversed(self._gateway.effects):
            asked = self._run.values.unpack(effect["request"]) if effect["kind"] in WORKSPACE_KINDS else {}
            if asked.get("folder") != self._name:
                continue
            if effect["kind"] == WATCH and "result" in effect:
                self.record(effect["result"], asked["only"], cut_at=len(self._gateway.effects))
                return True
            if asked.keys() == {"folder", "only"}:
                break
        return False

    def _put(self, why: Why, files: Changes, known: Sequence[Change]) -> None:
        places = {name: self._root / name for name in sorted(files)}
        contents = {name: self._content(name, files[name][1], known) for name in files}

        def perform(effect: Effect) -> Json:
            for name in reversed(places):
                if is_direct(places[name]):
                    clear(places[name], files[name][1])
            for name, place in places.items():
                if is_direct(place):
                    make(place, name, files[name][1], contents[name])
            return self._names(effect)

        request = {"folder": self._name, why: [self._run.row.id, len(self._gateway.effects)]}
        self._gateway.perform(Intent(CHANGE, Nature.CHANGE, request, perform, lambda _: self._note(why, files)))

    def _content(self, name: str, entry: Entry, known: Sequence[Change]) -> bytes:
        if not (wanted := digest_of(entry)):
            return b""
        kept = next((change.contents[wanted] for change in known if wanted in change.contents), None)
        if kept and (data := content_of(self._run.values.unpack(kept), wanted, self._run.catalog.secrets)) is not None:
            return data
        if copy := self._scans.copy_of(wanted):
            return copy.read_bytes()
        raise NodeError(
            f"{name} cannot be put back: it was over the limit for a file, or held a secret that has changed."
        )

    def _note(self, why: Why, files: Changes, *, is_shared: bool = False) -> Json:
        """It holds what is on disk now, and what a call replaced. What is about to be put back is recorded already."""
        sources: dict[str, Path | None] = {}
        for name, (before, after) in files.items():
            if now := digest_of(after if why == "call" else before):
                sources[now] = self._root / name
            if why == "call" and (old := digest_of(before)) and old not in sources:
                sources[old] = self._scans.copy_of(old)
        contents = {
            key: held(file.read_bytes(), self._run.catalog.secrets)
            for key, file in sources.items()
            if file and file.stat().st_size <= limits.FILE_BYTES
        }
        return Change(why, is_shared, files, contents).note()

    def _names(self, effect: Effect) -> Json:
        values = self._run.values
        return [name for name, _, _ in values.unpack(values.unshelve(effect["note"])["files"])]


def _listed(names: Sequence[str]) -> str:
    return preview(", ".join(names).encode(errors="backslashreplace").decode(), 600)
