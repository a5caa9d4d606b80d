"""One run: reading it, following it, and going on from it."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated, cast

from fastapi import APIRouter, Depends, Header, HTTPException, Path, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, ConfigDict, Field

from ...audit.diff import Diff
from ...browsing.inspecting import Pulse
from ...project import RerunOptions
from ...results import NodeDetail, NodeSummary, Plan, RunResult
from ...values import Json, dumps
from ..described import answers
from ..visit import Admin, Viewer

router = APIRouter(tags=["runs"])

_POLL = 0.25
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # at which some clients split lines

Run = Annotated[str, Path(description="An id, a unique prefix of one, a workflow's name (its latest run) or `latest`.")]
Node = Annotated[str, Path(description="Such as `draft`, `draft[3]`, `revise/judge` or `revise%232` for `revise#2`.")]


class Rerun(BaseModel):
    model_config = ConfigDict(extra="forbid")

    from_: list[str] = Field([], alias="from", description="Execute these nodes and what follows them.")
    only: list[str] = Field([], description="Execute these nodes alone, on the recorded values.")
    set: dict[str, Json] = Field({}, description="Parameters to change.", examples=[{"draft.temperature": 0.9}])
    unset: list[str] = Field([], description="Changes to drop, of those that the run passes on.")
    inputs: dict[str, Json] = Field({}, description="Inputs to change. A path must be one that the permissions open.")
    no_cache: bool = Field(False, description="Take nothing from the cache.")
    repeat_effects: bool = Field(False, description="Send and run again what earlier runs did, without asking.")
    plan: bool = Field(False, description="Only say what would be executed, why, and what it cost last time.")


class Resume(BaseModel):
    model_config = ConfigDict(extra="forbid")

    retry_uncertain: bool = Field(False, description="Do again what may or may not have happened.")
    assume_done: list[str] = Field([], description="Go on as if the effects of these uncertain nodes had happened.")
    budget: dict[str, float] = Field({}, description="New limits on `calls`, `tokens` or `cost`.")


@router.get("/runs/{run}", summary="Show a run", responses=answers(RunResult))
def show(visit: Viewer, run: Run) -> JSONResponse:
    """Its status, nodes, inputs, outputs, cost and open questions, as `orchestrator show --json` prints them."""
    return JSONResponse(visit.project.show(run).to_json())


@router.get("/runs/{run}/nodes", summary="List a run's nodes", responses=answers(dict[str, NodeSummary]))
def nodes(visit: Viewer, run: Run) -> JSONResponse:
    """By path, each followed by those of its sub-workflows. A node's items are under its own `parts`."""
    return JSONResponse(visit.project.show(run).nodes)


@router.get("/runs/{run}/nodes/{node:path}", summary="Show a node", responses=answers(NodeDetail))
def node(visit: Viewer, run: Run, node: Node) -> JSONResponse:
    """Its inputs, output and effects in full. The exact messages to a model are the `request` of a `chat` effect."""
    return JSONResponse(visit.project.snapshot(run, node))


@router.post("/runs/{run}/rerun", summary="Rerun, or plan a rerun", responses=answers(Plan) | answers(RunResult, 202))
def rerun(visit: Admin, run: Run, body: Rerun | None = None) -> JSONResponse:
    """A new run from this one, with today's files. Without `from` or `only` it executes what changed or failed.

    Answers 202 as soon as the new run has begun, or with `plan`, 200 and the plan. Needs the admin role.
    """
    asked = body or Rerun.model_validate({})
    options = cast(RerunOptions, asked.model_dump(exclude={"plan"}))
    visit.project.check_rerun_inputs(run, asked.inputs)
    if asked.plan:
        return JSONResponse(visit.project.rerun(run, plan=True, **options).to_json())
    return _begun(visit, visit.launch(lambda how: visit.project.rerun(run, **RerunOptions(**options, **how))))


@router.post("/runs/{run}/resume", summary="Resume a run", status_code=202, responses=answers(RunResult, 202))
def resume(visit: Admin, run: Run, body: Resume | None = None) -> JSONResponse:
    """Go on with a run that failed or was stopped. Nothing that finished is done again. Needs the admin role."""
    asked = body or Resume.model_validate({})
    resuming = partial(visit.project.resume, run, retry_uncertain=asked.retry_uncertain, assume_done=asked.assume_done)
    return _begun(visit, visit.launch(lambda how: resuming(**(how | {"budget": asked.budget}))))


@router.post("/runs/{run}/cancel", summary="Cancel a run", responses=answers(RunResult))
def cancel(visit: Admin, run: Run) -> JSONResponse:
    """Answers once it has stopped, in whichever process it was. It can be resumed. Needs the admin role."""
    return JSONResponse(visit.project.cancel(run).to_json())


@router.get("/diff", summary="Compare two runs", responses=answers(Diff))
def diff(
    visit: Viewer,
    b: Annotated[str, Query(description="The later run.")] = "latest",
    a: Annotated[str | None, Query(description="By default its parent, or else the run before it.")] = None,
) -> JSONResponse:
    """Node by node, with the first cause of the difference."""
    return JSONResponse(visit.project.diff(a, b) if a else visit.project.diff(b))


def _position(
    visit: Viewer,
    run: Run,
    after: Annotated[int, Query(ge=0, lt=2**63, description="Send only the events past this `seq`.")] = 0,
    last_event_id: Annotated[int | None, Header(ge=0, lt=2**63, description="It wins over `after`.")] = None,
) -> Pulse:
    """Where a stream starts. It is a dependency so that a refusal comes before the stream's headers."""
    pulse = visit.project.pulse(run)
    if last_event_id is not None and last_event_id >= pulse.seq and pulse.status != "running":
        raise HTTPException(204)  # the one answer after which a browser stops reconnecting
    return pulse._replace(seq=after if last_event_id is None else last_event_id)


@router.get(
    "/runs/{run}/events",
    summary="Follow a run's events",
    response_class=EventSourceResponse,
    responses={204: {"description": "The run is not running, and has no event past `Last-Event-ID`."}},
)
async def events(visit: Viewer, position: Annotated[Pulse, Depends(_position)]) -> AsyncIterator[ServerSentEvent]:
    """Server-Sent Events from the journal, whichever process has the run: first the past ones, then each as it comes.

    An event's `id` is its `seq`, and its `data` is a line of `orchestrator log`. When the run ends, waits for a
    person or loses its process, the stream closes with an event named `end`, whose data is `{"status": ...}`.
    """
    run, seq = position.run_id, position.seq
    while visit.person_now():
        pulse = await run_in_threadpool(visit.project.pulse, run)
        if pulse.seq > seq:
            for event in await run_in_threadpool(visit.project.events, run, seq):
                yield ServerSentEvent(raw_data=dumps(event).translate(_LINE_BREAKS), id=str(seq := event["seq"]))
        elif pulse.status == "running":
            await asyncio.sleep(_POLL)
        else:
            yield ServerSentEvent(data={"status": pulse.status}, event="end")
            return


def _begun(visit: Admin, run_id: str) -> JSONResponse:
    return JSONResponse(visit.project.show(run_id).to_json(), 202, {"Location": f"/api/runs/{run_id}"})
