"""Two runs side by side."""

from functools import partial

from fastapi import APIRouter, Response

from ...errors import NotFound, UsageError
from ..excerpts import excerpt
from ..reasons import reason
from ..visit import Viewer

router = APIRouter()

_PAGE, _OFFERED = 20, 50


@router.get("/compare")
def compare(visit: Viewer, a: str = "", b: str = "", page: int = 1) -> Response:
    """Given one run, the other is its parent, or else the run of its workflow before it."""
    project = visit.project
    try:
        diff = project.diff(a, b) if a and b else project.diff(a or b)
    except NotFound:
        raise
    except UsageError:  # nothing came before it
        lone = project.show(a or b).to_json()
        return visit.page(
            "run/compare.html", diff=None, a=None, b=lone, offered=project.runs(lone["workflow"], _OFFERED)
        )
    first = diff["cause"] and diff["cause"]["node"]
    changed = sorted((node for node in diff["nodes"] if node["changed"]), key=lambda node: node["node"] != first)
    pages = max(1, -(-len(changed) // _PAGE))
    page = min(max(page, 1), pages)
    return visit.page(
        "run/compare.html",
        diff=diff,
        a=diff["a"],
        b=diff["b"],
        offered=project.runs(diff["b"]["workflow"], _OFFERED),
        changed=changed[(page - 1) * _PAGE : page * _PAGE],
        same=[node["node"] for node in diff["nodes"] if not node["changed"] and node["node"].isidentifier()],
        page=page,
        pages=pages,
        excerpt=excerpt,
        reason=partial(reason, visit),
    )
