"""The inbox of questions that wait for a person."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import PlainTextResponse

from ...browsing.inbox import Settled
from ..overview.answering import answer
from ..overview.question_card import Card
from ..posted import Posted
from ..visit import Editor, Viewer, Visit

router = APIRouter()

_PAGE = 20


@router.get("/approvals")
def inbox(
    visit: Viewer,
    run: str = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    gone: Annotated[list[str] | None, Query()] = None,
) -> Response:
    """`gone` has an entry for each question that was answered on the page before, and so moved the rest up."""
    offset = max(0, offset - len(gone or ()))
    found = visit.project.inbox(run or None, offset=offset, limit=_PAGE)
    if offset and not found.questions:
        found = visit.project.inbox(run or None, offset=(offset := 0), limit=_PAGE)
    cards = [Card(question) for question in found.questions]
    return visit.page("overview/approvals.html", cards=cards, total=found.total, offset=offset, size=_PAGE, run=run)


@router.get("/approvals-waiting")
def waiting(visit: Viewer) -> Response:
    return PlainTextResponse(str(visit.project.inbox(limit=0).total or ""))


@router.post("/approvals/show")
def show(visit: Viewer, sent: Posted) -> Response:
    """The whole of a question, to read or to edit."""
    try:
        card = _card(visit, sent)
    except Settled as settled:
        return _too_late(visit, sent, settled)
    card.is_edited = sent.get("action") == "edit" and card.question.editable and visit.can("editor")
    return visit.page("overview/question.html", card=card)


@router.post("/approvals")
def decide(visit: Editor, sent: Posted) -> Response:
    if (action := sent.get("action")) not in ("approve", "reject"):
        raise HTTPException(422, visit.t("Choose to approve or to reject."))
    try:
        card = _card(visit, sent)
        card.is_edited = "part.0" in sent
        content = card.edited(visit, sent) if action == "approve" else card.question.content
        if any(part.mistake for part in card.parts):
            return visit.page("overview/question.html", 422, card=card)
        given = answer(visit, card.question, action == "approve", content, card.comment.strip())
    except Settled as settled:
        return _too_late(visit, sent, settled)
    response = visit.page("overview/answered.html", answer=given, sent=sent, is_late=False)
    response.headers["HX-Trigger"] = "answered"
    return response


def _card(visit: Visit, sent: dict[str, str]) -> Card:
    question = visit.project.question(sent.get("run"), sent.get("node", ""), sent.get("key", ""))
    return Card(question, sent.get("comment", ""), is_whole=True)


def _too_late(visit: Visit, sent: dict[str, str], settled: Settled) -> Response:
    response = visit.page("overview/answered.html", 409, answer=settled.answer, sent=sent, is_late=True)
    response.headers["HX-Trigger"] = "answered"
    return response
