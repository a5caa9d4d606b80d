"""A question as the inbox shows it: its content in parts, each of which can be edited by itself."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ...journal.history import Question
from ...values import Json
from ..posted import lines
from ..rendering import pretty
from ..visit import Visit
from .run_form import Mistake, read_json

_SHOWN = 20_000  # characters of one question, until the person asks for all
_PARTS = 50
_PATCH = re.compile(r"^(@@ -\d|diff --git )", re.M)
_TOOL_CALL = re.compile(r"May the agent call (\S+) with these arguments\?(.*)", re.S)


@dataclass
class Part:
    name: str | None  # its key, if the content is an object
    value: Json
    text: str
    mistake: str = ""


@dataclass
class Card:
    question: Question
    comment: str = ""
    is_whole: bool = False
    is_edited: bool = False

    @cached_property
    def parts(self) -> list[Part]:
        content = self.question.content
        if isinstance(content, dict) and 0 < len(content) <= _PARTS:
            return [Part(name, value, lines(pretty(value))) for name, value in content.items()]
        return [] if content is None else [Part(None, content, lines(pretty(content)))]

    @property
    def room(self) -> int | None:
        """How much of each part is shown; None for all of it."""
        fits = self.is_whole or sum(len(part.text) for part in self.parts) <= _SHOWN
        return None if fits else _SHOWN // len(self.parts)

    @property
    def tool_call(self) -> re.Match[str] | None:
        """The tool's name and the rest of the message, for translating it."""
        return _TOOL_CALL.fullmatch(self.question.message)

    @property
    def is_prose(self) -> bool:
        """Only a lone text is Markdown: not a tool's arguments, nor a patch, which would lose its signs."""
        content = self.question.content
        return self.question.editable and isinstance(content, str) and not _PATCH.search(content.partition("```")[0])

    def edited(self, visit: Visit, sent: Mapping[str, str]) -> Json:
        """The content with what was typed. It counts only if no part has a mistake afterwards."""
        for position, part in enumerate(self.parts):
            if (typed := sent.get(f"part.{position}", part.text)) != part.text:
                part.text = typed
                try:
                    part.value = _read(visit, part)
                except Mistake as mistake:
                    part.mistake = str(mistake)
        if self.parts and self.parts[0].name is not None:
            return {part.name: part.value for part in self.parts}
        return self.parts[0].value if self.parts else None


def _read(visit: Visit, part: Part) -> Json:
    if part.name is None and not part.text.strip():
        raise Mistake(visit.t("The text is empty. Write something, or reject it."))
    return part.text if isinstance(part.value, str) else read_json(visit, part.text)
