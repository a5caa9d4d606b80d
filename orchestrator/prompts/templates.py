"""The Markdown templates in `prompt_templates/`: reading, checking and rendering them."""

import posixpath
import re
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from traceback import walk_tb

from jinja2 import Template as Compiled
from jinja2 import TemplateNotFound, TemplateSyntaxError, meta, nodes
from jinja2.lexer import TokenStream
from jinja2.parser import Parser

from ..document import Document
from ..errors import InvalidProject, NodeError, Place, Problem, message_and_hint, nearest, suggest
from ..sources import Sources
from ..validation import Strict, read_model
from ..values import Json, digest
from . import layout
from .bounds import joined, weighed
from .folder import FOLDER, is_template, template_names
from .mistakes import Mistake, lookalikes, of_syntax
from .sandbox import Sandbox, evaluating

_LINKS = (nodes.Include, nodes.Extends, nodes.Import, nodes.FromImport)
_touched: ContextVar[dict[str, str]] = ContextVar("touched")


class FrontMatter(Strict):
    description: str | None = None
    system: str | None = None
    variables: dict[str, str | None] | None = None


@dataclass
class Template:
    """One file, filled in as it is read."""

    name: str
    lines: list[str]
    front: FrontMatter = field(default_factory=FrontMatter)
    fingerprint: str = ""  # of the parsed text, so comments and help do not count
    body: Compiled | None = None
    system: Compiled | None = None
    needs: dict[str, Place] = field(default_factory=dict)
    optional: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)
    looped: set[str] = field(default_factory=set)  # the names that its loops give to their items
    half_braced: dict[str, Mistake] = field(default_factory=dict)  # words written as {word}
    includes: dict[str, Place] = field(default_factory=dict)
    includes_any: bool = False  # by a name that it works out
    problems: list[Problem] = field(default_factory=list)

    @property
    def file(self) -> str:
        return f"{FOLDER}/{self.name}"

    def place(self, line: int, word: str = "") -> Place:
        text = self.lines[min(line, len(self.lines)) - 1]
        in_tag = re.search(rf"\{{[{{%][^}}]{{0,200}}?(?<!\w)({re.escape(word)})(?!\w)", text) if word else None
        column = in_tag.start(1) if in_tag else max(0, text.find(word))
        return Place(self.file, line, column + 1, len(word) or len(text), text)


@dataclass(frozen=True)
class Rendered:
    system: str
    text: str
    fingerprints: Mapping[str, str]  # of every template that went into it


