"""Runs, plans and nodes in words: what happened, why, and what to do next."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from ..errors import shell_word
from ..figures import counted, duration, money, spending
from ..journal.history import Question
from ..journal.records import CHANGE, WORKSPACE_KINDS
from ..results import NodeDetail, NodeSummary, Plan, RunResult, effect_subject, outcome, said
from ..values import Json, preview
from .output import indented, table, to_json

# Beyond this many nodes, those with nothing to say are counted and not listed.
_LISTED = 60
_BLOCKED = 2  # more share a row, or they would bury the failure
_ENTRIES = 20  # of a list, in `show`
_QUIET = ("", "unchanged", "not part of this rerun")


def run_lines(result: RunResult, *, whole: bool = False) -> Iterator[str]:
    yield from node_table(result.nodes, whole=whole)
    errors = result.errors
    for path, error in list(errors.items())[: None if whole else 10]:
        yield f"\n{path}: {error}"
    if result.error:
        yield f"\n{result.error}"
    for question in result.questions[:5]:
        yield ""
        yield from question_lines(question, most=12)
    if errors or result.error or result.questions:
        yield ""
    for name, value in result.outputs.items():
        if value is not None:
            yield f"{name}: {preview(value, 200)}"
    yield from (f"Note: {notice}" for notice in result.notices)
    if (usage := result.usage)["model_calls"]:
        tokens = f"{usage['prompt_tokens']:,} + {counted(usage['completion_tokens'], 'token')}"
        models = f" to {', '.join(result.models)}" if result.models else ""
        yield f"Paid for {counted(usage['model_calls'], 'model call')}{models}: {tokens}, cost {money(usage['cost'])}."
    yield from _ending(result)


def node_table(nodes: Mapping[str, NodeSummary], *, whole: bool) -> list[str]:
    rows: list[list[str]] = []
    is_long = len(nodes) > _LISTED and not whole
    is_jammed = sum(node["status"] == "blocked" for node in nodes.values()) > _BLOCKED and not whole

    def kind(entry: tuple[str, NodeSummary]) -> tuple[str, bool]:
        word = outcome(entry[1])
        return word, _is_quiet(*entry, is_long) or (word == "blocked" and is_jammed)

    for (word, is_quiet), group in groupby(nodes.items(), kind):
        entries = list(group)
        if is_quiet:
            names = [path + _items(node) for path, node in entries]
            rows.append([word, ", ".join(names if len(names) <= 8 else [*names[:5], f"and {len(names) - 5:,} more"])])
            continue
        for path, node in entries:
            wrote = [f"wrote {file}" for file in node["wrote"][:3]]
            remarks = [_items(node).strip(" ()"), *wrote, node["reason"] or ""]
            rows.append(
                [word, path, duration(node["seconds"]), spending(node["usage"]), "; ".join(filter(None, remarks))]
            )
    return table(rows)


def question_lines(question: Question, most: int | None = None) -> Iterator[str]:
    yield f"{question.node} asks: {question.message}"
    if question.content is not None:
        lines = value_text(question.content).split("\n")
        yield indented("\n".join(line if most is None else line[:400] for line in lines[:most]))
        if most is not None and (len(lines) > most or any(len(line) > 400 for line in lines)):
            yield f"    ... all of it: orchestrator approvals {question.run_id}"


def plan_lines(plan: Plan) -> Iterator[str]:
    rows = []
    for path, node in plan.nodes.items():
        items = node["items"] or {}
        counts = f"{items['executed']:,} of {counted(items['total'], 'item')}" if "executed" in items else ""
        last = ", ".join(filter(None, [duration(node["last_seconds"]), spending(node["last_usage"])]))
        runs = node["action"] in ("execute", "may")
        remarks = "; ".join(filter(None, [counts if runs else "", node["reason"]]))
        rows.append([node["action"], path, f"last time {last}" if last and runs else "", remarks])
    yield from table(rows)
    yield from (f"Note: {notice}" for notice in plan.notices)
    paid = spending(plan.last_usage)
    cost = f" The nodes that would or may be executed took {paid} last time." if paid else ""
    yield f"This is the plan for a rerun of {plan.parent} ({plan.workflow}); nothing was executed.{cost}"


def node_lines(node: NodeDetail, *, debug: bool) -> Iterator[str]:
    yield from node_table({node["node"]: node}, whole=True)
    if node["executed_in"] not in (None, node["run_id"]):
        yield f"Executed in run {node['executed_in']}."
    if node["error"]:
        yield from _section("Error", node["error"])
    if node["traceback"]:
        yield from _section("Traceback", node["traceback"]) if debug else ["For its traceback, add --debug."]
    if node["parts"]:
        parts = node["parts"]
        if len(parts) > _LISTED:  # those that ended alike share a row
            parts = dict(sorted(parts.items(), key=lambda entry: outcome(entry[1])))
        yield from _section("Parts", "\n".join(node_table(parts, whole=False)))
        troubled = next((path for path, part in node["parts"].items() if part["error"]), next(iter(node["parts"])))
        yield f"\nTo see one: orchestrator show {node['run_id']} {shell_word(troubled)}"
    if node["items"] is None and node["inputs"] is not None:
        yield from _section("Inputs", _fields(node["inputs"]))
    seen: list[Json] = []
    for effect in node["effects"]:
        if effect["node"] == node["node"]:
            yield from _effect_lines(effect, seen)
    if node["status"] == "succeeded":
        yield from _section("Output", _fields(node["output"]))


def value_text(value: Json) -> str:
    return value if isinstance(value, str) else to_json(value, indent=2)


def _effect_lines(effect: Mapping[str, Json], seen: list[Json]) -> Iterator[str]:
    """`seen` is the messages of the node's last model call, which are not shown again."""
    request, result = effect["request"], effect.get("result")
    state = "" if effect["state"] == "done" else f" ({effect['state']})"
    if effect["kind"] == "chat":
        new = [message for message in request["messages"] if message not in seen]
        if repeated := len(request["messages"]) - len(new):
            yield f"\nSent to the model again: {counted(repeated, 'message')}"
        seen[:] = request["messages"]
        for message in new:
            yield from _section(f"Sent to the model as {message['role']}{state}", said(message, "content").strip())
        if result and result["reasoning"]:
            yield from _section("Reasoning", result["reasoning"])
        if result:
            yield from _section(
                f"Reply from {result['model']}, {spending(effect.get('usage'))}{state}", said(result, "text").strip()
            )
    elif effect["kind"] == "note":
        yield from _section(request["kind"].capitalize(), _fields(request["data"]))
    elif effect["kind"] in WORKSPACE_KINDS:
        if effect["kind"] == CHANGE and result:
            yield f"\nChanged in the workspace: {preview(', '.join(result), 600)}"
    else:
        yield f"\nEffect {effect['kind']}{state}: {effect_subject(effect)}"
    if "error" in effect:
        yield indented(effect["error"])


