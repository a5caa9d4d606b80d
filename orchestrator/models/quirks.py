"""What is known about particular servers, as data."""

import re
from urllib.parse import urlsplit

from pydantic import JsonValue

from .config import Quirks

PROFILES: dict[str, dict[str, JsonValue]] = {
    "generic": {},
    "openai": {
        "max_tokens_field": "max_completion_tokens",
        "object_schemas_only": True,
        "reasoning_field": None,
        "escape_markers": False,
        "think_tags": False,
    },
    "deepseek": {
        "structured_output": "json_object",
        "reasoning_required": True,
    },
    "openrouter": {
        "reasoning_field": "reasoning",
        # Or it drops the middle of a prompt that is too long for a model of up to 8,192 tokens.
        "with_chats": {"plugins": [{"id": "context-compression", "enabled": False}]},
    },
    "dashscope": {"most_texts": 10},
    # These four turn a schema into a grammar, which the model never reads.
    "ollama": {"reasoning_field": "reasoning", "schema_in_prompt": True, "cuts_prompts": True},
    "lmstudio": {"schema_in_prompt": True, "unmarked_end": True},
    "vllm": {"reasoning_field": "reasoning", "schema_in_prompt": True},
    "llamacpp": {"schema_in_prompt": True},
}

# Patterns over "host:port".
ENDPOINTS = {
    r"(.+\.)?api\.openai\.com:\d*|.+\.openai\.azure\.com:\d*": "openai",
    r"api\.deepseek\.com:\d*": "deepseek",
    r"openrouter\.ai:\d*": "openrouter",
    r"dashscope(-\w+)?\.aliyuncs\.com:\d*": "dashscope",
    r".*:11434": "ollama",
    r".*:1234": "lmstudio",
}

# (profile, pattern over the start of the model's name). Every one that matches counts.
MODELS: dict[tuple[str, str], dict[str, JsonValue]] = {
    # They reason by default, which GPT-5.1 to 5.4 do not.
    ("openai", r"o\d|gpt-5(?!\.[1-4]\b|-chat)|gpt-[6-9]"): {"fixed_temperature": True},
    # Older ones reject `reasoning_effort`. Newer ones cannot turn reasoning off, and so take no tools on this API.
    ("openai", r"gpt-(5\.([4-9]|\d\d)|6-(sol|luna))"): {"with_tools": {"reasoning_effort": "none"}},
    ("openai", r"gpt-(6(?!-(sol|luna))|[7-9])"): {"takes_tools": False},
}


def profile_of(base_url: str) -> str:
    host = urlsplit(base_url).netloc.rpartition("@")[2].lower()
    address = host if re.search(r":\d+$", host) else f"{host}:"
    return next((name for pattern, name in ENDPOINTS.items() if re.fullmatch(pattern, address)), "generic")


def quirks_for(profile: str, model: str, overrides: Quirks | None) -> Quirks:
    given = overrides.model_dump(exclude_unset=True) if overrides else {}
    profile = given.get("profile", profile)
    values = {"profile": profile, **PROFILES[profile]}
    for (owner, pattern), extra in MODELS.items():
        if owner == profile and re.match(pattern, model):
            values |= extra
    return Quirks.model_construct(None, **values | given)
