"""Node types that are made to be an agent's tools, and work as nodes too."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, TypedDict

from orchestrator import Context, Doc, Json, NodeError, PermissionDenied, node

Folder = Annotated[str, Doc("Where to look.")]
Glob = Annotated[str, Doc("Which files, such as **/*.py.")]
_NOT_SOURCE = ("__pycache__", "node_modules")
_MOST_MATCHES = 2000


class Edited(TypedDict):
    path: str
    replaced: int


class Match(TypedDict):
    path: str
    line: int
    text: str


@node("list_files", version="1", cooperative=True, effects="reads")
def list_files(ctx: Context, glob: Glob = "**/*", folder: Folder = ".") -> list[str]:
    """The paths of the files that match a pattern."""
    return sorted(set(_found(ctx, folder, glob).values()))


@node("search_files", version="1", cooperative=True, effects="reads")
def search_files(
    ctx: Context,
    text: Annotated[str, Doc("What to find. It is plain text, and letter case does not matter.")],
    glob: Glob = "**/*",
    folder: Folder = ".",
) -> list[Match]:
    """The lines of files that hold a text."""
    names, wanted = _found(ctx, folder, glob), text.casefold()
    matches = [
        Match(path=names[file["path"]], line=number, text=line.strip()[:300])
        for file in ctx.read_files(names, skip_unreadable=True)
        for number, line in enumerate(file["text"].split("\n"), 1)
        if wanted in line.casefold()
    ]
    if len(matches) > _MOST_MATCHES:
        raise NodeError(f"{len(matches):,} lines match, over the limit of {_MOST_MATCHES:,}. Narrow the text or glob.")
    return matches


@node("edit_file", version="1", cooperative=True, effects="undoable")
def edit_file(
    ctx: Context,
    path: Annotated[str, Doc("A UTF-8 text file.")],
    old: Annotated[str, Doc("The exact text to replace. It must occur once.")],
    new: Annotated[str, Doc("What takes its place.")],
    everywhere: Annotated[bool, Doc("Replace it wherever it occurs.")] = False,
) -> Edited:
    """Replace some text in a file."""
    try:
        text = ctx.read_bytes(path).decode()  # as bytes, so that its line ends and byte order mark stay
    except UnicodeDecodeError:
        raise NodeError("the file is not UTF-8, so an edit would damage it. Convert it first.") from None
    if "\r\n" in text and (old not in text or "\n" not in old):
        old, new = (one.replace("\r\n", "\n").replace("\n", "\r\n") for one in (old, new))
    if not (count := text.count(old) if old else 0):
        raise NodeError("`old` is not in the file. Read the file, and copy the text exactly.")
    if count > 1 and not everywhere:
        raise NodeError(f"`old` occurs {count} times. Give more of the text around it.")
    return {"path": ctx.write_text(path, text.replace(old, new)), "replaced": count}


@node("agent_question", version="1", cooperative=True)
def agent_question(
    ctx: Context,
    message: Annotated[str, Doc("The question.")],
    content: Annotated[Json, Doc("What the person approves, edits or rejects.")] = None,
    remind: Annotated[Json, Doc("`after`, in seconds, and `notify`, the parameters of the reminder.")] = None,
) -> Json:
    """An agent's question to a person. Unlike with `approval`, a no is a value: `{approved, content, by, comment}`."""
    return ctx.ask(message, content, remind=remind)


def _found(ctx: Context, folder: str, glob: str) -> dict[str, str]:
    """Each file's path from the project, with its path from the folder."""
    base, found = Path(ctx.permit("fs.read", folder)), {}
    for path in ctx.list_files(folder, glob, _NOT_SOURCE):
        with suppress(PermissionDenied, ValueError):  # a private file, or a link that leads out
            found[path] = Path(ctx.permit("fs.read", path)).relative_to(base).as_posix()
    return found
