"""Tools: what the model is offered, and the call of a node type that its arguments become."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from urllib.parse import urlsplit

from orchestrator import Call, Context, Json, NodeError, as_text, estimate_tokens, schema_checker, suggest

from .attempts import Refused
from .specs import Effects, ToolSpec

# The parameter of each built-in file tool that starts from the workspace.
PLACES = {
    **dict.fromkeys(("read_file", "write_file", "edit_file", "table", "write_table"), "path"),
    **dict.fromkeys(("files", "list_files", "search_files"), "folder"),
}
# Where the model's arguments go, for the types that hand them on.
_NESTED = {"python": "args", "workflow": "inputs", "mcp": "arguments"}
_WORDS = {"type": "array", "items": {"type": "string"}, "minItems": 1, "description": "A program and its arguments."}


@dataclass(frozen=True)
class Offer:
    name: str
    description: str
    schema: dict[str, Json]

    @cached_property
    def _breaches(self) -> Callable[[Json], list[str]]:
        return schema_checker(self.schema)

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens(as_text([self.name, self.description, self.schema])) + 20

    def check(self, arguments: Json) -> None:
        if not isinstance(arguments, dict):
            raise Refused("arguments", f"The arguments of {self.name} must be one valid JSON object.")
        if faults := self._breaches(arguments):
            raise Refused("arguments", f"The arguments do not fit the schema of {self.name}: {'; '.join(faults[:5])}")


@dataclass(frozen=True)
class Helper(Offer):
    """A tool of the harness itself, which touches nothing outside it."""

    function: Callable[..., Json]


@dataclass(frozen=True)
class Tool(Offer):
    spec: ToolSpec
    fixed: dict[str, Json]
    effects: Effects
    workspace: str | None

    def needs_confirmation(self, arguments: Json) -> bool:
        if (host := _host(arguments.get("url"))) and not any(fnmatchcase(host, one.lower()) for one in self._hosts):
            return True
        return self.effects == "acts" if self.spec.confirm is None else self.spec.confirm

    def call(self, arguments: Json, *, confirmed: bool) -> Call:
        spec, params = self.spec, arguments | self.fixed
        if nested := _NESTED.get(spec.plugin):
            params = self.fixed | {nested: arguments | (self.fixed.get(nested) or {})}
        elif (place := PLACES.get(spec.plugin)) and place not in self.fixed:
            params[place] = posixpath.join(self.workspace or ".", arguments.get(place, "."))
        elif spec.plugin == "shell":  # so that all of a failing command's output goes back to the model
            params["allow_exit_codes"] = True
        call = Call(plugin=spec.plugin, name=self.name, params=params, repeatable=spec.repeatable)
        if spec.timeout:
            call["timeout"] = spec.timeout
        if spec.plugin != "mcp":  # whose program or address the workflow has fixed
            call["permissions"] = self._permissions(arguments, confirmed)
        return call

    def outcome(self, arguments: Json, value: Json) -> tuple[Json, str | None]:
        """A call's value as the model should see it, or the error that it amounts to."""
        if self.spec.plugin == "shell" and (code := value["exit_code"]):
            allowed = self.fixed.get("allow_exit_codes")
            if allowed is not True and code not in (allowed or ()):
                return None, f"exit code {code}\n{value['stdout']}\n{value['stderr']}".strip()
        if self.spec.plugin in PLACES and "path" in arguments and isinstance(value, dict) and "path" in value:
            return value | {"path": arguments["path"]}, None
        return value, None

    @cached_property
    def _hosts(self) -> list[str]:
        return [*self.spec.hosts, *filter(None, map(_host, self.fixed.values()))]

    def _permissions(self, arguments: Json, confirmed: bool) -> dict[str, Sequence[str] | None]:
        places = [self.workspace, *(self.fixed.get(key) for key in ("path", "folder"))]
        own, more = [place for place in places if isinstance(place, str)], self.spec.permissions
        host = _host(arguments.get("url"))
        return {
            "fs.read": [*own, *more.get("fs.read", ())],
            "fs.write": [*own, *more.get("fs.write", ())],
            "shell.exec": more.get("shell.exec"),
            "network.http": self._hosts if not confirmed else [*self._hosts, host] if host else None,
        }


