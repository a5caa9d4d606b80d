"""The text of an HTML page."""

import re
from collections.abc import Mapping
from html import unescape
from html.parser import HTMLParser

from .tables import markdown_table

_NESTED = 20  # deeper tables are left to the one around them, as each level copies all that it holds
_UNSEEN = ("script", "style", "template", "nav", "svg", "select")
_BLOCKS = ("p", "blockquote", "dl", "figure", "section", "article", "header", "footer", "hr", "title", "caption")
_LINES = ("br", "div", "dt", "dd", "figcaption", "summary", "address", "aside", "center", "main")
_WIDEST = 99  # columns that cells can span


def html_text(html: str) -> str:
    """All that a page says, without its scripts, styles and menus."""
    page = _Page()
    page.feed(html)
    if not page.cdata_elem:  # close() would take quadratic time over a tag that never ends
        page.handle_data(unescape(page.rawdata))
    return page.text()


class _Grid:
    """Where the cells of one table stand, when some span several columns or rows."""

    def __init__(self) -> None:
        self._row = self._free = self._opened = 0
        self._last_rows: dict[int, int] = {}  # by column, of the cells that reach down

    def next_row(self) -> None:
        self._row, self._free, self._opened = self._row + 1, 0, 0

    def next_cell(self, attributes: Mapping[str, str | None]) -> int:
        """How many columns on from the last cell it starts."""
        column, (columns, rows) = self._free, (_span(attributes.get(name)) for name in ("colspan", "rowspan"))
        while self._last_rows.get(column, -1) >= self._row:
            column += 1
        before, self._opened, self._free = self._opened, column + 1, column + min(columns, _WIDEST)
        if rows > 1:
            self._last_rows |= dict.fromkeys(range(column, min(self._free, _WIDEST)), self._row + rows - 1)
        return self._opened - before


def _span(written: str | None) -> int:
    return int(written) if written and re.fullmatch("[1-9][0-9]{0,4}", written) else 1


class _Page(HTMLParser):
    """Text gathers in `_parts`. An element that reshapes its content notes where it starts, and acts at its end."""

    def __init__(self) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._starts: dict[str, list[int]] = {tag: [] for tag in (*_UNSEEN, "pre", "table")}
        self._lists: list[int | None] = []  # the last number of each that is open, or None for bullets
        self._breaks = 0  # line ends that are due before more text
        self._marker = ""
        self._grids = [_Grid()]  # of the tables that are open, and one for stray cells

    def text(self) -> str:
        return re.sub("[\x1e\x1f]", " ", "".join(self._parts)).strip()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in self._starts:
            self._starts[tag].append(len(self._parts))
            if tag == "table":
                self._grids.append(_Grid())
        elif tag == "tr":
            self._grids[-1].next_row()
            self._parts.append("\x1e")
        elif tag in ("td", "th"):
            self._parts.append("\x1f" * self._grids[-1].next_cell(dict(attrs)))
        elif tag in ("ul", "ol"):
            start = dict(attrs).get("start") or ""
            self._lists.append(None if tag == "ul" else int(start) - 1 if re.fullmatch("[0-9]{1,9}", start) else 0)
        elif tag == "li":
            if (number := self._lists[-1] if self._lists else None) is not None:
                self._lists[-1] = number = number + 1
            self._marker = "  " * min(len(self._lists) - 1, 8) + ("- " if number is None else f"{number}. ")
        elif re.fullmatch("h[1-6]", tag):
            self._marker = "#" * int(tag[1]) + " "
        elif tag == "sup":  # or 10<sup>3</sup> would read as 103
            self.handle_data("^")
        self._break(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in ("ul", "ol") and self._lists:
            self._lists.pop()
        elif tag == "li" or re.fullmatch("h[1-6]", tag):
            self._marker = ""
        elif self._starts.get(tag):
            start = self._starts[tag].pop()
            if tag == "table":
                self._grids.pop()
            if len(self._starts[tag]) > _NESTED:
                return
            content = "".join(self._parts[start:])
            del self._parts[start:]
            if tag not in _UNSEEN and content.strip():
                self._breaks = 2
                self._add("```\n" + content.strip("\n") + "\n```" if tag == "pre" else _html_table(content))
        self._break(tag)

    def handle_data(self, data: str) -> None:
        if self._starts["pre"]:
            self._parts.append("\n" * self._breaks + data)
            self._breaks = 0
            return
        text = re.sub(r"[ \t-\r\x1e\x1f\xa0]+", " ", data)
        if self._breaks or not self._parts or self._parts[-1].endswith(" "):
            text = text.lstrip(" ")
        if text:
            self._add(text)

    def _add(self, text: str) -> None:
        if self._breaks and self._parts:
            self._parts[-1] = self._parts[-1].rstrip(" ")
        self._parts.append("\n" * self._breaks + self._marker + text)
        self._breaks, self._marker = 0, ""

    def _break(self, tag: str) -> None:
        if tag in _BLOCKS or re.fullmatch("h[1-6]|pre|table", tag) or (tag in ("ul", "ol") and not self._lists):
            self._breaks = 2
        elif tag in _LINES or tag == "li":
            self._breaks = min(self._breaks + 1, 2) if tag == "br" else max(self._breaks, 1)


def _html_table(content: str) -> str:
    """`content` has a record separator before each row and a unit separator before each cell."""
    caption, *rows = (row.split("\x1f") for row in content.split("\x1e"))
    if all(len(row) <= 2 for row in rows) or re.search(r"\n(#+ |```\n|\| --- )", content):  # it only lays out a page
        return "\n\n".join(filter(None, map(str.strip, re.split("[\x1e\x1f]", content))))
    return f"{' '.join(caption).strip()}\n\n{markdown_table([row[1:] for row in rows])}".strip()
