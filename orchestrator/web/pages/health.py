"""Cost and health."""

from datetime import date, timedelta
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from ..overview import charts
from ..visit import Viewer

router = APIRouter()


@router.get("/health")
def health(visit: Viewer, days: Annotated[int, Query(ge=1, le=366)] = 30, workflow: str = "") -> Response:
    project, since = visit.project, date.today() - timedelta(days - 1)
    found = project.health(since, workflow or None)
    return visit.page(
        "overview/health.html",
        health=found,
        charts=charts.charts(visit, found.days),
        agents=project.agent_stats(workflow or None, since=since),
        cost=partial(charts.cost, visit),
        days=days,
        since=since,
        workflow=workflow,
        workflows=project.workflows_with_runs(),
    )
