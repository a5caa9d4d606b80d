"""The mistakes in a template. Each has a code, so that a page can say it in its reader's language."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from jinja2 import TemplateSyntaxError

from ..errors import Place, Problem, nearest
from .sandbox import syntax_hint

_BLOCKS = ("if", "for", "macro", "call", "filter", "block", "with", "raw")
_TAGS = (*_BLOCKS, *(f"end{block}" for block in _BLOCKS), "else", "elif", "include", "set", "endset")
_TAG = re.compile(r"\{#.*?(?:#\}|\Z)|\{%[-+]?\s*(\w+)", re.DOTALL)
_OPENING = re.compile(r"\{\{|\{%")
_PLAIN = str.maketrans("“”‘’。、", "\"\"''.,")
_QUOTED = re.compile("""("[^"]*"|'[^']*')|[“”"]([^“”"]*)[“”"]|[‘’']([^‘’']*)[‘’']|.""")
_LONE_NAME = re.compile(r"""[^\w"'()\[\]+-]*+(\w+(?:\.\w+)*)[^\w"'()\[\]+-]*""")
# What looks like a tag in a template's plain text, and would reach the model as it is.
_FOREIGN = re.compile(
    r"\$\{(?P<workflow>[^{}\n]+)\}|[{｛]{2}(?P<blank>[^{}｛｝\n]+)[}｝]{1,2}|[{｛][%％](?P<logic>[^%％\n]+)[%％][}｝]"
    r"|(?:[{｛](?:[ \u200b][{｛])? ?|\b(?=\w+ ?[}｝]{2}))(?P<half>\w+) ?[}｝](?: ?[}｝])?"
)
_HINT = (
    "Every {{ needs its }} with one name between them, and every {% if %} or {% for %} its end. "
    "Put braces that are meant as text between {% raw %} and {% endraw %}."
)


@dataclass(frozen=True)
class Mistake(Problem):
    code: str = "other"
    name: str = ""  # the word that it is about
    fix: str = ""  # what to put in its place, where that is clear


def of_syntax(error: TemplateSyntaxError, source: str, place: Callable[[int, str], Place]) -> Mistake:
    """Jinja's error in the words of someone who edits prompts, and at its cause, which Jinja often notices late."""
    reason, line = error.message or "", error.lineno
    if block := re.search(r"end of template\..*needs to be closed is '(\w+)'|end of (raw) directive", reason):
        name = block[1] or block[2]
        at = place(_opened(source, name) or line, name)
        hint = f"Add {{% end{name} %}} where it ends."
        return Mistake(f"a {{% {name} %}} is never closed", hint, at, "unclosed_block", name)
    plain = reason.replace("end of print statement", "}}").replace("end of statement block", "%}")
    plain = plain.replace("expected token", "expected").replace("Jinja was", "It was")
    found = Mistake(plain, syntax_hint(reason) or _HINT, place(line, ""), "syntax")
    if tag := re.search(r"unknown tag '(\w+)'", reason):
        name, opened = tag[1], re.search(r"needs to be closed is '(\w+)'", reason)
        code, fix = ("stray_tag", "") if name in _TAGS else ("unknown_tag", nearest(name, _TAGS) or "")
        if name == "end" and opened and (ending := re.search(r"\{%-?\s*(end\b(?: +\w+)?)", place(line, "").text)):
            name, fix = ending[1], f"end{opened[1]}"
        return replace(found, place=place(line, name), code=code, name=name, fix=fix)
    if "end of comment" in reason:
        return replace(found, place=place(line, "{#"), code="unclosed_note")
    for at, closing, inside in _tags(place(line, ""), place):
        whole = at.text[at.column - 1 : at.column - 1 + at.width]
        if inside is None:
            word = re.match(r"\{\{ *([\w.]+)(?: *[}｝]+)?", whole)
            at = replace(at, width=word.end()) if word else replace(at, width=2)
            return replace(
                found, place=at, code="unclosed_tag", name=closing, fix=f"{{{{ {word[1]} }}}}" if word else ""
            )
        if not inside.strip():
            return replace(found, place=at, code="empty_tag", name=whole)
        if closing == "}}" and (lone := _LONE_NAME.fullmatch(inside)) and lone[1] != inside.strip():
            is_triple = "{" in inside and at.text.startswith("}", at.column - 1 + at.width)
            at = replace(at, width=at.width + is_triple)
            return replace(found, place=at, code="stray_marks", name=lone[1], fix=f"{{{{ {lone[1]} }}}}")
        if syntax_hint(reason) and (typed := _QUOTED.sub(_retyped, whole)) != whole:
            return replace(found, place=at, code="punctuation", name=reason.split("'")[1], fix=typed)
        if closing == "}}" and re.fullmatch(r" *\w+( +\w+)+ *", inside):
            return replace(found, place=at, code="spaced_name", name=inside.strip())
    return found


def lookalikes(text: str, line: int, place: Callable[[int, str], Place]) -> Iterator[tuple[str | None, Mistake]]:
    """What was meant as a tag, in text from `line` on. One with a word is a mistake only if that is a variable."""
    position = 0
    for found in _FOREIGN.finditer(text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        inside = found[found.lastgroup or 0].strip()
        fix = f"{{% {inside} %}}" if found["logic"] else f"{{{{ {inside} }}}}"
        hint = f"Write {fix}. To keep it as it is, put it between {{% raw %}} and {{% endraw %}}."
        code, fault = "full_width", "has full-width braces, so it is not filled in here"
        if found["half"]:
            code, fault = "half_braced", "is not filled in"
        elif found["workflow"]:
            code, fault = "workflow_syntax", "is workflow syntax, which is not filled in here"
            hint = hint.replace(f"{fix}.", f"{fix}, and pass it in the node's vars.")
        yield found["half"], Mistake(f"{found[0]} {fault}", hint, place(line, found[0]), code, found[0], fix)


def _retyped(piece: re.Match[str]) -> str:
    """With plain punctuation, but for what stands between quotes."""
    if piece.lastindex:
        return piece[1] or (f'"{piece[2]}"' if piece[2] is not None else f"'{piece[3]}'")
    return unicodedata.normalize("NFKC", piece[0].translate(_PLAIN))


def _opened(source: str, block: str) -> int:
    """The line of the last such block that has no end."""
    starts: list[int] = []
    for tag in _TAG.finditer(source):
        if tag[1] == block:
            starts.append(tag.start())
        elif tag[1] == f"end{block}" and starts:
            starts.pop()
    return source.count("\n", 0, starts[-1]) + 1 if starts else 0


def _tags(failed: Place, place: Callable[[int, str], Place]) -> Iterator[tuple[Place, str, str | None]]:
    """The tags of the line that failed, with their closings and insides; first an open one that runs into it."""
    before = (place(line, "") for line in range(failed.line - 1, 0, -1))
    if earlier := next((one for one in before if one.text.strip()), None):
        yield from (tag for tag in _tags_of(earlier) if tag[2] is None)
    yield from _tags_of(failed)


def _tags_of(line: Place) -> Iterator[tuple[Place, str, str | None]]:
    starts = [found.start() for found in _OPENING.finditer(line.text)]
    for start, limit in zip(starts, [*starts[1:], len(line.text)], strict=False):
        closing = "}}" if line.text[start + 1] == "{" else "%}"
        end = line.text.find(closing, start + 2, limit)
        at = replace(line, column=start + 1, width=(limit if end < 0 else end + 2) - start)
        yield at, closing, None if end < 0 else line.text[start + 2 : end]
