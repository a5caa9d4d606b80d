"""A model call. Whenever it has to wait, for a limit or before another try, the node unwinds."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING

from ...errors import NodeError
from ...journal.records import Effect, Usage
from ...models.chat import ChatRequest, EmbedRequest, Later, Reply, Request, estimate_tokens
from ...models.chat import Usage as Paid
from ...values import Json, dumps
from ..budget import OverBudget
from ..gateway import Intent, Nature
from ..job import Halt, Job, Signal, Unwind
from ..runner import Steps

if TYPE_CHECKING:
    from ..caller import Caller

__all__ = ["chat", "embed"]

_TEXTS_AT_ONCE = 32  # the most that some servers take


def chat(caller: "Caller", model: str, shown: bool, **asked: Json) -> Json:
    def recorded(reply: Reply) -> dict[str, Json]:
        return {name: getattr(reply, name) for name in ("text", "reasoning", "tool_calls", "model", "fallback")}

    reply = _call(caller, "chat", model, asked, ChatRequest(**asked), recorded, shown)
    if fallback := reply.pop("fallback"):
        caller.keep_at_most("never")
        caller.job.run.notice(f'Model "{model}" failed, so its fallback "{fallback}" answered.')
    return reply


def embed(caller: "Caller", model: str, texts: list[str]) -> Json:
    """The journal gets the vectors as 32-bit floats in base64, a quarter of their size as JSON."""

    def recorded(reply: Reply) -> dict[str, Json]:
        packed = b"".join(struct.pack(f"<{len(vector)}f", *vector) for vector in reply.vectors)
        return {"model": reply.model, "dimensions": len(reply.vectors[0]), "vectors": b64encode(packed).decode()}

    if not isinstance(texts, list) or not all(isinstance(text, str) and text.strip() for text in texts):
        raise NodeError("embed needs a list of texts, none of them blank.")
    vectors: list[list[float]] = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = texts[start : start + _TEXTS_AT_ONCE]
        reply = _call(caller, "embed", model, {"texts": batch}, EmbedRequest(batch), recorded)
        vectors += map(list, struct.iter_unpack(f"<{reply['dimensions']}f", b64decode(reply["vectors"])))
    return vectors


def _call(
    caller: "Caller",
    kind: str,
    model: str,
    asked: dict[str, Json],
    request: Request,
    recorded: Callable[[Reply], dict[str, Json]],
    shown: bool = False,
) -> Json:
    use = f"model {model}"

    def perform(effect: Effect) -> Json:
        reply = _step(caller, effect, model, request, shown)
        return recorded(reply) | {"fingerprint": caller.job.run.catalog.uses.fingerprint(use)}

    result = caller.gateway.perform(Intent(kind, Nature.REPLY, {"model": model, **asked}, perform))
    # As it was when the reply came: if the settings changed before a resume, a later rerun must notice.
    fingerprint = result.pop("fingerprint")
    if caller.uses.setdefault(use, fingerprint) != fingerprint:
        caller.uses[use] = "mixed"
    return result


def _step(caller: "Caller", effect: Effect, model: str, request: Request, shown: bool) -> Reply:
    job, run = caller.job, caller.job.run
    if effect["key"] not in caller.execution.waits:
        signal = Signal(job.wake)
        caller.execution.waits[effect["key"]] = (call := run.catalog.models.call(model, request, signal.set)), signal
        caller.execution.cleanups.append(call.close)
    call, signal = caller.execution.waits[effect["key"]]
    signal.is_set = False
    try:
        with _within_budget(job, model, request):
            try:
                with run.catalog.secrets.streaming(partial(run.observer.text, job.path)) as on_text:
                    reply: Reply = call.step(job.frame.stop, on_text if shown else None)
            except Later as later:
                raise Unwind(_wait(job, later, signal)) from None
            except Exception:
                _pay(job, effect, call.usage)
                raise
            _pay(job, effect, reply.usage)
    except OverBudget as error:
        raise Halt("failed", str(error)) from None
    run.models.add(reply.model)
    return reply


def _within_budget(job: Job, model: str, request: Request) -> AbstractContextManager[None]:
    meter = job.run.meter
    if not meter.budget:
        return nullcontext()
    if isinstance(request, ChatRequest):
        prompt, completion = estimate_tokens(dumps(request.messages)), request.max_tokens or 0
    else:
        prompt, completion = sum(map(estimate_tokens, request.texts)), 0
    cost = job.run.catalog.models.cost(model, prompt, completion)
    if "cost" in meter.budget and cost is None:
        raise OverBudget(
            f'the run has a budget in money, but the price of model "{model}" is unknown. '
            "Give it in orchestrator.yaml, as price: {input: ..., output: ...} per million tokens, and resume."
        )
    estimate = Usage(model_calls=1, prompt_tokens=prompt, completion_tokens=completion, cost=cost)
    return meter.reserving(estimate, job.frame.stop)


def _pay(job: Job, effect: Effect, paid: Paid | None) -> None:
    if paid:
        effect["usage"] = Usage(
            model_calls=1, prompt_tokens=paid.prompt_tokens, completion_tokens=paid.completion_tokens, cost=paid.cost
        )
        job.run.meter.add(effect["usage"])


def _wait(job: Job, later: Later, signal: Signal) -> Steps[None]:
    waiting = job.wait(signal) if later.seconds is None else job.sleep(later.seconds)
    if later.queued:
        return job.untimed(waiting)
    error = job.run.catalog.secrets.scrub_message(later.reason)
    job.run.emit("node_retrying", job.path, {"error": error, "seconds": round(later.seconds or 0, 2)})
    return waiting
