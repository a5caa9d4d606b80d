"""What `llm` and `agent` have in common: a prompt that is a template or plain text, and a skill's examples."""

from orchestrator import Check, Context, Json, NodeError, Skill


def check_prompt(check: Check, node_type: str) -> None:
    if check.has("template") == check.has("prompt"):
        check.problem("prompt", f"{node_type} needs either a template or a prompt", "Give exactly one of the two.")
    elif check.has("prompt") and check.has("vars"):
        check.problem("vars", "vars are for a template", "In a prompt, write ${...} where the value goes.")
    check.template("template", "vars")
    check.skill("skill")
    check.model("model")
    check.schema("schema")


def prompt_and_system(
    ctx: Context, template: str | None, variables: dict[str, Json] | None, prompt: str | None, system: str | None
) -> tuple[str, str | None]:
    if template is not None:
        rendered = ctx.render(template, variables or {})
        prompt, system = rendered["text"], rendered["system"] if system is None else system
    if not prompt or prompt.isspace():
        raise NodeError("the prompt is empty, so the model was not asked. Guard this node with `when`.")
    return prompt, system


def teaching(skill: Skill) -> list[str]:
    """The paragraphs that a skill adds to a system prompt."""
    return [skill["instructions"], *(f"<example>\n{example['text']}\n</example>" for example in skill["examples"])]
