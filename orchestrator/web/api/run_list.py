"""Listing runs, and starting one."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from ...journal.records import RunStatus
from ...results import RunResult, RunSummary
from ...values import Json
from ..described import answers
from ..visit import Admin, Viewer

router = APIRouter(tags=["runs"])


class NewRun(BaseModel):
    model_config = ConfigDict(extra="forbid")

    workflow: str = Field(description="Its name or id, as `/api/workflows` lists it.", examples=["weekly_kb"])
    inputs: dict[str, Json] = Field({}, description="A path is from the project's folder.")
    no_cache: bool = Field(False, description="Take nothing from the cache.")


@dataclass(frozen=True)
class RunPage:
    runs: list[RunSummary]
    next: str | None


@dataclass(frozen=True)
class WrongInputs:
    error: str
    inputs: dict[str, str]


@router.get("/runs", summary="List runs", responses=answers(RunPage))
def list_runs(
    visit: Viewer,
    workflow: Annotated[str | None, Query(description="A workflow's id.")] = None,
    status: RunStatus | None = None,
    since: Annotated[date | None, Query(description="Started on or after this day, in the server's time zone.")] = None,
    until: Annotated[date | None, Query(description="Started on or before this day.")] = None,
    prefix: Annotated[str | None, Query(description="The start of a run's id.")] = None,
    before: Annotated[str | None, Query(description="The `next` of the page before.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> JSONResponse:
    """Newest first. `next` is null on the last page. Runs that start meanwhile do not shift the pages."""
    found = visit.project.runs(
        workflow, limit + 1, status=status, since=since, until=until, prefix=prefix, before=before
    )
    following = found[limit - 1].run_id if len(found) > limit else None
    return JSONResponse({"runs": [run.to_json() for run in found[:limit]], "next": following})


@router.post(
    "/runs", summary="Start a run", status_code=202, responses=answers(RunResult, 202) | answers(WrongInputs, 422)
)
def start_run(visit: Admin, body: NewRun) -> JSONResponse:
    """Answers 202 as soon as the run has begun; follow it at `Location`. Needs the admin role.

    Wrong inputs get 422, with what is wrong with each under `inputs`. A `path` input must be one that the project's
    permissions let it read.
    """
    project = visit.project
    if mistakes := project.input_mistakes(body.workflow, body.inputs):
        return JSONResponse({"error": "\n".join(mistakes.values()), "inputs": mistakes}, 422)
    file = project.overview(body.workflow).file
    run_id = visit.launch(lambda how: project.run(file, body.inputs, no_cache=body.no_cache, **how))
    return JSONResponse(project.show(run_id).to_json(), 202, {"Location": f"/api/runs/{run_id}"})
