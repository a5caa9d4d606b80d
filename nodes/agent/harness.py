"""The only way from what the model asks for to what is done: every guard, in order."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import takewhile

from orchestrator import Context, Json, NodeError, Workspace

from .attempts import Attempt, LastRefusal, Refused
from .confirmation import Person
from .kit import Kit
from .loops import Loops
from .replies import checked
from .rules import Rules
from .states import Machine
from .toolbox import Helper, Offer, Tool


@dataclass
class Harness:
    ctx: Context
    kit: Kit
    machine: Machine
    rules: Rules
    loops: Loops
    person: Person
    workspace: Workspace | None
    schema: Json
    schema_retries: int
    turn: int = 0
    calls: list[dict[str, Json]] = field(default_factory=list)  # that succeeded

    def offers(self) -> list[Offer]:
        usable = [name for name in self.kit.tools if self.machine.allows(name) and name not in self.loops.frozen]
        return [*(self.kit.tools[name] for name in usable), *self.kit.helpers()]

    def answer(self, attempt: Attempt) -> tuple[str, Json] | None:
        """The final text and data, unless a guard refuses them."""
        try:
            self.machine.require_end()
            if self.schema is not None and (faults := checked(attempt.arguments, self.schema)[1]):
                self.schema_retries -= 1
                if self.schema_retries < 0:
                    faults = self.rules.hidden(faults)
                    raise NodeError(f"the answer broke the schema: {faults}\nSimplify it, or use a stronger model.")
                raise Refused("schema", f"That does not fit the schema: {faults}\nReply with corrected JSON only.")
            if not attempt.arguments.strip():
                raise Refused("format", "That was empty. Use a tool, or give your final answer.")
            return self.rules.reply(attempt.arguments, self.schema, self.turn, self._names())
        except Refused as refusal:
            attempt.refuse(refusal)
            return None

    def execute(self, attempts: Sequence[Attempt]) -> None:
        """In the model's order. Neighbours that only read run together, and those that need a person ask together."""
        at = 0
        while at < len(attempts):
            manner, group = self._manner(attempts[at]), [attempts[at]]
            while manner != "alone" and at + len(group) < len(attempts):
                if self._manner(following := attempts[at + len(group)]) != manner:
                    break
                group.append(following)
            at += len(group)
            if not (passed := [(one, tool) for one in group if (tool := self._vet(one))]):
                continue
            if manner == "read":
                self._run([(one, tool) for one, tool in passed if self._is_cleared(one, tool)])
                continue
            if unconfirmed := [(one, tool) for one, tool in passed if tool.needs_confirmation(one.arguments)]:
                with self.machine.waiting():
                    self.person.confirm(unconfirmed)
            for one, tool in passed:
                # Again, since a person may have edited it, and the calls before it may have changed the state.
                if one.error is None and (not unconfirmed or self._vet(one)):
                    self._run_once(one, tool, attempts)

    def _run_once(self, attempt: Attempt, tool: Tool, reply: Sequence[Attempt]) -> None:
        """Models stutter, and nobody has looked at a call that needs no confirmation."""
        if tool.effects == "acts" and not tool.spec.repeatable and attempt.confirmed_by is None:
            earlier = takewhile(lambda one: one is not attempt, reply)
            if any(
                (one.tool, one.arguments, one.refused_by) == (tool.name, attempt.arguments, None) for one in earlier
            ):
                attempt.refuse(Refused("loops", "This reply has the same call already, so it was made only once."))
                return
        self._run([(attempt, tool)])

    def _manner(self, attempt: Attempt) -> str:
        tool = self.kit.tools.get(attempt.tool)
        if not tool or not isinstance(attempt.arguments, dict):
            return "alone"
        if tool.needs_confirmation(attempt.arguments):
            return "confirm"
        moves = any(tool.name in state.after for state in self.machine.states.values())
        return "read" if tool.effects == "reads" and not moves else "alone"

    def _is_cleared(self, attempt: Attempt, tool: Tool) -> bool:
        """A rule's mask may have changed the host of a read."""
        if tool.needs_confirmation(attempt.arguments):
            attempt.refuse(Refused("confirmation", "The tool does not list that host."))
        return attempt.error is None

    def _vet(self, attempt: Attempt) -> Tool | None:
        """The tool to run, if every guard lets the call through. One of the harness's own is answered here."""
        try:
            tool = self.kit.find(attempt.tool)
            if isinstance(tool, Helper):
                tool.check(attempt.arguments)
                attempt.value, attempt.was_made = tool.function(**attempt.arguments), True
                return None
            self.machine.require(tool.name)
            self.loops.require(tool.name)
            tool.check(attempt.arguments)
            masked = self.rules.arguments(tool.name, attempt.arguments, self.turn, self._names())
            if masked != attempt.arguments:
                attempt.arguments = masked
                tool.check(masked)
        except Refused as refusal:
            attempt.refuse(refusal)
            return None
        except LastRefusal as refusal:
            attempt.refuse(refusal)
            raise
        return self.kit.tools[tool.name]

    def _run(self, batch: Sequence[tuple[Attempt, Tool]]) -> None:
        calls = [tool.call(one.arguments, confirmed=one.confirmed_by is not None) for one, tool in batch]
        for one, _ in batch:
            one.was_made = True
        watching = None
        if self.workspace and batch and (tool := batch[0][1]).effects != "reads":
            is_one_file = tool.spec.plugin in ("write_file", "edit_file") and "path" not in tool.fixed
            watching = self.workspace.watching(batch[0][0].arguments.get("path") if is_one_file else None)
        with watching or nullcontext():
            outcomes = self.ctx.parallel(calls, tolerate=True)
        for (one, tool), outcome in zip(batch, outcomes, strict=True):
            one.error = outcome["error"]
            if one.error is None:
                one.value, one.error = tool.outcome(one.arguments, outcome["value"])
            self.loops.ran(one, self.turn, changes=tool.effects != "reads")
            if one.error is None:
                self.calls.append({"result": None, "confirmed_by": None} | one.record())
                self.machine.after(tool.name)

    def _names(self) -> dict[str, Json]:
        return {"state": self.machine.state, "calls": self.calls}
