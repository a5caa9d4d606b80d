import re
import signal
import sys

import httpx
import pytest

from tests.scripted_server import Stall
from tests.triggers.serving import approval, daily
from tests.web.serving import Web
from tests.workspace import eventually, llm, node, python

TWO = llm("first", "one"), llm("second", "two ${first.text}")
DIE = "from orchestrator.{} import {} as it; it.{} = lambda *arguments, **named: os._exit(9)"


def stalled(ws):
    """A run from the command line that has finished one node, and hangs in the next."""
    ws.workflow(*TWO)
    ws.server.script("1", Stall())
    process = ws.start("run", "flow")
    ws.server.wait_for(2)
    return process


def kill(process):
    process.kill()
    process.wait()


@pytest.mark.parametrize(
    "moment",
    [
        ("triggers.dispatch", "Dispatcher", "start_due"),
        ("triggers.firing", "Firing", "fire"),
        ("triggers.firing", "Firing", "_carry_on"),
        ("engine.session", "Session", "execute"),
        ("engine.session", "Session", "_close"),
        ("triggers.dispatch", "Dispatcher", "_ended"),
    ],
    ids=lambda moment: moment[2],
)
def test_a_death_between_claiming_a_slot_and_ending_it_neither_loses_nor_doubles_it(ws, serving, moment):
    daily(serving)
    assert serving.at("2027-03-01 08:00").process(DIE.format(*moment)).wait() == 9
    ws.project.prune(keep=0)
    serving.once()
    assert serving.once() == []
    assert (len(ws.server.prompts), serving.slots()) == (1, ["fired"])


def test_leaving_interrupts_a_run_and_the_next_start_resumes_it_however_often(ws, serving):
    daily(serving, *TWO)
    ws.server.script("1", *[Stall()] * 4)
    for calls in range(2, 6):
        with serving.at("2027-03-01 08:00").service():
            ws.server.wait_for(calls)
        assert ws.project.show().status == "interrupted"
    assert serving.statuses() == ["succeeded"]
    assert (ws.server.prompts.count("one"), len(ws.project.runs())) == (1, 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_serve_interrupts_a_run_from_the_api_and_the_next_start_resumes_it(ws, serving, stop):
    ws.write("nap.py", "import os, time\nif not os.path.exists('napped'):\n    open('napped', 'w')\n    time.sleep(99)")
    ws.workflow(*TWO, node("nap", "shell", {"command": [sys.executable, "nap.py"]}, repeatable=True))
    ws.server.script("1", Stall())
    server = ws.start("serve", "--port", 0)
    url, token = next(
        filter(None, (re.search(r"(http\S+)/sign-in\?token=(\S+)", line) for line in server.stdout))
    ).groups()
    headers = {"Authorization": f"Bearer {token}"}
    httpx.post(f"{url}/api/runs", json={"workflow": "flow"}, headers=headers, timeout=60, trust_env=False)
    ws.server.wait_for(2)
    eventually((ws.root / "napped").exists)
    server.send_signal(stop)
    assert server.wait() == 0
    assert [event["data"]["status"] for event in ws.project.log() if event["kind"] == "run_finished"] == ["interrupted"]
    assert serving.statuses() == ["succeeded"] and ws.server.prompts == ["one", "two 1", "two 1"]


def test_a_triggers_run_that_went_on_in_the_web_app_is_interrupted_and_resumed(ws, serving):
    daily(serving, approval(), llm("it", "${ask.content}"))
    (run,) = serving.at("2027-03-01 08:00").once()
    ws.server.script(Stall())
    with Web(ws.project) as web:
        body = {"run_id": run.run_id, "node": "ask", "key": ws.project.approvals()[0].key}
        assert web.client().post("/api/approvals/approve", json=body).is_success
        ws.server.wait_for(1)
    assert ws.project.show().status == "interrupted"
    assert serving.statuses() == ["succeeded"] and serving.slots() == ["fired"]


def test_a_run_whose_process_was_killed_is_resumed(ws, serving):
    kill(stalled(ws))
    assert serving.statuses() == ["succeeded"]
    assert ws.server.prompts == ["one", "two 1", "two 1"]


@pytest.mark.parametrize("how", ["ctrl-c", "cancel", "rerun"])
def test_a_run_that_a_person_has_dealt_with_is_left(ws, serving, how):
    process = stalled(ws)
    if how == "ctrl-c":
        process.send_signal(signal.SIGINT)
        process.wait()
    else:
        kill(process)
        getattr(ws.project, how)()
    assert [serving.once() for _ in range(4)] == [[]] * 4 and serving.reports == []


def test_a_servers_run_that_a_person_took_up_and_stopped_is_left(ws, serving):
    daily(serving)
    ws.server.script(Stall(), Stall())
    with serving.at("2027-03-01 08:00").service():
        ws.server.wait_for(1)
    process = ws.start("resume")
    ws.server.wait_for(2)
    process.send_signal(signal.SIGINT)
    process.wait()
    assert serving.once() == []


def test_an_evaluations_run_is_not_resumed_as_real_work(ws, serving):
    ws.workflow(llm("it", "hi"), outputs={"text": "${it.text}"})
    ws.write("evals/suite.yaml", "suite: {workflow: flow, cases: [{id: a}], checks: [outputs.text]}")
    ws.server.script(Stall())
    process = ws.start("eval", "evals/suite.yaml")
    ws.server.wait_for(1)
    kill(process)
    assert serving.once() == []


def test_a_run_that_kills_its_server_is_given_up_and_the_schedule_goes_on(ws, serving):
    ws.write("steps.py", "import os\ndef boom(day):\n    return os._exit(9) if '03-01' in day else day")
    daily(serving, python("it", "boom", {"day": "${run.now}"}))
    serving.at("2027-03-01 08:00")
    assert [serving.process().wait() for _ in range(3)] == [9, 9, 9]
    assert serving.once() == serving.once() == []
    assert len(serving.said("died three times")) == 1
    assert serving.at("2027-03-02 08:00").statuses() == ["succeeded"]


def test_a_run_whose_code_has_changed_is_reported_once_and_left(ws, serving):
    ws.write("steps.py", "def late(text):\n    return text")
    daily(serving, llm("first", "one"), python("it", "late", {"text": "${first.text}"}))
    ws.server.script(Stall())
    with serving.at("2027-03-01 08:00").service():
        ws.server.wait_for(1)
    ws.edit("steps.py", "return text", "return text * 2")
    assert serving.once() == serving.once() == []
    assert len(serving.said("orchestrator rerun")) == 1
