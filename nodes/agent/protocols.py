"""Two ways to offer tools and read the calls: the protocol's own, and a JSON schema for models that lack it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from orchestrator import Json, as_text, estimate_tokens, parse_json

from .attempts import REPLY, Attempt, Refused
from .replies import checked
from .toolbox import Offer
from .wording import say

Message = dict[str, Json]


@dataclass(frozen=True, slots=True)
class Menu:
    """What a request needs in order to offer some tools."""

    instructions: str
    tools: list[Json] | None
    schema: Json
    tokens: int  # besides the instructions


class Wire(Protocol):
    def menu(self, offers: Sequence[Offer], schema: Json, *, may_end: bool) -> Menu: ...

    def read(self, reply: Mapping[str, Json], schema: Json) -> list[Attempt]:
        """The calls, or else one attempt at the final reply, with its text as the arguments."""

    def messages(self, reply: Mapping[str, Json], attempts: Sequence[Attempt]) -> list[Message]: ...


class Native:
    def menu(self, offers: Sequence[Offer], schema: Json, *, may_end: bool) -> Menu:
        tools = [{"name": one.name, "description": one.description, "parameters": one.schema} for one in offers]
        return Menu("", tools or None, schema, sum(one.tokens for one in offers) + _size(schema))

    def read(self, reply: Mapping[str, Json], schema: Json) -> list[Attempt]:
        attempts: list[Attempt] = []
        for number, call in enumerate(reply["tool_calls"]):
            try:
                arguments = parse_json(call["arguments"].strip() or "{}")
            except ValueError:
                arguments = call["arguments"]
            is_taken = any(other.id == call["id"] for other in attempts)
            attempts.append(Attempt(call["name"], arguments, f"{call['id']}_{number}" if is_taken else call["id"]))
        return attempts or [Attempt(REPLY, reply["text"])]

    def messages(self, reply: Mapping[str, Json], attempts: Sequence[Attempt]) -> list[Message]:
        if not reply["tool_calls"]:
            return _exchange(reply["text"], attempts[0].shown)
        # Servers refuse a history whose arguments are not an object.
        calls = [
            # With the reply's other keys: Gemini wants back the signature that came with a call.
            {**call, "id": one.id, "name": one.tool, "arguments": as_text(_as_object(one.arguments))}
            for call, one in zip(reply["tool_calls"], attempts, strict=True)
        ]
        said = {"role": "assistant", "content": reply["text"], "reasoning": reply["reasoning"], "tool_calls": calls}
        return [said, *({"role": "tool", "tool_call_id": one.id, "content": one.shown} for one in attempts)]


class ByJson:
    def menu(self, offers: Sequence[Offer], schema: Json, *, may_end: bool) -> Menu:
        definitions: dict[str, Json] = {}

        def nested(name: str, inner: dict[str, Json]) -> Json:
            """A schema's definitions move to the top, where its references look for them."""
            own = parse_json(as_text(inner).replace('"#/$defs/', f'"#/$defs/{name}.'))
            definitions.update({f"{name}.{key}": one for key, one in own.pop("$defs", {}).items()})
            return own

        choices = [_record(tool={"const": one.name}, arguments=nested(one.name, one.schema)) for one in offers]
        if may_end or not choices:
            choices.append(_record(answer={"type": "string"} if schema is None else nested("answer", schema)))
        whole = {"type": "object", "anyOf": choices} | ({"$defs": definitions} if definitions else {})
        listed = "\n".join(f"- {one.name}({', '.join(one.schema['properties'])}): {one.description}" for one in offers)
        return Menu(say("json_tools", tools=listed or "None."), None, whole, _size(whole))

    def read(self, reply: Mapping[str, Json], schema: Json) -> list[Attempt]:
        data, faults = checked(reply["text"], {"type": "object"})
        if not faults and data.keys() == {"answer"}:
            return [Attempt(REPLY, as_text(data["answer"]) if schema is None else as_text([data["answer"]])[1:-1])]
        if not faults and isinstance(data.get("tool"), str) and data.keys() <= {"tool", "arguments"}:
            return [Attempt(data["tool"], data.get("arguments", {}), "call")]
        attempt = Attempt(REPLY, reply["text"])
        attempt.refuse(Refused("format", 'Reply with {"tool": ..., "arguments": {...}} or {"answer": ...} alone.'))
        return [attempt]

    def messages(self, reply: Mapping[str, Json], attempts: Sequence[Attempt]) -> list[Message]:
        [attempt] = attempts
        return _exchange(reply["text"], f"Result of {attempt.tool}: {attempt.shown}" if attempt.id else attempt.shown)


def _as_object(arguments: Json) -> Json:
    return arguments if type(arguments) is dict else {}


def _exchange(said: str, answered: str) -> list[Message]:
    return [{"role": "assistant", "content": said}, {"role": "user", "content": answered}]


def _record(**fields: Json) -> Json:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _size(schema: Json) -> int:
    return 0 if schema is None else estimate_tokens(as_text(schema)) + 30
