"""Finding the mistakes in an unsaved text, and filling it in. This runs in the checker's process."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import TypedDict

from ..errors import NodeError, Place, Problem, nearest, suggest
from ..prompts.folder import FOLDER
from ..prompts.mistakes import Mistake
from ..prompts.templates import Template, Templates, half_braced, unpassed
from ..sources import Sources
from ..values import Json
from . import fields
from .shapes import Draft, Finding, Prompt, finding

_MOST_FINDINGS, _SHOWN_CHARACTERS = 30, 100_000
_FAULT = re.compile(rf"{FOLDER}/(?P<name>.*?)(?::(?P<line>\d+))?: (?P<message>.*)", re.DOTALL)
_CODES = {
    "unknown_field": r'there is no field "(?P<name>[^"]*)"\.(?: Did you mean "(?P<fix>[^"]*)")?',
    "no_fields": r'the value is [\w ]+, so it has no field "(?P<name>[^"]*)"',
    "unknown_variable": r'"(?P<name>[^"]*)" is not defined',
    "no_template": r'there is no template "(?P<name>[^"]*)"',
    "endless": "it includes or calls itself without end",
    "too_much": ".*over the limit of",
    "unsafe": ".*is unsafe",
}


class Giver(TypedDict):
    """A node that uses the template."""

    node: str
    template: str
    passed: list[str] | None
    asks_model: bool
    sends_system: bool
    examples: list[dict[str, Json]]


class Asked(TypedDict):
    name: str
    saved: str
    draft: Draft | str  # a whole text is taken as it is
    givers: list[Giver]  # the first example of the first is the one to show


class Answer(TypedDict):
    text: str
    findings: list[Finding]
    prompt: Prompt | None
    helps: dict[str, str]  # of every variable that it uses or explains


class Check:
    def __init__(self, root: Path, filters: Iterable[tuple[str, Callable[..., Json]]], asked: Asked) -> None:
        draft, filters = asked["draft"], list(filters)
        self._name, self._givers = asked["name"], asked["givers"]
        self._text = draft if isinstance(draft, str) else fields.compose(asked["saved"], draft)
        self._templates, saved = (
            Templates(Sources(root, {f"{FOLDER}/{self._name}": text}), filters) for text in (self._text, asked["saved"])
        )
        entries = {self._name, *(giver["template"] for giver in self._givers)}
        self._used_before = {name for entry in entries for template in saved.family(entry) for name in template.needs}
        self._explained = {name for one in saved.family(self._name) for name in one.front.variables or ()}
        self._listed = list(saved.describe(self._name)["variables"])  # in an order that typing does not change
        self._is_restored = isinstance(draft, str)
        self._family = self._templates.family(self._name)
        self._prompt: Prompt | None = None

    def answer(self) -> Answer:
        found = [self._of(problem) for template in self._family for problem in template.problems]
        if all(template.body and template.system for template in self._family):
            found += [one for giver in self._givers for one in self._against(giver)]
            found += self._by_itself()
        if not any(one["blocks"] for one in found):
            found += [one for giver in self._givers for one in self._filled_in(giver)]
        if any(one["blocks"] for one in found):  # a variable may be missing only for that mistake
            found = [one for one in found if one["code"] != "unused"]
        once = {(one["code"], one["name"], one["template"], one["line"]): one for one in reversed(found)}
        ordered = sorted(
            once.values(), key=lambda one: (not one["blocks"], one["field"] != "system", one["line"], one["start"])
        )
        described = self._templates.describe(self._name)["variables"]
        related = [*self._family, *(self._templates.find(giver["template"]) for giver in self._givers)]
        helps = {name: text for one in related[::-1] for name, text in (one.front.variables or {}).items() if text}
        known = [name for name in self._listed if name in described or name in self._given or not self._given]
        known += self._family[0].front.variables or ()
        return Answer(
            text=self._text,
            findings=ordered[:_MOST_FINDINGS],
            prompt=self._prompt,
            helps={name: helps.get(name, "") for name in (*known, *self._given)},
        )

    @property
    def _given(self) -> list[str]:
        """By every node of which that is known."""
        lists = [_passed(giver) for giver in self._givers if giver["passed"] is not None or giver["examples"]]
        return [name for name in (lists[0] if lists else ()) if all(name in other for other in lists)]

    def _by_itself(self) -> Iterator[Finding]:
        is_part = self._givers and all(giver["template"] != self._name for giver in self._givers)
        if not (is_part or fields.split(self._text)["body"].strip()):
            yield finding("empty", "the text is empty.")
        known = self._used_before | self._explained
        for name, place in () if self._givers else unpassed(self._family, known):
            message = f'"{name}" is new, so whatever uses this template has to give it.'
            yield self._at(place, "new_variable", message, name=name, fix=_meant(name, known), blocks=False)

    def _against(self, giver: Giver) -> Iterator[Finding]:
        """By the names that the node gives. Where nothing shows them, they are those that the saved text knows."""
        family, node = self._templates.family(giver["template"]), giver["node"]
        is_known = giver["passed"] is not None or bool(giver["examples"])
        passed = _passed(giver) if is_known else self._used_before | self._explained
        used = {name for template in family for name in template.needs}
        for name, place in unpassed(family, passed):
            if any(name in template.looped and place.file == template.file for template in family):
                message = f'"{name}" exists only between its {{% for %}} and {{% endfor %}}.'
                yield self._at(place, "outside_loop", message, name=name)
            elif giver["passed"] is not None or name not in self._used_before:
                message = f'"{name}" is not passed by node "{node}". {suggest(name, passed, "It passes")}'
                code, blocks = (
                    "unknown_variable" if is_known else "unchecked_variable",
                    is_known or not self._is_restored,
                )
                yield self._at(place, code, message, name=name, fix=_meant(name, passed), node=node, blocks=blocks)
        mended, unfilled = {*passed} - used, list(half_braced(family, passed))
        for name, mistake in (pair for template in family for pair in template.half_braced.items()):
            if name in passed:
                yield self._of(mistake, blocks=mistake in unfilled)
        for name, place in self._family[0].needs.items():
            if name not in passed and (meant := nearest(name, mended) or ""):
                mended.discard(meant)
                if name in self._family[0].optional:
                    message = f'"{name}" is never given, so its default is always used. Did you mean "{meant}"?'
                    yield self._at(place, "never_given", message, name=name, fix=meant, node=node, blocks=False)
        if self._family[0].front.system and not any(map(self._sends_system, self._givers)):
            yield finding("system_unused", "its system message is never sent.", node=node, blocks=False)
        for name in sorted(mended & self._used_before):
            yield finding("unused", f'"{name}" is no longer used.', name=name, node=node, blocks=False)

    def _sends_system(self, giver: Giver) -> bool:
        return giver["sends_system"] and giver["template"] == self._name

    def _filled_in(self, giver: Giver) -> Iterator[Finding]:
        """By the values that it has given."""
        for variables in giver["examples"]:
            try:
                rendered = self._templates.render(giver["template"], variables)
            except NodeError as error:
                yield self._fault(str(error), giver)
                return
            if giver is self._givers[0] and variables is giver["examples"][0]:
                whole = rendered.system * giver["sends_system"], rendered.text
                system, text = (part[:_SHOWN_CHARACTERS] for part in whole)
                self._prompt = Prompt(system=system, text=text, is_cut=(system, text) != whole)
            if giver["asks_model"] and not rendered.text.strip():
                yield finding("empty", "the prompt is empty.", node=giver["node"])

    def _fault(self, error: str, giver: Giver) -> Finding:
        fault = _FAULT.match(error)
        assert fault
        message = fault["message"]
        matches = ((code, re.match(pattern, message)) for code, pattern in _CODES.items())
        code, words = next(((code, found.groupdict("")) for code, found in matches if found), ("fault", {}))
        template, name = self._templates.find(fault["name"]), words.get("name", "")
        place = template.place(int(fault["line"]), name) if fault["line"] else Place(template.file)
        if code == "unknown_variable" and name in (giver["passed"] or ()):
            message = f'"{name}" is newer than the recorded run, which has no value for it.'
            return self._at(place, "no_example", message, name=name, node=giver["node"], blocks=False)
        return self._at(place, code, message, node=giver["node"], **words)

    def _of(self, problem: Problem, *, blocks: bool = True) -> Finding:
        mistake = problem if isinstance(problem, Mistake) else Mistake(problem.message, code="settings")
        message, fix = f"{problem.message}. {problem.hint}".strip(), mistake.fix
        if mistake.code == "spaced_name" and (meant := nearest(mistake.name.replace(" ", "_"), self._given)):
            fix = f"{{{{ {meant} }}}}"
        return self._at(problem.place or Place(""), mistake.code, message, name=mistake.name, fix=fix, blocks=blocks)

    def _at(self, place: Place, code: str, message: str, **known: Json) -> Finding:
        """A finding at a place of the file, as a place in one of the fields."""
        found, own = finding(code, message, **known), self._family[0]
        if place.file != own.file:
            found.update({"template": place.file.removeprefix(f"{FOLDER}/"), "line": place.line, "fix": ""})
        elif place.line:
            settings = fields.settings_of(self._text)
            skipped, start = settings[0][0].count("\n") if settings else 0, place.column - 1
            span = place.text[start : start + place.width]
            if place.line > skipped:
                found.update({"field": "body", "line": place.line - skipped})
            else:
                line, start, span = _in_system(own, place, span)
                found.update({"field": "system", "line": line})
            found.update({"start": start, "end": start + len(span)})
            if not span or (code in _CODES and span != found["name"]):
                found["fix"] = ""
        return found


def _passed(giver: Giver) -> Collection[str]:
    return giver["passed"] if giver["passed"] is not None else {name: 0 for one in giver["examples"] for name in one}


def _meant(name: str, known: Collection[str]) -> str:
    return nearest(unicodedata.normalize("NFKC", name), known) or ""


def _in_system(template: Template, place: Place, span: str) -> tuple[int, int, str]:
    """YAML indents, quotes and folds the system message, so a place in it is found by its text."""
    lines = list(enumerate((template.front.system or "").split("\n"), 1))
    for number, line in lines:
        if line.strip() and 0 <= (indent := place.text.rfind(line)) < place.column and span in line:
            return number, place.column - 1 - indent, span
    in_tag = re.compile(rf"\{{[{{%][^}}]*?(?<!\w)({re.escape(span)})(?!\w)")
    for number, line in lines:
        if found := in_tag.search(line):
            return number, found.start(1), span
    return next(((number, line.find(span), span) for number, line in lines if span in line), (1, 0, ""))
