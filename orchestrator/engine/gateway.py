"""The one way to an effect: is it recorded already? If not, journal the intent, perform, journal the result."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ..errors import NotDelivered, shell_word
from ..journal import acts
from ..journal.records import Effect, Packed
from ..journal.store import Statement
from ..paths import covers, node_of
from ..values import Json, copy, digest, plain, preview
from .job import Halt, Job, Unwind
from .planner import Mode
from .recall import Recall


class Nature(Enum):
    NOTE = auto()  # only a line in the journal
    READ = auto()  # free to do again: a file
    REPLY = auto()  # costs time or money to do again: a model's reply, a GET
    CHANGE = auto()  # harmless to do again if its result was lost: a file written, a question asked
    IRREVERSIBLE = auto()


_FREE = (Nature.NOTE, Nature.READ)  # so neither an intent nor a commit is spent on them


@dataclass(frozen=True, slots=True)
class Intent:
    kind: str
    nature: Nature
    request: Json
    perform: Callable[[Effect], Json]
    note: Callable[[Effect], Json] | None = None  # worked out once, before the first try
    summary: str = ""  # of an irreversible effect, for a person
    is_refusal: Callable[[Json], bool] = lambda result: False  # a result that says that it was not carried out
    assumed: Json = None  # the result that --assume-done gives it


class Gateway:
    """One node's effects, over all its starts. `continues` says that they go on from an earlier run's."""

    def __init__(self, job: Job, effects: Iterable[Effect], *, continues: bool) -> None:
        self.job = job
        self.effects = [effect.copy() for effect in effects]
        self.continues = continues
        self.continued: Sequence[str] = ()  # those earlier runs
        self._latest = {effect["key"]: position for position, effect in enumerate(self.effects)}
        self._inherited = len(self.effects)
        self._has_uncommitted = False
        self._lock = threading.Lock()
        self._recall: Recall[tuple[Packed, str]] = Recall()
        self._counts: dict[str, int] = {}
        self._met: dict[int, Intent | None] = {}  # in order; None until it has succeeded

    def rewind(self) -> None:
        """The node's function starts again."""
        self._recall.rewind()
        self._counts, self._met = {}, {}

    def bookmark(self) -> Callable[[], None]:
        """What takes a later start straight to where this one is now."""
        counts, met = self._counts.copy(), self._met.copy()

        def skip() -> None:
            self._counts, self._met = counts.copy(), met.copy()

        return skip

    @property
    def is_performing(self) -> bool:
        return any(self.effects[position]["state"] == "started" for position in list(self._met))

    def commit(self) -> None:
        """Make the results so far durable. It comes before the next effect, and before code that may take long.

        A node that ends straight after its effect leaves this to the commit of its own result, which is grouped.
        """
        if self._has_uncommitted:
            self._has_uncommitted = False
            self.job.run.commit()

    def perform(self, intent: Intent) -> Json:
        run = self.job.run
        self.commit()
        request, same = self._recall.of([intent.kind, intent.request], self._identify)
        with self._lock:
            self._counts[same] = self._counts.get(same, 0) + 1
            key = f"{same}.{self._counts[same]}"
        position = self._latest.get(key)
        earlier = None if position is None else self.effects[position]
        if position is not None and earlier and earlier["state"] == "done":
            self._met[position] = intent
            return copy(run.values.unpack(earlier["result"]))
        return self._anew(intent, key, request)

    def _identify(self, asked: list[Json]) -> tuple[Packed, str]:
        request = self.job.run.values.pack(asked[1])
        return request, digest([asked[0], request])[:24]

    def _anew(self, intent: Intent, key: str, request: Packed) -> Json:
        """An effect that this node has no result of. A replay and a fork look for one elsewhere."""
        run, position = self.job.run, self._latest.get(key)
        earlier = None if position is None else self.effects[position]
        effect = Effect(kind=intent.kind, key=key, state="started", run=run.row.id, request=request)
        if intent.note:
            # A write that failed changed nothing, and the file may have been edited since.
            kept = earlier if earlier and (intent.kind, earlier["state"]) != ("write_file", "failed") else Effect()
            effect["note"] = kept["note"] if "note" in kept else run.values.pack(intent.note(effect))
        if intent.nature is Nature.IRREVERSIBLE:
            return self._act(intent, effect)
        if position is None or not earlier or earlier["state"] != "started" or position < self._inherited:
            position = self._begin(effect, intent.nature)
        return self._finish(intent, position)

    def ask(
        self, request: dict[str, Json], meanwhile: Callable[[Effect], None] | None = None, after: float = 0
    ) -> Json:
        """A person's answer. Until there is one, the node unwinds.

        A start that finds the question still open `after` so many seconds calls `meanwhile`. The note is that time.
        """

        def answer(effect: Effect) -> Json:
            job = self.job
            if (given := job.run.desk.answers.get((job.path, effect["key"]))) is not None:
                return job.run.values.unpack(given)
            if meanwhile and time.time() >= effect["note"]:
                meanwhile(effect)
            raise Unwind(job.run.desk.wait(job, effect))

        return self.perform(
            Intent("question", Nature.CHANGE, request, answer, meanwhile and (lambda _: time.time() + after))
        )

    def discard_cause(self) -> None:
        """The node failed: have its next start read its files again, and not get the reply that it failed on."""
        seeks_reply = None not in self._met.values()  # otherwise an effect failed, and that was the cause
        for position, intent in reversed(self._met.items()):
            if self.effects[position]["kind"] == "workflow":
                return  # it may have acted on what came before
            if intent is None or intent.nature in (Nature.NOTE, Nature.CHANGE):
                continue
            if intent.nature is Nature.READ:
                self._record("effect_discarded", position, Effect(state="discarded"))
                continue
            effect = self.effects[position]
            refused = intent.is_refusal(self.job.run.values.unpack(effect["result"]))
            if seeks_reply and (intent.nature is Nature.REPLY or refused):
                self._record("effect_discarded", position, Effect(state="discarded"), *self._unacted(effect))
            return

    def doubt(self) -> str | None:
        """What to tell the user of an irreversible effect that has no result, if there is one."""
        for effect in self.effects:
            if effect["state"] == "started" and "irreversible" in effect:
                return str(self._uncertain(f"{effect['summary']} may or may not have happened"))
        return None

    def conclude(self) -> None:
        """The function has returned. An effect in doubt that it did not ask for again still needs a person's word."""
        for position, effect in enumerate(self.effects[: self._inherited]):
            if effect["state"] == "started" and "irreversible" in effect and (self._assumes or self._retries):
                self._record("effect_discarded", position, Effect(state="discarded"))
        if doubt := self.doubt():
            raise Halt("uncertain", doubt)

    @property
    def _assumes(self) -> bool:
        return any(covers(pattern, self.job.path) for pattern in self.job.run.options.assume_done)

    @property
    def _retries(self) -> bool:
        return self.job.run.options.retry_uncertain

    def _begin(self, effect: Effect, nature: Nature, *also: Statement) -> int:
        with self._lock:
            earlier = self._latest.get(effect["key"])
            position = self._latest[effect["key"]] = len(self.effects)
            self._met[position] = None
            self.effects.append(effect)
            if nature not in _FREE:
                self._record("effect_started", position, Effect(), *also, sync=nature is Nature.IRREVERSIBLE)
        if earlier is not None and self.effects[earlier]["state"] == "started":
            self._record("effect_discarded", earlier, Effect(state="discarded"))
        if nature is Nature.CHANGE or nature is Nature.IRREVERSIBLE:
            self.job.run.commit()
        return position

    def _finish(self, intent: Intent, position: int) -> Json:
        run, effect, began = self.job.run, self.effects[position], time.monotonic()
        self._met[position] = None
        try:
            result = plain(intent.perform(effect), run.catalog.secrets.scrub)
        except Exception as error:
            message = run.catalog.secrets.scrub_message(str(error))
            if intent.nature is Nature.IRREVERSIBLE and not isinstance(error, NotDelivered):
                raise self._uncertain(
                    f"{intent.summary} may or may not have happened ({message.rstrip('.')})"
                ) from None
            failed = Effect(state="failed", error=message, seconds=round(time.monotonic() - began, 3))
            self._record("effect_failed", position, failed, *self._unacted(effect))
            raise
        done = Effect(state="done", result=run.values.pack(result), seconds=round(time.monotonic() - began, 3))
        self._record("effect_finished", position, done, sync="usage" in effect or "irreversible" in effect)
        self._met[position] = intent
        self._has_uncommitted |= intent.nature not in _FREE
        return result

    def _act(self, intent: Intent, effect: Effect) -> Json:
        """Perform an irreversible effect, unless it may have happened already."""
        job = self.job
        effect["irreversible"], effect["summary"] = True, job.run.catalog.secrets.scrub(intent.summary)
        if not job.run.options.may_act:
            raise Halt("rejected", f"{preview(effect['summary'], 200)} cannot be undone, and this run may not act")
        doubts = self._doubts(effect["key"])
        if not doubts:
            self._confirm(intent, effect)
        elif doubts[0] < self._inherited and self._assumes:
            recorded = self.effects[doubts[0]]
            result = job.run.values.unpack(recorded["result"]) if "result" in recorded else intent.assumed
            intent = Intent(intent.kind, intent.nature, intent.request, lambda _: result)
            effect["assumed"] = True
        elif doubts[0] >= self._inherited or not self._retries:
            if self.effects[doubts[0]]["key"] == effect["key"]:
                raise self._uncertain(f"{intent.summary} may or may not have happened: it has no recorded result")
            raise self._uncertain(
                f"it now asks for {intent.summary}, which is not the {self.effects[doubts[0]]['summary']} "
                "that it made before, so going on could act twice"
            )
        position = self._begin(effect, intent.nature, acts.add(job.run.row, node_of(job.path), job.path, effect["key"]))
        # Only after the new intent, so that no crash leaves the node with neither.
        if doubts and self.effects[doubts[0]]["state"] != "discarded":
            self._record("effect_discarded", doubts[0], Effect(state="discarded"))
        return self._finish(intent, position)

    def _doubts(self, key: str) -> list[int]:
        """Recorded irreversible effects that this start has not asked for again; the one with this key first."""
        live = ("started", "done")
        unmatched = [
            position
            for position, effect in enumerate(self.effects)
            if "irreversible" in effect and effect["state"] in live and position not in self._met
        ]
        return sorted(unmatched, key=lambda position: self.effects[position]["key"] != key)

    def _confirm(self, intent: Intent, effect: Effect) -> None:
        """Ask a person, if the node has acted in another run of this line."""
        job, run = self.job, self.job.run
        if job.directive.mode is Mode.FRESH or run.options.repeat_effects:
            return
        node, key = node_of(job.path), effect["key"]
        with run.store.transaction():  # so that of two reruns that get here together, one asks
            if not (other := acts.by_another_run(run.store, run.row, node, key, self.continued)):
                run.store.query(*acts.add(run.row, node, job.path, key))
        if other:
            message = f"{node} already acted in run {other}. Act again? It will do: {intent.summary}"
            answer = self.ask({"message": message, "content": intent.request, "act": [run.row.id, key]})
            if not answer["approved"]:
                raise Halt("rejected", f"{answer['by']} did not let it act again. {answer['comment']}".strip())

    def _uncertain(self, what: str) -> Halt:
        run_id, path = self.job.run.row.id, self.job.path
        return Halt(
            "uncertain",
            f"{preview(what, 600)}. Check the other side. If it did happen: orchestrator resume {run_id} "
            f"--assume-done {shell_word(path)}. If not: orchestrator resume {run_id} --retry-uncertain",
        )

    def _unacted(self, effect: Effect) -> list[Statement]:
        job = self.job
        return (
            [acts.remove(job.run.row, node_of(job.path), job.path, effect["key"])] if "irreversible" in effect else []
        )

    def _record(self, kind: str, position: int, change: Effect, *also: Statement, sync: bool = False) -> None:
        self.effects[position].update(change)
        self.job.run.emit(kind, self.job.path, {**self.effects[position], "position": position}, *also, sync=sync)
