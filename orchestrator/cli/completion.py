"""`completion`, and what the Tab key offers for an argument."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
from click.shell_completion import CompletionItem, get_completion_class

from ..errors import OrchestratorError
from ..project import Project
from .app import App, command
from .output import safe

_RECENT = 20

# Each word with its description.
Words = Iterable[tuple[str, str | None]]


@command
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(app: App, shell: str) -> None:
    """Print the script that lets a shell complete commands, workflows, runs and nodes.

    \b
    In ~/.bashrc:                  eval "$(orchestrator completion bash)"
    In ~/.zshrc, after compinit:   eval "$(orchestrator completion zsh)"
    In ~/.config/fish/config.fish: orchestrator completion fish | source
    """
    kind = get_completion_class(shell)
    assert kind
    root = click.get_current_context().find_root().command
    script = kind(root, {}, "orchestrator", "_ORCHESTRATOR_COMPLETE").source()
    app.out.result({"shell": shell, "script": script}, script.splitlines)


def with_completions(found: click.Command) -> click.Command:
    """Parameters of one name mean the same in every command, so no command has to say how they are completed."""
    for parameter in found.params:
        parameter.shell_complete = partial(_complete, parameter, parameter.shell_complete)  # type: ignore[method-assign]
    return found


def _complete(
    parameter: click.Parameter,
    usual: Callable[[click.Context, str], list[CompletionItem]],
    ctx: click.Context,
    incomplete: str,
) -> list[CompletionItem]:
    if parameter.name in ("folder", "target", "path"):
        return [CompletionItem(incomplete, "file" if parameter.name == "path" else "dir")]
    if not (offer := _OFFERS.get(parameter.name or "")):
        return usual(ctx, incomplete)
    words: dict[str, str | None] = {}
    with suppress(OrchestratorError, OSError):  # the command itself will say what is wrong
        folder = ctx.params.get("folder") or ctx.find_root().params.get("folder")
        words.update(offer(Project(Path(folder).expanduser()) if folder else Project.find(), ctx))
    return [
        CompletionItem(safe(word), help=about and safe(about))
        for word, about in words.items()
        if word.startswith(incomplete)
    ]


def _workflows(project: Project, ctx: click.Context) -> Words:
    from ..workflow.catalog import workflow_files

    return [(Path(file).stem, None) for file in workflow_files(project.root)]


def _runs(project: Project, ctx: click.Context) -> Iterator[tuple[str, str | None]]:
    runs = project.runs(limit=_RECENT)
    yield from ((run.run_id, f"{run.workflow} {run.status} {run.started[:16]}") for run in runs)
    yield from ((run.workflow, None) for run in runs)
    if runs:
        yield "latest", None


def _nodes(project: Project, ctx: click.Context) -> Words:
    return [(name, node["status"]) for name, node in project.show(ctx.params.get("run")).nodes.items()]


_OFFERS: dict[str, Callable[[Project, click.Context], Words]] = {
    "workflow": _workflows,
    **dict.fromkeys(("run", "a", "b"), _runs),
    **dict.fromkeys(("node", "start", "only", "unset", "assume_done"), _nodes),
}
