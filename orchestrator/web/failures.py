"""Errors as answers: JSON for programs, a notice or a page for people."""

from collections.abc import Sequence

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ..errors import InvalidProject, NotFound, OrchestratorError, Problem, StoreError
from .visit import Visit, current


def is_for_programs(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/hooks/")))


def failure(visit: Visit, status: int, message: str, problems: Sequence[Problem] = ()) -> Response:
    if is_for_programs(visit.request):
        listed = {"problems": [problem.to_json() for problem in problems]} if problems else {}
        return JSONResponse({"error": message, **listed}, status)
    if not visit.is_htmx:
        return visit.page("failure.html", status, status=status, message=message)
    response = visit.page("toast.html", status, message=message)
    response.headers.update({"HX-Retarget": "#toasts", "HX-Reswap": "innerHTML", "HX-Reselect": ".toast"})
    return response


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(OrchestratorError)
    async def ours(request: Request, error: OrchestratorError) -> Response:
        status = 404 if isinstance(error, NotFound) else 500 if isinstance(error, StoreError) else 400
        problems = error.problems if isinstance(error, InvalidProject) else ()
        return failure(await current(request), getattr(error, "status", status), str(error), problems)

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        visit = await current(request)
        message = visit.t("There is nothing at this address.") if error.detail == "Not Found" else error.detail
        return failure(visit, error.status_code, message)

    @app.exception_handler(RequestValidationError)
    async def misshapen(request: Request, error: RequestValidationError) -> Response:
        mistakes = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
        return failure(await current(request), 422, "\n".join(mistakes))

    @app.exception_handler(Exception)
    async def unforeseen(request: Request, error: Exception) -> Response:
        visit = await current(request)
        return failure(visit, 500, visit.t("The server ran into a fault. Its console has the details."))
