"""`serve` and `tokens`."""

import os
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from importlib.util import find_spec

import click

from ..errors import UsageError, missing_extra
from ..project import How
from ..values import Json
from ..web.tokens import ROLES, Role, Tokens
from .app import FAILED, App, command
from .executing import kill_children
from .output import table

_HOST, _PORT = "127.0.0.1", 8765


@command
@click.option("--host", default=_HOST, show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=_PORT, show_default=True, help="0 takes a free one.")
@click.option("--once", is_flag=True, help="Only run what is due, and exit: for cron or Task Scheduler.")
@click.option("--workers", type=int, metavar="N", help="The most nodes and items at once in each run.  [default: 64]")
@click.option("--dask", metavar="ADDRESS", help="Execute nodes on the workers of this Dask scheduler.")
def serve(app: App, host: str, port: int, once: bool, **given: Json) -> int:
    """Fire the workflows' triggers, and serve the web app and the HTTP API."""
    project, how = app.project, How(workers=given["workers"], dask=given["dask"])
    os.chdir(project.root)  # so that Python nodes see paths as the workflow does

    def report(line: str) -> None:
        app.out.note(f"{datetime.now():%Y-%m-%d %H:%M:%S}  {line}")

    if once:
        results = (service := project.service(None, report, **how)).once()
        lines = [] if results or service.stuck else ["Nothing was due."]
        app.out.result([result.to_json() for result in results], lambda: lines)
        return (
            FAILED if service.stuck or any(result.status not in ("succeeded", "waiting") for result in results) else 0
        )
    if not all(map(find_spec, ("fastapi", "uvicorn"))):
        raise UsageError(missing_extra("serve", "web"))
    from ..web.server import serving

    try:
        with serving(project, host, port, report, how) as server:
            link = f"{server.url}/sign-in?token={server.token}"
            lines = [f"Serving {project.root}. Sign in with this link, which works until you stop it with Ctrl-C:"]
            lines += [f"\n    {link}\n", "To let someone else in: orchestrator tokens add NAME"]
            app.out.result({"url": server.url, "token": server.token, "link": link}, lambda: lines)
            while server.thread.is_alive():
                time.sleep(0.2)  # not `join`, which takes the thread for ended if Ctrl-C lands in it
    except KeyboardInterrupt:
        report("Stopped. Unfinished runs go on at the next start.")
        kill_children()
        sys.stderr.flush()
        os._exit(0)  # now: a thread that is still in a node's code must not act later
    return FAILED


@command
@click.argument("action", type=click.Choice(["list", "add", "remove"]), default="list")
@click.argument("name", required=False)
@click.option("--role", type=click.Choice(ROLES, case_sensitive=False), default="editor", show_default=True)
def tokens(app: App, action: str, name: str | None, role: Role) -> None:
    """List, add or remove the named tokens of `serve`.

    A viewer reads. An editor also edits and tries templates, and answers approvals. An admin also runs workflows.
    """
    kept = Tokens(app.project.root)
    if action == "list":
        people = kept.people()
        rows = [[one.name, one.role, f"since {datetime.fromtimestamp(one.since):%Y-%m-%d}"] for one in people]
        app.out.result(list(map(asdict, people)), lambda: table(rows) or ["None. orchestrator tokens add NAME"])
    elif name is None:
        raise UsageError(f"say whose token: orchestrator tokens {action} NAME")
    elif action == "remove":
        kept.remove(name)
        app.out.result({"removed": name}, lambda: [f"Removed. {name} is signed out."])
    else:
        token = kept.add(name, role)
        url = app.project.service(f"http://{_HOST}:{_PORT}").url

        def lines() -> Iterator[str]:
            yield f"The {role} token of {name}, which is shown only now:\n\n    {token}\n"
            yield "It can be pasted on the sign-in page, or opened as a link if the server is at this address:\n"
            yield f"    {url}/sign-in?token={token}"

        app.out.result({"name": name, "role": role, "token": token}, lines)
