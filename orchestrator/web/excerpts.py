"""As much of a value as a page can show. What is left out has an address, from which it can be read in full."""

import json
import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal
from urllib.parse import quote

from ..browsing.run_view import DEPTH, ENTRIES
from ..values import Json

_TEXT, _WHOLE = 12_000, 40_000  # characters
_LEAST = 200
_NAME = re.compile(r"[\w./\\:~-]*")


@dataclass(frozen=True)
class Excerpt:
    kind: Literal["text", "code", "fields", "list"]
    link: str  # to all of it
    text: str = ""
    entries: list[tuple[str | int, "Excerpt"]] = field(default_factory=list)
    left: int = 0  # characters or entries

    @property
    def is_prose(self) -> bool:
        """A path such as pkg/__init__.py is no Markdown."""
        return self.kind == "text" and not _NAME.fullmatch(self.text)


def excerpt(value: Json, link: str, room: int = _WHOLE) -> Excerpt:
    """The link of an entry is that of its holder, with its key as one more `at`."""

    def cut(value: Json, link: str, depth: int) -> Excerpt:
        nonlocal room
        if isinstance(value, dict | list) and value and depth < DEPTH and not _is_brief(value):
            entries: list[tuple[str | int, Excerpt]] = []
            for key, inner in islice(value.items() if isinstance(value, dict) else enumerate(value), ENTRIES):
                if room > 0 or (isinstance(value, dict) and not depth):
                    entries.append((key, cut(inner, f"{link}&at={quote(str(key), safe='')}", depth + 1)))
            return Excerpt(
                "fields" if isinstance(value, dict) else "list", link, "", entries, len(value) - len(entries)
            )
        is_text = isinstance(value, str) and value != ""
        text = value if is_text else json.dumps(value, ensure_ascii=False)
        shown = text[: max(_LEAST, min(_TEXT, room))]
        room -= len(shown) + _LEAST
        return Excerpt("text" if is_text else "code", link, shown, left=len(text) - len(shown))

    return cut(value, link, 0)


def _is_brief(value: Json) -> bool:
    """A few short scalars read better on one line."""
    return (
        isinstance(value, list)
        and len(value) <= 12
        and all(not isinstance(one, dict | list) and len(str(one)) <= 20 for one in value)
    )
