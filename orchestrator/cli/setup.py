"""`init`, `validate` and `graph`."""

from collections.abc import Iterator
from pathlib import Path

import click

from ..errors import shell_word
from ..figures import counted
from .app import App, command
from .executing import input_option, typed
from .output import Styled


def named(workflow: str) -> str | Path:
    """A workflow's name; or its path, if it is a file seen from the current folder."""
    return (
        Path(workflow).absolute()
        if workflow.lower().endswith((".yaml", ".yml")) and Path(workflow).is_file()
        else workflow
    )


@command
@click.argument("target", metavar="[DIR]", type=Path, required=False)
def init(app: App, target: Path | None) -> None:
    """Make a project with the starter workflows. No file that exists is changed."""
    from ..starter import create

    folder = (app.folder or Path()) / (target or "")
    written, kept = create(folder)

    def lines() -> Iterator[str]:
        yield f"Wrote {counted(len(written), 'file')} in {folder.resolve()}."
        if kept:
            yield f"Left {counted(len(kept), 'file')} that existed unchanged."
        yield "Next:"
        if folder.resolve() != Path.cwd():
            yield f"  cd {shell_word(str(folder))}"
        yield "  orchestrator run weekly_kb"
        yield "It runs on a small embedded model until you name another in orchestrator.yaml."

    app.out.result({"project": str(folder.resolve()), "written": written, "kept": kept}, lines)


@command
@click.argument("workflow", required=False)
@input_option
def validate(app: App, workflow: str | None, inputs: tuple[str, ...]) -> None:
    """Report every mistake in one workflow or in all, without running anything."""
    lacks = app.project.validate(workflow and named(workflow), typed("-i", "NAME=VALUE", inputs) or None)

    def lines() -> Iterator[str]:
        for file, problems in lacks.items():
            yield Styled(f"valid  {file}{', but it cannot run here yet:' * bool(problems)}")
            yield from (f"\n{problem}\n" for problem in problems)

    warnings = [str(problem) for problems in lacks.values() for problem in problems]
    app.out.result({"workflows": list(lacks), "problems": [], "warnings": warnings}, lines)


@command
@click.argument("workflow")
@click.option("--format", "form", type=click.Choice(["text", "mermaid"]), default="text", help="How to draw it.")
@click.option("--mermaid", "form", flag_value="mermaid", help="The same as --format mermaid.")
def graph(app: App, workflow: str, form: str) -> None:
    """Draw a workflow's graph."""
    from . import drawing

    found = app.project.workflow(named(workflow))
    nodes = [{"id": node.id, "plugin": node.type.name, "needs": node.needs} for node in found.ordered]
    draw = drawing.mermaid if form == "mermaid" else drawing.lanes
    app.out.result({"workflow": found.id, "nodes": nodes}, lambda: draw(found))
