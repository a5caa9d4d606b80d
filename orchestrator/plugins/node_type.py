"""Node types: a function whose signature is its schema."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    NotRequired,
    TypedDict,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from ..errors import NodeError, suggest
from ..values import Json

if TYPE_CHECKING:
    from pydantic import TypeAdapter

    from .check import Check
    from .context import Context

Effects = Literal["reads", "undoable", "acts"]
Function = TypeVar("Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Doc:
    """Describes a parameter, as `Annotated[int, Doc("How many")]`, to people and to models."""

    text: str

    def __get_pydantic_json_schema__(self, core: object, handler: Callable[[object], dict[str, Json]]) -> Json:
        return handler(core) | {"description": self.text}


class Description(TypedDict):
    """A node type, function or workflow, as it is offered to a model."""

    description: str
    schema: dict[str, Json]
    effects: Effects
    takes_context: NotRequired[bool]  # of a function


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    required: bool

    @cached_property
    def adapter(self) -> "TypeAdapter[object]":
        from pydantic import TypeAdapter

        return TypeAdapter(self.annotation)

    def accept(self, value: Json) -> object:
        """The value as its declared type. Raises NodeError."""
        try:
            return self.adapter.validator.validate_python(value)
        except ValueError as error:
            from pydantic import ValidationError

            from ..validation import explain_all

            assert isinstance(error, ValidationError)
            raise NodeError(f'the parameter "{self.name}" {explain_all(error)}') from None


@dataclass(frozen=True, eq=False)
class NodeType:
    name: str
    function: Callable[..., object]
    version: str | None
    check: "Callable[[Check], None] | None"
    cooperative: bool
    effects: Effects
    remote: bool
    allowance: str | None

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        declared = list(inspect.signature(self.function).parameters.values())
        if not declared or not re.search("ctx|context|^_", str(declared.pop(0)), re.IGNORECASE):
            raise NodeError(f'the node type "{self.name}" must take `ctx: Context` as its first parameter.')
        if inspect.iscoroutinefunction(self.function):
            raise NodeError(f'the node type "{self.name}" is async. Use a plain `def`, with asyncio.run inside it.')
        if unnamed := [p for p in declared if p.kind not in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]:
            raise NodeError(f'the node type "{self.name}" takes `{unnamed[0]}`. Give each parameter by its name.')
        return {p.name: Parameter(p.name, self._hints.get(p.name, Any), p.default is p.empty) for p in declared}

    @cached_property
    def fields(self) -> frozenset[str] | None:
        """The fields of the node's value, if it is declared as a TypedDict."""
        returned = self._hints.get("return")
        return frozenset(returned.__annotations__) if hasattr(returned, "__required_keys__") else None

    @cached_property
    def schema(self) -> dict[str, Json]:
        """The JSON Schema of its parameters."""
        return schema_of(self.function, skip=1) if self.parameters else {"type": "object", "properties": {}}

    @cached_property
    def value_schema(self) -> dict[str, Json]:
        """The JSON Schema of its value: empty if that is not declared in a way that JSON Schema can say."""
        return _value_schema(self._hints.get("return", Any))

    def unknown(self, name: str) -> tuple[str, str]:
        """The message and hint for a parameter that this type does not have."""
        return f'{self.name} has no parameter "{name}"', suggest(name, self.parameters, "Its parameters are")

    def call(self, ctx: "Context", params: Mapping[str, Json]) -> object:
        parameters, arguments = self.parameters, {}
        for name, value in params.items():
            if name not in parameters:
                raise NodeError(". ".join(self.unknown(name)))
            arguments[name] = parameters[name].accept(value)
        for name, parameter in parameters.items():
            if parameter.required and name not in arguments:
                raise NodeError(f'{self.name} needs the parameter "{name}".')
        return self.function(ctx, **arguments)

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)


def schema_of(function: Callable[..., object], skip: int = 0) -> dict[str, Json]:
    """A function's named parameters, past the first `skip` and without `ctx`, as a JSON Schema."""
    from pydantic import ConfigDict, Field, create_model

    hints, fields = get_type_hints(function, include_extras=True), {}
    for number, declared in enumerate(list(inspect.signature(function).parameters.values())[skip:]):
        if declared.name != "ctx" and declared.kind not in (declared.VAR_KEYWORD, declared.VAR_POSITIONAL):
            # By alias, since a parameter may have a name that a pydantic model keeps for itself.
            default = ... if declared.default is declared.empty else declared.default
            field = Field(default if type(default) is not object else None, alias=declared.name)
            fields[f"p{number}"] = (hints.get(declared.name, Any), field)
    model = create_model("Parameters", __config__=ConfigDict(extra="forbid"), **fields)  # type: ignore[call-overload]
    schema: dict[str, Json] = model.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    return schema


def _value_schema(hint: Any) -> dict[str, Json]:
    """By hand for a TypedDict, which pydantic refuses before Python 3.12."""
    from pydantic import PydanticUserError, TypeAdapter

    if is_typeddict(hint):
        return {"type": "object", "properties": {key: _value_schema(one) for key, one in get_type_hints(hint).items()}}
    if get_origin(hint) is list:
        return {"type": "array", "items": _value_schema(get_args(hint)[0])}
    try:
        return TypeAdapter(hint).json_schema()
    except PydanticUserError:
        return {}


def node(
    name: str,
    *,
    version: str | None = None,
    check: "Callable[[Check], None] | None" = None,
    cooperative: bool = False,
    effects: Effects = "acts",
    remote: bool = False,
    allowance: str | None = None,
) -> Callable[[Function], Function]:
    """Declare a node type. The function takes a `Context`, then the node's parameters, and returns JSON data.

    version: stands for the code in fingerprints, so that results stay valid until it is changed.
        By default, any edit of the function or of the project modules that it imports makes them stale.
    check: looks for mistakes in a node of this type before anything runs.
    cooperative: the function blocks only inside `Context` calls, so a timeout can stop it in its thread.
        Any other function runs in a child process when it has a timeout.
    effects: whether it only "reads", or does what is "undoable". As an agent's tool, a type that "acts" waits for
        a person's confirmation, and only one that reads runs beside others.
    remote: on a cluster, the function runs on a worker. Its effects are still performed by the coordinator.
    allowance: a parameter that only limits how far it may go. A rerun in which nothing else changed goes on from
        its effects.
    """
    if not isinstance(name, str):
        raise NodeError('@node needs the name of the node type, as in @node("word_count").')

    def declare(function: Function) -> Function:
        function.__dict__["node_type"] = NodeType(
            name, function, version, check, cooperative, effects, remote, allowance
        )
        return function

    return declare
