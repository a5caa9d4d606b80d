import json

import pytest

from orchestrator.web.tokens import Tokens
from tests.scripted_server import Raw
from tests.web.runs import article, held, in_doubt
from tests.workspace import eventually, llm, node, origins


def messages(lines):
    """Server-Sent Events, as their fields."""
    fields = {}
    for line in lines:
        if line:
            name, _, text = line.partition(": ")
            fields[name] = json.loads(text) if name == "data" else text
        elif "data" in fields:
            yield fields
            fields = {}


def ended(client, run):
    return eventually(lambda: (found := client.get(f"/api/runs/{run}").json())["status"] != "running" and found)


def test_a_run_and_its_nodes_read_as_the_facade_gives_them(ws, web):
    run, client = article(ws), web.client("viewer")
    assert client.get("/api/runs/latest").json() == ws.project.show(run).to_json()
    assert list(client.get(f"/api/runs/{run}/nodes").json()) == ["outline", "draft", "polish"]
    [chat] = client.get(f"/api/runs/{run}/nodes/draft").json()["effects"]
    assert chat["request"]["messages"] == ws.server.chats[1].json["messages"]


def test_a_path_may_hold_items_rounds_and_inner_nodes(ws, web):
    ws.workflow(llm("judge", "${input.text}"), name="inner")
    call = {"name": "inner", "inputs": {"text": "${item} in round ${round}"}}
    ws.workflow(node("revise", "workflow", call, foreach=["a", "b"], repeat={"until": "${round == 2}", "max": 2}))
    ws.run()
    found = web.client().get("/api/runs/latest/nodes/revise[1]%231/judge").json()
    assert found["output"]["text"] == "echo: b in round 1"


@pytest.mark.parametrize("path", ["/runs/ffff", "/runs/ffff/events", "/runs/latest/nodes/drafts", "/diff?b=ffff"])
def test_what_does_not_exist_is_404_with_a_reason(ws, web, path):
    article(ws)
    reply = web.client().get(f"/api{path}")
    assert reply.status_code == 404
    assert "ffff" in reply.json()["error"] or 'Did you mean "draft"' in reply.json()["error"]


def test_a_plan_executes_nothing_and_the_rerun_does_what_it_said(ws, web):
    run, client = article(ws), web.client()
    asked = {"from": ["draft"], "set": {"draft.temperature": 0.9}}
    plan = client.post(f"/api/runs/{run}/rerun", json=asked | {"plan": True}).json()
    assert [one["action"] for one in plan["nodes"].values()] == ["reuse", "execute", "execute"]
    assert len(ws.server.chats) == 3

    reply = client.post(f"/api/runs/{run}/rerun", json=asked)
    assert (reply.status_code, reply.headers["location"]) == (202, f"/api/runs/{reply.json()['run_id']}")
    rerun = ended(client, reply.json()["run_id"])
    assert origins(rerun) == {"outline": "reused", "draft": "executed", "polish": "executed"}
    assert ws.server.chats[3].json["temperature"] == 0.9
    diff = client.get("/api/diff", params={"b": rerun["run_id"]}).json()
    assert (diff["a"]["run_id"], diff["cause"]["node"]) == (run, "draft")


@pytest.mark.parametrize(
    ("asked", "status", "word"),
    [({"pin": {"draft": "notes.txt"}}, 422, "pin"), ({"set": {"draft.temperature": "hot"}}, 400, "temperature")],
)
def test_a_rerun_that_cannot_be_makes_no_run(ws, web, asked, status, word):
    reply = web.client().post(f"/api/runs/{article(ws)}/rerun", json=asked)
    assert reply.status_code == status
    assert word in reply.json()["error"]
    assert len(ws.project.runs()) == 1


def test_only_an_admin_reruns_resumes_or_cancels(ws, web):
    run, editor = article(ws), web.client("editor")
    paths = [f"{prefix}/runs/{run}/{action}" for prefix in ("/api", "") for action in ("rerun", "resume", "cancel")]
    assert {editor.post(path).status_code for path in [*paths, f"/runs/{run}/plan"]} == {403}
    assert "Rerun" not in editor.get(f"/runs/{run}?node=draft").text


