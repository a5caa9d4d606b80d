"""What each method of `Context` does in the engine. An operation takes its caller and JSON, and returns JSON."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from ...values import Json

# The commonest first: a run imports only as many as it takes to find its operations.
_MODULES = (
    "lookups",
    "chat",
    "files",
    "waits",
    "plugin",
    "remarks",
    "describe",
    "http",
    "command",
    "bookmarks",
    "workspace",
)


@cache
def operation(name: str) -> Callable[..., Json]:
    modules = (import_module(f".{module}", __name__) for module in _MODULES)
    found: Callable[..., Json] = next(getattr(module, name) for module in modules if name in module.__all__)
    return found
