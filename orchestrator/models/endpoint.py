"""A model's settings with secrets filled in: all that a request needs."""

from dataclasses import dataclass, field

from .config import ModelConfig, Quirks


@dataclass(frozen=True)
class Endpoint:
    base_url: str = field(repr=False)
    model: str
    headers: dict[str, str] = field(repr=False)
    quirks: Quirks
    config: ModelConfig

    def url(self, path: str, base: str | None = None) -> str:
        """A path under the base URL, whose query, such as Azure's `api-version`, is kept."""
        _, mark, query = self.base_url.partition("?")
        return f"{base or self.base}/{path}{mark}{query}"

    @property
    def base(self) -> str:
        return self.base_url.partition("?")[0].rstrip("/").removesuffix("/chat/completions")

    @property
    def root(self) -> str:
        """Where a server has the paths of its own API."""
        return self.base.removesuffix("/v1")
