"""`runs`, `show` and `log`."""

from collections.abc import Iterator
from shlex import quote

import click

from ..browsing.listing import STATUSES
from ..errors import UsageError
from ..figures import duration, spending
from ..results import RunResult
from ..values import Json, preview
from .app import App, command
from .output import table, to_json
from .report import node_lines, run_lines


@command
@click.argument("workflow", required=False)
@click.option("-n", "--limit", type=click.IntRange(0), default=20, show_default=True, help="How many; 0 for all.")
@click.option("--status", type=click.Choice(STATUSES, case_sensitive=False), help="Only runs with this status.")
def runs(app: App, workflow: str | None, limit: int, status: str | None) -> None:
    """List runs, newest first."""
    found = app.project.runs(workflow, limit, status=status)
    rows = [
        [
            *(run.status, run.run_id, run.workflow, run.started[:19].replace("T", " ")),
            *(duration(run.seconds), spending(run.usage), f"rerun of {run.parent}" if run.parent else ""),
        ]
        for run in found
    ]
    kind = f"No {status} runs" if status else "No runs"
    none = f'{kind} of a workflow with the id "{workflow}".' if workflow else f"{kind}{'' if status else ' yet'}."
    app.out.result([run.to_json() for run in found], lambda: table(rows) or [none])


@command
@click.argument("run", required=False)
@click.argument("node", required=False)
@click.option("--output", is_flag=True, help="Print only NODE's value, in the form that `rerun --pin` reads.")
def show(app: App, run: str | None, node: str | None, output: bool) -> None:
    """Show a run, or one node of it: inputs, the exact prompt, effects and output."""
    if node is None:
        if output:
            raise UsageError("--output needs a node: orchestrator show RUN NODE --output")
        result = _shown(app, run)

        def lines() -> Iterator[str]:
            yield f"{result.workflow}, started {result.started[:19].replace('T', ' ')}"
            yield from (f"  -i {name}={preview(value, 200)}" for name, value in result.inputs.items())
            yield from run_lines(result, whole=True)

        app.out.result(result.to_json(), lines)
    elif not output:
        detail = app.project.snapshot(run, node)
        app.out.result(detail, lambda: node_lines(detail, debug=app.out.debug))
    else:
        detail = app.project.snapshot(run, node)
        if detail["status"] != "succeeded":
            raise UsageError(
                f"{detail['node']} has no value in run {detail['run_id']}: its status is {detail['status']}. "
                "Name another run; list them with: orchestrator runs"
            )
        app.out.raw(to_json(detail["output"], indent=2) + "\n" if app.out.as_json else _editable(detail["output"]))


@command
@click.argument("run", required=False)
def log(app: App, run: str | None) -> None:
    """Print a run's events as JSON Lines."""
    if app.out.as_json:
        return app.out.result(list(app.project.log(run)), tuple)
    for event in app.project.log(run):
        app.out.raw(to_json(event) + "\n")


def _shown(app: App, run: str | None) -> RunResult:
    try:
        return app.project.show(run)
    except UsageError:
        if run and app.project.runs(limit=1) and run.partition("[")[0] in app.project.show().nodes:
            raise UsageError(f'"{run}" is a node. Name a run first: orchestrator show latest {quote(run)}') from None
        raise


def _editable(value: Json) -> str:
    """A reply as its text, or as its data if it has any: the text may have a code fence around the JSON."""
    if isinstance(value, dict) and "text" in value and value.keys() <= {"text", "data"}:
        if value.get("data") is not None:
            return to_json(value["data"], indent=2) + "\n"
        value = value["text"] if isinstance(value["text"], str) else value
    return value if isinstance(value, str) else to_json(value, indent=2) + "\n"
