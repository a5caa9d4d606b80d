"""What all requests to one server share."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import NotFound
from ..observer import Observer
from ..project import How, Project
from ..results import RunResult
from ..values import Json
from .tokens import Tokens

if TYPE_CHECKING:
    from ..triggers.service import Service


@dataclass(frozen=True)
class Site:
    project: Project
    service: "Service"
    tokens: Tokens
    how: How
    host: str  # that it listens on
    port: int

    def launch(self, user: str, action: Callable[[How], RunResult]) -> str:
        """Carry out a run in the background. Returns its id once it has begun, or raises what kept it from that."""
        beginning = _Beginning()

        def carry_out() -> None:
            try:
                how = self.how | How(user=user, trigger={"kind": "web"}, observer=beginning)
                beginning.tell(self.service.attend(action, how).run_id)
            except BaseException as error:
                try:
                    beginning.run_id.set_exception(error)
                except InvalidStateError:
                    logging.getLogger("orchestrator").error("Run %s stopped: %s", beginning.run_id.result(), error)

        thread = threading.Thread(target=carry_out, name="run", daemon=True)
        thread.start()
        run_id = beginning.run_id.result()
        while thread.is_alive() and not self._shows_as_running(run_id):
            time.sleep(0.005)
        return run_id

    def _shows_as_running(self, run_id: str) -> bool:
        """An observer hears of an event just before it is committed."""
        with suppress(NotFound):
            pulse = self.project.pulse(run_id)
            return pulse.status == "running" and pulse.seq > 0
        return False


class _Beginning(Observer):
    def __init__(self) -> None:
        self.run_id: Future[str] = Future()

    def event(self, kind: str, node: str, data: Mapping[str, Json]) -> None:
        if kind in ("run_started", "run_resumed"):
            self.tell(data["run_id"])

    def tell(self, run_id: str) -> None:
        with suppress(InvalidStateError):
            self.run_id.set_result(run_id)
