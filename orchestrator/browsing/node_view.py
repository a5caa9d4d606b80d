"""One node, item or round, with a page of its parts and effects. It unpacks nothing that is not on that page."""

from collections import Counter
from dataclasses import dataclass

from ..engine.fork import replies
from ..journal.history import Record
from ..journal.records import Effect, Packed, Snapshot
from ..results import find_node, outcome
from ..values import Json, copy, preview
from .run_view import Row, head, overrides, row

PAGE = 50
_RANKS = {"failed": -1, "uncertain": -1, "rejected": -1, "executed": 1, "reused": 1, "cached": 1, "skipped": 1}


@dataclass(frozen=True)
class Part(Row):
    gist: str  # the start of its error, or of its value


@dataclass(frozen=True)
class NodeView(Row):
    """It has only the `head` of its inputs and output."""

    is_call: bool  # another node made it, as an agent calls a tool
    executed_in: str | None
    uses: dict[str, str]
    inputs: Json
    output: Json
    traceback: str | None
    effects: list[dict[str, Json]]  # each with its `position` and `step`; a model call lists the messages `repeated`
    parts: list[Part]
    outcomes: dict[str, int]  # how many of all its parts ended in each way
    page: int
    pages: int


def node_view(record: Record, pattern: str, having: str | None, page: int) -> NodeView:
    """Items that failed come first, then the unfinished. `having` keeps those with one outcome."""
    path, snapshot = find_node(record, pattern)
    unpack, has_items = record.values.unpack, "items" in snapshot
    parts = record.parts(snapshot)
    words = {step: outcome(part) for step, part in parts.items()}
    steps = [step for step, word in words.items() if having in (None, word)]
    if has_items:
        steps.sort(key=lambda step: _RANKS.get(words[step], 0))
    effects = enumerate(snapshot.get("effects", ()))
    positions = [at for at, one in effects if _is_shown(one)]
    pages = max(1, -(-max(len(steps), len(positions)) // PAGE))
    page = min(max(page, 1), pages)
    shown = slice((page - 1) * PAGE, page * PAGE)
    return NodeView(
        **vars(row(record, path, None if path.isidentifier() and path not in record.nodes else snapshot)),
        is_call="call" in snapshot,
        executed_in=snapshot.get("run"),
        uses=snapshot.get("uses", {}),
        inputs=head(record.values, snapshot.get("inputs")),
        output=head(record.values, snapshot.get("output")),
        traceback=unpack(snapshot.get("traceback")),
        effects=[_effect(record, snapshot, position) for position in positions[shown]],
        parts=[
            Part(**vars(row(record, path + step, parts[step])), gist=_gist(record, parts[step]))
            for step in steps[shown]
        ],
        outcomes=dict(Counter(words.values())),
        page=page,
        pages=pages,
    )


def recorded(record: Record, pattern: str | None) -> dict[str, Packed]:
    """The values of a node, or else of the run, by the names that pages point into."""
    if pattern is None:
        return {"inputs": record.start["inputs"], "outputs": record.end.get("outputs"), "overrides": overrides(record)}
    snapshot = find_node(record, pattern)[1]
    return {name: snapshot.get(name) for name in ("inputs", "output", "effects", "traceback", "error")}


def _is_shown(effect: Effect) -> bool:
    """The parts stand for the calls. A question is recorded anew each time that its node starts again."""
    was_left_open = effect["kind"] == "question" and effect["state"] == "discarded" and "result" not in effect
    return bool(effect["key"]) and effect["kind"] != "workflow" and not was_left_open


def _effect(record: Record, snapshot: Snapshot, position: int) -> dict[str, Json]:
    effects, unpack = snapshot["effects"], record.values.unpack
    effect: dict[str, Json] = copy(unpack(effects[position])) | {"position": position}
    earlier = replies(Snapshot(effects=effects[:position]))
    effect["step"] = len(earlier) + (effect["kind"] == "chat")
    if effect["kind"] == "chat":
        seen, messages = unpack(earlier[-1]["request"])["messages"] if earlier else [], effect["request"]["messages"]
        effect["repeated"] = [index for index, message in enumerate(messages) if message in seen]
    return effect


def _gist(record: Record, part: Snapshot) -> str:
    if "error" in part or "output" not in part:
        return preview(part.get("error", ""), 140)
    value = head(record.values, part["output"])
    return preview(value.get("text") or value if isinstance(value, dict) else value, 140)
