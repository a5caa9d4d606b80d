"""What every request passes before it reaches a route, and the headers of every answer."""

import hmac
import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import StoreError
from .failures import failure, is_for_programs
from .site import Site
from .visit import Visit

_OPEN = ("/static/", "/hooks/", "/sign-in")  # a webhook has its own secret
_NO_TOKEN = "send a valid token as Authorization: Bearer TOKEN. To make one: orchestrator tokens add NAME"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site
        self._names = {"localhost", socket.gethostname().lower(), site.host.lower()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.visit = visit = Visit(self._site, request)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS | {"Content-Security-Policy": _POLICY.format(nonce=visit.nonce)})
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(message)

        try:
            refusal = self._refusal(visit)
        except StoreError as error:
            refusal = Response(str(error), 500, media_type="text/plain")
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, visit: Visit) -> Response | None:
        request, public = visit.request, urlsplit(self._site.service.url or "")
        host = request.headers.get("host", "").lower()
        if not self._is_ours(host, public.hostname):
            text = "This server does not answer to that host name. Give its address as serve.url in orchestrator.yaml."
            return Response(text, 400, media_type="text/plain")
        if request.scope["path"].startswith(_OPEN):
            return None
        if not visit.person:
            if not is_for_programs(request) and not visit.is_htmx:
                return visit.page("sign_in.html", 401, then=_here(request), refused=False)
            to_page = visit.t("You are not signed in. Open your sign-in link, and try again.")
            response = failure(visit, 401, to_page if "x-csrf-token" in request.headers else _NO_TOKEN)
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        if request.method in ("GET", "HEAD"):
            return None
        origin = request.headers.get("origin")
        if origin is not None and origin.lower().partition("://")[2] not in (host, public.netloc.lower()):
            return failure(visit, 403, visit.t("This request came from another site."))
        sent = request.headers.get("x-csrf-token", "")
        if visit.by_cookie and not hmac.compare_digest(sent.encode(), visit.csrf.encode()):
            return failure(visit, 403, visit.t("This page is from an earlier sign-in. Reload it, and try again."))
        return None

    def _is_ours(self, host: str, public: str | None) -> bool:
        """A stranger's page can point a name of its own at this machine, but it cannot make an address its origin."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or name == public or bool(ip_address(name))
        return False


def _here(request: Request) -> str:
    return request.url.path + (f"?{request.url.query}" if request.url.query else "")
