"""Showing a run while it goes: a live view on a terminal, plain lines in a pipe. Both go to stderr."""

import os
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..figures import counted, duration, size
from ..observer import Observer
from ..values import Json, preview
from .output import Output, safe

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

_LIVE_AFTER = 0.3  # a run that is over by then needs no live view, nor the time to load one
_LINE_EVERY = 5.0
_ROWS = 12
_PACE_AFTER = 3  # items
_FAILURES_TOLD = 3  # of one node, as they happen
_WAITING = "waiting for an answer"


@dataclass
class _Active:
    """A top node that is under way."""

    since: float = field(default_factory=time.monotonic)
    total: int | None = None
    done: int = 0
    detail: str = ""
    speaker: str = ""  # the part whose streamed text is shown
    told: float = field(default_factory=time.monotonic)
    failed: int = 0
    worked: int = 0  # the items that were executed since it started: reused and cached ones take no time

    def count(self) -> str:
        """How far its items are, and for a long wait how long is left, at the pace so far."""
        assert self.total
        elapsed = time.monotonic() - self.since
        left = elapsed / self.worked * (self.total - self.done) if self.worked >= _PACE_AFTER else 0
        failed, rest = f", {self.failed:,} failed", f", about {duration(left)} left"
        return f"{self.done:,}/{self.total:,}{failed * bool(self.failed)}{rest * (left > 90 and elapsed > 20)}"


