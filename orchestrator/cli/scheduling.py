"""`schedule`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import TYPE_CHECKING

import click

from ..figures import counted
from .app import App, command
from .output import indented, table

if TYPE_CHECKING:
    from ..triggers.schedule import PastSlot, Scheduled

_NONE = 'Nothing is scheduled. To run a workflow by itself, give it triggers: [{cron: "0 8 * * MON"}]'


@command
@click.argument("workflow", required=False)
@click.option("-n", "--count", type=click.IntRange(0, 1000), default=3, show_default=True, help="How many next times.")
def schedule(app: App, workflow: str | None, count: int) -> None:
    """List the triggers: when each fires next, and what became of its latest slots."""
    found = app.project.schedule(workflow, count)

    def lines() -> Iterator[str]:
        for _, group in groupby(found, lambda one: one.file):
            entries = list(group)
            yield entries[0].workflow
            for entry in entries:
                yield from _trigger_lines(entry)
            if entries[0].broken:
                if entries[0].kind != "broken" and not entries[0].warning:
                    yield "  It has a mistake now. The last good version keeps this schedule."
                yield indented(entries[0].broken)
            yield ""
        yield "Triggers fire while `orchestrator serve` is running." if found else _NONE

    app.out.result([entry.to_json() for entry in found], lines)


def _trigger_lines(entry: "Scheduled") -> Iterator[str]:
    yield f"  {entry.description}" + f" ({entry.timezone})" * bool(entry.timezone)
    if entry.warning:
        yield indented(f"But {entry.warning}")
    coming = [["then" if at else "next", _when(time), _until(time)] for at, time in enumerate(entry.next)]
    yield from (f"    {line}" for line in table([*coming, *map(_past, entry.recent)]))


def _past(slot: "PastSlot") -> list[str]:
    run = slot.run_id and f"run {slot.run_id} {slot.status or 'was pruned'}"
    return [
        slot.state,
        _when(slot.time),
        ": ".join(filter(None, [slot.about, run, (slot.reason or "").split("\n")[0]])),
    ]


def _when(time: datetime) -> str:
    return f"{time:%a %Y-%m-%d %H:%M}"


def _until(time: datetime) -> str:
    minutes = max(1, round((time - datetime.now(UTC)).total_seconds() / 60))
    if minutes < 120:
        return f"in {counted(minutes, 'minute')}"
    return f"in {counted(round(minutes / 60), 'hour') if minutes < 2880 else counted(round(minutes / 1440), 'day')}"
