"""Model, tools, model, until done.

It starts again after every wait, so all that it does follows from its parameters and recorded effects. Within one
process it starts from a copy of itself at the top of the step, since going through all earlier steps is quadratic.
"""

from collections.abc import Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass

from orchestrator import Context, Json, NodeError

from .attempts import Attempt, Refused
from .context import Window
from .harness import Harness
from .protocols import Native, Wire
from .results import Results
from .specs import LoopSpec
from .wording import say


@dataclass
class Loop:
    harness: Harness
    window: Window
    wire: Wire
    results: Results
    limits: LoopSpec
    system: str
    goal: str
    memory: str
    sampling: Mapping[str, Json]
    history: Sequence[dict[str, str]]

    def copy(self, ctx: Context) -> "Loop":
        """What is in the collections named here never changes once it is there, so the copies share it."""
        harness = self.harness
        grown: list[object] = [harness.calls, harness.kit.tools, harness.machine.states, harness.rules.specs]
        grown += [self.history, *self.window.collections(), *self.results.collections(), *harness.loops.collections()]
        return deepcopy(self, {id(harness.ctx): ctx} | {id(one): copy(one) for one in grown})

    def run(self, max_steps: int) -> tuple[str, Json]:
        harness, machine = self.harness, self.harness.machine
        while harness.turn < max_steps:
            harness.ctx.bookmark(self.copy(harness.ctx))
            harness.turn += 1
            machine.drive("planning")
            reply, state = self._ask(), machine.state
            attempts = self.wire.read(reply, harness.schema)
            try:
                answer = self._act(attempts)
            except NodeError as error:
                for one in attempts:
                    if one.is_call and not one.was_made and one.error is None:
                        one.refuse(Refused("failure", "The agent failed before this call was made."))
                self._record(state, reply, attempts, failure=str(error))
                raise
            self._record(state, reply, attempts)
            if answer:
                return answer
            self._report(attempts)
            self.window.add(reply, attempts)
        raise NodeError(f"the agent had not finished after max_steps, which is {max_steps}. Raise it, or ask for less.")

    def _ask(self) -> Mapping[str, Json]:
        harness, offers = self.harness, None
        while offers != (offers := harness.offers()):  # trimming may bring open_source, which needs room too
            menu = self.wire.menu(offers, harness.schema, may_end=harness.machine.may_end)
            parts = [self.system, *harness.kit.instructions(), menu.instructions, harness.machine.describe()]
            messages = self.window.request("\n\n".join(filter(None, parts)), self.goal, self.memory, menu)
        shown = isinstance(self.wire, Native) and not harness.rules.cover("reply")
        return harness.ctx.chat(messages, tools=menu.tools, schema=menu.schema, shown=shown, **self.sampling)

    def _act(self, attempts: Sequence[Attempt]) -> tuple[str, Json] | None:
        harness, machine = self.harness, self.harness.machine
        if attempts[0].is_call:
            machine.drive("executing")
            harness.execute(attempts)
            machine.drive("planning")
        elif attempts[0].error is None and (answer := harness.answer(attempts[0])):
            machine.drive("finished")
            return answer
        return None

    def _report(self, attempts: Sequence[Attempt]) -> None:
        """Work out what the model is told of each attempt."""
        harness = self.harness
        for one in attempts:
            if one.tool == "open_source" and one.error is None:
                one.shown = one.value
            else:
                self.results.show(one)
            if not one.refused_by and (why := harness.loops.frozen.get(one.tool)):
                one.shown += f"\n\n{one.tool} is now frozen: {why}."
            count = harness.loops.like_failures(one, harness.turn)
            if count > self.limits.hand_over_after:
                one.shown += f"\n\n{harness.person.take_over(one, count)}"
                harness.loops.forgive()
            elif count >= self.limits.change_after:
                one.shown += f"\n\n{say('change_approach', count=count)}"

    def _record(self, state: str, reply: Mapping[str, Json], attempts: Sequence[Attempt], failure: str = "") -> None:
        """What the model saw is in the model call just before."""
        harness, machine = self.harness, self.harness.machine
        step = {"number": harness.turn, "state": state, "reasoning": reply["reasoning"]}
        step |= {"attempts": [one.record() for one in attempts], "transitions": machine.changes}
        step |= {"illegal_transitions": machine.illegal, "frozen": dict(harness.loops.frozen), "failure": failure}
        harness.ctx.note("step", {key: value for key, value in step.items() if value})
        machine.changes = []
