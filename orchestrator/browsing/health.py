"""What a period's runs cost and how they ended, by day, workflow and model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from ..journal import runs
from ..journal.store import Store
from ..values import Json
from .listing import unsettled

Stats = Callable[[Sequence[str]], list[dict[str, Json]]]

_OUTCOMES = f"""SELECT date(started, 'unixepoch', 'localtime'), workflow, status, count(*) FROM runs
    WHERE started >= ? AND workflow = coalesce(?, workflow) AND status != 'running'
    AND {runs.NO_TRY} AND {runs.RECORDED} GROUP BY 1, 2, 3"""


@dataclass
class Spending:
    """Model calls. Their whole cost is known only if none of them is `unpriced`."""

    calls: int = 0
    tokens: int = 0
    known_cost: float = 0
    unpriced: bool = False

    def add(self, calls: int, tokens: int, cost: float | None) -> None:
        self.calls += calls
        self.tokens += tokens
        self.known_cost += cost or 0
        self.unpriced |= cost is None


@dataclass
class Sums:
    outcomes: Counter[str] = field(default_factory=Counter)  # of the runs that were started, by status
    paid: Spending = field(default_factory=Spending)
    cached: Spending = field(default_factory=Spending)  # what the cache saved
    reused: Spending = field(default_factory=Spending)  # what reruns took from earlier runs
    prompt_tokens: int = 0
    completion_tokens: int = 0
    model_seconds: float = 0
    mean_seconds: float | None = None  # of work in a run, which leaves out the time that it lay waiting

    def add_calls(self, row: Mapping[str, Json]) -> None:
        self.prompt_tokens += row["prompt_tokens"]
        self.completion_tokens += row["completion_tokens"]
        self.model_seconds += row["model_seconds"]
        self.paid.add(row["model_calls"], row["prompt_tokens"] + row["completion_tokens"], row["cost"])
        self.cached.add(row["cached_calls"], row["cached_tokens"], row["cached_cost"])
        self.reused.add(row["reused_calls"], row["reused_tokens"], row["reused_cost"])


@dataclass(frozen=True)
class Health:
    total: Sums
    days: dict[str, Sums]  # every day of the period, also those with no runs
    workflows: dict[str, Sums]
    models: dict[str, Sums]


def health(store: Store, stats: Stats, workflow: str | None, since: date) -> Health:
    """`stats` gives the rows of this workflow and period, for some groups."""
    total = Sums()
    days, workflows, models = (defaultdict[str, Sums](Sums) for _ in range(3))
    for row in stats(["day", "workflow", "model"]):
        for sums in (total, days[row["day"]], workflows[row["workflow"]], models[row["model"]]):
            sums.add_calls(row)
    for group, grouped in (("day", days), ("workflow", workflows)):
        for row in stats([group]):
            grouped[row[group]].mean_seconds = row["seconds"] / row["runs"] if row["runs"] else None
    live = [
        (date.fromtimestamp(run.started).isoformat(), run.workflow, run.status, 1)
        for run in unsettled(store)
        if run.started >= runs.midnight(since) and workflow in (None, run.workflow)
    ]
    for day, name, status, count in (*store.query(_OUTCOMES, [runs.midnight(since), workflow]), *live):
        for sums in (total, days[day], workflows[name]):
            sums.outcomes[status] += count
    period = [str(since + timedelta(step)) for step in range((date.today() - since).days + 1)]
    return Health(total, {day: days[day] for day in period}, _dearest_first(workflows), _dearest_first(models))


def _dearest_first(sums: Mapping[str, Sums]) -> dict[str, Sums]:
    return dict(sorted(sums.items(), key=lambda one: (-one[1].paid.known_cost, -one[1].paid.tokens, one[0])))
