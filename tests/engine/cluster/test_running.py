"""A run on a cluster gives what it gives on threads."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.engine.cluster.work import STEPS, holder, holding, output, workers_of
from tests.nodes.agent.scripting import call
from tests.scripted_server import Chat, Stall
from tests.workspace import eventually, llm, node, origins, python


def test_outputs_are_those_of_threads(ws, cluster):
    ws.write("steps.py", STEPS)
    ws.write("prompt_templates/say.md", "数字：{{ numbers }}")
    ws.workflow(
        python("squares", "square", {"x": "${item}"}, foreach=list(range(30))),
        node("said", "llm", {"template": "say.md", "vars": {"numbers": "${squares}"}}),
        node("saved", "write_file", {"path": "out/said.txt", "content": "${said.text}"}),
        outputs={"squares": "${squares}", "said": "${said.text}"},
    )
    result = ws.run(dask=cluster.address)
    assert result.status == "succeeded" and result.notices == []
    assert result.outputs["said"] == ws.read("out/said.txt").strip()
    assert result.outputs == ws.run().outputs
    places = workers_of(ws, result)
    assert places["said"] and places["squares[29]"] and not places["saved"]


def test_two_calls_that_compute_are_on_two_workers_at_once(ws, cluster):
    ws.workflow(holding(ws, stalls=2, foreach=[1, 2]))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(ws.run, dask=cluster.address)
        names = {holder(ws, 1), holder(ws, 2)}
        ws.project.cancel()
    assert names == set(cluster.workers)
    assert running.result().status == "cancelled"
    assert ws.server.hung_up.wait(60)


def test_a_rerun_executes_only_what_was_edited_wherever_the_first_run_was(ws, cluster):
    ws.write("steps.py", STEPS)
    ws.workflow(llm("said", "hello"), python("square", "square", {"x": 3}), outputs={"it": "${square}"})
    ws.run(dask=cluster.address)
    assert set(origins(ws.project.rerun()).values()) == {"reused"}
    ws.edit("steps.py", "x * x", "x * x * x")
    again = ws.project.rerun(dask=cluster.address)
    assert (origins(again), again.outputs) == ({"said": "reused", "square": "executed"}, {"it": 27})
    assert len(ws.server.prompts) == 1


def test_every_call_of_a_function_is_known_to_depend_on_its_code(ws, cluster):
    ws.write("steps.py", STEPS)
    ws.workflow(
        python("squares", "square", {"x": "${item}"}, foreach=[1, 2, 3, 4, 5], cache=True), outputs={"it": "${squares}"}
    )
    ws.run(dask=cluster.address, workers=1)
    assert ws.run().nodes["squares"]["items"] == {"total": 5, "cached": 5}
    ws.edit("steps.py", "x * x", "-x")
    assert ws.run().outputs == {"it": [-1, -2, -3, -4, -5]}


def test_an_agent_uses_its_tools_and_waits_for_a_person(ws, cluster):
    ws.write("steps.py", STEPS)
    tools = [
        {"plugin": "python", "params": {"function": "steps.py:where"}, "effects": "reads"},
        {"plugin": "python", "name": "act", "params": {"function": "steps.py:where"}},
    ]
    ws.workflow(node("agent", "agent", {"prompt": "Go.", "tools": tools}), outputs={"calls": "${agent.calls}"})
    ws.server.script(call("where"), call("act"), "Done.")
    waiting = ws.run(dask=cluster.address)
    assert waiting.status == "waiting"
    result = ws.project.approve(waiting.run_id, dask=cluster.address)
    read, acted = (one["result"] for one in result.outputs["calls"])
    assert read in cluster.workers and acted == "coordinator"
    assert workers_of(ws, result)["agent"] and len(ws.server.chats) == 3


def test_model_calls_are_limited_by_their_model_and_not_by_the_workers_threads(ws, cluster):
    together, lock, active, most = threading.Barrier(6), threading.Lock(), set(), []

    def respond(request):
        with lock:
            active.add(request.prompt)
            most.append(len(active))
        together.wait(60)
        active.discard(request.prompt)
        return request.prompt

    ws.server.respond = respond
    ws.configure({"max_concurrency": 6})
    ws.workflow(llm("said", "n${item}", foreach=list(range(18))))
    result = ws.run(dask=cluster.address)
    assert [one["text"] for one in output(ws, result, "said")] == [f"n{n}" for n in range(18)]
    assert (max(most), len(most)) == (6, 18)


def test_a_budget_holds_across_workers(ws, cluster):
    ws.workflow(llm("said", "n${item}", foreach=list(range(12))))
    assert ws.run(dask=cluster.address, budget={"calls": 5}).status == "failed"
    assert len(ws.server.prompts) == 5
    assert ws.project.resume(dask=cluster.address, budget={"calls": 12}).status == "succeeded"
    assert len(ws.server.prompts) == 12


def test_a_timeout_stops_the_work_and_a_retry_gets_a_new_process(ws, cluster):
    ws.server.script(Stall())
    ws.workflow(holding(ws, timeout=3, retry=1), llm("slow", "hello", timeout=1, on_error="continue"))
    result = ws.run(dask=cluster.address)
    assert output(ws, result, "held") in cluster.workers
    assert "timed out after 1 s" in result.nodes["slow"]["error"]
    assert ws.server.hung_up.wait(60)


def test_a_failure_reads_as_it_does_on_threads(ws, cluster):
    ws.write("steps.py", "def fail(ctx):\n    raise ValueError('坏 ' + ctx.secret('KEY'))")
    ws.write(".env", "KEY=a-long-secret-value")
    ws.server.script(Chat("cut", finish_reason="length"), Chat("cut", finish_reason="length"))
    ws.workflow(python("bad", "fail", on_error="continue"), llm("cut", "hello", on_error="continue"))
    there, here = ws.run(dask=cluster.address), ws.run()
    assert there.nodes["bad"]["error"] == "ValueError: 坏 [secret:KEY] (steps.py:2)"
    assert [one["error"] for one in there.nodes.values()] == [one["error"] for one in here.nodes.values()]
    assert str(ws.root / "steps.py") in ws.project.snapshot(there.run_id, "bad")["traceback"]


def test_a_function_that_waits_for_a_person_frees_its_seat(ws, cluster):
    ws.write("steps.py", "def ask(ctx, n):\n    return ctx.ask('Is it right?', n)['content']")
    ws.workflow(python("asked", "ask", {"n": "${item}"}, foreach=[1, 2, 3, 4]), outputs={"it": "${asked}"})
    assert len(ws.run(dask=cluster.address).questions) == 4
    assert ws.project.approve(all=True, dask=cluster.address).outputs == {"it": [1, 2, 3, 4]}


def test_runs_leave_nothing_on_the_scheduler(ws, cluster):
    ws.write("steps.py", STEPS)
    ws.workflow(python("it", "where"), llm("said", "hello"))
    before = cluster.queues()
    assert [ws.run(dask=cluster.address).status for _ in range(3)] == ["succeeded"] * 3
    assert eventually(lambda: cluster.queues() <= before)


def test_the_setting_names_the_cluster_and_the_option_turns_it_off(ws, cluster):
    ws.write("steps.py", STEPS)
    ws.workflow(python("it", "where"), outputs={"it": "${it}"})
    ws.configure(dask=cluster.address)
    assert ws.run().outputs["it"] in cluster.workers
    assert ws.cli("run", "flow", "--dask", "off", "--json").json["outputs"] == {"it": "coordinator"}


def test_a_run_without_a_cluster_imports_nothing_of_it(ws):
    ws.workflow(llm("said", "hello"))
    code = "import sys, orchestrator; orchestrator.Project().run('flow'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-P", "-c", code], cwd=ws.root, text=True).split()
    assert "orchestrator.engine.caller" in modules
    assert not [name for name in modules if "cluster" in name or name in ("dask", "distributed")]
