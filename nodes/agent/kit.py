"""All the tools that one agent has: those listed, those of its skills, and the harness's own."""

from collections.abc import Callable, Iterator, Sequence

from orchestrator import Context, Json, NodeError, suggest

from ..prompting import teaching
from .attempts import REPLY, Refused
from .results import Results
from .specs import tool_spec
from .states import Machine
from .toolbox import Helper, Offer, Tool, tools_of
from .wording import say

RESERVED = (REPLY, "set_state", "open_source", "load_skill")
_TEXT = {"type": "string"}


class Kit:
    def __init__(
        self, ctx: Context, workspace: str | None, skills: Sequence[str] | bool, machine: Machine, results: Results
    ) -> None:
        self._ctx, self._workspace, self._machine, self._results = ctx, workspace, machine, results
        self.tools: dict[str, Tool] = {}
        self._loaded: dict[str, str] = {}
        found = ctx.skills() if skills is True else [ctx.skill(name) for name in skills or ()]
        self._skills = {skill["name"]: skill["description"] for skill in found}
        self._set_state = _helper("set_state", "Move to one of the next states.", self._move, state=_TEXT)
        self._open_source = _helper(
            *("open_source", "Read the original of a result, from an offset.", results.open),
            source_id=_TEXT,
            offset={"type": "integer", "minimum": 0},
        )
        self._load_skill = _helper(
            *("load_skill", "Load a skill, or read one of its files.", self._pick),
            name={"enum": list(self._skills)},
            file=_TEXT,
        )

    def add(self, written: Sequence[Json]) -> None:
        for spec in map(tool_spec, written):
            for tool in tools_of(self._ctx, spec, self._workspace):
                if tool.name in RESERVED or self.tools.setdefault(tool.name, tool).spec != spec:
                    raise NodeError(f'the name "{tool.name}" is taken by another tool. Give this one a `name`.')

    def load(self, name: str) -> None:
        """A skill's instructions join the system prompt, where no trimming reaches them."""
        if name not in self._loaded:
            skill = self._ctx.skill(name)
            has_files = skill["files"] and name in self._skills
            files = [f"Its files, for load_skill: {', '.join(skill['files'][:50])}"] if has_files else []
            self._loaded[name] = "\n\n".join([f"## Skill: {name}", *teaching(skill), *files])
            self.add(skill["tools"])

    def instructions(self) -> Iterator[str]:
        if waiting := [f"- {name}: {text}" for name, text in self._skills.items() if name not in self._loaded]:
            yield say("skills", skills="\n".join(waiting))
        yield from self._loaded.values()

    def helpers(self, *, everything: bool = False) -> list[Helper]:
        """Those that are of use now."""
        machine = self._machine
        useful = [
            (self._set_state, machine.is_own and (everything or machine.states[machine.state].next)),
            (self._open_source, everything or self._results.withheld),
            (self._load_skill, self._skills),
        ]
        return [helper for helper, is_useful in useful if is_useful]

    def find(self, name: str) -> Offer:
        known: dict[str, Offer] = {**self.tools, **{one.name: one for one in self.helpers(everything=True)}}
        if name not in known:
            raise Refused("tools", f'There is no tool "{name[:64]}". {suggest(name, self.tools, "The tools are")}')
        return known[name]

    def _move(self, state: str) -> str:
        self._machine.move(state, "model")
        return f'You are now in "{state}".'

    def _pick(self, name: str, file: str | None = None) -> str:
        self.load(name)
        if file is None:
            return f"The skill {name} is now in your instructions."
        if file not in (files := self._ctx.skill(name)["files"]):
            raise Refused("arguments", f'The skill has no file "{file}". {suggest(file, files)}')
        try:
            return self._ctx.skill_file(name, file)
        except NodeError as error:
            raise Refused("arguments", str(error)) from None


def _helper(name: str, description: str, function: Callable[..., Json], /, **fields: Json) -> Helper:
    """Its first field is required."""
    schema = {"type": "object", "properties": fields, "required": list(fields)[:1], "additionalProperties": False}
    return Helper(name, description, schema, function)
