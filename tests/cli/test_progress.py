"""What a run shows while it goes."""

import time
from types import SimpleNamespace

from orchestrator.cli import progress
from orchestrator.cli.output import Output
from tests.cli.terminal import Terminal, needs_terminal
from tests.scripted_server import Raw, Stall, event
from tests.workspace import llm, node

HIDE_CURSOR, SHOW_CURSOR = b"\x1b[?25l", b"\x1b[?25h"


def test_a_pipe_gets_plain_lines_on_stderr(ws, server):
    ws.configure(model={"retries": 1})
    server.script(Raw(429, headers={"Retry-After": "0"}))
    ws.workflow(llm("first", "Hi"), llm("each", "${first.text}", foreach=[1, 2]))
    done = ws.cli("run", "flow", "--json")
    title, retrying, *finished = done.err.splitlines()
    assert (title, retrying.startswith("first: trying again in")) == (f"Run {done.json['run_id']} of flow", True)
    assert (finished, "\x1b" in done.text) == (["[1/2] first: executed", "[2/2] each: executed"], False)


def test_a_long_foreach_tells_of_failures_as_they_happen_and_of_the_time_left(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + now[0]))
    view = progress.Progress(Output(False, False))
    view.event("node_started", "each", {"items": {"total": 106}, "finished": 2})
    ends = [{"origin": "cached"}, {"status": "failed", "error": "it broke"}, {}, {}]
    for number, end in enumerate(ends):
        now[0] = 600.0 * number
        view.event("node_finished", f"each[{number}]", {"status": "succeeded", "origin": "executed"} | end)
    first, *_, last = capsys.readouterr().err.splitlines()
    assert (first, last) == ("each[1] failed: it broke", "each: 6/106, 1 failed, about 16.7 h left")


@needs_terminal
def test_the_live_view_shows_items_streamed_text_and_questions_and_restores_the_cursor(ws, server):
    stream = Stall(event({"content": "[/INST]\x1b]0;x "}).encode())
    server.respond = lambda request: stream if request.prompt == "c" else "fine"
    ws.workflow(llm("each", "${item}", foreach=list("abc"), concurrency=1), node("check", "approval"))
    with Terminal(ws, "run", "flow", "--no-ask") as terminal:
        terminal.expect("2/3")
        terminal.expect("[/INST]\\u001b]0;x")
        terminal.expect("waiting for an answer")
        terminal.expect("0 of 2 nodes finished", then="\x03")
        assert terminal.exit_code() == 130
    assert b"\x1b]0;x" not in terminal.seen
    assert terminal.seen.rfind(SHOW_CURSOR) > terminal.seen.rfind(HIDE_CURSOR) >= 0


@needs_terminal
def test_a_dumb_terminal_gets_plain_lines(ws):
    ws.workflow(llm("one", "Hi"))
    with Terminal(ws, "run", "flow", TERM="dumb") as terminal:
        assert (terminal.exit_code(), b"[1/1] one: executed" in terminal.seen) == (0, True)
