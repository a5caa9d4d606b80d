"""A turn as it happens: the reply on stdout; tool calls, and a sign of life, on stderr."""

import sys
import threading
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from ..figures import duration
from ..observer import Observer
from ..values import Json, as_text, preview
from .output import Output, safe
from .progress import Progress

if TYPE_CHECKING:
    from rich.status import Status

_WIDTH = 160


class TurnView(Observer):
    """For a `with` block around one stretch of a run. Only `speakers` stream, so that replies do not mix."""

    def __init__(self, out: Output, speakers: Collection[str], notices: set[str]) -> None:
        self._out, self._speakers, self._notices = out, speakers, notices
        self._downloads = Progress(out)
        self._lock = threading.RLock()
        self._status: Status | None = None
        self._streaming = self._streamed = ""
        self._is_open = False

    def __enter__(self) -> "TurnView":
        if sys.stderr.isatty():
            from rich.console import Console

            self._status = Console(stderr=True).status("")
        self._is_open = True
        self._working()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._is_open = False
            self._make_room()

    def answer(self, text: str) -> None:
        """The final reply, unless it has just been streamed."""
        if text.strip() != self._streamed.strip():
            _write(text.strip() + "\n")

    def text(self, node: str, delta: str) -> None:
        with self._lock:
            if self._is_open and node in self._speakers and (delta := delta if self._streaming else delta.lstrip()):
                if self._status:
                    self._status.stop()
                self._streaming += delta
                _write(delta)

    def progress(self, label: str, done: int, total: int) -> None:
        self._downloads.progress(label, done, total)  # which prints only in a pipe
        self._working(f"{label}: {done / total:.0%}" if done < total else "Working")

    def event(self, kind: str, node: str, data: Mapping[str, Json]) -> None:
        caller, _, name = node.rpartition("/")
        is_call = caller.partition("~")[0] in self._speakers
        if kind == "node_started" and is_call and "remind" not in (given := data.get("inputs") or {}):  # or it asks
            self._tell(_brief(f"* {name} {_arguments(given)}"))
        elif kind == "node_finished" and is_call and data["status"] == "failed":
            self._tell(_brief(f"! {name}: {data.get('error')}"))
        elif kind == "node_retrying":
            self._tell(_brief(f"! trying again in {duration(data['seconds'])}: {data['error']}"))
        elif kind == "notice" and data["text"] not in self._notices:
            self._notices.add(data["text"])
            self._tell(f"Note: {data['text']}")
        elif kind == "effect_finished" and node in self._speakers:
            if data["kind"] == "chat":
                self._tell()
            elif data["kind"] == "note" and data["request"].get("kind") == "step":
                self._step(data["request"]["data"])

    def _step(self, step: Mapping[str, Json]) -> None:
        """What the harness settled by itself, with no call."""
        attempts = step.get("attempts")
        for one in attempts if isinstance(attempts, list) else ():
            if "refused_by" in one:
                self._tell(_brief(f"! {one['tool']} refused: {_plain(one['error'])}"))
            elif one.get("tool") in ("load_skill", "set_state", "open_source"):
                self._tell(_brief(f"* {one['tool']} {_arguments(one['arguments'])}"))

    def _tell(self, line: str = "") -> None:
        with self._lock:
            if self._is_open:
                self._make_room()
                if line:
                    self._out.note(line)
                self._working()

    def _make_room(self) -> None:
        if self._status:
            self._status.stop()
        if self._streaming:
            _write("" if self._streaming.endswith("\n") else "\n")
            self._streamed, self._streaming = self._streaming, ""

    def _working(self, label: str = "Working") -> None:
        with self._lock:
            if self._status and self._is_open and not self._streaming:
                from rich.text import Text

                self._status.update(Text(f"{safe(label)} (Ctrl-C stops)", "dim"))
                self._status.start()


def _write(text: str) -> None:
    """Escaped in a pipe too, which often ends at a terminal."""
    sys.stdout.write(safe(text.replace("\r", "")))
    sys.stdout.flush()


def _arguments(given: Mapping[str, Json]) -> str:
    shown = {name: value for name, value in given.items() if name != "irreversible" and not name.startswith("$")}
    return " ".join(f"{name}={_plain(value)}" for name, value in shown.items())


def _plain(value: Json) -> str:
    """Events hold references in place of large values."""
    return "..." if isinstance(value, dict) and any(key.startswith("$") for key in value) else as_text(value)


def _brief(line: str) -> str:
    return "  " + preview(line, _WIDTH)
