from typing import Annotated, TypedDict

from pydantic import Field

from orchestrator import Call, Check, Context, Doc, Json, node

_TEMPLATE = "condense.md"
# For a project without that template. It says the same as the one that `init` writes.
_PROMPT = """\
<material>
{text}
</material>

List the facts in the material above that matter most for this purpose: {focus}
Write short bullets, at most {words} words in all, in the same language as the material. \
Use only what the material says, and keep numbers and dates exact. Reply with the list only."""
_USUAL_PROMPT_TOKENS = 3000


class Condensed(TypedDict):
    text: str
    texts: list[str]


def _check(check: Check) -> None:
    check.model("model")


@node("condense", version="1", cooperative=True, effects="reads", check=_check)
def condense(
    ctx: Context,
    text: Annotated[str | list[str], Doc("A text or a list of texts, of any length.")],
    tokens: Annotated[int, Field(ge=16), Doc("The most that the result may have, by estimate.")] = 2000,
    focus: Annotated[str, Doc("What the result is needed for, which decides what is kept.")] = "a general summary",
    prompt_tokens: Annotated[
        Annotated[int, Field(ge=100)] | None,
        Doc("The most material in one call. By default a third of the model's `context_window`, or 3000 without one."),
    ] = None,
    template: Annotated[
        str | None, Doc("The prompt, over `text`, `focus` and `words`. By default condense.md, if the project has it.")
    ] = None,
    model: Annotated[str, Doc("A model of orchestrator.yaml.")] = "default",
) -> Condensed:
    """Shorten any amount of text to a token budget, with cached model calls. Text that fits is returned as it is."""
    from .reduction import SEPARATOR, fits, reduced

    texts = [one for one in ([text] if isinstance(text, str) else text) if one.strip()]
    if not fits(texts, tokens):
        if template is None and ctx.read_text(f"prompt_templates/{_TEMPLATE}", default=""):
            template = _TEMPLATE

        def call(material: str, words: int) -> Call:
            variables: dict[str, Json] = {"text": material, "focus": focus, "words": words}
            prompt = {"template": template, "vars": variables} if template else {"prompt": _PROMPT.format(**variables)}
            params = {**prompt, "model": model, "default": ""}
            return {"plugin": "llm", "name": "shorten", "params": params, "cache": True}

        def shorten(requests: list[tuple[str, int]]) -> list[str]:
            return [outcome["value"]["text"] for outcome in ctx.parallel([call(*request) for request in requests])]

        limit = prompt_tokens or (ctx.context_window(model) or 0) // 3 or _USUAL_PROMPT_TOKENS
        texts = reduced(texts, tokens, max(limit, 100), shorten)
    return {"text": SEPARATOR.join(texts), "texts": texts}
