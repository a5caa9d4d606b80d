import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from orchestrator.models.chat import CallFailed, Reply, Usage, estimate_tokens
from orchestrator.stop import Stop, Stopped
from tests.models.driver import VERDICT, Driver, at, chat, driver, free_port
from tests.scripted_server import Chat, Events, Raw, Reset, ScriptedServer, Stall, event


def failure(models, *prompt, **options):
    with pytest.raises(CallFailed) as caught:
        models.ask(*prompt, **options)
    return caught.value


@pytest.mark.parametrize("stream", [True, False])
def test_a_reply_has_text_reasoning_and_a_price(server, stream):
    server.script(Chat("Paris", reasoning="France", usage=(1000, 500)))
    models = driver(server, stream=stream, price={"input": 1, "output": 2})
    assert models.ask() == Reply("Paris", "France", [], Usage(1000, 500, 0.002), "scripted", None)
    assert "".join(models.shown) == "Paris"


def test_cached_prompt_tokens_are_cheaper(server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 0, "prompt_cache_hit_tokens": 500}
    server.script(Raw(body={"choices": [{"message": {"content": "a"}}], "usage": usage}))
    assert driver(server, price={"input": 2, "output": 2, "cached_input": 0}).ask().usage.cost == 0.001


def test_tokens_are_estimated_when_the_server_reports_none(server):
    server.script(Chat("好" * 40, usage=None))
    usage = driver(server).ask("word " * 80).usage
    assert (80 <= usage.prompt_tokens <= 120, usage.completion_tokens, usage.cost) == (True, 40, None)
    assert estimate_tokens("") == 0


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Chat("Once upon", finish_reason="length"), "cut off"),
        (Chat("", finish_reason="length"), "cut off"),
        (Chat("Fixes since v1: " * 60, finish_reason="length"), "repeating itself"),
        (Chat(tool_calls=[("weather", '{"ci')], finish_reason="length"), "cut off"),
        (Chat(extra={"refusal": "Not that."}), "refused: Not that"),
        (Chat("So", finish_reason="content_filter"), "refused"),
        (Chat("So", finish_reason="sensitive"), "refused"),
        (Chat("So", finish_reason="model_context_window_exceeded"), "cut off"),
        (Chat(" \n", reasoning="hm"), "empty"),
    ],
)
def test_an_unusable_reply_fails_at_once_and_is_paid_for(server, reply, words):
    server.script(reply)
    error = failure(driver(server))
    assert (words in str(error), error.usage, len(server.chats)) == (True, Usage(10, 5, None), 1)


@pytest.mark.parametrize(
    "fault",
    [
        Raw(429),
        Raw(500, {"error": "a bare string"}),
        Raw(503, {"error": {"message": "Loading model"}}),
        Raw(502, "<html>Bad gateway</html>", {"content-type": "text/html"}),
        Raw(200, {"error": {"code": 429, "message": "upstream"}}),
        Events([event({"content": "ha"}), 'data: {"error": {"code": 502, "message": "upstream"}}\n\n']),
        Events([event({"content": "ha"})]),
        Chat("half", cut=True),
        Chat("half", finish_reason="insufficient_system_resource"),
        Chat("half", finish_reason="aborted"),
        Chat("half", finish_reason="network_error"),
        Chat("ha ha ha", finish_reason="repetition"),
        Raw(429, {"error": {"code": "insufficient_quota", "message": "See model-studio/error-code#token-limit"}}),
        Reset(),
    ],
)
def test_a_passing_fault_is_tried_again(server, fault):
    server.script(fault, "whole")
    models = driver(server)
    assert models.ask().text == "whole"
    assert [wait.queued for wait in models.waits] == [False]


@pytest.mark.parametrize("stall", [Stall(), Stall(drip=b": keep-alive\n\n")])
def test_a_stalled_request_times_out(server, stall):
    server.script(stall)
    assert "no complete response" in str(failure(driver(server, request_timeout=0.5, retries=0)))


def test_a_blank_in_json_mode_is_tried_again_and_both_tries_are_counted(server):
    server.script("", "{}")
    assert driver(server, quirks={"profile": "deepseek"}).ask(schema=VERDICT).usage == Usage(20, 10, None)


def test_a_stream_may_end_without_a_finish_reason(server):
    server.script(Events([event({"content": "a"}), "data: [DONE]\n\n"]), Events([event({"content": "b"})]))
    assert driver(server).ask().text + driver(server, quirks={"profile": "lmstudio"}).ask().text == "ab"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (Raw(401, {"error": {"message": "Invalid key"}}), "API key is wrong"),
        (Raw(402), "no credit"),
        (Raw(429, {"error": {"type": "insufficient_quota", "message": "Quota"}}), "no credit"),
        (Raw(400, {"error": {"type": "exceed_context_size_error", "message": "Too much"}}), "context window"),
        (Raw(429, {"error": {"code": "project_spend_limit_exceeded", "message": "Limit"}}), "no credit"),
        (Raw(429, {"error": {"message": "Request too large for gpt-4o: Limit 30000"}}), "lower max_tokens"),
        (Raw(500, {"error": {"message": "input (559 tokens) is too large to process."}}), "context window"),
        (Raw(400, {"message": "The prompt is longer than the maximum model length of 8192"}), "context window"),
        (Raw(422, {"detail": "bad field"}), "bad field"),
        (Raw(200, {"error": {"code": 402, "message": "Pay"}}), "no credit"),
        (Raw(308, headers={"location": "https://elsewhere.test/v1"}), "redirects to https://elsewhere.test"),
        (Raw(200, "<html>", {"content-type": "text/html"}), "web page"),
    ],
)
def test_a_final_fault_is_named_and_not_tried_again(server, fault, words):
    server.script(fault)
    assert (words in str(failure(driver(server))), len(server.chats)) == (True, 1)


