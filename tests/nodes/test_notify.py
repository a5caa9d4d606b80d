"""`notify` to chats and webhooks."""

import base64
import hashlib
import hmac
import json
import re
import time
from urllib.parse import parse_qs

import pytest

from orchestrator import InvalidProject
from tests.models.driver import free_port
from tests.nodes.single import error_of, run_one, value_of
from tests.scripted_server import Raw, Reset, Stall

TOKEN = "f1c7-10na1-t0ken-0f-the-r0b0t"
HOOK = f"/hook/{TOKEN}"
KEY = "SECfictional-signing-key"
OK = Raw(body={"ok": True, "code": 0, "errcode": 0})
CHATS = ["slack", "feishu", "dingtalk", "wecom"]


@pytest.fixture(autouse=True)
def robot(ws, server):
    ws.write(".env", f"HOOK={server.url}{HOOK}?access_token={TOKEN}\nKEY={KEY}\n")
    server.routes[HOOK] = lambda request: OK


def message(channel, text="你好", **more):
    return {"channel": channel, "url": "${secret.HOOK}", "text": text, **more}


def signed(channel, **more):
    return message(channel, signing_key="${secret.KEY}", **more)


def texts(server):
    bodies = [request.json for request in server.received(HOOK)]
    found = [body.get("text") or body["content"]["text"] for body in bodies]
    return [text if isinstance(text, str) else text["content"] for text in found]


def mac(key, text):
    return hmac.new(key.encode(), text.encode(), hashlib.sha256).digest()


@pytest.mark.parametrize("channel", CHATS)
def test_the_subject_is_the_first_line(ws, server, channel):
    assert value_of(ws, "notify", message(channel, subject="周报")) == {"messages": 1}
    assert texts(server) == ["周报\n你好"]


def test_feishu_signs_in_the_body(ws, server):
    value_of(ws, "notify", signed("feishu"))
    body = server.received(HOOK)[0].json
    assert (body["msg_type"], len(body["timestamp"])) == ("text", 10)
    assert base64.b64decode(body["sign"]) == mac(f"{body['timestamp']}\n{KEY}", "")


def test_dingtalk_signs_in_the_query(ws, server):
    value_of(ws, "notify", signed("dingtalk"))
    query = {name: values[0] for name, values in parse_qs(server.received(HOOK)[0].query).items()}
    assert (query["access_token"], len(query["timestamp"])) == (TOKEN, 13)
    assert base64.b64decode(query["sign"]) == mac(KEY, f"{query['timestamp']}\n{KEY}")


def test_a_webhook_gets_the_text_unchanged_and_signed(ws, server):
    value_of(ws, "notify", signed("webhook", text="<at> & 你好", data={"count": 2}))
    [request] = server.received(HOOK)
    assert request.json == {"subject": "", "text": "<at> & 你好", "data": {"count": 2}}
    expected = mac(KEY, f"{request.headers['x-timestamp']}.{request.body.decode()}")
    assert request.headers["x-signature"] == f"sha256={expected.hex()}"


@pytest.mark.parametrize("channel", CHATS)
def test_text_mentions_nobody(ws, server, channel):
    text = '<at user_id="all">all</at> <@all> <a href="x">bank</a>' + " <!channel>" * (channel == "slack")
    value_of(ws, "notify", message(channel, text, subject="<@all>"))
    assert not re.search("<[a@!/]", texts(server)[0])
    assert "bank" in texts(server)[0]


