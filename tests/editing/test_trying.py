import pytest

from orchestrator.editing.shapes import BrokenTemplate
from orchestrator.errors import UsageError
from tests.editing.drafts import FILE, NAME, TEXT, draft, letters, save
from tests.scripted_server import Chat, Raw, Stall
from tests.workspace import eventually, llm, node, origins

NEW = "Greet {{ person.name }}."


def tried(project, body=NEW, items=(), name=NAME):
    return project.try_template(name, draft(project, body, name), items, user="mei").wait()


def test_a_try_shows_old_and_new_output_of_three_items_with_their_cost(ws):
    ws.configure({"price": {"input": 1000, "output": 2000}})
    project = letters(ws, TEXT, llm("after", "${write[0].text}"))
    ws.run()
    done = tried(project)
    assert [(one["old"]["text"], one["new"]["text"]) for one in done["results"]] == [
        (f"echo: Write to {name} in a warm tone.", f"echo: Greet {name}.") for name in ("Ada", "张伟", "Cy")
    ]
    assert (done["status"], done["usage"]["cost"]) == ("finished", pytest.approx(0.06))
    assert done["results"][0]["new"]["usage"]["cost"] == pytest.approx(0.02)
    assert len(ws.server.chats) == 5 + 3


def test_a_try_is_no_run_to_list_or_build_on_but_its_cost_is_in_the_stats(ws):
    project = letters(ws, TEXT, node("page", "write_file", {"path": "out.md", "content": "${write}"}), cache=True)
    run, page, cached = ws.run(), ws.read("out.md"), project.cache()
    tried(project)
    assert (ws.read(FILE), ws.read("out.md"), project.cache()) == (TEXT, page, cached)
    assert [one.run_id for one in project.runs()] == [project.show("flow").run_id] == [run.run_id]
    assert {row["user"]: row["model_calls"] for row in project.stats(by=["user"])}["mei"] == 3
    assert project.verify()["ok"]
    again = project.rerun()
    assert (again.parent, origins(again)) == (run.run_id, {"write": "reused", "page": "reused"})
    save(project, NEW)
    assert project.template_history(NAME)[0]["runs"] == []
    assert ws.run().usage["model_calls"] == 4


def test_a_try_leaves_unseen_items_for_the_real_run(ws):
    ws.write(FILE, "{{ word }}")
    fresh = node("fresh", "unseen", {"items": "${input.words}"})
    write = node("write", "llm", {"template": NAME, "vars": {"word": "${item}"}}, foreach="${fresh}")
    ws.workflow(fresh, write, inputs={"words": {"type": "array"}})
    ws.server.script(Raw(400))
    assert ws.run(inputs={"words": ["a"]}).status == "failed"
    (result,) = tried(ws.project, "Say {{ word }}")["results"]
    assert ("400" in result["old"]["error"], result["new"]["text"]) == (True, "echo: Say a")
    assert ws.run(inputs={"words": ["a"]}).usage["model_calls"] == 1


def test_an_agents_tools_neither_act_nor_read_in_a_try(ws):
    send = {"name": "send", "plugin": "http", "params": {"url": f"{ws.server.url}/mail", "method": "POST"}}
    tools = ["read_file", "write_file", send | {"confirm": False}]
    project = letters(ws, plugin="agent", params={"tools": tools, "workspace": "work"})
    ws.write("work/private.txt", "the plan")
    ws.server.script(Chat(tool_calls=[("send", {})]), "Sent.")
    assert ws.run(inputs={"people": [{"name": "Bo"}]}).status == "succeeded"
    calls = [("send", {}), ("write_file", {"path": "a.md", "content": "x"}), ("read_file", {"path": "private.txt"})]
    ws.server.script(*(Chat(tool_calls=[call]) for call in calls), "Done.")
    (result,) = tried(project)["results"]
    assert (result["old"]["text"], result["new"]["text"]) == ("Sent.", "Done.")
    assert (len(ws.server.received("/mail")), (ws.root / "work/a.md").exists()) == (1, False)
    assert b"the plan" not in ws.server.chats[-1].body


def test_an_agent_goes_on_past_a_new_call_that_a_person_would_have_to_confirm(ws):
    send = {"name": "send", "plugin": "http", "params": {"url": f"{ws.server.url}/mail", "method": "POST"}}
    project = letters(ws, plugin="agent", params={"tools": [send]})
    ws.server.script(Chat(tool_calls=[("send", {"body": "Old"})]))
    assert ws.run(inputs={"people": [{"name": "Bo"}]}).status == "waiting"
    ws.server.script(Chat(tool_calls=[("send", {"body": "New"})]), "Sent.")
    new = tried(project)["results"][0]["new"]
    assert (new["text"], new["calls"]) == ("Sent.", [{"tool": "send", "arguments": {"body": "New"}}])
    assert "not carried out" in ws.server.prompts[-1]
    assert (ws.server.received("/mail"), [one.content for one in project.approvals()]) == ([], [{"body": "Old"}])


def test_a_task_is_tried_with_what_its_edges_handed_it(ws):
    ws.write("prompt_templates/tasks/t.md", "Polish {{ text }}")
    ws.workflow(llm("a", "Hi"), node("b", "prompt_optimizer", {"task": "t"}), edges=[{"from": "a", "to": "b"}])
    ws.run()
    (result,) = tried(ws.project, "Shorten {{ text }}", name="tasks/t.md")["results"]
    assert result["new"]["text"] == "echo: Shorten echo: Hi"


def test_a_node_of_a_sub_workflow_is_tried_alone_and_counted_under_its_path(ws):
    project = letters(ws)
    ws.workflow(node("inner", "workflow", {"name": "flow"}), name="outer")
    ws.run("outer")
    (result,) = tried(project, items=[project.template(NAME)["items"][3]["id"]])["results"]
    assert result["new"]["text"] == "echo: Greet Di."
    assert {row["node"]: row["model_calls"] for row in project.stats(by=["node"])}["inner/write"] == 5
    assert project.verify()["ok"]


def test_a_slow_try_shows_what_it_has_and_can_be_stopped(ws):
    project = letters(ws)
    ws.run()
    ws.server.respond = lambda request: Stall() if "Cy" in request.prompt else "Hello"
    trial = project.try_template(NAME, draft(project, NEW))
    eventually(lambda: [one["is_over"] for one in trial.state()["results"]] == [True, True, False])
    assert (project.template_try(trial.id).state()["status"], len(project.runs())) == ("running", 1)
    trial.cancel()
    assert (trial.wait()["status"], trial.state()["usage"]["model_calls"]) == ("cancelled", 2)


def test_a_try_keeps_to_the_workflows_budget(ws):
    project = letters(ws)
    ws.run()
    ws.edit("workflows/flow.yaml", "  id: flow\n", "  id: flow\n  budget: {calls: 1}\n")
    done = tried(project)
    assert done["usage"]["model_calls"] == 1
    assert sum("budget" in (one["new"]["error"] or "") for one in done["results"]) == 2


def test_what_cannot_be_tried_is_refused_before_any_call(ws):
    project = letters(ws)
    with pytest.raises(UsageError, match="Run its workflow once"):
        tried(project)
    ws.run()
    with pytest.raises(BrokenTemplate):
        tried(project, "{{ person.nmae }}")
    with pytest.raises(UsageError, match="up to 3 items"):
        tried(project, items=[item["id"] for item in project.template(NAME)["items"]])
    with pytest.raises(UsageError, match="no longer in the journal"):
        tried(project, items=["nothing:write[0]"])
    assert len(ws.server.chats) == 4
