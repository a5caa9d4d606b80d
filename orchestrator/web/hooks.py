"""Webhooks. The service checks who sends one."""

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from ..values import Json
from .visit import Anyone

router = APIRouter(tags=["webhooks"])


@router.post("/hooks/{name}", status_code=202)
async def fire_webhook(visit: Anyone, request: Request, name: str) -> dict[str, Json]:
    """Queue a run with the body, a JSON object, as its inputs. Sign it with the trigger's secret, or send that."""
    return await run_in_threadpool(visit.site.service.hook, name, await request.body(), dict(request.headers))
