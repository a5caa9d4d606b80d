"""A template's text as plain fields and back. Only what was changed is written anew."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

import yaml

from ..document import Document
from ..errors import InvalidProject
from ..prompts import layout
from ..prompts.templates import FrontMatter
from ..validation import read_model
from ..values import Json
from .shapes import Draft

_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def settings_of(text: str) -> tuple[re.Match[str], FrontMatter] | None:
    """None also if they have a mistake: they then stay in the body, where it can be mended."""
    if (found := layout.front_matter(text)) and found["end"]:
        with suppress(InvalidProject):
            document = Document("", found["keys"], allows_jinja=True)
            if (front := read_model(FrontMatter, document.value or {}, document)) and not document.problems:
                return found, front
    return None


def split(text: str) -> Draft:
    if not (settings := settings_of(text)):
        return Draft(description="", system="", help={}, body=text)
    found, front = settings
    helps = {name: about for name, about in (front.variables or {}).items() if about}
    return Draft(description=front.description or "", system=front.system or "", help=helps, body=text[found.end() :])


def compose(text: str, draft: Draft) -> str:
    """`text` with the fields of the draft."""
    helps = {name: _lines(about) for name, about in draft["help"].items() if about}
    body, description, system = (_lines(one) for one in (draft["body"], draft["description"], draft["system"]))
    draft = Draft(description=description, system=system, help=helps, body=body)
    old, wanted = split(text), {"description": description, "system": system, "variables": helps}
    if draft == old:
        return text
    if settings := settings_of(text):
        found, had = settings[0], {"description": old["description"], "system": old["system"], "variables": old["help"]}
        with suppress(yaml.YAMLError, LookupError):  # an alias has the place of its anchor
            head = text[: found.start("keys")] + _patched(found["keys"], had, wanted, "") + found["end"]
            if split(kept := head + body) == draft:
                return kept
    keys = _entries(wanted, "")
    return f"---\n{keys}---\n{body}" if keys else body


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _patched(text: str, had: Mapping[str, Json], wanted: Mapping[str, Json], indent: str) -> str:
    """The lines of a YAML mapping, with the entries that differ replaced, removed or added."""
    lines, tree = text.splitlines(keepends=True), yaml.compose(text, yaml.BaseLoader)
    entries = tree.value if isinstance(tree, yaml.MappingNode) else []
    indent = " " * entries[0][0].start_mark.column if entries else indent
    written = {key.value for key, _ in entries}
    lines.append(_entries({name: value for name, value in wanted.items() if name not in written}, indent))
    for key, value in reversed(entries):
        new, first, end = wanted.get(key.value) or None, key.start_mark.line, _end(value)
        if new == (had.get(key.value) or None):
            continue
        last = end.line + bool(end.column)
        while not lines[last - 1].strip():  # a block of text takes in the empty lines after it
            last -= 1
        if new and isinstance(value, yaml.MappingNode) and not value.flow_style:
            lines[first + 1 : last] = [_patched("".join(lines[first + 1 : last]), had[key.value], new, indent)]
        else:
            remark = lines[end.line][end.column :].rstrip() if end.column else ""
            opening, newline, rest = _entries({key.value: new}, indent).partition("\n")
            lines[first:last] = [opening + remark + newline + rest if new else ""]
    return "".join(lines)


def _end(value: yaml.Node) -> yaml.Mark:
    """A block mapping's own end lies past the comments that follow it."""
    is_block = isinstance(value, yaml.MappingNode) and not value.flow_style
    end: yaml.Mark = (value.value[-1][1] if is_block else value).end_mark
    return end


def _entries(values: Mapping[str, Json], indent: str) -> str:
    return "".join(_entry(name, value, indent) for name, value in values.items() if value)


def _entry(name: str, value: Json, indent: str) -> str:
    """In the plainest notation that reads back as the same text."""
    key = indent + (name if name.isidentifier() else _quoted(name))
    if isinstance(value, dict):
        return f"{key}:\n{_entries(value, indent + '  ')}"
    block = "".join(f"{indent}  {line}\n" if line else "\n" for line in value.removesuffix("\n").split("\n"))
    for entry in (f"{key}: |\n{block}", f"{key}: |-\n{block}") if "\n" in value else (f"{key}: {value}\n",):
        with suppress(InvalidProject):
            if (read := Document("", entry, allows_jinja=True)).value == {name: value} and not read.problems:
                return entry
    return f"{key}: {_quoted(value)}\n"


def _quoted(text: str) -> str:
    return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))
