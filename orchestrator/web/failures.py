"""Errors as answers: JSON for programs, a notice or a page for people."""

import re
from collections.abc import Mapping, Sequence

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from ..errors import InvalidProject, NotFound, OrchestratorError, Problem, StoreError
from ..values import Json
from .visit import Visit, current


class Refusal(BaseModel):
    error: str


def is_for_programs(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/hooks/")))


def failure(visit: Visit, status: int, message: str, problems: Sequence[Problem] = ()) -> Response:
    message = message.encode(errors="backslashreplace").decode()  # it may quote what a request got wrong
    if is_for_programs(visit.request):
        listed = {"problems": [problem.to_json() for problem in problems]} if problems else {}
        return JSONResponse({"error": message, **listed}, status)
    message = re.sub(r"^[a-z](?=[a-z]* )", lambda first: first[0].upper(), message)  # a word, but not a path
    if not visit.is_htmx:
        if status == 404:  # a stale link, to which the kernel's advice for the command line is no answer
            message = visit.t("There is nothing at this address. It may have been renamed or deleted.")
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
        message = "there is nothing at this address." if error.detail == "Not Found" else error.detail
        return failure(await current(request), error.status_code, message)

    @app.exception_handler(RequestValidationError)
    async def misshapen(request: Request, error: RequestValidationError) -> Response:
        return failure(await current(request), 422, "\n".join(map(_mistake, error.errors())))

    @app.exception_handler(Exception)
    async def unforeseen(request: Request, error: Exception) -> Response:
        visit = await current(request)
        return failure(visit, 500, visit.t("The server ran into a fault. Its console has the details."))


def _mistake(error: Mapping[str, Json]) -> str:
    if error["type"] == "json_invalid":
        return f"the body is not valid JSON at character {error['loc'][1]}: {error['ctx']['error']}."
    if error["loc"] == ("body",):
        return "the body must be a JSON object, sent with Content-Type: application/json."
    return f"{'.'.join(map(str, error['loc']))}: {error['msg']}"
