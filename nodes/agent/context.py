"""What goes into a request, and what leaves it as the window fills."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from orchestrator import Json, NodeError, as_text, estimate_tokens, preview

from .attempts import Attempt
from .protocols import Menu, Message, Wire
from .results import Results
from .specs import ContextSpec

_FRAME = 8  # tokens around a message


@dataclass(frozen=True, slots=True)
class Turn:
    """Messages that stay or go together, so that a call never loses its result."""

    messages: list[Message]
    tokens: int
    rank: int  # the lowest goes first: earlier conversation, then work, then what is taken from large results
    attempts: Sequence[Attempt] = ()
    reply: Mapping[str, Json] | None = None


class Window:
    def __init__(self, spec: ContextSpec, size: int, reserve: int, wire: Wire, results: Results) -> None:
        self._spec, self._size, self._wire, self._results = spec, size, wire, results
        self._most = int((size - reserve) * 0.9)  # since the count is an estimate
        self._turns: list[Turn] = []
        self._folded: dict[str, list[str]] = {"conversation": [], "work": []}

    def collections(self) -> list[object]:
        return [self._turns, *self._folded.values()]

    def recall(self, history: Sequence[Message]) -> None:
        starts = [at for at, message in enumerate(history) if not at or message["role"] == "user"]
        for start, end in zip(starts, [*starts[1:], len(history)], strict=False):
            messages = list(history[start:end])
            self._turns.append(Turn(messages, _tokens(messages), 0))

    def add(self, reply: Mapping[str, Json], attempts: Sequence[Attempt]) -> None:
        messages = self._wire.messages(reply, attempts)
        is_large = any(one.source_id in self._results.withheld or one.tool == "open_source" for one in attempts)
        self._turns.append(Turn(messages, _tokens(messages), 2 if is_large else 1, attempts, reply))

    def request(self, system: str, goal: str, memory: str, menu: Menu) -> list[Message]:
        turns, fixed = self._turns, estimate_tokens(system + goal + memory) + menu.tokens + 4 * _FRAME
        if fixed > self._most:
            raise NodeError(
                f"the prompt, memory and tools take about {fixed:,} tokens, and the model's window of {self._size:,} "
                f"leaves {self._most:,} for them. Shorten them, list fewer tools, or raise the model's context_window."
            )
        room = min(self._size // 10, self._most - fixed)  # for the lines that stand for folded turns

        def used() -> int:
            return fixed + room * any(self._folded.values()) + sum(turn.tokens for turn in turns)

        while len(turns) > self._spec.turns:
            self._fold(0)
        while used() > min(self._size * self._spec.trim_at, self._most) and len(turns) > 1:
            self._fold(min(range(len(turns) - 1), key=lambda at: turns[at].rank))
        while turns and used() > self._most:
            if not self._withhold_largest():
                self._fold(0)
        share = room // max(1, sum(map(bool, self._folded.values())))
        sections = {
            "Memory": "\n".join(filter(None, [memory, _latest(self._folded["conversation"], share)])),
            "Earlier tool results": _latest(self._folded["work"], share),
        }
        brief = "\n\n".join([goal, *(f"## {title}\n{text}" for title, text in sections.items() if text)])
        return [
            {"role": "system", "content": system},
            *(message for turn in turns if not turn.rank for message in turn.messages),
            {"role": "user", "content": brief},
            *(message for turn in turns if turn.rank for message in turn.messages),
        ]

    def _fold(self, at: int) -> None:
        """Replace a turn by a line for each thing in it."""
        turn = self._turns.pop(at)
        if not turn.rank:
            self._folded["conversation"] += (
                f"- {one['role']}: {preview(one['content'], 120)}" for one in turn.messages
            )
        for one in turn.attempts:
            if one.source_id:
                self._results.withheld.add(one.source_id)
            outcome = preview(one.value if one.error is None else f"failed: {one.error}", 100)
            source = f" (source_id: {one.source_id})" if one.source_id else ""
            self._folded["work"].append(f"- {one.tool[:64]} {preview(one.arguments, 80)} -> {outcome}{source}")

    def _withhold_largest(self) -> bool:
        """Make the newest turn smaller, if one of its results can give way to its source_id."""
        turn = self._turns[-1]
        largest = max((one for one in turn.attempts if one.source_id), key=lambda one: len(one.shown), default=None)
        stub = f"[left out for lack of room; source_id: {largest and largest.source_id}; use open_source]"
        if not largest or not turn.reply or len(largest.shown) <= len(stub):
            return False
        self._results.withheld.add(largest.source_id)
        self._turns.pop()
        self.add(turn.reply, [replace(one, shown=stub) if one is largest else one for one in turn.attempts])
        return True


def _tokens(messages: Sequence[Message]) -> int:
    return sum(estimate_tokens(as_text(message)) + _FRAME for message in messages)


def _latest(lines: Sequence[str], room: int) -> str:
    kept: list[str] = []
    for line in reversed(lines):
        if (room := room - estimate_tokens(line) - 1) < 0:
            break
        kept.append(line)
    return "\n".join(reversed(kept))
