import json
from typing import Annotated, TypedDict

from orchestrator import Check, Context, Doc, Json, NodeError, node


class Written(TypedDict):
    path: str


def check_writable(check: Check) -> None:
    if (path := check.literal("path")) is not None:
        check.permission("path", "fs.write", path)


@node("write_file", version="1", cooperative=True, effects="undoable", check=check_writable)
def write_file(
    ctx: Context,
    path: Annotated[str, Doc("The file to write. Missing folders are made.")],
    content: Annotated[Json, Doc("All that the file will hold.")],
) -> Written:
    """Write a file atomically: text as it is, and any other value as JSON."""
    if content is None:
        raise NodeError(f"the content is null, so {path} was left as it is. Guard this node with `when`.")
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=2) + "\n"
    return {"path": ctx.write_text(path, text)}