class Progress(Observer):
    def __init__(self, out: Output) -> None:
        self.shown: set[str] = set()  # notices
        self._out = out
        self._is_live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._live: Live | None = None
        self._lock = threading.RLock()
        self._timer = threading.Timer(_LIVE_AFTER, self._go_live)
        self._timer.daemon = True
        self._is_over = False
        self._title, self._nodes, self._finished = "", 0, 0
        self._active: dict[str, _Active] = {}
        self._bar: tuple[str, int, int] | None = None
        self._bar_told = 0.0
        self._asking: tuple[str, str, threading.Event] | None = None  # the question on the terminal: node and key

    def event(self, kind: str, node: str, data: Mapping[str, Json]) -> None:
        top = _top(node)
        active = self._active.get(top)
        if kind == "node_started" and node == top:
            self._active[top] = _Active(total=data.get("items", {}).get("total"), done=data.get("finished", 0))
        elif kind == "node_finished" and node == top:
            self._active.pop(top, None)
            self._finished += 1
            word = data.get("origin", "executed") if data["status"] == "succeeded" else data["status"]
            self._line(f"[{self._finished}/{self._nodes}] {top}: {word}")
        elif kind == "node_finished" and active:
            self._part_finished(top, active, node, data)
        elif kind == "node_retrying" and active:
            active.speaker = ""
            active.detail = f"trying again in {duration(data['seconds'])}: {preview(data['error'], 200)}"
            self._line(f"{node}: {active.detail}")
        elif kind == "effect_started" and active and data["kind"] == "question":
            active.detail = _WAITING
        elif kind == "answer":
            self._answered(active, node, data["key"])
        elif kind == "notice":
            self.shown.add(data["text"])
            self._out.note(f"Note: {data['text']}")
        elif kind in ("run_started", "run_resumed"):
            self._title, self._nodes = f"Run {data['run_id']} of {data['workflow']}", len(data["nodes"])
            self._finished = data.get("finished", 0)
            rerun = f", a rerun of {data['parent']}" if data["parent"] else ""
            self._out.note(f"{self._title}{rerun}{', resumed' * (kind == 'run_resumed')}")
            if self._is_live:
                self._timer.start()

    def text(self, node: str, delta: str) -> None:
        if self._is_live and (active := self._active.get(_top(node))):
            if not active.speaker:
                active.speaker, active.detail = node, ""
            if active.speaker == node:
                active.detail = (active.detail + delta)[-400:]

    def progress(self, label: str, done: int, total: int) -> None:
        self._bar = (label, done, total) if done < total else None
        if time.monotonic() - self._bar_told > _LINE_EVERY:
            self._bar_told = time.monotonic()
            self._line(f"{label}: {done / max(total, 1):.0%}")

    @contextmanager
    def asking(self, node: str, key: str) -> Iterator[threading.Event]:
        """Leave the terminal to a question. The event is set if it is answered from elsewhere meanwhile."""
        self._asking = node, key, (answered := threading.Event())
        with self._lock:
            self._stop_live()
            try:
                yield answered
            finally:
                self._asking = None
                self._go_live()

    def close(self) -> None:
        self._is_over = True
        self._timer.cancel()
        if self._asking:
            self._out.note("")  # ends the prompt's line
        if self._lock.acquire(timeout=0.5):  # else a question has it, and there is no live view
            self._stop_live()
            self._lock.release()

    def _answered(self, active: _Active | None, node: str, key: str) -> None:
        if active and active.detail == _WAITING:
            active.detail = ""
        # The prompt still takes its line, so that a "y" on its way cannot land on the next question.
        if (asking := self._asking) and asking[:2] == (node, key):
            asking[2].set()
            self._out.note(f"\n{node} was answered elsewhere, and the run goes on. Press Enter to follow it.")

    def _part_finished(self, top: str, active: _Active, node: str, end: Mapping[str, Json]) -> None:
        if active.speaker == node:
            active.speaker = ""
        if active.total and node.index("]") == len(node) - 1:
            active.done += 1
            active.worked += end.get("origin") == "executed"
            active.failed += end["status"] == "failed"
            if (
                end["status"] == "failed"
                and active.failed <= _FAILURES_TOLD
                and time.monotonic() - active.since > _LINE_EVERY
            ):
                self._out.note(f"{node} failed: {preview(end['error'], 300)}")
            if time.monotonic() - active.told > _LINE_EVERY:
                active.told = time.monotonic()
                self._line(f"{top}: {active.count()}")

    def _line(self, text: str) -> None:
        if not self._is_live:
            self._out.note(text)

    def _go_live(self) -> None:
        from rich.console import Console
        from rich.live import Live

        with self._lock:
            if self._is_live and not self._is_over and not self._live:
                console = Console(stderr=True)
                self._live = Live(console=console, get_renderable=self._view, refresh_per_second=6, transient=True)
                self._live.start(refresh=True)

    def _stop_live(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def _view(self) -> "RenderableType":
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.table import Column, Table
        from rich.text import Text

        columns = [Column(no_wrap=True) for _ in range(4)]
        grid = Table.grid(*columns, Column(no_wrap=True, ratio=1, style="dim"), padding=(0, 2), expand=True)
        active = list(self._active.items())
        for name, node in active[:_ROWS]:
            bar = ProgressBar(total=node.total, completed=node.done, width=20)
            count = node.count() if node.total else ""
            tail = " ".join(safe(node.detail).split())
            if node.speaker:  # its newest words, in about 44 cells
                tail = tail[-44:] if tail.isascii() else tail[-22:]
            grid.add_row(Text(name), bar, count, f"{time.monotonic() - node.since:.0f} s", Text(tail))
        if download := self._bar:
            label, done, total = download
            amount = f"{size(done)} of {size(total)}" if total > 100_000 else ""
            grid.add_row(
                "",
                ProgressBar(total=total, completed=done, width=20),
                f"{done / total:.0%}",
                "",
                Text(f"{label} {amount}"),
            )
        more = f", {len(active) - _ROWS:,} more under way" if len(active) > _ROWS else ""
        return Group(grid, Text(f"{self._finished:,} of {counted(self._nodes, 'node')} finished{more}", "dim"))


def _top(path: str) -> str:
    return path if path.isidentifier() else path.partition("[")[0].partition("/")[0].partition("#")[0].partition("~")[0]