@pytest.mark.parametrize(
    ("channel", "limit", "size"),
    [
        ("slack", 4000, lambda request: len(request.json["text"])),
        ("feishu", 20_000, lambda request: len(request.body)),
        ("dingtalk", 20_000, lambda request: len(request.body)),
        ("wecom", 2048, lambda request: len(request.json["text"]["content"].encode())),
    ],
)
def test_a_long_text_is_split_with_nothing_lost(ws, server, channel, limit, size):
    text = '第一行 "quoted" 😀\n' * (limit // 14)
    make = signed if channel in ("feishu", "dingtalk") else message
    count = value_of(ws, "notify", make(channel, text=text, subject="周报"))["messages"]
    assert count > 1 and max(map(size, server.received(HOOK))) <= limit
    heads, _, parts = zip(*(one.partition("\n") for one in texts(server)), strict=True)
    assert list(heads) == [f"周报 ({number + 1}/{count})" for number in range(count)]
    assert "".join(parts) == text


@pytest.mark.parametrize("more", [{"text": "长" * 7000}, {"subject": "长" * 700}, {"text": " "}])
def test_what_cannot_be_sent_whole_is_not_begun(ws, server, more):
    assert "nothing was sent" in error_of(ws, "notify", message("wecom", **more))
    assert not server.requests


@pytest.mark.parametrize(
    ("channel", "answer", "said"),
    [
        ("feishu", Raw(body={"code": 19021, "msg": "sign match fail"}), "19021, sign match fail"),
        ("dingtalk", Raw(body={"errcode": 310000, "errmsg": "sign not match"}), "310000, sign not match"),
        ("wecom", Raw(body={"errcode": 45009, "errmsg": "freq out of limit"}), "45009"),
        ("slack", Raw(404, "no_service"), "no_service"),
        ("slack", Raw(302, headers={"Location": "/elsewhere"}), "redirects"),
        ("webhook", Raw(429), "429"),
    ],
)
def test_a_refusal_fails_the_node_and_can_be_resumed(ws, server, channel, answer, said):
    server.script(answer, Raw(body="ok") if channel == "slack" else OK, path=HOOK)
    assert said in error_of(ws, "notify", message(channel))
    assert ws.project.resume().status == "succeeded"
    assert len(server.received(HOOK)) == 2


def test_a_code_of_zero_as_text_is_success_and_not_sent_again(ws, server):
    server.script(Raw(body={"errcode": "0", "errmsg": "ok"}), path=HOOK)
    value_of(ws, "notify", message("dingtalk"), retry=1)
    assert len(server.requests) == 1


def test_a_retry_sends_only_the_refused_part(ws, server):
    server.script(OK, Raw(body={"errcode": 45009}), path=HOOK)
    value_of(ws, "notify", message("wecom", "长" * 1000), retry=1)
    assert [text[:5] for text in texts(server)] == ["(1/2)", "(2/2)", "(2/2)"]


def test_a_late_resume_signs_anew_and_repeats_no_part(ws, server, monkeypatch):
    server.script(OK, Raw(body={"code": 11232}), path=HOOK)
    assert "part 2 of 2" in error_of(ws, "notify", signed("feishu", text="长" * 7000))
    monkeypatch.setattr(time, "time", lambda: 4_000_000_000.0)
    assert ws.project.resume().status == "succeeded"
    assert [text[:5] for text in texts(server)] == ["(1/2)", "(2/2)", "(2/2)"]
    assert server.requests[-1].json["timestamp"] == "4000000000"


@pytest.mark.parametrize("answer", [Reset(), Stall(), Raw(504), Raw(body="<html>Sign in</html>")])
def test_a_message_that_may_have_arrived_is_not_sent_again(ws, server, answer):
    server.script(answer, path=HOOK)
    params = signed("dingtalk", request_timeout=1)
    assert run_one(ws, "notify", params, retry=2).nodes["one"]["status"] == "uncertain"
    assert ws.project.resume().nodes["one"]["status"] == "uncertain"
    assert ws.project.resume(assume_done="one").status == "succeeded"
    assert len(server.requests) == 1


def test_it_runs_under_a_timeout(ws, server):
    server.script(Raw(body={"code": 9499}), path=HOOK)
    assert value_of(ws, "notify", signed("feishu"), timeout=60, retry=1) == {"messages": 1}


def test_a_server_that_is_down_is_a_plain_failure(ws):
    params = message("webhook", url=f"http://127.0.0.1:{free_port()}/")
    assert "cannot connect" in error_of(ws, "notify", params)


def test_a_private_address_needs_permission(ws, server):
    ws.configure(permissions={"network.http": []})
    assert "network.http: [127.0.0.1]" in error_of(ws, "notify", message("slack"))
    assert not server.requests


@pytest.mark.parametrize("answer", [Raw(body={"errcode": 300001, "errmsg": f"no such token: {TOKEN}"}), Reset()])
def test_the_token_is_not_stored_even_if_an_error_quotes_it(ws, server, answer):
    server.script(answer, path=HOOK)
    assert "[token]" in run_one(ws, "notify", signed("dingtalk")).nodes["one"]["error"]
    stored = json.dumps(list(ws.project.log()))
    assert TOKEN not in stored and KEY not in stored


@pytest.mark.parametrize(
    ("params", "said"),
    [
        (message("slack", url="http://127.0.0.1/services/abc"), "url: ${secret.SLACK_URL}"),
        (message("webhook", url=f"http://127.0.0.1{HOOK}"), "url: ${secret.NOTIFY_URL}"),
        (message("feishu", signing_key=KEY), "signing_key: ${secret.SIGNING_KEY}"),
        (signed("wecom"), "only for feishu, dingtalk, webhook"),
        (message("email"), 'email needs "to"'),
    ],
)
def test_mistakes_are_found_before_anything_runs(ws, params, said):
    with pytest.raises(InvalidProject, match=re.escape(said)):
        run_one(ws, "notify", params)
