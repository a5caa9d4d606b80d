"""`prune` and `cache`."""

import re
from collections.abc import Iterator
from dataclasses import asdict

import click

from ..errors import UsageError
from ..figures import counted, size
from .app import App, command


@command
@click.option("--older-than", metavar="AGE", help="Runs that ended more than this long ago, such as 90d.")
@click.option("--keep", type=click.IntRange(0), metavar="N", help="Runs beyond the N newest of each workflow.")
@click.option("--dry-run", is_flag=True, help="Only list what would be deleted.")
def prune(app: App, older_than: str | None, keep: int | None, dry_run: bool) -> None:
    """Delete old runs and free their space.

    With both options, a run must meet both. Running, waiting and interrupted runs stay, as do the marks of `unseen`.
    """
    age = None if older_than is None else _age(older_than)
    pruned = app.project.prune(older_than=age, keep=keep, dry_run=dry_run)

    def lines() -> Iterator[str]:
        if dry_run:
            yield f"Would delete {counted(len(pruned.removed), 'run')}. {' '.join(pruned.removed)}".strip()
        else:
            yield f"Deleted {counted(len(pruned.removed), 'run')} and freed {size(pruned.freed_bytes)}."
        if pruned.spared:
            yield f"Kept, because they or their reruns are unfinished: {' '.join(pruned.spared)}"

    app.out.result(asdict(pruned), lines)


@command
@click.argument("action", type=click.Choice(["size", "clear"]), default="size")
def cache(app: App, action: str) -> None:
    """Show the size of the cache, or clear it. Runs and their snapshots are not in it."""
    found = app.project.cache(clear=action == "clear")
    count = counted(found["entries"], "result")
    line = f"Cleared {count}." if action == "clear" else f"The cache holds {count} in {size(found['bytes'])}."
    app.out.result(found, lambda: [line])


def _age(text: str) -> float:
    """Not a duration as in a workflow: 90 meant as days, or 6m as months, would delete everything."""
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([hdw])", text.strip().lower())):
        raise UsageError(f'--older-than needs a unit of hours, days or weeks, as in 12h, 90d or 26w, not "{text}".')
    return float(found[1]) * 3600 * {"h": 1, "d": 24, "w": 168}[found[2]]
