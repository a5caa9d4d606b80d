"""How agents have fared, from the steps that they noted. A task is one execution of an agent, to its end."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TypedDict

from ..journal.content import Values
from ..journal.history import event_rows
from ..journal.records import Snapshot
from ..journal.runs import RunRow
from ..journal.store import Store
from ..paths import node_of, parent
from ..results import is_agent_step
from ..values import Json, preview
from .tallies import tallies

_EVENTS = "(kind = 'node_finished' AND instr(data, '\"type agent\"') OR kind IN ('node_retrying', 'answer'))"
_COMMONEST = 5


class AgentStats(TypedDict):
    workflow: str
    node: str
    tasks: int
    success_rate: float
    stuck_rate: float  # a tool was frozen, a person had to take over, or it ran out of steps
    retry_rate: float  # a call or an answer failed or was refused, or a model call or the node was tried again
    human_rate: float  # a person answered a question of it
    mean_steps: float
    failures: dict[str, int]  # the commonest causes of failed tasks
    refusals: dict[str, int]  # by guard


class _Task(TypedDict):
    node: str
    counts: dict[str, int]
    failure: str | None
    refusals: list[str]


def agent_stats(root: Path, workflow: str | None = None, *, since: date | None = None) -> list[AgentStats]:
    """A row for each agent node. What was reused, cached or only tried is not a task."""
    tasks: defaultdict[tuple[str, str], list[_Task]] = defaultdict(list)
    with Store(root) as store:
        values = Values(store)

        def tally(run: RunRow) -> list[_Task]:
            return [_task(*one, values) for one in _tasks(store, run)]

        for is_try, _, name, found in tallies(store, "agents", tally, workflow, since):
            for task in () if is_try else found:
                tasks[name, task["node"]].append(task)
    return [_row(*place, tasks[place]) for place in sorted(tasks)]


def _tasks(store: Store, run: RunRow) -> Iterator[tuple[str, Snapshot, set[str]]]:
    """Each with the kinds of event that it, or a call of it, had."""
    ended: dict[str, Snapshot] = {}
    happened: defaultdict[str, set[str]] = defaultdict(set)
    for _, _, kind, path, text, _ in event_rows(store, run, _EVENTS):
        if kind == "node_finished":
            ended[path] = json.loads(text)
        while path:
            happened[path].add(kind)
            path = parent(path)
    # What holds an agent has its `uses` too, but asks no model itself.
    holders = {parent(path) for path in ended}
    for path, snapshot in ended.items():
        chats = any(effect["kind"] == "chat" for effect in snapshot.get("effects", ()))
        is_agent = "type agent" in snapshot.get("uses", ()) and (chats or not (path in holders or "parts" in snapshot))
        if is_agent and snapshot.get("origin") == "executed":
            yield path, snapshot, happened[path]


def noted_steps(snapshot: Snapshot, values: Values) -> list[Json]:
    """Empty unless it is an agent."""
    effects = snapshot.get("effects", ())
    notes = (values.unpack(effect["request"]) for effect in effects if effect["kind"] == "note")
    return list({note["data"]["number"]: note["data"] for note in notes if is_agent_step(note)}.values())


def is_stuck(snapshot: Snapshot, steps: list[Json]) -> bool:
    effects, error = snapshot.get("effects", ()), snapshot.get("error", "")
    handed_over = any(effect["kind"] == "question" for effect in effects)  # confirmations are asked by its calls
    return handed_over or "after max_steps" in error or any("frozen" in step for step in steps)


def _task(path: str, snapshot: Snapshot, happened: set[str], values: Values) -> _Task:
    steps, error = noted_steps(snapshot, values), snapshot.get("error", "")
    attempts = [attempt for step in steps for attempt in step.get("attempts", ())]
    counts = {
        "success": snapshot["status"] == "succeeded",
        "stuck": is_stuck(snapshot, steps),
        "retry": "node_retrying" in happened or any("error" in attempt for attempt in attempts),
        "human": "answer" in happened,
        "steps": len(steps),
    }
    # Counts and sizes differ from task to task; an HTTP status is a part of the cause.
    first = re.split(r"\. |\n", error or snapshot["status"], maxsplit=1)[0]
    failure = None if counts["success"] else preview(re.sub(r"\b(?![45]\d\d\b)\d[\d,]*", "N", first), 120)
    refusals = [attempt["refused_by"] for attempt in attempts if "refused_by" in attempt]
    return _Task(node=node_of(path), counts=counts, failure=failure, refusals=refusals)


def _row(workflow: str, node: str, tasks: list[_Task]) -> AgentStats:
    def mean(name: str) -> float:
        return round(sum(task["counts"][name] for task in tasks) / len(tasks), 4)

    return AgentStats(
        workflow=workflow,
        node=node,
        tasks=len(tasks),
        success_rate=mean("success"),
        stuck_rate=mean("stuck"),
        retry_rate=mean("retry"),
        human_rate=mean("human"),
        mean_steps=mean("steps"),
        failures=dict(Counter(task["failure"] for task in tasks if task["failure"]).most_common(_COMMONEST)),
        refusals=dict(Counter(guard for task in tasks for guard in task["refusals"]).most_common()),
    )
