"""`rollback` and `verify`."""

from collections.abc import Iterator

import click

from ..figures import counted
from .app import FAILED, App, command
from .output import table

_DONE = {"restore": "restored", "delete": "deleted"}
_MOST_PROBLEMS = 10


@command
@click.argument("run")
@click.argument("node", required=False)
@click.option("--dry-run", is_flag=True, help="Only list what would be done.")
@click.option("--partial", is_flag=True, help="Restore the other files even if some are refused.")
def rollback(app: App, run: str, node: str | None, dry_run: bool, partial: bool) -> int:
    """Restore the files that a run, or one node of it, wrote.

    A file that was edited since is refused, and then nothing changes.
    """
    result = app.project.rollback(run, node, dry_run=dry_run, partial=partial)
    files, subject = result["files"], f"{f'{node} of run' if node else 'run'} {result['run_id']}"
    refused = sum(file["action"] == "refused" for file in files)
    changed = counted(sum(file["action"] in _DONE for file in files), "file")

    def lines() -> Iterator[str]:
        words = _DONE if result["applied"] else {action: f"would {action}" for action in _DONE}
        yield from table([[words.get(f["action"], f["action"]), f["path"], f["reason"] or ""] for f in files])
        if result["cannot_undo"]:
            yield "Cannot be undone:"
            yield from table([[f"  {one['node']}", one["what"]] for one in result["cannot_undo"]])
        if not files:
            yield f"There is nothing to restore: {subject} wrote no file, or was rolled back already."
        elif result["applied"]:
            yield f"Rolled back {changed} of {subject}." + f" {counted(refused, 'file')} left as is." * bool(refused)
        elif refused and not (dry_run and partial):
            rest = " To restore the others, add --partial." * (refused < len(files))
            yield f"Nothing was changed: {counted(refused, 'file')} cannot be restored.{rest}"
        else:
            yield f"Nothing was changed. Without --dry-run, this rolls back {changed} of {subject}."

    app.out.result(result, lines)
    return FAILED if refused else 0


@command
@click.argument("run", required=False)
@click.option("--seal", metavar="SEAL", help="A seal that was kept elsewhere, from `show RUN --json`.")
def verify(app: App, run: str | None, seal: str | None) -> int:
    """Check that the record of a run, or of all runs, has not been changed."""
    result = app.project.verify(run, seal=seal)
    verdicts = result["runs"]

    def lines() -> Iterator[str]:
        yield from (f"failed  {problem}" for problem in result["problems"])
        noted: dict[str, list[str]] = {}
        for verdict in verdicts:
            problems = verdict["problems"]
            yield from (f"failed  {verdict['run_id']}  {problem}" for problem in problems[:_MOST_PROBLEMS])
            if len(problems) > _MOST_PROBLEMS:
                yield f"failed  {verdict['run_id']}  and {len(problems) - _MOST_PROBLEMS:,} more; see --json"
            for note in verdict["notes"]:
                noted.setdefault(note, []).append(verdict["run_id"])
        for note, ids in noted.items():
            yield f"Note on {', '.join(ids[:5])}{f' and {len(ids) - 5:,} more' * (len(ids) > 5)}: {note}."
        checked = f"{counted(len(verdicts), 'run')} with {counted(sum(one['events'] for one in verdicts), 'event')}"
        if not result["ok"]:
            yield f"The check failed. It covered {checked}."
        else:
            against = ["the journal's own hashes", *["the given seal"] * bool(seal), *["the key"] * result["keyed"]]
            yield f"Checked {checked} against {' and '.join(against)}: no change found."
            yield from (f"Seal: {one['seal']}" for one in verdicts if run and one["seal"])

    app.out.result(result, lines)
    return 0 if result["ok"] else FAILED
