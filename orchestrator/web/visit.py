"""One request: who makes it, what they may do, and how to answer them."""

import hmac
import secrets
from collections.abc import Callable
from functools import cached_property, partial
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from ..project import How, Project
from ..results import RunResult
from . import languages, rendering
from .site import Site
from .tokens import Person, Role


class Visit:
    def __init__(self, site: Site, request: Request) -> None:
        self.site, self.request = site, request
        self.nonce = secrets.token_urlsafe(16)  # for a <style> that a script makes
        self.cookie = f"orchestrator_{site.port}"  # a browser shares a host's cookies among its ports
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        self.by_cookie = scheme.lower() != "bearer"
        self._token = request.cookies.get(self.cookie, "") if self.by_cookie else bearer

    @cached_property
    def person(self) -> Person | None:
        return self.person_now()

    def person_now(self) -> Person | None:
        """A token may be removed during a long request."""
        return self.site.tokens.find(self._token) if self._token else None

    @cached_property
    def language(self) -> languages.Language:
        return languages.choose(self.request.cookies.get("language"), self.request.headers.get("accept-language", ""))

    @property
    def project(self) -> Project:
        return self.site.project

    @property
    def name(self) -> str:
        return self.person.name if self.person else ""

    @property
    def csrf(self) -> str:
        return hmac.digest(self._token.encode(), b"csrf", "sha256").hex()

    @property
    def is_htmx(self) -> bool:
        return "hx-request" in self.request.headers

    def can(self, role: Role) -> bool:
        return bool(self.person and self.person.can(role))

    def t(self, text: str, **fields: object) -> str:
        """A text in the visitor's language, with its %(fields)s filled in."""
        return languages.translate(self.language, text) % fields

    def page(self, template: str, /, status_code: int = 200, **values: object) -> HTMLResponse:
        """A page, or a part of one."""
        return HTMLResponse(rendering.render(self.language, template, {"visit": self, **values}), status_code)

    def go(self, path: str) -> Response:
        """Send the browser to a page of this server."""
        return Response(headers={"HX-Redirect": path}) if self.is_htmx else RedirectResponse(path, 303)

    def launch(self, action: Callable[[How], RunResult]) -> str:
        """Carry out a run in the background, in the visitor's name, and return its id."""
        return self.site.launch(self.name, action)


async def current(request: Request) -> Visit:
    visit: Visit = request.state.visit
    return visit


async def _having(role: Role, request: Request) -> Visit:
    if not (visit := await current(request)).can(role):
        text = visit.t("This needs the role %(role)s. Ask whoever runs this server for such a token.", role=role)
        raise HTTPException(403, text)
    return visit


Anyone = Annotated[Visit, Depends(current)]
Viewer = Annotated[Visit, Depends(partial(_having, "viewer"))]
Editor = Annotated[Visit, Depends(partial(_having, "editor"))]
Admin = Annotated[Visit, Depends(partial(_having, "admin"))]
