"""The limits on the size and work of one template or expression, checked before the memory or time is spent."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, MappingView
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from itertools import islice

from jinja2 import Environment, Undefined, pass_environment
from jinja2.filters import make_attrgetter

from .. import limits
from ..errors import NodeError
from ..values import Json, as_text, plain

_CHARACTERS_A_STEP, _BYTES_AN_ITEM = 100, 8
# Filters and string methods that take a width, for each line of their text.
_WIDENING = frozenset({"center", "expandtabs", "indent", "ljust", "rjust", "zfill"})
# These take up to the product of their text's length and their argument's, in one step that nothing can interrupt.
_SEARCHING = frozenset({"lstrip", "rfind", "rindex", "rpartition", "rsplit", "rstrip", "strip", "trim"})
# So do these with the square of their text's length, which may be this much.
_REWRITING, _REWRITTEN_CHARACTERS = frozenset({"pprint", "striptags", "urlize", "wordwrap"}), limits.MB
# All threads share one interpreter, so slow templates take turns, with a rest in which a server's pages get through.
_SLOW_SECONDS, _TURN_SECONDS, _resting = 0.25, 0.1, threading.Lock()
_HOLDERS = (list, tuple, dict, MappingView)
# Filters that work on text. They are given a list or an object as JSON, where Jinja would give Python's notation.
_ON_TEXT = frozenset(
    {"capitalize", "center", "date", "e", "escape", "forceescape", "format", "from_json", "indent", "lower", "pprint"}
    | {"replace", "safe", "slug", "string", "striptags", "title", "trim", "truncate", "upper", "wordcount", "wordwrap"}
)
_WIDE_FIELD = re.compile(r"%(?:\(\w*\))?[-+ #0-9.]{0,12}(?:[0-9]{7}|\*)|\{[\w.!]*:[^{}]{0,12}(?:[0-9]{7}|\{)")


@dataclass(slots=True)
class _Allowance:
    steps: int
    next_look: float  # at the processor's clock, which is slow to read
    sizes: dict[int, tuple[object, int]] | None  # by id, each with its value so that the id stays its own
    began: float = 0  # on that clock, at the first look


_allowance: ContextVar[_Allowance] = ContextVar("allowance")


@contextmanager
def allowance(*, weighs: bool) -> Iterator[None]:
    """With `weighs`, a list or object counts with all that it holds, as often as it holds it."""
    token = _allowance.set(_Allowance(limits.RENDER_STEPS, time.monotonic() + _TURN_SECONDS, {} if weighs else None))
    try:
        yield
    finally:
        _allowance.reset(token)


def show(value: object) -> str:
    """A value as it stands in text."""
    text = value if isinstance(value, str) else str(value) if isinstance(value, Undefined) else as_text(_data(value))
    _spend(len(text) // _CHARACTERS_A_STEP)
    return text


def joined(pieces: Iterable[str], glue: str = "") -> str:
    """Join pieces of output, stopping as soon as they are too long."""
    kept, size = [], -len(glue)
    for piece in pieces:
        size += len(glue) + len(piece)
        _allow(size)
        kept.append(piece)
    return glue.join(kept)


def counted(items: Iterable[Json]) -> list[Json]:
    listed = list(islice(items, limits.RENDER_STEPS + 1))
    _spend(len(listed))
    return listed


def short_range(*ends: int) -> list[int]:
    numbers = range(*ends)
    if numbers[limits.ITEMS :]:
        raise NodeError(f"this range is over the limit of {limits.ITEMS:,} items.")
    return list(numbers)


def measured(value: Json) -> Json:
    """Count what a call or an operator made."""
    if isinstance(value, Iterator):  # as a list it has a length, and it prints as its items
        value = counted(value)
    elif isinstance(value, str | list | tuple):
        _allow(size := _length(value))
        _spend(size // _CHARACTERS_A_STEP)
    elif isinstance(value, int):
        _allow(value.bit_length() * 1000)
    return weighed(value)


def weighed(value: Json) -> Json:
    """Refuse what takes too long to compare, such as a list that holds another twice, forty levels deep."""
    _spend(0)
    sizes = _allowance.get().sizes
    if sizes is not None and isinstance(value, _HOLDERS) and _unfolded(value, sizes) > limits.READ_BYTES:
        raise NodeError(f"a list or object in it is over the limit of {limits.megabytes(limits.READ_BYTES)}. Split it.")
    return value


def foresee(name: str, subject: Json, args: list[Json]) -> None:
    """Refuse a filter or method whose result would be too large."""
    _spend(1)
    if name in ("batch", "round", "slice"):
        _allow(max((abs(arg) for arg in args if isinstance(arg, int)), default=0) * (10_000 if name == "round" else 50))
    elif name == "sum" and any(isinstance(arg, list | tuple) for arg in args):  # each item copies the sum so far
        _spend(len(subject) * _weight(subject) // _CHARACTERS_A_STEP // _BYTES_AN_ITEM)
    elif not isinstance(subject, str):
        return
    elif name in _SEARCHING:
        _spend(len(subject) * max(map(_length, args), default=0) // _CHARACTERS_A_STEP // _BYTES_AN_ITEM)
    elif name in _REWRITING and len(subject) > _REWRITTEN_CHARACTERS:
        raise NodeError(
            f"the text for {name} is over the limit of {limits.megabytes(_REWRITTEN_CHARACTERS)}. Split it."
        )
    elif name in _WIDENING:
        widths = [arg if isinstance(arg, int) else _length(arg) for arg in args]
        _allow(max(widths, default=0) * (subject.count("\n") + subject.count("\t") + 1))
    elif name == "format":
        if _WIDE_FIELD.search(subject):
            raise NodeError("a width in this format is too large, or is not a plain number.")
        _allow((subject.count("%") + subject.count("{")) * max(map(_weight, args), default=0))
    elif name == "replace" and len(args) > 1:
        _allow(subject.count(str(args[0])) * _weight(args[1]))
    elif name == "join" and args and isinstance(args[0], str | list | tuple):
        _allow(len(subject) * len(args[0]) + sum(map(_length, args[0])))
    elif name == "list":
        _allow(len(subject) * _BYTES_AN_ITEM)


def foresee_operator(operator: str, left: Json, right: Json) -> None:
    if operator == "%":
        foresee("format", left, [right])
    elif operator == "**" and isinstance(left, int) and isinstance(right, int):
        _allow((left.bit_length() - 1) * right * 1000)
    elif operator == "*":
        for many, times in ((left, right), (right, left)):
            if isinstance(many, str | list | tuple) and isinstance(times, int):
                _allow(max(_length(many), _weight(many)) * times)


def bounded(name: str, function: Callable[..., Json]) -> Callable[..., Json]:
    """A filter that keeps to the limits."""
    first = 1 if hasattr(function, "jinja_pass_arg") else 0

    @wraps(function)
    def call(*args: Json, **kwargs: Json) -> Json:
        subject, others = show(args[first]) if name in _ON_TEXT else args[first], args[first + 1 :]
        foresee(name, subject, [*others, *kwargs.values()])
        result = function(*args[:first], subject, *others, **kwargs)
        return result if result is subject else measured(result)

    return call


@pass_environment
def _join(environment: Environment, items: Iterable[Json], d: str = "", attribute: str | int | None = None) -> str:
    return joined(map(show, map(make_attrgetter(environment, attribute), counted(items))), show(d))


def _to_json(value: Json, indent: int | None = None) -> str:
    """JSON that leaves Chinese and markup readable, which Jinja's own filter escapes."""
    return json.dumps(_data(value), ensure_ascii=False, indent=indent and min(indent, 16))


