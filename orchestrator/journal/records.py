"""What the journal stores. These are JSON as they stand, so they go in and out with no conversion."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, TypedDict

from ..values import Json

# A value whose large parts are replaced by references to their content; see `Values`.
Packed: TypeAlias = Json

RunStatus = Literal["running", "succeeded", "failed", "waiting", "rejected", "cancelled", "interrupted"]
Status = Literal[RunStatus, "skipped", "blocked", "uncertain", "not_run"]
Origin = Literal["executed", "reused", "cached"]

# The effects around a call in a workspace. They follow from the call, so replays and diffs pass over them.
WATCH, CHANGE = WORKSPACE_KINDS = "watch", "change_files"


class Usage(TypedDict):
    model_calls: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None  # None if any price is unknown


class Effect(TypedDict, total=False):
    """One thing that a node asked of the world."""

    kind: str
    key: str  # the request's digest, and which of the node's identical requests it is
    state: Literal["started", "done", "failed", "discarded"]
    run: str  # the run that performed it
    irreversible: bool
    summary: str  # of an irreversible effect, for a person
    assumed: bool  # a person said that it had happened
    request: Packed
    note: Packed  # what was known before it was performed: the file that it replaces, its idempotency key
    result: Packed
    error: str
    usage: Usage
    seconds: float


class Snapshot(TypedDict, total=False):
    """All about one node, item or round. It is whole in itself, so reusing it is copying it."""

    status: Status
    origin: Origin
    reason: str  # why it has that origin
    run: str  # the run that executed it
    continues: list[str]  # the runs in which it began, unchanged, and did not finish
    started: float
    seconds: float

    digest: str  # of its resolved inputs
    definition: str  # of its YAML
    uses: dict[str, str]  # the fingerprints of the templates, code, models and files that shaped it
    after: dict[str, str]  # for each node that an edge ties it to, the run that had executed that node

    inputs: Packed
    output: Packed
    effects: list[Effect]
    parts: Packed  # the snapshots of its items, rounds or sub-workflow's nodes, by step
    items: dict[str, int]  # how many of its items ended in each way

    error: str
    traceback: Packed
    tolerated: bool  # it reads as null, and the run goes on
    call: bool  # another node made it, and was handed its value or its error
    final: bool  # neither `retry` nor `on_error` applies
    partial: bool  # it succeeded, but one of its parts did not
    keeps: Literal["briefly", "never"]  # it may be cached only with a lifetime, or not at all
    rolled_back: bool  # files that it or one of its parts wrote have been restored since
    pinned: str  # the file that its value was taken from
    worker: str  # the address of the Dask worker on which its function last ran
    notices: list[str]  # what it told the user, which a cache hit repeats

    usage: Usage  # what it cost to make, in whichever runs
    paid: Usage  # what this run paid for it
    earlier: "Snapshot"  # if this run did not get to it, its snapshot from the last run that did


class Answer(TypedDict):
    approved: bool
    content: Json
    by: str
    comment: str


def total(usages: Iterable[Usage | None]) -> Usage:
    calls = prompt = completion = 0
    cost: float | None = 0.0
    for usage in filter(None, usages):
        calls += usage["model_calls"]
        prompt += usage["prompt_tokens"]
        completion += usage["completion_tokens"]
        cost = None if cost is None or usage["cost"] is None else cost + usage["cost"]
    return Usage(model_calls=calls, prompt_tokens=prompt, completion_tokens=completion, cost=cost)


def has_value(snapshot: Snapshot) -> bool:
    """Whether what follows can go on from it."""
    return snapshot["status"] == "succeeded" or "tolerated" in snapshot


def is_over(snapshot: Snapshot) -> bool:
    """Whether a resume leaves it as it is."""
    return has_value(snapshot) or snapshot["status"] == "skipped"


def reminder_of(question: Effect) -> str:
    """The name of the call that reminds a person of a question."""
    return f"reminder_{question['key'][:6]}_{question['key'].rpartition('.')[2]}"


def last_real(snapshot: Snapshot) -> Snapshot:
    return snapshot.get("earlier", snapshot)
