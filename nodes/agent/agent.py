from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from pydantic import Field

from orchestrator import Check, Context, Doc, Json, as_text, node

from ..processing.llm import MaxTokens, ModelName, Temperature
from ..prompting import check_prompt, prompt_and_system

if TYPE_CHECKING:
    from .loop import Loop

Settings = dict[str, Json] | None


class Finished(TypedDict):
    text: str
    data: Json
    state: str
    calls: list[dict[str, Json]]
    history: list[dict[str, str]]


def _check(check: Check) -> None:
    from .checks import check_agent

    check_prompt(check, "agent")
    if isinstance(check.literal("skills"), list):
        check.skill("skills")
    check_agent(check)


@node("agent", version="1", cooperative=True, remote=True, allowance="max_steps", check=_check)
def agent(
    ctx: Context,
    template: Annotated[str | None, Doc("The goal, as a file of prompt_templates/. Give this or `prompt`.")] = None,
    prompt: Annotated[str | None, Doc("The goal, as plain text.")] = None,
    vars: Annotated[Settings, Doc("The template's variables.")] = None,
    system: Annotated[str | None, Doc("The system prompt. It replaces the template's.")] = None,
    model: ModelName = "default",
    temperature: Temperature = None,
    max_tokens: MaxTokens = None,
    schema: Annotated[Settings, Doc("A JSON Schema for the final answer, which is then given as `data`.")] = None,
    schema_retries: Annotated[int, Field(ge=0, le=10), Doc("How often an answer that breaks it is sent back.")] = 2,
    skill: Annotated[str | None, Doc("A skill that is loaded from the start.")] = None,
    skills: Annotated[list[str] | bool, Doc("Skills that the model may load; true for all.")] = False,
    tools: Annotated[list[Json] | None, Doc("Node types, by name or with some parameters fixed.")] = None,
    max_steps: Annotated[int, Field(ge=1, le=500), Doc("The most replies of the model.")] = 30,
    workspace: Annotated[str | None, Doc("The folder of its file tools and commands, restored if it fails.")] = None,
    states: Annotated[Settings, Doc("Its own states, each with `tools` and `next`. It starts in the first.")] = None,
    state: Annotated[str | None, Doc("The state to start in instead, such as where the last turn ended.")] = None,
    rules: Annotated[list[Json] | None, Doc("Hard and soft rules on its answer and its tools' arguments.")] = None,
    memory: Annotated[Json, Doc("Facts that every request holds.")] = None,
    history: Annotated[list[Json] | None, Doc("The conversation so far: the `history` of an earlier value.")] = None,
    context: Annotated[Settings, Doc("result_tokens, rows, trim_at, turns and summary_model.")] = None,
    loops: Annotated[Settings, Doc("calls, turns, repeats, change_after and hand_over_after.")] = None,
    reminder: Annotated[Settings, Doc("`notify`, the params of a reminder of an open question, and `after`.")] = None,
    tool_calling: Annotated[Literal["native", "json"] | None, Doc("By default, as the model's settings say.")] = None,
) -> Finished:
    """Let a model use tools until it has an answer, inside guards that it cannot get round."""
    from . import specs
    from .checks import require_subjects
    from .confirmation import Person
    from .context import Window
    from .harness import Harness
    from .kit import Kit
    from .loop import Loop
    from .loops import Loops
    from .protocols import ByJson, Native
    from .results import ASSUMED_WINDOW, Results
    from .rules import Rules
    from .states import Machine
    from .wording import say

    if isinstance(bookmarked := ctx.skip_to_bookmark(), Loop):
        return _finished(bookmarked.copy(ctx), max_steps)
    prompt, system = prompt_and_system(ctx, template, vars, prompt, system)
    earlier = [specs.parse(specs.Said, one, "each entry of history").model_dump() for one in history or ()]
    sizes, limits = (
        specs.parse(specs.ContextSpec, context or {}, "context"),
        specs.parse(specs.LoopSpec, loops or {}, "loops"),
    )
    size = ctx.context_window(model) or ASSUMED_WINDOW
    wire = Native() if (tool_calling or ctx.tool_calling(model)) == "native" else ByJson()
    machine, results = Machine(states, state), Results(ctx, sizes, model, size)
    folder = None if workspace is None else ctx.workspace(workspace)
    kit, guards = Kit(ctx, workspace, skills, machine, results), Rules(ctx, rules or (), model)
    kit.add(tools or ())
    if skill is not None:
        kit.load(skill)
    for rule in guards.specs:
        require_subjects(rule, None if skills else list(kit.tools))
    person = Person(ctx, specs.parse(specs.ReminderSpec, reminder, "reminder") if reminder else None)
    harness = Harness(ctx, kit, machine, guards, Loops(limits), person, folder, schema, schema_retries)
    window = Window(sizes, size, max_tokens or min(1024, size // 4), wire, results)
    window.recall(earlier)
    sampling = {"model": model, "temperature": temperature, "max_tokens": max_tokens}
    facts = "" if memory is None else as_text(memory)
    loop = Loop(harness, window, wire, results, limits, system or say("system"), prompt, facts, sampling, earlier)
    return _finished(loop, max_steps)


def _finished(loop: "Loop", max_steps: int) -> Finished:
    text, data = loop.run(max_steps)
    harness = loop.harness
    if harness.workspace:
        harness.workspace.close()
    history = [*loop.history, {"role": "user", "content": loop.goal}, {"role": "assistant", "content": text}]
    calls = [one | {key: harness.rules.hidden(one[key]) for key in ("arguments", "result")} for one in harness.calls]
    return {"text": text, "data": data, "state": harness.machine.state, "calls": calls, "history": history}
