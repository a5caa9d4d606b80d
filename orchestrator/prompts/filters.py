"""The filters that templates and expressions have beyond Jinja's own."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from ..values import Json, kind_of, parse_json, preview

_DATE_CODE = re.compile(r"%(-?)([_0^#:]?[A-Za-z%])")


def date(value: str, pattern: str = "%Y-%m-%d") -> str:
    """Format an ISO 8601 time, such as `run.now`, in its own time zone."""
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        raise ValueError(f'date needs a time such as 2027-01-31 or 2027-01-31T08:00, not "{preview(value)}".') from None

    def field(code: re.Match[str]) -> str:
        text = moment.strftime(f"%{code[2]}")
        return text.lstrip("0 ") or "0" if code[1] else text

    # One code at a time, since Windows has no %-d and refuses text such as 年 that is outside its code page.
    return _DATE_CODE.sub(field, pattern)


def flatten(items: Iterable[Json]) -> Iterator[Json]:
    """Open one level of lists."""
    return (
        inner for item in _listed(items, "flatten") for inner in (item if isinstance(item, list | tuple) else [item])
    )


def zip_lists(*lists: Iterable[Json]) -> Iterator[list[Json]]:
    """Pair up lists of the same length."""
    columns = [_listed(items, "zip") for items in lists]
    if len(set(map(len, columns))) > 1:
        raise ValueError(
            f"zip needs lists of one length, not of {' and '.join(str(len(one)) for one in columns)} items."
        )
    return map(list, zip(*columns, strict=True))


def from_json(text: str) -> Json:
    try:
        return parse_json(text)
    except ValueError as error:
        raise ValueError(f'"{preview(text)}" is not JSON: {error}') from None


def slug(value: str) -> str:
    """Text that is safe as a file name. Letters of every script are kept."""
    text = unicodedata.normalize("NFKC", value).lower()
    spaced = "".join(character if unicodedata.category(character)[0] in "LMN" else " " for character in text)
    return re.sub(" +", "-", spaced.strip())[:80].rstrip("-") or "untitled"


def _listed(items: Iterable[Json], name: str) -> list[Json]:
    if items is None or isinstance(items, str | dict | int | float):
        raise ValueError(f"{name} needs a list, not {kind_of(items)}.")
    return list(items)


FILTERS: dict[str, Callable[..., Json]] = {
    "date": date,
    "flatten": flatten,
    "from_json": from_json,
    "slug": slug,
    "zip": zip_lists,
}
