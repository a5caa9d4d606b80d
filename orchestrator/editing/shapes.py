"""What the editor takes and gives. These are JSON as they stand."""

from typing import Literal, TypedDict

from ..errors import UsageError
from ..journal.records import Usage
from ..values import Json


class Draft(TypedDict):
    """A template as a person sees it."""

    description: str
    system: str
    help: dict[str, str]  # by variable
    body: str


class Use(TypedDict):
    """A node that fills in a template."""

    workflow: str
    node: str  # its path, through any sub-workflows
    template: str  # the one that it names, which may include the one that is edited
    can_be_tried: bool  # not if its code may reach the world by itself


class Listed(TypedDict):
    name: str
    description: str
    uses: list[Use]
    included_by: list[str]
    is_broken: bool


class Variable(TypedDict):
    name: str  # a field has its way from the variable, as in job.title
    depth: int
    kind: Literal["text", "number", "yes_no", "list", "object", "empty", "unknown"]
    help: str
    example: str | None
    insert: str  # the text that puts it into a template


class Item(TypedDict):
    """One recorded execution of a node that uses the template."""

    id: str
    run: str
    started: float
    workflow: str
    node: str
    label: str


class Opened(Listed):
    version: str
    draft: Draft
    includes: list[str]
    items: list[Item]
    locked: Literal["secret", "in_doubt", "read_only", "too_long"] | None  # why it cannot be edited here


class Finding(TypedDict):
    """A mistake, or with `blocks` false a doubt."""

    code: str
    message: str  # in English; a page words it from the code and the fields
    blocks: bool
    name: str
    node: str
    template: str  # another template that it lies in, if it does
    field: Literal["body", "system"] | None
    line: int  # from 1, in that field or template; 0 if it has no line
    start: int  # characters into the line
    end: int
    fix: str  # what to put between start and end


class Prompt(TypedDict):
    system: str
    text: str
    is_cut: bool


class Checked(TypedDict):
    findings: list[Finding]
    prompt: Prompt | None  # on the chosen item
    variables: list[Variable]
    version: str  # of the file as it is now


class Version(TypedDict):
    version: str
    time: float
    user: str | None  # None for a version that was made on disk
    comment: str
    changes: list[str]  # the lines of a unified diff
    run_count: int
    runs: list[str]  # the newest
    is_current: bool


class Redone(TypedDict):
    node: str
    is_certain: bool  # otherwise only if what comes before it turns out differently
    has_run: bool  # otherwise nothing shows what it takes
    items: int | None
    usage: Usage | None  # last time, at the new length of its prompt


class Impact(TypedDict):
    """What a rerun of a workflow's latest run would execute."""

    workflow: str
    run: str | None
    nodes: list[Redone]
    usage: Usage  # of those that are certain
    usage_at_most: Usage
    error: str | None


class Consequences(TypedDict):
    changes: list[str]  # from the file as it is now
    workflows: list[Impact]


class Outcome(TypedDict):
    text: str
    data: Json  # the reply, if the node has a schema for it
    calls: list[Json]  # of an agent: each tool with its arguments
    error: str | None
    usage: Usage | None
    seconds: float | None


class Compared(TypedDict):
    item: Item
    old: Outcome
    new: Outcome  # as far as it has come
    is_over: bool


class Tried(TypedDict):
    id: str
    status: Literal["running", "finished", "cancelled", "failed"]
    error: str | None
    progress: str  # such as the download of a model
    seconds: float
    results: list[Compared]
    usage: Usage


class BrokenTemplate(UsageError):
    status = 422

    def __init__(self, name: str, findings: list[Finding]) -> None:
        self.findings = findings
        lines = (f"{one['template'] or name}:{one['line']}: {one['message']}" for one in findings if one["blocks"])
        super().__init__("\n".join(lines))


class EditConflict(UsageError):
    """The file is no longer the version that the edit started from."""

    status = 409

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} was changed since you opened it, so nothing was saved. Look at that change first.")


class Change(TypedDict):
    """From an earlier version to the file as it is now."""

    version: str
    draft: Draft
    user: str | None
    comment: str
    changes: list[str]  # the lines of a unified diff


def finding(code: str, message: str, **known: Json) -> Finding:
    blank = {"blocks": True, "name": "", "node": "", "template": "", "field": None, "line": 0, "start": 0, "end": 0}
    found: Finding = {"code": code, "message": message, **blank, "fix": "", **known}  # type: ignore[typeddict-item]
    return found
