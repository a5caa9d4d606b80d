"""A workflow's inputs: their declarations, and the values given for them."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..document import Document, Location
from ..errors import InvalidProject, NodeError, Place, Problem, message_and_hint, nearest, suggest
from ..plugins.permissions import Permissions
from ..sources import project_path
from ..validation import mend, schema_checker
from ..values import Json, dumps, plain, preview
from .expressions import read_typed

_TYPES: dict[str, tuple[str, tuple[type, ...]]] = {
    "string": ("text", (str,)),
    "path": ("a path", (str,)),
    "integer": ("a whole number", (int,)),
    "number": ("a number", (int, float)),
    "boolean": ("true or false", (bool,)),
    "array": ("a list", (list,)),
    "object": ("an object", (dict,)),
    "null": ("null", (type(None),)),
}
_HELP = frozenset({"description", "title", "examples"})
_PLAIN_KEYS = _HELP | {"type", "default"}
_EXAMPLES = {"array": """'["a", "b"]'""", "object": """'{"a": 1}'""", "boolean": "true", "path": "PATH"}
_URL_WITH_PASSWORD = re.compile(r"[\w+]{1,40}://[^:/@\s]*:[^/@\s]+@\S+")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Typed:
    """Text from the command line, which is read as the type that its input or parameter declares."""

    text: str
    folder: Path = field(default_factory=Path.cwd)  # that a path in it is relative to

    def read(self, types: list[str]) -> Json:
        text = self.text
        if "boolean" in types and text.lower() in _TRUTH:
            return _TRUTH[text.lower()]
        if {"integer", "number"} & {*types} and "string" not in types and re.fullmatch(r"[-+]?[0-9]{1,99}", text):
            return int(text)
        value = read_typed(text)
        fits = [name for name in types if name not in ("string", "path") and type(value) in _TYPES[name][1]]
        return value if fits or not types else text


@dataclass(frozen=True)
class Input:
    name: str
    schema: dict[str, Json]
    place: Callable[[], Place]

    @property
    def required(self) -> bool:
        return "default" not in self.schema

    @property
    def types(self) -> list[str]:
        declared = self.schema.get("type", [])
        names = declared if isinstance(declared, list) else [declared]
        choices = self.schema.get("enum")
        if not names and isinstance(choices, list):
            return [name for name, (_, kinds) in _TYPES.items() if name != "path" and {*map(type, choices)} & {*kinds}]
        return ["null" if name is None else str(name) for name in names]

    @property
    def holds_paths(self) -> bool:
        items = self.schema.get("items")
        return "path" in self.types or (isinstance(items, dict) and items.get("type") == "path")

    @property
    def shaping(self) -> Json:
        return {key: value for key, value in sorted(self.schema.items()) if key not in _HELP}

    def breach(self, value: Json) -> str | None:
        """How the value breaks the declaration, as the rest of a sentence."""
        if (types := self.types) and not any(type(value) in _TYPES[name][1] for name in types):
            return f"must be {' or '.join(_TYPES[name][0] for name in types)}, not {preview(dumps(value))}"
        is_blank = "" in value if isinstance(value, list) else value == "" and self.schema.get("default") != ""
        if is_blank and self.holds_paths:  # as from an unset shell variable; it would stand for the whole project
            return "must be a path, not empty text"
        if self.schema.keys() <= _PLAIN_KEYS:
            return None
        breaches = schema_checker(_standard(self.schema))(value)
        return f"is not valid: {'; '.join(breaches[:3])}" if breaches else None

    def check(self, document: Document, at: Location) -> bool:
        """Report the mistakes in the declaration itself. Returns whether there were none."""
        before = len(document.problems)
        for name in self.types:
            if name not in _TYPES:
                document.report((*at, "type"), f'there is no type "{name}"', suggest(name, _TYPES))
        if extra := self.schema.keys() - _PLAIN_KEYS:
            from jsonschema import Draft202012Validator

            known = {*Draft202012Validator.VALIDATORS, *_PLAIN_KEYS, "then", "else", "$defs", "$comment", "deprecated"}
            for key in extra - known:
                document.report((*at, key), f'unknown key "{key}"', suggest(key, known), key=True)
            if isinstance(self.schema.get("required"), bool):
                hint = "Remove it: an input is required unless it has a default."
                document.report((*at, "required"), 'an input has no key "required"', hint, key=True)
        try:
            if len(document.problems) == before:
                if extra:
                    schema_checker(_standard(self.schema))
                if (default := self.schema.get("default")) is not None and (breach := self.breach(default)):
                    document.report((*at, "default"), f'the default of "{self.name}" {breach}', mend(breach, default))
        except NodeError as error:
            message, hint = message_and_hint(error)
            document.report(at, f'input "{self.name}": {message}', hint)
        return len(document.problems) == before


def declare(name: str, schema: Json, document: Document, at: Location) -> Input:
    """An entry under `inputs`. One with a mistake then takes any value or none, so that no second error follows."""
    place = partial(document.place, at, key=True)
    if schema is not None and not isinstance(schema, dict):
        key = "type" if isinstance(schema, str) and schema in _TYPES else "default"
        hint = f"Write it as {name}: {{{key}: {preview(dumps(schema))}}}."
        document.report(at, f'the input "{name}" must be a mapping, with keys such as type and default', hint)
    elif (declared := Input(name, schema or {}, place)).check(document, at):
        return declared
    return Input(name, {"default": None}, place)


def bind(inputs: Mapping[str, Input], given: Mapping[str, Json], root: Path) -> dict[str, Json]:
    """Every input's value, defaults included. Raises InvalidProject with every one that is wrong."""
    values, problems, misspelt = {}, [], set()
    for name in sorted(given.keys() - inputs.keys()):
        problems.append(Problem(f'the workflow has no input "{name}"', suggest(name, inputs, "Its inputs are")))
        misspelt.add(nearest(name, inputs))
    for name, declared in inputs.items():
        if name not in given and name in misspelt:
            continue
        value = given.get(name, declared.schema.get("default"))
        try:
            if name not in given:
                if declared.required:
                    raise NodeError(f'the input "{name}" is missing')
            elif isinstance(value, Typed):
                typed, value = value, plain(value.read(declared.types))
                value = _from_folder(value, typed.folder, root) if declared.holds_paths else value
            else:
                value = plain(value)
            if name in given and isinstance(value, str) and _URL_WITH_PASSWORD.fullmatch(value):
                hint = "Put it in .env, and write ${secret.NAME} where it is used."
                problems.append(
                    Problem(f'the input "{name}" holds a password, which would be stored with the run', hint)
                )
            is_default = value is None and declared.schema.get("default", "") is None
            if name in given and not is_default and (breach := declared.breach(value)):
                raise NodeError(f'the input "{name}" {breach}')
        except NodeError as error:
            example = next((_EXAMPLES[kind] for kind in declared.types if kind in _EXAMPLES), "VALUE")
            hint = f"{declared.schema.get('description', '')} Give it with -i {name}={example}.".strip()
            problems.append(Problem(str(error), hint, declared.place()))
        values[name] = value
    if problems:
        raise InvalidProject(problems)
    return values


