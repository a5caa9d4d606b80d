"""Functions that tell where they run, and that can be caught in the middle."""

from tests.scripted_server import Raw, Stall
from tests.workspace import python

HOLD = "/hold"

STEPS = """
    import os, urllib.request

    def where():
        return os.environ.get("WORKER", "coordinator")

    def hold(url):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}?{where()}").read()
        return where()

    def ask_and_hold(ctx, url):
        text = ctx.chat([{"role": "user", "content": "first"}])["text"]
        return [text, hold(url)]

    def hold_and_ask(ctx, url):
        hold(url)
        return ctx.chat([{"role": "user", "content": hold(url)}])["text"]

    def square(x):
        return x * x
"""


def holding(ws, function="hold", stalls=1, **keys):
    """A node whose function hangs, outside its `ctx`, the first so many times."""
    ws.write("steps.py", STEPS)
    ws.server.routes[HOLD] = lambda request: Raw(200)
    ws.server.script(*[Stall()] * stalls, path=HOLD)
    return python("held", function, {"url": ws.server.url + HOLD}, **keys)


def holder(ws, count=1):
    """Wait for that function's start of this number. Returns the name of its worker."""
    ws.server.wait_for(count, HOLD, timeout=90)
    return ws.server.received(HOLD)[count - 1].query


def output(ws, result, name):
    return ws.project.snapshot(result.run_id, name)["output"]


def workers_of(ws, result):
    """For each node and item that has ended, the address of its worker, or None."""
    ended = (event for event in ws.project.log(result.run_id) if event["kind"] == "node_finished")
    return {event["node"]: event["data"].get("worker") for event in ended}
