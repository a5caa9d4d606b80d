"""Against mcp-server-time, a public server from PyPI, and the SDK's own HTTP server."""

import socket
import sys
import threading

import pytest

from tests.models.driver import free_port
from tests.nodes.agent.scripting import call, error, offered, prepare, refusals, run
from tests.scripted_server import Raw
from tests.workspace import eventually, node

TIME = {"command": [sys.executable, "-m", "mcp_server_time", "--local-timezone", "UTC"]}
NOON = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Shanghai"}


@pytest.fixture
def site():
    import uvicorn
    from mcp.server import MCPServer

    served, notes = MCPServer("notes"), []

    @served.tool()
    def jot(text: str) -> int:
        notes.append(text)
        return len(notes)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        web = uvicorn.Server(uvicorn.Config(served.streamable_http_app(), log_level="error"))
        (thread := threading.Thread(target=web.run, args=([listener],))).start()
        eventually(lambda: web.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", notes
        web.should_exit = True
        thread.join()


def test_a_server_over_stdio_offers_only_the_chosen_tools_and_its_errors_go_back(ws, server):
    listed = {"plugin": "mcp", "params": TIME, "only": ["convert_time"], "effects": "reads"}
    calls = [call("convert_time", **NOON), call("convert_time", **NOON | {"time": "noon"})]
    result = run(ws, *calls, call("get_current_time", timezone="UTC"), "ok", tools=[listed])
    assert (result.status, offered(server.chats[0]), refusals(ws)) == ("succeeded", ["convert_time"], ["tools"])
    assert "T20:00:00+08:00" in server.prompts[1] and "convert_time failed" in server.prompts[2]


def test_a_call_over_http_waits_for_a_person_and_is_made_once(ws, site):
    url, notes = site
    result = run(
        ws, call("pad_jot", text="你好"), "ok", tools=[{"name": "pad", "plugin": "mcp", "params": {"url": url}}]
    )
    assert (result.status, notes) == ("waiting", [])
    assert ws.project.approve().outputs["bot"]["calls"][0]["result"] == {"result": 1}
    assert notes == ["你好"]


def test_a_server_needs_its_permission(ws, server):
    ws.configure(permissions={"shell.exec": [], "network.http": []})
    ws.workflow(node("stdio", "mcp", TIME), node("web", "mcp", {"url": f"{server.url}/mcp"}))
    nodes = ws.run().nodes
    assert "shell.exec" in nodes["stdio"]["error"] and "network.http" in nodes["web"]["error"]
    assert not server.requests


def test_a_server_that_does_not_start_fails_the_node_with_its_last_words(ws):
    prepare(ws, tools=[{"plugin": "mcp", "params": {"command": [sys.executable, "-c", "exit('no key given')"]}}])
    assert "no key given" in error(ws.run())


def test_a_server_that_is_down_is_a_plain_failure(ws):
    ws.workflow(node("web", "mcp", {"url": f"http://127.0.0.1:{free_port()}/mcp", "tool": "jot"}))
    assert ws.run().nodes["web"]["status"] == "failed"


def test_a_call_whose_answer_cannot_be_read_is_not_made_again(ws, server):
    def answer(request):
        if request.method != "POST" or "id" not in request.json:
            return Raw(202)
        if request.json["method"] == "tools/call":
            return Raw(body="Done!")
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "odd", "version": "1"}}
        unknown = {"error": {"code": -32601, "message": "Method not found"}}
        outcome = {"result": hello} if request.json["method"] == "initialize" else unknown
        return Raw(body={"jsonrpc": "2.0", "id": request.json["id"], **outcome})

    server.routes["/mcp"] = answer
    ws.workflow(node("web", "mcp", {"url": f"{server.url}/mcp", "tool": "pay"}, retry=2))
    assert ws.run().nodes["web"]["status"] == "uncertain"
    assert sum(b"tools/call" in request.body for request in server.requests) == 1
