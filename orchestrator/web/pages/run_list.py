"""The list of runs."""

from datetime import date
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from pydantic import BeforeValidator

from ...browsing.listing import STATUSES
from ..visit import Viewer

router = APIRouter()

Day = Annotated[date | None, BeforeValidator(lambda text: text or None)]  # a form sends its empty fields too
_PAGE = 50


@router.get("/runs")
def run_list(
    visit: Viewer,
    workflow: str = "",
    status: str = "",
    since: Day = None,
    until: Day = None,
    prefix: str = "",
    before: str = "",
    after: str = "",
) -> Response:
    found = visit.project.runs(
        workflow, _PAGE + 1, status=status, since=since, until=until, prefix=prefix, before=before, after=after
    )
    has_more, runs = len(found) > _PAGE, found[-_PAGE:] if after else found[:_PAGE]
    filters = {"workflow": workflow, "status": status, "since": since or "", "until": until or "", "prefix": prefix}

    def address(**place: str) -> str:
        return f"/runs?{urlencode({name: value for name, value in (filters | place).items() if value})}"

    return visit.page(
        "overview/runs.html",
        runs=runs,
        filters=filters,
        is_narrowed=any([*filters.values(), before, after]),
        here=address(before=before, after=after),
        newer=address(after=runs[0].run_id) if runs and (has_more if after else before) else None,
        older=address(before=runs[-1].run_id) if runs and (after or has_more) else None,
        statuses=STATUSES,
        workflows=sorted({*visit.project.workflows_with_runs(), workflow} - {""}),
    )
