"""Losing a worker, the coordinator or the scheduler in the middle of a run."""

import json
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.engine.cluster.dask_cluster import DaskCluster
from tests.engine.cluster.work import HOLD, holder, holding, output
from tests.nodes.agent.scripting import call
from tests.workspace import eventually, llm, node, python


def test_a_killed_worker_costs_only_the_call_in_flight(ws, cluster):
    ws.workflow(
        holding(ws, "ask_and_hold"),
        python("squares", "square", {"x": "${item}"}, foreach=list(range(40))),
        llm("said", "n${item}", foreach=list(range(10))),
        outputs={"held": "${held}", "squares": "${squares}", "said": "${said | map(attribute='text') | list}"},
    )
    process = ws.start("run", "flow", "--dask", cluster.address, "--json")
    cluster.kill(killed := holder(ws))
    result = json.loads(process.communicate()[0])
    (survivor,) = set(cluster.workers) - {killed}
    assert result["outputs"] == {
        "held": ["echo: first", survivor],
        "squares": [n * n for n in range(40)],
        "said": [f"echo: n{n}" for n in range(10)],
    }
    assert len(ws.server.prompts) == 11 and len(ws.server.received(HOLD)) == 2
    assert ws.server.hung_up.wait(60)


def test_an_agent_whose_worker_is_killed_goes_on_elsewhere_and_pays_for_no_reply_twice(ws, cluster):
    def kill_its_worker(request):
        cluster.kill(*cluster.busy())
        return call("list_files")

    ws.write("work/a.txt", "a")
    ws.server.script(
        call("read_file", path="a.txt"), call("write_file", path="b.txt", content="b"), kill_its_worker, "Done."
    )
    tools = ["list_files", "read_file", "write_file"]
    ws.workflow(node("agent", "agent", {"prompt": "Go.", "workspace": "work", "tools": tools}))
    result = ws.run(dask=cluster.address)
    assert [one["tool"] for one in output(ws, result, "agent")["calls"]] == ["read_file", "write_file", "list_files"]
    assert (len(ws.server.chats), ws.read("work/b.txt"), result.notices) == (4, "b", [])
    assert [event["node"] for event in ws.project.log() if event["kind"] == "node_retrying"] == ["agent"]


@pytest.mark.skipif(sys.platform == "win32", reason="it freezes a process")
def test_an_attempt_on_a_worker_that_was_given_up_for_dead_can_do_nothing(ws, cluster):
    go, frozen = threading.Event(), []

    def thaw(request):
        if request.prompt.startswith("after"):
            go.set()
            ws.server.wait_for(4, HOLD, timeout=90)
            frozen[0].send_signal(signal.SIGCONT)
            frozen[0].wait(60)
        return request.prompt

    ws.workflow(holding(ws, "hold_and_ask", stalls=0), llm("then", "after ${held}"))
    ws.server.script(lambda request: go.wait(120) and "", path=HOLD)
    ws.server.respond = thaw
    with ThreadPoolExecutor() as pool:
        running = pool.submit(ws.run, dask=cluster.address)
        frozen.append(cluster.workers[name := holder(ws)])
        frozen[0].send_signal(signal.SIGSTOP)
        cluster.give_up_on(name)
        result = running.result()
    (other,) = set(cluster.workers) - {name}
    assert output(ws, result, "held") == other
    assert ws.server.prompts == [other, f"after {other}"]


def test_a_function_that_keeps_ending_its_process_fails_and_others_go_on(ws, cluster):
    ws.write(
        "steps.py", "import os\ndef crash():\n    os.environ['WORKER']\n    os._exit(7)\ndef fine():\n    return 1"
    )
    ws.workflow(python("bad", "crash", retry=5), python("good", "fine"))
    result = ws.run(dask=cluster.address)
    assert "cut short on the cluster 3 times" in result.nodes["bad"]["error"]
    assert "exit code 7" in result.nodes["bad"]["error"]
    assert result.nodes["good"]["status"] == "succeeded"


def test_a_function_that_keeps_killing_workers_fails(ws, cluster):
    ws.write(
        "steps.py",
        """
        import os, psutil, time

        def kill(workers):
            psutil.Process(workers[os.environ["WORKER"]]).kill()
            time.sleep(60)
        """,
    )
    workers = {name: process.pid for name, process in cluster.staffed(4).workers.items()}
    ws.workflow(python("bad", "kill", {"workers": workers}))
    error = ws.run(dask=cluster.address).nodes["bad"]["error"]
    assert "3 times, so it may be the cause; the last time, the worker tcp://127.0.0.1:" in error
    assert eventually(lambda: [one.poll() for one in cluster.workers.values()].count(None) == 1)


def test_a_killed_coordinator_leaves_nothing_at_work_and_is_resumed(ws, cluster):
    ws.workflow(holding(ws, "ask_and_hold"))
    process = ws.start("run", "flow", "--dask", cluster.address)
    holder(ws)
    process.kill()
    process.wait()
    assert ws.server.hung_up.wait(60)
    result = ws.project.resume(dask=cluster.address)
    text, worker = output(ws, result, "held")
    assert (text, ws.server.prompts) == ("echo: first", ["first"]) and worker in cluster.workers


def test_losing_every_worker_and_then_the_scheduler_each_fail_the_run_resumably(ws, tmp_path):
    ws.configure(dask={"timeout": 6})
    ws.workflow(holding(ws, stalls=2, on_error="continue"))
    with DaskCluster(tmp_path) as own, ThreadPoolExecutor() as pool:
        running = pool.submit(ws.run, dask=own.staffed(1).address)
        own.kill(holder(ws))
        assert (
            f"has had no workers for 6 s. Start one: dask worker {own.address}"
            in running.result().nodes["held"]["error"]
        )

        ws.server.hung_up.clear()
        process = ws.start("resume", "--dask", own.staffed(1).address)
        holder(ws, 2)
        own.scheduler.kill()
        out, err = process.communicate()
        assert process.returncode == 1 and f"the Dask scheduler at {own.address} was lost" in " ".join(out.split())
        assert "Traceback" not in err and "distributed" not in err
        assert ws.server.hung_up.wait(60)
    assert output(ws, ws.project.resume(), "held") == "coordinator"
