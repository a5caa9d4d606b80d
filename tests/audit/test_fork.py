import pytest

from orchestrator import UsageError
from tests.audit.replaying import replay
from tests.nodes.agent import scripting
from tests.nodes.agent.scripting import batch, call, reader, tool, trace


def adding(ws, **keys):
    replies = call("add", a=1, b=2), call("add", a=3, b=4), "Ten."
    return scripting.run(ws, *replies, tools=[reader("add")], keys=keys)


def test_a_fork_keeps_the_first_steps_although_a_parameter_changed(ws):
    adding(ws)
    ws.server.script(call("add", a=3, b=4), "Still ten.")
    result = ws.project.rerun(from_="bot@1", set={"bot.prompt": "Another goal."})
    assert (result.outputs["bot"]["text"], result.usage["model_calls"]) == ("Still ten.", 2)
    assert [message["content"] for message in ws.server.chats[3].json["messages"]][1] == "Another goal."
    assert trace(ws) == [["add", 1, 2], ["add", 3, 4], ["add", 3, 4]]
    assert replay(ws).divergences == []
    assert ws.project.rerun().usage["model_calls"] == 0


def test_a_tool_result_can_be_replaced_and_the_outcome_is_not_cached(ws):
    adding(ws, cache=True)
    ws.write("result.txt", "700\n")
    ws.server.script("703.")
    done = ws.cli("rerun", "--pin", "bot@2=result.txt", "--json")
    assert [one["result"] for one in done.json["outputs"]["bot"]["calls"]] == [3, 700]
    assert ("700" in ws.server.prompts[-1], len(trace(ws)), len(ws.server.chats)) == (True, 2, 4)
    assert replay(ws).divergences == []
    assert ws.run().outputs["bot"]["text"] == "Ten."


def test_a_diff_names_the_replaced_result_as_the_cause(ws):
    adding(ws)
    ws.server.script("703.")
    ws.project.rerun(pin={"bot@2": ws.write("result.txt", "700")})
    assert "the result of its call add was pinned to" in ws.project.diff()["cause"]["reason"]
    assert ws.project.diff()["nodes"][0]["uses"] == []
    ws.server.script("Three.")
    ws.project.rerun(from_="bot@1")
    assert ws.project.diff()["cause"]["reason"] == "it was forked after step 1"


def test_of_several_calls_one_must_be_named(ws):
    scripting.run(ws, batch(call("add", a=1, b=2), call("add", a=3, b=4)), "Ten.", tools=[reader("add")])
    run_id, file = ws.project.show().run_id, ws.write("result.json", "0")
    assert "bot@1/add_2" in scripting.error(ws.project.rerun(run_id, pin={"bot@1": file}))
    assert "has no call" in scripting.error(ws.project.rerun(run_id, pin={"bot@2": file}))
    assert len(ws.server.chats) == 2
    result = ws.project.rerun(run_id, pin={"bot@1/add_2": file})
    assert [one["result"] for one in result.outputs["bot"]["calls"]] == [3, 0]


def test_a_fork_never_acts_again_unasked_and_goes_on_after_the_answer(ws):
    scripting.run(ws, call("send", to="Al"), call("send", to="Bo"), "Sent.", tools=[tool("send", confirm=False)])
    ws.server.script(call("send", to="Bo"), "Sent again.")
    assert ws.project.rerun(from_="bot@1").status == "waiting"
    assert len(trace(ws)) == 2
    assert ws.project.approve().outputs["bot"]["text"] == "Sent again."
    assert [one[1] for one in trace(ws)] == ["Al", "Bo", "Bo"]
    assert replay(ws).divergences == []
    assert ws.cli("verify").code == 0


def test_a_confirmed_call_is_kept_with_its_answer(ws):
    scripting.run(ws, call("send", to="Al"), "Sent.", tools=[tool("send")])
    ws.project.approve()
    result = ws.project.rerun(pin={"bot@1": ws.write("result.txt", "bounced")})
    assert (result.status, len(trace(ws))) == ("succeeded", 1)
    assert "bounced" in ws.server.prompts[-1]


def test_one_item_can_be_forked(ws):
    scripting.prepare(ws, "A", "B", prompt="${item}", keys={"foreach": ["a", "b"], "concurrency": 1})
    ws.run()
    with pytest.raises(UsageError, match=r"bot\[0\]@1"):
        ws.project.rerun(from_="bot@1")
    result = ws.project.rerun(only="bot[1]@1")
    assert ([one["text"] for one in result.outputs["bot"]], result.usage["model_calls"]) == (["A", "B"], 0)


@pytest.mark.parametrize(("name", "said"), [("bot@4", "steps 1 to 3"), ("bot@0", "no step 0"), ("bot@x", "agent@3")])
def test_a_step_that_is_not_there_is_refused(ws, name, said):
    adding(ws)
    with pytest.raises(UsageError, match=said):
        ws.project.rerun(from_=name)
