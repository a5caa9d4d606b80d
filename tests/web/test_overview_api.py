import threading

from tests.workspace import eventually, llm


def test_workflows_are_listed_with_their_problems_and_shown_with_their_inputs(ws, web):
    ws.workflow(llm("b", "${a.text}"), llm("a", "${input.topic}"), inputs={"topic": {"type": "path"}})
    ws.workflow(llm("a", "${absent}"), name="wrong")
    run, client = ws.run(inputs={"topic": "x"}), web.client("viewer")
    flow, wrong = client.get("/api/workflows").json()
    assert (flow["last_run"]["run_id"], flow["problems"]) == (run.run_id, [])
    assert "absent" in wrong["problems"][0]["message"]
    shown = client.get("/api/workflows/flow").json()
    assert [(node["id"], node["needs"]) for node in shown["nodes"]] == [("a", []), ("b", ["a"])]
    assert shown["inputs"]["required"] == ["topic"]
    assert client.get("/api/workflows/wrong").json()["inputs"] is None
    assert client.get("/api/workflows/absent").status_code == 404


def test_a_start_is_answered_while_the_run_goes_on_under_the_tokens_name(ws, web):
    ws.workflow(llm("a", "${input.topic}"))
    release, client = threading.Event(), web.client()
    ws.server.respond = lambda request: release.wait(60) and request.prompt
    started = client.post("/api/runs", json={"workflow": "flow", "inputs": {"topic": "周报"}})
    assert (started.status_code, started.json()["status"]) == (202, "running")
    assert len(client.get("/api/runs?status=running").json()["runs"]) == 1
    release.set()
    eventually(lambda: client.get(started.headers["location"]).json()["status"] == "succeeded")
    assert ws.server.prompts == ["周报"]
    assert [row["user"] for row in client.get("/api/stats?by=user,day").json()] == ["admin"]


def test_a_refused_start_runs_nothing(ws, web):
    ws.workflow(llm("a", "a"), inputs={"n": {"type": "integer"}, "file": {"type": "path", "default": "."}})
    ws.write("out/made.yaml", ws.read("workflows/flow.yaml"))
    client, sound = web.client(), {"workflow": "flow", "inputs": {"n": 1}}
    assert web.client("editor").post("/api/runs", json=sound).status_code == 403
    assert client.post("/api/runs", json=sound | {"workflow": "out/made.yaml"}).status_code == 404
    refused = client.post("/api/runs", json=sound | {"inputs": {"n": "one", "file": ".env", "other": 1}})
    assert (refused.status_code, list(refused.json()["inputs"])) == (422, ["n", "file", "other"])
    assert ws.project.runs() == []


def test_runs_come_in_pages(ws, web):
    ws.workflow(llm("a", "a"))
    runs, client = [ws.run().run_id for _ in range(4)][::-1], web.client("viewer")
    first = client.get("/api/runs?limit=2&workflow=flow").json()
    last = client.get(f"/api/runs?limit=2&before={first['next']}").json()
    assert ([run["run_id"] for run in first["runs"] + last["runs"]], last["next"]) == (runs, None)
    for wrong in ("status=done", "since=yesterday", "limit=0"):
        assert client.get(f"/api/runs?{wrong}").status_code == 422


def test_the_schedule_has_next_times(ws, web):
    ws.workflow(llm("a", "a"), triggers=[{"cron": "0 8 29 2 *", "timezone": "Asia/Shanghai"}])
    (trigger,) = web.client("viewer").get("/api/schedule?workflow=flow&count=2").json()
    assert [time[4:] for time in trigger["next"]] == ["-02-29T08:00:00+08:00"] * 2


def test_answers_have_the_fields_that_openapi_describes(ws, web):
    ws.workflow(llm("a", "a"), triggers=[{"cron": "0 8 29 2 *"}])
    ws.run()
    client = web.client("viewer")
    schemas = client.get("/api/openapi.json").json()["components"]["schemas"]
    for name, found in {
        "WorkflowSummary": client.get("/api/workflows").json()[0],
        "WorkflowDetail": client.get("/api/workflows/flow").json(),
        "RunPage": client.get("/api/runs").json(),
        "Inbox": client.get("/api/approvals").json(),
        "Stats": client.get("/api/stats?by=node,model,user,day").json()[0],
        "Scheduled": client.get("/api/schedule").json()[0],
    }.items():
        assert found.keys() == schemas[name]["properties"].keys(), name
