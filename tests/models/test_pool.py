import json
import subprocess
import sys

import pytest
from pydantic import ValidationError

from orchestrator.models.config import ModelConfig
from tests.models.driver import Driver, at

REMOTE = {"base_url": "http://127.0.0.1:8/v1", "model": "m"}


def identity(secrets=None, **settings):
    return Driver(secrets=secrets, default=REMOTE | settings).models.identity("default")


def test_cosmetic_settings_are_no_part_of_the_identity():
    limits = {"max_concurrency": 2, "retries": 0, "stream": False, "price": {"input": 1, "output": 1}}
    assert identity(api_key="k", base_url="http://me:pw@127.0.0.1:8/v1/", **limits) == identity()
    assert Driver(other=REMOTE).models.identity("other") == identity()


@pytest.mark.parametrize(
    "change",
    [
        {"model": "n"},
        {"base_url": "http://127.0.0.1:9/v1"},
        {"temperature": 0},
        {"extra_body": {"seed": 1}},
        {"quirks": {"structured_output": "prompt"}},
    ],
)
def test_whatever_shapes_a_reply_is_part_of_the_identity(change):
    assert identity(**change) != identity()


def test_an_endpoint_from_a_secret_counts_but_is_not_shown():
    first, second = (identity({"URL": f"http://{host}.test/v1"}, base_url="${secret.URL}") for host in ("one", "two"))
    assert first != second
    assert "one.test" not in json.dumps(first)


def test_a_gguf_file_is_known_by_its_content_not_its_place(tmp_path):
    for name, content in {"a": b"one", "b": b"one", "c": b"two"}.items():
        (tmp_path / name).write_bytes(bytes(2**21) + content * 4096)
    a, b, c = (Driver(tmp_path, m={"provider": "embedded", "path": name}).models.identity("m") for name in "abc")
    assert a == b != c


def test_secrets_are_filled_in_when_a_call_needs_them(server):
    config = at(server, api_key="${secret.KEY}", headers={"X-Team": "${secret.KEY}"}, base_url=f"{server.base_url}?v=1")
    Driver(secrets={"KEY": "sesame"}, default=config).ask()
    (request,) = server.chats
    assert (request.headers["authorization"], request.headers["x-team"], request.query) == (
        "Bearer sesame",
        "sesame",
        "v=1",
    )


@pytest.mark.parametrize(
    ("configs", "words"),
    [
        ({"default": REMOTE | {"api_key": "${secret.KEY}"}}, "secret.KEY"),
        ({"default": REMOTE | {"fallback": "spar"}, "spare": REMOTE}, 'Did you mean "spare"'),
        ({"default": REMOTE | {"fallback": "b"}, "b": REMOTE | {"fallback": "default"}}, "default -> b -> default"),
        ({"default": {"provider": "embedded", "path": "gone.gguf"}}, "gone.gguf does not exist"),
    ],
)
def test_check_says_why_a_model_cannot_work(configs, words):
    assert words in Driver(**configs).models.check("default")


def test_check_names_the_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    assert "replay-orchestrator[local]" in Driver().models.check("default")


@pytest.mark.parametrize(
    "config",
    [
        {"model": "m"},
        REMOTE | {"base_url": "localhost:11434"},
        REMOTE | {"path": "m.gguf"},
        REMOTE | {"max_concurrency": 0},
        REMOTE | {"extra_body": {"messages": []}},
        REMOTE | {"extra_body": {"user": {"key": "${secret.KEY}"}}},
        REMOTE | {"quirks": {"profil": "ollama"}},
        REMOTE | {"provider": "embedded"},
    ],
)
def test_a_contradictory_config_is_refused(config):
    with pytest.raises(ValidationError):
        ModelConfig.model_validate(config)


def test_prices_are_known_for_hosted_models_only():
    def cost(base_url, model):
        return Driver(m={"base_url": base_url, "model": model}).models.cost("m", 1000, 1000)

    assert cost("https://api.openai.com/v1", "gpt-4o") > 0
    assert cost("https://api.deepseek.com", "deepseek-v4-pro") > 0
    assert cost("https://api.openai.com/v1", "unheard-of") is None
    assert cost("https://own.test/v1", "gpt-4o") is None
    assert Driver().models.cost("default", 1000, 1000) == 0


def test_looking_at_models_imports_nothing_heavy():
    code = (
        "import sys, pathlib; from orchestrator.models.pool import Models\n"
        "models = Models({}, pathlib.Path(), str, print, print); models.check('default'); models.identity('default')\n"
        "assert not {'httpx', 'genai_prices', 'huggingface_hub', 'xllamacpp', 'numpy'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
