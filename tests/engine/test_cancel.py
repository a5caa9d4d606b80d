import json
import signal
import sys

import pytest

from orchestrator import UsageError
from tests.engine.stopping import LINGER, ORDERS, all_end, crash, lingerers, lingering_command, orders, post, stalled
from tests.workspace import llm, node, origins, python

CHAIN = llm("first", "one"), llm("second", "two ${first.text}")


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_interrupts_the_run_resumably(ws, server, name):
    ws.workflow(*CHAIN)
    number = getattr(signal, name)
    # Tests that are started in the background would pass on that the signal is ignored.
    process = stalled(ws, after=["A"], preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    process.send_signal(number)
    out, err = process.communicate(timeout=60)
    assert process.returncode == 130
    assert f"orchestrator resume {ws.project.show().run_id}" in out and "Traceback" not in err
    assert ws.project.show().status == "interrupted"
    assert ws.project.resume().status == "succeeded"
    assert server.prompts == ["one", "two A", "two A"]


def test_cancel_stops_a_run_in_another_process_resumably(ws, server):
    ws.workflow(*CHAIN)
    process = stalled(ws, "--json", after=["A"])
    cancelled = ws.cli("cancel", "flow", "--json")
    assert (cancelled.code, cancelled.json["status"]) == (0, "cancelled")
    assert origins(cancelled.json) == {"first": "executed", "second": "cancelled"}
    assert json.loads(process.communicate(timeout=60)[0])["status"] == "cancelled"
    assert process.returncode == 1
    assert ws.project.resume().status == "succeeded"
    assert server.prompts == ["one", "two A", "two A"]


@pytest.mark.parametrize(
    ("slow", "status"),
    [
        (python("slow", "linger"), "cancelled"),
        (python("slow", "linger", timeout=600), "cancelled"),
        (lingering_command(), "uncertain"),
    ],
    ids=["in a thread", "in a child process", "a command"],
)
def test_cancel_leaves_no_process(ws, slow, status):
    ws.write("steps.py", LINGER)
    ws.workflow(slow)
    process = ws.start("run", "flow")
    pids = lingerers(ws)
    assert origins(ws.project.cancel()) == {"slow": status}
    assert all_end([process.pid, *pids])


def test_a_command_does_not_outlive_a_killed_run(ws):
    ws.write("steps.py", LINGER)
    code = "import sys, steps; sys.stdin.read(); steps.linger()"  # its input ends once it is watched
    ws.workflow(node("slow", "shell", {"command": [sys.executable, "-c", code]}))
    process = ws.start("run", "flow")
    pids = lingerers(ws)
    process.kill()
    process.wait()
    assert all_end(pids)
    assert origins(ws.project.show()) == {"slow": "uncertain"}


def test_a_post_that_was_cancelled_in_flight_is_not_sent_again(ws):
    ws.workflow(post(ws))
    stalled(ws, path=ORDERS)
    assert origins(ws.project.cancel()) == origins(ws.project.resume()) == {"send": "uncertain"}
    assert orders(ws) == ["an order"]


def test_cancel_withdraws_the_questions_of_a_waiting_run_until_it_is_resumed(ws, server):
    ws.workflow(CHAIN[0], node("check", "approval", {"content": "${first.text}"}))
    assert ws.run().status == "waiting"
    assert ws.project.cancel().status == "cancelled"
    assert ws.project.approvals() == []
    with pytest.raises(UsageError, match="no open question"):
        ws.project.approve()
    assert ws.project.resume().status == "waiting"
    assert ws.project.approve().status == "succeeded"
    assert server.prompts == ["one"]


def test_cancel_ends_an_interrupted_run_with_what_it_paid(ws):
    ws.workflow(*CHAIN)
    crash(ws, after=["A"])
    cancelled = ws.project.cancel()
    assert (cancelled.status, cancelled.usage["model_calls"]) == ("cancelled", 1)


def test_a_run_that_has_ended_cannot_be_cancelled(ws):
    ws.workflow(*CHAIN)
    ws.run()
    with pytest.raises(UsageError, match="already ended as succeeded"):
        ws.project.cancel()
