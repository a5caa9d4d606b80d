import json

import pytest

from tests.scripted_server import Raw, Stall
from tests.workspace import eventually, llm, node


@pytest.fixture(autouse=True)
def flow(ws):
    ws.write("prompt_templates/ask.md", "---\nsystem: Be brief\n---\n请总结\n{{ text }}")
    ask = node("ask", "llm", {"template": "ask.md", "vars": {"text": "${item}"}}, foreach=["tea"], cache=True)
    ws.workflow(ask, llm("after", "${ask[0].text}"))


def test_runs_lists_the_newest_first_with_its_parent(ws):
    assert ws.cli("runs").out == "No runs yet.\n"
    first = ws.run().run_id
    second = ws.project.rerun().run_id
    listed = ws.cli("runs", "--json").json
    assert [(run["run_id"], run["parent"]) for run in listed] == [(second, first), (first, None)]
    (line,) = ws.cli("runs", "flow", "-n", 1).out.splitlines()
    assert second in line and line.endswith(f"rerun of {first}")


@pytest.mark.parametrize("origin", ["executed", "cached", "reused"])
def test_show_has_the_exact_prompt_however_the_node_came_about(ws, server, origin):
    first = ws.run().run_id
    if origin != "executed":
        ws.run() if origin == "cached" else ws.project.rerun()
    shown = ws.cli("show", "flow", "ask[0]", "--json").json
    assert (shown["origin"], shown["executed_in"]) == (origin, first)
    assert shown["inputs"] == {"template": "ask.md", "vars": {"text": "tea"}}
    assert shown["effects"][0]["request"]["messages"] == server.chats[0].json["messages"]
    assert "Sent to the model as user\n    请总结\n    tea\n" in ws.cli("show", "latest", "ask[0]").out


def test_show_names_the_mend_for_a_wrong_argument(ws, server):
    server.script(Raw(400, "no"))
    ws.run()
    for arguments, message in [
        (["latest", "aftre"], 'Did you mean "after"'),
        (["after"], "orchestrator show latest after"),
        (["latest", "after", "--output"], "its status is blocked"),
    ]:
        done = ws.cli("show", *arguments)
        assert (done.code, done.out) == (2, "")
        assert message in done.err


def test_a_models_escapes_never_reach_the_terminal_and_its_text_is_kept(ws, server):
    server.script(text := "a\x1b[2Jb\x9bc\u202ed\re\r\nf", Raw(400, "\x1b]0;title\x07"))
    printed = ws.cli("run", "flow").text + ws.cli("log").out + (shown := ws.cli("show", "latest", "ask[0]").out)
    assert not set(printed) & set("\x1b\x9b\u202e\x07")
    assert "a\\u001b[2Jb\\u009bc\\u202ed\\u000de\n" in shown
    assert ws.cli("show", "latest", "ask[0]", "--json").json["output"]["text"] == text


def test_log_is_one_event_a_line_in_order(ws):
    run = ws.run(workers=1)
    events = [json.loads(line) for line in ws.cli("log", run.run_id[:5]).out.splitlines()]
    assert (events[0]["kind"], events[-1]["kind"]) == ("run_started", "run_finished")
    assert [event["node"] for event in events if event["kind"] == "node_finished"] == ["ask[0]", "ask", "after"]
    assert ws.cli("log", "--json").json == events


def test_clearing_the_cache_costs_new_runs_a_call_and_reruns_none(ws):
    ws.run()
    assert ws.cli("cache", "--json").json["entries"] == 1
    assert ws.cli("cache", "clear").out == "Cleared 1 result.\n"
    assert ws.project.rerun().usage["model_calls"] == 0
    assert ws.run().usage["model_calls"] == 2


def test_a_node_of_very_many_items_is_shown_in_a_page_with_its_failures(ws):
    ws.server.respond = lambda request: Raw(400) if request.prompt == "70" else "Fine."
    ws.workflow(llm("each", "${item | string}", foreach="${range(200) | list}", on_error="continue"))
    ws.run()
    shown = ws.cli("show", "latest", "each").out
    assert "and 194 more\n    failed    each[70]" in shown
    assert "... and 180 more. For all of them, add --json." in shown


def test_the_help_gives_each_commands_whole_first_sentence(ws):
    assert "Report every mistake in one workflow or in all, without running anything." in " ".join(
        ws.cli("--help").out.split()
    )


def test_blocked_nodes_share_a_row_after_a_run_and_show_gives_each_ones_reason(ws):
    ws.server.script(Raw(400))
    ws.workflow(llm("a", "Hi"), llm("b", "${a.text}"), llm("c", "${b.text}"), llm("d", "${c.text}"))
    assert "\nblocked  b, c, d\n" in ws.cli("run", "flow").out
    assert "b is blocked" in ws.cli("show").out


def test_a_run_that_is_under_way_or_was_killed_shows_how_many_items_are_done(ws):
    ws.server.respond = lambda request: Stall() if request.prompt == "c" else "Fine."
    ws.workflow(llm("each", "${item}", foreach=list("abcd"), concurrency=1))
    process = ws.start("run", "flow")
    eventually(lambda: "4 items: 2 executed" in ws.cli("show").out)
    process.kill()
    process.wait()
    assert ws.project.show().nodes["each"]["items"] == {"total": 4, "executed": 2}
