"""OpenTelemetry's names for generative AI. They are still changing, so no other module spells one."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from ..values import Json, as_text, dumps, parse_json

Attributes = dict[str, Json]
Named = tuple[str, Attributes]  # a span's name and attributes

MODEL_CALLS = {"chat": "chat", "embed": "embeddings"}  # the operation of each kind of effect


def workflow(name: str) -> Named:
    return _operation("invoke_workflow", name, {"gen_ai.workflow.name": name})


def agent(name: str) -> Named:
    return _operation("invoke_agent", name, {"gen_ai.agent.name": name})


def tool(name: str) -> Named:
    return _operation("execute_tool", name, {"gen_ai.tool.name": name, "gen_ai.tool.type": "function"})


def tool_content(arguments: Json, result: Json) -> Attributes:
    return {"gen_ai.tool.call.arguments": dumps(arguments), "gen_ai.tool.call.result": dumps(result)}


def model_call(effect: Mapping[str, Json], settings: Mapping[str, Json]) -> Named:
    """`settings` are the model's, as the run recorded them."""
    request, result, usage = effect["request"], effect.get("result", {}), effect.get("usage", {})
    model = settings.get("model") or result.get("model") or request["model"]
    attributes = {
        "gen_ai.provider.name": _provider(settings),
        "gen_ai.request.model": model,
        "gen_ai.response.model": result.get("model"),
        "gen_ai.response.finish_reasons": [_finish_reason(result)] if "tool_calls" in result else None,
        "gen_ai.usage.input_tokens": usage.get("prompt_tokens"),
        "gen_ai.usage.output_tokens": usage.get("completion_tokens"),
        "gen_ai.embeddings.dimension.count": result.get("dimensions"),
    }
    for name in ("temperature", "max_tokens"):
        attributes[f"gen_ai.request.{name}"] = settings.get(name) if request.get(name) is None else request[name]
    return _operation(MODEL_CALLS[effect["kind"]], model, attributes)


def chat_content(effect: Mapping[str, Json]) -> Attributes:
    sent = [{"role": one["role"], "parts": list(_parts(one, "content"))} for one in effect["request"]["messages"]]
    attributes = {"gen_ai.input.messages": dumps(sent)}
    if reply := effect.get("result"):
        said = {"role": "assistant", "parts": list(_parts(reply, "text")), "finish_reason": _finish_reason(reply)}
        attributes["gen_ai.output.messages"] = dumps([said])
    return attributes


def _provider(settings: Mapping[str, Json]) -> str:
    """The profiles `openai` and `deepseek` are well-known values as they are."""
    if ".openai.azure.com" in settings.get("endpoint", ""):
        return "azure.ai.openai"
    return str(settings.get("quirks", {}).get("profile") or settings.get("provider", "unknown"))


def _finish_reason(reply: Mapping[str, Json]) -> str:
    """A reply that ended in any other way has failed its call."""
    return "tool_call" if reply["tool_calls"] else "stop"


def _operation(operation: str, subject: str, attributes: Attributes) -> Named:
    return f"{operation} {subject}", {"gen_ai.operation.name": operation, **attributes}


def _parts(message: Mapping[str, Json], key: str) -> Iterator[Json]:
    if message.get("reasoning"):
        yield {"type": "reasoning", "content": message["reasoning"]}
    if "tool_call_id" in message:
        yield {"type": "tool_call_response", "id": message["tool_call_id"], "response": message[key]}
    elif message.get(key):
        yield {"type": "text", "content": as_text(message[key])}
    for call in message.get("tool_calls") or ():
        arguments = (function := call.get("function", call))["arguments"]
        with suppress(TypeError, ValueError):  # a model's broken JSON stays text
            arguments = parse_json(arguments)
        yield {"type": "tool_call", "id": call.get("id"), "name": function["name"], "arguments": arguments}