def as_schema(inputs: Mapping[str, Input]) -> dict[str, Json]:
    """All the inputs as one standard JSON Schema."""
    properties = {name: _standard(declared.schema) for name, declared in inputs.items()}
    required = [name for name, declared in inputs.items() if declared.required]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def given_paths(inputs: Mapping[str, Input], values: Mapping[str, Json]) -> Iterator[str]:
    """The paths among input values."""
    for name, value in values.items():
        if name in inputs and inputs[name].holds_paths:
            yield from (path for path in (value if isinstance(value, list) else [value]) if isinstance(path, str))


def check_open(inputs: Mapping[str, Input], given: Mapping[str, Json], permissions: Permissions) -> None:
    """A run may read the paths that it is given, so one from a request must be open anyway. Raises NodeError."""
    for path in given_paths(inputs, given):
        permissions.read(path)


def _from_folder(value: Json, folder: Path, root: Path) -> Json:
    if isinstance(value, list):
        return [_from_folder(item, folder, root) for item in value]
    if not isinstance(value, str) or not value:
        return value
    return project_path(root, Path(os.path.realpath(folder / os.path.expanduser(value))))


def _standard(schema: Json) -> Json:
    """The schema with `path` as `string`, and a bare `null` as the name of its type."""
    if not isinstance(schema, dict):
        return [_standard(member) for member in schema] if isinstance(schema, list) else schema
    standard = {key: value if key in ("enum", "const") else _standard(value) for key, value in schema.items()}
    if isinstance(declared := standard.get("type"), str | list):
        names = [declared] if isinstance(declared, str) else declared
        standard["type"] = list(dict.fromkeys({"path": "string", "None": "null"}.get(str(n), str(n)) for n in names))
    return standard
