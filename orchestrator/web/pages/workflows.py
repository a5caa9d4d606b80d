"""The workflows, and one of them with its run form."""

from fastapi import APIRouter, Response

from ...browsing.workflows import WorkflowOverview
from ...errors import InvalidProject
from ..drawing import Box, Drawing, draw
from ..overview.run_form import fields_of, read_fields
from ..posted import Posted
from ..visit import Admin, Viewer

router = APIRouter()

_RECENT = 8


@router.get("/")
def workflows(visit: Viewer) -> Response:
    return visit.page("overview/workflows.html", overviews=visit.project.overviews(), schedule=visit.project.schedule())


@router.get("/workflows/{name:path}")
def workflow(visit: Viewer, name: str) -> Response:
    project = visit.project
    overview = project.overview(name)
    return visit.page(
        "overview/workflow.html",
        overview=overview,
        drawing=_drawing(overview),
        fields=fields_of(overview.workflow.inputs if overview.workflow else {}),
        triggers=project.schedule(overview.file),
        runs=project.runs(overview.id, _RECENT),
    )


@router.post("/workflows/{name:path}")
def start(visit: Admin, name: str, sent: Posted) -> Response:
    overview = visit.project.overview(name)
    if not overview.workflow:
        raise InvalidProject(overview.problems)
    fields = fields_of(overview.workflow.inputs, sent)
    if (inputs := read_fields(visit, overview.name, fields)) is None:
        return visit.page("overview/run_form.html", 422, overview=overview, fields=fields)
    return visit.go(f"/runs/{visit.launch(lambda how: visit.project.run(overview.file, inputs, **how))}")


def _drawing(overview: WorkflowOverview) -> Drawing | None:
    if not overview.workflow:
        return None
    return draw(
        [Box(node.id, node.type.name, node.needs, many=bool(node.foreach)) for node in overview.workflow.ordered]
    )
