import csv
from datetime import date, timedelta

import pytest

from orchestrator import UsageError
from tests.nodes.agent.scripting import call, prepare, reader, tool
from tests.scripted_server import Chat, Raw
from tests.workspace import llm, node

PRICE = {"input": 1_000_000, "output": 2_000_000}  # so a scripted call, of 10 and 5 tokens, costs 20


def pick(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_each_call_counts_once_as_paid_cached_or_reused(ws):
    ws.configure(model={"price": PRICE})
    ws.workflow(llm("each", "item ${item}", foreach="${[1, 2]}", cache=True), llm("last", "all ${each}"))
    ws.run()
    ws.run()
    ws.project.rerun()
    ws.project.rerun(from_="last")
    counts = "model_calls", "cost", "cached_calls", "cached_cost", "reused_calls", "reused_tokens"
    assert pick(ws.project.stats(), "workflow", "runs", *counts) == [("flow", 4, 5, 100, 2, 40, 5, 75)]
    by_node = pick(ws.project.stats(by=["node"]), "node", *counts)
    assert by_node == [("each", 2, 40, 2, 40, 4, 60), ("last", 3, 60, 0, 0, 1, 15)]


def test_the_calls_that_a_node_makes_through_others_count_for_that_node(ws):
    ws.server.respond = lambda request: "Short."
    texts = [f"Note {number}. " * 60 for number in range(4)]
    ws.workflow(node("short", "condense", {"text": texts, "tokens": 100, "prompt_tokens": 150}))
    result = ws.run()
    ws.project.rerun()
    [row] = ws.project.stats(by=["node"])
    assert (row["node"], row["model_calls"], row["reused_calls"]) == ("short", 4, 4)
    assert row["seconds"] == round(result.nodes["short"]["seconds"], 3)


def test_an_unknown_price_stays_unknown_and_spoils_only_its_own_rows(ws):
    ws.configure(model={"price": PRICE}, models={"other": {"base_url": ws.server.base_url, "model": "unlisted"}})
    ws.workflow(llm("a", "a"), node("b", "llm", {"prompt": "b", "model": "other"}))
    ws.run()
    assert pick(ws.project.stats(), "cost") == [(None,)]
    assert pick(ws.project.stats(by=["node"]), "cost") == [(20,), (None,)]
    assert ",unknown," in ws.cli("stats", "--csv").out


def test_a_call_counts_for_the_user_who_resumed_and_a_failed_one_counts_too(ws, monkeypatch):
    ws.workflow(llm("a", "a"))
    ws.server.script(Chat("cut", finish_reason="length"))
    monkeypatch.setenv("LOGNAME", "ann")
    assert ws.run().status == "failed"
    monkeypatch.setenv("LOGNAME", "=bo()")
    ws.project.resume()
    rows = list(csv.DictReader(ws.cli("stats", "--by", "user,model", "--csv").out.splitlines()))
    assert pick(rows, "user", "model", "model_calls") == [("'=bo()", "scripted", "1"), ("ann", "scripted", "1")]


def test_a_cut_off_reply_counts_for_the_model_that_gave_it_with_its_time(ws):
    ws.configure(model={"fallback": "other"}, models={"other": {"base_url": ws.server.base_url, "model": "spare"}})
    ws.server.script(Raw(500), Chat("cut", finish_reason="length", delay=0.05))
    ws.workflow(llm("a", "a"))
    ws.run()
    [row] = ws.project.stats(by=["model"])
    assert (row["model"], row["model_seconds"] > 0) == ("spare", True)


def test_days_and_workflows_can_be_chosen(ws):
    assert ws.cli("stats").out == "There is nothing to count.\n"
    for name in ("flow", "other"):
        ws.workflow(llm("a", "a"), name=name)
        day = date.fromisoformat(ws.run(name).started[:10])
    assert pick(ws.project.stats("other", since=day), "workflow", "model_calls") == [("other", 1)]
    assert ws.project.stats(since=day + timedelta(2)) == []
    assert str(day) in ws.cli("stats", "--by", "day").out
    with pytest.raises(UsageError, match='Did you mean "model"'):
        ws.project.stats(by=["models"])
    with pytest.raises(UsageError, match='Did you mean "flow"'):
        ws.project.stats("flo")


def test_agents_have_rates_steps_and_causes(ws):
    add = call("add", a=1, b=2)
    for replies in (
        ["done"],
        [call("add", a="x"), add, "done"],
        [add] * 4,
        [Raw(400)],
        [call("send", to="ann"), "done"],
    ):
        prepare(ws, *replies, tools=[reader("add"), tool("send")], max_steps=4)
        ws.run()
    ws.project.approve()
    ws.project.rerun()
    (row,) = ws.project.agent_stats()
    assert pick([row], "tasks", "success_rate", "stuck_rate", "human_rate", "mean_steps") == [(5, 0.6, 0.2, 0.2, 2)]
    assert row["retry_rate"] == 0.4  # the bad argument, and the call of the frozen tool
    assert (row["refusals"]["arguments"], sum(row["failures"].values())) == (1, 2)
    assert "1 failed: the agent had not finished after max_steps" in ws.cli("stats", "--agents").out


def test_each_item_of_an_agent_is_a_task(ws):
    prepare(ws, keys={"foreach": "${[1, 2, 3]}"})
    ws.run()
    assert pick(ws.project.agent_stats(), "node", "tasks", "retry_rate") == [("bot", 3, 0)]
