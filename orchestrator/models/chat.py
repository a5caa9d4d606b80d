"""What goes into a model call and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import ModelError

# Messages and schemas are open-ended JSON, whose shape the protocol defines.
JsonObject = dict[str, Any]


@dataclass(frozen=True)
class ChatRequest:
    """Messages have OpenAI's shape; an assistant's may add `reasoning`. A tool is `{name, description, parameters}`."""

    messages: list[JsonObject]
    temperature: float | None = None
    max_tokens: int | None = None
    schema: JsonObject | None = None
    tools: list[JsonObject] | None = None


@dataclass(frozen=True)
class EmbedRequest:
    texts: list[str]


Request = ChatRequest | EmbedRequest


@dataclass(frozen=True)
class Usage:
    """Tokens, and their cost unless the price is unknown."""

    prompt_tokens: int
    completion_tokens: int
    cost: float | None

    def __add__(self, other: "Usage") -> "Usage":
        cost = None if self.cost is None or other.cost is None else self.cost + other.cost
        return Usage(self.prompt_tokens + other.prompt_tokens, self.completion_tokens + other.completion_tokens, cost)


@dataclass(frozen=True)
class Reply:
    """A tool call is `{id, name, arguments}`, with the arguments as JSON text. `usage` includes failed tries.

    A call may also have `signatures`, which must go back with it.
    """

    text: str
    reasoning: str = ""
    tool_calls: list[dict[str, str]] = field(default_factory=list)
    usage: Usage = Usage(0, 0, None)
    model: str = ""
    fallback: str | None = None
    vectors: Sequence[Sequence[float]] = ()  # the answer to an `EmbedRequest`


class CallFailed(ModelError):
    """A call that is over without a usable reply. `usage` is what it paid for all the same."""

    def __init__(self, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage


class Later(Exception):
    """Step the call again after `seconds`, or, if that is None, when it wakes you.

    `queued` tells a routine wait, such as for a turn under our own limits, from backing off after a fault.
    """

    def __init__(self, seconds: float | None, reason: str, queued: bool = False) -> None:
        super().__init__(seconds, reason, queued)
        self.seconds, self.reason, self.queued = seconds, reason, queued

    def __str__(self) -> str:
        return self.reason


def estimate_tokens(text: str) -> int:
    """About four ASCII characters make a token, and a Chinese character is one by itself."""
    plain = len(text) if text.isascii() else len(text.encode("ascii", "ignore"))
    # Beyond ASCII a token is about three bytes, whatever the script.
    wide = 0 if plain == len(text) else len(text.encode("utf-8", "replace")) - plain
    return -(-plain // 4) + -(-wide // 3)
