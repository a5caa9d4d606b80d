from typing import Annotated, TypedDict

from pydantic import Field

from orchestrator import Check, Context, Doc, ModelError, node

from ..input.files import check_readable

_DOCUMENTS = "**/*.{md,markdown,txt,rst,adoc,org,pdf,docx,doc,html,htm}"
_USUAL_MODEL = "embedding"


class Passage(TypedDict):
    path: str
    heading: str
    text: str
    score: float


def _check(check: Check) -> None:
    check.volatile()
    check_readable(check, "folder")
    if check.literal("model"):
        check.model("model")


@node("search", version="1", cooperative=True, effects="reads", check=_check)
def search(
    ctx: Context,
    query: Annotated[str, Field(max_length=10_000), Doc("Words or a question, as plain text. It has no operators.")],
    folder: Annotated[str, Doc("The folder to search, with its subfolders.")] = ".",
    limit: Annotated[int, Field(ge=1, le=1000), Doc("The most passages to return.")] = 5,
    glob: Annotated[str | list[str], Doc("The files to search.")] = _DOCUMENTS,
    exclude: Annotated[str | list[str], Doc("Files and folders to leave out.")] = "node_modules",
    tokens: Annotated[int, Field(ge=16), Doc("The most in one passage, by estimate.")] = 250,
    model: Annotated[
        str | None,
        Doc('An embedding model of orchestrator.yaml: by default "embedding", if there is one. "" for keywords only.'),
    ] = None,
) -> list[Passage]:
    """Find the passages of a folder's documents that best match a query, each with its file and heading."""
    from .search_index import Search

    if not query.strip():
        return []
    globs, excluded = ([given] if isinstance(given, str) else given for given in (glob, exclude))
    embedder = _usual_model(ctx) if model is None else model
    passages: list[Passage] = Search(ctx, folder, globs, excluded, tokens, embedder, query, limit).hits()
    return passages


def _usual_model(ctx: Context) -> str | None:
    try:
        ctx.context_window(_USUAL_MODEL)
    except ModelError:
        return None
    return _USUAL_MODEL
