"""Assembles a reply from the bytes of a response, streamed or whole."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from ..text import well_formed
from . import signatures
from .chat import JsonObject, estimate_tokens
from .faults import Fault, reported

_OPEN, _CLOSE = "<think>", "</think>"
# Only these end a line of an event stream. U+2028 and the like are content.
_LINE_END = re.compile(rb"[\r\n]")


@dataclass(frozen=True)
class Tokens:
    prompt: int
    completion: int
    cached: int = 0


@dataclass
class _Call:
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra_content: object = None


class Assembler:
    """Feed it the body in pieces of any size, then call `end`."""

    def __init__(self, think_tags: bool = True, on_text: Callable[[str], None] | None = None) -> None:
        self.finish_reason: str | None = None
        self.complete = False
        self.refusal = ""
        self.fingerprint = ""
        self.tokens: Tokens | None = None
        self._think_tags, self._on_text = think_tags, on_text
        self._streamed: bool | None = None
        self._buffer = bytearray()
        self._event = b""
        self._content: list[str] = []
        self._reasoning: list[str] = []
        self._details: list[JsonObject] = []
        self._calls: list[_Call] = []
        self._by_index: dict[object, _Call] = {}
        self._held = ""
        self._state = "start" if think_tags else "text"

    def feed(self, data: bytes) -> None:
        self._buffer += data
        if self._streamed is None:
            start = self._buffer.lstrip()
            if not start:
                return
            self._streamed = not start.startswith(b"{")  # Servers mislabel the content type.
        if self._streamed and _LINE_END.search(data):
            *lines, rest = _LINE_END.split(self._buffer)
            self._buffer = bytearray(rest)
            for line in lines:
                self._line(line)

    def end(self) -> None:
        if self._streamed:
            self._line(bytes(self._buffer))
            if self._event:
                raise Fault("the stream ended inside an event", passing=True)
        elif self._streamed is not None:
            if not self._take(bytes(self._buffer)):
                raise Fault("the response is not complete JSON", passing=True)
            self.complete = True
        if self._on_text and self._state == "start" and self._held:
            self._on_text(self._held)

    @property
    def started(self) -> bool:
        return bool(self._content or self._reasoning or self._calls or self.refusal or self.finish_reason)

    def parts(self) -> tuple[str, str]:
        """The text and the reasoning."""
        text, reasoning = well_formed("".join(self._content)), well_formed("".join(self._reasoning))
        if not self._think_tags:
            return text, reasoning
        before, closed, after = text.partition(_CLOSE)
        if before.lstrip().startswith(_OPEN):
            return after.lstrip(), reasoning + before.lstrip().removeprefix(_OPEN).strip()
        # The closing tag comes alone when the server's template opened it, but a reply may also just mention it.
        mentioned = _OPEN in before or before.endswith(("`", '"', "'")) or _is_json(text) if closed else True
        if mentioned or (reasoning and before.strip()):
            return text, reasoning
        return after.lstrip(), reasoning + before.strip()

    def tool_calls(self) -> list[dict[str, str]]:
        return [
            {
                "id": call.id or f"call_{number}",
                "name": call.name,
                "arguments": well_formed(call.arguments).strip() or "{}",
            }
            | signatures.packed(call.extra_content, [] if number else self._details)
            for number, call in enumerate(self._calls)
        ]

    def written(self) -> int:
        """An estimate of the completion's tokens."""
        arguments = [call.name + call.arguments for call in self._calls]
        return estimate_tokens("".join([*self._content, *self._reasoning, *arguments, self.refusal]))

    def _line(self, line: bytes) -> None:
        name, _, value = line.partition(b":")
        if name == b"error":
            raise reported(value.decode("utf-8", "replace"))
        if name.strip(b"\xef\xbb\xbf \t") != b"data":
            return
        if value.strip() == b"[DONE]":
            self.complete = True
            return
        # An event may span several lines, and some servers put no blank line between events.
        self._event += value.strip()
        if self._event and self._take(self._event):
            self._event = b""

    def _take(self, data: bytes) -> bool:
        try:
            payload = json.loads(data.decode("utf-8", "replace"))
        except (ValueError, RecursionError):
            return False
        try:
            self._payload(payload)
        except (AttributeError, TypeError, LookupError, ValueError):
            raise Fault(f"the response is not a chat completion: {data[:200].decode('utf-8', 'replace')}") from None
        return True

    def _payload(self, payload: JsonObject) -> None:
        self.fingerprint = payload.get("system_fingerprint") or self.fingerprint
        if (usage := payload.get("usage")) and usage.get("prompt_tokens"):
            self.tokens = _tokens(usage)
        choice = (payload.get("choices") or [{}])[0]
        if error := payload.get("error") or choice.get("error"):
            raise reported(error)
        if choice.get("index"):
            return
        delta = choice.get("delta") or choice.get("message") or {}
        if reasoning := _text(delta.get("reasoning_content") or delta.get("reasoning")):
            self._reasoning.append(reasoning)
        for piece in delta.get("reasoning_details") or ():
            signatures.add_detail(self._details, piece)
        if content := _text(delta.get("content")):
            self._content.append(content)
            self._show(content)
        self.refusal += _text(delta.get("refusal"))
        for piece in delta.get("tool_calls") or ():
            self._tool_piece(piece)
        self.finish_reason = _text(choice.get("finish_reason")) or self.finish_reason

    def _tool_piece(self, piece: JsonObject) -> None:
        function, identifier = piece.get("function") or {}, _text(piece.get("id"))
        call = self._by_index.get(piece.get("index")) if self._streamed else None
        # Some Ollama versions give every call the index 0.
        if call is None or (identifier and call.id not in ("", identifier)):
            call = self._by_index[piece.get("index")] = _Call()
            self._calls.append(call)
        arguments = function.get("arguments") or ""
        call.id = identifier or call.id
        call.name = call.name or _text(function.get("name"))
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        call.extra_content = piece.get("extra_content") or call.extra_content

    def _show(self, content: str) -> None:
        """Pass text on as it comes, less a leading think block."""
        if not self._on_text:
            return
        self._held += content
        if self._state == "start":
            if self._held.lstrip().startswith(_OPEN):
                self._state = "thinking"
            elif not _OPEN.startswith(self._held.lstrip()):
                self._state = "text"
        if self._state == "thinking":
            _, closed, after = self._held.partition(_CLOSE)
            self._state, self._held = ("thought", after) if closed else ("thinking", self._held[-len(_CLOSE) :])
        if self._state == "thought" and self._held.strip():
            self._state, self._held = "text", self._held.lstrip()
        if self._state == "text":
            self._on_text(self._held)
            self._held = ""


def _tokens(usage: JsonObject) -> Tokens:
    prompt, details = int(usage["prompt_tokens"]), usage.get("prompt_tokens_details") or {}
    # Gemini charges for reasoning as output, but counts it only in the total.
    completion = max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - prompt)
    return Tokens(prompt, completion, int(usage.get("prompt_cache_hit_tokens") or details.get("cached_tokens") or 0))


def _text(value: object) -> str:
    if isinstance(value, list):
        return "".join(part.get("text") or "" for part in value)
    return value if isinstance(value, str) else ""


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
