"""One entry under `models:` in orchestrator.yaml."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from ..validation import Strict

Count = Annotated[int, Field(gt=0)]
Seconds = Annotated[float, Field(gt=0, le=7 * 86400)]
PerMillion = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Profile = Literal["generic", "openai", "deepseek", "openrouter", "dashscope", "ollama", "lmstudio", "vllm", "llamacpp"]


class Price(Strict):
    """Per million tokens."""

    input: PerMillion
    output: PerMillion
    cached_input: PerMillion | None = None


class Quirks(Strict):
    """How a server departs from the common protocol. `profile` starts from a known server's values."""

    profile: Profile = "generic"
    max_tokens_field: str = "max_tokens"
    structured_output: Literal["json_schema", "json_object", "prompt"] = "json_schema"
    object_schemas_only: bool = False
    schema_in_prompt: bool = False
    reasoning_field: str | None = "reasoning_content"
    reasoning_required: bool = False
    fixed_temperature: bool = False
    takes_tools: bool = True
    with_chats: dict[str, JsonValue] = Field(default={})
    with_tools: dict[str, JsonValue] = Field(default={})
    escape_markers: bool = True
    think_tags: bool = True
    stream_usage: bool = True
    unmarked_end: bool = False
    cuts_prompts: bool = False
    most_texts: Count | None = None


class ModelConfig(Strict):
    """`base_url`, `model`, `api_key` and header values may hold `${secret.NAME}`."""

    provider: str = "openai_compatible"  # or embedded, or a plugin's
    model: str | None = None
    base_url: str | None = None
    api_key: str | None = Field(default=None, repr=False)
    headers: dict[str, str] = Field(default={}, repr=False)

    path: str | None = None
    file: str | None = None
    revision: str | None = None

    temperature: Annotated[float, Field(ge=0)] | None = None
    max_tokens: Count | None = None
    context_window: Count | None = None
    extra_body: dict[str, JsonValue] = Field(default={})
    options: dict[str, JsonValue] = Field(default={})  # for a plugin's provider
    quirks: Quirks | None = None
    stream: bool = True
    tool_calling: Literal["native", "json"] | None = None

    request_timeout: Seconds = 660
    deadline: Seconds | None = None
    retries: Annotated[int, Field(ge=0)] = 5
    fallback: str | None = None

    max_concurrency: Count | None = None
    requests_per_minute: Count | None = None
    tokens_per_minute: Count | None = None
    price: Price | None = None

    @model_validator(mode="after")
    def _keys_fit_the_provider(self) -> Self:
        embedded = self.provider == "embedded"
        for key in ("base_url", "api_key", "headers") if embedded else ("path", "file", "revision"):
            if getattr(self, key):
                raise ValueError(f'"{key}" does not go with provider: {self.provider}')
        if self.path and (self.model or self.file or self.revision):
            raise ValueError('give either "path", a GGUF file, or "model", a Hugging Face repository')
        if self.provider == "openai_compatible" and not (self.base_url and self.model):
            raise ValueError('needs "base_url" and "model", or else provider: embedded')
        if self.base_url and not self.base_url.startswith(("http://", "https://", "${")):
            raise ValueError('"base_url" must start with http:// or https://')
        if taken := sorted(self.extra_body.keys() & {"model", "messages", "stream", "tools"}):
            raise ValueError(f'"extra_body" cannot set "{taken[0]}"')
        if (embedded or self.provider == "openai_compatible") and "${" in str(self.extra_body):
            raise ValueError('cannot hold a secret in "extra_body", which is sent as written. Put it under "headers"')
        return self