def _fields(value: Json) -> str:
    """An object field by field, so that its texts keep their lines."""
    if isinstance(value, list) and len(value) > _ENTRIES:
        return f"{value_text(value[:_ENTRIES])}\n... and {len(value) - _ENTRIES:,} more. For all of them, add --json."
    if not isinstance(value, dict) or not value:
        return value_text(value)
    texts = {name: _fields(item) for name, item in value.items()}
    is_block = {name: "\n" in text or (isinstance(value[name], dict) and value[name]) for name, text in texts.items()}
    return "\n".join(
        f"{name}:\n{indented(text, 2)}" if is_block[name] else f"{name}: {text}" for name, text in texts.items()
    )


def _section(title: str, text: str) -> Iterator[str]:
    yield f"\n{title}"
    yield indented(text.rstrip("\n"))


def _is_quiet(path: str, node: NodeSummary, is_long: bool) -> bool:
    if node["status"] == "succeeded" and node["origin"] != "executed":
        return node["origin"] == "cached" or (node["reason"] or "") in _QUIET
    return (is_long and not node["error"] and not (node["usage"] and path.isidentifier())) or (
        node["status"] == "not_run" and not node["reason"]
    )


def _items(node: NodeSummary) -> str:
    if not (items := node["items"]):
        return ""
    ends = [f"{count:,} {end}" for end, count in items.items() if end != "total"]
    is_mixed = ends and not all(count == items["total"] for count in items.values())
    return f" ({counted(items['total'], 'item')}{': ' + ', '.join(ends) if is_mixed else ''})"


def _ending(result: RunResult) -> Iterator[str]:
    run, status = result.run_id, result.status
    answer = f"orchestrator approve {run}{' --all' * (len(result.questions) > 1)}  (or: reject)"
    uncertain = [path for path, node in result.nodes.items() if node["status"] == "uncertain"]
    troubled = [shell_word(path) for path, node in result.nodes.items() if node["status"] == status]
    if status == "succeeded":
        compare, look = (
            f"Compare it: orchestrator diff {result.parent} {run}",
            f"Look inside: orchestrator show {run} NODE",
        )
        yield f"Run {run} succeeded in {duration(result.seconds)}. {compare if result.parent else look}"
    elif status == "waiting":
        yield f"Run {run} is waiting for {counted(len(result.questions), 'answer')}: {answer}"
    elif status == "running":
        yield f"Run {run} is running in another process."
    elif status == "rejected" and troubled:
        yield f"Run {run} was rejected. To ask anew: orchestrator rerun {run} --from {troubled[-1]}"
    elif uncertain:
        yield from _settling(result, uncertain[-1])
    elif status == "failed":
        yield f"Run {run} failed. What finished is kept."
        yield f"  Look inside:    orchestrator show {' '.join([run, *troubled[-1:]])}"
        higher = re.search(r"with a higher (--max-\w+)", " ".join(one["error"] or "" for one in result.nodes.values()))
        yield f"  Try again:      orchestrator resume {run}{f' {higher[1]} N' if higher else ''}"
        yield f"  After an edit:  orchestrator rerun {run}"
        if result.questions:
            yield f"  Answer:         {answer}"
    else:
        yield f"Run {run} was {status}. What finished is kept. Go on with: orchestrator resume {run}"


def _settling(result: RunResult, path: str) -> Iterator[str]:
    """Items are settled one by one: to name their node would assume that all of them have acted."""
    run, items = result.run_id, result.nodes[path]["items"]
    subject, one = (f"each uncertain item of {path}", f"{path}[N]") if items else (path, path)
    ending = "failed" if result.status == "failed" else f"was {result.status}"
    yield f"Run {run} {ending}. What finished is kept. Check whether {subject} has acted."
    yield f"  Look inside:    orchestrator show {run} {shell_word(path)}"
    yield f"  If it has:      orchestrator resume {run} --assume-done {shell_word(one)}"
    yield f"  If none has:    orchestrator resume {run} --retry-uncertain"
