"""What a user asks of a rerun, checked and turned into the planner's targets."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path

from .. import text
from ..errors import NodeError, UsageError, shell_word, suggest
from ..journal.history import Record
from ..journal.records import last_real
from ..paths import Steps, covers, node_of, split
from ..values import Json, dumps, parse_json, plain, preview
from ..workflow.catalog import Catalog
from ..workflow.graph import Workflow
from ..workflow.overrides import Override, written
from ..workflow.schema import NodeSpec
from .fork import FORKED, replies
from .planner import Directive, Fork, Mode, Pin, Target

_FORK = re.compile(r"([^@]+)@([0-9]{1,6})(?:/(\w+))?")


@dataclass(frozen=True)
class Asked:
    start: Sequence[str] = ()  # --from
    only: Sequence[str] = ()
    set: Mapping[str, Json] = field(default_factory=dict)
    unset: Sequence[str] = ()
    pin: Mapping[str, str | PathLike[str]] = field(default_factory=dict)

    @property
    def top_nodes(self) -> list[str]:
        """The nodes that the run to start from must have."""
        return [split(_unforked(pattern))[0][1:] for pattern in (*self.start, *self.only, *self.pin)]


class Rerun:
    """Make it before the workflow is built, since the checks must see its overrides.

    `spare` gives another catalog, in which a workflow can be built just to find its sub-workflows.
    """

    def __init__(self, asked: Asked, parent: Record, catalog: Catalog, spare: Callable[[], Catalog]) -> None:
        if asked.start and asked.only:
            raise UsageError("--from and --only do not go together: --from also executes what follows the node.")
        self._asked, self._parent, self._catalog, self._spare = asked, parent, catalog, spare
        self.file = catalog.successor(parent.start["file"], parent.run.workflow)
        self.notices: list[str] = []
        self._changes: dict[str, str] = {}  # the reason, by pattern
        self.overrides = list(self._merge_overrides().values())
        for override in self.overrides:
            file, spec = self._locate(override.node)
            catalog.override(file, spec.id, override)

    def directive(self, workflow: Workflow, changed_inputs: Sequence[str]) -> Directive:
        asked, changes = self._asked, dict(self._changes)
        for node in workflow.nodes.values():
            for name in set(node.inputs).intersection(changed_inputs):
                changes[node.id] = f"input {name} changed"
        for pattern, reason in changes.items() if asked.only else ():
            # A change to a whole node may be tried on one of its items; a change to an item must name that item.
            only = map(_unforked, asked.only)
            named = map(node_of, only) if pattern == node_of(pattern) else only
            if not any(covers(split(one), pattern) for one in named):
                raise UsageError(
                    f"{reason}, which changes {pattern}, but --only leaves that node as it was. "
                    "Use --from, or name it in another --only."
                )
        option = "--only" if asked.only else "--from"
        targets = [
            self._fork(name, None) if "@" in name else Target(self._checked(name), Mode.FRESH, f"named in {option}")
            for name in (*asked.start, *asked.only)
        ]
        if not asked.only:  # there, all that is changed is named too
            targets += [Target(split(pattern), Mode.CHANGED, reason) for pattern, reason in changes.items()]
        targets += [target for name, file in asked.pin.items() for target in self._pins(name, Path(file))]
        mode = Mode.KEEP if asked.start or asked.only else Mode.CHECK
        return Directive(mode, targets=tuple(targets), only=bool(asked.only))

    def _merge_overrides(self) -> dict[str, Override]:
        parent, asked, overrides = self._parent, self._asked, {}
        for override in (Override(**fields) for fields in parent.values.unpack(parent.start["overrides"])):
            try:
                is_edited = written(self._locate(override.node)[1].params or {}, override.param) != override.written
            except UsageError:
                is_edited = True
            if is_edited and override.name not in asked.unset:
                self.notices.append(f"The override of {override.name} is dropped, because its YAML was edited.")
            else:
                overrides[override.name] = override
        for name in asked.unset:
            if name in overrides:
                self._changes[overrides.pop(name).node] = f"--unset {name}"
            elif "." not in name and any("pinned" in last_real(found) for _, found in parent.find(split(name))):
                self._changes[name] = f"--unset {name}"
            else:
                hint = suggest(name, overrides, "Its overrides are")
                raise UsageError(f'run {parent.run.id} has no override or pin "{name}". {hint}')
        for name, override in list(overrides.items()):
            if any(name == newer or name.startswith(f"{newer}.") for newer in asked.set):
                del overrides[name]
            else:
                self.notices.append(f"Still set: {name}={preview(dumps(override.value))}. To drop it: --unset {name}")
        for name, value in asked.set.items():
            overrides[name] = override = self._override(name, value)
            self._changes[override.node] = f"--set {name}"
        return overrides

    def _override(self, name: str, value: Json) -> Override:
        pattern, _, param = name.partition(".")
        if not all(param.split(".")):
            raise UsageError(f'"{name}" does not name a parameter. Write it as NODE.PARAM, such as draft.temperature.')
        self._checked(pattern)
        spec = self._locate(pattern)[1]
        try:
            override = Override.of(name, value, self._catalog.registry.require(spec.plugin), spec.params or {})
        except NodeError as error:
            raise UsageError(f"--set {name}: {error}") from None
        if "${" in dumps(override.value):
            self.notices.append(f"The value of {name} is taken as it is: ${{...}} is filled in only in the YAML.")
        return override

    def _locate(self, pattern: str) -> tuple[str, NodeSpec]:
        return locate(self._catalog, self._spare, self.file, pattern)

    def _checked(self, pattern: str) -> Steps:
        steps = split(pattern)
        self._locate(pattern)
        if pattern != node_of(pattern) and not self._parent.find(steps):
            run_id = self._parent.run.id
            hint = f"Items count from 0. See them with: orchestrator show {run_id} {steps[0][1:]}"
            raise UsageError(f"run {run_id} has no {pattern}. {hint}")
        return steps

    def _fork(self, named: str, file: Path | None) -> Target:
        """Not FRESH, so that what the node did after that step is not done again unasked."""
        if not (match := _FORK.fullmatch(named)) or (match[3] and not file):
            raise UsageError(f'"{named}" does not name a step. Write --from agent@3, or --pin agent@3/TOOL=FILE.')
        pattern, step, parent = match[1], int(match[2]), self._parent
        found = parent.find(steps := self._checked(pattern))
        if pattern in (*self._asked.start, *self._asked.only):
            raise UsageError(f"{pattern} cannot both start anew and go on from step {step}. Name only {named}.")
        count = len(replies(last_real(found[0][1]))) if len(found) == 1 else 0
        if not count:
            hint = f"If it has items or rounds, name one, as in {shell_word(f'{pattern}[0]@{step}')}."
            raise UsageError(f"{pattern} has no model calls of its own in run {parent.run.id}. {hint}")
        if not 1 <= step <= count:
            hint = f"See them with: orchestrator replay {parent.run.id} --step"
            raise UsageError(f"{pattern} has steps 1 to {count} in run {parent.run.id}, and no step {step}. {hint}")
        result = None
        if file:
            content = text.read_named(file)
            try:
                result = Pin(file.name, parse_json(content))
            except ValueError as error:
                if file.suffix.lower() == ".json":
                    raise UsageError(f"--pin {named}: {file} is not JSON ({error}).") from None
                result = Pin(file.name, content)
        return Target(steps, Mode.FORCE, f"{FORKED} {step}", fork=Fork(step, result, match[3] or ""))

    def _pins(self, pattern: str, file: Path) -> Iterator[Target]:
        if "@" in pattern:
            yield self._fork(pattern, file)
            return
        steps = self._checked(pattern)
        if pattern in (*self._asked.start, *self._asked.only):
            raise UsageError(f"{pattern} cannot be both pinned and executed. --pin already executes what follows it.")
        found = [last_real(snapshot) for _, snapshot in self._parent.find(steps)]
        if any(snapshot["status"] in ("rejected", "waiting") for snapshot in found):
            raise UsageError(
                f"{pattern} is for a person to approve, so it cannot be pinned. To ask anew: --from {pattern}"
            )
        content = text.read_named(file)
        recorded = self._parent.values.unpack(found[-1].get("output")) if found else None
        spec = self._locate(pattern)[1]
        fields = self._catalog.registry.require(spec.plugin).fields
        if recorded is None and fields and "text" in fields and (spec.foreach is None or steps[-1][0] != "/"):
            recorded = dict.fromkeys(sorted(fields))
        try:
            yield Target(steps, Mode.OMIT, "", Pin(file.name, _pinned_value(content, file, recorded)))
        except ValueError as error:
            hint = f"Start from: orchestrator show {self._parent.run.id} {shell_word(pattern)} --output"
            raise UsageError(f"--pin {pattern}: its value is JSON, but {file} is not ({error}). {hint}") from None


def locate(catalog: Catalog, spare: Callable[[], Catalog], file: str, pattern: str) -> tuple[str, NodeSpec]:
    """The file and the YAML of the node that a pattern names."""
    *outer, last = names = node_of(pattern).split("/")
    for name in names:
        reader = catalog.reader(file)
        if name not in reader.specs:
            if reader.document.problems:
                catalog.workflow(file)  # which reports them
            raise UsageError(f'{file} has no node "{name}". {suggest(name, reader.specs, "Its nodes are")}')
        if outer:
            node = spare().reader(file).build().nodes.get(outer.pop(0))
            if not node or not node.workflow:
                raise UsageError(f'"{name}" does not run a workflow with a fixed name, so "{pattern}" is not known.')
            file = node.workflow
    return file, reader.specs[last]


def stored(directive: Directive) -> Json:
    return plain(asdict(directive))


def restored(fields: Json) -> Directive:
    return Directive(Mode(fields["mode"]), targets=tuple(map(_target, fields["targets"])), only=fields["only"])


def _target(fields: Json) -> Target:
    pin, fork = fields["pin"] and Pin(**fields["pin"]), fields.get("fork")
    fork = fork and Fork(fork["step"], fork["result"] and Pin(**fork["result"]), fork["call"])
    return Target(tuple(fields["steps"]), Mode(fields["mode"]), fields["reason"], pin, fork)


def _unforked(pattern: str) -> str:
    return pattern.partition("@")[0]


def _pinned_value(content: str, file: Path, recorded: Json) -> Json:
    """Text stands for the `text` of a value that has one, and with it for its `data`. JSON is the whole value."""
    has_text = isinstance(recorded, dict) and "text" in recorded
    try:
        parsed = parse_json(content)
    except ValueError:
        if file.suffix.lower() == ".json" or not (isinstance(recorded, str | None) or has_text):
            raise
        if has_text and recorded.get("data") is not None:
            raise
        return recorded | {"text": content} if has_text else content
    if isinstance(recorded, str):
        return parsed if file.suffix.lower() == ".json" else content
    if not has_text:
        return parsed
    is_whole = isinstance(parsed, dict) and "text" in parsed and parsed.keys() <= recorded.keys()
    if is_whole and ("data" in parsed or recorded.get("data") is None):  # data may have a field called text
        return recorded | parsed
    is_data = "data" in recorded and (recorded["data"] is not None or recorded["text"] is None)
    return recorded | {"text": content} | ({"data": parsed} if is_data else {})
