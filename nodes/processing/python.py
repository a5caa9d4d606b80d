from typing import Annotated

from orchestrator import Context, Doc, Json, node


@node("python", version="1", remote=True, check=lambda check: check.function("function", "args"))
def python(
    ctx: Context,
    function: Annotated[str, Doc("A file of the project and a function in it: steps.py:name.")],
    args: Annotated[dict[str, Json] | None, Doc("Its arguments, by name.")] = None,
    irreversible: Annotated[bool, Doc("The function acts on the world by itself: never repeat it unasked.")] = False,
) -> object:
    """Call a function of the project. A parameter called `ctx` gets the context."""
    return ctx.function(function, args or {}, irreversible=irreversible)
