"""The text of a .docx file."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import TYPE_CHECKING

from .tables import markdown_table

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Tracked deletions, settings, phonetic guides, and the second copy that Word keeps of each text box.
_NOT_TEXT = ("del", "moveFrom", "pPr", "rPr", "rt", "Fallback")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_MOST_COLUMNS = 63  # Word's own limit


def word_text(data: bytes) -> str:
    return _Word(data).text()


class _Word:
    """Walks the XML, as python-docx's own text leaves out tracked insertions, form fields, text boxes and notes."""

    def __init__(self, data: bytes) -> None:
        from docx import Document

        self._document = Document(BytesIO(data))
        self._styles = {style.get(f"{_W}styleId"): style for style in self._document.styles.element}

    def text(self) -> str:
        from docx.oxml.parser import parse_xml

        blocks = list(self._blocks(self._document.element.body))
        for link in self._document.part.rels.values():
            if link.reltype.endswith(("/footnotes", "/endnotes")):
                for note in parse_xml(link.target_part.blob):
                    if said := " ".join(self._blocks(note)):
                        blocks.append(f"{_note_mark(note)}: {said}")
        return "\n\n".join(blocks)

    def _blocks(self, parent: "Element") -> Iterator[str]:
        for block in _nearest(parent, "p", "tbl"):
            if _tag(block) == "tbl":
                yield from filter(None, [markdown_table([list(self._cells(row)) for row in _nearest(block, "tr")])])
            elif text := self._inline(block).strip():
                yield self._marker(block) + text

    def _cells(self, row: "Element") -> Iterator[str]:
        """A text for each column, also where the row starts late or a cell spans several."""
        yield from [""] * min(int(_setting(row, "trPr", "gridBefore") or 0), _MOST_COLUMNS)
        for cell in _nearest(row, "tc"):
            yield " ".join(map(self._inline, _nearest(cell, "p")))
            yield from [""] * (min(int(_setting(cell, "tcPr", "gridSpan") or 1), _MOST_COLUMNS) - 1)

    def _inline(self, parent: "Element") -> str:
        parts = []
        for child in _nearest(parent, "t", "txbxContent", "footnoteReference", "endnoteReference", *_CHARACTERS):
            if (tag := _tag(child)) == "txbxContent":
                parts.append("\n".join(["", *self._blocks(child), ""]))
            else:
                parts.append(_note_mark(child) if "note" in tag else _CHARACTERS.get(tag, child.text or ""))
        return "".join(parts)

    def _marker(self, paragraph: "Element") -> str:
        """What starts a heading or an item of a list, by the paragraph's settings and the styles that it inherits."""
        chain, style = [paragraph], self._styles.get(_setting(paragraph, "pPr", "pStyle") or "")
        while style is not None and style not in chain:
            chain.append(style)
            style = self._styles.get(_setting(style, "basedOn") or "")
        for source in chain:
            if named := re.fullmatch(r"heading ([1-9])|title", _setting(source, "name") or "", re.IGNORECASE):
                return "#" * min(int(named[1] or 1), 6) + " "
            if level := _setting(source, "pPr", "outlineLvl"):
                if level == "9":  # body text
                    break
                return "#" * min(int(level) + 1, 6) + " "
        for source in chain:
            if number := _setting(source, "pPr", "numPr", "numId"):
                depth = min(int(_setting(source, "pPr", "numPr", "ilvl") or 0), 8)
                return "" if number == "0" else "  " * depth + "- "
        return ""


def _tag(element: "Element") -> str:
    return str(element.tag).rpartition("}")[2]


def _nearest(parent: "Element", *tags: str) -> Iterator["Element"]:
    for child in parent:
        if _tag(child) in tags:
            yield child
        elif _tag(child) not in _NOT_TEXT:
            yield from _nearest(child, *tags)


def _setting(element: "Element", *path: str) -> str | None:
    found = element.find("/".join(_W + step for step in path))
    return None if found is None else found.get(f"{_W}val")


def _note_mark(element: "Element") -> str:
    return f"[^{'e' if _tag(element).startswith('end') else ''}{element.get(f'{_W}id')}]"
