"""`irreversible: true` on a function that takes `ctx`."""

import pytest

from tests.workspace import node

STEPS = """
    import os

    def pay(ctx, url, then=""):
        with open(os.path.join(os.path.dirname(__file__), "paid"), "a") as file:
            file.write("x")
        if then == "die":
            os._exit(9)
        if then == "ask":
            ctx.ask("Sure?")
        return ctx.http("POST", url, body=ctx.read_text("order.txt"))["status"]
"""


def paying(ws, then="", **keys):
    ws.write("steps.py", STEPS)
    ws.write("order.txt", "one")
    args = {"url": f"{ws.server.url}/receipts", "then": then}
    ws.workflow(node("pay", "python", {"function": "steps.py:pay", "args": args, "irreversible": True}, **keys))


@pytest.mark.parametrize("keys", [{}, {"timeout": 60}])
def test_a_rerun_asks_once_for_the_call_and_all_in_it(ws, keys):
    paying(ws, **keys)
    assert ws.run().status == "succeeded"
    ws.edit("workflows/flow.yaml", "receipts", "slips")
    assert (ws.project.rerun().status, ws.read("paid")) == ("waiting", "x")
    assert (ws.project.approve().status, ws.read("paid"), len(ws.server.received("/slips"))) == ("succeeded", "xx", 1)


def test_a_crash_inside_it_leaves_it_uncertain(ws):
    paying(ws, "die")
    assert ws.cli("run", "flow").code == 9
    assert (ws.cli("resume", "--json").json["nodes"]["pay"]["status"], ws.read("paid")) == ("uncertain", "x")


def test_it_may_not_wait_since_that_would_start_it_again(ws):
    paying(ws, "ask")
    assert ("cannot use ctx.ask" in ws.run().nodes["pay"]["error"], ws.read("paid")) == (True, "x")
