"""The facade's own result types as OpenAPI schemas."""

from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from pydantic import create_model


def answers(hint: Any, status: int = 200) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`. It only describes: a large result is not checked again on its way out."""
    return {status: {"model": _model(hint)}}


@cache
def _model(hint: Any) -> Any:
    """Before Python 3.12, pydantic refuses the standard TypedDict."""
    if is_typeddict(hint) or (isinstance(hint, type) and is_dataclass(hint)):
        fields: dict[str, Any] = {name: (_model(one), ...) for name, one in get_type_hints(hint).items()}
        return create_model(hint.__name__, __module__=hint.__module__, **fields)
    if (origin := get_origin(hint)) in (None, Literal):
        return hint
    generic: Any = Union if origin is UnionType else origin
    return generic[tuple(map(_model, get_args(hint)))]
