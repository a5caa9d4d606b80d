"""Printing. Text from files and models is shown as text, and never reaches the terminal as a control sequence."""

import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from unicodedata import east_asian_width

import click

from ..values import Json

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {
    **dict.fromkeys(("succeeded", "executed", "execute", "valid"), "green"),
    **dict.fromkeys(("reused", "reuse", "cached"), "cyan"),
    **dict.fromkeys(("failed", "fail", "uncertain", "rejected"), "red"),
    **dict.fromkeys(("waiting", "running", "interrupted", "cancelled", "blocked", "may"), "yellow"),
}
_FIRST_WORD = re.compile(rf"^({'|'.join(_COLOURS)})(?=  | \S)", re.MULTILINE)


class Styled(str):
    """A line of a table, whose first word is a status to be coloured."""


class Output:
    """Results go to stdout; progress, notes and errors to stderr."""

    def __init__(self, as_json: bool, debug: bool) -> None:
        self.as_json, self.debug = as_json, debug
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
        self._stdout = sys.stdout
        if as_json:  # a node's own prints, and its subprocesses', go to stderr
            self._stdout = open(os.dup(1), "w", encoding="utf-8")  # noqa: SIM115 (it is stdout from now on)
            os.dup2(2, 1)

    def result(self, value: Json, lines: Callable[[], Iterable[str]]) -> None:
        """A command's result, as JSON or for people."""
        if self.as_json:
            self.raw(to_json(value, indent=2 if self._stdout.isatty() else None) + "\n")
        else:
            self.say(lines())

    def say(self, lines: Iterable[str]) -> None:
        paint = self._stdout.isatty() and not os.environ.get("NO_COLOR")
        shown = (
            _painted(safe(line)) if paint and isinstance(line, Styled) else safe(line.replace("\r\n", "\n"))
            for line in lines
        )
        click.echo("\n".join(shown), self._stdout)

    def raw(self, text: str) -> None:
        """Exactly this text, unless a terminal is reading."""
        self._stdout.write(safe(text) if self._stdout.isatty() else text)
        self._stdout.flush()

    def note(self, text: str) -> None:
        sys.stderr.write(safe(text) + "\n")

    def fail(self, message: str, prefix: str = "", details: Mapping[str, Json] | None = None) -> None:
        self.note(prefix + message)
        if self.as_json:
            self.result({"error": message, **(details or {})}, tuple)


def safe(text: str) -> str:
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def to_json(value: Json, indent: int | None = None) -> str:
    return (
        safe(json.dumps(value, ensure_ascii=False, indent=indent))
        .replace("\u2028", "\\u2028")
        .replace("\u2029", "\\u2029")
    )


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Aligned columns. A row's last cell is left out of the widths, so rows may be short or end in a long text."""
    widths: dict[int, int] = {}
    for row in rows:
        for column, cell in enumerate(row[:-1]):
            widths[column] = max(widths.get(column, 0), _width(cell))
    lines = []
    for row in rows:
        cells = [cell + " " * (widths[column] - _width(cell)) for column, cell in enumerate(row[:-1]) if widths[column]]
        lines.append(Styled("  ".join([*cells, row[-1]]).rstrip()))
    return list(lines)


def indented(text: str, by: int = 4) -> str:
    return "\n".join(" " * by + line for line in text.split("\n"))


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(2 if east_asian_width(one) in "WF" else 1 for one in text)


def _painted(line: str) -> str:
    return _FIRST_WORD.sub(lambda found: click.style(found[1], fg=_COLOURS[found[1]]), line, count=1)
