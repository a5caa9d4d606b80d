"""`eval`."""

import os
from collections.abc import Iterator
from pathlib import Path

import click

from ..audit.evaluation.evaluate import Evaluation, VariantReport, evaluate
from ..audit.evaluation.metrics import TOLERANCE
from ..audit.evaluation.outcome import Outcome
from ..figures import counted, duration, money, spending
from ..observer import Observer
from ..values import preview
from .app import FAILED, App, command
from .executing import kill_children
from .output import Output, table

_SHARES = ("completion", "stuck", "legal_transitions", "argument_errors", "long_tasks", "context_overflow")
_SIGNIFICANT = 0.05
_MOST_FAILURES = 10


@command
@click.argument("suite")
@click.option("--variant", "variants", multiple=True, metavar="NAME", help="Only this variant.")
@click.option("--case", "cases", multiple=True, metavar="ID", help="Only this case.")
@click.option("--save-baseline", is_flag=True, help="Store the results, for later ones to be held against.")
def eval(app: App, suite: str, variants: tuple[str, ...], cases: tuple[str, ...], save_baseline: bool) -> int:
    """Run a workflow over the cases of a suite, and compare its variants.

    SUITE is a name in evals/, or a path. It fails if a metric is more than 5% worse than the stored baseline.
    """

    def tell(one: Outcome) -> None:
        verdict = "passed" if one["passed"] else "failed"
        app.out.note(f"{verdict}  {one['variant']}  {one['case']}  run {one['run_id']}  {duration(one['seconds'])}")

    name = Path(suite).resolve() if os.path.isfile(suite) else suite
    os.chdir(app.project.root)  # so that Python nodes see paths as the workflow does
    try:
        result = evaluate(
            *(app.project.environment, name),
            variants=variants,
            cases=cases,
            save_baseline=save_baseline,
            observer=_Downloads(app.out),
            on_case=tell,
        )
    except KeyboardInterrupt:
        kill_children()
        raise
    app.out.result(
        result.to_json(), lambda: [*_failures(result), *_table(result), "", *_doubts(result), *_verdict(result)]
    )
    return 0 if result.ok else FAILED


class _Downloads(Observer):
    def __init__(self, out: Output) -> None:
        self._out, self._label = out, ""

    def progress(self, label: str, done: int, total: int) -> None:
        if label != self._label:
            self._label = label
            self._out.note(f"{label} ...")


def _failures(result: Evaluation) -> Iterator[str]:
    for name in result.variants:
        failed = [one for one in result.cases if one["variant"] == name and not one["passed"]]
        failed.sort(key=lambda one: not one["errors"])
        yield from table(
            [
                ["failed", name, one["case"], one["run_id"], preview([*one["errors"], *one["failures"]][0], 300)]
                for one in failed[:_MOST_FAILURES]
            ]
        )
        if len(failed) > _MOST_FAILURES:
            yield f"and {len(failed) - _MOST_FAILURES:,} more of {name}; see --json"
        if failed:
            yield ""


def _table(result: Evaluation) -> list[str]:
    reports = list(result.variants.values())
    rows = [[counted(len(result.cases) // len(reports), "case"), *result.variants]]
    for metric in reports[0]["metrics"]:
        values = [report["metrics"][metric] for report in reports]
        if metric == "cost" or any(value is not None for value in values):
            label = metric.replace("_", " ") + f" ({result.long_steps}+ steps)" * (metric == "long_tasks")
            rows.append([label, *(_shown(metric, value) for value in values)])
    rows.append(["time", *(duration(report["seconds"]) for report in reports)])
    if any(report["judging"]["model_calls"] for report in reports):
        rows.append(["judging, besides", *(spending(report["judging"]) or "cached" for report in reports)])
    return table(rows)


def _doubts(result: Evaluation) -> Iterator[str]:
    for name, report in result.variants.items():
        if contest := report["contest"]:
            told = "more than chance" if contest["p"] < _SIGNIFICANT else "too few to tell them apart"
            yield (
                f"{name} passes {counted(contest['wins'], 'case')} that {contest['against']} fails, "
                f"and fails {contest['losses']} that it passes: {told} (p = {contest['p']:.2g})."
            )
    if result.too_small:
        ranges = (f"{_range(report)} for {name}" for name, report in result.variants.items())
        yield (
            f"The suite is too small to tell a change of {TOLERANCE:.0%} from chance. "
            f"On more tasks like these, completion could be {', '.join(ranges)}."
        )


def _verdict(result: Evaluation) -> Iterator[str]:
    size, reports = len(result.cases) // len(result.variants), result.variants.items()
    for name, report in reports:
        for one in report["regressions"]:
            now, before = (_shown(one["metric"], value) for value in (one["now"], one["baseline"]))
            yield f"Worse: {one['metric'].replace('_', ' ')} of {name} is {now}, and was {before}."
        if report["newly_failed"]:
            yield f"Passed in the baseline, and now fail as {name}: {', '.join(report['newly_failed'])}"
        if result.baseline and not result.saved and report["compared_cases"] < size:
            lacking = counted(size - report["compared_cases"], "case")
            yield f"The baseline lacks {lacking} of {name}, left out of the comparison."
    if result.saved:
        yield f"Stored as the baseline: {result.baseline}"
    elif unmeasured := sum(bool(one["errors"]) for one in result.cases):
        yield f"The evaluation failed, and stored nothing: {counted(unmeasured, 'case')} could not be measured."
    elif not any(one["passed"] for one in result.cases):
        yield "The evaluation failed, and stored nothing: no case passed."
    elif not result.ok:
        yield f"The evaluation failed against {result.baseline}. To accept these results: --save-baseline"
    elif any(report["compared_cases"] for _, report in reports):
        yield f"No metric is more than {TOLERANCE:.0%} worse than in {result.baseline}."
    else:
        yield "There is no baseline to compare with. Store one: --save-baseline"


def _range(report: VariantReport) -> str:
    return "{:.0%} to {:.0%}".format(*report["completion_interval"])


def _shown(metric: str, value: float | None) -> str:
    if metric == "cost":
        return money(value)
    if value is None:
        return "-"
    return f"{value:.1%}" if metric in _SHARES else f"{value:.2f}" if metric == "mean_steps" else f"{value:,}"
