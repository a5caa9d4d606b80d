"""Templates: reading, checking, trying and saving them."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from ...editing.shapes import Change, Checked, Consequences, Draft, Listed, Opened, Tried, Version
from ..described import answers
from ..visit import Editor, Viewer

router = APIRouter(tags=["templates"])
Comment = Annotated[str, Field(max_length=2_000)]


class Fields(BaseModel, extra="forbid"):
    description: str
    system: str
    help: dict[str, str]
    body: str


class Drafted(BaseModel):
    draft: Fields

    @property
    def fields(self) -> Draft:
        draft = self.draft
        return Draft(description=draft.description, system=draft.system, help=draft.help, body=draft.body)


class ToCheck(Drafted):
    item: str | None = None


class ToTry(Drafted):
    items: list[str] = Field(default=[], max_length=100)


class ToSave(Drafted):
    base: str = Field(description="The version that the edit started from.")
    comment: Comment = ""


class ToRestore(BaseModel):
    version: str
    base: str = Field(description="The version that it replaces.")
    comment: Comment = ""


class Saved(BaseModel):
    version: str


@router.get("/templates", summary="List the templates", responses=answers(list[Listed]))
def templates(visit: Viewer) -> JSONResponse:
    return JSONResponse(visit.project.templates())


@router.get("/templates/{name:path}/history", summary="List a template's versions", responses=answers(list[Version]))
def history(visit: Viewer, name: str, limit: Annotated[int, Query(ge=1, le=1_000)] = 50) -> JSONResponse:
    return JSONResponse(visit.project.template_history(name, limit))


@router.get(
    "/templates/{name:path}/change", summary="Show a template's change since a version", responses=answers(Change)
)
def change(visit: Viewer, name: str, since: str) -> JSONResponse:
    """What has become of the file since a version."""
    return JSONResponse(visit.project.template_change(name, since))


@router.get("/templates/{name:path}", summary="Show a template", responses=answers(Opened))
def template(visit: Viewer, name: str) -> JSONResponse:
    return JSONResponse(visit.project.template(name))


@router.put("/templates/{name:path}", summary="Save a template")
def save(visit: Editor, name: str, asked: ToSave) -> Saved:
    """409 if the file is no longer `base`; 422 if the draft has a mistake. Needs the editor role."""
    project = visit.project
    return Saved(version=project.save_template(name, asked.fields, asked.base, comment=asked.comment, user=visit.name))


@router.post("/templates/{name:path}/check", summary="Check a draft", responses=answers(Checked))
def check(visit: Editor, name: str, asked: ToCheck) -> JSONResponse:
    """A draft's mistakes, and its prompt on a recorded item. Needs the editor role."""
    return JSONResponse(visit.project.check_template(name, asked.fields, asked.item))


@router.post(
    "/templates/{name:path}/impact", summary="Estimate what saving recomputes", responses=answers(Consequences)
)
def impact(visit: Editor, name: str, asked: Drafted) -> JSONResponse:
    """What saving a draft would have recomputed. Needs the editor role."""
    return JSONResponse(visit.project.template_impact(name, asked.fields))


@router.post("/templates/{name:path}/restore", summary="Restore a version")
def restore(visit: Editor, name: str, asked: ToRestore) -> Saved:
    """Save it as the newest, under the same checks. Needs the editor role."""
    project = visit.project
    return Saved(
        version=project.restore_template(name, asked.version, asked.base, comment=asked.comment, user=visit.name)
    )


@router.post("/templates/{name:path}/tries", summary="Try a draft", status_code=202, responses=answers(Tried, 202))
def start_try(visit: Editor, name: str, asked: ToTry) -> JSONResponse:
    """Start a draft on up to three recorded items of one node. Nothing is published. Needs the editor role."""
    return JSONResponse(visit.project.try_template(name, asked.fields, asked.items, user=visit.name).state(), 202)


@router.get("/tries/{trial}", summary="Show a try", responses=answers(Tried))
def tried(visit: Editor, trial: str) -> JSONResponse:
    """As far as it has come. Needs the editor role."""
    return JSONResponse(visit.project.template_try(trial).state())


@router.post("/tries/{trial}/cancel", summary="Stop a try", responses=answers(Tried))
def cancel_try(visit: Editor, trial: str) -> JSONResponse:
    """Needs the editor role."""
    (found := visit.project.template_try(trial)).cancel()
    return JSONResponse(found.state())
