"""The triggers in force: those of each workflow as it is, or as it last was without a mistake."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from ..environment import Environment
from ..errors import InvalidProject, OrchestratorError, Problem
from ..journal import slots
from ..journal.slots import Origin
from ..journal.store import Store
from ..values import digest, dumps
from ..workflow.catalog import Catalog, workflow_files
from ..workflow.inputs import Input
from ..workflow.triggers import KINDS, Declared
from .renames import follow_renames

# Checking a workflow is slow, and a broken one cannot be asked.
_HAS_TRIGGERS = re.compile(r"""\btriggers?["']?[ \t]*[:：]""")


@dataclass(frozen=True)
class Armed:
    """A trigger in force."""

    origin: Origin
    declared: Declared
    inputs: Mapping[str, Input]  # of its workflow


@dataclass(frozen=True)
class Definition:
    """A workflow that has triggers. One that has never been without a mistake has none in force."""

    file: str
    workflow: str
    triggers: Sequence[Armed] = ()
    sources: Mapping[str, str] = field(default_factory=dict)
    broken: OrchestratorError | None = None  # what is wrong with the files on disk
    is_held: bool = False  # the last good version cannot run either: code and plugins are always today's


def read(environment: Environment, store: Store) -> dict[str, Definition]:
    """By file. Of two workflows with one webhook name, the one that had it first keeps it."""
    good = {file: json.loads(sources) for file, sources in store.query("SELECT file, sources FROM last_good")}
    hooks: dict[str, str] = dict(store.query("SELECT trigger, file FROM cursors WHERE trigger GLOB 'webhook *'"))
    files, outlines = workflow_files(environment.root), environment.catalog()
    asked = {(f"webhook {hook.setting}", file) for file, hook in _webhooks(outlines, files)}
    for file in (file for file in good if file in files and not _is_readable(outlines, file)):
        asked |= {claim for claim in hooks.items() if claim[1] == file}
    owners = dict(sorted(asked, key=lambda claim: (claim in hooks.items(), -files.index(claim[1]))))
    found = {}
    for file in files:
        catalog = environment.catalog()
        try:
            if file not in good and not _HAS_TRIGGERS.search(catalog.sources.read(file)):
                continue
            catalog.workflow(file)
            for _, hook in _webhooks(catalog, [file]):
                if (owner := owners.get(f"webhook {hook.setting}", file)) != file:
                    raise InvalidProject([_clash(catalog, file, hook, owner)])
            if catalog.reader(file).triggers:
                found[file] = _definition(catalog, file, None)
        except OrchestratorError as error:
            found[file] = Definition(file, PurePosixPath(file).stem, broken=error)
            with suppress(OrchestratorError, KeyError):
                kept = _definition(last_good := environment.catalog(good[file]), file, error)
                found[file] = replace(kept, is_held=not _is_valid(last_good, file))
    return found


def enforce(store: Store, definitions: Mapping[str, Definition], now: float, *, at_start: bool) -> None:
    """Record them as those in force. A new cron counts from now, so an edit fires nothing."""
    armed = {(one.origin.file, one.origin.trigger): one for each in definitions.values() for one in each.triggers}
    with store.transaction():
        texts = {file: one.sources.get(file, "") for file, one in definitions.items()}
        follow_renames(store, [one.origin for one in armed.values()], texts)
        known = set(store.query("SELECT file, trigger FROM cursors"))
        for gone in known - armed.keys():
            for table in ("cursors", "watched"):
                store.query(f"DELETE FROM {table} WHERE file = ? AND trigger = ?", gone)
        seen = {file for file, _ in known}
        for origin in (one.origin for key, one in armed.items() if key not in known):
            # The first `serve --once` that the system's cron starts is a moment late for the minute that it is for.
            since = now - now % 60 - 1 if at_start and origin.file not in seen else now
            slots.advance(store, origin, since if origin.kind == "cron" else None)
        store.query("DELETE FROM last_good WHERE file NOT IN (SELECT value FROM json_each(?))", [dumps([*definitions])])
        for one in (one for one in definitions.values() if not one.broken):
            store.query("INSERT OR REPLACE INTO last_good VALUES (?, ?)", [one.file, dumps(one.sources)])


def clashes(catalog: Catalog, files: Collection[str]) -> Iterator[Problem]:
    """Each webhook of these workflows whose name another has too."""
    if not (own := list(_webhooks(catalog, files))):
        return
    every = list(_webhooks(catalog, workflow_files(catalog.root)))
    for file, hook in own:
        if other := next((name for name, one in every if one.setting == hook.setting and one is not hook), None):
            yield _clash(catalog, file, hook, other)


def _definition(catalog: Catalog, file: str, broken: OrchestratorError | None) -> Definition:
    reader, counts, triggers = catalog.reader(file), Counter[str](), []
    for declared in reader.triggers:
        counts[name := _name(declared)] += 1
        name += f" #{counts[name]}" * (counts[name] > 1)
        origin = Origin(file, reader.id, declared.kind, name, declared.options.overlap)
        triggers.append(Armed(origin, declared, reader.inputs))
    return Definition(file, reader.id, triggers, catalog.sources.texts, broken)


def _name(declared: Declared) -> str:
    """What a trigger's history is kept under. It stays through any edit that leaves its times as they are."""
    if declared.kind == "cron":
        return f"cron {declared.cron} {declared.options.timezone or ''}".strip()
    return f"{declared.kind} {declared.setting if declared.kind in KINDS else digest(declared.setting)[:12]}"


def _webhooks(catalog: Catalog, files: Collection[str]) -> Iterator[tuple[str, Declared]]:
    for file in files:
        with suppress(OrchestratorError):
            if "webhook" in catalog.sources.read(file):
                yield from ((file, one) for one in catalog.reader(file).triggers if one.kind == "webhook")


def _is_valid(catalog: Catalog, file: str) -> bool:
    try:
        catalog.workflow(file)
    except OrchestratorError:
        return False
    return True


def _is_readable(catalog: Catalog, file: str) -> bool:
    try:
        return not catalog.reader(file).document.problems
    except OrchestratorError:
        return False


def _clash(catalog: Catalog, file: str, hook: Declared, other: str) -> Problem:
    place = catalog.reader(file).document.place((*hook.at, "webhook"))
    return Problem(f'the webhook "{hook.setting}" is also declared in {other}', "Rename one of them.", place)
