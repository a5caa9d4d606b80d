"""How two values differ: field by field, and long texts line by line."""

from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice
from typing import TypedDict

from ..values import Json, dumps

_SHORT = 60


class Change(TypedDict):
    name: str
    a: Json  # null also stands for absent
    b: Json
    lines: list[str]  # a unified diff, if they are texts that a line would not show


def changes(a: Json, b: Json, name: str = "") -> Iterator[Change]:
    if dumps(a) == dumps(b):
        return
    if isinstance(a, dict) and isinstance(b, dict):
        for key in a | b:
            inner = f"{name}.{key}".removeprefix(".")
            if key in a and key in b:
                yield from changes(a[key], b[key], inner)
            else:
                yield Change(name=inner, a=a.get(key), b=b.get(key), lines=[])
    elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        for index, pair in enumerate(zip(a, b, strict=True)):
            yield from changes(*pair, name=f"{name}[{index}]")
    elif isinstance(a, list) and isinstance(b, list):
        yield Change(name=name, a=a, b=b, lines=changed_lines([*map(dumps, a)], [*map(dumps, b)]))
    elif isinstance(a, str) and isinstance(b, str) and not (_is_short(a) and _is_short(b)):
        yield Change(name=name, a=a, b=b, lines=changed_lines(a.split("\n"), b.split("\n")))
    else:
        yield Change(name=name, a=a, b=b, lines=[])


def changed_lines(a: list[str], b: list[str]) -> list[str]:
    """A unified diff with no context, and without the lines that would name files."""
    return [] if a == b else list(islice(unified_diff(a, b, n=0, lineterm=""), 2, None))


def _is_short(text: str) -> bool:
    return len(text) <= _SHORT and "\n" not in text
