import pytest

from tests.nodes.single import error_of, run_one, value_of
from tests.scripted_server import EMBEDDINGS, Raw
from tests.workspace import node


@pytest.fixture
def ws(ws):
    ws.write("steps.py", "def embed(ctx, texts):\n    return ctx.embed(texts, model='default')")
    ws.server.embed_with(lambda text: [len(text), 0.5])
    return ws


def embedding(*texts):
    return "python", {"function": "steps.py:embed", "args": {"texts": list(texts)}}


def test_vectors_come_in_the_order_of_the_texts_and_are_paid_for_like_chats(ws):
    ws.configure(model={"price": {"input": 1e6, "output": 0}, "extra_body": {"dimensions": 2}, "context_window": 20})
    result = run_one(ws, *embedding(*("x" * size for size in range(1, 41))))
    assert result.outputs["value"] == [[size, 0.5] for size in range(1, 41)]
    assert result.usage == {"model_calls": 2, "prompt_tokens": 40, "completion_tokens": 0, "cost": 40}
    assert ws.server.received(EMBEDDINGS)[0].json["dimensions"] == 2


def test_no_texts_need_no_request_and_a_blank_one_is_refused(ws):
    assert value_of(ws, *embedding()) == []
    assert "none of them blank" in error_of(ws, *embedding("a", " "))
    assert not ws.server.requests


def test_a_passing_fault_is_tried_again_but_no_fallback_is_asked(ws):
    other = {"base_url": ws.server.base_url, "model": "other"}
    ws.configure(model={"retries": 1, "fallback": "other"}, models={"other": other})
    ws.server.script(*[Raw(503, headers={"Retry-After": "0"})] * 3, path=EMBEDDINGS)
    assert "after 2 tries" in error_of(ws, *embedding("a"))
    assert value_of(ws, *embedding("a")) == [[1, 0.5]]
    assert {request.json["model"] for request in ws.server.requests} == {"scripted"}


def test_a_budget_stops_embedding(ws):
    ws.workflow(node("one", *embedding(*"x" * 40)), budget={"calls": 1})
    assert "--max-calls" in ws.run().nodes["one"]["error"]
    assert len(ws.server.requests) == 1


@pytest.mark.parametrize("vectors", [[[1]], [[1], [1, 2]], [[], []], [[1], [float("nan")]], [[1], "AAAA"], [[[1]]] * 2])
def test_a_reply_that_is_not_a_vector_for_each_text_is_refused(ws, vectors):
    ws.server.script(Raw(body={"data": [{"embedding": vector} for vector in vectors]}), path=EMBEDDINGS)
    assert "not a vector for each of the 2 texts" in error_of(ws, *embedding("a", "b"))


def test_a_server_that_takes_few_texts_at_once_gets_no_more(ws):
    ws.configure(model={"quirks": {"profile": "dashscope"}})
    result = run_one(ws, *embedding(*("x" * size for size in range(1, 26))))
    assert (result.outputs["value"], result.usage["prompt_tokens"]) == ([[size, 0.5] for size in range(1, 26)], 25)
    assert [len(request.json["input"]) for request in ws.server.requests] == [10, 10, 5]


def test_ollama_is_made_to_refuse_a_text_that_it_would_cut(ws):
    def embed(request):
        [text] = request.json["input"]
        if len(text) > 5 and request.json.get("truncate") is False:
            return Raw(400, {"error": "the input length exceeds the context length"})
        return Raw(body={"embeddings": [[len(text[:5])]], "prompt_eval_count": 1})

    ws.server.routes["/api/embed"] = embed
    ws.configure(model={"quirks": {"profile": "ollama"}})
    assert value_of(ws, *embedding("short")) == [[5]]
    assert "does not fit the context window" in error_of(ws, *embedding("far too long"))