def test_backoff_grows_with_jitter_until_the_retries_are_spent(server):
    server.respond = lambda request: Raw(500)
    models = driver(server, retries=3)
    assert "after 4 tries" in str(failure(models))
    assert all(2**n / 2 <= wait.seconds < 2**n for n, wait in enumerate(models.waits))


@pytest.mark.parametrize("headers", [{"retry-after": "2"}, {"retry-after-ms": "2000", "retry-after": "60"}])
def test_retry_after_is_honoured(server, headers):
    server.script(Raw(429, headers=headers))
    models = driver(server)
    models.ask()
    assert 2 <= models.waits[0].seconds <= 2.2


def test_a_wait_beyond_the_deadline_fails_at_once(server):
    for asked in ("86400", formatdate(time.time() + 86400, usegmt=True)):
        server.script(Raw(429, headers={"retry-after": asked}))
        models = driver(server)
        assert ("asks for a wait of 86," in str(failure(models)), models.waits) == (True, [])


def test_the_deadline_covers_all_tries_but_not_our_own_queue(server):
    models = driver(server, deadline=5, requests_per_minute=1)
    models.ask()
    server.respond = lambda request: Raw(429, headers={"retry-after": "2"})
    assert "after 3 tries" in str(failure(models))


def test_with_retries_off_there_is_one_request(server):
    server.script(Raw(429, headers={"retry-after": "2"}))
    failure(driver(server, retries=0))
    assert len(server.chats) == 1


def test_a_pooled_connection_that_the_server_reset_costs_no_retry(server):
    models = driver(server, retries=0)
    server.script("first", Reset(), "second")
    assert (models.ask().text, models.ask().text) == ("first", "second")


def test_a_server_that_never_answered_fails_at_once_and_one_that_did_is_waited_for(server):
    never = Driver(default={"base_url": f"http://127.0.0.1:{free_port()}/v1", "model": "m"})
    assert ("unreachable" in str(failure(never)), never.waits) == (True, [])
    models = driver(server, retries=2)
    models.ask()
    server.close()
    assert "after 3 tries" in str(failure(models))


def test_a_missing_v1_is_named(server):
    assert f"lacks /v1. Set it to {server.base_url}" in str(failure(driver(server, base_url=server.url)))


def test_an_unknown_model_lists_the_servers_models(server):
    server.models = ["qwen3:14b", "llama3"]
    server.script(Raw(404, {"error": {"message": "model not found"}}))
    assert 'no model "qwen3:14". Its models: llama3, qwen3:14b' in str(failure(driver(server, model="qwen3:14")))


def test_a_fallback_answers_and_says_so(server):
    server.respond = lambda request: Chat("half", finish_reason="aborted")
    with ScriptedServer() as other:
        models = Driver(default=at(server, retries=0, fallback="spare"), spare=at(other, model="small"))
        assert models.ask() == Reply("echo: hello", "", [], Usage(20, 10, None), "small", "spare")
        other.script(Raw(401))
        assert [line.split()[1] for line in str(failure(models)).splitlines()] == ['"default"', '"spare"']
        server.script(Chat("long", finish_reason="length"))
        assert ("cut off" in str(failure(models)), len(other.chats)) == (True, 2)


def test_stop_aborts_the_request_and_frees_the_slot(server):
    server.script(Stall())
    models, stop = driver(server, max_concurrency=1), Stop()
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(models.models.call("default", chat(), print).step, stop)
        server.wait_for()
        stop.set()
        assert isinstance(pending.exception(30), Stopped)
    assert server.hung_up.wait(30)
    assert models.ask().text


def test_a_prompt_far_over_the_context_window_is_not_sent(server):
    assert "context window of 100" in str(failure(driver(server, context_window=100), "word " * 500))
    assert not server.requests


def like_ollama(server, window):
    """A word is a token. Old messages are dropped, and then the prompt is cut to half the window."""

    def respond(request):
        sizes = [len(message["content"].split()) for message in request.json["messages"]]
        while len(sizes) > 1 and sum(sizes) > window:
            sizes.pop(0)
        usage = {"prompt_tokens": sum(sizes) if sum(sizes) <= window else window // 2, "completion_tokens": 1}
        return Raw(
            body={"choices": [{"message": {"content": "ok"}}], "usage": usage, "system_fingerprint": "fp_ollama"}
        )

    server.respond = respond
    server.routes["/api/ps"] = lambda _: Raw(body={"models": [{"name": "scripted:latest", "context_length": window}]})
    return driver(server)


@pytest.mark.parametrize("words", [[4100], [50_000], [300, 10, 3900]])
def test_a_prompt_that_ollama_cut_is_an_error(server, words):
    messages = [{"role": "user", "content": "word " * count} for count in words]
    assert "OLLAMA_CONTEXT_LENGTH" in str(failure(like_ollama(server, 4096), messages))


@pytest.mark.parametrize(
    ("prompt", "requests"), [("word " * 1000, 1), ("word " * 4090, 2), ("a" + " " * 90_000, 2)], ids=range(3)
)
def test_a_prompt_that_fits_ollama_raises_no_alarm(server, prompt, requests):
    assert (like_ollama(server, 4096).ask(prompt).text, len(server.chats)) == ("ok", requests)
