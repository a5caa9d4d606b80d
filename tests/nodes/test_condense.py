import re
from hashlib import sha256
from importlib.resources import files

import pytest

from orchestrator import estimate_tokens
from tests.nodes.single import error_of, run_one, value_of
from tests.scripted_server import Chat

NOTES = [f"Note{number} " + "says something. " * (10 + number % 17) for number in range(200)]
SMALL = {"tokens": 200, "prompt_tokens": 600}


@pytest.fixture
def ws(ws):
    """Its model keeps to the length that is asked for, and any change in a prompt changes the reply."""

    def respond(request):
        words = int(re.search(r"(\d+) words", request.prompt)[1])
        return sha256(request.prompt.encode()).hexdigest()[:8] + " brief" * (words - 1)

    ws.server.respond = respond
    return ws


def calls(ws, text, **params):
    result = run_one(ws, "condense", {"text": text, **SMALL, **params})
    assert estimate_tokens(result.outputs["value"]["text"]) <= SMALL["tokens"]
    return result.usage["model_calls"]


@pytest.mark.parametrize(("text", "texts"), [("short", ["short"]), (["a", " ", "b"], ["a", "b"]), ([], [])])
def test_text_that_fits_is_returned_without_a_call(ws, text, texts):
    assert value_of(ws, "condense", {"text": text}) == {"text": "\n\n".join(texts), "texts": texts}
    assert not ws.server.chats


@pytest.mark.parametrize("text", [NOTES, "".join(NOTES), "".join(f"Note{n}号记录。" * 9 for n in range(200))], ids=type)
def test_all_of_the_text_is_read_in_prompts_that_fit(ws, text):
    calls(ws, text)
    assert set(re.findall(r"Note\d+", "".join(ws.server.prompts))) == {f"Note{number}" for number in range(200)}
    assert max(map(estimate_tokens, ws.server.prompts)) < SMALL["prompt_tokens"] + 100


def test_one_changed_added_or_removed_note_costs_a_small_part_of_the_calls(ws):
    first = calls(ws, NOTES)
    assert calls(ws, NOTES) == 0
    for edited in (["New. " * 50, *NOTES], NOTES[1:], [*NOTES[:99], "Changed. " * 30, *NOTES[100:]]):
        assert 0 < calls(ws, edited) <= first / 5


def test_the_projects_template_is_used_and_starts_as_the_built_in_prompt(ws):
    calls(ws, NOTES[:5])
    built_in = set(ws.server.prompts)
    ws.write("prompt_templates/condense.md", (files("orchestrator_prompt_templates") / "condense.md").read_bytes())
    calls(ws, NOTES[:5])
    assert {prompt.strip() for prompt in ws.server.prompts} == built_in
    ws.edit("prompt_templates/condense.md", "List the facts", "Sing the facts")
    calls(ws, NOTES[:5])
    assert "Sing the facts" in ws.server.prompts[-1]


def test_a_broken_or_misnamed_template_is_not_replaced_by_the_built_in_prompt(ws):
    ws.write("prompt_templates/condense.md", "{{ txet }}")
    assert "txet" in error_of(ws, "condense", {"text": NOTES[:5], **SMALL})
    assert 'no template "mine.md"' in error_of(ws, "condense", {"text": NOTES[:5], "template": "mine.md", **SMALL})
    assert not ws.server.chats


def test_a_wordy_model_is_asked_once_more_for_less_and_then_the_node_fails(ws):
    ws.server.script(lambda request: request.prompt)
    assert calls(ws, NOTES[:5]) == 2
    ws.server.respond = lambda request: request.prompt
    assert "did not shorten the text to 200 tokens" in error_of(ws, "condense", {"text": NOTES[5:10], **SMALL})
    assert len(ws.server.chats) == 4


def test_a_reply_that_is_cut_off_is_not_used_and_less_is_asked_for(ws):
    ws.server.script(Chat("half", finish_reason="length"))
    assert calls(ws, NOTES[:5]) == 2
    first, second = ws.server.prompts
    assert first != second
    assert first.partition("</material>")[0] == second.partition("</material>")[0]
    ws.server.respond = lambda request: Chat("half", finish_reason="length")
    assert "did not shorten" in error_of(ws, "condense", {"text": NOTES[5:10], **SMALL})


def test_prompts_are_sized_by_the_models_context_window(ws):
    ws.configure(model={"context_window": 90_000})
    assert calls(ws, NOTES, prompt_tokens=None) == 1
