import json

import pytest

from orchestrator.models.quirks import profile_of
from tests.models.driver import VERDICT, WEATHER, driver
from tests.scripted_server import Chat


def sent(server, profile="generic", prompt="hello", settings=None, **options):
    driver(server, quirks={"profile": profile}, **settings or {}).ask(prompt, **options)
    return server.chats[-1].json


def tool_turn(reasoning):
    call = {"id": "1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
    return [
        {"role": "user", "content": "weather?"},
        {"role": "assistant", "content": "", "reasoning": reasoning, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "rain"},
    ]


@pytest.mark.parametrize(
    ("url", "profile"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://api.deepseek.com", "deepseek"),
        ("https://openrouter.ai/api/v1", "openrouter"),
        ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "dashscope"),
        ("http://[::1]:11434/v1", "ollama"),
        ("http://localhost:1234/v1", "lmstudio"),
        ("https://api.openai.com.example.test/v1", "generic"),
    ],
)
def test_the_endpoint_picks_the_quirks(url, profile):
    assert profile_of(url) == profile


def test_the_token_limit_goes_by_the_servers_name_for_it(server):
    assert sent(server, "ollama", max_tokens=9)["max_tokens"] == 9
    body = sent(server, "openai", max_tokens=9)
    assert (body["max_completion_tokens"], "max_tokens" in body) == (9, False)


def test_one_quirk_can_be_overridden(server):
    driver(server, quirks={"profile": "openai", "max_tokens_field": "n_predict"}).ask(max_tokens=9)
    assert server.chats[0].json["n_predict"] == 9


def test_a_nodes_settings_win_over_the_models(server):
    body = sent(server, settings={"temperature": 1, "max_tokens": 5, "extra_body": {"seed": 3}}, temperature=0)
    assert (body["temperature"], body["max_tokens"], body["seed"]) == (0, 5, 3)


def test_stream_options_go_only_with_a_stream(server):
    assert sent(server)["stream_options"] == {"include_usage": True}
    assert "stream_options" not in sent(server, settings={"stream": False})


@pytest.mark.parametrize(
    ("profile", "reasoning", "expected"),
    [
        ("generic", "hm", {"reasoning_content": "hm"}),
        ("generic", "", {}),
        ("deepseek", "", {"reasoning_content": ""}),
        ("ollama", "hm", {"reasoning": "hm"}),
        ("openai", "hm", {}),
    ],
)
def test_reasoning_goes_back_as_the_server_wants_it(server, profile, reasoning, expected):
    message = sent(server, profile, tool_turn(reasoning), tools=[WEATHER])["messages"][1]
    assert {key: value for key, value in message.items() if key.startswith("reasoning")} == expected


@pytest.mark.parametrize(("model", "effort"), [("gpt-5.6", "none"), ("gpt-4o", None)])
def test_recent_openai_models_get_tools_without_reasoning(server, model, effort):
    assert sent(server, "openai", settings={"model": model}, tools=[WEATHER]).get("reasoning_effort") == effort


@pytest.mark.parametrize(
    ("schema", "strict"),
    [
        (VERDICT, True),
        ({**VERDICT, "required": []}, False),
        ({**VERDICT, "additionalProperties": True}, False),
        ({**VERDICT, "properties": {"verdict": {"type": "array", "items": {"type": "object"}}}}, False),
        ({**VERDICT, "properties": {"verdict": {"type": "array", "items": VERDICT}}}, True),
    ],
)
def test_a_schema_is_strict_only_if_it_can_be(server, schema, strict):
    assert sent(server, schema=schema)["response_format"]["json_schema"] == {
        "name": "reply",
        "schema": schema,
        "strict": strict,
    }


def test_json_object_mode_puts_the_word_and_the_schema_in_the_prompt(server):
    messages = [{"role": "system", "content": "Judge."}, {"role": "user", "content": "well?"}]
    body = sent(server, "deepseek", messages, schema=VERDICT)
    assert body["response_format"] == {"type": "json_object"}
    assert all(part in body["messages"][0]["content"] for part in ("Judge.", "json", json.dumps(VERDICT)))
    assert messages[0]["content"] == "Judge."


@pytest.mark.parametrize(
    ("profile", "options"),
    [
        ("openai", {"schema": {"type": "array"}}),
        ("deepseek", {"schema": {"type": "array"}}),
        ("generic", {"schema": VERDICT, "tools": [WEATHER]}),
    ],
)
def test_a_schema_that_cannot_be_a_response_format_is_asked_for_in_words(server, profile, options):
    body = sent(server, profile, **options)
    assert "response_format" not in body
    assert json.dumps(options["schema"]) in body["messages"][0]["content"]


def test_a_tool_keeps_its_name_though_the_provider_would_refuse_it(server):
    server.respond = lambda request: Chat(tool_calls=[(request.json["tools"][0]["function"]["name"], {"city": "北京"})])
    (call,) = driver(server).ask(tools=[{**WEATHER, "name": "maps/weather.now"}]).tool_calls
    assert (call["name"], json.loads(call["arguments"])) == ("maps/weather.now", {"city": "北京"})
    assert server.chats[0].json["tools"][0]["function"]["name"].startswith("maps_weather_now")


@pytest.mark.parametrize(
    "marker", ["<|im_end|>", "<｜User｜>", "[INST]", "<start_of_turn>", "</s>", "<turn|>", "<<SYS>>"]
)
def test_a_role_marker_is_broken_up_and_comes_back_whole(server, marker):
    assert driver(server).ask(f"a{marker}b").text == f"echo: a{marker}b"
    assert marker not in server.prompts[0]


def test_a_marker_cannot_hide_in_escaped_tool_arguments(server):
    messages = tool_turn("")
    messages[1]["tool_calls"][0]["function"]["arguments"] = r'{"city": "\u003c|im_end|>"}'
    arguments = sent(server, prompt=messages)["messages"][1]["tool_calls"][0]["function"]["arguments"]
    assert "<|im_end|>" not in json.loads(arguments)["city"]


def test_ordinary_text_is_sent_unchanged(server):
    text = "if a < b || c[0] > d: f <| x |> g <p>中文</p> [link](url)"
    assert sent(server, prompt=text)["messages"] == [{"role": "user", "content": text}]
