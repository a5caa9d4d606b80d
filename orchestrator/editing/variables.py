"""The variables that a template can use, each with an example and the text that inserts it."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from ..values import Json, dumps, preview
from .shapes import Variable

_DEEPEST, _MOST_FIELDS, _EXAMPLE_WIDTH = 3, 30, 160
_KINDS: dict[type, Json] = {str: "text", bool: "yes_no", list: "list", dict: "object", type(None): "empty"}


def variables(names: Iterable[str], helps: Mapping[str, str], values: Mapping[str, Json]) -> Iterator[Variable]:
    for name in names:
        about = helps.get(name, "")
        if name in values:
            own, *fields = _described(name, name, values[name], 0, "", "")
            own["help"] = about
            yield from (own, *fields)
        else:
            yield Variable(name=name, depth=0, kind="unknown", help=about, example=None, insert=f"{{{{ {name} }}}}")


def _described(name: str, way: str, value: Json, depth: int, before: str, after: str) -> Iterator[Variable]:
    """`way` is the expression that reaches it, between the loops that `before` opens and `after` closes."""
    kind, example, shown = _KINDS.get(type(value), "number"), preview(value, _EXAMPLE_WIDTH), way
    if isinstance(value, list):
        shown = "item" if "for item" not in before else f"item{depth + 1}"
        before, after = f"{before}{{% for {shown} in {way} %}}\n", f"{{% endfor %}}\n{after}"
        example = preview("; ".join(preview(one, _EXAMPLE_WIDTH // 2) for one in value[:_MOST_FIELDS]), _EXAMPLE_WIDTH)
        value = value[0] if value else None
    blank = f"{{{{ {shown} }}}}"
    insert = f"{before}{blank}\n{after}" if before else blank
    yield Variable(
        name=name, depth=depth, kind=kind, help="", example=None if isinstance(value, dict) else example, insert=insert
    )
    if isinstance(value, dict) and depth < _DEEPEST:
        for key, inner in islice(value.items(), _MOST_FIELDS):
            step = f".{key}" if key.isidentifier() else f"[{dumps(key)}]"
            yield from _described(name + step, shown + step, inner, depth + 1, before, after)
