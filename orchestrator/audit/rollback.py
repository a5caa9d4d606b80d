"""Restoring the files that a run wrote, from what its effects noted."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypedDict

from .. import limits
from ..config import Config
from ..engine.workspace.changes import Change
from ..engine.workspace.entries import FOLDER, Entry, clear, content_of, digest_of, entry_at, is_direct, make
from ..errors import NodeError, StoreError, UsageError
from ..journal import runs, seals
from ..journal.content import Values
from ..journal.history import Record, event_rows
from ..journal.ownership import claim
from ..journal.records import CHANGE, Effect, Packed
from ..journal.store import Store
from ..journal.writer import Writer
from ..launcher import user
from ..paths import covers, split
from ..plugins.permissions import Permissions
from ..results import node_detail
from ..secrets import Secrets
from ..stop import Stopped
from .verify import Checker

_EVENTS = "(kind GLOB 'effect_*' AND json_extract(data, '$.kind') != 'chat' OR kind = 'rollback_finished')"


class FileOutcome(TypedDict):
    path: str
    action: Literal["restore", "delete", "unchanged", "refused"]
    reason: str | None  # of a refusal


class Lasting(TypedDict):
    node: str
    what: str


class Rollback(TypedDict):
    run_id: str
    node: str | None
    applied: bool  # false for a preview, and if a refusal kept it from starting
    files: list[FileOutcome]
    cannot_undo: list[Lasting]


@dataclass(frozen=True)
class _Write:
    node: str
    key: str
    before: Entry
    after: Entry
    old: Packed  # the content before, if the journal has it
    new_folders: int = 0
    is_watched: bool = False  # seen in a workspace, whatever made it
    is_shared: bool = False

    @classmethod
    def of_file(cls, node: str, effect: Effect) -> "_Write":
        note = effect["note"]
        before = f"file {note['digest']}" if "digest" in note else None
        return cls(node, effect["key"], before, f"file {note['written']}", note, note["new_folders"])


@dataclass
class _History:
    writes: dict[str, list[_Write]] = field(default_factory=dict)  # by file, in order, less those rolled back
    lasting: list[Lasting] = field(default_factory=list)


def rollback(
    root: Path, run: str, node: str | None = None, *, dry_run: bool = False, partial: bool = False
) -> Rollback:
    """If a file is refused, nothing changes, unless `partial` asks for the others."""
    config, secrets = Config(root), Secrets(root)
    config.conceal(secrets)
    with Store(root) as store, ExitStack() as stack:
        row = runs.find(store, run)
        if not (ownership := claim(store, row.id)):
            raise UsageError(f"run {row.id} is still running. Wait for it, or: orchestrator cancel {row.id}")
        stack.callback(ownership.release)
        if (verdict := Checker(store, seals.key_of(store)).check(row.number)) and verdict["problems"]:
            raise StoreError(f"the record of run {row.id} fails its check. See why: orchestrator verify {row.id}")
        record = Record(store, Values(store), runs.owned(store, row.id))
        if node:
            node_detail(record, node)  # for its error, if there is no such node
        history = _history(store, record, node)
        files = _Files(Permissions(root, config.permissions), record.values, secrets, history)
        # A folder that was made is not listed. It goes if it ends up empty.
        outcomes = [files.plan(name) for name, writes in sorted(history.writes.items()) if not _is_new_folder(writes)]
        refused = sum(outcome["action"] == "refused" for outcome in outcomes)
        applied = not dry_run and refused < len(outcomes) and (partial or not refused)
        if applied:
            _apply(Writer(store, record.values, row.number), files, history, outcomes, node)
        return Rollback(run_id=row.id, node=node, applied=applied, files=outcomes, cannot_undo=history.lasting)


def _history(store: Store, record: Record, node: str | None) -> _History:
    """From this run's own events, so what it reused, or carried over from its parent, is not in it."""
    history, values, pattern = _History(), record.values, split(node) if node else ()
    pending: dict[tuple[str, str], tuple[str, _Write]] = {}
    acts: dict[tuple[str, str], Lasting] = {}
    tries: Counter[tuple[str, str]] = Counter()
    latest: dict[str, list[tuple[str, str]]] = {}  # by file, the writes that no watched call has covered
    for _, _, kind, path, text, _ in event_rows(store, record.run, _EVENTS):
        effect = json.loads(text)
        if kind == "rollback_finished":
            undone = values.unpack(effect["writes"])
            pending = {place: one for place, one in pending.items() if place[1] not in undone.get(place[0], ())}
            continue
        if kind == "effect_discarded" or not covers(pattern, path):
            continue
        place = path, effect["key"]
        if "irreversible" in effect:
            doubt = " (it may or may not have happened)" * (kind == "effect_started")
            acts[place] = Lasting(node=path, what=effect["summary"] + doubt)
            if kind == "effect_failed":
                del acts[place]
        elif effect["kind"] == "write_file" and kind == "effect_started":
            tries[place] += 1
            pending[place] = (name := values.unpack(effect["request"]["path"])), _Write.of_file(path, effect)
            latest.setdefault(name, []).append(place)
        elif effect["kind"] == "write_file" and kind == "effect_failed":  # that try left the file as it was
            tries[place] -= 1
        elif effect["kind"] == CHANGE and kind == "effect_started":
            change = Change.of(effect, values)
            for number, (name, (before, after)) in enumerate(change.files.items()):
                for inner in latest.pop(name, ()):
                    if inner[0] != path and covers(split(path), inner[0]):  # the change covers it
                        pending.pop(inner, None)
                key, old = f"{effect['key']} {number}", change.contents.get(digest_of(before) or "")
                pending[path, key] = name, _Write(path, key, before, after, old, 0, True, change.is_shared)
                tries[path, key] = 1
    for name, write in (one for place, one in pending.items() if tries[place]):
        history.writes.setdefault(name, []).append(write)
    history.lasting = [*acts.values()]
    return history


