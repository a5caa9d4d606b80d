"""A chat request as one server wants it."""

import hashlib
import json
import re
from contextlib import suppress

from pydantic import JsonValue

from . import markers, signatures
from .chat import ChatRequest, EmbedRequest, JsonObject, Request, estimate_tokens
from .config import Quirks
from .endpoint import Endpoint

_STRICT_KEYWORDS = frozenset(
    {"type", "properties", "required", "additionalProperties", "items", "enum", "const", "anyOf", "$ref", "$defs"}
    | {"title", "description", "pattern", "minimum", "maximum", "minItems", "maxItems"}
)


def build_body(request: ChatRequest, endpoint: Endpoint) -> JsonObject:
    config, quirks = endpoint.config, endpoint.quirks
    messages = [_message(message, quirks, bool(request.tools)) for message in request.messages]
    body: JsonObject = {"model": endpoint.model, "messages": messages, "stream": config.stream, **quirks.with_chats}
    if config.stream and quirks.stream_usage:
        body["stream_options"] = {"include_usage": True}
    if request.tools:
        functions = [{**tool, "name": wire_name(tool["name"])} for tool in request.tools]
        body |= {"tools": [{"type": "function", "function": function} for function in functions], **quirks.with_tools}
    body |= _sampling(config.temperature, config.max_tokens, quirks) | config.extra_body
    body |= _sampling(request.temperature, request.max_tokens, quirks)
    if quirks.fixed_temperature and body.get("reasoning_effort") != "none":
        body.pop("temperature", None)
    if request.schema is not None:
        # A response format would keep the model from calling its tools.
        form = None if request.tools else _response_format(request.schema, quirks)
        if form:
            body["response_format"] = form
        if not form or form["type"] == "json_object" or quirks.schema_in_prompt:
            _describe_schema(messages, request.schema)
    if quirks.escape_markers:
        body |= {key: markers.escape(body[key]) for key in ("messages", "tools") if key in body}
    return body


def prompt_size(request: Request) -> int:
    """An estimate in tokens."""
    if isinstance(request, EmbedRequest):
        return sum(map(estimate_tokens, request.texts))
    return _size([request.messages, request.tools, request.schema])


def wire_name(name: str) -> str:
    """A tool's name within what every provider accepts."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]
    return name if safe == name else f"{safe[:55]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _size(value: object) -> int:
    if isinstance(value, dict):
        return sum(1 + _size(item) for key, item in value.items() if key not in ("image_url", signatures.KEY))
    if isinstance(value, list):
        return sum(map(_size, value))
    return estimate_tokens(value) if isinstance(value, str) else 0


def _sampling(temperature: float | None, max_tokens: int | None, quirks: Quirks) -> JsonObject:
    values = {"temperature": temperature, quirks.max_tokens_field: max_tokens}
    return {key: value for key, value in values.items() if value is not None}


def _message(message: JsonObject, quirks: Quirks, with_tools: bool) -> JsonObject:
    message = dict(message)
    if message.get("role") != "assistant":
        return message
    reasoning = message.pop("reasoning", None) or ""
    if calls := message.pop("tool_calls", None):
        message["tool_calls"] = [_tool_call(call) for call in calls]
        if quirks.reasoning_field:
            signatures.restore(calls, message)
    # Reasoning is wanted back within a tool loop. Elsewhere it would only be paid for again.
    if quirks.reasoning_field and (quirks.reasoning_required or (reasoning and with_tools)):
        message[quirks.reasoning_field] = reasoning
    return message


def _tool_call(call: JsonObject) -> JsonObject:
    """Takes OpenAI's shape, or the flat one of `Reply.tool_calls`."""
    function = call.get("function", call)
    arguments = function["arguments"]
    if "\\u" in arguments:
        # A server decodes the arguments for its template, which would bring out a marker written with escapes.
        with suppress(ValueError):
            arguments = json.dumps(json.loads(arguments), ensure_ascii=False)
    named = {"name": wire_name(function["name"]), "arguments": arguments}
    return {"id": call["id"], "type": "function", "function": named}


def _response_format(schema: JsonObject, quirks: Quirks) -> JsonObject | None:
    is_object = schema.get("type") == "object"
    is_plain = is_object and not schema.keys() & {"anyOf", "oneOf", "allOf"}
    if quirks.structured_output == "json_schema" and (is_plain or not quirks.object_schemas_only):
        described = {"name": "reply", "schema": schema, "strict": is_plain and _is_strict(schema)}
        return {"type": "json_schema", "json_schema": described}
    return {"type": "json_object"} if quirks.structured_output != "prompt" and is_object else None


def _is_strict(schema: JsonValue | JsonObject) -> bool:
    """Whether OpenAI's strict mode takes it: known keywords, every field required, no others allowed."""
    if not isinstance(schema, dict) or not schema.keys() <= _STRICT_KEYWORDS:
        return False
    node: JsonObject = schema
    if not node.keys() & {"type", "anyOf", "$ref"} or ("$ref" in node and len(node) > 1):
        return False
    kinds, fields = node.get("type", ""), node.get("properties", {})
    closed = node.get("additionalProperties") is False and set(node.get("required", ())) == set(fields)
    if "object" in kinds and not closed:
        return False
    items = [node.get("items")] if "array" in kinds else []
    return all(map(_is_strict, [*fields.values(), *node.get("$defs", {}).values(), *node.get("anyOf", ()), *items]))


def _describe_schema(messages: list[JsonObject], schema: JsonObject) -> None:
    described = json.dumps(schema, ensure_ascii=False)
    instruction = f"Give your final answer as json and nothing else. It must fit this JSON Schema:\n{described}"
    if messages and messages[0].get("role") == "system" and isinstance(messages[0].get("content"), str):
        messages[0]["content"] += f"\n\n{instruction}"
    else:
        messages.insert(0, {"role": "system", "content": instruction})
