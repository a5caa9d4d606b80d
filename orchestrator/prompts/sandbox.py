"""The Jinja environment of templates and expressions: it reaches data, and nothing of Python."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NoReturn

from jinja2 import StrictUndefined, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import missing
from jinja2.visitor import NodeTransformer

from ..errors import NodeError, OrchestratorError, suggest
from ..values import Json, kind_of
from . import bounds
from .filters import FILTERS

_DATA = (dict, list, str, int, float, type(None))
_NO_METHODS = ("encode", "format_map", "maketrans", "to_bytes", "translate")  # they make bytes, or text of any size


class Missing(StrictUndefined):
    """A name or field that does not exist. Any use but a test or `default` is an error that names it."""

    __slots__ = ()

    @property
    def _undefined_message(self) -> str:
        if self._undefined_hint:
            return self._undefined_hint
        if self._undefined_obj is missing:
            return f'"{self._undefined_name}" is not defined'
        return no_field(self._undefined_obj, self._undefined_name)

    def __json__(self) -> NoReturn:
        self._fail_with_undefined_error()


def no_field(holder: Json, name: str | int | None) -> str:
    if isinstance(holder, dict):
        return f'there is no field "{name}". {suggest(str(name), holder, "The fields are")}'
    if isinstance(holder, list) and isinstance(name, int):
        return f"there is no item {name} in a list of {len(holder)}. Items count from 0."
    hint = f" For that field of each item, use | map(attribute='{name}')." if isinstance(holder, list) else ""
    return f'the value is {kind_of(holder)}, so it has no field "{name}".{hint}'


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "+", "%"})
    concat = staticmethod(bounds.joined)

    def __init__(self, of_plugins: Iterable[tuple[str, Callable[..., Json]]] = ()) -> None:
        super().__init__(undefined=Missing, finalize=bounds.show, trim_blocks=True, lstrip_blocks=True, optimized=False)
        del self.filters["random"], self.globals["lipsum"]  # a rerun must see what the first run saw
        self.globals["range"] = bounds.short_range
        filters = self.filters | FILTERS | bounds.FILTERS | dict(of_plugins)
        self.filters = {name: bounds.bounded(name, function) for name, function in filters.items()}
        self.filters |= {"_counted": bounds.counted, "_method": self._method}
        self.filters |= {"_measured": bounds.measured, "_weighed": bounds.weighed}
        tests: dict[str, Json] = self.tests
        self.tests = {name: bounds.bounded(name, function) for name, function in tests.items()}

    def getitem(self, obj: Json, argument: Json) -> Json:
        """Data has only its fields and items: `note.title` and `row.values` never give a Python method."""
        if not isinstance(obj, _DATA):
            return super().getitem(obj, argument)
        try:
            return obj[argument]  # type: ignore[index]
        except (LookupError, TypeError):
            return self.undefined(obj=obj, name=argument)

    def getattr(self, obj: Json, attribute: str) -> Json:
        return self.getitem(obj, attribute) if isinstance(obj, _DATA) else super().getattr(obj, attribute)

    def _method(self, obj: Json, name: str) -> Json:
        """What `obj.name(...)` calls."""
        if isinstance(obj, _DATA) and (name in _NO_METHODS or not hasattr(obj, name)):
            raise NodeError(
                f'the value is {kind_of(obj)}, which has no method "{name}". Use a filter, as in x | upper.'
            )
        return super().getattr(obj, name)

    def call(self, context: Context, function: Json, /, *args: Json, **kwargs: Json) -> Json:
        owner = getattr(getattr(function, "__wrapped__", function), "__self__", None)
        bounds.foresee(getattr(function, "__name__", ""), owner, bounds.weighed([*args, *kwargs.values()]))
        return bounds.measured(super().call(context, function, *args, **kwargs))

    def call_binop(self, context: Context, operator: str, left: Json, right: Json) -> Json:
        bounds.foresee_operator(operator, left, right)
        return bounds.measured(super().call_binop(context, operator, left, right))

    def guarded(self, tree: nodes.Template) -> nodes.Template:
        """The parsed template, changed so that its loops and joins count against the limits."""
        guarded: nodes.Template = _Guard().visit(tree)
        guarded.set_environment(self)
        return guarded

    def unknown_filters(self, tree: nodes.Template) -> Iterator[tuple[nodes.Filter | nodes.Test, str, str]]:
        """Each filter or test that does not exist, with a message and a hint."""
        uses: list[nodes.Filter | nodes.Test] = [*tree.find_all(nodes.Filter), *tree.find_all(nodes.Test)]
        for use in uses:
            noun, known = ("filter", self.filters) if isinstance(use, nodes.Filter) else ("test", self.tests)
            names = [name for name in known if name[0].isalpha()]
            if use.name not in names:
                yield use, f'there is no {noun} "{use.name}"', suggest(use.name, names)


@lru_cache(maxsize=8)
def sandbox(of_plugins: tuple[tuple[str, Callable[..., Json]], ...]) -> Sandbox:
    return Sandbox(of_plugins)


@contextmanager
def evaluating(*, weighs: bool = False) -> Iterator[None]:
    """Give one evaluation its allowance of work, and turn its faults into NodeError."""
    try:
        with bounds.allowance(weighs=weighs):
            yield
    except OrchestratorError:
        raise
    except RecursionError:
        raise NodeError("it includes or calls itself without end.") from None
    except Exception as error:  # Jinja's filters raise all kinds on data that does not suit them
        raise NodeError(str(error) or type(error).__name__) from error


def syntax_hint(reason: str) -> str:
    """The hint for a syntax error that a word processor or an input method brought about, if this is one."""
    typographic = reason.startswith("unexpected char") and not reason.isascii()
    return "Retype it as plain punctuation, not curly or full-width: \" ' | ( ) , ." if typographic else ""


class _Guard(NodeTransformer):
    def visit_For(self, node: nodes.For) -> nodes.Node:
        assert isinstance(node.iter, nodes.Expr)
        node.iter = _filtered(node.iter, "_counted")
        node.body.insert(0, nodes.ExprStmt(_filtered(nodes.Const(None, lineno=node.lineno), "_weighed")))
        return self.generic_visit(node)

    def visit_Getitem(self, node: nodes.Getitem) -> nodes.Node:
        self.generic_visit(node)
        if isinstance(node.arg, nodes.Const):
            return node
        return _filtered(node, "_measured" if isinstance(node.arg, nodes.Slice) else "_weighed")

    def visit_List(self, node: nodes.Expr) -> nodes.Node:
        self.generic_visit(node)
        return _filtered(node, "_weighed") if getattr(node, "ctx", "load") == "load" else node

    visit_Tuple = visit_Dict = visit_Compare = visit_List

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        self.generic_visit(node)
        return _filtered(nodes.List(node.nodes, lineno=node.lineno), "join")

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        if isinstance(node.node, nodes.Getattr):
            node.node = _filtered(node.node.node, "_method", nodes.Const(node.node.attr))
        return self.generic_visit(node)


def _filtered(node: nodes.Expr, name: str, *args: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(node, name, list(args), [], None, None, lineno=node.lineno)
