"""Getting word to a run: through its inbox while another process has it, and by taking it over once none has."""

import time
from collections.abc import Sequence

from .errors import UsageError
from .journal import runs
from .journal.content import Values
from .journal.history import Question, Record
from .journal.ownership import Ownership, claim
from .journal.records import is_over
from .journal.runs import RunRow
from .journal.store import Store
from .journal.writer import Writer
from .paths import covers, split
from .secrets import Secrets
from .values import Json, plain

_POLL = 0.05


def cancel(store: Store, row: RunRow) -> None:
    """Returns once the run has stopped."""
    if row.status not in ("running", "interrupted") and not row.questions:
        raise UsageError(f"run {row.id} has already ended as {row.status}, so there is nothing to cancel.")
    while not (ownership := claim(store, row.id)):
        if all(message != "cancel" for _, message in runs.inbox(store, row)):
            runs.post(store, row, ["cancel"])
        time.sleep(_POLL)
    try:
        row = runs.owned(store, row.id)
        if row.status == "interrupted" or row.questions:
            _close(store, Record(store, Values(store), row))
    finally:
        ownership.release()


def supersede(store: Store, rerun: Record) -> None:
    """Cancel the runs that a successful rerun came from, if they wait only at nodes that it has got past."""
    left = [split(name) for name, node in rerun.nodes.items() if not is_over(node)]
    row: RunRow | None = rerun.run
    while row and (row := runs.get(store, row.parent)):
        if row.questions and (ownership := claim(store, row.id)):
            try:
                record = Record(store, Values(store), runs.owned(store, row.id))
                asking = [question.node for question in record.questions]
                if asking and not any(covers(node, path) for node in left for path in asking):
                    _close(store, record, f"It was cancelled because its rerun {rerun.run.id} succeeded.")
            finally:
                ownership.release()


def deliver(store: Store, row: RunRow, answers: list[Json], secrets: Secrets) -> tuple[Ownership, list[Json]] | None:
    """None if a live owner has taken the answers. Otherwise the run is the caller's, with those not posted yet."""
    while not (ownership := claim(store, row.id)):
        if answers:
            for name in Record(store, Values(store), row).start["secrets"]:
                secrets.find(name)
            runs.post(store, row, plain(answers, secrets.scrub))
            answers = []
        elif not runs.inbox(store, row):
            return None
        time.sleep(_POLL)
    if answers or runs.inbox(store, row):
        return ownership, answers
    ownership.release()  # the owner took them, and has ended
    return None


def choose(questions: Sequence[Question], node: str | None, *, every: bool) -> list[Question]:
    """The ones that an answer is meant for. Raises UsageError if that is none, or unclear."""
    chosen = [question for question in questions if not node or covers(split(node), question.node)]
    names = ", ".join(question.node for question in (chosen or questions)[:10])
    if not chosen:
        raise UsageError(f'"{node}" has no open question. These have: {names}.')
    if len({question.node for question in chosen}) > 1 and not every:
        raise UsageError(f"{len(chosen)} questions are open: {names}. Name one, or add --all.")
    return chosen if every else chosen[:1]


def _close(store: Store, record: Record, notice: str = "") -> None:
    writer = Writer(store, record.values, record.run.number)
    if notice:
        writer.append("notice", "", {"text": notice})
    end = {**record.end, "status": "cancelled", "usage": record.usage}
    writer.close("run_finished", end, runs.update(record.run, "cancelled", record.usage))
