from datetime import date, timedelta

import pytest

from orchestrator import UsageError
from tests.browsing.history import age, orphan
from tests.scripted_server import Raw
from tests.workspace import llm


def ids(ws, *arguments, **filters):
    return [run.run_id for run in ws.project.runs(*arguments, **filters)]


def test_filters_narrow_each_other(ws):
    for name in ("flow", "other"):
        ws.workflow(llm("a", "a"), name=name)
    ws.server.script(Raw(400), Raw(400))
    old, failed, good, other = (ws.run(name) for name in ("flow", "flow", "flow", "other"))
    age(ws, old.run_id, 10)
    then = date.fromisoformat(ws.project.show(old.run_id).started[:10])
    assert ids(ws, status="succeeded") == [other.run_id, good.run_id]
    assert ids(ws, "flow", status="failed", since=then + timedelta(1)) == [failed.run_id]
    assert ids(ws, since=then, until=then) == [old.run_id]
    assert ids(ws, prefix=f" {good.run_id[:7].upper()} ") == [good.run_id]
    assert len(ids(ws, since=date.min, until=date.max)) == 4
    with pytest.raises(UsageError, match='Did you mean "failed"'):
        ids(ws, status="faild")


def test_a_run_whose_process_died_is_listed_as_interrupted_and_not_as_running(ws):
    ws.workflow(llm("a", "a"))
    orphan(ws, dead := ws.run().run_id)
    ws.run()
    assert (ids(ws, status="interrupted"), ids(ws, status="running")) == ([dead], [])
    assert [run["run_id"] for run in ws.cli("runs", "--status", "Interrupted", "--json").json] == [dead]
    assert ws.cli("runs", "--status", "waiting").out == "No waiting runs.\n"


def test_a_new_run_shifts_no_page(ws):
    ws.workflow(llm("a", "a"))
    runs = [ws.run().run_id for _ in range(5)][::-1]
    assert ids(ws, limit=2) == runs[:2]
    ws.run()
    assert ids(ws, limit=2, before=runs[1]) == runs[2:4]
    assert ids(ws, limit=2, after=runs[4]) == runs[2:4]
    with pytest.raises(UsageError, match="Start from the first page"):
        ids(ws, before="gone")
