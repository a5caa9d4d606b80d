"""The stored baseline. It keeps each case apart, so that it still serves when cases are added or chosen."""

import json
from collections.abc import Sequence
from pathlib import Path

from ... import limits
from ...atomic import replace_file
from ...errors import NodeError, UsageError
from ...sources import project_path
from ...text import file_text, read_bytes
from ...validation import schema_checker
from ...values import Json, parse_json
from .metrics import Measured
from .outcome import Outcome
from .suite import Suite


def _record(**fields: Json) -> Json:
    return {"type": "object", "properties": fields, "required": list(fields)}


def _mapping(each: Json) -> Json:
    return {"type": "object", "additionalProperties": each}


_COUNT = {"type": "integer"}
_USAGE = _record(model_calls=_COUNT, prompt_tokens=_COUNT, completion_tokens=_COUNT, cost={"type": ["number", "null"]})
_FILE = _record(version={"const": 1}, variants=_mapping(_mapping(_record(counts=_mapping(_COUNT), usage=_USAGE))))


class Baseline:
    """With `replacing`, a damaged file counts as none."""

    def __init__(self, root: Path, suite: Suite, *, replacing: bool) -> None:
        self._suite, self._path = suite, suite.path.with_suffix(".baseline.json")
        self.file = project_path(root, self._path)
        self.variants: dict[str, dict[str, Measured]] = {}
        try:
            stored = parse_json(file_text(read_bytes(self._path, self.file, limits.FILE_BYTES), self.file))
            if faults := schema_checker(_FILE)(stored):
                raise ValueError(faults[0])
            self.variants = stored["variants"]
        except FileNotFoundError:
            pass
        except (ValueError, NodeError) as error:
            if not replacing:
                raise UsageError(
                    f"{self.file} is not a baseline ({error}). Put it back as it was, or store one: --save-baseline"
                ) from None

    def save(self, outcomes: Sequence[Outcome]) -> None:
        """What was not run this time stays, unless the suite no longer has it."""
        ids = [case.id for case in self._suite.spec.cases]
        kept = {name: dict(self.variants.get(name, {})) for name in self._suite.variants}
        for one in outcomes:
            kept[one["variant"]][one["case"]] = Measured(counts=one["counts"], usage=one["usage"])
        variants = {name: {one: cases[one] for one in ids if one in cases} for name, cases in kept.items() if cases}
        text = json.dumps({"version": 1, "variants": variants}, ensure_ascii=False, indent=1)
        replace_file(self._path.resolve(), self.file, f"{text}\n".encode())
