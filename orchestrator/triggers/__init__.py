"""Runs that start by themselves: at a time, when a file changes, at a request, or when a plugin says so."""

from ..errors import OrchestratorError


class Refused(OrchestratorError):
    """A webhook's delivery that was not accepted, with the HTTP status to answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
