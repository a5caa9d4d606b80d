"""The list of templates, the editor with the parts that its script fetches, and a template's history."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ...editing.shapes import BrokenTemplate, Change, Consequences, EditConflict, Version
from ...paths import natural, node_of
from ..api.templates import ToCheck, ToTry
from ..changed_words import marked
from ..visit import Editor, Viewer, Visit

router = APIRouter()


class Typed(ToCheck):
    base: str


@router.get("/templates")
def templates(visit: Viewer) -> Response:
    listed = sorted(visit.project.templates(), key=lambda one: one["name"].count("/"))  # folders hold parts and layouts
    return visit.page("editor/list.html", templates=listed)


@router.get("/templates/{name:path}/history")
def history(visit: Viewer, name: str, limit: Annotated[int, Query(ge=1, le=10_000)] = 30) -> Response:
    opened, versions = visit.project.template(name), visit.project.template_history(name, limit + 1)
    return visit.page("editor/history.html", template=opened, versions=list(map(_marked, versions)), limit=limit)


@router.get("/templates/{name:path}")
def editor(visit: Viewer, name: str, run: str = "", node: str = "") -> Response:
    """`run` and `node` choose the item to show it on."""
    opened = visit.project.template(name, f"{run}:{node}" if run else None)
    items, chosen = opened["items"], next(iter(opened["items"]), None)
    groups: dict[str, list[object]] = {}
    for item in sorted(items, key=lambda item: (-item["started"], natural(item["node"]))):
        groups.setdefault(f"{item['workflow']} › {node_of(item['node'])}", []).append(item)
    checked = visit.project.check_template(name, opened["draft"], chosen["id"] if chosen else None)
    return visit.page("editor/edit.html", template=opened, groups=groups, chosen=chosen, checked=checked)


@router.post("/templates/{name:path}/check")
def check(visit: Editor, name: str, asked: Typed) -> Response:
    checked = visit.project.check_template(name, asked.fields, asked.item)
    change = visit.project.template_change(name, asked.base) if checked["version"] != asked.base else None
    return visit.page(
        "editor/checked.html",
        EditConflict.status if change else 200,
        checked=checked,
        change=change and _marked(change),
    )


@router.post("/templates/{name:path}/tries")
def start_try(visit: Editor, name: str, asked: ToTry) -> Response:
    try:
        trial = visit.project.try_template(name, asked.fields, asked.items, user=visit.name)
    except BrokenTemplate as error:
        return _refused(visit, error)
    return visit.page("editor/tried.html", tried=trial.state())


@router.get("/tries/{trial}")
def tried(visit: Editor, trial: str) -> Response:
    return visit.page("editor/tried.html", tried=visit.project.template_try(trial).state())


@router.post("/templates/{name:path}/impact")
def impact(visit: Editor, name: str, asked: Typed) -> Response:
    if (answer := check(visit, name, asked)).status_code == EditConflict.status:
        return answer
    try:
        return visit.page("editor/impact.html", impact=_marked(visit.project.template_impact(name, asked.fields)))
    except BrokenTemplate as error:
        return _refused(visit, error)


@router.post("/templates/{name:path}/restore")
def restore(visit: Editor, name: str, version: str, base: str, made: Annotated[str, Query(max_length=40)]) -> Response:
    comment = visit.t("Restored the version of %(time)s.", time=made)
    try:
        visit.project.restore_template(name, version, base, comment=comment, user=visit.name)
    except BrokenTemplate as error:
        return visit.page("editor/not_restored.html", error.status, findings=error.findings)
    except EditConflict as error:
        return visit.page("editor/not_restored.html", error.status, findings=[])
    return Response(headers={"HX-Refresh": "true"})


def _marked(changed: Change | Consequences | Version) -> dict[str, object]:
    return {**changed, "changes": marked(changed["changes"])}


def _refused(visit: Visit, error: BrokenTemplate) -> Response:
    return visit.page("editor/refused.html", error.status, findings=error.findings)
