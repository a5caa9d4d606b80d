"""What particular providers refuse, cut or leave out, with the replies that they are known to give."""

import json

import pytest

from tests.models.driver import VERDICT, WEATHER, driver
from tests.nodes.agent.scripting import reader, run
from tests.scripted_server import Chat, Events, Raw, event

ADD = {"id": "1", "type": "function", "function": {"name": "add", "arguments": '{"a": 1, "b": 2}'}}


def openai(server, model, **settings):
    return driver(server, model=model, quirks={"profile": "openai"}, **settings)


@pytest.mark.parametrize(
    ("model", "tools", "temperature"),
    [
        ("gpt-4o", None, 0),
        ("gpt-5-chat-latest", None, 0),
        ("gpt-5.2", None, 0),
        ("o3-mini", None, None),
        ("gpt-5-mini", None, None),
        ("gpt-5.6-luna", None, None),
        ("gpt-5.6-luna", [WEATHER], 0),
        ("gpt-6-astra", None, None),
    ],
)
def test_an_openai_model_gets_a_temperature_only_while_it_does_not_reason(server, model, tools, temperature):
    openai(server, model).ask(temperature=0, tools=tools)
    assert server.chats[0].json.get("temperature") == temperature


@pytest.mark.parametrize(("model", "way"), [("gpt-6-sol", "native"), ("gpt-6-astra", "json"), ("gpt-6.1-sol", "json")])
def test_an_openai_model_that_takes_no_tools_calls_them_through_json(server, model, way):
    assert openai(server, model).models.tool_calling("default") == way


def test_openai_is_asked_in_words_for_a_choice_of_objects(server):
    schema = {"type": "object", "anyOf": [VERDICT]}
    openai(server, "gpt-4o").ask(schema=schema)
    body = server.chats[0].json
    assert body["response_format"] == {"type": "json_object"}
    assert json.dumps(schema) in body["messages"][0]["content"]


def test_openrouter_is_told_not_to_shorten_a_prompt(server):
    driver(server, quirks={"profile": "openrouter"}).ask()
    assert server.chats[0].json["plugins"] == [{"id": "context-compression", "enabled": False}]


def test_reasoning_that_only_the_total_counts_is_paid_for(server):
    usage = {"prompt_tokens": 20, "completion_tokens": 198, "total_tokens": 623}
    server.script(Raw(body={"choices": [{"message": {"content": "36"}}], "usage": usage}))
    assert driver(server).ask().usage.completion_tokens == 603


def test_an_agent_sends_geminis_signature_back_with_its_call(ws, server):
    signed = {**ADD, "extra_content": {"google": {"thought_signature": "c2ln"}}}
    run(ws, Events([event({"tool_calls": [signed]}, "stop")]), "3", tools=[reader("add")])
    [sent] = server.chats[1].json["messages"][-2]["tool_calls"]
    assert sent["extra_content"] == signed["extra_content"]


@pytest.mark.parametrize("profile", ["openrouter", "openai"])
def test_streamed_reasoning_details_go_back_whole_to_a_server_that_takes_reasoning(server, profile):
    text, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "index": 1, "data": "eA=="}
    pieces = [text | {"text": "one "}, text | {"text": "two"}, text | {"signature": "c2ln"}, sealed]
    events = [event({"reasoning_details": [piece]}) for piece in pieces]
    server.script(Events([*events, event({"tool_calls": [ADD]}, "tool_calls")]), Chat("3"))
    models = driver(server, quirks={"profile": profile})
    said = {"role": "assistant", "content": "", "tool_calls": models.ask(tools=[WEATHER]).tool_calls}
    models.ask([said, {"role": "tool", "tool_call_id": "1", "content": "3"}], tools=[WEATHER])
    sent, whole = server.chats[1].json["messages"][0], [text | {"text": "one two", "signature": "c2ln"}, sealed]
    assert (sent.get("reasoning_details"), sent["tool_calls"]) == (whole if profile == "openrouter" else None, [ADD])
