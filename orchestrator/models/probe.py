"""Finding out what a configured model can do, with two short calls."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from ..stop import Stop
from .chat import CallFailed, ChatRequest, EmbedRequest, JsonObject, Later, Reply, Request
from .endpoint import Endpoint
from .listings import Listings
from .pool import Models

Status = Literal["ok", "warning", "failed", "skipped"]

# The answers take under 30 tokens. The rest is for a model that reasons first.
MOST_TOKENS = 256
_SHAPE = {
    "type": "object",
    "properties": {"ok": {"type": "boolean"}},
    "required": ["ok"],
    "additionalProperties": False,
}
_PING = {"name": "ping", "description": "Ping.", "parameters": {"type": "object", "properties": {}}}


@dataclass
class Probe:
    """`models` must have this one with no retries and no fallback, which would hide its faults."""

    models: Models
    name: str
    endpoint: Endpoint | None  # of a server that can be asked about itself
    tokens: int = field(default=0, init=False)

    def findings(self) -> Iterator[tuple[Status, str]]:
        label = self.models.label(self.name)
        shaped = self._ask(_chat('Reply with the JSON {"ok": true}', schema=_SHAPE))
        if _is_refused(shaped):
            # Another request is of use only if this one got an answer: each could take the whole timeout.
            is_answered = "HTTP" in str(shaped)
            if _is_refused(plain := self._ask(_chat("Say OK.")) if is_answered else shaped):
                if is_answered and isinstance(embedded := self._ask(EmbedRequest(["OK"])), Reply):
                    yield "ok", f"{label} gives embeddings of {len(embedded.vectors[0]):,} numbers, and does not chat"
                else:
                    yield "failed", str(plain)
                return
        abilities = [self._json(shaped), self._tools()]
        listings = self.endpoint and Listings(self.endpoint, Stop())
        listed = listings.models() if listings else None
        own = listings.own(listed) if listings else None
        yield "ok", f"{label} answers; the checks used {self.tokens:,} tokens"
        if listed and not own:
            names = ", ".join(str(one.get("id")) for one in listed[:10])
            yield "warning", f"the server does not list {label}, so another model may be answering. It lists: {names}"
        yield from abilities
        yield self._context(listings.window(own) if listings else None)

    def _ask(self, request: Request) -> Reply | CallFailed:
        call = self.models.call(self.name, request, lambda: None)
        try:
            while True:
                with suppress(Later):  # only to replace a connection that the server had closed
                    return call.step(Stop())
        except CallFailed as failure:
            return CallFailed(str(failure).partition("): ")[2] or str(failure), failure.usage)
        finally:
            call.close()
            self.tokens += call.usage.prompt_tokens + call.usage.completion_tokens if call.usage else 0

    def _json(self, reply: Reply | CallFailed) -> tuple[Status, str]:
        mend = "If the server has no JSON Schema mode, set quirks: {structured_output: json_object}, or prompt."
        if isinstance(reply, CallFailed):
            return _doubt("JSON", reply, mend)
        with suppress(ValueError, TypeError, LookupError):
            if isinstance(json.loads(reply.text.strip().strip("`").removeprefix("json"))["ok"], bool):
                return "ok", "JSON: it keeps to a schema"
        return "warning", f"JSON: its reply did not keep to a schema, so nodes with `schema` may fail.\n{mend}"

    def _tools(self) -> tuple[Status, str]:
        if self.models.tool_calling(self.name) == "json":
            return "ok", "tools: agents call them through JSON"
        mend = "For agents, turn tool calls on in the server, or give this model tool_calling: json."
        reply = self._ask(_chat("Call the ping tool.", tools=[_PING]))
        if isinstance(reply, CallFailed):
            return _doubt("tools", reply, mend)
        if any(call["name"] == "ping" for call in reply.tool_calls):
            return "ok", "tools: it calls them"
        return "warning", f"tools: it did not call the one that it was offered.\n{mend}"

    def _context(self, served: int | None) -> tuple[Status, str]:
        given = self.models.context_window(self.name)
        if served and given and given > served:
            mend = f"Set context_window: {served}, or start the server with more."
            return "failed", f"context: context_window is {given:,}, but the server has {served:,} tokens.\n{mend}"
        if given:
            return "ok", f"context: {given:,} tokens{'' if served else ', by its settings'}"
        if served:
            return "warning", f"context: the server has {served:,} tokens.\nAdd context_window: {served} to this model."
        return "warning", "context: its size is unknown.\nAdd context_window to this model, from the provider's docs."


def _chat(prompt: str, schema: JsonObject | None = None, tools: list[JsonObject] | None = None) -> ChatRequest:
    return ChatRequest([{"role": "user", "content": prompt}], None, MOST_TOKENS, schema, tools)


def _is_refused(reply: Reply | CallFailed) -> bool:
    """A reply that was cut off was paid for, and so shows that the model is there."""
    return isinstance(reply, CallFailed) and reply.usage is None


def _doubt(ability: str, failure: CallFailed, mend: str) -> tuple[Status, str]:
    said = f"it gave no usable reply within {MOST_TOKENS} tokens." if failure.usage else failure
    return "warning", f"{ability}: {said}\n{mend}"