class Templates(Sandbox):
    """The templates of one run. Each is read once, so an edit during the run changes nothing in it."""

    def __init__(self, sources: Sources, filters: Iterable[tuple[str, Callable[..., Json]]] = ()) -> None:
        super().__init__(filters)
        self._sources = sources
        self._read: dict[str, Template] = {}
        self._lock = threading.Lock()

    def find(self, name: str) -> Template:
        """Raises NodeError if there is no such file."""
        with self._lock:
            if name not in self._read:
                path = posixpath.normpath(name.replace("\\", "/"))
                if not (is_template(self._sources.root, path) and self._sources.exists(f"{FOLDER}/{path}")):
                    hint = suggest(name, template_names(self._sources.root), "The templates are")
                    raise NodeError(f'there is no template "{name}" in {FOLDER}/. {hint}')
                self._read[name] = self._parse_file(path)
            return self._read[name]

    def family(self, name: str) -> list[Template]:
        """A template and all that it includes by a fixed name."""
        found = {name: self.find(name)}
        for template in (queue := [found[name]]):
            for included, place in template.includes.items():
                try:
                    if included not in found:
                        found[included] = self.find(included)
                        queue.append(found[included])
                except NodeError as error:
                    meant = nearest(included, template_names(self._sources.root)) or ""
                    template.problems.append(Mistake(*message_and_hint(error), place, "no_template", included, meant))
        return queue

    def describe(self, name: str) -> dict[str, Json]:
        """Its description, its variables with their help, and those that it cannot do without."""
        family = self.family(name)
        own = {word for template in family for word in template.sets} | {"loop"}
        optional = {word for template in family for word in template.optional}
        used = [word for template in family for word in template.needs if word not in own]
        helps = {word: text for one in reversed(family) for word, text in (one.front.variables or {}).items()}
        variables = {word: helps.get(word) or "" for word in used}
        required = [word for word in variables if word not in optional]
        return {"description": family[0].front.description or "", "variables": variables, "required": required}

    def render(self, name: str, variables: Mapping[str, Json]) -> Rendered:
        touched: dict[str, str] = {}
        template = self.find(name)
        token = _touched.set(touched)
        try:
            with evaluating(weighs=True):
                text = joined(self.get_template(name).generate(variables))
                system = joined(template.system.generate(variables)) if template.system else ""
        except NodeError as error:
            frames = walk_tb((error.__cause__ or error).__traceback__)
            places = [f"{frame.f_code.co_filename}:{line}" for frame, line in frames]
            place = next((place for place in reversed(places) if place.startswith(FOLDER)), template.file)
            raise NodeError(f"{place}: {error}") from None
        finally:
            _touched.reset(token)
        return Rendered(system, text, touched)

    def _load_template(self, name: str, globals: object) -> Compiled:
        """Jinja's one way to a template by name, for includes too."""
        weighed(None)  # a look at the clock, since includes can double like loops
        try:
            template = self.find(name)
        except NodeError as error:
            _touched.get()[name] = ""
            raise TemplateNotFound(name, str(error)) from None
        if template.problems or template.body is None:
            raise NodeError(str(InvalidProject(template.problems)))
        _touched.get()[name] = template.fingerprint
        return template.body

    def _parse_file(self, name: str) -> Template:
        text = self._sources.read(f"{FOLDER}/{name}")
        template = Template(name, text.split("\n"))
        system_line = skipped = 0
        if found := layout.front_matter(text):
            system_line = self._read_front(template, found)
            skipped, text = found[0].count("\n"), text[found.end() :]
        body, template.body = self._parse_part(template, text, skipped)
        system, template.system = self._parse_part(template, template.front.system or "", system_line)
        template.fingerprint = digest([body, system])
        return template

    def _read_front(self, template: Template, found: re.Match[str]) -> int:
        """Returns how many lines stand before the text of the system prompt."""
        before = found.string.count("\n", 0, found.start("keys"))
        if not found["end"]:
            hint = "Add a line of --- between the settings and the text."
            template.problems.append(Problem("these settings are never closed", hint, template.place(before)))
            return 0
        try:
            document = Document(template.file, "\n" * before + found["keys"], allows_jinja=True)
        except InvalidProject as error:
            template.problems += error.problems
            return 0
        template.front = read_model(FrontMatter, document.value or {}, document) or template.front
        template.problems += document.problems
        place = document.place(["system"])
        return place.line if place.text[place.column - 1 :].startswith(("|", ">")) else place.line - 1

    def _parse_part(self, template: Template, text: str, skipped: int) -> tuple[Json, Compiled | None]:
        """The outline and the compiled form of a body or system prompt that starts after `skipped` lines."""
        text = layout.without_padding(text)
        source = "{#" + "\n" * skipped + "+#}" + text  # a comment keeps the line numbers of the file
        try:
            tokens = list(self.lex(source))
            self._note_foreign_syntax(template, tokens)
            parser = Parser(self, "")
            parser.stream = TokenStream(self.lexer.wrap(layout.tidy(tokens)), None, None)
            tree = parser.parse()
            outline = _outline(tree)
            for use, message, hint in self.unknown_filters(tree):
                known = self.filters if isinstance(use, nodes.Filter) else self.tests
                meant = nearest(use.name, (name for name in known if name[0].isalpha())) or ""
                place = template.place(use.lineno, use.name)
                template.problems.append(Mistake(message, hint, place, "unknown_filter", use.name, meant))
                use.name = "string"  # both a filter and a test, so that the checks can go on
            self._note_names(template, tree)
            code = self.compile(self.guarded(tree), template.name, template.file)
        except TemplateSyntaxError as error:
            template.problems.append(of_syntax(error, source, template.place))
            return None, None
        except (RecursionError, SyntaxError, ValueError):
            template.problems.append(
                Mistake("this is too long or nested too deeply", "Simplify it.", Place(template.file), "too_much")
            )
            return None, None
        return outline, Compiled.from_code(self, code, self.make_globals(None))

    def _note_foreign_syntax(self, template: Template, tokens: list[layout.Token]) -> None:
        raw = False
        for line, kind, text in tokens:
            raw = kind == "raw_begin" or (raw and kind != "raw_end")
            for word, mistake in lookalikes(text, line, template.place) if kind == "data" and not raw else ():
                if word:
                    template.half_braced.setdefault(word, mistake)
                else:
                    template.problems.append(mistake)

    def _note_names(self, template: Template, tree: nodes.Template) -> None:
        free, local = meta.find_undeclared_variables(tree), set()
        for loop in tree.find_all(nodes.For):
            names = nodes.Template([loop.target, *loop.body]).find_all(nodes.Name)
            own = {name.name for name in nodes.Template([loop.target]).find_all(nodes.Name)}
            template.looped |= own
            if not any(loop.find_all((nodes.Block, *_LINKS))):  # these would see them too
                local |= {id(name) for name in names if name.name in own}
        for name in (name for name in tree.find_all(nodes.Name) if id(name) not in local):
            if name.ctx != "load":
                template.sets.add(name.name)
            elif name.name in free and name.name not in template.needs:
                template.needs[name.name] = template.place(name.lineno, name.name)
        for use in (*tree.find_all(nodes.Test), *tree.find_all(nodes.Filter)):
            if use.name in ("defined", "undefined", "default", "d") and isinstance(use.node, nodes.Name):
                template.optional.add(use.node.name)
        for link in tree.find_all(_LINKS):
            target = getattr(link, "template", None)
            if isinstance(target, nodes.Const) and not getattr(link, "ignore_missing", False):
                template.includes[str(target.value)] = template.place(link.lineno, str(target.value))
            else:
                template.includes_any = True


def unpassed(family: Sequence[Template], passed: Collection[str]) -> Iterator[tuple[str, Place]]:
    """The variables that these templates cannot do without, and that are not among those passed."""
    supplied = {name for template in family for name in (*template.sets, *template.optional)} | {"loop", *passed}
    return ((name, place) for template in family for name, place in template.needs.items() if name not in supplied)


def half_braced(family: Sequence[Template], passed: Collection[str]) -> Iterator[Mistake]:
    """The variables that are passed, but written only as {name}."""
    unused = set(passed) - {name for template in family for name in template.needs}
    return (mistake for template in family for name, mistake in template.half_braced.items() if name in unused)


def _outline(node: object) -> Json:
    """A parsed template as JSON."""
    if isinstance(node, nodes.Node):
        return [type(node).__name__, *(_outline(value) for _, value in node.iter_fields())]
    return [_outline(item) for item in node] if isinstance(node, list) else repr(node)
