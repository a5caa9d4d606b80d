"""A run keeps its session with an MCP server. The server is the SDK's own, in a real process."""

import sys
from itertools import pairwise

import psutil
import pytest
from orchestrator_nodes.agent import mcp_sessions

from tests.nodes.agent.scripting import call, run
from tests.workspace import eventually, node, python

SERVER = """
    import os, threading
    from pathlib import Path
    from mcp.server import MCPServer

    served, calls = MCPServer("counter"), []
    with open("pids", "a") as file:
        print(os.getpid(), file=file)

    @served.tool()
    def count() -> int:
        calls.append(None)
        return len(calls)

    @served.tool()
    def crash() -> None:
        os._exit(1)

    @served.tool()
    def hang() -> None:
        Path("hanging").touch()
        threading.Event().wait()

    served.run()
"""
KILL = """
    import psutil
    from tests.workspace import eventually

    def kill(ctx, after):
        server = psutil.Process(int(ctx.read_text("pids")))
        server.kill()
        eventually(lambda: not server.is_running())
"""
COMMAND = {"command": [sys.executable, "server.py"]}


@pytest.fixture(autouse=True)
def counter(ws):
    ws.write("server.py", SERVER)


def tool(name, called="count", keys=None, **params):
    return node(name, "mcp", {**COMMAND, "tool": called, **params}, **keys or {})


def in_turn(ws, *nodes):
    names = [one["id"] for one in nodes]
    edges = [{"from": first, "to": then} for first, then in pairwise(names)]
    ws.workflow(*nodes, edges=edges, outputs={"last": f"${{{names[-1]}.result}}"})
    return ws.run()


def servers(ws):
    """Whether each server that was started is still there."""
    return [psutil.pid_exists(int(pid)) for pid in ws.read("pids").split()]


def test_an_agent_under_a_timeout_keeps_one_server_which_ends_with_the_run(ws):
    tools = [{"plugin": "mcp", "params": COMMAND, "confirm": False}]
    result = run(ws, call("count"), call("count"), "ok", tools=tools, keys={"timeout": 600})
    assert [one["result"] for one in result.outputs["bot"]["calls"]] == [{"result": 1}, {"result": 2}]
    assert servers(ws) == [False]


def test_parallel_calls_share_a_server_unless_their_sessions_differ(ws):
    each = tool("each", session="${item}", keys={"foreach": "${['a', 'a', 'a', 'b']}"})
    ws.workflow(each, outputs={"counts": "${each}"})
    counts = [one["result"] for one in ws.run().outputs["counts"]]
    assert (sorted(counts[:3]), counts[3], servers(ws)) == ([1, 2, 3], 1, [False, False])


def test_a_server_that_died_while_idle_is_started_again_and_the_user_is_told(ws):
    ws.write("steps.py", KILL)
    result = in_turn(ws, tool("first"), python("kill", "kill", {"after": "${first}"}), tool("second"))
    assert (result.status, result.outputs) == ("succeeded", {"last": 1})
    assert "without the state of earlier calls" in result.notices[0]


def test_the_session_that_was_idle_longest_makes_room(ws, monkeypatch):
    monkeypatch.setattr(mcp_sessions, "MOST_IDLE", 1)
    result = in_turn(ws, tool("first"), tool("other", session="other"), tool("second"))
    assert (result.outputs, len(result.notices), servers(ws)) == ({"last": 1}, 1, [False] * 3)


def test_a_server_that_dies_in_a_call_leaves_it_uncertain(ws):
    result = in_turn(ws, tool("crash", "crash", {"retry": 2}))
    assert (result.nodes["crash"]["status"], servers(ws)) == ("uncertain", [False])


def test_cancelling_a_run_ends_its_call_and_its_server(ws):
    ws.workflow(tool("hang", "hang", request_timeout=600))
    process = ws.start("run", "flow")
    eventually((ws.root / "hanging").exists)
    ws.project.cancel(ws.project.runs()[0].run_id)
    process.communicate(timeout=60)
    assert (ws.project.show().status, servers(ws)) == ("cancelled", [False])


def test_a_server_that_never_answers_is_ended_and_nothing_is_in_doubt(ws):
    ws.write("server.py", "import threading\nthreading.Event().wait()")
    failed = in_turn(ws, tool("first", request_timeout=0.2)).nodes["first"]
    assert (failed["status"], "no answer in 0.2 s" in failed["error"]) == ("failed", True)
    assert not [child for child in psutil.Process().children() if "server.py" in child.cmdline()]
