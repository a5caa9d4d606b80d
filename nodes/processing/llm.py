import re
from itertools import count
from typing import Annotated, TypedDict

from pydantic import Field

from orchestrator import Check, Context, Doc, Json, NodeError, node

from ..agent.attempts import Refused
from ..agent.replies import checked
from ..prompting import check_prompt, prompt_and_system, teaching

ModelName = Annotated[str, Doc("A model of orchestrator.yaml.")]
Temperature = Annotated[Annotated[float, Field(ge=0)] | None, Doc("Higher gives more varied replies.")]
MaxTokens = Annotated[Annotated[int, Field(ge=1)] | None, Doc("The longest reply. One that is cut off fails the node.")]
Schema = Annotated[dict[str, Json] | None, Doc("A JSON Schema for the reply, which is then given as `data`.")]
# By its words, since a replay and a worker get no more of a failure than those.
_UNUSABLE = re.compile(r": (the reply was cut off|the reply is empty|the model refused)")


class Answer(TypedDict):
    text: str
    data: Json


def _check(check: Check) -> None:
    check_prompt(check, "llm")
    if check.has("default") and check.has("schema"):
        check.problem("default", "a default is text, so it cannot stand in for `data`", "Use on_error: continue.")
    if check.has("rules"):
        from ..agent.checks import check_rules

        check_rules(check, [])


@node("llm", version="1", cooperative=True, effects="reads", remote=True, check=_check)
def llm(
    ctx: Context,
    template: Annotated[str | None, Doc("A file of prompt_templates/. Give this or `prompt`.")] = None,
    prompt: Annotated[str | None, Doc("The message to the model, as plain text.")] = None,
    vars: Annotated[dict[str, Json] | None, Doc("The template's variables.")] = None,
    system: Annotated[str | None, Doc("The system prompt. It replaces the template's.")] = None,
    model: ModelName = "default",
    temperature: Temperature = None,
    max_tokens: MaxTokens = None,
    schema: Schema = None,
    schema_retries: Annotated[int, Field(ge=0, le=10), Doc("How often a reply that breaks it is asked for again.")] = 2,
    skill: Annotated[str | None, Doc("A skill, whose instructions and examples open the system prompt.")] = None,
    rules: Annotated[list[Json] | None, Doc("Hard and soft rules on the reply, as an agent has.")] = None,
    default: Annotated[
        str | None, Doc("The text to give, with a notice, if the reply is cut off, refused or empty.")
    ] = None,
) -> Answer:
    """Ask a model. With `schema`, the reply is checked, and asked for again with what was wrong with it."""
    prompt, system = prompt_and_system(ctx, template, vars, prompt, system)
    if skill is not None:
        system = "\n\n".join(filter(None, [*teaching(ctx.skill(skill)), system]))
    messages = [{"role": "system", "content": system}] if system else []
    messages.append({"role": "user", "content": prompt})
    guards = None
    if rules:
        from ..agent.rules import Rules

        guards = Rules(ctx, rules, model)
    turns, misfits = count(), 0
    while True:
        try:
            text = ctx.chat(
                messages, model=model, temperature=temperature, max_tokens=max_tokens, schema=schema, shown=not rules
            )["text"]
        except NodeError as error:
            if default is None or not (fault := _UNUSABLE.search(str(error))):
                raise
            ctx.notice(f"{fault[1]}, so it goes on without a reply.")
            return {"text": default, "data": None}
        data, faults = (None, "") if schema is None else checked(text, schema)
        if faults:
            if (misfits := misfits + 1) > schema_retries:
                often = f" {misfits} times; the last time" if schema_retries else ""
                shown = guards.hidden(faults) if guards else faults
                mend = "Make the prompt or the schema simpler, or use a stronger model."
                raise NodeError(f"the reply broke the schema{often}: {shown}\n{mend}")
            complaint = f"That does not fit the schema: {faults}\nReply with corrected JSON only."
        elif not guards:
            return {"text": text, "data": data}
        else:
            try:
                kept, data = guards.reply(text, schema, next(turns), {})
                return {"text": kept, "data": data}
            except Refused as refusal:
                complaint = str(refusal)
        messages += [{"role": "assistant", "content": text}, {"role": "user", "content": complaint}]
