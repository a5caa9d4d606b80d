"""What a node leaves for people to read."""

from typing import TYPE_CHECKING

from ...values import Json
from ..gateway import Intent, Nature

if TYPE_CHECKING:
    from ..caller import Caller

__all__ = ["note"]


def note(caller: "Caller", kind: str, data: Json) -> None:
    caller.gateway.perform(Intent("note", Nature.NOTE, {"kind": kind, "data": data}, lambda _: None))
