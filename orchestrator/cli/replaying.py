"""`replay`, `export` and `test`."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..audit.facade import RECORDINGS
from ..errors import UsageError
from ..figures import counted, spending
from ..values import as_text, preview
from .app import FAILED, App, command
from .output import indented, table

if TYPE_CHECKING:
    from ..audit.divergence import Divergence
    from ..audit.regression import Tested
    from ..audit.replay import Replay
    from ..audit.trajectory import Turn

_OTHERS_SHOWN = 5


@command
@click.argument("run", required=False)
@click.option("--step", is_flag=True, help="Walk through it turn by turn.")
@click.option("--live", is_flag=True, help="Call the real models, with the recorded tools, and compare the ways.")
def replay(app: App, run: str | None, step: bool, live: bool) -> int:
    """Run today's files against a run's record, offline, and name the first difference."""
    from ..audit.trajectory import turns

    _enter(app)
    result = app.project.replay(run, live=live)
    walk = list(turns(result.nodes)) if step else []
    for turn in () if app.out.as_json else walk:
        app.out.say(_turn_lines(turn))
        if _can_ask(app):
            click.prompt("Enter goes on", default="", show_default=False, prompt_suffix=" ", err=True)
    steps = {"turns": [asdict(turn) for turn in walk]} if step else {}
    app.out.result(result.to_json() | steps, lambda: _replay_lines(result))
    return 0 if result.matches else FAILED


@command
@click.argument("run", required=False)
@click.argument("path", required=False, type=Path)
@click.option("--yes", is_flag=True, help="Replace an existing recording without asking.")
def export(app: App, run: str | None, path: Path | None, yes: bool) -> int:
    """Save a run as a test: a YAML file, by default tests/recordings/WORKFLOW.yaml."""
    from ..audit.replay import play

    place = path.absolute() if path else RECORDINGS
    _enter(app)
    made = app.project.export(run, place)
    with app.project.environment() as environment:
        divergences = play(environment, made.recording).divergences
    if made.diff and not app.out.as_json:
        app.out.say(made.diff)
    if divergences:
        app.out.note("\n".join(["As a test, it fails with today's files:", *_divergence_lines(divergences)]))
    agreed = yes or not made.diff or (_can_ask(app) and click.confirm(f"Replace {made.file.name}?", err=True))
    if agreed:
        made.write()
    said = f"Wrote {made.file}. Run it: orchestrator test" if agreed else "Nothing was written. To replace it: --yes"
    fields = {"file": str(made.file), "written": agreed, "passes": not divergences, "diff": made.diff}
    app.out.result(fields, lambda: [said])
    return 0 if agreed else FAILED


@command
@click.argument("path", required=False, type=Path)
@click.option("--junit", "report", type=Path, metavar="FILE", help="Also write the results as JUnit XML.")
def test(app: App, path: Path | None, report: Path | None) -> int:
    """Replay a recording, or a folder of them (by default tests/recordings)."""
    from ..audit.regression import junit

    place, report = path.absolute() if path else RECORDINGS, report and report.absolute()
    _enter(app)
    results = app.project.test(place)
    if report:
        try:
            report.parent.mkdir(parents=True, exist_ok=True)
            report.write_bytes(junit(results))
        except OSError as error:
            raise UsageError(f"{report} cannot be written: {error.strerror}. Name another file.") from None
    passed = all(one.passed for one in results)
    tests = [asdict(one) | {"passed": one.passed} for one in results]
    app.out.result({"passed": passed, "tests": tests}, lambda: _test_lines(results))
    return 0 if passed else FAILED


def _enter(app: App) -> None:
    os.chdir(app.project.root)  # as for a run


def _can_ask(app: App) -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not app.out.as_json)


def _turn_lines(turn: "Turn") -> Iterator[str]:
    yield "  ".join(filter(None, [turn.node, f"step {turn.step}" if turn.step else "", turn.kind]))
    if turn.kind == "chat":
        for message in turn.request:
            if message["role"] != "assistant":
                yield indented(f"{message['role']}: {as_text(message.get('content'))}")
        if turn.result:
            asked = [f"{call['name']}({call['arguments']})" for call in turn.result["tool_calls"]]
            yield indented(f"model: {' '.join(filter(None, [turn.result['text'], *asked]))}")
    else:
        sides = {"asked": turn.request, "got": turn.result}
        yield from (indented(f"{side}: {preview(value, 300)}") for side, value in sides.items() if value is not None)
    if turn.error:
        yield indented(f"error: {turn.error}")


def _replay_lines(result: "Replay") -> Iterator[str]:
    rows = [
        [path, side, way.status, str(way.steps), str(way.context), str(way.tokens), ", ".join(way.tools)]
        for path, ways in result.trajectories.items()
        for side, way in ways.items()
    ]
    if rows:
        yield from table([["node", "", "status", "steps", "context", "tokens", "tools"], *rows])
    yield from result.notices
    yield from _divergence_lines(result.divergences)
    paid = f" It used {spent}." if (spent := spending(result.usage)) else ""
    if not result.matches:
        yield f"The replay diverges from run {result.run_id}.{paid}"
        return
    calls = counted(sum(len(node.chats) for node in result.nodes.values()), "model call")
    given = f", {len(result.not_executed):,} of them taken as recorded" * bool(result.not_executed)
    yield f"The replay matches run {result.run_id}: {calls}, {counted(len(result.nodes), 'node')}{given}.{paid}"


def _divergence_lines(divergences: "Sequence[Divergence]") -> Iterator[str]:
    yield from map(str, divergences[:1])
    yield from (f"Also: {one}".partition("\n")[0] for one in divergences[1 : 1 + _OTHERS_SHOWN])
    if (more := len(divergences) - 1 - _OTHERS_SHOWN) > 0:
        yield f"And {more:,} more, which --json lists."


def _test_lines(results: "Sequence[Tested]") -> Iterator[str]:
    for one in results:
        yield from table([["passed" if one.passed else "failed", one.file]])
        yield from map(indented, [*one.notices, *([one.error] if one.error else _divergence_lines(one.divergences))])
    failed = sum(not one.passed for one in results)
    yield f"{len(results) - failed} passed, {failed} failed."
    if any(one.divergences for one in results):
        yield "If the change is meant, run the workflow, then: orchestrator export RUN FILE"
