"""One thing that the model tried, and what came of it."""

from dataclasses import dataclass

from orchestrator import Json, NodeError

REPLY = "reply"  # stands in a tool's place for the final answer


class Refused(Exception):
    """A guard stops a call or a reply. The message goes back to the model."""

    def __init__(self, guard: str, message: str) -> None:
        super().__init__(message)
        self.guard = guard


class LastRefusal(NodeError):
    """The model has persisted, so this refusal fails the node."""

    def __init__(self, guard: str, message: str) -> None:
        super().__init__(message)
        self.guard = guard


@dataclass(slots=True)
class Attempt:
    tool: str
    arguments: Json
    id: str | None = None  # a final reply has none
    value: Json = None
    error: str | None = None
    refused_by: str | None = None
    confirmed_by: str | None = None
    was_made: bool = False
    shown: str = ""  # what the model is told of it
    source_id: str = ""

    @property
    def is_call(self) -> bool:
        return self.id is not None

    def refuse(self, refusal: Refused | LastRefusal) -> None:
        self.error, self.refused_by = str(refusal), refusal.guard

    def record(self) -> dict[str, Json]:
        fields = {"result": self.value, "error": self.error, "refused_by": self.refused_by}
        fields["confirmed_by"] = self.confirmed_by
        return {"tool": self.tool, "arguments": self.arguments} | {k: v for k, v in fields.items() if v is not None}
