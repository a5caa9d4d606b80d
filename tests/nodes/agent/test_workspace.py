import sys

import pytest

from tests.nodes.agent.scripting import call, error, prepare, refusals, run, script, steps, tool, trace
from tests.scripted_server import Raw, Stall

FILES = ["read_file", "list_files", "search_files", "edit_file", "write_file"]
MESS = """import os; os.remove('b.txt'); os.mkdir('new')
open('new/c.bin', 'wb').write(b'\\xff'); open('a.txt', 'a').write('!')"""
ORIGINAL = {"a.txt": b"one\r\ntwo\r\n", "b.txt": b"bee"}
DOWN = Raw(400, "down")


@pytest.fixture(autouse=True)
def repository(ws):
    for name, content in ORIGINAL.items():
        ws.write(f"repo/{name}", content)
    ws.write("private.txt", "keep out")


def contents(ws):
    top = ws.root / "repo"
    return {path.relative_to(top).as_posix(): path.is_file() and path.read_bytes() for path in top.rglob("*")}


def edit(old="one", new="1"):
    return call("edit_file", path="a.txt", old=old, new=new)


def test_file_tools_take_and_give_paths_from_the_workspace(ws):
    ws.write("repo/picture.png", b"\x89PNG\0\0\0")
    calls = [call("list_files"), call("search_files", text="TWO"), call("read_file", path="b.txt")]
    calls += [edit("one\ntwo", "1\n2"), call("write_file", path="d/e.txt", content="e")]
    result = run(ws, *calls, "ok", tools=FILES, workspace="repo")
    assert [one["result"] for one in result.outputs["bot"]["calls"]] == [
        ["a.txt", "b.txt", "picture.png"],
        [{"path": "a.txt", "line": 2, "text": "two"}],
        {"text": "bee"},
        {"path": "a.txt", "replaced": 1},
        {"path": "d/e.txt"},
    ]
    assert contents(ws)["a.txt"] == b"1\r\n2\r\n"


def test_no_file_tool_leaves_the_workspace(ws, server):
    (ws.root / "repo/link.txt").symlink_to(ws.root / "private.txt")
    calls = [call("read_file", path=path) for path in ("../private.txt", str(ws.root / "private.txt"), "link.txt")]
    calls += [call("write_file", path="../private.txt", content="x"), call("list_files", glob="../*")]
    result = run(ws, *calls, call("search_files", text="keep"), "ok", tools=FILES, workspace="repo")
    assert [one["result"] for one in result.outputs["bot"]["calls"]] == [[]]
    assert ws.read("private.txt") == "keep out" and "keep out" not in str(server.chats[-1].body)


def test_commands_come_from_the_allow_list_and_run_in_the_workspace(ws, server):
    listing = [sys.executable, "-c", "import os; print(sorted(os.listdir())); exit(3)"]
    calls = [call("shell", command=["whoami"]), call("shell", command=listing, env={"A": "b"})]
    run(
        ws,
        *calls,
        call("shell", command=listing),
        "ok",
        tools=[{"plugin": "shell", "confirm": False}],
        workspace="repo",
    )
    assert "running whoami is not permitted" in server.prompts[1]
    assert refusals(ws) == ["arguments"]
    assert steps(ws)[2]["attempts"][0]["error"] == "exit code 3\n['a.txt', 'b.txt']"


def test_a_failure_restores_the_changes_of_tools_and_commands_and_a_resume_brings_them_back(ws):
    result = run(ws, edit(), call("mess"), DOWN, "ok", tools=[*FILES, script("mess", MESS)], workspace="repo")
    assert (result.status, contents(ws)) == ("failed", ORIGINAL)
    assert "repo was restored" in result.notices[0]
    assert ws.project.resume().status == "succeeded"
    assert contents(ws) == {"a.txt": b"1\r\ntwo\r\n!", "new": False, "new/c.bin": b"\xff"}
    assert not list((ws.root / ".orchestrator").rglob("*.before"))


