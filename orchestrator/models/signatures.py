"""What a server sends with a tool call in order to get it back with the result. Gemini refuses a turn without it.

It travels with the call as JSON text: a call's own `extra_content`, and on the first call the `reasoning_details`
of its message, as OpenRouter has them.
"""

import json

from .chat import JsonObject

KEY = "signatures"
_PROSE = {"reasoning.text": "text", "reasoning.summary": "summary"}


def add_detail(details: list[JsonObject], piece: JsonObject) -> None:
    """A stream splits one block of prose over many pieces, and sends its signature in the last."""
    last, key = details[-1] if details else {}, _PROSE.get(piece.get("type", ""))
    if key and all(last.get(name) == piece.get(name) for name in ("type", "index")) and not last.get("signature"):
        prose = (last.get(key) or "") + (piece.get(key) or "")
        last |= {name: value for name, value in piece.items() if value} | {key: prose}
    else:
        details.append(dict(piece))


def packed(extra_content: object, details: list[JsonObject]) -> dict[str, str]:
    """The keys to add to a call."""
    given = {"extra_content": extra_content, "reasoning_details": details}
    kept = {name: value for name, value in given.items() if value}
    return {KEY: json.dumps(kept)} if kept else {}


def restore(calls: list[JsonObject], message: JsonObject) -> None:
    """Put those of `calls` in their places in the message that is made of them."""
    for call, sent in zip(calls, message["tool_calls"], strict=True):
        for name, value in json.loads(call.get(KEY, "{}")).items():
            (sent if name == "extra_content" else message)[name] = value
