"""Markdown, as models write it. It brings in neither HTML nor images."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup, escape

_CHARACTERS = 100_000  # the rest of a longer text is shown as it is
_ELSEWHERE = re.compile(r"https?://|mailto:", re.I)
_BOLD = re.compile(r"\*\*(?!\s)([^*`\n]+)(?<![\s\\])\*\*(?!\*)")


def markdown(text: str) -> Markup:
    parser, environment = _parser(), dict[str, object]()
    tokens = parser.parse(text[:_CHARACTERS], environment)
    for token in tokens:
        if style := token.attrs.pop("style", None):  # a column's alignment, which the page's policy would refuse
            token.attrs["class"] = str(style).removeprefix("text-align:")
        for inner in token.children or ():
            if inner.type == "link_open" and not _ELSEWHERE.match(address := str(inner.attrs["href"])):
                inner.attrs = {"title": parser.normalizeLinkText(address)}  # a file's path is no page of this server
    html = Markup(parser.renderer.render(tokens, parser.options, environment))
    rest = Markup("<pre>{}</pre>").format(text[_CHARACTERS:]) if len(text) > _CHARACTERS else ""
    return Markup('<div class="prose">{}{}</div>').format(html, rest)


def code_spans(text: str) -> Markup:
    """A line of help, whose only markup is `code`."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def _parser() -> MarkdownIt:
    """An image becomes a link, since loading one would tell its host what a model chose to put in the address.

    A line such as `[1]: notes.md` stays text: as a link's definition it would vanish, also from what is approved.
    """
    parser = MarkdownIt("js-default", {"html": False, "breaks": True, "maxNesting": 20}).disable(["image", "reference"])
    parser.inline.ruler.before("emphasis", "unspaced_bold", _unspaced_bold)
    return parser


def _unspaced_bold(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space after bold text that ends in punctuation, and Chinese is written without."""
    found = _BOLD.match(state.src, state.pos, state.posMax)
    if silent or not found or state.delimiters or state.src.isascii():
        return False
    end, (state.pos, state.posMax) = state.posMax, found.span(1)
    state.push("strong_open", "strong", 1)
    state.md.inline.tokenize(state)
    state.push("strong_close", "strong", -1)
    state.pos, state.posMax = found.end(), end
    return True