def test_a_spent_budget_restores_it(ws):
    prepare(ws, edit(), edit("two", "2"), "ok", tools=FILES, workspace="repo")
    assert "budget" in error(ws.run(budget={"calls": 2}))
    assert contents(ws) == ORIGINAL


def test_a_timeout_restores_it(ws):
    assert "timed out" in error(run(ws, edit(), Stall(), tools=FILES, workspace="repo", keys={"timeout": 2}))
    assert contents(ws) == ORIGINAL


def test_what_a_person_changes_during_a_wait_survives_the_restoring(ws):
    calls = [edit(), call("write_file", path="c.txt", content="c"), call("send", to="a")]
    assert run(ws, *calls, DOWN, tools=[*FILES, tool("send")], workspace="repo").status == "waiting"
    ws.write("repo/a.txt", "mine")
    ws.write("repo/b.txt", "mine too")
    assert "someone else may have changed them: repo/a.txt" in ws.project.approve().notices[-1]
    assert contents(ws) == {"a.txt": b"mine", "b.txt": b"mine too"}


def test_a_resume_does_not_overwrite_what_was_edited_after_the_failure(ws):
    run(ws, edit(), DOWN, "ok", tools=FILES, workspace="repo")
    ws.write("repo/a.txt", "mine")
    assert "a.txt changed after the agent failed" in error(ws.project.resume())
    assert ws.read("repo/a.txt") == "mine"


def test_one_file_can_be_edited_again_and_again(ws):
    run(ws, edit(), edit("two", "2"), "ok", tools=FILES, workspace="repo")
    assert contents(ws)["a.txt"] == b"1\r\n2\r\n"


def test_a_rerun_goes_on_from_the_edits_and_failures_of_the_failed_run(ws, server):
    counting = script("check", "open('../checks', 'a').write('x'); exit(1)")
    calls = [call("check"), call("read_file", path="a.txt"), edit(), call("send", to="a")]
    run(ws, *calls, DOWN, "ok", tools=[*FILES, counting, tool("send")], workspace="repo")
    assert (ws.project.approve().status, contents(ws)) == ("failed", ORIGINAL)
    assert (ws.project.rerun().status, len(server.chats)) == ("succeeded", 6)
    assert (contents(ws)["a.txt"], ws.read("checks"), len(trace(ws))) == (b"1\r\ntwo\r\n", "x", 1)


def test_a_failed_agent_leaves_what_another_made_in_the_same_folder_at_the_same_time(ws, server):
    def respond(request):
        messages = request.json["messages"]
        if messages[-1]["role"] != "tool":
            return call("make", stdin=request.prompt)
        return "ok" if messages[1]["content"] == "good" else DOWN

    server.respond = respond
    code = """import os, time
def meet(*names):
    while not all(map(os.path.exists, names)): time.sleep(0.01)
name = input(); open('../' + name, 'w').close(); meet('../good', '../bad')
open(name, 'w').write(name); meet('good', 'bad')"""
    make = script("make", code, parameters={"properties": {"stdin": {"type": "string"}}}, timeout=60)
    prepare(ws, prompt="${item}", tools=[make], workspace="repo", keys={"foreach": ["good", "bad"]})
    assert "may have changed them: repo/bad, repo/good" in ws.cli("run", "flow").text
    assert contents(ws)["good"] == b"good"


def test_pruning_a_run_deletes_its_copies_of_the_workspace(ws):
    waiting = run(ws, edit(), call("shell", command=["x"]), tools=[*FILES, "shell"], workspace="repo")
    copies = ws.root / ".orchestrator/workspaces"
    ws.project.prune(keep=0)
    assert waiting.status == "waiting" and list(copies.iterdir())
    ws.project.cancel()
    ws.project.prune(keep=0)
    assert list(copies.iterdir()) == []
