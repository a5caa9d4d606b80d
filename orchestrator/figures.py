"""Counts, times, costs and sizes as people read them."""

from .journal.records import Usage


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds >= 0.1 else f"{seconds * 1000:.0f} ms"
    return f"{seconds / 60:.1f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def spending(usage: Usage | None) -> str:
    """Tokens, with the cost if there was any."""
    if not usage or not usage["model_calls"]:
        return ""
    tokens = counted(usage["prompt_tokens"] + usage["completion_tokens"], "token")
    return f"{tokens}, cost {money(usage['cost'])}" if usage["cost"] else tokens


def money(cost: float | None) -> str:
    return "unknown" if cost is None else f"{cost:.6f}".rstrip("0").rstrip(".") if cost < 1 else f"{cost:,.2f}"


def size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 100_000 else f"{count / 1e3:.0f} kB"
