"""A configured model, and the kind that is reached at a URL."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Protocol

from ..errors import NodeError
from ..stop import Stop
from .chat import ChatRequest, EmbedRequest, JsonObject, Reply
from .config import ModelConfig, Quirks
from .endpoint import Endpoint
from .gates import Gate, Gates
from .prices import configured_cost, listed_cost
from .quirks import profile_of, quirks_for
from .response import Tokens

# How a reply travels, or is checked, does not change what it says.
_TRANSPORT_QUIRKS = {"max_tokens_field", "stream_usage", "unmarked_end", "cuts_prompts", "most_texts"}


class Attempt(Protocol):
    """One try. Afterwards `tokens` is what it was charged, and `answered` whether anything was there."""

    tokens: Tokens | None
    answered: bool

    def run(self, on_text: Callable[[str], None] | None) -> Reply: ...


class Model(ABC):
    def __init__(self, name: str, config: ModelConfig, gates: Gates) -> None:
        self.name, self.config = name, config
        key = (name, config.base_url, config.model, config.path)
        self.gate: Gate = gates.get(key, config.max_concurrency, config.requests_per_minute, config.tokens_per_minute)

    @property
    @abstractmethod
    def label(self) -> str: ...

    @property
    @abstractmethod
    def quirks(self) -> Quirks: ...

    @property
    def tool_calling(self) -> str:
        return self.config.tool_calling or ("native" if self.quirks.takes_tools else "json")

    @abstractmethod
    def origin(self) -> JsonObject:
        """Which model it is, wherever the project lies."""

    @abstractmethod
    def problem(self) -> str | None:
        """Why it cannot work, as far as can be told offline."""

    @abstractmethod
    def attempt(self, request: ChatRequest, stop: Stop, timeout: float, fresh: bool) -> Attempt:
        """Raises NodeError if it cannot be reached at all."""

    def embed(self, request: EmbedRequest, stop: Stop, timeout: float, fresh: bool) -> Attempt:
        raise NodeError(f"provider: {self.config.provider} gives no embeddings. Name a server with base_url and model.")

    def cost(self, prompt_tokens: int, completion_tokens: int, cached_tokens: int = 0) -> float | None:
        tokens = Tokens(prompt_tokens, completion_tokens, min(cached_tokens, prompt_tokens))
        return configured_cost(self.config.price, tokens) if self.config.price else self.usual_cost(tokens)

    def usual_cost(self, tokens: Tokens) -> float | None:
        """If its settings give no price."""
        return None

    @cached_property
    def identity(self) -> JsonObject:
        settings = {
            key: getattr(self.config, key) for key in ("temperature", "max_tokens", "extra_body", "tool_calling")
        }
        # Defaults are left out, so that a quirk added in a later version does not empty everybody's cache.
        quirks = {
            key: getattr(self.quirks, key)
            for key, field in Quirks.model_fields.items()
            if key not in _TRANSPORT_QUIRKS and getattr(self.quirks, key) != field.default
        }
        given = {key: value for key, value in {**settings, "quirks": quirks}.items() if value not in (None, {})}
        return {"provider": self.config.provider, **self.origin(), **given}


class ServedModel(Model):
    """One that speaks the OpenAI protocol."""

    @abstractmethod
    def endpoint(self, stop: Stop) -> Endpoint: ...

    def attempt(self, request: ChatRequest, stop: Stop, timeout: float, fresh: bool) -> Attempt:
        from .client import Try

        return Try(self.endpoint(stop), request, stop, timeout, fresh)


class RemoteModel(ServedModel):
    def __init__(self, name: str, config: ModelConfig, gates: Gates, resolve: Callable[[str], str]) -> None:
        super().__init__(name, config, gates)
        self._resolve = resolve

    @property
    def label(self) -> str:
        return self.config.model or ""

    @cached_property
    def quirks(self) -> Quirks:
        return quirks_for(profile_of(self._known(self.config.base_url)), self._known(self.label), self.config.quirks)

    def origin(self) -> JsonObject:
        url = re.sub(r"//[^/]*@|(?<=[?&])(api[-_]?)?(key|token)=[^&]*", _keep_slashes, self.config.base_url or "")
        return {"endpoint": self._storable(url.rstrip("/?&")), "model": self._storable(self.label)}

    def problem(self) -> str | None:
        try:
            self._endpoint  # noqa: B018
        except NodeError as error:
            return str(error)
        return None

    def endpoint(self, stop: Stop) -> Endpoint:
        return self._endpoint

    def embed(self, request: EmbedRequest, stop: Stop, timeout: float, fresh: bool) -> Attempt:
        from .embeddings import EmbedTry

        return EmbedTry(self._endpoint, request, stop, timeout, fresh)

    def usual_cost(self, tokens: Tokens) -> float | None:
        return listed_cost(self._known(self.config.base_url), self._known(self.label), tokens)

    @cached_property
    def _endpoint(self) -> Endpoint:
        config, headers = self.config, {"content-type": "application/json"}
        if key := self._resolve(config.api_key).strip() if config.api_key else "":
            headers["authorization"] = f"Bearer {key}"
        headers |= {name.lower(): self._resolve(value) for name, value in config.headers.items()}
        return Endpoint(self._resolve(config.base_url or ""), self._resolve(self.label), headers, self.quirks, config)

    def _known(self, text: str | None) -> str:
        """With its secrets if they are set: looking at a recorded run must work without them."""
        try:
            return self._resolve(text) if text and "${" in text else text or ""
        except NodeError:
            return text or ""

    def _storable(self, text: str) -> str:
        """A secret that picks the endpoint shapes results, but only its digest may be kept."""
        known = self._known(text)
        return text if known == text else f"sha256:{hashlib.sha256(known.encode()).hexdigest()}"


def _keep_slashes(credential: re.Match[str]) -> str:
    return "//" if credential[0].startswith("//") else ""
