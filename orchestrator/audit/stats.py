"""What runs have cost and saved, summed from their events."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from itertools import accumulate
from math import isnan, nan
from pathlib import Path

from ..errors import UsageError, suggest
from ..journal.content import Values
from ..journal.history import event_rows
from ..journal.records import Effect, Snapshot, Usage
from ..journal.runs import TRY, RunRow
from ..journal.store import Store
from ..paths import node_of, parent
from ..values import Json
from .tallies import tallies

GROUPS = ("workflow", "node", "model", "user", "day")
MEASURES = (
    *("runs", "model_calls", "prompt_tokens", "completion_tokens", "cost", "model_seconds", "seconds"),
    *("cached_calls", "cached_tokens", "cached_cost", "reused_calls", "reused_tokens", "reused_cost"),
)
_SUMMED = MEASURES[1:]
_POSITION = {name: position for position, name in enumerate(_SUMMED)}
_QUARTER = 900  # seconds; in every time zone a day starts at a quarter of an hour
_ASKED = re.compile(r'^model "[^"]*" \((.*?)\)[:,]', re.MULTILINE)  # in the error of a call
_EVENTS = (
    "(kind IN ('run_started', 'run_resumed', 'run_finished', 'node_finished') "
    "OR kind IN ('effect_finished', 'effect_failed') AND instr(data, '\"usage\":'))"
)


def stats(
    root: Path, workflow: str | None = None, *, by: Sequence[str] = ("workflow",), since: date | None = None
) -> list[dict[str, Json]]:
    """A row for each combination of the groups in `by`. A cost is None if the price of any call in it is unknown."""
    groups = grouping(by)
    by_node, by_model, positions = "node" in groups, "model" in groups, [GROUPS.index(name) for name in groups]
    day_of, first = cache(lambda quarter: date.fromtimestamp(quarter * _QUARTER).isoformat()), str(since or "")
    amounts: defaultdict[tuple[str, ...], list[list[float]]] = defaultdict(list)
    counted: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
    with Store(root) as store:
        values = Values(store)

        def tally(run: RunRow) -> Json:
            return _RunTally(values, by_node).read(store, run)

        for is_try, number, name, cells in tallies(store, "nodes" if by_node else "run", tally, workflow, since):
            for node, model, user, quarter, summed in cells:
                if (day := day_of(quarter)) >= first and not (by_model and model is None):
                    key = tuple(map((name, node, model, user, day).__getitem__, positions))
                    amounts[key].append(summed)
                    if not is_try:
                        counted[key].add(number)
    untimed = {"seconds": None} if by_model else {}
    return [
        dict(zip(groups, key, strict=True)) | {"runs": len(counted[key])} | _measures(amounts[key]) | untimed
        for key in sorted(amounts)
    ]


def grouping(by: Sequence[str]) -> list[str]:
    """A node's id means nothing without its workflow."""
    names = [by] if isinstance(by, str) else by
    for name in set(names) - {*GROUPS}:
        raise UsageError(f'stats cannot be grouped by "{name}". {suggest(name, GROUPS)}')
    return list(dict.fromkeys(one for name in names for one in (("workflow", name) if name == "node" else (name,))))


def _measures(amounts: list[list[float]]) -> dict[str, Json]:
    found: dict[str, Json] = dict(zip(_SUMMED, map(sum, zip(*amounts, strict=True)), strict=True))
    for name, amount in found.items():
        if name.endswith(("cost", "seconds")):
            found[name] = None if isnan(amount) else round(float(amount), 9 if name.endswith("cost") else 3)
    return found


class _RunTally:
    """One run's amounts by node, model, user and time. An event counts for the user who started or resumed the run."""

    def __init__(self, values: Values, by_node: bool) -> None:
        self._values, self._by_node = values, by_node
        self._cells: defaultdict[tuple[Json, ...], list[float]] = defaultdict(lambda: [0] * len(_SUMMED))
        self._user, self._quarter = "", 0
        self._holders: set[str] = set()  # of parts that have events of their own
        self._called: set[str] = set()  # the parts that a node's code or an agent called, which count for that node

    def read(self, store: Store, run: RunRow) -> Json:
        clock, is_try = 0.0, run.line == TRY
        for _, micros, kind, path, text, _ in event_rows(store, run, _EVENTS):
            now = micros / 1e6
            if kind in ("run_started", "run_resumed"):
                self._user, clock = json.loads(text)["user"], now
            elapsed, clock, self._quarter = now - clock, now, int(now // _QUARTER)
            if not (self._by_node or is_try) and (kind != "run_finished" or json.loads(text)["status"] != "cancelled"):
                self._add("", None, seconds=elapsed)  # a cancellation may come days after the work has stopped
            if kind == "node_finished" and not is_try:
                self._node(path, text)
            elif kind.startswith("effect_") and "usage" in (effect := json.loads(text)):
                paid = effect["usage"] | {"cost": _cost(effect["usage"])}
                self._add(path, self._model(effect), **paid, model_seconds=effect.get("seconds", 0))
        return [self._cell(node, key, amounts) for (node, *key), amounts in self._cells.items()]

    def _cell(self, node: str | None, key: list[Json], amounts: list[float]) -> Json:
        for path in accumulate(node.split("/"), "{}/{}".format) if node else ():
            if path in self._called:
                amounts[_POSITION["seconds"]] = 0  # they are among its caller's
                return [parent(path), *key, amounts]
        return [node, *key, amounts]

    def _node(self, path: str, text: str) -> None:
        if not path.isidentifier():
            self._holders.add(parent(path))
        is_timed = self._by_node and not path.rstrip("0123456789").endswith(("]", "#"))
        may_save = '"origin":"reused"' in text or '"origin":"cached"' in text
        if not (is_timed or may_save):
            return
        snapshot: Snapshot = json.loads(text)
        if "call" in snapshot:
            self._called.add(node_of(path))
        if is_timed:
            self._add(path, None, seconds=snapshot.get("seconds", 0) if snapshot.get("origin") == "executed" else 0)
        if (origin := snapshot.get("origin")) in ("cached", "reused") and path not in self._holders:
            for inner, effect in self._calls(path, snapshot):
                usage = effect["usage"]
                tokens = usage["prompt_tokens"] + usage["completion_tokens"]
                saved = {"calls": usage["model_calls"], "tokens": tokens, "cost": _cost(usage)}
                self._add(inner, self._model(effect), **{f"{origin}_{name}": one for name, one in saved.items()})

    def _calls(self, path: str, snapshot: Snapshot) -> Iterator[tuple[str, Effect]]:
        if "call" in snapshot:
            self._called.add(node_of(path))
        if "usage" in snapshot:
            yield from ((path, effect) for effect in snapshot.get("effects", ()) if "usage" in effect)
            for step, part in self._values.unshelve(snapshot.get("parts", {})).items():
                yield from self._calls(path + step, part)

    def _add(self, path: str, model: str | None, **amounts: float) -> None:
        cell = self._cells[node_of(path) if self._by_node else None, model, self._user, self._quarter]
        for name, amount in amounts.items():
            cell[_POSITION[name]] += amount

    def _model(self, call: Effect) -> str:
        """The one that answered; for a call that failed, the last that was asked."""
        if "result" in call:
            return str(self._values.unpack(self._values.unshelve(call["result"])["model"]))
        asked = _ASKED.findall(call.get("error", ""))
        return str(asked[-1] if asked else self._values.unshelve(call["request"])["model"])


def _cost(usage: Usage) -> float:
    """An unknown cost is NaN, which makes every sum that holds it unknown too."""
    return nan if usage["cost"] is None else usage["cost"]
