"""The questions that wait for a person, and answering them."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from ...browsing.inbox import Inbox
from ...journal.records import Answer
from ...values import Json
from ..described import answers
from ..overview.answering import answer
from ..visit import Editor, Viewer

router = APIRouter(tags=["approvals"])

_ANSWERED: dict[int | str, dict[str, Any]] = answers(Answer) | {
    409: {"description": "Someone else has answered, the content has changed, or the run was cancelled."}
}


class Rejection(BaseModel):
    model_config = ConfigDict(extra="forbid")

    run_id: str
    node: str
    key: str = Field(description="As listed. It stands for the question's exact message and content.")
    comment: str = Field("", description="Kept with the answer. An agent is told it when its call is rejected.")


class Approval(Rejection):
    content: Json = Field(None, description="Approved in place of the listed content, if that is `editable`.")


@router.get("/approvals", summary="List the open questions", responses=answers(Inbox))
def list_questions(
    visit: Viewer,
    run: Annotated[str | None, Query(description="Only those of this run.")] = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=0, le=1000)] = 50,
) -> JSONResponse:
    """Oldest first. `total` counts those on all pages. The content of an agent's tool call is its arguments."""
    return JSONResponse(asdict(visit.project.inbox(run, offset=offset, limit=limit)))


@router.post("/approvals/approve", summary="Approve", responses=_ANSWERED)
def approve(visit: Editor, body: Approval) -> JSONResponse:
    """Answers once the approval is recorded under the token's name; the run goes on. Needs the editor role."""
    question = visit.project.question(body.run_id, body.node, body.key)
    content = body.content if "content" in body.model_fields_set else question.content
    return JSONResponse(answer(visit, question, True, content, body.comment))


@router.post("/approvals/reject", summary="Reject", responses=_ANSWERED)
def reject(visit: Editor, body: Rejection) -> JSONResponse:
    """Answers once the rejection is recorded under the token's name; the rest goes on. Needs the editor role."""
    question = visit.project.question(body.run_id, body.node, body.key)
    return JSONResponse(answer(visit, question, False, question.content, body.comment))
