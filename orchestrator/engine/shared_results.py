"""`cache: true`: snapshots shared across runs and workflows.

A node's inputs give the key. Under it lie the last few results, each with all else that shaped it, so going back
to an earlier template or model finds its result still there.
"""

import time
from dataclasses import replace

from ..errors import StoreError
from ..journal.records import Snapshot
from ..values import Json, digest, dumps
from .job import Job, Signal
from .run import Run
from .runner import Steps

_VARIANTS = 8
_STORED = ("status", "run", "uses", "output", "effects", "parts", "usage", "keeps", "notices")


def look_up(run: Run, key: str, lifetime: bool | float) -> Snapshot | None:
    for entry in _entries(run, key):
        try:
            snapshot: Snapshot = entry["snapshot"]
            is_fresh = "keeps" not in snapshot if lifetime is True else time.time() - entry["time"] <= lifetime
            if is_fresh and _holds(run, key, entry) and "output" in snapshot and "run" in snapshot:
                return snapshot
        except (AttributeError, LookupError, TypeError):  # not a row that was written here
            continue
    return None


def store(run: Run, key: str, lifetime: bool | float, snapshot: Snapshot) -> None:
    keeps = snapshot.get("keeps")
    if snapshot["status"] != "succeeded" or "partial" in snapshot or keeps == "never":
        return None
    if (effects := snapshot.get("effects")) and effects[-1]["state"] == "failed":
        return None  # the value only stands in for what failed
    if keeps == "briefly" and lifetime is True:
        return run.notice(
            "A node read something that can change, so it was not cached. Give it a lifetime: `cache: 1h`."
        )
    stored = {name: value for name, value in snapshot.items() if name in _STORED}
    shaping = digest([snapshot["uses"], credentials := _credentials(run, key, snapshot)])
    entry = {"time": time.time(), "shaping": shaping, "credentials": credentials, "snapshot": stored}
    others = [old for old in _entries(run, key) if old.get("shaping") != shaping]
    try:
        run.cache.set(
            key,
            [entry | {"content": run.values.bundle(dumps(stored) + "".join(snapshot["uses"]))}, *others][:_VARIANTS],
        )
    except StoreError as error:
        run.notice(str(error))


def take_turn(job: Job, key: str) -> Steps[None]:
    """Wait until no equal request is in flight, and become the one that is. The job's frame gets the turn's end."""
    if key in job.frame.turns:  # a workflow that runs itself must not wait for itself
        return
    in_flight = job.run.in_flight
    mine: list[Signal] = []
    while (waiting := in_flight.setdefault(key, mine)) is not mine:
        waiting.append(signal := Signal(job.wake))
        if in_flight.get(key) is waiting:
            yield from job.untimed(job.wait(signal))

    def end_turn() -> None:
        if in_flight.get(key) is mine:
            in_flight.pop(key, None)
            for signal in mine:
                signal.set()

    job.frame = replace(job.frame, turns={**job.frame.turns, key: end_turn})


def _entries(run: Run, key: str) -> list[dict[str, Json]]:
    try:
        entries = run.cache.get(key)
    except StoreError as error:
        run.notice(str(error))
        return []
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _holds(run: Run, key: str, entry: Json) -> bool:
    """Whether all that shaped the entry is as it was."""
    from .effects.files import current

    uses = entry["snapshot"]["uses"]
    if run.catalog.uses.changed(uses) or uses.get("clock", run.now) != run.now:
        return False
    if entry["credentials"] != _credentials(run, key, entry["snapshot"]) or not run.values.adopt(entry["content"]):
        return False
    return all(current(run, use) in (None, then) for use, then in uses.items())


def _credentials(run: Run, key: str, snapshot: Snapshot) -> str:
    names = [use.removeprefix("secret ") for use in snapshot["uses"] if use.startswith("secret ")]
    return digest([key, [run.catalog.secrets.find(name) for name in names]]) if names else ""
