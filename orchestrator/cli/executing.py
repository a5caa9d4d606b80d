"""What every command that executes nodes shares: its options, its progress, its questions and its ending."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click

from ..errors import StoreError
from ..project import How
from ..results import Interrupted, RunResult
from ..values import Json
from .app import FAILED, INTERRUPTED, WAITING, App, options, pairs
from .progress import Progress
from .report import run_lines

if TYPE_CHECKING:
    from ..workflow.inputs import Typed

_EXIT = {"succeeded": 0, "running": 0, "waiting": WAITING, "interrupted": INTERRUPTED}

how_options = options(
    click.option("--workers", type=int, metavar="N", help="The most nodes and items at once.  [default: 64]"),
    click.option("--dask", metavar="ADDRESS", help="Use the workers of this Dask scheduler; `off` for none."),
    click.option("--max-calls", type=int, metavar="N", help="Stop, resumably, after this many model calls."),
    click.option("--max-tokens", type=int, metavar="N", help="Stop, resumably, after this many tokens."),
    click.option("--max-cost", type=float, metavar="X", help="Stop, resumably, at this cost."),
    click.option("--no-ask", is_flag=True, help="Leave questions for `approve`, even on a terminal."),
)
input_option = click.option("-i", "--input", "inputs", multiple=True, metavar="NAME=VALUE", help="Give an input.")


def typed(option: str, form: str, texts: Iterable[str]) -> "dict[str, Typed]":
    from ..workflow.inputs import Typed

    return {name: Typed(text) for name, text in pairs(option, form, texts).items()}


def how_of(given: dict[str, Json]) -> How:
    """From the values of `how_options`."""
    budget = {unit: most for unit in ("calls", "tokens", "cost") if (most := given[f"max_{unit}"]) is not None}
    return How(workers=given["workers"], dask=given["dask"], budget=budget)


def execute(app: App, given: dict[str, Json], action: Callable[[How], RunResult]) -> int:
    """Carry out `action` with the values of `how_options`, and report the run."""
    progress = Progress(app.out)
    how = how_of(given) | How(observer=progress)
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() and not given["no_ask"] and not app.out.as_json:
        from .answering import ask_in_place

        how["ask"] = partial(ask_in_place, app.out, progress)
    os.chdir(app.project.root)  # so that Python nodes see paths as the workflow does
    try:
        result = action(how)
    except Interrupted as interrupted:
        result = interrupted.result
    except (KeyboardInterrupt, StoreError):  # a second Ctrl-C, or a full disk
        kill_children()
        raise
    finally:
        progress.close()
    unshown = replace(result, notices=[notice for notice in result.notices if notice not in progress.shown])
    app.out.result(result.to_json(), lambda: run_lines(unshown))
    for path, node in result.nodes.items() if app.out.debug else ():
        if node["error"] and (trace := app.project.snapshot(result.run_id, path)["traceback"]):
            app.out.note(f"\n{path}: {trace}")
    status = _EXIT.get(result.status, FAILED)
    if result.status in ("cancelled", "interrupted"):
        kill_children()
        sys.stdout.flush()
        os._exit(status)  # now: a thread that is still in a node's code must not act later
    return status


def kill_children() -> None:
    """End the processes that nodes started by themselves, and not through their `Context`."""
    import psutil

    from ..engine.processes import kill_tree

    for child in psutil.Process().children():
        kill_tree(child.pid)
