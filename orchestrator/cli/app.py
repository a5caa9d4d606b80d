"""The command group, the options that every command takes, and how errors end a command."""

import functools
import os
import re
import signal
import sys
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .. import __version__
from ..errors import InvalidProject, OrchestratorError, UsageError
from .output import Output

if TYPE_CHECKING:
    from ..project import Project

FAILED, BAD_USAGE, WAITING, INTERRUPTED = 1, 2, 3, 130

# Where each command is defined. Only the module of the one that is called is imported.
_MODULES = {
    "setup": ("init", "validate", "graph"),
    "running": ("run", "rerun", "resume", "cancel"),
    "answering": ("approvals", "approve", "reject"),
    "looking": ("runs", "show", "log"),
    "care": ("prune", "cache"),
    "replaying": ("replay", "export", "test"),
    "comparing": ("diff", "stats"),
    "auditing": ("rollback", "verify"),
    "evaluating": ("eval",),
    "serving": ("serve", "tokens"),
    "scheduling": ("schedule",),
    "chat": ("chat",),
    "plugins": ("plugins",),
    "skills": ("skills",),
    "doctor": ("doctor",),
    "completion": ("completion",),
}

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


@dataclass
class App:
    """What a command is given first."""

    out: Output
    folder: Path | None

    @functools.cached_property
    def project(self) -> "Project":
        from ..project import Project

        return Project(self.folder) if self.folder else Project.find()


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        for module, names in _MODULES.items():
            if name in names:
                found: click.Command = getattr(import_module(f".{module}", __package__), name)
                if ctx.resilient_parsing:
                    from .completion import with_completions

                    return with_completions(found)
                return found
        if ctx.resilient_parsing:
            return None
        return self._of_plugin(ctx, name)

    def _of_plugin(self, ctx: click.Context, name: str) -> click.Command:
        """The plugins stay started until the command has ended."""
        ctx.obj = App(Output(False, False), ctx.params.get("folder")).project
        registry = ctx.with_resource(ctx.obj.environment()).registry
        if name not in registry.commands:
            hint = registry.hint(
                name, dict.fromkeys([*self.list_commands(ctx), *registry.commands]), "The commands are"
            )
            raise click.UsageError(f'there is no command "{name}". {hint}', ctx)
        found: click.Command = registry.commands[name]
        return found


def options(*decorators: Decorator) -> Decorator:
    return lambda function: functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), function)


_common = options(
    click.option("-C", "folder", type=Path, metavar="DIR", help="The project; by default the nearest one upward."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON value, and nothing else, on stdout."),
    click.option("--debug", is_flag=True, help="Show tracebacks."),
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="orchestrator %(version)s")
@_common
def orchestrator(folder: Path | None, as_json: bool, debug: bool) -> None:
    """Run workflows of models and code, and rerun them from any node.

    RUN is an id, the start of one, a workflow's name (its latest run) or `latest`.
    NODE is an id, an item such as draft[3], or a path into a sub-workflow such as revise/judge.

    Exit status: 0 done, 1 the run failed, 2 bad usage or an invalid project, 3 waiting for a person, 130 interrupted.
    """


def command(function: Callable[..., int | None]) -> click.Command:
    """Make a command of a function that takes an `App` and its options, and may return an exit status."""

    @functools.wraps(function)
    def invoke(folder: Path | None, as_json: bool, debug: bool, **arguments: object) -> None:
        outer = click.get_current_context().find_root().params
        out = Output(as_json or outer["as_json"], debug or outer["debug"])
        try:
            status = function(App(out, folder or outer["folder"]), **arguments)
        except OrchestratorError as error:
            status = _report(out, error)
        except KeyboardInterrupt:
            status = INTERRUPTED
            out.fail("Interrupted.")
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            os._exit(0)
        sys.exit(status)

    parameters = [*getattr(function, "__click_params__", ())]
    invoke.__dict__["__click_params__"] = []
    summary = re.split(r"(?<=\.)\s", function.__doc__ or "")[0]  # click would cut it to one line
    made = click.command(short_help=summary)(_common(invoke))
    made.params[:0] = reversed(parameters)
    return made


def pairs(option: str, form: str, texts: Iterable[str]) -> dict[str, str]:
    """Options of the form NAME=VALUE."""
    found: dict[str, str] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise UsageError(f'{option} takes {form}, not "{text}".')
        if found.setdefault(name.strip(), value) != value:
            raise UsageError(f"{option} gives {name} two values. Keep one.")
    return found


def start() -> None:
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):  # each system has some of them; `nohup` asks to ignore one
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        status = orchestrator(prog_name="orchestrator", standalone_mode=False, windows_expand_args=False)
        sys.exit(status if isinstance(status, int) else 0)
    except OrchestratorError as error:  # of a plugin's command, or of starting the plugins to find one
        sys.exit(_report(Output(False, False), error))
    except click.ClickException as error:
        error.show()
        if "--json" in sys.argv:
            Output(True, False).result({"error": error.format_message()}, tuple)
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(INTERRUPTED)


def _report(out: Output, error: OrchestratorError) -> int:
    if out.debug:
        out.note("".join(traceback.format_tb(error.__traceback__)))
    if not isinstance(error, InvalidProject):
        out.fail(str(error), prefix="Error: ")
        return BAD_USAGE if isinstance(error, UsageError) else FAILED
    problems = [problem.to_json() for problem in error.problems]
    count = f"{len(problems)} mistake{'s' * (len(problems) != 1)}"
    out.fail(f"{error}\n\nFound {count}. Nothing was run.", details={"problems": problems})
    return BAD_USAGE
