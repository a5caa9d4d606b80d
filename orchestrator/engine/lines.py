"""How the engine and a process that runs nodes' functions talk: lines of JSON, each with the number of its call."""

import json
import sys

from ..values import Json
from .processes import Child

CLOSE = b"0 null\n"  # has the process clean its plugins up and end


def start_process(*arguments: str) -> Child:
    return Child([sys.executable, "-P", "-m", "orchestrator.engine.isolated", *arguments])


def as_line(call: int, message: Json) -> bytes:
    return b"%d %b\n" % (call, json.dumps(message).encode())


def from_line(line: bytes) -> tuple[int, Json]:
    call, _, message = line.partition(b" ")
    return int(call), json.loads(message)