FILTERS: dict[str, Callable[..., Json]] = {"join": _join, "tojson": _to_json}


def _data(value: object) -> Json:
    """The value as JSON data, unless its text is too long to write out."""
    size = 0

    def count(text: str) -> str:
        nonlocal size
        _allow(size := size + len(text))
        return text

    return plain(value, count)


def _length(value: Json) -> int:
    return len(value) if isinstance(value, str) else len(value) * _BYTES_AN_ITEM if type(value) in (list, tuple) else 0


def _weight(value: Json) -> int:
    """The length of a value when it is written out, with all that it holds."""
    return len(show(value))


def _unfolded(value: Json, sizes: dict[int, tuple[object, int]]) -> int:
    if not isinstance(value, _HOLDERS):
        return _BYTES_AN_ITEM + (value.bit_length() // 8 if isinstance(value, int) else _length(value))
    if id(value) not in sizes:
        held: Json = [*value, *value.values()] if isinstance(value, dict) else value
        _spend(1 + len(held) * _BYTES_AN_ITEM // _CHARACTERS_A_STEP)
        sizes[id(value)] = value, _BYTES_AN_ITEM + sum(_unfolded(item, sizes) for item in held)
    return sizes[id(value)][1]


def _spend(steps: int) -> None:
    left = _allowance.get()
    left.steps -= steps
    if left.steps < 0:
        raise NodeError(f"it takes over the limit of {limits.RENDER_STEPS:,} steps. Do this work in a python node.")
    if time.monotonic() > left.next_look:
        left.began = left.began or time.thread_time()
        if (used := time.thread_time() - left.began) > limits.RENDER_SECONDS:
            raise NodeError(f"it takes over the limit of {limits.RENDER_SECONDS} s. Do this work in a python node.")
        if used > _SLOW_SECONDS and left.sizes is not None and threading.active_count() > 1:
            with _resting:
                time.sleep(2 * _TURN_SECONDS)
        left.next_look = time.monotonic() + _TURN_SECONDS


def _allow(size: int) -> None:
    if size > limits.RENDERED_CHARACTERS:
        raise NodeError(f"the result is over the limit of {limits.megabytes(limits.RENDERED_CHARACTERS)}. Split it.")
