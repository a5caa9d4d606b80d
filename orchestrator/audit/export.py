"""Recordings as files: writing one from a run, and reading one back."""

import os
import re
import sys
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

import yaml
from pydantic import ValidationError

from .. import limits, text
from ..atomic import replace_file
from ..environment import Environment
from ..errors import NodeError, UsageError
from ..secrets import Secrets, mask
from ..validation import explain_all
from ..values import Json, digest, dumps, plain
from ..workflow.catalog import SUFFIXES
from .recording import FORMAT, Portable, Recording
from .replay import play, read_run

_HEADING = "# A recorded run, for `orchestrator test`. Edit only `assert`; `orchestrator export` writes the rest.\n"
_ASSERT = re.compile("^assert *:", re.MULTILINE)
_LONG_TEXT = 1000  # characters
_OTHER_BREAKS = re.compile("[\r\x85\u2028\u2029]")


@dataclass(frozen=True)
class Export:
    """A recording that is ready to be written."""

    file: Path
    recording: Recording
    text: str
    diff: list[str]  # against the recording that it would replace

    def write(self) -> Path:
        try:
            replace_file(self.file, str(self.file), self.text.encode())
        except NodeError as error:
            raise UsageError(str(error)) from None
        return self.file


def export(environment: Environment, run: str | None, path: str | os.PathLike[str]) -> Export:
    """Nothing is written until `write`. `path`, from the project, is a YAML file, or a folder for WORKFLOW.yaml."""
    recording, file = read_run(environment, run), environment.root / path
    if file.suffix.lower() not in SUFFIXES:
        if file.suffix and not file.is_dir():
            raise UsageError(
                f"a recording is YAML, so {file.name} would not be found by `test`. End its name in .yaml."
            )
        file /= f"{Path(recording.file).stem}.yaml"
    before = text.read_named(file) if file.exists() else ""
    assertions = _parsed(before, file).assertions if before else []
    fields = recording.model_dump(mode="json", exclude_defaults=True)
    fields = Portable(environment.root, scrub=environment.secrets.scrub)(fields)
    document = {"format": FORMAT, "assert": assertions} | _without_private(environment, fields, file)
    after = _HEADING + yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
    if len(after.encode()) > limits.FILE_BYTES:
        raise UsageError(f"the recording is over the limit of {limits.megabytes(limits.FILE_BYTES)}. Use less input.")
    diff = unified_diff(before.split("\n"), after.split("\n"), file.name, f"run {recording.runs[0]}", lineterm="")
    return Export(file, _parsed(after, file), after, list(diff) if before else [])


def _without_private(environment: Environment, fields: Json, file: Path) -> Json:
    """Less the values of `.env` that the run left in. One that its workflows or templates spell out is not private."""
    secrets, sources = Secrets(environment.root), "\n".join(fields.get("sources", {}).values())
    doubtful = {name: value for name, value in environment.secrets.doubtful().items() if value not in sources}
    for name, value in doubtful.items():
        secrets.conceal(name, value)
    if not doubtful or (masked := plain(fields, secrets.scrub)) == fields:
        return fields

    def passes(one: Json) -> bool:
        try:
            return play(environment, Recording.model_validate(one, strict=False)).matches
        except ValidationError:
            return False

    if not passes(masked) and passes(fields):
        shown = dumps(masked)
        names = [name for name in doubtful if mask(name) in shown]
        raise UsageError(
            f"the run holds the value of {', '.join(names)} from .env, and with that masked it no longer replays, so "
            f"{file.name} was not written. If it is private, take it out of the inputs and run again. If not, move "
            "it from .env to the environment."
        )
    return masked


def load(file: Path) -> Recording:
    return _parsed(text.read_named(file), file)


def _parsed(content: str, file: Path) -> Recording:
    try:
        document = plain(yaml.load(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except (yaml.YAMLError, NodeError, ValueError) as error:
        raise UsageError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise UsageError(f"{file} is not a recording. Move it away, or name another file.")
    if len(_ASSERT.findall(content)) > 1:  # YAML would keep only the last
        raise UsageError(f"{file} has `assert` twice. Put all the assertions under one.")
    if not isinstance(document.get("assert") or [], list):
        raise UsageError(f'in {file}, `assert` must be a list. Give each assertion its own line, starting with "- ".')
    if document["format"] > FORMAT:
        raise UsageError(
            f"{file} has format {document['format']}, but this orchestrator reads formats up to {FORMAT}. "
            "Upgrade orchestrator to use it."
        )
    try:
        return Recording.model_validate(document | {"assert": document.get("assert") or []}, strict=False)
    except ValidationError as error:
        raise UsageError(f"the recording {file} {explain_all(error)}") from None


class _Dumper(yaml.SafeDumper):
    """A line of a prompt is a line of the file, and so of a diff. A long text is written once, and then named."""

    def ignore_aliases(self, data: object) -> bool:
        return not (isinstance(data, str) and len(data) > _LONG_TEXT)

    def represent_data(self, data: object) -> yaml.Node:
        return super().represent_data(sys.intern(data) if isinstance(data, str) else data)

    def generate_anchor(self, node: yaml.Node) -> str:
        """By its content, so that a new text does not rename the others."""
        return f"text-{digest(node.value)[:12]}"

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(
            tag, value, '"' if _OTHER_BREAKS.search(value) else "|" if "\n" in value else style
        )
