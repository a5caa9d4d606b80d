"""`diff` and `stats`."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from io import StringIO
from typing import TYPE_CHECKING

import click

from ..errors import UsageError
from ..figures import counted, duration, money, spending
from ..values import Json, dumps, preview
from .app import App, command
from .output import table

if TYPE_CHECKING:
    from ..audit.agents import AgentStats
    from ..audit.changes import Change
    from ..audit.diff import Diff, NodeDiff, Side

_NODES, _LINES, _WIDTH = 20, 24, 200  # shown without --all
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")


@command
@click.argument("a", required=False)
@click.argument("b", required=False)
@click.option("--all", "whole", is_flag=True, help="Show every difference in full.")
def diff(app: App, a: str | None, b: str | None, whole: bool) -> None:
    """Compare two runs, node by node, and name the first cause.

    One run is compared with its parent, or else with the run of its workflow before it.
    """
    result = app.project.diff(a, b)
    app.out.result(result, lambda: _diff_lines(result, whole))


@command
@click.argument("workflow", required=False)
@click.option("--by", multiple=True, metavar="GROUPS", help="Any of workflow, node, model, user and day, with commas.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="From this day on.")
@click.option(
    "--agents", is_flag=True, help="How agents fared: stuck, retried, helped by a person, and why they failed."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
def stats(
    app: App, workflow: str | None, by: tuple[str, ...], since: datetime | None, agents: bool, as_csv: bool
) -> None:
    """Sum up model calls, tokens, cost, time, and what the cache and reruns saved."""
    from ..audit.agents import AgentStats
    from ..audit.stats import MEASURES, grouping

    if as_csv and app.out.as_json:
        raise UsageError("give --csv or --json, not both.")
    if agents and by:
        raise UsageError("--agents has a row for each agent node, so it takes no --by.")
    groups = grouping(re.findall(r"[^\s,，]+", ",".join(by).lower()) or ["workflow"])
    day = since.date() if since else None
    if agents:
        found = app.project.agent_stats(workflow, since=day)
        if as_csv:
            return app.out.raw(_csv(list(AgentStats.__annotations__), found))
        return app.out.result(found, lambda: _agent_lines(found) if found else ["No agent has finished a task."])
    rows = app.project.stats(workflow, by=groups, since=day)
    if as_csv:
        return app.out.raw(_csv([*groups, *MEASURES], rows))
    app.out.result(rows, lambda: _stats_table(groups, rows) if rows else ["There is nothing to count."])


def _diff_lines(result: "Diff", whole: bool) -> Iterator[str]:
    yield from table(
        [
            [mark, run["run_id"], run["workflow"], run["status"], duration(run["seconds"]), spending(run["usage"])]
            for mark, run in (("-", result["a"]), ("+", result["b"]))
        ]
    )
    yield from _block("inputs", list(_change_lines(result["inputs"])), whole)
    changed = [node for node in result["nodes"] if node["changed"]]
    for node in changed[: None if whole else _NODES]:
        yield from _node_lines(node, whole)
    if len(changed) > _NODES and not whole:
        yield f"\n... and {len(changed) - _NODES:,} more that differ. To see them, add --all."
    yield from _block("outputs", list(_change_lines(result["outputs"])), whole)
    yield ""
    if same := [node["node"] for node in result["nodes"] if not node["changed"]]:
        same.sort(key=lambda path: not path.isidentifier())
        yield f"The same: {', '.join(same[:8])}{f', and {len(same) - 8:,} more' * (len(same) > 8)}"
    cause = result["cause"]
    yield f"First cause: {': '.join(filter(None, [cause['node'], cause['reason']]))}" if cause else "No node differs."


def _node_lines(node: "NodeDiff", whole: bool) -> Iterator[str]:
    a, b = node["a"], node["b"]
    if not (a and b):
        yield f"\n{node['node']}  only in the {'first' if a else 'second'} run"
        return
    pairs = zip(_figures(a), _figures(b), strict=True)
    figures = [old if old == new else f"{old or 'none'} -> {new or 'none'}" for old, new in pairs]
    yield "\n" + "   ".join(filter(None, [node["node"] + f" (was {a['node']})" * (a["node"] != b["node"]), *figures]))
    for use in node["uses"]:
        yield f"  {use['name']}: version {(use['a'] or 'none')[:8]} -> {(use['b'] or 'none')[:8]}"
        yield from _cut([*use["lines"], *_change_lines(use["settings"])], whole, "    ")
    yield from _cut(list(_change_lines(node["params"], "parameter ")), whole, "  ")
    if node["trajectory"]:
        yield "  trajectory:"
        yield from _cut(node["trajectory"], whole, "    ")
    yield from _cut(list(_change_lines(node["output"])), whole, "  ")


def _figures(side: "Side") -> list[str]:
    state = side["origin"] or "" if side["status"] == "succeeded" else side["status"]
    return [state, spending(side["usage"]), duration(side["seconds"])]


def _change_lines(changes: "Sequence[Change]", noun: str = "") -> Iterator[str]:
    for change in changes:
        if change["lines"]:
            yield f"{noun}{change['name']}:"
            yield from (f"  {line}" for line in change["lines"])
        else:
            yield f"{noun}{change['name']}: {preview(dumps(change['a']), 80)} -> {preview(dumps(change['b']), 80)}"


def _block(title: str, lines: list[str], whole: bool) -> Iterator[str]:
    if lines:
        yield f"\n{title}"
        yield from _cut(lines, whole, "  ")


def _cut(lines: list[str], whole: bool, margin: str) -> Iterator[str]:
    """A long line is shown from just before where it parts from its counterpart."""
    shown = lines if whole else lines[:_LINES]
    for line in shown:
        if len(line) > _WIDTH and not whole:
            at = len(line) - len(line.lstrip()) + 1
            alike = max((_shared(line[at:], other[at:]) for other in shown if other != line), default=0)
            rest = line[at:] if alike < _WIDTH // 2 else "..." + line[at + alike - 40 :]
            line = line[:at] + rest[:_WIDTH] + "..." * (len(rest) > _WIDTH)
        yield margin + line
    if len(lines) > len(shown):
        yield f"{margin}... {counted(len(lines) - len(shown), 'more line')}; add --all"


def _shared(a: str, b: str) -> int:
    """How many characters they start with alike."""
    return next((at for at, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), min(len(a), len(b)))


def _stats_table(groups: list[str], rows: list[dict[str, Json]]) -> list[str]:
    def saved(row: Mapping[str, Json], origin: str) -> str:
        tokens, cost = row[f"{origin}_tokens"], row[f"{origin}_cost"]
        return f"{counted(tokens, 'token')}, cost {money(cost)}" if row[f"{origin}_calls"] else "-"

    head = ["runs", "calls", "tokens in", "tokens out", "cost", "time", "saved by cache", "saved by reruns"]
    body = [
        [
            *(row[name] for name in groups),
            *(f"{row[name]:,}" for name in ("runs", "model_calls", "prompt_tokens", "completion_tokens")),
            money(row["cost"]),
            duration(row["model_seconds" if "model" in groups else "seconds"]),
            *(saved(row, origin) for origin in ("cached", "reused")),
        ]
        for row in rows
    ]
    return table([[*groups, *head], *body])


def _agent_lines(rows: "list[AgentStats]") -> Iterator[str]:
    body = [
        [
            *(row["workflow"], row["node"], f"{row['tasks']:,}"),
            *(f"{rate:.1%}" for rate in (row["success_rate"], row["stuck_rate"], row["retry_rate"], row["human_rate"])),
            f"{row['mean_steps']:.1f}",
        ]
        for row in rows
    ]
    yield from table([["workflow", "node", "tasks", "succeeded", "stuck", "retried", "human", "mean steps"], *body])
    for row in rows:
        if row["failures"] or row["refusals"]:
            yield f"\n{row['workflow']} {row['node']}"
            yield from (f"  {count:,} failed: {cause}" for cause, count in row["failures"].items())
            yield from (f"  {count:,} refused by {guard}" for guard, count in row["refusals"].items())


def _csv(columns: list[str], rows: Sequence[Mapping[str, Json]]) -> str:
    """An unknown cost is a word: an empty cell would be summed as nothing."""

    def cell(name: str, value: Json) -> Json:
        if value is None and name.endswith("cost"):
            return "unknown"
        if isinstance(value, dict):
            value = "; ".join(f"{key} ({count})" for key, count in value.items())
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    lines = [columns, *([cell(name, row[name]) for name in columns] for row in rows)]
    csv.writer(text := StringIO(), lineterminator="\n").writerows(lines)
    return text.getvalue()
