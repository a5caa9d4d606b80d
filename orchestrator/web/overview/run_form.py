"""A workflow's inputs as the fields of a form, and what was typed into them as values."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ...values import Json, as_text, dumps, parse_json, preview
from ...workflow.inputs import Input, Typed
from ..rendering import pretty
from ..visit import Visit

Kind = Literal["choice", "switch", "number", "path", "text", "lines", "json", "any"]

_KINDS: dict[str, Kind] = {"integer": "number", "number": "number", "path": "path", "string": "text", "object": "json"}
_LONG = 80  # characters
_HALF_WIDTH = str.maketrans("０１２３４５６７８９．。－＋", "0123456789..-+")  # as a Chinese keyboard may type them


class Mistake(Exception):
    """What is wrong with a field, in the visitor's language."""


@dataclass
class Field:
    input: Input
    typed: str | None = None  # None until the form is sent
    mistake: str = ""

    @property
    def default(self) -> Json:
        return self.input.schema.get("default")

    @property
    def text(self) -> str:
        return self._default_text if self.typed is None else self.typed

    @property
    def example(self) -> str:
        examples = self.input.schema.get("examples")
        return preview(examples[0]) if examples and isinstance(examples, list) and self.kind != "lines" else ""

    @property
    def is_long(self) -> bool:
        schema = self.input.schema
        is_declared = schema.get("maxLength", 0) > 3 * _LONG or schema.get("format") in ("textarea", "markdown")
        return is_declared or len(self.text) > _LONG or "\n" in self.text

    @property
    def choices(self) -> dict[str, Json]:
        """By what the form sends for each."""
        return {dumps(choice): choice for choice in self.input.schema.get("enum", (True, False))}

    @cached_property
    def kind(self) -> Kind:
        types = [name for name in self.input.types if name != "null"]
        if "enum" in self.input.schema:
            return "choice"
        if types == ["boolean"]:  # a box that is not ticked cannot tell "no" from "not chosen"
            return "choice" if self.default is None else "switch"
        if types == ["array"]:
            fits = all(as_text(item).splitlines() == [as_text(item).strip()] for item in self.default or ())
            return "lines" if fits and self._item_type in ("string", "path", "integer", "number") else "json"
        return _KINDS[types[0]] if len(types) == 1 else "any"

    @property
    def _item_type(self) -> Json:
        items = self.input.schema.get("items")
        if isinstance(items, dict) and "type" in items:
            return items["type"]
        examples = items.get("enum") if isinstance(items, dict) else self.default or []
        return "string" if examples is not None and all(isinstance(one, str) for one in examples) else None

    @property
    def _default_text(self) -> str:
        if self.default is None:
            return ""
        if self.kind == "lines":
            return "\n".join(map(as_text, self.default))
        return dumps(self.default) if self.kind in ("choice", "switch") else pretty(self.default)

    def given(self, visit: Visit) -> dict[str, Json]:
        """Nothing if the default is to hold, so that a rerun follows a later edit of it. Raises Mistake."""
        is_blank = not self.text.strip()
        if is_blank and self.input.required:
            raise Mistake(visit.t("Choose one.") if self.kind == "choice" else visit.t("Fill this in."))
        may_be_empty = self.kind in ("text", "lines", "switch") and self.default is not None
        if self.text == self._default_text or (is_blank and not may_be_empty):
            return {}
        return {self.input.name: self._value(visit)}

    def _value(self, visit: Visit) -> Json:
        match self.kind:
            case "switch":
                return self.text == "true"
            case "choice":
                return self.choices.get(self.text, self.text)
            case "json":
                return read_json(visit, self.text)
            case "lines":
                with suppress(ValueError):
                    if isinstance(pasted := parse_json(self.text), list):
                        return pasted
                return [_scalar(visit, line.strip(), self._item_type) for line in self.text.split("\n") if line.strip()]
            case "any":
                return Typed(self.text, visit.project.root)
            case "text":
                return self.text
        return _scalar(visit, self.text.strip(), next(name for name in self.input.types if name != "null"))


def fields_of(inputs: Mapping[str, Input], sent: Mapping[str, str] | None = None) -> list[Field]:
    """An input that was added since the form was shown keeps its default."""
    return [Field(declared, (sent or {}).get(f"input.{name}")) for name, declared in inputs.items()]


def read_fields(visit: Visit, workflow: str, fields: list[Field]) -> dict[str, Json] | None:
    """The run's inputs. None if there are mistakes, each of which is then noted at its field."""
    inputs: dict[str, Json] = {}
    for field in fields:
        try:
            inputs |= field.given(visit)
        except Mistake as mistake:
            field.mistake = str(mistake)
    mistakes = visit.project.input_mistakes(workflow, inputs)
    for field in fields:
        if not field.mistake and (found := mistakes.get(field.input.name)):
            field.mistake = _in_plain_words(visit, found)
    return None if any(field.mistake for field in fields) else inputs


def read_json(visit: Visit, text: str) -> Json:
    """Raises Mistake."""
    try:
        return parse_json(text)
    except ValueError as error:
        if line := getattr(error.__context__, "lineno", None) or getattr(error, "lineno", None):
            advice = visit.t(
                "Line %(line)s is not valid JSON. Check its straight quotes, commas and brackets.", line=line
            )
            raise Mistake(advice) from None
        raise Mistake(visit.t("Not accepted: %(reason)s", reason=error)) from None


def _in_plain_words(visit: Visit, mistake: str) -> str:
    """The commonest are put in the visitor's language."""
    reason = re.sub(r'^the input "[^"]*" (is not valid: )?', "", mistake)
    if found := re.fullmatch(r"\S+ is less than the minimum of (\S+)", reason):
        return visit.t("This is too small: the least is %(least)s.", least=found[1])
    if found := re.fullmatch(r"\S+ is greater than the maximum of (\S+)", reason):
        return visit.t("This is too large: the most is %(most)s.", most=found[1])
    if found := re.fullmatch(r"reading (.+) is not permitted\. To allow it[^\n]*\n(.*)", reason, re.S):
        return (
            visit.t("The project may not read %(path)s. To allow it, add to orchestrator.yaml:", path=found[1])
            + f"\n{found[2]}"
        )
    return visit.t("Not accepted: %(reason)s", reason=reason)


def _scalar(visit: Visit, text: str, kind: str) -> Json:
    if kind == "string":
        return text
    if kind == "path":  # Windows copies one with quotes around it
        return text[1:-1] if re.fullmatch('".+"', text) else text
    digits = text.translate(_HALF_WIDTH)
    if re.fullmatch(r"[-+]?[0-9]{1,99}", digits):
        return int(digits)
    if kind == "integer":
        raise Mistake(visit.t("“%(typed)s” is not a whole number, such as 12.", typed=text[:_LONG]))
    if re.fullmatch(r"[-+]?[0-9]{0,99}\.?[0-9]{1,99}([eE][-+]?[0-9]{1,2})?", digits):
        return float(digits)
    raise Mistake(visit.t("“%(typed)s” is not a number, such as 12 or 0.5.", typed=text[:_LONG]))
