"""The page of one run, with the node that is being looked at, and its buttons."""

import time
from functools import partial
from itertools import accumulate
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import PlainTextResponse

from ...browsing.run_view import GraphNode
from ...figures import duration
from ...paths import split
from ...results import effect_subject, is_agent_step, said
from ..drawing import Box, draw
from ..excerpts import excerpt
from ..posted import Posted
from ..reasons import reason
from ..rendering import pretty
from ..visit import Admin, Viewer, Visit

router = APIRouter()

_TICK = 5  # seconds after which a running run's times are redrawn, though nothing has happened


@router.get("/runs/{run}")
def show(
    visit: Viewer, run: str, node: str = "", having: str = "", page: int = 1, unless: str | None = None
) -> Response:
    """`unless` is the version that the browser has."""
    pulse = visit.project.pulse(run)
    version = f"{pulse.seq}-{pulse.status}-{int(time.time() // _TICK) if pulse.status == 'running' else ''}"
    if unless == version:
        return Response(status_code=204)
    view, detail = visit.project.run_view(pulse.run_id, node, having=having or None, page=page)

    def address(below: str = "", **query: object) -> str:
        asked = urlencode({name: value for name, value in query.items() if value})
        return f"/runs/{pulse.run_id}{below}{'?' * bool(asked)}{asked}"

    boxes = [
        Box(one.path, _caption(visit, one), one.needs, one.outcome, address(node=one.path), bool(one.summary["items"]))
        for one in view.nodes
    ]
    steps = [step.removeprefix("/") if not at else step for at, step in enumerate(split(detail.path))] if detail else []
    return visit.page(
        "run/run.html",
        view=view,
        run=view.result,
        node=detail,
        trail=list(zip(steps, accumulate(steps), strict=True)),
        having=having,
        run_version=version,
        drawing=draw(boxes),
        address=address,
        reason=partial(reason, visit),
        excerpt=excerpt,
        said=said,
        is_agent_step=is_agent_step,
        effect_subject=effect_subject,
    )


@router.get("/runs/{run}/value")
def whole_value(visit: Viewer, run: str, at: Annotated[list[str], Query()], node: str | None = None) -> Response:
    return PlainTextResponse(pretty(visit.project.value(run, node, at)))


@router.post("/runs/{run}/resume")
def resume(visit: Admin, run: str, posted: Posted) -> Response:
    view, _ = visit.project.run_view(run)
    verdicts = {path: posted.get(f"happened:{path}") for path in view.uncertain}
    if not all(verdicts.values()):  # to try one again is to try all that are not assumed done
        raise HTTPException(409, visit.t("First say, for each uncertain node, whether it has acted."))
    done = [path for path, verdict in verdicts.items() if verdict == "yes"]
    try:
        budget = {unit: float(posted.get(f"budget:{unit}") or most) for unit, most in view.budget.items()}
    except ValueError:
        raise HTTPException(422, visit.t("A budget must be a number.")) from None
    resuming = partial(visit.project.resume, run, retry_uncertain=len(done) < len(verdicts), assume_done=done)
    return visit.go(f"/runs/{visit.launch(lambda how: resuming(**(how | {'budget': budget})))}")


@router.post("/runs/{run}/cancel")
def cancel(visit: Admin, run: str) -> Response:
    return visit.go(f"/runs/{visit.project.cancel(run).run_id}")


def _caption(visit: Visit, node: GraphNode) -> str:
    if not (items := node.summary["items"]):
        return " · ".join(filter(None, [node.type, duration(node.summary["seconds"])]))
    if node.finished is not None:
        return f"{node.type} · {node.finished:,}/{items['total']:,}"
    failed = " · " + visit.t("%(count)s failed", count=f"{items['failed']:,}") if "failed" in items else ""
    return f"{node.type} ×{items['total']:,}{failed}"
