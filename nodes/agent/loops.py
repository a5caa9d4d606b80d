"""Noticing a model that goes round in circles."""

import json
import re
from collections import Counter, defaultdict

from orchestrator import as_text

from .attempts import Attempt, Refused
from .specs import LoopSpec


class Loops:
    def __init__(self, spec: LoopSpec) -> None:
        self._spec = spec
        self.forgive()

    def forgive(self) -> None:
        self.frozen: dict[str, str] = {}
        self._weights: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._batches: set[tuple[str, int]] = set()
        self._last_turn: dict[tuple[str, str], int] = {}
        self._outcomes = Counter[tuple[str, str, str]]()
        self._failures: defaultdict[str, defaultdict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        self._last_fault: dict[str, str] = {}

    def collections(self) -> list[object]:
        return [*self._weights.values(), self._batches, self._last_turn, self._outcomes]

    def require(self, tool: str) -> None:
        if tool in self.frozen:
            raise Refused("loops", f"{tool} is frozen: {self.frozen[tool]}. Go on without it.")

    def ran(self, attempt: Attempt, turn: int, *, changes: bool) -> None:
        """Count a call that was executed, and freeze its tool if that makes a loop."""
        spec, tool = self._spec, attempt.tool
        call = tool, json.dumps(attempt.arguments, sort_keys=True)
        is_work = attempt.error is None and self._last_turn.get(call) != turn
        if is_work and changes and call not in self._last_turn:
            self._outcomes.clear()  # after a new change, such as an edit, a check is worth doing again
        self._last_turn[call] = turn
        if not is_work or (tool, turn) not in self._batches:  # a turn's distinct, successful calls count as one
            self._weights[tool][turn] += 1
        if is_work:
            self._batches.add((tool, turn))
        self._outcomes[outcome := (*call, attempt.error or as_text(attempt.value))] += 1
        if self._outcomes[outcome] >= spec.repeats:
            self.frozen[tool] = f"the same call gave the same result {spec.repeats} times"
        elif sum(self._weights[tool][turn - back] for back in range(spec.turns)) > spec.calls:
            self.frozen[tool] = f"it was called more than {spec.calls} times in {spec.turns} turns"

    def like_failures(self, attempt: Attempt, turn: int) -> int:
        """In how many turns its tool has failed in this way since it last succeeded."""
        tool = attempt.tool
        if attempt.error is None:
            self._failures.pop(tool, None)
            return 0
        if attempt.refused_by != "loops" or tool not in self._last_fault:  # a frozen call goes on its failures
            self._last_fault[tool] = re.sub(r"\d+", "0", attempt.error)
        turns = self._failures[tool][self._last_fault[tool]]
        turns.add(turn)
        return len(turns)
