"""What a server says about itself. Most know only some of these paths, so a failure is no answer."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from .. import net
from ..stop import Stop
from .chat import JsonObject
from .endpoint import Endpoint

_SECONDS = 5.0
_MOST_BYTES = 2**24
_WINDOW_KEYS = ("max_model_len", "context_length", "context_window", "n_ctx")


@dataclass(frozen=True)
class Listings:
    endpoint: Endpoint
    stop: Stop

    def models(self, path: str = "models") -> list[JsonObject] | None:
        return self._entries(self.endpoint.url(path), "data")

    def own(self, entries: list[JsonObject] | None, key: str = "id") -> JsonObject | None:
        """The entry of the endpoint's model."""
        names = (self.endpoint.model, f"{self.endpoint.model}:latest")
        return next((entry for entry in entries or () if entry.get(key) in names), None)

    def ollama_window(self) -> int | None:
        """Of the model as it is loaded now."""
        return _window(self.own(self._entries(self.endpoint.url("api/ps", self.endpoint.root), "models"), "name"))

    def window(self, entry: JsonObject | None) -> int | None:
        """From the model's entry; else, on a server of one's own, as llama.cpp or Ollama tell it."""

        def sizes() -> Iterator[int | None]:
            yield _window(entry)
            if self.endpoint.quirks.profile not in ("openai", "deepseek", "openrouter", "dashscope"):
                settings = self._get(self.endpoint.url("props", self.endpoint.root))
                yield _window(settings.get("default_generation_settings"))
                yield self.ollama_window()

        return next(filter(None, sizes()), None)

    def _entries(self, url: str, key: str) -> list[JsonObject] | None:
        entries = self._get(url).get(key, False)
        if entries is None:  # Ollama's empty list
            return []
        return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else None

    def _get(self, url: str) -> JsonObject:
        headers = self.endpoint.headers
        with (
            suppress(net.NetError, ValueError, TypeError, RecursionError),
            net.send("GET", url, headers=headers, timeout=_SECONDS, stop=self.stop, max_bytes=_MOST_BYTES) as response,
        ):
            return dict(json.loads(response.read()))
        return {}


def _window(place: object) -> int | None:
    sizes = map(place.get, _WINDOW_KEYS) if isinstance(place, dict) else ()
    return next((size for size in sizes if type(size) is int and size > 0), None)