def _is_new_folder(writes: list[_Write]) -> bool:
    return writes[0].before is None and all(write.after in (FOLDER, None) for write in writes)


def _is_like(one: Entry, other: Entry) -> bool:
    """Apart from a file's mode."""
    return (digest_of(one) or one) == (digest_of(other) or other)


class _Files:
    """Each method refuses a file by raising NodeError or OSError."""

    def __init__(self, permissions: Permissions, values: Values, secrets: Secrets, history: _History) -> None:
        self.values, self._permissions, self._secrets, self._writes = values, permissions, secrets, history.writes

    def plan(self, name: str, *, apply: bool = False) -> FileOutcome:
        shown, first = name.encode(errors="backslashreplace").decode(), self._writes[name][0]
        try:
            real = self._real(name, self._writes[name])
            if self._is_restored(real, self._writes[name]):
                return FileOutcome(path=shown, action="unchanged", reason=None)
            content = self._old_content(first)
            if apply:
                clear(real, first.before)
                make(real, shown, first.before, content)
            return FileOutcome(path=shown, action="restore" if first.before else "delete", reason=None)
        except (NodeError, OSError) as error:
            return FileOutcome(path=shown, action="refused", reason=getattr(error, "strerror", None) or str(error))

    def remove_folders(self, names: Iterable[str]) -> None:
        """Those that the writes of these paths made, unless they hold anything now."""
        made: dict[Path, list[_Write]] = {}
        for name in names:
            place, writes = self._permissions.root / name, self._writes[name]
            above = place.parents[: max(write.new_folders for write in writes)]
            made |= dict.fromkeys([place] if _is_new_folder(writes) else above, writes)
        for folder, writes in sorted(made.items(), reverse=True):
            with suppress(NodeError, OSError):
                self._real(str(folder), writes).rmdir()

    def _real(self, name: str, writes: list[_Write]) -> Path:
        """A command needed no `fs.write` for its changes, so none is needed for taking them back."""
        place = self._permissions.root / name
        is_watched = all(write.is_watched for write in writes)
        if not (is_direct(place) if is_watched else self._permissions.write(name) == place):
            raise NodeError(f"it now leads through a link, to {place.resolve()}")
        return place

    def _is_restored(self, real: Path, writes: list[_Write]) -> bool:
        """Go back through the writes from what is there now. One that a crash cut short changed nothing."""
        state = now = entry_at(real)
        if now == (first := writes[0].before) or (not writes[0].is_watched and _is_like(now, first)):
            return True
        if writes[-1].after == first and not any(_is_like(now, write.after) for write in writes):
            return True  # the run took its own changes back, so what is there now is someone else's
        if len({write.node for write in writes if write.is_shared}) == 1:
            raise NodeError("another agent was changing the folder at the same time, so the change may be its")
        reason = (
            "it was edited since; if by a later run or node, roll that back first" if state else "it was deleted since"
        )
        for write in reversed(writes):
            if not (_is_like(state, write.after) or _is_like(state, write.before)):
                raise NodeError("it is no longer a file" if now == FOLDER else reason)
            state, reason = write.before, "it was edited between two writes, and that edit would be lost"
        if digest_of(first) and digest_of(now) and now != writes[-1].after and not real.stat().st_mode & 0o200:
            raise NodeError("it is read-only")
        return False

    def _old_content(self, write: _Write) -> bytes:
        if not (digest := digest_of(write.before)):
            return b""
        if write.old is None:
            raise NodeError(f"its old content was over the limit of {limits.megabytes(limits.FILE_BYTES)}")
        if (content := content_of(self.values.unpack(write.old), digest, self._secrets)) is None:
            raise NodeError("its old content held a secret, which the journal does not keep and is not set as it was")
        return content


def _apply(writer: Writer, files: _Files, history: _History, outcomes: list[FileOutcome], node: str | None) -> None:
    """The intent is journalled first. After a crash, another rollback finds what is done unchanged and goes on."""
    pack = files.values.pack
    try:
        writer.append("rollback_started", "", {"user": user(), "node": node, "files": pack(outcomes)}, sync=True)
        writer.commit()
    except Stopped:
        assert writer.failure
        raise writer.failure from None
    folders = [name for name, writes in history.writes.items() if _is_new_folder(writes)]
    names = sorted(history.writes.keys() - folders)
    ends = dict(zip(names, outcomes, strict=True))
    planned = [name for name in names if ends[name]["action"] != "refused"]
    # Deletions first, since a file may come back where a folder is, or the reverse.
    for name in planned:
        if not history.writes[name][0].before:
            ends[name] = files.plan(name, apply=True)  # checked again, just before it changes
    files.remove_folders([*planned, *folders])
    ends |= {name: files.plan(name, apply=True) for name in planned if history.writes[name][0].before}
    outcomes[:] = ends.values()
    undone: dict[str, list[str]] = {}
    for name in (*(name for name in names if ends[name]["action"] != "refused"), *folders):
        for write in history.writes[name]:
            undone.setdefault(write.node, []).append(write.key)
    writer.close("rollback_finished", {"user": user(), "files": pack(outcomes), "writes": pack(undone)})
