"""What runs have cost and saved, and how agents have fared."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse
from pydantic import Field, create_model

from ...audit.agents import AgentStats
from ...audit.stats import GROUPS, MEASURES
from ...values import Json
from ..described import answers
from ..visit import Viewer

router = APIRouter(tags=["stats"])

Workflow = Annotated[str | None, Query(description="A workflow's id.")]
Since = Annotated[date | None, Query(description="From this day on, in the server's time zone.")]

_FIELDS: dict[str, Json] = {name: (str, Field(None, description="Only if grouped by it.")) for name in GROUPS}
_FIELDS |= {name: (float | None if name.endswith(("cost", "seconds")) else int, ...) for name in MEASURES}


@router.get("/stats", summary="Sum up cost and savings", responses=answers(list[create_model("Stats", **_FIELDS)]))  # type: ignore[misc]
def stats(
    visit: Viewer,
    workflow: Workflow = None,
    by: Annotated[str, Query(description=f"Any of {', '.join(GROUPS)}, with commas.")] = "workflow",
    since: Since = None,
) -> JSONResponse:
    """A row for each combination of the groups. A cost is null if the price of any call in it is unknown.

    `cached_` and `reused_` are what the cache and reruns saved. `seconds` is working time, and null by model.
    """
    return JSONResponse(visit.project.stats(workflow, by=by.replace(",", " ").split(), since=since))


@router.get("/stats/agents", summary="Say how agents have fared", responses=answers(list[AgentStats]))
def agent_stats(visit: Viewer, workflow: Workflow = None, since: Since = None) -> JSONResponse:
    """A row for each agent node: the shares of its tasks that succeeded or got stuck, and the commonest failures."""
    return JSONResponse(visit.project.agent_stats(workflow, since=since))
