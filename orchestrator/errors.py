"""The exception tree. Every message says where, what, and how to mend it."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass


class OrchestratorError(Exception):
    """The root of every error that is reported without a traceback."""


class UsageError(OrchestratorError):
    """A request that cannot be carried out as given. Nothing ran."""


class NotFound(UsageError):
    """There is no such run, node, workflow or template."""


class StoreError(OrchestratorError):
    """The journal cannot be read or written."""


class NodeError(OrchestratorError):
    """Fails the node that raises it, with this message."""


class PermissionDenied(NodeError):
    """An effect that the project's permissions do not allow."""


class NotDelivered(NodeError):
    """An irreversible effect failed before anything could have happened, so it is safe to try again."""


class PluginError(OrchestratorError):
    """A subscriber failed, and `strict_subscribers` is on."""


class ModelError(NodeError):
    """A model call that gave no usable reply."""


@dataclass(frozen=True)
class Place:
    """A span on one line of a file. Lines and columns count from 1; line 0 stands for the whole file."""

    file: str
    line: int = 0
    column: int = 1
    width: int = 1
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file

    def excerpt(self) -> str:
        """The line with the span underlined."""
        start = max(0, self.column - 81)
        before = self.text[start : self.column - 1]
        span = self.text[self.column - 1 : self.column - 1 + min(self.width, 80)]
        marks = " " * _cells(before) + "^" * max(1, _cells(span))
        return f"{self.line:>5} | {self.text[start : start + 160]}\n      | {marks}"


@dataclass(frozen=True)
class Problem:
    """One mistake in a project's files or in a run's inputs."""

    message: str
    hint: str = ""
    place: Place | None = None

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.message}" if self.place else self.message]
        if self.place and self.place.text:
            lines.append(self.place.excerpt())
        return "\n".join([*lines, self.hint] if self.hint else lines)

    def to_json(self) -> dict[str, object]:
        return {"message": self.message, "hint": self.hint, **(vars(self.place) if self.place else {})}


class InvalidProject(UsageError):
    """Every mistake that was found, in file order."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(dict.fromkeys(problems), key=_position))
        super().__init__("\n\n".join(map(str, self.problems)))


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is likely a misspelling or the start of."""
    from difflib import get_close_matches

    word, by_case = word.casefold(), {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word, by_case, n=1, cutoff=0.65)
    close = close or sorted(name for name in by_case if len(word) > 2 and name.startswith(word))
    return by_case[close[0]] if close else None


def suggest(word: str, choices: Iterable[str], label: str = "Choose from") -> str:
    """A hint for a name that does not exist: the nearest choice, or else a list of them."""
    names = sorted(choices)
    if close := nearest(word, names):
        return f'Did you mean "{close}"?'
    return f"{label}: {', '.join(names[:20]) or 'none'}{', ...' if len(names) > 20 else '.'}"


def message_and_hint(error: Exception) -> tuple[str, str]:
    """An error's first sentence, which says what is wrong, and the rest, which says how to mend it."""
    message, *rest = re.split(r"\.?\n|(?<!\.)\. ", str(error), maxsplit=1)
    return message, "".join(rest)


def missing_extra(feature: str, extra: str) -> str:
    """The message for a feature whose optional packages are not installed."""
    # Naming the interpreter matters: the pip of another environment would look for this name in its index.
    pip = f"{shell_word(sys.executable)} -m pip"
    return f'{feature} needs the "{extra}" extra. Install it with: {pip} install "replay-orchestrator[{extra}]"'


def shell_word(text: str) -> str:
    """One word of a command that a person is told to type."""
    from shlex import quote

    if sys.platform == "win32":  # cmd.exe has no single quotes, and PowerShell does not run a quoted program
        return text if re.fullmatch(r"[\w:\\/.~#\[\]-]+", text) else f'"{text}"'
    return quote(text)


def _position(problem: Problem) -> tuple[bool, str, int, int]:
    place = problem.place or Place("")
    return (not place.file, place.file, place.line, place.column)


def _cells(text: str) -> int:
    from unicodedata import east_asian_width

    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
