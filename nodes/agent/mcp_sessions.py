"""A run's sessions with MCP servers, kept from one call to the next."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .mcp_client import Patience, Session

MOST_IDLE = 32


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    cwd: str
    env: frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Site:
    url: str
    address: str = field(compare=False)  # as it was permitted, so that a second look-up cannot lead elsewhere
    headers: frozenset[tuple[str, str]]


Server = Program | Site
_Key = tuple[Server, str]


class Sessions:
    """One that has failed takes no new calls, and is closed when those under way have ended."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[_Key, Session] = {}  # the least recently used first
        self._open: set[Session] = set()  # also those that a cancelled call is still closing
        self._users: Counter[Session] = Counter()
        self._lost: set[_Key] = set()

    @contextmanager
    def using(self, server: Server, name: str, patience: "Patience") -> Iterator["Session"]:
        """A session that has just answered, so that a server which died while idle leaves no call in doubt."""
        key = (server, name)
        with self._held(key) as kept:
            if kept.answers(patience):
                self._tell_of_loss(key, patience)
                yield kept
                return
        with self._held(key) as new:
            self._tell_of_loss(key, patience)
            yield new

    def close(self) -> None:
        self._close(set(self._open))

    @contextmanager
    def _held(self, key: _Key) -> Iterator["Session"]:
        from .mcp_client import Session

        with self._lock:
            session = self._kept[key] = self._kept.pop(key) if key in self._kept else Session(key[0])
            self._open.add(session)
            self._users[session] += 1
        try:
            yield session
        finally:
            self._close(self._release(key, session))

    def _release(self, key: _Key, session: "Session") -> set["Session"]:
        """Returns those to close."""
        with self._lock:
            self._users -= Counter([session])
            idle = [other for other, one in self._kept.items() if one not in self._users]
            failed = [key] if session.has_failed and self._kept.get(key) is session else []
            dropped = {other: self._kept.pop(other) for other in {*idle[:-MOST_IDLE], *failed}}
            self._lost.update(other for other, one in dropped.items() if one.has_called)
            return {*dropped.values(), *[session] * session.has_failed} - self._users.keys()

    def _tell_of_loss(self, key: _Key, patience: "Patience") -> None:
        if key in self._lost:
            self._lost.discard(key)
            patience.ctx.notice("its MCP session had ended, so a new one began, without the state of earlier calls.")

    def _close(self, sessions: set["Session"]) -> None:
        for session in sessions:
            session.end()
        for session in sessions:
            session.join()
            self._open.discard(session)
