"""Rules on replies and on tool arguments. `llm` uses them too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from orchestrator import Context, Json, NodeError, as_text, estimate_tokens, expression

from .attempts import REPLY, LastRefusal, Refused
from .replies import checked
from .specs import RuleSpec, rule_spec
from .wording import say

_VERDICT = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, "breaks_rule": {"type": "boolean"}},
    "required": ["reason", "breaks_rule"],
    "additionalProperties": False,
}


class Rules:
    """Its methods give back what may leave, or raise Refused, or NodeError if the model persists.

    `turn` numbers the model's replies, so that a batch of calls has broken a rule once.
    """

    def __init__(self, ctx: Context, written: Sequence[Json], model: str) -> None:
        self._ctx, self._model = ctx, model
        self.specs = [rule_spec(one) for one in written]
        self._broken: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
        self._reminded: set[int] = set()
        self._verdicts: dict[tuple[int, str], str | None] = {}

    def cover(self, subject: str) -> bool:
        return bool(self._on(subject))

    def reply(self, text: str, schema: Json, turn: int, names: Mapping[str, Json]) -> tuple[str, Json]:
        """The text and data of a reply that fits its schema. Of such a reply only the data is kept."""
        data = None if schema is None else checked(text, schema)[0]
        if not self.cover(REPLY):
            return text, data
        kept = self._masked(REPLY, text if schema is None else data)
        text, data = as_text(kept) if schema is None else as_text([kept])[1:-1], None if schema is None else kept
        if schema is not None and (faults := checked(text, schema)[1]):
            raise NodeError(f"once a rule has masked it, the reply breaks its schema: {faults}\nChange the mask.")
        self._enforce(REPLY, kept, turn, {**names, "text": text, "data": data, "args": {}})
        return text, data

    def arguments(self, tool: str, arguments: Json, turn: int, names: Mapping[str, Json]) -> Json:
        if not self.cover(tool):
            return arguments
        kept = self._masked(tool, arguments)
        self._enforce(tool, kept, turn, {**names, "text": "\n".join(_texts(kept)), "data": None, "args": kept})
        return kept

    def hidden(self, value: Json) -> Json:
        """What leaves beside the reply and cannot be rewritten, less what a hard rule forbids in the reply."""
        for _, rule in self._on(REPLY):
            if rule.forbid and rule.level == "hard":
                mask = "[removed]" if rule.mask is None else rule.mask
                value = _replaced(value, re.compile(rule.forbid), mask, keys=True)
        return value

    def _on(self, subject: str) -> list[tuple[int, RuleSpec]]:
        return [one for one in enumerate(self.specs) if any(fnmatchcase(subject, on) for on in one[1].subjects)]

    def _masked(self, subject: str, value: Json) -> Json:
        for _, rule in self._on(subject):
            if rule.forbid and rule.mask is not None:
                value = _replaced(value, re.compile(rule.forbid), rule.mask)
        return value

    def _enforce(self, subject: str, value: Json, turn: int, names: Mapping[str, Json]) -> None:
        for key, rule in sorted(self._on(subject), key=lambda one: one[1].level == "soft"):
            if key in self._reminded:
                continue
            if (why := self._breach(key, rule, value, {**names, "tool": subject})) is None:
                continue
            guard, message = f"rule {rule.name}", rule.message or why
            if rule.level == "soft":
                self._reminded.add(key)
                raise Refused(guard, say("reminder", name=rule.name, message=message))
            self._broken[key, subject].add(turn)
            if (times := len(self._broken[key, subject])) > rule.rewrites:
                raise LastRefusal(
                    guard,
                    f'the model broke the hard rule "{rule.name}" {times} times, and was blocked each time. '
                    "State the rule in the prompt, or use a stronger model.",
                )
            raise Refused(guard, say("rewrite", name=rule.name, message=message))
        for key, _ in self._on(subject):  # only now, or breaking two rules by turns would go on for ever
            if turn not in self._broken[key, subject]:
                self._broken[key, subject].clear()

    def _breach(self, key: int, rule: RuleSpec, value: Json, names: Mapping[str, Json]) -> str | None:
        if rule.forbid is not None:
            found = any(re.search(rule.forbid, text) for text in _texts(value, keys=True))
            return f"Nothing may match {rule.forbid}" if found else None
        if rule.require is not None:
            found = any(re.search(rule.require, text) for text in _texts(value))
            return None if found else f"It must match {rule.require}"
        if rule.expression is not None:
            try:
                return None if expression(rule.expression)(names) else f"This must hold: {rule.expression}"
            except NodeError as error:
                raise NodeError(f'the rule "{rule.name}" cannot be checked on {names["tool"]}: {error}') from None
        content = as_text(value if names["tool"] == REPLY else {"tool": names["tool"], "arguments": value})
        if (key, content) not in self._verdicts:
            self._verdicts[key, content] = self._judged(rule, content)
        return self._verdicts[key, content]

    def _judged(self, rule: RuleSpec, content: str) -> str | None:
        model, system = rule.model or self._model, say("judge", rule=rule.judge)
        if (window := self._ctx.context_window(model)) and estimate_tokens(system + content) > window * 0.8:
            return "It is too long to be checked. Make it shorter."
        messages = [{"role": "system", "content": system}, {"role": "user", "content": content}]
        verdict, faults = checked(self._ctx.chat(messages, model=model, schema=_VERDICT, shown=False)["text"], _VERDICT)
        if faults:
            raise NodeError(f'the judge of the rule "{rule.name}" gave no verdict: {faults}\nGive it a stronger model.')
        return f"{rule.judge} ({verdict['reason']})" if verdict["breaks_rule"] else None


def _texts(value: Json, *, keys: bool = False) -> Iterator[str]:
    """Each by itself, so that JSON's escapes hide nothing from a pattern."""
    if isinstance(value, dict):
        value = [*(value if keys else ()), *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _texts(item, keys=keys)
    else:
        yield as_text(value)


def _replaced(value: Json, pattern: re.Pattern[str], mask: str, *, keys: bool = False) -> Json:
    if isinstance(value, dict):
        names = _replaced(list(value), pattern, mask) if keys else value
        return dict(zip(names, _replaced(list(value.values()), pattern, mask, keys=keys), strict=True))
    if isinstance(value, list):
        return [_replaced(item, pattern, mask, keys=keys) for item in value]
    text, count = pattern.subn(lambda _: mask, as_text(value))
    return text if count else value
