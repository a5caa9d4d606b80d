"""Parameters that a rerun sets in place of the YAML's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..errors import NodeError
from ..plugins.node_type import NodeType
from ..values import Json, digest, kind_of, plain
from .inputs import Typed


@dataclass(frozen=True)
class Override:
    node: str  # a pattern, such as draft, draft[3] or revise/judge
    param: str  # dotted, such as vars.tone
    value: Json
    written: str  # a digest of the YAML that it stands in for, so that an edit there drops it

    @classmethod
    def of(cls, name: str, value: Json, node_type: NodeType, params: Mapping[str, Json]) -> "Override":
        """`name` is NODE.PARAM, and `params` are that node's as written. Raises NodeError if the value does not fit."""
        pattern, _, param = name.partition(".")
        top, _, inner = param.partition(".")
        if top not in node_type.parameters:
            raise NodeError(". ".join(node_type.unknown(top)))
        value = plain(value.read([] if inner else _types(node_type, top)) if isinstance(value, Typed) else value)
        if not inner:
            node_type.parameters[top].accept(value)
        return cls(pattern, param, value, written(params, param))

    @property
    def name(self) -> str:
        return f"{self.node}.{self.param}"


def written(params: Json, param: str) -> str:
    """A digest of what the YAML says for a dotted parameter."""
    for key in param.split("."):
        if not isinstance(params, dict):
            break
        params = params.get(key, ["not given"])
    return digest(params)


def patched(params: Mapping[str, Json], overrides: Iterable[Override]) -> dict[str, Json]:
    result = dict(params)
    for override in overrides:
        *parents, last = override.param.split(".")
        holder = result
        for key in parents:
            inner = {} if holder.get(key) is None else holder[key]
            if not isinstance(inner, dict):
                raise NodeError(f'{override.name} cannot be set: "{key}" is {kind_of(inner)}. Set all of "{key}".')
            holder[key] = dict(inner)
            holder = holder[key]
        holder[last] = override.value
    return result


def _types(node_type: NodeType, param: str) -> list[str]:
    """The JSON types that a parameter declares: none if it takes any."""
    schema = node_type.parameters[param].adapter.json_schema()
    types = [option.get("type") for option in schema.get("anyOf", [schema])]
    return [] if None in types else types
