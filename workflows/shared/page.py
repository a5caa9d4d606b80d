"""Laying out a Markdown page whose structure no file name or model reply can change."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from orchestrator import Context, NodeError

_PROJECT = Path(__file__).parents[2]
_MARKUP = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|#$")
_CODE_OR_EMPHASIS = re.compile(r"(?<!`)`[^`]+`(?!`)|(?P<stars>\*\*|(?<![\w*])\*(?!\s))(?P<words>[^*`]+)(?P=stars)")
_TABLE_ROW = re.compile(r"\s*\|(.*)\|\s*")
_LINE = re.compile(r"(?P<indent>\s*)(?:(?P<heading>#{1,6})\s+|(?P<marker>[-*+•]|[0-9]{1,9}[.)])\s+)?(?P<words>.*)")
_ECHO = re.compile(r"^</?(?:note|summary|review|material)>$", re.MULTILINE)  # of the tags around a prompt's material
_DECORATION = re.compile(rf"[-=*_ ]+|(?:`{{3,}}|~{{3,}})\w*|{_ECHO.pattern}")  # also rules and code fences


def lay_out(
    ctx: Context,
    template: str,
    path: str,
    title: str,
    body: str,
    sources: list[dict[str, str]],
    summaries: list[str] | None = None,
    caveat: str = "",
) -> dict[str, str]:
    """The page to write at `path`. A source is a file or a feed's entry, and gets one link for all of its parts."""
    if summaries and not any(summaries):
        raise NodeError(
            "the model gave no usable summary, so no page was written. See why: orchestrator show latest 'summaries[0]'"
            "\nThen mend that, and start a new run."
        )
    files = [(_PROJECT / source["path"]).absolute() for source in sources if "path" in source]
    top = os.path.commonpath([file.parent for file in files]) if files else ""
    folder = (_PROJECT / path).parent.resolve()
    by_link: dict[str, list[dict[str, str]]] = {}
    for source, summary in zip(sources, summaries or [""] * len(sources), strict=True):
        # The text of a PDF has no headings. What looks like one is a comment in a listing.
        heading = "" if source.get("path", "").lower().endswith(".pdf") else source.get("heading", "")
        part = {"heading": escaped(heading), "summary": _inline(_ECHO.sub("", summary))}
        by_link.setdefault(_link(source, top, folder), []).append(part)
    listed = [
        {"link": link, "summary": " ".join(part["summary"] for part in parts), "parts": parts}
        for link, parts in by_link.items()
    ]
    variables = {"title": _inline(title), "body": _blocks(body), "caveat": _inline(caveat), "sources": listed}
    return {"path": path, "text": ctx.render(template, variables)["text"].strip() + "\n"}


def _link(source: dict[str, str], top: str, folder: Path) -> str:
    if "path" in source:
        file = (_PROJECT / source["path"]).absolute()
        return f"[{escaped(file.relative_to(top).as_posix())}]({_address(file, folder)})"
    title, address = escaped(source["title"]), quote(source["link"], safe="%/:?#@!$&+,;=")
    return f"[{title}]({address})" if address.lower().startswith(("http://", "https://")) else title


def _address(file: Path, folder: Path) -> str:
    """Relative where there is a way, since many viewers refuse file: links."""
    if file.drive != folder.drive:
        return file.as_uri()
    return quote(Path(os.path.relpath(file, folder)).as_posix())


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text))


def _inline(text: str) -> str:
    """One line that keeps emphasis and code. Links, images and HTML become text, so the page fetches nothing."""
    text, shown, end = " ".join(text.split()), [], 0
    for found in _CODE_OR_EMPHASIS.finditer(text):
        stars = found["stars"]
        shown += [escaped(text[end : found.start()]), stars + escaped(found["words"]) + stars if stars else found[0]]
        end = found.end()
    return "".join(shown) + escaped(text[end:])


def _blocks(text: str) -> str:
    """Paragraphs, lists, and headings below the page's title. A table becomes a list of its rows."""
    lines = []
    for line in text.strip().splitlines():
        if row := _TABLE_ROW.fullmatch(line):
            if not row[1].strip("-:| "):
                continue
            line = "- " + " · ".join(cell.strip() for cell in row[1].split("|"))
        found = _LINE.fullmatch("" if _DECORATION.fullmatch(line.strip()) else line)
        assert found
        if found["heading"]:
            start = f"{found['heading'].ljust(2, '#')} "
        elif found["marker"]:
            start = f"{found['indent'][:4]}{found['marker'].replace('•', '-')} "
        else:
            start = ""
        lines.append(start + _inline(found["words"]))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")
