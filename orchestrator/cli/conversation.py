"""A conversation: a run for each turn, which is given the history that the turn before it put out."""

from collections.abc import Iterator, Mapping
from importlib.resources import files
from itertools import dropwhile
from pathlib import Path

from ..errors import UsageError
from ..figures import counted
from ..project import How, Project
from ..results import RunResult
from ..values import Json
from ..workflow.catalog import declared_id, workflow_files

DEFAULT = "chat"
_CARRIED = ("history", "state")
_OWN = ("message", *_CARRIED)


class Conversation:
    """It holds nothing that is not in the journal, so it can be left at any moment."""

    def __init__(self, project: Project, name: str | Path, inputs: Mapping[str, Json]) -> None:
        if taken := [one for one in _OWN if one in inputs]:
            raise UsageError(f'chat gives the input "{taken[0]}" itself. Leave out -i {taken[0]}.')
        self.project, self._inputs = project, inputs
        self.workflow = flow = project.workflow(_or_built_in(project, name))
        lacking = [f'the input "{one}"' for one in ("message", "history") if one not in flow.inputs]
        needed = _CARRIED if "state" in flow.inputs else ("history",)
        if lacking := lacking + [f'the output "{one}"' for one in needed if one not in flow.outputs]:
            raise UsageError(
                f"{flow.file} cannot hold a conversation: it lacks {' and '.join(lacking)}. Give its agent "
                "`prompt: ${input.message}` and `history: ${input.history}`, and put out `history: ${AGENT.history}`."
            )
        project.validate(flow.file, {**inputs, "message": "Hello", "history": []})
        self.agents = {node.id: params for node in flow.ordered if "history" in (params := node.spec.params or {})}
        self.unfinished: RunResult | None = None  # the last turn, if it has no answer
        self.run_id: str | None = None  # of the last turn
        self._carried: dict[str, Json] = {"history": []}
        self._is_forked = False

    @classmethod
    def continued(
        cls, project: Project, run: str, name: str | Path | None, inputs: Mapping[str, Json]
    ) -> "Conversation":
        """From a run; if that is empty, from the latest turn. The run's workflow and inputs hold unless given."""
        turn = project.show(run) if run else _latest(project, name)
        if not _is_turn(turn):
            raise UsageError(f"run {turn.run_id} of {turn.workflow} is no turn of a chat. See: orchestrator runs")
        start = list(project.log(turn.run_id))[0]["data"]  # noqa: RUF015 (read to its end, which closes the store)
        kept = {one: turn.inputs[one] for one in start["given"] if one not in _OWN}
        file = start["file"] if (project.root / start["file"]).is_file() else turn.workflow
        conversation = cls(project, name or (DEFAULT if Path(file) == _built_in() else file), kept | dict(inputs))
        conversation.take(turn)
        return conversation

    @property
    def turns(self) -> list[list[dict[str, str]]]:
        turns: list[list[dict[str, str]]] = []
        for said in self._carried["history"]:
            if said["role"] == "user" or not turns:
                turns.append([])
            turns[-1].append(said)
        return turns

    @property
    def way_back(self) -> str | None:
        """The command that leads to this very point."""
        fork = f" --fork {len(self.turns)}" if self._is_forked else ""
        return self.run_id and f"orchestrator chat --continue {self.run_id}{fork}"

    def say(self, message: str, how: How) -> RunResult:
        if self.unfinished:  # it may have been resumed or approved elsewhere
            self.take(self.project.show(self.unfinished.run_id))
        return self.project.run(self.workflow.file, {**self._inputs, **self._carried, "message": message}, **how)

    def take(self, turn: RunResult) -> None:
        """Stand after this turn, or before it if it has no answer."""
        is_answered = turn.status == "succeeded"
        source = turn.outputs if is_answered else turn.inputs
        if not _is_history(source.get("history")):
            raise UsageError(f"run {turn.run_id} has no agent's history. Put out `history: ${{AGENT.history}}`.")
        self._carried = {one: source[one] for one in _CARRIED if one in source and one in self.workflow.inputs}
        self.run_id, self.unfinished, self._is_forked = turn.run_id, None if is_answered else turn, False

    def fork(self, count: int) -> None:
        """Keep only the first turns. No run is changed."""
        if not 0 <= count <= len(turns := self.turns):
            raise UsageError(f"the conversation has {counted(len(turns), 'turn')}. Fork at 0 to {len(turns)}.")
        if count < len(turns):
            history = [said for turn in turns[:count] for said in turn]
            state = {"state": self._state_after(history)} if count and "state" in self._carried else {}
            self._carried = {"history": history, **state}
        self.unfinished, self._is_forked = None, True

    def _state_after(self, history: Json) -> Json:
        for run in dropwhile(lambda run: run.run_id != self.run_id, self.project.runs(self.workflow.id, None)):
            turn = self.project.show(run.run_id)
            for side in (turn.inputs, turn.outputs):
                if side.get("history") == history and "state" in side:
                    return side["state"]
        raise UsageError("that turn has been pruned, so the agent's state there is unknown. Fork at a later one.")


def _built_in() -> Path:
    return Path(str(files("orchestrator_workflows") / f"{DEFAULT}.yaml")).resolve()


def _or_built_in(project: Project, name: str | Path) -> str | Path:
    def names() -> Iterator[object]:
        for file in workflow_files(project.root):
            yield Path(file).stem.casefold()
            yield declared_id(project.root, file)

    return _built_in() if name == DEFAULT and DEFAULT not in names() else name


def _latest(project: Project, name: str | Path | None) -> RunResult:
    others = set()
    for run in project.runs(project.workflow(_or_built_in(project, name)).id if name else None, None):
        if run.workflow not in others and _is_turn(turn := project.show(run.run_id)):
            return turn
        others.add(run.workflow)
    raise UsageError("there is no conversation to continue. Start one with: orchestrator chat")


def _is_turn(run: RunResult) -> bool:
    return {"message", "history"} <= run.inputs.keys()


def _is_history(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(one, dict) and {"role", "content"} <= one.keys() for one in value)
