"""The checks. They use none of the engine's code: only what the other side saw, and the store's raw rows."""

import hashlib
import json
import re
import shutil
import sqlite3
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from orchestrator.journal.content import zstd
from tests.crashes.graphs import ORDERS, TALLY
from tests.crashes.world import TOKEN, token

LOST = "finished results lost"
REPEATED = "recorded calls repeated"
EXCESS = "kills that cost more than was in flight"
TWICE = "POSTs sent twice"
KEY = "unstable Idempotency-Keys"
DAMAGED = "damaged stores"
DIFFERENT = "runs unlike the undisturbed one"
STUCK = "runs that could not be finished"
FAULTS = (LOST, REPEATED, EXCESS, TWICE, KEY, DAMAGED, DIFFERENT, STUCK)


class Fault(Exception):
    """Its arguments are one of FAULTS and the evidence."""


def require(holds, kind, evidence):
    if not holds:
        raise Fault(kind, str(evidence)[:600])


class Audit:
    def __init__(self, ws, workers):
        self.events = []
        self.answered = set()
        self.redone = 0
        self._root, self._world, self._workers = ws.root, ws.server, workers
        self._seen = Counter()
        self._done_by = {}  # for each text, the last process that worked on it
        self._wasted = Counter()  # by process
        self._used, self._recorded = set(), set()  # tokens

    def check(self, process):
        """After each process has ended, however it did."""
        self._world.drain()
        self._check_work(process)
        events, contents = _read_store(self._root)
        require(events[: len(self.events)] == self.events, LOST, "events that were in the journal are gone")
        self.events = events
        self._recorded = set(TOKEN.findall(contents))
        require(self._used <= self._recorded, LOST, f"used, but not in the journal: {self._used - self._recorded}")
        self._check_events()

    def _check_work(self, process):
        tally = self._root / TALLY
        computed = [json.loads(line) for line in tally.read_text().splitlines()] if tally.exists() else []
        calls, computed = self._new("calls", self._world.prompts), self._new("computed", computed)
        for kind, texts in ((REPEATED, calls), (LOST, computed)):
            for text in texts:
                require(token(text) not in self._recorded, kind, f"done again though recorded: {text}")
                if (earlier := self._done_by.get(text)) is not None:
                    require(earlier != process, kind, f"done twice by one process: {text}")
                    self.redone += 1
                    self._wasted[earlier] += 1
                    require(self._wasted[earlier] <= self._workers, EXCESS, f"over {self._workers}, with {text}")
                self._done_by[text] = process
        bodies = [request.body.decode() for request in self._new("posts", self._world.received(ORDERS))]
        self._used.update(TOKEN.findall(" ".join([*calls, *computed, *bodies])))
        for body, count in Counter(self._world.orders).items():
            require(count == 1, TWICE, body)

    def _new(self, name, everything):
        start, self._seen[name] = self._seen[name], len(everything)
        return everything[start:]

    def _check_events(self):
        finished, intended = set(), defaultdict(set)
        for _, _, kind, path, text, _ in self.events:
            data = json.loads(text)
            require(path not in finished, LOST, f"{path} had succeeded, and then: {kind}")
            if kind == "node_finished" and data["status"] == "succeeded":
                finished.add(path)
            elif kind == "answer":
                self.answered.add((path, data["key"]))
            elif kind == "effect_started" and data["kind"] == "http":
                intended[path, data["key"]].add(data["note"])
        for post, keys in (*intended.items(), *self._world.keys.items()):
            require(len(keys) == 1, KEY, f"{post} had {keys}")
        sent = [key for (key,) in self._world.keys.values()]
        require(len(set(sent)) == len(sent), KEY, "two POSTs had the same key")
        require(set(sent) <= set().union(*intended.values()), KEY, "a key was sent before it was recorded")


def _read_store(root):
    """The events, and all the text that they hold or refer to. It reads a copy, to leave recovery to the engine."""
    with tempfile.TemporaryDirectory() as folder:
        for file in (root / ".orchestrator").glob("journal.db*"):
            shutil.copy(file, folder)
        with closing(sqlite3.connect(Path(folder, "journal.db"))) as db:
            verdict = db.execute("PRAGMA integrity_check").fetchall()
            require(verdict == [("ok",)], DAMAGED, verdict)
            if not db.execute("SELECT 1 FROM sqlite_master").fetchall():
                return [], ""
            events = db.execute("SELECT seq, time, kind, path, data, hash FROM events ORDER BY run, seq").fetchall()
            blobs = dict(db.execute("SELECT hash, data FROM blobs"))
            seals = db.execute("SELECT seal FROM runs WHERE status != 'running'").fetchall()
    link = b""
    for number, (*fields, stored) in enumerate(events, 1):
        link = hashlib.sha256(link + "\n".join(map(str, fields)).encode()).digest()
        require((fields[0], stored) == (number, link), DAMAGED, f"the hash chain breaks at event {number}")
    require(seals in ([], [(link.hex(),)]), DAMAGED, "the seal is not the last hash")
    texts = [event[4] for event in events]
    for text in texts:
        for key in re.findall(r'\{"\$[sj]":"([0-9a-f]{40})"\}', text):
            require(key in blobs, DAMAGED, f"the value {key} is missing")
            if packed := blobs[key]:
                content, blobs[key] = zstd.decompress(packed), None
                require(hashlib.sha256(content).hexdigest().startswith(key), DAMAGED, f"the value {key} is wrong")
                texts.append(content.decode())
    return events, "\n".join(texts)
