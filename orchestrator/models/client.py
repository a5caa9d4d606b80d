"""One try at a chat completion."""

from collections.abc import Callable

from .. import net
from ..stop import Stop
from . import markers
from .chat import ChatRequest, JsonObject, Reply
from .endpoint import Endpoint
from .exchange import Exchange
from .faults import TOO_LONG, Fault
from .request import build_body, prompt_size, wire_name
from .response import Assembler, Tokens

_PADDING = " and so on"
_PADDING_PART = {"type": "text", "text": _PADDING}
_LOOP_SIZE, _LOOP_TURNS = 80, 3  # a reply whose last characters occur so often is going round in circles
# Finish reasons.
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_FILTERED = ("content_filter", "sensitive")
_INTERRUPTED = ("insufficient_system_resource", "aborted", "abort", "error", "network_error", "repetition")


class Try(Exchange):
    def __init__(self, endpoint: Endpoint, request: ChatRequest, stop: Stop, timeout: float, fresh: bool) -> None:
        super().__init__(endpoint, stop, timeout, fresh)
        self.request = request

    def run(self, on_text: Callable[[str], None] | None) -> Reply:
        """The reply, still without usage and label, or a `Fault`."""
        body = build_body(self.request, self.endpoint)
        parts = Assembler(self.endpoint.quirks.think_tags, on_text)
        try:
            self._complete(body, parts)
        finally:
            estimate = (
                Tokens(prompt_size(self.request), parts.written()) if parts.started and not parts.tokens else None
            )
            self.tokens = parts.tokens or estimate
        may_cut = self.endpoint.quirks.cuts_prompts or parts.fingerprint == "fp_ollama"
        if parts.tokens and may_cut:
            self._check_prompt_was_read(body, parts.tokens)
        return self._reply(body, parts)

    def _complete(self, body: JsonObject, parts: Assembler) -> None:
        with self._post(self.endpoint.url("chat/completions"), body) as response:
            try:
                for chunk in response.chunks():
                    parts.feed(chunk)
            except net.NetError:
                if parts.complete and parts.finish_reason:
                    return
                raise
            parts.end()
        if not (parts.complete or parts.finish_reason or (parts.started and self.endpoint.quirks.unmarked_end)):
            raise Fault("the response ended before the reply did", passing=True)

    def _check_prompt_was_read(self, body: JsonObject, tokens: Tokens) -> None:
        """Ollama drops the start of a long prompt and reports only the tokens that it kept.

        An estimate cannot prove that, so a prompt that may be too long is sent again for one token, with some words
        added to its first message. If the server's count stays the same, it is not reading all that it is sent.
        """
        most = max(2 * prompt_size(self.request), tokens.prompt + tokens.completion)
        if most < 512:
            return
        window = self._listings.ollama_window()
        if most < (window or 2048):
            return
        # A reply that outgrows the window pushes the start of the prompt out of it.
        if (window and tokens.prompt + tokens.completion > window) or self._count_when_padded(body) == tokens.prompt:
            raise Fault(
                f"the prompt does not fit the server's context window{f' of {window:,} tokens' if window else ''}, "
                f"and the server cut it. For Ollama, raise OLLAMA_CONTEXT_LENGTH or the model's num_ctx. {TOO_LONG}"
            )

    def _count_when_padded(self, body: JsonObject) -> int | None:
        messages = [dict(message) for message in body["messages"]]
        first = next((message for message in messages if message["role"] != "system"), messages[0])
        content = first.get("content") or ""
        first["content"] = content + _PADDING if isinstance(content, str) else [*content, _PADDING_PART]
        probe = Assembler()
        self._complete({**body, "messages": messages, self.endpoint.quirks.max_tokens_field: 1}, probe)
        return probe.tokens.prompt if probe.tokens else None

    def _reply(self, body: JsonObject, parts: Assembler) -> Reply:
        text, reasoning = parts.parts()
        reason = parts.finish_reason
        if reason in _CUT_OFF:
            written, limit = (
                self.tokens.completion if self.tokens else 0,
                body.get(self.endpoint.quirks.max_tokens_field),
            )
            spent = ", all of them on reasoning" if reasoning and not text else ""
            mend = f"Raise max_tokens{f' from {limit}' if limit else ''}, or shorten the prompt if the context is full."
            if text.count(text[-_LOOP_SIZE:]) >= _LOOP_TURNS:
                mend = "The model was repeating itself: raise the temperature, or use a stronger model."
            raise Fault(
                f"the reply was cut off after {written:,} tokens{spent} (finish_reason: {reason}). {mend}"
                + (f" It ended: ...{' '.join(text[-200:].split())}" if text.strip() else ""),
                judged=True,
            )
        if parts.refusal or reason in _FILTERED:
            raise Fault(f"the model refused: {parts.refusal or 'a content filter stopped the reply'}", judged=True)
        if reason in _INTERRUPTED:
            raise Fault(f"the server broke off the reply (finish_reason: {reason})", passing=True)
        names = {wire_name(tool["name"]): tool["name"] for tool in self.request.tools or ()}
        calls = [
            {**call, "name": names.get(call["name"], call["name"]), "arguments": markers.unescape(call["arguments"])}
            for call in parts.tool_calls()
        ]
        if not text.strip() and not calls:
            # JSON mode is known to give a blank now and then.
            raise Fault("the reply is empty", passing=body.get("response_format") == {"type": "json_object"})
        return Reply(markers.unescape(text), reasoning, calls)
