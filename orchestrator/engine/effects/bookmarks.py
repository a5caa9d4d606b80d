"""Sparing a long node the way through all its recorded effects after each wait."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..caller import Caller

__all__ = ["bookmark", "skip_to_bookmark"]

_PLACE = "bookmarked place"


def bookmark(caller: "Caller") -> None:
    caller.execution.waits[_PLACE] = caller.gateway.bookmark(), caller.uses.copy()


def skip_to_bookmark(caller: "Caller") -> None:
    skip, uses = caller.execution.waits[_PLACE]
    skip()
    caller.uses.update(uses)
