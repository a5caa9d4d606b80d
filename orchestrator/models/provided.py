"""A model that a plugin's function answers for."""

import threading
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from pydantic import Field, ValidationError

from ..errors import NodeError, suggest
from ..stop import Stop, Stopped
from ..validation import Strict
from ..values import as_text
from .chat import ChatRequest, JsonObject, Reply, estimate_tokens
from .config import ModelConfig, Quirks
from .faults import Fault
from .gates import Gates
from .model import Model
from .request import prompt_size
from .response import Tokens

Provider = Callable[[JsonObject, JsonObject], object]
BUILT_IN = ("openai_compatible", "embedded")


class _ToolCall(Strict):
    id: str = ""
    name: str
    arguments: str | JsonObject = Field(default={})


class _Answer(Strict):
    text: str = ""
    reasoning: str = ""
    tool_calls: list[_ToolCall] = Field(default=[])
    usage: dict[str, int] = Field(default={})


class ProvidedModel(Model):
    """It has the limits, retries and fallback of any model. ConnectionError and TimeoutError are passing faults."""

    def __init__(
        self,
        name: str,
        config: ModelConfig,
        gates: Gates,
        resolve: Callable[[JsonObject], JsonObject],
        providers: Mapping[str, Provider],
    ) -> None:
        super().__init__(name, config, gates)
        self._resolve, self._providers = resolve, providers

    @property
    def label(self) -> str:
        return self.config.model or self.config.provider

    @property
    def quirks(self) -> Quirks:
        return Quirks()

    def origin(self) -> JsonObject:
        return self.config.model_dump(include={"model", "base_url", "options"}, exclude_defaults=True)

    def problem(self) -> str | None:
        if (provider := self.config.provider) not in self._providers:
            return f'no plugin offers the provider "{provider}". {suggest(provider, [*BUILT_IN, *self._providers])}'
        try:
            self._settings()
        except NodeError as error:
            return str(error)
        return None

    def attempt(self, request: ChatRequest, stop: Stop, timeout: float, fresh: bool) -> "_Try":
        if problem := self.problem():
            raise NodeError(problem)
        settings = self._settings() | {"request_timeout": timeout}
        return _Try(self._providers[self.config.provider], request, settings, stop, timeout)

    def _settings(self) -> JsonObject:
        keys = {"model", "base_url", "api_key", "headers", "temperature", "max_tokens", "extra_body"}
        return self._resolve(self.config.model_dump(include=keys, exclude_defaults=True) | self.config.options)


@dataclass
class _Try:
    provider: Provider
    request: ChatRequest
    settings: JsonObject
    stop: Stop
    timeout: float
    tokens: Tokens | None = None
    answered: bool = True

    def run(self, on_text: Callable[[str], None] | None) -> Reply:
        if isinstance(given := self._wait(), BaseException):
            passing = isinstance(given, ConnectionError | TimeoutError)
            raise Fault(f"its provider raised {type(given).__name__}: {given}", passing=passing)
        try:
            answer = _Answer.model_validate({"text": given} if isinstance(given, str) else given)
        except ValidationError:
            raise Fault("its provider must return text, or text, reasoning, tool_calls and usage in a dict") from None
        self.tokens = Tokens(
            answer.usage.get("prompt_tokens", prompt_size(self.request)),
            answer.usage.get("completion_tokens", estimate_tokens(answer.text + answer.reasoning)),
        )
        if not answer.text.strip() and not answer.tool_calls:
            raise Fault("the reply is empty")
        if on_text:
            on_text(answer.text)
        turn = len(self.request.messages)
        calls = [
            {"id": call.id or f"call_{turn}_{number}", "name": call.name, "arguments": as_text(call.arguments)}
            for number, call in enumerate(answer.tool_calls)
        ]
        return Reply(answer.text, answer.reasoning, calls)

    def _wait(self) -> object:
        """What the provider returns or raises. It has a thread of its own, which a timeout or a stop leaves behind."""
        asked = {name: deepcopy(value) for name, value in vars(self.request).items() if value is not None}
        ends: SimpleQueue[object] = SimpleQueue()

        def ask() -> None:
            try:
                ends.put(self.provider(asked, self.settings))
            except BaseException as error:
                ends.put(error)

        threading.Thread(target=ask, name="provider", daemon=True).start()
        try:
            with self.stop.interrupting(lambda: ends.put(Stopped())):
                end = ends.get(timeout=max(self.timeout, 0))
        except Empty:
            raise Fault(f"its provider gave no reply in {self.timeout:g} s", passing=True) from None
        if isinstance(end, Stopped):
            raise end
        return end
