"""The kinds of goal. Each turns measured results into one line of the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from benchmarks.engines.catalog import OURS, Engine
from benchmarks.sampling import Job, Results
from benchmarks.trials import Sample

ABSENT = "-"


@dataclass(frozen=True)
class Line:
    work: str
    goal: str
    ours: str = "failed"
    other: str = ABSENT
    ratio: str = ABSENT
    met: bool | None = False


@dataclass(frozen=True)
class Goal:
    jobs: tuple[Job, ...]
    judge: Callable[[Results], Line]


def seconds(value: float) -> str:
    return f"{value:.3f} s" if value < 10 else f"{value:.1f} s"


def megabytes(value: float) -> str:
    return f"{value:.2f} MB" if value < 10 else f"{value:,.0f} MB"


def goal(work: str, wording: str, jobs: Sequence[Job], fill: Callable[..., tuple[str, str, str, bool | None]]) -> Goal:
    """`fill` gets the results and our median for each job, and gives the rest of the line."""

    def judge(results: Results) -> Line:
        medians = [results.median(job, OURS) for job in jobs]
        return Line(work, wording) if None in medians else Line(work, wording, *fill(results, *medians))

    return Goal(tuple(jobs), judge)


def beats(job: Job, factor: float | None, peer: Engine | None = None, *, disk: bool = False) -> Goal:
    """Better by `factor` than `peer`, or else than the best peer that ran."""
    figure, show = (attrgetter("disk_mb"), megabytes) if disk else (attrgetter("seconds"), seconds)

    def fill(results: Results, ours: Sample) -> tuple[str, str, str, bool | None]:
        medians = {each.title: results.median(job, each) for each in ([peer] if peer else job.peers)}
        figures = [(figure(sample), title) for title, sample in medians.items() if sample]
        if not figures:
            return show(figure(ours)), ABSENT, ABSENT, None
        best, title = min(figures)
        ratio = best / figure(ours)
        return show(figure(ours)), f"{title} {show(best)}", f"{ratio:.2f}x", ratio >= factor if factor else None

    wording = f"{factor:g}x {'less disk' if disk else 'faster'}" if factor else ABSENT
    return goal(f"{job.title}: disk" if disk else job.title, wording, [job], fill)


def near_ideal(job: Job, ideal: float, margin: float) -> Goal:
    def fill(_: Results, ours: Sample) -> tuple[str, str, str, bool]:
        excess = ours.seconds / ideal - 1
        return seconds(ours.seconds), f"ideal {seconds(ideal)}", f"{excess:+.1%}", excess <= margin

    return goal(job.title, f"within {margin:.0%}", [job], fill)


def within(job: Job, limit: float) -> Goal:
    def fill(_: Results, ours: Sample) -> tuple[str, str, str, bool]:
        return seconds(ours.seconds), ABSENT, ABSENT, ours.seconds < limit

    return goal(job.title, f"under {limit:g} s", [job], fill)


def makes_calls(job: Job, wanted: int) -> Goal:
    def fill(_: Results, ours: Sample) -> tuple[str, str, str, bool]:
        return f"{ours.calls:,}", ABSENT, ABSENT, ours.calls == wanted

    return goal(f"{job.title}: model calls", f"exactly {wanted:,}", [job], fill)


def fits_in(job: Job, limit_mb: float) -> Goal:
    def fill(_: Results, ours: Sample) -> tuple[str, str, str, bool]:
        return megabytes(ours.rss_mb), ABSENT, ABSENT, ours.rss_mb < limit_mb

    return goal(f"{job.title}: peak memory", f"under {megabytes(limit_mb)}", [job], fill)


def keeps_pace(job: Job, base: Job, base_name: str, limit: float) -> Goal:
    def fill(_: Results, other: Sample, ours: Sample) -> tuple[str, str, str, bool]:
        ratio = ours.seconds / other.seconds
        return seconds(ours.seconds), f"{base_name} {seconds(other.seconds)}", f"{ratio:.2f}x", ratio <= limit

    return goal(job.title, f"within {limit:g}x", [base, job], fill)


def outruns(job: Job, base: Job, base_name: str, factor: float) -> Goal:
    def fill(_: Results, other: Sample, ours: Sample) -> tuple[str, str, str, bool]:
        ratio = other.seconds / ours.seconds
        return seconds(ours.seconds), f"{base_name} {seconds(other.seconds)}", f"{ratio:.2f}x", ratio >= factor

    return goal(job.title, f"{factor:g}x faster", [base, job], fill)


def rate(job: Job, *, of_cpu: bool = False) -> Goal:
    """With `of_cpu`, what one core for the coordinator could reach if nothing else held it back."""

    def fill(_: Results, ours: Sample) -> tuple[str, str, str, None]:
        return f"{job.n / (ours.cpu_seconds if of_cpu else ours.seconds):,.0f}", ABSENT, ABSENT, None

    return goal(f"{job.title}: nodes per second{' of coordinator CPU' * of_cpu}", ABSENT, [job], fill)


def grows_linearly(job: Job, base: Job, unit: str, limit: float) -> Goal:
    def fill(_: Results, small: Sample, large: Sample) -> tuple[str, str, str, bool]:
        ours, other = large.seconds / job.n * 1e6, small.seconds / base.n * 1e6
        return f"{ours:,.2f} µs", f"{other:,.2f} µs at {base.n:,}", f"{ours / other:.2f}x", ours / other <= limit

    return goal(f"{job.title}: time per {unit}", f"within {limit:g}x", [base, job], fill)
