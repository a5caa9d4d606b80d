"""A secret's value is in nothing that is stored or shown."""

import json
import sqlite3
import sys
from base64 import b64encode
from contextlib import closing
from urllib.parse import quote

import pytest

from orchestrator import InvalidProject, Observer
from orchestrator.journal.content import zstd
from tests.scripted_server import Chat, Events, Raw, event
from tests.workspace import eventually, llm, node, python

SECRET = "Zq7fictional/Wx+4 &'Jv9Kp=Lm2Rt"
TOKEN = "${secret.TOKEN}"
# Its start and end are alike in plain and URL-encoded text, so they find a part of it too.
TRACES = [SECRET[:10], SECRET[-5:], *(b64encode(SECRET[start:].encode()).decode()[:20] for start in range(3))]
STEPS = """
    import base64, json, urllib.parse

    def forms(ctx):
        token = ctx.secret("TOKEN")
        encoded = [base64.b64encode(("u" * size + token + "!").encode()).decode() for size in range(3)]
        return {token: [*encoded, urllib.parse.quote_plus(token), json.dumps(token), "long " * 99 + token]}

    def fail(token):
        raise ValueError(f"bad token {token!r}")

    def shorten(token):
        raise ValueError(f"bad token {token[:20]}...")
"""


@pytest.fixture(autouse=True)
def project_files(ws):
    ws.write(".env", f'TOKEN="{SECRET}"\n')
    ws.write("steps.py", STEPS)


def stored(ws):
    """Every byte of the state, and what the journal holds compressed."""
    state = ws.root / ".orchestrator"
    with closing(sqlite3.connect(state / "journal.db")) as journal:
        pieces = [zstd.decompress(data) for (data,) in journal.execute("SELECT data FROM blobs")]
    pieces += [file.read_bytes() for file in state.rglob("*") if file.is_file()]
    return b"\n".join(pieces).decode("latin-1")


def assert_hidden(ws, *shown):
    result = ws.project.show()
    details = [ws.project.snapshot(None, name) for name in result.nodes]
    text = "\n".join([stored(ws), json.dumps([result.to_json(), details, list(ws.project.log())]), *shown])
    assert [text[max(0, at - 80) : at + 40] for trace in TRACES if (at := text.find(trace)) >= 0] == []
    assert "[secret" in text


def echo(status):
    return lambda request: Raw(
        status, {"query": request.query, "headers": request.headers, "body": request.body.decode()}
    )


def test_a_secret_that_a_server_echoes_is_in_no_output_journal_or_cache(ws, server):
    server.routes |= {"/ok": echo(200), "/bad": echo(500)}
    host = server.url.replace("//", "//user:${secret.TOKEN | urlencode | replace('/', '%2F')}@")
    params = {"headers": {"X-Plain": TOKEN}, "query": {"key": TOKEN}}
    ws.workflow(
        node("ok", "http", {"url": f"{host}/ok", **params}, cache="1h"),
        node("bad", "http", {"url": f"{server.url}/bad", "json": {"key": TOKEN}, **params}, retry=1),
        llm("next", "${ok.text}", cache=True),
        python("fail", "fail", {"token": TOKEN}),
        outputs={"echo": "${ok}"},
    )
    commands = ["run flow", "show latest bad", "show latest fail", "log latest", "resume --json"]
    shown = [ws.cli(*command.split(), "--debug").text for command in commands]
    (sent,) = server.received("/ok")
    assert (sent.headers["x-plain"], sent.query) == (SECRET, f"key={quote(SECRET, safe='')}")
    assert "Traceback" in shown[0]
    assert_hidden(ws, *shown, *server.prompts)


@pytest.mark.parametrize("keys", [{"cache": True}, {"timeout": 60}])
def test_a_value_is_scrubbed_in_every_form_before_another_node_sees_it(ws, server, keys):
    ws.workflow(python("forms", "forms", **keys), llm("next", "Got ${forms}"))
    assert ws.run().status == "succeeded"
    assert_hidden(ws, *server.prompts)


def test_a_command_gets_its_secret_and_cannot_print_it(ws):
    code = "import os, sys; print(len(os.environ['T']), os.environ['T'], sys.argv, input()); sys.exit(1)"
    ws.workflow(
        node("one", "shell", {"command": [sys.executable, "-c", code, TOKEN], "env": {"T": TOKEN}, "stdin": TOKEN})
    )
    assert f"{len(SECRET)} [secret:TOKEN]" in ws.run().nodes["one"]["error"]
    assert_hidden(ws)


