"""Keeping a trigger's history when its workflow's file gets another name, or a watch another pattern."""

import json
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from ..journal.slots import Origin
from ..journal.store import Store

_ALIKE = 0.5  # the share of its words that a renamed file has kept


def follow_renames(store: Store, origins: Sequence[Origin], texts: Mapping[str, str]) -> None:
    """Call it in a transaction, before the triggers that are gone are forgotten. `texts` is by workflow file."""
    known = set(store.query("SELECT file, trigger FROM cursors"))
    gone = known - {(one.file, one.trigger) for one in origins}
    new = [one for one in origins if (one.file, one.trigger) not in known]
    pairs = [
        (_likeness(store, file, texts[one.file]), file, one)
        for file, trigger in sorted(gone)
        for one in new
        if one.trigger == trigger and file not in texts
    ]
    for likeness, file, one in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _ALIKE and (old := (file, one.trigger)) in gone and one in new:
            gone.remove(old)
            new.remove(one)
            store.query("UPDATE slots SET workflow = ? WHERE file = ? AND trigger = ?", [one.workflow, *old])
            for table in ("cursors", "watched", "slots"):
                _move(store, table, old, one)
    for one in (one for one in new if one.kind == "watch"):  # so that `existing` does not fire for them all again
        for file, trigger in gone:
            if file == one.file and trigger.startswith("watch "):
                _move(store, "watched", (file, trigger), one)


def _likeness(store: Store, file: str, text: str) -> float:
    before = (json.loads(one)[file] for (one,) in store.query("SELECT sources FROM last_good WHERE file = ?", [file]))
    return SequenceMatcher(None, next(before, "").split(), text.split()).ratio()


def _move(store: Store, table: str, old: tuple[str, str], new: Origin) -> None:
    sql = f"UPDATE OR IGNORE {table} SET file = ?, trigger = ? WHERE file = ? AND trigger = ?"
    store.query(sql, [new.file, new.trigger, *old])
