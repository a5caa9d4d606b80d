"""`doctor`."""

from importlib import metadata

import pytest

from orchestrator.doctor import examine
from tests.models.driver import free_port
from tests.models.test_live import embedded, llama_config  # noqa: F401
from tests.scripted_server import Chat, Raw
from tests.workspace import llm, node


def capable(request):
    return Chat(tool_calls=[("ping", {})]) if "tools" in request.json else '{"ok": true}'


@pytest.fixture(autouse=True)
def healthy(ws, server):
    server.respond = capable
    ws.configure({"context_window": 8000})
    ws.workflow(llm("draft", "Hello"))


def said(ws, part, status, **options):
    return "\n".join(one.message for one in examine(ws.root, **options) if (one.part, one.status) == (part, status))


def test_a_healthy_project_passes_with_two_short_calls(ws, server):
    done = ws.cli("doctor")
    assert done.code == 0 and "0 checks failed" in done.out
    assert "it keeps to a schema" in done.out and "tools: it calls them" in done.out
    assert [request.json["max_tokens"] for request in server.chats] == [256, 256]
    assert not (ws.root / ".orchestrator").exists()


def test_offline_calls_nothing(ws, server):
    assert ws.cli("doctor", "--offline", "--json").json["ok"]
    assert not server.requests


def test_one_broken_part_hides_no_other(ws, server):
    models = {
        "down": {"base_url": f"http://127.0.0.1:{free_port()}/v1", "model": "x"},
        "keyless": {"base_url": server.base_url, "model": "x", "api_key": "${secret.NO_SUCH_KEY}"},
        "misspelt": {"base_ur": server.base_url},
    }
    permissions = {"fs.read": ["missing"], "fs.write": ["notes.txt/out"], "shell.exec": ["no-such-program"]}
    ws.configure({"context_window": 8000}, models, permissions, plugins=["crashes"], wrokers=3)
    ws.write("notes.txt", "a file")
    ws.write("plugins/crashes/manifest.yaml", "{name: crashes, version: 1.0.0, entry: main.py, api_version: 1}")
    ws.write("plugins/crashes/main.py", "1 / 0")
    ws.write("skills/empty/notes.md", "No instructions.")
    ws.write("skills/torn/SKILL.md", "---\nname: [\n---\n")
    ws.workflow(llm("draft", "${nothing} ${secret.ALSO_UNSET}"), name="typo")
    ws.workflow(node("call", "http", {"url": "${secret.UNSET_URL}"}), name="unready")
    ws.write(".orchestrator/journal.db", "not a database" * 100)
    ws.write(".orchestrator/cache/cache.db", "not a database" * 100)
    done = ws.cli("doctor", "--json")
    assert (done.code, done.json["ok"]) == (1, False)
    expected = [
        ("config", "failed", 'Did you mean "workers"'),
        ("plugins", "failed", "ZeroDivisionError"),
        ("skills", "failed", "torn"),
        ("workflows", "ok", "flow.yaml"),
        ("workflows", "failed", "nothing"),
        ("workflows", "failed", "add UNSET_URL=... to .env"),
        ("model default", "ok", "answers"),
        ("model down", "failed", "unreachable"),
        ("model keyless", "failed", "NO_SUCH_KEY"),
        ("model misspelt", "skipped", "mended"),
        ("secrets", "warning", "ALSO_UNSET"),
        *(("folders", "failed", word) for word in ("missing", "notes.txt", "no-such-program")),
        ("journal", "failed", "backup"),
        ("cache", "failed", "orchestrator cache clear"),
    ]
    found = [tuple(check.values()) for check in done.json["checks"]]
    assert [want for want in expected if not any(one[:2] == want[:2] and want[2] in one[2] for one in found)] == []


def test_settings_that_do_not_parse_leave_the_rest_checked(ws):
    ws.write("orchestrator.yaml", "models: [")
    statuses = {one.part: one.status for one in examine(ws.root)}
    assert [statuses[part] for part in ("config", "model default", "workflows")] == ["failed", "skipped", "ok"]


def test_a_cycle_of_plugins_leaves_the_rest_checked(ws):
    for name, other in ("ab", "ba"):
        manifest = f"{{name: {name}, version: 1.0.0, entry: main.py, api_version: 1, dependencies: [{other}]}}"
        ws.write(f"plugins/{name}/manifest.yaml", manifest)
    ws.configure(plugins=["a", "b"])
    assert said(ws, "plugins", "failed").count("cycle") == 1
    assert "answers" in said(ws, "model default", "ok")


def test_a_wrong_name_is_not_hidden_by_a_fallback(ws, server):
    server.respond = lambda request: capable(request) if request.json["model"] == "scripted" else Raw(404, "no model")
    spare = {"base_url": server.base_url, "model": "scripted"}
    ws.configure({"model": "scriptd", "fallback": "spare"}, {"spare": spare})
    assert 'Did you mean "scripted"' in said(ws, "model default", "failed")


def test_a_wrong_key_is_named_but_not_shown(ws, server):
    server.respond = lambda request: Raw(401, f"bad key {request.headers['authorization']}")
    ws.configure({"api_key": "fictional-plain-key"})
    done = ws.cli("doctor")
    assert done.code == 1 and "API key is wrong" in done.out and "in plain text" in done.out
    assert "fictional-plain-key" not in done.text


@pytest.mark.parametrize("answer", [Raw(400, "unsupported"), "Sure!", Chat("Hm", finish_reason="length")])
def test_missing_abilities_come_with_their_settings(ws, server, answer):
    server.respond = lambda request: answer if {"tools", "response_format"} & set(request.json) else "OK"
    warnings = said(ws, "model default", "warning")
    assert "structured_output" in warnings and "tool_calling: json" in warnings


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/models", {"data": [{"id": "scripted", "max_model_len": 4096}]}),
        ("/api/ps", {"models": [{"name": "scripted:latest", "context_length": 4096}]}),
    ],
)
def test_a_window_larger_than_the_servers_fails(ws, server, path, body):
    server.routes[path] = lambda request: Raw(body=body)
    assert "context_window: 4096" in said(ws, "model default", "failed")


def test_an_embedding_model_passes(ws, server):
    server.respond = lambda request: Raw(400, "this one does not chat")
    server.routes["/v1/embeddings"] = lambda request: Raw(body={"data": [{"embedding": [0.5, 0.5, 0.5]}]})
    assert "embeddings of 3 numbers" in said(ws, "model default", "ok")


def test_the_embedded_model_is_not_downloaded(ws, tmp_path, monkeypatch):
    pytest.importorskip("xllamacpp")
    monkeypatch.setenv("ORCHESTRATOR_MODEL_CACHE", str(tmp_path / "models"))
    ws.write("orchestrator.yaml", "")
    assert "not on this machine yet" in said(ws, "model default", "warning")
    assert not (tmp_path / "models").exists()


def test_a_missing_extra_comes_with_its_command(ws, monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda name: ['absent-package>=1; extra == "sql"'])
    assert 'pip install "replay-orchestrator[sql]"' in said(ws, "extras", "skipped", offline=True)


def test_a_real_server_tells_its_window(ws, llama_config):  # noqa: F811
    ws.configure(llama_config | {"context_window": 4096})
    found = [one for one in examine(ws.root) if one.part == "model default"]
    assert "answers" in found[0].message
    assert found[-1].status == "failed" and "context_window: 1024" in found[-1].message
