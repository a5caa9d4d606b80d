"""Running a suite from end to end."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypedDict, Unpack

from ...environment import Environment
from ...errors import InvalidProject, UsageError, suggest
from ...journal.records import Usage, total
from ...journal.store import Store
from ...launcher import Settings
from ...models.embedded.server import Servers
from ...observer import Observer
from ...values import Json
from .baseline import Baseline
from .judge import Judge
from .metrics import TOLERANCE, Contest, Measured, Metrics, Regression, contest, interval, metrics, regressions
from .outcome import Assessment, Outcome
from .suite import Case, Check, Suite
from .trials import TRIGGER, Trials


class EvalOptions(TypedDict, total=False):
    variants: Sequence[str]  # by default all, as with `cases`
    cases: Sequence[str]
    save_baseline: bool
    observer: Observer | None
    on_case: Callable[[Outcome], None]


class VariantReport(TypedDict):
    metrics: Metrics
    completion_interval: tuple[float, float]
    usage: Usage
    judging: Usage
    seconds: float
    contest: Contest | None
    compared_cases: int  # that the baseline has too
    regressions: list[Regression]
    newly_failed: list[str]


@dataclass(frozen=True)
class Evaluation:
    suite: str
    ok: bool
    too_small: bool  # for a change of the tolerance's size to stand out from chance
    long_steps: int
    baseline: str | None
    saved: bool
    variants: dict[str, VariantReport]
    cases: list[Outcome]

    def to_json(self) -> dict[str, Json]:
        return asdict(self)


def evaluate(environments: Callable[[], Environment], name: str | Path, **options: Unpack[EvalOptions]) -> Evaluation:
    """Raises UsageError, before anything is run, with every mistake in the suite."""
    root, suite = _vetted(environments, name)
    variants = _chosen("variant", options.get("variants"), list(suite.variants))
    ids = _chosen("case", options.get("cases"), [case.id for case in suite.spec.cases])
    saving = options.get("save_baseline", False)
    baseline = Baseline(root, suite, replacing=saving)
    is_whole = not (options.get("variants") or options.get("cases"))
    is_known = any(baseline.variants.get(one, {}).keys() & ids for one in variants)
    if baseline.variants and is_whole and not (is_known or saving):
        raise UsageError(f"{baseline.file} has none of these variants and cases. Renew it: --save-baseline")
    outcomes, observer = [], options.get("observer") or Observer()
    with Store(root, create=True) as store, closing(Servers(lambda text: None, observer.progress)) as servers:
        bench = _Bench(environments, suite, store, servers, observer)
        for variant in variants:
            for case in (case for case in suite.spec.cases if case.id in ids):
                outcomes.append(bench.try_case(variant, case))
                if tell := options.get("on_case"):
                    tell(outcomes[-1])
    by_variant = {one: [outcome for outcome in outcomes if outcome["variant"] == one] for one in variants}
    reports = {one: _report(own, by_variant[variants[0]], baseline) for one, own in by_variant.items()}
    is_sound = any(one["passed"] for one in outcomes) and not any(one["errors"] for one in outcomes)
    if saved := saving and is_sound:
        baseline.save(outcomes)
    ranges = [report["completion_interval"] for report in reports.values()]
    return Evaluation(
        suite=suite.document.file,
        ok=saved or (is_sound and not any(report["regressions"] for report in reports.values())),
        too_small=any(high - low > 2 * TOLERANCE for low, high in ranges),
        long_steps=suite.spec.long_steps,
        baseline=baseline.file if saved or baseline.variants else None,
        saved=saved,
        variants=reports,
        cases=outcomes,
    )


@dataclass(frozen=True)
class _Bench:
    """Each run has an environment of its own, as it would under `run`. Only the embedded models stay loaded."""

    environments: Callable[[], Environment]
    suite: Suite
    store: Store
    servers: Servers
    observer: Observer

    def try_case(self, variant: str, case: Case) -> Outcome:
        with self._environment() as environment:
            result, record = Trials(environment, self.suite, variant, self.observer).run(self.store, case)
        if result.status == "cancelled":
            raise KeyboardInterrupt
        return Assessment(self.suite, case, result, record, self._judge).outcome(variant)

    def _judge(self, check: Check, content: Json, paid: list[Usage]) -> str | None:
        with self._environment() as environment:
            judge = Judge(environment, Settings(trigger=TRIGGER))
            return judge.objection(self.store, check.model, check.judge or "", content, paid)

    @contextmanager
    def _environment(self) -> Iterator[Environment]:
        with self.environments() as environment:
            environment.servers = self.servers
            yield environment


def _vetted(environments: Callable[[], Environment], name: str | Path) -> tuple[Path, Suite]:
    with environments() as environment:
        root, catalog = environment.root, environment.catalog()
        suite = Suite.read(root, name, catalog.filters)
        for at, check in suite.checks():
            if check.judge is not None and (why := catalog.models.check(check.model)):
                with suite.reporting((*at, "model")):
                    raise UsageError(why)
    for variant in suite.variants:
        with environments() as environment:
            Trials(environment, suite, variant).vet()
    if suite.document.problems:
        raise InvalidProject(suite.document.problems)
    return root, suite


def _chosen(noun: str, asked: Sequence[str] | None, known: list[str]) -> list[str]:
    names = [asked] if isinstance(asked, str) else list(dict.fromkeys(asked or known))
    for name in set(names) - {*known}:
        raise UsageError(f'the suite has no {noun} "{name}". {suggest(name, known, "It has")}')
    return names


def _report(own: list[Outcome], first: list[Outcome], baseline: Baseline) -> VariantReport:
    stored = baseline.variants.get(own[0]["variant"], {})
    shared = [one for one in own if one["case"] in stored]
    before: list[Measured] = [stored[one["case"]] for one in shared]
    passed, by_first = ({one["case"]: one["passed"] for one in side} for side in (own, first))
    return VariantReport(
        metrics=metrics(own),
        completion_interval=interval(sum(passed.values()), len(own)),
        usage=total(one["usage"] for one in own),
        judging=total(one["judging"] for one in own),
        seconds=round(sum(one["seconds"] for one in own), 3),
        contest=None if own is first else contest(passed, first[0]["variant"], by_first),
        compared_cases=len(shared),
        regressions=list(regressions(metrics(before), metrics(shared))),
        newly_failed=[
            case for case in passed if not passed[case] and case in stored and stored[case]["counts"].get("passed")
        ],
    )
