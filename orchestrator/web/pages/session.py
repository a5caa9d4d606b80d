"""Signing in and out."""

import re

from fastapi import APIRouter, Response

from ..visit import Anyone, Viewer

router = APIRouter()
_SIGNED_IN_SECONDS = 30 * 24 * 3600


@router.get("/sign-in")
def sign_in(visit: Anyone, token: str = "", then: str = "/") -> Response:
    token = token.rpartition("token=")[2].strip()  # a whole link may be pasted
    then = then if re.fullmatch(r"/(?![/\\])\S*", then) else "/"
    if not (person := visit.site.tokens.find(token)):
        return visit.page("sign_in.html", 401, then=then, refused=bool(token))
    response = visit.go("/templates" if then == "/" and person.role == "editor" else then)
    secure = visit.request.url.scheme == "https"
    response.set_cookie(visit.cookie, token, _SIGNED_IN_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/sign-out")
def sign_out(visit: Viewer) -> Response:
    response = visit.go("/")
    response.delete_cookie(visit.cookie)
    return response
