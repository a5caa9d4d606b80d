"""Preparing a rerun: its changes as a form, and its plan, which is seen before it starts."""

from collections.abc import Mapping
from functools import partial

from fastapi import APIRouter, Response

from ...browsing.parameters import changed
from ...errors import UsageError
from ...project import RerunOptions
from ...values import digest
from ..posted import Posted
from ..reasons import reason
from ..visit import Admin, Visit

router = APIRouter()


@router.get("/runs/{run}/rerun")
def form(visit: Admin, run: str, node: str = "", step: int = 0) -> Response:
    view, _ = visit.project.run_view(run)
    fields = visit.project.rerun_fields(view.result.run_id, node)
    return visit.page("run/rerun.html", view=view, run=view.result, node=node, step=step, fields=fields)


@router.post("/runs/{run}/plan")
def plan(visit: Admin, run: str, posted: Posted) -> Response:
    try:
        options = _options(visit, run, posted)
        planned = visit.project.rerun(run, plan=True, **options)
    except UsageError as error:
        return visit.page("run/plan.html", 422, mistake=str(error))
    changes = [*options["set"], *(options["inputs"] or ())]
    return visit.page("run/plan.html", plan=planned, changes=changes, seen=_seen(posted), reason=partial(reason, visit))


@router.post("/runs/{run}/rerun")
def start(visit: Admin, run: str, posted: Posted) -> Response:
    if posted.get("seen") != _seen(posted):  # the form was changed after its plan was drawn
        return plan(visit, run, posted)
    options = _options(visit, run, posted)
    return visit.go(f"/runs/{visit.launch(lambda how: visit.project.rerun(run, **RerunOptions(**options, **how)))}")


def _options(visit: Visit, run: str, posted: Mapping[str, str]) -> RerunOptions:
    def under(prefix: str) -> dict[str, str]:
        return {name.removeprefix(prefix): text for name, text in posted.items() if name.startswith(prefix)}

    node, step = posted.get("node", ""), posted.get("step")
    changes = changed(visit.project.rerun_fields(run, node), under("field:"), visit.project.root)
    if not node:
        visit.project.check_rerun_inputs(run, changes)
    named = [f"{node}@{step}" if step else node] if node else []
    is_alone = posted.get("reach") == "only"
    return RerunOptions(
        from_=[] if is_alone else named,
        only=named if is_alone else [],
        set={f"{node}.{name}": value for name, value in changes.items()} if node else {},
        inputs={} if node else changes,
        unset=list(under("unset:")),
        no_cache="no_cache" in posted,
    )


def _seen(posted: Mapping[str, str]) -> str:
    return digest(sorted(entry for entry in posted.items() if entry[0] != "seen"))
