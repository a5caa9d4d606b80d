import pytest

from orchestrator import UsageError
from tests.nodes.agent.scripting import call, prepare, reader
from tests.workspace import llm, node


def changed(result):
    return {one["node"]: one for one in result["nodes"] if one["changed"]}


@pytest.fixture
def drafted(ws):
    ws.write("prompt_templates/draft.md", "Write about {{ topic }}.\nBe brief.\n")
    draft = node("draft", "llm", {"template": "draft.md", "vars": {"topic": "${outline.text}"}})
    ws.workflow(llm("outline", "${input.topic}"), draft, llm("polish", "${draft.text}"))
    return ws.run(inputs={"topic": "茶"}).run_id


def test_the_command_that_a_rerun_suggests_names_the_template_line(ws, drafted):
    ws.edit("prompt_templates/draft.md", "brief", "bold")
    done = ws.cli(*ws.cli("rerun").out.splitlines()[-1].partition("Compare it: orchestrator ")[2].split())
    assert done.code == 0
    assert "    -Be brief.\n    +Be bold.\n" in done.out
    assert "The same: outline" in done.out
    assert done.out.splitlines()[-1].startswith("First cause: draft: template draft.md changed at line 2 (version ")


def test_equal_runs_have_no_cause(ws, drafted):
    ws.run(inputs={"topic": "茶"})
    result = ws.project.diff()
    assert (result["a"]["run_id"], result["cause"], changed(result)) == (drafted, None, {})


def test_a_reused_node_has_the_template_that_made_it(ws, drafted):
    ws.edit("prompt_templates/draft.md", "brief", "bold")
    kept = ws.project.rerun(from_="polish").run_id
    assert ws.project.diff(drafted, kept)["cause"] is None
    ws.project.rerun()
    assert changed(ws.project.diff())["draft"]["uses"][0]["lines"][1:] == ["-Be brief.", "+Be bold."]


def test_an_input_and_an_override_are_named(ws, drafted):
    ws.project.rerun(inputs={"topic": "酒"})
    cause = ws.project.diff()["cause"]
    assert cause == {"node": "outline", "reason": "parameter prompt changed (the runs differ in input topic)"}
    ws.project.rerun(set={"draft.temperature": 0.9})
    assert ws.project.diff()["cause"]["reason"] == "parameter temperature changed (the runs differ in --set)"


def test_another_model_is_named(ws, drafted):
    ws.configure(model={"model": "larger"})
    ws.project.rerun()
    result = ws.project.diff()
    assert result["cause"]["reason"] == "model default changed in model"
    assert [(one["a"], one["b"]) for one in changed(result)["draft"]["uses"][0]["settings"]] == [("scripted", "larger")]


def test_chance_is_told_from_an_edit(ws, drafted):
    ws.server.script("another outline")
    ws.run(inputs={"topic": "茶"})
    cause = ws.project.diff()["cause"]
    assert (cause["node"], cause["reason"].endswith("the model gave another answer")) == ("outline", True)


def test_items_are_matched_by_their_inputs_and_not_their_places(ws):
    ws.workflow(llm("each", "${item}", foreach="${input.words}"), inputs={"words": {"type": "array"}})
    ws.run(inputs={"words": ["a", "b"]})
    ws.run(inputs={"words": ["new", "a", "b"]})
    result = ws.project.diff()
    assert list(changed(result)) == ["each", "each[0]"]
    assert [one["a"] and one["a"]["node"] for one in result["nodes"][1:]] == [None, "each[0]", "each[1]"]


def test_an_edited_file_inside_a_sub_workflow_is_the_cause(ws):
    ws.workflow(node("note", "read_file", {"path": "a.txt"}), name="inner", outputs={"text": "${note.text}"})
    ws.workflow(node("sub", "workflow", {"name": "inner"}), llm("say", "${sub.text}"))
    for text in ("one", "two"):
        ws.write("a.txt", text)
        ws.run()
    cause = ws.project.diff()["cause"]
    assert (cause["node"], cause["reason"].startswith("file a.txt changed")) == ("sub/note", True)


def test_an_agent_s_trajectory_shows_the_calls_that_differ(ws):
    for second in (2, 5):
        prepare(ws, call("add", a=1, b=1), call("add", a=1, b=second), "done", tools=[reader("add")])
        ws.run()
    lines = changed(ws.project.diff())["bot"]["trajectory"]
    assert lines[1:] == ['-add({"a":1,"b":2}) -> 3', '+add({"a":1,"b":5}) -> 6']


def test_a_change_deep_in_a_long_line_is_shown(ws):
    ws.workflow(llm("say", "hello"))
    for word in ("apple", "pear"):
        ws.server.script("long " * 300 + word)
        ws.run()
    out = ws.cli("diff").out
    assert ("apple" in out, "pear" in out, len(out) < 1000) == (True, True, True)


def test_a_first_run_has_nothing_to_be_compared_with(ws, drafted):
    with pytest.raises(UsageError, match="has no run before"):
        ws.project.diff()


def test_the_clock_is_not_blamed_for_a_rerun_that_shares_it(ws):
    ws.workflow(llm("draft", "${item} ${run.now}", foreach=["a", "b"]))
    ws.run()
    ws.project.rerun(only=["draft[1]"], set={"draft.temperature": 0.7})
    ws.project.rerun(only=["draft"])
    assert ws.project.diff()["cause"]["reason"] == "parameter temperature changed"


def test_a_new_file_is_one_cause(ws):
    ws.workflow(node("notes", "files", {"folder": "notes"}))
    for name in ("a", "b"):
        ws.write(f"notes/{name}.md", name)
        ws.run()
    assert ws.project.diff()["cause"]["reason"].count("the files that it reads") == 1
