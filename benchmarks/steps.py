"""The functions that every engine calls. This file is copied into our projects, so it imports little."""

import time
from collections.abc import Iterable
from typing import Any

WAIT_SECONDS = 0.1
SLOW_STEP_SECONDS = 0.2
QUICK_STEP_SECONDS = 0.01
CPU_ROUNDS = 8_000_000


Payload = dict[str, Any]


def inc(x: int) -> int:
    return x + 1


def source(n: int) -> list[int]:
    return list(range(n))


def io_inc(x: int) -> int:
    time.sleep(WAIT_SECONDS)
    return x + 1


def cpu_inc(x: int) -> int:
    mixed = x
    for number in range(CPU_ROUNDS):
        mixed ^= number  # after every fourth round it is x again
    return mixed + 1


def skew_inc(x: int, branch: int, step: int) -> int:
    time.sleep(SLOW_STEP_SECONDS if step == branch else QUICK_STEP_SECONDS)
    return x + 1


def total(values: Iterable[int]) -> int:
    return sum(values)


def larger(left: int, right: int) -> int:
    return max(left, right)


def pass_on(x: Payload) -> Payload:
    return {"text": x["text"], "count": x["count"] + 1}


def join(texts: Iterable[str]) -> str:
    return "\n".join(texts)
