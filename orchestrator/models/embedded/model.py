"""A model that runs on this machine, in a child process."""

from dataclasses import asdict
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from ...errors import ModelError, missing_extra
from ...stop import Stop
from ..chat import JsonObject
from ..config import ModelConfig, Quirks
from ..endpoint import Endpoint
from ..gates import Gates
from ..model import ServedModel
from ..quirks import quirks_for
from ..response import Tokens
from .server import Launch, Servers
from .source import DEFAULT_REPOSITORY, PINNED_CONTEXT, RECIPE, Repository, sampled_digest

# Parallel requests gain little on a CPU, and each needs the memory for a context of its own.
DEFAULTS = {"temperature": 0.1, "max_tokens": 1024, "context_window": PINNED_CONTEXT, "max_concurrency": 1}


class EmbeddedModel(ServedModel):
    def __init__(self, name: str, config: ModelConfig, gates: Gates, root: Path, servers: Servers) -> None:
        unset = {key: value for key, value in DEFAULTS.items() if getattr(config, key) is None}
        super().__init__(name, config.model_copy(update=unset), gates)
        self._servers = servers
        self._source = (
            root / Path(config.path).expanduser()
            if config.path
            else Repository.named(config.model or DEFAULT_REPOSITORY, config.revision, config.file)
        )

    @property
    def label(self) -> str:
        return f"{Path(self.config.file or self._source.name).name.removesuffix('.gguf')}, embedded"

    @cached_property
    def quirks(self) -> Quirks:
        return quirks_for("llamacpp", self.label, self.config.quirks)

    def origin(self) -> JsonObject:
        if isinstance(self._source, Repository):
            return {**asdict(self._source), "recipe": RECIPE}
        try:
            return {"gguf": sampled_digest(self._source)}
        except OSError:
            return {"gguf": None}

    def problem(self) -> str | None:
        source = self._source
        if isinstance(source, Path) and not source.is_file():
            return f"the GGUF file {source} does not exist. Correct its path in orchestrator.yaml."
        to_fetch = isinstance(source, Repository) and not source.path.exists()
        if not all(map(find_spec, ["xllamacpp", "gguf", "huggingface_hub"] if to_fetch else ["xllamacpp"])):
            return (
                missing_extra("The embedded model", "local") + ", or name a server under models: in orchestrator.yaml"
            )
        return None

    def endpoint(self, stop: Stop) -> Endpoint:
        if problem := self.problem():
            raise ModelError(problem)
        launch = Launch(self._source, self.config.context_window or PINNED_CONTEXT, self.config.max_concurrency or 1)
        server = self._servers.running(launch, self.label, stop)
        headers = {"content-type": "application/json", "authorization": f"Bearer {server.key}"}
        return Endpoint(f"{server.address}/v1", "embedded", headers, self.quirks, self.config)

    def usual_cost(self, tokens: Tokens) -> float:
        return 0.0