def test_questions_answers_files_and_kept_values_are_scrubbed(ws):
    ws.write("a.md", SECRET)
    ws.workflow(
        node("check", "approval", {"message": TOKEN, "content": TOKEN}),
        node("kept", "cache", {"key": TOKEN, "value": TOKEN}),
        node("read", "read_file", {"path": "a.md"}),
        node("save", "write_file", {"path": "b.md", "content": TOKEN}),
    )
    ws.run()
    assert ws.project.approve(content=SECRET, comment=SECRET).status == "succeeded"
    assert_hidden(ws)


def test_an_answer_sent_to_a_running_owner_is_scrubbed(ws, server):
    server.script(Chat("late", delay=60))
    ws.workflow(node("check", "approval", {"content": TOKEN}), llm("slow", "Hi"))
    owner = ws.start("run", "flow")
    server.wait_for()
    eventually(ws.project.approvals)
    ws.project.approve(content=SECRET)
    ws.project.cancel()
    assert_hidden(ws, *owner.communicate())


@pytest.mark.parametrize("written", [TOKEN, SECRET])
@pytest.mark.parametrize("padding", [0, 570])
def test_an_api_key_that_a_server_echoes_is_scrubbed(ws, server, written, padding):
    ws.configure(model={"api_key": written})
    server.respond = lambda request: Raw(
        401, {"error": {"message": f"{'x' * padding} {request.headers['authorization']}"}}
    )
    ws.workflow(llm("one", "Hi"))
    assert (ws.run().status, server.chats[0].headers["authorization"]) == ("failed", f"Bearer {SECRET}")
    assert_hidden(ws)


@pytest.mark.parametrize("padding", [25, 40])
def test_a_secret_cut_in_two_by_a_preview_of_a_parameter_is_scrubbed(ws, padding):
    ws.workflow(node("one", "llm", {"prompt": "Hi", "max_tokens": "x" * padding + TOKEN}))
    assert ws.run().status == "failed"
    assert_hidden(ws)


def test_a_secret_cut_in_two_by_an_exception_is_scrubbed(ws):
    ws.workflow(python("one", "shorten", {"token": TOKEN}))
    assert ws.run().status == "failed"
    assert_hidden(ws)


def test_a_secret_cut_in_two_by_the_end_of_a_response_in_an_error_is_scrubbed(ws, server):
    server.script(Raw(400, "x" * 485 + SECRET), path="/a")
    ws.workflow(node("one", "http", {"url": f"{server.url}/a", "query": {"key": TOKEN}}))
    assert ws.run().status == "failed"
    assert_hidden(ws)


def test_a_secret_split_across_streamed_chunks_never_reaches_an_observer(ws, server):
    class Listener(Observer):
        heard = ""

        def text(self, node, delta):
            self.heard += delta

    server.script(
        Events([*(event({"content": one}) for one in f"Zq {SECRET}, Zq7"), event({}, "stop"), "data: [DONE]\n\n"])
    )
    ws.workflow(llm("one", TOKEN))
    ws.run(observer=(listener := Listener()))
    assert listener.heard == "Zq [secret:TOKEN], Zq7"
    assert_hidden(ws)


def test_the_environment_comes_before_the_file_and_a_resume_takes_todays_value(ws, server, monkeypatch):
    server.script(Raw(401), path="/a")
    ws.workflow(node("one", "http", {"url": f"{server.url}/a", "headers": {"Authorization": f"Bearer {TOKEN}"}}))
    ws.run()
    monkeypatch.setenv("TOKEN", "rotated-fictional")
    assert ws.project.resume().status == "succeeded"
    assert [one.headers["authorization"] for one in server.requests] == [f"Bearer {SECRET}", "Bearer rotated-fictional"]
    assert ws.project.snapshot(None, "one")["inputs"]["headers"] == {"Authorization": "Bearer [secret:TOKEN]"}


def test_a_cached_response_is_not_shared_across_credentials(ws, server, monkeypatch):
    ws.workflow(node("one", "http", {"url": f"{server.url}/a", "headers": {"Authorization": TOKEN}}, cache="1h"))
    ws.run(), ws.run()
    monkeypatch.setenv("TOKEN", "another-fictional")
    ws.run()
    assert len(server.requests) == 2


def test_a_short_placeholder_does_not_eat_words(ws, monkeypatch):
    monkeypatch.setenv("TOKEN", "ollama")
    ws.configure(model={"api_key": TOKEN})
    ws.workflow(llm("one", "ollama"), outputs={"text": "${one.text}"})
    assert ws.run().outputs["text"] == "echo: ollama"


def test_a_missing_secret_is_named_before_anything_runs(ws):
    ws.workflow(llm("one", "${secret.ABSENT_KEY}"))
    with pytest.raises(InvalidProject, match=r"ABSENT_KEY=\.\.\. to \.env"):
        ws.run()
