"""The workflows, and when they run by themselves."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Path, Query
from fastapi.responses import JSONResponse

from ...browsing.workflows import WorkflowOverview
from ...errors import Problem
from ...results import RunSummary
from ...triggers.schedule import Scheduled
from ...values import Json
from ...workflow.inputs import as_schema
from ..described import answers
from ..visit import Viewer

router = APIRouter(tags=["workflows"])


@dataclass(frozen=True)
class WorkflowSummary:
    name: str
    id: str
    file: str
    description: str
    problems: list[Problem]
    lacks: list[Problem]
    last_run: RunSummary | None


@dataclass(frozen=True)
class GraphNode:
    id: str
    plugin: str
    description: str
    needs: list[str]


@dataclass(frozen=True)
class WorkflowDetail(WorkflowSummary):
    inputs: dict[str, Json] | None
    nodes: list[GraphNode]
    templates: dict[str, str]


@router.get("/workflows", summary="List the workflows", responses=answers(list[WorkflowSummary]))
def list_workflows(visit: Viewer) -> JSONResponse:
    """As their files stand now.

    `problems` are mistakes in the files. `lacks` is what this machine needs to run one: secrets, models, permissions.
    """
    return JSONResponse([asdict(_summary(overview)) for overview in visit.project.overviews()])


@router.get("/workflows/{name:path}", summary="Show a workflow", responses=answers(WorkflowDetail))
def show_workflow(visit: Viewer, name: Annotated[str, Path(description="Its name or id.")]) -> JSONResponse:
    """With its inputs as one JSON Schema, its nodes in order, and its templates with their descriptions.

    While it has `problems`, `inputs` is null and `nodes` is empty.
    """
    overview = visit.project.overview(name)
    workflow = overview.workflow
    nodes = workflow.ordered if workflow else []
    detail = WorkflowDetail(
        **vars(_summary(overview)),
        inputs=as_schema(workflow.inputs) if workflow else None,
        nodes=[GraphNode(node.id, node.type.name, node.spec.description, list(node.needs)) for node in nodes],
        templates=overview.templates,
    )
    return JSONResponse(asdict(detail))


@router.get("/schedule", summary="List the triggers", responses=answers(list[Scheduled]))
def schedule(
    visit: Viewer,
    workflow: Annotated[str | None, Query(description="A workflow's name or id.")] = None,
    count: Annotated[int, Query(ge=1, le=100, description="How many next times of each cron.")] = 3,
) -> JSONResponse:
    """Each with its next times and what became of its latest slots, skipped ones included.

    While a file is `broken`, the entry is of its last good version, which keeps the schedule.
    """
    file = visit.project.overview(workflow).file if workflow else None
    return JSONResponse([trigger.to_json() for trigger in visit.project.schedule(file, count)])


def _summary(one: WorkflowOverview) -> WorkflowSummary:
    return WorkflowSummary(one.name, one.id, one.file, one.description, one.problems, one.lacks, one.last_run)
