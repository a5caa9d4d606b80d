"""A run's models, by name."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..errors import ModelError, suggest
from .call import Call
from .chat import ChatRequest, JsonObject, Request
from .config import ModelConfig
from .embedded.model import EmbeddedModel
from .embedded.server import Servers
from .gates import Gates
from .model import Model, RemoteModel

__all__ = ["Call", "Gates", "Models"]


class Models:
    """`resolve` fills in the secrets in JSON, `notify` shows a line, and `progress(label, done, total)` moves a bar."""

    def __init__(
        self,
        configs: Mapping[str, ModelConfig],
        root: Path,
        resolve: Callable[[Any], Any],
        notify: Callable[[str], None],
        progress: Callable[[str, int, int], None],
        gates: Gates | None = None,
        providers: Mapping[str, Callable[[JsonObject, JsonObject], object]] | None = None,
        servers: Servers | None = None,
    ) -> None:
        gates = gates or Gates()
        self._servers = Servers(notify, progress)
        self._models: dict[str, Model] = {}
        for name, config in {"default": ModelConfig.model_construct(provider="embedded"), **configs}.items():
            if config.provider == "embedded":
                self._models[name] = EmbeddedModel(name, config, gates, root, servers or self._servers)
            elif config.provider == "openai_compatible":
                self._models[name] = RemoteModel(name, config, gates, resolve)
            else:
                from .provided import ProvidedModel

                self._models[name] = ProvidedModel(name, config, gates, resolve, providers or {})
        self.names = tuple(self._models)

    def identity(self, name: str) -> JsonObject:
        """All that shapes a result, and nothing else."""
        return self._model(name).identity

    def label(self, name: str) -> str:
        return self._model(name).label

    def check(self, name: str) -> str | None:
        """Why the model or one of its fallbacks cannot work, as far as can be told offline."""
        try:
            chain = self._chain(name)
        except ModelError as error:
            return str(error)
        return next((f'model "{model.name}": {why}' for model in chain if (why := model.problem())), None)

    def context_window(self, name: str) -> int | None:
        return self._model(name).config.context_window

    def tool_calling(self, name: str) -> str:
        return self._model(name).tool_calling

    def cost(self, name: str, prompt_tokens: int, completion_tokens: int) -> float | None:
        return self._model(name).cost(prompt_tokens, completion_tokens)

    def call(self, name: str, request: Request, wake: Callable[[], None]) -> Call:
        """`wake` may come from any thread, even before the `step` that joined the queue has returned."""
        # A fallback's vectors could not be compared with the model's own.
        return Call(self._chain(name) if isinstance(request, ChatRequest) else [self._model(name)], request, wake)

    def close(self) -> None:
        self._servers.close()

    def _model(self, name: str) -> Model:
        if name not in self._models:
            raise ModelError(f'there is no model "{name}" in orchestrator.yaml. {suggest(name, self.names)}')
        return self._models[name]

    def _chain(self, name: str) -> list[Model]:
        chain = [self._model(name)]
        while fallback := chain[-1].config.fallback:
            if fallback not in self._models:
                hint = suggest(fallback, self.names)
                raise ModelError(f'model "{chain[-1].name}" falls back to "{fallback}", which does not exist. {hint}')
            if self._models[fallback] in chain:
                cycle = " -> ".join([*(model.name for model in chain), fallback])
                raise ModelError(f"the fallbacks form a cycle: {cycle}. Remove one of them.")
            chain.append(self._models[fallback])
        return chain
