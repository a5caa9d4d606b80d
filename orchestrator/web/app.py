"""The application: its routes behind the guard."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from .. import __version__, limits
from . import api, hooks, pages
from .failures import Refusal, explain_failures
from .guard import Guard
from .site import Site

_REFUSALS = "401: no valid token. 403: its role may not. 404: no such thing. 400, 409 or 422: it cannot be done so."


def application(site: Site) -> FastAPI:
    app = FastAPI(
        title="orchestrator",
        version=__version__,
        description='Send a token as `Authorization: Bearer TOKEN`. A refusal is `{"error": "..."}`.',
        openapi_url="/api/openapi.json",
        docs_url=None,  # both load their scripts from elsewhere
        redoc_url=None,
        responses={"4XX": {"model": Refusal, "description": _REFUSALS}},
        generate_unique_id_function=lambda route: "_".join([*map(str, route.tags), route.name]),
    )
    for router in _routers(api):
        # The guard checks the token; this only describes it.
        app.include_router(router, prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])
    for router in _routers(pages):
        app.include_router(router, include_in_schema=False)
    app.include_router(hooks.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=limits.REQUEST_BYTES)
    app.add_middleware(Guard, site=site)
    explain_failures(app)
    return app


def _routers(package: ModuleType) -> Iterator[APIRouter]:
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        yield import_module(module.name).router
