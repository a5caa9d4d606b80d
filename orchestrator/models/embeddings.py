"""One try at embedding texts."""

import json
import math
from array import array
from collections.abc import Callable

from ..stop import Stop
from .chat import EmbedRequest, JsonObject, Reply
from .endpoint import Endpoint
from .exchange import Exchange
from .faults import Fault, reported
from .request import prompt_size
from .response import Tokens


class EmbedTry(Exchange):
    def __init__(self, endpoint: Endpoint, request: EmbedRequest, stop: Stop, timeout: float, fresh: bool) -> None:
        super().__init__(endpoint, stop, timeout, fresh)
        self.request = request

    def run(self, on_text: Callable[[str], None] | None) -> Reply:
        texts = self.request.texts
        size = self.endpoint.quirks.most_texts or len(texts)
        try:
            vectors = [one for start in range(0, len(texts), size) for one in self._embed(texts[start : start + size])]
            is_even = len(set(map(len, vectors))) == 1
            if not is_even or not all(vector and math.isfinite(sum(vector)) for vector in vectors):
                raise ValueError
        except (AttributeError, TypeError, LookupError, ValueError, OverflowError):
            raise Fault(
                f"the response is not a vector for each of the {len(texts)} texts. "
                "Check that this is an embedding model."
            ) from None
        return Reply("", vectors=vectors)

    def _embed(self, texts: list[str]) -> "list[array[float]]":
        endpoint = self.endpoint
        body = {**endpoint.config.extra_body, "model": endpoint.model, "input": texts}
        if endpoint.quirks.cuts_prompts:
            # Ollama embeds only the start of a long text, and only its own API can be told to refuse it.
            payload = self._answer(endpoint.url("api/embed", endpoint.root), {"truncate": False, **body})
            self._charge(payload.get("prompt_eval_count"), texts)
            vectors = payload["embeddings"]
        else:
            payload = self._answer(endpoint.url("embeddings"), body)
            self._charge((payload.get("usage") or {}).get("prompt_tokens"), texts)
            vectors = [entry["embedding"] for entry in sorted(payload["data"], key=lambda one: one.get("index", 0))]
        return [array("f", vector) for vector, _ in zip(vectors, texts, strict=True)]

    def _answer(self, url: str, body: JsonObject) -> JsonObject:
        with self._post(url, body) as response:
            try:
                payload: JsonObject = json.loads(response.read())
            except (ValueError, RecursionError):
                raise Fault("the response is not complete JSON", passing=True) from None
            if error := payload.get("error"):
                raise reported(error)
        return payload

    def _charge(self, counted: int | None, texts: list[str]) -> None:
        before = self.tokens.prompt if self.tokens else 0
        self.tokens = Tokens(before + int(counted or prompt_size(EmbedRequest(texts))), 0)
