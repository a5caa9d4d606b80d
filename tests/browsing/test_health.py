from datetime import date, timedelta

from tests.browsing.history import age, orphan
from tests.scripted_server import Raw
from tests.workspace import llm, node

PRICE = {"input": 1_000_000, "output": 2_000_000}  # so a scripted call, of 10 and 5 tokens, costs 20


def health(ws, workflow=None):
    return ws.project.health(date.today() - timedelta(6), workflow)


def test_a_period_has_its_own_costs_savings_and_outcomes(ws):
    ws.configure(model={"price": PRICE})
    ws.workflow(llm("a", "a", cache=True), llm("b", "${a.text}"))
    age(ws, ws.run().run_id, 30)
    age(ws, ws.run().run_id, 3)
    orphan(ws, ws.project.rerun().run_id)
    ws.server.script(Raw(400))
    ws.run()
    found = health(ws)
    total = found.total
    assert total.outcomes == {"succeeded": 1, "failed": 1, "interrupted": 1}
    assert (total.paid.known_cost, total.cached.known_cost, total.reused.tokens) == (20, 40, 30)
    assert len(found.days) == 7
    assert [day.outcomes for day in found.days.values() if day.paid.known_cost] == [{"succeeded": 1}]


def test_an_unknown_price_is_marked_and_hides_no_known_cost(ws):
    ws.configure(model={"price": PRICE}, models={"other": {"base_url": ws.server.base_url, "model": "unlisted"}})
    ws.workflow(llm("a", "a"))
    ws.workflow(node("b", "llm", {"prompt": "b", "model": "other"}), name="other")
    ws.run()
    ws.run("other")
    paid = health(ws).total.paid
    assert (paid.known_cost, paid.unpriced, paid.calls) == (20, True, 2)
    assert not health(ws, "flow").total.paid.unpriced


def test_sums_follow_a_run_that_goes_on_or_is_pruned_after_they_were_read(ws):
    ws.workflow(llm("a", "a"), node("ok", "approval", {"message": "${a.text}"}), llm("b", "${ok.by}"))
    ws.run()
    assert health(ws).total.paid.calls == health(ws).total.paid.calls == 1
    ws.project.approve()
    assert health(ws).total.paid.calls == 2
    ws.project.prune(keep=0)
    assert health(ws).workflows == {}