def tools_of(ctx: Context, spec: ToolSpec, workspace: str | None) -> Iterator[Tool]:
    fixed = _defaults(spec, workspace) | spec.params
    if spec.plugin == "mcp":
        yield from _served(ctx, spec, fixed, workspace)
        return
    if spec.plugin == "python":
        described = ctx.describe_function(fixed["function"])
        # One that takes `ctx` acts through it, where each effect is guarded by itself.
        fixed = {"irreversible": spec.effects in (None, "acts") and not described.get("takes_context")} | fixed
    elif spec.plugin == "workflow":
        described = ctx.describe_workflow(fixed["name"])
    else:
        described = ctx.describe(spec.plugin, fixed)
    schema = described["schema"]
    if spec.plugin == "shell":  # its environment, above all, is not the model's to choose
        schema = {} if "command" in fixed else {"properties": {"command": _WORDS}, "required": ["command"]}
    schema = _closed(spec.parameters or schema, fixed.get(_NESTED.get(spec.plugin, "")) or {})
    description, effects = spec.description or described["description"], spec.effects or described["effects"]
    yield Tool(name_of(spec), description, schema, spec, fixed, effects, workspace)


def name_of(spec: ToolSpec) -> str:
    own = {"python": "function", "workflow": "name", "mcp": "tool"}.get(spec.plugin, "")
    return spec.name or _safe(str(spec.params.get(own, spec.plugin)).rpartition(":")[2])


def require_workspace(spec: ToolSpec, has_workspace: bool) -> None:
    if not has_workspace and (place := PLACES.get(spec.plugin)) and place not in spec.params:
        raise NodeError(f"the tool {name_of(spec)} works only in a workspace. Add `workspace: FOLDER` to the params.")


def _defaults(spec: ToolSpec, workspace: str | None) -> dict[str, Json]:
    require_workspace(spec, workspace is not None)
    if workspace and spec.plugin in ("list_files", "search_files"):
        return {"folder": workspace}
    return {"cwd": workspace} if workspace and spec.plugin in ("shell", "mcp") else {}


def _served(ctx: Context, spec: ToolSpec, fixed: dict[str, Json], workspace: str | None) -> Iterator[Tool]:
    """The tools of an MCP server. What a server says of a tool's harmlessness is not taken on trust."""
    server = {key: value for key, value in fixed.items() if key not in ("tool", "arguments")}
    listed = ctx.parallel([Call(plugin="mcp", name="list_tools", params=server)])[0]["value"]
    served = {one["name"]: one for one in listed}
    for name in [fixed["tool"]] if "tool" in fixed else spec.only or served:
        if name not in served:
            raise NodeError(f'the MCP server has no tool "{name}". {suggest(name, served, "It has")}')
        offered = name_of(spec) if "tool" in fixed else _safe(f"{spec.name}_{name}" if spec.name else name)
        schema = _closed(spec.parameters or served[name]["schema"], fixed.get("arguments") or {})
        description = spec.description or served[name]["description"]
        yield Tool(offered, description, schema, spec, fixed | {"tool": name}, spec.effects or "acts", workspace)


def _closed(schema: dict[str, Json], fixed: dict[str, Json]) -> dict[str, Json]:
    properties = {name: one for name, one in schema.get("properties", {}).items() if name not in fixed}
    required = [name for name in schema.get("required", ()) if name not in fixed]
    whole = {**schema, "type": "object", "properties": properties, "required": required, "additionalProperties": False}
    closed: dict[str, Json] = _no_extras(whole)
    return closed


def _no_extras(schema: Json) -> Json:
    if isinstance(schema, list):
        return [_no_extras(one) for one in schema]
    if not isinstance(schema, dict):
        return schema
    inner = {key: _no_extras(schema[key]) for key in ("items", "anyOf", "oneOf") if key in schema}
    for key in ("properties", "$defs"):
        if key in schema:
            inner[key] = {name: _no_extras(one) for name, one in schema[key].items()}
    return schema | inner | ({"additionalProperties": False} if _is_open_record(schema) else {})


def _is_open_record(schema: dict[str, Json]) -> bool:
    return "properties" in schema and "additionalProperties" not in schema


def _safe(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)[:64]


def _host(url: Json) -> str | None:
    with suppress(ValueError):
        return urlsplit(url).hostname if isinstance(url, str) else None
    return None
