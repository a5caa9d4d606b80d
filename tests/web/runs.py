"""Workflows that the tests of a run's page and API share."""

import threading

from tests.scripted_server import Raw, Reset
from tests.workspace import llm, node


def article(ws):
    """outline -> draft -> polish, run once."""
    ws.write("prompt_templates/draft.md", "Write about {{ outline }}.\nBe {{ tone }}.\n")
    draft = {"template": "draft.md", "temperature": 0.3, "vars": {"outline": "${outline.text}", "tone": "kind"}}
    ws.workflow(
        llm("outline", "Outline ${input.topic}"),
        node("draft", "llm", draft),
        llm("polish", "Polish ${draft.text}"),
        inputs={"topic": {"type": "string", "default": "bees"}},
        outputs={"text": "${polish.text}"},
    )
    return ws.run().run_id


def held(ws):
    """Starts first -> second in another process. Returns its id and the gate that the reply to `second` waits for."""
    gate = threading.Event()
    ws.server.script("one", lambda request: gate.wait(60) and "two")
    ws.workflow(llm("first", "a"), llm("second", "${first.text}"), outputs={"text": "${second.text}"})
    ws.start("run", "flow")
    ws.server.wait_for(2, timeout=120)
    return ws.project.show().run_id, gate


def in_doubt(ws):
    """A run with two orders that may or may not have been placed."""
    ws.server.script(Reset(), Reset(), path="/orders")
    ws.server.routes["/orders"] = lambda request: Raw(201, {})
    order = {"url": f"{ws.server.url}/orders", "method": "POST", "json": {"n": "${item}"}}
    ws.workflow(node("send", "http", order, foreach=[0, 1]))
    return ws.run().run_id
