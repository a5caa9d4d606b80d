"""The command line of every engine's script: `python -m benchmarks.engines.run_NAME WORKLOAD N STORE [URL]`."""

import reprlib
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks import notes
from benchmarks.workloads import Case

SECONDS_MARK = "engine seconds: "

Work = Callable[[], object]


def parse_case() -> Case:
    workload, n, store, *url = sys.argv[1:]
    case = Case(workload, int(n), Path(store).resolve(), "".join(url))
    case.store.mkdir(parents=True, exist_ok=True)
    return case


def measure(case: Case, session: Callable[[Case], AbstractContextManager[Work]]) -> None:
    """Print how long building and running the graph took. Entering and leaving `session` is not timed."""
    if case.workload != "cold":  # engine time leaves out imports, and many are lazy
        warm_up = case.warm_up()
        warm_up.store.mkdir(exist_ok=True)
        if case.workload == "weekly":
            notes.write(warm_up.store, warm_up.n)
        checked_seconds(warm_up, session)
    seconds, cpu_seconds = checked_seconds(case, session)
    print(f"{SECONDS_MARK}{seconds} {cpu_seconds}", flush=True)


def checked_seconds(case: Case, session: Callable[[Case], AbstractContextManager[Work]]) -> tuple[float, float]:
    """On the clock, and of this process's CPU."""
    expected = case.expected()  # first, so that making the start value is not timed
    with session(case) as work:
        began, used = time.perf_counter(), time.process_time()
        result = work()
        seconds = time.perf_counter() - began, time.process_time() - used
    if result != expected:
        sys.exit(f"wrong result: {reprlib.repr(result)}, expected {reprlib.repr(expected)}")
    return seconds
