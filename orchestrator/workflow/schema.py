"""The keys of a workflow file."""

from typing import Annotated, Literal

from pydantic import Field, PlainValidator

from .. import limits
from ..validation import Duration, Strict, seconds
from ..values import Json

Count = Annotated[int, Field(ge=1, strict=True)]
Text = Annotated[str, Field(min_length=1)]


def _cache(value: Json) -> bool | float:
    try:
        return value if isinstance(value, bool) else seconds(value)
    except ValueError:
        raise ValueError("must be true, false, or a lifetime such as 12h or 30d") from None


class Repeat(Strict):
    until: Json
    max: Annotated[Count, Field(le=limits.ROUNDS)]
    keep_last: bool = False


class NodeSpec(Strict):
    id: str
    plugin: str
    description: str = ""
    params: dict[str, Json] | None = None
    foreach: Json = None
    concurrency: Count | None = None
    repeat: Repeat | None = None
    when: Json = None
    join: Literal["all", "any"] = "all"
    cache: Annotated[bool | float, PlainValidator(_cache)] = False
    retry: Annotated[int, Field(ge=0, le=100, strict=True)] = 0
    timeout: Duration | None = None
    repeatable: bool = False
    pure: bool = False
    on_error: Literal["fail", "continue"] = "fail"


class Edge(Strict):
    source: str = Field(alias="from")
    to: str


class Budget(Strict):
    """The most that one run may spend on models, over all its resumes."""

    calls: Annotated[int, Field(ge=0, strict=True)] | None = None
    tokens: Annotated[int, Field(ge=0, strict=True)] | None = None
    cost: Annotated[float, Field(ge=0, strict=True)] | None = None


class Trigger(Strict):
    cron: Text = ""
    timezone: str | None = None
    catch_up: Literal["latest", "none", "all"] = "latest"
    watch: Text = ""
    settle: Duration = 3
    existing: bool = False
    webhook: Text = ""
    secret: str = "${secret.WEBHOOK_SECRET}"
    into: str | None = None
    overlap: Literal["queue", "skip", "allow"] = "queue"
    inputs: dict[str, Json] = Field({})


class WorkflowSpec(Strict):
    """Inputs, nodes and edges are read one by one, so that a mistake in one hides none in the others."""

    id: Text | None = None
    description: str = ""
    inputs: dict[str, Json] | None = None
    triggers: list[Json] | None = None
    budget: Budget | None = None
    nodes: list[Json] | None = None
    edges: list[Json] | None = None
    outputs: dict[str, Json] | None = None
