"""What each workload starts from and must end with. Standard library only: the peers import it too.

chain     N steps in sequence, each x -> x + 1
cold      a chain from a fresh start value, so that a used store gives no cache hits
payload   N steps in sequence that pass on the same 1 MB text and a counter
fan       one source, N parallel x -> x + 1 steps, one sum
io_fan    a fan whose steps each wait
cpu_fan   a fan whose steps each compute in pure Python
skew      N branches of N steps, then a sum; step s of branch b is slow when s == b
weekly    read N notes, summarise each through a cache, join the summaries
llm       N model calls in parallel
diamonds  N diamonds in sequence
wide      a fan with a declared node for each item
chinese   a text of N characters through a chain of templates
history   N runs of a short chain on one store
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks import notes, steps, texts

WORKERS = 64
LLM_WORKERS = 256
LLM_PROMPT = "Describe item "
SHORT_CHAIN = 3
TEMPLATE_NODES = 20
TEMPLATE_PREFIX = "摘要："
MODEL = "bench"
CLUSTER_VARIABLE = "BENCH_DASK"  # the scheduler that our script uses, if any


@dataclass(frozen=True)
class Case:
    """One run: what to execute, where to store it and which model to call."""

    workload: str
    n: int
    store: Path
    url: str = ""
    model: str = MODEL
    payload_bytes: int = 1_000_000

    def warm_up(self) -> "Case":
        """The same node types at a trivial size, with a store and a call count of their own."""
        return replace(self, n=2, store=self.store.with_name("warm-up"), model="warm-up", payload_bytes=20_000)

    @property
    def shape(self) -> str:
        return {"payload": "chain", "cold": "chain", "io_fan": "fan", "cpu_fan": "fan"}.get(
            self.workload, self.workload
        )

    @property
    def workers(self) -> int:
        return LLM_WORKERS if self.workload == "llm" else WORKERS

    @property
    def step(self) -> Callable[[Any], Any]:
        """The function repeated along a chain or across a fan."""
        special: dict[str, Callable[[Any], Any]] = {
            "payload": steps.pass_on,
            "io_fan": steps.io_inc,
            "cpu_fan": steps.cpu_inc,
        }
        return special.get(self.workload, steps.inc)

    @cached_property
    def start(self) -> Any:
        match self.workload:
            case "cold":
                return time.time_ns() // 1000
            case "payload":
                return {"text": texts.english(self.payload_bytes), "count": 0}
            case "chinese":
                return texts.chinese(self.n)
        return 0

    def expected(self) -> object:
        match self.workload:
            case "chain" | "cold":
                return self.start + self.n
            case "payload":
                return {"text": self.start["text"], "count": self.n}
            case "fan" | "io_fan" | "cpu_fan" | "wide":
                return self.n * (self.n + 1) // 2
            case "skew":
                return sum(branch + self.n for branch in range(self.n))
            case "weekly":
                return "\n".join(texts.reply_to(notes.PROMPT + text) for text in notes.read(self.store))
            case "llm":
                return [texts.reply_to(f"{LLM_PROMPT}{item}") for item in range(self.n)]
            case "diamonds":
                return self.n
            case "chinese":
                return TEMPLATE_PREFIX * TEMPLATE_NODES + self.start
            case "history":
                return [start + SHORT_CHAIN for start in range(self.n)]
        raise ValueError(f"unknown workload {self.workload!r}")