def test_resume_repeats_only_what_failed(ws, web):
    ws.server.script("outline", Raw(400, "no"))
    run, client = article(ws), web.client()
    assert client.post(f"/api/runs/{run}/resume").json()["status"] in ("running", "succeeded")
    assert ended(client, run)["status"] == "succeeded"
    assert ws.server.prompts.count("Outline bees") == 1


def test_resume_takes_a_word_on_what_is_uncertain(ws, web):
    run, client = in_doubt(ws), web.client()
    client.post(f"/api/runs/{run}/resume", json={"assume_done": ["send[0]"], "retry_uncertain": True})
    assert ended(client, run)["status"] == "succeeded"
    assert [order.json for order in ws.server.received("/orders")[2:]] == [{"n": 1}]


def test_cancel_stops_a_run_of_another_process(ws, web):
    run, gate = held(ws)
    assert web.client().post(f"/api/runs/{run}/cancel").json()["status"] == "cancelled"
    gate.set()


def test_events_come_while_another_process_runs_and_end_with_the_run(ws, web):
    run, gate = held(ws)
    got = []
    with web.client("viewer").stream("GET", f"/api/runs/{run}/events") as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        for message in messages(reply.iter_lines()):
            got.append(message)
            if (message["data"].get("kind"), message["data"].get("node")) == ("node_finished", "first"):
                gate.set()
    assert [message["data"] for message in got[:-1]] == list(ws.project.log(run))
    assert got[-1] == {"event": "end", "data": {"status": "succeeded"}}


def test_events_go_on_after_the_last_one_seen_and_then_tell_a_browser_to_stop(ws, web):
    ws.server.script("one\u2028line")
    run, client = article(ws), web.client()
    last = len(list(ws.project.log(run)))
    reply = client.get(f"/api/runs/{run}/events", headers={"Last-Event-ID": "2"})
    assert [message.get("id") for message in messages(reply.iter_lines())] == [*map(str, range(3, last + 1)), None]
    again = client.get(f"/api/runs/{run}/events", headers={"Last-Event-ID": str(last)})
    assert (again.status_code, again.content) == (204, b"")


def test_idle_streams_leave_the_worker_threads_free(ws, web):
    run, gate = held(ws)
    client = web.client()
    for _ in range(45):  # the server has 40
        web.enter_context(client.stream("GET", f"/api/runs/{run}/events"))
    assert client.get(f"/api/runs/{run}").json()["status"] == "running"
    gate.set()


def test_openapi_describes_the_answers(web):
    described = web.client().get("/api/openapi.json").json()
    assert "text/event-stream" in described["paths"]["/api/runs/{run}/events"]["get"]["responses"]["200"]["content"]
    assert {"nodes", "outputs", "usage"} <= described["components"]["schemas"]["RunResult"]["properties"].keys()
    assert "pin" not in described["components"]["schemas"]["Rerun"]["properties"]


def test_a_stream_ends_when_its_token_is_removed(ws, web):
    run, gate = held(ws)
    with web.client("viewer").stream("GET", f"/api/runs/{run}/events") as reply:
        Tokens(ws.root).remove("viewer")
        assert "run_finished" not in reply.read().decode()
    gate.set()


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ("{", "application/json", "not valid JSON at character 1"),
        ('{"workflow": "flow"}', "application/x-www-form-urlencoded", "Content-Type: application/json"),
        (r'{"workflow": "\ud800"}', "application/json", "there is no workflow"),
    ],
)
def test_a_bad_body_is_refused_as_openapi_describes(web, body, kind, words):
    refused = web.client().post("/api/runs", content=body, headers={"Content-Type": kind})
    assert refused.is_client_error and words in refused.json()["error"]
    schemas = web.client().get("/api/openapi.json").json()["components"]["schemas"]
    assert refused.json().keys() == schemas["Refusal"]["properties"].keys() and "HTTPValidationError" not in schemas
