"""What a person may change for a rerun, as fields of text, and the changes that they typed."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..engine.rerun import locate
from ..environment import Environment
from ..errors import NodeError, UsageError
from ..journal.history import Record
from ..journal.records import last_real
from ..paths import covers, node_of, split
from ..results import find_node
from ..values import Json, dumps, parse_json
from ..workflow.inputs import Typed, bind, check_open

_LONGEST = 20_000  # a longer value can be replaced, but is not offered for editing
_UNKNOWN = object()


@dataclass(frozen=True)
class Field:
    name: str  # dotted, such as vars.tone
    help: str
    text: str  # the value that a rerun would use; blank if it has none, or none that can be shown
    form: Literal["text", "json", "any"]  # how what is typed is read
    is_given: bool  # by the workflow or an override, and not left to its default
    stands_for: str = ""  # what a blank field means: the default, or the expression that fills it in
    last_time: str = ""  # the recorded value, if the workflow has another today


def parameter_fields(environment: Environment, record: Record, pattern: str) -> list[Field]:
    """A rerun uses today's workflow, so what is written there plainly wins over the record."""
    catalog, unpack = environment.catalog(), record.values.unpack
    file = catalog.successor(record.start["file"], record.run.workflow)
    spec = locate(catalog, environment.catalog, file, pattern)[1]
    declared = catalog.registry.require(spec.plugin).schema["properties"]
    path, snapshot = find_node(record, pattern)
    # A change to a node that repeats holds for all its rounds, so no one round's value stands for it.
    is_one = not spec.repeat or split(path)[-1][0] == "#"
    recorded = _flat(unpack(last_real(snapshot).get("inputs")) or {}) if is_one else {}
    written = _flat(spec.params or {})
    for one in unpack(record.start["overrides"]):
        if node_of(one["node"]) == node_of(path) and covers(split(one["node"]), path):
            written = {name: value for name, value in written.items() if not f"{name}.".startswith(f"{one['param']}.")}
            written |= _flat({one["param"]: one["value"]})
    order = {name: position for position, name in enumerate(declared)}
    fields = []
    for name in sorted(written, key=lambda name: order.get(name.partition(".")[0], len(order))):
        value, about = written[name], declared.get(name, {}).get("description", "")
        if "${" not in dumps(value):
            last = _text(recorded[name]) if recorded.get(name, value) != value else ""
            fields.append(_field(name, about, value, last_time=last[:200]))
        elif inner := [key for key in recorded if key.startswith(f"{name}.")]:
            fields += [_field(key, "", recorded[key]) for key in inner]
        else:
            fields.append(_field(name, about, recorded.get(name, _UNKNOWN), stands_for=_text(value)))
    given = {name.partition(".")[0] for name in written}
    for name, schema in declared.items():
        if name not in given:
            default = "" if schema.get("default") is None else _text(schema["default"])
            fields.append(Field(name, schema.get("description", ""), "", "any", False, default))
    return fields


def input_fields(environment: Environment, record: Record) -> list[Field]:
    """The inputs that the run was given are kept, and the others take today's defaults."""
    before, given = record.values.unpack(record.start["inputs"]), record.start["given"]
    catalog = environment.catalog()
    file = catalog.successor(record.start["file"], record.run.workflow)
    return [
        _field(name, one.schema.get("description", ""), before[name] if name in given else one.schema.get("default"))
        for name, one in catalog.reader(file).inputs.items()
    ]


def check_inputs(environment: Environment, record: Record, given: Mapping[str, Json]) -> None:
    catalog = environment.catalog()
    declared = catalog.reader(catalog.successor(record.start["file"], record.run.workflow)).inputs
    paths = {name: one for name, one in declared.items() if name in given and one.holds_paths}
    try:
        check_open(paths, bind(paths, {name: given[name] for name in paths}, catalog.root), catalog.permissions)
    except NodeError as error:
        raise UsageError(str(error)) from None


def changed(fields: Iterable[Field], typed: Mapping[str, str], root: Path) -> dict[str, Json]:
    """Text stays text, whatever it looks like, and a list or an object that is mistyped never turns into text."""
    changes: dict[str, Json] = {}
    for field in fields:
        before, text = _lines(field.text), _lines(typed.get(field.name, field.text))
        if "\n" not in before:
            text = text.rstrip("\n")  # Enter, pressed in what looks like a field of one line
        if text != before:
            changes[field.name] = _read(field, text, root)
    return changes


def _read(field: Field, text: str, root: Path) -> Json:
    if field.form == "text":
        return text
    if not text.strip():
        return None
    try:
        return parse_json(text) if field.form == "json" else Typed(text, root)
    except ValueError as error:
        raise UsageError(f"{field.name} is not valid JSON: {error}. Check its quotes, commas and brackets.") from None


def _field(name: str, about: str, value: Json, stands_for: str = "", last_time: str = "") -> Field:
    text = "" if value is _UNKNOWN or value is None else _text(value)
    if len(text) > _LONGEST:
        text, stands_for = "", stands_for or text
    form: Literal["text", "json", "any"] = "json" if isinstance(value, dict | list) else "any"
    return Field(name, about, text, "text" if isinstance(value, str) else form, True, stands_for[:200], last_time)


def _flat(params: Mapping[str, Json]) -> dict[str, Json]:
    def entries() -> Iterator[tuple[str, Json]]:
        for name, value in params.items():
            if isinstance(value, dict) and value and all(key and "." not in key for key in value):
                yield from ((f"{name}.{key}", inner) for key, inner in value.items())
            else:
                yield name, value

    return dict(entries())


def _text(value: Json) -> str:
    if isinstance(value, str):
        return value
    line = json.dumps(value, ensure_ascii=False)
    return line if len(line) <= 80 else json.dumps(value, ensure_ascii=False, indent=2)


def _lines(text: str) -> str:
    """As a browser sends an untouched field: with other line ends, and with no null character."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
