"""Answering a question for a visitor, while its run goes on in the background."""

import threading

from ...browsing.inbox import Settled
from ...journal.history import Question
from ...journal.records import Answer
from ...project import How
from ...results import RunResult
from ...secrets import mask
from ...values import Json, dumps
from ..visit import Visit

_POLL = 0.02


def answer(visit: Visit, question: Question, approved: bool, content: Json, comment: str) -> Answer:
    """Returns once the journal has this answer. Raises Settled if another got there first."""
    project, ended = visit.project, threading.Event()
    mine = Answer(approved=approved, content=content, by=visit.name, comment=comment)
    edit: dict[str, Json] = {} if dumps(content) == dumps(question.content) else {"content": content}

    def carry_on(how: How) -> RunResult:
        say = project.approve if approved else project.reject
        try:
            return say(question.run_id, question.node, key=question.key, comment=comment, by=visit.name, **edit, **how)
        finally:
            ended.set()

    visit.launch(carry_on)
    while not project.answer_to(question) and not ended.wait(_POLL):
        pass
    if not (recorded := project.answer_to(question)) or not _is_same(recorded, mine):
        raise Settled(question.node, recorded)
    return recorded


def _is_same(recorded: Answer, mine: Answer) -> bool:
    """The journal has a secret's name wherever its value was typed."""
    if (recorded["by"], recorded["approved"]) != (mine["by"], mine["approved"]):
        return False
    masked = mask("").removesuffix("]")
    return recorded == mine or dumps(recorded).count(masked) > dumps(mine).count(masked)
