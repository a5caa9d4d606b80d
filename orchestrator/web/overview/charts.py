"""Stacked columns by day. Places are percentages, so a chart fits any width without stretching its letters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from ... import figures
from ...browsing.health import Spending, Sums
from ...browsing.listing import STATUSES
from ..visit import Visit

_LINES = 4  # at most, above the base line
_DATES = 5
_TIME_UNITS = ((3600, " h"), (60, " min"), (1, " s"))


@dataclass(frozen=True)
class Series:
    name: str  # its class in the style sheet; for a status, that status
    label: str
    amounts: Sequence[float]


@dataclass(frozen=True)
class Piece:
    series: Series
    y: float
    height: float


@dataclass(frozen=True)
class Column:
    day: str
    middle: float
    top: float
    pieces: list[Piece]
    cells: list[str]  # for each series, its amount in words
    is_unknown: bool


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    series: list[Series]
    columns: list[Column]  # the days that have something to show
    width: float  # of a day
    lines: list[tuple[float, str]]
    dates: list[tuple[float, str]]


def charts(visit: Visit, days: Mapping[str, Sums]) -> list[Chart]:
    sums = list(days.values())
    costs = [Series("first", visit.t("Cost"), [day.paid.known_cost for day in sums])]
    unknown = {day: cost(visit, one.paid) for day, one in days.items() if one.paid.unpriced}
    outcomes = [Series(status, "", [day.outcomes[status] for day in sums]) for status in STATUSES]
    tokens = [
        Series("first", visit.t("Sent to models"), [day.prompt_tokens for day in sums]),
        Series("second", visit.t("Written by models"), [day.completion_tokens for day in sums]),
    ]
    saved = [
        Series("first", visit.t("From the cache"), [day.cached.tokens for day in sums]),
        Series("second", visit.t("Reused by reruns"), [day.reused.tokens for day in sums]),
    ]
    times = [Series("first", visit.t("Average"), [day.mean_seconds or 0 for day in sums])]
    unit = next((one for one in _TIME_UNITS if max(times[0].amounts) >= 2 * one[0]), _TIME_UNITS[-1])
    return [
        _chart("cost", visit.t("Cost"), [*days], costs, figures.money, unknown=unknown),
        _chart("outcomes", visit.t("Runs by outcome"), [*days], [one for one in outcomes if any(one.amounts)]),
        _chart("tokens", visit.t("Tokens"), [*days], tokens),
        _chart("saved", visit.t("Tokens saved"), [*days], saved),
        _chart("time", visit.t("Working time of a run"), [*days], times, figures.duration, unit),
    ]


def cost(visit: Visit, spending: Spending) -> str:
    if not spending.unpriced:
        return figures.money(spending.known_cost)
    return (
        visit.t("%(cost)s + unknown", cost=figures.money(spending.known_cost))
        if spending.known_cost
        else visit.t("unknown")
    )


def _chart(
    name: str,
    title: str,
    days: Sequence[str],
    series: list[Series],
    worded: Callable[[float], str] | None = None,
    unit: tuple[float, str] = (1, ""),
    unknown: Mapping[str, str] | None = None,
) -> Chart:
    """Without `worded`, the amounts are counts. `unit` is the size and sign of the scale's unit.

    `unknown` has the words for the days whose amount is not all known.
    """
    stacks = [[one.amounts[position] for one in series] for position in range(len(days))]
    most, width, unknown = max(map(sum, stacks)), 100 / len(days), unknown or {}
    size, sign = unit
    step = size * _round_step(most / size / _LINES) if most else 1
    step = step if worded else max(1, step)
    count = max(1, ceil(most / step))
    columns = []
    for position, (day, stack) in enumerate(zip(days, stacks, strict=True)):
        top, pieces = 100.0, []
        for one, amount in zip(series, stack, strict=True):
            if height := 100 * amount / (step * count):
                pieces.append(Piece(one, round(top := top - height, 2), round(height, 2)))
        if pieces or day in unknown:
            cells = [unknown[day]] if day in unknown else [*map(worded or "{:,}".format, stack)]
            columns.append(
                Column(day, round((position + 0.5) * width, 3), round(top, 2), pieces, cells, day in unknown)
            )
    lines = [(100 - 100 * line / count, _short(line * step / size) + sign) for line in range(1, count + 1) if most]
    dated = range(len(days) - 1, -1, -ceil(len(days) / _DATES))
    dates = [(round((position + 0.5) * width, 3), days[position][5:]) for position in dated]
    return Chart(name, title, series, columns, round(width, 3), [(100, "0" if most else ""), *lines], dates)


def _round_step(least: float) -> float:
    power = 10.0 ** floor(log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _short(count: float) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if count >= size:
            return f"{count / size:g}{letter}"
    return f"{count:f}".rstrip("0").rstrip(".")
