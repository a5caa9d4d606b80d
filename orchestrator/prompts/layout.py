"""What of a template's file is text: front matter, comments and the lines that hold only a tag are not."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ..errors import nearest

Token = tuple[int, str, str]  # line, kind and text, as Jinja's lexer gives them

_BLOCK = re.compile(r"\s*?---[ \t]*\n(?P<keys>.*?)(?:(?P<end>^---[ \t]*(?:\n|\Z))|\Z)", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"^ *(\w+) *[:：]", re.MULTILINE)
_PADDED_TAG = re.compile(r"^([ \t]*+\{%(?:(?!%\}).)*+%\})[ \t]++$", re.MULTILINE)
_KEYS = ("description", "system", "variables")


def front_matter(text: str) -> re.Match[str] | None:
    """The settings at the top, unless the first `---` is a horizontal rule or opens the front matter of a page."""
    if not (block := _BLOCK.match(text)):
        return None
    written = re.sub(r"(?m)^\s*#.*", "", block["keys"]).strip("\n")
    if not (first := _KEY.match(written)):
        return None if block["keys"].strip() or not block["end"] else block
    keys = _KEY.findall(written) if block["end"] else [first[1]]
    is_settings = block["end"] and first[1].isascii() and first[1].islower() and "{{" not in written
    return block if is_settings or any(nearest(key, _KEYS) for key in keys) else None


def without_padding(text: str) -> str:
    """Spaces after a tag that is alone on its line cannot be seen, and would have Jinja keep the line."""
    return _PADDED_TAG.sub(r"\1", text)


def tidy(tokens: Iterable[Token]) -> Iterator[Token]:
    """The tokens with no trace of comments, and no empty lines at either end, so that neither changes a prompt."""
    runs = [(is_text, list(run)) for is_text, run in groupby(_with_line_ends(tokens), _is_text)]
    for position, (is_text, run) in enumerate(runs):
        if not is_text:
            yield from run
            continue
        text = "".join(piece if kind == "data" else "\0" for _, kind, piece in run)
        after = r"\s|\Z" if position == len(runs) - 1 else r"\s"
        text = re.sub(rf"(?<![ \t])[ \t]*\0++(?={after})", "", text).replace("\0", "")
        if position == 0:
            text = re.sub(r"\A\s*\n", "", text)
        if position == len(runs) - 1:
            words = len(text.rstrip())
            text = text[:words] + text[words:].partition("\n")[0]
        if text:
            yield run[0][0], "data", text


def _is_text(token: Token) -> bool:
    return token[1] == "data" or token[1].startswith("comment")


def _with_line_ends(tokens: Iterable[Token]) -> Iterator[Token]:
    """Jinja drops the line end after every tag. Put it back where the line shows something, or lines would run on."""
    shows, previous = False, ""
    for line, kind, text in tokens:
        yield line, kind, text
        if kind == "data":
            shows = bool(text.rpartition("\n")[2].strip()) or (shows and "\n" not in text)
        elif kind == "variable_begin" or (previous == "block_begin" and text == "include"):
            shows = True
        elif previous == "block_begin" and text in ("endmacro", "endset"):  # what they hold is shown elsewhere
            shows = False
        elif kind in ("block_end", "comment_end", "raw_end") and text.endswith("\n"):
            if shows and not text.rstrip().endswith(("-%}", "-#}")):
                yield line, "data", "\n"
            shows = False
        previous = previous if kind == "whitespace" else kind
