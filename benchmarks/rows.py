"""What is measured and what it must reach, under the names that `--only` takes."""

from math import ceil

from benchmarks import cluster, notes, steps, trials
from benchmarks.engines.catalog import ALL_PEERS, BURR, DAGSTER, DBOS, HAMILTON, LANGGRAPH
from benchmarks.goals import (
    Goal,
    beats,
    fits_in,
    grows_linearly,
    keeps_pace,
    makes_calls,
    near_ideal,
    outruns,
    rate,
    within,
)
from benchmarks.pages import page
from benchmarks.projects import WORKFLOW
from benchmarks.sampling import Job
from benchmarks.workloads import LLM_WORKERS, SHORT_CHAIN, TEMPLATE_NODES, WORKERS

SLOWDOWN = 1.5
MEMORY_MB = 500
MODEL_DELAY = 0.25
STORED_RUNS = 10_000
PAGE_SECONDS = 1

CHAIN = Job("chain of 1,000 nodes", "chain", 1000, peers=ALL_PEERS)
FAN = Job("fan of 1,000", "fan", 1000, peers=ALL_PEERS)
# The other peers are already far behind at 1,000 items, and would add minutes here.
LARGE_FAN = Job("fan of 10,000", "fan", 10_000, peers=(LANGGRAPH, BURR, DBOS))
PAYLOAD = Job("1 MB through 50 nodes", "payload", 50, peers=ALL_PEERS)
# Dagster would wait for one after the other.
IO_FAN = Job(f"500 waits on {WORKERS} workers", "io_fan", 500, peers=tuple(p for p in ALL_PEERS if p != DAGSTER))
SKEW = Job("8 skewed branches", "skew", 8, peers=ALL_PEERS)
LLM = Job(f"2,048 `llm` items on {LLM_WORKERS} workers", "llm", 2048, trials.model_calls, model_delay=MODEL_DELAY)
COLD = Job(f"`run` of {SHORT_CHAIN} nodes, whole process", "cold", SHORT_CHAIN, trials.cold_start, ALL_PEERS)
WEEKLY = Job("weekly update of 10,000 notes", "weekly", 10_000, trials.weekly_update, (LANGGRAPH, HAMILTON), 0)
HUGE_FAN = Job("fan of 100,000", "fan", 100_000)
LONG_CHAIN = Job("chain of 10,000 nodes", "chain", 10_000)
CPU_FAN = Job("100 CPU-bound items on threads", "cpu_fan", 100)
CLUSTER_CPU_FAN = Job(f"100 CPU-bound items on {cluster.WORKERS} Dask workers", "cpu_fan", 100, trials.on_cluster)
CLUSTER_FAN = Job(f"fan of 5,000 on {cluster.WORKERS} Dask workers", "fan", 5000, trials.on_cluster)


def history(command: str, method: trials.Method) -> Goal:
    full = Job(f"`{command}` with {STORED_RUNS:,} runs stored", "history", STORED_RUNS, method)
    return keeps_pace(full, Job(f"`{command}` on a new store", "history", 1, method), "new store", SLOWDOWN)


def two_sizes(title: str, workload: str, n: int, method: trials.Method = trials.engine_time) -> tuple[Job, Job]:
    large, small = (Job(title.format(f"{size:,}"), workload, size, method) for size in (n, n // 10))
    return large, small


def growth(title: str, workload: str, n: int, unit: str, method: trials.Method = trials.engine_time) -> Goal:
    return grows_linearly(*two_sizes(title, workload, n, method), unit, SLOWDOWN)


def quick_page(title: str, workload: str, n: int, address: str) -> Goal:
    return within(Job(f"web page: {title}", workload, n, page(address)), PAGE_SECONDS)


def progress() -> list[Goal]:
    terminal = two_sizes("`run` of {} nodes on a terminal", "chain", 2000, trials.run_on_terminal)
    pipe = two_sizes("`run` of {} nodes on a pipe", "chain", 2000, trials.run_command)
    paces = [keeps_pace(job, base, "pipe", SLOWDOWN) for job, base in zip(terminal, pipe, strict=True)]
    return [*paces, grows_linearly(*terminal, "node", SLOWDOWN)]


ROWS: dict[str, list[Goal]] = {
    "chain": [beats(CHAIN, 2)],
    "fan": [beats(FAN, 4)],
    "large_fan": [beats(LARGE_FAN, 5)],
    "payload": [beats(PAYLOAD, 3), beats(PAYLOAD, 50, disk=True)],
    "io_fan": [near_ideal(IO_FAN, ceil(IO_FAN.n / WORKERS) * steps.WAIT_SECONDS, 0.05)],
    "skew": [near_ideal(SKEW, steps.SLOW_STEP_SECONDS + (SKEW.n - 1) * steps.QUICK_STEP_SECONDS, 0.07)],
    "llm": [near_ideal(LLM, ceil(LLM.n / LLM_WORKERS) * MODEL_DELAY, 0.25), makes_calls(LLM, LLM.n)],
    "cold": [beats(COLD, 2, LANGGRAPH), beats(COLD, None, BURR)],
    "weekly": [beats(WEEKLY, 2), makes_calls(WEEKLY, WEEKLY.n // notes.CHANGED_ONE_IN)],
    "many_items": [grows_linearly(HUGE_FAN, LARGE_FAN, "item", SLOWDOWN), fits_in(HUGE_FAN, MEMORY_MB)],
    "many_nodes": [grows_linearly(LONG_CHAIN, CHAIN, "node", SLOWDOWN), fits_in(LONG_CHAIN, MEMORY_MB)],
    "history": [
        history("runs", trials.list_runs),
        history("show", trials.show_run),
        history("rerun --only", trials.rerun_last_node),
    ],
    "diamonds": [growth("{} chained diamonds", "diamonds", 1000, "diamond")],
    "wide": [growth("static graph {} nodes wide", "wide", 3000, "node")],
    "chinese": [growth(f"{{}} Chinese characters through {TEMPLATE_NODES} templates", "chinese", 500_000, "character")],
    "validate": [growth("`validate` of {} nodes", "chain", 3000, "node", trials.validate)],
    "plan": [growth("`rerun --plan` of {} nodes", "chain", 3000, "node", trials.plan_rerun)],
    "rerun": [growth("`rerun` of {} unchanged nodes", "chain", 3000, "node", trials.rerun)],
    "progress": progress(),
    "pages": [
        quick_page(f"a workflow with {STORED_RUNS:,} runs", "history", STORED_RUNS, f"/workflows/{WORKFLOW}"),
        quick_page(f"the list of {STORED_RUNS:,} runs", "history", STORED_RUNS, "/runs"),
        quick_page("a run of 300 nodes", "diamonds", 100, "/runs/{run}"),
        quick_page("a node with 10,000 items", "fan", 10_000, "/runs/{run}?node=work"),
    ],
    "cluster_cpu": [outruns(CLUSTER_CPU_FAN, CPU_FAN, "threads", 1.7)],
    "cluster_rate": [rate(CLUSTER_FAN), rate(CLUSTER_FAN, of_cpu=True)],
}
