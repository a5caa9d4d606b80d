"""Recorded changes to files, and where they say that each file should be. It does no I/O on those files."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias
from urllib.parse import quote_from_bytes, unquote_to_bytes

from ...journal.content import Values
from ...journal.records import CHANGE, Effect, Packed
from ...values import Json
from .entries import Entry

Changes: TypeAlias = dict[str, tuple[Entry, Entry]]  # by path from the project: before and after
Why: TypeAlias = Literal["call", "undo", "rewind"]


@dataclass(frozen=True)
class Change:
    """The note of one effect."""

    why: Why
    is_shared: bool  # another node was changing the folder meanwhile
    files: Changes
    contents: Mapping[str, Packed]  # by digest

    @classmethod
    def of(cls, effect: Effect, values: Values) -> "Change":
        note = values.unshelve(effect["note"])
        files = {_name(name): (before, after) for name, before, after in values.unpack(note["files"])}
        return cls(note["why"], note["shared"], files, values.unshelve(note["contents"]))

    def note(self) -> Json:
        files = [[_spelt(name), *pair] for name, pair in self.files.items()]
        return {"why": self.why, "shared": self.is_shared, "files": files, "contents": self.contents}


def recorded(effects: Iterable[Effect], values: Values) -> list[Change]:
    live = ("started", "done")
    return [Change.of(one, values) for one in effects if one["kind"] == CHANGE and one["state"] in live]


def net(changes: Iterable[Change]) -> Changes:
    """What the calls did in all. If someone edited a file between two of them, it counts from that edit on."""
    files: Changes = {}
    for change in (one for one in changes if one.why == "call"):
        for name, (before, after) in change.files.items():
            earlier = files.get(name)
            files[name] = earlier[0] if earlier and earlier[1] == before else before, after
    return files


def between(done: Sequence[Change], later: Sequence[Change]) -> dict[str, Entry]:
    """Each file as it was after some calls, and before all the later changes."""
    calls = [one for one in done if one.why == "call" and not one.is_shared]
    entries = {name: after for one in calls for name, (_, after) in one.files.items()}
    others = {name: before for one in reversed(later) if not one.is_shared for name, (before, _) in one.files.items()}
    rewound = {name: after for one in done if one.why == "rewind" for name, (_, after) in one.files.items()}
    return rewound | others | entries


class Reach:
    """Which states of a file lead to each other by recorded changes alone, and so with no person's edit between."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self._steps: defaultdict[tuple[str, Entry], set[Entry]] = defaultdict(set)
        for change in changes:
            for name, (before, after) in change.files.items():
                self._steps[name, before].add(after)
                self._steps[name, after].add(before)

    def links(self, name: str, start: Entry, end: Entry) -> bool:
        seen = {start}
        for entry in (queue := [start]):
            queue += self._steps[name, entry] - seen
            seen |= self._steps[name, entry]
        return end in seen


def _spelt(name: str) -> str:
    """A command can make a name that is not Unicode, which JSON cannot hold. No real name starts with a NUL."""
    return name if name.isprintable() else f"\0{quote_from_bytes(os.fsencode(name))}"


def _name(spelt: str) -> str:
    return os.fsdecode(unquote_to_bytes(spelt[1:])) if spelt.startswith("\0") else spelt
