"""The open questions of all runs, and what became of one."""

import json
from dataclasses import dataclass

from ..errors import UsageError
from ..journal import runs
from ..journal.content import Values
from ..journal.history import Question, Record
from ..journal.records import Answer
from ..journal.runs import RunRow
from ..journal.store import Store

# While a run is stored as running, its row does not count its questions.
_WAITING = f"""SELECT number, id, CASE WHEN status != 'running' THEN questions END FROM runs
    WHERE {runs.OPEN} AND {runs.NO_TRY} AND id = coalesce(?, id) ORDER BY number"""
_HAS_ASKED = """SELECT 1 FROM events WHERE run = ? AND kind = 'effect_started'
    AND json_extract(data, '$.kind') = 'question' LIMIT 1"""
_ANSWER = """SELECT json_extract(data, '$.answer') FROM events
    WHERE run = ? AND kind = 'answer' AND path = ? AND json_extract(data, '$.key') = ?"""


class Settled(UsageError):
    """The question is no longer open as the person saw it, so their answer was not recorded."""

    status = 409

    def __init__(self, node: str, answer: Answer | None) -> None:
        self.answer = answer  # None if the question has changed, or its run was cancelled
        if answer:
            cause = f"{answer['by']} has already {'approved' if answer['approved'] else 'rejected'} {node}"
        else:
            cause = f"{node} no longer asks this question: its content has changed, or its run was cancelled"
        super().__init__(f"{cause}. Your answer was not recorded. List the open questions again.")


@dataclass(frozen=True)
class Inbox:
    questions: list[Question]
    total: int  # on all pages


def inbox(store: Store, run: str | None, offset: int, limit: int) -> Inbox:
    """Oldest first. Of the runs that wait, only those on the page are read."""
    only = runs.find(store, run).id if run else None
    values, page, total = Values(store), list[Question](), 0
    for number, run_id, count in store.query(_WAITING, [only]):
        if count is not None and not offset - count < total < offset + limit:
            total += count
        elif (count or store.query(_HAS_ASKED, [number])) and (row := runs.get(store, run_id)):
            questions = Record(store, values, row).questions
            page += questions[max(0, offset - total) : max(0, offset + limit - total)]
            total += len(questions)
    return Inbox(page, total)


def open_question(store: Store, run: RunRow, node: str, key: str) -> Question:
    for question in Record(store, Values(store), run).questions:
        if (question.node, question.key) == (node, key):
            return question
    raise Settled(node, recorded_answer(store, run, node, key))


def recorded_answer(store: Store, run: RunRow, node: str, key: str) -> Answer | None:
    for (text,) in store.query(_ANSWER, [run.number, node, key]):
        answer: Answer = Values(store).unpack(json.loads(text))
        return answer
    return None
